"""The verbs that make groups, and one row of each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Argument, Call, Chain, Name, Node, names_in, walk
from lmcheck.documents.steps import steps
from lmcheck.documents.steps.r import control
from lmcheck.documents.steps.r.meanings import NULL, Meaning, Members, is_formula, matched, only, positional
from lmcheck.documents.steps.r.selection import selected
from lmcheck.documents.steps.r.verbs.columns import mutated, new_columns, scoped
from lmcheck.documents.steps.r.verbs.making import side_by_side
from lmcheck.documents.steps.r.verbs.registry import ROW, Arguments, groups_of, regrouped, verb
from lmcheck.documents.steps.reading import named
from lmcheck.documents.steps.steps import NotFollowedError, Step, call, unknown_value, within
from lmcheck.errors import InputError

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader


@verb("as.data.frame ungroup", vectors_too=True)
def _ungroup(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    only(arguments, "")
    return regrouped(reader, data, ()) if reader.groups.get(data) else data


@verb("group_by")
def _group_by(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given, dots = matched(arguments, "... .add")
    first = reader.groups.get(data, ()) if reader.flag(given.get(".add")) else ()
    keys = [each.name or getattr(each.value, "name", "") for each in dots]
    if not all(keys):
        raise NotFollowedError("it groups by something that has no name")
    return regrouped(
        reader, mutated(reader, data, [each for each in dots if each.name], ())[0], [*first, *keys]
    )


def _collapsed(reader: "Reader", data: Step, by: Sequence[str], summaries: dict[str, Node]) -> Step:
    return steps.Collapse(reader.origin, steps.GroupBy(steps.UNLISTED, data, tuple(by)), summaries)


@verb("summarise summarize")
def _summarise(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    """A summary may use those before it."""
    given, dots = matched(arguments, "... .groups .by")
    by = groups_of(reader, data, given.get(".by"))
    summaries: dict[str, Node] = {}
    for argument in dots:
        with reader.scope(dict(summaries)):
            summaries |= new_columns(reader, data, argument, by)
    if ".by" in given:  # its groups come in the order in which they first appear
        result = _collapsed(
            reader, data, by, {**summaries, "\0": call("min", within(data, ROW, aligned=True))}
        )
        return steps.Select(
            reader.origin, steps.Sort(reader.origin, result, (Name("\0"),)), ("\0",), drop=True
        )
    kept = {"drop_last": by[:-1], "keep": by}.get(reader.text(given.get(".groups"), "drop_last"), ())
    return regrouped(reader, _collapsed(reader, data, by, summaries), kept)


scoped("summarise summarize", _summarise)


@verb("count tally")
def _count(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given, dots = matched(arguments, "... name")
    positional(dots)
    by = [*reader.groups.get(data, ()), *selected(reader, data, dots)]
    return _collapsed(reader, data, by, {reader.text(given.get("name"), "n"): call("n")})


@verb("add_count")
def _add_count(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    positional(arguments)
    by = [*reader.groups.get(data, ()), *selected(reader, data, arguments)]
    return mutated(reader, data, [Argument("n", call("n"))], by)[0]


def aggregated(reader: "Reader", node: Call) -> Meaning:
    """Rows with a missing key are left out, and by a formula those with a missing value too."""
    try:
        is_by_formula = any(is_formula(each.value) for each in node.arguments)
        given, extra = matched(node.arguments, "x data FUN ..." if is_by_formula else "x by FUN ...")
        data, keys, values = (_of_formula if is_by_formula else _of_list)(reader, given)
        complete = call("complete_rows", *named([*keys, *values] if is_by_formula else keys))
        data = steps.Filter(reader.origin, data, complete)
        with reader.masked_by(data):
            summary = control.mapper(reader, given.get("FUN", NULL), extra)
            summaries = {value: reader.as_vector(summary(Name(value))) for value in values}
    except InputError as error:
        return unknown_value(reader.origin, str(error))
    result = _collapsed(reader, data, keys[::-1], summaries)  # the first key varies fastest
    return reader.renumbered(steps.Select(reader.origin, result, (*keys, *values)))


def _of_formula(reader: "Reader", given: dict[str, Node]) -> tuple[Step, list[str], list[str]]:
    formula, data = given.get("x", NULL), reader.frame(given.get("data", NULL))
    is_plain = all(
        isinstance(part, Name)
        or (isinstance(part, Call) and part.function == "cbind")
        or (isinstance(part, Chain) and part.rest[0][0] in "~+")
        for part in walk(formula)
    )
    if not (is_plain and isinstance(formula, Chain)):
        raise NotFollowedError("its formula has more than the names of columns")
    values, keys = names_in(formula.first), names_in(formula.rest[0][1])
    rest = [name for name in reader.columns(data) if name not in (*keys, *values)]
    return data, rest if "." in keys else list(keys), rest if "." in values else list(values)


def _of_list(reader: "Reader", given: dict[str, Node]) -> tuple[Step, list[str], list[str]]:
    subject, by = (reader.evaluate(given.get(key, NULL)) for key in ("x", "by"))
    data = subject if isinstance(subject, Step) else side_by_side(reader, [("x", subject)])
    if not isinstance(by, Members):
        raise NotFollowedError("its groups are not a list")
    keys = {
        key if isinstance(key, str) else f"Group.{key}": reader.as_vector(each)
        for key, each in by.items.items()
    }
    return (
        reader.assigned(data, keys),
        list(keys),
        [name for name in reader.columns(data) if name not in keys],
    )
