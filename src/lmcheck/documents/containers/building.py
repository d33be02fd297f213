"""What every container's reader builds: cells of plain text, grids and passages."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

from lmcheck.core.text import plain
from lmcheck.documents.blocks import Block, Cell, Grid, Kind, Passage
from lmcheck.documents.containers.limits import check_limit
from lmcheck.documents.containers.signs import plain_signs, with_sign_closed_up

RAISE, LOWER = "\x0e", "\x0f"  # a reader puts these round a superscript
MAX_SPAN = 100  # columns; wider cells are notes or rules that mean "all"
TEXT = Passage("", 1)  # its kind is that of a passage which is given no other
PROSE = Passage("", 1, kind="prose")

_SUPERSCRIPT = re.compile(f"{RAISE}([^{RAISE}{LOWER}]*){LOWER}")
_TIMES_TEN = re.compile(rf"(?<=\d) ?[×x·*] ?10{RAISE} ?([-+−]?\d+) ?{LOWER}")
_ENDS_IN_NUMBER = re.compile(r"(?<![\w.])[\d.,]*\d[)\]*]* ?$")
_FOOTNOTE = re.compile(r"(?:[a-z]|\d\d?)(?:, ?(?:[a-z]|\d\d?))*")
_NUMBER = re.compile(r"(?<![\w.])(?<!Table )\d*\.\d")
_NOTE = re.compile(r"Notes?(?:[:.]|$)")
_NOT_ASCII = re.compile(r"[!-~]?[^\x00-\x7f]{1,200}")
_MARKS = re.compile(f"[{RAISE}{LOWER}]")
_CONTROLS = re.compile(r"\x1b\[[\d;]{0,20}[mK]|[\x00\x0e\x0f\ufeff\u200b]")


def without_controls(text: str) -> str:
    """Text with one kind of line ending, and without a terminal's colours."""
    return _CONTROLS.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def composed(text: str) -> str:
    """In Unicode's form NFC, as the data's names and levels are."""
    if text.isascii():
        return text
    # In pieces, because Python sorts a run of combining marks in quadratic time.
    return _NOT_ASCII.sub(lambda piece: unicodedata.normalize("NFC", piece[0]), text)


def on_one_level(text: str) -> str:
    """Text with its superscripts brought down, so that none can be taken for more digits of a number."""
    if RAISE in text:
        text = _MARKS.sub(
            "",
            _SUPERSCRIPT.sub(_lowered, _TIMES_TEN.sub(r"e\1", plain_signs(text).replace(LOWER + RAISE, ""))),
        )
    return plain_signs(text)


def _lowered(found: re.Match[str]) -> str:
    raised, before = found[1].strip(), found.string[max(0, found.start() - 40) : found.start()]
    if re.fullmatch(r"-\d+", raised) and before[-1:].strip():
        return f"^{raised}"
    if not _FOOTNOTE.fullmatch(raised):
        return raised
    if _ENDS_IN_NUMBER.search(before):
        return ""
    if not before[-1:].strip():  # it starts its footnote
        return raised
    if not raised.isdigit():
        return ""
    return raised if re.search(r"(?<![^\W_])[Rr]$", before) else f"^{raised}"


def cell_text(text: str) -> str:
    return with_sign_closed_up(plain(on_one_level(text)))


def grid(rows: Iterable[Sequence[tuple[str, int]]], caption: str = "") -> list[Block]:
    """A grid from each cell's text and line, without empty rows. Its notes follow as a passage."""
    cleaned = (
        [Cell(text and cell_text(text), line, column) for column, (text, line) in enumerate(row)]
        for row in rows
    )
    kept = [row for row in cleaned if any(row)]
    if not kept:
        return []
    filled = [k for k, row in enumerate(kept) if any(row[1:])]
    if not filled and not caption:  # a frame round a title or a note
        return _as_lines(kept)
    start, end = (filled[0], filled[-1] + 1) if filled else (0, len(kept))
    end = next(
        (k for k in range(start + 1, end) if _NOTE.match(kept[k][0]) and not _has_numbers(kept[k:])), end
    )
    title = " ".join([cell_text(caption), *(row[0] for row in kept[:start])]).strip()
    body = kept[start:end]
    width = 1 + max(cell.column for row in body for cell in row if cell)
    check_limit(width * len(body), "cells in tables")
    for row in body:
        row[width:] = []
        row.extend(Cell("", row[-1].line, column) for column in range(len(row), width))
    if any(_NUMBER.search(row[0]) for row in kept[:start]):  # no title, but results
        return [
            *_as_lines(kept[:start]),
            Grid(body, body[0][0].line, cell_text(caption)),
            *_as_lines(kept[end:]),
        ]
    return [Grid(body, kept[0][0].line, title), *_as_lines(kept[end:])]


def _has_numbers(rows: Sequence[Sequence[Cell]]) -> bool:
    return any(_NUMBER.match(cell.lstrip("-(")) for row in rows for cell in row[1:])


def _as_lines(rows: Sequence[Sequence[Cell]]) -> list[Block]:
    return passage([" ".join(filter(None, row)) for row in rows], [row[0].line for row in rows])


def spanning(text: str, line: int, columns: int) -> list[tuple[str, int]]:
    return [(text, line)] + [("", line)] * (min(columns, MAX_SPAN) - 1)


def passage(lines: Sequence[str], numbers: Sequence[int], like: Passage = TEXT) -> list[Block]:
    """A passage of these lines, without the empty ones at its ends. Nothing, if all are empty."""
    start = next((k for k, line in enumerate(lines) if line.strip()), None)
    if start is None:
        return []
    end = next(k for k in range(len(lines), 0, -1) if lines[k - 1].strip())
    return [replace(like, text="\n".join(lines[start:end]), line=numbers[start], places=numbers[start:end])]


def excerpt(source: Passage, start: int, end: int | None = None) -> list[Block]:
    lines = source.lines[start:end]
    return passage(lines, [line.line for line in lines], source)


class Flow:
    """Blocks in order, from text that comes piece by piece with tables between."""

    def __init__(self, like: Passage = TEXT) -> None:
        self._like = like
        self._blocks: list[Block] = []
        self._lines: list[list[str]] = []
        self._numbers: list[int] = []
        self._open = False
        self._cells = 0

    def turn_to(self, kind: Kind, language: str = "", order: int | None = None) -> None:
        """What is written next is of this kind."""
        like = Passage("", 1, (), kind, language, order)
        if like != self._like:
            self.finish()
            self._like = like

    def write_line(self, text: str, line: int) -> None:
        self.write(text, line)
        self.end_line()

    def write(self, text: str, line: int) -> None:
        """Go on with the present line, which stands where its first word does."""
        if not self._open:
            self._lines.append([])
            self._numbers.append(line)
            self._open = True
        if text:
            self._lines[-1].append(text)

    def write_lines(self, text: str, numbers: Iterable[int]) -> None:
        for k, (piece, line) in enumerate(zip(text.split("\n"), numbers, strict=False)):
            if k:
                self.end_line()
            self.write(piece, line)

    @property
    def in_line(self) -> bool:
        return self._open and bool(self._lines[-1])

    def end_line(self) -> None:
        self._open = False

    def add(self, blocks: Sequence[Block]) -> None:
        self._cells += sum(len(each.rows) * len(each.rows[0]) for each in blocks if isinstance(each, Grid))
        check_limit(self._cells, "cells in tables")
        if blocks:
            self.finish().extend(blocks)

    def passage(self) -> Passage:
        """All that was written, where there was no table."""
        return next((block for block in self.finish() if isinstance(block, Passage)), Passage("", 1))

    def finish(self) -> list[Block]:
        self._blocks += passage(
            [on_one_level("".join(line)) for line in self._lines], self._numbers, self._like
        )
        self._lines, self._numbers, self._open = [], [], False
        return self._blocks
