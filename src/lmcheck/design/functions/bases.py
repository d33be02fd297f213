"""Functions that rescale a column, or expand it into polynomials."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from lmcheck.core.design import MAX_COLUMNS, Floats
from lmcheck.design.contrasts import numbered
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.registry import function
from lmcheck.design.functions.summaries import centred, deviation, sum_of_squares
from lmcheck.design.limits import MAX_CELLS, MAX_DEGREE
from lmcheck.design.memory import Whole, rounded
from lmcheck.design.operators import arithmetic
from lmcheck.design.settings import flag, scalar, whole_number
from lmcheck.design.values import Value, Vector, check_lengths, numbers, numeric, one_column


def _is_switch(value: Value | None) -> bool:
    return value is None or (isinstance(value, Vector) and value.kind == "logical")


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise EvaluationError(
            f"the limits are {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Ask for fewer."
        )


@function("scale")
def scale_(whole: Whole, x: Value, center: Value | None = None, scale: Value | None = None) -> Vector:
    values = numbers(x)
    if center is not None and not _is_switch(center):
        scalar(center, "center")
        values = arithmetic("-", replace(one_column(x), kind="double"), numeric(center)).values
    elif flag(center, "center", default=True):
        values = centred(whole, x)
    if not _is_switch(scale):
        values = values / scalar(scale, "scale")
    elif flag(scale, "scale", default=True):
        count, missing = whole.count(values)
        spread = math.sqrt(sum_of_squares(whole, values[~np.isnan(values)]) / max(1, count - missing - 1))
        if not spread:
            raise EvaluationError("the values do not vary, so they cannot be scaled. Drop the term.")
        values = values / spread
    return Vector(values)


@function("center")
def center_(whole: Whole, x: Value) -> Vector:
    return Vector(centred(whole, x))


@function("standardize")
def standardize(whole: Whole, x: Value, *, ddof: Value | None = None) -> Vector:
    """patsy's, which divides by n where R's ``scale`` divides by n - 1."""
    spread = deviation(whole, one_column(x).present(), scalar(ddof, "ddof", 0)).values
    return Vector(centred(whole, x) / spread)


@function("poly", lacks="coefs")
def poly(
    whole: Whole,
    x: Value,
    *others: Value,
    degree: Value | None = None,
    raw: Value | None = None,
    simple: Value | None = None,
) -> Vector:
    if len(others) == 1 and not others[0].per_row and len(others[0]) == 1:
        degree, others = others[0], ()
    if any(len(other) != len(x) or other.per_row != x.per_row for other in others):
        raise EvaluationError(
            "each variable needs a value per row. Name the rest, as in degree = 2, raw = TRUE."
        )
    highest = whole_number(degree, "degree", 1, lowest=1, highest=MAX_DEGREE)
    check_size(len(x), math.comb(highest + 1 + len(others), highest) - 1)
    bases = [
        _powers(numbers(value), highest) if flag(raw, "raw") else _orthogonal(whole, value, highest)
        for value in (x, *others)
    ]
    if not others:
        return Vector(np.array(bases[0]).T, suffixes=numbered(highest))
    degrees: list[tuple[int, ...]] = [()]
    for _ in bases:  # the first variable's degree runs fastest
        degrees = [(*low, k) for k, low in product(range(highest + 1), degrees) if sum(low) + k <= highest]
    columns = [math.prod(b[k - 1] for b, k in zip(bases, cell, strict=True) if k) for cell in degrees[1:]]
    return Vector(np.array(columns).T, suffixes=tuple(".".join(map(str, cell)) for cell in degrees[1:]))


@function("polym", lacks="coefs")
def polym(whole: Whole, *values: Value, degree: Value | None = None, raw: Value | None = None) -> Vector:
    check_lengths(*values)
    if any(len(value) == 1 and not value.per_row for value in values):
        raise EvaluationError("each variable needs a value per row. Name the degree, as in degree = 2.")
    return poly(whole, *values, degree=degree, raw=raw)


def _powers(values: Floats, degree: int) -> list[Floats]:
    return [np.ascontiguousarray(values) ** power for power in range(1, degree + 1)]


def _few_distinct(parts: list[Floats]) -> Floats:
    return np.unique(np.concatenate(parts))[: MAX_DEGREE + 1]


def _orthogonal(whole: Whole, x: Value, degree: int) -> list[Floats]:
    """Orthonormal polynomials by their three-term recurrence, whose constants also serve new data."""
    count, missing = whole.count(numbers(x))
    if missing:
        raise EvaluationError(
            "poly() allows no missing values, as in R. Drop those rows first, or add raw = TRUE."
        )
    values = centred(whole, x)
    if whole.count(values)[1]:
        raise EvaluationError("the values include an infinity. Drop or correct that row.")
    distinct = whole.pool(lambda: _few_distinct([values]), _few_distinct)
    if len(distinct) <= degree:
        raise EvaluationError(f"the degree must be less than the number of distinct values, {len(distinct)}.")
    values = centred(whole, Vector(values))  # the first mean was rounded
    columns = [np.full(len(values), 1 / math.sqrt(count))]
    following = values * columns[0]
    for _ in range(degree):
        norm, centre = _norm_and_centre(whole, following, values)
        columns.append(following / norm)
        following = (values - centre) * columns[-1] - norm * columns[-2]
    return columns[1:]


def _norm_and_centre(whole: Whole, polynomial: Floats, x: Floats) -> tuple[float, float]:
    squares, moment = map(rounded, whole.sums(lambda: [polynomial**2, x * polynomial**2]))
    if not (0 < squares < math.inf and math.isfinite(moment)):
        raise EvaluationError("the values are too large or too small for a polynomial. Rescale them.")
    return math.sqrt(squares), moment / squares
