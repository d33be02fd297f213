"""A step's expression, worked out on a state of the data by the evaluator of formulas.

Beside the functions, there are special forms, which see the rows or their groups:

    n(), row_number()      the size of the row's group, and its place there from 1
    row_label()            the row's name or index
    element(x, place)      the value at a place in the row's group, or missing
    complete_rows(...)     whether none of these columns, or of all, is missing
    doubted(x, reason)     x, which may not be what the program had
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from lmcheck.core.design import Codes
from lmcheck.design.dataset import Dataset
from lmcheck.design.evaluator import CONSTANTS, Evaluator
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions import FUNCTIONS, Function
from lmcheck.design.functions.factors import as_factor
from lmcheck.design.functions.sequences import combine, subscript
from lmcheck.design.memory import Memory
from lmcheck.design.syntax import Call, Chain, Name, Node, Subscript, Text, children, walk
from lmcheck.design.values import Factor, Value, Vector, constant, logical, numbers
from lmcheck.documents.steps.replay.functions import STEP_FUNCTIONS
from lmcheck.documents.steps.replay.functions.order import positions_in
from lmcheck.documents.steps.replay.keys import Groups
from lmcheck.documents.steps.replay.states import Lazy, SpoiledError, State, take
from lmcheck.documents.steps.steps import Within

MAX_GROUPS = 50_000  # in each of which an expression is worked out by itself
_BY_PLACE = ("row_number", "element")
_SPECIAL = (*_BY_PLACE, "n", "row_label", "complete_rows", "doubted")
_LISTS = ("c", "seq", "seq_len", "seq_along", "rep")

Outside = Callable[[Within], tuple[State, Lazy[Value]]]


def needs_of(node: Node, state: State, outside: Outside) -> Iterator[Lazy[object]]:
    """The columns and the outside values that an expression reads."""
    yield from state.basis
    yield from (state.columns[name] for name in state.groups if name in state.columns)
    for part in walk(node):
        if isinstance(part, Within) and not (part.masked and part.name in state.columns):
            yield outside(part)[1]
        elif isinstance(part, Name) and part.name in state.columns:
            yield state.columns[part.name]
        elif part == Call("complete_rows", ()):
            yield from state.columns.values()


def _function(name: str) -> Function | None:
    return STEP_FUNCTIONS.get(name) or FUNCTIONS.get(name)


class StepEvaluator(Evaluator):
    """No value is marked as running along the data: like R's vectors, they have any length."""

    def __init__(self, state: State, outside: Outside) -> None:
        super().__init__(Dataset(dict.fromkeys(state.columns)), Memory(), None)
        self.state, self.resolve = state, outside
        self.members: Codes | None = None  # the rows of the one group that is being worked on
        self.reasons: list[str] = []  # for doubting the result
        self.positional = False  # whether the result depends on the order of the rows

    @cached_property
    def groups(self) -> Groups:
        return Groups([self.named(name) for name in self.state.groups], self.state.length)

    @property
    def length(self) -> int:
        return self.state.length if self.members is None else len(self.members)

    def along(self, node: Node) -> Value:
        """With one value for each row. A single one is repeated."""
        return recycled(self.value(node), self.length)

    def value(self, node: Node) -> Value:
        if isinstance(node, Within) and not (node.masked and node.name in self.state.columns):
            return self.from_outside(node)
        if self.state.groups and self.members is None and self.spans_rows(node):
            parts = (recycled(part, len(rows)) for rows, part in self.by_group(node))
            return stacked(list(parts)).take(np.argsort(self.groups.order))
        return super().value(node)

    def spans_rows(self, node: Node) -> bool:
        """Whether its outermost operation reads several rows at once."""
        if isinstance(node, Call):
            function = _function(node.function)
            if function is None or function.is_elementwise or node.function == "ifelse":
                return False
            return self.reads_rows(node)
        if isinstance(node, Chain):
            return any(sign in (":", "%in%") and self.reads_rows(right) for sign, right in node.rest)
        return isinstance(node, Subscript) and self.reads_rows(node)

    def reads_rows(self, node: Node) -> bool:
        return any(
            (isinstance(part, Name) and part.name in self.state.columns)
            or (isinstance(part, Call) and part.function in _SPECIAL)
            for part in walk(node)
        )

    def by_group(self, node: Node) -> list[tuple[Codes, Value]]:
        if len(self.groups.sizes) > MAX_GROUPS:
            raise EvaluationError(f"it has more groups than the limit of {MAX_GROUPS:,}.")
        members, results = self.groups.members(), []
        for self.members in members:
            results.append(self.value(node))
        self.members = None
        return list(zip(members, results, strict=True))

    def named(self, name: str) -> Value:
        if name in self.state.columns:
            return self.in_group(self.state.columns[name].get())
        if name in CONSTANTS:
            return constant(*CONSTANTS[name])
        raise self.table.no_column(name)

    def in_group(self, value: Value) -> Value:
        return value if self.members is None else value.take(self.members)

    def from_outside(self, node: Within) -> Value:
        other, lazy = self.resolve(node)
        value = lazy.get()
        if not (self.state.rows and other.rows) or other.rows is self.state.rows:
            return self.in_group(value) if node.aligned else value
        if not node.aligned:
            self.positional |= len(value) > 1
            return value
        value = recycled(value, other.length)
        return self.in_group(take(value, _matched(self.state.rows.get(), other.rows.get())))

    def element(self, node: Subscript) -> Value:
        target, *indices = map(self.value, children(node))
        if len(node.arguments) == 2 and node.arguments[0].value is None and isinstance(target, Vector):
            (place,) = numbers(indices[0]).astype(int) if indices else [1]
            return Vector(target.values.reshape(len(target), -1)[:, [place - 1]][:, 0])
        if len(node.arguments) != 1 or len(indices) != 1:
            raise EvaluationError("only a subscript such as x[rows] is followed.")
        self.positional |= isinstance(indices[0], Vector) and indices[0].kind != "logical"
        return subscript(target, indices[0])

    def call(self, node: Call) -> Value:
        name, function = node.function, _function(node.function)
        if name in _SPECIAL:
            self.positional |= name in _BY_PLACE
            return self.special(name, children(node))
        if name in ("C", "cbind"):
            return super().call(node)
        if function is None:
            raise EvaluationError(f"it does not know {name}().")
        self.positional |= function.reach == "order" and name not in _LISTS
        by_name = "FUN" in function.parameters
        values = [(each.name, self.argument(each.value, may_be_function=by_name)) for each in node.arguments]
        lengths = [len(value) for _, value in values if value is not None]
        if name == "ifelse" and lengths[0] == 1 < max(lengths):
            raise EvaluationError("the test of ifelse() has one value.")
        if name in ("as.numeric", "as.integer") and (subject := values[0][1]) is not None:
            return self.as_numbers(node, subject, function)
        return self.spend(function(self.whole_for(False), values))

    def as_numbers(self, node: Call, x: Value, function: Function) -> Value:
        """Words were a factor to R before 4.0, and are one in a package's data: then these are its codes."""
        whole = self.whole_for(False)
        result = function(whole, [(None, x)])
        is_words = isinstance(x, Factor) and x.text and (result.missing() & ~x.missing()).any()
        if is_words and isinstance(node.arguments[0].value, Name):
            self.reasons.append("its text may have been a factor")
            if result.missing().all():
                return function(whole, [(None, as_factor(whole, x))])
        return result

    def special(self, name: str, arguments: list[Node]) -> Value:
        if name == "doubted":
            subject, reason = arguments
            assert isinstance(reason, Text)
            self.reasons.append(reason.value)
            return self.value(subject)
        if self.state.rows is None:
            raise EvaluationError("there are no data.")
        if name == "row_label":
            return self.in_group(self.state.rows.get())
        if name == "complete_rows":
            return self.complete_rows(arguments or [Name(column) for column in self.state.columns])
        groups = self.groups if self.members is None else Groups([], self.length)
        if name == "n":
            grouped = self.state.groups and self.members is None
            return constant(groups.sizes[groups.codes] if grouped else self.length, "integer")
        if name == "row_number":
            return constant(groups.places + 1, "integer")
        subject, place = arguments
        return take(self.along(subject), groups.rows_at(np.trunc(numbers(self.along(place))) - 1))

    def complete_rows(self, columns: list[Node]) -> Vector:
        complete = np.ones(self.length, bool)
        for column in columns:
            try:
                complete &= ~self.along(column).missing()
            except SpoiledError:  # its doubt goes with the result, and the other columns still count
                continue
        return logical(complete)

    def spend(self, result: Value) -> Value:
        return replace(result, per_row=False) if result.per_row else result


def recycled(value: Value, length: int) -> Value:
    """As R repeats a column that goes a whole number of times into the rows."""
    if len(value) == length:
        return value
    if not len(value) or length % len(value):
        raise EvaluationError(f"it gives {len(value):,} values for {length:,} rows.")
    return value.take(np.arange(length) % len(value))


def stacked(parts: list[Value]) -> Value:
    """End to end. Factors stay factors beside missing values, and become text beside text."""
    factors = [part for part in parts if isinstance(part, Factor)]
    if not factors:
        return combine(*parts)
    text = any(factor.text for factor in factors)
    gaps = (
        replace(factors[0], codes=np.full(len(part), -1)) if part.missing().all() else part for part in parts
    )
    return combine(*(replace(part, text=text) if isinstance(part, Factor) else part for part in gaps))


def _matched(labels: Value, others: Value) -> Codes:
    """Where each label stands among the others, as pandas aligns an index."""
    places = positions_in(others, others)
    found = positions_in(labels, others)
    if len(found) == len(places) and (found == places).all():
        return np.arange(len(found))
    if (places != np.arange(len(places))).any():
        raise EvaluationError("it matches rows by an index that has duplicates.")
    return found
