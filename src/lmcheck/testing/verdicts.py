"""The steps that all assertions share."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lmcheck.api.audit import audit
from lmcheck.claims.claimed import Claimed
from lmcheck.claims.refit import Refit
from lmcheck.core.arguments import check_rtol
from lmcheck.core.findings import Check, Finding
from lmcheck.fitting.fit import Fit
from lmcheck.fitting.library_fits import as_fit
from lmcheck.reconciler import DEFAULT_RTOL, reconcile
from lmcheck.sources.libraries import FittedTo
from lmcheck.testing.judgement import Allow, Judgement, allowed_codes
from lmcheck.testing.listener import LISTENER

__tracebackhide__ = __unittest = True


def given_rtol(rtol: float | None) -> float | None:
    """The caller's tolerance, or else the ini file's."""
    if rtol is None and (listener := LISTENER.get()) is not None:
        rtol = listener.rtol
    return None if rtol is None else check_rtol(rtol)


def tolerance(rtol: float | None) -> float:
    """That, or else the default."""
    return DEFAULT_RTOL if (rtol := given_rtol(rtol)) is None else rtol


def conclude(kind: str, judgement: Judgement, model: Any, *, opening: str = "", closing: str = "") -> None:
    """Put the outcome on record, and fail unless every number agrees or is excused."""
    if (listener := LISTENER.get()) is not None:
        listener.asserted(kind, judgement, model)
    if judgement.status in ("failed", "incomplete"):
        raise AssertionError("\n\n".join(filter(None, (judgement.describe(opening), closing))))


def held_to(fit: Fit, claimed: Claimed, rtol: float) -> Judgement:
    """Claims about a fit. No code excuses them, and a fault that spoils none of them is no matter."""
    return Judgement(reconcile(claimed, Refit.of(fit.design, fit.statistics), rtol).only(lambda check: True))


class Trusted(NamedTuple):
    fit: Fit
    unknown: set[str]  # the statistics that lmcheck cannot recompute for it
    faults: list[Finding]  # errors that spoil no number that matters, and are not allowed


def trusted(
    kind: str, model: Any, data: FittedTo, rtol: float | None, allow: Allow, matters: Callable[[Check], bool]
) -> Trusted:
    """The fit with its exact statistics.

    Assertions are about exact statistics. They would say nothing of somebody's own fit if its library
    showed other numbers, so the checks that matter must agree first.
    """
    allowed = allowed_codes(allow)
    if isinstance(model, Fit) and not model.borrowed:
        return Trusted(as_fit(model, data), set(), [])
    whole = audit(model, given_rtol(rtol), **data)
    judgement = Judgement(whole.only(matters), allowed)
    if judgement.status in ("failed", "incomplete"):
        opening = f"The numbers that {judgement.audit.source} gives for this fit are not verified."
        conclude(kind, judgement, model, opening=opening)
    unknown = {check.statistic for check in judgement.audit.checks if check.status == "unchecked"}
    return Trusted(as_fit(model, data), unknown, Judgement(whole, allowed).errors)
