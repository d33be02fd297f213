"""Read a model's printed numbers, each into the range of values that its program would print so."""

import re
from collections.abc import Sequence
from statistics import median_high

from lmcheck.claims.claim import Stated
from lmcheck.core.r_constants import SMALLEST_P
from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.lines import with_plain_signs
from lmcheck.documents.outputs.numbers import Number, Written, half
from lmcheck.documents.outputs.output import Pairs, Printed

COUNTS = frozenset(
    {"n", "n_read", "n_missing", "n_groups", "n_clusters", "n_levels", "n_redundant", "n_effects"}
    | {"df", "df_model", "df_residual", "df_inference", "df_total", "df_effects", "t_df", "aliased", "rank"}
    | {"n_singletons", "n_weightless", "least_group_size", "greatest_group_size", "df_or_rank"}
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")
_ALIASES = {".": "NA", "nan": "NaN", "inf": "Inf", "-inf": "-Inf"}
_ALIASES |= dict.fromkeys(("#NUM!", "#VALUE!", "#DIV/0!"), "NA")


class Stored(Cell):
    """A number that was never text, such as a DataFrame's."""

    __slots__ = ("number",)
    number: Number


def read_numbers(numbers: Sequence[Printed], rounding: "type[Rounding]") -> tuple[Pairs, int]:
    """Those that are numbers, and the significant digits of a typical estimate."""
    comma = _has_decimal_commas([each.cell for each in numbers])
    printed = (each for each in numbers if not each.is_stars)
    written = [(each, number) for each in printed if (number := _written(each.cell, comma=comma))]
    rule = rounding(written)

    def read(each: Printed, number: Written) -> Number:
        return (
            each.cell.number
            if isinstance(each.cell, Stored)
            else Number(number.value, rule.stated(each, number))
        )

    return [(each, read(each, number)) for each, number in written], rule.digits


def _has_decimal_commas(cells: Sequence[str]) -> bool:
    """Whether some comma cannot part thousands, as that of 1,244 can."""
    return not all(_THOUSANDS.fullmatch(with_plain_signs(cell)) for cell in cells if "," in cell)


def _written(cell: Cell, *, comma: bool) -> Written | None:
    if number := Written.read(cell):
        return number
    text = re.sub(r"\s|(?<=\d)'(?=\d{3})", "", with_plain_signs(_ALIASES.get(cell, cell)))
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


class Rounding:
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
