"""What it takes for a nearby model to count as the cause, and how many may be tried."""

import math
from collections.abc import Collection, Sequence

from lmcheck.claims.claimed import Case
from lmcheck.claims.refit import Refit
from lmcheck.core.findings import Check
from lmcheck.manual import Statistics

LEAST_EVIDENCE = 3.0  # digits: of a few dozen wrong models, one may match two by chance
_WORK = 2e9  # multiplications, about a second
_PER_ROW = 100  # what copying and reading a row costs, in those
_FEWEST, _MOST = 12, 200


def affordable(case: Case) -> int:
    """How many refits may be tried."""
    work = case.statistics.n * ((len(case.refit.names) + 2) ** 2 + _PER_ROW)
    return int(min(max(_WORK / work, _FEWEST), _MOST))


def gives(case: Case, model: Refit | Statistics, statistics: Collection[str]) -> bool:
    """Whether the model gives the claims of these statistics. Most trials need go no further."""
    claims = [claim for claim in case.claimed.claims if claim.statistic in statistics]
    return all(check.status != "disagrees" for check in case.under(model, claims))


def evidence(case: Case, checks: Sequence[Check], mended: Sequence[int]) -> float:
    """How many digits of these claims a trial's checks match: what matching them by chance would take."""
    total = 0.0
    for place in mended:
        check, stated = checks[place], case.origins[place].stated
        value, rounding = abs(check.claimed), stated.high - stated.low if stated else 0.0
        width = max(rounding, 2 * abs(check.claimed - check.recomputed), 1e-15 * value)
        if 0 < width < value < math.inf:
            total += math.log10(value / width)
    return total
