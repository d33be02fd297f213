"""Find the table on a page of cells: under its title, and beside its row names."""

import re
from collections.abc import Collection, Sequence
from statistics import median_high

import numpy as np
import pandas as pd

from lmcheck.datafiles.columns import cell_text
from lmcheck.datafiles.names import header_names, n_alike
from lmcheck.datafiles.numerals import is_number
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.table import note, quote
from lmcheck.errors import InputError, Option

Rows = dict[int, list[str]]  # the first rows that are not empty, by row number
SAMPLE_ROWS = 200


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def find_header(rows: Rows, source: str, options: ReadOptions, expected: Collection[str]) -> int:
    """The number of the row that names the columns, or 0. ``expected`` holds names that it probably has."""
    if not rows:
        raise InputError(f"{source} is empty.")
    if options.header_row is not None:
        if options.header_row and options.header_row not in rows:
            raise InputError(
                f"{source} has no column names in row {options.header_row}. Check ", Option("header-row"), "."
            )
        return options.header_row
    usual = median_high(map(_filled, list(rows.values())[len(rows) // 2 :]))
    wide = {
        number: row
        for number, row in rows.items()
        if _filled(row) >= min(2, usual) or (len(row) == 2 and row[1])
    }
    known = {number: _likeness(row, expected) for number, row in wide.items()}
    if any(count for count, _ in known.values()):
        return max(wide, key=lambda number: (known[number], _filled(wide[number])))
    return _header_by_shape(wide, usual, source)


def _likeness(row: list[str], expected: Collection[str]) -> tuple[int, bool]:
    """How many of the names a row has, and whether it has no numbers. Beside numbers, Y is no name for y."""
    if any(map(is_number, row)):
        return len(set(expected).intersection(header_names(row))), False
    return n_alike(header_names(row), expected), True


def note_title(rows: Rows, header: int, source: str, options: ReadOptions) -> None:
    if options.header_row is None and next(iter(rows)) < header:
        note(f"{source}: the column names are in row {header}; the rows above it were left out.")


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
    if any(
        name not in ("", "NA", ".", "?") and not is_number(name) and is_number(cell) for name, cell in pairs
    ):
        return start
    if (
        all(re.fullmatch(r"(19|20)\d\d", cell) for cell in full[start] if is_number(cell))
        and len(set(filter(is_number, full[start]))) > 1
    ):
        return start
    raise InputError(
        f"{source} seems to have no row of column names: row {start} holds numbers. ",
        ["To call the columns V1, V2 and so on, pass ", Option("header-row", 0), ". "],
        ["If those are the names, pass ", Option("header-row", start), ". "],
        ["If the columns were split wrongly, pass ", Option("separator"), "."],
        row=start,
    )


def numbered_names(body: pd.DataFrame, first: int = 0) -> list[str]:
    """R's V1, V2, ... from the column at ``first``, for a table with no header. An empty column gets none."""
    return [f"V{k - first + 1}" if filled else "" for k, filled in enumerate(body.notna().any())]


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
