"""Numbers as R writes them. ``None`` stands for R's NA, which is not its NaN."""

import math
from collections.abc import Sequence
from operator import itemgetter

from lmcheck.core.r_constants import SMALLEST_P

Cell = float | None

_SPECIAL = {"None": "NA", "nan": "NaN", "inf": "Inf", "-inf": "-Inf"}


def finite(values: Sequence[Cell]) -> list[float]:
    return [value for value in values if value is not None and math.isfinite(value)]


def round_to(values: Sequence[Cell], decimals: int) -> list[Cell]:
    """R's ``round``: the nearer of the two candidates as doubles, and the even one if they tie."""
    if decimals > 300:
        return [value and round(value, decimals) for value in values]
    scale = _power_of_ten(decimals)
    return [value and _nearer(value, scale) for value in values]


def _power_of_ten(exponent: int) -> float:
    """By repeated squaring. Past 1e22 that is inexact, and it settles ties as R does."""
    power, square = 1.0, 10.0
    while exponent:
        exponent, odd = divmod(exponent, 2)
        power, square = power * square if odd else power, square * square
    return power


def _nearer(value: float, scale: float) -> float:
    scaled = value * scale
    if not abs(scaled) < 1e15:  # a double has no digit there to round
        return value
    below = math.floor(scaled)
    down, up = below / scale, math.ceil(scaled) / scale
    fall, rise = value - down, up - value
    return down if fall < rise or (fall == rise and below % 2 == 0) else up


def zap_small(values: Sequence[Cell], digits: int) -> list[Cell]:
    """R's ``zapsmall``: round all to the place of about the largest one's last digit."""
    largest = max((abs(value) for value in values if value and not math.isnan(value)), default=1.0)
    return round_to(values, math.floor(max(0.0, digits - math.log10(largest)) + 0.5))


def format_numbers(values: Sequence[Cell], digits: int = 7) -> list[str]:
    """R's ``format``: one notation, width and number of decimals for all.

    There are as few decimals as show every value to ``digits`` significant digits, and the notation
    is fixed unless scientific is narrower.
    """
    numbers = finite(values)
    width, notation = min(_notations(numbers, digits), key=itemgetter(0)) if numbers else (0, "")
    if len(numbers) == len(values):
        template = f"%{width}{notation}"
        return [template % (number + 0.0) for number in numbers]
    texts = [_SPECIAL.get(str(value)) or format((value or 0.0), notation) for value in values]
    width = max(width, *map(len, texts))
    return [text.rjust(width) for text in texts]


def format_number(value: Cell, digits: int = 7) -> str:
    return format_numbers([value], digits)[0]


def format_fixed(numbers: Sequence[float], digits: int) -> list[str]:
    """R's ``format(numbers, digits = digits, scientific = FALSE, trim = TRUE)``."""
    (_, notation), _ = _notations(numbers, digits)
    return [format(number, notation) for number in numbers]


def _notations(numbers: Sequence[float], digits: int) -> tuple[tuple[int, str], tuple[int, str]]:
    """The width and the format specification of fixed notation, then of scientific."""
    template = f"%#.{digits - 1}e"
    whole, decimals, mantissa_decimals, exponent_width = 1, 0, 0, 4
    for number in numbers:
        size = abs(number)
        mantissa, _, power = (template % size).partition("e")
        exponent, needed = int(power), len(mantissa.rstrip("0")) - 2
        if needed > mantissa_decimals:
            mantissa_decimals = needed
        if needed - exponent > decimals:
            decimals = needed - exponent
        if len(power) > 3:
            exponent_width = 5
        before_point = exponent + 1 if exponent > 0 else 1
        if exponent > digits and size < 10.0**exponent - 0.5:
            before_point -= 1  # 99996 is 1e+05 to four digits, but fixed notation does not round it
        if before_point + (number < 0) > whole:
            whole = before_point + (number < 0)
    fixed = whole + (decimals and decimals + 1)
    scientific = (min(numbers) < 0) + 1 + (mantissa_decimals and mantissa_decimals + 1) + exponent_width
    return (fixed, f".{decimals}f"), (scientific, f".{mantissa_decimals}e")


def format_rounded(value: float, digits: int) -> str:
    """R's ``format(signif(value, digits))``."""
    return format_number(float(f"{value:.{digits}g}"))


def format_general(value: float, digits: int) -> str:
    """R's ``formatC(value, digits = digits)``."""
    return _SPECIAL.get(str(value), f"{value:.{digits}g}").rjust(digits + 1)


def format_p_values(values: Sequence[float], digits: int) -> list[str]:
    """R's ``format.pval``. Ordinary and small values are formatted apart; the smallest become a bound."""
    texts = ["NA"] * len(values)
    threshold = -4 if digits > 1 else -3
    ordinary: list[int] = []
    small: list[int] = []
    bounded: list[int] = []
    for position, p in enumerate(values):
        if p >= SMALLEST_P:
            (ordinary if math.log10(p) >= threshold else small).append(position)
        elif p < SMALLEST_P:
            bounded.append(position)
    width = 0
    for group in filter(None, (ordinary, small)):
        for position, text in zip(group, format_numbers([values[i] for i in group], digits), strict=True):
            texts[position] = text
        width = max(width, len(texts[group[0]]))
    if bounded:
        bound = _bound(digits, width)
        for position in bounded:
            texts[position] = bound
    return texts


def _bound(digits: int, width: int) -> str:
    """From ``<2e-16`` to ``< 2.22e-16``, to suit the width of the other p-values (0 if there are none)."""
    shown = max(1, digits - 2)
    if 0 < width < shown + 6:
        shown = max(1, width - 7)
    gap = "" if shown == 1 and width <= 6 else " "
    return f"<{gap}{format_number(SMALLEST_P, shown)}"
