"""Functions that list values, or that depend on the order of the rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lmcheck.core.design import Codes
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.conversions import unclass
from lmcheck.design.functions.registry import function
from lmcheck.design.labels import as_text
from lmcheck.design.limits import MAX_DEGREE, MAX_SEQUENCE
from lmcheck.design.memory import Whole
from lmcheck.design.operators import sequence, subtract
from lmcheck.design.settings import choice, flag, scalar, whole_number
from lmcheck.design.ticks import Ticks
from lmcheck.design.values import (
    NULL,
    Factor,
    Value,
    Vector,
    common_kind,
    joined,
    numbers,
    one_column,
    text_of,
)


def _plain(x: Value) -> Value:
    return one_column(x) if isinstance(x, Vector) else x


def _check_length(length: float) -> None:
    if not length <= MAX_SEQUENCE:
        raise EvaluationError(f"it lists more than {MAX_SEQUENCE:,} values. Make it a column of the data.")


@function("c [", "order", lacks="recursive use.names")
def combine(*values: Value) -> Value:
    """Factors alone make a factor. Among other values, they are their codes."""
    values = tuple(value for value in values if value is not NULL)
    _check_length(sum(map(len, values)))
    factors = [value for value in values if isinstance(value, Factor) and not value.text]
    if factors and len(factors) == len(values):
        levels = tuple(dict.fromkeys(level for one in factors for level in one.levels))
        ordered = all(one.ordered and one.levels == levels for one in factors)
        return Factor(np.concatenate([one.recoded(levels).codes for one in factors]), levels, ordered=ordered)
    values = tuple(unclass(value) if isinstance(value, Factor) else value for value in values)
    vectors = [value for value in values if isinstance(value, Vector)]
    if len(vectors) == len(values):
        return joined(vectors, common_kind(vectors))
    texts = [as_text(value) for value in values]
    starts = np.cumsum([0, *(len(text.levels) for text in texts)])
    codes = [np.where(t.codes < 0, -1, t.codes + start) for t, start in zip(texts, starts, strict=False)]
    return text_of([level for text in texts for level in text.levels], np.concatenate(codes))


@function("seq", "order")
def seq(
    from_: Value, to: Value | None = None, by: Value | None = None, length_out: Value | None = None
) -> Vector:
    start, step = scalar(from_, "from"), scalar(by, "by", 0)
    if length_out is None and to is None and by is None:
        return sequence(1.0, start)
    if length_out is None and (step or by is None):
        return sequence(start, scalar(to, "to", 1), step)
    if length_out is None or not (to is None or by is None):
        raise EvaluationError("give two of `to`, `by` and `length.out`, and a step that is not 0.")
    count = whole_number(length_out, "length.out", 1, lowest=1, highest=MAX_SEQUENCE)
    if to is None:
        return Vector(start + np.arange(count) * scalar(by, "by", 1))
    return Vector(np.linspace(start, scalar(to, "to"), count))


@function("seq_along", "order")
def seq_along(along_with: Value) -> Vector:
    return Vector(np.arange(1.0, len(_plain(along_with)) + 1), "integer")


@function("seq_len", "order")
def seq_len(length_out: Value) -> Vector:
    count = whole_number(length_out, "length.out", 1, lowest=0, highest=MAX_SEQUENCE)
    return Vector(np.arange(1.0, count + 1), "integer")


def _first_rows(x: Value, n: Value | None) -> Codes:
    """A negative ``n`` is the number to leave out."""
    return np.arange(len(x))[: whole_number(n, "n", 6, lowest=-(2**53), highest=2**53)]


@function("head", "order")
def head(x: Value, n: Value | None = None) -> Value:
    return x.take(_first_rows(x, n))


@function("tail", "order")
def tail(x: Value, n: Value | None = None) -> Value:
    rows = _first_rows(x, n)
    return x.take(rows + len(x) - len(rows))


@function("rep", "order")
def rep(
    x: Value, times: Value | None = None, length_out: Value | None = None, each: Value | None = None
) -> Value:
    x = _plain(x)
    repeats = whole_number(each, "each", 1, lowest=1, highest=MAX_SEQUENCE)
    counts = np.ones(1) if times is None else numbers(times)
    if len(counts) not in (1, len(x) * repeats) or not (counts >= 0).all():
        raise EvaluationError("`times` must be one count, or one for each value.")
    _check_length(max(counts.sum(), len(x) * repeats * max(counts.min(initial=1), 1)))
    _check_length(len(x) * repeats * counts[0] if len(counts) == 1 else 0)
    rows = np.arange(len(x)).repeat(repeats)
    if length_out is not None and len(rows):
        return x.take(
            np.resize(rows, whole_number(length_out, "length.out", 0, lowest=0, highest=MAX_SEQUENCE))
        )
    return x.take(np.tile(rows, int(counts[0])) if len(counts) == 1 else rows.repeat(counts.astype(int)))


@function("rev", "order")
def rev(x: Value) -> Value:
    return _plain(x).take(np.arange(len(x))[::-1])


@function("cumsum np.cumsum", "order")
def cumsum(x: Value) -> Vector:
    vector = one_column(x)
    sums = np.cumsum(vector.values)
    if vector.ticks is None:
        return Vector(sums, "integer" if vector.kind in ("integer", "logical") else "double")
    ticks = Ticks(np.cumsum(vector.ticks.counts.astype(object)), vector.ticks.per_unit)
    return Vector(np.where(np.isfinite(sums), ticks.doubles(), sums), ticks=ticks)


@function("diff", "order")
def diff(whole: Whole, x: Value, lag: Value | None = None, differences: Value | None = None) -> Vector:
    step, result = whole_number(lag, "lag", 1, lowest=1, highest=MAX_SEQUENCE), one_column(x)
    for _ in range(whole_number(differences, "differences", 1, lowest=1, highest=MAX_DEGREE)):
        rows = np.arange(len(result))
        result = subtract(whole, result.take(rows[step:]), result.take(rows[:-step]))
    return result


@function("np.diff", "order")
def numpy_diff(whole: Whole, x: Value, n: Value | None = None) -> Vector:
    return diff(whole, x, differences=n)


@function("rank", "order")
def rank(x: Value, na_last: Value | None = None, ties_method: Value | None = None) -> Vector:
    """By default, ties share their mean rank, and missing values take the last ranks in turn."""
    method = choice(ties_method, "ties.method", ("average", "first", "min", "max"))
    ranks = np.array(pd.Series(one_column(x).sort_keys()).rank(method=method), float)
    missing = np.isnan(ranks)
    if isinstance(na_last, Factor):
        choice(na_last, "na.last", ("keep",))
    elif flag(na_last, "na.last", default=True):
        ranks[missing] = np.arange(len(ranks) - missing.sum(), len(ranks)) + 1
    else:
        ranks += missing.sum()
        ranks[missing] = np.arange(missing.sum()) + 1
    return Vector(ranks)


@function("which", "order")
def which(x: Value) -> Vector:
    return Vector(np.flatnonzero(numbers(x) == 1).astype(float) + 1, "integer")


def chosen(index: Value, length: int) -> Codes:
    """The positions that R's ``x[index]`` takes, with -1 where the index is missing."""
    if isinstance(index, Factor):
        raise EvaluationError('text cannot choose rows. Write a condition, such as group == "a".')
    values = numbers(index)
    if index.kind == "logical":
        if len(values) not in (1, length):
            raise EvaluationError(f"the condition has {len(values):,} values for {length:,} rows.")
        values = np.broadcast_to(values, length)
        rows = np.flatnonzero(values)
        return np.where(np.isnan(values[rows]), -1, rows)
    values = np.trunc(values[np.trunc(values) != 0])
    if len(values) and (values < 0).all():
        return np.delete(np.arange(length), (-values[values >= -length]).astype(np.intp) - 1)
    if (values < 0).any():
        raise EvaluationError(
            "row numbers must be all positive, to keep rows, or all negative, to drop them."
        )
    return np.where(values <= length, values, 0).astype(np.intp) - 1


def subscript(x: Value, index: Value) -> Value:
    rows = chosen(index, len(x))
    if isinstance(x, Factor):
        return replace(x, codes=np.append(x.codes, -1)[rows])
    return x.take_or_missing(rows)
