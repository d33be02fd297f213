"""Counts, sums of squares, and the measures of fit that follow from them."""

import math
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from lmcheck.core.design import Covariance
from lmcheck.exact.effects.absorbed import Absorbed
from lmcheck.exact.gram import Gram
from lmcheck.exact.rationals import logarithm, quotient, root, to_float
from lmcheck.exact.rows import Rows
from lmcheck.exact.solution import Solution
from lmcheck.manual import floors
from lmcheck.manual.catalogue import statistic


@dataclass(frozen=True, eq=False, repr=False)
class Variation:
    solution: Solution
    rows: Rows | None  # None when only the cross-products were kept
    intercept: bool
    covariance: Covariance
    tol: float
    absorbed: Absorbed | None = None  # then ``solution`` is for what the effects leave of the data

    @property
    def estimable(self) -> list[int]:
        """The columns that have an estimate."""
        return self.solution.columns

    @property
    def raw_gram(self) -> Gram:
        """The cross-products of the data, before any effects are absorbed."""
        return self.absorbed.raw if self.absorbed else self.solution.gram

    @cached_property
    def intercept_column(self) -> int | None:
        """The estimable column that holds one value throughout, in a model with an intercept."""
        constants = self.solution.gram.constant_columns() if self.intercept else []
        return next((column for column in constants if column in self.solution.columns), None)

    @statistic("observations", "n", kind="count")
    def n(self) -> int:
        """The number of rows in the fit. Rows of weight 0 do not count."""
        return self.solution.gram.n

    @statistic("rank", "r", kind="count")
    def rank(self) -> int:
        """The number of coefficients that can be estimated, with the intercept or any absorbed effects."""
        return len(self.estimable) + (self.absorbed.rank if self.absorbed else 0)

    @statistic("residual df", r"\nu", "n - rank", kind="count")
    def df_residual(self) -> int:
        """The rows that are left to estimate the error variance once each coefficient has used one."""
        return self.n - self.rank

    @statistic("model df", "q", "rank - intercept", kind="count")
    def df_model(self) -> int:
        """The number of coefficients that the model has and the null model lacks."""
        return len(self.estimable) if self.absorbed else self.rank - self.intercept

    @cached_property
    def exact_total_ss(self) -> fmpq:
        return self.raw_gram.sum_of_squares(self.raw_gram.response, centred=self.intercept)

    @cached_property
    def _model_ss(self) -> fmpq:
        if self.absorbed:
            total = self.exact_total_ss
            if self.solution.residual_ss > total * fmpq(15, 16):  # their difference needs more of its digits
                total = self.raw_gram.exact_ss(self.raw_gram.response, centred=self.intercept)
            return max(self.solution.explained(total), fmpq())
        return self.solution.explained_variation(centred=self.intercept)

    @cached_property
    def _within_ss(self) -> fmpq:
        gram = self.solution.gram
        return gram.entry(gram.response, gram.response) if self.absorbed else self.exact_total_ss

    @cached_property
    def _tested_ss(self) -> fmpq:
        """What the coefficients under the F test explain."""
        return self.solution.explained(self._within_ss) if self.absorbed else self._model_ss

    @statistic("total sum of squares", r"\mathrm{TSS}")
    def total_ss(self) -> float:
        """The weighted squared error of the null model: about the mean with an intercept, else about 0."""
        return to_float(self.exact_total_ss)

    @statistic("residual sum of squares", r"\mathrm{RSS}")
    def residual_ss(self) -> float:
        """The weighted sum of squared residuals, which least squares makes as small as it can be."""
        return to_float(self.solution.residual_ss)

    @statistic("model sum of squares", r"\mathrm{MSS}", "total_ss - residual_ss", floor=floors.error_variance)
    def model_ss(self) -> float:
        """How much less squared error the model has than the null model."""
        return to_float(self._model_ss)

    @statistic("residual mean square", r"\hat\sigma^2", "residual_ss / df_residual")
    def residual_ms(self) -> float:
        """The estimated variance of the errors."""
        return to_float(self.solution.residual_ss / self.df_residual) if self.df_residual else math.nan

    @statistic("total df", r"\nu_T", "n - intercept", kind="count")
    def df_total(self) -> int:
        """The degrees of freedom of the null model's residuals."""
        return self.n - self.intercept

    @statistic("model mean square", r"\mathrm{MSM}", "model_ss / df_model", floor=floors.error_variance)
    def model_ms(self) -> float:
        """The squared error that the model removes for each coefficient that the null model lacks."""
        return self.model_ss / self.df_model if self.df_model else math.nan

    @statistic("total mean square", r"\mathrm{MST}", "total_ss / df_total")
    def total_ms(self) -> float:
        """The variance of the errors, as the null model estimates it."""
        return self.total_ss / self.df_total if self.df_total else math.nan

    @statistic("multiple R", "R", "sqrt(r_squared)")
    def multiple_r(self) -> float:
        """The root of R²: with an intercept, the correlation of the response with its fitted values."""
        return math.sqrt(self.r_squared)

    @statistic("residual standard error", r"\hat\sigma", "sqrt(residual_ss / df_residual)")
    def sigma(self) -> float:
        """The estimated standard deviation of the errors (with weights, of a row of weight 1)."""
        return root(self.solution.residual_ss / self.df_residual) if self.df_residual else math.nan

    @statistic("R²", "R^2", "1 - residual_ss / total_ss", floor=floors.chance_r_squared)
    def r_squared(self) -> float:
        """The share of the null model's squared error that the model removes."""
        return quotient(self._model_ss, self.exact_total_ss)

    @statistic(
        "adjusted R²",
        r"\bar R^2",
        "1 - (1 - r_squared) * (n - intercept) / df_residual",
        floor=floors.chance_r_squared,
    )
    def adj_r_squared(self) -> float:
        """R² less a penalty for each coefficient: the share of the null model's variance removed."""
        expected_by_chance = self.exact_total_ss * (self.rank - self.intercept)
        gain = self._model_ss * (self.n - self.intercept) - expected_by_chance
        return quotient(gain, self.exact_total_ss * self.df_residual) if self.df_residual else math.nan

    @statistic("penalty of adjusted R²", r"R^2 - \bar R^2", "(1 - r_squared) * df_model / df_residual")
    def r_squared_penalty(self) -> float:
        """What adjusted R² takes off R² for the coefficients that the null model lacks."""
        if not self.df_residual:
            return math.nan
        expected_by_chance = self.solution.residual_ss * (self.rank - self.intercept)
        return quotient(expected_by_chance, self.exact_total_ss * self.df_residual)

    @statistic("within sum of squares", r"\mathrm{WSS}")
    def within_ss(self) -> float:
        """The weighted squared error that absorbed effects alone leave. With none, it is the total."""
        return to_float(self._within_ss)

    @statistic("within R²", "R^2_w", "1 - residual_ss / within_ss", floor=floors.chance_r_squared)
    def within_r_squared(self) -> float:
        """The share of the squared error left by any absorbed effects that the predictors remove."""
        return quotient(self._tested_ss, self._within_ss)

    @statistic(
        "adjusted within R²",
        r"\bar R^2_w",
        "1 - (1 - within_r_squared) * (df_residual + df_model) / df_residual",
        floor=floors.chance_r_squared,
    )
    def adj_within_r_squared(self) -> float:
        """Within R² less a penalty for each predictor."""
        gain = self._tested_ss * (self.df_residual + self.df_model) - self._within_ss * self.df_model
        return quotient(gain, self._within_ss * self.df_residual) if self.df_residual else math.nan

    @statistic("sum of log weights", r"\textstyle\sum \ln w_i")
    def log_weights(self) -> float:
        """The sum of the logarithms of the positive weights; 0 without weights."""
        return self.solution.gram.log_weights

    @statistic(
        "log-likelihood",
        r"\ell",
        "log_weights / 2 - n / 2 * (log(2 * pi * residual_ss / n) + 1)",
        floor=floors.likelihood_spread,
    )
    def log_likelihood(self) -> float:
        """The log density of the response under normal errors, at the best-fitting parameters."""
        log_variance = logarithm(self.solution.residual_ss / self.n)
        return self.log_weights / 2 - self.n / 2 * (math.log(2 * math.pi) + log_variance + 1)

    @statistic("AIC", r"\mathrm{AIC}", "-2 * log_likelihood + 2 * (rank + 1)", floor=floors.likelihood_spread)
    def aic(self) -> float:
        """Misfit plus 2 for each parameter, the error variance included. Lower is better."""
        return -2 * self.log_likelihood + 2 * (self.rank + 1)

    @statistic(
        "BIC", r"\mathrm{BIC}", "-2 * log_likelihood + log(n) * (rank + 1)", floor=floors.likelihood_spread
    )
    def bic(self) -> float:
        """Misfit plus log n for each parameter, the error variance included. Lower is better."""
        return -2 * self.log_likelihood + math.log(self.n) * (self.rank + 1)
