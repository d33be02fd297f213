"""Where a library is right by its own conventions, and R or Stata would show other numbers."""

from dataclasses import replace

import numpy as np

from lmcheck.claims.claimed import Case
from lmcheck.claims.refit import Refit
from lmcheck.core.design import FIXEST, USUAL
from lmcheck.core.findings import Finding, note
from lmcheck.core.text import counted, number
from lmcheck.manual import Statistics
from lmcheck.sources.any_library.claims import centred_r_squared
from lmcheck.sources.any_library.data import FittedData, nominal_effects


def _as_in_r(case: Case) -> Refit:
    return case.claimed.shown or case.refit


def centred_without_intercept(case: Case) -> list[Finding]:
    statistics = case.statistics
    if statistics.spans_constant:
        return []
    message = (
        f"The model has no intercept, and its R² ({number(centred_r_squared(case.refit))}) still compares "
        f"it with the mean. R's lm and Stata compare it with 0, for an R² of {number(statistics.r_squared)}."
    )
    return [Finding("intercept", "note", message)]


def overcounted_effects(case: Case, data: FittedData) -> list[Finding]:
    absorbed, nominal = _as_in_r(case).statistics.absorbed, nominal_effects(data.absorbed)
    if absorbed is None or absorbed.rank == nominal:
        return []
    return [
        note(
            f"{case.claimed.source} counts {nominal:,} effects, and only {absorbed.rank:,} are free, since "
            "the others determine the rest, as when factors are nested. R's lm would have "
            f"{nominal - absorbed.rank:,} more residual df."
        )
    ]


def kept_singletons(case: Case, data: FittedData) -> list[Finding]:
    alone = [np.bincount(factor.codes)[factor.codes] == 1 for factor in data.absorbed]
    if not (count := int(np.any(alone, axis=0).sum())):
        return []
    return [
        note(
            f"The fit keeps {counted(count, 'row')} that an effect fits exactly, being alone in its level. "
            "R's fixest and Stata's reghdfe drop such rows, which changes n, and can change robust errors."
        )
    ]


def usual_errors(case: Case) -> list[Finding]:
    """The same kind of errors, with the small-sample factor and the tests that R and Stata give them."""
    refit = _as_in_r(case)
    own, kind = refit.statistics, refit.statistics.covariance.kind
    if kind == "HAC" or not (own.estimable and case.claimed.conventions.covariances):
        return []
    as_in_fixest = own.absorbed is not None or kind == "cluster"  # R's coeftest would test on n - k df
    adjustment = (FIXEST if as_in_fixest else USUAL)._replace(
        observations=own.covariance.adjustment.observations
    )
    covariance = replace(
        own.covariance, use_t=True, corrected=kind == "cluster", adjustment=adjustment, df=None
    )
    usual, column = own.under(covariance=covariance), own.estimable[-1]
    if _same_tests(own, usual, column) or np.isnan(usual.std_error[column]):
        return []
    programs = "R's fixest" if as_in_fixest else "R's lm and sandwich, and Stata,"
    tests = f"{own.df_inference:,} df" if own.covariance.use_t else "a z test"
    message = (
        f"{programs} would make up for a small sample differently, and on these rows give "
        f"`{refit.names[column]}` a standard error of {number(usual.std_error[column], 6)} and a t test on "
        f"{usual.df_inference:,} df, and here it has {number(own.std_error[column], 6)} and {tests}."
    )
    return [note(message)]


def _same_tests(own: Statistics, usual: Statistics, column: int) -> bool:
    same_errors = np.isclose(own.std_error[column], usual.std_error[column], rtol=1e-9, atol=0)
    return bool(same_errors) and own.covariance.use_t and own.df_inference == usual.df_inference
