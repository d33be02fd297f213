"""Find the table on a page of cells: under its title, above its footnotes, beside its row names."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from statistics import median_high

import numpy as np
import pandas as pd

from lmcheck.datafiles.columns import cell_text
from lmcheck.datafiles.numerals import is_number
from lmcheck.datafiles.table import ReadOptions, note, quote
from lmcheck.errors import InputError

Rows = dict[int, list[str]]  # the first rows that are not empty, by row number
SAMPLE_ROWS = 200
_SUBTOTALS = ["Total", "TOTAL", "Totals", "Subtotal", "SUBTOTAL", "Grand Total", "Grand total"]
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average|avg)\b.{0,20}", re.IGNORECASE)


def clean_name(name: str) -> str:
    """A column's name as it can be typed: on one line, with no padding and its accents composed."""
    return re.sub(
        r"\s*[\r\n]\s*|\u00a0", " ", unicodedata.normalize("NFC", name).strip(" \ufeff\u200b")
    ).strip()


def header_names(cells: list[str]) -> list[str]:
    """The names in a header row; empty where there is none, or just pandas' mark for a saved index."""
    return ["" if cell == "Unnamed: 0" else clean_name(cell) for cell in cells]


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def find_header(rows: Rows, source: str, options: ReadOptions, expected: Collection[str]) -> int:
    """The number of the row that names the columns. ``expected`` holds names that it probably has."""
    if not rows:
        raise InputError(f"{source} is empty.")
    if options.header_row is not None:
        if options.header_row not in rows:
            raise InputError(f"{source} has no column names in row {options.header_row}. Check --header-row.")
        return options.header_row
    usual = median_high(map(_filled, list(rows.values())[len(rows) // 2 :]))
    wide = {
        number: row
        for number, row in rows.items()
        if _filled(row) >= min(2, usual) or (len(row) == 2 and row[1])
    }
    known = {number: len(set(expected).intersection(header_names(row))) for number, row in wide.items()}
    if any(known.values()):
        header = max(wide, key=lambda number: (known[number], _filled(wide[number])))
    else:
        header = _header_by_shape(wide, usual, source)
    first = next(iter(rows))
    if first < header:
        note(f"{source}: the column names are in row {header}; the rows above it were left out.")
    return header


def _header_by_shape(rows: Rows, usual: int, source: str) -> int:
    """The row with most names above the first row of numbers."""
    full = {
        number: row
        for number, row in rows.items()
        if 2 * _filled([row[0] or "row names", *row[1:]]) > usual
        and not row[0].endswith(":")
        and not row[0].startswith("# ")
    } or rows
    numbers = list(full)
    start = next((number for number in numbers if any(map(is_number, full[number]))), None)
    if start is None:
        return numbers[0]
    if above := [number for number in numbers if number < start]:
        return max(above, key=lambda number: (len(set(full[number]) - {""}), number + 1 in rows))
    pairs = zip(full[start], full[numbers[1]] if len(numbers) > 1 else (), strict=False)
    if any(name not in ("", "NA", ".") and not is_number(name) and is_number(cell) for name, cell in pairs):
        return start
    if (
        all(re.fullmatch(r"(19|20)\d\d", cell) for cell in full[start] if is_number(cell))
        and len(set(filter(is_number, full[start]))) > 1
    ):
        return start
    raise InputError(
        f"{source} seems to have no row of column names: row {start} holds numbers. Add one or, if those "
        f"are the names, pass --header-row {start}. If the columns were split wrongly, pass --separator."
    )


def without_footnotes(body: pd.DataFrame, source: str) -> pd.DataFrame:
    """Drop lines of text under the table. ``body`` has no empty rows, so a gap in its index was one."""
    if body.shape[1] < 2 or len(body) < 2 or body.iloc[-1].count() != 1:
        return body
    tail = body.iloc[-SAMPLE_ROWS:]
    position = int(np.argmax(tail.iloc[-1].notna()))
    texts = [cell_text(cell) for cell in tail.iloc[:, position].fillna("")]
    alone = (tail.count(axis=1) == 1).to_numpy() & [bool(text) and not is_number(text) for text in texts]
    start = len(tail) - int(np.argmin(alone[::-1]))
    for k in range(start, len(tail)):
        if tail.index[k] > tail.index[k - 1] + 1 or is_number(texts[k - 1]) or texts[k] == "```":
            note(f"{source}: the text under the table, from row {tail.index[k]} on, was left out.")
            return body.iloc[: len(body) - len(tail) + k]
    return body


def refuse_totals(body: pd.DataFrame, source: str) -> None:
    """A row of sums or means under the data would be fitted as one more, very influential, observation."""
    for end in range(max(3, len(body) - 8), len(body)):
        row = body.iloc[end]
        labelled = any(isinstance(cell, str) and _TOTAL.fullmatch(cell.strip()) for cell in row)
        if not labelled and end < len(body) - 1:
            continue
        held = [
            k
            for k, cell in enumerate(row)
            if isinstance(cell, float | int | np.number) and abs(float(cell)) > 0
        ]
        sums = (_summarises(body.iloc[:end, k], float(row.iloc[k]), labelled) for k in held)
        if any(sums) if labelled else (len(held) > 1 and end > 5 and all(sums)):
            raise InputError(
                f"{source}, row {body.index[end]} holds the totals or means of the rows above it. Remove it, "
                f"or pass --skip-row {body.index[end]}."
            )
    for _, column in body.select_dtypes(exclude=["number", "bool"]).items():
        if len(rows := column.index[column.isin(_SUBTOTALS)]):
            note(
                f"{source}, row {rows[0]} ({len(rows):,} in all) is labelled {quote(column[rows[0]])}, "
                "and was read as data. If it sums other rows, leave it out with --skip-row or --subset."
            )
            return


def _summarises(above: pd.Series, value: float, labelled: bool) -> bool:
    numbers = pd.to_numeric(above, errors="coerce").astype(np.float64)
    if (numbers.abs() > 0).sum() < 3 or not np.isfinite(value):
        return False
    summaries = [numbers.sum(), numbers.mean()] if labelled and numbers.std() > 0 else [numbers.sum()]
    return bool(np.isclose(value, summaries, rtol=5e-3 if labelled else 1e-5, atol=0).any())


def named_columns(body: pd.DataFrame, names: Sequence[str], source: str) -> tuple[list[int], pd.Index | None]:
    """The positions of the columns that have names, and the row names in an unnamed column before them."""
    if body.empty:
        raise InputError(f"{source} has column names but no rows of data.")
    named = [k for k, name in enumerate(names) if name]
    unnamed = [k for k, name in enumerate(names) if not name and body[k].notna().any()]
    row_names = None
    if unnamed and named and unnamed[0] < named[0]:
        row_names = _row_names(body[unnamed.pop(0)], source)
    for k in unnamed[:3]:
        row = body[k].first_valid_index()
        note(f"{source}: column {k + 1} has no name and was left out ({quote(body[k][row])} in row {row}).")
    return named, row_names


def _row_names(column: pd.Series, source: str) -> pd.Index | None:
    """A RangeIndex for a plain count from 0 or 1, and None for labels that do not tell the rows apart."""
    if column.dtype.kind == "f" and (column % 1 == 0).all():
        column = column.astype(np.int64)
    for count in (pd.RangeIndex(len(column)), pd.RangeIndex(1, len(column) + 1)):
        if np.array_equal(column, count):
            return count
    note(f"{source}: the first column has no name, so it was taken for row names, not for a variable.")
    labels = pd.Index(column if column.dtype.kind == "i" else column.map(cell_text)).rename(None)
    return labels if labels.is_unique else None
