"""The tests and intervals of the estimates, under the classical or a robust covariance."""

import math
from numbers import Real
from typing import NamedTuple

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.errors import InputError
from lmcheck.exact.rationals import quotient
from lmcheck.manual import floors, tails
from lmcheck.manual.catalogue import statistic
from lmcheck.manual.estimates import NO_VARIANCE, Estimates
from lmcheck.manual.sandwich import cluster_count

SINGULAR = 1e-13  # the share of the largest robust variance below which another is 0 but for rounding


class TTest(NamedTuple):
    t_value: float
    df: float
    p_value: float


class Inference(Estimates):
    @statistic("df of the tests", r"\nu", kind="count")
    def df_inference(self) -> int:
        """The df of the t and F tests: the residual df, or with clusters one less than their number."""
        covariance = self.covariance
        if covariance.df is not None:
            return covariance.df
        if covariance.kind != "cluster" or not covariance.cluster_df:
            return max(self.df_counted, 0)
        return min(cluster_count(groups, self.given_rows.weights) for groups in covariance.groups) - 1

    @property
    def t_df(self) -> float:
        """Infinite where the tests use the normal distribution."""
        if not self.covariance.use_t:
            return math.inf
        return self.df_inference or math.nan

    @statistic("t", "t_j", "estimate / std_error", per="term", floor=floors.unit)
    def t_value(self) -> Floats:
        """How many standard errors each estimate is from 0."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.estimate / self.std_error

    @statistic("p", "p_j", "2 * t_upper(abs(t_value), df_inference)", per="term", kind="probability")
    def p_value(self) -> Floats:
        """The chance of a t at least this far from 0, either way, if the coefficient were 0."""
        return tails.t_two_sided(self.t_value, self.t_df)

    @statistic("log p", r"\ln p_j", "log(p_value)", per="term", floor=floors.unit)
    def log_p_value(self) -> Floats:
        """The natural logarithm of each p-value, right even where the p-value underflows."""
        return np.array([tails.log_t_two_sided(t, self.t_df) for t in self.t_value.tolist()])

    def t_test(self, column: int, value: float = 0.0, alternative: str = "two-sided") -> TTest:
        """Test one coefficient against any value."""
        return self.t_test_of(self.estimate[column] - value, self.std_error[column], alternative)

    def t_test_of(self, distance: float, std_error: float, alternative: str = "two-sided") -> TTest:
        """Test any estimate, given how far it is from the value in question."""
        signs = {"two-sided": 0, "greater": 1, "less": -1}
        if alternative not in signs:
            raise InputError(f"alternative is {alternative!r}. Use 'two-sided', 'greater' or 'less'.")
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.float64(distance) / std_error
        sign = signs[alternative]
        p = tails.t_upper(sign * t, self.t_df) if sign else tails.t_two_sided(t, self.t_df)
        return TTest(float(t), self.t_df, float(p))

    def critical_value(self, level: float = 0.95) -> float:
        """The multiple of a standard error that an interval reaches either side of its centre."""
        if not (isinstance(level, Real) and 0 < level < 1):
            raise InputError(f"level is {level!r}. Give a share between 0 and 1, such as 0.95.")
        return tails.t_quantile_upper((1 - level) / 2, self.t_df)

    def interval(self, level: float = 0.95) -> Floats:
        """Confidence limits: one row for each column, lower then upper."""
        return self.limits(self.estimate, self.std_error, level)

    def limits(self, centre: Floats, std_error: Floats, level: float = 0.95) -> Floats:
        """Confidence limits for any estimates with these standard errors."""
        reach = self.critical_value(level) * std_error
        return np.array([centre - reach, centre + reach]).T

    @statistic("95% critical value", r"t^{*}", "t_quantile_upper(0.025, df_inference)")
    def t_critical(self) -> float:
        """The t that leaves 2.5% in each tail."""
        return self.critical_value()

    @statistic(
        "lower 95% limit",
        r"L_j",
        "estimate - t_critical * std_error",
        per="term",
        floor=floors.standard_error,
    )
    def conf_low(self) -> Floats:
        """The lower end of an interval that covers the coefficient in 95% of repeated samples."""
        return self.estimate - self.t_critical * self.std_error

    @statistic(
        "upper 95% limit",
        r"U_j",
        "estimate + t_critical * std_error",
        per="term",
        floor=floors.standard_error,
    )
    def conf_high(self) -> Floats:
        """The upper end of an interval that covers the coefficient in 95% of repeated samples."""
        return self.estimate + self.t_critical * self.std_error

    @statistic("F", "F", "(model_ss / df_model) / (residual_ss / df_residual)", floor=floors.unit)
    def f_statistic(self) -> float:
        """The error removed per coefficient over the error left per residual df: null against full."""
        if self.df_model <= 0 or math.isnan(self.noise):
            return math.nan
        if not self.covariance.robust or self.noise == 0:
            return quotient(self._tested_ss * self.df_counted, self.solution.residual_ss * self.df_model)
        return self._wald() / self.df_model

    def _wald(self) -> float:
        """The Wald statistic for every coefficient but the intercept; NaN if its covariance is singular."""
        skip = int(self.intercept and not self.absorbed)
        covariance = self.relative_meat[skip:, skip:]
        if (skip and self.intercept_column is None) or not np.isfinite(covariance).all():
            return math.nan
        wald, least = _squared_distance(self.basis.effects(self.noise, centred=bool(skip))[skip:], covariance)
        if self.least_complement < 1 and np.isfinite(t := self.t_value[self.basis.columns[skip:]]).all():
            # The covariance of the estimates themselves is then often the better conditioned.
            covariance = self._relative_covariance[skip:, skip:]
            errors = np.sqrt(covariance.diagonal())
            other, other_least = _squared_distance(t, covariance / errors / errors[:, None])
            return other if other_least * np.abs(self.relative_meat).max() > least else wald
        return wald

    @statistic("Wald statistic", r"\mathrm{Wald}", "f_statistic * df_model")
    def wald_statistic(self) -> float:
        """The squared distance from 0 of the estimates that the null model lacks, in their own covariance."""
        return self.f_statistic * self.df_model

    @statistic("p of F", "p_F", "f_upper(f_statistic, df_model, df_inference)", kind="probability")
    def f_p_value(self) -> float:
        """The chance of an F this large if every coefficient that the null model lacks were 0."""
        return tails.f_upper(self.f_statistic, self.df_model, self.df_inference or math.nan)

    @statistic("log p of F", r"\ln p_F", "log(f_p_value)", floor=floors.unit)
    def log_f_p_value(self) -> float:
        """The natural logarithm of the p-value of F, right even where the p-value underflows."""
        return tails.log_f_upper(self.f_statistic, self.df_model, self.df_inference or math.nan)


def _squared_distance(values: Floats, covariance: Floats) -> tuple[float, float]:
    """v' C⁻¹ v, and the least variance of C, which says how well that is known."""
    variances, directions = np.linalg.eigh(covariance)
    sizes = np.abs(variances)
    if not sizes.min() > max(SINGULAR * sizes.max(), NO_VARIANCE):
        return math.nan, 0.0
    distance = float((values @ directions) ** 2 @ (1 / variances))
    return distance if distance >= 0 else math.nan, float(sizes.min())
