"""The verbs that pick, rename and move columns."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from lmcheck.design.syntax import (
    Name,
    Node,
)
from lmcheck.documents.steps import steps
from lmcheck.documents.steps.r import assignment, control
from lmcheck.documents.steps.r.indexing import one_column
from lmcheck.documents.steps.r.meanings import (
    NULL,
    elements,
    matched,
    only,
    positional,
)
from lmcheck.documents.steps.r.selection import names_selected, selected, where
from lmcheck.documents.steps.r.verbs.registry import Arguments, verb
from lmcheck.documents.steps.steps import (
    NotFollowedError,
    Step,
    call,
    listed,
)

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader


@verb("select")
def _select(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    chosen, by = selected(reader, data, arguments), reader.groups.get(data, ())
    kept = steps.Select(
        reader.origin,
        data,
        (*(name for name in by if name not in chosen and not reader.lacks(data, name)), *chosen),
    )
    return with_names(reader, reader.like(data, kept), chosen)


@verb("rename")
def _rename(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    if len(arguments) == 1 and not arguments[0].name and "plyr" in reader.packages:  # c(old = "new")
        pairs = elements(arguments[0].value or NULL)
        return with_names(reader, data, {each.name or "": reader.text(each.value) for each in pairs})
    if not all(each.name for each in arguments):
        raise NotFollowedError("it needs each new name to be written out")
    return with_names(reader, data, selected(reader, data, arguments))


def with_names(reader: "Reader", data: Step, names: dict[str, str]) -> Step:
    result = steps.Rename(reader.origin, data, {old: new for old, new in names.items() if old != new})
    reader.groups[result] = tuple(names.get(name, name) for name in reader.groups.get(data, ()))
    return result


@verb("setNames set_names", vectors_too=True)
def _set_names(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    return assignment.renamed(reader, data, reader.texts(only(arguments, "nm").get("nm", NULL)))


@verb("rename_with rename_all")
def _rename_with(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given = only(arguments, ".fn .cols")
    old = names_selected(reader, data, given.get(".cols", call("everything")))
    new = reader.values(reader.as_vector(control.mapper(reader, given.get(".fn", NULL))(listed(old))))
    return with_names(reader, data, dict(zip(old, map(str, new), strict=False)))


@verb("clean_names")
def _clean_names(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    """janitor's snake case."""
    only(arguments, "")
    names = []
    for name in reader.columns(data):
        name = re.sub("['\"]", "", name).replace("%", "_percent_").replace("#", "_number_")
        name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
        name = re.sub(r"[\W_]+", "_", name).strip("_").lower()
        names.append(name if name[:1].isalpha() else f"x{name}")
    return assignment.renamed(reader, data, names)


@verb("relocate")
def _relocate(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given, dots = matched(arguments, "... .before .after")
    positional(dots)
    return relocated(reader, data, list(selected(reader, data, dots)), given)


def relocated(reader: "Reader", data: Step, moved: Sequence[str], anchors: dict[str, Node]) -> Step:
    """``anchors`` may hold ``.before`` or ``.after``."""
    columns, place = reader.columns(data), 0
    for side, anchor in anchors.items():
        place = columns.index(one_column([n for n in names_selected(reader, data, anchor) if n in columns]))
        place += side == ".after"
    before, after = (
        [name for name in part if name not in moved] for part in (columns[:place], columns[place:])
    )
    return steps.Select(reader.origin, data, (*before, *moved, *after))


@verb("select_if")
def _select_if(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    test = only(arguments, ".predicate").get(".predicate")
    return steps.Select(reader.origin, data, tuple(where(reader, data, getattr(test, "name", ""))))


@verb("rownames_to_column")
def _rownames_to_column(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    name = reader.text(only(arguments, "var").get("var"), "rowname")
    result = steps.Assign(reader.origin, data, name, call("as.character", call("row_label")))
    return steps.Select(reader.origin, result, (name, *reader.columns(data)))


@verb("column_to_rownames")
def _column_to_rownames(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    name = reader.text(only(arguments, "var").get("var"), "rowname")
    return steps.Select(reader.origin, steps.Relabel(reader.origin, data, Name(name)), (name,), drop=True)
