"""What pandas and NumPy do otherwise than R."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lmcheck.design.columns import read_column
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.conversions import as_numeric, python_integer
from lmcheck.design.functions.text import paste0
from lmcheck.design.labels import as_text, distinct
from lmcheck.design.limits import MAX_MATRIX_LEVELS
from lmcheck.design.operators import binary
from lmcheck.design.settings import flag, string, strings, whole_number
from lmcheck.design.values import MOMENTS, Factor, Value, Vector, logical, numbers, text_of
from lmcheck.documents.steps.replay.functions.registry import function
from lmcheck.documents.steps.replay.keys import Groups
from lmcheck.documents.steps.replay.states import take


def _is_truths(x: Value) -> bool:
    return isinstance(x, Vector) and x.kind == "logical"


def _as_held(x: Value, other: Value) -> Value:
    """Categories that were made of numbers are numbers beside a number."""
    if isinstance(x, Factor) and not x.text and isinstance(other, Vector):
        return _numbers_in(x)
    return x


@function("pd.compare")
def compare(left: Value, sign: Value, right: Value) -> Vector:
    """A missing value differs from everything, and text from every number."""
    operator = string(sign, "the operator")
    left, right = _as_held(left, right), _as_held(right, left)
    is_dated = any(isinstance(each, Vector) and each.kind in MOMENTS for each in (left, right))
    if isinstance(left, Factor) != isinstance(right, Factor) and not is_dated:
        if operator not in ("==", "!="):
            raise EvaluationError("it compares text with numbers.")
        return logical(np.full(np.broadcast_shapes(len(left), len(right)), operator == "!="))
    truth = numbers(binary(operator, left, right))
    return logical(truth != 0 if operator == "!=" else truth == 1)


@function("pd.add")
def add(left: Value, right: Value) -> Value:
    if isinstance(left, Factor) and isinstance(right, Factor):
        result = paste0(left, right)
        return take(result, np.where(left.missing() | right.missing(), -1, np.arange(len(result))))
    return binary("|" if _is_truths(left) and _is_truths(right) else "+", left, right)


@function("truths")
def truths(x: Value) -> Vector:
    """On numbers, ``&``, ``|`` and ``~`` would work bit by bit."""
    if not _is_truths(x):
        raise EvaluationError("it takes something that is not True or False for a mask.")
    return logical(numbers(x) == 1)


@function("pd.bool")
def as_bool(x: Value) -> Vector:
    return logical(numbers(x) != 0)


def _numbers_in(x: Value) -> Vector:
    result = as_numeric(as_text(x) if isinstance(x, Factor) else x)
    if (result.missing() & ~x.missing()).any():
        raise EvaluationError("its text is not all numbers.")
    return result


function("pd.float")(_numbers_in)


@function("pd.int")
def as_int(x: Value) -> Vector:
    if x.missing().any():
        raise EvaluationError("it makes integers of missing values.")
    return python_integer(_numbers_in(x))


@function("pd.to_numeric")
def to_numeric(x: Value) -> Value:
    return as_numeric(as_text(x)) if isinstance(x, Factor) else x


@function("pd.str")
def as_str(x: Value) -> Factor:
    """A missing value stays missing, as it does from pandas 3."""
    if isinstance(x, Factor) or x.kind in MOMENTS:
        return as_text(x)
    codes, found = distinct(x)
    kind = {"logical": bool, "integer": int}.get(x.kind, float)
    return text_of([str(kind(number)) for number in found], codes)


@function("pd.categories", "summary")
def as_categories(x: Value) -> Factor:
    """Sorted by code point, and not by the locale."""
    if isinstance(x, Factor) and not x.text:
        return x
    text = as_str(x)
    rows = Groups([x], len(x)).first_rows
    return text.recoded([text.levels[code] for code in text.codes[rows] if code >= 0])


@function("pd.codes", "summary")
def category_codes(x: Value) -> Vector:
    return Vector(as_categories(x).codes.astype(float), "integer")


@function("pd.cut", "summary")
def cut(
    x: Value,
    bins: Value,
    labels: Value | None = None,
    right: Value | None = None,
    include_lowest: Value | None = None,
    quantiles: Value | None = None,
) -> Value:
    """pandas' own ``cut`` or ``qcut``, on values that are already worked out."""
    edges = (
        whole_number(bins, "bins", 1, lowest=1, highest=MAX_MATRIX_LEVELS)
        if len(bins) == 1
        else numbers(bins)
    )
    if flag(quantiles, "quantiles"):
        result = read_column(pd.qcut(numbers(x), edges))
    else:
        closed = {
            "right": flag(right, "right", default=True),
            "include_lowest": flag(include_lowest, "lowest"),
        }
        result = read_column(pd.cut(numbers(x), edges, **closed))
    assert isinstance(result, Factor)
    if labels is None:
        return result
    if _is_truths(labels):
        return Vector(result.spread(np.arange(len(result.levels))), "integer")
    return replace(result, levels=tuple(strings(as_str(labels), "labels")))
