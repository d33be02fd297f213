"""The weighted cross-products of the columns, the response and a column of ones.

They are formed from slices, to any depth. A large design starts from rough products, which cost less and
usually prove enough. ``Gram.of`` makes that choice.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from lmcheck.core.design import Floats
from lmcheck.errors import InputError
from lmcheck.exact.fixedpoint import BITS, ROUNDOFF, Fixed
from lmcheck.exact.products.enclosure import Enclosure
from lmcheck.exact.products.rough import rough_products
from lmcheck.exact.products.sliced import Scales, sliced_products
from lmcheck.exact.rationals import from_float, power_of_two
from lmcheck.exact.rows import EDITED, Rows

_FIRST_DEPTH = 11  # digits: enough to solve on columns that differ only by their rounding
_FEWEST_ENTRIES = 16_000  # of X, for rough products
_FAR_FROM_ZERO = 16  # half-ranges from 0, beyond which a column all but repeats the intercept
_DEEPEST = 20  # digits, beyond which the square of a bound would leave the range of doubles


@dataclass(eq=False)
class Gram:
    """``[X y 1]' W [X y 1]``, held for scaled columns. Those of two sets of rows add exactly.

    One that is made by ``of`` starts from the cheapest enclosure, and goes back to the rows for a closer one
    whenever a bound cannot prove a result. So if they are only lent, it is exact or has a copy of them.
    """

    known: Enclosure
    exponents: NDArray[np.int64]  # column j was divided by 2 ** exponents[j]
    lows: NDArray[np.float64]  # each column's least value
    highs: NDArray[np.float64]
    n: int  # rows of positive weight
    weight_exponent: int = 0  # the weights were divided by 4 ** weight_exponent
    log_weights: float = 0.0  # the sum of the positive weights' logarithms
    rows: Rows | None = field(default=None, repr=False)  # always, unless it was made exact
    depth: int = 0  # the digits to which ``known`` goes, unless it is exact or rough

    @classmethod
    def of(cls, rows: Rows, *, exact: bool = False) -> "Gram":
        lows, highs = rows.extremes()
        n, weight_exponent, log_weights = len(rows), 0, 0.0
        if rows.weights is not None:
            positive = rows.weights if rows.weights.all() else rows.weights[rows.weights > 0]
            weight_exponent = (int(_exponents(positive.max(initial=0.0))) + 1) // 2
            n, log_weights = len(positive), float(np.log(positive).sum())
        scales = Scales(_exponents(np.maximum(highs, -lows)), weight_exponent)
        if not (exact or rows.is_lent) and _rough_products_pay(rows, scales, lows, highs):
            known, depth = rough_products(rows, scales), 0
        else:
            known, depth = sliced_products(rows, scales, None if exact else _FIRST_DEPTH), _FIRST_DEPTH
        if rows.is_lent and not known.is_exact:
            rows = replace(rows, X=rows.X.copy(order="K"))
        kept = None if exact else rows
        return cls(known, scales.exponents, lows, highs, n, weight_exponent, log_weights, kept, depth)

    def reread(self) -> Rows:
        assert self.rows is not None
        if not self._comes_from(self.rows):
            raise InputError(EDITED)
        return self.rows

    def _comes_from(self, rows: Rows) -> bool:
        """Whether rows that somebody may have edited still give X'W(y + 1.5), for the scaled columns."""
        probe = (np.ldexp(rows.y, -self.exponents[self.response]) + 1.5) / len(rows) / 4
        if rows.weights is not None:
            probe *= np.ldexp(rows.weights, -2 * self.weight_exponent)
        found = np.ldexp(probe @ rows.X, -self.exponents[: self.response]) * (len(rows) * 4)
        expected = self.known.centre[: self.response, self.response :].floats() @ [1.0, 3.0]  # ones are 1/2
        return bool((np.abs(found - expected) <= 8 * (len(rows) + 8) ** 2 * ROUNDOFF).all())

    def tighten(self, bits: float = 0.0) -> None:
        """Replace ``known`` by an enclosure that is at least ``bits`` closer."""
        if (before := self.known).is_exact:
            return
        rows = self.reread()
        wanted = min(bits - math.log2(before.radii.max() / len(rows)) + 8, BITS * (_DEEPEST + 1))
        depth = max(math.ceil(wanted / BITS), _FIRST_DEPTH, self.depth * 4 // 3)
        scales = Scales(self.exponents, self.weight_exponent)
        try:
            after = sliced_products(rows, scales, depth if depth <= _DEEPEST else None)
        except MemoryError:
            raise InputError(_too_deep(rows)) from None
        if after.radii.max() < self.known.radii.max():  # another thread may have gone further
            self.known, self.depth = after, depth

    def tighten_to(self, columns: list[int], share: float) -> None:
        """Enclose these columns' products, each to within this share of the least of their squares."""
        while not self.known.is_exact:
            squares = self.known.squares[columns]
            error = 2 * self.known.radii[columns].max(initial=0.0)
            least = squares.min(initial=math.inf)
            if error <= share * least:
                break
            self.tighten(math.log2(error / max(least, error) / share))

    def rounded(self, columns: list[int]) -> Floats:
        """These scaled columns' products in doubles, each to the last place of the two lengths' product."""
        if not self.known.is_exact:
            self.tighten_to(self._present(columns), ROUNDOFF / 4)
        return self.known.centre.take(columns, columns).floats()

    def _present(self, columns: Sequence[int]) -> list[int]:
        """Those that are not 0 throughout."""
        present = np.logical_or(self.lows, self.highs).tolist()
        return [column for column in columns if present[column]]

    def lengths(self, columns: list[int]) -> Floats:
        """These columns' weighted lengths, in the data's units."""
        self.tighten_to(columns, ROUNDOFF / 4)
        return np.ldexp(np.sqrt(self.known.squares[columns]), self.exponents[columns] + self.weight_exponent)

    def occupied(self, columns: Sequence[int]) -> list[int]:
        """Those of these columns that are other than 0 in some row of positive weight."""
        if not self.known.is_exact:
            self.tighten_to(columns := self._present(columns), 0.5)
        squares = np.logical_or.reduce(self.known.centre.diagonal().digits[:, 0]).tolist()
        return [column for column in columns if squares[column]]

    @property
    def scaled(self) -> Fixed:
        """All the products, exactly."""
        self.tighten(math.inf)
        return self.known.centre

    @property
    def response(self) -> int:
        """The position of y, which is also the number of columns of X."""
        return len(self.exponents) - 2

    @property
    def ones(self) -> int:
        return len(self.exponents) - 1

    def unit(self, row: int, column: int) -> fmpq:
        """What turns an entry of ``scaled`` into the data's units."""
        return power_of_two(self.exponents.item(row) + self.exponents.item(column) + 2 * self.weight_exponent)

    def exactly(self, columns: list[int]) -> Fixed:
        """Some scaled columns' exact products, without the cost of the others'."""
        if self.known.is_exact:
            return self.known.centre.take(columns, columns)
        inside = [column for column in columns if column < self.response]
        rows = self.reread()
        fewer = cross_products(Rows(rows.X[:, inside], rows.y, rows.weights))
        numbers = {column: k for k, column in enumerate([*inside, self.response, self.ones])}
        places = [numbers[column] for column in columns]
        return fewer.scaled.take(places, places)

    def entry(self, row: int, column: int) -> fmpq:
        """One product, exactly, in the data's units."""
        return self.scaled.entry(row, column) * self.unit(row, column)

    @cached_property
    def total_weight(self) -> fmpq:
        return self.sum_of_squares(self.ones, centred=False)

    def exact_ss(self, column: int, *, centred: bool) -> fmpq:
        """A column's weighted sum of squares, about its weighted mean or about 0."""
        products = self.exactly([column, self.ones])
        return _sum_of_squares(products, 0, 1, centred=centred) * self.unit(column, column)

    def bounded_ss(self, column: int, *, centred: bool) -> tuple[fmpq, fmpq]:
        """The same from what is known so far, and a bound on its error."""
        known, key = self.known, (column, centred)
        if key not in known.sums_of_squares:
            known.sums_of_squares[key] = self._bounded_ss(known, column, centred=centred)
        return known.sums_of_squares[key]

    def _bounded_ss(self, known: Enclosure, column: int, *, centred: bool) -> tuple[fmpq, fmpq]:
        unit = self.unit(column, column)
        is_constant = self.lows[column] == self.highs[column]
        if is_constant and (centred or self.lows[column] == 0):
            return fmpq(), fmpq()
        squares = _sum_of_squares(known.centre, column, self.ones, centred=centred) * unit
        if known.is_exact:
            return squares, fmpq()
        # The mean of a scaled column is at most twice the value of the scaled ones.
        error = 8 * (known.radii[column] + 2 * known.radii[self.ones]) if centred else 2 * known.radii[column]
        return squares, from_float(float(error)) * unit

    def sum_of_squares(self, column: int, *, centred: bool) -> fmpq:
        """The same to a relative 2**-60."""
        squares, error = self.bounded_ss(column, centred=centred)
        return squares if error * 2**60 <= abs(squares) else self.exact_ss(column, centred=centred)

    def repeats_rows(self, count: int) -> bool:
        """Whether the rows of ``[X y]`` that have weight are known to be copies of just ``count``."""
        if (rows := self.rows) is None or not self._comes_from(rows):
            return False
        rows = rows if rows.weights is None else rows.part(rows.weights > 0)
        seen: set[bytes] = set()
        for x, y in zip(rows.X, rows.y, strict=True):
            seen.add(x.tobytes() + y.tobytes())
            if len(seen) > count:
                return False
        return True

    def constant_columns(self) -> list[int]:
        """The columns of X that hold one value other than zero."""
        ranges = zip(self.lows[:-2].tolist(), self.highs[:-2].tolist(), strict=True)
        return [column for column, (low, high) in enumerate(ranges) if low == high != 0]

    def __add__(self, other: "Gram") -> "Gram":
        exponents = np.maximum(self.exponents, other.exponents)
        weight_exponent = max(self.weight_exponent, other.weight_exponent)

        def rescaled(gram: Gram) -> Fixed:
            excess = exponents - gram.exponents + (weight_exponent - gram.weight_exponent)
            return gram.scaled.halved(np.add.outer(excess, excess))

        total = Enclosure.exactly((rescaled(self) + rescaled(other)).carried())
        lows, highs = np.minimum(self.lows, other.lows), np.maximum(self.highs, other.highs)
        n, log_weights = self.n + other.n, self.log_weights + other.log_weights
        return Gram(total, exponents, lows, highs, n, weight_exponent, log_weights)


def cross_products(rows: Rows) -> Gram:
    """Exact from the start, and so with no hold on the rows."""
    return Gram.of(rows, exact=True)


def _rough_products_pay(rows: Rows, scales: Scales, lows: Floats, highs: Floats) -> bool:
    """Whether they would cost less than the exact ones, and be likely to suffice. Only speed is at stake."""
    weighting_cost = 1 if rows.weights is None else 3  # of exact products
    if rows.X.size * weighting_cost < _FEWEST_ENTRIES or len(rows) <= rows.X.shape[1]:
        return False
    if ((lows < highs) & (np.maximum(highs, -lows) / _FAR_FROM_ZERO > highs / 2 - lows / 2)).any():
        return False
    sample = rows.augmented(slice(None, None, max(len(rows) // 16, 1)))
    values = np.ldexp(sample, BITS - 1 - scales.exponents[:, None])
    # A measurement has three slices and a whole number one. A sparse column costs next to nothing.
    are_measured = (values != np.rint(values)).any(axis=1)
    are_dense = (values != 0).sum(axis=1) > 0.2 * values.shape[1]
    slices = 3 * np.count_nonzero(are_measured) + np.count_nonzero(are_dense & ~are_measured)
    return bool(weighting_cost * slices**2 > 5 * len(values) ** 2)  # rough ones cost as five products do


def _sum_of_squares(products: Fixed, column: int, ones: int, *, centred: bool) -> fmpq:
    squares = products.entry(column, column)
    return squares - products.entry(column, ones) ** 2 / products.entry(ones, ones) if centred else squares


def _exponents(magnitudes: NDArray[np.float64]) -> NDArray[np.int64]:
    """The powers of two just above these sizes, but none so low that its reciprocal overflows."""
    return np.frexp(np.maximum(magnitudes, math.ldexp(1.0, -1000)))[1].astype(np.int64)


def _too_deep(rows: Rows) -> str:
    return (
        f"The exact cross-products of {rows.X.shape[1]:,} columns need more memory than there is. Values "
        "that are vanishingly small beside the others of their column take the most: set those to 0, "
        "or drop columns."
    )
