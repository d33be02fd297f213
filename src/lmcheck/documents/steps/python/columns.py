"""The methods that recode, fill and shift each column by itself."""

import ast
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Node, Numeral, Text
from lmcheck.documents.steps.python import plain
from lmcheck.documents.steps.python.accessors import of_text
from lmcheck.documents.steps.python.meanings import (
    Accessor,
    Frame,
    Meaning,
    Rows,
    Series,
    function,
    is_across,
    method,
    require,
)
from lmcheck.documents.steps.python.operators import chosen, compared, operate
from lmcheck.documents.steps.python.workspace import Workspace
from lmcheck.documents.steps.steps import NA, TRUE, NotFollowedError, call, within

if TYPE_CHECKING:
    from lmcheck.documents.steps.python.reader import Reader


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
        return of_text("replace", reader, Accessor("str", rows), to_replace, value)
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


def contains(reader: Workspace, item: Meaning, items: Meaning) -> Meaning:
    if isinstance(items, Series):
        if not items.is_cell:
            raise NotFollowedError
        return of_text("contains", reader, items, item)
    if isinstance(item, Series):
        return is_in(reader, item, items)
    return plain.operate(ast.In, item, reader.names(items) if isinstance(items, Frame) else items)
