"""Upper tails of t, F, chi-squared and the normal, their logarithms, and quantiles of t: all to 1e-13.

Degrees of freedom may be fractional or infinite. What is undefined, such as a tail on 0 df, is NaN.
"""

import math
from functools import lru_cache

import numpy as np
from flint import fmpq

from lmcheck.core.design import Floats
from lmcheck.exact.logarithms import long_exp, long_power
from lmcheck.exact.rationals import from_float, to_float
from lmcheck.manual import beta

# These df stand for infinity. No double tells the two apart, for any F below _HUGE_F.
_MOST_DF = 1e60
_HUGE_F = 10**20
_SMALL_T = 0.01
_LARGEST_T = 1e120  # whose square does not overflow


def t_two_sided(t: Floats | float, df: float) -> Floats:
    """P(|T| > |t|)."""
    sizes = np.abs(t, dtype=float).ravel()
    if not df > 0:
        return np.full(np.shape(t), np.nan)
    df = float(min(df, _MOST_DF))
    odds = np.minimum(sizes, _LARGEST_T) ** 2 / df
    powers = np.log1p(odds) * (df / 2)
    heights = np.exp(-powers)
    for place in (powers > beta.PLAIN_POWER).nonzero()[0].tolist():
        if powers[place] < beta.VANISHING_POWER:  # as it is for any t beyond the largest, if it matters
            heights[place] = _height(sizes.item(place), df)
    p = heights * beta.areas_of_half(df / 2, odds)
    if len(small := (sizes < _SMALL_T).nonzero()[0]):
        p[small] = 1 - _central(odds[small], df)
    return np.reshape(p, np.shape(t))


def _central(odds: Floats, df: float) -> Floats:
    """P(|T| < t) for a small t, from three terms of the series of the density."""
    series = 1 - (df + 1) * odds / 6 * (1 - 0.15 * (df + 3) * odds)
    return np.asarray(2 * beta.reciprocal_of_half(df / 2) * np.sqrt(odds) * series)


def _height(t: float, df: float) -> float:
    """(1 + t**2 / df) ** (-df / 2)."""
    if t == math.inf:
        return 0.0
    (t_top, t_bottom), (df_top, df_bottom) = t.as_integer_ratio(), df.as_integer_ratio()
    bottom = t_bottom**2 * df_top
    return long_power(bottom, bottom + t_top**2 * df_bottom, df / 2)


def t_upper(t: Floats | float, df: float) -> Floats:
    """P(T > t)."""
    half = t_two_sided(t, df) / 2
    return np.where(np.less(t, 0), 1 - half, half)


def f_upper(f: float, df_top: float, df_bottom: float) -> float:
    """P(F > f)."""
    return _upper(_exactly(f), df_top, df_bottom)[0]


def chi_squared_upper(x: float, df: float) -> float:
    """P(χ² > x)."""
    f = _exactly(x) / _exactly(df) if math.isfinite(x) and 0 < df < math.inf else x
    return _upper(f, df, math.inf)[0]


def log_f_upper(f: float, df_top: float, df_bottom: float) -> float:
    return _upper(_exactly(f), df_top, df_bottom)[1]


def log_t_two_sided(t: float, df: float) -> float:
    return _upper(_exactly(t) ** 2, 1, df)[1]


def _exactly(value: float) -> fmpq | float:
    """Infinity and NaN stay as they are."""
    return from_float(float(value)) if math.isfinite(value) else value


def _upper(f: fmpq | float, df_top: float, df_bottom: float) -> tuple[float, float]:
    """P(F > f), and its logarithm."""
    if not (df_top > 0 and df_bottom > 0) or f != f:
        return math.nan, math.nan
    if f <= 0:
        return 1.0, 0.0
    if not isinstance(f, fmpq):
        return 0.0, -math.inf
    a, b = min(df_bottom, _MOST_DF) / 2, min(df_top, _MOST_DF) / 2
    if df_bottom == math.inf and f > _HUGE_F:
        return 0.0, -b * to_float(f)
    if f < 1:
        lower = long_exp(beta.log_area(b, a, 1 / f))
        return 1 - lower, math.log1p(-lower)
    log = beta.log_area(a, b, f)
    return long_exp(log), to_float(log)


@lru_cache(maxsize=1024)
def t_quantile_upper(tail: float, df: float) -> float:
    """The t beyond which this share of the distribution lies.

    The logarithm of the tail is concave in that of t, so Newton's method finds it from any start.
    """
    if not (df > 0 and 0 <= tail <= 1):
        return math.nan
    if tail >= 0.5:
        return 0.0 if tail == 0.5 else -t_quantile_upper(1 - tail, df)
    if tail == 0:
        return math.inf
    t, both, df = _near_quantile(tail, df), 2 * tail, min(df, _MOST_DF)
    step = math.inf
    while abs(step) > 1e-8 and t < math.inf:
        # Near 1 the logarithm holds more digits than the tail, and near 0 the tail may underflow.
        p = float(t_two_sided(t, df)) if 1e-300 < both < 0.5 else 0.0
        miss = math.log(p / both) if p > 1e-300 else log_t_two_sided(t, df) - math.log(both)
        step = miss * math.exp(math.log(both) + miss - _log_slope(t, df))
        t *= math.exp(min(step, 700))
    return t


def _near_quantile(tail: float, df: float) -> float:
    if df == math.inf:
        return math.sqrt(-math.pi / 2 * math.log(4 * tail * (1 - tail))) if tail < 0.4 else 2.5 * (0.5 - tail)
    squared = t_quantile_upper(tail, math.inf) ** 2
    return math.sqrt(df * math.expm1(min(squared / max(df - 0.5, df / 2), 600)))


def _log_slope(t: float, df: float) -> float:
    """The logarithm of 2 t times the density, which is how fast the two tails shrink with log t."""
    root_odds = t / math.sqrt(df)
    log_x = -math.log1p(root_odds**2) if root_odds < _LARGEST_T else -2 * math.log(root_odds)
    return (df + 1) / 2 * log_x + math.log(2 * beta.reciprocal_of_half(df / 2)) + math.log(root_odds)
