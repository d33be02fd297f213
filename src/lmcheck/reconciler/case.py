"""Everything known about one statsmodels fit, for the causes to look through."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from lmcheck.fitting.formulas import FittedFormula
from lmcheck.fitting.results import Reading
from lmcheck.manual import CATALOGUE, Statistics
from lmcheck.reconciler.audit import Check
from lmcheck.reconciler.findings import is_not

_HEADLINES = ("r_squared", "estimate", "std_error", "p_value", "f_statistic")


@dataclass(frozen=True, eq=False)
class Case:
    reading: Reading
    statistics: Statistics
    names: Sequence[str]  # of the columns of ``statistics``
    checks: list[Check]
    formula: FittedFormula | None
    by_lm: bool  # lmcheck made the fit, and left its aliased columns out

    @cached_property
    def disagreements(self) -> list[Check]:
        return [check for check in self.checks if check.status == "disagrees"]

    def claimed(self, statistic: str) -> float:
        return next(check.claimed for check in self.checks if check.statistic == statistic)

    def correction(self, prefer: Sequence[str] = _HEADLINES) -> str:
        """A sentence with the right value of the most telling number that is wrong."""
        return correction(self.disagreements, prefer)


def correction(wrong: Sequence[Check], prefer: Sequence[str] = _HEADLINES) -> str:
    if not wrong:
        return ""

    def telling(check: Check) -> tuple[bool, int, int]:
        rank = prefer.index(check.statistic) if check.statistic in prefer else len(prefer)
        return math.isnan(check.recomputed), rank + 10 * min(check.digits or 0, 2), check.digits or 0

    check = min(wrong, key=telling)
    label = CATALOGUE[check.statistic].label if check.statistic in CATALOGUE else check.statistic
    subject = (
        f"The {label} of `{check.term}`" if check.term else label if label[0].isupper() else f"The {label}"
    )
    return f"{subject} is {is_not(check.recomputed, check.claimed)}. "
