"""Causes that lie in the model itself: no residuals, or a covariance that is singular."""

import math

import numpy as np

from lmcheck.claims.claim import F_TEST, FROM_COVARIANCE, FROM_RESIDUALS
from lmcheck.claims.claimed import Case
from lmcheck.core.findings import Finding
from lmcheck.core.text import number, quoted, rows_named
from lmcheck.manual.conditioning import fits_perfectly

_TESTS = ("std_error", "t_value", "p_value")
_ROUNDING = 1e-12  # of an estimate, as a share of the size that the response lets it have


def perfect_fit(case: Case) -> list[Finding]:
    statistics = case.statistics
    if not statistics.df_residual:
        if not case.wrong_among((*_TESTS, "residual_ss")):
            return [Finding("perfect-fit", "note", "No residual df are left, so nothing can be tested.")]
        cause = f"The {statistics.rank} coefficients use up all {statistics.n} rows"
        remedy = "Fit fewer terms, or more rows."
    elif not (fits_perfectly(statistics) and (case.claims_any(*_TESTS) or case.wrong_among(FROM_COVARIANCE))):
        return []
    elif not statistics.r_squared >= 0.5:
        cause = f"`{case.refit.design.response_name}` does not vary beyond its rounding, so R² is undefined"
        remedy = "Check that it is the right column, and that a filter has not left a single value."
    else:
        response, sigma = case.refit.design.response_name, number(statistics.sigma, 2)
        cause = f"The model fits `{response}` exactly (residual standard error {sigma})"
        remedy = "Look for a predictor that the response was computed from."
    noise = "The standard errors, tests and likelihood are rounding noise, and should not be reported."
    explains = [place for place in case.wrong if _is_noise(case, place)]
    return case.error("perfect-fit", f"{cause}. {noise} {remedy}", explains)


def _is_noise(case: Case, place: int) -> bool:
    statistics, check, column = case.statistics, case.checks[place], case.origins[place].column
    if check.statistic == "estimate" and column is not None:  # one that should be 0
        size = statistics.response_length * statistics.unit_error[column]
        return bool(abs(check.claimed - check.recomputed) <= _ROUNDING * size)
    if "r_squared" in check.statistic:  # if the response does not vary
        return not check.recomputed > 1 - _ROUNDING
    return check.statistic in FROM_COVARIANCE | FROM_RESIDUALS | {"residual_ss"}


def degenerate_covariance(case: Case) -> list[Finding]:
    statistics, covariance = case.statistics, case.statistics.covariance
    if not covariance.robust or not statistics.sigma > 0:
        return []
    undefined = (np.isnan(statistics.std_error) & ~statistics.aliased).nonzero()[0].tolist()
    testable = statistics.df_model > 0 and (
        statistics.intercept_column is not None or not statistics.intercept or statistics.absorbed is not None
    )
    no_test = testable and case.claims_any(*F_TEST) and math.isnan(statistics.f_statistic)
    if not (no_test or (undefined and case.claims_any(*_TESTS))):
        return []
    names = case.refit.names
    what = f"no standard error for {quoted(names[j] for j in undefined)}" if undefined else "no F test"
    message = (
        f"The {covariance.description} covariance is singular, so it gives {what}; any claimed is noise."
    )
    explains = [
        place for place in case.wrong_among(FROM_COVARIANCE) if math.isnan(case.checks[place].recomputed)
    ]
    if explains == case.wrong and not undefined:
        message += " The other numbers agree."
    return case.error("degenerate-covariance", f"{message} {_why_singular(case)}", explains)


def _why_singular(case: Case) -> str:
    if case.statistics.covariance.kind == "cluster":
        return (
            "That happens when the model has dummies for the clusters, when there are no more clusters than "
            "coefficients, and when two-way variances come out negative. Use more clusters or fewer "
            "coefficients: dummies can be absorbed, as in `y ~ x | firm`."
        )
    if len(rows := (case.statistics.leverage_complement == 0).nonzero()[0]):
        return (
            f"The model fits {rows_named(case.refit.design.rows[rows])} exactly (leverage 1), as it does a "
            "level with one row. Drop or pool such rows."
        )
    return "Some coefficients rest only on rows whose residuals are 0. Pool or drop those levels."
