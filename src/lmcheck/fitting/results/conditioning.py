"""Centred, orthonormal columns for an ill-conditioned model, and the way back to its own.

The model y = Xb becomes y - level = Zg, with Z = (X - centres) R⁻¹ and R from the QR decomposition of
the centred columns. Residuals and tests are the same in both, and statsmodels gets them right in the second.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from statsmodels.regression.linear_model import OLS

from lmcheck.core.design import Floats
from lmcheck.fitting.results.solvers import least_squares, triangle_of

_SAFE_CANCELLATION = 1e3
# Past these, sums of products in the model's own columns keep fewer than eight digits.
_FRAGILE = 1e7
_FRAGILE_IN_ANY_UNITS = 1e4


def needs_conditioning(triangle: Floats) -> bool:
    """Whether a plain fit loses digits, given the triangle of its columns and response."""
    return _loses_digits(triangle, _SAFE_CANCELLATION)


def is_fragile(triangle: Floats) -> bool:
    """Whether statsmodels' other calculations go wrong, where they use the columns as they are."""
    columns = triangle[:, :-1]
    scaled = columns / np.abs(columns).max(axis=0)
    return _loses_digits(triangle, _FRAGILE) or not np.linalg.cond(scaled) < _FRAGILE_IN_ANY_UNITS


def _loses_digits(triangle: Floats, limit: float) -> bool:
    width = triangle.shape[1] - 1
    cancellation = np.linalg.norm(triangle[:, -1]) / np.linalg.norm(triangle[width:, -1])
    return not (cancellation < limit and np.linalg.cond(triangle[:, :-1]) < limit)


@dataclass(frozen=True, eq=False)
class Conditioning:
    centres: Floats  # 0 for the intercept, and all 0 without one
    level: float
    triangle: Floats
    inverse: Floats

    @classmethod
    def none(cls, width: int) -> "Conditioning":
        return cls(np.zeros(width), 0.0, np.eye(width), np.eye(width))

    @cached_property
    def transform(self) -> Floats:
        """T in Z = XT."""
        return self.rows(np.eye(len(self.centres)))

    @cached_property
    def back(self) -> Floats:
        """The inverse of T."""
        back = self.triangle.copy()
        back[0] += back[0, 0] * self.centres
        return back

    def rows(self, X: Floats) -> Floats:
        """New rows of X, or the rows of a hypothesis, as rows of Z."""
        return np.asarray((X - X[:, :1] * self.centres) @ self.inverse)

    def coefficients(self, inner: Floats) -> Floats:
        coefficients: Floats = self.transform @ inner
        coefficients[0] += self.level
        return coefficients

    def covariance(self, inner: Floats) -> Floats:
        return np.asarray(self.transform @ inner @ self.transform.T)

    def singular_values(self) -> Floats:
        """Of X. A decomposition gets its large values right, so the small ones come from the inverse."""
        large, small = np.linalg.svdvals(self.back), 1 / np.linalg.svdvals(self.transform)[::-1]
        return np.where(large > np.sqrt(large[0]) * np.sqrt(small[-1]), large, small)


def condition(model: Any) -> tuple[Conditioning, Any]:
    """The change of columns for this model, and the model of Z."""
    X, y = model.exog, model.endog
    weights = None if isinstance(model, OLS) else model.weights
    centres, level = np.zeros(X.shape[1]), 0.0
    if model.k_constant:
        centres, level = np.average(X, axis=0, weights=weights), float(np.average(y, weights=weights))
        centres[0] = 0
    centred = X - centres
    triangle = triangle_of(model.whiten(centred))
    inverse = np.linalg.inv(triangle).astype(float)
    inner = least_squares(y - level, centred @ inverse, weights, bool(model.k_constant))
    return Conditioning(centres, level, triangle, inverse), inner
