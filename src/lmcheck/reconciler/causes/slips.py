"""Slips in copying the right numbers: a mistyped digit, the wrong place, or the wrong rounding."""

import math
import re
from collections.abc import Iterator

from lmcheck.claims.claim import Stated
from lmcheck.claims.claimed import Case
from lmcheck.claims.labels import corrected, subject
from lmcheck.core.findings import Check, Finding
from lmcheck.manual.conditioning import floating_point_error

_LEAST_SLACK = 1e-12
_SLIP = "a slip in copying: compare the text with its source."


def miscopied(case: Case, most: int) -> list[Finding]:
    if case.claimed.first_hand:
        return []
    wrong = case.open
    agreeing = sum(check.status == "agrees" for check in case.checks)
    written = [(case.checks[place], stated) for place in wrong if (stated := case.origins[place].stated)]
    if not (agreeing and len(written) == len(wrong) <= most) or wrong == case.wrong_among(("n_missing",)):
        return []
    tested = case.claims_any("std_error") and not case.wrong_among(("std_error",))
    slips = [_slip(check, stated, _slack(case), tested=tested) for check, stated in written]
    if not all(slips):
        return []
    described = (f"{corrected(check)} ({slip})" for (check, _), slip in zip(written, slips, strict=True))
    rest = "Everything else" if agreeing + len(wrong) == len(case.checks) else "Much else"
    return case.error("miscopied", f"{'. '.join(described)}. {rest} agrees, so this is likely {_SLIP}", wrong)


def is_cut_off(claimed: float, truth: float, unit: float, slack: float) -> bool:
    return claimed * truth >= 0 and abs(claimed) - slack <= abs(truth) < abs(claimed) + unit


def is_rounded_twice(claimed: float, truth: float, unit: float, slack: float) -> bool:
    """First to one more digit, so that 0.1249 becomes 0.125 and then 0.13."""
    return claimed * truth >= 0 and -0.55 * unit - slack <= abs(truth) - abs(claimed) < 0.45 * unit + slack


_MISROUNDINGS = {
    "cut off after their last digit, not rounded": is_cut_off,
    "rounded twice, first to one more digit": is_rounded_twice,
}


def misrounded(case: Case, least: int) -> list[Finding]:
    """One rule gives every written number of the statistics that are wrong, ``least`` of them or more."""
    statistics = {case.checks[place].statistic for place in case.open}
    written = {
        place: stated.high - stated.low
        for place, (check, (_, stated)) in enumerate(zip(case.checks, case.origins, strict=True))
        if stated
        and check.statistic in statistics
        and place not in case.explained
        and _is_plain(check, stated)
    }
    if case.claimed.first_hand or len(case.open) < least or not written.keys() >= set(case.open):
        return []
    for how, gives in _MISROUNDINGS.items():
        numbers = ((case.checks[place], unit) for place, unit in written.items())
        if all(gives(c.claimed, c.recomputed, unit, _slack(case) * abs(c.recomputed)) for c, unit in numbers):
            count = len(case.open)
            which = {1: "it", 2: "both that differ"}.get(count, f"all {count:,} that differ")
            cause = f"The numbers were {how}: that gives {which}. Round each once, to the nearest."
            return case.error("miscopied", f"{case.correction()}{cause}", case.open)
    return []


def _is_plain(check: Check, stated: Stated) -> bool:
    """Whether it is a checked number, and not a bound or a significance code."""
    is_number = math.isfinite(check.claimed) and not stated.text.lstrip().startswith(("<", ">"))
    return is_number and check.status != "unchecked" and not check.statistic.endswith("stars")


def misplaced(case: Case) -> list[Finding]:
    """The right numbers in the wrong places, as when two cells or rows are exchanged, or labels slide."""
    written = [(case.checks[place], stated) for place in case.open if (stated := case.origins[place].stated)]
    if not 1 < len(written) == len(case.open):
        return []
    written.sort(key=lambda pair: pair[0].claimed)
    owners = sorted((check for check, _ in written), key=lambda check: check.recomputed)
    pairs = list(zip(written, owners, strict=True))
    if not all(
        _near(check.claimed, owner.recomputed, stated, _slack(case)) for (check, stated), owner in pairs
    ):
        return []
    (check, _), owner = pairs[0]
    message = (
        f"{corrected(check)}. {subject(owner.statistic, owner.term)} has that value: {len(pairs):,} numbers "
        f"have changed places, which is likely {_SLIP}"
    )
    return case.error("miscopied", message, case.open)


def _slack(case: Case) -> float:
    """Only the other program's arithmetic: among many digits, some slip comes within ``rtol`` by chance."""
    return min(case.rtol, max(floating_point_error(case.statistics), _LEAST_SLACK))


def _near(value: float, truth: float, stated: Stated, rtol: float) -> bool:
    """Whether the truth would be written as this value, at the precision of ``stated``."""
    return abs(value - truth) <= (stated.high - stated.low) / 2 + rtol * abs(truth) < math.inf


def _slip(check: Check, stated: Stated, rtol: float, *, tested: bool) -> str:
    """The slip that turns the right number into the written one, or nothing if no one slip does.

    An estimate with its point moved is one in other units, unless it is ``tested`` by numbers that agree.
    """
    truth = check.recomputed
    if not math.isfinite(truth):
        return ""
    if check.statistic == "stars":
        return "the code is not that of its p"
    if not math.isfinite(check.claimed) or stated.text.lstrip().startswith(("<", ">")):
        return ""
    if check.claimed and _near(-check.claimed, truth, stated, rtol):
        return "the sign is wrong"
    if any(_near(check.claimed, truth * 10.0**shift, stated, rtol) for shift in range(-9, 10)):
        if "e" in stated.text.lower():
            return "the exponent is mistyped"
        if abs(check.claimed) > 30 * (stated.high - stated.low) and (tested or check.statistic != "estimate"):
            return "the point is misplaced"
    return next(
        (slip for slip, value in retyped(check.claimed, stated) if _near(value, truth, stated, rtol)), ""
    )


def retyped(value: float, stated: Stated) -> Iterator[tuple[str, float]]:
    """The values that are one digit or one swap away from the written one."""
    digits = re.sub(r"\D", "", re.split(r"[eE]", stated.text)[0])
    if not digits or not value:
        return
    unit = math.copysign(10.0 ** round(math.log10(abs(value) / max(int(digits), 1))), value)
    for k in range(len(digits)):
        for digit in "0123456789":
            other = int(digits[:k] + digit + digits[k + 1 :])
            if other or "e" not in stated.text.lower():  # no tiny number is written as 0.0e+00
                yield "one mistyped digit", other * unit
    for k in range(len(digits) - 1):
        yield "two digits swapped", int(digits[:k] + digits[k + 1] + digits[k] + digits[k + 2 :]) * unit
