"""Tukey's distribution: the range of k standard normals, over an estimate of their standard deviation."""

import math

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.manual.studentised import Studentised, normal_upper

_WIDEST = 55.0  # the chance of a wider range is too small for a double


class StudentisedRange(Studentised):
    """Of ``count`` means. Its tails have 12 significant digits."""

    spread = math.sqrt(2)

    def __init__(self, count: int, df: float) -> None:
        super().__init__(count, math.comb(count, 2), df)

    def _known_variance_upper(self, width: Floats) -> Floats:
        """One of the k is the largest, at z, and not all the others lie within reach."""
        k, step = self.count, 0.25 / math.sqrt(math.log(self.count))
        reach = math.ceil(9 / step)
        z = np.minimum(width, _WIDEST)[:, None] / 2 + step * np.arange(-reach, reach + 1)
        above = normal_upper(z)
        below, beyond_reach = np.maximum(1 - above, 1e-300), above[:, ::-1]  # the nodes are symmetric
        with np.errstate(divide="ignore"):
            some_beyond = -np.expm1((k - 1) * np.log1p(-np.minimum(beyond_reach / below, 1.0)))
        density = k * np.exp(-z * z / 2) / math.sqrt(2 * math.pi) * below ** (k - 1)
        return np.asarray(step * (density * some_beyond).sum(axis=1))
