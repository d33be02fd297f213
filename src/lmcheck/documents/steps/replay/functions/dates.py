"""Functions that read dates, and take them apart."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.conversions import as_date
from lmcheck.design.labels import as_text
from lmcheck.design.settings import string
from lmcheck.design.values import MOMENTS, SECONDS_A_DAY, Factor, Value, Vector, numbers, text_of
from lmcheck.documents.steps.replay.functions.registry import function


@function("as.Date")
def read_dates(x: Value, format: Value | None = None) -> Vector:
    if isinstance(x, Vector) and x.kind in MOMENTS:
        return as_date(x)
    if format is None:
        return as_date(as_text(x))
    text = as_text(x)
    days = pd.to_datetime(list(text.levels), format=string(format, "format"), errors="coerce")
    if (days.isna() & (np.array(text.levels) != "")).any() or (
        days.dropna() != days.dropna().normalize()
    ).any():
        raise EvaluationError("not all of its text is a date of that format.")
    return Vector(text.spread((days - pd.Timestamp(0)) / pd.Timedelta(days=1)), "date")


def _in_order(order: str) -> Callable[[Value], Vector]:
    """As lubridate reads three numbers, whatever stands between them. The year must have four digits."""

    def iso(label: str) -> str:
        packed = re.fullmatch("".join(r"(\d{4})" if part == "y" else r"(\d\d)" for part in order), label)
        found = packed or re.fullmatch(r"\s*(\d+)\D(\d+)\D(\d+)\s*", label)
        if not found or len((parts := dict(zip(order, found.groups(), strict=True)))["y"]) != 4:
            raise EvaluationError("not all of its text is a date of three numbers.")
        return f"{parts['y']}-{parts['m']:0>2}-{parts['d']:0>2}"

    def body(x: Value) -> Vector:
        if isinstance(x, Vector) and x.kind in MOMENTS:
            return as_date(x)
        text = as_text(x)
        return as_date(text_of([iso(label) if label else None for label in text.levels], text.codes))

    return body


for _order in ("ymd", "mdy", "dmy"):
    function(_order)(_in_order(_order))


@function("make_date")
def make_date(year: Value, month: Value | None = None, day: Value | None = None) -> Vector:
    parts = np.broadcast_arrays(*(1.0 if each is None else numbers(each) for each in (year, month, day)))
    days = pd.to_datetime(dict(zip(("year", "month", "day"), parts, strict=True)), errors="coerce")
    return Vector(np.array((days - pd.Timestamp(0)) / pd.Timedelta(days=1), float), "date")


@function("wday")
def day_of_week(x: Value) -> Vector:
    """From 1 for Sunday."""
    return Vector((np.array(_stamps(x).day_of_week, float) + 1) % 7 + 1, "integer")


def _stamps(x: Value) -> pd.DatetimeIndex:
    moments = x if isinstance(x, Vector) and x.kind in MOMENTS else read_dates(x)
    return pd.to_datetime(numbers(moments) * (SECONDS_A_DAY if moments.kind == "date" else 1), unit="s")


def _part(name: str) -> Callable[[Value], Vector]:
    return lambda x: Vector(np.array(getattr(_stamps(x), name), float), "integer")


for _names, _attribute in {
    "year": "",
    "quarter": "",
    "month": "",
    "day mday": "day",
    "yday": "day_of_year",
}.items():
    function(_names)(_part(_attribute or _names))


@function("format")
def formatted(x: Value, format: Value) -> Factor:
    """Only with the codes that are numbers, which no locale changes."""
    pattern = string(format, "format")
    if isinstance(x, Factor) or set(pattern) - set("%Yymdj-/"):
        raise EvaluationError("only the numbers of a date can be formatted.")
    return text_of([None if pd.isna(label) else label for label in _stamps(x).strftime(pattern)])
