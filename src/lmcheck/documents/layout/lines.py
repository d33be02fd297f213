"""A document as one run of lines: of text, or rows of a grid with their cells."""

import html
import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from lmcheck.documents.blocks import Cell, Grid, Passage

MINUS_SIGNS = "\N{MINUS SIGN}\N{SOFT HYPHEN}\u2010\u2011\u2012\u2013\u2014\ufe63\uff0d"
_SPACES = "\r\f\v\xa0\u2002\u2003\u2007\u2009\u202f\u200b\ufeff"
# One character for one, so that a place in the plain text is a place in the document.
_PLAIN = str.maketrans(
    f"‘’“”\N{ASTERISK OPERATOR}│{MINUS_SIGNS}{_SPACES}",
    "''\"\"*|" + "-" * len(MINUS_SIGNS) + " " * len(_SPACES),
)
_THIN_THOUSANDS = re.compile(r"(?<=\d)[\u2009\u202f](?=\d{3}(?!\d))")
_MIDDLE_DOT = re.compile(r"(?<=\d)[·⋅∙](?=\d)")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|nbsp|[lr]squo|#\d{2,5}|#x[\da-fA-F]{2,4});")
# A prompt, or what knitr, reprex, a comment or a quoted message puts before each line.
_MARGIN = re.compile(r" {0,12}(?:R> |(?:[#>%]{1,6}'? ?){1,3})")
_JOINED_MARGIN = re.compile(r"(?<= )#[#>](?= |$)")
_REMARK = re.compile(r"(?:(?<=[\d*.])|(?<=freedom)) {1,80}#(?= |[^\W\d])(?!.{0,80}   [-(]?\d)")
_BAR = re.compile(r"(?<!\|[tTzZ])\|(?![tTzZ]\|)")  # but not those of Pr(>|t|)
_RULE = re.compile(r"[-=_+|:*\s\u2500-\u257f]*|\s*(?:```|~~~).{0,40}")
_PHRASE = re.compile(r"\S+(?: \S+)*")
_OF_A_PROGRAM = re.compile(r"\s*(?:[(*]|\[\d|\.\.\.|(?i:note|warning)\b|[A-Z][\w ]{0,45}:)")
_SMALL_WORD = re.compile(r"\b(?:the|an?|is|are|was|were|to|in|that|we|this|it|be|of|and|for|with|as)\b", re.I)


class Extent(NamedTuple):
    """Where something stands across the page: in characters or, in a grid, in cells."""

    left: float
    right: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def gap(self, other: "Extent") -> float:
        """Negative where they overlap, by as much as they do."""
        return max(self.left, other.left) - min(self.right, other.right)

    def joined(self, other: "Extent") -> "Extent":
        return Extent(min(self.left, other.left), max(self.right, other.right))


def nearest(extent: Extent, columns: Sequence[Extent]) -> int:
    return min(range(len(columns)), key=lambda k: columns[k].gap(extent))


def with_plain_signs(text: str) -> str:
    """The same number of characters, with one kind each of minus, quote, space and decimal point."""
    if text.isascii():
        return text.translate(_PLAIN)
    return _MIDDLE_DOT.sub(".", _THIN_THOUSANDS.sub("'", text)).translate(_PLAIN)


class Line:
    """Plain text, any slice of which leads back to its place in the document."""

    def __init__(self, cells: Sequence[Cell], text: str | None = None, *, in_grid: bool = False) -> None:
        self.cells = cells  # of a grid's row; else the pieces of the document that it was put together from
        self.in_grid = in_grid
        self.text = with_plain_signs(("\t" if in_grid else " ").join(cells)) if text is None else text
        self.number = cells[0].line if cells else 0
        self.margin = ""
        self.passage: Passage | None = None

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(cell) + 1 for cell in self.cells)]

    @cached_property
    def bar(self) -> int:
        """The place after a bar between a name and its numbers, or else 0."""
        found = None if self.in_grid else _BAR.search(self.text)
        return found.end() if found else 0

    @cached_property
    def blank(self) -> bool:
        return not self.text or self.text.isspace()

    @cached_property
    def ruled(self) -> bool:
        """Whether it is blank or only draws a line."""
        return bool(_RULE.fullmatch(self.text))

    @cached_property
    def is_prose(self) -> bool:
        """Whether it reads as a sentence, or as part of one."""
        text = self.text[:400].strip()
        is_knitted = self.margin.startswith(("##", "#>")) and not self.margin.startswith("###")
        if self.in_grid or is_knitted or text.count("   ") > 2:
            return False
        return len(text.split()) > 6 and len(_SMALL_WORD.findall(text)) > 1

    @property
    def is_sentence(self) -> bool:
        """Whether it is prose, and does not start as a program's own remarks and titles do."""
        return self.is_prose and not _OF_A_PROGRAM.match(self.text)

    def part(self, start: int, end: int) -> Cell:
        k = bisect_right(self._starts, start) - 1
        if end >= self._starts[k + 1]:
            return Cell(" ".join(self.text[start:end].split()), self.cells[k].line)
        return self.cells[k].part(start - self._starts[k], end - self._starts[k])

    def cut(self, start: int, end: int | None = None) -> "Line":
        """A stretch of it, as a line of its own."""
        line = Line([self.part(start, len(self.text) if end is None else end)], self.text[start:end])
        line.margin, line.passage = self.margin, self.passage
        return line

    def extent(self, start: int, end: int) -> Extent:
        if not self.in_grid:
            return Extent(start, end)
        return Extent(bisect_right(self._starts, start) - 1, bisect_right(self._starts, end))

    def phrases(self, start: int = 0) -> list[re.Match[str]]:
        """The cells of a grid that hold anything, or what stands between wide gaps."""
        return list(_PHRASE.finditer(self.text, start))


BLANK = Line([Cell("")])


def lines_of_grid(grid: Grid) -> list[Line]:
    caption = [Line([Cell(grid.caption, grid.line)]), BLANK] if grid.caption else []
    return caption + [Line(row, in_grid=True) for row in grid.rows if row]


def lines_of_passage(passage: Passage) -> list[Line]:
    lines = list(map(_unpasted, passage.lines))
    for line in lines:
        line.passage = passage
    return lines


def _unpasted(cell: Cell) -> Line:
    """Without margins, colours, HTML's entities or a reader's remarks."""
    if "\x1b" in cell or "&" in cell:
        clean = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _COLOUR.sub("", cell))
        cell = cell if clean == cell else Cell(clean, cell.line)
    text, margin = with_plain_signs(cell).rstrip(" "), ""
    if found := _MARGIN.match(text):
        margin, cell, text = found[0].strip(), cell.part(found.end()), text[found.end() :]
    if "#" in text:
        text = _JOINED_MARGIN.sub("  ", text)
        if remark := _REMARK.search(text):
            text = text[: remark.start()]
    line = Line([cell], text)
    line.margin = margin
    return line
