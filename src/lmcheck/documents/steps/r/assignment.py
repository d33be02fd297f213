"""Assignment: to a name, and to a part of what a name stands for, as in ``levels(d$g)[2] <- "b"``."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Call, Name, Node, Subscript, Text, children
from lmcheck.documents.steps.constants import as_text
from lmcheck.documents.steps.r import indexing
from lmcheck.documents.steps.r.meanings import NULL, About, Meaning, Members, fits_in, is_unmade
from lmcheck.documents.steps.r.selection import picked
from lmcheck.documents.steps.session import FitStep
from lmcheck.documents.steps.steps import (
    NA,
    Assign,
    NotFollowedError,
    Relabel,
    Rename,
    Select,
    Step,
    Unknown,
    call,
    listed,
    unknown_value,
    within,
)
from lmcheck.errors import InputError

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

_OF_NO_NUMBER = ("attr", "label", "var_label", "comment", "units")


def assign(reader: "Reader", target: Node, value: Node, *, outermost: bool = False) -> Meaning:
    target = Name(target.value) if isinstance(target, Text) else target
    meaning = reader.evaluate(value, target.name if isinstance(target, Name) else None)
    store(reader, target, meaning, outermost=outermost)
    return meaning


def store(reader: "Reader", target: Node, meaning: Meaning, *, outermost: bool = False) -> None:
    """As in R, a part is put into its whole, and that into its own, as far as a name."""
    if isinstance(target, Name) and isinstance(meaning, Step) and reader.doubt:
        meaning = reader.like(meaning, reader.doubted(meaning))
    while isinstance(target, Call | Subscript) and children(target):
        holder = children(target)[0]
        meaning, target = with_part(reader, reader.outside(holder), target, meaning), holder
    if isinstance(target, Name):
        reader.bind(target.name, meaning, outermost=outermost)


def with_part(reader: "Reader", whole: Meaning, part: Call | Subscript, value: Meaning) -> Meaning:
    if isinstance(part, Call) and part.function in _OF_NO_NUMBER and Text("levels") not in children(part):
        return whole
    is_of_frame = isinstance(part, Subscript) and (part.bracket == "$" or len(part.arguments) > 1)
    try:
        is_list = isinstance(whole, Members) or (isinstance(value, FitStep) and not isinstance(whole, Step))
        if is_list and isinstance(part, Subscript):
            members = whole if isinstance(whole, Members) else Members()
            return Members({**members.items, indexing.member_key(reader, members, part): value})
        if fits_in(whole):
            return whole if isinstance(whole, Members) else About("changed", fits_in(whole))
        if isinstance(whole, Step) or is_of_frame:
            data = reader.as_frame(whole, getattr(children(part)[0], "name", ""))
            return reader.like(data, _in_frame(reader, data, part, value))
        if isinstance(part, Call) and part.function == "levels" and isinstance(value, Members):
            return _merged_levels(reader, reader.as_vector(whole), value)
        return _in_vector(reader, reader.as_vector(whole), part, reader.as_vector(value))
    except InputError as error:
        if isinstance(whole, Members):
            return Members({**whole.items, len(whole.items) + 1: value})
        return (
            reader.unknown(whole, str(error))
            if isinstance(whole, Step)
            else unknown_value(reader.origin, str(error))
        )


def _merged_levels(reader: "Reader", factor: Node, members: Members) -> Node:
    """``levels(x) <- list(new = c("old", "other"))``. A level that is not listed becomes missing."""
    pairs = {
        old: str(new)
        for new, each in members.items.items()
        for old in map(as_text, reader.values(reader.as_vector(each)))
    }
    return call("factor", factor, levels=listed(list(pairs)), labels=listed(list(pairs.values())))


def _in_vector(reader: "Reader", whole: Node, part: Call | Subscript, value: Node) -> Node:
    match part:
        case Subscript(_, _, (index,)) if index.value is not None:
            return call("replace", whole, reader.vector(index.value), value)
        case Call("levels"):
            return call("with_levels", whole, value)
        case Call("is.na"):
            return call("replace", whole, value, NA)
        case Call("names"):
            return whole
        case Call("contrasts", (_,)):
            return call("C", whole, value)
    raise NotFollowedError("it does not know this kind of assignment")


def _in_frame(reader: "Reader", data: Step, part: Call | Subscript, value: Meaning) -> Step:
    if isinstance(part, Subscript):
        indices = [each.value for each in part.arguments]
        rows, columns = indices if len(indices) == 2 else (None, indices[0] if indices else None)
        if len(indices) == 1 and columns and (cells := _by_cell(reader, data, part, columns, value)):
            return reader.doubted(cells)
        names = reader.columns(data) if columns is None else picked(reader, data, reader.constants(columns))
        return reader.doubted(_in_columns(reader, data, names, rows, value), names)
    if part.function in ("names", "colnames"):
        return reader.doubted(renamed(reader, data, reader.values(reader.as_vector(value))))
    if part.function in ("rownames", "row.names"):
        return Relabel(reader.origin, data, call("row_number") if value == NULL else reader.as_vector(value))
    raise NotFollowedError(f"it does not know `{part.function}<-`")


def renamed(reader: "Reader", data: Step, names: Sequence[object]) -> Step:
    columns = reader.columns(data)
    if len(names) != len(columns):
        raise NotFollowedError(f"it names {len(names)} columns, and the data have {len(columns)}")
    return Rename(
        reader.origin, data, {old: str(new) for old, new in zip(columns, names, strict=True) if old != new}
    )


def _in_columns(reader: "Reader", data: Step, names: list[str], rows: Node | None, value: Meaning) -> Step:
    if value == NULL:
        return Select(reader.origin, data, tuple(names), drop=True)
    if isinstance(value, Unknown) or (isinstance(value, Step) and reader.session.inspector is None):
        return Unknown(value.origin, data, tuple(names), getattr(value, "reason", ""))
    if isinstance(value, Step) and not is_unmade(value):
        values: list[Node] = [within(value, Name(name)) for name in reader.columns(value)]
    elif isinstance(value, Members):
        values = [reader.as_vector(item) for item in value.items.values()]
    else:
        single = reader.as_vector(value)
        values = [single if len(names) == 1 else call("one_value", single)] * len(names)
    if len(values) != len(names):
        return Unknown(reader.origin, data, tuple(names), "it has other columns than it assigns to")
    index = rows and indexing.row_index(reader, data, rows)
    before = data
    for name, each in zip(names, values, strict=True):
        if index is not None:
            old = call("rep", NA, call("n")) if reader.lacks(before, name) else Name(name)
            each = call("replace", old, index, each)
        data = Assign(reader.origin, data, name, each)
    return data


def _by_cell(reader: "Reader", data: Step, part: Subscript, test: Node, value: Meaning) -> Step | None:
    """``d[is.na(d)] <- 0`` and ``d[d == "?"] <- NA``."""
    if not (isinstance(part.target, Name) and part.target in children(test)) or isinstance(test, Subscript):
        return None
    if isinstance(test, Call) and test.function != "is.na":
        return None
    new, result = reader.as_vector(value), data
    for name in reader.columns(data):
        with reader.scope({part.target.name: Name(name)}):
            result = Assign(
                reader.origin, result, name, call("replace", Name(name), reader.vector(test), new)
            )
    return result
