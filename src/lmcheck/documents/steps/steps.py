"""The few steps to which every language's code is parsed.

A step stands for the data as they are after it, and points to the step before. Nothing is read or worked
out until a model is refitted. Expressions are R's, as trees of ``design``, and a plain name is a column.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from lmcheck.design.syntax import Argument, Call, Name, Node

if TYPE_CHECKING:
    from lmcheck.design.values import Value


class Origin(NamedTuple):
    """The code that a step comes from."""

    line: int
    text: str  # empty for a step that only serves the others, and is not listed

    def __str__(self) -> str:
        text = " ".join(self.text.split())
        return text if len(text) <= 200 else f"{text[:197]}..."


UNLISTED = Origin(0, "")


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    origin: Origin


@dataclass(frozen=True, eq=False, repr=False)
class Load(Step):
    """Data from outside, which are matched by name to those that the user gave. No path is opened."""

    name: str  # the path, address or data set, as the code has it
    language: str
    options: Mapping[str, Any] = field(default_factory=dict)  # see ``loading``
    shown: bool = True  # False for a frame that the code uses and never makes


@dataclass(frozen=True, eq=False, repr=False)
class Blank(Step):
    """No columns. Without ``rows``, it takes its length from the first column that it is given."""

    rows: int | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Change(Step):
    data: Step


@dataclass(frozen=True, eq=False, repr=False)
class Assign(Change):
    name: str
    value: Node
    where: Node | None = None  # the other rows, and those where it is missing, stay or are missing
    labels: Mapping[float, str] | None = None  # Stata's value labels, if it is given any


@dataclass(frozen=True, eq=False, repr=False)
class Filter(Change):
    """Keep the rows where the condition is true, or, ``by_position``, those that R's subscript picks."""

    condition: Node
    by_position: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Sort(Change):
    """Stable, with missing values last."""

    keys: tuple[Node, ...]
    descending: tuple[bool, ...] = ()  # for each key, if any is


@dataclass(frozen=True, eq=False, repr=False)
class GroupBy(Change):
    """Later expressions are worked out within each group, until a ``GroupBy`` of no columns."""

    by: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Select(Change):
    """Keep these columns, in this order, or drop them."""

    names: tuple[str, ...]
    drop: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Rename(Change):
    names: Mapping[str, str]  # from old to new


@dataclass(frozen=True, eq=False, repr=False)
class Collapse(Change):
    """One row for each group, in the order of its keys: those, and these summaries."""

    summaries: Mapping[str, Node]


@dataclass(frozen=True, eq=False, repr=False)
class Join(Change):
    """The rows of ``data`` in order, each with its matches; then any of ``other`` that are kept unmatched."""

    other: Step
    keys: tuple[tuple[str, str], ...] | None  # in data and in other; None for all the names that they share
    how: Literal["inner", "left", "right", "outer"]
    suffixes: tuple[str, str] | None = None  # for other names that both have; None keeps only that of data
    indicator: str | None = None  # a new column: 1 for a row of data alone, 2 of other alone, 3 of both


@dataclass(frozen=True, eq=False, repr=False)
class Append(Change):
    """The rows of ``other`` after those of ``data``. A column that one lacks is missing there."""

    other: Step


@dataclass(frozen=True, eq=False, repr=False)
class Unknown(Change):
    """A step that is not followed. The data go on as they were, and what it may touch is in doubt."""

    columns: tuple[str, ...] | None = None  # those that it may make or change; None for all, and the rows
    reason: str = ""  # a clause, such as "it draws random numbers"


@dataclass(frozen=True, eq=False, repr=False)
class Evidence(Change):
    """A count that the program printed. If these data give another, they are not the author's from here."""

    count: Node  # worked out on ``data``; a ``Within`` reaches the data before
    stated: int
    words: str  # what is counted, such as "observations deleted"
    column: str | None = None  # the one that it bears on; None for the rows


class Inspector(Protocol):
    """What the data are after a step. Each method raises ``InputError`` if that cannot be told."""

    def names(self, data: Step) -> Sequence[str]: ...

    def value(self, data: Step, expression: Node) -> "Value": ...

    def value_labels(self, data: Step, name: str) -> Mapping[float, str]: ...

    def is_certain(self, data: Step, expression: Node | None = None) -> bool:
        """Whether no unknown step bears on an expression or, without one, on which columns there are."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Within(Name):
    """In an expression, a value worked out on other data: R's ``d$x``, or Stata's ``r(mean)``."""

    data: Step
    expression: Node
    masked: bool = False  # whether a column called ``name`` takes its place, as it does an R variable's
    aligned: bool = False  # whether its rows are matched by their labels, as in pandas, and not by position

    __eq__ = object.__eq__
    __hash__ = object.__hash__


def within(data: Step, expression: Node, *, aligned: bool = False) -> Within:
    return Within("", data=data, expression=expression, aligned=aligned)


def call(function: str, *values: Node, **named: Node) -> Call:
    """Beside the functions of ``design``, ``n()`` and ``row_number()`` count the rows of the group."""
    positional = (Argument(None, value) for value in values)
    return Call(function, (*positional, *(Argument(name, value) for name, value in named.items())))
