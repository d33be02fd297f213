"""The least size by which a difference in a statistic is judged, each with its reason.

A coefficient that happens to be near 0 is judged by its standard error, not by itself. Every floor comes
from the model: none is a blanket absolute tolerance.
"""

import math
from typing import Any

import numpy as np

from lmcheck.core.design import Floats


def standard_error(statistics: Any) -> Floats:
    """An exact fit has no errors, so a millionth of the response stands in."""
    errors: Floats = statistics.std_error
    if all(error > 0 for error in errors.tolist()):
        return errors
    return np.where(errors > 0, errors, 1e-6 * statistics.response_length * statistics.unit_error)


def chance_r_squared(statistics: Any) -> float:
    """What one useless predictor adds to R², down to where rounding takes over."""
    return float(max(1 / statistics.n, 1e-6))


def likelihood_spread(statistics: Any) -> float:
    """The log-likelihood varies by about this from sample to sample."""
    return math.sqrt(statistics.n)


def unit(statistics: Any) -> float:
    """A test statistic is already in units of its own spread."""
    return 1.0


def sigma(statistics: Any) -> float:
    return float(statistics.sigma)


def error_variance(statistics: Any) -> float:
    """What one useless predictor adds to a sum of squares."""
    return float(statistics.residual_ms)
