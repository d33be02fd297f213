"""Excel and OpenDocument workbooks, through python-calamine."""

from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.datafiles import footers, layout, opendocument, stacks
from lmcheck.datafiles.books import load_sheet, opened_book
from lmcheck.datafiles.columns import cell_text
from lmcheck.datafiles.names import best_fitting, header_names, n_alike
from lmcheck.datafiles.numerals import decimal_marks
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.sources import source_name
from lmcheck.datafiles.table import Table, note, quote, quote_all
from lmcheck.errors import InputError, Option


def open_workbook(path: Path, options: ReadOptions, expected: Collection[str]) -> Table:
    with opened_book(path) as (book, sheets):
        if options.sheet is None:
            names = [name for name, is_visible in sheets.items() if is_visible]
        else:
            names = [_named_sheet(path, list(sheets), options.sheet)]
        name, sheet = _choose(path, book, names, options, expected)
        cells = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        rows = _first_rows(sheet, options)
        merged = sheet.merged_cell_ranges if _tells_merges(path) else opendocument.merged_ranges(path, name)
    source = f"{source_name(path)}, sheet {quote(name)}" if len(sheets) > 1 else source_name(path)
    grid = np.array(cells, dtype=object)
    for (top, left), (bottom, _) in merged:  # a label merged down a column belongs to each of its rows
        grid[top : bottom + 1, left : left + 1] = grid[top : top + 1, left : left + 1]
    header = layout.find_header(rows, source, options, expected)
    last = None
    if header:
        page = _filled_rows(cells, options)
        options, last = stacks.narrow_to_table(page, (header, cells[header - 1]), source, options, expected)
        header = options.header_row or header
    layout.note_title(rows, header, source, options)
    header = max([header, *(end[0] + 1 for start, end in merged if start[0] < header <= end[0])])
    body = pd.DataFrame(grid, index=np.arange(1, len(grid) + 1), dtype=object)
    body = body.iloc[header:last].drop(index=list(options.skip_row), errors="ignore")
    body = footers.without_footnotes(body.apply(_plain_cells).dropna(how="all"), source)
    footers.refuse_totals(body, source)
    if header:
        headings = header_names([cell_text(cell) for cell in grid[header - 1]])
    else:
        headings = layout.numbered_names(body, first=sheet.start[1])
    named, row_names = layout.named_columns(body, headings, source)
    marks = decimal_marks(
        cell for cell in body.iloc[: layout.SAMPLE_ROWS].to_numpy().flat if isinstance(cell, str)
    )
    return Table(
        source,
        [headings[k] for k in named],
        lambda wanted, _: [body[named[k]] for k in wanted],
        row_names,
        decimal=marks.pop() if len(marks) == 1 else None,
    )


def _tells_merges(path: Path) -> bool:
    return path.suffix.lower() != ".ods"


def _plain_cells(column: pd.Series) -> pd.Series:
    """Errors such as #DIV/0! as their text, and cells of spaces as empty."""
    if pd.api.types.infer_dtype(column, skipna=True) in ("floating", "integer", "mixed-integer-float"):
        return column
    cells = [getattr(cell, "value", cell) for cell in column]
    plain = [(cell.strip() or None) if isinstance(cell, str) else cell for cell in cells]
    return pd.Series(plain, index=column.index, dtype=object)


def _named_sheet(path: Path, names: list[str], wanted: str | int) -> str:
    alike = [name for name in names if name.strip().casefold() == str(wanted).strip().casefold()]
    if alike and isinstance(wanted, str):
        return alike[0]
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f"{source_name(path)} has no sheet {quote(wanted)}. Its sheets are {quote_all(names)}.")


def _choose(
    path: Path, book: Any, names: list[str], options: ReadOptions, expected: Collection[str]
) -> tuple[str, Any]:
    """The only sheet with cells, or else the one that has more of the expected columns than any other."""
    loaded = {name: load_sheet(path, book, name, merges=_tells_merges(path)) for name in names}
    sheets = {name: sheet for name, sheet in loaded.items() if sheet is not None}
    if not sheets:
        raise InputError(
            f"{source_name(path)} is empty."
            if len(names) != 1
            else f"{source_name(path)}, sheet {quote(names[0])} is empty."
        )
    if len(sheets) > 1:
        found = {name: _likely_names(_first_rows(sheet, options), expected) for name, sheet in sheets.items()}
        sheets = {name: sheets[name] for name in best_fitting(found, expected)}
        if len(sheets) > 1:
            raise InputError(
                f"{source_name(path)} has the sheets {quote_all(sheets)}. Choose one with ",
                Option("sheet"),
                ".",
            )
        note(f"{source_name(path)}: the sheet {quote_all(sheets)} was read, as it has the model's columns.")
    return next(iter(sheets.items()))


def _likely_names(rows: layout.Rows, expected: Collection[str]) -> list[str]:
    return max(map(header_names, rows.values()), key=lambda names: n_alike(names, expected), default=[])


def _filled_rows(cells: list[list[Any]], options: ReadOptions) -> Iterator[tuple[int, list[Any]]]:
    for number, row in islice(enumerate(cells, 1), (options.header_row or 1) - 1, None):
        if number not in options.skip_row and any(map(cell_text, row)):
            yield number, row


def _first_rows(sheet: Any, options: ReadOptions) -> layout.Rows:
    start = options.header_row or sheet.start[0] + 1
    cells = sheet.to_python(skip_empty_area=False, nrows=start + layout.SAMPLE_ROWS)
    return {number: list(map(cell_text, row)) for number, row in _filled_rows(cells, options)}
