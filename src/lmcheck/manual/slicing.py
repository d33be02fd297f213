"""The exact cross-products of a block of rows, by cutting its columns into digits.

A slice is one digit of one column, for every row of the block. A column has as many slices as it
needs: one for a dummy, three for most measurements. Its place, ``level * width**2 + column``, says
where its products belong in the flattened digits of the Gram matrix.
"""

import numpy as np
from numpy.typing import NDArray

from lmcheck.manual.fixedpoint import BASE, BITS, MAX_DEPTH
from lmcheck.model import Floats

Indices = NDArray[np.intp]
NO_ROWS = np.empty(0, np.intp)

# A few tiny values would cost every row a further slice. Up to this share of rows is left for later.
_DEFERRED_SHARE = 1 / 3
_DEFERRAL_PAYS_FROM = 8192  # entries in a block


class Slices:
    """The digits of a block, held one slice to a row. One object is reused from block to block."""

    def __init__(self, exponents: NDArray[np.int64], step: int) -> None:
        self.exponents = exponents[:, None]
        self.scales = np.ldexp(1.0, BITS - 1 - self.exponents)
        self.step = step  # from a place to the one a level below it
        self.columns = np.arange(len(exponents))
        self.memory = self.spare = np.empty(0)

    def cut(self, block: Floats, *, may_defer: bool) -> Indices:
        """Cut ``block``, which has one variable to a row. Returns the observations left out."""
        rest, self.origins = self._scaled(block)
        width, rows = rest.shape
        may_defer = may_defer and rest.size >= _DEFERRAL_PAYS_FROM
        live = self.columns if width == len(block) else np.arange(width)
        sources: list[Indices] = []
        count, deferred = 0, NO_ROWS
        while True:
            if len(self.memory) < (count + len(live)) * rows:
                grown = np.empty((count + 4 * len(live)) * rows)
                grown[: count * rows] = self.memory[: count * rows]
                self.memory = grown
            digit = self.memory[count * rows : (count + len(live)) * rows].reshape(-1, rows)
            rest -= np.rint(rest, out=digit)
            sources.append(live)
            count += len(live)
            left = rest != 0
            unfinished = left.any(axis=1).nonzero()[0]
            if not len(unfinished):
                break
            if may_defer and len(sources) >= 3:
                deep = left.any(axis=0).nonzero()[0]
                if len(deep) <= rows * _DEFERRED_SHARE:
                    deferred = deep
                    break
            if len(unfinished) < len(live):
                rest, live = rest.take(unfinished, axis=0), live.take(unfinished)
            rest *= BASE
        self.values = self.memory[: count * rows].reshape(count, rows)
        if len(deferred):
            self.values[:, deferred] = 0
        self.sources = np.concatenate(sources)
        self.levels = np.arange(len(sources)).repeat([len(part) for part in sources])
        self.places = self.origins[self.sources] + self.levels * self.step
        return deferred

    def _scaled(self, block: Floats) -> tuple[Floats, Indices]:
        """Each variable scaled to fill the first digit, and the place of that digit."""
        if len(self.spare) < block.size:
            self.spare = np.empty(block.size)
        try:
            with np.errstate(under="raise"):
                scaled = np.multiply(block, self.scales, out=self.spare[: block.size].reshape(block.shape))
            return scaled, self.columns
        except FloatingPointError:
            # Values some 1e-300 of their column's largest become variables that start further down.
            tiny = np.abs(block) < np.ldexp(1.0, self.exponents - BITS * MAX_DEPTH)
            lower, origins = self._scaled(np.where(tiny, block, 0.0) * BASE**MAX_DEPTH)
            scaled = np.concatenate([np.where(tiny, 0.0, block) * self.scales, lower])
            return scaled, np.concatenate([self.columns, origins + MAX_DEPTH * self.step])

    def weighted(self, weights: "Slices") -> tuple[Floats, Indices]:
        """The slices of each variable times its weight, and their places: long multiplication."""
        depth, width, rows = self.levels[-1] + 1, len(self.origins), self.values.shape[1]
        dense = np.zeros((depth, width, rows))
        dense[self.levels, self.sources] = self.values
        weight_levels = (weights.places // self.step).tolist()
        product = np.zeros((depth + max(weight_levels) + 1, width, rows))
        for level, digit in zip(weight_levels, weights.values, strict=True):
            product[level + 1 : level + 1 + depth] += dense * digit
        carry = dense[0]
        for level in range(len(product) - 1, 0, -1):
            np.rint(np.multiply(product[level], 1 / BASE, out=carry), out=carry)
            product[level - 1] += carry
            product[level] -= np.multiply(carry, BASE, out=carry)
        values = product.reshape(-1, rows)
        places = np.add.outer(np.arange(len(product)) * self.step, self.origins).ravel()
        used = (values != 0).any(axis=1)
        used[0] = True
        return values[used], places[used]
