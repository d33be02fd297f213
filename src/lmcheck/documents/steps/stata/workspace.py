"""What Stata holds in memory as it goes: the data, scalars and results, all as steps and expressions."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Literal, NamedTuple

import numpy as np

from lmcheck.core.design import MAX_COLUMNS
from lmcheck.design.syntax import Call, Name, Node, Numeral, walk
from lmcheck.design.values import Factor, Value, numbers
from lmcheck.documents.steps.stata.commands import Command
from lmcheck.documents.steps.stata.expressions import ROW, ROWS, binary, own, read_expression, reads_rows
from lmcheck.documents.steps.stata.varlists import operator_orders, variable_name, variable_names
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Assign,
    Blank,
    Evidence,
    Filter,
    GroupBy,
    Inspector,
    NotFollowedError,
    Origin,
    Sort,
    Step,
    Unknown,
    call,
    within,
)
from lmcheck.errors import InputError

Storage = Literal["", "double", "float"]
LARGEST = {"byte": 100, "int": 32_740, "long": 2_147_483_620}
_BY_POSITION = ("row_number", "element", "cumsum", "stata.carried", "duplicated")
_MOST_DIFFERENCES = 4
_MOST_TALLIED = 100  # counts under one loop
ONE_ROW = Blank(UNLISTED, 1)  # on which to work out what reads no variable


@dataclass(frozen=True)
class Data:
    """The data in memory, with what Stata keeps beside them."""

    step: Step
    types: Mapping[str, str] = field(default_factory=dict)  # of the variables whose storage is known
    panel: str = ""
    time: str = ""
    delta: float = 1.0
    sorted_by: tuple[str, ...] = ()
    ties: Node | None = None  # whether the last sort left rows that Stata may have put in any order
    label_names: Mapping[str, str] = field(default_factory=dict)  # by variable
    labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict)  # by their own name
    omitted: Mapping[str, str] = field(default_factory=dict)  # the level that ``xi`` is told to leave out
    followed: bool = True  # whether no unknown step has been met


@dataclass(frozen=True)
class Storing:
    """An inspector, for a reading in which numbers were stored otherwise than the log and the data show.

    Stata may be set for good to make doubles, and a copy of a file may hide that it held floats.
    """

    inspector: Inspector
    storage: Storage

    def __getattr__(self, name: str) -> Any:
        return getattr(self.inspector, name)


class Counted(NamedTuple):
    """What a command in a loop should have printed."""

    pattern: str
    number: Node
    column: str | None


@dataclass
class Workspace:
    inspector: Inspector
    data: Data
    origin: Origin = UNLISTED  # of the command at hand
    scalars: dict[str, Node] = field(default_factory=dict)
    results: dict[str, Node] = field(default_factory=dict)  # such as "r(mean)"
    estimated: Callable[[str], Node] | None = None  # the results of the last fit, such as "_b[x]"
    saved: dict[str, tuple[str, Data]] = field(default_factory=dict)  # by stem, each with its folder
    preserved: Data | None = None
    default_type: str = "float"
    storage: Storage = ""
    tally: list[Counted] | None = None  # while a loop runs

    # Reading the data.

    @property
    def names(self) -> Sequence[str]:
        return self.inspector.names(self.data.step)

    def variable(self, word: str) -> str:
        return variable_name(word.strip().strip("()"), self.names)

    def variables(self, text: str) -> list[str]:
        return variable_names(text, self.names)

    def value(self, expression: Node) -> Value:
        return self.inspector.value(self.data.step, expression)

    def is_text(self, name: str) -> bool:
        return isinstance(self.value(Name(name)), Factor)

    def levels(
        self, expression: Node, where: Node | None = None, *, limit: int | None = MAX_COLUMNS
    ) -> Sequence[float | str]:
        """Its distinct values in order, without the missing one."""
        step = self.data.step if where is None else Filter(UNLISTED, self.data.step, where)
        value = self.inspector.value(step, expression)
        levels: Sequence[float | str]
        if isinstance(value, Factor):
            levels = sorted(filter(None, value.counts()))
        else:
            levels = np.unique(value.values[~value.missing()]).tolist()
        if limit and len(levels) > limit:
            raise NotFollowedError(f"it has more than the limit of {limit:,} levels")
        return levels

    def value_labels(self, name: str) -> Mapping[float, str]:
        if name in self.data.label_names:
            return self.data.labels.get(self.data.label_names[name], {})
        return self.inspector.value_labels(self.data.step, name)

    def type_of(self, name: str) -> str:
        """The type in which fractions would be stored. A file's own variable is judged by its values."""
        if self.storage == "double":
            return "double"
        if name in self.data.types:
            return "double" if self.data.types[name] in ("long", "double") else "float"
        value = self.value(Name(name))
        if isinstance(value, Factor):
            return "float"
        present = value.values[~value.missing()]
        is_long = not (present % 1).any() and np.abs(present).max(initial=0) > LARGEST["int"]
        with np.errstate(over="ignore"):
            return "double" if is_long or (present.astype(np.float32) != present).any() else "float"

    # Expressions.

    def expression(self, text: str, where: Node | None = None) -> Node:
        return read_expression(text, self, where)

    def named(self, name: str) -> Node:
        if name in self.scalars and not (self._has_data() and name in self.names):
            return self.scalars[name]
        operators, _, word = name.rpartition(".")
        return self.operated(self.variable(word), operators)

    def _has_data(self) -> bool:
        try:
            return bool(self.names)
        except InputError:
            return False

    def stored(self, name: str) -> Node:
        if name in self.results:
            return self.results[name]
        if name.startswith(("e(", "_")) and self.estimated:
            return self.estimated(name)
        raise NotFollowedError(f"lmcheck does not know `{name}` here")

    def time(self) -> Node:
        if not self.data.time:
            raise NotFollowedError("the log shows no `tsset` or `xtset` with a time variable")
        return Name(self.data.time)

    def single(self, expression: Node) -> tuple[float | str, bool]:
        """Its value in the first row, if it reads the data; and whether that is certain."""
        step = self.data.step if reads_rows(expression) else ONE_ROW
        value, is_certain = (
            self.inspector.value(step, expression),
            self.inspector.is_certain(step, expression),
        )
        if not len(value):
            raise NotFollowedError("the data have no rows")
        if isinstance(value, Factor):
            return (*value.levels, "")[value.codes[0]], is_certain
        return float(numbers(value)[0]), is_certain

    def operated(self, name: str, operators: str) -> Node:
        """A variable under time-series operators, which go by time and not by row."""
        lag, differences, seasons = operator_orders(operators)
        if not (lag or differences or seasons):
            return Name(name)
        if differences + len(seasons) > _MOST_DIFFERENCES:
            raise NotFollowedError(f"it is past the limit of {_MOST_DIFFERENCES} differences")
        keys = [self.time(), Name(self.data.panel)] if self.data.panel else [self.time()]

        def lagged(node: Node, periods: int) -> Node:
            return own("lag", node, Numeral(periods * self.data.delta), *keys) if periods else node

        periods = [1] * differences + seasons
        return reduce(lambda node, k: binary(node, "-", lagged(node, k)), periods, lagged(Name(name), lag))

    def where(self, command: Command) -> Node | None:
        """The rows that ``if`` and ``in`` pick."""
        conditions = [self.expression(command.condition)] if command.condition else []
        if command.span:
            first, _, last = command.span.replace(" ", "").partition("/")
            conditions += [binary(ROW, ">=", _row(first)), binary(ROW, "<=", _row(last or first))]
        return own("all", *conditions) if conditions else None

    def summary(self, expression: Node, where: Node | None = None) -> Node:
        """One number from the data as they are now, for use later."""
        return within(
            self.data.step if where is None else Filter(UNLISTED, self.data.step, where), expression
        )

    # Changing the data.

    def advance(self, step: Step) -> None:
        self.data = replace(self.data, step=step)

    def clear(self) -> None:
        self.data = Data(Blank(self.origin))

    def unknown(self, reason: str, columns: Sequence[str] | None = None) -> None:
        step = Unknown(self.origin, self.data.step, None if columns is None else tuple(columns), reason)
        self.data = replace(self.data, step=step, followed=False)

    def assign(self, name: str, value: Node, kind: str = "double", where: Node | None = None) -> None:
        if kind in LARGEST:
            stored: Node = own("integer", value, Numeral(LARGEST[kind]))
        else:
            stored = own("float", value) if kind == "float" else value
        keys = self.data.sorted_by
        self.data = replace(
            self.data,
            step=Assign(self.origin, self.data.step, name, stored, where),
            types={**self.data.types, name: kind},
            sorted_by=keys[: keys.index(name)] if name in keys else keys,
        )
        self.check_order([value, where], [name])

    def filter(self, condition: Node) -> None:
        self.advance(Filter(self.origin, self.data.step, condition))
        self.check_order([condition], None)

    def sort(self, names: Sequence[str], *, stable: bool = False, descending: Sequence[bool] = ()) -> None:
        """Stata leaves sorted data alone. Otherwise, unless told, it puts tied rows in a random order."""
        data = self.data
        if data.sorted_by[: len(names)] == tuple(names) and not any(descending):
            return
        keys = tuple(map(Name, names))
        step = Sort(self.origin, data.step, keys, tuple(descending))
        ties = within(data.step, call("any", call("duplicated", *keys)))
        if stable:
            self.data = replace(data, step=step, sorted_by=tuple(names))
        else:
            self.data = replace(data, step=step, sorted_by=() if any(descending) else tuple(names), ties=ties)

    def check_order(self, expressions: Sequence[Node | None], columns: Sequence[str] | None) -> None:
        """What goes by the position of rows is in doubt if Stata was free to order them otherwise."""
        calls = (node for each in expressions if each for node in walk(each) if isinstance(node, Call))
        if self.data.ties is None or not any(node.function in _BY_POSITION for node in calls):
            return
        if numbers(self.inspector.value(ONE_ROW, self.data.ties)).any():
            self.unknown("it goes by the order of rows that are tied, which Stata sorts at random", columns)

    @contextmanager
    def grouped(self, names: Sequence[str]) -> Iterator[None]:
        if names:
            self.advance(GroupBy(UNLISTED, self.data.step, tuple(names)))
        yield
        if names:
            self.advance(GroupBy(UNLISTED, self.data.step, ()))

    def confirm(self, command: Command, pattern: str, count: Node, column: str | None = None) -> None:
        """Hold the data to a count that Stata printed, as in "(12 observations deleted)"."""
        if self.tally is not None and not command.quiet:
            self.tally.append(Counted(pattern, within(self.data.step, count), column))
        for stated, words in _counts_in(command.printed, pattern)[:1]:
            self.advance(Evidence(self.origin, self.data.step, count, stated, words, column))

    def confirm_tally(self, printed: str) -> None:
        """Under a loop, Stata does not say which command each count is of, so their totals are compared."""
        tally, self.tally = self.tally or [], None
        for pattern in dict.fromkeys(each.pattern for each in tally):
            own_counts = [each for each in tally if each.pattern == pattern]
            if not (stated := _counts_in(printed, pattern)) or len(own_counts) > _MOST_TALLIED:
                continue
            total = within(ONE_ROW, own("plus", *(each.number for each in own_counts)))
            for column in dict.fromkeys(each.column for each in own_counts):
                words = f"{stated[0][1]} in all"
                self.advance(
                    Evidence(self.origin, self.data.step, total, sum(n for n, _ in stated), words, column)
                )


def _counts_in(printed: str, pattern: str) -> list[tuple[int, str]]:
    found = re.findall(rf"\((\d[\d,]{{0,20}}) ({pattern})", printed)
    return [(int(count.replace(",", "")), words) for count, words in found]


def count_of(condition: Node) -> Node:
    return call("sum", condition)


def _row(text: str) -> Node:
    """Negative numbers count from the last row, which is also called l."""
    text = {"f": "1", "l": "-1"}.get(text.lower(), text)
    if not re.fullmatch(r"-?\d{1,15}", text):
        raise NotFollowedError(f"`{text}` is no number of a row")
    return Numeral(int(text)) if int(text) > 0 else binary(ROWS, "+", Numeral(int(text) + 1))
