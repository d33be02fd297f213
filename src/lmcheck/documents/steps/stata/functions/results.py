"""The results of a least-squares fit, for the commands that use them.

A fit is given as its sample, its weights, whether it has a constant, how many effects it absorbs, and its
columns: y, the effects and those of X.
"""

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.design.faults import EvaluationError
from lmcheck.design.settings import scalar, string
from lmcheck.design.values import Value, Vector, constant, numbers
from lmcheck.documents.steps.replay.functions.registry import function
from lmcheck.documents.steps.stata.functions.values import groups_of
from lmcheck.exact.rows import Rows
from lmcheck.manual import Statistics


def _matrix(values: list[Value]) -> Floats:
    """Of all but the first, which only gives its length."""
    return np.column_stack(np.broadcast_arrays(*map(numbers, values)))[:, 1:]


def _rows(sample: Value, weights: Value, has_constant: Value, effects: Value, *columns: Value) -> Rows:
    """With the constant first, unless effects take its place."""
    rows, count = np.flatnonzero(numbers(sample)), int(scalar(effects, "effects"))
    response, *others = (column.take(rows) for column in columns)
    absorbed = tuple(groups_of([column]).codes for column in others[:count])
    ones = [constant(1)] if scalar(has_constant, "constant") and not absorbed else []
    w = np.broadcast_to(numbers(weights), len(sample))[rows]
    return Rows(_matrix([response, *ones, *others[count:]]), numbers(response), w, absorbed=absorbed)


@function("stata.coefficients", "summary")
def coefficients(*fit: Value) -> Vector:
    """The slopes, then the constant, which beside effects is their mean."""
    rows, has_constant = _rows(*fit), scalar(fit[2], "constant")
    estimates = Statistics.of(rows).estimate
    if rows.absorbed:
        mean = np.average(rows.y - rows.X @ np.nan_to_num(estimates), weights=rows.weights)
        return Vector(np.append(estimates, mean))
    return Vector(np.roll(estimates, -1) if has_constant else np.append(estimates, 0))


@function("stata.statistic", "summary")
def statistic(name: Value, *fit: Value) -> Vector:
    """One of the catalogue, of a fit with no weights or effects."""
    statistics = Statistics.of(_rows(*fit), intercept=bool(scalar(fit[2], "constant")))
    return Vector(np.atleast_1d(getattr(statistics, string(name, "name"))).astype(float))


@function("stata.in_sample", "summary")
def in_sample(sample: Value, values: Value) -> Vector:
    """One value for each row of the sample, with the other rows missing."""
    result = np.full(len(sample), np.nan)
    result[numbers(sample) != 0] = numbers(values)
    return Vector(result)


@function("stata.identified", "summary")
def identified(estimates: Value, place: Value) -> Vector:
    if estimates.missing().any():
        raise EvaluationError("its model has collinear columns, and Stata may have omitted others.")
    return constant(numbers(estimates)[int(scalar(place, "place"))])


@function("stata.prediction", "summary")
def prediction(estimates: Value, row: Value, *columns: Value) -> Vector:
    *slopes, intercept = np.nan_to_num(numbers(estimates))
    return Vector(_matrix([row, *columns]) @ np.array(slopes) + intercept)
