"""``groupby``, with what is worked out within each group or for each."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Name, Node
from lmcheck.documents.steps.python.frames import set_index
from lmcheck.documents.steps.python.indexing import FROM_ZERO
from lmcheck.documents.steps.python.meanings import (
    Frame,
    Groups,
    Library,
    Meaning,
    Series,
    as_list,
    label_of,
    labels_of,
    method,
    require,
)
from lmcheck.documents.steps.python.operators import compared
from lmcheck.documents.steps.python.summaries import SUMMARIES
from lmcheck.documents.steps.python.workspace import Workspace
from lmcheck.documents.steps.reading import named
from lmcheck.documents.steps.steps import UNLISTED, Collapse, GroupBy, Select, call, within

if TYPE_CHECKING:
    from lmcheck.documents.steps.python.reader import Reader

_SUMMARIES: dict[str, Callable[[Node], Node]] = {
    **SUMMARIES,
    "size": partial(call, "length"),
    "first": lambda x: call("first", call("na.omit", x)),
    "last": lambda x: call("last", call("na.omit", x)),
}


@method("groupby", Frame)
def _groupby(
    reader: Workspace,
    frame: Frame,
    by: Meaning = None,
    *,
    level: Meaning = None,
    as_index: bool = True,
    observed: bool = True,
    group_keys: bool = True,
) -> Meaning:
    if level is not None:
        by = [list(frame.index)[each] if isinstance(each, int) else each for each in as_list(level)]
    names = labels_of(by)
    data = reader.assigned(frame.data, {name: frame.index[name] for name in names if name in frame.index})
    return Groups(replace(frame, data=data), tuple(names), as_index=as_index)


def _chosen(reader: Workspace, groups: Groups) -> list[str]:
    if groups.chosen is not None:
        return labels_of(groups.chosen)
    return [name for name in reader.columns(groups.frame.data) if name not in groups.by]


def _within_each(reader: Workspace, groups: Groups, change: Callable[[Series], Meaning]) -> Meaning:
    """A row whose key is missing is in no group."""
    frame, names = groups.frame, _chosen(reader, groups)
    grouped = GroupBy(reader.origin, frame.data, groups.by)

    def column(x: Series) -> Series:
        found = change(replace(x, data=grouped, is_grouped=True))
        has_key = call("complete.cases", *named(groups.by))
        return reader.derived(x, call("case_when", has_key, reader.node(found, x)))

    if isinstance(groups.chosen, str):
        return column(reader.column(frame, groups.chosen))
    result = reader.by_column(frame, column, names)
    return replace(result, data=Select(UNLISTED, result.data, tuple(names)))


def _summary_named(func: Meaning) -> Callable[[Node], Node] | None:
    """pandas took NumPy's ``std`` for its own in some versions and not in others, so that is left out."""
    if isinstance(func, Library) and not func.path.endswith(("std", "var")):
        func = func.path.rpartition(".")[2].replace("len", "size")
    return _SUMMARIES.get(func) if isinstance(func, str) else None


@method("transform", Groups)
def _transform(reader: "Reader", groups: Groups, func: Meaning) -> Meaning:
    if make := _summary_named(func):
        return _within_each(reader, groups, lambda x: reader.along(x, make))
    require(not isinstance(func, Library))
    return _within_each(reader, groups, lambda x: reader.invoke(func, [x], {}))


def _by_method(name: str, reader: "Reader", groups: Groups, *values: Meaning, **keywords: Meaning) -> Meaning:
    return _within_each(reader, groups, lambda x: reader.call_method(x, name, list(values), dict(keywords)))


for _name in ("shift", "diff", "cumsum", "ffill", "bfill", "rank"):
    method(_name, Groups)(partial(_by_method, _name))


@method("cumcount", Groups)
def _cumcount(reader: Workspace, groups: Groups) -> Meaning:
    return _within_each(reader, replace(groups, chosen=groups.by[0]), lambda x: reader.derived(x, FROM_ZERO))


@method("agg aggregate", Groups)
def _aggregate(reader: Workspace, groups: Groups, func: Meaning = None, **given: Meaning) -> Meaning:
    if func is None:
        wanted = {
            name: each if isinstance(each, tuple) else (groups.chosen, each) for name, each in given.items()
        }
    else:
        require(not given)
        funcs = func if isinstance(func, dict) else dict.fromkeys(_chosen(reader, groups), func)
        wanted = {label_of(name): (name, each) for name, each in funcs.items()}
    summaries = {}
    for name, (column, each) in wanted.items():
        make = _summary_named(each)
        assert make is not None
        summaries[name] = make(Name(label_of(column)))
    keyed = reader.kept(groups.frame, call("complete_rows", *named(groups.by)))
    frame = Frame(data=Collapse(reader.origin, GroupBy(UNLISTED, keyed.data, groups.by), summaries))
    if not groups.as_index:
        return frame
    frame = set_index(reader, frame, list(groups.by))
    is_one = isinstance(groups.chosen, str) and isinstance(func, str | Library)
    return reader.column(frame, str(groups.chosen)) if is_one else frame


def _summarising(name: str, reader: Workspace, groups: Groups, numeric_only: bool = False) -> Meaning:
    return _aggregate(reader, groups, name)


for _name in _SUMMARIES.keys() - {"size"}:
    method(_name, Groups)(partial(_summarising, _name))


@method("get_group", Groups)
def _group(reader: Workspace, groups: Groups, name: Meaning) -> Frame:
    (key,) = groups.by
    require(groups.chosen is None)
    return reader.kept(groups.frame, compared(Name(key), "==", reader.node(name)))


def each_group(reader: Workspace, groups: Groups) -> list[Meaning]:
    (key,) = groups.by
    keys = reader.spelled_out(within(groups.frame.data, call("unique", call("na.omit", Name(key)))))
    return [(each, _group(reader, groups, each)) for each in sorted(keys)]
