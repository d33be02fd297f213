"""The largest of several differences between normal means, over an independent estimate s of their spread.

P(Q > q) is the mean of P(largest > q s) over s. In logarithms that is a convolution of two smooth functions,
on which the trapezoidal rule gains digits exponentially, and every q can use the same lattice of log(q s).
"""

import math
from abc import ABC, abstractmethod

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.manual import tails
from lmcheck.manual.roots import root_between

_DEPTH = 40.0  # an integrand is followed until it has fallen by e to this power
_AT_ONCE = 2048
_erfc = np.frompyfunc(math.erfc, 1, 1)


def normal_upper(z: Floats) -> Floats:
    """P(Z > z)."""
    return np.asarray(_erfc(z / math.sqrt(2)) / 2, float)


class Studentised(ABC):
    """Of ``pairs`` differences among ``count`` means, with ``df`` degrees of freedom in s, or infinite df."""

    spread: float  # of one difference, on the scale of q

    def __init__(self, count: int, pairs: int, df: float) -> None:
        self.count, self.pairs, self.df = count, pairs, df
        self._tail_at: dict[int, float] = {}  # by point of the lattice

    @abstractmethod
    def _known_variance_upper(self, width: Floats) -> Floats:
        """P(largest > width), where s is 1."""

    def upper(self, q: Floats) -> Floats:
        """P(Q > q), with as many significant digits however small it is."""
        if self.pairs == 1:
            return tails.t_two_sided(q / self.spread, self.df)
        p = np.where(q > 1e-20, 0.0, 1.0) + np.where(np.isnan(q + self.df), np.nan, 0.0)
        inside = np.flatnonzero((p == 0) & (q < 1e150))
        tail = self._known_variance_upper if self.df == math.inf else self._averaged
        for start in range(0, len(inside), _AT_ONCE):
            some = inside[start : start + _AT_ONCE]
            p[some] = tail(q[some])
        return np.asarray(np.minimum(p, 1.0))

    def quantile_upper(self, tail: float) -> float:
        """The q beyond which this share lies. It is between those of one pair and of Bonferroni."""
        shares = (tail / 2, tail / 2 / self.pairs)
        least, most = (self.spread * tails.t_quantile_upper(share, self.df) for share in shares)
        if self.pairs == 1 or math.isnan(most):
            return most

        def miss(log_q: float) -> float:
            return math.log(self.upper(np.exp([log_q]))[0] / tail)

        return math.exp(root_between(miss, math.log(least), math.log(most), 1e-14))

    def _averaged(self, q: Floats) -> Floats:
        df = self.df
        step = 0.5 / math.sqrt(2 * df + 20 + (5 * math.log(self.count)) ** 2)
        depth = (_DEPTH + 2 * math.log(self.count)) / df
        left, right = depth + math.sqrt(depth), min(math.sqrt(depth), math.log1p(4 * depth) / 2 + 0.2)
        window = np.arange(-math.ceil(left / step), math.ceil(right / step) + 1)
        peak = np.log(q) - np.log1p((q / self.spread) ** 2 / df) / 2  # of the integrand for one pair
        points = np.rint(peak / step).astype(int)[:, None] + window
        log_s = step * points - np.log(q)[:, None]
        total = (self._density(log_s) * self._on_lattice(points, step)).sum(axis=1)
        return np.asarray(total / self._density(step * window.astype(float)).sum())

    def _density(self, log_s: Floats) -> Floats:
        """Of log s, where df s² is chi-squared; up to a constant."""
        return np.exp(self.df * (log_s - np.expm1(2 * log_s) / 2))

    def _on_lattice(self, points: np.ndarray, step: float) -> Floats:
        starts = np.unique(points[:, 0])
        wanted = np.unique(starts[:, None] + np.arange(points.shape[1]))
        new = [point for point in wanted.tolist() if point not in self._tail_at]
        for start in range(0, len(new), _AT_ONCE):
            some = new[start : start + _AT_ONCE]
            found = self._known_variance_upper(np.exp(step * np.array(some)))
            self._tail_at.update(zip(some, found.tolist(), strict=True))
        values = np.array([self._tail_at[point] for point in wanted.tolist()])
        return np.asarray(values[np.searchsorted(wanted, points[:, 0])[:, None] + np.arange(points.shape[1])])
