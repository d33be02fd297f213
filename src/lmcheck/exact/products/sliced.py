"""The cross-products of scaled columns, from their slices: exact, unless a depth is set and reached."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Floats, Indices
from lmcheck.exact.fixedpoint import BASE, BITS, EXACT_TERMS, Fixed, as_run
from lmcheck.exact.products.enclosure import Enclosure
from lmcheck.exact.products.indicators import Indicators
from lmcheck.exact.products.slices import Slices, Workspace
from lmcheck.exact.rows import Rows, unbuffered
from lmcheck.exact.threads import over_parts

_SCATTERED_AT_ONCE = 1 << 15  # products, few enough to stay in the cache
_INT64_TERMS = 900  # sums of 2**53 that an int64 holds, with room for one more block
_COUNTED_AT_ONCE = 1 << 17  # rows
_SHALLOW = 6  # slices to a column, up to which all their products are formed
_TILE = 1024  # slices multiplied in one call, which bounds both the memory and the wait for Ctrl-C
_ONE = 2.0 ** (BITS - 2)  # the only slice of an indicator's 1


@dataclass(frozen=True, eq=False)
class Scales:
    """Column j is divided by ``2**exponents[j]``, and the weights by ``4**weight_exponent``."""

    exponents: NDArray[np.int64]
    weight_exponent: int


def sliced_products(rows: Rows, scales: Scales, depth: int | None) -> Enclosure:
    """With a ``depth``, what lies more than that many digits below a column's largest value is left out."""
    parts = over_parts(lambda part: _Products(part, scales, depth).add_up(), rows)
    totals, rounded_rows = zip(*parts, strict=True)
    centre = sum(totals[1:], totals[0]).carried()
    if depth is None or not any(rounded_rows):
        return Enclosure.exactly(centre)
    # In one row, the digits left out of three factors and of their product add up to less than this.
    radius = 4 * depth * 2.0 ** (-BITS * depth)
    return Enclosure(centre, np.full(len(scales.exponents), sum(rounded_rows) * radius))


class _Products:
    """Each slice has a place, and the product of two belongs at a place that follows from theirs."""

    def __init__(self, rows: Rows, scales: Scales, depth: int | None) -> None:
        self.rows, self.exponents, self.depth = rows, scales.exponents, depth
        self.indicators = indicators = Indicators.among(rows.X, scales.exponents)
        self.width = len(scales.exponents)
        self.step = self.width**2
        columns = np.arange(self.width)
        self.dense = slice(None)
        if indicators is not None:
            columns = np.delete(columns, indicators.columns)
            self.dense = as_run(columns[:-2])
        self.slices = Slices(scales.exponents, self.step, depth, columns)
        self.weights = None
        if rows.weights is not None:
            self.weights = Slices(np.array([2 * scales.weight_exponent]), self.step, depth)
        # Long multiplication by a weight puts one more digit in front.
        self.exponent = -2 * (BITS - 1) + (0 if rows.weights is None else 1)
        self.sums = np.zeros(0, np.int64)
        self.terms = 0  # the most products that any of the sums has taken
        self.carried: list[Fixed] = []
        self.rounded_rows = 0
        self.workspace = Workspace()

    @unbuffered
    def add_up(self) -> tuple[Fixed, int]:
        """The total, and the number of rows that may have been rounded."""
        for block in self.rows.blocks(EXACT_TERMS):
            self._add_block(block)
        if self.indicators is not None:
            for block in self.rows.blocks(_COUNTED_AT_ONCE):
                self._add_counts(self.indicators, block)
        self._reserve(1)
        return sum(self.carried, self._sums()), self.rounded_rows

    def _add_block(self, block: slice) -> None:
        """Multiply the slices on the left, which carry any weights, by those on the right."""
        right = self.slices
        right.cut(self.rows.augmented(block, self.dense))
        left, places, levels = self._left_slices(block)
        needed = self._levels(places) + self._levels(right.places) - 1
        self._reserve(levels, terms=self._levels(right.places))
        for down, across in self._tiles(places, levels if levels < needed else None):
            factors = left[down], right.values[across]
            products = self.workspace.array(len(factors[0]), len(factors[1]))
            np.matmul(factors[0], factors[1].T, out=products)
            self._scatter(products, places[down], right.places[across])
            if self.weights is None and down != across:
                self._scatter(products.T, right.places[across], places[down])
        if self.indicators is not None:
            kept = int(np.count_nonzero(places < levels * self.step))
            products = self.indicators.sums(block, left[:kept]) * _ONE
            self._scatter(products, self.indicators.columns, places[:kept])
            self._scatter(products.T, places[:kept], self.indicators.columns)

    def _left_slices(self, block: slice) -> tuple[Floats, Indices, int]:
        """Their values and places, and how many levels of their products with the right ones to keep."""
        right, weights = self.slices, self.weights
        is_rounded, weighted = right.is_rounded, None
        if weights is not None and self.rows.weights is not None:
            weights.cut(self.rows.weights[None, block])
            is_rounded, weighted = is_rounded or weights.is_rounded, right.weighted(weights)
        if len(right.sources) > _SHALLOW:
            right.drop_empty()
        left, places = weighted or (right.values, right.places)
        levels = needed = self._levels(places) + self._levels(right.places) - 1
        if self.depth is not None and (is_rounded or self._levels(right.places) > _SHALLOW):
            levels = min(needed, self.depth if weights is None else self.depth + 1)
        if is_rounded or levels < needed:
            self.rounded_rows += left.shape[1]
        return left, places, levels

    def _levels(self, places: Indices) -> int:
        return int(places.max()) // self.step + 1

    def _tiles(self, left: Indices, levels: int | None) -> Iterator[tuple[slice, slice]]:
        """Runs of left and right slices to multiply: all, or those whose products lie within ``levels``."""
        right = self.slices.places
        for down in self._runs(left, by_level=levels is not None):
            for across in self._runs(right, by_level=levels is not None):
                is_mirrored = self.weights is None and across.start < down.start
                level = left[down.start] // self.step + right[across.start] // self.step
                if not is_mirrored and (levels is None or level < levels):
                    yield down, across

    def _runs(self, places: Indices, *, by_level: bool) -> list[slice]:
        edges = {*range(0, len(places), _TILE), len(places)}
        if by_level:
            edges.update((np.flatnonzero(np.diff(places // self.step)) + 1).tolist())
        return [slice(start, stop) for start, stop in pairwise(sorted(edges))]

    def _add_counts(self, indicators: Indicators, block: slice) -> None:
        """The indicators' products with one another: the number, or the weight, of the rows they share."""
        digits, places = np.full((1, len(self.rows.y[block])), _ONE * _ONE), np.zeros(1, np.intp)
        if self.weights is not None and self.rows.weights is not None:
            self.weights.cut(self.rows.weights[None, block])
            digits, places = self.weights.values * (_ONE * _ONE / BASE), self.weights.places
        self._reserve(self._levels(places), terms=2 * _COUNTED_AT_ONCE // EXACT_TERMS)
        for digit, place in zip(digits, places.tolist(), strict=True):
            down, across, counts = indicators.counts(block, digit)
            self.sums[place + down * self.width + across] += counts.astype(np.int64)

    def _reserve(self, levels: int, terms: int = 0) -> None:
        if self.terms + terms > _INT64_TERMS:
            self.carried = [sum(self.carried, self._sums()).carried()]
            self.sums, self.terms = np.zeros_like(self.sums), 0
        if levels * self.step > len(self.sums):
            held, self.sums = self.sums, np.zeros(levels * self.step, np.int64)
            self.sums[: len(held)] = held
        self.terms += terms

    def _sums(self) -> Fixed:
        return Fixed(self.sums.reshape(-1, self.width, self.width), self.exponent)

    def _scatter(self, products: Floats, left: Indices, right: Indices) -> None:
        starts = left + left % self.step * (self.width - 1)
        size = max(_SCATTERED_AT_ONCE // len(right), 1)
        for first in range(0, len(left), size):
            places = np.add.outer(starts[first : first + size], right)
            np.add.at(self.sums, places.ravel(), products[first : first + size].astype(np.int64).ravel())
