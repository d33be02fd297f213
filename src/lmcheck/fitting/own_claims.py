"""The statsmodels results behind ``lm``, which lmcheck may have helped to get right."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lmcheck.claims.claim import Claim
from lmcheck.claims.claimed import Case, Claimed
from lmcheck.claims.refit import Refit
from lmcheck.core.design import Design
from lmcheck.core.findings import Finding
from lmcheck.core.text import quoted
from lmcheck.errors import UnsupportedModelError
from lmcheck.fitting.results.rank import rank_in_doubles, rank_within
from lmcheck.fitting.results.stable import fit_plainly, was_conditioned
from lmcheck.manual import Statistics
from lmcheck.sources.libraries.statsmodels import remarks, rounding
from lmcheck.sources.libraries.statsmodels.results import SOURCE, Reading

_WITHIN = {"r_squared": "within_r_squared", "adj_r_squared": "adj_within_r_squared"}


def read_own_fit(design: Design, statistics: Statistics, results: Any) -> Claimed:
    reading, kept = Reading(results), statistics.estimable
    if design.absorbed:
        return _read_within_fit(design, statistics, reading)
    return Claimed(
        SOURCE,
        [design.names[column] for column in kept],
        [*_claims(reading, statistics), _rank(design, statistics, results)],
        conventions=reading.conventions,
        refit=Refit.of(design, statistics),
        columns=kept,
        causes=[_wrong_rank, partial(remarks.intercept, reading=reading, asked_for=True)],
        last_resorts=[partial(rounding.lost_digits, reading=reading)],
        remarks=[
            *([_conditioned] if was_conditioned(results) else []),
            remarks.normal_tests,
            *remarks.ON_DEFINITIONS,
            _empty_levels,
        ],
    )


def _read_within_fit(design: Design, statistics: Statistics, reading: Reading) -> Claimed:
    """statsmodels fitted data that were demeaned in doubles, so its R² is the within one."""
    results, kept = reading.results, statistics.estimable
    claims = [
        c._replace(statistic=_WITHIN.get(c.statistic, c.statistic)) for c in _claims(reading, statistics)
    ]
    rank = results.demeaning.rank + rank_within(design, results.within, kept, statistics.tol)
    with np.errstate(all="ignore"):
        claims += [Claim("r_squared", [results.rsquared_overall]), Claim("rank", [float(rank)])]
    return Claimed(
        SOURCE,
        [design.names[column] for column in kept],
        claims,
        conventions=reading.conventions._replace(covariances=(statistics.covariance,)),
        refit=Refit.of(design, statistics),
        columns=kept,
        causes=[_wrong_rank],
        last_resorts=[partial(rounding.lost_digits, reading=reading)],
        remarks=[remarks.normal_tests, *remarks.ON_DEFINITIONS, _empty_levels],
    )


def under_covariance_of(results: Any, design: Design, statistics: Statistics) -> Statistics:
    """For results that were derived from those of ``lm``, as by ``get_robustcov_results``."""
    reading = Reading(results)
    if reading.unknown_covariance:
        raise UnsupportedModelError(
            f"lmcheck cannot form the covariance {reading.unknown_covariance!r}. Use lm's cov_type."
        )
    covariance = reading.covariance
    if design.weights is not None:  # the rows of weight 0, which statsmodels never saw, join any cluster
        nearest = np.maximum(np.cumsum(design.weights > 0) - 1, 0)
        covariance = replace(covariance, groups=tuple(way[nearest] for way in covariance.groups))
    return statistics.under(covariance=covariance)


def _claims(reading: Reading, statistics: Statistics) -> list[Claim]:
    if statistics.estimable:
        return reading.claims()
    # statsmodels fitted a column of zeros, which is no term of the model.
    return [c for c in reading.claims() if not c.per_term and c.statistic != "condition_number"]


def _rank(design: Design, statistics: Statistics, results: Any) -> Claim:
    """statsmodels is given only the columns that the referee keeps, so that choice is checked apart."""
    if statistics.rank == len(design.columns) > 0 and not was_conditioned(results):
        return Claim("rank", [float(results.model.rank)])
    return Claim("rank", [float(rank_in_doubles(design, statistics.estimable, statistics.tol))])


def _wrong_rank(case: Case) -> list[Finding]:
    if not (wrong := case.wrong_among(("rank",))):
        return []
    message = (
        f"lmcheck estimated {case.statistics.rank} coefficients, and a QR decomposition finds "
        f"{case.claimed_value('rank'):.0f} independent columns. One of the two is at fault: do not rely on "
        "this fit, and please report it."
    )
    return case.error("unexplained", message, wrong)


def _conditioned(case: Case) -> list[Finding]:
    """That the numbers agree says nothing of a plain fit, so one is made and judged too."""
    statistics = case.statistics
    plain = Reading(fit_plainly(case.refit.design, statistics.estimable, statistics.covariance))
    as_plain = case.of(_claims(plain, statistics))
    if not as_plain.wrong:
        return []
    message = (
        "statsmodels agrees only because lmcheck gave it centred, orthonormal columns. A plain statsmodels "
        f"fit of this model gets {len(as_plain.wrong):,} of {len(as_plain.checks):,} numbers wrong. "
        f"{as_plain.correction()}Keep to lmcheck.lm, or centre and rescale the variables."
    )
    return [Finding("ill-conditioned", "note", message)]


def _empty_levels(case: Case) -> list[Finding]:
    design = case.refit.design
    variables = design.variables
    return [
        Finding("aliased", "note", f"`{label}` has no rows at {quoted(levels)}, so as in R that is left out.")
        for label, variable in variables.items()
        if (levels := variable.dropped_levels)
    ]
