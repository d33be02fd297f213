"""Word's documents, through python-docx. Each paragraph and each row of a table counts as a line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lmcheck.datafiles.archives import refuse_oversized_archive
from lmcheck.datafiles.sources import reading
from lmcheck.documents.blocks import Document
from lmcheck.documents.containers.building import LOWER, MAX_SPAN, RAISE
from lmcheck.documents.containers.limits import check_limit
from lmcheck.documents.containers.paragraphs import Paragraphs, is_fixed_width
from lmcheck.errors import require

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Deleted text, settings, and the copy of a text box that is kept for older readers.
_UNSEEN = {"del", "moveFrom", "pPr", "Fallback"}


def read_word(path: Path) -> Document:
    docx = require("docx", extra="documents", purpose="Reading a Word document")
    with reading(path, "a Word document"):
        refuse_oversized_archive(path, "Give the part that holds the models.")
        body = docx.Document(str(path)).element.body
    check_limit(int(body.xpath("count(//w:p)")), "lines")
    paragraphs = Paragraphs()
    _read(body, paragraphs)
    return paragraphs.finish()


def _find(parent: Any, *names: str) -> Iterator[Any]:
    """The outermost elements with these names, through any content controls and tracked changes."""
    for child in parent:
        name = str(child.tag).rpartition("}")[2]
        if name in names:
            yield child
        elif name not in _UNSEEN:
            yield from _find(child, *names)


def _read(parent: Any, paragraphs: Paragraphs) -> None:
    for element in _find(parent, "p", "tbl"):
        if element.tag == f"{_W}p":
            fonts = element.xpath("w:r/w:rPr/w:rFonts/@w:ascii | w:pPr/w:pStyle/@w:val")
            paragraphs.add(_text(element), typed=any(map(is_fixed_width, fonts)))
            for box in _find(element, "txbxContent"):
                _read(box, paragraphs)
        elif _is_frame(element):
            _read(element, paragraphs)
        else:
            paragraphs.add_table([_row(row) for row in _find(element, "tr")])


def _is_frame(table: Any) -> bool:
    """Whether a table only draws a border round a listing or another table."""
    one_column = all(len(list(_find(row, "tc"))) < 2 for row in _find(table, "tr"))
    return one_column or any(True for _ in _find(table, "tbl"))


def _row(row: Any) -> list[str]:
    cells = [""] * min(_setting(row, f"{_W}trPr/{_W}gridBefore"), MAX_SPAN)
    for cell in _find(row, "tc"):
        span = min(_setting(cell, f"{_W}tcPr/{_W}gridSpan"), MAX_SPAN)
        cells += [" ".join(map(_text, _find(cell, "p"))), *[""] * (span - 1)]
    return cells


def _setting(element: Any, path: str) -> int:
    found = element.find(path)
    value = "" if found is None else found.get(f"{_W}val", "")
    return int(value) if value.isdecimal() else 0


def _text(paragraph: Any) -> str:
    pieces = []
    for run in _find(paragraph, "r"):
        text = "".join(
            (part.text or "") if str(part.tag).endswith("}t") else _CHARACTERS.get(part.tag, "")
            for part in run
        )
        raised = run.find(f"{_W}rPr/{_W}vertAlign[@{_W}val='superscript']") is not None
        pieces.append(RAISE + text + LOWER if raised else text)
    return "".join(pieces).replace(LOWER + RAISE, "")
