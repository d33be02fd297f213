"""How much of the variation each term accounts for, beside what no term does."""

import math
from typing import NamedTuple

from lmcheck.core.design import INTERCEPT, Design
from lmcheck.manual.noncentral import noncentrality
from lmcheck.manual.statistics import FTest, Statistics
from lmcheck.manual.term_tests import term_tests


class EffectSize(NamedTuple):
    """The limits are for the share in the population, of which both η² and ω² are estimates."""

    partial_eta_squared: float
    conf_low: float
    conf_high: float
    partial_omega_squared: float


def effect_sizes(design: Design, statistics: Statistics, type: int, level: float) -> dict[str, EffectSize]:
    """From each term's sum of squares of Type I, II or III. NaN where there is no classical test."""
    tests = term_tests(design, statistics, type)
    return {term: _effect_size(test, statistics, level) for term, test in tests.items() if term != INTERCEPT}


def _effect_size(test: FTest, statistics: Statistics, level: float) -> EffectSize:
    df, df_residual = test.df, statistics.df_residual
    if not (df and df_residual and test.sum_of_squares + statistics.residual_ss > 0):
        return EffectSize(*[math.nan] * 4)
    if not statistics.residual_ms:
        return EffectSize(1.0, math.nan, math.nan, 1.0)
    f = test.mean_square / statistics.residual_ms
    low, high = (noncentrality(f, df, df_residual, below) for below in ((1 + level) / 2, (1 - level) / 2))
    return EffectSize(
        partial_eta_squared(f, df, df_residual),
        low / (low + df_residual),
        high / (high + df_residual),
        partial_omega_squared(f, df, statistics.n),
    )


def partial_eta_squared(f: float, df: int, df_residual: int) -> float:
    """The term's sum of squares, over that plus the residual one."""
    return df * f / (df * f + df_residual)


def partial_omega_squared(f: float, df: int, n: int) -> float:
    """The same less what chance alone would give the term (Olejnik and Algina, 2000); 0 if F is below 1."""
    excess = df * max(f - 1, 0.0)
    return excess / (excess + n)
