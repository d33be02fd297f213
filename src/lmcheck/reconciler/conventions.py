"""Put the recomputed model under a source's conventions. Where it may mean several, the best fit is taken."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lmcheck.claims.claim import ABSENT, FROM_COVARIANCE, Claim
from lmcheck.claims.claimed import Case, Claimed, Positions
from lmcheck.claims.refit import Refit, fixed
from lmcheck.core.design import Covariance, Floats
from lmcheck.core.findings import Finding, note
from lmcheck.core.text import quoted
from lmcheck.errors import InputError
from lmcheck.manual import Statistics
from lmcheck.reconciler.comparison import compare, merit
from lmcheck.reconciler.matching import Match

_USUAL_LEVEL = 0.95
_LIMITS = ("conf_low", "conf_high")


def adopt(claimed: Claimed, matched: Match, rtol: float) -> Case:
    """The claims, judged under whichever of their source's conventions fits them best."""
    best: Case | None = None
    if not claimed.first_hand:
        claimed, matched = _with_absent_terms(_without_placeholders(claimed, matched), matched)
    for refit, reading in _readings(claimed, matched):
        checks = compare(reading, matched.positions, refit, rtol)
        case = Case(reading, matched.positions, refit, rtol, checks, compare)
        best = case if best is None or merit(checks) > merit(best.checks) else best
        if not best.wrong or _is_another_model(best):
            break
    assert best is not None
    return best


def _is_another_model(case: Case) -> bool:
    """Whether most estimates are wrong, which no convention can mend."""
    wrong = len(case.wrong_among(["estimate"]))
    return wrong > 1 and 2 * wrong > len(case.claimed.terms)


def _readings(claimed: Claimed, matched: Match) -> Iterator[tuple[Refit, Claimed]]:
    conventions, statistics = claimed.conventions, matched.refit.statistics
    if conventions.centred not in (None, statistics.intercept):
        statistics = statistics.under(intercept=conventions.centred)
    choices = _covariances(claimed, statistics, matched)
    is_formed, is_guessed = False, False
    for choice in choices:
        is_formed = True
        by = () if statistics.covariance.robust else choice.covariance.by
        is_guessed |= bool(by) and all(each.by != by for each in conventions.covariances)
        for level in conventions.levels:
            yield matched.refit.under(choice), _at_level(claimed, level)
    if is_guessed or not is_formed:
        claims = [
            c._replace(definition=fixed(None)) if c.statistic in FROM_COVARIANCE else c
            for c in claimed.claims
        ]
        yield (
            matched.refit.under(statistics),
            replace(claimed, claims=claims, conventions=conventions._replace(covariances=())),
        )


def _covariances(claimed: Claimed, statistics: Statistics, matched: Match) -> Iterator[Statistics]:
    """Robust errors that the caller asked for stand, whatever the source says."""
    offered, own = claimed.conventions.covariances, statistics.covariance
    if claimed.first_hand:
        if offered:
            yield statistics
    elif own.robust:
        normal = bool(offered) and not any(covariance.use_t for covariance in offered)
        yield statistics.tested_as(replace(own, use_t=False)) if normal and own.use_t else statistics
    else:
        named = (each for covariance in offered for each in _with_clusters_named(covariance, matched))
        for covariance in filter(None, map(partial(_formed, statistics, matched), named)):
            yield statistics if covariance is own else statistics.under(covariance=covariance)


def _with_clusters_named(covariance: Covariance, matched: Match) -> Iterator[Covariance]:
    """Where a source names no column that it clustered by, any that groups the rows may be it."""
    if (
        covariance.kind != "cluster"
        or covariance.groups
        or not matched.data
        or len(covariance.by) > 1
        or (covariance.by and _formed(matched.refit.statistics, matched, covariance))
    ):
        yield covariance
    else:
        yield from (replace(covariance, by=(name,)) for name in matched.data.groupings())


def _formed(statistics: Statistics, matched: Match, covariance: Covariance) -> Covariance | None:
    """The covariance with its clusters read from the data; None if it needs what is not at hand."""
    if covariance.kind in ("classical", "fixed scale"):
        return covariance
    if statistics.rows is None or covariance.lags >= statistics.n:
        return None
    if covariance.kind != "cluster" or covariance.groups:
        return covariance
    try:
        return replace(matched.data.clustered(covariance), by=covariance.by) if matched.data else None
    except InputError:
        return None


def _at_level(claimed: Claimed, level: float) -> Claimed:
    if level == _USUAL_LEVEL:
        return claimed
    claims = [
        claim._replace(definition=partial(_limit, level, _LIMITS.index(claim.statistic)))
        if claim.statistic in _LIMITS and claim.definition is None
        else claim
        for claim in claimed.claims
    ]
    others = (other for other in claimed.conventions.levels if other != level)
    return replace(claimed, claims=claims, conventions=claimed.conventions._replace(levels=(level, *others)))


def _limit(level: float, side: int, refit: Refit) -> Floats:
    return refit.statistics.interval(level)[:, side]


def _without_placeholders(claimed: Claimed, matched: Match) -> Claimed:
    """A row of 0 or NA that stands for a reference level, or a 0 for an aliased column, claims nothing."""
    aliased = matched.refit.statistics.aliased
    columns = ((row, matched.positions[row]) for row in claimed.conventions.placeholders)
    idle = matched.references | {row for row, column in columns if column is not None and aliased[column]}
    if not idle:
        return claimed
    claims = []
    for claim in claimed.claims:
        rows = claimed.rows_of(claim)
        claims.append(claim if rows is None else claim.only(rows, idle))
    return claimed.claiming([claim for claim in claims if claim.values])


def _with_absent_terms(claimed: Claimed, matched: Match) -> tuple[Claimed, Match]:
    """A source that shows every coefficient claims, by its silence, that other columns have none."""
    absent = _not_shown(matched.refit, matched.positions)
    if not (absent and claimed.terms and claimed.conventions.complete):
        return claimed, matched
    terms, count = [*claimed.terms, *(matched.refit.names[j] for j in absent)], len(claimed.terms)
    claims = [claim._replace(rows=claimed.rows_of(claim)) for claim in claimed.claims]
    silence = Claim("estimate", [math.nan] * len(absent), [ABSENT] * len(absent), range(count, len(terms)))
    return (
        replace(claimed, terms=terms, claims=[*claims, silence]),
        replace(matched, positions=[*matched.positions, *absent]),
    )


def _not_shown(refit: Refit, positions: Positions) -> list[int]:
    return sorted(set(refit.statistics.estimable).difference(positions))


def notes(case: Case) -> list[Finding]:
    """What had to be taken on the source's behalf, and what could not be."""
    claimed, conventions, found = case.claimed, case.claimed.conventions, []
    if not conventions.covariances:
        remedy = "" if claimed.first_hand else " Pass cov_type= (--cov-type), with data in memory."
        message = (
            f"The standard errors are {conventions.errors or 'of an unknown kind'}, which lmcheck cannot "
            "recompute from what it is told, so they and the tests are unchecked. It can do HC0 to HC3, "
            f"clusters, Newey-West and fixed scale.{remedy}"
        )
        places = (place for place, check in enumerate(case.checks) if check.status == "unchecked")
        found.append(note(message, places))
    if claimed.first_hand:
        return found
    if len(conventions.levels) > 1 and conventions.levels[0] != _USUAL_LEVEL:
        level = conventions.levels[0]
        found.append(note(f"The level of the confidence limits is not given. They are those of {level:.0%}."))
    covariance = case.statistics.covariance
    if len({each.description for each in conventions.covariances if not each.by}) > 1 and not case.wrong:
        found.append(
            note(f"The kind of standard error is not spelled out. They are {covariance.description}.")
        )
    if covariance.by and all(each.by != covariance.by for each in conventions.covariances) and not case.wrong:
        found.append(
            note(f"No column is named for the clusters. The errors are those of {quoted(covariance.by)}.")
        )
    if not covariance.use_t and not covariance.robust:
        found.append(note("The tests are z tests, and are checked as such. R's lm would use t."))
    matched = all(check.status != "unchecked" for check in case.checks if check.statistic == "estimate")
    if claimed.terms and matched and (absent := _not_shown(case.refit, case.positions)):
        names = quoted(case.refit.names[column] for column in absent)
        found.append(note(f"{claimed.source.capitalize()} claims nothing for {names}."))
    return found
