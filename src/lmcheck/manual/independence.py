"""Tests of whether the rows' errors are independent: along the order of the rows, and within groups."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lmcheck.core.design import Codes, Floats
from lmcheck.exact.basis import block_size
from lmcheck.manual import tails
from lmcheck.manual.statistics import Statistics

FEW_CLUSTERS = 20  # below which cluster-robust errors tend to be too small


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


def _orthonormal_blocks(statistics: Statistics) -> Iterator[Floats]:
    """Q, for the rows that have weight, in blocks that stay in the cache. Each repeats the row before it."""
    weights, width = statistics.given_rows.weights, len(statistics.estimable)
    Q = np.empty((0, width))
    for block in statistics.given_rows.blocks(block_size(width)):
        rows = statistics.coordinates(block)
        if weights is not None:
            rows = (rows * np.sqrt(weights[block, None]))[weights[block] > 0]
        Q = np.concatenate([Q[-1:], rows])
        yield Q


def _moments(statistics: Statistics) -> tuple[float, float]:
    """The statistic is e'Ae / e'e, where A = D'D and D takes successive differences, and e = (I - QQ')y."""
    n, df = statistics.n, statistics.df_residual
    width = len(statistics.estimable)
    QAQ, last, squares_of_AQ = np.zeros((width, width)), np.zeros((1, width)), 0.0
    for Q in _orthonormal_blocks(statistics):
        DQ = np.diff(Q, axis=0)
        QAQ += DQ.T @ DQ
        DQ = np.concatenate([last, DQ])
        AQ, last = np.diff(DQ, axis=0), DQ[-1:]
        squares_of_AQ += float(np.vdot(AQ, AQ))
    squares_of_AQ += float(np.vdot(last, last))
    trace = 2 * (n - 1) - np.trace(QAQ)
    trace_of_square = 2 * (3 * n - 4) - 2 * squares_of_AQ + np.vdot(QAQ, QAQ)
    return float(trace / df), float(2 * (trace_of_square - trace**2 / df) / (df * (df + 2)))


def _moments_with_effects(statistics: Statistics) -> tuple[float, float]:
    """The mean needs the hat matrix's entries for neighbouring rows, and is exact with one absorbed factor.

    Of several, the one that joins neighbours most stands for all. The variance is that of a large sample.
    """
    df, weights = statistics.df_residual, _weights(statistics)
    used = weights > 0
    shares = []
    for codes in statistics.given_rows.absorbed:
        levels = codes[used]
        roots = np.sqrt(weights[used] / np.bincount(codes, weights)[levels])
        shares.append((roots[1:] * roots[:-1]) @ (levels[1:] == levels[:-1]))
    neighbours = sum(np.vdot(Q[1:], Q[:-1]) for Q in _orthonormal_blocks(statistics)) + max(shares)
    ends = statistics.leverage_complement[used][[0, -1]].sum()
    return float(2 + (2 * neighbours - ends) / df), 4 / (df + 2)


def joins_neighbours(groups: Codes) -> bool:
    """Whether most rows are in the same group as the next."""
    return bool(np.mean(groups[1:] == groups[:-1]) >= 0.5)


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
