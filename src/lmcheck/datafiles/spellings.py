"""Names typed on the command line that match a column but for letter case or R's dots."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from lmcheck.datafiles.names import spellings
from lmcheck.datafiles.options import BY_COLUMN, OF_COLUMNS, ReadOptions, split_column
from lmcheck.datafiles.table import Table, note, quote
from lmcheck.design.evaluator import CONSTANTS


def as_typed(table: Table, options: ReadOptions, typed: Collection[str]) -> tuple[Table, ReadOptions]:
    """The table with its columns named as the model names them, and the options to match."""
    reserved = {*CONSTANTS, *(() if table.row_names is None else ("X",))}  # read.csv calls row names X
    renamed: dict[str, str] = {}
    for name in sorted(set(typed) - reserved):
        column = _column_meant(name, table)
        if column not in typed and column not in renamed:
            renamed[column] = name
            _tell(name, column, table)

    def respelled(name: str) -> str:
        column = _column_meant(name, table)
        _tell(name, column, table)
        return renamed.get(column, column)

    changed: dict[str, Any] = {
        option: list(map(respelled, getattr(options, option))) for option in OF_COLUMNS
    }
    for option in BY_COLUMN:
        pairs = (split_column(word, table.names) for word in getattr(options, option))
        changed[option] = [value if name is None else f"{respelled(name)}={value}" for name, value in pairs]
    names = [renamed.get(column, column) for column in table.names]
    return replace(table, names=names), replace(options, **changed)


def _column_meant(name: str, table: Table) -> str:
    """The name itself, unless it is no column's and matches just one."""
    if name in table.names:
        return name
    alike = [column for column in table.names if name.casefold() in spellings(column)]
    return alike[0] if len(alike) == 1 else name


def _tell(name: str, column: str, table: Table) -> None:
    if name != column:
        note(f"{table.source}: {quote(name)} was taken to mean the column {quote(column)}.")
