"""Word's documents, through python-docx."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lmcheck.datafiles.archives import refuse_oversized_archive
from lmcheck.datafiles.sources import reading
from lmcheck.documents.blocks import Document
from lmcheck.documents.containers.building import LOWER, MAX_SPAN, RAISE
from lmcheck.documents.containers.limits import check_limit
from lmcheck.documents.containers.paragraphs import Paragraphs, is_fixed_width
from lmcheck.documents.containers.signs import in_symbol_font
from lmcheck.errors import require

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "softHyphen": "\xad"}
# Deleted text, settings, and the copy of a text box that is kept for older readers.
_UNSEEN = {"del", "moveFrom", "pPr", "Fallback"}
# What stands round each part of an equation, when it is written on one line.
_AROUND = {"sup": (RAISE, LOWER), "num": ("(", ")/"), "den": ("(", ")"), "rad": ("sqrt(", ")")}


def read_word(path: Path) -> Document:
    docx = require("docx", extra="documents", purpose="Reading a Word document")
    with reading(path, "a Word document"):
        refuse_oversized_archive(path, "Give the part that holds the models.")
        document = docx.Document(str(path))
        links = document.part.rels.values()
        parts = [link.target_part for link in links if link.reltype.endswith(("/footnotes", "/endnotes"))]
        notes = [note for part in parts for note in docx.oxml.parse_xml(part.blob)]
    check_limit(int(document.element.body.xpath("count(//w:p)")), "lines")
    paragraphs = Paragraphs()
    _read(document.element.body, paragraphs)
    for note in notes:
        if text := " ".join(_text(paragraph, paragraphs) for paragraph in _find(note, "p")).strip():
            paragraphs.add(text, place=f"the {_name(note)}s")
    return paragraphs.finish()


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _find(parent: Any, *names: str) -> Iterator[Any]:
    """The outermost elements with these names, through any content controls and tracked changes."""
    for child in parent:
        if (name := _name(child)) in names:
            yield child
        elif name not in _UNSEEN:
            yield from _find(child, *names)


def _read(parent: Any, paragraphs: Paragraphs) -> None:
    for element in _find(parent, "p", "tbl", "altChunk"):
        if _name(element) == "altChunk":
            paragraphs.embed("")
        elif _name(element) == "p":
            fonts = element.xpath("w:r/w:rPr/w:rFonts/@w:ascii | w:pPr/w:pStyle/@w:val")
            paragraphs.add(_text(element, paragraphs), typed=any(map(is_fixed_width, fonts)))
            for box in _find(element, "txbxContent"):
                _read(box, paragraphs)
        elif _is_frame(element):
            _read(element, paragraphs)
        else:
            paragraphs.add_table([_row(row, paragraphs) for row in _find(element, "tr")])


def _is_frame(table: Any) -> bool:
    """Whether a table only draws a border round a listing or another table."""
    one_column = all(len(list(_find(row, "tc"))) < 2 for row in _find(table, "tr"))
    return one_column or any(True for _ in _find(table, "tbl"))


def _row(row: Any, paragraphs: Paragraphs) -> list[str]:
    cells = [""] * _columns(row, f"{_W}trPr/{_W}gridBefore")
    for cell in _find(row, "tc"):
        text = "\n".join(_text(paragraph, paragraphs) for paragraph in _find(cell, "p"))
        cells += [text, *[""] * (_columns(cell, f"{_W}tcPr/{_W}gridSpan") - 1)]
    return cells


def _setting(element: Any, path: str, key: str = f"{_W}val", default: str = "") -> str:
    found = element.find(path)
    return default if found is None else str(found.get(key, "true"))


def _columns(element: Any, path: str) -> int:
    value = _setting(element, path)[:9]
    return min(int(value), MAX_SPAN) if value.isdecimal() else 0


def _text(parent: Any, paragraphs: Paragraphs) -> str:
    """What a paragraph or a part of an equation shows. ``paragraphs`` is told of what it does not."""
    pieces = []
    for element in _find(parent, "r", "d", *_AROUND):
        if _name(element) == "r":
            pieces.append(_run(element, paragraphs))
        elif _name(element) == "d":  # brackets, which are round unless it says otherwise
            before = _setting(element, f"{_M}dPr/{_M}begChr", f"{_M}val", "(")
            after = _setting(element, f"{_M}dPr/{_M}endChr", f"{_M}val", ")")
            pieces += [before, ",".join(_text(part, paragraphs) for part in _find(element, "e")), after]
        else:
            before, after = _AROUND[_name(element)]
            pieces += [before, _text(element, paragraphs), after]
    return "".join(pieces)


def _run(run: Any, paragraphs: Paragraphs) -> str:
    text = "".join(map(_characters, run))
    if _setting(run, f"{_W}rPr/{_W}vanish") in ("true", "1", "on"):
        paragraphs.hide(text)
        return ""
    if objects := list(_find(run, "OLEObject")):
        paragraphs.embed(objects[0].get("ProgID", ""))
    elif any(True for _ in _find(run, "blip", "imagedata")):
        paragraphs.add_picture()
    if _setting(run, f"{_W}rPr/{_W}rFonts", f"{_W}ascii") == "Symbol":
        text = in_symbol_font(text)
    return RAISE + text + LOWER if _setting(run, f"{_W}rPr/{_W}vertAlign") == "superscript" else text


def _characters(part: Any) -> str:
    if _name(part) == "t":
        return str(part.text or "")
    if _name(part) != "sym":
        return _CHARACTERS.get(_name(part), "")
    try:
        code = int(part.get(f"{_W}char", "")[:4], 16)
    except ValueError:
        return "\ufffd"
    if part.get(f"{_W}font") == "Symbol":
        return in_symbol_font(chr(code % 256))
    return chr(code) if 256 <= code < 0xD800 else "\ufffd"
