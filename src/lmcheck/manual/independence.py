"""Tests of whether the rows' errors are independent: along the order of the rows, and within groups."""

import math
from typing import NamedTuple

import numpy as np

from lmcheck.core.design import Codes, Floats
from lmcheck.manual import tails
from lmcheck.manual.statistics import Statistics


class GroupTest(NamedTuple):
    groups: int
    f_statistic: float
    log_p_value: float


def durbin_watson_p_value(statistics: Statistics) -> float:
    """The chance of a statistic this low, from a normal distribution with its mean and variance.

    Those are from Durbin and Watson, "Testing for serial correlation in least squares regression, I".
    """
    if statistics.df_residual < 2:
        return math.nan
    mean, variance = _moments_with_effects(statistics) if statistics.absorbed else _moments(statistics)
    if not variance > 1e-12:
        return math.nan
    return float(tails.t_upper((mean - statistics.durbin_watson) / math.sqrt(variance), math.inf))


def _weights(statistics: Statistics) -> Floats:
    weights = statistics.given_rows.weights
    return np.ones(len(statistics.given_rows)) if weights is None else weights


def _orthonormal_columns(statistics: Statistics) -> Floats:
    """Q, for the rows that have weight."""
    weights = _weights(statistics)
    used = np.flatnonzero(weights)
    return np.asarray(statistics.coordinates(used) * np.sqrt(weights[used, None]))


def _moments(statistics: Statistics) -> tuple[float, float]:
    """The statistic is e'Ae / e'e, where A = D'D and D takes successive differences, and e = (I - QQ')y."""
    n, df = statistics.n, statistics.df_residual
    DQ = np.diff(_orthonormal_columns(statistics), axis=0)
    AQ, QAQ = np.diff(DQ, axis=0, prepend=0, append=0), DQ.T @ DQ
    trace = 2 * (n - 1) - np.trace(QAQ)
    trace_of_square = 2 * (3 * n - 4) - 2 * np.vdot(AQ, AQ) + np.vdot(QAQ, QAQ)
    return float(trace / df), float(2 * (trace_of_square - trace**2 / df) / (df * (df + 2)))


def _moments_with_effects(statistics: Statistics) -> tuple[float, float]:
    """The mean needs the hat matrix's entries for neighbouring rows, and is exact with one absorbed factor.

    Of several, the one that joins neighbours most stands for all. The variance is that of a large sample.
    """
    df, weights, Q = statistics.df_residual, _weights(statistics), _orthonormal_columns(statistics)
    used = weights > 0
    shares = []
    for codes in statistics.given_rows.absorbed:
        levels = codes[used]
        roots = np.sqrt(weights[used] / np.bincount(codes, weights)[levels])
        shares.append((roots[1:] * roots[:-1]) @ (levels[1:] == levels[:-1]))
    neighbours = np.vdot(Q[1:], Q[:-1]) + max(shares)
    ends = statistics.leverage_complement[used][[0, -1]].sum()
    return float(2 + (2 * neighbours - ends) / df), 4 / (df + 2)


def residual_ranks(statistics: Statistics) -> Floats:
    """Of the weighted residuals that have weight, about their mean. Ties share their mean rank."""
    residuals = statistics.weighted_residuals[_weights(statistics) > 0]
    _, places, counts = np.unique(residuals, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2 - len(residuals) / 2)[places])


def group_test(statistics: Statistics, ranks: Floats, groups: Codes) -> GroupTest | None:
    """The one-way analysis of variance of the ``residual_ranks``. None if it leaves no degree of freedom.

    With the residuals themselves, one outlier in a small group would make all the groups seem to differ.
    """
    groups = groups[_weights(statistics) > 0]
    sizes, totals = np.bincount(groups), np.bincount(groups, ranks)
    means, count = totals / np.maximum(sizes, 1), int(np.count_nonzero(sizes))
    df_between, df_within = count - 1, statistics.df_residual - count + statistics.spans_constant
    between, within = means @ totals, np.sum((ranks - means[groups]) ** 2)
    if df_between < 1 or df_within < 1 or not ranks.any():
        return None
    f = float(between / df_between / (within / df_within)) if within else math.inf
    return GroupTest(count, f, tails.log_f_upper(f, df_between, df_within))
