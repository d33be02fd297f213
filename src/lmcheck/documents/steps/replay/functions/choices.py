"""Functions that choose between values, or put some in the place of others."""

from dataclasses import replace

import numpy as np

from lmcheck.core.design import Codes
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.sequences import chosen, combine
from lmcheck.design.labels import as_text
from lmcheck.design.operators import binary
from lmcheck.design.settings import flag
from lmcheck.design.values import Factor, Value, Vector, check_lengths, constant, logical, numbers
from lmcheck.documents.steps.replay.functions.registry import function
from lmcheck.documents.steps.replay.states import take


def replaced(x: Value, rows: Codes, values: Value) -> Value:
    """As in R, a factor keeps its levels, and a value that is none of them becomes missing."""
    if len(values) not in (1, len(rows)):
        raise EvaluationError(f"it puts {len(values):,} values in {len(rows):,} places.")
    places = np.arange(len(x))
    places[rows] = len(x) + np.arange(len(values))
    if isinstance(x, Factor) and not x.text:
        return replace(x, codes=np.append(x.codes, as_text(values).recoded(x.levels).codes)[places])
    return combine(x, values).take(places)


@function("replace", "summary")
def replace_at(x: Value, list_: Value, values: Value) -> Value:
    """R's ``x[list] <- values``. A missing subscript is passed over."""
    rows = chosen(list_, len(x))
    if isinstance(list_, Vector) and list_.kind != "logical" and (numbers(list_) > len(x)).any():
        raise EvaluationError("it assigns past the end.")
    return replaced(x, rows[rows >= 0], values)


@function("case_when")
def case_when(*cases: Value) -> Value:
    """Conditions and values in turn. A value that no row takes does not decide the type."""
    check_lengths(*cases)
    length = next((len(case) for case in cases if len(case) != 1), 1)
    open_, places, parts = np.ones(length, bool), np.full(length, -1), []
    count = 0
    for condition, value in zip(cases[::2], cases[1::2], strict=True):
        rows = np.flatnonzero(open_ & (np.abs(numbers(condition)) > 0))
        open_[rows] = False
        part = value.take(rows if len(value) == length else np.zeros(len(rows), np.intp))
        if not part.missing().all():
            places[rows] = count + np.arange(len(rows))
            count += len(rows)
            parts.append(part)
    if not all(isinstance(part, Factor) and not part.text for part in parts):
        parts = [as_text(part) if isinstance(part, Factor) else part for part in parts]
    return take(combine(*parts), places) if parts else constant(np.full(length, np.nan), "logical")


@function("if_else")
def if_else(condition: Value, true: Value, false: Value, missing: Value | None = None) -> Value:
    truth = numbers(condition)
    otherwise = () if missing is None else (constant(1), missing)
    return case_when(condition, true, logical(truth == 0), false, *otherwise)


@function("coalesce replace_na")
def coalesce(x: Value, *others: Value) -> Value:
    for other in others:
        check_lengths(x, other)
        if isinstance(x, Factor) and not x.text:
            rows = np.flatnonzero(x.missing())
            x = replaced(x, rows, other if len(other) == 1 else other.take(rows))
        else:
            x = case_when(logical(~x.missing()), x, constant(1), other)
    return x


@function("na_if")
def na_if(x: Value, y: Value) -> Value:
    return take(x, np.where(numbers(binary("==", x, y)) == 1, -1, np.arange(len(x))))


@function("between")
def between(x: Value, left: Value, right: Value) -> Value:
    return binary("&", binary(">=", x, left), binary("<=", x, right))


@function("is.infinite np.isinf")
def is_infinite(x: Value) -> Vector:
    return logical(np.isinf(numbers(x)))


@function("any", "summary")
def any_true(x: Value, *, na_rm: Value | None = None) -> Vector:
    found = bool((np.abs(numbers(x)) > 0).any())
    undecided = not found and x.missing().any() and not flag(na_rm, "na.rm")
    return constant(np.nan if undecided else found, "logical")


@function("all", "summary")
def all_true(x: Value, *, na_rm: Value | None = None) -> Vector:
    return Vector(1 - any_true(logical(numbers(x) == 0, x.missing()), na_rm=na_rm).values, "logical")


@function("is.numeric", "summary")
def is_numeric(x: Value) -> Vector:
    return constant(isinstance(x, Vector) and x.kind in ("double", "integer"), "logical")


@function("is.character", "summary")
def is_character(x: Value) -> Vector:
    return constant(isinstance(x, Factor) and x.text, "logical")


@function("is.factor", "summary")
def is_factor(x: Value) -> Vector:
    return constant(isinstance(x, Factor) and not x.text, "logical")


@function("one_value", "summary")
def one_value(x: Value) -> Value:
    if len(x) != 1:
        raise EvaluationError("it spreads several values over several columns.")
    return x
