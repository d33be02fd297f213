"""The methods that choose, order and label a frame's rows and columns."""

from dataclasses import replace
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Name, Node
from lmcheck.documents.steps.python import conversions, indexing, operators, plain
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
from lmcheck.documents.steps.python.workspace import Workspace
from lmcheck.documents.steps.reading import named
from lmcheck.documents.steps.steps import (
    UNLISTED,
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
def dtypes_of(reader: Workspace, frame: Frame) -> Meaning:
    return PerColumn(
        {name: conversions.dtype_of(reader, reader.column(frame, name)) for name in reader.names(frame)}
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
    return reader.kept(frame, operators.negated(_duplicated(reader, frame, subset, keep).node))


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
        {dtype for kind in as_list(kinds) for dtype in _KINDS[conversions.type_name(kind)]}
        for kinds in (include, exclude)
    )
    dtypes = dtypes_of(reader, frame).items()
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
