"""The claims' own names or counts show other terms or rows. Neither may cover a second fault."""

import math
from collections.abc import Iterator
from dataclasses import replace

from lmcheck.claims.claim import ABSENT
from lmcheck.claims.claimed import Case
from lmcheck.claims.labels import subject
from lmcheck.core.findings import Finding
from lmcheck.core.text import quoted
from lmcheck.reconciler.causes.fixed_effects import with_other_effects
from lmcheck.reconciler.causes.slips import miscopied
from lmcheck.reconciler.causes.unexplained import unexplained
from lmcheck.reconciler.consistency import DEFAULT_SLACK, relate
from lmcheck.reconciler.matching import Surroundings

_MISSING_WORDS = ("None", "NA", "nan", "null", "N/A")


def other_terms(case: Case, data: Surroundings | None) -> list[Finding]:
    """Terms that are no columns of the model, and columns that a complete account lacks."""
    if case.claimed.first_hand:
        return []
    claimed, source = case.claimed, case.claimed.source
    unknown = [claimed.terms[row] for row in claimed.per_term("estimate") if case.positions[row] is None]
    absent = [place for place in case.wrong if case.origins[place].stated is ABSENT]
    if not (unknown or absent):
        return []
    lacking = quoted(str(case.checks[place].term) for place in absent)
    placed = {name for name, column in zip(claimed.terms, case.positions, strict=True) if column is not None}
    fault = " more than once" if placed.issuperset(unknown) else ", which the model lacks"
    differences = [f"{source} has {quoted(unknown)}{fault}"] if unknown else []
    differences += [f"the model has {lacking}, which {source} lacks"] if absent else []
    opening = f"The terms differ: {'; '.join(differences)}."
    advice = "Check the formula, and that the data hold the same rows and levels."
    if case.refit.design.n_missing and any(name.rstrip("]").endswith(_MISSING_WORDS) for name in unknown):
        advice = "pandas reads a level such as None as missing: read the data with keep_default_na=False."
    unplaced = (k for k, c in enumerate(case.checks) if c.status == "unchecked" and c.term in unknown)
    explains = sorted([*case.open, *unplaced])
    refits = _with_their_terms(case, data, None if unknown else absent)
    if (best := min(refits, key=lambda each: len(each[1].wrong), default=None)) is None:
        return _unless_contradictory(case, f"{opening} {advice}", explains)
    what, theirs = best
    if not theirs.wrong:
        advice = f"The claims are reproduced by {what}: fit the model that was meant, or check against that."
    theirs.explained.update(set(theirs.wrong).difference(explains))
    second = (miscopied(theirs, most=2) or other_rows(theirs) or unexplained(theirs)) if theirs.open else []
    return [
        *case.error("other-model", f"{opening} {advice}", [k for k in explains if k not in theirs.open]),
        *(
            finding._replace(message=f"Against {what}, a fault is left. {finding.message}")
            for finding in second
        ),
    ]


def _with_their_terms(
    case: Case, data: Surroundings | None, absent: list[int] | None
) -> Iterator[tuple[str, Case]]:
    if absent:
        smaller = case.statistics.without([j for k in absent if (j := case.origins[k].column) is not None])
        yield "the model without those", (theirs := case.against(case.refit.under(smaller), case.positions))
        if not theirs.wrong:
            return
    unplaced = [row for row in case.claimed.per_term("estimate") if case.positions[row] is None]
    if case.refit.design.absorbed and len(unplaced) == 1 and not absent:  # it may be a constant
        for candidate, theirs in with_other_effects(case, None, constant=unplaced[0]):
            if not theirs.wrong:
                yield candidate.what, theirs
                return
    if data and (found := data.as_named()):
        formula, named = found
        refit, padding = named.refit, [None] * (len(case.positions) - len(named.positions))
        if refit.statistics.n == case.statistics.n:
            refit = refit.under(refit.statistics.under(covariance=case.statistics.covariance))
        yield f"`{formula.replace('~ 1 + ', '~ ')}`", case.against(refit, [*named.positions, *padding])


def other_rows(case: Case) -> list[Finding]:
    """The counts differ, and so do numbers that only other rows would move."""
    statistics, counts = case.statistics, case.wrong_among(("n", "df_residual"))
    if not counts or case.claimed.first_hand or len(case.wrong) <= len(counts) + 1:
        return []
    count = case.checks[counts[0]]
    n = statistics.n + count.claimed - count.recomputed
    # Right rows with other df, as for another number of coefficients, are not other rows.
    right_rows = case.claims_any("n") and not case.wrong_among(("n",))
    may_be_effects = case.statistics.absorbed is not None and not case.claims_any("n")
    if not math.isfinite(n) or right_rows or may_be_effects or case.wrong_among(("df_model",)):
        return []
    message = (
        f"{case.correction()}{case.claimed.source.capitalize()} comes from other rows: it was fitted to "
        f"{n:,.0f}, and the data give {statistics.n:,} after {case.refit.design.n_missing:,} incomplete ones "
        "are dropped. Give the same rows, or pass the filter as subset= (--subset)."
    )
    return _unless_contradictory(case, message, case.open)


def _unless_contradictory(case: Case, message: str, explains: list[int]) -> list[Finding]:
    """A model that cannot be refitted accounts for any claims but those that no one fit could give."""
    shown = [claim for claim in case.claimed.claims if not (claim.stated and claim.stated[0] is ABSENT)]
    checks, _ = relate(replace(case.claimed, claims=shown), max(case.rtol, DEFAULT_SLACK))
    faults = {(check.statistic, check.term) for check in checks if check.status == "disagrees"}
    own = [k for k in explains if (case.checks[k].statistic, case.checks[k].term) in faults]
    findings = case.error("other-model", message, [k for k in explains if k not in own])
    if own:
        first = subject(case.checks[own[0]].statistic, case.checks[own[0]].term)
        remark = "does not follow from the other claims, whatever was fitted: compare them with their source."
        findings += case.error("unexplained", f"{first} {remark}", own)
    return findings
