"""Which columns some code picks: by R's subscripts, or by the helpers of dplyr's ``select``."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Argument, Call, Chain, Group, Name, Node, Numeral, Text, Unary, children
from lmcheck.documents.steps.constants import Constant
from lmcheck.documents.steps.r.meanings import positional
from lmcheck.documents.steps.steps import NotFollowedError, Step, call, listed

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

_TESTS = {"starts_with": str.startswith, "ends_with": str.endswith, "contains": str.__contains__}


def picked(reader: "Reader", data: Step, index: Sequence[Constant]) -> list[str]:
    """By names, by places from 1, by places to leave out, or by a truth for each."""
    if all(isinstance(each, str) for each in index):
        return list(map(str, index))
    columns = reader.columns(data)
    if not reader.inspector.is_certain(data):
        reader.doubt = reader.doubt or "which columns there are is in doubt"
    if all(isinstance(each, bool) for each in index) and len(index) == len(columns):
        return [name for name, truth in zip(columns, index, strict=True) if truth]
    places = [int(each) for each in index if isinstance(each, float) and abs(each) <= len(columns)]
    if len(places) != len(index) or min(places) < 0 < max(places):
        raise NotFollowedError("the data lack a column that it picks")
    if min(places) < 0:
        return [name for place, name in enumerate(columns, 1) if -place not in places]
    return [columns[place - 1] for place in places if place]


def selected(reader: "Reader", data: Step, arguments: Sequence[Argument]) -> dict[str, str]:
    """From each column that is picked, in order, to the name that it is given."""
    chosen: dict[str, str] = {}
    for place, argument in enumerate(arguments):
        node = argument.value
        if isinstance(node, Unary) and node.operator == "-":
            start = chosen if place else {name: name for name in reader.columns(data)}
            dropped = _names(reader, data, node.operand)
            chosen = {old: new for old, new in start.items() if old not in dropped}
        elif node is not None:
            names = _names(reader, data, node)
            if argument.name and len(names) != 1:
                raise NotFollowedError("it gives several columns one name")
            chosen |= {name: argument.name or chosen.get(name, name) for name in names}
    return chosen


def names_selected(reader: "Reader", data: Step, node: Node | None) -> list[str]:
    return list(selected(reader, data, [Argument(None, node)]))


def _names(reader: "Reader", data: Step, node: Node) -> list[str]:
    match node:
        case Text(name):
            return [name]
        case Name(name) if reader.look_up(name) is None or not reader.lacks(data, name):
            return [name]
        case Group(inner):
            return names_selected(reader, data, inner)
        case Call("c" | "vars", arguments):
            return list(selected(reader, data, arguments))
        case Unary("!", inner):
            unwanted = _names(reader, data, inner)
            return [name for name in reader.columns(data) if name not in unwanted]
        case Chain(Unary("-", first), ((":", Unary("-", last)),)):
            return names_selected(reader, data, Unary("-", Chain(first, ((":", last),))))
        case Chain(first, ((":", last),)):
            return _range(reader.columns(data), [*_names(reader, data, first), *_names(reader, data, last)])
        case Chain(first, ((("|" | "&") as sign, second),)):
            left, right = _names(reader, data, first), _names(reader, data, second)
            return [name for name in left if name in right] if sign == "&" else [*dict.fromkeys(left + right)]
        case Call() if (names := _by_helper(reader, data, node)) is not None:
            return names
    return picked(reader, data, reader.constants(node))


def _range(columns: list[str], ends: list[str]) -> list[str]:
    if len(ends) != 2 or not set(ends) <= set(columns):
        raise NotFollowedError("the data lack an end of its range of columns")
    first, last = map(columns.index, ends)
    return columns[first : last + 1] if first <= last else columns[last : first + 1][::-1]


def _by_helper(reader: "Reader", data: Step, node: Call) -> list[str] | None:
    match node.function, positional(node.arguments) if node.function != "grep" else []:
        case "everything", []:
            return reader.columns(data)
        case "last_col", []:
            return reader.columns(data)[-1:]
        case "all_of", [names]:
            return reader.texts(names)
        case "any_of" | "one_of", _:
            return [name for name in reader.texts(call("c", *children(node))) if not reader.lacks(data, name)]
        case function, [parts] if function in _TESTS:
            pairs = ((part.lower(), name) for part in reader.texts(parts) for name in reader.columns(data))
            return [*dict.fromkeys(name for part, name in pairs if _TESTS[function](name.lower(), part))]
        case "matches", [pattern]:
            test = call("grepl", reader.vector(pattern), listed(reader.columns(data)), Numeral(1.0))
            return picked(reader, data, reader.values(test))
        case "where", [Name(test)]:
            return where(reader, data, test)
    return None


def where(reader: "Reader", data: Step, test: str) -> list[str]:
    return [name for name in reader.columns(data) if reader.values(call(test, Name(name)), data) == [True]]
