"""All that is printed of one model, with each number under its role. No number has been read yet."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lmcheck.claims.claim import Unread
from lmcheck.documents.blocks import Cell
from lmcheck.sources.text.layout.lines import Line
from lmcheck.sources.text.meanings.commands import Instruction
from lmcheck.sources.text.meanings.dialects import Dialect
from lmcheck.sources.text.numbers import Number

BRACKETED = "bracketed"  # the role of a number in brackets where nothing says what it is
MAX_NAME = 2000  # characters in a coefficient's name


class Printed(NamedTuple):
    role: str | None  # None if its heading is unknown
    cell: Cell  # for the role "stars", they or the empty place where they would be
    heading: str = ""
    row: int | None = None  # among the coefficients
    label: str | None = None  # or a quartile, a whole term, or one of several models
    table: str = ""  # for a test, the kind of table that it is in

    @property
    def is_stars(self) -> bool:
        return self.role in ("stars", "f_stars")


Pairs = Sequence[tuple[Printed, Number]]  # each with what it says


@dataclass(eq=False)
class Output:
    line: int
    dialect: Dialect
    text: str  # its titles, labels and notes
    instruction: Instruction | None = None
    terms: list[str] = field(default_factory=list)
    numbers: list[Printed] = field(default_factory=list)
    said: dict[str, list[str]] = field(
        default_factory=lambda: defaultdict(list)
    )  # RESPONSE, ERRORS and so on
    omitted: set[int] = field(default_factory=set)  # rows that only hold a place
    earlier: Sequence[str] = ()  # the terms of the model before it, where a table numbers several
    elided: bool = False  # whether it says that rows are left out
    damaged: list[Line] = field(default_factory=list)  # rows that could not be read
    unread: list[Unread] = field(default_factory=list)
    title: str = ""  # what tells it from the others, if it is a column of a journal's table
    unsure: bool = False  # whether the commands before it hint at robust errors

    @property
    def in_column(self) -> bool:
        return bool(self.title)

    def first(self, role: str) -> str | None:
        return next(iter(self.said.get(role, ())), None)

    def has(self, *roles: str) -> bool:
        return any(number.role in roles for number in self.numbers)


def stars_of(stars: Cell | None, number: Cell) -> Cell:
    return stars or number.part(len(number))
