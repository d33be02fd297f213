"""Numbers that the data do not determine, which a program printed all the same.

A document that shows them is a true record of its fit. So they are left unchecked, and the rest is judged.
"""

import math
from collections.abc import Collection
from dataclasses import replace

from lmcheck.claims.claim import FROM_COVARIANCE
from lmcheck.claims.claimed import Case
from lmcheck.core.findings import note
from lmcheck.core.text import quoted
from lmcheck.manual.dependencies import shortest_estimate, tied_columns
from lmcheck.reconciler.causes.aliased_columns import spoiled_by_ties

_SINGULAR = 1e12  # a condition number from which on a solver's rounding decides the estimates
_SLACK = 1e-6  # of the largest estimate: that of a column of zeros is printed as noise, such as 2e-16


def without_undetermined(case: Case) -> Case:
    if case.claimed.line is None or not case.wrong:
        return case
    return _without_singular_errors(_without_shared_effects(case))


def _without_shared_effects(case: Case) -> Case:
    """In the dummy trap statsmodels keeps every column, and gives the solution of least length."""
    statistics, names = case.statistics, case.refit.names
    shown = {
        column: stated
        for check, (column, stated) in zip(case.checks, case.origins, strict=True)
        if check.statistic == "estimate" and column is not None and stated and math.isfinite(check.claimed)
    }
    if not statistics.aliased.any() or statistics.absorbed or len(shown) < len(names):
        return case
    shortest, tied = shortest_estimate(statistics, slice(None)), tied_columns(statistics)
    size = float(abs(shortest).max())
    if all(shown[j].low - _SLACK * size <= shortest[j] <= shown[j].high + _SLACK * size for j in tied):
        places = spoiled_by_ties(case)
        outcome = (
            "Their estimates agree with the shortest of the many solutions, and mean nothing by themselves"
        )
    elif case.claimed_value("condition_number") > _SINGULAR and any(
        abs(shown[j].low) * _SLACK > size for j in tied
    ):
        places, outcome = case.wrong, "Its numbers rest on the rounding of its solver"
    else:
        return case
    columns = quoted(names[j] for j in sorted(tied))
    message = (
        f"The data do not determine {columns}, yet the fit kept each. {outcome}. Drop one, and fit again."
    )
    return _set_aside(case, places, message)


def _without_singular_errors(case: Case) -> Case:
    statistics = case.statistics
    if not statistics.covariance.robust:
        return case
    places = [
        place
        for place in case.wrong_among(FROM_COVARIANCE)
        if math.isnan(case.checks[place].recomputed)
        and ((column := case.origins[place].column) is None or not statistics.aliased[column])
    ]
    # Of several kinds of errors, one that gives no number must not pass for the one that was used.
    is_stated = len({each.kind for each in case.claimed.conventions.covariances}) <= 1
    message = f"The {statistics.covariance.description} covariance does not determine these numbers."
    return _set_aside(case, places, message) if is_stated else case


def _set_aside(case: Case, places: Collection[int], message: str) -> Case:
    if not places:
        return case
    checks = [
        check._replace(status="unchecked", recomputed=math.nan) if place in places else check
        for place, check in enumerate(case.checks)
    ]
    claimed = replace(case.claimed, findings=[*case.claimed.findings, note(message, sorted(places))])
    return replace(case, claimed=claimed, checks=checks)
