"""Operators, storage types, and the functions of numbers."""

import operator
from collections.abc import Callable
from functools import partial, reduce

import numpy as np
import pandas as pd

from lmcheck.core.design import Floats
from lmcheck.design.functions.text import paste0
from lmcheck.design.settings import scalar, string
from lmcheck.design.values import Factor, Mask, Value, Vector, constant, numbers, text_of
from lmcheck.documents.steps.replay.functions.registry import function
from lmcheck.documents.steps.stata.functions.values import finite, is_missing, ranks, texts, truth

# Operators.


def _compare(test: Callable[[Floats, Floats], Mask], left: Value, right: Value) -> Vector:
    return truth(test(*ranks(left, right)))


for _sign, _name in {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}.items():
    function(f"stata.{_sign}")(partial(_compare, getattr(operator, _name)))


@function("stata.all")
def all_true(*values: Value) -> Vector:
    return truth(reduce(np.logical_and, (numbers(value) != 0 for value in values)))


@function("stata.any")
def any_true(*values: Value) -> Vector:
    return truth(reduce(np.logical_or, (numbers(value) != 0 for value in values)))


@function("stata.not")
def is_false(x: Value) -> Vector:
    return truth(numbers(x) == 0)


@function("stata.plus")
def plus(*values: Value) -> Value:
    if all(isinstance(value, Factor) for value in values):
        return paste0(*(cond(constant(1), value, value) for value in values))  # with no text left missing
    return Vector(reduce(np.add, map(numbers, values)))


@function("stata.power")
def power(*values: Value) -> Vector:
    return finite(reduce(lambda x, y: np.where(np.isnan(x + y), np.nan, x**y), map(numbers, values)))


# Storage.


@function("stata.finite")
def without_infinities(x: Value) -> Vector:
    return finite(numbers(x))


@function("stata.float")
def single_precision(x: Value) -> Value:
    return x if isinstance(x, Factor) else finite(numbers(x).astype(np.float32).astype(float))


@function("stata.integer")
def integer(x: Value, largest: Value) -> Vector:
    """A new variable of an integer type drops fractions, and cannot hold what is too large."""
    whole, most = np.trunc(numbers(x)), scalar(largest, "largest")
    return Vector(np.where((whole <= most) & (whole >= -most - 27), whole, np.nan))


@function("stata.imported", "summary")
def imported(x: Value) -> Value:
    """``import delimited`` stores a column with fractions in single precision."""
    return single_precision(x) if isinstance(x, Vector) and np.nan_to_num(x.values % 1).any() else x


# Row by row.


@function("stata.each_row", "summary")
def each_row(x: Value, row: Value) -> Vector:
    return Vector(np.broadcast_to(numbers(x), len(row)))


@function("stata.where")
def where(test: Value, x: Value) -> Value:
    return cond(test, x, text_of([""]) if isinstance(x, Factor) else constant(np.nan))


@function("stata.missing")
def missing(*values: Value) -> Vector:
    return truth(reduce(np.logical_or, map(is_missing, values)))


@function("stata.or_zero")
def or_zero(x: Value) -> Vector:
    return Vector(np.nan_to_num(numbers(x)))


@function("stata.cond")
def cond(test: Value, yes: Value, no: Value, if_missing: Value | None = None) -> Value:
    is_met = numbers(test) != 0
    if isinstance(yes, Factor) and isinstance(no, Factor) and if_missing is None:
        first, second = texts(yes), texts(no)
        return text_of(
            first + second, np.where(is_met, yes.codes % len(first), no.codes % len(second) + len(first))
        )
    chosen = np.where(is_met, numbers(yes), numbers(no))
    return Vector(chosen if if_missing is None else np.where(test.missing(), numbers(if_missing), chosen))


@function("stata.inrange")
def inrange(x: Value, low: Value, high: Value) -> Vector:
    """A missing bound is no bound, and a missing number is in no range."""
    value, least, most = ranks(x, low, high)
    return truth(np.isfinite(value) & ((value >= least) | np.isinf(least)) & (value <= most))


@function("stata.round")
def rounded(x: Value, unit: Value | None = None) -> Vector:
    """Halves go up."""
    size = np.ones(1) if unit is None else numbers(unit)
    return finite(np.where(size == 0, numbers(x), np.floor(numbers(x) / size + 0.5) * size))


@function("stata.mod")
def modulus(x: Value, y: Value) -> Vector:
    return finite(
        np.where(numbers(y) > 0, numbers(x) - numbers(y) * np.floor(numbers(x) / numbers(y)), np.nan)
    )


@function("stata.min")
def least(*values: Value) -> Vector:
    return Vector(reduce(np.fmin, map(numbers, values)))


@function("stata.max")
def greatest(*values: Value) -> Vector:
    return Vector(reduce(np.fmax, map(numbers, values)))


@function("stata.row_statistic")
def across_a_row(name: Value, *columns: Value) -> Vector:
    """Of the values that are not missing: their "median" or "std", or the "first" or "last"."""
    table = pd.DataFrame(np.column_stack(np.broadcast_arrays(*map(numbers, columns))))
    statistic = string(name, "statistic")
    if statistic in ("first", "last"):
        return Vector(
            (table.bfill(axis=1)[0] if statistic == "first" else table.ffill(axis=1).iloc[:, -1]).to_numpy()
        )
    return Vector(table.agg(statistic, axis=1).to_numpy())
