"""Means, quantiles and the like, down a column or across the rows of a frame."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Argument, Name, Node, Numeral, Subscript, Text
from lmcheck.documents.steps.python.conversions import NUMBERS, dtype_of
from lmcheck.documents.steps.python.meanings import (
    Accessor,
    Frame,
    Meaning,
    Names,
    PerColumn,
    Rows,
    Series,
    function,
    is_across,
    method,
    require,
)
from lmcheck.documents.steps.python.operators import applying, compared
from lmcheck.documents.steps.python.workspace import Workspace
from lmcheck.documents.steps.steps import TRUE, call, within

if TYPE_CHECKING:
    pass


def _summary(name: str, reader: Workspace, rows: Meaning, axis: Meaning = None, **named: Meaning) -> Meaning:
    if isinstance(rows, Accessor):
        require(rows.name == "rolling" and axis is None and not named)
        return reader.along(rows.of[0], lambda x: call("rolling", x, reader.node(rows.of[1]), Text(name)))
    if isinstance(rows, Frame):
        require(axis is not None or not rows.is_array)
        if axis is not None and is_across(axis):
            return across(name, reader, rows, **named)
        names = reader.columns(rows.data)
        if named.pop("numeric_only", False):
            names = [each for each in names if dtype_of(reader, reader.column(rows, each)) in NUMBERS]
        return PerColumn({each: _summary(name, reader, reader.column(rows, each), **named) for each in names})
    require(axis in (None, 0))
    series = reader.series(rows)
    if name in ("std", "var"):
        ddof = reader.node(named.pop("ddof", int(not series.is_array)))
        make: Callable[[Node], Node] = partial(call, f"np.nan{name}", ddof=ddof)
    else:
        make = SUMMARIES[name]
    require(not named)
    return reader.summary(series, make)


def across(name: str, reader: Workspace, frame: Frame) -> Series:
    columns = [Name(each) for each in reader.columns(frame.data)]
    if name in ("min", "max"):
        node: Node = call(f"p{name}", *columns, **{"na.rm": TRUE})
    else:
        function = {"mean": "rowMeans", "sum": "rowSums", "any": "rowSums", "all": "rowMeans"}[name]
        columns_as = (call("pd.bool" if name in ("any", "all") else "pd.float", each) for each in columns)
        node = call(function, call("cbind", *columns_as), TRUE)
        if name in ("any", "all"):
            node = compared(node, ">=", Numeral(1))
    return Series(data=frame.data, index=frame.index, node=node, is_array=frame.is_array)


SUMMARIES: dict[str, Callable[[Node], Node]] = {
    **{name: partial(call, f".{name}") for name in ("mean", "median", "min", "max", "sum", "std", "var")},
    "count": lambda x: call("length", call("na.omit", x)),
    "nunique": lambda x: call("n_distinct", call("na.omit", x)),
    "any": partial(call, "any"),
    "all": partial(call, "all"),
}
for _name in SUMMARIES:
    method(_name, Series, Frame, Accessor)(partial(_summary, _name))


def _of_numpy(name: str, reader: Workspace, rows: Meaning, axis: Meaning = None, **named: Meaning) -> Meaning:
    require(axis is not None or not isinstance(rows, Frame))
    return _summary(name, reader, rows, axis, **({"ddof": 0} | named if name in ("std", "var") else named))


for _name in ("mean", "median", "min", "max", "sum", "std", "var"):
    function(f"np.{_name} np.nan{_name}")(partial(_of_numpy, _name))


def _of_builtin(name: str, reader: Workspace, *values: Meaning) -> Meaning:
    if len(values) == 1:
        return _summary(name, reader, values[0])
    return applying({"min": "pmin", "max": "pmax"}[name])(reader, *values)


for _name in ("min", "max", "sum"):
    function(_name)(partial(_of_builtin, _name))


@function("np.quantile")
@method("quantile", Series, Frame)
def _quantile(reader: Workspace, rows: Rows, q: Meaning = 0.5) -> Meaning:
    if isinstance(q, list):
        return {each: _quantile(reader, rows, each) for each in q if isinstance(each, float)}
    if isinstance(rows, Frame):
        return PerColumn({n: _quantile(reader, reader.column(rows, n), q) for n in reader.columns(rows.data)})
    return reader.summary(reader.series(rows), lambda x: call("quantile", x, Numeral(float(q)), TRUE))


@function("np.percentile")
def _percentile(reader: Workspace, x: Series, q: Meaning) -> Meaning:
    require(not isinstance(x, Frame))
    return (
        [_quantile(reader, x, each / 100) for each in q]
        if isinstance(q, list)
        else _quantile(reader, x, q / 100)
    )


@method("mode", Series)
def _mode(reader: Workspace, x: Series) -> Meaning:
    """Only the first is followed."""
    first = (Argument(None, Numeral(1)),)
    return {0: reader.summary(x, lambda values: Subscript(call("most_common", values), "[", first))}


@method("unique", Series)
def _unique(reader: Workspace, x: Series) -> Meaning:
    return Names(reader.spelled_out(within(x.data, call("unique", x.node))))
