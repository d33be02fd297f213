"""The verbs that make or change columns."""

import re
from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING

from lmcheck.design.deparse import label
from lmcheck.design.syntax import (
    Argument,
    Call,
    Name,
    Node,
    Subscript,
    Text,
    Unary,
    children,
)
from lmcheck.documents.steps import steps
from lmcheck.documents.steps.constants import as_text, literal
from lmcheck.documents.steps.r import control
from lmcheck.documents.steps.r.meanings import (
    NULL,
    Meaning,
    elements,
    matched,
    only,
    positional,
)
from lmcheck.documents.steps.r.selection import names_selected, selected, where
from lmcheck.documents.steps.r.verbs.names import relocated
from lmcheck.documents.steps.r.verbs.registry import (
    ROW,
    Arguments,
    Verb,
    by_column,
    groups_of,
    regrouped,
    verb,
    word,
)
from lmcheck.documents.steps.reading import MAX_TURNS, in_groups, named
from lmcheck.documents.steps.steps import (
    UNLISTED,
    NotFollowedError,
    Step,
    call,
    operation,
    within,
)

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

_EACH_ROW = "\0row"  # the group of a frame that is taken row by row
_ALONG_ROWS = {"mean": "rowMeans", "sum": "rowSums", "max": "pmax", "min": "pmin"}


def _functions(node: Node) -> dict[str | None, Node]:
    """One function, or a list of them by the names that end those of the new columns."""
    is_list = isinstance(node, Call) and node.function in ("list", "funs")
    members = node.arguments if isinstance(node, Call) and is_list else [Argument(None, node)]
    if len({each.name for each in members}) < len(members):
        raise NotFollowedError("it applies several functions that it does not name")
    is_bare = isinstance(node, Call) and node.function == "funs"  # whose calls need no ~
    return {
        each.name: Unary("~", each.value) if is_bare and isinstance(each.value, Call) else each.value or NULL
        for each in members
    }


def new_columns(reader: "Reader", data: Step, argument: Argument, by: Sequence[str]) -> dict[str, Node]:
    node = argument.value or NULL
    if argument.name is None and isinstance(node, Call) and node.function == "across":
        return across(reader, data, node.arguments, by)
    name = argument.name or (node.name if isinstance(node, Name) else label(node))
    return {name: reader.vector(node, data)}


def across(reader: "Reader", data: Step, arguments: Arguments, by: Sequence[str] = ()) -> dict[str, Node]:
    given, extra = matched(arguments, ".cols .fns ... .names")
    names = [
        name
        for name in names_selected(reader, data, given.get(".cols", call("everything")))
        if name not in by
    ]
    functions = _functions(given.get(".fns", Name("identity")))
    pattern = reader.text(given.get(".names"), "{.col}" if None in functions else "{.col}_{.fn}")
    if "{" in re.sub(r"\{\.?(?:col|fn)\}", "", pattern):
        raise NotFollowedError("it does not know this use of across()")
    with reader.masked_by(data):
        changes = {key: control.mapper(reader, function, extra) for key, function in functions.items()}
        return {
            pattern.replace("{.", "{").replace("{col}", name).replace("{fn}", key or "1"): reader.as_vector(
                change(Name(name))
            )
            for name in names
            for key, change in changes.items()
        }


def mutated(reader: "Reader", data: Step, arguments: Arguments, by: Sequence[str]) -> tuple[Step, list[str]]:
    """The data, and the columns that were made."""
    made: list[str] = []
    for argument in arguments:
        values = new_columns(reader, data, argument, by)
        made += values
        for name, value in values.items():
            if value == NULL:
                data = steps.Select(reader.origin, data, (name,), drop=True)
                made.remove(name)
            else:
                data = _assigned(reader, data, by, name, value)
    return data, made


def _assigned(reader: "Reader", data: Step, by: Sequence[str], name: str, value: Node) -> Step:
    if _EACH_ROW in by:
        numbered = steps.Assign(UNLISTED, data, _EACH_ROW, ROW)
        result = in_groups(numbered, by, lambda start: steps.Assign(reader.origin, start, name, value))
        return steps.Select(UNLISTED, result, (_EACH_ROW,), drop=True)
    return in_groups(data, by, lambda start: steps.Assign(reader.origin, start, name, value))


@verb("mutate")
def _mutate(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given, dots = matched(arguments, "... .by .keep .before .after")
    if ".keep" in given:
        raise NotFollowedError("it does not know the argument `.keep`")
    result, made = mutated(reader, data, dots, groups_of(reader, data, given.pop(".by", None)))
    if not given:
        return result
    return relocated(reader, result, [name for name in made if reader.lacks(data, name)], given)


@verb("transmute")
def _transmute(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    by = reader.groups.get(data, ())
    result, made = mutated(reader, data, arguments, by)
    return steps.Select(reader.origin, result, (*(name for name in by if name not in made), *made))


def scoped(names: str, body: Verb) -> None:
    """The older forms of a verb with ``across``, such as ``mutate_at``."""

    def form(ending: str) -> Verb:
        def across_form(reader: "Reader", data: Step, arguments: Arguments) -> Meaning:
            given, extra = matched(arguments, ".funs ..." if ending == "all" else ".vars .funs ...")
            columns = given.get(".vars", call("everything"))
            functions = _functions(given.get(".funs", NULL))
            parts = [
                Argument(None, call("where", columns) if ending == "if" else columns),
                Argument(None, given.get(".funs")),
            ]
            if None not in functions and len(names_selected(reader, data, parts[0].value)) == 1:
                parts.append(Argument(".names", Text("{.fn}")))
            return body(reader, data, [Argument(None, Call("across", (*parts, *extra)))])

        return across_form

    for name, ending in product(names.split(), ("all", "at", "if")):
        verb(f"{name}_{ending}")(form(ending))


scoped("mutate", _mutate)


@verb("transform")
def _transform(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    values = {each.name: reader.vector(each.value or NULL, data) for each in arguments if each.name}
    result = reader.assigned(data, {name: value for name, value in values.items() if value != NULL})
    dropped = tuple(name for name, value in values.items() if value == NULL)
    return regrouped(reader, steps.Select(reader.origin, result, dropped, drop=True), ())


@verb("within")
def _within(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    """R adds the new columns in reverse order."""
    body, before = only(arguments, "expr").get("expr", NULL), reader.columns(data)
    for statement in children(body) if isinstance(body, Call) and body.function == "{" else [body]:
        match statement:
            case Call("<-", (Argument(_, Name(name)), Argument(_, value))):
                argument = Argument(name, value)
            case Call(
                "<-", (Argument(_, Subscript(Name(name), "[", (Argument(_, rows),))), Argument(_, value))
            ) if rows and value:
                argument = Argument(name, call("replace", Name(name), rows, value))
            case _:
                raise NotFollowedError("it holds more than assignments to columns")
        data = mutated(reader, data, [argument], ())[0]
    after = reader.columns(data)
    order = [name for name in after if name in before] + [name for name in after[::-1] if name not in before]
    return steps.Select(reader.origin, data, tuple(order))


@verb("droplevels", vectors_too=True)
def _droplevels(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    only(arguments, "")
    return reader.assigned(
        data, {name: call("without_unused_levels", Name(name)) for name in reader.columns(data)}
    )


@verb("replace_na", vectors_too=True)
def _replace_na(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    values = elements(only(arguments, "replace").get("replace", NULL))
    filled = [
        Argument(each.name, call("coalesce", Name(each.name or ""), each.value or NULL)) for each in values
    ]
    return mutated(reader, data, filled, ())[0]


@verb("fill")
def _fill(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    positional(arguments)
    filled = [Argument(name, call("fill_down", Name(name))) for name in selected(reader, data, arguments)]
    return mutated(reader, data, filled, reader.groups.get(data, ()))[0]


@verb("rowwise")
def _rowwise(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    only(arguments, "")
    return regrouped(reader, data, [_EACH_ROW])


@verb("dummy_cols dummy_columns")
def _dummies(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    """Those of fastDummies, as a guess: all are made, whichever it is told to leave out."""
    given, _ = matched(arguments, "select_columns ...")
    names = (
        reader.texts(given["select_columns"])
        if given
        else [*where(reader, data, "is.character"), *where(reader, data, "is.factor")]
    )
    levels = [
        (name, level)
        for name in names
        for level in reader.values(call("sort", call("unique", Name(name))), data)
    ]
    if len(levels) > MAX_TURNS:
        raise NotFollowedError(f"it makes more than {MAX_TURNS} columns")
    tests = {
        f"{name}_{as_text(level)}": operation(Name(name), "==", literal(level)) for name, level in levels
    }
    result = reader.assigned(data, {name: call("as.integer", test) for name, test in tests.items()})
    return reader.unknown(result, "which dummies it keeps is a guess")


@verb("unite")
def _unite(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given, dots = matched(arguments, "col ... sep remove")
    positional(dots)
    name, parts = word(reader, given.get("col")), list(selected(reader, data, dots))
    result = steps.Assign(
        reader.origin, data, name, call("paste", *named(parts), sep=Text(reader.text(given.get("sep"), "_")))
    )
    placed = relocated(
        reader,
        result,
        [name],
        {".before": Text(next((each for each in reader.columns(data) if each in parts), name))},
    )
    dropped = [part for part in parts if part != name and reader.flag(given.get("remove"), default=True)]
    return steps.Select(reader.origin, placed, tuple(dropped), drop=True)


@verb("apply")
def _apply(reader: "Reader", data: Step, arguments: Arguments) -> Meaning:
    """On each column; or along the rows, for the summaries that have a form of their own."""
    given, extra = matched(arguments, "MARGIN FUN ...")
    if reader.whole(given.get("MARGIN")) == 2:
        return by_column(reader, data, control.mapper(reader, given.get("FUN", NULL), extra))
    function, columns = _ALONG_ROWS.get(getattr(given.get("FUN"), "name", "")), named(reader.columns(data))
    if reader.whole(given.get("MARGIN")) != 1 or function is None:
        raise NotFollowedError("it does not know this use of apply()")
    operands = [call("cbind", *columns)] if function.startswith("row") else columns
    return within(
        data, Call(function, (*(Argument(None, each) for each in operands), *reader.with_values(extra)))
    )
