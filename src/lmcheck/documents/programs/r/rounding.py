"""The ranges of values that R prints as one number. It rounds, and then formats, which may round again."""

import math
from collections.abc import Sequence

from lmcheck.claims.claim import Stated
from lmcheck.documents.outputs.numbers import Written, half
from lmcheck.documents.outputs.output import Printed
from lmcheck.documents.outputs.rounding import Rounding


class ColumnRounding(Rounding):
    """R rounds a column at one decimal and formats it at the same or an earlier one, with padding."""

    def amount(self, printed: Printed, number: Written) -> Stated:
        padded = "e" in number.text and number.digits and "p_value" not in (printed.role or "")
        place = number.last_nonzero_place if padded else number.place
        tested = printed.role == "t_value" or (printed.table and printed.role == "f_statistic")
        if tested and place < -5 and abs(round(number.value, 5) - number.value) <= 2 * math.ulp(number.value):
            place = -5  # at which a test statistic is rounded, however many digits are then shown
        return number.within(1.1 * half(place))


class PanelRounding(ColumnRounding):
    """plm keeps three significant digits or more of a sum of squares, and pads them with zeros."""

    def amount(self, printed: Printed, number: Written) -> Stated:
        if printed.role in ("total_ss", "residual_ss") and number.digits > 3 and not number.place:
            return _significant(number, 3)
        return super().amount(printed, number)


class SummaryRounding(Rounding):
    """Exactly as R prints ``summary(lm)``, given the ``digits`` that the numbers show."""

    def __init__(self, pairs: Sequence[tuple[Printed, Written]]) -> None:
        def having(*roles: str) -> list[Written]:
            return [number for each, number in pairs if each.role in roles]

        estimates, residuals = having("estimate", "std_error"), having("residual_quartiles", "residuals")
        tests = [number for number in having("t_value") if number.place < 0]  # a large t is shown whole
        singles = [
            [number] for number in having("sigma", "r_squared", "adj_r_squared", "f_statistic", "f_p_value")
        ]
        digits = _digits_option([*singles, residuals, estimates, tests])
        if len(estimates) > 3 and all("e" in number.text for number in estimates):
            digits = min(digits, max(4, *(number.digits for number in estimates)))  # not all would end in 0
        self.digits = digits
        self.test_digits = max(1, min(5, digits - 1))
        smallest = min((abs(number.value) for number in estimates if number.digits), default=1.0)
        # A smallest that prints as 0.1000 may have been 0.09999, which earns all of them another decimal.
        powers = (math.floor(math.log10(smallest) + nudge) for nudge in (-1e-12, 1e-12))
        self.estimate_places = {-max(1, digits - 1 - power) for power in powers}
        self.largest = max((abs(number.value) for number in residuals if number.digits), default=0.0)

    def amount(self, printed: Printed, number: Written) -> Stated:
        digits = self.digits
        match printed.role:
            case "estimate" | "std_error":
                return _widest(number, self.estimate_places, digits)
            case "t_value":
                return _rounded_then_formatted(number, -self.test_digits, digits)
            case "p_value":
                return _p_value(number, self.test_digits)
            case "f_p_value":
                return _p_value(number, digits)
            case "residual_quartiles" if self.largest:
                # zapsmall rounds at a place that depends on the largest, which is known only as printed.
                sizes = (self.largest * (1 + sign * 5 * 10.0**-digits) for sign in (-1, 1))
                places = {-math.floor(max(0.0, digits + 1 - math.log10(size)) + 0.5) for size in sizes}
                return _widest(number, places, digits)
            case "residual_quartiles" | "residuals" if number.digits or not self.largest:
                return _formatted(number, digits)
            case "sigma" if digits > 7:  # R then formats it to seven digits
                return _rounded_then_formatted(number, number.place_of_digit(digits), 7)
            case "sigma" | "r_squared" | "adj_r_squared" | "f_statistic":
                return _significant(number, digits)
        # Next to residuals of 1, one that prints as 0.000 need not be 0.
        return super().amount(printed, number)


def _digits_option(groups: Sequence[Sequence[Written]]) -> int:
    """R's ``digits``, or less, from groups of numbers that were each formatted together.

    R gives a group no more decimals than its shortest member needs for ``digits`` digits. Zeros at
    the end of a whole number may be padding. More than the default of 4 takes two witnesses.
    """
    witnesses = [1, 1]
    for group in groups:
        numbers = [number for number in group if number.digits and not number.bound]
        if len(group) == 1 and numbers:
            witnesses.append(numbers[0].digits - max(numbers[0].last_nonzero_place - numbers[0].place, 0))
        elif numbers and all(number.place < 0 for number in numbers):
            witnesses.append(min(number.digits for number in numbers))
    second, first = sorted(witnesses)[-2:]
    return min(first, max(second, 4))


def _significant(number: Written, digits: int) -> Stated:
    """A number rounded to ``digits`` significant digits, then padded with zeros or stripped of them."""
    if not number.digits:
        return number.within(0.0)
    return number.within(half(min(number.place_of_digit(digits), number.last_nonzero_place)))


def _formatted(number: Written, digits: int) -> Stated:
    """A number shown to ``digits`` significant digits or more, but for zeros at its end."""
    return number.within(half(min(number.place, number.place_of_digit(digits))) if number.digits else 0.0)


def _rounded_then_formatted(number: Written, place: int, digits: int) -> Stated:
    """A number rounded at ``place`` and then formatted, which may round it again."""
    if number.last_nonzero_place < place:  # R shows in full what the first rounding would turn into 0
        return number.within(half(number.place))
    shown = min(number.place, number.place_of_digit(digits)) if number.digits else place
    return number.within(half(place) + (half(shown) if shown > place else 0.0))


def _widest(number: Written, places: set[int], digits: int) -> Stated:
    return max(
        (_rounded_then_formatted(number, place, digits) for place in places), key=lambda each: each.high
    )


def _p_value(number: Written, digits: int) -> Stated:
    """``eps.Pvalue`` may set a round bound such as 0.001, in place of R's usual one."""
    if not number.bound:
        return _formatted(number, digits)
    if number.bound == "<" and number.value >= 1e-10 and f"{number.value:e}".startswith(("1.000", "5.000")):
        return Stated(number.text, 0.0, number.value)
    return Stated(number.text, number.value, number.value)  # a mistyped bound, even if it holds
