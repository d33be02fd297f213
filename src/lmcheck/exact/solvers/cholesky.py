"""Cholesky's factorisation in long fixed point, which passes over the columns that earlier ones explain.

A panel of columns is eliminated in Python's integers, and applied to the rest by BLAS. Only the last digit
is ever rounded, so the factor is exactly that of a matrix within ``error`` of the one given.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Floats
from lmcheck.exact.fixedpoint import BITS, Fixed
from lmcheck.exact.solvers.preconditioner import solve_triangle

_PANEL = 24

# Whether to keep a column, given the share of its length that is left, and a function for the sum of the
# shares of the terms that explain the rest.
Rule = Callable[[float, Callable[[], float]], bool]


class Factorisation(NamedTuple):
    kept: list[int]
    remainders: Floats  # the share of each column's length that the kept ones before it leave
    inverse: Floats  # of the kept columns' factor, in doubles
    error: float


def factorise(products: Fixed, bits: float, keeps: Rule, most: int) -> Factorisation | None:
    """Work to ``bits`` below the least square, and keep up to ``most`` columns. None if that is too few."""
    squares = products.diagonal().floats()[0]
    halvings = math.frexp(squares.max())[1] // 2 + 2
    depth = math.ceil((bits + 2 * halvings - math.log2(squares.min())) / BITS)
    factor = _Triangle(Fixed(products.digits, products.exponent - 2 * halvings, is_carried=True), depth)
    size = len(squares)
    error = (2**factor.slack + 8 * _PANEL) * 2.0 ** (-BITS * depth)
    for start in range(0, size, _PANEL):
        if len(factor.kept) == most:
            break
        is_positive = factor.extend(slice(start, min(start + _PANEL, size)), keeps, most)
        if not (is_positive and factor.reach < error**-0.5):
            return None
    inverse = factor.inverse[: len(factor.kept), : len(factor.kept)]
    return Factorisation(factor.kept, factor.remainders, np.ldexp(inverse, -halvings), error * 4.0**halvings)


class _Triangle:
    """L, for products below 1/4, in units of ``2**-bits``. It has a column for each column kept."""

    def __init__(self, products: Fixed, depth: int) -> None:
        size = products.digits.shape[1]
        self.products, self.bits = products, BITS * depth
        self.slack = (size * depth).bit_length()  # bits that a product with L may lose
        self.lengths = np.sqrt(products.diagonal().floats()[0])
        self.lower = Fixed(np.zeros((depth, size, size)), -BITS, is_carried=True)
        self.upper = np.zeros((size, size))  # the kept columns of L', in doubles
        self.inverse = np.zeros((size, size))  # of those
        self.reach = 0.0  # the largest sum of sizes in a column of the inverse
        self.kept: list[int] = []
        self.remainders = np.zeros(size)

    def extend(self, panel: slice, keeps: Rule, most: int) -> bool:
        """Settle a panel's columns. False if rounding has left a matrix that is not positive."""
        rank, width = len(self.kept), panel.stop - panel.start
        known = self.lower[panel, :rank].floats().T
        # Each column of the panel less its regression on the columns that were kept before the panel.
        leftovers = np.vstack([-self.inverse[:rank, :rank] @ known, np.eye(width)])
        kept, factors = self._settle(panel, self._schur(panel, panel, rank), leftovers, keeps, most - rank)
        if not kept:
            return True
        end = rank + len(kept)
        own, own_inverse = np.split(
            (factors[[*kept, *(width + k for k in kept)]] / (1 << self.bits)).astype(float), 2
        )
        self.upper[:end, rank:end] = np.vstack([known[:, kept], own.T])
        above = solve_triangle(self.upper[:rank, :rank], -known[:, kept] @ own_inverse)
        self.inverse[:end, rank:end] = np.vstack([above, own_inverse])
        self.reach = max(self.reach, np.abs(self.inverse[:end, rank:end]).sum(axis=0).max())
        self.kept += [panel.start + k for k in kept]
        if panel.stop == len(self.lengths):
            return True
        span = slice(kept[0], kept[-1] + 1)
        schur = self._schur(slice(panel.stop, None), slice(self.kept[rank], self.kept[-1] + 1), rank)
        below = schur.times(Fixed.of_integers(factors[width:][span], -self.bits), within=-self.bits)
        if not np.abs(below.floats()).max() < 0.499:
            return False
        self.lower.digits[:, panel.stop :, rank:end] = below.digits_from(-BITS, len(self.lower.digits))
        return True

    def _schur(self, rows: slice, columns: slice, rank: int) -> Fixed:
        """What the first ``rank`` kept columns leave of these products."""
        if not rank:
            return self.products[rows, columns]
        taken = self.lower[rows, :rank].times(
            -self.lower[columns, :rank].transposed(), within=self.slack - self.bits
        )
        return (self.products[rows, columns] + taken).carried()

    def _settle(
        self, panel: slice, schur: Fixed, leftovers: Floats, keeps: Rule, most: int
    ) -> tuple[list[int], NDArray[np.object_]]:
        """The kept columns of the panel, and their factor. The identity's rows below it give its inverse."""
        width, bits = panel.stop - panel.start, self.bits
        shift = schur.last_exponent + 2 * bits
        entries = schur.integers() << shift if shift >= 0 else schur.integers() >> -shift
        entries = np.vstack([entries, np.eye(width, dtype=int).astype(object) << 2 * bits])
        lower, lengths = np.zeros(entries.shape, object), self.lengths[panel]
        all_lengths = np.concatenate([self.lengths[self.kept], lengths])
        kept: list[int] = []
        for j in range(width):
            if len(kept) == most:
                break
            rows = slice(j, width + j + 1)
            column = entries[rows, j] - lower[rows, : len(kept)] @ lower[j, : len(kept)]
            root = math.isqrt(max(column[0], 0))
            self.remainders[panel.start + j] = remainder = root / (1 << bits) / lengths[j]

            def shares(column: NDArray[np.object_] = column, j: int = j) -> float:
                factors = np.array([value / (1 << 2 * bits) for value in column[-j - 1 :].tolist()])
                return float(np.abs(leftovers[:, : j + 1] @ factors) @ all_lengths / lengths[j]) - 1

            if root and keeps(remainder, shares):
                lower[rows, len(kept)] = column // root
                kept.append(j)
        return kept, lower[:, : len(kept)]
