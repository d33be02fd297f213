"""R's operators. Arithmetic is in doubles, or exact where a value has ticks. Missing stays missing."""

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.core.design import Floats
from lmcheck.design.collation import r_sorted
from lmcheck.design.faults import EvaluationError
from lmcheck.design.labels import as_text
from lmcheck.design.limits import MAX_SEQUENCE
from lmcheck.design.memory import Whole
from lmcheck.design.settings import scalar
from lmcheck.design.ticks import LONGEST, Ticks, calculate
from lmcheck.design.times import read_times
from lmcheck.design.values import (
    DURATIONS,
    MOMENTS,
    SECONDS_A_DAY,
    Factor,
    Kind,
    Value,
    Vector,
    check_lengths,
    constant,
    joined,
    logical,
    numbers,
    numeric,
)


def _power(base: Floats, exponent: Floats) -> Floats:
    return base * base if exponent.shape == (1,) and exponent[0] == 2 else np.power(base, exponent)


_ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": _power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_WHOLE = ("integer", "logical")
_ISO_DAY = re.compile(r"\s*\d{4}([-/])\d\d?\1\d\d?(?!\d)")


def unary(sign: str, operand: Value) -> Vector:
    vector = numeric(operand)
    if sign in ("!", "~"):  # pandas writes "not" as ~
        return logical(numbers(vector) == 0, vector.missing())
    return arithmetic("*", vector, constant(-1 if sign == "-" else 1, "integer"))


def binary(sign: str, left: Value, right: Value) -> Value:
    if sign == "%in%":
        return member(left, right)
    if sign == ":":
        return sequence(scalar(left, "the start of a:b"), scalar(right, "the end of a:b"))
    check_lengths(left, right)
    if sign in _ARITHMETIC:
        return arithmetic(sign, numeric(left), numeric(right))
    if sign in _COMPARISONS:
        a, b = _comparable(left, right, ordering=sign not in ("==", "!="))
        return logical(_COMPARISONS[sign](a, b), np.isnan(a) | np.isnan(b))
    if sign not in ("&", "|"):
        raise EvaluationError(
            f"`{sign}` cannot be used here." + (f" Write `{sign[0]}`." if sign != "~" else "")
        )
    a, b = numbers(left), numbers(right)
    decided = (a == 0) | (b == 0) if sign == "&" else (np.abs(a) > 0) | (np.abs(b) > 0)
    return logical(decided == (sign == "|"), ~decided & (np.isnan(a) | np.isnan(b)))


def sequence(start: float, end: float, step: float = 0.0) -> Vector:
    step = step or (1.0 if end >= start else -1.0)
    steps = (end - start) / step + 1e-10
    if not 0 <= steps < MAX_SEQUENCE:
        raise EvaluationError(f"a sequence must have from 1 to {MAX_SEQUENCE:,} values.")
    values = (np.minimum if step > 0 else np.maximum)(start + np.arange(int(steps) + 1) * step, end)
    return Vector(values, "integer" if start.is_integer() and abs(step) == 1 else "double")


def member(value: Value, choices: Value) -> Vector:
    if choices.per_row:
        raise EvaluationError("the right side of %in% must list values, as in c(1, 2).")
    value, choices = (as_text(one) if isinstance(one, Factor) else one for one in (value, choices))
    a, b = _comparable(value, choices, ordering=False)
    return logical(np.isin(a, b) | (np.isnan(a) & np.isnan(b).any()))


def read_moments(text: Factor, kind: Kind) -> Vector:
    """ISO dates or times. As in R, whatever follows a date is ignored."""
    text = as_text(text)
    days = [match[0] if (match := _ISO_DAY.match(label)) else "" for label in text.levels]
    labels = days if kind == "date" else [day and label for day, label in zip(days, text.levels, strict=True)]
    stamps = pd.to_datetime(labels, format="ISO8601", errors="coerce", utc=True)
    if stamps.hasnans:
        raise EvaluationError(f"{text.levels[stamps.isna().argmax()]!r} is not a date such as 2024-12-31.")
    if kind == "date":
        return Vector(text.spread([stamp.timestamp() // SECONDS_A_DAY for stamp in stamps]), kind)
    return read_times(pd.Series(stamps)).take_or_missing(text.codes)


def in_unit(vector: Vector, kind: Kind) -> Vector:
    """A moment or a duration, counted in the unit of another kind."""
    seconds = MOMENTS | DURATIONS
    ratio, plain = Fraction(seconds[vector.kind], seconds[kind]), replace(vector, kind="double")
    sign, factor = ("*", ratio) if ratio >= 1 else ("/", 1 / ratio)
    return replace(arithmetic(sign, plain, constant(int(factor))), kind=kind, per_row=vector.per_row)


def subtract(whole: Whole, left: Vector, right: Vector) -> Vector:
    """As in R, times differ in the largest unit, up to days, that their shortest difference reaches."""
    check_lengths(left, right)
    result = arithmetic("-", left, right)
    if not (left.kind in MOMENTS and right.kind in MOMENTS and result.kind == "seconds"):
        return result
    own = float(np.fmin.reduce(np.abs(result.values), initial=np.inf))
    shortest = whole.pool(lambda: own, lambda parts: min(parts))
    return in_unit(result, next((unit for unit, size in DURATIONS.items() if size <= shortest), "seconds"))


def _in_one_unit(left: Vector, right: Vector) -> tuple[Vector, Vector]:
    """Where two units of time meet, both in seconds."""
    seconds = MOMENTS | DURATIONS
    if len({seconds[vector.kind] for vector in (left, right) if vector.kind in seconds}) < 2:
        return left, right
    a, b = (in_unit(vector, "time" if vector.kind in MOMENTS else "seconds") for vector in (left, right))
    return a, b


def arithmetic(sign: str, left: Vector, right: Vector) -> Vector:
    left, right = _in_one_unit(left, right)
    a, b = left.values, right.values
    if a.ndim != b.ndim:
        a, b = (values if values.ndim == 2 else values[:, None] for values in (a, b))
    elif a.shape[1:] != b.shape[1:]:
        raise EvaluationError("it combines matrices of different widths.")
    result = Vector(
        _ARITHMETIC[sign](a, b), _kind(sign, left.kind, right.kind), left.suffixes or right.suffixes
    )
    if (left.ticks or right.ticks) and a.ndim == 1 and (x := _ticks(left)) and (y := _ticks(right)):
        result.ticks = calculate(sign, x, y)
    if result.ticks:
        is_exact = np.isfinite(a) & np.isfinite(b) & np.isfinite(result.values)
        result.values = np.where(is_exact, result.ticks.doubles(), result.values)
        if (np.isfinite(result.values) & ~is_exact).any():  # such as x %% Inf
            result.ticks = None
    return result


def _ticks(operand: Vector) -> Ticks | None:
    if operand.ticks or len(operand) == 1:
        return operand.ticks or Ticks.of(operand.exactly())
    return Ticks.of_whole(operand.values, LONGEST)


def _kind(sign: str, left: Kind, right: Kind) -> Kind:
    if left in _WHOLE and right in _WHOLE:
        return "double" if sign in ("/", "^") else "integer"
    moments = [kind for kind in (left, right) if kind in MOMENTS]
    durations = [kind for kind in (left, right) if kind in DURATIONS]
    if sign in ("+", "-") and len(moments) == 2:
        return "days" if left == "date" else "seconds"
    if sign in ("+", "-") and moments + durations:
        return (moments + durations)[0]
    return durations[0] if len(durations) == 1 and sign in ("*", "/") else "double"


def comparable_numbers(left: Vector, right: Vector) -> tuple[Floats, Floats]:
    """Doubles that compare as the exact numbers do."""
    left, right = _in_one_unit(left, right)
    if not (left.ticks or right.ticks):
        return numbers(left), numbers(right)
    keys = joined([left, right], "double").sort_keys()
    return keys[: len(left)], keys[len(left) :]


def _comparable(left: Value, right: Value, *, ordering: bool) -> tuple[Floats, Floats]:
    """Numbers that compare as the two values do."""
    if isinstance(left, Vector) and isinstance(right, Factor):
        return _comparable(right, left, ordering=ordering)[::-1]
    if isinstance(left, Factor) and isinstance(right, Vector) and right.kind in MOMENTS:
        left = read_moments(left, right.kind)
    if isinstance(left, Vector) and isinstance(right, Vector):
        return comparable_numbers(left, right)
    a, b = (value if isinstance(value, Factor) else as_text(value) for value in (left, right))
    order = list(dict.fromkeys(a.levels + b.levels))
    if ordering:
        factors = [value for value in (left, right) if isinstance(value, Factor) and not value.text]
        if any(not factor.ordered for factor in factors):
            raise EvaluationError("the levels of a factor have no order to compare by. Use == or %in%.")
        if not factors and isinstance(right, Vector):  # R would compare the number as text: "10" < 9
            numeric(left)
        if factors and (unknown := set(order) - set(factors[0].levels)):
            raise EvaluationError(f"{min(unknown)!r} is not a level of the ordered factor.")
        order = list(factors[0].levels) if factors else r_sorted(order)
    places = {level: place for place, level in enumerate(order)}
    return a.spread([places[level] for level in a.levels]), b.spread([places[level] for level in b.levels])
