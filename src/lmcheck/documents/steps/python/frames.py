"""The methods that choose, order, label and combine a frame's rows and columns."""

from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Name, Node, Text
from lmcheck.documents.steps.python import columns, indexing, plain
from lmcheck.documents.steps.python.indexing import FROM_ZERO, LABEL, set_column
from lmcheck.documents.steps.python.meanings import (
    Frame,
    Function,
    Meaning,
    Names,
    PerColumn,
    Rows,
    Scalar,
    Series,
    as_list,
    attribute,
    function,
    is_across,
    label_of,
    labels_of,
    method,
    require,
)
from lmcheck.documents.steps.python.workspace import Workspace, same_rows
from lmcheck.documents.steps.reading import named
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Append,
    Assign,
    Blank,
    Filter,
    Join,
    Relabel,
    Rename,
    Select,
    Sort,
    Step,
    call,
    operation,
    within,
)

if TYPE_CHECKING:
    from lmcheck.documents.steps.python.reader import Reader

MAX_DUMMIES = 1000  # for one column
_KINDS = {
    "number": ("float64", "int64"),
    **dict.fromkeys(("float", "float64"), ("float64",)),
    **dict.fromkeys(("int", "int64"), ("int64",)),
    **dict.fromkeys(("object", "O", "str", "string"), ("object",)),
    **{name: (name,) for name in ("bool", "category")},
}


@function(".deepcopy .copy np.copy")
@method("copy", Series, Frame)
def _copy(reader: Workspace, rows: Meaning, deep: bool = True) -> Meaning:
    require(deep is True)
    return list(rows) if type(rows) is list and plain.is_plain(rows) else replace(rows)


@method("pipe", Series, Frame)
def _pipe(reader: "Reader", rows: Rows, func: Meaning, *values: Meaning, **keywords: Meaning) -> Meaning:
    return reader.invoke(func, [rows, *values], keywords)


@attribute("columns", Frame)
@method("keys", Frame)
def _columns(reader: Workspace, frame: Frame) -> Meaning:
    return Names(reader.names(frame))


@attribute("dtypes", Frame)
def _dtypes(reader: Workspace, frame: Frame) -> Meaning:
    return PerColumn(
        {name: columns.dtype_of(reader, reader.column(frame, name)) for name in reader.names(frame)}
    )


@attribute("index", Series, Frame)
def _index(reader: Workspace, rows: Rows) -> Meaning:
    require(len(rows.index) < 2)
    return Series(data=rows.data, node=LABEL, name=next(iter(rows.index), None), is_array=True)


@function("len")
@attribute("size", Series)
def length(reader: Workspace, value: Meaning) -> Meaning:
    if isinstance(value, Rows):
        require(not value.is_cell and not getattr(value, "is_grouped", False))
        return Scalar(within(value.data, call("n")), value)
    return len(value)


@attribute("shape", Series, Frame)
def _shape(reader: Workspace, rows: Rows) -> Meaning:
    width = [len(reader.names(rows))] if isinstance(rows, Frame) else []
    return (length(reader, rows), *width)


@method("head", Series, Frame)
def _head(reader: "Reader", rows: Rows, n: Meaning = 5) -> Meaning:
    return indexing.subscript(reader, rows, slice(n))


@method("tail", Series, Frame)
def _tail(reader: "Reader", rows: Rows, n: int = 5) -> Meaning:
    require(n != 0)
    return indexing.subscript(reader, rows, slice(-n, None))


@method("assign", Frame, tolerant=True)
def _assign(reader: "Reader", frame: Frame, /, **values: Meaning) -> Meaning:
    result = replace(frame)
    for name, value in values.items():
        set_column(
            reader, result, name, reader.invoke(value, [result], {}) if type(value) is Function else value
        )
    return result


@method("insert", Frame)
def insert(reader: Workspace, frame: Frame, loc: int, column: Meaning, value: Meaning) -> None:
    names = reader.columns(frame.data)
    names.insert(reader.whole(loc), label_of(column))
    set_column(reader, frame, label_of(column), value)
    frame.data = Select(UNLISTED, frame.data, tuple(names))


@method("pop", Frame)
def pop(reader: Workspace, frame: Frame, item: Meaning) -> Meaning:
    column = reader.column(frame, label_of(item))
    reader.overwrite(frame, drop(reader, frame, columns=item))
    return column


@method("drop", Series, Frame)
def drop(
    reader: Workspace,
    rows: Rows,
    labels: Meaning = None,
    axis: Meaning = 0,
    index: Meaning = None,
    columns: Meaning = None,
    errors: str = "raise",
) -> Meaning:
    if labels is not None:
        index, columns = (None, labels) if is_across(axis) else (labels, None)
    if index is not None:
        rows = indexing.without(reader, rows, index)
    if columns is not None:
        names = reader.names(columns) if isinstance(columns, Frame) else labels_of(columns)
        rows = replace(rows, data=Select(reader.origin, rows.data, tuple(names), drop=True))
    return rows


@method("dropna", Series, Frame)
def _dropna(
    reader: Workspace,
    rows: Rows,
    axis: Meaning = 0,
    how: str = "any",
    subset: Meaning = None,
    thresh: int | None = None,
) -> Meaning:
    if isinstance(rows, Series):
        return reader.kept(rows, call("complete.cases", rows.node))
    require(how in ("any", "all"))
    if is_across(axis):
        require(subset is None and thresh is None)
        gaps = {name: call(how, call("is.na", Name(name))) for name in reader.columns(rows.data)}
        names = [name for name, node in gaps.items() if reader.constant(Scalar(within(rows.data, node)))]
        return drop(reader, rows, columns=names)
    if how == "any" and thresh is None:
        return reader.kept(rows, call("complete_rows", *named([] if subset is None else labels_of(subset))))
    names = reader.columns(rows.data) if subset is None else labels_of(subset)
    count = call("rowSums", call("cbind", *(call("complete.cases", Name(name)) for name in names)))
    return reader.kept(rows, operation(count, ">=", reader.node(1 if thresh is None else thresh)))


@method("duplicated", Frame)
def _duplicated(reader: Workspace, frame: Frame, subset: Meaning = None, keep: str = "first") -> Series:
    keys = named(reader.columns(frame.data) if subset is None else labels_of(subset))
    backwards = call("rev", call("duplicated", *(call("rev", key) for key in keys)))
    return Series(data=frame.data, node={"first": call("duplicated", *keys), "last": backwards}[keep])


@method("drop_duplicates", Frame)
def _drop_duplicates(reader: Workspace, frame: Frame, subset: Meaning = None, keep: str = "first") -> Meaning:
    return reader.kept(frame, columns.negated(_duplicated(reader, frame, subset, keep).node))


@method("query", Frame)
def _query(reader: "Reader", frame: Frame, expr: str) -> Meaning:
    return reader.kept(frame, call("truths", reader.node(reader.query(expr, frame), frame)))


@method("eval", Frame)
def _eval(reader: "Reader", frame: Frame, expr: str) -> Meaning:
    return replace(reader.query(expr, frame), is_cell=False)


@method("filter", Frame)
def _filter(
    reader: Workspace, frame: Frame, items: Meaning = None, like: str | None = None, axis: Meaning = 1
) -> Meaning:
    require(is_across(axis))
    own = reader.columns(frame.data)
    names = [name for name in own if like in name] if like else [n for n in labels_of(items) if n in own]
    return replace(frame, data=Select(reader.origin, frame.data, tuple(names)))


@method("select_dtypes", Frame)
def _select_dtypes(reader: Workspace, frame: Frame, include: Meaning = (), exclude: Meaning = ()) -> Meaning:
    wanted, barred = (
        {dtype for kind in as_list(kinds) for dtype in _KINDS[columns.type_name(kind)]}
        for kinds in (include, exclude)
    )
    dtypes = _dtypes(reader, frame).items()
    names = [name for name, dtype in dtypes if dtype not in barred and (dtype in wanted or not wanted)]
    return replace(frame, data=Select(reader.origin, frame.data, tuple(names)))


@method("rename", Frame)
def _rename(
    reader: "Reader", frame: Frame, mapper: Meaning = None, *, columns: Meaning = None, axis: Meaning = None
) -> Meaning:
    if mapper is not None:
        require(is_across(axis))
        columns = mapper
    if not isinstance(columns, dict):
        columns = {name: reader.invoke(columns, [name], {}) for name in reader.columns(frame.data)}
    names = {label_of(old): label_of(new) for old, new in columns.items()}
    return replace(frame, data=Rename(reader.origin, frame.data, names))


@method("rename", Series)
def _rename_series(reader: Workspace, series: Series, index: str) -> Meaning:
    return replace(series, name=label_of(index))


def with_names(reader: Workspace, frame: Frame, names: Meaning) -> Frame:
    pairs = zip(reader.columns(frame.data), labels_of(plain.items_of(reader, names)), strict=True)
    return replace(frame, data=Rename(reader.origin, frame.data, dict(pairs)))


def with_labels(reader: Workspace, rows: Rows, labels: Meaning) -> Meaning:
    series = reader.series(labels)
    node = within(series.data, series.node)
    result = reader.rearranged(rows, lambda data: Relabel(reader.origin, data, node))
    return replace(result, index={series.name: LABEL} if series.name else {}, is_array=False)


def renumbered(reader: Workspace, rows: Rows) -> Meaning:
    result = reader.rearranged(rows, lambda data: Relabel(reader.origin, data, FROM_ZERO))
    return replace(result, index={}, is_array=False)


@method("set_index", Frame)
def set_index(reader: Workspace, frame: Frame, keys: Meaning, drop: bool = True) -> Meaning:
    if isinstance(keys, Series):
        return with_labels(reader, frame, keys)
    names = labels_of(keys)
    data: Step = Relabel(reader.origin, frame.data, call("pd.key", *named(names)))
    index: dict[str, Node] = {name: within(data, Name(name), aligned=True) for name in names}
    data = Select(UNLISTED, data, tuple(names), drop=True) if drop else data
    return Frame(data=data, index=index if len(names) > 1 else {names[0]: LABEL})


@method("reset_index", Series, Frame)
def reset_index(reader: Workspace, rows: Rows, *, drop: bool = False, name: str | None = None) -> Meaning:
    if drop:
        return renumbered(reader, rows)
    frame = reader.frame(replace(rows, name=name) if isinstance(rows, Series) and name else rows)
    own = reader.columns(frame.data)
    levels = dict(frame.index) or {"level_0" if "index" in own else "index": LABEL}
    data = Select(UNLISTED, reader.assigned(frame.data, levels), (*levels, *own))
    return renumbered(reader, Frame(data=data))


@method("sort_values", Series, Frame)
def _sort_values(
    reader: Workspace,
    rows: Rows,
    by: Meaning = None,
    ascending: Meaning = True,
    kind: str = "quicksort",
    ignore_index: bool = False,
) -> Meaning:
    keys = [rows.node] if isinstance(rows, Series) else [rows.index.get(n, Name(n)) for n in labels_of(by)]
    ways = ascending if isinstance(ascending, list) else [ascending] * len(keys)
    is_stable = len(keys) > 1 or kind in ("stable", "mergesort")
    downwards = tuple(not way for way in ways)
    rows = reader.rearranged(rows, lambda data: Sort(reader.origin, data, tuple(keys), downwards, is_stable))
    return renumbered(reader, rows) if ignore_index else rows


@method("sort_index", Series, Frame)
def _sort_index(reader: Workspace, rows: Rows, *, ascending: bool = True) -> Meaning:
    keys = tuple(rows.index.values()) or (LABEL,)
    downwards = (not ascending,) * len(keys)
    return reader.rearranged(rows, lambda data: Sort(reader.origin, data, keys, downwards, stable=False))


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


@function("pd.get_dummies")
def get_dummies(
    reader: Workspace,
    data: Meaning,
    prefix: Meaning = None,
    prefix_sep: str = "_",
    columns: Meaning = None,
    drop_first: bool = False,
    dtype: Meaning = None,
) -> Meaning:
    frame = reader.frame(data)
    if columns is not None:
        names = labels_of(columns)
    elif isinstance(data, Series):
        names = reader.columns(frame.data)
    else:
        names = [name for name, kind in _dtypes(reader, frame).items() if kind in ("object", "category")]
    if isinstance(prefix, dict):
        prefix = [prefix[name] for name in names]
    default = [None] if isinstance(data, Series) else names
    prefixes = default if prefix is None else prefix if isinstance(prefix, list) else [prefix] * len(names)
    made: dict[str, Node] = {}
    for name, start in zip(names, prefixes, strict=True):
        for level, node in list(dummies(reader, frame.data, name).items())[bool(drop_first) :]:
            made[level if start is None else f"{label_of(start)}{prefix_sep}{level}"] = node
    result = replace(frame, data=Select(UNLISTED, frame.data, tuple(names), drop=True))
    for name, node in made.items():
        value = Series(data=frame.data, node=node)
        set_column(reader, result, name, value if dtype is None else _typed(reader, value, dtype))
    return result


def _typed(reader: Workspace, value: Series, dtype: Meaning) -> Meaning:
    return columns.as_type(reader, value, dtype)


def dummies(reader: Workspace, data: Step, name: str) -> dict[str, Node]:
    """For each level of a column, whether a row has it."""
    factor = within(data, call("pd.categories", Name(name)), aligned=True)
    levels: tuple[str, ...] = getattr(reader.inspector.value(data, factor), "levels", ())
    require(len(levels) <= MAX_DUMMIES, f"`{name}` has more than {MAX_DUMMIES:,} levels")
    reader.n_read += len(levels)
    return {level: columns.compared(factor, "==", Text(level)) for level in levels}
