"""Text, numbers and lists that the code spells out, as it does to build a formula or choose columns.

Only the operations that are listed here are worked out, on values of a limited size.
"""

import ast
import itertools
import math
import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from lmcheck.documents.steps.constants import MAX_LISTED
from lmcheck.documents.steps.python.meanings import (
    Frame,
    Meaning,
    Names,
    PerColumn,
    Series,
    as_list,
    attribute,
    function,
    method,
    require,
)
from lmcheck.documents.steps.python.workspace import Workspace
from lmcheck.documents.steps.steps import NotFollowedError, within

_TOO_LONG = f"it makes a list or a text of more than {MAX_LISTED:,} items"
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}
_OF_TEXT = (
    "lower upper title capitalize strip lstrip rstrip split startswith endswith replace join find isdigit "
    "removeprefix removesuffix"
)
CHANGING = ("append", "extend", "insert", "remove", "pop", "sort", "reverse", "clear", "update", "setdefault")


def is_atom(value: Meaning) -> bool:
    return value is None or isinstance(value, str | int | float)


def is_plain(value: Meaning) -> bool:
    return is_atom(value) or (isinstance(value, list | tuple | dict) and all(map(is_atom, value)))


def limited(value: Meaning) -> Meaning:
    require(not isinstance(value, str | list | tuple) or len(value) <= MAX_LISTED, _TOO_LONG)
    require(not isinstance(value, int) or value.bit_length() <= 64)
    return value


def operate(sign: type, left: Meaning, right: Meaning) -> Meaning:
    if sign not in (ast.In, ast.NotIn):
        if isinstance(left, PerColumn) and is_atom(right):
            return PerColumn({name: operate(sign, each, right) for name, each in left.items()})
        if isinstance(left, Names):
            others = right if isinstance(right, list) else [right] * len(left)
            return Names(operate(sign, *pair) for pair in zip(left, others, strict=True))
        if isinstance(right, Names):
            require(is_atom(left))
            return Names(operate(sign, left, each) for each in right)
    if sign is ast.Add and isinstance(left, list | tuple):
        return limited(left + right)
    require(is_plain(left) and is_plain(right))
    if sign is ast.Pow:
        require(abs(right) <= 64)
    elif sign is ast.Mult:
        require(math.prod(_size(each) for each in (left, right)) <= MAX_LISTED or _are_numbers(left, right))
    elif sign is ast.Mod and isinstance(left, str):
        require(not re.search(r"%[^a-z]*(?:\d{3}|\*)", left) and not isinstance(right, dict))
    return limited(_OPERATORS[sign](left, right))


def _size(value: Meaning) -> int:
    return value if isinstance(value, int) else len(value) if not isinstance(value, float) else 1


def _are_numbers(*values: Meaning) -> bool:
    return all(isinstance(value, int | float) for value in values)


def items_of(reader: Workspace, value: Meaning) -> list[Meaning]:
    """What a loop over it takes."""
    if isinstance(value, Frame):
        require(not value.is_array)
        return list(reader.names(value))
    if isinstance(value, Series):
        return reader.spelled_out(within(value.data, value.node))
    require(isinstance(value, str | list | tuple | dict))
    reader.n_read += len(value) // 10
    return list(value.values() if isinstance(value, PerColumn) else value)


def formatted(value: Meaning, specification: str = "") -> str:
    require(is_atom(value) and not re.search(r"\d{3}", specification))
    return format(value, specification)


@method("format", str)
def _format(reader: Workspace, text: str, *values: Meaning, **named: Meaning) -> Meaning:
    places = itertools.count()

    def filled(field: re.Match[str]) -> str:
        key = field[1] or str(next(places))
        return formatted(reader.constant(values[int(key)] if key.isdigit() else named[key]), field[2] or "")

    require(not re.search(r"\{\{|\{\w*[^\w:}]", text) and text.count("{") <= 200)
    return limited(re.sub(r"\{(\w*)(?::([^{}]*))?\}", filled, text))


def of_text(name: str, reader: Workspace, text: str, *arguments: Meaning) -> Meaning:
    if name == "join":
        arguments = (items_of(reader, *arguments),)
        require(sum(len(text) + len(each) for each in arguments[0]) <= MAX_LISTED, _TOO_LONG)
    require(all(map(is_plain, arguments)))
    if name == "replace":
        require(text.count(arguments[0]) * len(arguments[1]) <= MAX_LISTED, _TOO_LONG)
    return limited(getattr(text, name)(*arguments))


def _of_container(name: str, reader: Workspace, items: Any, *arguments: Meaning) -> Meaning:
    if name in CHANGING and reader.doubt:
        raise NotFollowedError(reader.doubt)
    if name == "extend":
        arguments = (limited(items_of(reader, *arguments)),)
        limited([*items, *arguments[0]])
    elif name in ("remove", "index", "count", "sort"):
        require(is_plain(items) and all(map(is_atom, arguments)))
    elif name == "update":
        require(isinstance(arguments[0], dict))
    elif isinstance(items, dict) and arguments:
        require(is_plain(arguments[0]))
    found = getattr(items, name)(*arguments)
    return list(found) if name in ("keys", "values", "items") else found


for _name in _OF_TEXT.split():
    method(_name, str)(partial(of_text, _name))
for _name in ("append", "extend", "insert", "remove", "pop", "sort", "reverse", "copy", "index", "count"):
    method(_name, list, tolerant=_name == "append")(partial(_of_container, _name))
for _name in ("keys", "values", "items", "get", "pop", "update", "copy"):
    method(_name, dict)(partial(_of_container, _name))


@function("list tuple")
@method("tolist to_list", Names, Series)
def _list(reader: Workspace, items: Meaning = ()) -> Meaning:
    return items_of(reader, items)


@function("dict")
def _dict(reader: Workspace, pairs: Meaning = (), **named: Meaning) -> Meaning:
    pairs = list(pairs.items()) if isinstance(pairs, dict) else pairs
    require(all(is_plain(key) for key, _ in pairs))
    return dict(pairs, **named)


@function("range")
def _range(reader: Workspace, *limits: Meaning) -> Meaning:
    numbers = range(*map(reader.whole, limits))
    require(len(numbers) <= MAX_LISTED, _TOO_LONG)
    return list(numbers)


@function("enumerate")
def _enumerate(reader: Workspace, items: Meaning, start: int = 0) -> Meaning:
    return list(enumerate(items_of(reader, items), start))


@function("zip")
def _zip(reader: Workspace, *lists: Meaning) -> Meaning:
    return list(zip(*(items_of(reader, each) for each in lists), strict=False))


@function("sorted")
def _sorted(reader: Workspace, items: Meaning, *, reverse: bool = False) -> Meaning:
    require(is_plain(found := items_of(reader, items)))
    return sorted(found, reverse=reverse)


@function(".combinations")
def _combinations(reader: Workspace, items: Meaning, size: int) -> Meaning:
    found = items_of(reader, items)
    require(0 <= size <= 50 and math.comb(len(found), size) <= MAX_LISTED, _TOO_LONG)
    return list(itertools.combinations(found, size))


@function(".join .Path")
def _path(reader: Workspace, *parts: str) -> Meaning:
    return limited("/".join(parts))


@method("drop", Names)
def _without(reader: Workspace, names: Names, labels: Meaning) -> Meaning:
    return Names(name for name, found in zip(names, _isin(reader, names, labels), strict=True) if not found)


@method("difference", Names)
def _difference(reader: Workspace, names: Names, labels: Meaning) -> Meaning:
    return Names(sorted(_without(reader, names, labels)))


@method("isin", Names)
def _isin(reader: Workspace, names: Names, labels: Meaning) -> Meaning:
    require(is_plain(labels))
    wanted = set(as_list(labels))
    return Names(name in wanted for name in names)


@attribute("values", Names)
@method("copy to_numpy", Names)
def _copy(reader: Workspace, names: Names) -> Meaning:
    return Names(names)


@attribute("index", PerColumn)
def _keys(reader: Workspace, values: PerColumn) -> Meaning:
    return Names(values)
