"""Functions that reduce a column to a number or a few. Sums are exact, so the order of rows is immaterial."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.core.order_statistics import interpolated, neighbours
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.registry import function
from lmcheck.design.memory import Whole, add_up, exact_sum, rounded
from lmcheck.design.operators import arithmetic
from lmcheck.design.settings import fixed, flag, only_default, scalar
from lmcheck.design.values import (
    DURATIONS,
    Exact,
    Kind,
    Value,
    Vector,
    constant,
    numbers,
    numeric,
    one_column,
)

Statistic = Callable[[Whole, Vector], Vector]


def own_total(x: Vector) -> tuple[Exact, int, int]:
    """One partition's exact sum, its count, and whether its numbers have ticks."""
    if x.ticks is None or not np.isfinite(x.values).all():
        return exact_sum(x.values), len(x), 0
    return Fraction(sum(x.ticks.counts.tolist()), x.ticks.per_unit), len(x), 1


def mean_of(total: Exact, count: int, has_ticks: int) -> Exact:
    if not count:
        return math.nan
    return total / count if has_ticks else rounded(total / count)


def total(whole: Whole, x: Vector) -> Vector:
    amount, _, has_ticks = whole.pool(lambda: own_total(x), add_up)
    return Vector.of([mean_of(amount, 1, has_ticks)], x.kind if x.kind in DURATIONS else "double")


def mean(whole: Whole, x: Vector) -> Vector:
    return Vector.of([mean_of(*whole.pool(lambda: own_total(x), add_up))], _unit(x))


def centred(whole: Whole, x: Value) -> Floats:
    """Less the mean of those that are not missing."""
    return arithmetic("-", one_column(x), mean(whole, one_column(x).present())).values


def sum_of_squares(whole: Whole, values: Floats) -> float:
    return rounded(whole.sums(lambda: [values * values])[0])


def variance(whole: Whole, x: Vector, ddof: float = 1) -> Vector:
    count, _ = whole.count(x.values)
    return constant(sum_of_squares(whole, centred(whole, x)) / (count - ddof) if count > ddof else math.nan)


def deviation(whole: Whole, x: Vector, ddof: float = 1) -> Vector:
    return Vector(np.sqrt(variance(whole, x, ddof).values))


def extremes(whole: Whole, x: Vector) -> Vector:
    """The least and the greatest."""

    def own() -> list[Exact]:
        keys = x.sort_keys()
        return x.take(np.array([keys.argmin(), keys.argmax()])).exactly() if len(x) else []

    def widest(parts: list[list[Exact]]) -> list[Exact]:
        ends = [end + 0 for part in parts for end in part]
        if any(end != end for end in ends):
            return [math.nan, math.nan]
        return [min(ends, default=math.inf), max(ends, default=-math.inf)]

    return Vector.of(whole.pool(own, widest), "integer" if x.kind == "logical" else x.kind)


def quantiles(whole: Whole, x: Vector, shares: Floats) -> Vector:
    count, missing, has_ticks = whole.pool(lambda: [len(x), int(x.missing().sum()), bool(x.ticks)], add_up)
    if missing or not count or not len(shares):
        return Vector(np.full(len(shares), np.nan), _unit(x))
    ranks, rest = neighbours(count, shares)
    ranked = whole.ranked(x.values, ranks)
    if not has_ticks:
        return Vector(interpolated(ranked, rest), _unit(x))
    exact = [_exactly_ranked(whole, x, rank, near) for rank, near in zip(ranks, ranked, strict=True)]
    rests = np.array([Fraction(one) for one in rest.tolist()])
    return Vector.of(interpolated(np.array(exact, object), rests).tolist(), _unit(x))


def _exactly_ranked(whole: Whole, x: Vector, rank: int, near: float) -> Exact:
    """The number of this rank, among those that are rounded to ``near``."""
    below, tied = whole.pool(
        lambda: [int((x.values < near).sum()), Counter(x.take(np.flatnonzero(x.values == near)).exactly())],
        add_up,
    )
    number: Exact = sorted(tied.elements())[rank - below]
    return number


@function("length len", "summary")
def length(whole: Whole, x: Value) -> Vector:
    (count,) = whole.pool(lambda: [x.values.size if isinstance(x, Vector) else len(x)], add_up)
    return constant(count, "integer")


def _unit(x: Vector) -> Kind:
    return "double" if x.kind in ("logical", "integer") else x.kind


def summarised(x: Value, na_rm: Value | None) -> Vector:
    """The numbers that a summary is of: all of a matrix's, and with ``na.rm`` none that is missing."""
    cells = replace(numeric(x), values=numeric(x).values.reshape(-1), suffixes=())
    return cells.present() if flag(na_rm, "na.rm") else cells


# Those that give one number, and so can be the FUN of ave() and reorder().
STATISTICS: dict[str, Statistic] = {
    "mean": mean,
    "median": lambda whole, x: quantiles(whole, x, np.array([0.5])),
    "min": lambda whole, x: extremes(whole, x).take(np.array([0])),
    "max": lambda whole, x: extremes(whole, x).take(np.array([1])),
    "sum": total,
    "var": variance,
    "sd": deviation,
    "length": length,
}


def _after_dots(statistic: Statistic) -> Callable[..., Vector]:
    return lambda whole, x, *, na_rm=None: statistic(whole, summarised(x, na_rm))


def _in_second_place(statistic: Statistic) -> Callable[..., Vector]:
    return lambda whole, x, na_rm=None: statistic(whole, summarised(x, na_rm))


def _skipping(statistic: Statistic) -> Callable[..., Vector]:
    """On a pandas column, NumPy's functions and the column's own methods skip missing values."""
    return lambda whole, x: statistic(whole, summarised(x, constant(1)))


function("range", "summary")(_after_dots(extremes))
for _name in ("min", "max", "sum"):
    function(_name, "summary")(_after_dots(STATISTICS[_name]))
for _name in ("median", "sd"):
    function(_name, "summary")(_in_second_place(STATISTICS[_name]))
for _name in ("mean", "median", "min", "max", "sum"):
    function(f".{_name} np.{_name} np.nan{_name}", "summary")(_skipping(STATISTICS[_name]))
function(".var", "summary")(_skipping(variance))
function(".std", "summary")(_skipping(deviation))


@function("mean", "summary")
def r_mean(whole: Whole, x: Value, trim: Value | None = None, na_rm: Value | None = None) -> Vector:
    only_default(trim, "trim", 0)
    return mean(whole, summarised(x, na_rm))


@function("var", "summary")
def r_variance(whole: Whole, x: Value, y: Value | None = None, na_rm: Value | None = None) -> Vector:
    if y is not None:
        raise EvaluationError(
            "a second argument asks for a covariance. For missing values, write na.rm = TRUE."
        )
    return variance(whole, summarised(one_column(x), na_rm))


@function("np.var np.nanvar", "summary")
def numpy_variance(whole: Whole, x: Value, *, ddof: Value | None = None) -> Vector:
    return variance(whole, one_column(x).present(), scalar(ddof, "ddof", 0))


@function("np.std np.nanstd", "summary")
def numpy_deviation(whole: Whole, x: Value, *, ddof: Value | None = None) -> Vector:
    return deviation(whole, one_column(x).present(), scalar(ddof, "ddof", 0))


@function("quantile np.quantile", "summary")
def quantile(
    whole: Whole,
    x: Value,
    probs: Value | None = None,
    na_rm: Value | None = None,
    names: Value | None = None,
    type_: Value | None = None,
) -> Vector:
    only_default(type_, "type", 7)
    shares = np.linspace(0, 1, 5) if probs is None else numbers(fixed(probs, "probs"))
    if len(shares) > 1001 or not ((shares >= 0) & (shares <= 1)).all():
        raise EvaluationError("`probs` must be at most 1,001 numbers from 0 to 1.")
    return quantiles(whole, summarised(x, na_rm), shares)


@function("IQR", "summary")
def interquartile_range(
    whole: Whole, x: Value, na_rm: Value | None = None, type_: Value | None = None
) -> Vector:
    quartiles = quantile(whole, x, constant([0.25, 0.75]), na_rm, type_=type_)
    return replace(arithmetic("-", *(quartiles.take(np.array([i])) for i in (1, 0))), kind="double")
