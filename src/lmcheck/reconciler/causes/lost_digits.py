"""Rounding, which is blamed only for what it could have caused."""

import re

from lmcheck.claims.claimed import Case
from lmcheck.core.findings import Finding
from lmcheck.core.text import quoted
from lmcheck.manual.conditioning import cancellation, fits_perfectly, floating_point_error, overlap

_FROM_OTHERS = ("p_value", "f_p_value", "stars")  # these magnify the errors of t and F
_HIGHEST_DEGREE = 20  # past it, the columns of R's contr.poly() are not the polynomials


def lost_digits(case: Case) -> list[Finding]:
    """Whether a fit in doubles can be as far off as these numbers are."""
    statistics = case.statistics
    if not statistics.sigma > 0 or (case.claimed.first_hand and fits_perfectly(statistics)):
        return []
    reach = min(floating_point_error(statistics), 1.0)
    sized = [check for place in case.open if (check := case.checks[place]).statistic not in _FROM_OTHERS]
    if not sized or not all(abs(c.claimed - c.recomputed) < reach * abs(c.recomputed) for c in sized):
        return []
    overlaps = overlap(statistics)
    if overlaps.max(initial=0.0) ** 2 > cancellation(statistics):
        cause = f"`{case.refit.names[int(overlaps.argmax())]}` is nearly a combination of other columns"
    else:
        cause = "the response is huge beside its residuals"
    message = (
        f"{case.correction()}A fit in doubles can lose that many digits here, as {cause}. Centre the "
        "variables, or give fewer digits."
    )
    return case.error("ill-conditioned", message, case.open)


def high_polynomials(case: Case) -> list[Finding]:
    """Only the contrasts of the highest degrees are wrong, and the fit that they span is right."""
    factors = set()
    for place in case.open:
        column = case.origins[place].column
        parts = () if column is None else case.refit.design.columns[column].parts
        degrees = ((part, re.fullmatch(r"\^(\d+)", part.level or "")) for part in parts)
        high = {
            part.variable.label
            for part, degree in degrees
            if degree and int(degree[1]) > _HIGHEST_DEGREE and len(part.variable.levels) > _HIGHEST_DEGREE + 2
        }
        if not high:
            return []
        factors |= high
    rest = "The rest of the fit agrees. " if case.open == case.wrong else ""
    message = (
        f"{case.correction()}{rest}{quoted(sorted(factors))} has more than "
        f"{_HIGHEST_DEGREE + 2} ordered levels, and then R's contrasts past degree {_HIGHEST_DEGREE} are not "
        "the polynomials that they are named for. Fit it in R with factor(x, ordered = FALSE)."
    )
    return case.error("ill-conditioned", message, case.open)
