"""Cross-products to some 25 digits, with a bound, for a fraction of the exact ones' cost.

Each value is cut into two digits and a remainder. The digits' products are exact. The products with the
remainders are left to plain doubles, whose rounding is then 2**-44 of what it would be on the values.
Weights enter as their roots, carried as far, so that the product stays symmetric.
"""

import math

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.exact.fixedpoint import BASE, BITS, EXACT_TERMS, ROUNDOFF, Fixed
from lmcheck.exact.products.enclosure import Enclosure
from lmcheck.exact.products.sliced import Scales
from lmcheck.exact.products.slices import Workspace
from lmcheck.exact.rounding_errors import halves
from lmcheck.exact.rows import CACHED_ROWS, Rows, unbuffered
from lmcheck.exact.threads import over_parts

_REMAINDER = 2.0 ** (-2 * BITS)  # the most that two digits leave of a scaled value
_ROOT_ERROR = 2.0**-83  # of a scaled value times the root of its weight
_BLOCKS_TO_A_SUM = 250  # of full length, few enough for an int64 to hold their products
_MOST_PRODUCTS = 1 << 32  # in a block, since Ctrl-C has to wait for BLAS


def rough_products(rows: Rows, scales: Scales) -> Enclosure:
    def of_part(part: Rows) -> list[Fixed]:
        return [_add_up(part.part(block), scales) for block in part.blocks(_BLOCKS_TO_A_SUM * EXACT_TERMS)]

    first, *others = (total for totals in over_parts(of_part, rows) for total in totals)
    centre = sum(others, first).carried()
    # By Cauchy and Schwarz, errors e in a column's values cost its product with x no more than |e| |x|.
    rounding = (EXACT_TERMS + _BLOCKS_TO_A_SUM + 8) * ROUNDOFF * _REMAINDER
    error = math.sqrt(len(rows)) * (rounding if rows.weights is None else rounding + _ROOT_ERROR)
    squares = len(rows) * _REMAINDER**2  # the remainders' own products are counted twice
    lengths = np.sqrt(np.abs(centre.diagonal().floats()[0]) + 4 * squares)
    return Enclosure(centre, 1.01 * (error * lengths + squares / 2))


@unbuffered
def _add_up(rows: Rows, scales: Scales) -> Fixed:
    width = len(scales.exponents)
    units = np.ldexp(1.0, BITS - 1 - scales.exponents)[:, None]
    roots = None if rows.weights is None else _roots(rows, scales)
    sums, tail = np.zeros((2 * width, 2 * width), np.int64), np.zeros((width, width))
    memory, products = Workspace(), np.empty(sums.shape)
    for block in rows.blocks(min(max(_MOST_PRODUCTS // width**2, 256), EXACT_TERMS)):
        work = memory.array(4 if roots is None else 6, width, len(rows.y[block]))
        work, values = work[:-1], work[-1]
        np.multiply(rows.X[block].T, units[:-2], out=values[:-2])
        values[-2], values[-1] = rows.y[block] * units[-2], units[-1]
        if roots is None:
            _cut(values, work)
        else:
            _cut_weighted(values, roots[0][block], roots[1][block], work)
        digits = work[:2].reshape(2 * width, -1)
        np.matmul(digits, digits.T, out=products)
        np.add(sums, products, out=sums, dtype=np.int64, casting="unsafe")
        tail += values @ work[2].T
    del memory, products
    (high, across), (_, low) = sums.reshape(2, width, 2, width).transpose(0, 2, 1, 3)
    # The tail is of the second level, and its fraction goes on to the third and fourth.
    tail = tail + tail.T
    whole = np.rint(tail)
    fraction = np.rint((tail - whole) * BASE**2).astype(np.int64)
    levels = [high, across + across.T + whole.astype(np.int64), low, fraction]
    return Fixed(np.array(levels), -2 * (BITS - 1)).carried()


def _cut(values: Floats, work: Floats) -> None:
    """Fill ``work`` with the two digits, and the remainder in units of the second."""
    high, low, rest = work[:3]
    np.rint(values, out=high)
    np.subtract(values, high, out=rest)
    rest *= BASE
    np.rint(rest, out=low)
    rest -= low


def _cut_weighted(values: Floats, head: Floats, rest_of_root: Floats, work: Floats) -> None:
    """Cut each value times its root, and leave that product, rounded, in ``values``.

    The head of a root has 31 bits, so its product with a digit is exact.
    """
    _cut(values, work)
    high, low, rest, small, spare = work
    rest *= head
    rest += np.multiply(values, rest_of_root * BASE, out=small)
    values *= head + rest_of_root
    np.multiply(high, head, out=spare)
    np.rint(values, out=high)
    spare -= high
    spare *= BASE
    low *= head
    spare += low  # exact, as both are multiples of 2**-31, and the sum is below 2**22
    np.rint(np.add(spare, rest, out=low), out=low)
    spare -= low
    rest += spare


def _roots(rows: Rows, scales: Scales) -> Floats:
    """The roots of the scaled weights, as multiples of 2**-31 and what those leave. Dekker's exact square."""
    assert rows.weights is not None
    parts = np.empty((2, len(rows)))
    for block in rows.blocks(CACHED_ROWS):
        weights = np.ldexp(rows.weights[block], -2 * scales.weight_exponent)
        roots = np.sqrt(weights)
        high, low = halves(roots)
        missing = weights - high * high - 2 * high * low - low * low
        parts[0, block] = head = np.rint(roots * 2.0**31) * 2.0**-31
        parts[1, block] = roots - head + missing / (2 * roots + 2.0**-400)
    return parts
