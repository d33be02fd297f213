"""The right value of each number that a program defines unlike the catalogue, or that is not in it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lmcheck.claims.claim import AMOUNT, CHANCE, COUNT, Stated
from lmcheck.claims.refit import Refit
from lmcheck.claims.term_names import is_intercept
from lmcheck.core.design import CLASSICAL
from lmcheck.exact.rows import Rows
from lmcheck.manual import CATALOGUE, Statistics, panels, reported

Definition = Callable[[Refit], Any]


class Meaning(NamedTuple):
    statistic: str  # the entry of the catalogue whose shape and tolerance it has
    definition: Definition | None = None
    name: str | None = None  # of its check, if not its role
    choices: Sequence[Definition] = ()  # in place of a definition, where the output does not show which


def of_statistics(function: Callable[[Any], Any]) -> Definition:
    return lambda refit: function(refit.statistics)


def _with_rows(function: Callable[[Any], Any]) -> Definition:
    return lambda refit: None if refit.statistics.rows is None else function(refit.statistics)


def _of_effects(function: Callable[[Statistics, Rows], Any], most: float = math.inf) -> Definition:
    """For a model with absorbed factors, and no more of them than ``most``."""

    def value(refit: Refit) -> Any:
        rows = refit.statistics.rows
        return function(refit.statistics, rows) if rows and 0 < len(rows.absorbed) <= most else None

    return value


def _of_panel(name: str) -> Definition:
    return _of_effects(lambda statistics, rows: getattr(panels.Panel(statistics, rows), name), most=1)


def _of_effects_test(name: str) -> Definition:
    return _of_effects(lambda statistics, rows: getattr(panels.effects_test(statistics, rows), name))


def _clusters(refit: Refit) -> int | None:
    groups = refit.statistics.covariance.groups
    return min(len(np.unique(way)) for way in groups) if groups else None


def _per_row(definition: Definition) -> Definition:
    return lambda refit: definition(refit) / refit.statistics.n


_CLASSICAL_F = of_statistics(lambda s: s.under(covariance=CLASSICAL).f_statistic)
_CLASSICAL_P = of_statistics(lambda s: s.under(covariance=CLASSICAL).f_p_value)
_AIC = of_statistics(lambda s: reported.criterion(s, 2))
_BIC = of_statistics(lambda s: reported.criterion(s, math.log(s.n)))
_HANNAN_QUINN = of_statistics(lambda s: reported.criterion(s, 2 * math.log(math.log(max(s.n, 2)))))

MEANINGS = {
    "aliased": Meaning("rank", of_statistics(lambda s: s.aliased.sum())),
    "n_read": Meaning(COUNT, lambda refit: refit.design.n_given - refit.design.n_excluded),
    "n_missing": Meaning(COUNT, lambda refit: refit.design.n_missing),
    "n_singletons": Meaning(COUNT, lambda refit: refit.design.n_singletons),
    "n_weightless": Meaning(COUNT, lambda refit: refit.design.n_weightless),
    "n_clusters": Meaning("df_inference", _clusters),
    "t_df": Meaning("df_inference"),
    "classical_f": Meaning(AMOUNT, _CLASSICAL_F),
    "classical_f_p_value": Meaning(CHANCE, _CLASSICAL_P),
    "hannan_quinn": Meaning("aic", _HANNAN_QUINN),
    "uncorrected_ss": Meaning("total_ss", of_statistics(lambda s: s.response_length**2)),
    "response_mean": Meaning(AMOUNT, of_statistics(reported.response_mean)),
    "response_sd": Meaning(AMOUNT, of_statistics(reported.response_sd)),
    "coefficient_of_variation": Meaning(AMOUNT, of_statistics(reported.coefficient_of_variation)),
    "press": Meaning("residual_ss", _with_rows(reported.press)),
    "predicted_r_squared": Meaning("r_squared", _with_rows(lambda s: 1 - reported.press(s) / s.total_ss)),
    "between_r_squared": Meaning("r_squared", _of_panel("between_r_squared")),
    "overall_r_squared": Meaning("r_squared", _of_panel("overall_r_squared")),
    "effects_sd": Meaning(AMOUNT, _of_panel("effects_sd")),
    "effects_share": Meaning("r_squared", _of_panel("effects_share")),
    "effects_correlation": Meaning(AMOUNT, _of_panel("effects_correlation")),
    "n_groups": Meaning(COUNT, _of_panel("n_groups")),
    "least_group_size": Meaning(COUNT, _of_panel("least_group_size")),
    "mean_group_size": Meaning(AMOUNT, _of_panel("mean_group_size")),
    "greatest_group_size": Meaning(COUNT, _of_panel("greatest_group_size")),
    "df_effects": Meaning("df_model", _of_effects_test("df")),
    "effects_f": Meaning(AMOUNT, _of_effects_test("f_statistic")),
    "effects_p": Meaning(CHANCE, _of_effects_test("p_value")),
    # One for each coefficient. SAS shows the intercept's inflation as 0.
    "absolute_t": Meaning("t_value", of_statistics(lambda s: np.abs(s.t_value))),
    "variance_inflation": Meaning(
        "variance_inflation", of_statistics(lambda s: np.nan_to_num(s.variance_inflation))
    ),
    "tolerance": Meaning("variance_inflation", of_statistics(reported.tolerance)),
    "zero_order_correlation": Meaning(
        "standardised_estimate", of_statistics(reported.zero_order_correlation)
    ),
    "partial_correlation": Meaning("standardised_estimate", of_statistics(reported.partial_correlation)),
    "part_correlation": Meaning("standardised_estimate", of_statistics(reported.part_correlation)),
    "sequential_ss": Meaning("variance_inflation", of_statistics(reported.sequential_ss)),
    "partial_ss": Meaning("variance_inflation", of_statistics(reported.partial_ss)),
    "parameter_df": Meaning("aliased", of_statistics(lambda s: 1.0 * ~s.aliased)),
    "row_df": Meaning("t_value", of_statistics(lambda s: np.where(s.aliased, np.nan, s.df_inference))),
}

# For programs whose F is robust if their errors are, and for those whose F is classical even so.
WALD_F = {name: Meaning(name) for name in ("f_statistic", "f_p_value")}
CLASSICAL_F = {
    "f_statistic": MEANINGS["classical_f"]._replace(name="classical_f"),
    "f_p_value": MEANINGS["classical_f_p_value"]._replace(name="classical_f_p_value"),
}
# For programs that do not count the error variance as a parameter.
CRITERIA_OF_COEFFICIENTS = {"aic": Meaning("aic", _AIC), "bic": Meaning("bic", _BIC)}
CRITERIA_PER_ROW = {
    name: Meaning(AMOUNT, _per_row(definition), f"{name}_per_row")
    for name, definition in (("aic", _AIC), ("bic", _BIC), ("hannan_quinn", _HANNAN_QUINN))
}
RMSE_OVER_N = {"rmse": Meaning(AMOUNT, of_statistics(reported.root_mean_square), "rmse")}

# Where the program is not known, its number may be any of these.
CHOICES: dict[str, Sequence[Definition]] = {
    "f_statistic": (of_statistics(lambda s: s.f_statistic), _CLASSICAL_F),
    "f_p_value": (of_statistics(lambda s: s.f_p_value), _CLASSICAL_P),
    "adj_within_r_squared": (
        of_statistics(lambda s: s.adj_within_r_squared),
        of_statistics(
            lambda s: 1 - (1 - s.within_r_squared) * s.df_total / (s.df_residual or math.nan)
        ),  # estimatr's
    ),
    "aic": (of_statistics(lambda s: s.aic), _AIC),
    "bic": (of_statistics(lambda s: s.bic), _BIC),
    "rmse": (
        of_statistics(lambda s: s.sigma),
        of_statistics(reported.root_mean_square),
        _with_rows(reported.unweighted_root_mean_square),
    ),
    "df_or_rank": (of_statistics(lambda s: s.df_model), of_statistics(lambda s: s.rank)),
    "mse": (
        of_statistics(lambda s: s.residual_ms),
        of_statistics(lambda s: reported.root_mean_square(s) ** 2),
    ),
}
# The statistic whose tolerance each has.
HELD_AS = {"rmse": "sigma", "mse": "residual_ms", "df_or_rank": "df_model"}

# What a model adds to the one before it: the statistic whose tolerance each has, and its field of the test.
OF_STEP = {
    "r_squared_change": ("r_squared", "sum_of_squares"),
    "f_change": (AMOUNT, "f_statistic"),
    "f_change_p_value": (CHANCE, "p_value"),
    "df_change": ("df_model", "df"),
}


def meaning_of(role: str | None) -> Meaning | None:
    if role in MEANINGS:
        return MEANINGS[role]._replace(name=MEANINGS[role].name or role)
    return Meaning(role) if role and role in CATALOGUE else None


def either(stated: Stated, definitions: Sequence[Definition]) -> Definition:
    """Whichever definition comes nearest to what was printed."""

    def nearest(refit: Refit) -> float | None:
        values = (value for definition in definitions if (value := definition(refit)) is not None)
        return min(values, key=lambda value: max(stated.low - value, value - stated.high), default=None)

    return nearest


def limit(level: float, role: str, *, normal: bool = False) -> Definition:
    def limits(refit: Refit) -> Any:
        statistics = refit.statistics
        if normal:
            statistics = statistics.tested_as(replace(statistics.covariance, use_t=False))
        return statistics.interval(level)[:, int(role == "conf_high")]

    return limits


def of_constant(role: str, level: float) -> Definition:
    """Stata's ``_cons`` beside absorbed effects."""

    def value(absorbing: Statistics, rows: Rows) -> float:
        statistics = panels.with_mean_effect(absorbing, rows)
        if role in ("conf_low", "conf_high"):
            return float(statistics.interval(level)[0, int(role == "conf_high")])
        return float(getattr(statistics, role)[0])

    return _of_effects(value)


def of_step(role: str, earlier: Sequence[str]) -> Meaning:
    """SPSS's change statistics, from the model with the ``earlier`` terms."""
    statistic, field = OF_STEP[role]
    before = {name.casefold() for name in earlier if not is_intercept(name)}

    def value(refit: Refit) -> float | None:
        statistics, names = refit.statistics, [name.strip("`").casefold() for name in refit.names]
        if not before <= set(names):  # a step that removes a term
            return None
        added = [j for j, name in enumerate(names) if name not in before and not is_intercept(name)]
        (test,) = statistics.sequential([added])
        return float(getattr(test, field)) / (statistics.total_ss if field == "sum_of_squares" else 1)

    return Meaning(statistic, value, role)


def of_factor(role: str, label: str) -> Definition:
    """The clusters of one way; or the levels of an absorbed factor, and how many of them reghdfe counts."""

    def value(refit: Refit) -> int | None:
        if role == "n_clusters":
            covariance = refit.statistics.covariance
            ways = dict(zip(covariance.by, covariance.groups, strict=False))
            if label in ways:
                return len(np.unique(ways[label]))
            return _clusters(refit) if len(covariance.groups) == 1 else None
        labels = [factor.label.strip("`").casefold() for factor in refit.design.absorbed]
        if label.casefold() not in labels:
            return None
        place = labels.index(label.casefold())
        size = refit.design.absorbed[place].size
        if role == "n_levels":
            return size
        if (redundant := _of_effects(panels.redundant_levels)(refit)) is None:
            return None
        return int(redundant[place] if role == "n_redundant" else size - redundant[place])

    return value
