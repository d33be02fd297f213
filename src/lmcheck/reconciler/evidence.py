"""When a mismatch is an accusation. A guess can confirm, by reproducing the numbers, but never convicts."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from lmcheck.claims.claimed import Case, Claimed
from lmcheck.claims.labels import label_of
from lmcheck.core.findings import Check, Finding, note
from lmcheck.core.text import listing
from lmcheck.reconciler.matching import Match

_COUNTS = ("n", "df_residual")
_OF_LEAST_SQUARES = ("std_error", "t_value", "r_squared", "adj_r_squared", "sigma", "f_statistic")
_LIMITS = {"conf_low", "conf_high"}
_CONFIRMING_SHARE = 0.6  # of the estimates, errors and measures of fit


def doubt_of(case: Case, matched: Match, *, is_model_given: bool) -> str:
    """Why the numbers that disagree with a refit may yet be right. Empty if they are shown to be wrong."""
    if not case.wrong:
        return ""
    if matched.uncertain:
        return matched.uncertain
    guess = "" if is_model_given else case.claimed.specification.uncertain
    return f"A refit gives other numbers. {guess}" if guess and not _is_confirmed(case.checks) else ""


def _is_confirmed(checks: Sequence[Check]) -> bool:
    """Whether too much is reproduced for the model or its rows to be other than was guessed."""
    estimates = [check.status for check in checks if check.statistic == "estimate"]
    if estimates and all(status == "agrees" for status in estimates):
        return True
    if estimates and "agrees" not in estimates:
        return False
    if any(check.statistic in _COUNTS and check.status == "disagrees" for check in checks):
        return False
    telling = Counter(c.status for c in checks if c.statistic not in (*_COUNTS, "stars") and c.claimed != 0)
    return telling["agrees"] >= _CONFIRMING_SHARE * (telling["agrees"] + telling["disagrees"])


def without_assumed_faults(case: Case) -> Case:
    """A number that fails only a convention that was assumed for it is unchecked."""
    assumed = case.claimed.conventions.assumed
    if not assumed or not case.wrong_among(assumed):
        return case
    return replace(case, checks=_set_aside(case.checks, assumed))


def without_doubtful_faults(
    claimed: Claimed, checks: Sequence[Check], findings: Sequence[Finding]
) -> tuple[Sequence[Check], Sequence[Finding], bool]:
    """Those of numbers checked against one another, and whether no doubt is left of how they were read.

    In a table of no known program, a relation that most rows fail is more likely not meant than miscopied,
    and a negative standard error shows that its columns were misread.
    """
    wrong = Counter(
        check.statistic for check in checks if check.status == "disagrees" and check.term is not None
    )
    right = Counter(check.statistic for check in checks if check.status == "agrees")
    is_misread = any(check.statistic == "std_error" and check.claimed < 0 for check in checks)
    doubtful = {name for name in wrong if is_misread or wrong[name] > right[name]}
    doubtful = set() if claimed.conventions.recognised else doubtful
    assumed = claimed.conventions.assumed | _may_be_uneven(claimed, checks)
    if doubtful & {"t_value", *_LIMITS}:  # its estimates may be on another scale, as odds ratios are
        assumed |= _LIMITS - doubtful
    names = doubtful | assumed
    places = {k for k, check in enumerate(checks) if check.status == "disagrees" and check.statistic in names}
    if not places:
        return checks, findings, True
    kept = [
        finding
        for finding in findings
        if finding.severity == "note" or not places.issuperset(finding.explains)
    ]
    kept = [
        finding._replace(explains=tuple(k for k in finding.explains if k not in places)) for finding in kept
    ]
    message = (
        f"In {'some' if is_misread else 'most'} rows the other numbers do not give the "
        f"{listing(map(label_of, sorted(doubtful)))} in the usual way, so the table may mean something else. "
        "Give the data, or compare it with its source."
    )
    doubtful -= assumed
    return (
        _set_aside(checks, names),
        [*kept, note(message, sorted(places))] if doubtful else kept,
        not doubtful,
    )


def _may_be_uneven(claimed: Claimed, checks: Sequence[Check]) -> set[str]:
    """Limits may be those of a ratio, a median or a posterior, if nothing shows a least-squares fit."""
    is_shown = claimed.conventions.recognised or any(check.statistic in _OF_LEAST_SQUARES for check in checks)
    values = {(check.statistic, check.term): check.claimed for check in checks}
    is_outside = any(
        value < values.get(("conf_low", term), -math.inf) or value > values.get(("conf_high", term), math.inf)
        for (name, term), value in values.items()
        if name == "estimate"
    )
    return set() if is_shown or is_outside else {"conf_high"}


def _set_aside(checks: Sequence[Check], names: Collection[str]) -> list[Check]:
    """All the checks of these statistics, since those that agree may do so by chance."""
    failed = {check.statistic for check in checks if check.status == "disagrees" and check.statistic in names}
    return [
        c._replace(status="unchecked", recomputed=math.nan) if c.statistic in failed else c for c in checks
    ]
