"""PDFs that have text, through PDFium. Glyphs are set out again as lines, with their columns kept apart."""

import ctypes
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, pairwise
from pathlib import Path
from textwrap import dedent
from typing import Any, NamedTuple

from lmcheck.datafiles.sources import reading
from lmcheck.documents.blocks import Document
from lmcheck.documents.containers.building import LOWER, RAISE, on_one_level, passage
from lmcheck.documents.containers.limits import check_limit
from lmcheck.documents.containers.text import printed_tables
from lmcheck.errors import InputError, require

# Distances, as shares of the size of the type.
_SPACE = 0.15  # parts two words
_COLUMN_GAP = 0.6  # parts two cells
_SAME_LINE = 0.3  # between baselines
_BLANK_LINE = 1.8
_NEXT_COLUMN = 15  # back up the page, to the head of its next column of text
_UNPRINTABLE = {"\x02": "-", "\ufffe": "-"}  # how PDFium gives a hyphen at the end of a line
_DECIMAL = re.compile(r"\d[.,]\d")
_MAX_WIDTH = 1_000  # characters


class _Glyph(NamedTuple):
    text: str
    left: float
    right: float
    base: float  # up the page
    size: float


class _Line(NamedTuple):
    text: str
    base: float = math.nan  # if it is blank
    size: float = math.nan


def read_pdf(path: Path) -> Document:
    pdfium = require("pypdfium2", extra="documents", purpose="Reading a PDF")
    pages: list[list[_Line]] = []
    glyphs = 0
    with (
        reading(path, "a PDF", "It may be damaged, or need a password."),
        path.open("rb") as stream,
        closing(pdfium.PdfDocument(stream)) as document,
    ):
        check_limit(len(document), "pages")
        for page in document:
            text = page.get_textpage()
            check_limit(glyphs := glyphs + text.count_chars(), "characters in a PDF")
            columns = _columns(_on_their_lines(list(_glyphs(pdfium.raw, text.raw))))
            pages.append([line for column in columns for line in _set_out(_lines(column))])
            page.close()
    if not any(pages):
        raise InputError(
            f"{path} has no text, only pictures, as a scan has. Give the file that it was made from, or a "
            "copy that has been through text recognition."
        )
    lines: list[str] = []
    landmarks = []
    for number, kept in enumerate(_without_running_heads(pages), 1):
        landmarks.append((len(lines) + 1, f"page {number:,}"))
        lines += kept
    lines = dedent("\n".join(lines)).split("\n")
    return Document(None, printed_tables(passage(lines, range(1, len(lines) + 1))), landmarks)


def _glyphs(raw: Any, page: Any) -> Iterator[_Glyph]:
    """In the order of writing, each turned upright."""
    box, matrix, x, y = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    for k in range(raw.FPDFText_CountChars(page)):
        text = chr(min(raw.FPDFText_GetUnicode(page, k), sys.maxunicode))
        if text.isspace():
            continue
        raw.FPDFText_GetLooseCharBox(page, k, box)
        raw.FPDFText_GetCharOrigin(page, k, x, y)
        raw.FPDFText_GetMatrix(page, k, matrix)
        across, up = matrix.a, matrix.b
        size = abs(raw.FPDFText_GetFontSize(page, k)) * math.hypot(across, up) or 1.0
        if abs(across) >= abs(up):
            place = (x.value, box.right, y.value) if across > 0 else (-x.value, -box.left, -y.value)
        else:
            place = (y.value, box.top, -x.value) if up > 0 else (-y.value, -box.bottom, x.value)
        yield _Glyph(text if text.isprintable() else _UNPRINTABLE.get(text, "\ufffd"), *place, size)


def _on_their_lines(glyphs: list[_Glyph]) -> list[_Glyph]:
    """Give each superscript the baseline of what it follows, or else of what follows it."""
    places = range(len(glyphs))
    for beside, k in chain(pairwise(places), pairwise(reversed(places))):
        glyph, other = glyphs[k], glyphs[beside]
        if (
            glyph.size < 0.9 * other.size
            and 0.15 < (glyph.base - other.base) / other.size < 0.7
            and max(glyph.left - other.right, other.left - glyph.right) < _COLUMN_GAP * other.size
        ):
            glyphs[k] = glyph._replace(text=RAISE + glyph.text + LOWER, base=other.base, size=other.size)
    return glyphs


def _without_running_heads(pages: Sequence[list[_Line]]) -> Iterator[list[str]]:
    """A table runs on over a page's number, and over a line set apart at the top or foot of each page."""

    def edges(number: int) -> dict[_Line, str]:
        lines = sorted((line for line in pages[number] if line.text), key=lambda line: line.base)
        apart = (
            [
                line
                for line, *inner in (lines[:2], lines[:-3:-1])
                if all(abs(line.base - other.base) > _BLANK_LINE * line.size for other in inner)
            ]
            if lines
            else []
        )
        unnumbered = re.compile(rf"(?<![\d.,/]){number + 1}(?=(?:/\d+| of \d+)?$)")
        return {line: " ".join(unnumbered.sub("#", line.text).split()) for line in apart}

    found = [edges(number) for number in range(len(pages))]
    counts = Counter(text for edge in found for text in set(edge.values()))
    running = {"#"} | {text for text, count in counts.items() if count >= max(len(pages) - 1, 2)}
    # A line with a decimal in it may be a result that two pages happen to share.
    running = {text for text in running if not _DECIMAL.search(text) and "Dep" not in text}
    last = ""
    for page, edge in zip(pages, found, strict=True):
        lines = "\n".join(line.text for line in page if edge.get(line) not in running).strip("\n").split("\n")
        yield lines if not last or (_DECIMAL.search(last) and _DECIMAL.search(lines[0])) else ["", *lines]
        last = lines[-1]


def _columns(glyphs: list[_Glyph]) -> list[list[_Glyph]]:
    """The page's columns of text, each of which is written whole before the next."""
    columns: list[list[_Glyph]] = []
    for glyph in glyphs:
        if not columns or glyph.base - columns[-1][-1].base > _NEXT_COLUMN * glyph.size:
            columns.append([])
        columns[-1].append(glyph)
    return columns


def _lines(glyphs: list[_Glyph]) -> list[list[_Glyph]]:
    lines: list[list[_Glyph]] = []
    for glyph in sorted(glyphs, key=lambda glyph: -glyph.base):
        if not lines or lines[-1][0].base - glyph.base > _SAME_LINE * glyph.size:
            lines.append([])
        lines[-1].append(glyph)
    return [sorted(line, key=lambda glyph: glyph.left) for line in lines]


def _set_out(lines: Sequence[list[_Glyph]]) -> Iterator[_Line]:
    """A listing keeps its own pitch. Other lines share that of a digit, so that their columns line up."""
    pitches = _pitches(lines)
    margins: dict[float | None, float] = {}
    for line, pitch in zip(lines, pitches, strict=True):
        margins[pitch] = min(line[0].left, margins.get(pitch, math.inf))
    digits = Counter(
        round(glyph.right - glyph.left, 2)
        for line, pitch in zip(lines, pitches, strict=True)
        for glyph in line
        if not pitch and glyph.text.isdigit()
    )
    digit = max(digits, key=digits.__getitem__, default=0) or lines[0][0].size / 2
    for k, (line, pitch) in enumerate(zip(lines, pitches, strict=True)):
        if k and lines[k - 1][0].base - line[0].base > _BLANK_LINE * line[0].size:
            yield _Line("")
        text, margin, unit = "", margins[pitch], pitch or digit
        for left, words in _runs(line, _SPACE if pitch else _COLUMN_GAP):
            column = min(round(max(margin, 0) / unit) + round((left - margin) / unit), _MAX_WIDTH)
            text = text.ljust(max(column, len(text) + (1 if pitch else 2) if text else 0)) + words
        yield _Line(text, line[0].base, line[0].size)


def _pitches(lines: Sequence[list[_Glyph]]) -> list[float | None]:
    """For each line in a typewriter's font, the width of a character. Digits have one width in any font."""
    widths = [
        Counter(round(glyph.right - glyph.left, 2) for glyph in line).most_common(1)[0] for line in lines
    ]
    even = [
        width if count >= 0.9 * len(line) else None
        for (width, count), line in zip(widths, lines, strict=True)
    ]
    letters: dict[float | None, set[str]] = defaultdict(set)
    for width, line in zip(even, lines, strict=True):
        letters[width].update(glyph.text for glyph in line if not glyph.text.isdigit())
    return [width if len(letters[width]) > 5 else None for width in even]


def _runs(line: list[_Glyph], gap: float) -> Iterator[tuple[float, str]]:
    """Where each stretch of text starts, and the text. A wider gap than this parts two stretches."""
    runs: list[tuple[float, list[str]]] = []
    right = -math.inf
    for glyph in line:
        if glyph.left - right > gap * glyph.size:
            runs.append((glyph.left, []))
        elif glyph.left - right > _SPACE * glyph.size:
            runs[-1][1].append(" ")
        runs[-1][1].append(glyph.text)
        right = max(right, glyph.right)
    return ((left, on_one_level("".join(text).replace(LOWER + RAISE, ""))) for left, text in runs)
