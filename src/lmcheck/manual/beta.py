"""The area of the beta distribution below x, which is every tail of t, F, chi-squared and the normal.

With y = 1 - x, and x exp(-u) for the variable of integration, the area is

    x**a y**(b - 1) / B(a, b)  times the integral over u > 0 of  exp(-a u) (1 + (1 - exp(-u)) x / y)**(b - 1).

Below the mean the integrand only falls, whatever a and b are, so one fixed quadrature rule serves them all.
"""

import math
from functools import lru_cache

import numpy as np
from flint import fmpq

from lmcheck.core.design import Floats
from lmcheck.exact.logarithms import long_log
from lmcheck.exact.rationals import from_float

# The trapezoid rule in s, for an integral over v = exp(s - exp(-s) / 64): Takahasi and Mori's double
# exponential rule. Its nodes crowd towards 0, where the integrand has a singularity if t is small.
_STEP = 1 / 8
_STEPS = np.arange(-8.625, 4.5, _STEP)
_NODES = np.exp(_STEPS - np.exp(-_STEPS) / 64)
_WEIGHTS = _STEP * _NODES * (1 + np.exp(-_STEPS) / 64)

# Between these, exp(-power) is a double, but one that the rounding of the power would spoil.
PLAIN_POWER, VANISHING_POWER = 100, 750

_STIRLING = (1 / 156, -691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)


def log_area(a: float, b: float, ratio: fmpq) -> fmpq:
    """For the x at which y / x is ``ratio`` times b / a. A ratio of 1 or more puts x below the mean."""
    top, bottom = int(ratio.p), int(ratio.q)
    reciprocal, excess = bottom / top, (top - bottom) / top  # the latter is 1 less the former
    inverse_odds, slope = a / b * reciprocal, a * (excess + reciprocal / b)
    log_rest = math.log(_integral(a, b, inverse_odds, slope) * (1 + inverse_odds) * _height_at_mean(a, b))
    # a and b times the logarithms of x and y over their means, which nearly cancel where a and b are large.
    if reciprocal > 1e-200:
        fall = a * math.log1p(b / (a + b) * excess / reciprocal)
        rise = b * math.log1p(a * excess / (a * reciprocal + b))
        if fall + rise < PLAIN_POWER or fall - 2 * rise > VANISHING_POWER:
            return from_float(rise - fall + log_rest)
    exact_a, exact_b = from_float(a), from_float(b)
    relative_x = (exact_a + exact_b) / (exact_a + exact_b * ratio)
    return exact_a * long_log(relative_x) + exact_b * long_log(relative_x * ratio) + from_float(log_rest)


def _integral(a: float, b: float, inverse_odds: float, slope: float) -> float:
    """The integrand's logarithm starts to fall with this slope, which is formed apart so as not to cancel."""
    curvature = max(b - 1, 0) * inverse_odds * (1 + inverse_odds)
    scale = 1 / (min(slope, a) + math.sqrt(curvature))
    u = _NODES * scale
    fall = -np.expm1(-u)
    rise = fall * inverse_odds
    if b < 100:
        logarithms = (b - 1) * np.log1p(rise) - a * u
    else:
        bends = _above_log(rise, np.log1p(rise)) + inverse_odds * _above_log(-fall, -u)
        logarithms = -slope * u - (b - 1) * bends
    return float(np.exp(logarithms) @ _WEIGHTS) * scale


def _above_log(q: Floats, log: Floats) -> Floats:
    """q less ``log``, which is log(1 + q). Where they would cancel, the series of 2 atanh(z) is used."""
    z = q / (2 + q)
    square = z * z
    series = q * z - 2 * z * square * (1 / 3 + square * (1 / 5 + square * (1 / 7 + square / 9)))
    return np.where(square < 6e-4, series, q - log)


def _height_at_mean(a: float, b: float) -> float:
    """x**a y**b / B(a, b) at x = a / (a + b)."""
    remainders = _stirling_remainder(a + b) - _stirling_remainder(a) - _stirling_remainder(b)
    return math.sqrt(a / (a + b) * b / (2 * math.pi)) * math.exp(remainders)


def _stirling_remainder(z: float) -> float:
    """What log Γ(z) has above the logarithm of Stirling's formula."""
    if z < 10:
        return math.log(math.gamma(z) * math.exp(z) / z**z * math.sqrt(z / (2 * math.pi)))
    total = 0.0
    for coefficient in _STIRLING:
        total = total / z / z + coefficient
    return total / z


@lru_cache(maxsize=256)
def reciprocal_of_half(a: float) -> float:
    """1 / B(a, 1/2)."""
    return _height_at_mean(a, 0.5) * math.exp(a * math.log1p(0.5 / a)) * math.sqrt(2 * a + 1)


@lru_cache(maxsize=256)
def _rule_of_half(a: float) -> tuple[Floats, Floats]:
    return -np.expm1(-_NODES / a), _WEIGHTS * np.exp(-_NODES) * (reciprocal_of_half(a) / a)


def areas_of_half(a: float, odds: Floats) -> Floats:
    """The areas over x**a, for b = 1/2 and many values of y / x at once, from 1e-4 of its mean up."""
    falls, weights = _rule_of_half(a)
    return np.asarray(1 / np.sqrt(np.add.outer(odds, falls)) @ weights * np.sqrt(1 + odds))
