"""What each step does to the data."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from lmcheck.core.design import Codes
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.sequences import chosen
from lmcheck.design.syntax import Name, Node
from lmcheck.design.values import Factor, Value, Vector, constant, numbers, one_column
from lmcheck.documents.steps import steps
from lmcheck.documents.steps.replay.combining import appended, joined
from lmcheck.documents.steps.replay.expressions import StepEvaluator, needs_of, stacked
from lmcheck.documents.steps.replay.frames import fitted
from lmcheck.documents.steps.replay.functions.choices import replaced
from lmcheck.documents.steps.replay.functions.order import positions_in
from lmcheck.documents.steps.replay.keys import Groups, in_order, sort_key
from lmcheck.documents.steps.replay.loading import loaded, numbered_rows
from lmcheck.documents.steps.replay.sources import Finder, Source
from lmcheck.documents.steps.replay.states import (
    Columns,
    Doubt,
    Lazy,
    SpoiledError,
    State,
    doubt_from,
    doubts_in,
    trail,
)
from lmcheck.documents.steps.steps import Step, Within
from lmcheck.errors import InputError

MAX_CELLS = 250_000_000  # worked out for one document: 2 GB
Result = TypeVar("Result")


class Replay:
    """A document's steps on the data given. A load that matches none of them takes ``guess``."""

    def __init__(
        self, sources: Sequence[Source], guess: Source | None = None, finder: Finder | None = None
    ) -> None:
        self.finder, self.guess = finder or Finder(sources), guess
        self._states: dict[Step, State | Doubt] = {}
        self._outside: dict[Within, tuple[State, Lazy[Value]]] = {}
        self._cells = 0

    def names(self, data: Step) -> Sequence[str]:
        return list(self.state(data).columns)

    def value(self, data: Step, expression: Node) -> Value:
        return self._evaluated(steps.Blank(steps.UNLISTED), self.state(data), expression).get()

    def value_labels(self, data: Step, name: str) -> Mapping[float, str]:
        return self.state(data).value_labels.get(name, {})

    def is_certain(self, data: Step, expression: Node | None = None) -> bool:
        state = self.state(data)
        if expression is None:
            return state.is_outlined
        return not doubts_in(trail([self._evaluated(steps.Blank(steps.UNLISTED), state, expression)]))

    def source_of(self, load: steps.Load) -> Source:
        if source := self.finder.source_for(load) or self.guess:
            return source
        raise InputError("none of the data given has its name.")

    def state(self, step: Step) -> State:
        """Raises SpoiledError if there are no data to go on from."""
        waiting, earlier = [], step
        while earlier not in self._states:
            waiting.append(earlier)
            if not isinstance(earlier, steps.Change):
                break
            earlier = earlier.data
        for each in reversed(waiting):
            try:
                self._states[each] = self._after(each)
            except (InputError, RecursionError) as error:
                self._states[each] = doubt_from(error, each.origin)
        if isinstance(found := self._states[step], Doubt):
            raise SpoiledError(found)
        return found

    def _after(self, step: Step) -> State:
        if isinstance(step, steps.Load):
            return loaded(step, self.source_of(step))
        if isinstance(step, steps.Blank):
            return State(
                Columns(), None if step.rows is None else Lazy(step, partial(numbered_rows, step.rows))
            )
        assert isinstance(step, steps.Change)
        state = self.state(step.data)
        try:
            return self._changed(step, state)
        except InputError as error:
            return _unknown(step, state, None, doubt_from(error, step.origin))

    def _changed(self, step: steps.Change, state: State) -> State:
        match step:
            case steps.Assign():
                return self._assign(step, state)
            case steps.Filter():
                return self._reordered(step, state, [step.condition], partial(_kept, step))
            case steps.Sort():
                return self._sort(step, state)
            case steps.GroupBy(_, _, by):
                _require(state, by)
                return replace(state, groups=by, rows=state.rows and _through(step, state.rows))
            case steps.Select():
                return _select(step, state)
            case steps.Rename():
                return _rename(step, state)
            case steps.Relabel(_, _, labels):
                rows = self._lazy(step, state, [labels], lambda scope: scope.along(labels), state.rows)
                return replace(state, rows=rows)
            case steps.Collapse():
                return self._collapse(step, state)
            case steps.Join():
                return joined(step, state, self.state(step.other))
            case steps.Append():
                return appended(step, state, self.state(step.other))
            case steps.Fitted():
                return fitted(step, state)
            case steps.Environment():
                return self._environment(step, state)
            case steps.Evidence():
                return self._evidence(step, state)
        assert isinstance(step, steps.Unknown)
        return _unknown(step, state, step.columns, Doubt(step.origin, step.reason))

    def _lazy(
        self,
        step: Step,
        state: State,
        nodes: Sequence[Node],
        work: Callable[[StepEvaluator], Result],
        fallback: Lazy[Result] | None = None,
    ) -> Lazy[Result]:
        """Work that reads these expressions."""

        def run() -> Result:
            if not all(isinstance(node, Name) for node in nodes):  # which makes nothing new
                self._cells += state.length * len(lazy.needs)
            if self._cells > MAX_CELLS:
                raise EvaluationError(f"the steps pass their limit of {MAX_CELLS:,} cells.")
            scope = StepEvaluator(state, self._within)
            result = work(scope)
            lazy.positional = scope.positional
            if scope.reasons:
                lazy.doubt = Doubt(lazy.origin, scope.reasons[0], followed=True)
            return result

        def needs() -> list[Lazy[object]]:
            return [need for node in nodes for need in needs_of(node, state, self._within)]

        lazy = Lazy(step, run, needs, fallback)
        return lazy

    def _evaluated(self, step: Step, state: State, node: Node) -> Lazy[Value]:
        return self._lazy(step, state, [node], lambda scope: scope.value(node))

    def _within(self, node: Within) -> tuple[State, Lazy[Value]]:
        if node not in self._outside:
            state = self.state(node.data)
            self._outside[node] = state, self._evaluated(Step(node.origin), state, node.expression)
        return self._outside[node]

    def _assign(self, step: steps.Assign, state: State) -> State:
        old = state.columns.get(step.name)

        def work(scope: StepEvaluator) -> Value:
            value = scope.value(step.value) if state.rows is None else scope.along(step.value)
            value = one_column(value) if isinstance(value, Vector) else value
            if step.where is None:
                return value
            rows = np.flatnonzero(np.abs(numbers(scope.along(step.where))) > 0)
            before = old.get() if old else constant(np.full(len(value), np.nan), "logical")
            return replaced(before, rows, value.take(rows))

        nodes = [step.value] if step.where is None else [step.value, step.where, Name(step.name)]
        column = self._lazy(step, state, nodes, work, old)
        rows = state.rows or Lazy(step, lambda: numbered_rows(len(column.get())), [column])
        labels = state.value_labels if step.labels is None else {**state.value_labels, step.name: step.labels}
        return replace(state, columns=state.columns | {step.name: column}, rows=rows, value_labels=labels)

    def _reordered(
        self, step: Step, state: State, nodes: Sequence[Node], work: Callable[[StepEvaluator], Codes]
    ) -> State:
        everything = Lazy(step, lambda: np.arange(state.length), state.basis)
        return state.taking(step, self._lazy(step, state, nodes, work, everything))

    def _sort(self, step: steps.Sort, state: State) -> State:
        def work(scope: StepEvaluator) -> Codes:
            keys = [sort_key(scope.along(key)) for key in step.keys]
            downwards = step.descending or [False] * len(keys)
            return in_order([-key if down else key for key, down in zip(keys, downwards, strict=True)])

        def order() -> Value:
            scope = StepEvaluator(state, self._within)
            if (Groups([scope.along(key) for key in step.keys], state.length).sizes > 1).any():
                reason = "the program may put the rows that tie in another order"
                rows.doubt = Doubt(step.origin, reason, followed=True, of_order=True)
            return before.get()

        result = self._reordered(step, state, step.keys, work)
        if step.stable or result.rows is None:
            return result
        before = result.rows
        rows = Lazy(step, order, [before], before)
        return replace(result, rows=rows)

    def _collapse(self, step: steps.Collapse, state: State) -> State:
        def summary(node: Node, scope: StepEvaluator) -> Value:
            parts = [part for _, part in scope.by_group(node)]
            if any(len(part) != 1 for part in parts):
                raise EvaluationError("a summary has more than one value for a group.")
            return stacked(parts)

        def key(name: str, scope: StepEvaluator) -> Value:
            return scope.named(name).take(scope.groups.first_rows)

        works = {name: (Name(name), partial(key, name)) for name in state.groups}
        summaries = {name: (node, partial(summary, node)) for name, node in step.summaries.items()}
        columns = {
            name: self._lazy(step, state, [node], work) for name, (node, work) in (works | summaries).items()
        }
        rows = self._lazy(step, state, [steps.NA], lambda scope: numbered_rows(len(scope.groups.sizes)))
        return replace(state, columns=Columns() | columns, rows=rows, groups=(), is_outlined=True)

    def _environment(self, step: steps.Environment, state: State) -> State:
        outside = {name: node for name, node in step.variables.items() if name not in state.columns}
        variables = {name: self._evaluated(step, state, node) for name, node in outside.items()}
        return replace(state, variables={**state.variables, **variables})

    def _evidence(self, step: steps.Evidence, state: State) -> State:
        subject = state.rows if step.column is None else state.columns.get(step.column)
        if subject is None:
            return state
        count = self._evaluated(step, state, step.count)

        def work() -> Value:
            if (found := numbers(count.get())[0]) != step.stated:
                reason = f"the document shows {step.stated:,} {step.words}, and these data give {found:,.0f}"
                checked.doubt = Doubt(step.origin, reason, followed=True)
            return subject.get()

        checked = Lazy(step, work, [subject, count], subject)
        if step.column is None:
            return replace(state, rows=checked)
        return replace(state, columns=state.columns | {step.column: checked})


def _through(step: Step, value: Lazy[Value]) -> Lazy[Value]:
    """The same value, as one that rests on a step."""
    return Lazy(step, value.get, [value])


def _require(state: State, names: Collection[str]) -> None:
    if lacking := [name for name in names if name not in state.columns]:
        raise EvaluationError(f"the data have no column `{lacking[0]}`.")


def _kept(step: steps.Filter, scope: StepEvaluator) -> Codes:
    if not step.by_position:
        return np.flatnonzero(np.abs(numbers(scope.along(step.condition))) > 0)
    index = scope.value(step.condition)
    if isinstance(index, Factor) and index.text and scope.state.rows:
        rows = positions_in(index, scope.state.rows.get())
        if (rows < 0).any():
            raise EvaluationError("the data have no row of one of these names.")
        return rows
    scope.positional |= isinstance(index, Vector) and index.kind != "logical"
    return chosen(index, scope.length)


def _select(step: steps.Select, state: State) -> State:
    """A column that the data lack harms only the models that need it."""
    if step.drop:
        dropped = set(step.names)
        return replace(state, columns=state.columns.picked(n for n in state.columns if n not in dropped))

    def lacking(name: str) -> Lazy[Value]:
        return _failing(step, Doubt(step.origin, f"the data have no column `{name}`"))

    columns = state.columns | {name: lacking(name) for name in step.names if name not in state.columns}
    return replace(state, columns=columns.picked(step.names))


def _rename(step: steps.Rename, state: State) -> State:
    def renamed(by_name: Mapping[str, Result]) -> dict[str, Result]:
        return {step.names.get(name, name): each for name, each in by_name.items()}

    moved = {name: _through(step, state.columns[name]) for name in step.names if name in state.columns}
    columns = (state.columns | moved).picked(state.columns, step.names)
    if len(columns) < len(state.columns):
        raise EvaluationError("it gives two columns one name.")
    return replace(
        state,
        columns=columns,
        groups=tuple(step.names.get(name, name) for name in state.groups),
        value_labels=renamed(state.value_labels),
        variable_labels=renamed(state.variable_labels),
    )


def _failing(step: Step, doubt: Doubt, fallback: Lazy[Value] | None = None) -> Lazy[Value]:
    def work() -> Value:
        raise SpoiledError(doubt)

    return Lazy(step, work, (), fallback)


def _unknown(step: Step, state: State, names: Sequence[str] | None, doubt: Doubt) -> State:
    if names is None:
        return replace(state, rows=_failing(step, doubt, state.rows), is_outlined=False)
    columns = {name: _failing(step, doubt, state.columns.get(name)) for name in names}
    return replace(state, columns=state.columns | columns)
