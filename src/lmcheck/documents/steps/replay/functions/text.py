"""Functions that clean text. Each works on the distinct labels, not row by row."""

import re
from collections.abc import Callable

from lmcheck.datafiles.names import dotted
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.conversions import as_numeric
from lmcheck.design.functions.patterns import compiled_for, grepl
from lmcheck.design.functions.text import mapped
from lmcheck.design.labels import as_text
from lmcheck.design.limits import MAX_PASTED
from lmcheck.design.settings import string, whole_number
from lmcheck.design.values import Factor, Value, Vector, logical, numbers, text_of
from lmcheck.documents.steps.replay.functions.registry import function


def _substituting(count: int) -> Callable[..., Factor]:
    def body(
        pattern: Value,
        replacement: Value,
        x: Value,
        ignore_case: Value | None = None,
        perl: Value | None = None,
        fixed: Value | None = None,
    ) -> Factor:
        text, new = as_text(x), string(replacement, "replacement")
        compiled = compiled_for(text.levels, pattern, ignore_case, perl, fixed)
        if re.search(r"\\(?![1-9])", new) or compiled.fullmatch(""):
            raise EvaluationError("its pattern may match nothing, or its replacement has an escape.")
        if max(map(len, text.levels), default=0) * max(len(new), 1) > 50 * MAX_PASTED:
            raise EvaluationError("it may make labels that are too long.")
        try:
            return mapped(text, lambda label: compiled.sub(new, label, count=count))
        except re.error:
            raise EvaluationError("its replacement names a group that the pattern lacks.") from None

    return body


function("sub")(_substituting(1))
function("gsub")(_substituting(0))


@function("str_detect")
def detect(string: Value, pattern: Value) -> Vector:
    return logical(numbers(grepl(pattern, string)) == 1, string.missing())


@function("trimws str_trim")
def trimmed(x: Value) -> Factor:
    return mapped(x, lambda label: label.strip(" \t\r\n"))


def _testing(test: Callable[[str, str], bool]) -> Callable[[Value, Value], Vector]:
    def body(x: Value, part: Value) -> Vector:
        text, wanted = as_text(x), string(part, "the prefix or suffix")
        return Vector(text.spread([test(label, wanted) for label in text.levels]), "logical")

    return body


function("startsWith")(_testing(str.startswith))
function("endsWith")(_testing(str.endswith))


@function("str_sub substring")
def substring(string: Value, start: Value | None = None, end: Value | None = None) -> Factor:
    """A negative place counts from the end."""
    first = whole_number(start, "start", 1, lowest=-(2**31), highest=2**31)
    last = whole_number(end, "end", -1, lowest=-(2**31), highest=2**31)
    part = slice(first - (first > 0), last if last >= 0 else last + 1 or None)
    return mapped(string, lambda label: label[part])


@function("parse_number")
def parse_number(x: Value) -> Vector:
    def number(label: str) -> str:
        found = re.search(r"-?(?:\d[\d,]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", label)
        return found[0].replace(",", "") if found else ""

    return as_numeric(mapped(x, number))


@function("make.names")
def syntactic_names(names: Value) -> Factor:
    return mapped(names, dotted)


@function("str_extract")
def extract(string: Value, pattern: Value) -> Factor:
    text = as_text(string)
    found = map(compiled_for(text.levels, pattern, None, None, None).search, text.levels)
    return text_of([each[0] if each else None for each in found], text.codes)
