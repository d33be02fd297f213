"""The one road from claims to a verdict: match, recover the model, compare, and find causes."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lmcheck.claims.claim import Unread
from lmcheck.claims.claimed import Case, Claimed
from lmcheck.claims.refit import Refit
from lmcheck.core.findings import Check, Finding, note
from lmcheck.errors import InputError
from lmcheck.reconciler import conventions
from lmcheck.reconciler.audit import Audit
from lmcheck.reconciler.causes import findings_for
from lmcheck.reconciler.comparison import DEFAULT_RTOL, default_rtol, unchecked
from lmcheck.reconciler.consistency import DEFAULT_SLACK, relate
from lmcheck.reconciler.matching import Match, match

if TYPE_CHECKING:
    from lmcheck.reconciler.recovery import Given


def reconcile(claimed: Claimed, against: "Refit | Given | None" = None, rtol: float | None = None) -> Audit:
    """Judge claims by their source's own data, by a model, by a model refitted to data, or by one another."""
    audit = _of_reading(claimed, against, rtol)
    for reading in claimed.otherwise:
        if audit.counts["disagrees"] or (against is not None and not _reaches_estimates(audit)):
            with suppress(InputError):  # this reading does not tell enough to refit
                other = _of_reading(reading, against, rtol)
                audit = max(audit, other, key=partial(_merit, alone=against is None))
    return audit


def _reaches_estimates(audit: Audit) -> bool:
    left = (check for check in audit.checks if check.status == "unchecked")
    return audit.recomputed and not any(check.statistic == "estimate" for check in left)


def _merit(audit: Audit, *, alone: bool) -> int:
    """A reading that leaves one number wrong is better than one that checks few."""
    return audit.counts["agrees"] - 3 * audit.counts["disagrees"] if alone or audit.recomputed else 0


def _of_reading(claimed: Claimed, against: "Refit | Given | None", rtol: float | None) -> Audit:
    if claimed.refit is not None:
        columns = range(len(claimed.terms)) if claimed.columns is None else claimed.columns
        return _recomputed(claimed, Match(claimed.refit, columns), rtol)
    if against is None or not claimed.claims:
        return _not_recomputed(claimed, rtol)
    if isinstance(against, Refit):
        return _recomputed(claimed, match(claimed, against), rtol)
    audits = _on_each_frame(claimed, against, rtol)
    return min(audits, key=lambda audit: (not audit.recomputed, audit.counts["disagrees"]))


def _on_each_frame(claimed: Claimed, given: "Given", rtol: float | None) -> Iterator[Audit]:
    for outcome in given.recover(claimed, rtol):
        if isinstance(outcome, Unread):
            yield _not_recomputed(replace(claimed, unread=(outcome, *claimed.unread)), rtol)
            continue
        yield (audit := _recomputed(claimed, outcome, rtol))
        if not audit.counts["disagrees"]:
            return


def _recomputed(claimed: Claimed, matched: Match, rtol: float | None) -> Audit:
    tolerance = default_rtol(claimed, matched.refit.statistics) if rtol is None else rtol
    case = conventions.adopt(claimed, matched, tolerance)
    if rtol is None and case.wrong:
        case = _as_approximate(case, matched) or case
    findings = findings_for(case, matched.data)
    findings += _notes(case, matched, findings)
    return _audit(case.claimed, case.checks, findings, case.rtol, recomputed=True)


def _as_approximate(case: Case, matched: Match) -> Case | None:
    """The case at the tolerance of its solver, if it meets that, and the solver is why it is not exact."""
    if (approximation := case.claimed.approximation) is None:
        return None
    loose = conventions.adopt(case.claimed, matched, approximation.rtol)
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


def _not_recomputed(claimed: Claimed, rtol: float | None) -> Audit:
    if not any(finding.severity == "error" for finding in claimed.findings):
        rtol = DEFAULT_SLACK if rtol is None else rtol
        return _audit(claimed, *relate(claimed, rtol), rtol, recomputed=False)
    # Its source found a fault that leaves nothing to recompute from.
    checks = [check for claim in claimed.claims for check in unchecked(claimed, claim)]
    findings = [finding._replace(explains=tuple(range(len(checks)))) for finding in claimed.findings]
    rtol = DEFAULT_RTOL if rtol is None else rtol
    return _audit(replace(claimed, findings=()), checks, findings, rtol, recomputed=True)


def _audit(
    claimed: Claimed, checks: Sequence[Check], findings: Sequence[Finding], rtol: float, *, recomputed: bool
) -> Audit:
    reasons: dict[str, list[int]] = {}
    for place, unread in enumerate(claimed.unread, start=len(checks)):
        reasons.setdefault(unread.reason, []).append(place)
    unread_checks = (Check(u.what, None, math.nan, math.nan, "unchecked", u.stated) for u in claimed.unread)
    notes = (note(reason, places) for reason, places in reasons.items())
    ordered = sorted([*claimed.findings, *findings, *notes], key=lambda finding: finding.severity)
    return Audit(claimed.source, (*checks, *unread_checks), tuple(ordered), rtol, recomputed, claimed.line)
