"""Upper tails of t, F and the normal, and their logarithms beyond the range of a double.

Infinite degrees of freedom give the normal and chi-squared limits.
"""

import math

import numpy as np
from scipy import special

from lmcheck.model import Floats

_UNDERFLOW = 1e-290


def t_upper(t: Floats, df: float) -> Floats:
    """P(T > t)."""
    return np.asarray(special.ndtr(-t) if df == math.inf else special.stdtr(df, -t))


def t_two_sided(t: Floats, df: float) -> Floats:
    return 2 * t_upper(np.abs(t), df)


def t_quantile_upper(tail: float, df: float) -> float:
    """The t beyond which this share of the distribution lies."""
    return -float(special.ndtri(tail) if df == math.inf else special.stdtrit(df, tail))


def f_upper(f: float, df_top: float, df_bottom: float) -> float:
    """P(F > f)."""
    if df_bottom == math.inf:
        return float(special.chdtrc(df_top, f * df_top))
    return float(special.fdtrc(df_top, df_bottom, f))


def log_t_two_sided(t: float, df: float) -> float:
    if df == math.inf:
        return math.log(2) + float(special.log_ndtr(-abs(t)))
    p = float(t_two_sided(np.asarray(t), df))
    return _log_far_tail(2 * math.log(abs(t)), 1, df) if p < _UNDERFLOW else math.log(p)


def log_f_upper(f: float, df_top: float, df_bottom: float) -> float:
    p = f_upper(f, df_top, df_bottom)
    return _log_far_tail(math.log(f), df_top, df_bottom) if p < _UNDERFLOW else math.log(p)


def _log_far_tail(log_f: float, df_top: float, df_bottom: float) -> float:
    """log I_x(a, b), by the continued fraction of DLMF 8.17.22, which is quick far out in the tail."""
    if log_f == math.inf:
        return -math.inf
    a, b = df_bottom / 2, df_top / 2
    log_odds = log_f + math.log(df_top / df_bottom)
    log_x, log_rest = -float(np.logaddexp(0, log_odds)), -float(np.logaddexp(0, -log_odds))
    x = math.exp(log_x)
    fraction = 1.0
    for m in range(200, -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        fraction = 1 + odd / (1 + even / fraction)
    return a * log_x + b * log_rest - math.log(a * fraction) - float(special.betaln(a, b))
