"""The cross-products of scaled columns, from their slices: exact, unless a depth is set and reached."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Floats, Indices
from lmcheck.exact.enclosure import Enclosure
from lmcheck.exact.fixedpoint import BASE, BITS, EXACT_TERMS, Fixed, as_run, depth_for
from lmcheck.exact.indicators import Indicators
from lmcheck.exact.rows import Rows, unbuffered
from lmcheck.exact.slicing import NO_ROWS, Slices, Workspace
from lmcheck.exact.threads import over_parts

_FEW_ENTRIES = 2000  # of X
_DEFERRAL_PAYS_FROM = 600_000  # rows times the square of the width
_SCATTERED_AT_ONCE = 1 << 15  # products, few enough to stay in the cache
_INT64_TERMS = 900  # sums of 2**53 that an int64 holds, with room for one more block
_COUNTED_AT_ONCE = 1 << 17  # rows
_SHALLOW = 6  # slices to a column, up to which all their products are formed
_SORTING_PAYS_FROM = 100_000  # entries of X
_SORTED_BLOCK = 512  # rows
_TILE = 1024  # slices multiplied in one call, which bounds both the memory and the wait for Ctrl-C
_ONE = 2.0 ** (BITS - 2)  # the only slice of an indicator's 1


@dataclass(frozen=True, eq=False)
class Scales:
    """Column j is divided by ``2**exponents[j]``, and the weights by ``4**weight_exponent``."""

    exponents: NDArray[np.int64]
    weight_exponent: int


def sliced_products(rows: Rows, scales: Scales, depth: int | None) -> Enclosure:
    """With a ``depth``, what lies more than that many digits below a column's largest value is left out."""
    if rows.X.size <= _FEW_ENTRIES and (products := _all_at_once(rows, scales)) is not None:
        return Enclosure.exactly(products.carried())
    parts = over_parts(lambda part: _Products(part, scales, depth).add_up(), rows)
    totals, rounded_rows = zip(*parts, strict=True)
    centre = sum(totals[1:], totals[0]).carried()
    if depth is None or not any(rounded_rows):
        return Enclosure.exactly(centre)
    # In one row, the digits left out of three factors and of their product add up to less than this.
    radius = 4 * depth * 2.0 ** (-BITS * depth)
    return Enclosure(centre, np.full(len(scales.exponents), sum(rounded_rows) * radius))


def _all_at_once(rows: Rows, scales: Scales) -> Fixed | None:
    """For so few values that choosing their slices would cost more than it saves. None if any is deep."""
    values = _shallow(rows.augmented(slice(None)), scales.exponents[:, None])
    if values is None or rows.weights is None:
        return values and values @ values.transposed()
    weights = _shallow(rows.weights[None], 2 * scales.weight_exponent)
    return weights and values * weights @ values.transposed()


def _shallow(values: Floats, exponents: NDArray[np.int64] | int) -> Fixed | None:
    mantissas, powers = np.frexp(values)
    depth = depth_for(53 - int((powers := powers - exponents).min(initial=0)))
    return Fixed.of(np.ldexp(mantissas, powers), depth, largest=0.75) if depth <= _SHALLOW else None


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
        self.exponent = -2 * (BITS - 1) + (rows.weights is not None)
        self.sums = np.zeros(0, np.int64)
        self.terms = 0  # the most products that any of the sums has taken
        self.carried: list[Fixed] = []
        self.rounded_rows = 0
        self.workspace = Workspace()

    @unbuffered
    def add_up(self) -> tuple[Fixed, int]:
        """The total, and the number of rows that may have been rounded."""
        pending = self._blocks()
        count = len(self.rows)
        while pending:
            may_defer = count * len(self.slices.columns) ** 2 >= _DEFERRAL_PAYS_FROM
            later = np.concatenate([self._add_block(block, may_defer=may_defer) for block in pending])
            count = len(later)
            size = EXACT_TERMS * 3 // 4  # these rows have a fourth slice, and fit in the same memory
            pending = [later[start : start + size] for start in range(0, count, size)]
        if self.indicators is not None:
            for block in self.rows.blocks(_COUNTED_AT_ONCE):
                self._add_counts(self.indicators, block)
        self._reserve(1)
        return sum(self.carried, self._sums()), self.rounded_rows

    def _blocks(self) -> list[slice | Indices]:
        """Consecutive rows, unless many values are vanishingly small, as in a basis of bumps.

        Rows that are large in the same columns are then taken together, which leaves most slices empty.
        """
        rows, units = self.rows, np.ldexp(1.0, -self.exponents[:-2])
        if rows.X.size > _SORTING_PAYS_FROM:
            sizes = np.abs(rows.X[:: len(rows) // 16 + 1]) * units
            if np.count_nonzero((sizes > 0) & (sizes < BASE**-2)) > sizes.size / 10:
                blocks = (np.abs(rows.X[block]) * units for block in rows.blocks(EXACT_TERMS))
                order = np.argsort(np.concatenate([block @ np.arange(len(units)) for block in blocks]))
                return [order[block] for block in rows.blocks(_SORTED_BLOCK)]
        return list(rows.blocks(EXACT_TERMS))

    def _add_block(self, block: slice | Indices, *, may_defer: bool) -> Indices:
        """Add a block's products, but for those of the rows that are returned."""
        slices, weights, depth = self.slices, self.weights, self.depth
        deep = slices.cut(self.rows.augmented(block, self.dense), may_defer=may_defer)
        left, places, levels = slices.values, slices.places, depth
        is_rounded = slices.is_rounded
        if weights is not None and self.rows.weights is not None:
            weights.cut(self.rows.weights[None, block], may_defer=False)
            left, places = slices.weighted(weights)
            is_rounded, levels = is_rounded or weights.is_rounded, depth and depth + 1
        if len(slices.sources) > _SHALLOW:
            slices.drop_empty()
            left, places = (slices.values, slices.places) if weights is None else (left, places)
        right_levels = int(slices.places.max()) // self.step + 1
        needed = int(places.max()) // self.step + right_levels
        levels = min(levels, needed) if levels and (is_rounded or right_levels > _SHALLOW) else needed
        self.rounded_rows += left.shape[1] * (is_rounded or levels < needed)
        self._reserve(levels, terms=right_levels)
        for down, across in self._tiles(places, levels if levels < needed else None):
            factors = left[down], slices.values[across]
            products = self.workspace.array(len(factors[0]), len(factors[1]))
            np.matmul(factors[0], factors[1].T, out=products)
            self._scatter(products, places[down], slices.places[across])
            if weights is None and down != across:
                self._scatter(products.T, slices.places[across], places[down])
        if self.indicators is not None:
            kept = int(np.count_nonzero(places < levels * self.step))
            products = self.indicators.sums(block, left[:kept]) * _ONE
            self._scatter(products, self.indicators.columns, places[:kept])
            self._scatter(products.T, places[:kept], self.indicators.columns)
        if not len(deep):
            return NO_ROWS
        return deep + block.start if isinstance(block, slice) else block[deep]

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
            self.weights.cut(self.rows.weights[None, block], may_defer=False)
            digits, places = self.weights.values * (_ONE * _ONE / BASE), self.weights.places
        self._reserve(int(places.max()) // self.step + 1, terms=2 * _COUNTED_AT_ONCE // EXACT_TERMS)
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
