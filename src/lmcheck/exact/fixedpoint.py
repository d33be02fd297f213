"""Matrices of long numbers that BLAS multiplies with no rounding.

A number is held as digits in base 2**22, each a whole double of at most 2**21 in size. Two digits
multiply to at most 2**42, so a double holds a sum of 2,048 such products exactly, in any order
(Ozaki, Ogita, Oishi and Rump, "Error-free transformations of matrix multiplication").
"""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from lmcheck.core.design import Floats
from lmcheck.exact.rationals import power_of_two

BITS = 22
BASE = 2.0**BITS
EXACT_TERMS = 2048
ROUNDOFF = 2.0**-53
MAX_DEPTH = 45  # BASE ** MAX_DEPTH is still a double
_HALF = 1 << (BITS - 1)
_NARROW = 4  # columns for which reading the left factor costs more than multiplying by it
_LONG = 32  # terms to each row or column
_POWERS = BASE ** np.arange(MAX_DEPTH)


def depth_for(bits: float) -> int:
    """How many digits carry this many bits."""
    return min(math.ceil((bits + 1) / BITS), MAX_DEPTH)


class Fixed:
    """The matrix ``sum(digits[d] / BASE**d) * 2**exponent``.

    Sums and products leave digits of up to 2**53, which must be carried before the next product.
    """

    __slots__ = ("digits", "exponent", "is_carried")

    def __init__(self, digits: NDArray[Any], exponent: int, *, is_carried: bool = False) -> None:
        self.digits = digits
        self.exponent = exponent
        self.is_carried = is_carried

    @classmethod
    def of(cls, values: Floats, depth: int, *, largest: float | None = None, whole: bool = True) -> "Fixed":
        """Round to ``depth`` digits, counted from the largest entry.

        Unless ``whole``, the last digit keeps its fraction. Nothing is then lost here, and a product is
        rounded at 2**-53 of that digit, which is cheaper than two more digits and as close.
        """
        if largest is None:
            largest = np.abs(values).max(initial=2.0**-900)
        exponent = math.frexp(largest)[1] - (BITS - 1)
        digits = np.multiply.outer(_POWERS[:depth], values * 2.0**-exponent)
        rounded = digits if whole else digits[:-1]
        np.rint(rounded, out=rounded)
        digits[1:] -= digits[:-1] * BASE
        return cls(digits, exponent, is_carried=True)

    @classmethod
    def in_full(cls, values: Floats, most: int = MAX_DEPTH) -> "Fixed":
        """With as many digits as it takes to lose nothing, up to ``most``."""
        largest = max(values.max(initial=2.0**-900), -values.min(initial=0.0))
        spread = math.frexp(largest)[1] - int(np.frexp(values)[1].min(initial=0))
        return cls.of(values, min(depth_for(max(spread, 0) + 53), most), largest=largest)

    @classmethod
    def of_integers(cls, integers: NDArray[np.object_], exponent: int) -> "Fixed":
        """Python integers, in units of ``2**exponent``."""
        values = integers.ravel().tolist()
        depth = (max(map(abs, values)).bit_length() + 1) // BITS + 1
        offset = sum(_HALF << BITS * level for level in range(depth))  # which centres each digit on 0
        values, mask = [value + offset for value in values], (1 << BITS) - 1
        digits = [[value >> BITS * level & mask for value in values] for level in reversed(range(depth))]
        centred = np.array(digits, float).reshape(depth, *integers.shape) - _HALF
        return cls(centred, exponent + BITS * (depth - 1), is_carried=True)

    @classmethod
    def total(cls, terms: Iterable["Fixed"]) -> "Fixed":
        """The sum of up to 500 matrices whose digits are within 2**53, with one carry for them all."""
        terms = list(terms)
        top = max(term.exponent for term in terms)
        depth = -((min(term.last_exponent for term in terms) - top) // BITS) + 1
        digits = np.zeros((depth + 2, *terms[0].digits.shape[1:]), np.int64)
        for term in terms:
            skipped, bits = divmod(top - term.exponent, BITS)
            for level, digit in enumerate(term.digits, skipped + 2):
                whole = digit.astype(np.int64)
                if bits:
                    digits[level + 1] += (whole & ((1 << bits) - 1)) << (BITS - bits)
                    whole >>= bits
                digits[level] += whole
        return _carry(digits, top + 2 * BITS)

    def carried(self) -> "Fixed":
        """The same matrix, with every digit within 2**21 and no empty digits at either end."""
        if self.is_carried:
            return self
        digits = np.zeros((len(self.digits) + 2, *self.digits.shape[1:]), np.int64)
        digits[2:] = self.digits
        return _carry(digits, self.exponent + 2 * BITS)

    def scaled(self, exponent: int) -> "Fixed":
        """The matrix times two to this power."""
        return Fixed(self.digits, self.exponent + exponent, is_carried=self.is_carried)

    def leading(self, depth: int) -> "Fixed":
        """The matrix rounded to its first ``depth`` digits."""
        source = self.carried()
        return Fixed(source.digits[:depth], source.exponent, is_carried=True)

    def digits_from(self, exponent: int, depth: int) -> Floats:
        """The ``depth`` digits from that of ``2**exponent`` down. There must be none above it."""
        source = self.carried()
        if bits := (source.exponent - exponent) % BITS:
            source = Fixed(source.digits * 2.0**bits, source.exponent - bits).carried()
        skipped = min(max(exponent - source.exponent, 0) // BITS, depth)
        digits = np.zeros((depth, *source.digits.shape[1:]))
        digits[skipped : skipped + len(source.digits)] = source.digits[: depth - skipped]
        return digits

    def __getitem__(self, place: tuple[slice, slice]) -> "Fixed":
        return Fixed(self.digits[:, place[0], place[1]], self.exponent, is_carried=self.is_carried)

    def take(self, rows: Any, columns: Any) -> "Fixed":
        """The submatrix at these row and column numbers."""
        down = as_run(rows)
        across = down if columns is rows else as_run(columns)
        if isinstance(down, slice) and isinstance(across, slice):
            return self[down, across]
        digits = np.empty((len(self.digits), len(rows), len(columns)), self.digits.dtype)
        for source, digit in zip(self.digits, digits, strict=True):
            source[down].take(columns, axis=1, out=digit)
        return Fixed(digits, self.exponent, is_carried=self.is_carried)

    def transposed(self) -> "Fixed":
        return Fixed(self.digits.transpose(0, 2, 1), self.exponent, is_carried=self.is_carried)

    def diagonal(self) -> "Fixed":
        """As one row."""
        digits = self.digits.diagonal(axis1=1, axis2=2)[:, None]
        return Fixed(digits, self.exponent, is_carried=self.is_carried)

    def row_sum(self) -> "Fixed":
        return Fixed(self.digits.sum(axis=1, keepdims=True), self.exponent).carried()

    def halved(self, times: NDArray[np.int64]) -> "Fixed":
        """Each entry divided by two to the power of its entry in ``times``."""
        source = self.carried()
        levels, bits = np.divmod(times, BITS)
        depth = len(source.digits)
        digits = np.zeros((depth + levels.max() + 1, *times.shape))
        places = np.add.outer(np.arange(1, depth + 1), levels)
        np.put_along_axis(digits, places, np.ldexp(source.digits, BITS - bits), axis=0)
        return Fixed(digits, source.exponent)

    def __add__(self, other: "Fixed") -> "Fixed":
        high, low = sorted((self.carried(), other.carried()), key=lambda term: -term.exponent)
        levels, bits = divmod(high.exponent - low.exponent, BITS)
        start = levels + (bits > 0)
        digits = np.zeros((max(len(high.digits), start + len(low.digits)), *high.digits.shape[1:]))
        digits[: len(high.digits)] = high.digits
        digits[start : start + len(low.digits)] += low.digits * 2.0 ** (-bits % BITS)
        return Fixed(digits, high.exponent)

    def __neg__(self) -> "Fixed":
        return Fixed(-self.digits, self.exponent, is_carried=self.is_carried)

    def __sub__(self, other: "Fixed") -> "Fixed":
        return self + -other

    def __mul__(self, other: "Fixed") -> "Fixed":
        """Entry by entry."""
        left, right = self.carried(), other.carried()
        digits = np.zeros((len(left.digits) + len(right.digits) - 1, *left.digits.shape[1:]))
        for level, digit in enumerate(right.digits):
            digits[level : level + len(left.digits)] += left.digits * digit
        return Fixed(digits, left.exponent + right.exponent)

    def __matmul__(self, other: "Fixed") -> "Fixed":
        return self.times(other)

    def times(self, other: "Fixed", *, within: float | None = None) -> "Fixed":
        """The product: exact, or without the digits that add less than ``2**within`` to any entry."""
        left, right = self.carried(), other.carried()
        (depth, rows, inner), (right_depth, _, columns) = left.digits.shape, right.digits.shape
        exponent, terms = left.exponent + right.exponent, inner * min(depth, right_depth)
        levels = depth + right_depth - 1
        if within is not None:
            excess = exponent + 2 * BITS - 1 + terms.bit_length() - within
            levels = min(levels, max(math.ceil(excess / BITS), 1))
        digits = np.zeros((levels, rows, columns), float if terms <= EXACT_TERMS else np.int64)
        for start in range(0, inner, EXACT_TERMS):
            span = slice(start, start + EXACT_TERMS)
            for level, products in enumerate(_digit_products(left[:, span], right[span, :], levels)):
                digits[level : level + len(products)] += products.astype(digits.dtype, copy=False)
        product = Fixed(digits, exponent)
        return product if terms <= EXACT_TERMS else product.carried()

    def floats(self, start: Floats | None = None) -> Floats:
        """The matrix, plus any ``start``, to three roundings however much cancels.

        Added from the top digit down, the sum is exact for as long as it is small.
        """
        source = self if start is None else self.carried()  # else a large digit could swallow the start
        digits, units = source.digits, _place_values(source.exponent, len(source.digits))
        if source.is_carried and start is None:  # nothing can cancel, so any order will do
            return np.asarray(np.einsum("d,dij->ij", units, digits))
        total: Floats = digits[0] * units[0]
        if start is not None:
            total += start
        for digit, unit in zip(digits[1:], units[1:].tolist(), strict=True):
            total += digit * unit
        return total

    def normalised(self) -> tuple[Floats, int]:
        """Doubles of moderate size, and the power of two that scales them to the matrix."""
        source, first = self.carried(), 0
        while first < len(source.digits) - 1 and not np.count_nonzero(source.digits[first]):
            first += 1
        return Fixed(source.digits[first:], 0).floats(), source.exponent - BITS * first

    def integers(self) -> NDArray[np.object_]:
        """The entries as Python integers, in units of ``unit``."""
        total: NDArray[np.object_] = np.zeros(self.digits.shape[1:], object)
        for digit in self.digits.astype(np.int64).astype(object):
            total = (total << BITS) + digit
        return total

    @property
    def unit(self) -> fmpq:
        return power_of_two(self.last_exponent)

    @property
    def last_exponent(self) -> int:
        return self.exponent - BITS * (len(self.digits) - 1)

    def entry(self, row: int, column: int) -> fmpq:
        total = 0
        for digit in self.digits[:, row, column].tolist():
            total = (total << BITS) + int(digit)
        return total * self.unit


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


def _carry(digits: NDArray[np.int64], exponent: int) -> Fixed:
    """In place. The first two digits must be 0, to take what is carried."""
    digits += _HALF
    for level in range(len(digits) - 1, 0, -1):
        digits[level - 1] += digits[level] >> BITS
    digits &= (1 << BITS) - 1
    digits -= _HALF
    first, last = 0, len(digits) - 1
    while first < last and not np.count_nonzero(digits[first]):
        first += 1
    while first < last and not np.count_nonzero(digits[last]):
        last -= 1
    return Fixed(_as_floats(digits[first : last + 1]), exponent - BITS * first, is_carried=True)


@lru_cache(maxsize=256)
def _place_values(exponent: int, depth: int) -> Floats:
    return np.array([math.ldexp(1.0, exponent - BITS * level) for level in range(depth)])


def _digit_products(left: Fixed, right: Fixed, levels: int) -> Iterator[Floats]:
    """For each digit of ``right``, its products with the digits of ``left`` that fall within ``levels``."""
    digits = right.digits[:levels]
    depth, inner, columns = digits.shape
    if inner > _LONG * max(left.digits.shape[1], columns):  # one product, of every digit with every other
        across = digits.transpose(0, 2, 1).reshape(-1, inner)
        products = (left.digits.reshape(-1, inner) @ across.T).reshape(*left.digits.shape[:2], depth, columns)
        return (products[: levels - k, :, k] for k in range(depth))
    if columns <= _NARROW:
        products = left.digits[:levels] @ digits.transpose(1, 0, 2).reshape(inner, depth * columns)
        return (products[: levels - k, :, k * columns : (k + 1) * columns] for k in range(depth))
    return (left.digits[: levels - k] @ digit for k, digit in enumerate(digits))


def _as_floats(integers: NDArray[np.int64]) -> Floats:
    """Large digits are converted where they lie."""
    if integers.size < 1 << 20:
        return integers.astype(float)
    floats = integers.view(np.float64)
    for source, target in zip(integers, floats, strict=True):
        target[:] = source.astype(float)
    return floats


def as_run(positions: Any) -> Any:
    """Consecutive positions as a slice, which NumPy takes without a copy."""
    if len(positions) and list(positions) == list(run := range(positions[0], positions[-1] + 1)):
        return slice(run.start, run.stop)
    return positions
