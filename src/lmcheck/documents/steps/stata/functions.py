"""The functions in which Stata differs from R, by the definitions in its Functions Reference Manual."""

import fnmatch
import operator
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial, reduce

import numpy as np
import pandas as pd

from lmcheck.core.design import Codes, Floats
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.text import paste0
from lmcheck.design.limits import MAX_PASTED, MAX_SEQUENCE
from lmcheck.design.settings import scalar, string
from lmcheck.design.values import (
    Factor,
    Mask,
    Value,
    Vector,
    constant,
    logical,
    numbers,
    read_numbers,
    text_of,
)
from lmcheck.documents.steps.replay.functions.registry import function
from lmcheck.documents.steps.stata.commands import number_text
from lmcheck.exact.rows import Rows
from lmcheck.manual import Statistics

_EPOCH = 1960
_PERIODS = {"w": 52, "m": 12, "q": 4, "h": 2}  # in a year


def _texts(value: Value) -> list[str]:
    """Its distinct texts, and last the empty one, which is Stata's missing text."""
    if not isinstance(value, Factor):
        raise EvaluationError("numbers stand where Stata had text.")
    return [*value.levels, ""]


def _ranks(*values: Value) -> list[Floats]:
    """Numbers that compare as Stata compares the values: missing above any number, and text by its bytes."""
    if not any(isinstance(value, Factor) for value in values):
        return [np.where(value.missing(), np.inf, numbers(value)) for value in values]
    order = {text: rank for rank, text in enumerate(sorted({text for v in values for text in _texts(v)}))}
    factors = (value for value in values if isinstance(value, Factor))
    return [np.array([order[text] for text in _texts(value)], float)[value.codes] for value in factors]


def _is_missing(value: Value) -> Mask:
    if isinstance(value, Factor):
        return np.array([not text for text in _texts(value)])[value.codes]
    return value.missing()


def _finite(values: Floats) -> Vector:
    return Vector(np.where(np.isfinite(values), values, np.nan))


def _matrix(values: Sequence[Value]) -> Floats:
    return np.column_stack(np.broadcast_arrays(*map(numbers, values)))


def _groups(keys: Sequence[Value]) -> Codes:
    """Each row's combination of the keys, numbered from 0 in their order."""
    codes = np.zeros(max(map(len, keys)), np.intp)
    for key in keys:
        ranks = np.unique(_ranks(key)[0], return_inverse=True)[1]
        codes = np.unique(codes * (ranks.max(initial=0) + 1) + ranks, return_inverse=True)[1]
    return codes


# Operators.


def _compare(test: Callable[[Floats, Floats], Mask], left: Value, right: Value) -> Vector:
    return logical(test(*_ranks(left, right)))


for _sign, _name in {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}.items():
    function(f"stata.{_sign}")(partial(_compare, getattr(operator, _name)))


@function("stata.all")
def all_true(*values: Value) -> Vector:
    return logical(reduce(np.logical_and, (numbers(value) != 0 for value in values)))


@function("stata.any")
def any_true(*values: Value) -> Vector:
    return logical(reduce(np.logical_or, (numbers(value) != 0 for value in values)))


@function("stata.not")
def is_false(x: Value) -> Vector:
    return logical(numbers(x) == 0)


@function("stata.plus")
def plus(*values: Value) -> Value:
    if all(isinstance(value, Factor) for value in values):
        return paste0(*values)
    return Vector(reduce(np.add, map(numbers, values)))


@function("stata.power")
def power(*values: Value) -> Vector:
    return _finite(reduce(lambda x, y: np.where(np.isnan(x + y), np.nan, x**y), map(numbers, values)))


# Storage.


@function("stata.finite")
def finite(x: Value) -> Vector:
    return _finite(numbers(x))


@function("stata.float")
def single_precision(x: Value) -> Value:
    return x if isinstance(x, Factor) else _finite(numbers(x).astype(np.float32).astype(float))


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


@function("stata.cases")
def cases(otherwise: Value, *pairs: Value) -> Vector:
    """From pairs of a test and a value, the first whose test is met."""
    tests, values = [numbers(test) != 0 for test in pairs[::2]], [numbers(value) for value in pairs[1::2]]
    return Vector(np.select(tests, values, numbers(otherwise)))


@function("stata.missing")
def missing(*values: Value) -> Vector:
    return logical(reduce(np.logical_or, map(_is_missing, values)))


@function("stata.or_zero")
def or_zero(x: Value) -> Vector:
    return Vector(np.nan_to_num(numbers(x)))


@function("stata.cond")
def cond(test: Value, yes: Value, no: Value, if_missing: Value | None = None) -> Value:
    is_met = numbers(test) != 0
    if isinstance(yes, Factor) and isinstance(no, Factor) and if_missing is None:
        first, second = _texts(yes), _texts(no)
        return text_of(
            first + second, np.where(is_met, yes.codes % len(first), no.codes % len(second) + len(first))
        )
    chosen = np.where(is_met, numbers(yes), numbers(no))
    return Vector(chosen if if_missing is None else np.where(test.missing(), numbers(if_missing), chosen))


@function("stata.inrange")
def inrange(x: Value, low: Value, high: Value) -> Vector:
    """A missing bound is no bound, and a missing number is in no range."""
    value, least, most = _ranks(x, low, high)
    return logical(np.isfinite(value) & ((value >= least) | np.isinf(least)) & (value <= most))


@function("stata.round")
def rounded(x: Value, unit: Value | None = None) -> Vector:
    """Halves go up."""
    size = np.ones(1) if unit is None else numbers(unit)
    return _finite(np.where(size == 0, numbers(x), np.floor(numbers(x) / size + 0.5) * size))


@function("stata.mod")
def modulus(x: Value, y: Value) -> Vector:
    return _finite(
        np.where(numbers(y) > 0, numbers(x) - numbers(y) * np.floor(numbers(x) / numbers(y)), np.nan)
    )


@function("stata.min")
def least(*values: Value) -> Vector:
    return Vector(reduce(np.fmin, map(numbers, values)))


@function("stata.max")
def greatest(*values: Value) -> Vector:
    return Vector(reduce(np.fmax, map(numbers, values)))


# Text.


def _each_text(x: Value, change: Callable[[str], str]) -> Factor:
    texts = [change(text) for text in _texts(x)]
    assert isinstance(x, Factor)
    return text_of(texts, x.codes % len(texts))


def _of_each_text(x: Value, measure: Callable[[str], float]) -> Vector:
    measures = np.array([measure(text) for text in _texts(x)], float)
    assert isinstance(x, Factor)
    return Vector(measures[x.codes])


def _changed(change: Callable[[str], str], x: Value) -> Factor:
    return _each_text(x, change)


for _name, _method in {
    "trim": "strip",
    "ltrim": "lstrip",
    "rtrim": "rstrip",
    "lower": "",
    "upper": "",
}.items():
    function(f"stata.{_name}")(partial(_changed, getattr(str, _method or _name)))


def _count(value: Value, name: str) -> int | None:
    """A missing count means all."""
    return None if len(value) == 1 and value.missing().all() else int(scalar(value, name))


@function("stata.substr")
def substring(x: Value, start: Value, length: Value) -> Factor:
    first, size = int(scalar(start, "start")), _count(length, "length")

    def cut(text: str) -> str:
        place = first - 1 if first > 0 else len(text) + first
        return text[place:][: None if size is None else max(size, 0)] if place >= 0 else ""

    return _each_text(x, cut)


@function("stata.subinstr")
def substituted(x: Value, old: Value, new: Value, count: Value) -> Factor:
    before, after, times = string(old, "old"), string(new, "new"), _count(count, "count")
    if max(map(len, _texts(x))) * len(after) > 100 * MAX_PASTED:
        raise EvaluationError(f"it may make text of more than {100 * MAX_PASTED:,} characters.")
    return _each_text(
        x, lambda text: text.replace(before, after, -1 if times is None else times) if before else text
    )


@function("stata.word")
def word(x: Value, place: Value) -> Factor:
    k = int(scalar(place, "place"))
    return _each_text(
        x, lambda text: "".join(text.split()[k - (k > 0) :][:1]) if abs(k) <= len(text.split()) else ""
    )


@function("stata.strpos")
def position(x: Value, part: Value) -> Vector:
    wanted = string(part, "part")
    return _of_each_text(x, lambda text: text.find(wanted) + 1)


@function("stata.strmatch")
def matches(x: Value, pattern: Value) -> Vector:
    wildcards = string(pattern, "pattern").replace("[", "[[]")
    return _of_each_text(x, lambda text: fnmatch.fnmatchcase(text, wildcards))


@function("stata.string")
def as_string(x: Value) -> Value:
    if isinstance(x, Factor):
        return x
    distinct, codes = np.unique(numbers(x), return_inverse=True)
    if any(value % 1 or abs(value) >= 1e7 for value in distinct[~np.isnan(distinct)].tolist()):
        raise EvaluationError("the text of fractions and of long numbers depends on Stata's formats.")
    return text_of([number_text(value) for value in distinct.tolist()], codes)


@function("stata.destring", "summary")
def destring(x: Value, ignored: Value, force: Value) -> Value:
    """Unless it is forced, text stays as it is if any of it is no number."""
    if not isinstance(x, Factor):
        return x
    removed = dict.fromkeys(map(ord, string(ignored, "ignore")))
    texts = _each_text(x, lambda text: re.sub(r"^\.$", "", text.translate(removed).strip()))
    values = Vector(texts.spread(read_numbers(texts.levels)))
    return values if scalar(force, "force") or (values.missing() == _is_missing(texts)).all() else x


@function("stata.match")
def coded(x: Value, *pairs: Value) -> Vector:
    """Each text's number, from pairs of a text and its number."""
    codes = {
        string(text, "text"): scalar(code, "code") for text, code in zip(pairs[::2], pairs[1::2], strict=True)
    }
    return _of_each_text(x, lambda text: codes.get(text, np.nan))


@function("stata.label")
def labelled(x: Value, *pairs: Value) -> Factor:
    """Each number's text, from the same pairs."""
    texts = {
        scalar(code, "code"): string(text, "text") for text, code in zip(pairs[::2], pairs[1::2], strict=True)
    }
    distinct, codes = np.unique(numbers(x), return_inverse=True)
    return text_of([texts.get(value, "") for value in distinct.tolist()], codes)


# Dates, which count days, months or quarters from 1960.


def _in_unit(counts: Floats, unit: str, wanted: str) -> Floats:
    """Days as months, or months as their first days."""
    origin = np.datetime64(f"{_EPOCH}-01-01")
    moments = origin.astype(f"datetime64[{unit}]") + np.floor(np.nan_to_num(counts)).astype(np.int64)
    converted = moments.astype(f"datetime64[{wanted}]") - origin.astype(f"datetime64[{wanted}]")
    return np.where(np.isnan(counts), np.nan, converted.astype(float))


def _months(days: Floats) -> Floats:
    return _in_unit(days, "D", "M")


def _first_day(months: Floats) -> Floats:
    return _in_unit(months, "M", "D")


def _of_date(convert: Callable[[Floats], Floats], x: Value) -> Vector:
    return Vector(convert(numbers(x)))


_OF_DATES: dict[str, Callable[[Floats], Floats]] = {
    "year": lambda days: _months(days) // 12 + _EPOCH,
    "yofd": lambda days: _months(days) // 12 + _EPOCH,
    "quarter": lambda days: _months(days) % 12 // 3 + 1,
    "month": lambda days: _months(days) % 12 + 1,
    "day": lambda days: np.floor(days) - _first_day(_months(days)) + 1,
    "dow": lambda days: (np.floor(days) + 5) % 7,
    "mofd": _months,
    "qofd": lambda days: _months(days) // 3,
    "dofm": _first_day,
    "dofq": lambda quarters: _first_day(3 * quarters),
}
for _name, _convert in _OF_DATES.items():
    function(f"stata.{_name}")(partial(_of_date, _convert))


def _period(per_year: int, year: Value, part: Value) -> Vector:
    is_valid = (numbers(part) >= 1) & (numbers(part) <= per_year)
    return Vector(np.where(is_valid, (numbers(year) - _EPOCH) * per_year + numbers(part) - 1, np.nan))


function("stata.ym")(partial(_period, 12))
function("stata.yq")(partial(_period, 4))


@function("stata.mdy")
def date_of(month: Value, day: Value, year: Value) -> Vector:
    months = _period(12, year, month).values
    days = _first_day(months) + numbers(day) - 1
    return Vector(np.where(_months(days) == months, days, np.nan))


@function("stata.date_literal")
def date_literal(unit: Value, text: Value) -> Vector:
    """``td(01jan2020)``, ``tm(2020m1)`` and their like."""
    kind, written = string(unit, "unit"), string(text, "date")
    if kind in _PERIODS and (found := re.fullmatch(r"(\d{4})\D(\d\d?)", written)):
        return _period(_PERIODS[kind], constant(int(found[1])), constant(int(found[2])))
    try:
        return constant(
            (datetime.strptime(re.sub(r"\W", "", written), "%d%b%Y") - datetime(_EPOCH, 1, 1)).days
        )
    except ValueError:
        raise EvaluationError(f"{written!r} is not a date such as 31dec2024.") from None


# Across rows.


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
    source = np.maximum.accumulate(np.where(numbers(replaced) != 0, -1, np.arange(len(x))))
    if isinstance(x, Factor):
        return text_of(_texts(x), np.append(x.codes, -1)[source] % len(_texts(x)))
    return x.take_or_missing(source)


@function("stata.group", "summary")
def group(counted: Value, *keys: Value) -> Vector:
    """From 1, in the order of the keys, among the rows that are counted."""
    codes = _groups(keys)
    is_counted = np.broadcast_to(numbers(counted) != 0, codes.shape)
    return Vector(np.where(is_counted, np.searchsorted(np.unique(codes[is_counted]), codes) + 1, np.nan))


@function("stata.first", "summary")
def is_first(x: Value) -> Vector:
    """Whether no earlier row has this value, which is not missing."""
    return logical(~pd.Series(numbers(x)).duplicated().to_numpy() & ~x.missing())


@function("stata.tied", "summary")
def has_ties(*keys: Value) -> Vector:
    codes = _groups(keys)
    return constant(codes.max(initial=-1) + 1 < len(codes))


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


@function("stata.coefficients", "summary")
def coefficients(
    sample: Value, weights: Value, has_constant: Value, effects: Value, *columns: Value
) -> Vector:
    """The slopes, then the constant. The columns are y, so many ``effects`` to absorb, and those of X."""
    rows, count = np.flatnonzero(numbers(sample)), int(scalar(effects, "effects"))
    response, *others = (column.take(rows) for column in columns)
    absorbed = tuple(_groups([column]) for column in others[:count])
    y, X = numbers(response), _matrix([response, *others[count:]])[:, 1:]
    ones = np.ones((len(y), int(bool(scalar(has_constant, "constant")) and not absorbed)))
    w = np.broadcast_to(numbers(weights), len(sample))[rows]
    slopes = Statistics.of(Rows(np.hstack([ones, X]), y, w, absorbed=absorbed)).estimate[ones.shape[1] :]
    intercept = np.average(y - X @ np.nan_to_num(slopes), weights=w)
    return Vector(np.append(slopes, intercept * scalar(has_constant, "constant")))


@function("stata.identified", "summary")
def identified(estimates: Value, place: Value) -> Vector:
    if estimates.missing().any():
        raise EvaluationError("its model has collinear columns, and Stata may have omitted others.")
    return constant(numbers(estimates)[int(scalar(place, "place"))])


@function("stata.prediction", "summary")
def prediction(estimates: Value, row: Value, *columns: Value) -> Vector:
    *slopes, intercept = np.nan_to_num(numbers(estimates))
    return Vector(_matrix([row, *columns])[:, 1:] @ np.array(slopes) + intercept)
