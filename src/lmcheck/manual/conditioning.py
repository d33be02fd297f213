"""How much of a model's arithmetic can be lost in doubles."""

import math

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.manual.statistics import Statistics

EPSILON = 2.0**-52
_ROUNDING = 1e-13  # residuals below this share of the response are its rounding
_VANISHING = 10**20  # and where its variation is this many times theirs, doubles leave them under six digits


def fits_perfectly(statistics: Statistics) -> bool:
    """Whether rows are left over, and their residuals are nothing but rounding."""
    if not statistics.df_residual:
        return False
    if _residual_length(statistics) <= _ROUNDING * statistics.response_length:
        return True
    return bool(statistics.solution.residual_ss * _VANISHING <= statistics.exact_total_ss)


def _residual_length(statistics: Statistics) -> float:
    return statistics.sigma * math.sqrt(statistics.df_residual)


def cancellation(statistics: Statistics) -> float:
    """How many times larger than the residuals are the terms that they are the difference of."""
    residual = _residual_length(statistics)
    return (statistics.response_length + statistics.terms_length) / residual if residual > 0 else math.inf


def overlap(statistics: Statistics) -> Floats:
    """Each column's length over that of the part which the others leave; 0 where aliased."""
    return np.nan_to_num(statistics.unit_error * statistics.column_length)


def floating_point_error(statistics: Statistics) -> float:
    """How far off a sound fit in doubles may be, relative to each statistic or to its standard error.

    Rounding is magnified by the cancellation in the residuals, and by collinearity.
    """
    if not statistics.sigma > 0:
        return math.inf
    collinearity = float(overlap(statistics).max(initial=1.0)) * math.sqrt(statistics.n)
    return 10 * EPSILON * max(cancellation(statistics) * math.sqrt(statistics.df_residual), collinearity)
