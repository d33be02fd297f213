"""From a path to a data frame: choose the reader by suffix, then interpret the columns in use."""

import io
import os
from collections.abc import Collection
from dataclasses import fields, replace
from typing import IO, Any

import pandas as pd

from lmcheck.datafiles.cells import CellError, place
from lmcheck.datafiles.columns import interpret, may_merge
from lmcheck.datafiles.delimited import open_delimited
from lmcheck.datafiles.labels import with_labels
from lmcheck.datafiles.options import ReadOptions, as_texts
from lmcheck.datafiles.parquet import open_parquet
from lmcheck.datafiles.rfiles import SUFFIXES, open_rfile
from lmcheck.datafiles.sources import DECOMPRESSORS, local_path, on_disk, source_name
from lmcheck.datafiles.statfiles import FORMATS, open_statfile
from lmcheck.datafiles.table import Table, quote, quote_all
from lmcheck.datafiles.workbook import open_workbook
from lmcheck.design.dataset import STORED_CONTRASTS, VARIABLE_LABELS
from lmcheck.errors import InputError, Option

_READERS = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], open_workbook),
    **dict.fromkeys([".parquet", ".pq"], open_parquet),
    **dict.fromkeys(FORMATS, open_statfile),
    **dict.fromkeys(SUFFIXES, open_rfile),
}
_UNREAD = {".json", ".jsonl", ".html", ".xml", ".pdf", ".docx", ".numbers"}
_UNREAD |= {".pkl", ".pickle", ".feather", ".arrow", ".tar", ".tgz", ".7z", ".rar", ".zst"}
_AS_KEYWORDS = "In read_data, such options are keywords, as in skip_row=[2] or text=[...]"


def read_data(
    path: str | os.PathLike[str] | IO[Any],
    columns: Collection[str] | None = None,
    *,
    factors: Collection[str] = (),
    **options: Any,
) -> pd.DataFrame:
    """Read a CSV, Excel, Parquet, R, Stata, SPSS or SAS file as the command line does.

    ``path`` may be an open file, whose ``name`` then tells the format; one with no name is read as text.
    Only ``columns`` (by default, all) are interpreted, so a fault in another does no harm. Those in
    ``factors`` may mix numbers and words. The other keywords are the command's options for data files:
    ``sheet``, ``table``, ``encoding``, ``separator``, ``decimal``, ``dates``, ``header_row``,
    ``skip_row``, ``ragged``, ``missing``, ``not_missing``, ``unit``, ``text``, ``codes`` and ``codes_for``.
    ``missing={"age": [98, 99]}`` holds for one column alone.

    An ambiguous cell raises an InputError that names it and the option that settles it. Each choice
    that the reader makes itself, such as leaving out a title, is told in an LmcheckWarning.
    """
    known = [option.name for option in fields(ReadOptions)]
    if unknown := options.keys() - known:
        raise InputError(f"read_data has no option {quote_all(sorted(unknown))}. It has {', '.join(known)}.")
    settings = ReadOptions(**options)
    columns = None if columns is None else as_texts("columns", columns)
    factors = as_texts("factors", factors)
    if isinstance(path, io.TextIOBase):  # it is already decoded
        settings = replace(settings, encoding=None)
    try:
        with on_disk(path) as file:
            table = open_table(file, settings, columns or ())
            require_columns(table, columns or ())
            return to_frame(table, settings, columns, factors)
    except InputError as error:
        if not (error.options or isinstance(error, CellError)):
            raise
        ending = ", and columns=[...] reads only those you need." if isinstance(error, CellError) else "."
        raise type(error)(error.pieces, f" {_AS_KEYWORDS}{ending}", row=error.row) from error.__cause__


def open_table(path: str | os.PathLike[str], options: ReadOptions, expected: Collection[str] = ()) -> Table:
    """Find a file's table. Names that it is ``expected`` to have help to find the sheet and the header."""
    path = local_path(path)
    suffix = path.suffix.lower()
    inner = path.with_suffix("").suffix.lower() if suffix in DECOMPRESSORS else ""
    if inner in _READERS or inner == ".tar":
        raise InputError(f"{source_name(path)}: only text files are read while compressed. Unpack it first.")
    if suffix in _UNREAD or inner in _UNREAD:
        raise InputError(
            f"{source_name(path)}: lmcheck does not read {inner or suffix} files. "
            "Save the data as CSV, Excel, Parquet, R, Stata, SPSS or SAS."
        )
    reader = open_parquet if path.is_dir() else _READERS.get(suffix, open_delimited)
    if options.sheet is not None and reader is not open_workbook:
        raise InputError(Option("sheet"), f" is for workbooks, and {source_name(path)} is not one.")
    if options.table is not None and reader in (open_parquet, open_statfile):
        raise InputError(
            Option("table"),
            f" is for text files, workbooks and R's files. {source_name(path)} holds one table.",
        )
    if reader not in (open_delimited, open_workbook) and (options.skip_row or options.header_row is not None):
        raise InputError(
            Option("skip-row"),
            " and ",
            Option("header-row"),
            f" are for text files and workbooks, not for {source_name(path)}.",
        )
    return reader(path, options, expected)


def to_frame(
    table: Table, options: ReadOptions, columns: Collection[str] | None = None, factors: Collection[str] = ()
) -> pd.DataFrame:
    """These columns of the table, or all, in the file's order and each in its own type."""
    require_columns(table, options.columns_named(table.names))
    wanted = [k for k, name in enumerate(table.names) if columns is None or name in columns]
    names = [table.names[k] for k in wanted]
    _refuse_repeats(table, names)
    loaded = table.load(wanted, [k for k in wanted if table.names[k] in options.text])
    frame = {}
    for k, name, column in zip(wanted, names, loaded, strict=True):
        if column.empty:
            raise InputError(f"{table.source} has column names but no rows of data.")
        if may_merge(column) and (name in factors or column.abs().max() <= 2.0**64):
            (column,) = table.load([k], [k])
        own = options.for_column(name, table.names)
        if labels := table.value_labels.get(k):
            column = with_labels(column, labels, name, place(table.source, name), own)
        frame[name] = interpret(column, name, table, own, factor=name in factors).reset_index(drop=True)
    result = pd.DataFrame(frame, copy=False)
    stored = ((name, column.attrs.get(STORED_CONTRASTS)) for name, column in zip(names, loaded, strict=True))
    if contrasts := {name: coding for name, coding in stored if coding}:
        result.attrs[STORED_CONTRASTS] = contrasts
    if described := {name: text for name, text in table.variable_labels.items() if name in frame}:
        result.attrs[VARIABLE_LABELS] = described
    return result if table.labels is None or not frame else result.set_axis(table.labels)


def require_columns(table: Table, names: Collection[str]) -> None:
    for name in names:
        if name not in table.names:
            raise InputError(f"{table.source} has no column {quote(name)}. It has {quote_all(table.names)}.")


def _refuse_repeats(table: Table, names: list[str]) -> None:
    if (repeated := pd.Index(names).duplicated()).any():
        name = names[repeated.argmax()]
        places = " and ".join(str(k + 1) for k, other in enumerate(table.names) if other == name)
        raise InputError(
            f"{table.source}: the header has the name {quote(name)} more than once, for columns {places}. ",
            [
                "Rename all but one in the file or, if another row holds the names, pass ",
                Option("header-row"),
                ".",
            ],
        )
