"""What a formula learns from the whole data: column types, levels, means, quantiles.

Each fact is made of one part per partition and a rule that combines the parts exactly. Data in memory are
a single partition. Once learned, a fact is replayed, so new data are coded as the fitted data were.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial
from typing import Any, TypeVar

import numpy as np

from lmcheck.model import Floats

Part = TypeVar("Part")
Fact = TypeVar("Fact")
Key = tuple[str | int, str]  # which fact, and of which variable
_HUGE = 2.0**900


class UnlearnedError(Exception):
    """Stops the work on a partition that needs facts of the whole data, and carries its parts of them."""

    def __init__(self, parts: dict[Key, tuple[Any, Callable[[list[Any]], Any]]]) -> None:
        self.parts = parts


class Memory:
    def __init__(self, *, partitioned: bool = False) -> None:
        self.partitioned = partitioned
        self.facts: dict[Key, Any] = {}

    def recall(self, key: Key, part: Callable[[], Part], combine: Callable[[list[Part]], Fact]) -> Fact:
        if key not in self.facts:
            if self.partitioned:
                raise UnlearnedError({key: (part(), combine)})
            self.facts[key] = combine([part()])
        fact: Fact = self.facts[key]
        return fact


def gather(function: Callable[[Part], Fact], items: Iterable[Part]) -> list[Fact]:
    """Map, going on past unlearned facts so that one pass over the partitions serves every item."""
    results, parts = [], {}
    for item in items:
        try:
            results.append(function(item))
        except UnlearnedError as unlearned:
            parts.update(unlearned.parts)
    if parts:
        raise UnlearnedError(parts)
    return results


class Whole:
    """Summaries of the whole data for one expression, which always asks for them in the same order."""

    def __init__(self, memory: Memory, expression: str) -> None:
        self.memory = memory
        self.expression = expression
        self.asked = 0

    def pool(self, part: Callable[[], Part], combine: Callable[[list[Part]], Fact]) -> Fact:
        self.asked += 1
        return self.memory.recall((self.asked, self.expression), part, combine)

    def sums(self, terms: Callable[[], Iterable[Floats]]) -> list[Fraction | float]:
        """The exact sum of each array."""
        return self.pool(lambda: [exact_sum(values) for values in terms()], _add)

    def count(self, values: Floats) -> tuple[int, int]:
        """How many values there are, and how many of them are missing."""
        total, missing = self.pool(lambda: [len(values), int(np.isnan(values).sum())], _add)
        return total, missing

    def mean(self, values: Floats) -> float:
        total, count = self.pool(lambda: [exact_sum(values), len(values)], _add)
        return rounded(total / count) if count else math.nan

    def extremes(self, values: Floats) -> tuple[float, float]:
        return self.pool(lambda: (values.min(initial=np.inf), values.max(initial=-np.inf)), _widest)

    def ranked(self, values: Floats, ranks: list[int]) -> Floats:
        """The values at these places, from 0, in sorted order. None may be missing."""
        if not self.memory.partitioned:
            return self.pool(lambda: np.partition(values, ranks)[ranks] + 0.0, only)
        # Doubles sort as these integers do. Each pass over the data settles 16 bits of every answer.
        bits = (values + 0.0).view(np.uint64)
        keys = np.where(values < 0, ~bits, bits | np.uint64(1 << 63))
        found = [(0, rank) for rank in ranks]
        for shift in (48, 32, 16, 0):
            found = self._narrow(keys >> np.uint64(shift), found)
        answers = np.array([key for key, _ in found], np.uint64)
        return np.where(answers >> np.uint64(63), answers ^ np.uint64(1 << 63), ~answers).view(float)

    def _narrow(self, keys: Any, found: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """From each answer's leading bits and its rank among the keys that share them, to 16 bits more."""

        def tallies() -> dict[int, Any]:
            return {
                prefix: np.unique(
                    (keys[keys >> np.uint64(16) == prefix]).astype(np.uint16), return_counts=True
                )
                for prefix in {prefix for prefix, _ in found}
            }

        return self.pool(tallies, partial(_next_bits, found))


def _next_bits(found: list[tuple[int, int]], parts: list[dict[int, Any]]) -> list[tuple[int, int]]:
    narrowed = []
    for prefix, rank in found:
        counts = np.zeros(1 << 16, np.int64)
        for digits, tally in (part[prefix] for part in parts):
            counts[digits] += tally
        digit = int(np.searchsorted(counts.cumsum(), rank, side="right"))
        narrowed.append((prefix << 16 | digit, rank - int(counts[:digit].sum())))
    return narrowed


def exact_sum(values: Floats) -> Fraction | float:
    """The sum with no rounding, or else an infinity or NaN.

    Adding and removing a large power of two cuts off each value's leading bits, and those add up exactly.
    """
    largest = float(np.abs(values).max(initial=0.0))
    if not math.isfinite(largest):
        return float(values[~np.isfinite(values)].sum())
    if largest > _HUGE:
        huge = np.abs(values) > _HUGE
        return exact_sum(values[huge] / _HUGE) * Fraction(_HUGE) + exact_sum(values[~huge])
    total = Fraction(0)
    while largest:
        anchor = math.ldexp(1.0, math.frexp(largest)[1] + len(values).bit_length() + 1)
        leading = (values + anchor) - anchor
        total += Fraction(float(leading.sum()))
        values = values - leading
        largest = float(np.abs(values).max())
    return total


def rounded(value: Fraction | float) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _add(parts: list[list[Any]]) -> list[Any]:
    return [sum(column) for column in zip(*parts, strict=True)]


def _widest(parts: list[tuple[float, float]]) -> tuple[float, float]:
    return float(np.min(parts, axis=0)[0]) + 0.0, float(np.max(parts, axis=0)[1]) + 0.0


def only(parts: list[Part]) -> Part:
    return parts[0]
