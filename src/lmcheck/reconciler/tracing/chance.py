"""How unlikely it is that two numbers agree by chance, in bits: each halves that chance."""

import math

from lmcheck.reconciler.ranges import Range

TRACED = 7  # bits, beyond those that the choice among outputs takes, by which a source is identified
CONVICTS = 14  # and by which it is so sure that a number that differs from it is wrong

# Over how many natural logarithms each kind of number is taken to be spread. Estimates have either sign, and
# an error or a limit is of about the size of its estimate.
_SPREADS = {"estimate": 8.0, "f_statistic": 4.0}
_USUAL_SPREAD = 2.0
_SHARES = ("r_squared", "p_value")  # which lie between 0 and 1
_MOST = 20.0  # that one number can give


def bits_of(name: str, *ranges: Range, least: float = 0.0) -> float:
    """For a statistic that is printed as these ranges. An estimate varies by at ``least`` half its error."""
    width = max(each.high - each.low for each in ranges)
    size = max(ranges[0].size.high, least)
    if not (math.isfinite(width) and size > 0):
        return 0.0
    spread = (
        min(1.0, _USUAL_SPREAD * size) if name.endswith(_SHARES) else _SPREADS.get(name, _USUAL_SPREAD) * size
    )
    return min(max(math.log2(spread / max(width, 1e-300)), 0.0), _MOST)


def bits_to_choose(count: int) -> float:
    return math.log2(max(count, 1))
