"""A column of pandas, Polars, Arrow, NumPy or plain Python, as the vector that R would hold."""

import math
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from lmcheck.core.design import Codes
from lmcheck.design.contrasts import numbered
from lmcheck.design.deparse import number_text
from lmcheck.design.faults import EvaluationError
from lmcheck.design.labels import as_text
from lmcheck.design.operators import in_unit
from lmcheck.design.ticks import LONG, LONGEST, Ticks
from lmcheck.design.times import read_times
from lmcheck.design.values import (
    DURATIONS,
    MOMENTS,
    Factor,
    Kind,
    Value,
    Vector,
    numeric,
    read_numbers,
    text_of,
)

NUMBER_KINDS: dict[str, Kind] = {"f": "double", "i": "integer", "u": "integer", "b": "logical"}
_OBJECT_KINDS: dict[str, Kind] = {
    "empty": "logical",
    "boolean": "logical",
    "integer": "integer",
    "integer-na": "integer",
    "floating": "double",
    "mixed-integer-float": "double",
    "decimal": "double",
}
# Where partitions differ, a column has the last of their types in this order.
_GENERALITY = ("missing", "logical", "integer", "double", "date", "time", "days", "seconds", "text", "factor")


def read_column(column: Any) -> Value:
    if isinstance(column, pd.DataFrame):
        matrix = numeric(read_column(column.to_numpy()))
        return replace(matrix, suffixes=tuple(map(str, column.columns)))
    column = _taken_in(column)
    if isinstance(column, Factor):
        return column
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in NUMBER_KINDS:
        return _read_array(column.to_numpy() if isinstance(column, pd.Series) else column)
    if column.ndim != 1:
        raise EvaluationError("it has several columns, and not all are numbers.")
    column = pd.Series(column, copy=False)
    if isinstance(dtype, pd.CategoricalDtype):
        text = text_of([_label(level) for level in dtype.categories], column.array.codes)
        return Factor(text.codes, text.levels, ordered=bool(dtype.ordered))
    if isinstance(dtype, pd.PeriodDtype):
        return read_times(column.dt.to_timestamp())
    if dtype.kind in "mM":
        return read_times(column)
    if dtype.kind in NUMBER_KINDS:
        vector = Vector(column.to_numpy(float, na_value=np.nan), NUMBER_KINDS[dtype.kind])
        if dtype.kind in "iu" and _has_long(vector.values):
            vector.ticks = _read_array(column.to_numpy(f"{dtype.kind}8", na_value=0)).ticks
        return vector
    return _read_objects(column)


def identities(column: Any) -> Codes:
    """A code for each distinct value as it is held, so that no two can merge; -1 for a missing one."""
    column = _taken_in(column)
    if isinstance(column, Factor):
        return column.codes
    if column.ndim != 1:
        raise EvaluationError("it has several columns. Give one value per row.")
    return _factorised(column)[0]


def _factorised(column: Any) -> tuple[Codes, Any]:
    try:
        codes, distinct = pd.factorize(column)
    except (TypeError, NotImplementedError):
        raise EvaluationError("its cells hold lists or other containers. Give one value per cell.") from None
    return codes, distinct


def _read_array(array: Any) -> Vector:
    if array.ndim > 2:
        raise EvaluationError(f"it has {array.ndim} dimensions. Give a vector or a matrix.")
    vector = Vector(array.astype(float, copy=False), NUMBER_KINDS[array.dtype.kind])
    if array.ndim == 2:
        vector.suffixes = numbered(array.shape[1])
    elif vector.kind == "integer" and _has_long(vector.values):
        vector.ticks = Ticks(array.astype(np.int64 if vector.values.max() < 2**63 else object, copy=False))
    return vector


def _has_long(values: Any) -> bool:
    return bool(np.fmax.reduce(np.abs(values), initial=0) >= LONG)


def _read_number_objects(cells: Any, kind: Kind) -> Vector:
    """Python's integers, floats and decimals."""
    try:
        vector = Vector(cells.astype(float), kind)
    except OverflowError:
        raise EvaluationError("it holds an integer too large for a double. Rescale it.") from None
    if not _has_long(vector.values):
        return vector
    if kind == "integer" and np.abs(vector.values).max() < LONGEST:
        return replace(vector, ticks=Ticks(np.array([*map(int, cells)], object)))
    numbers = vector.exactly()
    for place, cell in enumerate(cells):
        if isinstance(cell, int | np.integer | Decimal) and LONG <= math.fabs(numbers[place]) < LONGEST:
            numbers[place] = Fraction(cell if isinstance(cell, Decimal) else int(cell))
    return Vector.of(numbers, kind)


def _taken_in(column: Any) -> Any:
    """A Series, an array or a Factor. A missing value never turns integers into doubles."""
    library = type(column).__module__.partition(".")[0]
    if library == "polars" and hasattr(column, "dtype"):
        return _from_polars(column)
    if library == "pyarrow" and hasattr(column, "null_count"):
        return column.to_pandas(date_as_object=False, integer_object_nulls=True)
    if isinstance(column, pd.MultiIndex):
        column = column.to_flat_index()
    if isinstance(column, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        column = column if isinstance(column, pd.Series) else pd.Series(column)
        in_arrow = isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind not in "iu"
        return _taken_in(column.array.__arrow_array__()) if in_arrow else column
    if np.ma.is_masked(column):
        return np.where(column.mask, np.nan if column.dtype.kind == "f" else None, column.data)
    if hasattr(column, "__array__"):
        return np.atleast_1d(np.asarray(column))
    cells = list(column) if pd.api.types.is_list_like(column) else [column]
    if cells and isinstance(cells[0], list | tuple | np.ndarray):
        try:
            return np.array(cells)
        except ValueError:
            raise EvaluationError("its rows differ in length. Give one value per row.") from None
    series = pd.Series(cells)
    rounded = series.dtype.kind == "f" and _has_long(series.to_numpy())
    return pd.Series(cells, dtype=object) if rounded else series


def _from_polars(column: Any) -> Any:
    import polars as pl

    if column.dtype in (pl.String, pl.Categorical):  # a Categorical has no order of its own
        column = column.cast(pl.String)
        return as_text(_from_polars(column.cast(pl.Enum(column.drop_nulls().unique(maintain_order=True)))))
    if column.dtype == pl.Enum:
        codes = column.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        return Factor(codes, tuple(column.dtype.categories))
    if column.dtype.is_integer() and (column.has_nulls() or "128" in str(column.dtype)):
        return np.array(column.to_list(), object)
    return column.to_numpy()


def _read_objects(column: Any) -> Value:
    codes, distinct = _factorised(column)
    cells = np.asarray(distinct, object)
    held = "string" if isinstance(column.dtype, pd.StringDtype) else pd.api.types.infer_dtype(cells)
    if held == "string":
        return Factor(codes, tuple(cells.tolist()), text=True)
    if held in _OBJECT_KINDS:
        return _read_number_objects(cells, _OBJECT_KINDS[held]).take_or_missing(codes)
    if held in ("date", "datetime", "datetime64"):
        return read_times(pd.to_datetime(column, utc=getattr(cells[0], "tzinfo", None) is not None))
    if held in ("timedelta", "timedelta64"):
        return read_times(pd.to_timedelta(column))
    if held == "complex":
        raise EvaluationError("it holds complex numbers. Use their real and imaginary parts as two columns.")
    if held == "interval":
        return read_column(column.astype("category"))
    return text_of([_label(cell) for cell in cells], codes)


def _label(cell: Any) -> str:
    if isinstance(cell, bool | np.bool_):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float | np.floating):
        return number_text(float(str(cell)))
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, pd.Timestamp) else str(cell)


class ColumnType(NamedTuple):
    kind: str
    levels: tuple[str, ...] = ()
    ordered: bool = False


def type_of(value: Value) -> ColumnType:
    if isinstance(value, Factor):
        return ColumnType("text") if value.text else ColumnType("factor", value.levels, value.ordered)
    return ColumnType("missing" if value.kind == "logical" and value.missing().all() else value.kind)


def common_type(types: list[ColumnType]) -> ColumnType:
    """The type that a column would have if its partitions were one frame."""
    widest = max(types, key=lambda type_: _GENERALITY.index(type_.kind))
    if widest.kind != "factor" or len(set(types)) == 1:
        return widest
    levels = list(dict.fromkeys(chain.from_iterable(type_.levels for type_ in types)))
    numbers = dict(zip(levels, read_numbers(levels), strict=True))
    for key in (numbers.__getitem__, str) if all(x == x for x in numbers.values()) else (str,):
        if all(list(type_.levels) == sorted(type_.levels, key=key) for type_ in types):
            return widest._replace(levels=tuple(sorted(levels, key=key)))
    if widest.ordered and any(type_.levels not in ((), tuple(levels)) for type_ in types):
        raise EvaluationError(
            "the partitions order its categories differently. Give them one CategoricalDtype."
        )
    return widest._replace(levels=tuple(levels))


def conform(value: Value, wanted: ColumnType) -> Value:
    """A column of new data or of one partition, in the type that the model knows it by."""
    kind = wanted.kind
    if kind == "text":
        return as_text(value)
    if kind == "factor":
        return replace(as_text(value).conformed(wanted.levels), ordered=wanted.ordered)
    kind = "logical" if kind == "missing" else kind
    if isinstance(value, Vector) and value.kind == kind:
        return value
    if value.missing().all():
        return Vector(np.full(len(value), np.nan), cast(Kind, kind))
    if isinstance(value, Vector):
        if {value.kind, kind} <= MOMENTS.keys() or {value.kind, kind} <= DURATIONS.keys():
            return in_unit(value, cast(Kind, kind))
        if value.kind in NUMBER_KINDS.values() and kind in ("double", "integer"):
            return replace(value, kind=cast(Kind, kind) if not np.any(value.values % 1 > 0) else "double")
        if kind == "logical" and np.isin(value.values[~value.missing()], (0, 1)).all():
            return replace(value, kind="logical")
    found = type_of(value).kind
    raise EvaluationError(f"the model has a column of type {kind}, and here it is {found}. Convert it.")
