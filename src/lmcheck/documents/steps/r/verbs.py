"""The functions of R and of dplyr that take a frame."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

from lmcheck.design.deparse import label
from lmcheck.design.syntax import Argument, Call, Chain, Name, Node, Numeral, Subscript, Unary, children
from lmcheck.documents.steps import steps
from lmcheck.documents.steps.r import assignment, control
from lmcheck.documents.steps.r.indexing import one_column
from lmcheck.documents.steps.r.meanings import (
    NULL,
    Meaning,
    elements,
    fits_in,
    is_unmade,
    matched,
    only,
    positional,
)
from lmcheck.documents.steps.r.selection import names_selected, selected, where
from lmcheck.documents.steps.reading import in_groups, named
from lmcheck.documents.steps.steps import TRUE, NotFollowedError, Step, call, listed, operation, within

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

Arguments = Sequence[Argument]
Verb = Callable[["Reader", Step, Arguments], Meaning]
VERBS: dict[str, Verb] = {}
OF_FRAMES_ONLY: set[str] = set()  # the others take vectors too
MAKERS = ("data.frame", "tibble", "data_frame", "data.table", "cbind", "bind_cols", "cbind.data.frame")
_BY_COLUMN = ("scale", "log", "log10", "log1p", "sqrt", "exp", "abs", "round")
_ROW = call("row_number")


def verb(names: str, *, vectors_too: bool = False) -> Callable[[Verb], Verb]:
    def register(body: Verb) -> Verb:
        VERBS.update(dict.fromkeys(names.split(), body))
        OF_FRAMES_ONLY.update(() if vectors_too else names.split())
        return body

    return register


def subject_place(node: Call) -> int | None:
    """Where the argument stands that a function works on."""
    names = [each.name if each.value is not None else "" for each in node.arguments]
    order = (".data", "_data", "data", "x", "object", None) if node.function in VERBS else ("object", None)
    return (
        None
        if node.function in MAKERS
        else next((names.index(name) for name in order if name in names), None)
    )


def applied(reader: "Reader", function: str, data: Step, arguments: Arguments) -> Meaning | None:
    """None if the function is not one of frames. A name that was never made is a vector to ``log``."""
    if function in VERBS and (function != "length" or not is_unmade(data)):
        return VERBS[function](reader, data, arguments)
    if function in _BY_COLUMN and not is_unmade(data):
        return by_column(reader, data, control.mapper(reader, Name(function), arguments))
    return None


def by_column(reader: "Reader", data: Step, change: Callable[[Meaning], Meaning]) -> Step:
    values = {name: reader.as_vector(change(within(data, Name(name)))) for name in reader.columns(data)}
    return reader.assigned(data, values)


def _groups(reader: "Reader", data: Step, by: Node | None) -> Sequence[str]:
    return names_selected(reader, data, by) if by else reader.groups.get(data, ())


def _regrouped(reader: "Reader", data: Step, by: Sequence[str]) -> Step:
    result = steps.GroupBy(reader.origin, data, ())
    reader.groups[result] = tuple(by)
    return result


@verb("as_tibble as.tibble tbl_df as.data.table setDT as.matrix print glimpse", vectors_too=True)
def _same(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    only(arguments, "n width")
    return data


@verb("as.data.frame ungroup", vectors_too=True)
def _ungroup(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    only(arguments, "")
    return _regrouped(reader, data, ()) if reader.groups.get(data) else data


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
    by = _groups(reader, data, given.get(".by"))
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


@verb("head", vectors_too=True)
def _head(reader: "Reader", data: Step, arguments: Arguments, function: str = "head") -> Step:
    count = reader.vector(only(arguments, "n").get("n", Numeral(6.0)))
    return steps.Filter(reader.origin, data, call(function, _ROW, count), by_position=True)


@verb("tail", vectors_too=True)
def _tail(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    return _head(reader, data, arguments, "tail")


def _sliced(reader: "Reader", data: Step, condition: Node, order: Sequence[Node] = ()) -> Step:
    """dplyr's slices come group by group."""
    by = reader.groups.get(data, ())
    data = in_groups(data, by, lambda start: steps.Filter(reader.origin, start, condition))
    return steps.Sort(reader.origin, data, (*named(by), *order)) if by or order else data


@verb("slice")
def _slice(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    places = reader.vector(call("c", *positional(arguments)), data)
    rows = call("na.omit", Subscript(_ROW, "[", (Argument(None, places),)))
    if not reader.groups.get(data):
        return steps.Filter(reader.origin, data, rows, by_position=True)
    return _sliced(reader, data, operation(_ROW, "%in%", rows))


def _slice_end(function: str) -> Verb:
    def body(reader: "Reader", data: Step, arguments: Arguments) -> Step:
        count = reader.vector(only(arguments, "n").get("n", Numeral(1.0)))
        return _sliced(reader, data, operation(_ROW, "%in%", call(function, _ROW, count)))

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


def _across(
    reader: "Reader", data: Step, names: Sequence[str], function: Node, extra: Arguments
) -> dict[str, Node]:
    with reader.masked_by(data):
        change = control.mapper(reader, function, extra)
        return {name: reader.as_vector(change(Name(name))) for name in names}


def _new_columns(reader: "Reader", data: Step, argument: Argument, by: Sequence[str]) -> dict[str, Node]:
    node = argument.value or NULL
    if argument.name is None and isinstance(node, Call) and node.function == "across":
        given, extra = matched(node.arguments, ".cols .fns ... .names")
        names = [
            name
            for name in names_selected(reader, data, given.get(".cols", call("everything")))
            if name not in by
        ]
        pattern = re.sub(r"\{\.?col\}", "\0", reader.text(given.get(".names"), "\0"))
        if "{" in pattern or ".fns" not in given:
            raise NotFollowedError("it does not know this use of across()")
        values = _across(reader, data, names, given[".fns"], extra)
        return {pattern.replace("\0", name): value for name, value in values.items()}
    if argument.name is None and not isinstance(node, Name | Chain):
        raise NotFollowedError("it makes columns that it does not name")
    return {
        argument.name or (node.name if isinstance(node, Name) else label(node)): reader.vector(node, data)
    }


def _mutated(reader: "Reader", data: Step, arguments: Arguments, by: Sequence[str]) -> tuple[Step, list[str]]:
    """The data, and the columns that were made."""
    made: list[str] = []
    for argument in arguments:
        values = _new_columns(reader, data, argument, by)
        made += values
        for name, value in values.items():
            if value == NULL:
                data = steps.Select(reader.origin, data, (name,), drop=True)
                made.remove(name)
            else:
                data = _assigned(reader, data, by, name, value)
    return data, made


def _assigned(reader: "Reader", data: Step, by: Sequence[str], name: str, value: Node) -> Step:
    return in_groups(data, by, lambda start: steps.Assign(reader.origin, start, name, value))


@verb("mutate")
def _mutate(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given, dots = matched(arguments, "... .by .keep .before .after")
    if given.keys() - {".by"}:
        raise NotFollowedError("it does not know .keep, .before and .after")
    return _mutated(reader, data, dots, _groups(reader, data, given.get(".by")))[0]


@verb("transmute")
def _transmute(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    by = reader.groups.get(data, ())
    result, made = _mutated(reader, data, arguments, by)
    return steps.Select(reader.origin, result, (*(name for name in by if name not in made), *made))


def _scoped(pick: Callable[["Reader", Step, Node], Sequence[str]] | None) -> Verb:
    def body(reader: "Reader", data: Step, arguments: Arguments) -> Step:
        if len(leading := positional(arguments[: 2 if pick else 1])) != (2 if pick else 1):
            raise NotFollowedError("it lacks its function")
        by = reader.groups.get(data, ())
        names = pick(reader, data, leading[0]) if pick else reader.columns(data)
        values = _across(
            reader, data, [n for n in names if n not in by], leading[-1], arguments[len(leading) :]
        )
        for name, value in values.items():
            data = _assigned(reader, data, by, name, value)
        return data

    return body


verb("mutate_all")(_scoped(None))
verb("mutate_at")(_scoped(names_selected))
verb("mutate_if")(_scoped(lambda reader, data, test: where(reader, data, getattr(test, "name", ""))))


@verb("select_if")
def _select_if(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    test = only(arguments, ".predicate").get(".predicate")
    return steps.Select(reader.origin, data, tuple(where(reader, data, getattr(test, "name", ""))))


@verb("transform")
def _transform(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    values = {each.name: reader.vector(each.value or NULL, data) for each in arguments if each.name}
    result = reader.assigned(data, {name: value for name, value in values.items() if value != NULL})
    dropped = tuple(name for name, value in values.items() if value == NULL)
    return _regrouped(reader, steps.Select(reader.origin, result, dropped, drop=True), ())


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
        data = _mutated(reader, data, [argument], ())[0]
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
    return _mutated(reader, data, filled, ())[0]


@verb("fill")
def _fill(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    positional(arguments)
    filled = [Argument(name, call("fill_down", Name(name))) for name in selected(reader, data, arguments)]
    return _mutated(reader, data, filled, reader.groups.get(data, ()))[0]


@verb("select")
def _select(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    chosen, by = selected(reader, data, arguments), reader.groups.get(data, ())
    kept = steps.Select(reader.origin, data, (*(name for name in by if name not in chosen), *chosen))
    return _with_names(reader, reader.like(data, kept), chosen)


@verb("rename")
def _rename(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    if not all(each.name for each in arguments):
        raise NotFollowedError("it needs each new name to be written out")
    return _with_names(reader, data, selected(reader, data, arguments))


def _with_names(reader: "Reader", data: Step, names: dict[str, str]) -> Step:
    result = steps.Rename(reader.origin, data, {old: new for old, new in names.items() if old != new})
    reader.groups[result] = tuple(names.get(name, name) for name in reader.groups.get(data, ()))
    return result


@verb("setNames set_names", vectors_too=True)
def _set_names(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    return assignment.renamed(reader, data, reader.texts(only(arguments, "nm").get("nm", NULL)))


@verb("rename_with rename_all")
def _rename_with(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    change, columns = control.mapper(reader, only(arguments, ".fn").get(".fn", NULL)), reader.columns(data)
    return assignment.renamed(reader, data, reader.values(reader.as_vector(change(listed(columns)))))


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
    moved, columns, place = list(selected(reader, data, dots)), reader.columns(data), 0
    for side, anchor in given.items():
        place = columns.index(one_column([n for n in names_selected(reader, data, anchor) if n in columns]))
        place += side == ".after"
    before, after = (
        [name for name in part if name not in moved] for part in (columns[:place], columns[place:])
    )
    return steps.Select(reader.origin, data, (*before, *moved, *after))


@verb("group_by")
def _group_by(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    given, dots = matched(arguments, "... .add")
    first = reader.groups.get(data, ()) if reader.flag(given.get(".add")) else ()
    keys = [each.name or getattr(each.value, "name", "") for each in dots]
    if not all(keys):
        raise NotFollowedError("it groups by something that has no name")
    return _regrouped(
        reader, _mutated(reader, data, [each for each in dots if each.name], ())[0], [*first, *keys]
    )


def _collapsed(reader: "Reader", data: Step, by: Sequence[str], summaries: dict[str, Node]) -> Step:
    return steps.Collapse(reader.origin, steps.GroupBy(steps.UNLISTED, data, tuple(by)), summaries)


@verb("summarise summarize")
def _summarise(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    """A summary may use those before it."""
    given, dots = matched(arguments, "... .groups .by")
    by = _groups(reader, data, given.get(".by"))
    summaries: dict[str, Node] = {}
    for argument in dots:
        with reader.scope(dict(summaries)):
            summaries |= _new_columns(reader, data, argument, by)
    if ".by" in given:  # its groups come in the order in which they first appear
        result = _collapsed(
            reader, data, by, {**summaries, "\0": call("min", within(data, _ROW, aligned=True))}
        )
        return steps.Select(
            reader.origin, steps.Sort(reader.origin, result, (Name("\0"),)), ("\0",), drop=True
        )
    kept = {"drop_last": by[:-1], "keep": by}.get(reader.text(given.get(".groups"), "drop_last"), ())
    return _regrouped(reader, _collapsed(reader, data, by, summaries), kept)


@verb("count")
def _count(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    positional(arguments)
    return _collapsed(
        reader, data, [*reader.groups.get(data, ()), *selected(reader, data, arguments)], {"n": call("n")}
    )


def _joining(how: Literal["inner", "left", "right", "outer"]) -> Verb:
    def body(reader: "Reader", data: Step, arguments: Arguments) -> Step:
        given = only(arguments, "y by suffix relationship")
        by = given.get("by")
        if isinstance(by, Call) and by.function == "join_by":
            keys = [_equated(node) for node in positional(by.arguments)]
        else:
            pairs = [
                (each.name, name)
                for each in elements(by or NULL)
                for name in reader.texts(each.value or NULL)
            ]
            keys = [(own or name, name) for own, name in pairs]
        endings = reader.texts(given.get("suffix", listed([".x", ".y"])))
        other = reader.frame(given.get("y", NULL))
        return steps.Join(reader.origin, data, other, tuple(keys) or None, how, (endings[0], endings[-1]))

    return body


def _equated(node: Node) -> tuple[str, str]:
    match node:
        case Name(name):
            return name, name
        case Chain(Name(left), (("==", Name(right)),)):
            return left, right
    raise NotFollowedError("it joins on more than equal keys")


verb("inner_join")(_joining("inner"))
verb("left_join")(_joining("left"))
verb("right_join")(_joining("right"))
verb("full_join")(_joining("outer"))


@verb("merge")
def _merge(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    """R puts the keys first, and sorts by them in a way that it does not promise."""
    given = only(arguments, "y by by.x by.y all all.x all.y sort")
    other = reader.frame(given.get("y", NULL))
    shared = [name for name in reader.columns(data) if name in reader.columns(other)]
    left, right = (
        reader.texts(given.get(side) or given.get("by") or listed(shared)) for side in ("by.x", "by.y")
    )
    if len(left) != len(right):
        raise NotFollowedError("its keys do not pair up")
    keeps = [reader.flag(given.get(side) or given.get("all")) for side in ("all.x", "all.y")]
    how: Literal["inner", "left", "right", "outer"] = (
        "outer" if all(keeps) else "left" if keeps[0] else "right" if keeps[1] else "inner"
    )
    result = steps.Join(reader.origin, data, other, tuple(zip(left, right, strict=True)), how, (".x", ".y"))
    ordered = steps.Sort(
        reader.origin, steps.Sort(reader.origin, result, (steps.NA,), stable=False), tuple(named(left))
    )
    columns = (*left, *(name for name in reader.columns(result) if name not in left))
    return _regrouped(reader, steps.Select(reader.origin, ordered, columns), ())


@verb("rbind bind_rows", vectors_too=True)
def _bind_rows(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    for other in positional(arguments):
        data = steps.Append(reader.origin, data, reader.frame(other))
    return data


def _of_rows(value: Callable[["Reader", Step], Node]) -> Verb:
    def body(reader: "Reader", data: Step, arguments: Arguments) -> Node:
        only(arguments, "")
        return within(data, value(reader, data))

    return body


verb("nrow NROW", vectors_too=True)(_of_rows(lambda reader, data: call("n")))
verb("ncol length", vectors_too=True)(
    _of_rows(lambda reader, data: Numeral(float(len(reader.columns(data)))))
)
verb("dim", vectors_too=True)(
    _of_rows(lambda reader, data: call("c", call("n"), Numeral(float(len(reader.columns(data))))))
)
verb("names colnames", vectors_too=True)(_of_rows(lambda reader, data: listed(reader.columns(data))))
verb("rownames row.names")(_of_rows(lambda reader, data: call("as.character", call("row_label"))))
verb("complete.cases", vectors_too=True)(_of_rows(lambda reader, data: call("complete_rows")))
verb("duplicated", vectors_too=True)(
    _of_rows(lambda reader, data: call("duplicated", *named(reader.columns(data))))
)


@verb("pull")
def _pull(reader: "Reader", data: Step, arguments: Arguments) -> Node:
    column = only(arguments, "var").get("var", call("last_col"))
    return within(data, Name(one_column(names_selected(reader, data, column))))


@verb("rownames_to_column")
def _rownames_to_column(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    name = reader.text(only(arguments, "var").get("var"), "rowname")
    result = steps.Assign(reader.origin, data, name, call("as.character", call("row_label")))
    return steps.Select(reader.origin, result, (name, *reader.columns(data)))


def made(reader: "Reader", node: Call) -> Step | None:
    """``data.frame(...)`` and its like. None for ``cbind`` of vectors, which is a matrix."""
    _, dots = matched(node.arguments, "... stringsAsFactors check.names row.names")
    parts: list[tuple[str | None, Meaning]] = []
    own: dict[str, Meaning] = {}  # a tibble's columns may use those before
    for each in dots:
        with reader.scope(own):
            meaning = reader.evaluate(each.value or NULL)
        if is_unmade(meaning) and (each.name or (len(dots) > 1 and node.function != "cbind")):
            meaning = reader.as_vector(meaning)
        written = re.sub(r"[^\w.]", ".", label(each.value or NULL))
        parts.append((each.name or (None if isinstance(meaning, Step) else written), meaning))
        if each.name and node.function == "tibble":
            own[each.name] = meaning
    is_frame = any(isinstance(meaning, Step) and not is_unmade(meaning) for _, meaning in parts)
    if not is_frame and (node.function == "cbind" or any(fits_in(meaning) for _, meaning in parts)):
        return None
    return side_by_side(reader, parts)


def side_by_side(reader: "Reader", parts: Sequence[tuple[str | None, Meaning]]) -> Step:
    data: Step = steps.Blank(reader.origin)
    for place, (name, meaning) in enumerate(parts):
        if isinstance(meaning, Call) and meaning.function == "cbind":
            meaning = reader.as_frame(meaning)
        if not isinstance(meaning, Step) or (name and is_unmade(meaning)):
            columns = {name or f"V{place + 1}": reader.as_vector(meaning)}
        elif not place:
            data = meaning
            continue
        else:
            columns = {column: within(meaning, Name(column)) for column in reader.columns(meaning)}
        for column, value in columns.items():
            if reader.session.inspector is None or reader.lacks(data, column):  # of two, R finds the first
                data = steps.Assign(reader.origin, data, column, value)
    return data
