"""A document as one run of lines, whatever it was made of. A grid's row is a line with tabs between cells."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from lmcheck.documents.blocks import Cell, Grid

# One character for one, so that a place in the plain text is a place in the document.
_PLAIN = str.maketrans(
    "‘’“”\N{MINUS SIGN}\N{ASTERISK OPERATOR}²\r\f\v\xa0\u2002\u2003\u2009\u202f\u200b\ufeff│",
    "''\"\"-*2          |",
)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|nbsp|[lr]squo|#\d{2,5}|#x[\da-fA-F]{2,4});")
# What knitr, reprex, a comment or a quoted message puts before each line.
_MARGIN = re.compile(r" {0,8}(?:[#>%]{1,6}'? ?){1,3}")
_JOINED_MARGIN = re.compile(r"(?<= )#[#>](?= |$)")
_REMARK = re.compile(r"(?:(?<=[\d*.])|(?<=freedom)) {1,80}#(?= |[^\W\d])")
_BAR = re.compile(r"(?<!\|[tTzZ])\|(?![tTzZ]\|)")  # but not those of Pr(>|t|)
_DIVIDER = re.compile(rf"{_BAR.pattern}(?![^(]{{0,200}}\))")  # between cells, and in no bracket
_RULE = re.compile(r"[-=_+|:*\s\u2013\u2014\u2500-\u257f]*|\s*(?:```|~~~).{0,40}")
_LONE_BRACKET = re.compile(r"\t+[(\[][-\d.,]+[)\]]")
_PHRASE = re.compile(r"\S+(?: \S+)*")


class Extent(NamedTuple):
    """Where something stands across the page: in characters or, between tabs, in cells."""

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


class Line:
    """Plain text, any slice of which leads back to its place in the document."""

    def __init__(self, cells: Sequence[Cell], between: str = "\t", text: str | None = None) -> None:
        self.cells = cells
        self.text = between.join(cells).translate(_PLAIN) if text is None else text
        self.number = cells[0].line if cells else 0
        self.margin = ""

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(cell) + 1 for cell in self.cells)]

    @cached_property
    def _tabs(self) -> list[int]:
        return [tab.start() for tab in re.finditer("\t", self.text)]

    @cached_property
    def tabbed(self) -> bool:
        """A tab at the start only indents, unless a journal's bracket follows it."""
        inner = self.text if len(self.cells) > 1 or _LONE_BRACKET.match(self.text) else self.text.strip()
        return "\t" in inner

    @cached_property
    def bar(self) -> int:
        """The place after the bar that Stata puts between a name and its numbers, or else 0."""
        found = None if self.tabbed else _BAR.search(self.text)
        return found.end() if found else 0

    @property
    def blank(self) -> bool:
        return not self.text or self.text.isspace()

    @property
    def ruled(self) -> bool:
        """Whether it is blank or only draws a line."""
        return bool(_RULE.fullmatch(self.text))

    def part(self, start: int, end: int) -> Cell:
        k = bisect_right(self._starts, start) - 1
        if end >= self._starts[k + 1]:
            return Cell(" ".join(self.text[start:end].split()), self.cells[k].line)
        return self.cells[k].part(start - self._starts[k], end - self._starts[k])

    def cut(self, start: int, end: int | None = None) -> "Line":
        """A line of the passage, or a stretch of one."""
        return Line([self.part(start, len(self.text) if end is None else end)], text=self.text[start:end])

    def extent(self, start: int, end: int) -> Extent:
        if not self.tabbed:
            return Extent(start, end)
        return Extent(bisect_left(self._tabs, start), bisect_left(self._tabs, end) + 1)

    def fields(self) -> list[Cell]:
        """What stands between tabs, empty cells too."""
        return [self.part(left + 1, right) for left, right in pairwise([-1, *self._tabs, len(self.text)])]

    def phrases(self, start: int = 0) -> list[re.Match[str]]:
        """What stands between tabs or wide gaps."""
        return list(_PHRASE.finditer(self.text, start))


BLANK = Line([Cell("")])


def lines_of_grid(grid: Grid) -> list[Line]:
    caption = [Line([Cell(grid.caption, grid.line)]), BLANK] if grid.caption else []
    return caption + [Line(row) for row in grid.rows if row]


def lines_of_passage(cells: Iterable[Cell]) -> list[Line]:
    return [_unpasted(cell) for cell in cells]


def _unpasted(cell: Cell) -> Line:
    """Without margins, colours, HTML's entities, a reader's remarks, or bars between cells."""
    if "\x1b" in cell or "&" in cell:
        clean = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _COLOUR.sub("", cell))
        cell = cell if clean == cell else Cell(clean, cell.line)
    text, margin = cell.translate(_PLAIN).rstrip(" "), ""
    if found := _MARGIN.match(text):
        margin, cell, text = found[0].strip(), cell.part(found.end()), text[found.end() :]
    if "#" in text:
        text = _JOINED_MARGIN.sub("  ", text)
        if remark := _REMARK.search(text):
            text = text[: remark.start()]
    if text.count("|") > 2 and len(_DIVIDER.findall(text)) > 2:
        text = _DIVIDER.sub("\t", re.sub(r"^\|", " ", text))
    line = Line([cell], text=text)
    line.margin = margin
    return line
