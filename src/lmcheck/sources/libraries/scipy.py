"""SciPy's ``linregress``. Its result records neither the data nor the arguments, so those are inferred."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, compress
from typing import Any

import numpy as np

from lmcheck.claims.claim import TERM_TESTS, Claim
from lmcheck.claims.claimed import Approximation, Case, Claimed
from lmcheck.claims.refit import Refit
from lmcheck.core.design import INTERCEPT, Floats
from lmcheck.core.findings import Finding, note
from lmcheck.core.text import counted, number
from lmcheck.core.warning_filters import quietly
from lmcheck.errors import InputError
from lmcheck.exact.rows import as_floats
from lmcheck.manual import Statistics
from lmcheck.manual.conditioning import EPSILON, cancellation
from lmcheck.sources.any_library import arrays, faults
from lmcheck.sources.any_library.data import FittedData
from lmcheck.sources.any_library.description import describe
from lmcheck.sources.libraries import FittedTo, unknown_model

SOURCE = "SciPy"
FIELDS = ("intercept", "slope", "intercept_stderr", "stderr", "pvalue", "rvalue")
_ALTERNATIVES = ("two-sided", "greater", "less")
_ADVICE = "Check that X and y are the x and y that linregress was given, row for row."
_DROP = "Repair or drop those rows; nan_policy='omit' drops NaN."
_FLOAT32 = "SciPy worked in float32, which holds about 7 digits."
_MARGIN = 10


def lacks_data(result: Any) -> bool:
    return True


def read(result: Any, given: FittedTo) -> Iterator[Claimed]:
    if type(result).__name__ != "LinregressResult":
        raise unknown_model(result)
    X, y = arrays.required(given, "The result of linregress")
    if given.get("weights") is not None:
        raise InputError("linregress fits without weights. Leave them out.")
    numbers = np.array([getattr(result, field) for field in FIELDS], float)
    xs, ys = _samples(X, y, numbers[FIELDS.index("slope")].ravel())
    names = [INTERCEPT, *arrays.names_of(X, 1, "x")]
    dtypes = [np.asarray(each).dtype for each in (X, y, result.slope)]
    labels = arrays.labels_of(xs.shape[1], *(each for each in (X, y) if np.size(each) == xs.shape[1]))
    for line, values in enumerate(numbers.reshape(len(FIELDS), -1).T):
        matrix = np.column_stack([np.ones(len(xs[line])), xs[line]])
        data = FittedData(matrix, ys[line].copy(), None, names, arrays.names_of(y, 1, "y")[0], labels)
        source = SOURCE if len(xs) == 1 else f"{SOURCE} for line {line}"
        yield _claimed(source, values.tolist(), data, single=np.dtype("f4") in dtypes)


def _samples(X: Any, y: Any, slopes: Floats) -> tuple[Floats, Floats]:
    """A row of x and one of y for each line. Of the axes that give as many lines, the nearest is taken."""
    if len(slopes) == 1 and max(np.ndim(np.squeeze(X)), np.ndim(np.squeeze(y))) <= 1:
        x, y = (as_floats(np.ravel(each), name, dimensions=1) for each, name in ((X, "X"), (y, "y")))
        if len(x) != len(y):
            raise InputError(f"X has {len(x):,} rows but y has {len(y):,}. Give one value per row.")
        return x[None], y[None]
    given = [as_floats(each, name, dimensions=np.ndim(each)) for each, name in ((X, "X"), (y, "y"))]
    with suppress(ValueError):  # they do not broadcast, or no axis fits
        readings = _along_axes(*np.broadcast_arrays(*given), count=len(slopes))
        return min(readings, key=lambda reading: _distance(slopes, *reading))
    raise InputError(f"The result has {counted(len(slopes), 'line')}, which X and y do not give. {_ADVICE}")


def _along_axes(x: Floats, y: Floats, *, count: int) -> Iterator[tuple[Floats, Floats]]:
    """Each way to cut the arrays into this many lines, as ``axis`` may be one axis, several or all."""
    for size in range(1, x.ndim + 1):
        for axes in combinations(range(x.ndim), size):
            if x.size == count * math.prod(x.shape[axis] for axis in axes):
                xs, ys = (np.moveaxis(each, axes, range(-size, 0)).reshape(count, -1) for each in (x, y))
                yield xs, ys


def _distance(slopes: Floats, xs: Floats, ys: Floats) -> float:
    """How far these lines' slopes are from the claimed ones. Each counts for at most 1."""
    with quietly():
        xs, ys = np.where(np.isnan(ys), np.nan, xs), np.where(np.isnan(xs), np.nan, ys)
        xs, ys = (each - np.nanmean(each, axis=1, keepdims=True) for each in (xs, ys))
        own = np.nansum(xs * ys, axis=1) / np.nansum(xs * xs, axis=1)
        return float(np.fmin(np.abs(own / slopes - 1), 1.0).sum())


def _claimed(source: str, values: list[float], data: FittedData, *, single: bool) -> Claimed:
    p, r = values[4:]
    claims = [
        Claim("estimate", values[:2]),
        Claim("std_error", values[2:4]),
        Claim("r_squared", [r], name="correlation", definition=_correlation),
    ]
    if not math.isnan(values[1]):
        data = _complete(data)
    if not (np.isfinite(data.X).all() and np.isfinite(data.y).all()):
        return Claimed(source, data.names, claims, findings=[faults.non_finite(data, _DROP)])
    statistics = data.statistics(intercept=True)
    alternative = _alternative(p, statistics)
    return Claimed(
        source,
        data.names,
        [*claims, Claim("p_value", [p], rows=[1], definition=partial(_p_values, alternative))],
        refit=Refit(statistics, data.names, partial(describe, data, statistics)),
        last_resorts=[_near_one, _single_precision] if single else [_near_one],
        remarks=[partial(_one_sided, alternative)],
        approximation=Approximation(faults.APPROXIMATE_RTOL, _float32) if single else None,
        advice=_ADVICE,
    )


def _complete(data: FittedData) -> FittedData:
    """A slope from data with NaN, or with a mask, is that of the other rows."""
    if not (missing := np.isnan(data.X[:, 1]) | np.isnan(data.y)).any():
        return data
    labels, dropped = list(compress(data.row_labels, ~missing)), missing.nonzero()[0].tolist()
    return replace(data, X=data.X[~missing], y=data.y[~missing], row_labels=labels, dropped=dropped)


def _correlation(refit: Refit) -> float:
    return math.copysign(math.sqrt(refit.statistics.r_squared), refit.statistics.estimate[1])


def _p_values(alternative: str, refit: Refit) -> list[float]:
    return [math.nan, refit.statistics.t_test(1, alternative=alternative).p_value]


def _alternative(p: float, statistics: Statistics) -> str:
    """A one-sided test is taken to be meant only where it gives this p."""
    if math.isclose(p, statistics.p_value[1], rel_tol=1e-9):
        return "two-sided"
    gaps = {each: abs(p - statistics.t_test(1, alternative=each).p_value) for each in _ALTERNATIVES}
    nearest = min(gaps, key=gaps.__getitem__)
    return nearest if gaps[nearest] <= 1e-2 * p else "two-sided"


def _one_sided(alternative: str, case: Case) -> list[Finding]:
    if alternative == "two-sided":
        return []
    return [
        note(
            f"The p-value is that of alternative={alternative!r}, and is checked as such. R and Stata print "
            f"the two-sided one, which is {number(case.statistics.p_value[1])}."
        )
    ]


def _near_one(case: Case) -> list[Finding]:
    """The errors and the test come from 1 - r², which has few digits where r is near 1."""
    statistics, tests = case.statistics, case.wrong_among(TERM_TESTS)
    if not (tests and statistics.residual_ss > 0):
        return []
    left = statistics.residual_ss / statistics.total_ss
    reach = _MARGIN * EPSILON / left
    if reach < 1 and not faults.are_within(case, reach, tests):
        return []
    message = (
        f"SciPy takes its errors from 1 - r², which is only {number(left, 2)} here and loses digits to "
        f"rounding. {case.correction(tests)}Fit with lmcheck.lm."
    )
    return case.error("ill-conditioned", message, tests)


def _float32(case: Case) -> str | None:
    statistics = case.statistics
    reach = _MARGIN * float(np.finfo("f4").eps) * cancellation(statistics) * math.sqrt(statistics.n)
    return _FLOAT32 if reach >= 1 or faults.are_within(case, reach, case.open) else None


def _single_precision(case: Case) -> list[Finding]:
    if not _float32(case):
        return []
    message = f"{_FLOAT32} {case.correction()}Convert x and y with astype('float64') before fitting."
    return case.error("low-precision", message, case.open)
