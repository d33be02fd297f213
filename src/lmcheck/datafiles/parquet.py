"""Parquet files and folders, through pyarrow, and through Dask where they need not fit in memory."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from lmcheck.datafiles.columns import may_merge
from lmcheck.datafiles.names import clean_name, n_alike
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.sources import local_path, reading, source_name
from lmcheck.datafiles.table import Table, check_size, note, quote_all
from lmcheck.design import r_sorted
from lmcheck.errors import InputError, require

_KIND = "Parquet"
_PARTITION_ROWS = 1_000_000
_UNNAMED_INDEX = re.compile(r"__\w+_index\w*__|__index\w+")


def _dataset(path: Path) -> Any:
    """The file, or the folder's files in their natural order, with hive partitions as columns."""
    require("pyarrow", extra="parquet", purpose="Reading Parquet")
    from pyarrow import dataset, fs, schema, unify_schemas

    root = path.resolve().as_posix()
    where: dict[str, Any] = {"format": "parquet", "filesystem": fs.LocalFileSystem()}
    with reading(path, _KIND, "A folder may hold nothing but Parquet files." if path.is_dir() else ""):
        found = dataset.dataset(root, **where)
        if not path.is_dir():
            return found
        if not found.files:
            raise InputError(f"The folder {source_name(path)} holds no Parquet files.")
        # The first file alone may have integers where the others have decimals.
        schemas = [piece.physical_schema for piece in found.get_fragments()]
        stored = unify_schemas(schemas, promote_options="permissive")
        files = sorted(found.files, key=_natural_order)
        # Polars keeps a partition's columns in its files too, and there they have their true types.
        keys = {unquote(key) for key in re.findall("/([^/=]+)=[^/]*(?=/)", files[0].removeprefix(root))}
        if keys.difference(stored.names):
            where |= {"partitioning": "hive", "partition_base_dir": root}
            named = dataset.dataset(files, **where).schema
            stored = schema(
                [*stored, *(key for key in named if key.name not in stored.names)], stored.metadata
            )
        return dataset.dataset(files, schema=stored, **where)


def _natural_order(file: str) -> list[Any]:
    """part.2 comes before part.10. The order of the rows matters to HAC errors."""
    return [int(piece) if k % 2 else piece for k, piece in enumerate(re.split("([0-9]+)", file))]


def _columns(schema: Any, expected: Collection[str]) -> tuple[list[str], list[str]]:
    """The variables, and the levels of pandas' named index. A level is a variable only where it is named."""
    saved = (schema.pandas_metadata or {}).get("index_columns", ())
    names = [name for name in schema.names if not _UNNAMED_INDEX.fullmatch(name)]
    index = [name for name in names if name in saved and not n_alike([name], expected)]
    return [name for name in names if name not in index], index


def _polars_mark(field: Any, prefix: bytes) -> Any:
    return next((value for key, value in (field.metadata or {}).items() if key.startswith(prefix)), None)


def _enum_levels(mark: bytes) -> list[str]:
    """Polars writes each level as its length in bytes, a semicolon and its text."""
    levels, start = [], 0
    while start < len(mark):
        text = mark.index(b";", start) + 1
        start = text + int(mark[start : text - 1])
        levels.append(mark[text:start].decode())
    return levels


def _to_pandas(table: Any, *, exact: bool = False) -> pd.DataFrame:
    """No column is left as Python objects that Dask would turn into text."""
    import pyarrow as pa

    frame = table.to_pandas(
        ignore_metadata=True,
        date_as_object=False,
        types_mapper={pa.bool_(): pd.BooleanDtype()}.get,
    )
    for field in table.schema:
        column = frame[field.name]
        if pa.types.is_decimal(field.type) and not exact:
            frame[field.name] = column.astype(float)
        elif pa.types.is_integer(field.type) and may_merge(column):  # its nulls made doubles of it
            nullable = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
            frame[field.name] = table[field.name].to_pandas(types_mapper=nullable.get)
        elif _polars_mark(field, b"_PL_CATEGORICAL") is not None:  # its levels are in the order first met
            frame[field.name] = column.astype("string")
        elif (mark := _polars_mark(field, b"_PL_ENUM_VALUES")) is not None:
            frame[field.name] = column.astype("category").cat.set_categories(
                _enum_levels(mark), ordered=False
            )
    return frame


def open_parquet(path: Path, options: ReadOptions, expected: Collection[str]) -> Table:
    found = _dataset(path)
    names, index = _columns(found.schema, expected)

    def read(columns: list[str], exact: bool = False) -> pd.DataFrame:
        with reading(path, _KIND):
            check_size(source_name(path), found.count_rows(), len(columns))
            return _to_pandas(found.to_table(columns=columns), exact=exact)

    def load(wanted: list[int], verbatim: list[int]) -> list[pd.Series]:
        frame = read([names[k] for k in wanted], exact=bool(verbatim))
        for name, column in frame.items():
            if _polars_mark(found.schema.field(name), b"_PL_CATEGORICAL") is not None:
                frame[name] = pd.Categorical(column, r_sorted(list(column.dropna().unique())))
        return [column.set_axis(pd.RangeIndex(1, len(frame) + 1)) for _, column in frame.items()]

    row_names = None
    if index:
        saved = quote_all(index)
        note(
            f"{source_name(path)}: pandas saved {saved} as the index, "
            "which is a variable only where it is named."
        )
    if len(index) == 1 and (labels := pd.Index(read(index)[index[0]])).is_unique:
        row_names = labels
    return Table(source_name(path), [clean_name(name) for name in names], load, row_names, typed=True)


def read_partitions(path: str | os.PathLike[str], expected: Collection[str] = ()) -> Any:
    """A Parquet folder as a Dask DataFrame, whose partitions are runs of row groups."""
    path = local_path(path)
    found = _dataset(path)
    names, _ = _columns(found.schema, expected)
    dask = require("dask.dataframe", extra="dask", purpose="Verifying against a Parquet folder")
    pieces = []
    with reading(path, _KIND):
        for file in found.get_fragments():
            step = max(1, _PARTITION_ROWS * file.num_row_groups // max(1, file.count_rows()))
            groups = range(file.num_row_groups)
            pieces += [file.subset(row_group_ids=list(groups[k : k + step])) for k in groups[::step]]
    if not pieces:
        raise InputError(f"{source_name(path)} has column names but no rows of data.")
    meta = _to_pandas(found.schema.empty_table().select(names))
    return dask.from_map(_read_piece, pieces, args=[found.schema, names], meta=meta, enforce_metadata=False)


def _read_piece(piece: Any, schema: Any, names: list[str], columns: list[str] | None = None) -> pd.DataFrame:
    with reading(piece.path, _KIND):
        return _to_pandas(piece.to_table(schema=schema, columns=names if columns is None else columns))
