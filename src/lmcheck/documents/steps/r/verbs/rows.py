"""The verbs that keep some rows, or put them in order."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Argument, Chain, Name, Node, Numeral, Subscript, Text, Unary
from lmcheck.documents.steps import steps
from lmcheck.documents.steps.constants import as_text, literal
from lmcheck.documents.steps.r.meanings import NULL, Members, matched, only, positional
from lmcheck.documents.steps.r.selection import names_selected, selected
from lmcheck.documents.steps.r.verbs.registry import ROW, Arguments, Verb, groups_of, verb
from lmcheck.documents.steps.reading import MAX_TURNS, in_groups, named
from lmcheck.documents.steps.steps import TRUE, NotFollowedError, Step, call, operation

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader


@verb("pdata.frame")
def _panel(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given = only(arguments, "index")
    index = reader.texts(given["index"]) if given else reader.columns(data)[:2]
    ordered = steps.Sort(reader.origin, data, tuple(named(index)))
    result = reader.assigned(ordered, {name: call("factor", Name(name)) for name in index})
    reader.panels[result] = tuple(index)
    return result


@verb("subset")
def _subset(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given = only(arguments, "subset select drop")
    if "subset" in given:
        data = steps.Filter(reader.origin, data, call("truths", reader.vector(given["subset"], data)))
    if "select" in given:
        data = steps.Select(reader.origin, data, tuple(names_selected(reader, data, given["select"])))
    return data


@verb("filter")
def _filter(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given, dots = matched(arguments, "... .by")
    tests = [("&", call("truths", reader.vector(test, data))) for test in positional(dots)]
    condition = Chain(TRUE, tuple(tests)) if tests else TRUE
    by = groups_of(reader, data, given.get(".by"))
    return in_groups(data, by, lambda start: steps.Filter(reader.origin, start, condition))


@verb("na.omit na.exclude", vectors_too=True)
@verb("drop_na")
def _complete(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    positional(arguments)
    return steps.Filter(
        reader.origin, data, call("complete_rows", *named(list(selected(reader, data, arguments))))
    )


@verb("distinct")
@verb("unique", vectors_too=True)
def _distinct(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given, dots = matched(arguments, "... .keep_all")
    positional(dots)
    keys = [*reader.groups.get(data, ()), *selected(reader, data, dots)] if dots else reader.columns(data)
    data = steps.Filter(reader.origin, data, Unary("!", call("duplicated", *named(keys))))
    return data if reader.flag(given.get(".keep_all")) else steps.Select(reader.origin, data, tuple(keys))


def _end(function: str) -> Verb:
    def body(reader: "Reader", data: Step, arguments: Arguments) -> Step:
        count = reader.vector(only(arguments, "n").get("n", Numeral(6.0)))
        return steps.Filter(reader.origin, data, call(function, ROW, count), by_position=True)

    return body


verb("head", vectors_too=True)(_end("head"))
verb("tail", vectors_too=True)(_end("tail"))


def _sliced(reader: "Reader", data: Step, condition: Node, order: Sequence[Node] = ()) -> Step:
    """dplyr's slices come group by group."""
    by = reader.groups.get(data, ())
    data = in_groups(data, by, lambda start: steps.Filter(reader.origin, start, condition))
    return steps.Sort(reader.origin, data, (*named(by), *order)) if by or order else data


@verb("slice")
def _slice(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    places = reader.vector(call("c", *positional(arguments)), data)
    rows = call("na.omit", Subscript(ROW, "[", (Argument(None, places),)))
    if not reader.groups.get(data):
        return steps.Filter(reader.origin, data, rows, by_position=True)
    return _sliced(reader, data, operation(ROW, "%in%", rows))


def _slice_end(function: str) -> Verb:
    def body(reader: "Reader", data: Step, arguments: Arguments) -> Step:
        count = reader.vector(only(arguments, "n").get("n", Numeral(1.0)))
        return _sliced(reader, data, operation(ROW, "%in%", call(function, ROW, count)))

    return body


def _slice_extreme(function: str) -> Verb:
    def body(reader: "Reader", data: Step, arguments: Arguments) -> Step:
        given = only(arguments, "order_by n")
        key = call(function, reader.vector(given.get("order_by", NULL), data))
        ranks = call(
            "coalesce",
            call("min_rank", key),
            operation(call("length", call("na.omit", key)), "+", Numeral(1.0)),
        )
        return _sliced(
            reader, data, operation(ranks, "<=", reader.vector(given.get("n", Numeral(1.0)))), [key]
        )

    return body


verb("slice_head")(_slice_end("head"))
verb("slice_tail")(_slice_end("tail"))
verb("slice_min")(_slice_extreme("identity"))
verb("slice_max")(_slice_extreme("desc"))


@verb("arrange")
def _arrange(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given, dots = matched(arguments, "... .by_group")
    first = named(reader.groups.get(data, ())) if reader.flag(given.get(".by_group")) else []
    return steps.Sort(reader.origin, data, (*first, *(reader.vector(key, data) for key in positional(dots))))


@verb("top_n")
def _top_n(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    """A negative count takes the lowest."""
    given = only(arguments, "n wt")
    count, key = (
        reader.whole(given.get("n")),
        reader.vector(given.get("wt") or Name(reader.columns(data)[-1]), data),
    )
    test = operation(call("min_rank", call("desc", key) if count > 0 else key), "<=", literal(abs(count)))
    return in_groups(
        data, reader.groups.get(data, ()), lambda start: steps.Filter(reader.origin, start, test)
    )


@verb("split", vectors_too=True)
def _split(reader: "Reader", data: Step, arguments: Arguments) -> Members:
    key = call("as.factor", reader.vector(only(arguments, "f").get("f", NULL)))
    if len(levels := list(map(as_text, reader.values(call("levels", key))))) > MAX_TURNS:
        raise NotFollowedError(f"it makes more than {MAX_TURNS} parts")
    return Members(
        {level: steps.Filter(reader.origin, data, operation(key, "==", Text(level))) for level in levels}
    )
