"""Tables of tests, as R's ``printCoefmat`` writes them: the body of a summary or of an anova."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from lmcheck.rtext.layout import matrix_lines
from lmcheck.rtext.numbers import Cell, finite, format_numbers, format_p_values, round_to, zap_small

LEGEND = "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"
STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


class TableColumn(NamedTuple):
    heading: str
    # Estimates share their decimals across columns. A sum is rounded to suit the largest in its column.
    role: Literal["estimate", "statistic", "sum", "plain", "p"]
    values: Sequence[Cell]


def stars(p: float) -> str:
    """The significance code of a p-value; empty above 0.1."""
    for limit, code in STARS:
        if p <= limit:
            return code
    return ""


def table_lines(
    row_names: Sequence[str], columns: Sequence[TableColumn], *, digits: int, signif_stars: bool, missing: str
) -> list[str]:
    """The table and any legend. The last column holds the p-values; ``missing`` stands for NA."""
    test_digits = max(1, min(5, digits - 1))
    *numeric, p_column = columns
    texts = [*_numeric_texts(numeric, digits, test_digits), _p_texts(p_column.values, test_digits)]
    body = [
        (column.heading, [missing if v is None else t for v, t in zip(column.values, cells, strict=True)])
        for column, cells in zip(columns, texts, strict=True)
    ]
    if not (signif_stars and any(p < 0.1 for p in finite(p_column.values))):
        return matrix_lines(row_names, body)
    codes = ["" if p is None else stars(p) for p in p_column.values]
    width = max(map(len, codes))
    body.append(("", [code.ljust(width) for code in codes]))
    return [*matrix_lines(row_names, body), "---", LEGEND]


def _numeric_texts(columns: Sequence[TableColumn], digits: int, test_digits: int) -> list[list[str]]:
    height = len(columns[0].values)
    estimates = [value for column in columns if column.role == "estimate" for value in column.values]
    rounded_estimates = round_to(estimates, _estimate_decimals(estimates, digits))
    estimate_texts = format_numbers(rounded_estimates, digits)
    texts: list[list[str]] = []
    vanished: list[tuple[int, int]] = []
    for place, (_, role, values) in enumerate(columns):
        if role == "estimate":  # these columns come first
            share = slice(place * height, (place + 1) * height)
            rounded, cells = rounded_estimates[share], estimate_texts[share]
        else:
            values = zap_small(values, digits) if role == "sum" else values
            rounded = round_to(values, test_digits) if role == "statistic" else list(values)
            cells = format_numbers(rounded, digits)
        texts.append(cells)
        vanished += [(place, row) for row, shown in enumerate(rounded) if shown == 0 and values[row] != 0]
    # What rounding turned into zero is shown after all, in a format of its own.
    rescued = format_numbers([columns[place].values[row] for place, row in vanished], max(1, digits - 1))
    for (place, row), text in zip(vanished, rescued, strict=True):
        texts[place][row] = text
    return texts


def _estimate_decimals(estimates: Sequence[Cell], digits: int) -> int:
    """Enough to give ``digits`` digits of the smallest estimate or standard error."""
    smallest = min((abs(value) for value in finite(estimates) if value), default=1.0)
    return max(1, digits - 1 - math.floor(math.log10(smallest)))


def _p_texts(values: Sequence[Cell], digits: int) -> list[str]:
    texts = format_p_values([math.nan if p is None else p for p in values], digits)
    return ["NaN" if text == "NA" else text for text in texts]
