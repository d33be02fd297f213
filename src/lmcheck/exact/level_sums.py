"""Weighted sums of variables over the levels of factors, with no rounding."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, count
from operator import iadd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Codes, Floats
from lmcheck.exact.fixedpoint import BITS, Fixed
from lmcheck.exact.rounding_errors import exact_product
from lmcheck.exact.rows import CACHED_ROWS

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
        return [slice(start, start + CACHED_ROWS) for start in range(0, len(self.places[0]), CACHED_ROWS)]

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
            scaled, error = values[block] * 2.0**-exponent, None
            scaled *= 2.0**self._bits
            if weights is not None:
                scaled, error = exact_product(scaled, weights[block])
            self._add(totals, scaled, error, [codes[block] for codes in self.places])
        slices = [part for pairs in totals.values() for part in (pairs.real, pairs.imag)]
        slices = slices or [np.zeros(self.ends[-1])]
        return Fixed.total(Fixed(part[None, None], -self._bits * k) for k, part in enumerate(slices, 1))

    def _add(
        self, totals: dict[int, Pairs], values: Floats, errors: Floats | None, places: list[Codes]
    ) -> None:
        """Cut whole numbers off until nothing is left, and add each to the totals of its depth."""
        terms, pairs = [values], np.empty(len(values), complex)
        pairs.real = _cut(terms)
        if errors is not None:  # they are too small to have had a whole part
            terms.append(errors)
        for depth in count():
            pairs.imag = _cut(terms, self._bits)
            for codes in places:
                np.add.at(totals[depth], codes, pairs)
            unfinished = [term != 0 for term in terms]
            if not (terms := [term for term, left in zip(terms, unfinished, strict=True) if left.any()]):
                return
            if np.count_nonzero(left := unfinished[0] | unfinished[-1]) < len(left) // 4:
                kept = np.flatnonzero(left)
                terms, places = [term[kept] for term in terms], [codes[kept] for codes in places]
            pairs = pairs[: len(terms[0])]
            pairs.real = _cut(terms, self._bits)


def _cut(terms: list[Floats], bits: int = 0) -> Floats:
    """Move the terms up by some bits, and take out the sum of their whole parts."""
    wholes = []
    for term in terms:
        if bits:
            term *= 2.0**bits
        wholes.append(np.rint(term))
        term -= wholes[-1]
    return reduce(iadd, wholes)


@dataclass(frozen=True, eq=False)
class Meetings:
    """The pairs of levels that have a row in common, each of one factor with one of a later factor."""

    size: int  # the number of levels
    # For each two factors: the pairs as SciPy's indices and index pointers, and each row's pair.
    pairs: list[tuple[NDArray[Any], NDArray[Any], Codes]]

    @classmethod
    def of(cls, levels: Levels) -> "Meetings":
        pairs, starts, size = [], (0, *levels.ends), levels.ends[-1]
        index = np.int32 if max(len(levels.places[0]), size) < 2**31 else np.int64
        for first, later in combinations(range(len(levels.places)), 2):
            start, width = starts[later], starts[later + 1] - starts[later]
            keys, numbers = _renumbered(levels.places[first] * width + levels.places[later] - start)
            row_starts = np.searchsorted(keys, np.arange(size + 1) * width)
            pairs.append(((keys % width + start).astype(index), row_starts.astype(index), numbers))
        return cls(size, pairs)

    def sums(self, values: Floats | None) -> Any:
        """Sparse and upper triangular: each pair's sum of these values, or its number of rows."""
        from scipy import sparse  # slow to import

        first, *others = (
            sparse.csr_array(
                (np.bincount(numbers, values).astype(float, copy=False), across.copy(), starts.copy()),
                (self.size,) * 2,
            )
            for across, starts, numbers in self.pairs
        )
        sums = sum(others, first)
        sums.eliminate_zeros()
        return sums


def _renumbered(keys: Codes) -> tuple[Codes, Codes]:
    """The distinct keys in order, and the place of each key among them."""
    if (size := keys.max() + 1) > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.zeros(size, bool)
    present[keys] = True
    return np.flatnonzero(present), np.cumsum(present)[keys] - 1


def is_nested(inner: Codes, outer: Codes) -> bool:
    """Whether each level of ``inner`` lies within one level of ``outer``."""
    if len(inner) > _SAMPLE and not is_nested(inner[:_SAMPLE], outer[:_SAMPLE]):
        return False
    homes = np.empty(inner.max(initial=-1) + 1, outer.dtype)
    homes[inner] = outer
    return bool((homes[inner] == outer).all())
