"""The linear hypothesis Lβ = r. Every term test, contrast and marginal mean is one.

In an orthonormal basis of the design, the estimates are uncorrelated and a hypothesis is a subspace. So its
test is a squared length, and needs no inverse of an ill-conditioned L V L'.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Floats, Indices
from lmcheck.exact.combinations import KNOWN, Combinations
from lmcheck.exact.plain_combinations import coefficient_scores, plain_lengths, plain_scores, plain_values
from lmcheck.manual import tails
from lmcheck.manual.estimability import Aliasing, Breaches
from lmcheck.manual.inference import SINGULAR
from lmcheck.manual.statistics import FTest, Statistics

NO_TEST = FTest(0, 0.0, math.nan, math.nan, math.nan)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """L has a column for each column of the design, the aliased ones too."""

    statistics: Statistics
    layers: Floats  # matrices that add up to [L r], which may need more digits than a double has

    @classmethod
    def of(cls, statistics: Statistics, matrix: Floats, values: Floats | float = 0.0) -> "Hypothesis":
        return cls(statistics, np.column_stack([matrix, np.broadcast_to(values, len(matrix))])[None])

    @classmethod
    def zero(cls, statistics: Statistics, columns: Sequence[int]) -> "Hypothesis":
        """That these coefficients are all 0."""
        layers = np.zeros((1, len(columns), len(statistics.aliased) + 1))
        layers[0, range(len(columns)), list(columns)] = 1.0
        return cls(statistics, layers)

    @property
    def matrix(self) -> Floats:
        """L."""
        return self._rounded[:, :-1]

    @property
    def values(self) -> Floats:
        """r."""
        return self._rounded[:, -1]

    @cached_property
    def estimable(self) -> NDArray[np.bool_]:
        """Whether the data determine each row of Lβ."""
        if len(self.statistics.estimable) == self.layers.shape[2] - 1:
            return np.ones(self.layers.shape[1], bool)
        return self._breaches.estimable

    @cached_property
    def estimate(self) -> Floats:
        """Lβ − r; NaN where it is not estimable."""
        plain = plain_values(self.statistics.solution, self._rounded)
        return np.where(self.estimable, self._combinations.values()[0] if plain is None else plain, np.nan)

    @cached_property
    def std_error(self) -> Floats:
        """The root of the diagonal of L V L', under the model's own covariance."""
        robust = self.statistics.covariance.robust
        if not robust and (plain := plain_lengths(self.statistics.solution, self._rounded)) is not None:
            return np.where(self.estimable, self.statistics.noise * plain, np.nan)
        directions, lengths = _unit_rows(self._combinations.coordinates())
        shares = np.einsum("ij,ij->i", directions @ self.statistics.relative_meat, directions)
        if robust and self.statistics.least_complement < 1:
            shares = self.statistics.relative_variances(
                self.matrix / np.where(lengths > 0, lengths, 1.0)[:, None]
            )
        return self._errors(lengths, shares, self.estimable)

    def differences(self, first: Indices, second: Indices) -> tuple[Floats, Floats]:
        """The estimate and standard error of each row in ``first`` less its partner in ``second``."""
        # What the rows share would cancel in the variances, so the best known row is taken off them all.
        centre = _unit_rows(self._combinations.coordinates())[1].argmin()
        shared = np.broadcast_to(self.layers[:, centre, None], self.layers.shape)
        centred = Hypothesis(self.statistics, np.concatenate([self.layers, -shared]))._combinations
        values, coordinates = centred.values(), centred.coordinates()
        scale = np.abs(coordinates).max(initial=0.0) or 1.0
        coordinates /= scale
        classical, own = (
            products[first, first] + products[second, second] - 2 * products[first, second]
            for products in (
                coordinates @ coordinates.T,
                coordinates @ self.statistics.relative_meat @ coordinates.T,
            )
        )
        estimable = self._breaches.of_differences(first, second).estimable
        estimate = (values[:, first] - values[:, second]).sum(axis=0)
        estimate[np.abs(estimate) <= KNOWN * np.abs(values[0, first])] = 0.0
        shares = own / np.where(classical > 0, classical, np.inf)
        errors = self._errors(scale * np.sqrt(np.maximum(classical, 0)), shares, estimable)
        return np.where(estimable, estimate, np.nan), errors

    def combined(self, weights: Floats, rows: Sequence[int]) -> "Hypothesis":
        """Weighted sums of some rows. What those share is taken off first, so that it cancels exactly."""
        own = self.layers[:, rows]
        centred = Hypothesis(self.statistics, np.concatenate([own, np.broadcast_to(-own[:, :1], own.shape)]))
        sums = _product_without_noise(weights, centred._rounded)
        totals = _product_without_noise(weights, np.ones((len(rows), 1)))
        return Hypothesis(self.statistics, np.concatenate([sums[None], totals * own[:, :1]]))

    def correlation(self) -> Floats:
        """Of the rows' estimates, under the model's own covariance. Each must have a standard error."""
        directions = _unit_rows(self._combinations.coordinates())[0]
        covariance = directions @ self.statistics.relative_meat @ directions.T
        spreads = np.sqrt(covariance.diagonal())
        return np.asarray(covariance / np.outer(spreads, spreads))

    def test(self, *, given: int = 0, errors_of: Statistics | None = None) -> FTest:
        """The F test of all that is estimable of the rows, which must be independent.

        The first ``given`` rows are not tested: they are taken to hold. The sum of squares is classical,
        and F is Wald's statistic over its df. ``errors_of`` is a larger model whose variance is to be used.
        """
        statistics, tested = self.statistics, self
        if not self.estimable.all():
            last, combinations = self._breaches.cancelling()
            tested, given = Hypothesis(statistics, combinations @ self.layers), sum(i < given for i in last)
        df = tested.layers.shape[1] - given
        if not df:
            return NO_TEST
        if not (given or statistics.covariance.robust):
            plain = plain_scores(statistics.solution, tested._rounded)
            if plain is not None:
                return _f_test(errors_of or statistics, plain, plain)
        if (found := tested._combinations.orthonormal()) is None:
            return FTest(df, math.nan, math.nan, math.nan, math.nan)
        scores = found.values
        if statistics.covariance.robust:
            scores = _whitened(scores, found.directions @ statistics.relative_meat @ found.directions.T)
        return _f_test(errors_of or statistics, found.values[given:], scores[given:])

    @cached_property
    def _rounded(self) -> Floats:
        """[L r], each entry right to its last place however much the layers cancel."""
        total, lost = self.layers[0], 0.0
        for layer in self.layers[1:]:
            before, total = total, total + layer
            lost = lost + ((before - (total - (total - before))) + (layer - (total - before)))
        return np.asarray(total + lost)

    @cached_property
    def _breaches(self) -> Breaches:
        return Aliasing.of(self.statistics).breaches(self.matrix)

    @cached_property
    def _combinations(self) -> Combinations:
        return Combinations.of(self.statistics.solution, self.statistics.basis, self.layers)

    def _errors(self, lengths: Floats, shares: Floats, estimable: NDArray[np.bool_]) -> Floats:
        """``shares`` are the variances over the classical ones."""
        floor = 1e-15 * max(np.abs(self.statistics.relative_meat).max(initial=0.0), 1e-7)
        defined = estimable & ((shares > floor) | (lengths == 0))
        return self.statistics.noise * lengths * np.sqrt(np.where(defined, np.abs(shares), np.nan))


def coefficients_test(
    statistics: Statistics, columns: Sequence[int], *, errors_of: Statistics | None = None
) -> FTest:
    """The test that these coefficients are all 0, which is the test of the model without their columns."""
    columns = list(columns)
    if not columns:
        return NO_TEST
    robust, untied = statistics.covariance.robust, not Aliasing.of(statistics).relations[:, columns].any()
    if (
        untied
        and not (robust and len(columns) > 1)
        and (plain := coefficient_scores(statistics.solution, columns))
    ):
        scores = (
            statistics.t_value[columns] * statistics.noise if robust and statistics.noise else plain.values
        )
        return _f_test(errors_of or statistics, plain.values, scores)
    return Hypothesis.zero(statistics, columns).test(errors_of=errors_of)


def log_generalised_variance(statistics: Statistics, columns: list[int]) -> float:
    """The log determinant of these estimable columns' block of the inverse of X'WX."""
    if plain := coefficient_scores(statistics.solution, columns):
        return 2 * plain.log_volume
    found = Hypothesis.zero(statistics, columns)._combinations.orthonormal()
    return math.nan if found is None else 2 * found.log_volume


def _f_test(statistics: Statistics, effects: Floats, scores: Floats) -> FTest:
    df, length = len(effects), math.hypot(*effects.tolist())
    with np.errstate(all="ignore"):
        f = float((np.float64(math.hypot(*scores.tolist())) / statistics.noise) ** 2 / df)
    p_value = tails.f_upper(f, df, statistics.df_inference or math.nan)
    return FTest(df, length * length, length * length / df, f, p_value)


def _whitened(scores: Floats, covariance: Floats) -> Floats:
    """Each score less what the earlier ones predict of it, over its spread. NaN for a singular covariance."""
    if np.isfinite(covariance).all():
        variances = np.linalg.eigvalsh(covariance)
        if variances[0] > SINGULAR * max(variances[-1], 1e-9):
            return np.asarray(np.linalg.solve(np.linalg.cholesky(covariance), scores), float)
    return scores * math.nan


def _product_without_noise(left: Floats, right: Floats) -> Floats:
    """An entry that is only the rounding of terms that cancel is 0."""
    product = left @ right
    return np.where(np.abs(product) > 1e-14 * (np.abs(left) @ np.abs(right)), product, 0.0)


def _unit_rows(matrix: Floats) -> tuple[Floats, Floats]:
    """The rows at length 1, and their lengths, which may be too great to square."""
    lengths = np.hypot.reduce(matrix, axis=1, initial=0.0)
    return matrix / np.where(lengths > 0, lengths, 1.0)[:, None], lengths
