"""Decide what one column holds: numbers, TRUE and FALSE, dates or the levels of a factor."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from lmcheck.datafiles.cells import (
    CellError,
    Cells,
    matches,
    missing_numbers,
    missing_words,
    option_for,
    place,
)
from lmcheck.datafiles.dates import parse_dates
from lmcheck.datafiles.numerals import LONG, is_number, long_integers, parse_numbers
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.table import Table, note, quote

_MOST_LEVELS = 10_000  # more are identifiers or free text, which no model takes as a factor


def interpret(column: pd.Series, name: str, table: Table, options: ReadOptions, *, factor: bool) -> pd.Series:
    """The column in its own type. One that is to be a factor may hold anything."""
    if table.keeps_text and column.dtype == object:
        return column.mask(column.isin(options.missing))
    if name not in options.text:
        try:
            values = _values(column, name, table, options)
        except CellError:
            if not factor:
                raise
        else:
            if values is not None and not (factor and may_merge(values)):
                _note_serial_dates(values, name, table.source)
                return _without_missing_codes(values, options)
    return _levels(column, name, table, options, strict=not factor and name not in options.text)


def may_merge(values: pd.Series) -> bool:
    """Whether these doubles are so large that two identifiers or times can have become the same one."""
    return values.dtype.kind == "f" and bool(values.abs().max() >= LONG)


def _values(column: pd.Series, name: str, table: Table, options: ReadOptions) -> pd.Series | None:
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = column.cat.categories
        return column.cat.remove_categories(levels[levels.map(cell_text).isin(options.missing)])
    if column.dtype.kind in "biufMm":
        return column
    kind = infer_dtype(column, skipna=True)
    if kind in ("floating", "integer", "integer-na", "mixed-integer-float", "decimal", "empty"):
        return _held_numbers(column, exact=kind in ("integer", "decimal"))
    if kind == "boolean":
        return column.astype("boolean")
    written, held = column, pd.Series(False, index=column.index)
    if kind != "string":  # a workbook's column can mix numbers and text
        held = column.map(type).isin([int, float]) & column.notna()
        written = _as_text(column.mask(held))
    cells = Cells.of(table.source, name, written, int(held.sum())).without(missing_numbers(options))
    if not held.any():
        if (truths := _truth_values(cells)) is not None:
            return truths
        if (dates := parse_dates(cells, options.dates)) is not None:
            return dates
    numbers = parse_numbers(cells, options, table.decimal)
    if numbers is None:
        return None
    if table.typed:
        note(
            f"{place(table.source, name)} is stored as text, and was read as numbers. Wrap it in factor() "
            "for categories."
        )
    return numbers.mask(held, column.where(held).astype(np.float64)) if held.any() else numbers


def _held_numbers(column: pd.Series, *, exact: bool) -> pd.Series:
    """Python's numbers as doubles, unless they are whole and long, as a database's NUMBER(38) may be."""
    doubles, present = column.astype(np.float64), column.dropna()
    if not (exact and may_merge(doubles) and all(cell == int(cell) for cell in present)):
        return doubles
    return pd.Series(long_integers([int(cell) for cell in present]), present.index).reindex(column.index)


def _without_missing_codes(values: pd.Series, options: ReadOptions) -> pd.Series:
    words = [word for word in options.missing if is_number(word) and set(word) <= set("-+.0123456789")]
    if not words or values.dtype.kind not in "iuf":
        return values
    if values.dtype.kind != "f" and (values.abs() >= LONG).any():  # a gap must not turn them into doubles
        return values.convert_dtypes().mask(values.astype(str).isin(words))
    return values.mask(values.isin(list(map(float, words))))


def _note_serial_dates(values: pd.Series, name: str, source: str) -> None:
    """A spreadsheet's dates that lost their format are numbers like any other, so this is only a hint."""
    dated = re.search(r"date|day\b|datum", name, re.IGNORECASE) and values.dtype.kind in "iuf"
    if dated and values.min() > 25_000 and values.max() < 55_000:
        note(
            f"{place(source, name)} was read as numbers. If they are a spreadsheet's dates, they count from "
            "1900, not 1970."
        )


def _truth_values(cells: Cells) -> pd.Series | None:
    words = cells.texts.str.upper()
    if len(words) and (words.isin(["TRUE", "FALSE"]).all() or set(cells.texts[:3]) == {"T", "F"}):
        return cells.spread(words.str.startswith("T").astype("boolean"))
    return None


def _as_text(column: pd.Series) -> pd.Series:
    """Cells of any type as a spreadsheet shows them."""
    if infer_dtype(column, skipna=True) == "string":
        return column
    return column.astype(object).map(cell_text, na_action="ignore")


def cell_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return "" if cell is None else str(cell).strip()


def _levels(column: pd.Series, name: str, table: Table, options: ReadOptions, *, strict: bool) -> pd.Series:
    everything = Cells.of(table.source, name, _as_text(column))
    cells = everything.without(missing_words(options, typed=table.typed))
    levels = cells.texts.str.normalize("NFC")
    if strict and len(levels) <= _MOST_LEVELS:
        _refuse_respellings(cells, levels)
    dropped_na = (everything.texts == "NA").any() and not (levels == "NA").any()
    if dropped_na and matches(levels, "[A-Z]{2}|APAC|EMEA|LATAM").mean() > 0.5:
        note(
            f"{place(table.source, name)}: NA was read as a missing value. If it is a code, pass "
            f"{option_for('not-missing', name, 'NA')}."
        )
    return cells.spread(levels.astype(str))


def _refuse_respellings(cells: Cells, levels: pd.Series) -> None:
    """Male and male are rarely meant as two levels. Short codes, such as Aa and AA, often are."""
    keys = levels.str.normalize("NFKC").str.casefold().str.replace(r"\s+", " ", regex=True).str.rstrip(".")
    again = (keys.duplicated() & ~levels.duplicated()).to_numpy(bool)
    if not again.any():
        return
    worded = again & ((keys.str.len() > 2) | (keys == "no")).to_numpy(bool)
    where = worded if worded.any() else again
    other, row = cells.first((keys == keys[where].iloc[0]).to_numpy(bool))
    twin = f"is nearly the same as {quote(other)} in row {row}"
    if worded.any():
        raise cells.fault(
            where,
            f"{twin}. Spell them alike or, if they differ, wrap the column in factor() or pass ",
            cells.as_text(),
            ".",
        )
    note(str(cells.fault(where, f"{twin}; they were kept as two levels.")))
