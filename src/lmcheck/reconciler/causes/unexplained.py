"""The finding for what no cause explains."""

import math

from lmcheck.claims.claimed import Case
from lmcheck.core.findings import Finding
from lmcheck.core.text import counted, number


def unexplained(case: Case) -> list[Finding]:
    others = len(case.open) - 1
    verb = "differs" if others == 1 else "differ"
    more = f"{counted(others, 'more number')} {verb}. " if others else ""
    return case.error("unexplained", f"{case.correction()}{more}{_what_agrees(case)}", case.open)


def _what_agrees(case: Case) -> str:
    """Facts that narrow the search. No cause is guessed at."""
    estimates = case.wrong_among(("estimate",))
    if case.claimed.first_hand:
        advice = case.claimed.advice or "The results object may have been altered: fit again, and audit that."
        return f"No known cause fits. {advice}"
    if case.claimed.specification.weighted and case.refit.design.weights is None:
        return "The fit is said to be weighted, and no weights are known. Pass weights= (--weights)."
    if case.wrong == case.wrong_among(("n_missing",)):
        return (
            "The fit itself agrees, so the data differ only in rows that are incomplete: give the data as "
            "they were before any were dropped."
        )
    opening = "No cause was found that reproduces the claims."
    if case.statistics.rows is None:
        opening += " Other models and robust errors are tried only on data in memory."
    if not estimates and case.claims_any("estimate"):
        return f"{opening} The estimates agree: check where the other numbers come from."
    if estimates and (digits := _digits_right(case)) >= 2:
        opening += f" Every estimate has its first {digits} digits right."
    return f"{opening} Check that the data and the model are those that were fitted."


def _digits_right(case: Case) -> int:
    """The most significant digits at which every estimate, rounded to them, is the right one."""
    estimates = [c for c in case.checks if c.statistic == "estimate" and not math.isnan(c.recomputed)]
    alike = (
        d for d in range(1, 15) if all(number(c.claimed, d) == number(c.recomputed, d) for c in estimates)
    )
    return max(alike, default=0) if estimates else 0
