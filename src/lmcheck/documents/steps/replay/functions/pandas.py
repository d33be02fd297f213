"""What pandas and NumPy do otherwise than R."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from lmcheck.core.design import Codes
from lmcheck.core.warning_filters import quietly
from lmcheck.design.columns import read_column
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.conversions import as_numeric, python_integer
from lmcheck.design.functions.text import mapped, paste, paste0
from lmcheck.design.labels import as_text, distinct
from lmcheck.design.limits import MAX_MATRIX_LEVELS, MAX_PASTED
from lmcheck.design.operators import binary
from lmcheck.design.scope import to_python
from lmcheck.design.settings import choice, flag, scalar, string, strings, whole_number
from lmcheck.design.values import (
    MOMENTS,
    SECONDS_A_DAY,
    Factor,
    Value,
    Vector,
    constant,
    logical,
    numbers,
    text_of,
)
from lmcheck.documents.steps.replay.functions.order import positions_in
from lmcheck.documents.steps.replay.functions.registry import function
from lmcheck.documents.steps.replay.keys import Groups
from lmcheck.documents.steps.replay.states import take

_MOST_DRAWN = 5_000_000
_DATE_PARTS = ("year", "quarter", "month", "day", "hour", "dayofweek", "weekday", "dayofyear")
_TEXT_CHANGES = ("lower", "upper", "title", "strip", "lstrip", "rstrip", "replace")
_TEXT_TESTS: dict[str, Callable[..., bool]] = {
    "contains": str.__contains__,
    "startswith": str.startswith,
    "endswith": str.endswith,
}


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
    if _is_truths(left) and _is_truths(right):
        return binary("|", left, right)
    return arithmetic(left, text_of(["+"]), right)


@function("pd.arithmetic")
def arithmetic(left: Value, sign: Value, right: Value) -> Value:
    """NumPy's integers do not end where R's do, and a power of two of them is one too."""
    operator = string(sign, "the operator")
    left, right = _as_held(left, right), _as_held(right, left)
    if not all(isinstance(each, Vector) and each.kind in ("integer", "logical") for each in (left, right)):
        return binary(operator, left, right)
    result = numbers(binary(operator, as_numeric(left), as_numeric(right)))
    if (np.isfinite(result) & (np.abs(result) >= 2.0**63)).any():
        raise EvaluationError("its integers overflow.")
    return Vector(result, "integer" if operator != "/" and np.isfinite(result).all() else "double")


@function("pd.round")
def rounded(x: Value, decimals: Value) -> Value:
    places = whole_number(decimals, "decimals", 0, lowest=-20, highest=20)
    if isinstance(x, Factor):
        return x
    return Vector(np.round(numbers(x), places), x.kind)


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


@function("pd.small_int")
def as_small_int(x: Value) -> Vector:
    """Of 8 or 16 bits, which only dummies and codes are safe in."""
    result = as_int(x)
    if (np.abs(numbers(result) - 5) > 6).any():
        raise EvaluationError("its integers may overflow.")
    return result


@function("pd.numbers")
def as_numbers(x: Value) -> Value:
    return _whole_if_so(_numbers_in(x), x) if isinstance(x, Factor) else x


def _whole_if_so(result: Vector, text: Factor) -> Vector:
    is_whole = not result.missing().any() and all(level.lstrip("-").isdigit() for level in text.counts())
    return replace(result, kind="integer") if is_whole else result


@function("pd.object")
def as_object(x: Value) -> Value:
    """Numbers that are held as objects are categories to patsy and to ``get_dummies``."""
    return as_text(x) if isinstance(x, Factor) else as_categories(x)


@function("pd.dtype", "summary")
def dtype(x: Value) -> Factor:
    if isinstance(x, Factor):
        return text_of(["object" if x.text else "category"])
    if x.kind in ("logical", "integer") and not x.missing().any():
        return text_of(["bool" if x.kind == "logical" else "int64"])
    return text_of(["datetime64[ns]" if x.kind in MOMENTS else "float64"])


@function("pd.to_numeric")
def to_numeric(x: Value) -> Value:
    return _whole_if_so(as_numeric(as_text(x)), x) if isinstance(x, Factor) else x


@function("pd.str")
def as_str(x: Value) -> Factor:
    """A missing value stays missing, as it does from pandas 3."""
    if isinstance(x, Factor) or x.kind in MOMENTS:
        return as_text(x)
    codes, found = distinct(x)
    kind = {"logical": bool, "integer": float if x.missing().any() else int}.get(x.kind, float)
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


@function("pd.to_datetime")
def to_datetime(x: Value, format: Value | None = None) -> Value:
    if isinstance(x, Vector) and x.kind in MOMENTS:
        return x
    if isinstance(x, Vector) and format is None:
        raise EvaluationError("it makes dates of numbers.")
    text = as_str(x)
    first = [text.levels[code] for code in text.codes[text.codes >= 0][:1]]  # which sets the format
    with quietly():
        stamps = pd.to_datetime([*first, *text.levels], format=format and string(format, "format"))
    return take(read_column(stamps[len(first) :]), text.codes)


@function("pd.date_part")
def date_part(x: Value, part: Value) -> Vector:
    name = choice(part, "the part", _DATE_PARTS)
    if not (isinstance(x, Vector) and x.kind in MOMENTS):
        raise EvaluationError("its values are not dates.")
    stamps = pd.to_datetime(numbers(x) * (SECONDS_A_DAY if x.kind == "date" else 1), unit="s")
    return Vector(np.array(getattr(stamps, name), float), "integer")


@function("pd.text")
def of_text(x: Value, method: Value, *parts: Value) -> Value:
    """A method of ``str``, on each label."""
    name, words = (
        choice(method, "the method", (*_TEXT_TESTS, *_TEXT_CHANGES)),
        [string(p, "text") for p in parts],
    )
    if not isinstance(x, Factor):
        raise EvaluationError("its values are not text.")
    if name in _TEXT_TESTS:
        return logical(x.spread([_TEXT_TESTS[name](level, *words) for level in x.levels]) == 1)
    if max(map(len, x.levels), default=0) * max(map(len, words), default=1) > 50 * MAX_PASTED:
        raise EvaluationError("it may make labels that are too long.")
    return mapped(x, lambda label: getattr(label, name)(*words))


@function("pd.isin")
def is_in(x: Value, values: Value) -> Vector:
    """Text never equals a number."""
    x, values = _as_held(x, values), _as_held(values, x)
    if isinstance(x, Factor) != isinstance(values, Factor):
        if any(isinstance(each, Vector) and each.kind in MOMENTS for each in (x, values)):
            raise EvaluationError("it looks for text among dates.")
        return logical(x.missing() & values.missing().any())
    return logical(positions_in(x, values) >= 0)


@function("pd.has_all", "summary")
def has_all(labels: Value, others: Value) -> Vector:
    if not numbers(is_in(others, labels)).all():
        raise EvaluationError("its parts do not have the same rows.")
    return constant(1, "logical")


@function("pd.key", "summary")
def key(first: Value, *others: Value) -> Value:
    """One label for each row, from the levels of an index."""
    return paste(as_str(first), *map(as_str, others)) if others else first


@function("pd.constant", "summary")
def constant_in(x: Value) -> Vector:
    """The number that a column is throughout, or else 0."""
    values = numbers(x) if isinstance(x, Vector) else np.zeros(1)
    return constant(values[0] if (values == values[0]).all() else 0)


def _from_one(places: Codes) -> Vector:
    return Vector(places.astype(float) + 1, "integer")


def _optional(x: Value) -> float | None:
    return None if x.missing().all() else scalar(x, "a size or a place")


@function("pd.slice", "order")
def by_slice(rows: Value, start: Value, stop: Value, step: Value) -> Vector:
    ends = (None if end is None else int(end) for end in map(_optional, (start, stop, step)))
    return _from_one(np.arange(len(rows))[slice(*ends)])


@function("pd.label_slice", "order")
def by_label_slice(labels: Value, start: Value, stop: Value, step: Value) -> Vector:
    """pandas' own, which takes both ends, and a year for all its dates."""
    index = pd.Index(to_python(replace(labels, per_row=True), None))
    ends = (string(end, "a label") if isinstance(end, Factor) else _optional(end) for end in (start, stop))
    every = _optional(step)
    return _from_one(np.arange(len(labels))[index.slice_indexer(*ends, every and int(every))])


@function("pd.rows", "order")
def picked(labels: Value, key: Value, by_place: Value, aligned: Value | None = None) -> Vector:
    """The rows for a mask, or for a list of places or of labels. ``aligned`` is a Series on these rows."""
    if _is_truths(key):
        mask = key if aligned is None else aligned
        if len(mask) != len(labels):
            raise EvaluationError("its mask is not as long as the data.")
        return _from_one(np.flatnonzero(numbers(mask) == 1))
    if flag(by_place, "by_place"):
        return _from_one(np.arange(len(labels))[numbers(key).astype(np.intp)])
    places = positions_in(key, labels)
    if (places < 0).any() or (Groups([labels], len(labels)).sizes > 1).any():
        raise EvaluationError("a label is not in the index, or the index has duplicates.")
    return _from_one(places)


@function("pd.drawn", "order")
def drawn(count: Value, seed: Value, part: Value, first: Value, second: Value) -> Vector:
    """The rows of ``sample(n, frac)``, or of one part of ``train_test_split(train_size, test_size)``.

    Both take them from one permutation by NumPy's ``RandomState``. The seed -1 stands for no shuffle.
    """
    n, state = int(scalar(count, "the count")), int(scalar(seed, "the seed"))
    rows = np.arange(n) if state < 0 else np.random.RandomState(state).permutation(n)
    name, a, b = string(part, "the part"), _optional(first), _optional(second)
    if name == "sample":
        return _from_one(rows[: round(n * b) if b is not None else int(a or 1)])
    b = 0.25 if a is None and b is None else b
    train = None if a is None else int(a) if a >= 1 else math.floor(a * n)
    test = n - (train or 0) if b is None else int(b) if b >= 1 else math.ceil(b * n)
    train = n - test if train is None else train
    if state < 0:
        return _from_one(rows[:train] if name == "train" else rows[train : train + test])
    return _from_one(rows[test : test + train] if name == "train" else rows[:test])


@function("np.random", "summary")
def random_numbers(generator: Value, seed: Value, *draws: Value) -> Vector:
    """The last of these draws, each a distribution and a count, from one seed."""
    is_legacy = string(generator, "the generator") == "RandomState"
    source = (np.random.RandomState if is_legacy else np.random.default_rng)(int(scalar(seed, "the seed")))
    counts = [int(scalar(count, "the count")) for count in draws[1::2]]
    if sum(counts) > _MOST_DRAWN:
        raise EvaluationError(f"it draws more than {_MOST_DRAWN:,} numbers.")
    for kind, count in zip(draws[::2], counts, strict=True):
        values = (source.standard_normal if string(kind, "the kind") == "normal" else source.random)(count)
    return Vector(values)
