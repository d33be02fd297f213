"""A fit that kept columns which determine one another, as statsmodels does in the dummy trap."""

import math

from lmcheck.claims.claimed import Claimed
from lmcheck.core.text import quoted
from lmcheck.manual.dependencies import shortest_estimate, tied_columns
from lmcheck.reconciler.matching import Match

_SINGULAR = 1e12  # a condition number from which on a solver's rounding decides the estimates
_SLACK = 1e-6  # of the largest estimate: that of a column of zeros is printed as noise, such as 2e-16


def why_shared(claimed: Claimed, matched: Match) -> str:
    """Why such an output in a document is a true record, though no refit gives it. Empty for any other."""
    statistics = matched.refit.statistics
    if claimed.line is None or not statistics.aliased.any() or statistics.absorbed or matched.unplaced:
        return ""
    shown = {
        column: stated
        for row, (value, stated) in claimed.per_term("estimate").items()
        if (column := matched.positions[row]) is not None
        and math.isfinite(value)
        and row not in claimed.conventions.placeholders
    }
    if len(shown) < len(matched.refit.names):
        return ""
    shortest = shortest_estimate(statistics, slice(None))
    slack = _SLACK * float(abs(shortest).max())
    tied = tied_columns(statistics)
    if all(stated.low - slack <= shortest[j] <= stated.high + slack for j, stated in shown.items()):
        outcome = "Its estimates agree with the shortest of the many solutions, but the rest was not refitted"
    elif _is_singular(claimed) and any(abs(shown[j].low) * _SLACK > abs(shortest).max() for j in tied):
        outcome = "Its estimates are the rounding of its solver, which cannot be reproduced"
    else:
        return ""
    names = quoted(matched.refit.names[j] for j in sorted(tied))
    return f"The data do not determine {names}, yet the fit kept each. {outcome}. Drop one, and fit again."


def _is_singular(claimed: Claimed) -> bool:
    return any(each.statistic == "condition_number" and each.values[0] > _SINGULAR for each in claimed.claims)
