"""The data's columns as they were before any transform. Marginal means are set on these."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.core.design import Codes, Variable
from lmcheck.design.evaluator import Evaluator
from lmcheck.design.scope import to_python
from lmcheck.design.values import Factor, Value


@dataclass(frozen=True, eq=False)
class SourceColumns:
    """Copies of the rows used, so that later edits to the data change nothing."""

    values: Mapping[str, Value]

    @classmethod
    def of(
        cls,
        evaluator: Evaluator,
        names: Iterable[str],
        positions: Codes | None,
        variables: Iterable[Variable],
    ) -> "SourceColumns":
        copies = {variable.label: variable for variable in variables}
        return cls({name: _kept(evaluator.named(name), positions, copies.get(name)) for name in names})

    def __call__(self) -> dict[str, Any]:
        return {name: _as_column(value) for name, value in self.values.items()}


def _kept(value: Value, positions: Codes | None, variable: Variable | None) -> Value:
    """A column that is a variable by itself has been copied already."""
    if variable is not None and variable.values is not None:
        if isinstance(value, Factor):
            return Factor(variable.values, variable.levels, ordered=value.ordered)
        if not variable.levels and not value.ticks:
            return replace(value, values=variable.values)
    return value.take(np.arange(len(value)) if positions is None else positions)


def _as_column(value: Value) -> Any:
    if isinstance(value, Factor):
        return pd.Categorical.from_codes(value.codes, value.levels, value.ordered, validate=False)
    if value.kind in ("double", "integer"):
        return value.values
    if value.kind in ("days", "seconds"):
        return np.asarray(pd.to_timedelta(value.values, "D" if value.kind == "days" else "s"))
    return np.asarray(to_python(replace(value, per_row=True), None))
