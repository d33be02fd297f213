"""A load's data, with the names, types and missing values that its program gives them.

The options of a ``Load``:

    separator, decimal, encoding, sheet, table, skip, header    where the table is, in a file that needs them
    names      of the columns, in place of the file's
    naming     "dotted" for R's check.names, "readr" or "pandas": what becomes of awkward or empty names
    index      the column, by name or from 0, that labels the rows
    missing    the words for a missing value; with "" among them, empty text is missing too
    factors    whether text becomes a factor
    labelled   whether a column with value labels becomes a factor
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lmcheck.core.warning_filters import quietly
from lmcheck.datafiles.names import dotted
from lmcheck.datafiles.reading import to_frame
from lmcheck.datafiles.table import Table, check_size
from lmcheck.design.columns import read_column
from lmcheck.design.contrast_calls import with_stored_contrast
from lmcheck.design.dataset import STORED_CONTRASTS, VARIABLE_LABELS, Dataset
from lmcheck.design.functions.conversions import as_logical, as_numeric
from lmcheck.design.functions.factors import as_factor
from lmcheck.design.labels import as_text
from lmcheck.design.memory import Memory, Whole
from lmcheck.design.values import MOMENTS, Factor, Value, Vector, constant, read_numbers, text_of
from lmcheck.documents.steps.replay.sources import Source
from lmcheck.documents.steps.replay.states import Columns, Doubt, Lazy, State
from lmcheck.documents.steps.steps import Load
from lmcheck.errors import InputError

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_WORKSPACES = (".rdata", ".rda")
_TYPED = (".parquet", ".pq", ".dta", ".sav", ".zsav", ".por", ".sas7bdat", ".xpt", ".rds", *_WORKSPACES)
_STATA_EPOCH = {"date": (3653, 1), "time": (3653 * 86_400, 1000)}  # from 1960 to 1970, and Stata's unit


class _Contents(NamedTuple):
    names: list[str]
    read: list[Callable[[], Value]]
    row_names: Callable[[], Value] | None
    value_labels: Mapping[int, Mapping[Any, str]]
    variable_labels: Mapping[str, str]


def numbered_rows(count: int, start: int = 0) -> Value:
    return constant(np.arange(count) + start, "integer")


def loaded(step: Load, source: Source) -> State:
    contents = _of_file(step, source) if source.path else _of_frame(step, source.content)
    names, read, row_names = list(contents.names), list(contents.read), contents.row_names
    by_place = [contents.value_labels.get(place) for place in range(len(names))]
    if row_names and source.path and _is_plain(source) and "naming" in step.options:
        names, read, by_place = ["", *names], [row_names, *read], [None, *by_place]  # a column like any other
        row_names = None
    names = _named(names, step.options)
    if (place := _index(step, names, has_labels=row_names is not None)) is not None:
        row_names = read.pop(place)
        del names[place], by_place[place]
    if not read:
        raise InputError("the data have no columns.")
    start = int(step.language == "R")
    rows = Lazy(step, row_names or (lambda: numbered_rows(len(read[0]()), start)))
    columns = {name: _column(step, work) for name, work in zip(names, read, strict=True)}
    value_labels = {name: labels for name, labels in zip(names, by_place, strict=True) if labels}
    return State(
        Columns() | columns, rows, value_labels=value_labels, variable_labels=contents.variable_labels
    )


def _is_plain(source: Source) -> bool:
    return source.path is not None and source.path.suffix.lower() not in _TYPED and not source.path.is_dir()


def _of_file(step: Load, source: Source) -> _Contents:
    table = _opened(step, source)
    labels = table.row_names

    def column(place: int) -> Value:
        name = table.names[place]
        options = source.options
        settled = options.missing or options.unit or options.dates or options.codes or name in options.text
        codes = table.value_labels.get(place) and not step.options.get("labelled")
        if not (settled or "naming" in step.options or step.language == "Stata") and _is_plain(source):
            settled = True  # the code does not read this file, which only holds a copy of its data
        if settled or (table.value_labels.get(place) and not codes):
            # The load says what becomes of labels, so a note on that choice would mislead.
            with quietly() if table.value_labels.get(place) else nullcontext():
                frame = to_frame(table, replace(options, codes=options.codes or bool(codes)), [name], [name])
            return read_column(frame[name])
        (stored,) = table.load([place], [])
        value = with_stored_contrast(read_column(stored), stored.attrs.get(STORED_CONTRASTS))
        return _converted(value, step, table.decimal) if _is_plain(source) else value

    read = [cache(partial(column, place)) for place in range(len(table.names))]
    row_names = None if labels is None else partial(read_column, labels)
    return _Contents(list(table.names), list(read), row_names, table.value_labels, table.variable_labels)


def _opened(step: Load, source: Source) -> Table:
    assert source.path is not None
    suffix, told = source.path.suffix.lower(), step.options
    if suffix in _WORKSPACES:
        with suppress(InputError):  # the frame had another name when it was saved
            return source.table(table=told.get("table") or step.name)
    if not _is_plain(source) or (step.language != "Stata" and "naming" not in told):
        return source.table()
    settings: dict[str, Any] = {
        "header_row": told["skip"] + 1 if told.get("skip") else 1 if "header" in told else None
    }
    if not told.get("header", True):
        settings = {"header_row": 0, "skip_row": range(1, told.get("skip", 0) + 1)}
    if suffix in _WORKBOOKS:
        return source.table(**settings, sheet=told.get("sheet", 1))
    settings |= {name: told.get(name) for name in ("separator", "decimal", "encoding")}
    return source.table(**settings)


def _of_frame(step: Load, frame: Any) -> _Contents:
    is_lazy = hasattr(frame, "_meta")  # Dask's, of which only the columns that are needed come into memory
    data = Dataset(frame._meta if is_lazy else frame)

    def column(name: str) -> Value:
        if is_lazy:
            check_size("The data", len(frame), 10)
        value = read_column(frame[data.keys[name]].compute() if is_lazy else data.column(name))
        return with_stored_contrast(value, data.contrasts.get(name))

    labelled = not is_lazy and data.index is not None and not isinstance(data.index, pd.RangeIndex)
    row_names = partial(read_column, data.index) if labelled else None
    described = frame.attrs.get(VARIABLE_LABELS, {}) if isinstance(frame, pd.DataFrame) else {}
    read = [cache(partial(column, name)) for name in data.keys]
    return _Contents(list(data.keys), list(read), row_names, {}, described)


def _named(names: Sequence[str], options: Mapping[str, Any]) -> list[str]:
    if given := options.get("names"):
        if len(given) != len(names):
            raise InputError(f"it names {len(given)} columns, and the data have {len(names)}.")
        return list(given)
    naming, seen = options.get("naming"), Counter[str]()
    result = []
    for place, name in enumerate(names):
        if not options.get("header", True):
            name = {"readr": f"X{place + 1}", "pandas": str(place)}.get(str(naming), f"V{place + 1}")
        elif name in ("", "Unnamed: 0"):
            name = {"readr": f"...{place + 1}", "pandas": f"Unnamed: {place}"}.get(str(naming), "X")
        name = dotted(name) if naming == "dotted" else name
        result.append(f"{name}.{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return result


def _index(step: Load, names: list[str], *, has_labels: bool) -> int | None:
    """Where the column stands that labels the rows. Copies of R's data sets call it ``rownames``."""
    index = step.options.get("index")
    if has_labels:
        return None
    if index is None:
        return (
            0 if step.language == "R" and "naming" not in step.options and names[:1] == ["rownames"] else None
        )
    if index in names:
        return names.index(index)
    if not isinstance(index, int) or not 0 <= index < len(names):
        raise InputError(f"the data have no column `{index}`.")
    return index


def _converted(value: Value, step: Load, decimal: str | None) -> Value:
    """Text is numbers, or TRUE and FALSE, only if every cell is."""
    if not (isinstance(value, Factor) and value.text):
        return value
    text = _without(value, ["", *step.options.get("missing", ())])
    assert isinstance(text, Factor)
    words = list(text.counts())
    if words and {word.upper() for word in words} <= {"TRUE", "FALSE", *"TF" * (step.language == "R")}:
        return as_logical(text) if step.language != "Stata" else value
    points = [word.replace(",", ".") if decimal == "," else word for word in text.levels]
    numbers = as_numeric(text_of(points, text.codes))
    if (numbers.missing() & ~text.missing()).any():
        is_blank = "" not in step.options.get("missing", [""])
        return (
            text_of([*value.levels, ""], np.where(value.missing(), len(value.levels), value.codes))
            if is_blank
            else value
        )
    return replace(
        numbers, kind="integer" if all(word.lstrip("-+").isdigit() for word in words) else "double"
    )


def _without(value: Value, words: Collection[str]) -> Value:
    if isinstance(value, Factor):
        kept = value.recoded([level for level in value.levels if level not in words])
        return replace(kept, text=value.text)
    codes = np.isin(value.values, [float(number) for number in read_numbers(list(words))])
    return value.take_or_missing(np.where(codes, -1, np.arange(len(value)))) if codes.any() else value


def _column(step: Load, read: Callable[[], Value]) -> Lazy[Value]:
    def work() -> Value:
        value = _without(read(), step.options.get("missing", ()))
        if step.language == "Stata":
            if isinstance(value, Factor) and not value.text:
                reason = "a frame holds labels where the file has codes. Give the file itself"
                lazy.doubt = Doubt(step.origin, reason, followed=True)
            return _as_in_stata(value)
        if isinstance(value, Vector):
            has_gaps = step.language == "Python" and value.kind == "integer" and value.missing().any()
            return replace(value, kind="double") if has_gaps else value
        return as_factor(Whole(Memory(), ""), value) if step.options.get("factors") else value

    lazy = Lazy(step, work)
    return lazy


def _as_in_stata(value: Value) -> Value:
    if isinstance(value, Factor):
        if not value.text:
            return as_numeric(value)
        text = as_text(value)
        return text_of([*text.levels, ""], np.where(text.missing(), len(text.levels), text.codes))
    if value.kind in MOMENTS:
        shift, unit = _STATA_EPOCH[value.kind]
        return Vector((value.values + shift) * unit)
    return value
