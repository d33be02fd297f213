"""Values as text, as R's ``as.character`` writes them."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd

from lmcheck.core.design import Codes
from lmcheck.design.deparse import number_text
from lmcheck.design.values import (
    MOMENTS,
    NA_LEVEL,
    Exact,
    Factor,
    Kind,
    Value,
    Vector,
    check_level_count,
    one_column,
    text_of,
)


def as_text(value: Value) -> Factor:
    if isinstance(value, Vector):
        codes, numbers = distinct(value)
        return text_of(number_labels(numbers, value.kind), codes)
    if NA_LEVEL in value.levels:
        return text_of([None if level == NA_LEVEL else level for level in value.levels], value.codes)
    return Factor(value.codes, value.levels, text=True)


def distinct(vector: Vector) -> tuple[Codes, list[Exact]]:
    """Each row's place among the numbers that occur, or -1; and those numbers."""
    vector = one_column(vector)
    codes, found = pd.factorize(vector.sort_keys())
    check_level_count(len(found))
    examples = np.zeros(len(found) + 1, np.intp)
    examples[codes] = np.arange(len(codes))
    return codes, vector.take(examples[:-1]).exactly()


def number_labels(numbers: list[Exact], kind: Kind) -> list[str]:
    if kind == "logical":
        return ["TRUE" if number else "FALSE" for number in numbers]
    if kind in MOMENTS:
        return [_moment_label(number, kind) for number in numbers]
    return [_number_label(number, kind) for number in numbers]


def _number_label(number: Exact, kind: Kind) -> str:
    text = number_text(float(number))
    if kind == "integer" and math.isfinite(number):  # R holds integers beyond 32 bits as doubles
        return text if 2**31 <= math.fabs(number) < 1e15 else str(int(number))
    merges = isinstance(number, Fraction) and number.denominator == 1 and Fraction(text) != number
    return str(number) if merges else text


def _moment_label(number: Exact, kind: Kind) -> str:
    if not math.fabs(number) < 2**53:
        return number_text(float(number))
    if kind == "date":
        return str(np.datetime64(int(number // 1), "D"))
    seconds, part = divmod(round(Fraction(number), 9 if isinstance(number, Fraction) else 6), 1)
    text = str(np.datetime64(int(seconds), "s")).replace("T", " ")
    return f"{text}.{int(part * 10**9):09}".rstrip("0") if part else text.removesuffix(" 00:00:00")


def with_na_named(factor: Factor) -> Factor:
    """With the level that addNA() makes written as it is in a coefficient's name."""
    if NA_LEVEL not in factor.levels:
        return factor
    name = "<NA>" if "NA" in factor.levels else "NA"
    return replace(factor, levels=tuple(name if level == NA_LEVEL else level for level in factor.levels))
