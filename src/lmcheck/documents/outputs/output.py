"""All that is printed of one model, with each number under its role. No number has been read yet."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lmcheck.claims.claim import Unread
from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.outputs.numbers import Number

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
    text: str = ""  # its titles, headings, labels and notes
    terms: list[str] = field(default_factory=list)
    numbers: list[Printed] = field(default_factory=list)
    # What it says in words, by role: RESPONSE, FORMULA, ABSORBED, WEIGHTS, ERRORS, CLUSTERS, METHOD and so
    # on.
    said: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    omitted: set[int] = field(default_factory=set)  # rows that only hold a place
    earlier: Sequence[str] = ()  # the terms of the model before it, where a table numbers several
    elided: bool = False  # whether it says that rows are left out
    damaged: list[Line] = field(default_factory=list)  # rows that could not be read
    unread: list[Unread] = field(default_factory=list)

    def first(self, role: str) -> str | None:
        return next(iter(self.said.get(role, ())), None)

    def has(self, *roles: str) -> bool:
        return any(number.role in roles for number in self.numbers)

    @property
    def has_tests(self) -> bool:
        """Whether it tests whole terms, or compares models."""
        return any(number.table for number in self.numbers)


def stars_of(stars: Cell | None, number: Cell) -> Cell:
    return stars or number.part(len(number))
