"""Subscripts, with or without ``loc`` and ``iloc``, and assignment to them."""

from dataclasses import replace
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Argument, Name, Node, Numeral, Subscript, Text
from lmcheck.documents.steps.python import plain
from lmcheck.documents.steps.python.meanings import (
    VALUE,
    Accessor,
    Frame,
    Function,
    Groups,
    Meaning,
    Names,
    Opaque,
    PerColumn,
    Rows,
    Scalar,
    Series,
    as_list,
    attribute,
    label_of,
    labels_of,
    require,
)
from lmcheck.documents.steps.python.operators import negated
from lmcheck.documents.steps.python.summaries import across
from lmcheck.documents.steps.python.workspace import Workspace
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Assign,
    Blank,
    Rename,
    Select,
    Unknown,
    call,
    operation,
    within,
)

if TYPE_CHECKING:
    from lmcheck.documents.steps.python.expressions import Evaluator

ALL = slice(None)
LABEL, PLACE = call("row_label"), call("row_number")
FROM_ZERO = operation(PLACE, "-", Numeral(1, integer=True))


@attribute("loc at", Series, Frame)
def _by_label(reader: Workspace, rows: Rows) -> Meaning:
    return Accessor("loc", rows)


@attribute("iloc iat", Series, Frame)
def _by_place(reader: Workspace, rows: Rows) -> Meaning:
    return Accessor("iloc", rows)


def _taken_apart(reader: "Evaluator", target: Meaning, key: Meaning) -> tuple[Rows, Meaning, Meaning, bool]:
    """The object, which rows, which columns, and whether those go by position."""
    rows = target.of if isinstance(target, Accessor) else target
    require(isinstance(rows, Rows))
    if isinstance(key, Function):
        key = reader.invoke(key, [rows], {})
    if isinstance(target, Accessor) or rows.is_array:
        require(rows is target or target.name in ("loc", "iloc"))
        first, second = key if isinstance(key, tuple) else (key, ALL)
        return rows, first, second, rows is target or target.name == "iloc"
    if isinstance(key, Frame) and key.is_array:  # a row comes once for each of its cells that is true
        mask = across("any", reader, key)
        return rows, reader.derived(mask, call("doubted", mask.node, Text("it may repeat rows"))), ALL, False
    if isinstance(key, slice):
        return rows, key, ALL, not any(isinstance(end, str) for end in (key.start, key.stop))
    is_mask = isinstance(key, Series) or (isinstance(key, list) and key and isinstance(key[0], bool))
    return (rows, key, ALL, False) if is_mask or isinstance(rows, Series) else (rows, ALL, key, False)


def positions(reader: Workspace, rows: Rows, key: Meaning, *, by_place: bool) -> Node:
    """Of the rows that a subscript picks, from 1."""
    labels = PLACE if by_place else LABEL
    require(by_place or len(rows.index) < 2 or isinstance(key, Series))
    if isinstance(key, slice):
        ends = (reader.node(each) for each in (key.start, key.stop, key.step))
        return call("pd.slice" if by_place else "pd.label_slice", labels, *ends)
    if isinstance(key, Series):
        labelled = reader.node(key, rows)
        return call("pd.rows", labels, within(key.data, key.node), reader.node(by_place), labelled)
    return call("pd.rows", labels, reader.node(key), reader.node(by_place))


def _columns(reader: Workspace, frame: Frame, key: Meaning, *, by_place: bool) -> str | list[str]:
    if isinstance(key, PerColumn):
        return [name for name, is_kept in key.items() if reader.constant(is_kept)]
    if isinstance(key, list) and key and isinstance(key[0], bool):
        return [name for name, is_kept in zip(reader.columns(frame.data), key, strict=True) if is_kept]
    if by_place:
        found: str | list[str] = item(reader, Names(reader.columns(frame.data)), key)
        return found
    if isinstance(key, slice):
        names = reader.columns(frame.data)
        start, last = (None if end is None else names.index(label_of(end)) for end in (key.start, key.stop))
        require(key.step is None)
        return names[start : None if last is None else last + 1]
    return labels_of(key) if isinstance(key, list) else label_of(key)


def numbered(reader: Workspace, frame: Frame) -> Frame:
    """As an array, whose columns are known by their places."""
    names = {name: str(place) for place, name in enumerate(reader.columns(frame.data))}
    return Frame(data=Rename(UNLISTED, frame.data, names), is_array=True)


def item(reader: Workspace, items: Meaning, key: Meaning) -> Meaning:
    """Of a list, a text or a dict."""
    key = reader.constant(key)
    if isinstance(items, PerColumn) and isinstance(key, PerColumn):
        return PerColumn({name: each for name, each in items.items() if reader.constant(key[name])})
    if isinstance(items, Names) and isinstance(key, list | PerColumn):
        keys = [reader.constant(each) for each in plain.items_of(reader, key)]
        if keys and isinstance(keys[0], bool):
            return Names(each for each, is_kept in zip(items, keys, strict=True) if is_kept)
        return Names(items[place] for place in keys)
    if isinstance(key, slice):
        found = items[slice(*map(reader.constant, (key.start, key.stop, key.step)))]
        return Names(found) if isinstance(items, Names) else found
    require(isinstance(items, str | list | tuple | dict) and plain.is_plain(key))
    return items[key]


def subscript(reader: "Evaluator", target: Meaning, key: Meaning) -> Meaning:
    if isinstance(target, Groups):
        return replace(target, chosen=labels_of(key) if isinstance(key, list | tuple) else label_of(key))
    if not isinstance(target, Rows | Accessor):
        return item(reader, target, key)
    rows, which, columns, by_place = _taken_apart(reader, target, key)
    if isinstance(rows, Series) and columns is None:  # x[:, None]
        rows, columns = replace(reader.frame(replace(rows, name=None)), is_array=True), ALL
    whole = rows
    if which != ALL:
        rows = reader.kept(rows, positions(reader, rows, which, by_place=by_place), by_position=True)
    if columns != ALL:
        assert isinstance(rows, Frame)
        names = _columns(reader, rows, columns, by_place=by_place)
        if isinstance(names, str):
            series = reader.column(rows, names)
            series.owner = rows if rows is whole and not rows.is_array else None
            rows = series
        else:
            require(len(set(names)) == len(names), "it takes a column twice")
            rows = replace(rows, data=Select(reader.origin, rows.data, tuple(names)))
            rows = numbered(reader, rows) if rows.is_array else rows
    if plain.is_atom(which) or isinstance(which, Scalar):
        assert isinstance(rows, Series)
        return Scalar(within(rows.data, call("one_value", rows.node)))
    return replace(rows) if rows is whole else rows


def is_among(places: Node) -> Node:
    return call("pd.isin", PLACE, places)


def without(reader: Workspace, rows: Rows, labels: Meaning) -> Meaning:
    """Each row that has one of these labels is dropped."""
    require(len(rows.index) < 2)
    listed = within(labels.data, labels.node) if isinstance(labels, Series) else reader.node(labels)
    return reader.kept(rows, negated(call("pd.isin", LABEL, listed)))


def set_column(reader: Workspace, frame: Frame, name: str, value: Meaning, where: Node | None = None) -> None:
    if isinstance(value, Opaque):
        frame.data = Unknown(value.origin, frame.data, (name,), value.reason)
        return
    if isinstance(value, Frame) and not reader.inspector.is_certain(value.data):
        frame.data = Unknown(value.data.origin, frame.data, (name,))
        return
    is_empty = isinstance(frame.data, Blank) and frame.data.rows is None
    if is_empty and isinstance(value, Series) and not value.is_array:
        frame.data, frame.index = Select(UNLISTED, value.data, ()), value.index
    node = reader.node(value, frame)
    frame.data = reader.doubted(Assign(reader.origin, frame.data, name, node, where), [name])


def assign(reader: "Evaluator", target: Meaning, key: Meaning, value: Meaning) -> None:
    if isinstance(target, list | dict):
        require(not reader.doubt and plain.is_plain(key) and not isinstance(target, Names), reader.doubt)
        target[key] = value
        return
    rows, which, columns, by_place = _taken_apart(reader, target, key)
    where = None
    if which != ALL:
        places = positions(reader, rows, which, by_place=by_place)
        where = within(rows.data, is_among(places), aligned=True)
        if isinstance(value, list) or (
            isinstance(value, Rows) and (by_place or value.is_array or rows.is_array)
        ):
            part = reader.series(value)
            order = (Argument(None, call("match", PLACE, places)),)
            spread = Subscript(within(part.data, part.node), "[", order)
            value = Series(data=rows.data, node=spread)
    if isinstance(rows, Series):
        data = Assign(reader.origin, reader.stored(rows), VALUE, reader.node(value, rows), where)
        reader.overwrite(rows, replace(rows, data=data, node=Name(VALUE)))
        return
    assert isinstance(rows, Frame)
    names = (
        reader.columns(rows.data) if columns == ALL else _columns(reader, rows, columns, by_place=by_place)
    )
    values = [value] * len(as_list(names))
    if isinstance(value, Frame) and isinstance(names, list):
        is_by_name = isinstance(target, Accessor) and not (by_place or value.is_array)
        own = names if is_by_name else reader.columns(value.data)
        values = [reader.column(value, name) for name in own]
    else:
        require(isinstance(names, str) or len(names) == 1 or not isinstance(value, Series | list))
    for name, each in list(zip(as_list(names), values, strict=True)):
        set_column(reader, rows, name, each, where)
        if isinstance(target, Accessor) or where is not None:
            reader.doubt_views(rows, name)


def spoil_target(reader: "Evaluator", target: Meaning, key: Meaning, value: Meaning, reason: str) -> None:
    """For an assignment that is not followed. It touches only the columns that it names."""
    is_by_label = isinstance(target, Accessor) and target.name == "loc" and isinstance(key, tuple)
    names = as_list(key[-1] if is_by_label else key)
    owner = target.of if isinstance(target, Accessor) else target
    is_named = isinstance(owner, Frame) and (is_by_label or owner is target)
    if is_named and all(isinstance(name, str) for name in names):
        owner.data = Unknown(reader.origin, owner.data, tuple(names), reason)
    else:
        reader.spoil(owner, reason, value)
