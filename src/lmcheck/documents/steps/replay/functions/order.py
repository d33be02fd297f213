"""Functions of where values stand among the others, and summaries that formulas do without."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lmcheck.core.design import Codes, Floats
from lmcheck.design.collation import r_sorted
from lmcheck.design.functions.sequences import combine, rank, subscript
from lmcheck.design.labels import as_text
from lmcheck.design.limits import MAX_SEQUENCE
from lmcheck.design.settings import choice, flag, whole_number
from lmcheck.design.values import Factor, Value, Vector, check_lengths, constant, logical, numbers, text_of
from lmcheck.documents.steps.replay.functions.choices import replaced
from lmcheck.documents.steps.replay.functions.registry import function
from lmcheck.documents.steps.replay.keys import Groups, in_order, sort_key
from lmcheck.documents.steps.replay.states import take


def positions_in(x: Value, table: Value) -> Codes:
    """Where each value first stands in the table, from 0; -1 if nowhere."""
    both = combine(*(as_text(each) if isinstance(each, Factor) else each for each in (table, x)))
    groups = Groups([both], len(both))
    first = groups.first_rows[groups.codes[len(table) :]]
    return np.where(first < len(table), first, -1)


def _from_one(places: Codes) -> Vector:
    return Vector(np.where(places < 0, np.nan, places + 1.0), "integer")


@function("match", "order")
def match(x: Value, table: Value) -> Vector:
    return _from_one(positions_in(x, table))


@function("order", "order", lacks="na.last method")
def order(*keys: Value, decreasing: Value | None = None) -> Vector:
    sign = -1 if flag(decreasing, "decreasing") else 1
    return _from_one(in_order([sign * sort_key(key, r_sorted) for key in keys]))


@function("sort", "summary")
def sort(x: Value, decreasing: Value | None = None) -> Value:
    rows = numbers(order(x, decreasing=decreasing)).astype(np.intp) - 1
    return x.take(rows[: (~x.missing()).sum()])


@function("desc", "summary")
def descending(x: Value) -> Vector:
    return Vector(-sort_key(x))


@function("duplicated", "order", lacks="fromLast incomparables")
def duplicated(*keys: Value) -> Vector:
    return logical(Groups(keys, len(keys[0])).places > 0)


@function("unique", "order")
def unique(x: Value) -> Value:
    return x.take(np.flatnonzero(numbers(duplicated(x)) == 0))


@function("na.omit", "summary")
def present(x: Value) -> Value:
    return x.take(np.flatnonzero(~x.missing()))


@function("n_distinct", "summary")
def n_distinct(x: Value, *, na_rm: Value | None = None) -> Vector:
    return constant(len(unique(present(x) if flag(na_rm, "na.rm") else x)), "integer")


@function("most_common", "summary")
def most_common(x: Value) -> Value:
    """All that tie, in order."""
    x = present(x)
    groups = Groups([x], len(x))
    return x.take(groups.first_rows[groups.sizes == groups.sizes.max()])


@function("which.max", "order")
def which_max(x: Value) -> Vector:
    return constant(np.nanargmax(numbers(x)) + 1, "integer")


@function("which.min", "order")
def which_min(x: Value) -> Vector:
    return constant(np.nanargmin(numbers(x)) + 1, "integer")


@function("first", "order")
def first(x: Value) -> Value:
    return take(x, np.array([0 if len(x) else -1]))


@function("last", "order")
def last(x: Value) -> Value:
    return take(x, np.array([len(x) - 1]))


def _shifting(direction: int) -> Callable[..., Value]:
    def body(
        x: Value, n: Value | None = None, default: Value | None = None, order_by: Value | None = None
    ) -> Value:
        rows = np.arange(len(x)) if order_by is None else in_order([sort_key(order_by)])
        places = np.argsort(rows) + direction * whole_number(n, "n", 1, lowest=0, highest=MAX_SEQUENCE)
        inside = (places >= 0) & (places < len(x))
        result = take(x, np.where(inside, rows[np.where(inside, places, 0)], -1))
        return result if default is None else replaced(result, np.flatnonzero(~inside), default)

    return body


function("dplyr.lag", "order")(_shifting(-1))
function("lead", "order")(_shifting(1))


@function("fill_down", "order")
def fill_down(x: Value) -> Value:
    """Each missing value takes the last that was not."""
    return take(x, np.maximum.accumulate(np.where(x.missing(), -1, np.arange(len(x)))))


def _accumulating(operation: np.ufunc) -> Callable[[Value], Vector]:
    return lambda x: Vector(operation.accumulate(numbers(x)))


for _name, _operation in (("cumprod", np.multiply), ("cummax", np.maximum), ("cummin", np.minimum)):
    function(_name, "order")(_accumulating(_operation))


def _ranks(x: Value, ties: str) -> Floats:
    return rank(Vector(sort_key(x)), text_of(["keep"]), text_of([ties])).values


@function("min_rank", "summary")
def min_rank(x: Value) -> Vector:
    return Vector(_ranks(x, "min"), "integer")


@function("dense_rank", "summary")
def dense_rank(x: Value) -> Vector:
    return Vector(np.where(x.missing(), np.nan, Groups([x], len(x)).codes + 1), "integer")


@function("percent_rank", "summary")
def percent_rank(x: Value) -> Vector:
    return Vector((_ranks(x, "min") - 1) / (len(present(x)) - 1))


@function("ntile", "order")
def ntile(x: Value, n: Value) -> Vector:
    """The larger bins come first."""
    count, places = whole_number(n, "n", 1, lowest=1, highest=MAX_SEQUENCE), _ranks(x, "first") - 1
    size, larger = divmod(len(present(x)), count)
    edge = larger * (size + 1)
    bins = np.where(places < edge, places // (size + 1), larger + (places - edge) // max(size, 1))
    return Vector(bins + 1, "integer")


@function("weighted.mean", "summary")
def weighted_mean(x: Value, w: Value, *, na_rm: Value | None = None) -> Vector:
    check_lengths(x, w)
    kept = ~x.missing() if flag(na_rm, "na.rm") else np.ones(len(x), bool)
    values, weights = numbers(x)[kept], numbers(w)[kept]
    return constant((values * weights)[weights != 0].sum() / weights.sum())


@function("prod", "summary")
def product(x: Value, *, na_rm: Value | None = None) -> Vector:
    return constant(np.prod(numbers(present(x) if flag(na_rm, "na.rm") else x)))


@function("cor", "summary")
def correlation(x: Value, y: Value) -> Vector:
    return constant(np.corrcoef(numbers(x), numbers(y))[0, 1])


@function("rolling", "order")
def rolling(x: Value, width: Value, statistic: Value) -> Vector:
    """Of each value and those before it."""
    size = whole_number(width, "window", 1, lowest=1, highest=MAX_SEQUENCE)
    name = choice(statistic, "the statistic", ("mean", "sum", "std", "var", "min", "max"))
    return Vector(pd.Series(numbers(x)).rolling(size).agg(name).to_numpy())


@function("numeric", "summary")
def zeros(length: Value) -> Vector:
    return Vector(np.zeros(whole_number(length, "length", 0, lowest=0, highest=MAX_SEQUENCE)))


@function("by_name", "order")
def by_name(x: Value, index: Value, names: Value) -> Value:
    """R's ``x[index]``, where ``x`` has names. A factor picks by its codes."""
    if isinstance(index, Factor):
        return take(x, positions_in(index, names) if index.text else index.codes)
    return subscript(x, index)


@function("boxplot_outliers", "summary")
def boxplot_outliers(x: Value) -> Value:
    """Those more than one and a half times the box's length beyond Tukey's hinges."""
    values = numbers(present(x))
    ordered, half = np.sort(values), (len(values) + 1) // 2
    low, high = np.median(ordered[:half]), np.median(ordered[-half:])
    return Vector(values[(values < low - 1.5 * (high - low)) | (values > high + 1.5 * (high - low))])


@function("renumbered", "summary")
def renumbered(labels: Value) -> Value:
    return labels if isinstance(labels, Factor) else constant(np.arange(len(labels)) + 1, "integer")
