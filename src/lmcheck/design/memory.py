"""What a formula learns from the whole data: column types, levels, means, quantiles.

Each fact is made of one part per partition and a rule that combines the parts exactly. Data in memory are
a single partition. Once learned, a fact is replayed, so new data are coded as the fitted data were.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial, reduce
from operator import add
from typing import Any, TypeVar

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.core.order_statistics import Search, Tally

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
        return self.pool(lambda: [exact_sum(values) for values in terms()], add_up)

    def count(self, values: Floats) -> tuple[int, int]:
        """How many values there are, and how many of them are missing."""
        total, missing = self.pool(lambda: [len(values), int(np.isnan(values).sum())], add_up)
        return total, missing

    def ranked(self, values: Floats, ranks: list[int]) -> Floats:
        """The values at these places, from 0, in sorted order. None may be missing."""
        if not self.memory.partitioned:
            return self.pool(lambda: np.partition(values, ranks)[ranks] + 0.0, only)
        search = Search.start(ranks)
        while search.windows:
            search = self.pool(partial(search.tallies, values), partial(_narrowed, search))
        return search.values(ranks)


def _narrowed(search: Search, parts: list[tuple[Tally, ...]]) -> Search:
    return search.narrowed(add_up(parts))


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


def add_up(parts: Sequence[Sequence[Any]]) -> list[Any]:
    return [reduce(add, column) for column in zip(*parts, strict=True)]


def only(parts: list[Part]) -> Part:
    return parts[0]
