"""Causes that lie in the model itself: no residuals, or a covariance that is singular."""

import math

import numpy as np

from lmcheck.claims.claim import F_TEST, FROM_COVARIANCE, FROM_RESIDUALS
from lmcheck.claims.claimed import Case
from lmcheck.core.design import Codes
from lmcheck.core.findings import Finding
from lmcheck.core.text import counted, number, quoted, rows_named
from lmcheck.manual import Statistics
from lmcheck.manual.conditioning import fits_perfectly
from lmcheck.manual.sandwich import cluster_count

_TESTS = ("std_error", "t_value", "p_value")
_ROUNDING = 1e-12  # of an estimate, as a share of the size that the response lets it have
_NEARLY_ONE = 1 - 1e-10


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
        response = case.refit.design.response_name
        cause = f"`{response}` does not vary beyond its last few digits, so R² means nothing"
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
    fault = "has a negative variance" if _has_negative_variance(statistics) else "is singular"
    message = f"The {covariance.description} covariance {fault}, so it gives {what}; any claimed is noise."
    explains = [
        place for place in case.wrong_among(FROM_COVARIANCE) if math.isnan(case.checks[place].recomputed)
    ]
    if explains == case.wrong and not undefined and all(c.status != "unchecked" for c in case.checks):
        message += " The other numbers agree."
    return case.error("degenerate-covariance", f"{message} {_why_singular(case)}", explains)


def _why_singular(case: Case) -> str:
    if case.statistics.covariance.kind == "cluster":
        return _why_clusters_fail(case)
    if len(rows := (case.statistics.leverage_complement == 0).nonzero()[0]):
        return (
            f"The model fits {rows_named(case.refit.design.rows[rows])} exactly (leverage 1), as it does a "
            "level with one row. Drop or pool such rows."
        )
    return "Some coefficients rest only on rows whose residuals are 0. Pool or drop those levels."


def _why_clusters_fail(case: Case) -> str:
    statistics = case.statistics
    ways, rows = statistics.covariance.groups, statistics.within_rows
    fewest = min(cluster_count(way, rows.weights) for way in ways)
    if fewest == 1:
        return "There is only one cluster. Cluster by something that divides the rows."
    fitted_alone = [(way, _clusters_fitted_alone(statistics, way)) for way in ways]
    if any(len(alone) == cluster_count(way, rows.weights) for way, alone in fitted_alone):
        return (
            "The model has a coefficient for each cluster, as dummies for the clusters give it, and "
            "residuals cancel along those. Absorb the dummies, as in `y ~ x | firm`, or cluster at a wider "
            "level."
        )
    if _has_negative_variance(statistics):
        return (
            "A two-way covariance is a sum of two less a third, which can come out negative. Cluster one "
            "way, or use fewer coefficients."
        )
    if (
        len(ways) == 1
        and fewest <= statistics.df_model
        and not np.isnan(statistics.std_error[statistics.estimable]).any()
    ):
        return (
            f"{fewest:,} clusters can test at most {counted(fewest - 1, 'coefficient')} together, and the F "
            f"test has {statistics.df_model:,}. Use more clusters, or test fewer coefficients at a time."
        )
    for way, alone in fitted_alone:
        if alone:
            firsts = case.refit.design.rows[[int(np.argmax(way == cluster)) for cluster in alone]]
            return (
                f"Some coefficients rest on a single cluster ({'that' if len(alone) == 1 else 'those'} of "
                f"{rows_named(firsts)}), as when only one is treated. Its residuals then cancel, so their "
                "errors leave out its own noise. Use randomisation inference, or get more such clusters."
            )
    return (
        "For some combination of the coefficients, the residuals cancel in every cluster. Use other clusters."
    )


def _has_negative_variance(statistics: Statistics) -> bool:
    meat = statistics.relative_meat
    if len(statistics.covariance.groups) < 2 or not np.isfinite(meat).all():
        return False
    variances = np.linalg.eigvalsh(meat)
    return bool(variances[0] < -_ROUNDING * variances[-1])


def _clusters_fitted_alone(statistics: Statistics, way: Codes) -> list[int]:
    """Those outside which some combination of the columns is 0: a cluster's leverage is then 1."""
    rows = statistics.within_rows
    X = rows.X[:, statistics.estimable]
    basis = np.linalg.qr(X if rows.weights is None else X * np.sqrt(rows.weights)[:, None])[0]
    totals = np.bincount(way, np.einsum("ij,ij->i", basis, basis))
    candidates = np.flatnonzero(totals > _NEARLY_ONE).tolist()
    return [cluster for cluster in candidates if np.linalg.norm(basis[way == cluster], 2) > _NEARLY_ONE]
