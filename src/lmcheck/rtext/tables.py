"""Tables of tests, as R's ``printCoefmat`` writes them: the body of a summary or of an anova."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Literal, NamedTuple

from lmcheck.core.r_constants import STARS
from lmcheck.rtext.layout import matrix_lines
from lmcheck.rtext.numbers import Cell, finite, format_numbers, format_p_values, round_to, zap_small

LEGEND = "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"

# Estimates share their decimals across columns. A sum is rounded to suit the largest in its column.
Role = Literal["estimate", "statistic", "sum", "p"]


class TableColumn(NamedTuple):
    heading: str
    role: Role
    values: Sequence[Cell]


def significance_code(p: float) -> str:
    """The significance code of a p-value; empty above 0.1."""
    for limit, code in STARS:
        if p <= limit:
            return code
    return ""


def table_lines(
    row_names: Sequence[str], columns: Sequence[TableColumn], *, digits: int, signif_stars: bool, missing: str
) -> list[str]:
    """The table and any legend."""
    body, legend = table_cells(columns, digits=digits, signif_stars=signif_stars, missing=missing)
    return [*matrix_lines(row_names, body), *(["---", *legend] if legend else [])]


def table_cells(
    columns: Sequence[TableColumn], *, digits: int, signif_stars: bool, missing: str
) -> tuple[list[tuple[str, list[str]]], list[str]]:
    """Each heading's texts, and any legend. Estimates come first and p-values last; ``missing`` is for NA."""
    estimates = [column for column in columns if column.role == "estimate"]
    texts = _estimate_texts(estimates, digits)
    texts += [_column_texts(column, digits) for column in columns[len(estimates) :]]
    body = [
        (
            heading,
            [missing if v is None else "NaN" if v != v else t for v, t in zip(values, cells, strict=True)],
        )
        for (heading, _, values), cells in zip(columns, texts, strict=True)
    ]
    if not (signif_stars and any(p < 0.1 for p in finite(columns[-1].values))):
        return body, []
    codes = ["" if p is None else significance_code(p) for p in columns[-1].values]
    width = max(map(len, codes))
    body.append(("", [code.ljust(width) for code in codes]))
    return body, [LEGEND]


def _estimate_texts(columns: Sequence[TableColumn], digits: int) -> list[list[str]]:
    """In one format, with enough decimals for ``digits`` digits of the smallest estimate or error."""
    values = [value for column in columns for value in column.values]
    smallest = min((abs(value) for value in finite(values) if value), default=1.0)
    decimals = max(1, digits - 1 - math.floor(math.log10(smallest)))
    texts = iter(format_numbers(round_to(values, decimals), digits))
    return [list(islice(texts, len(column.values))) for column in columns]


def _column_texts(column: TableColumn, digits: int) -> list[str]:
    if column.role == "sum":
        return format_numbers(zap_small(column.values, digits), digits)
    test_digits = max(1, min(5, digits - 1))
    if column.role == "statistic":
        return format_numbers(round_to(column.values, test_digits), digits)
    return format_p_values([math.nan if p is None else p for p in column.values], test_digits)
