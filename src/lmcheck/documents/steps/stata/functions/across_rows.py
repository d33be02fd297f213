"""The functions that read several rows at once."""

import numpy as np
import pandas as pd

from lmcheck.design.faults import EvaluationError
from lmcheck.design.limits import MAX_SEQUENCE
from lmcheck.design.settings import scalar
from lmcheck.design.values import Value, Vector, constant, numbers
from lmcheck.documents.steps.replay.functions.registry import function
from lmcheck.documents.steps.replay.states import take
from lmcheck.documents.steps.stata.functions.values import groups_of


@function("stata.lag", "summary")
def lag(x: Value, distance: Value, time: Value, panel: Value | None = None) -> Vector:
    """The value in the row of the same panel whose time is earlier by ``distance``."""
    times = numbers(time)
    units = np.zeros(len(times)) if panel is None else numbers(panel)
    dated = np.flatnonzero(~np.isnan(times + units))
    index = pd.MultiIndex.from_arrays([units[dated], times[dated]])
    if not index.is_unique:
        raise EvaluationError("the data repeat a time within a panel, which the log's data did not.")
    found = index.get_indexer(pd.MultiIndex.from_arrays([units, times - scalar(distance, "the lag")]))
    return Vector(np.append(numbers(x)[dated], np.nan)[found])


@function("stata.carried", "summary")
def carried(x: Value, replaced: Value) -> Value:
    """``replace`` works down the rows, so a value taken from the row above is carried on."""
    return take(x, np.maximum.accumulate(np.where(numbers(replaced) != 0, -1, np.arange(len(x)))))


@function("stata.group", "summary")
def group(counted: Value, *keys: Value) -> Vector:
    """From 1, in the order of the keys, among the rows that are counted."""
    codes = groups_of(keys).codes
    is_counted = np.broadcast_to(numbers(counted) != 0, codes.shape)
    return Vector(np.where(is_counted, np.searchsorted(np.unique(codes[is_counted]), codes) + 1, np.nan))


@function("stata.percentile", "summary")
def percentile(x: Value, percent: Value) -> Vector:
    """The first value that passes the share, or the mean of two where the share falls between them."""
    ordered = np.sort(numbers(x)[~x.missing()])
    if not len(ordered):
        return constant(np.nan)
    place = round(len(ordered) * scalar(percent, "the percentile") / 100, 9)
    return constant(ordered[np.clip([int(np.ceil(place)) - 1, int(place)], 0, len(ordered) - 1)].mean())


@function("stata.expanded", "summary")
def expanded(copies: Value, row: Value) -> Vector:
    """The rows' numbers, and after them those of their further copies."""
    further = np.broadcast_to(np.fmax(np.round(numbers(copies)) - 1, 0), len(row))
    if further.sum() > MAX_SEQUENCE:
        raise EvaluationError(f"it makes more than {MAX_SEQUENCE:,} rows.")
    return Vector(np.append(numbers(row), np.repeat(numbers(row), further.astype(int))))
