"""A model's predictors, and the model refitted with other values for them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lmcheck.claims.claimed import Case
from lmcheck.core.design import Covariance, Floats
from lmcheck.errors import LmcheckError
from lmcheck.exact import Rows
from lmcheck.manual import Statistics

_MOST_DEGREE = 10


class Variant(NamedTuple):
    what: str  # how it differs from the model
    statistics: Statistics | None  # None if it cannot be fitted, as when its weights overflow
    tuned: float = 0.0  # the digits in it that were chosen to suit the claims


def rows_of(case: Case) -> Rows:
    assert case.statistics.rows is not None
    return case.statistics.rows


def varying(case: Case) -> list[int]:
    return [column for column in case.statistics.estimable if column != case.statistics.intercept_column]


def refitted(case: Case, rows: Callable[[], Rows], covariance: Covariance | None = None) -> Statistics | None:
    like = case.statistics
    try:
        return Statistics.of(
            rows(), intercept=like.intercept, covariance=covariance or like.covariance, tol=like.tol
        )
    except LmcheckError:
        return None


def powers_of(case: Case, values: Floats) -> list[int]:
    """The columns that are these values, their squares, and so on as far as the model has them."""
    X, columns, row = rows_of(case).X, varying(case), int(np.abs(values).argmax())
    found: list[int] = []
    for degree in range(1, _MOST_DEGREE + 1):
        close = np.compress(np.isclose(X[row, columns], values[row] ** degree, rtol=1e-12, atol=0), columns)
        same = (j for j in close.tolist() if np.allclose(X[:, j], values**degree, rtol=1e-12, atol=0))
        if (column := next(same, None)) is None or column in found:
            break
        found.append(column)
    return found


@dataclass(frozen=True, eq=False)
class Predictor:
    name: str
    values: Floats
    powers: Sequence[int] = ()  # the columns that are itself, its square, and so on


Changes = Mapping[Predictor, Floats]


@dataclass(frozen=True, eq=False)
class Predictors:
    case: Case
    each: Sequence[Predictor]
    matrix: Callable[[Changes], Floats]

    @cached_property
    def response(self) -> Predictor:
        return Predictor(self.case.refit.design.response_name, rows_of(self.case).y)

    def choices(self) -> list[tuple[Predictor, ...]]:
        """Those that somebody may transform together: all, all but a factor's, or all but the dummies."""
        columns = self.case.refit.design.columns
        of_factors = {j for j, c in enumerate(columns) if any(part.variable.levels for part in c.parts)}
        numbers = (x for x in self.each if of_factors.isdisjoint(x.powers))
        measured = (x for x in self.each if ((x.values != 0) & (x.values != 1)).any())
        return list(filter(None, dict.fromkeys(map(tuple, (self.each, numbers, measured)))))

    def refit(self, changes: Changes, y: Floats | None = None) -> Statistics | None:
        rows = rows_of(self.case)
        return refitted(
            self.case, lambda: replace(rows, X=self.matrix(changes), y=rows.y if y is None else y)
        )


def as_columns(case: Case) -> Predictors:
    """Each column changes by itself, as it does for somebody who built the matrix by hand."""
    X = rows_of(case).X

    def matrix(changes: Changes) -> Floats:
        changed = X.copy() if changes else X
        for predictor, values in changes.items():
            changed[:, predictor.powers[0]] = values
        return changed

    return Predictors(case, [Predictor(case.refit.names[j], X[:, j], [j]) for j in varying(case)], matrix)


def as_variables(case: Case) -> Iterator[Predictors]:
    """Where the formula transforms or crosses the data's numbers, each takes all its columns with it."""
    design = case.refit.design
    if case.claimed.first_hand or design.sources is None or (encode := design.encode) is None:
        return
    variables = design.variables.values()
    numbers = {name for v in variables if not v.levels for name in v.sources}
    numbers -= {name for v in variables if v.levels for name in v.sources}
    derived = (c for c in design.columns if c.name.strip("`") not in numbers)
    if all(numbers.isdisjoint(part.variable.sources) for column in derived for part in column.parts):
        return
    data: Mapping[str, Any] = design.sources()
    each = [
        Predictor(name, values, powers_of(case, values))
        for name, values in data.items()
        if name in numbers and values.dtype.kind == "f" and values.ndim == 1
    ]
    yield Predictors(case, each, lambda changes: encode({**data, **{p.name: changes[p] for p in changes}})[0])
