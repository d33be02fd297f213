"""Cut the columns of a block of rows into digits, so that their cross-products are exact.

A slice is one digit of one column, for every row of the block. A column has as many slices as it
needs: one for a dummy, three for most measurements. Its place, ``level * width**2 + column``, says
where its products belong in the flattened digits of the Gram matrix.
"""

import math

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Floats, Indices
from lmcheck.exact.fixedpoint import BASE, BITS, MAX_DEPTH


class Workspace:
    """Memory that is reused from block to block: fresh pages cost more than the arithmetic on them."""

    def __init__(self) -> None:
        self.memory = np.empty(0)

    def array(self, *shape: int, reserve: int = 0, keep: bool = False) -> Floats:
        """An array of this shape; with ``keep``, one that starts with what the last one held."""
        size = math.prod(shape)
        if size > len(self.memory):
            held, self.memory = self.memory if keep else np.empty(0), np.empty(0)
            self.memory = np.empty(size + reserve)
            self.memory[: len(held)] = held
        return self.memory[:size].reshape(shape)


class Slices:
    """The digits of the latest block: ``values`` has one slice to a row, and ``places`` their places."""

    def __init__(
        self,
        exponents: NDArray[np.int64],
        step: int,
        depth: int | None = None,
        columns: Indices | None = None,
    ) -> None:
        self.columns = np.arange(len(exponents)) if columns is None else columns
        self.exponents = exponents[self.columns, None]
        self.scales = np.ldexp(1.0, BITS - 1 - self.exponents)
        self.step = step  # from a place to the one a level below it
        self.depth = depth  # the most slices to a column
        self.rest, self.digits, self.dense, self.product = Workspace(), Workspace(), Workspace(), Workspace()

    def cut(self, block: Floats) -> None:
        """``block`` has one variable to a row."""
        self.is_rounded = False  # whether the slices leave anything of the block
        rest, self.origins = self._scaled(block)
        width, rows = rest.shape
        live = np.arange(width)
        sources: list[Indices] = []
        count = 0
        while True:
            self.values = self.digits.array(
                count + len(live), rows, reserve=(2 if len(sources) < 4 else 6) * rest.size, keep=True
            )
            digit = np.rint(rest, out=self.values[count:])
            sources.append(live)
            count += len(live)
            unfinished = np.logical_or.reduce(rest != digit, axis=1).nonzero()[0]
            if not len(unfinished):
                break
            if len(sources) == self.depth:
                self.is_rounded = True
                break
            rest -= digit
            if len(unfinished) < len(live):
                first, last = unfinished[0], unfinished[-1] + 1
                keep = slice(first, last) if last - first == len(unfinished) else unfinished
                rest, live = rest[keep], live[keep]
            rest *= BASE
        self.sources = sources
        self.places = np.concatenate([self.origins[live] + k * self.step for k, live in enumerate(sources)])

    def drop_empty(self) -> None:
        """Leave out the slices that are 0 throughout. After that they cannot be ``weighted``."""
        if (used := self.values.any(axis=1)).any():
            self.values, self.places = self.values[used], self.places[used]

    def _scaled(self, block: Floats) -> tuple[Floats, Indices]:
        """Each variable scaled to fill the first digit, and the place of that digit."""
        try:
            with np.errstate(under="raise"):
                return np.multiply(block, self.scales, out=self.rest.array(*block.shape)), self.columns
        except FloatingPointError:
            if self.depth is not None:
                self.is_rounded = True
                return block * self.scales, self.columns
            # Values some 1e-300 of their column's largest become variables that start further down.
            tiny = np.abs(block) < np.ldexp(1.0, self.exponents - BITS * MAX_DEPTH)
            lower, origins = self._scaled(np.where(tiny, block, 0.0) * BASE**MAX_DEPTH)
            scaled = np.concatenate([np.where(tiny, 0.0, block) * self.scales, lower])
            return scaled, np.concatenate([self.columns, origins + MAX_DEPTH * self.step])

    def weighted(self, weights: "Slices") -> tuple[Floats, Indices]:
        """The slices of each variable times its weight, and their places: long multiplication."""
        width, rows = len(self.origins), self.values.shape[1]
        weight_levels = (weights.places // self.step).tolist()
        product = self.product.array(len(self.sources) + max(weight_levels) + 1, width, rows)
        product.fill(0.0)
        start = 0
        for level, live in enumerate(self.sources):
            term = self.dense.array(len(live), rows)
            place = slice(live[0], live[-1] + 1) if live[-1] - live[0] < len(live) else live
            for weight_level, weight in zip(weight_levels, weights.values, strict=True):
                np.multiply(self.values[start : start + len(live)], weight, out=term)
                product[level + weight_level + 1, place] += term
            start += len(live)
        carry = self.dense.array(width, rows)
        for level in range(len(product) - 1, 0, -1):
            np.rint(np.multiply(product[level], 1 / BASE, out=carry), out=carry)
            product[level - 1] += carry
            product[level] -= np.multiply(carry, BASE, out=carry)
        values = product.reshape(-1, rows)
        places = np.add.outer(np.arange(len(product)) * self.step, self.origins).ravel()
        used = np.flatnonzero((values != 0).any(axis=1))
        return (values[used], places[used]) if 0 < len(used) < 0.8 * len(values) else (values, places)
