"""The noncentral F distribution, and the noncentrality that puts an observed F at a given quantile."""

import math

import numpy as np

from lmcheck.manual import tails
from lmcheck.manual.roots import root_between

_LARGEST_SUMMED = 1e6  # of a noncentrality. Beyond it, matching two moments leaves 6 digits of the root


def noncentral_f_lower(f: float, df_top: float, df_bottom: float, shift: float) -> float:
    """P(F ≤ f): the mean of the central areas on df_top + 2 j df, where j is Poisson with mean shift / 2."""
    if not 0 < shift <= _LARGEST_SUMMED:  # Patnaik's approximation, which is exact at 0
        total = df_top + shift
        return tails.f_upper(total / (f * df_top), df_bottom, total**2 / (total + shift))
    mean = shift / 2
    reach = 8 * math.sqrt(mean) + 20
    j = np.arange(max(math.floor(mean - reach), 0), math.ceil(mean + reach))
    log_chances = np.append(0.0, np.log(mean / j[1:]).cumsum())
    chances = np.exp(log_chances - log_chances.max())
    # Each area is the one before it less x^a (1 - x)^b / (a B(a, b)).
    a, b, odds = df_top / 2 + j, df_bottom / 2, f * df_top / df_bottom
    start, log_x = float(a[0]), -math.log1p(1 / odds)
    log_first = start * log_x - b * math.log1p(odds)
    log_first += math.lgamma(start + b) - math.lgamma(start + 1) - math.lgamma(b)
    falls = np.exp(log_first + np.append(0.0, (log_x + np.log((a[:-2] + b) / (a[:-2] + 1))).cumsum()))
    first = tails.f_upper(2 * start / (f * df_top), df_bottom, 2 * start)
    return float(chances @ (first - np.append(0.0, falls.cumsum())) / chances.sum())


def noncentrality(f: float, df_top: float, df_bottom: float, below: float) -> float:
    """That at which this share of the distribution is below ``f``; 0 if even the central one has less."""
    if not f > 0 or noncentral_f_lower(f, df_top, df_bottom, 0.0) <= below:
        return 0.0

    def miss(root: float) -> float:
        """Log odds are nearly straight in the root of the noncentrality."""
        share = min(max(noncentral_f_lower(f, df_top, df_bottom, root * root), 1e-17), 1 - 1e-16)
        return math.log(share / (1 - share) * (1 - below) / below)

    middle = math.sqrt(df_top * max(f - 1, 0.0))
    reach = 2 * math.sqrt(1 + df_top * f / (2 * df_bottom))
    low, high = max(middle - reach, 0.0), middle + reach
    while miss(low) < 0:
        low, high = max(low - 2 * reach, 0.0), low
    while miss(high) > 0:
        low, high = high, high + 2 * reach
    return root_between(miss, low, high, 1e-9) ** 2
