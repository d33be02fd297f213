"""Regression splines, as R's splines package makes them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.design.contrasts import numbered
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.bases import check_size
from lmcheck.design.functions.registry import function
from lmcheck.design.functions.summaries import extremes, quantiles
from lmcheck.design.limits import MAX_DEGREE
from lmcheck.design.memory import Whole
from lmcheck.design.operators import arithmetic
from lmcheck.design.settings import fixed, flag, whole_number
from lmcheck.design.values import Value, Vector, constant, one_column


@dataclass(frozen=True, eq=False)
class _Knots:
    values: Floats  # of the variable, on the knots' scale
    inner: Floats
    low: float
    high: float

    def splines(self, degree: int, *, keep_first: bool, combinations: Floats | None = None) -> Any:
        """The B-splines, or combinations of them. A knot on the boundary adds one that is 0 throughout."""
        from scipy.interpolate import BSpline  # slow to import, and seldom needed

        inside = self.inner[(self.inner > self.low) & (self.inner < self.high)]
        points = np.concatenate([[self.low] * (degree + 1), inside, [self.high] * (degree + 1)])
        width, empty = len(self.inner) + degree + 1, int((self.inner == self.low).sum())
        weights = np.eye(len(inside) + degree + 1, width, empty)[:, 1 - keep_first :]
        return BSpline(points, weights if combinations is None else weights @ combinations, degree)


def _knots(whole: Whole, x: Vector, count: int, knots: Value | None, boundary: Value | None) -> _Knots:
    """The given knots, or else ``count`` quantiles of the values between the ends."""
    ends = extremes(whole, x.present()) if boundary is None else one_column(fixed(boundary, "Boundary.knots"))
    origin = ends.take(np.array([0])) if ends.ticks else constant(0)

    def measured(value: Value) -> Floats:
        return arithmetic("-", one_column(value), origin).values

    values, limits = measured(x), np.sort(measured(ends))
    if len(limits) != 2 or not -math.inf < limits[0] < limits[1] < math.inf:
        raise EvaluationError("a spline needs two different, finite boundary knots.")
    low, high = limits
    if knots is None:
        shares = np.linspace(0, 1, max(count, 0) + 2)[1:-1]
        between = Vector(values[(values >= low) & (values <= high)])
        inner = _moved_inside(quantiles(whole, between, shares).values, low, high)
    else:
        inner = np.sort(measured(fixed(knots, "knots")))
    check_size(len(values), len(inner) + 3)
    if not ((inner >= low) & (inner <= high)).all():
        raise EvaluationError("a knot is outside the boundary knots. Give other `knots` or `Boundary.knots`.")
    return _Knots(values, inner, low, high)


def _moved_inside(knots: Floats, low: float, high: float) -> Floats:
    """Ties put quantiles on the boundary. R moves those an eighth of the way to the next knot, if any."""
    if (others := knots[knots > low]).size:
        knots = np.where(knots == low, low + (others.min() - low) / 8, knots)
    if (others := knots[knots < high]).size:
        knots = np.where(knots == high, high - (high - others.max()) / 8, knots)
    return knots


@function("bs")
def b_spline(
    whole: Whole,
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    degree: Value | None = None,
    intercept: Value | None = None,
    Boundary_knots: Value | None = None,
    warn_outside: Value | None = None,
    *,
    include_intercept: Value | None = None,
) -> Vector:
    power = whole_number(degree, "degree", 3, lowest=1, highest=MAX_DEGREE)
    keep_first = flag(intercept, "intercept") or flag(include_intercept, "include_intercept")
    count = whole_number(df, "df", 0, lowest=0, highest=1000) - power - keep_first
    placed = _knots(whole, one_column(x), count, knots, Boundary_knots)
    basis = placed.splines(power, keep_first=keep_first)(placed.values)
    return Vector(basis, suffixes=numbered(basis.shape[1]))


@function("ns")
def natural_spline(
    whole: Whole,
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    intercept: Value | None = None,
    Boundary_knots: Value | None = None,
) -> Vector:
    """The cubic B-splines' combinations that have no curvature at the ends, continued as straight lines."""
    keep_first = flag(intercept, "intercept")
    count = whole_number(df, "df", 0, lowest=0, highest=1000) - 1 - keep_first
    placed = _knots(whole, one_column(x), count, knots, Boundary_knots)
    if (placed.inner == placed.high).any() or (knots is None and (placed.inner == placed.low).any()):
        raise EvaluationError("a knot falls on the boundary, as ties can make it. Give other `knots`.")
    curvature = placed.splines(3, keep_first=keep_first)([placed.low, placed.high], nu=2)
    straight = np.linalg.qr(curvature.T, mode="complete")[0][:, 2:]
    natural = placed.splines(3, keep_first=keep_first, combinations=straight)
    inside = np.clip(placed.values, placed.low, placed.high)
    basis = natural(inside) + (placed.values - inside)[:, None] * natural(inside, nu=1)
    return Vector(basis, suffixes=numbered(basis.shape[1]))
