"""What rounding takes from a sum or a product of doubles, exactly."""

import numpy as np

from lmcheck.core.design import Floats


def difference_error(left: Floats, right: Floats, rounded: Floats) -> Floats:
    """``left - right`` less its ``rounded`` value: Knuth's two-sum."""
    taken = left - rounded
    return (left - (rounded + taken)) + (taken - right)


def exact_product(left: Floats, right: Floats) -> tuple[Floats, Floats]:
    """``left * right`` rounded, and what that lacks: Dekker's method."""
    (a, b), (c, d), product = halves(left), halves(right), left * right
    error = a * c
    error -= product
    error += np.multiply(a, d, out=a)
    error += np.multiply(b, c, out=a)
    error += np.multiply(b, d, out=a)
    return product, error


def halves(values: Floats) -> tuple[Floats, Floats]:
    """Two doubles of 26 bits each, which add up to each value."""
    high = values * (2.0**27 + 1)
    low = high - values
    high -= low
    return high, np.subtract(values, high, out=low)
