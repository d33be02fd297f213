"""A state of the data as the frame to which a model is fitted."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.core.design import Design
from lmcheck.core.warning_filters import quietly
from lmcheck.design import build_design, formula_columns
from lmcheck.design.dataset import STORED_CONTRASTS, VARIABLE_LABELS, VARIABLES
from lmcheck.design.faults import EvaluationError
from lmcheck.design.scope import to_python
from lmcheck.design.values import Factor, Value, Vector, text_of
from lmcheck.documents.steps.replay.loading import numbered_rows
from lmcheck.documents.steps.replay.states import Columns, Lazy, SpoiledError, State
from lmcheck.documents.steps.steps import Fitted
from lmcheck.manual import Statistics
from lmcheck.manual.influence import RowInfluence

_RESULTS = (
    *("fitted", "residuals", "standardised_residuals", "leverage", "cooks_distance"),
    *("estimate", "sigma", "n", "df_residual"),
)
_OF_INFLUENCE = ("studentised_residuals", "dffits")


def needed(state: State, names: Collection[str]) -> list[Lazy[object]]:
    """What a model of these columns rests on."""
    columns = (state.columns[name] for name in names if name in state.columns)
    return [*state.basis, *columns, *state.variables.values()]


def frame_of(state: State, names: Collection[str], optional: Collection[str] = ()) -> pd.DataFrame:
    """The other columns are missing values that take no memory, so that a mistyped name finds them."""
    values = {name: state.columns[name].get() for name in state.columns if name in names}
    for name in optional:
        with suppress(SpoiledError):
            values[name] = state.columns[name].get()
    variables = {name: variable.get() for name, variable in state.variables.items()}
    length = state.length if state.rows else max(map(len, list(variables.values())[:1]), default=0)
    along = {name: value for name, value in variables.items() if len(value) == length and _is_column(value)}
    unread = np.broadcast_to(np.nan, length)
    cells = {name: _cells(value) for name, value in (values | along).items()}
    frame = pd.DataFrame(dict.fromkeys(state.columns, unread) | cells, copy=False)
    labels = state.rows.get() if state.rows else None
    is_named = isinstance(labels, Factor) and not labels.missing().any()
    frame.index = pd.Index(_cells(labels)) if labels and is_named else pd.RangeIndex(1, len(frame) + 1)
    stored = {
        STORED_CONTRASTS: {
            name: coding for name, value in (values | along).items() if (coding := _coding(value))
        },
        VARIABLE_LABELS: dict(state.variable_labels),
        VARIABLES: {name: value for name, value in variables.items() if name not in along},
    }
    frame.attrs = {key: each for key, each in stored.items() if each}
    return frame


def _is_column(value: Value) -> bool:
    return isinstance(value, Factor) or value.values.size == len(value)


def _cells(value: Value) -> Any:
    if isinstance(value, Vector):
        value = replace(value, values=value.values.reshape(-1))
        if value.kind == "logical":
            return pd.arrays.BooleanArray(value.values == 1, value.missing())
        if value.kind == "integer" and not value.ticks and np.isfinite(value.values).all():
            return value.values.astype(np.int64)
    return to_python(replace(value, per_row=True), None).array


def _coding(value: Value) -> dict[str, Any] | None:
    if not isinstance(value, Factor) or value.contrast is None:
        return None
    contrast, levels = value.contrast, list(value.levels)
    if contrast.matrix is None:
        return {"levels": levels, "scheme": contrast.scheme}
    return {"levels": levels, "matrix": contrast.matrix.tolist(), "suffixes": contrast.suffixes}


def fitted(step: Fitted, state: State) -> State:
    names = formula_columns(step.formula, list(state.columns), weights=step.weights, subset=step.subset).read

    def build() -> Design:
        with quietly():
            design = build_design(
                step.formula, frame_of(state, names), weights=step.weights, subset=step.subset
            )
        if design.absorbed or design.offset is not None:
            raise EvaluationError("it takes the results of a model with absorbed effects or an offset.")
        return design

    def rows() -> Value:
        model = design.get()
        labels = state.rows.get() if state.rows else numbered_rows(model.n_given)
        return labels if model.positions is None else labels.take(model.positions)

    def result(name: str) -> Value:
        holder = RowInfluence(statistics.get()) if name in _OF_INFLUENCE else statistics.get()
        return Vector(np.array(getattr(holder, name), float, ndmin=1))

    design = Lazy(step, build, needed(state, names))
    statistics = Lazy(step, lambda: Statistics.of(design.get()), [design])
    columns = {name: Lazy(step, partial(result, name), [statistics]) for name in (*_RESULTS, *_OF_INFLUENCE)}
    columns["terms"] = Lazy(step, lambda: text_of(design.get().names), [design])
    return State(Columns() | columns, Lazy(step, rows, [design]))
