"""Weighted sums of variables over the levels of factors, with no rounding."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from lmcheck.core.design import Codes, Floats
from lmcheck.exact.fixedpoint import BITS, Fixed
from lmcheck.exact.roundings import product_error

_BLOCK = 1 << 14  # rows whose slices stay in the cache
_MOST_BITS = 33  # two such slices hold nearly every value


@dataclass(frozen=True, eq=False)
class Levels:
    """The level of each row in each factor. All the factors' levels are numbered in one run."""

    places: tuple[Codes, ...]
    ends: tuple[int, ...]  # where each factor's levels end
    weights: Floats | None  # below 1

    @classmethod
    def of(cls, factors: Sequence[Codes], weights: Floats | None) -> "Levels":
        ends = np.cumsum([codes.max(initial=-1) + 1 for codes in factors]).tolist()
        places = [factors[0], *(codes + start for codes, start in zip(factors[1:], ends, strict=False))]
        return cls(tuple(places), tuple(ends), weights)

    def blocks(self) -> list[slice]:
        return [slice(start, start + _BLOCK) for start in range(0, len(self.places[0]), _BLOCK)]

    def spread(self, effects: Floats, block: slice) -> Floats:
        """Each of these rows' sum of the effects of its levels."""
        first, *others = (effects.take(places[block], mode="clip") for places in self.places)
        return sum(others, first)

    def sums(self, values: Callable[[slice], Floats], exponent: int) -> Fixed:
        """One row, with a column for each level, for a variable that is divided by ``2**exponent``.

        ``values`` gives it in any block of rows.
        """
        totals: dict[int, Floats] = defaultdict(lambda: np.zeros(self.ends[-1]))
        for block in self.blocks():
            scaled = values(block) * 2.0**-exponent * 2.0**self._bits
            if self.weights is None:
                self._add(totals, scaled, block)
            else:
                product = scaled * self.weights[block]
                error = product_error(scaled, self.weights[block], product)
                self._add(totals, error * 2.0**self._bits, block, 1)
                self._add(totals, product, block)
        digits = np.zeros((-(-self._bits * max(totals, default=0) // BITS) + 2, 1, self.ends[-1]), np.int64)
        for depth, total in totals.items():
            level, shift = divmod(self._bits * depth, BITS)
            whole = total.astype(np.int64)
            digits[level] += whole >> shift
            digits[level + 1] += (whole & ((1 << shift) - 1)) << (BITS - shift)
        return Fixed(digits, -self._bits).carried()

    @cached_property
    def _bits(self) -> int:
        """In a slice of a value: few enough for doubles to add those of a level's rows exactly."""
        most = len(self.places[0])
        if most > 1 << (53 - _MOST_BITS):
            most = max(int(np.bincount(places).max()) for places in self.places)
        return min(53 - (most - 1).bit_length(), _MOST_BITS)

    def _add(self, totals: dict[int, Floats], rest: Floats, block: slice, start: int = 0) -> None:
        """Cut whole numbers off ``rest`` until nothing is left, and add each to the totals of its depth."""
        places = [codes[block] for codes in self.places]
        for depth in count(start):
            whole = np.rint(rest)
            for codes in places:
                np.add.at(totals[depth], codes, whole)
            rest -= whole
            unfinished = rest != 0
            if not (left := np.count_nonzero(unfinished)):
                return
            if left < len(rest) // 4:
                rest, places = rest[unfinished], [codes[unfinished] for codes in places]
            rest *= 2.0**self._bits

    def totals(self) -> Fixed:
        """The weight of each level of the first factor."""
        weights = np.broadcast_to(1.0, len(self.places[0])) if self.weights is None else self.weights
        halves = Levels(self.places[:1], self.ends[:1], None).sums(weights.__getitem__, 1)
        return Fixed(halves.digits, halves.exponent + 1, is_carried=True)


def stacked(rows: Iterable[Fixed]) -> Fixed:
    """One matrix of these rows. Work on long ones takes less memory, and is quicker, one at a time."""
    parts = [row.carried() for row in rows]
    top = max(part.exponent for part in parts)
    top += BITS * any((top - part.exponent) % BITS for part in parts)  # shifting the bits may carry
    depth = -((min(part.last_exponent for part in parts) - top) // BITS) + 1
    digits = np.zeros((depth, len(parts), parts[0].digits.shape[2]))
    while parts:
        part = parts.pop()
        digits[:, len(parts)] = part.digits_from(top, depth)[:, 0]
    return Fixed(digits, top, is_carried=True)


def is_nested(inner: Codes, outer: Codes) -> bool:
    """Whether each level of ``inner`` lies within one level of ``outer``."""
    homes = np.empty(inner.max(initial=-1) + 1, outer.dtype)
    homes[inner] = outer
    return bool((homes[inner] == outer).all())
