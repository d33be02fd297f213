"""Numbers as a paper states them."""

import math
from collections.abc import Callable

import numpy as np

from lmcheck.core.text import capitalised
from lmcheck.writing.numerals import digits_short_of_one, numeral
from lmcheck.writing.prose import Math


def stated(left: str, right: Math | str, sign: str = "=") -> str:
    """``left`` is LaTeX."""
    symbol, value = Math.of(left), Math(right, right) if isinstance(right, str) else right
    return str(Math(f"{symbol.text} {sign} {value.text}", f"{symbol.latex} {sign} {value.latex}"))


def no_zero(text: str) -> str:
    """For a number that cannot exceed 1."""
    return text.replace("0.", ".", 1) if text.lstrip("-").startswith("0.") else text


def share(value: float) -> str:
    return no_zero(f"{value:.{max(3, digits_short_of_one(value, 0))}f}")


def two_decimals(value: float) -> Math:
    return Math.of(f"{value:.2f}".replace("-0.00", "0.00")) if abs(value) < 1e9 else numeral(value, 3)


def p_against(p: float, alpha: float) -> str:
    """To three decimals, or as many more as it takes to show its side of ``alpha``."""
    if p < min(alpha, 0.001):
        return stated("p", no_zero(np.format_float_positional(min(alpha, 0.001))), "<")
    if p > 0.999 > alpha:
        return stated("p", ".999", ">")
    texts = (f"{p:.{decimals}f}" for decimals in range(3, 30))
    return stated("p", no_zero(next(text for text in texts if (float(text) < alpha) == (p < alpha))))


def writer(
    estimate: float, low: float, high: float, least: int = 2, significant: int = 0
) -> Callable[[float], str]:
    """Decimals that give two digits of the interval's reach, and show the sign of each number.

    Up to two more go to give the estimate its ``significant`` digits.
    """
    sizes = [abs(value) for value in (estimate, low, high) if value]
    reach = (high - low) / 2
    decimals = max(1 - math.floor(math.log10(reach)) if reach else 17, least if abs(estimate) < 100 else 0)
    decimals = max(decimals, -math.floor(math.log10(2 * min(sizes, default=1))))
    if significant and estimate:
        decimals += min(max(significant - 1 - math.floor(math.log10(abs(estimate))) - decimals, 0), 2)
    if max(sizes, default=1) >= 1e9 or (decimals > 6 and max(sizes, default=1) < 1e-3):
        digits = 2 + math.ceil(math.log10(max(sizes) / reach)) if reach else 17
        return lambda value: str(numeral(value, max(digits, 3)))
    return lambda value: f"{value:.{decimals}f}"


def sentence(text: str) -> str:
    return f"{capitalised(text)}."
