"""What leaving out each row would change, after Belsley, Kuh and Welsch, "Regression Diagnostics".

A measure is NaN for a row of weight 0. So it is at leverage 1, but for ``dfbetas``: such a row only settles
a parameter of its own, and moves nothing that the other rows can estimate.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lmcheck.core.design import Floats, Indices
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

    @cached_property
    def _directions(self) -> Floats:
        """From coordinates to the estimable coefficients, each in units of its classical standard error."""
        basis = self.statistics.basis
        transform = basis.transform[np.argsort(basis.columns)]
        return np.asarray((transform / np.linalg.norm(transform, axis=1, keepdims=True)).T)

    def loadings(self, rows: slice | Indices) -> Floats:
        """Each row's part in each estimable coefficient. The squares are shares of its classical variance."""
        weights = self.statistics.within_rows.weights
        loadings = self.statistics.coordinates(rows) @ self._directions
        return loadings if weights is None else loadings * np.sqrt(weights[rows, None])

    def _scaled_loadings(self, rows: slice | Indices, residuals: Floats) -> Floats:
        complements = self.statistics.leverage_complement[rows]
        with np.errstate(divide="ignore", invalid="ignore"):
            pulls = np.where(complements == 0, 0.0, residuals[rows] / np.sqrt(complements))
            return np.asarray(self.loadings(rows) * pulls[:, None])

    def blocks(self) -> Iterator[slice]:
        return self.statistics.within_rows.blocks(4 * block_size(len(self.statistics.estimable)))

    def dfbetas(self) -> Floats:
        """What each row adds to each estimable coefficient, in the standard errors of the fit without it."""
        changes = np.empty((len(self.statistics.residuals), len(self.statistics.estimable)), order="F")
        for block in self.blocks():
            changes[block] = self._scaled_loadings(block, self.studentised_residuals)
        return np.add(changes, 0.0, out=changes)  # no -0

    def shifts(self, rows: slice | Indices) -> Floats:
        """What each of some rows adds to each estimable coefficient, in the whole fit's classical errors."""
        return self._scaled_loadings(rows, self.statistics.standardised_residuals)
