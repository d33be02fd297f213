"""Weighted sums of variables over the levels of factors, with no rounding."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Codes, Floats
from lmcheck.exact.fixedpoint import BITS, Fixed
from lmcheck.exact.roundings import product_error

_BLOCK = 1 << 14  # rows whose slices stay in the cache
_SAMPLE = 1000  # rows

Pairs = NDArray[np.complex128]  # two slices as one number, which NumPy adds up by level in the time of one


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

    def spread(self, effects: Floats, chosen: slice | Codes) -> Floats:
        """Each of these rows' sum of the effects of its levels, which are along the last axis."""
        first, *others = (effects.take(places[chosen], axis=-1, mode="clip") for places in self.places)
        return sum(others, first)

    @cached_property
    def counts(self) -> Codes:
        """The number of rows in each level."""
        first, *others = (np.bincount(places, minlength=self.ends[-1]) for places in self.places)
        return sum(others, first)

    @cached_property
    def most_rows(self) -> int:
        return int(self.counts.max(initial=1))

    def totals(self) -> Fixed:
        """One row, of each level's weight."""
        if self.weights is None:
            return Fixed(self.counts[None, None], 0).carried()
        return self._sums(self.weights, 0, None)

    def sums(self, values: Floats, exponent: int) -> Fixed:
        """One row, with a column for each level, for a variable that is divided by ``2**exponent``."""
        return self._sums(values, exponent, self.weights)

    @cached_property
    def _bits(self) -> int:
        """In a slice of a value: few enough for doubles to add those of a level's rows exactly."""
        return min(53 - self.most_rows.bit_length(), 2 * BITS)

    def _sums(self, values: Floats, exponent: int, weights: Floats | None) -> Fixed:
        totals: dict[int, Pairs] = defaultdict(lambda: np.zeros(self.ends[-1], complex))
        for block in self.blocks():
            terms = [scaled := values[block] * 2.0**-exponent * 2.0**self._bits]
            if weights is not None:
                product = scaled * weights[block]
                terms = [product, product_error(scaled, weights[block], product)]
            self._add(totals, terms, [codes[block] for codes in self.places])
        slices = [part for pairs in totals.values() for part in (pairs.real, pairs.imag)]
        slices = slices or [np.zeros(self.ends[-1])]
        return Fixed.total(Fixed(part[None, None], -self._bits * k) for k, part in enumerate(slices, 1))

    def _add(self, totals: dict[int, Pairs], terms: list[Floats], places: list[Codes]) -> None:
        """Cut whole numbers off the terms until nothing is left, and add each to the totals of its depth."""
        for depth in count():
            pairs = np.empty(len(places[0]), complex)
            pairs.real = self._cut(terms)
            pairs.imag = self._cut(terms)
            for codes in places:
                np.add.at(totals[depth], codes, pairs)
            unfinished = np.logical_or.reduce([term != 0 for term in terms])
            if not (left := np.count_nonzero(unfinished)):
                return
            if left < len(unfinished) // 4:
                terms, places = [term[unfinished] for term in terms], [codes[unfinished] for codes in places]

    def _cut(self, terms: list[Floats]) -> Floats:
        """The sum of their whole parts. Each keeps its fraction, moved up by a slice."""
        wholes = [np.rint(term) for term in terms]
        for term, whole in zip(terms, wholes, strict=True):
            term -= whole
            term *= 2.0**self._bits
        return sum(wholes[1:], wholes[0])


def stacked(blocks: Iterable[Fixed]) -> Fixed:
    """One matrix of these blocks of rows. Long rows take less memory and time when worked on apart."""
    parts = [block.carried() for block in blocks]
    if len(parts) == 1:
        return parts[0]
    top = max(part.exponent for part in parts)
    top += BITS * any((top - part.exponent) % BITS for part in parts)  # shifting the bits may carry
    depth = -((min(part.last_exponent for part in parts) - top) // BITS) + 1
    end = sum(part.digits.shape[1] for part in parts)
    digits = np.empty((depth, end, parts[0].digits.shape[2]))
    while parts:
        part = parts.pop().digits_from(top, depth)
        digits[:, end - part.shape[1] : end] = part
        end -= part.shape[1]
    return Fixed(digits, top, is_carried=True)


def is_nested(inner: Codes, outer: Codes) -> bool:
    """Whether each level of ``inner`` lies within one level of ``outer``."""
    if len(inner) > _SAMPLE and not is_nested(inner[:_SAMPLE], outer[:_SAMPLE]):
        return False
    homes = np.empty(inner.max(initial=-1) + 1, outer.dtype)
    homes[inner] = outer
    return bool((homes[inner] == outer).all())
