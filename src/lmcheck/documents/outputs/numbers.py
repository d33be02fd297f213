"""What a written number says: the range of values that would be written so."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from lmcheck.claims.claim import Claim, Stated

NUMERAL = r"[-+]?(?:\d{1,330}(?:\.\d{0,340})?|\.\d{1,340})(?:[eE][-+]?\d{1,3})?"
_WRITTEN = re.compile(rf"(?P<bound>[<>]?) ?(?P<numeral>{NUMERAL})", re.ASCII)
_NOT_FINITE = {"NA": math.nan, "NaN": math.nan, "Inf": math.inf, "-Inf": -math.inf}


class Number(NamedTuple):
    value: float  # NaN for NA, and for stars
    stated: Stated


def claim_of(statistic: str, numbers: Sequence[Number], **details: Any) -> Claim:
    return Claim(statistic, [each.value for each in numbers], [each.stated for each in numbers], **details)


class Written(NamedTuple):
    """A number, a bound such as ``<2e-16``, or one of R's NA, NaN and Inf."""

    text: str
    value: float
    place: int = 0  # the power of ten of its last digit
    digits: int = 0  # significant, trailing zeros included; 0 for zero and for what is not finite
    bound: str = ""

    @classmethod
    def read(cls, text: str) -> "Written | None":
        if text in _NOT_FINITE:
            return cls(text, _NOT_FINITE[text])
        if not (match := _WRITTEN.fullmatch(text)):
            return None
        _, digits, place = Decimal(match["numeral"]).as_tuple()
        value = float(match["numeral"])
        if not math.isfinite(value):
            return cls(text, value)
        return cls(text, value, min(int(place), 300), len(digits) if value else 0, match["bound"])

    def place_of_digit(self, digit: int) -> int:
        """The power of ten of this significant digit, counted from 1."""
        return self.place + self.digits - digit

    @property
    def last_nonzero_place(self) -> int:
        return int(Decimal(repr(self.value)).normalize().as_tuple().exponent) if self.digits else 300

    def within(self, reach: float) -> Stated:
        """The values this near to it; for a bound, those beyond it."""
        if self.bound:
            low, high = (-math.inf, self.value) if self.bound == "<" else (self.value, math.inf)
            return Stated(self.text, low, high)
        # The decimals at each end are no doubles, and a tie must stay inside.
        reach += 2 * math.ulp(self.value) if reach and math.isfinite(self.value) else 0.0
        return Stated(self.text, self.value - reach, self.value + reach)


def half(place: int) -> float:
    return 0.5 * 10.0**place
