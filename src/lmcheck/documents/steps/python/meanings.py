"""What a Python expression may stand for. Text, numbers, lists, tuples and dicts stand for themselves."""

import ast
from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from lmcheck.design.syntax import Node
from lmcheck.documents.steps.session import FitStep
from lmcheck.documents.steps.steps import NotFollowedError, Origin, Step

Meaning = Any
Scope = ChainMap[str, Meaning]
Body = TypeVar("Body", bound=Callable[..., Meaning])

# What following a step may raise, where its arguments are not those that its function here expects.
FAULTS = (AssertionError, ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
RANDOM = "it draws at random"
VALUE = "(value)"  # the column that holds a Series while it is worked on


class Symbolic:
    def __bool__(self) -> bool:
        raise NotFollowedError


@dataclass(eq=False, repr=False, kw_only=True)
class Rows(Symbolic):
    """Like the object that it stands for, it is changed in place, under each of its names."""

    data: Step
    index: Mapping[str, Node] = field(default_factory=dict)  # the levels that have names
    is_array: bool = False  # whether its rows go by position, and not by their labels
    is_cell: bool = False  # whether it stands for each of its rows in turn, as in ``apply``


@dataclass(eq=False, repr=False, kw_only=True)
class Frame(Rows):
    """A DataFrame, or an array of two dimensions."""

    views: list["Series"] = field(default_factory=list, init=False)


@dataclass(eq=False, repr=False, kw_only=True)
class Series(Rows):
    """A Series, an Index, or an array of one dimension."""

    node: Node
    name: str | None = None
    is_grouped: bool = False
    owner: Frame | None = field(default=None, init=False)  # the frame of which it is a column


@dataclass(eq=False, repr=False)
class Scalar(Symbolic):
    """One value that the data decide."""

    node: Node
    counted: Rows | None = None  # if it is the number of their rows


@dataclass(eq=False, repr=False)
class Opaque(Symbolic):
    """A value that is not followed."""

    origin: Origin
    reason: str = ""
    fits: tuple[FitStep, ...] = ()  # that it comes from
    function: str = "other"  # what it is of those, as a ``Use`` names it
    frame: Frame | None = None  # once the code has treated it as one


@dataclass(eq=False, repr=False)
class Accessor(Symbolic):
    """Such as ``df.loc`` or ``column.str``."""

    name: str
    of: Any


@dataclass(eq=False, repr=False)
class Groups(Symbolic):
    frame: Frame
    by: tuple[str, ...]
    chosen: str | list[str] | None = None
    as_index: bool = True


class Names(list[Any]):
    """An Index or an array that is spelled out, as of columns. Unlike a list, it compares item by item."""


class PerColumn(dict[str, Any]):
    """A Series with one value for each column, such as ``df.mean()``."""


@dataclass(frozen=True)
class Library:
    """A module, or something in one."""

    path: str


@dataclass(frozen=True, eq=False, repr=False)
class Function:
    node: ast.FunctionDef | ast.Lambda
    scope: Scope
    defaults: Mapping[str, Meaning]


class Rule(NamedTuple):
    """How a call is followed. ``body`` takes the reader, any receiver, and the call's own arguments."""

    body: Callable[..., Meaning]
    is_tolerant: bool  # whether it takes values that are not followed


# By "np.log" or "pd.concat", by ".OLS" for any other library's, and by "len" for a built-in.
FUNCTIONS: dict[str, Rule] = {}
METHODS: dict[tuple[type, str], Rule] = {}
ATTRIBUTES: dict[tuple[type, str], Callable[..., Meaning]] = {}


def _registering(table: dict[Any, Any], keys: list[Any], tolerant: bool | None) -> Callable[[Body], Body]:
    def register(body: Body) -> Body:
        table.update(dict.fromkeys(keys, body if tolerant is None else Rule(body, tolerant)))
        return body

    return register


def function(names: str, *, tolerant: bool = False) -> Callable[[Body], Body]:
    return _registering(FUNCTIONS, list(names.split()), tolerant)


def method(names: str, *kinds: type, tolerant: bool = False) -> Callable[[Body], Body]:
    return _registering(METHODS, [(kind, name) for kind in kinds for name in names.split()], tolerant)


def attribute(names: str, *kinds: type) -> Callable[[Body], Body]:
    return _registering(ATTRIBUTES, [(kind, name) for kind in kinds for name in names.split()], None)


def require(condition: object, reason: str = "") -> None:
    if not condition:
        raise NotFollowedError(reason)


def label_of(value: Meaning) -> str:
    """A column's name. One that is a number is known by its digits."""
    require(type(value) in (str, int))
    return str(value)


def as_list(value: Meaning) -> list[Meaning]:
    return list(value) if isinstance(value, list | tuple) else [value]


def labels_of(value: Meaning) -> list[str]:
    return [label_of(each) for each in as_list(value)]


def is_across(axis: Meaning) -> bool:
    require(axis in (0, 1, "index", "rows", "columns"))
    return axis in (1, "columns")


def parts_of(value: Meaning, depth: int = 2) -> list[Meaning]:
    """It, or what its lists and dicts hold."""
    if not isinstance(value, list | tuple | dict):
        return [value]
    items = list(value.values() if isinstance(value, dict) else value)[:200]
    return [part for item in items for part in parts_of(item, depth - 1)] if depth else []


def fits_in(*values: Meaning) -> tuple[FitStep, ...]:
    parts = (part for value in values for part in parts_of(value))
    lists = (part.fits if isinstance(part, Opaque) else [part] for part in parts)
    return tuple(dict.fromkeys(fit for each in lists for fit in each if isinstance(fit, FitStep)))
