"""The range of k standard normals, over an independent estimate s of their standard deviation.

P(Q > q) is the mean of P(range > q s) over s. In logarithms that is a convolution of two smooth functions,
on which the trapezoidal rule gains digits exponentially, and every q can use the same lattice of log(q s).
"""

import math

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.manual import tails

_DEPTH = 40.0  # an integrand is followed until it has fallen by e to this power
_WIDEST = 55.0  # the chance of a wider range is too small for a double
_AT_ONCE = 2048
_erfc = np.frompyfunc(math.erfc, 1, 1)


class StudentisedRange:
    """Of ``count`` means, with ``df`` degrees of freedom in s. Infinite df give the range itself."""

    def __init__(self, count: int, df: float) -> None:
        self.count, self.df = count, df
        self._range_at: dict[int, float] = {}  # by point of the lattice

    def upper(self, q: Floats) -> Floats:
        """P(Q > q), to 12 significant digits however small."""
        if self.count == 2:
            return tails.t_two_sided(q / math.sqrt(2), self.df)
        p = np.where(q > 1e-20, 0.0, 1.0) + np.where(np.isnan(q + self.df), np.nan, 0.0)
        inside = np.flatnonzero((p == 0) & (q < 1e150))
        tail = self._range_upper if self.df == math.inf else self._averaged
        for start in range(0, len(inside), _AT_ONCE):
            some = inside[start : start + _AT_ONCE]
            p[some] = tail(q[some])
        return np.asarray(np.minimum(p, 1.0))

    def quantile_upper(self, tail: float) -> float:
        """The q beyond which this share lies: by secants, from the bounds of one pair and of Bonferroni."""
        shares = (tail / 2, tail / (self.count * (self.count - 1)))
        before, now = (math.sqrt(2) * tails.t_quantile_upper(share, self.df) for share in shares)
        if self.count == 2 or math.isnan(now):
            return now

        def miss(q: float) -> float:
            return math.log(self.upper(np.array([q]))[0] / tail)

        missed_before = miss(before)
        while abs(missed := miss(now)) > 1e-14 and abs(now - before) > 1e-14 * now:
            # The root stays between the two. Halving the miss of an end that stays makes both ends move.
            guess = now * (before / now) ** (missed / (missed - missed_before))
            if miss(guess) * missed < 0:
                before, missed_before = now, missed
            else:
                missed_before /= 2
            now = guess
        return now

    def _range_upper(self, width: Floats) -> Floats:
        """P(range > width): one of the k is the largest, at z, and not all the others lie within reach."""
        k, step = self.count, 0.25 / math.sqrt(math.log(self.count))
        reach = math.ceil(9 / step)
        z = np.minimum(width, _WIDEST)[:, None] / 2 + step * np.arange(-reach, reach + 1)
        above = np.asarray(_erfc(z / math.sqrt(2)), float) / 2
        below, beyond_reach = np.maximum(1 - above, 1e-300), above[:, ::-1]  # the nodes are symmetric
        with np.errstate(divide="ignore"):
            some_beyond = -np.expm1((k - 1) * np.log1p(-np.minimum(beyond_reach / below, 1.0)))
        density = k * np.exp(-z * z / 2) / math.sqrt(2 * math.pi) * below ** (k - 1)
        return np.asarray(step * (density * some_beyond).sum(axis=1))

    def _averaged(self, q: Floats) -> Floats:
        df = self.df
        step = 0.5 / math.sqrt(2 * df + 20 + (5 * math.log(self.count)) ** 2)
        depth = (_DEPTH + 2 * math.log(self.count)) / df
        left, right = depth + math.sqrt(depth), min(math.sqrt(depth), math.log1p(4 * depth) / 2 + 0.2)
        window = np.arange(-math.ceil(left / step), math.ceil(right / step) + 1)
        peak = np.log(q) - np.log1p(q * q / (2 * df)) / 2  # of the integrand for two means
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
        new = [point for point in wanted.tolist() if point not in self._range_at]
        for start in range(0, len(new), _AT_ONCE):
            some = new[start : start + _AT_ONCE]
            self._range_at.update(
                zip(some, self._range_upper(np.exp(step * np.array(some))).tolist(), strict=True)
            )
        values = np.array([self._range_at[point] for point in wanted.tolist()])
        return np.asarray(values[np.searchsorted(wanted, points[:, 0])[:, None] + np.arange(points.shape[1])])
