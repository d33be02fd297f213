"""The one road from claims to a verdict: match, recover the model, compare, and find causes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import tee
from typing import TYPE_CHECKING, NamedTuple

from lmcheck.claims.claim import Specification, Unread
from lmcheck.claims.claimed import Case, Claimed
from lmcheck.claims.refit import Refit
from lmcheck.core.findings import Check, Finding, note
from lmcheck.errors import InputError
from lmcheck.reconciler import conventions, evidence
from lmcheck.reconciler.audit import Audit
from lmcheck.reconciler.causes import findings_for
from lmcheck.reconciler.causes.undetermined import without_undetermined
from lmcheck.reconciler.comparison import DEFAULT_RTOL, default_rtol, merit, unchecked
from lmcheck.reconciler.consistency import DEFAULT_SLACK, relate
from lmcheck.reconciler.matching import Match, match

if TYPE_CHECKING:
    from lmcheck.reconciler.recovery import Given


class _Refitted(NamedTuple):
    case: Case
    matched: Match


def reconcile(claimed: Claimed, against: "Refit | Given | None" = None, rtol: float | None = None) -> Audit:
    """Judge claims by their source's own data, by a model, by a model refitted to data, or by one another."""
    if claimed.refit is not None:
        columns = range(len(claimed.terms)) if claimed.columns is None else claimed.columns
        return _recomputed(_judged(claimed, Match(claimed.refit, columns), rtol))
    if against is None or not claimed.claims:
        return _by_one_another(claimed, rtol)
    best = _best_refit(claimed, against, rtol)
    if not isinstance(best, _Refitted):
        return _by_one_another(claimed, rtol, best)
    is_given = isinstance(against, Refit) or against.formula is not None
    if doubt := evidence.doubt_of(best.case, best.matched, is_model_given=is_given):
        return _by_one_another(claimed, rtol, Unread("the model", doubt))
    audit = replace(_recomputed(best), title=claimed.title, source=claimed.source)
    if audit.status == "incomplete" and (alone := _by_one_another(claimed, rtol)).status == "failed":
        return alone  # what the data cannot speak to must still agree with the rest
    return audit


def best_case(claimed: Claimed, against: "Refit | Given", rtol: float | None) -> Case | None:
    """The claims beside their refitted model, with no search for causes. None if there is no such model."""
    best = _best_refit(claimed, against, rtol)
    return best.case if isinstance(best, _Refitted) else None


def _best_refit(claimed: Claimed, against: "Refit | Given", rtol: float | None) -> _Refitted | Unread | None:
    """Of all its readings, on all the data that it may come from, if any. One with no model has no merit."""
    best: _Refitted | Unread | None = None
    best_merit = -math.inf
    recovered: list[tuple[Specification, Sequence[str], Iterator[Match | Unread]]] = []
    for reading in (claimed, *claimed.otherwise):
        try:
            outcome = _on_best_frame(reading, _models(reading, against, rtol, recovered), rtol)
        except InputError:
            if reading is claimed:
                raise
            continue  # this reading does not tell enough to refit
        own = merit(outcome.case.checks) if isinstance(outcome, _Refitted) else 0
        if own > best_merit:
            best, best_merit = outcome, own
        if isinstance(best, _Refitted) and _is_settled(best.case, claimed):
            break
    return best


def _models(
    reading: Claimed,
    against: "Refit | Given",
    rtol: float | None,
    recovered: list[tuple[Specification, Sequence[str], Iterator[Match | Unread]]],
) -> Iterator[Match | Unread]:
    """Readings of the same model share what has been ``recovered`` of it."""
    if isinstance(against, Refit):
        return iter([match(reading, against)])
    for told, terms, models in recovered:
        if (told, terms) == (reading.specification, reading.terms):
            return copy(models)
    (models,) = tee(against.recover(reading, rtol), 1)
    recovered.append((reading.specification, reading.terms, models))
    return copy(models)


def _on_best_frame(
    reading: Claimed, models: Iterable[Match | Unread], rtol: float | None
) -> _Refitted | Unread | None:
    refitted, unread = [], []
    for model in models:
        if isinstance(model, Unread):
            unread.append(model)
            continue
        refitted.append(_judged(reading, model, rtol))
        if not refitted[-1].case.wrong:
            break
    if refitted:
        return min(refitted, key=lambda each: len(each.case.wrong))
    return unread[0] if unread else None


def _is_settled(case: Case, first: Claimed) -> bool:
    """Whether no reading could do better: nothing is wrong, and the estimates and errors are checked."""
    has_errors = case.claimed.conventions.covariances or not first.conventions.covariances
    is_placed = not any(
        check.statistic == "estimate" and check.status == "unchecked" for check in case.checks
    )
    return not case.wrong and is_placed and bool(has_errors)


def _judged(claimed: Claimed, matched: Match, rtol: float | None) -> _Refitted:
    tolerance = default_rtol(claimed, matched.refit.statistics) if rtol is None else rtol
    case = conventions.adopt(claimed, matched, tolerance)
    if rtol is None and case.wrong:
        case = _as_approximate(claimed, matched, case) or case
    return _Refitted(without_undetermined(evidence.without_assumed_faults(case)), matched)


def _recomputed(refitted: _Refitted) -> Audit:
    case, matched = refitted
    findings = findings_for(case, matched.data)
    if case.claimed.line is not None and not case.wrong:  # a document fails only for a number that is wrong
        findings = [finding._replace(severity="note") for finding in findings]
    findings += _notes(case, matched, findings)
    audit = audit_of(case.claimed, case.checks, findings, case.rtol, recomputed=True)
    return replace(audit, steps=tuple(matched.steps)) if matched.steps else audit


def _as_approximate(claimed: Claimed, matched: Match, case: Case) -> Case | None:
    """The case at the tolerance of its solver, if it meets that, and the solver is why it is not exact."""
    if (approximation := case.claimed.approximation) is None:
        return None
    loose = conventions.adopt(claimed, matched, approximation.rtol)
    if loose.wrong or (why := approximation.confirm(case)) is None:
        return None
    message = (
        f"{why} {case.correction()}That is too little to matter, so the fit is held to rtol={loose.rtol:g}. "
        f"Pass rtol={case.rtol:g} to have it fail."
    )
    return replace(loose, claimed=replace(loose.claimed, findings=[*loose.claimed.findings, note(message)]))


def _notes(case: Case, matched: Match, findings: Sequence[Finding]) -> list[Finding]:
    sound = all(finding.severity == "note" for finding in (*findings, *case.claimed.findings))
    remarks = [found for remark in case.claimed.remarks for found in remark(case)] if sound else []
    return [*remarks, *matched.notes, *conventions.notes(case), *(() if sound else matched.doubts)]


def _by_one_another(claimed: Claimed, rtol: float | None, why: Unread | None = None) -> Audit:
    """``why`` says what kept it from being refitted, where there are data."""
    if any(finding.severity == "error" for finding in claimed.findings):
        return _not_recomputable(claimed, DEFAULT_RTOL if rtol is None else rtol)
    rtol = DEFAULT_SLACK if rtol is None else rtol
    best, (checks, findings) = claimed, relate(claimed, rtol)
    for reading in claimed.otherwise:
        if not any(check.status == "disagrees" for check in checks):
            break
        other = relate(reading, rtol)
        if merit(other[0]) > merit(checks):
            best, (checks, findings) = reading, other
    kept, reasons, is_settled = evidence.without_doubtful_faults(best, checks, findings)
    if why:
        best = replace(best, unread=(why, *best.unread))
        reasons = [finding for finding in reasons if finding.severity == "error"]
    audit = audit_of(best, kept, reasons, rtol, recomputed=False)
    return replace(audit, title=claimed.title, source=claimed.source, complete=audit.complete and is_settled)


def _not_recomputable(claimed: Claimed, rtol: float) -> Audit:
    """Its source found a fault that leaves nothing to recompute from."""
    checks = [check for claim in claimed.claims for check in unchecked(claimed, claim)]
    findings = [finding._replace(explains=tuple(range(len(checks)))) for finding in claimed.findings]
    return audit_of(replace(claimed, findings=()), checks, findings, rtol, recomputed=True)


def audit_of(
    claimed: Claimed, checks: Sequence[Check], findings: Sequence[Finding], rtol: float, *, recomputed: bool
) -> Audit:
    reasons: dict[str, list[int]] = {}
    for place, unread in enumerate(claimed.unread, start=len(checks)):
        reasons.setdefault(unread.reason, []).append(place)
    unread_checks = (Check(u.what, None, math.nan, math.nan, "unchecked", u.stated) for u in claimed.unread)
    notes = (note(reason, places) for reason, places in reasons.items())
    ordered = sorted([*claimed.findings, *findings, *notes], key=lambda finding: finding.severity)
    assumed = claimed.conventions.assumed
    is_left = recomputed and any(c.status == "unchecked" and c.statistic not in assumed for c in checks)
    complete = not is_left and all(unread.legible for unread in claimed.unread)
    return Audit(
        claimed.source,
        (*checks, *unread_checks),
        tuple(ordered),
        rtol,
        recomputed,
        claimed.line,
        complete=complete,
    )
