"""Read a model's printed numbers, each into the range of values that its program would print so."""

import math
import re
from collections.abc import Sequence
from statistics import median_high

from lmcheck.claims.claim import Stated
from lmcheck.core.r_constants import SMALLEST_P
from lmcheck.documents.blocks import Cell
from lmcheck.sources.text.meanings.outputs import Output, Pairs, Printed
from lmcheck.sources.text.numbers import Number, Written, half

COUNTS = frozenset(
    {"n", "n_read", "n_missing", "n_groups", "n_clusters", "n_levels", "n_redundant", "n_effects"}
    | {"df", "df_model", "df_residual", "df_inference", "df_total", "df_effects", "t_df", "aliased", "rank"}
    | {"n_singletons", "n_weightless", "least_group_size", "greatest_group_size"}
)
_THOUSANDS = re.compile(r"[-+\u2013\N{MINUS SIGN}]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")
_ALIASES = {".": "NA", "#NUM!": "NA", "nan": "NaN", "inf": "Inf", "-inf": "-Inf"}


class Stored(Cell):
    """A number that was never text, such as a DataFrame's."""

    __slots__ = ("number",)
    number: Number


def read_numbers(output: Output) -> tuple[Pairs, int]:
    """Those that are numbers, and the significant digits of a typical estimate."""
    comma = _has_decimal_commas([each.cell for each in output.numbers])
    printed = (each for each in output.numbers if not each.is_stars)
    written = [(each, number) for each in printed if (number := _written(each.cell, comma=comma))]
    rule = _RULES[output.dialect.rounding](written)

    def read(each: Printed, number: Written) -> Number:
        return (
            each.cell.number
            if isinstance(each.cell, Stored)
            else Number(number.value, rule.stated(each, number))
        )

    return [(each, read(each, number)) for each, number in written], rule.digits


def _has_decimal_commas(cells: Sequence[str]) -> bool:
    """One number such as 1,244 does not tell, but its neighbours do."""
    with_commas = [cell for cell in cells if "," in cell]
    if not all(map(_THOUSANDS.fullmatch, with_commas)):
        return True
    return bool(with_commas) and not any(re.search(r"\.\d", cell) for cell in cells)


def _written(cell: Cell, *, comma: bool) -> Written | None:
    text = re.sub(r"\s", "", _ALIASES.get(cell, cell)).replace("\N{MINUS SIGN}", "-").replace("\u2013", "-")
    if "," in text:
        text = (
            text.replace(".", "").replace(",", ".")
            if comma and "." not in text.partition(",")[2]
            else text.replace(",", "")
        )
    number = Written.read(text.removesuffix("%"))
    if number and text.endswith("%"):
        number = number._replace(value=number.value / 100, place=number.place - 2)
    return number and number._replace(text=cell)


class _Once:
    """Each number is rounded at its last digit."""

    def __init__(self, pairs: Sequence[tuple[Printed, Written]]) -> None:
        amounts = [n.digits for each, n in pairs if each.role in ("estimate", "sum_of_squares") and n.digits]
        self.digits = median_high(amounts or [1])

    def stated(self, printed: Printed, number: Written) -> Stated:
        if (
            number.bound == "<"
            and abs(number.value - SMALLEST_P) < half(number.place)
            and number.place <= -16
        ):
            return Stated(number.text, 0.0, SMALLEST_P)  # the precision of a double, itself rounded
        if printed.role in COUNTS and not number.bound and number.value % 1 == 0:
            # R writes 50000001 as 5e+07.
            return number.within(half(number.place_of_digit(7)) if "e" in number.text else 0.0)
        return self.amount(printed, number)

    def amount(self, printed: Printed, number: Written) -> Stated:
        return number.within(half(number.place))


class _Twice(_Once):
    """R rounds a column at one decimal and formats it at the same or an earlier one, with padding."""

    def amount(self, printed: Printed, number: Written) -> Stated:
        padded = "e" in number.text and number.digits and "p_value" not in (printed.role or "")
        place = number.last_nonzero_place if padded else number.place
        tested = printed.role == "t_value" or (printed.table and printed.role == "f_statistic")
        if tested and place < -5 and abs(round(number.value, 5) - number.value) <= 2 * math.ulp(number.value):
            place = -5  # at which a test statistic is rounded, however many digits are then shown
        return number.within(1.1 * half(place))


class _Padded(_Once):
    """stargazer keeps seven digits and pads them with zeros, and rounds a p-value up."""

    def amount(self, printed: Printed, number: Written) -> Stated:
        unit = 2 * half(number.place)
        if printed.role == "p_value":
            return number.within(unit)._replace(high=number.value + unit / 2)
        seventh = min(number.place_of_digit(7), number.last_nonzero_place)
        return number.within(
            1.1 * half(seventh) if number.digits >= 7 and seventh >= number.place else unit / 2
        )


class _Floored(_Once):
    """Until version 7, SAS printed any smaller p-value as 0.0001."""

    def amount(self, printed: Printed, number: Written) -> Stated:
        stated = super().amount(printed, number)
        return (
            stated._replace(low=0.0) if "p_value" in (printed.role or "") and number.value == 1e-4 else stated
        )


class _Iterated(_Once):
    """Until 2010, Excel found the quantiles of t to only five or six digits."""

    def __init__(self, pairs: Sequence[tuple[Printed, Written]]) -> None:
        super().__init__(pairs)
        self.estimates = {each.row: number.value for each, number in pairs if each.role == "estimate"}

    def amount(self, printed: Printed, number: Written) -> Stated:
        centre = self.estimates.get(printed.row) if printed.role in ("conf_low", "conf_high") else None
        return number.within(
            half(number.place) + (0.0 if centre is None else 5e-6 * abs(number.value - centre))
        )


class _Summary(_Once):
    """Exactly as R prints ``summary(lm)``, given the ``digits`` that the numbers show."""

    def __init__(self, pairs: Sequence[tuple[Printed, Written]]) -> None:
        def having(*roles: str) -> list[Written]:
            return [number for each, number in pairs if each.role in roles]

        estimates, residuals = having("estimate", "std_error"), having("residual_quartiles", "residuals")
        tests = [number for number in having("t_value") if number.place < 0]  # a large t is shown whole
        singles = [
            [number] for number in having("sigma", "r_squared", "adj_r_squared", "f_statistic", "f_p_value")
        ]
        self.digits = digits = _digits_option([*singles, residuals, estimates, tests])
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
        return super().amount(
            printed, number
        )  # next to residuals of 1, one that prints as 0.000 need not be 0


_RULES = {
    "once": _Once,
    "twice": _Twice,
    "stargazer": _Padded,
    "SAS 6": _Floored,
    "Excel": _Iterated,
    "summary": _Summary,
}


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
