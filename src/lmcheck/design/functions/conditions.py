"""Functions that test each row, or choose between values for it."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.conversions import unclass
from lmcheck.design.functions.registry import function
from lmcheck.design.labels import as_text
from lmcheck.design.memory import Whole
from lmcheck.design.operators import binary
from lmcheck.design.settings import flag
from lmcheck.design.values import (
    Factor,
    Kind,
    Value,
    Vector,
    check_lengths,
    common_kind,
    constant,
    joined,
    logical,
    numbers,
    one_column,
    text_of,
)


@function("xor")
def xor(x: Value, y: Value) -> Vector:
    check_lengths(x, y)
    return logical((numbers(x) != 0) != (numbers(y) != 0), x.missing() | y.missing())


def _parallel(sign: str) -> Callable[..., Vector]:
    def body(*values: Value, na_rm: Value | None = None) -> Vector:
        check_lengths(*values)
        vectors, skip = [one_column(value) for value in values], flag(na_rm, "na.rm")
        kind = common_kind(vectors)

        def better(a: Vector, b: Vector) -> Vector:
            takes_a = (numbers(binary(sign, a, b)) == 1) | (b.missing() if skip else a.missing())
            return _either(takes_a.astype(float), a, b, "integer" if kind == "logical" else kind)

        return reduce(better, vectors)

    return body


function("pmin np.minimum")(_parallel("<"))
function("pmax np.maximum")(_parallel(">"))


def _either(condition: Floats, yes: Vector, no: Vector, kind: Kind) -> Vector:
    if not (yes.ticks or no.ticks):
        values = np.where(condition != 0, numbers(yes), numbers(no))
        return Vector(np.where(np.isnan(condition), np.nan, values), kind)
    rows = np.where(condition != 0, np.arange(len(yes)), len(yes) + np.arange(len(no)))
    return joined([yes, no], kind).take_or_missing(np.where(np.isnan(condition), -1, rows))


@function("ifelse")
def ifelse(whole: Whole, test: Value, yes: Value, no: Value) -> Value:
    """R's takes a factor's codes, not its labels, and a date's number."""
    if len(test) == 1 and not test.per_row and (yes.per_row or no.per_row):
        raise EvaluationError("the test has one value, so R would take only the first row's. Test each row.")
    check_lengths(test, yes, no)
    yes, no = unclass(yes), unclass(no)
    if isinstance(yes, Factor) != isinstance(no, Factor):  # text that no row takes leaves the numbers numbers
        takes_text = np.abs(numbers(test)) > 0 if isinstance(yes, Factor) else numbers(test) == 0
        if not whole.pool(lambda: bool(takes_text.any()), any):
            yes, no = (constant(np.nan, "logical") if isinstance(x, Factor) else x for x in (yes, no))
    return where(test, yes, no)


@function("if_else")
def if_else(condition: Value, true: Value, false: Value) -> Value:
    if any(isinstance(value, Factor) and not value.text for value in (true, false)):
        raise EvaluationError("a factor cannot be chosen from. Wrap it in as.character().")
    return where(condition, true, false)


@function("np.where")
def where(test: Value, yes: Value, no: Value) -> Value:
    check_lengths(test, yes, no)
    condition = numbers(test)
    if isinstance(yes, Vector) and isinstance(no, Vector):
        return _either(condition, yes, no, common_kind([yes, no]))
    a, b = as_text(yes), as_text(no)
    codes = np.where(condition != 0, a.codes, np.where(b.codes < 0, -1, b.codes + len(a.levels)))
    return text_of(a.levels + b.levels, np.where(np.isnan(condition), -1, codes))


@function("is.na np.isnan pd.isna pd.isnull")
def is_na(x: Value) -> Vector:
    return logical((one_column(x) if isinstance(x, Vector) else x).missing())


@function("complete.cases pd.notna pd.notnull")
def complete_cases(*values: Value) -> Vector:
    check_lengths(*values)
    return logical(~reduce(np.logical_or, (value.missing() for value in values)))


@function("is.finite np.isfinite")
def is_finite(x: Value) -> Vector:
    return logical(np.isfinite(numbers(x)))
