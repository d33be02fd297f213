"""A document with its container taken off: prose, code, listings and grids, each with its place."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

# "text" is any of the others, where the container cannot tell, as in a log or a PDF.
Kind = Literal["prose", "code", "listing", "text"]


class Cell(str):
    """Text that knows where it stands. A check's ``stated`` leads back to its cell through this."""

    __slots__ = ("column", "line", "start", "whole")
    line: int  # in the file, from 1; where a file has no lines, paragraphs and rows are counted
    column: int  # characters into a line of text, or cells into a row of a grid, from 0
    whole: "Cell | None"  # the passage's line or the grid's cell from which this was cut
    start: int  # characters into ``whole``

    def __new__(cls, text: str, line: int = 0, column: int = 0) -> Self:
        cell = super().__new__(cls, text)
        cell.line, cell.column, cell.whole, cell.start = line, column, None, 0
        return cell

    def part(self, start: int, end: int | None = None) -> "Cell":
        """A slice that can be traced, even where many rows share one line of the file."""
        cut = Cell(self[start:end], self.line, self.column + start)
        cut.whole, cut.start = self if self.whole is None else self.whole, self.start + start
        return cut


@dataclass(frozen=True)
class Passage:
    """Lines of prose, of code or of fixed-width output, with their spacing."""

    text: str
    line: int
    places: Sequence[int] = ()  # the file's line for each of its own, if they do not simply follow ``line``
    kind: Kind = "text"
    language: str = ""  # of code, in lower case, where the container names it
    order: int | None = None  # of code, when a notebook ran it

    @property
    def numbers(self) -> Sequence[int]:
        return self.places or range(self.line, self.line + self.text.count("\n") + 1)

    @cached_property
    def lines(self) -> list[Cell]:
        return [Cell(text, line) for text, line in zip(self.text.split("\n"), self.numbers, strict=True)]


class Grid(NamedTuple):
    """A table whose cells the container told apart. Each is plain text, with any stars after its number."""

    rows: Sequence[Sequence[Cell]]  # all of one length; a cell that spans columns is followed by empty ones
    line: int
    caption: str = ""


class Gap(NamedTuple):
    """What a container hides or cannot give, such as a scanned page. It keeps the verdict from OK."""

    line: int
    reason: str  # a sentence, with the remedy


Block = Passage | Grid | Gap


@dataclass(frozen=True)
class Document:
    file: str | None  # None for text that was given as it is
    blocks: Sequence[Block]
    # Where a reader cannot see lines: the first line of each page, cell or sheet, and what to call it.
    landmarks: Sequence[tuple[int, str]] = ()

    def place(self, line: int) -> str:
        """Such as "line 12", "page 3" or "cell 7"."""
        passed = bisect_right(self.landmarks, line, key=lambda landmark: landmark[0])
        return self.landmarks[passed - 1][1] if passed else f"line {line:,}"
