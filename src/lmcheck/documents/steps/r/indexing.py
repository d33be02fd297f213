"""``$``, ``[`` and ``[[``, on frames, lists, fits and vectors."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Call, Chain, Name, Node, Subscript, Text, Unary, children, walk
from lmcheck.documents.steps.constants import spelled_out
from lmcheck.documents.steps.r import fits
from lmcheck.documents.steps.r.labels import subscript_of
from lmcheck.documents.steps.r.meanings import ATTACHED, About, Meaning, Members, elements, fits_in, is_unmade
from lmcheck.documents.steps.r.selection import picked
from lmcheck.documents.steps.reading import NO_DATA, in_groups
from lmcheck.documents.steps.session import FitStep
from lmcheck.documents.steps.steps import (
    Assign,
    Filter,
    NotFollowedError,
    Select,
    Step,
    Unknown,
    Within,
    call,
    unknown_value,
    within,
)
from lmcheck.errors import InputError

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader


def subscripted(reader: "Reader", node: Subscript) -> Meaning:
    if node.target == Name(".data") and reader.mask:
        return Name(reader.text(children(node)[-1]))
    is_of_frame = node.bracket != "[" or len(node.arguments) > 1
    target = reader.outside(node.target) if is_of_frame else reader.evaluate(node.target)
    try:
        if isinstance(target, Members):
            return _member(reader, target, node)
        if isinstance(target, FitStep | About):
            part = f"${reader.text(children(node)[-1])}" if node.bracket == "$" else "["
            if isinstance(target, FitStep):
                return About(part, (target,))
            value = None if node.bracket == "$" else fits.value_of(reader, target)
            return About(target.function + part, target.fits, value and _of_vector(reader, value, node))
        if isinstance(target, Step) and (is_of_frame or not is_unmade(target) or _is_names(reader, node)):
            return _of_frame(reader, target, node)
        if isinstance(target, Node) and children(node)[1:] == [Text("out")]:
            return call("boxplot_outliers", _of_boxplot(target))
        if node.bracket == "$" or (len(node.arguments) > 1 and node.arguments[0].value):
            return _of_frame(reader, reader.as_frame(target, getattr(node.target, "name", "")), node)
        return _of_vector(reader, reader.as_vector(target), node)
    except InputError as error:
        if isinstance(target, Members) and fits_in(target):
            return About("", fits_in(target))
        is_frame = isinstance(target, Step) and node.bracket == "["
        return (
            reader.unknown(reader.as_frame(target), str(error))
            if is_frame
            else unknown_value(reader.origin, str(error))
        )


def _of_vector(reader: "Reader", target: Node, node: Subscript) -> Node:
    return subscript_of(target, replace(node, arguments=tuple(reader.with_values(node.arguments))))


def _of_boxplot(node: Node) -> Node:
    while isinstance(node, Within) and node.data is NO_DATA:
        node = node.expression
    if not (isinstance(node, Call) and node.function in ("boxplot", "boxplot.stats") and children(node)):
        raise NotFollowedError("it takes a part of something that is not known")
    if any(each.name in (None, "range", "coef") for each in node.arguments[1:]):
        raise NotFollowedError("it has several boxes, or other whiskers")
    return children(node)[0]


def _is_names(reader: "Reader", node: Subscript) -> bool:
    index = children(node)[1:] and spelled_out(reader.vector(children(node)[-1]))
    return bool(index) and all(isinstance(each, str) for each in index or ())


def member_key(reader: "Reader", members: Members, node: Subscript) -> str | int:
    index = children(node)[-1]
    if isinstance(key := reader.constant(index), str):
        return key
    place = reader.whole(index)
    return list(members.items)[place - 1] if 0 < place <= len(members.items) else place


def _member(reader: "Reader", members: Members, node: Subscript) -> Meaning:
    if node.bracket == "[" or (key := member_key(reader, members, node)) not in members.items:
        raise NotFollowedError("it takes a part of a list that is not known")
    return members.items[key]


def _of_frame(reader: "Reader", data: Step, node: Subscript) -> Meaning:
    indices = [each.value for each in node.arguments if each.name is None]
    settings = {each.name: each.value for each in node.arguments if each.name}
    if node.bracket != "[":
        name = one_column(picked(reader, data, reader.constants(children(node)[-1])))
        return within(data, Name(_completed(reader, data, name) if node.bracket == "$" else name))
    if len(indices) > 1 and isinstance(indices[1], Call) and indices[1].function == ":=":
        return _by_reference(reader, data, node, indices, settings.get("by"))
    if settings.keys() - {"drop", "with"} or len(indices) not in (1, 2):
        raise NotFollowedError("it does not know this kind of subscript")
    if len(indices) == 1 and indices[0] and "data.table" in reader.packages and _is_test(indices[0]):
        return Filter(reader.origin, data, call("truths", reader.vector(indices[0], data)))
    rows, columns = indices if len(indices) == 2 else (None, indices[0])
    result = data
    if rows is not None:
        result = Filter(reader.origin, result, row_index(reader, data, rows), by_position=True)
        result = reader.renumbered(result) if data in reader.tibbles else result
    if columns is None:
        return reader.like(data, result)
    names = picked(reader, data, reader.constants(columns))
    if len(names) == 1 and len(indices) == 2 and reader.flag(settings.get("drop"), default=True):
        return within(result, Name(names[0]))
    return reader.like(data, Select(reader.origin, result, tuple(names)))


def _is_test(node: Node) -> bool:
    """To data.table, a lone subscript such as ``x > 1`` picks rows."""
    return (
        isinstance(node, Chain | Unary)
        and not any(
            isinstance(part, Call) and part.function in ("names", "colnames", "sapply", "colSums")
            for part in walk(node)
        )
        and (node.operator == "!" if isinstance(node, Unary) else node.rest[0][0] not in (":", "-", "+"))
    )


def one_column(names: Sequence[str]) -> str:
    if len(names) != 1:
        raise NotFollowedError("it picks several columns where it needs one")
    return names[0]


def _completed(reader: "Reader", data: Step, name: str) -> str:
    """``d$inc`` finds ``income``, if no other column begins so."""
    with suppress(InputError):
        begun = [column for column in reader.columns(data) if column.startswith(name)]
        if len(begun) == 1 and reader.inspector.is_certain(data):
            return begun[0]
    return name


def row_index(reader: "Reader", data: Step, node: Node) -> Node:
    """A name that is no variable is a column, as it is to a data.table."""
    if reader.mask is not None:
        return within(reader.mask, reader.vector(node))
    names = {part.name for part in walk(node) if isinstance(part, Name)} - {"T", "F"}
    free = [] if reader.setting(ATTACHED) else [name for name in names if reader.look_up(name) is None]
    frames = {part.target for part in walk(node) if isinstance(part, Subscript)}
    columns = (name for name in free if Name(name) not in frames and not reader.lacks(data, name))
    with reader.scope({name: within(data, Name(name)) for name in columns}):
        return reader.vector(node)


def _by_reference(
    reader: "Reader", data: Step, node: Subscript, indices: Sequence[Node | None], by: Node | None
) -> Meaning:
    """data.table's ``d[rows, name := value, by]``."""
    rows, change, *more = indices
    parts = children(change) if change else []
    keys = (
        [getattr(each.value, "name", None) or getattr(each.value, "value", "") for each in elements(by)]
        if by
        else []
    )
    result: Step = Unknown(reader.origin, data, None, "it does not know this use of `:=`")
    if len(parts) == 2 and isinstance(parts[0], Name | Text) and not more and all(keys):
        name = parts[0].name if isinstance(parts[0], Name) else parts[0].value
        value, where = reader.vector(parts[1], data), rows and call("truths", reader.vector(rows, data))
        result = in_groups(data, keys, lambda start: Assign(reader.origin, start, name, value, where))
        if rows and any(isinstance(part, Call | Subscript) for part in walk(parts[1])):
            result = Unknown(reader.origin, result, (name,), "its value is worked out on only some rows")
    if isinstance(node.target, Name):
        reader.bind(node.target.name, reader.doubted(result), outermost=True)
    return result
