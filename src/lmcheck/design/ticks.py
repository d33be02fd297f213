"""Numbers that doubles would round, such as 64-bit ids and nanosecond times, as whole counts of ticks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Floats

LONG = 2**53  # from here on, doubles skip integers
LONGEST = 2**256  # beyond this, arithmetic goes on in doubles, so that a formula cannot swell its numbers


@dataclass(frozen=True, eq=False)
class Ticks:
    counts: NDArray[Any]  # 64-bit or Python integers, which mean nothing where the number is not finite
    per_unit: int = 1

    @classmethod
    def of(cls, numbers: Sequence[Fraction | float]) -> "Ticks":
        exact = [Fraction(number if math.isfinite(number) else 0) for number in numbers]
        per_unit = math.lcm(*(number.denominator for number in exact))
        return cls(np.array([int(number * per_unit) for number in exact], object), per_unit)

    @classmethod
    def of_whole(cls, values: Floats, below: int) -> "Ticks | None":
        """None unless each finite value is a whole number of a size below this."""
        finite = np.where(np.isfinite(values), values, 0)
        largest = np.abs(finite).max(initial=0)
        if largest >= below or (finite != np.rint(finite)).any():
            return None
        return cls(finite.astype(np.int64) if largest < LONG else np.array([*map(int, finite)], object))

    @property
    def largest(self) -> int:
        return max(int(self.counts.max(initial=1)), -int(self.counts.min(initial=0)))

    def take(self, rows: NDArray[Any]) -> "Ticks":
        return Ticks(self.counts[rows], self.per_unit)

    def doubles(self) -> Floats:
        """Each rounded once."""
        fits = self.per_unit == 1 or max(self.largest, self.per_unit) < LONG
        return np.asarray(self.counts.astype(float if fits else object) / self.per_unit, float)

    def times(self, factors: Any, largest: int) -> NDArray[Any]:
        """The counts multiplied, with room for one addition. No factor is larger than ``largest``."""
        kind = np.int64 if self.largest * largest < 2**62 else object
        return np.asarray(self.counts.astype(kind) * np.asarray(factors, kind))


def in_common(parts: Sequence[Ticks]) -> tuple[list[NDArray[Any]], int]:
    """The counts of each in one tick, and how many of that make a unit."""
    per_unit = math.lcm(*(part.per_unit for part in parts))
    factors = [per_unit // part.per_unit for part in parts]
    return [part.times(factor, factor) for part, factor in zip(parts, factors, strict=True)], per_unit


def calculate(sign: str, left: Ticks, right: Ticks) -> Ticks | None:
    """The exact result, or None if it has no one tick. What is divided by 0 means nothing."""
    if sign == "/" and len(right.counts) == 1 and right.counts[0]:
        sign, right = "*", Ticks.of([Fraction(right.per_unit, int(right.counts[0]))])
    if sign == "*":
        result = Ticks(left.times(right.counts, right.largest), left.per_unit * right.per_unit)
    elif sign in ("+", "-", "%%", "%/%"):
        (a, b), per_unit = in_common([left, right])
        if sign in ("+", "-"):
            result = Ticks(a + b if sign == "+" else a - b, per_unit)
        else:
            b = np.where(b == 0, 1, b)
            result = Ticks(a % b, per_unit) if sign == "%%" else Ticks(a // b)
    else:
        return None
    return result if max(result.largest, result.per_unit) < LONGEST else None
