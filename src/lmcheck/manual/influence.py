"""What leaving out each row would change, after Belsley, Kuh and Welsch, "Regression Diagnostics".

A measure is NaN for a row of weight 0. So it is at leverage 1, but for ``dfbetas``: such a row only settles
a parameter of its own, and moves nothing that the other rows can estimate.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.exact.basis import block_size
from lmcheck.manual.statistics import Statistics

_SAFE_SHARE = 2.0**-8  # of the residual sum of squares: where less is left, the subtraction loses digits


@dataclass(frozen=True, eq=False)
class RowInfluence:
    statistics: Statistics

    @cached_property
    def sigma_ratio(self) -> Floats:
        """The residual standard error without each row, over that with it."""
        s = self.statistics
        if s.df_residual < 2:
            return np.full(len(s.residuals), np.nan)
        left = 1 - s.standardised_residuals**2 / s.df_residual
        for row in np.flatnonzero(left < _SAFE_SHARE).tolist():
            left[row] = (self._sigma_without(row) / s.sigma) ** 2 * (s.df_residual - 1) / s.df_residual
        return np.sqrt(left * s.df_residual / (s.df_residual - 1))

    def _sigma_without(self, row: int) -> float:
        rows = self.statistics.given_rows
        others = rows.part(np.arange(len(rows)) != row)
        return Statistics.of(
            replace(others, X=others.X[:, self.statistics.estimable], names=None), tol=0
        ).sigma

    @cached_property
    def studentised_residuals(self) -> Floats:
        """Each residual over a standard error that does not depend on it. It follows Student's t."""
        with np.errstate(divide="ignore"):
            return self.statistics.standardised_residuals / self.sigma_ratio

    @property
    def dffits(self) -> Floats:
        """How many standard errors each row moves its own fitted value."""
        s = self.statistics
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.studentised_residuals * np.sqrt(s.leverage / s.leverage_complement)

    @property
    def covratio(self) -> Floats:
        """The determinant of the estimates' covariance without each row, over that with it."""
        s = self.statistics
        with np.errstate(all="ignore"):
            return np.asarray(self.sigma_ratio ** (2 * s.rank) / s.leverage_complement)

    def dfbetas(self, first: int = 0, count: int | None = None) -> Floats:
        """How many standard errors each of some rows adds to each estimable coefficient."""
        s, weights = self.statistics, self.statistics.within_rows.weights
        transform = s.basis.transform[np.argsort(s.basis.columns)]
        directions = (transform / np.linalg.norm(transform, axis=1, keepdims=True)).T
        last, size = len(s.residuals) if count is None else first + count, 4 * block_size(len(s.estimable))
        changes = np.empty((last - first, len(s.estimable)), order="F")
        with np.errstate(divide="ignore", invalid="ignore"):
            for start in range(first, last, size):
                block = slice(start, min(start + size, last))
                complements = s.leverage_complement[block]
                pulls = np.where(
                    complements == 0, 0.0, self.studentised_residuals[block] / np.sqrt(complements)
                )
                pulls = pulls if weights is None else pulls * np.sqrt(weights[block])
                changes[start - first : block.stop - first] = (
                    s.coordinates(block) @ directions * pulls[:, None]
                )
        return np.add(changes, 0.0, out=changes)  # no -0

    def largest_change(self, row: int) -> tuple[int, float]:
        """The column whose estimate the row moves by the most standard errors, and its estimate then."""
        s = self.statistics
        changes = self.dfbetas(row, 1)[0]
        is_slope = np.array(s.estimable) != s.intercept_column
        place = int((np.abs(changes) * (is_slope | ~is_slope.any())).argmax())
        column = s.estimable[place]
        if not math.isfinite(changes[place]):
            return column, math.nan
        return column, float(
            s.estimate[column] - changes[place] * self.sigma_ratio[row] * s.sigma * s.unit_error[column]
        )
