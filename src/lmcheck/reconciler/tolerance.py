"""The scale against which a difference in each statistic is judged.

A claim agrees when it is within ``rtol`` times that scale of the recomputed value. The scale is the
value's own size, but no less than a floor that comes from the statistic, so that a coefficient that
happens to be near 0 is judged by its standard error. No floor is a blanket absolute tolerance.
"""

import math
from collections.abc import Callable

import numpy as np

from lmcheck.manual import Statistics

EPSILON = 2.0**-52
NOISE = 1e-13  # residuals below this share of the response are its rounding
_COUNTS = {"n", "rank", "df_model", "df_residual", "df_inference"}
_P_VALUES = {"p_value", "f_p_value", "omnibus_p_value", "jarque_bera_p_value"}
_UNDERFLOW = 1e-300  # doubles run out of digits below this


def _coefficient_floor(statistics: Statistics) -> list[float]:
    errors: list[float] = statistics.std_error.tolist()
    if sum(errors) > 0 and min(errors) > 0:
        return errors
    # An exact fit has no errors, so a millionth of the response stands in.
    floors = np.full(len(errors), np.nan)
    floors[statistics.solution.columns] = 1e-6 * statistics.response_length * statistics.solution.unit_errors
    return [error if error > 0 else floor for error, floor in zip(errors, floors.tolist(), strict=True)]


def _chance_r_squared(statistics: Statistics) -> list[float]:
    """What one useless predictor adds to R², down to where rounding takes over."""
    return [max(1 / statistics.n, 1e-6)]


def _likelihood_floor(statistics: Statistics) -> list[float]:
    """The log-likelihood varies by about this from sample to sample."""
    return [math.sqrt(statistics.n)]


def _unit(statistics: Statistics) -> list[float]:
    return [1.0]


_FLOORS: dict[str, Callable[[Statistics], list[float]]] = {
    **dict.fromkeys(("estimate", "conf_low", "conf_high"), _coefficient_floor),
    **dict.fromkeys(("r_squared", "adj_r_squared"), _chance_r_squared),
    **dict.fromkeys(("log_likelihood", "aic", "bic"), _likelihood_floor),
    **dict.fromkeys(("f_statistic", "jarque_bera", "omnibus", "skew", "log_f_p_value"), _unit),
    **dict.fromkeys(("t_value", "log_p_value"), lambda statistics: [1.0] * len(statistics.estimate)),
    "model_ss": lambda statistics: [statistics.sigma**2],
    "residuals": lambda statistics: [statistics.sigma] * len(statistics.residuals),
    "residual_quartiles": lambda statistics: [statistics.sigma] * 5,
}


def allowances(name: str, values: list[float], statistics: Statistics, rtol: float) -> list[float]:
    """How far a claim may be from each of the statistic's recomputed ``values``."""
    if name in _COUNTS:
        return [0.0]
    if name in _P_VALUES:
        # An error of rtol in t moves p by up to 2 rtol |log p|: so p is as strict as its t, and no more.
        return [rtol * p * (1 - 2 * math.log(p)) + _UNDERFLOW if p > 0 else _UNDERFLOW for p in values]
    if name == "condition_number":
        # A decomposition in doubles states the smallest singular value only to epsilon of the largest.
        return [values[0] * (rtol + 8 * EPSILON * values[0])]
    if name not in _FLOORS:
        return [rtol * abs(value) for value in values]
    floors = _FLOORS[name](statistics)
    return [rtol * scale for scale in map(max, map(abs, values), floors)]
