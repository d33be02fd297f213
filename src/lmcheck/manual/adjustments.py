"""Allowance, in p-values and confidence limits, for the number of tests in a family."""

import math

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.manual import tails

# These need only each test's own p-value.
SIMPLE_ADJUSTMENTS = ("holm", "bonferroni", "sidak", "fdr", "none")


def adjusted_p_values(adjust: str, p: Floats) -> Floats:
    methods = {"holm": holm, "bonferroni": bonferroni, "sidak": sidak, "fdr": false_discovery_rate}
    return p if adjust == "none" else methods[adjust](p)


def critical_t(adjust: str, tests: int, df: float, alpha: float) -> float:
    """Holm's method and the false discovery rate have no limits, so they take Bonferroni's."""
    if adjust == "sidak":
        return tails.t_quantile_upper(-math.expm1(math.log1p(-alpha) / tests) / 2, df)
    return tails.t_quantile_upper(alpha / 2 / (1 if adjust == "none" else tests), df)


def bonferroni(p: Floats) -> Floats:
    """Each of m, times m."""
    return np.minimum(len(p) * p, 1.0)


def sidak(p: Floats) -> Floats:
    """The chance of one as small among m independent tests."""
    with np.errstate(divide="ignore"):
        return np.asarray(-np.expm1(len(p) * np.log1p(-p)))


def holm(p: Floats) -> Floats:
    """The k-th smallest of m times m − k + 1, and no less than the one before it."""
    order, adjusted = np.argsort(p), np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def false_discovery_rate(p: Floats) -> Floats:
    """Benjamini and Hochberg's: the k-th smallest of m times m / k, and no more than the one after it."""
    order, adjusted = np.argsort(p)[::-1], np.empty_like(p)
    adjusted[order] = np.fmin.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return adjusted
