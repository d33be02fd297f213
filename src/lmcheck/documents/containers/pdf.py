"""PDFs that have text, through PDFium."""

import ctypes
import math
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from threading import Lock
from typing import Any

from lmcheck.datafiles.sources import reading
from lmcheck.documents.blocks import Block, Document, Gap
from lmcheck.documents.containers import gaps
from lmcheck.documents.containers.building import passage
from lmcheck.documents.containers.code import looks_printed
from lmcheck.documents.containers.limits import check_limit
from lmcheck.documents.containers.pages import joined
from lmcheck.documents.containers.text import printed_tables
from lmcheck.documents.containers.typesetting import Glyph, Line, edges_of, set_out
from lmcheck.errors import InputError, require

_PDFIUM = Lock()  # it must never run in two threads at once, even on different files
_HYPHENS = "\x02\ufffe"  # how PDFium gives one at the end of a line
# Where TeX's bitmap fonts, which name no characters, have their ligatures.
_LIGATURES = dict(
    zip("\x0b\x0c\x0e\x1b\x1c\x1d\x1e\x1f", ["ff", "fi", "ffi", "ff", "fi", "fl", "ffi", "ffl"], strict=True)
)
_POINTS = "●○"  # of R's plots
_SCAN = 0.8  # of a page's area


class OnlyAFigureError(InputError):
    """One page with no text, which among a study's files is a figure."""


def read_pdf(path: Path) -> Document:
    pdfium = require("pypdfium2", extra="documents", purpose="Reading a PDF")
    pages: list[list[Line]] = []
    lost: list[list[Gap]] = []
    glyphs = 0
    with (
        _PDFIUM,
        reading(path, "a PDF", "It may be damaged, or need a password."),
        path.open("rb") as stream,
        closing(pdfium.PdfDocument(stream)) as document,
    ):
        check_limit(len(document), "pages")
        for page in document:
            with closing(page):
                text = page.get_textpage()
                check_limit(glyphs := glyphs + text.count_chars(), "characters in a PDF")
                pages.append(set_out(list(_glyphs(pdfium.raw, text.raw))))
                lost.append(_pictured(pdfium.raw, page, pages[-1]))
    if not any(pages):
        raise (OnlyAFigureError if len(pages) == 1 else InputError)(
            f"{path} has no text, only pictures, as a scan has. Give the file that it was made from, or a "
            "copy that has been through text recognition."
        )
    return _document(pages, lost)


def _document(pages: Sequence[list[Line]], lost: Sequence[list[Gap]]) -> Document:
    texts = [[line.text for line in page] for page in pages]
    edges = [edge for number, page in enumerate(pages) for edge in edges_of(number, page)]
    lines: list[str] = []
    landmarks = []
    blocks: list[Block] = []
    start = 0
    for number, kept in enumerate(joined(texts, edges)):
        landmarks.append((len(lines) + 1, f"page {number + 1:,}"))
        if lost[number]:
            blocks += passage(lines[start:], range(start + 1, len(lines) + 1))
            blocks += [gap._replace(line=len(lines) + 1) for gap in lost[number]]
            start = len(lines)
            lines.append("")
        lines += [line for _, line in kept]
    blocks += passage(lines[start:], range(start + 1, len(lines) + 1))
    return Document(None, printed_tables(blocks), landmarks)


def _pictured(raw: Any, page: Any, lines: Sequence[Line]) -> list[Gap]:
    """A scanned page, or a table's title with a picture and no numbers. Any other picture is a figure."""
    text = "\n".join(line.text for line in lines)
    is_bare = len(text.split()) < 5
    if not is_bare and (not gaps.is_title_of_results(text) or looks_printed(text)):
        return []
    boxes = [picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1)]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    if not is_bare:
        return [gaps.pictured_table(0)] if boxes else []
    if area < _SCAN * math.prod(page.get_size()):
        return []
    return [
        Gap(0, "The page is a picture, as a scan is. Give a copy that has been through text recognition.")
    ]


def _glyphs(raw: Any, page: Any) -> Iterator[Glyph]:
    """In the order of writing, each turned upright."""
    box, matrix, x, y = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    codes = [raw.FPDFText_GetUnicode(page, k) for k in range(raw.FPDFText_CountChars(page))]
    text = "".join(chr(min(code, sys.maxunicode)) for code in codes)
    for k, character in enumerate(text):
        if not (shown := character if "!" <= character <= "~" else _character(text, k)):
            continue
        raw.FPDFText_GetLooseCharBox(page, k, box)
        raw.FPDFText_GetCharOrigin(page, k, x, y)
        raw.FPDFText_GetMatrix(page, k, matrix)
        across, up = matrix.a, matrix.b
        size = abs(raw.FPDFText_GetFontSize(page, k)) * math.hypot(across, up) or 1.0
        turn = round(math.atan2(up, across) / (math.pi / 2)) % 4
        place = (
            (x.value, box.right, y.value),
            (y.value, box.top, -x.value),
            (-x.value, -box.left, -y.value),
            (-y.value, -box.bottom, x.value),
        )[turn]
        may_be_minus = (shown == "2" or not shown.isascii()) and text[k + 1 : k + 3].lstrip(" .")[
            :1
        ].isdigit()
        if may_be_minus and shown not in "–—" and _is_dash(raw, page, k, upright=turn % 2 == 0):
            shown = "−"
        spaced = text[k - 1 : k] == " " and not raw.FPDFText_IsGenerated(page, k - 1)
        yield Glyph(shown, *place, size, spaced, turn)


def _character(text: str, k: int) -> str:
    """What a code outside ASCII reads as, or "" if it is no glyph."""
    character = text[k]
    if character in _LIGATURES and (text[k - 1 : k].isalpha() or text[k + 1 : k + 2].isalpha()):
        return _LIGATURES[character]
    if character.isspace() or character in _POINTS or "\udc00" <= character <= "\udfff":
        return ""
    if "\ud800" <= character < "\udc00":  # with the next code, one of Unicode's mathematical letters
        character = text[k : k + 2].encode("utf-16", "surrogatepass").decode("utf-16", "replace")[0]
    if character in _HYPHENS:
        return "-"
    if character > "\uffff":
        return unicodedata.normalize("NFKC", character)
    return (
        character
        if character.isprintable() or character == "\xad" or "\uf020" <= character <= "\uf0ff"
        else "\ufffd"
    )


def _is_dash(raw: Any, page: Any, k: int, *, upright: bool) -> bool:
    """Publishers' fonts give their minus any code, even that of "2". Its shape tells."""
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    raw.FPDFText_GetCharBox(page, k, left, right, bottom, top)
    width, height = right.value - left.value, top.value - bottom.value
    length, thickness = (width, height) if upright else (height, width)
    return 0 < 3 * thickness < length
