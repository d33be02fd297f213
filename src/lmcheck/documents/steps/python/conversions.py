"""A column's type, and the functions that change it."""

import re
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lmcheck.documents.steps.python import plain
from lmcheck.documents.steps.python.meanings import (
    Frame,
    Library,
    Meaning,
    Scalar,
    Series,
    attribute,
    function,
    labels_of,
    method,
    require,
)
from lmcheck.documents.steps.python.operators import applying, elementwise
from lmcheck.documents.steps.python.workspace import Workspace
from lmcheck.documents.steps.steps import call, within

if TYPE_CHECKING:
    pass
_TYPES = {
    r"float(?:64|_)?|double|Float64|Int\d+": "pd.float",
    r"int(?:32|64|_)?": "pd.int",
    r"u?int(?:8|16)": "pd.small_int",
    "bool_?": "pd.bool",
    "str|string": "pd.str",
    "category": "pd.categories",
    r"datetime64(?:\[ns\])?": "pd.to_datetime",
}


def type_name(kind: Meaning) -> str:
    name = kind.path.rpartition(".")[2] if isinstance(kind, Library) else kind
    require(isinstance(name, str))
    return str(name)


@method("astype", Series, Frame, Scalar)
def as_type(
    reader: Workspace, value: Meaning, dtype: Meaning, copy: bool = True, errors: str = "raise"
) -> Meaning:
    require(errors == "raise")
    if isinstance(dtype, dict):
        return reader.by_column(value, lambda x: as_type(reader, x, dtype[x.name]), labels_of(list(dtype)))
    name = type_name(dtype)
    if name in ("object", "O"):
        return elementwise(reader, partial(call, "pd.object"), value)
    (found,) = (each for pattern, each in _TYPES.items() if re.fullmatch(pattern, name))
    return elementwise(reader, partial(call, found), value)


def _converting(kind: type, reader: Workspace, value: Meaning) -> Meaning:
    if isinstance(value, Series):
        require(value.is_cell)
        return as_type(reader, value, kind.__name__)
    require(plain.is_atom(value := reader.constant(value)))
    return plain.limited(kind(value))


for _kind in (int, float, str, bool):
    function(_kind.__name__)(partial(_converting, _kind))


@function("pd.to_numeric")
def _to_numeric(reader: Workspace, value: Series, errors: str = "raise") -> Meaning:
    return applying({"raise": "pd.numbers", "coerce": "pd.to_numeric"}[errors])(reader, value)


@function("pd.to_datetime")
def to_datetime(reader: Workspace, value: Series, *, format: str | None = None) -> Meaning:
    require(isinstance(value, Series))
    return applying("pd.to_datetime")(reader, value, *([format] if format else []))


@function("pd.Categorical")
def _categorical(
    reader: Workspace, values: Series, categories: Meaning = None, ordered: bool = False
) -> Meaning:
    found = as_type(reader, reader.series(values), "category")
    if categories is not None:
        levels = call("pd.str", reader.node(categories))
        found = reader.derived(found, call("factor", found.node, levels, ordered=reader.node(ordered)))
    return replace(found, is_array=True)


@function("pd.cut")
def _cut(
    reader: Workspace,
    x: Series,
    bins: Meaning,
    right: bool = True,
    labels: Meaning = None,
    include_lowest: bool = False,
    quantiles: bool = False,
) -> Meaning:
    settings = {"right": right, "include.lowest": include_lowest, "quantiles": quantiles, "labels": labels}
    named = {name: reader.node(value) for name, value in settings.items() if value is not None}
    return reader.along(x, lambda values: call("pd.cut", values, reader.node(bins), **named))


@function("pd.qcut")
def _qcut(reader: Workspace, x: Series, q: Meaning, labels: Meaning = None) -> Meaning:
    return _cut(reader, x, q, labels=labels, quantiles=True)


NUMBERS = ("float64", "int64", "bool")


@attribute("dtype dtypes", Series)
def dtype_of(reader: Workspace, x: Series) -> Meaning:
    return reader.constant(Scalar(within(x.data, call("pd.dtype", x.node))))
