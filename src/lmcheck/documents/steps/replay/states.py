"""The data after a step, as columns that are worked out once, when a model first needs them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from lmcheck.core.design import Codes
from lmcheck.design.values import Factor, Value
from lmcheck.documents.steps.steps import Origin, Step
from lmcheck.errors import InputError

Result = TypeVar("Result", covariant=True)


class Doubt(NamedTuple):
    """Why the data may not be the author's from some step on."""

    origin: Origin
    reason: str = ""  # a clause
    followed: bool = False  # whether the step was taken all the same
    of_order: bool = False  # whether it touches only the order of the rows


class SpoiledError(InputError):
    """A value that cannot be had, since a step that it rests on was not followed."""

    def __init__(self, doubt: Doubt) -> None:
        super().__init__(doubt.reason)
        self.doubt = doubt


class Lazy(Generic[Result]):
    """A value, with the step that makes it and the values that it needs.

    If it cannot be worked out it is in doubt, and takes the value of ``fallback`` if there is one.
    """

    __slots__ = (
        *("step", "origin", "needs", "doubt", "positional", "settled"),
        *("_find_needs", "_work", "_fallback", "_value"),
    )

    def __init__(
        self,
        step: Step,
        work: Callable[[], Result],
        needs: "Sequence[Lazy[object]] | Callable[[], Iterable[Lazy[object]]]" = (),
        fallback: "Lazy[Result] | None" = None,
    ) -> None:
        self.step, self.origin = step, step.origin
        self.needs = [] if callable(needs) else list(needs)
        self.doubt: Doubt | None = None
        self.positional = False  # whether it depends on the order of the rows
        self.settled = False
        self._find_needs = needs if callable(needs) else None
        self._work, self._fallback = work, fallback
        self._value: Result | None = None

    def get(self) -> Result:
        self.settle()
        if self._value is None:
            assert self.doubt is not None
            raise SpoiledError(self.doubt)
        return self._value

    def settle(self) -> None:
        """With a stack of its own, since a column may rest on thousands of steps."""
        stack: list[Lazy[object]] = [self]
        while stack:
            if stack[-1].settled:
                stack.pop()
            else:
                stack += stack[-1]._advance()

    def _advance(self) -> "list[Lazy[object]]":
        """Work it out, or else give what must be settled first."""
        try:
            if find := self._find_needs:
                self._find_needs = None
                self.needs += find()
            if waiting := [need for need in self.needs if not need.settled]:
                return waiting
            with np.errstate(all="ignore"):
                self._value = self._work()
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
            self.doubt = self.doubt or doubt_from(error, self.origin)
            if fallback := self._fallback:
                self._fallback, self._work = None, fallback.get
                self.needs.append(fallback)
                return []
        self.settled = True
        return []


def doubt_from(error: Exception, origin: Origin) -> Doubt:
    """It is laid at the earliest step that the document shows."""
    if isinstance(error, SpoiledError):
        return error.doubt if error.doubt.origin.text else error.doubt._replace(origin=origin)
    return Doubt(origin, str(error) if isinstance(error, InputError) else "its values do not suit it")


@dataclass(frozen=True, eq=False)
class _Taking:
    """A choice of rows, where -1 is a row of missing values."""

    step: Step
    positions: Lazy[Codes]
    before: "_Taking | None"
    done: dict[Lazy[Value], Lazy[Value]] = field(default_factory=dict)  # by the column as it was made

    def of(self, column: Lazy[Value]) -> Lazy[Value]:
        return Lazy(self.step, lambda: take(column.get(), self.positions.get()), (column, self.positions))


@dataclass(frozen=True, eq=False)
class Columns(Mapping[str, Lazy[Value]]):
    """A choice of rows reaches a column only when that is asked for, so wide data cost no more."""

    made: Mapping[str, tuple[Lazy[Value], _Taking | None]] = field(default_factory=dict)  # and after which
    last: _Taking | None = None

    def __getitem__(self, name: str) -> Lazy[Value]:
        (first, since), taking, waiting = self.made[name], self.last, []
        while taking and taking is not since and first not in taking.done:
            waiting.append(taking)
            taking = taking.before
        column = taking.done[first] if taking and taking is not since else first
        for taking in reversed(waiting):
            column = taking.done[first] = taking.of(column)
        return column

    def __contains__(self, name: object) -> bool:
        return name in self.made

    def __iter__(self) -> Iterator[str]:
        return iter(self.made)

    def __len__(self) -> int:
        return len(self.made)

    def __or__(self, new: Mapping[str, Lazy[Value]]) -> "Columns":
        return Columns({**self.made, **{name: (each, self.last) for name, each in new.items()}}, self.last)

    def picked(self, names: Iterable[str], renamed: Mapping[str, str] | None = None) -> "Columns":
        return Columns({(renamed or {}).get(name, name): self.made[name] for name in names}, self.last)


@dataclass(frozen=True, eq=False)
class State:
    columns: Columns
    rows: Lazy[Value] | None  # their labels; None until a first column gives the length
    groups: tuple[str, ...] = ()
    value_labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict)
    variable_labels: Mapping[str, str] = field(default_factory=dict)
    variables: Mapping[str, Lazy[Value]] = field(default_factory=dict)  # see ``Environment``
    is_outlined: bool = True  # False after an unknown step that may have changed which columns there are

    @property
    def length(self) -> int:
        return len(self.rows.get()) if self.rows else 0

    @property
    def basis(self) -> list[Lazy[object]]:
        """What any value on these data rests on."""
        return [self.rows] if self.rows else []

    def taking(self, step: Step, positions: Lazy[Codes]) -> "State":
        taking = _Taking(step, positions, self.columns.last)
        return replace(
            self, columns=Columns(self.columns.made, taking), rows=self.rows and taking.of(self.rows)
        )


def take(value: Value, positions: Codes) -> Value:
    """The position -1 gives a missing value."""
    if not len(positions) or positions.min() >= 0:
        return value.take(positions)
    if isinstance(value, Factor):
        return replace(value, codes=np.append(value.codes, -1)[positions])
    return value.take_or_missing(positions)


def trail(values: Iterable[Lazy[object]]) -> list[Lazy[object]]:
    """These values and all that they rest on, each after what it needs."""
    done: list[Lazy[object]] = []
    seen: set[int] = set()
    stack = [(value, False) for value in values]
    while stack:
        value, expanded = stack.pop()
        if expanded:
            done.append(value)
        elif id(value) not in seen:
            seen.add(id(value))
            value.settle()
            stack.append((value, True))
            stack += ((need, False) for need in value.needs)
    return done


def doubts_in(values: Sequence[Lazy[object]], *, ordered: bool = False) -> list[Doubt]:
    """Those of a trail. The order of the rows matters if something in it goes by position."""
    ordered = ordered or any(value.positional for value in values)
    doubts = [value.doubt for value in values if value.doubt and (ordered or not value.doubt.of_order)]
    return sorted(dict.fromkeys(doubts), key=lambda doubt: not doubt.origin.text)
