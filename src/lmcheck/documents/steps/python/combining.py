"""Frames that are made from columns or from other frames: built, stacked and merged."""

from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Name, Text
from lmcheck.documents.steps.python.frames import renumbered, with_labels, with_names
from lmcheck.documents.steps.python.indexing import LABEL, set_column
from lmcheck.documents.steps.python.meanings import (
    Frame,
    Meaning,
    Rows,
    Series,
    as_list,
    function,
    is_across,
    label_of,
    labels_of,
    method,
    require,
)
from lmcheck.documents.steps.python.workspace import Workspace, same_rows
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Append,
    Assign,
    Blank,
    Filter,
    Join,
    Relabel,
    Select,
    Step,
    call,
    within,
)

if TYPE_CHECKING:
    pass


@function("pd.Series")
def _series(reader: Workspace, data: Meaning, index: Meaning = None, name: str | None = None) -> Meaning:
    series = reader.series(data)
    require(index is None or series.is_array)
    if series.is_array:
        series = renumbered(reader, series) if index is None else with_labels(reader, series, index)
    return replace(series, name=series.name if name is None else label_of(name))


@method("to_frame", Series)
def _to_frame(reader: Workspace, series: Series, name: str | None = None) -> Meaning:
    return reader.frame(replace(series, name=name or series.name))


@function("pd.DataFrame")
def _frame(
    reader: Workspace, data: Meaning = None, index: Meaning = None, columns: Meaning = None
) -> Meaning:
    if data is None:
        require(columns is None)
        if index is None:
            return Frame(data=Blank(reader.origin))
        rows = reader.series(index)
        return with_labels(reader, Frame(data=Select(UNLISTED, rows.data, ())), rows)
    if isinstance(data, dict):
        frame = _of_columns(reader, {label_of(name): value for name, value in data.items()})
    else:
        frame = replace(reader.frame(data))
    if columns is not None:
        is_by_name = isinstance(data, dict) or not (frame.is_array or getattr(data, "name", "") is None)
        if is_by_name:
            frame.data = Select(reader.origin, frame.data, tuple(labels_of(columns)))
        else:
            frame = with_names(reader, frame, columns)
    require(index is None or frame.is_array)
    if not frame.is_array:
        return frame
    return renumbered(reader, frame) if index is None else with_labels(reader, frame, index)


def _of_columns(reader: Workspace, values: dict[str, Meaning]) -> Frame:
    parts = [reader.series(each) for each in values.values() if isinstance(each, Rows | list)]
    first = next((part for part in parts if not part.is_array), parts[0])
    frame = Frame(data=_on_rows_of(reader, first, parts), index=first.index, is_array=first.is_array)
    for name, value in values.items():
        set_column(reader, frame, name, value)
    return frame


def _on_rows_of(reader: Workspace, first: Rows, parts: list[Series] | list[Frame]) -> Step:
    """No columns. pandas would add any rows that only the other parts have."""
    data: Step = Select(UNLISTED, first.data, ())
    for part in parts:
        if not (part.is_array or first.is_array or same_rows(first.data, part.data)):
            data = Filter(reader.origin, data, call("pd.has_all", LABEL, within(part.data, LABEL)))
    return data


def side_by_side(reader: Workspace, frames: list[Frame], data: Step | None = None) -> Frame:
    first = frames[0]
    result = replace(first, data=data or _on_rows_of(reader, first, frames))
    is_array, seen = first.is_array, set[str]()
    for frame in frames:
        for name in reader.names(frame):
            new = str(len(seen)) if is_array else name
            require(new not in seen, "it gives two columns one name")
            seen.add(new)
            result.data = Assign(
                reader.origin, result.data, new, reader.node(reader.column(frame, name), result)
            )
    return result


@function("pd.concat")
def _concat(
    reader: Workspace, objs: Meaning, axis: Meaning = 0, ignore_index: bool = False, sort: bool = False
) -> Meaning:
    require(not sort and all(isinstance(each, Rows) for each in objs))
    frames = [reader.frame(each) for each in objs]
    if is_across(axis):
        require(not ignore_index)
        return side_by_side(reader, frames)
    require(all(len(each.index) < 2 for each in frames))
    data = reduce(lambda top, bottom: Append(reader.origin, top, bottom), (each.data for each in frames))
    result: Rows = replace(frames[0], data=data)
    result = reader.series(result) if isinstance(objs[0], Series) else result
    return renumbered(reader, result) if ignore_index else result


@method("append", Frame)
def _append(reader: Workspace, frame: Frame, other: Frame, ignore_index: bool = False) -> Meaning:
    require(isinstance(other, Frame))
    return _concat(reader, [frame, other], ignore_index=ignore_index)


@method("join", Frame)
def _join(reader: Workspace, frame: Frame, other: Meaning, *, how: str = "left") -> Meaning:
    frames = [frame, *map(reader.frame, as_list(other))]
    require(how in ("left", "inner"))
    data: Step = Select(UNLISTED, frame.data, ())
    for each in frames[1:] if how == "inner" else ():
        data = Filter(reader.origin, data, call("pd.isin", LABEL, within(each.data, LABEL)))
    return side_by_side(reader, frames, data)


@function("pd.merge")
@method("merge", Frame)
def _merge(
    reader: Workspace,
    left: Frame,
    right: Meaning,
    how: Meaning = "inner",
    on: Meaning = None,
    left_on: Meaning = None,
    right_on: Meaning = None,
    left_index: bool = False,
    right_index: bool = False,
    suffixes: Meaning = ("_x", "_y"),
    validate: str | None = None,
) -> Meaning:
    if left_index or right_index:
        require(left_index and right_index)
        return _join(reader, left, right, how=how)
    require(how in ("inner", "left", "right", "outer"))
    ours, theirs = (None if each is None else labels_of(each) for each in (on or left_on, on or right_on))
    keys = tuple(zip(ours, theirs, strict=True)) if ours and theirs else None
    other = reader.frame(right).data
    copies = {f"(key {place})": name for place, (own, name) in enumerate(keys or ()) if own != name}
    other = reader.assigned(other, {copy: Name(name) for copy, name in copies.items()})
    keys = keys and tuple((own, own if own == name else f"(key {k})") for k, (own, name) in enumerate(keys))
    first, second = (each or "" for each in suffixes)
    data: Step = Join(reader.origin, left.data, other, keys, how, (first, second))
    if how in ("right", "outer"):
        data = Relabel(UNLISTED, data, call("doubted", LABEL, Text("pandas puts the rows in another order")))
    return Frame(data=data)
