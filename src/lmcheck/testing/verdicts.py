"""The steps that all assertions share."""

from collections.abc import Callable
from typing import Any

from lmcheck.api.models import as_fit
from lmcheck.fit import Fit
from lmcheck.reconciler import DEFAULT_RTOL, Check
from lmcheck.testing.excuses import judge
from lmcheck.testing.judgement import Allow, Judgement, allowed_codes
from lmcheck.testing.listening import LISTENER

__tracebackhide__ = __unittest = True


def tolerance(rtol: float | None) -> float:
    """The caller's, or else the ini file's, or else the default."""
    if rtol is None and (listener := LISTENER.get()) is not None:
        rtol = listener.rtol
    return DEFAULT_RTOL if rtol is None else rtol


def conclude(kind: str, judgement: Judgement, model: Any, *, opening: str = "", closing: str = "") -> None:
    """Put the outcome on record, and fail unless every number agrees or is excused."""
    if (listener := LISTENER.get()) is not None:
        listener.asserted(kind, judgement, model)
    if judgement.status in ("failed", "incomplete"):
        raise AssertionError("\n\n".join(filter(None, (judgement.describe(opening), closing))))


def trusted(
    kind: str, model: Any, rtol: float, allow: Allow, matters: Callable[[Check], bool]
) -> tuple[Fit, set[str]]:
    """The fit with its exact statistics, and the names of any that lmcheck cannot recompute for it.

    Assertions are about exact statistics. They would say nothing of somebody's own statsmodels fit if it
    showed other numbers, so the checks that matter must agree first.
    """
    allowed = allowed_codes(allow)
    if isinstance(model, Fit) and not model.borrowed:
        return model, set()
    judgement = judge(model, rtol).only(matters).allowing(allowed)
    if judgement.status in ("failed", "incomplete"):
        conclude(kind, judgement, model, opening="statsmodels' own numbers for this fit are not verified.")
    return as_fit(model), {check.statistic for check in judgement.audit.checks if check.status == "unchecked"}
