"""What stands under a table and is no data: footnotes, and rows of totals."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from lmcheck.datafiles.columns import cell_text
from lmcheck.datafiles.layout import SAMPLE_ROWS
from lmcheck.datafiles.numerals import is_number
from lmcheck.datafiles.table import note, quote
from lmcheck.errors import InputError, Option, Wording, separated

_LABEL = re.compile(r"(?i:sources?|notes?)\b|[^\W\d][\w .]{0,30}:(\s|$)|[*†‡¹²³]+(\s|$|[^\W\d])|```|# ")
_VALUE = re.compile(r"[-+−<$€£.]*\d")  # how numbers and dates begin
_SUBTOTALS = ["Total", "TOTAL", "Totals", "Subtotal", "SUBTOTAL", "Grand Total", "Grand total"]
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average|avg)\b.{0,20}", re.IGNORECASE)
_STATISTIC = re.compile(
    rf"{_TOTAL.pattern}|(s\.?[de]m?|std?\.? ?(dev|err)?|standard|var(iance)?|median|"
    r"m(in|ax)(imum)?|range|n|count)\b.{0,20}",
    re.IGNORECASE,
)
_MOST_SKIPPED = 10


def without_footnotes(body: pd.DataFrame, source: str) -> pd.DataFrame:
    """Drop the remarks under the table. ``body`` has no empty rows, so a gap in its index was one."""
    if body.shape[1] < 2 or len(body) < 2 or not _is_remark(_texts(body.iloc[-1])):
        return body
    tail = body.iloc[-SAMPLE_ROWS:]
    start = len(tail) - 1
    while start and _is_remark(_texts(tail.iloc[start - 1])):
        start -= 1
    for k in range(start, len(tail)) if start else ():
        if _opens_footnotes(tail.iloc[k], tail.iloc[:start], apart=tail.index[k] > tail.index[k - 1] + 1):
            note(f"{source}: the text under the table, from row {tail.index[k]} on, was left out.")
            return body.iloc[: len(body) - len(tail) + k]
    return body


def _texts(cells: pd.Series) -> list[str]:
    return [text for text in map(cell_text, cells.dropna()) if text]


def _is_remark(texts: list[str]) -> bool:
    """One cell of text, a label such as ``Source:`` and what follows it, or a sentence beside its mark."""
    if len(texts) < 2:
        return bool(texts) and not is_number(texts[0])
    if _LABEL.match(texts[0]):
        return (len(texts) == 2 and texts[0].endswith(":")) or not any(map(is_number, texts))
    return len(texts) == 2 and len(texts[1].split()) > 2 and (len(texts[0]) < 3 or not is_number(texts[0]))


def _opens_footnotes(row: pd.Series, data: pd.DataFrame, *, apart: bool) -> bool:
    """A remark could still be a row of data with little in it, unless something sets it off."""
    first, *others = _texts(row)
    columns = [_texts(data[position]) for position in row.dropna().index]
    out_of_place = any(
        2 * sum(bool(_VALUE.match(text)) for text in above) >= len(above) and not _VALUE.match(own)
        for own, above in zip([first, *others], columns, strict=False)
    )
    labelled = bool(_LABEL.match(first)) and not any(map(_LABEL.match, columns[0]))
    if others:
        return (labelled and (apart or out_of_place or row.isna().any())) or (apart and out_of_place)
    return apart or out_of_place or labelled or len(first.split()) > 4


def refuse_totals(body: pd.DataFrame, source: str) -> None:
    """A row of sums or means under the data would be fitted as one more, very influential, observation."""
    for end in range(max(3, len(body) - 8), len(body)):
        row = body.iloc[end]
        labelled = _has(_TOTAL, row)
        if not labelled and end < len(body) - 1:
            continue
        held = [
            k
            for k, cell in enumerate(row)
            if isinstance(cell, float | int | np.number) and abs(float(cell)) > 0
        ]
        sums = (_summarises(body.iloc[:end, k], float(row.iloc[k]), labelled) for k in held)
        if any(sums) if labelled else (len(held) > 1 and end > 5 and all(sums)):
            below = [other for _, other in body.iloc[end + 1 :].iterrows()]
            # SD is a state too, so it counts only in an unbroken block of statistics.
            label = _STATISTIC if all(_has(_STATISTIC, other) for other in below) else _TOTAL
            rows = [row.name, *(other.name for other in below if _has(label, other))]
            raise InputError(
                f"{source}, row {rows[0]} holds the totals or means of the rows above it. Remove such rows, ",
                ["or pass ", _skipping(rows), "."],
                row=rows[0],
            )
    for _, column in body.select_dtypes(exclude=["number", "bool"]).items():
        if len(rows := column.index[column.isin(_SUBTOTALS)]):
            note(
                f"{source}, row {rows[0]} ({len(rows):,} in all) is labelled {quote(column[rows[0]])}, "
                "and was read as data. If such rows sum others, leave them out with ",
                [_skipping(rows) if len(rows) <= _MOST_SKIPPED else "--subset", "."],
            )
            return


def _has(label: re.Pattern[str], row: pd.Series) -> bool:
    return any(isinstance(cell, str) and label.fullmatch(cell.strip()) for cell in row)


def _skipping(rows: Iterable[int]) -> Wording:
    return separated(" ", (Option("skip-row", row) for row in rows))


def _summarises(above: pd.Series, value: float, labelled: bool) -> bool:
    numbers = pd.to_numeric(above, errors="coerce").astype(np.float64)
    if (numbers.abs() > 0).sum() < 3 or not np.isfinite(value):
        return False
    summaries = [numbers.sum(), numbers.mean()] if labelled and numbers.std() > 0 else [numbers.sum()]
    return bool(np.isclose(value, summaries, rtol=5e-3 if labelled else 1e-5, atol=0).any())
