"""The few steps to which every language's code is parsed.

A step stands for the data as they are after it, and points to the step before. Nothing is read or worked
out until a model is refitted. Expressions are R's, as trees of ``design``, and a plain name is a column.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from lmcheck.design.syntax import Argument, Call, Chain, Group, Name, Node, Numeral, Text, children
from lmcheck.errors import InputError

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
    assumed: bool = False  # whether the data given are these, whatever their name: the source has no code
    variable: str = ""  # the name that the code gives them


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
    stable: bool = True  # False where the program may put ties in another order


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
class Relabel(Change):
    """Give the rows other labels, as ``rownames<-`` and ``reset_index`` do."""

    labels: Node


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
class Fitted(Change):
    """The rows that a least-squares model uses, with its results by name, such as ``residuals``."""

    formula: str
    weights: str | None = None
    subset: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Environment(Change):
    """The data with the variables that a formula finds outside them, which may be of any length."""

    variables: Mapping[str, Node]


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
    origin: Origin = UNLISTED  # of the code that gave it its name

    __eq__ = object.__eq__
    __hash__ = object.__hash__


def within(data: Step, expression: Node, *, aligned: bool = False) -> Within:
    return Within("", data=data, expression=expression, aligned=aligned)


def call(function: str, *values: Node, **named: Node) -> Call:
    """Of a function of ``design`` or of ``functions``, or one of the special forms of ``expressions``."""
    positional = (Argument(None, value) for value in values)
    return Call(function, (*positional, *(Argument(name, value) for name, value in named.items())))


def operation(left: Node, sign: str, right: Node) -> Node:
    return Group(Chain(left, ((sign, right),)))


def listed(values: Sequence[str | float]) -> Call:
    return call("c", *(Text(value) if isinstance(value, str) else Numeral(float(value)) for value in values))


TRUE, NA = Name("TRUE"), Name("NA_real_")


def unknown_value(origin: Origin, reason: str = "") -> Within:
    """In an expression, a value that was made by a step that is not followed."""
    return within(Unknown(origin, Blank(UNLISTED), ("",), reason), Name(""))


def loads_of(step: Step, seen: set[object] | None = None) -> list[Load]:
    """Those that a step comes from, by way of its expressions too. ``seen`` holds what has been searched."""
    seen = set() if seen is None else seen
    loads: list[Load] = []
    waiting: list[Any] = [step]
    while waiting:
        part = waiting.pop()
        if isinstance(part, Step | Within):
            if part not in seen:
                seen.add(part)
                loads += [part] if isinstance(part, Load) else []
                waiting += vars(part).values()
        elif isinstance(part, Node):
            waiting += children(part)
        elif isinstance(part, tuple | dict) and not isinstance(part, Origin):
            waiting += part.values() if isinstance(part, dict) else part
    return loads


class NotFollowedError(InputError):
    """Code that a parser cannot turn into steps. The message, if there is one, is a clause that says why."""
