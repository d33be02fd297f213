"""The verbs that turn columns into rows, and rows into columns."""

from collections.abc import Sequence
from functools import reduce
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Name, Node, Text, Unary
from lmcheck.documents.steps import steps
from lmcheck.documents.steps.constants import as_text, literal
from lmcheck.documents.steps.r.indexing import one_column
from lmcheck.documents.steps.r.meanings import matched, only, positional
from lmcheck.documents.steps.r.selection import names_selected, selected
from lmcheck.documents.steps.r.verbs.registry import ROW, Arguments, verb, word
from lmcheck.documents.steps.reading import MAX_TURNS, named
from lmcheck.documents.steps.steps import UNLISTED, NotFollowedError, Step, call, operation, within

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

_ORDER = "\0order"


def _longer(reader: "Reader", data: Step, columns: Sequence[str], key: str, value: str) -> Step:
    """One copy of the rows for each column, one after another."""
    _check_count(len(columns))
    copies: list[Step] = []
    for name in columns:
        copy = steps.Select(UNLISTED, data, tuple(columns), drop=True)
        copies.append(reader.assigned(copy, {key: Text(name), value: within(data, Name(name))}))
    return reduce(lambda first, second: steps.Append(reader.origin, first, second), copies)


def _without_missing(reader: "Reader", data: Step, value: str, asked: Node | None) -> Step:
    return (
        steps.Filter(reader.origin, data, call("complete_rows", Name(value))) if reader.flag(asked) else data
    )


@verb("gather")
def _gather(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given, dots = matched(arguments, "key value ... na.rm")
    positional(dots)
    key, value = (word(reader, given.get(name, Text(name))) for name in ("key", "value"))
    result = _longer(reader, data, list(selected(reader, data, dots)) or reader.columns(data), key, value)
    return _without_missing(reader, result, value, given.get("na.rm"))


@verb("pivot_longer")
def _pivot_longer(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    """The copies of each row stay together."""
    given = only(arguments, "cols names_to values_to values_drop_na")
    key, value = reader.text(given.get("names_to"), "name"), reader.text(given.get("values_to"), "value")
    numbered = steps.Assign(UNLISTED, data, _ORDER, ROW)
    result = _longer(reader, numbered, names_selected(reader, data, given.get("cols")), key, value)
    result = steps.Select(UNLISTED, steps.Sort(UNLISTED, result, (Name(_ORDER),)), (_ORDER,), drop=True)
    return _without_missing(reader, result, value, given.get("values_drop_na"))


def _wider(reader: "Reader", data: Step, key: Node | None, value: Node | None, *, is_sorted: bool) -> Step:
    """The first row of each unit, joined to its row for each value of the key."""
    name, cell = (one_column(names_selected(reader, data, each)) for each in (key, value))
    units = [column for column in reader.columns(data) if column not in (name, cell)]
    if not units or reader.values(call("any", call("duplicated", *named([*units, name]))), data) != [False]:
        raise NotFollowedError("it has no units, or several values for a cell")
    distinct = call("unique", Name(name))
    levels = reader.values(call("sort", distinct) if is_sorted else distinct, data)
    _check_count(len(levels))
    result: Step = steps.Filter(reader.origin, data, Unary("!", call("duplicated", *named(units))))
    result = steps.Select(UNLISTED, result, tuple(units))
    for level in levels:
        rows = steps.Filter(UNLISTED, data, operation(Name(name), "==", literal(level)))
        column = steps.Rename(UNLISTED, steps.Select(UNLISTED, rows, (*units, cell)), {cell: as_text(level)})
        result = steps.Join(reader.origin, result, column, tuple(zip(units, units, strict=True)), "left")
    return steps.Sort(reader.origin, result, tuple(named(units))) if is_sorted else result


@verb("pivot_wider")
def _pivot_wider(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given = only(arguments, "names_from values_from")
    return _wider(
        reader,
        data,
        given.get("names_from", Text("name")),
        given.get("values_from", Text("value")),
        is_sorted=False,
    )


@verb("spread")
def _spread(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given = only(arguments, "key value")
    return _wider(reader, data, given.get("key"), given.get("value"), is_sorted=True)


def _check_count(count: int) -> None:
    if not 0 < count <= MAX_TURNS:
        raise NotFollowedError(f"it reshapes {count:,} columns, and may have from 1 to {MAX_TURNS}")
