"""Arithmetic, comparison and logic, element by element."""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Node, Text, Unary
from lmcheck.documents.steps.python import plain
from lmcheck.documents.steps.python.meanings import (
    Frame,
    Meaning,
    PerColumn,
    Rows,
    Scalar,
    Series,
    function,
    method,
    require,
)
from lmcheck.documents.steps.python.workspace import Workspace, same_rows
from lmcheck.documents.steps.reading import NO_DATA
from lmcheck.documents.steps.steps import TRUE, call, operation, within

if TYPE_CHECKING:
    pass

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
