"""Operators, and the methods that work on each column by itself."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Argument, Name, Node, Numeral, Subscript, Text, Unary
from lmcheck.documents.steps.python import plain
from lmcheck.documents.steps.python.meanings import (
    Accessor,
    Frame,
    Library,
    Meaning,
    Names,
    PerColumn,
    Rows,
    Scalar,
    Series,
    attribute,
    function,
    is_across,
    label_of,
    labels_of,
    method,
    require,
)
from lmcheck.documents.steps.python.workspace import Workspace, same_rows
from lmcheck.documents.steps.reading import NO_DATA
from lmcheck.documents.steps.steps import NA, TRUE, NotFollowedError, call, operation, within

if TYPE_CHECKING:
    from lmcheck.documents.steps.python.reader import Reader

_ARITHMETIC: dict[type, str] = {
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "^",
    ast.Mod: "%%",
    ast.FloorDiv: "%/%",
}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_LOGIC = {ast.BitAnd: "&", ast.BitOr: "|"}
OPERATORS = {
    "add": ast.Add,
    "sub subtract": ast.Sub,
    "mul multiply": ast.Mult,
    "div divide truediv": ast.Div,
    "pow power": ast.Pow,
    "eq": ast.Eq,
    "ne": ast.NotEq,
    "lt": ast.Lt,
    "le": ast.LtE,
    "gt": ast.Gt,
    "ge": ast.GtE,
    "mod": ast.Mod,
    "logical_and": ast.BitAnd,
    "logical_or": ast.BitOr,
}
_TYPES = {
    r"float(?:64|_)?|double|Float64|Int\d+": "pd.float",
    r"int(?:32|64|_)?": "pd.int",
    r"u?int(?:8|16)": "pd.small_int",
    "bool_?": "pd.bool",
    "str|string": "pd.str",
    "category": "pd.categories",
    r"datetime64(?:\[ns\])?": "pd.to_datetime",
}
_OTHER_ROWS = "its parts may not have the same rows"


def elementwise(reader: Workspace, make: Callable[..., Node], *values: Meaning) -> Meaning:
    """Frames are taken column by column, and Series are matched by their labels."""
    rows = [value for value in values if isinstance(value, Rows)]
    if not rows:
        require(all(isinstance(value, Scalar) or plain.is_atom(value) for value in values))
        return Scalar(within(NO_DATA, make(*map(reader.node, values))))
    frames = [value for value in rows if isinstance(value, Frame)]
    if frames:
        return _of_frames(reader, make, frames, values)
    series = [value for value in rows if isinstance(value, Series)]
    first = next((each for each in series if not each.is_array), series[0])
    node = make(*(reader.node(value, first) for value in values))
    labelled = [each for each in series if not each.is_array]
    if not all(same_rows(first.data, each.data) for each in labelled):
        node = call("doubted", node, Text(_OTHER_ROWS))
    result = reader.derived(first, node)
    result.name = first.name if all(each.name == first.name for each in labelled) else None
    return result


def _of_frames(
    reader: Workspace, make: Callable[..., Node], frames: list[Frame], values: tuple[Meaning, ...]
) -> Meaning:
    names = reader.columns(frames[0].data)
    require(all(reader.columns(each.data) == names for each in frames[1:]))
    require(not any(isinstance(value, Series | list | tuple) for value in values))

    def part(value: Meaning, name: str) -> Meaning:
        if isinstance(value, Frame):
            return reader.column(value, name)
        return value[name] if isinstance(value, PerColumn) else value

    parts = {name: elementwise(reader, make, *(part(value, name) for value in values)) for name in names}
    nodes = {name: reader.node(each, frames[0]) for name, each in parts.items()}
    return replace(frames[0], data=reader.assigned(frames[0].data, nodes))


def applying(name: str) -> Callable[..., Meaning]:
    return lambda reader, *values: elementwise(reader, partial(call, name), *values)


def compared(left: Node, sign: str, right: Node) -> Node:
    return call("pd.compare", left, Text(sign), right)


def negated(node: Node) -> Node:
    return Unary("!", call("truths", node))


def operate(sign: type, reader: Workspace, left: Meaning, right: Meaning) -> Meaning:
    def make(first: Node, second: Node) -> Node:
        if sign in _COMPARISONS:
            return compared(first, _COMPARISONS[sign], second)
        if sign in _LOGIC:
            return operation(call("truths", first), _LOGIC[sign], call("truths", second))
        if sign is ast.Add:
            return call("pd.add", first, second)
        return call("pd.arithmetic", first, Text(_ARITHMETIC[sign]), second)

    if isinstance(left, PerColumn) and not isinstance(right, Rows):
        others = right if isinstance(right, PerColumn) else dict.fromkeys(left, right)
        return PerColumn({name: operate(sign, reader, each, others[name]) for name, each in left.items()})
    if not any(isinstance(each, Rows | Scalar) for each in (left, right)):
        return plain.operate(sign, left, right)
    return elementwise(reader, make, left, right)


def chosen(reader: Workspace, condition: Meaning, yes: Meaning, no: Meaning) -> Meaning:
    def make(test: Node, first: Node, second: Node) -> Node:
        return call("case_when", call("pd.bool", test), first, TRUE, second)

    return elementwise(reader, make, condition, yes, no)


for _names, _sign in OPERATORS.items():
    method(_names, Series, Frame)(partial(operate, _sign))
method("abs", Series, Frame)(applying("abs"))
method("isna isnull", Series, Frame)(function("pd.isna pd.isnull")(applying("is.na")))
method("notna notnull", Series, Frame)(function("pd.notna pd.notnull")(applying("complete.cases")))


@function("round np.round np.around")
@method("round", Series, Frame, Scalar)
def _round(reader: Workspace, value: Meaning, decimals: int | None = None) -> Meaning:
    if isinstance(value, int | float):
        require(decimals is None or abs(decimals) < 20)
        return round(value, decimals)
    return elementwise(reader, partial(call, "pd.round"), value, decimals or 0)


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


@method("fillna", Series, Frame)
def _fillna(reader: Workspace, rows: Rows, value: Meaning = None, method: str | None = None) -> Meaning:
    if method:
        return {"ffill": _ffill, "pad": _ffill, "bfill": _bfill}[method](reader, rows)
    if isinstance(value, dict) and isinstance(rows, Frame):
        names = [name for name in reader.columns(rows.data) if name in value]
        return reader.by_column(rows, lambda x: _fillna(reader, x, value[x.name]), names)
    require(not isinstance(value, Frame | list) and (isinstance(rows, Series) or not isinstance(value, Rows)))
    return reader.by_column(
        rows, lambda x: reader.derived(x, call("coalesce", x.node, reader.node(value, x)))
    )


@method("ffill", Series, Frame)
def _ffill(reader: Workspace, rows: Rows) -> Meaning:
    return reader.by_column(rows, lambda x: reader.along(x, partial(call, "fill_down")))


@method("bfill", Series, Frame)
def _bfill(reader: Workspace, rows: Rows) -> Meaning:
    return reader.by_column(
        rows, lambda x: reader.along(x, lambda v: call("rev", call("fill_down", call("rev", v))))
    )


def _recoded(reader: Workspace, x: Series, pairs: list[tuple[Meaning, Meaning]], otherwise: Node) -> Series:
    cases = [node for old, new in pairs for node in (_is(reader, x.node, old), reader.node(new))]
    reader.n_read += len(pairs)
    return reader.derived(x, call("case_when", *cases, TRUE, otherwise))


def _is(reader: Workspace, node: Node, value: Meaning) -> Node:
    require(plain.is_atom(value))
    return (
        call("is.na", node) if value is None or value != value else compared(node, "==", reader.node(value))
    )


@method("replace", Series, Frame)
def _replace(reader: "Reader", rows: Rows, to_replace: Meaning, value: Meaning = ...) -> Meaning:
    if isinstance(rows, Series) and rows.is_cell:
        return _of_text("replace", reader, Accessor("str", rows), to_replace, value)
    if isinstance(to_replace, dict) and (
        value is not ... or any(type(v) is dict for v in to_replace.values())
    ):
        require(isinstance(rows, Frame))
        names = [name for name in reader.columns(rows.data) if name in to_replace]
        return reader.by_column(rows, lambda x: _replace(reader, x, to_replace[x.name], value), names)
    if isinstance(to_replace, dict):
        pairs = list(to_replace.items())
    else:
        olds = to_replace if isinstance(to_replace, list | tuple) else [to_replace]
        pairs = list(
            zip(olds, value if isinstance(value, list | tuple) else [value] * len(olds), strict=True)
        )
    return reader.by_column(rows, lambda x: _recoded(reader, x, pairs, x.node))


@method("map apply", Series)
@method("map applymap", Frame)
def mapped(reader: "Reader", rows: Rows, arg: Meaning, **named: Meaning) -> Meaning:
    def change(x: Series) -> Meaning:
        if isinstance(arg, dict):
            return _recoded(reader, x, list(arg.items()), NA)
        cells = reader.invoke(arg, [replace(x, is_cell=True)], named)
        return reader.derived(x, reader.node(cells, x))

    return reader.by_column(rows, change)


@method("apply transform", Frame)
def _apply(reader: "Reader", frame: Frame, func: Meaning, axis: Meaning = 0, **named: Meaning) -> Meaning:
    if is_across(axis):
        cells = reader.invoke(func, [replace(frame, is_cell=True)], named)
        require(not isinstance(cells, Frame))
        return Series(data=frame.data, index=frame.index, node=reader.node(cells, frame))

    def change(x: Series) -> Meaning:
        require(isinstance(found := reader.invoke(func, [x], named), Series))
        return found

    return reader.by_column(frame, change)


@method("isin", Series)
def is_in(reader: Workspace, x: Series, values: Meaning) -> Meaning:
    if isinstance(values, Series):
        return reader.derived(x, call("pd.isin", x.node, within(values.data, values.node)))
    require(isinstance(values, list | tuple) and len({isinstance(each, str) for each in values}) == 1)
    return reader.derived(x, call("pd.isin", x.node, reader.node(values)))


@method("between", Series)
def _between(reader: Workspace, x: Series, left: Meaning, right: Meaning, inclusive: str = "both") -> Meaning:
    require(inclusive in ("both", "left", "right", "neither"))
    above = operate(ast.GtE if inclusive in ("both", "left") else ast.Gt, reader, x, left)
    below = operate(ast.LtE if inclusive in ("both", "right") else ast.Lt, reader, x, right)
    return operate(ast.BitAnd, reader, above, below)


@method("where", Series)
def _where(reader: Workspace, x: Series, cond: Series, other: Meaning = None) -> Meaning:
    return reader.derived(x, reader.node(chosen(reader, cond, x, other), x))


@method("mask", Series)
def _mask(reader: Workspace, x: Series, cond: Series, other: Meaning = None) -> Meaning:
    return reader.derived(x, reader.node(chosen(reader, cond, other, x), x))


@function("np.clip")
@method("clip", Series, Frame)
def _clip(reader: Workspace, rows: Rows, lower: Meaning = None, upper: Meaning = None) -> Meaning:
    for sign, limit in ((ast.Lt, lower), (ast.Gt, upper)):
        if limit is not None:
            rows = chosen(reader, operate(sign, reader, rows, limit), limit, rows)
    return rows


@method("shift", Series, Frame)
def _shift(reader: Workspace, rows: Rows, periods: int = 1) -> Meaning:
    name, count = "lead" if periods < 0 else "dplyr.lag", Numeral(float(abs(periods)))
    return reader.by_column(rows, lambda x: reader.along(x, lambda values: call(name, values, count)))


@method("diff", Series, Frame)
def _diff(reader: Workspace, rows: Rows, periods: int = 1) -> Meaning:
    return operate(ast.Sub, reader, rows, _shift(reader, rows, periods))


@method("pct_change", Series, Frame)
def _pct_change(reader: Workspace, rows: Rows, periods: int = 1) -> Meaning:
    def change(x: Series) -> Meaning:
        ratio = operate(ast.Div, reader, x, _shift(reader, x, periods))
        if reader.constant(reader.summary(replace(x, is_grouped=False), _has_gaps)):
            reason = Text("pandas filled in the missing values first, until its version 3")
            ratio = reader.derived(ratio, call("doubted", ratio.node, reason))
        return operate(ast.Sub, reader, ratio, 1)

    return reader.by_column(rows, change)


def _has_gaps(values: Node) -> Node:
    return call("any", call("is.na", values))


@method("cumsum", Series, Frame)
def _cumsum(reader: Workspace, rows: Rows) -> Meaning:
    def total(values: Node) -> Node:
        return call(
            "case_when", call("complete.cases", values), call("cumsum", call("coalesce", values, Numeral(0)))
        )

    return reader.by_column(rows, lambda x: reader.along(x, total))


@method("rank", Series)
def _rank(reader: Workspace, x: Series) -> Meaning:
    return reader.along(x, lambda values: call("rank", values, Text("keep")))


@method("rolling", Series)
def _rolling(reader: Workspace, x: Series, window: int) -> Meaning:
    return Accessor("rolling", (x, window))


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


NUMBERS = ("float64", "int64", "bool")


@attribute("dtype dtypes", Series)
def dtype_of(reader: Workspace, x: Series) -> Meaning:
    return reader.constant(Scalar(within(x.data, call("pd.dtype", x.node))))


@attribute("str dt cat", Series)
def _accessor(reader: Workspace, x: Series) -> Meaning:
    return Accessor("values", x)


@attribute("str", Names)
def _of_names(reader: Workspace, names: Names) -> Meaning:
    return Accessor("names", names)


@attribute("codes", Accessor, Series)
def _codes(reader: Workspace, x: Meaning) -> Meaning:
    return reader.along(x.of if isinstance(x, Accessor) else x, partial(call, "pd.codes"))


def _of_date(name: str, reader: Workspace, x: Meaning) -> Meaning:
    require(isinstance(x, Accessor) or x.is_array or x.is_cell)
    return applying("pd.date_part")(reader, x.of if isinstance(x, Accessor) else x, name)


for _name in ("year", "quarter", "month", "day", "hour", "dayofweek", "weekday", "dayofyear"):
    attribute(_name, Accessor, Series)(partial(_of_date, _name))


def _of_text(name: str, reader: Workspace, text: Meaning, *parts: Meaning, **named: Meaning) -> Meaning:
    """A method of ``str``, on a column or on a list of names."""
    is_cell = isinstance(text, Series) or (isinstance(text.of, Series) and text.of.is_cell)
    subject = text if isinstance(text, Series) else text.of
    regex = named.pop("regex", None)
    if name in ("contains", "replace") and regex is not False and not is_cell:
        is_one_sign = name == "replace" and regex is None and len(parts[0]) == 1
        if not is_one_sign and re.search(r"[][.^$*+?{}\\|()]", parts[0]):
            require(name == "contains" or regex, "pandas' versions differ in whether this is a pattern")
            require(named in ({}, {"na": False}))
            make = partial(call, "grepl" if name == "contains" else "gsub", perl=TRUE)
            return elementwise(reader, make, *parts, subject)
    require(named in ({}, {"na": False}) and all(isinstance(part, str) for part in parts))
    if isinstance(subject, Names):
        if name == "contains":
            return Names(parts[0] in each for each in subject)
        return Names(plain.of_text(name, reader, label_of(each), *parts) for each in subject)
    return applying("pd.text")(reader, subject, name, *parts)


for _name in ("lower", "upper", "title", "strip", "lstrip", "rstrip", "startswith", "endswith", "contains"):
    method(_name, Accessor, Series)(partial(_of_text, _name))
method("replace", Accessor)(partial(_of_text, "replace"))


def contains(reader: Workspace, item: Meaning, items: Meaning) -> Meaning:
    if isinstance(items, Series):
        if not items.is_cell:
            raise NotFollowedError
        return _of_text("contains", reader, items, item)
    if isinstance(item, Series):
        return is_in(reader, item, items)
    return plain.operate(ast.In, item, reader.names(items) if isinstance(items, Frame) else items)
