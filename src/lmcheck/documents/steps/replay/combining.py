"""Two states of the data made one: side by side on their keys, or one under the other."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lmcheck.core.design import Codes
from lmcheck.design.faults import EvaluationError
from lmcheck.design.values import Factor, Value, constant
from lmcheck.documents.steps.replay.expressions import stacked
from lmcheck.documents.steps.replay.keys import Groups
from lmcheck.documents.steps.replay.loading import numbered_rows
from lmcheck.documents.steps.replay.states import Columns, Lazy, State, take
from lmcheck.documents.steps.steps import Append, Join

MAX_ROWS = 20_000_000  # that a join or an append may make


def joined(step: Join, left: State, right: State) -> State:
    shared = [(name, name) for name in left.columns if name in right.columns]
    keys = dict(shared if step.keys is None else step.keys)
    if not keys or not (keys.keys() <= left.columns.keys() and set(keys.values()) <= right.columns.keys()):
        raise EvaluationError("the data lack a key to join on.")
    both = {name: _stacking(step, [left.columns[name], right.columns[other]]) for name, other in keys.items()}
    pairs = Lazy(
        step,
        lambda: _pairs([key.get() for key in both.values()], left.length, step.how),
        [*both.values(), *left.basis, *right.basis],
    )
    ours, theirs = (
        state.taking(step, Lazy(step, partial(_side, pairs, side), [pairs])).columns
        for side, state in enumerate((left, right))
    )

    def key(name: str) -> Value:
        first, second = pairs.get()
        if (first >= 0).all():
            return left.columns[name].get().take(first)
        return take(both[name].get(), np.where(first < 0, left.length + second, first))

    others = {name: column for name, column in theirs.items() if name not in keys.values()}
    endings = step.suffixes or ("", "")
    columns = {
        name + endings[0] if name in others and name not in keys else name: column
        for name, column in ours.items()
    }
    columns |= {name: Lazy(step, partial(key, name), [pairs]) for name in keys}
    for name, column in others.items():
        columns.setdefault(name + endings[1] if name in ours else name, column)
    if step.indicator:
        columns[step.indicator] = Lazy(
            step, lambda: constant([1, 2] @ (pairs.get() >= 0), "integer"), [pairs]
        )
    rows = Lazy(step, lambda: numbered_rows(pairs.get().shape[1]), [pairs])
    return _of_both(left, right, replace(left, columns=Columns() | columns, rows=rows))


def _side(pairs: Lazy[Codes], side: int) -> Codes:
    positions: Codes = pairs.get()[side]
    return positions


def _pairs(keys: Sequence[Value], n_left: int, how: str) -> Codes:
    """The row of each side that each joined row has, or -1. ``keys`` hold the left's rows first."""
    groups = Groups(keys, len(keys[0]))
    left, right = groups.codes[:n_left], groups.codes[n_left:]
    n_right = np.bincount(right, minlength=len(groups.sizes))
    matches = n_right[left]
    repeats = np.maximum(matches, 1) if how in ("left", "outer") else matches
    _check_rows(repeats.sum())
    first = np.repeat(np.arange(n_left), repeats)
    turn = np.arange(len(first)) - np.repeat(np.cumsum(repeats) - repeats, repeats)
    places = np.where(matches[first] > 0, (np.cumsum(n_right) - n_right)[left[first]] + turn, -1)
    second = np.append(np.argsort(right, kind="stable"), -1)[places]
    alone = np.flatnonzero(~np.isin(right, left) & (how in ("right", "outer")))
    return np.array([np.append(first, np.full(len(alone), -1)), np.append(second, alone)])


def appended(step: Append, top: State, bottom: State) -> State:
    if not (top.rows and bottom.rows):
        return top if top.rows else bottom

    def column(state: State, name: str) -> Lazy[Value]:
        gap = Lazy(step, lambda: constant(np.full(state.length, np.nan), "logical"), state.basis)
        return state.columns.get(name, gap)

    both = _stacking(step, [top.rows, bottom.rows])
    names = dict.fromkeys([*top.columns, *bottom.columns])
    columns = {name: _stacking(step, [column(top, name), column(bottom, name)]) for name in names}
    return _of_both(top, bottom, replace(top, columns=Columns() | columns, rows=both))


def _stacking(step: Join | Append, parts: list[Lazy[Value]]) -> Lazy[Value]:
    def work() -> Value:
        values = [part.get() for part in parts]
        _check_rows(sum(map(len, values)))
        kinds = {
            isinstance(value, Factor) and not value.text for value in values if not value.missing().all()
        }
        if len(kinds) > 1 and not all(isinstance(value, Factor) for value in values):
            raise EvaluationError("it puts a factor together with numbers.")
        return stacked(values)

    return Lazy(step, work, parts)


def _check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise EvaluationError(f"it makes {count:,} rows, and the limit is {MAX_ROWS:,}.")


def _of_both(first: State, second: State, result: State) -> State:
    return replace(
        result,
        value_labels={**second.value_labels, **first.value_labels},
        variable_labels={**second.variable_labels, **first.variable_labels},
        is_outlined=first.is_outlined and second.is_outlined,
    )
