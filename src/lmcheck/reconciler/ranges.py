"""Interval arithmetic on rounded numbers, and the record of where they meet."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from lmcheck.claims.claim import Stated
from lmcheck.claims.labels import subject
from lmcheck.core.findings import Check
from lmcheck.core.text import number

_NOISY_NEAR_ZERO = ("r_squared", "adj_r_squared", "f_statistic", "t_value")


class Range(NamedTuple):
    low: float
    high: float

    @property
    def size(self) -> "Range":
        """The range of the absolute value."""
        ends = abs(self.low), abs(self.high)
        return Range(0.0 if self.low <= 0 <= self.high else min(ends), max(ends))

    def meets(self, other: "Range") -> bool:
        """Whether they share a value. The ranges of 0.8 and 0.9 only touch, and do not."""
        shared = min(self.high, other.high) - max(self.low, other.low)
        narrower = min(self.high - self.low, other.high - other.low)
        if math.isnan(self.low) or math.isnan(other.low):
            return False
        if 0 < narrower < math.inf:
            return shared > 1e-6 * narrower
        return shared >= -1e-12 * min(abs(self.low), abs(self.high))

    def __str__(self) -> str:
        digits = next((d for d in range(4, 10) if number(self.low, d) != number(self.high, d)), 0)
        if not digits:
            return number(self.low, 10)
        if math.isinf(self.low) != math.isinf(self.high):
            return f"at most {number(self.high)}" if math.isinf(self.low) else f"at least {number(self.low)}"
        return f"between {number(self.low, digits + 1)} and {number(self.high, digits + 1)}"


UNDEFINED = Range(math.nan, math.nan)


def exactly(value: float) -> Range:
    return Range(value, value)


def image(function: Callable[..., Any], *ranges: Range) -> Range:
    """The range of a function that rises or falls throughout in each of its arguments.

    It is given NumPy's floats, which divide by 0. The caller silences their warnings.
    """
    ends = [
        (np.float64(low),) if low == high else (np.float64(low), np.float64(high)) for low, high in ranges
    ]
    values = [float(function(*corner)) for corner in product(*ends)]
    defined = [value for value in values if value == value]
    return Range(min(defined), max(defined)) if defined else UNDEFINED


@dataclass(eq=False)
class Figure:
    """One claimed number, and what is known so far of where it lies."""

    name: str
    term: str | None
    value: float
    stated: Stated
    whole: bool  # whether it is a count
    range: Range
    check: Check | None = None
    fault: str = ""
    used: bool = False  # in a relation that holds

    def outcome(self) -> Check:
        if self.check is not None:
            return self.check
        if self.used:
            return Check(self.name, self.term, self.value, self.value, "agrees", self.stated.text)
        return Check(self.name, self.term, self.value, math.nan, "unchecked", self.stated.text)


@dataclass(frozen=True)
class Ledger:
    rtol: float

    def meet(
        self, figure: Figure | None, implied: Range, basis: str, using: Iterable[Figure | None] = ()
    ) -> None:
        """Record whether a number lies where ``basis`` puts it, and narrow it to there."""
        if figure is None:
            return
        own = figure.range
        shared = Range(
            max(own.low, implied.low - self._slack(figure, implied.low)),
            min(own.high, implied.high + self._slack(figure, implied.high)),
        )
        undefined = math.isnan(own.low), math.isnan(implied.low)
        agrees = all(undefined) or (not any(undefined) and shared.low <= shared.high)
        wanted = own.high if math.isnan(figure.value) else figure.value
        nearest = math.nan if undefined[1] else float(min(implied.high, max(implied.low, wanted)))
        if not figure.fault:
            text = figure.stated.text
            figure.check = Check(
                figure.name, figure.term, figure.value, nearest, "agrees" if agrees else "disagrees", text
            )
        if agrees:
            figure.range = own if any(undefined) else shared
            for other in filter(None, using):
                other.used = True
        elif not figure.fault:
            truth = "its p" if figure.name == "stars" else "it"
            printed = f"{subject(figure.name, figure.term)} is printed as {figure.stated.text}"
            figure.fault = f"{printed}, but by {basis} {truth} is {implied}."

    def _slack(self, figure: Figure, value: float) -> float:
        if figure.whole or not math.isfinite(value):
            return 0.0
        return self.rtol * max(abs(value), 1e-3 if figure.name in _NOISY_NEAR_ZERO else 0.0)
