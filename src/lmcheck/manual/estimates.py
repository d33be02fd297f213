"""The estimates and their covariance: classical, or a sandwich."""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.exact.high_leverage import Axes, Influence
from lmcheck.exact.level_sums import is_nested
from lmcheck.exact.rationals import root
from lmcheck.manual import floors
from lmcheck.manual.catalogue import statistic
from lmcheck.manual.residuals import Residuals
from lmcheck.manual.sandwich import LEVERAGE_POWERS, Scores, cluster_count, meat

NO_VARIANCE = 1e-22  # the share of the classical variance below which a robust one is zero but for rounding
_LOPSIDED = 2.0**-8
_MOST_TURNS = 4


class Estimates(Residuals):
    def _per_column(self, values: Floats, columns: list[int] | None = None) -> Floats:
        """Values for the estimable columns, in design order with NaN for the aliased."""
        spread = np.empty(self.solution.gram.response)
        spread.fill(np.nan)
        spread[self.solution.columns if columns is None else columns] = values
        return spread

    @statistic("aliased", r"\mathrm{NA}", per="term")
    def aliased(self) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
        """Whether each column is a combination of earlier ones, and so has no estimate."""
        aliased = np.ones(self.solution.gram.response, bool)
        aliased[self.solution.columns] = False
        return aliased

    @property
    def absorbed_columns(self) -> list[int]:
        """The aliased columns that absorbed effects account for by themselves."""
        return self.absorbed.absorbed_columns if self.absorbed else []

    @statistic("estimate", r"\hat\beta_j", per="term", floor=floors.standard_error)
    def estimate(self) -> Floats:
        """The coefficients with the least squared error: the solution of the normal equations."""
        return self._per_column(self.solution.coefficients)

    @statistic("unscaled variance", "C_{jj}", per="term")
    def unscaled_variance(self) -> Floats:
        """The diagonal of the inverse of X'WX: each estimate's variance per unit of error variance."""
        return self._per_column(self.solution.unit_errors**2)

    @cached_property
    def unit_error(self) -> Floats:
        """The root of the unscaled variance, which stays in range where that would overflow."""
        return self._per_column(self.solution.unit_errors)

    @statistic("parameters counted", "k", kind="count")
    def parameters_counted(self) -> int:
        """The parameters that the standard errors make up for: the rank, unless a program counts others."""
        adjustment = self.covariance.adjustment
        if not isinstance(adjustment.parameters, str):
            return int(adjustment.parameters)
        if adjustment.parameters == "coefficients" or not self.absorbed:
            return len(self.estimable)
        if self.rows is None:
            return self.rank
        factors, weights = self.rows.absorbed, self.rows.weights
        if adjustment.parameters == "unnested":
            ways = self.covariance.groups
            factors = tuple(codes for codes in factors if not any(is_nested(codes, way) for way in ways))
        nominal = len(self.estimable) + 1 + sum(cluster_count(codes, weights) - 1 for codes in factors)
        return nominal if adjustment.nominal else min(nominal, self.rank)

    @property
    def df_counted(self) -> int:
        """n - k as the standard errors count it: the residual df, unless a program counts otherwise."""
        return (self.covariance.adjustment.observations or self.n) - self.parameters_counted

    @cached_property
    def noise(self) -> float:
        """The standard deviation that ``relative_meat`` is relative to."""
        if self.covariance.kind == "fixed scale":
            return math.sqrt(self.covariance.scale)
        if self.covariance.robust or self.df_counted == self.df_residual:
            return self.sigma
        return root(self.solution.residual_ss / self.df_counted) if self.df_counted > 0 else math.nan

    @cached_property
    def relative_meat(self) -> Floats:
        """The covariance of the coordinates in ``basis``, over ``noise`` squared."""
        if self.covariance.kind in ("fixed scale", "classical") or not self.sigma > 0:
            return np.eye(len(self.estimable))
        return self._sandwich(self.working_residuals)

    def _sandwich(self, residuals: Floats, project: Callable[[Floats], Floats] | None = None) -> Floats:
        scores = Scores(
            coordinates=partial(self._hat.coordinates, project=project),
            pulls=self._pulls(residuals),
            discounted=lambda: self._discounted_pulls,
            orthonormal=project is None and not self.absorbed,
            weights=self.given_rows.weights,
            n=self.n,
            width=len(self.estimable),
            df=self.df_counted,
            observations=self.covariance.adjustment.observations,
        )
        return meat(self.covariance, scores)

    def _pulls(self, residuals: Floats) -> Floats:
        weights = self.given_rows.weights
        return residuals / self.sigma if weights is None else residuals / self.sigma * weights

    @cached_property
    def _discounted_pulls(self) -> Floats:
        """Undefined at leverage 1."""
        complement, weights = self.leverage_complement, self.given_rows.weights
        if self.covariance.adjustment.observations and weights is not None:  # the copies of a row share it
            complement = (weights - 1 + complement) / weights
        complement = np.where(complement > 0, complement, np.nan)
        return np.asarray(self._pulls(self.residuals) / complement ** LEVERAGE_POWERS[self.covariance.kind])

    @cached_property
    def least_complement(self) -> float:
        """The least 1 - leverage above 0, if it has left the meat too lopsided to transform; else 1."""
        if len(self.relative_meat) < 2 or not np.isfinite(self.relative_meat).all():
            return 1.0
        if self.absorbed and not self.absorbed.dummies.has_leverages:
            return 1.0
        sizes = np.abs(np.linalg.eigvalsh(self.relative_meat))
        if sizes.min() >= _LOPSIDED * sizes.max():
            return 1.0
        least = float(self.leverage_complement.min(where=self.leverage_complement > 0, initial=1.0))
        return least if least < _LOPSIDED else 1.0

    @cached_property
    def _relative_covariance(self) -> Floats:
        """That of the estimates of ``basis.columns``, each in units of its classical standard error."""
        if self.least_complement < 1:
            return self._sandwich(
                self.residuals, Influence(self.basis, 72 - math.log2(self.least_complement))
            )
        transform = self.basis.transform
        transform = transform / np.sqrt((transform * transform).sum(axis=1))[:, None]
        return np.asarray(transform @ self.relative_meat @ transform.T)

    @statistic("standard error", r"\mathrm{SE}_j", "sigma * sqrt(unscaled_variance)", per="term")
    def std_error(self) -> Floats:
        """The estimated standard deviation of each estimate over repeated samples."""
        classical = self.noise * self.unit_error
        if not self.covariance.robust:
            return classical
        ratio, floor = self._relative_covariance.diagonal(), NO_VARIANCE * self.least_complement
        if self.least_complement == 1:
            floor = max(floor, 1e-15 * float(np.abs(self.relative_meat).max(initial=0.0)))
        errors = np.sqrt(np.where(ratio > floor, ratio, np.nan))
        return classical * self._per_column(errors, self.basis.columns)

    @statistic("covariance of the estimates", r"\hat V", per="pair")
    def covariance_matrix(self) -> Floats:
        """The estimated covariance of each pair of estimates."""
        matrix = np.full((self.solution.gram.response,) * 2, np.nan)
        columns, relative = self.solution.columns, self.solution.correlations
        if self.covariance.robust:
            columns, relative = self.basis.columns, self._relative_covariance
        matrix[np.ix_(columns, columns)] = relative
        errors = self.noise * self.unit_error
        return np.asarray(matrix * errors * errors[:, None])

    def relative_variances(self, X: Floats) -> Floats:
        """Of these combinations of the estimates, over ``noise`` squared."""
        if not self.covariance.robust:
            return _forms(self._project(X))
        if self.least_complement == 1:
            return _forms(self._project(X), self.relative_meat)
        axes, turned_meat = self._principal_axes
        return _forms(axes.of_points(X), turned_meat)

    @cached_property
    def _principal_axes(self) -> tuple[Axes, Floats]:
        """Those of a lopsided meat, and the meat on them. It is nearly diagonal, so nothing cancels in it."""
        axes, turned = Axes.of(self.basis), self.relative_meat
        for _ in range(_MOST_TURNS):
            axes = axes.turned(np.linalg.eigh(turned)[1])
            turned = self._sandwich(self.residuals, axes.of_rows)
            errors = np.sqrt(np.maximum(np.abs(turned.diagonal()), 1e-300))
            if np.abs(np.linalg.eigvalsh(turned / errors / errors[:, None])).min() >= _LOPSIDED:
                break
        return axes, turned


def _forms(vectors: Floats, matrix: Floats | None = None) -> Floats:
    """v' M v for each row v."""
    return np.asarray(np.einsum("ij,ij->i", vectors if matrix is None else vectors @ matrix, vectors))
