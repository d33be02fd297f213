"""The meat of each robust covariance. In an orthonormal basis the bread is the identity.

Corrections follow Zeileis, "Object-oriented computation of sandwich estimators", and Cameron, Gelbach
and Miller, "Robust inference with multiway clustering".
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lmcheck.core.design import Adjustment, Codes, Covariance, Floats
from lmcheck.exact.basis import block_size
from lmcheck.manual.leverage import SMALL_COMPLEMENT

LEVERAGE_POWERS = {"HC2": 0.5, "HC3": 1.0}  # of 1 - leverage, which each residual is divided by


@dataclass(frozen=True, eq=False)
class Scores:
    """Each row's contribution to the estimates: its coordinates times its weight and residual."""

    coordinates: Callable[[slice | Codes], Floats]
    pulls: Floats  # weight times residual, over sigma
    # For HC2 and HC3, every row's pull over its power of 1 - leverage, with all digits. It takes more passes.
    discounted: Callable[[], Floats]
    orthonormal: bool  # whether a row's leverage is just its weight times its squared coordinates
    weights: Floats | None
    n: int
    width: int
    df: int  # n less the parameters that the small-sample factor counts
    observations: int | None  # if the weights are frequencies, their sum, which then stands for n there

    def blocks(self, size: int) -> list[slice]:
        return [slice(start, start + size) for start in range(0, len(self.pulls), size)]


def meat(covariance: Covariance, scores: Scores) -> Floats:
    """The covariance of the coordinates, in units of sigma squared."""
    if covariance.kind == "cluster":
        return _clustered(scores, covariance)
    if covariance.kind == "HAC":
        return _newey_west(scores, covariance.lags) * (_df_correction(scores) if covariance.corrected else 1)
    power = LEVERAGE_POWERS.get(covariance.kind, 0.0)
    corrected = covariance.kind == "HC1" or (power and covariance.corrected)
    return _heteroskedastic(scores, power) * (_df_correction(scores) if corrected else 1)


def _df_correction(scores: Scores) -> float:
    return (scores.observations or scores.n) / scores.df if scores.df > 0 else math.nan


def _heteroskedastic(scores: Scores, power: float) -> Floats:
    """White's sum of squared scores, each over (1 - leverage) ** power."""
    total = np.zeros((scores.width, scores.width))
    for block in scores.blocks(max(block_size(scores.width), 2048)):
        coordinates, pulls = scores.coordinates(block), scores.pulls[block]
        if power:
            leverage = np.einsum("ij,ij->i", coordinates, coordinates)
            if scores.weights is not None:
                leverage *= scores.weights[block]
            plain = scores.orthonormal and not scores.observations and leverage.max() <= 1 - SMALL_COMPLEMENT
            pulls = pulls / (1 - leverage) ** power if plain else scores.discounted()[block]
        if scores.observations and scores.weights is not None:  # each copy of a row has a score of its own
            pulls = pulls / np.sqrt(scores.weights[block])
        coordinates *= pulls[:, None]
        total += coordinates.T @ coordinates
    return total


def _clustered(scores: Scores, covariance: Covariance) -> Floats:
    """One way, or two ways as the sum of both less that of their intersections."""
    ways = list(covariance.groups)
    if len(ways) == 2:
        ways.append(np.unique(ways[0] * (ways[1].max() + 1) + ways[1], return_inverse=True)[1])
    counts = [cluster_count(way, scores.weights) for way in ways]
    if min(counts) < 2:
        return np.full((scores.width, scores.width), np.nan)
    factors = [
        _cluster_correction(scores, covariance.adjustment, count, min(counts)) if covariance.corrected else 1
        for count in counts
    ]
    terms = [_one_way(scores, way) * factor for way, factor in zip(ways, factors, strict=True)]
    return terms[0] if len(terms) == 1 else terms[0] + terms[1] - terms[2]


def _cluster_correction(scores: Scores, adjustment: Adjustment, count: int, fewest: int) -> float:
    by_clusters = {"each": count / (count - 1), "fewest": fewest / (fewest - 1), "none": 1.0}
    by_rows = {"n - 1": 1 - 1 / (scores.observations or scores.n), "n": 1.0}
    return by_clusters[adjustment.clusters] * by_rows[adjustment.numerator] * _df_correction(scores)


def _one_way(scores: Scores, groups: Codes) -> Floats:
    """The sum of squared cluster totals."""
    totals = np.zeros((scores.width, int(groups.max()) + 1))
    for block in scores.blocks(max(8 * block_size(scores.width), 4096)):
        columns = np.multiply(scores.coordinates(block).T, scores.pulls[block], order="C")
        for total, column in zip(totals, columns, strict=True):
            np.add.at(total, groups[block], column)
    return totals @ totals.T


def cluster_count(groups: Codes, weights: Floats | None) -> int:
    return int(np.count_nonzero(np.bincount(groups, weights)))


def _newey_west(scores: Scores, lags: int) -> Floats:
    """Bartlett's weights, 1 - lag / (lags + 1), arise from squaring the sums over a sliding window."""
    weights = scores.weights
    used = None if weights is None or weights.all() else np.flatnonzero(weights)
    window = min(lags + 1, scores.n)
    total, whole = np.zeros((scores.width, scores.width)), np.zeros(scores.width)
    size = max(block_size(scores.width), 2048, 2 * window)
    for start in range(0, scores.n + window - 1, size):
        ends = np.arange(start, min(start + size, scores.n + window - 1)) + 1
        first = max(start + 1 - window, 0)
        times = slice(first, ends[-1])
        rows = times if used is None else used[times]  # rows of weight 0 take up no time
        running = np.cumsum(np.vstack([whole, scores.coordinates(rows) * scores.pulls[rows, None]]), axis=0)
        sums = running[np.minimum(ends, scores.n) - first] - running[np.maximum(ends - window, 0) - first]
        total += sums.T @ sums
    # Longer windows only add sums over all the rows, which the normal equations make zero.
    return total / (lags + 1)
