"""Functions of text. Each works on the distinct labels, not row by row."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.registry import function
from lmcheck.design.labels import as_text
from lmcheck.design.limits import MAX_PASTED
from lmcheck.design.settings import string, whole_number
from lmcheck.design.values import Factor, Value, Vector, check_lengths, check_level_count, text_of


def mapped(x: Value, change: Callable[[str], str]) -> Factor:
    text = as_text(x)
    return text_of([change(level) for level in text.levels], text.codes)


def _by_letter(change: Callable[[str], str], label: str) -> str:
    """As in R, one letter never becomes two, as ß would."""
    return "".join(changed if len(changed := change(letter)) == 1 else letter for letter in label)


@function("tolower")
def tolower(x: Value) -> Factor:
    return mapped(x, partial(_by_letter, str.lower))


@function("toupper")
def toupper(x: Value) -> Factor:
    return mapped(x, partial(_by_letter, str.upper))


@function("substr")
def substr(x: Value, start: Value, stop: Value) -> Factor:
    first = whole_number(start, "start", 1, lowest=0, highest=2**31)
    last = whole_number(stop, "stop", 1, lowest=0, highest=2**31)
    return mapped(x, lambda label: label[max(first - 1, 0) : last])


@function("nchar")
def nchar(x: Value) -> Vector:
    text = as_text(x)
    return Vector(text.spread([len(level) for level in text.levels]), "integer")


@function("paste", lacks="collapse recycle0")
def paste(*values: Value, sep: Value | None = None) -> Factor:
    """As in R, a missing value is written NA."""
    check_lengths(*values)
    separator = string(sep, "sep", " ")

    def pasted(left: Factor, right: Factor) -> Factor:
        heads, tails = ("NA", *left.levels), ("NA", *right.levels)
        if max(map(len, heads)) + len(separator) + max(map(len, tails)) > MAX_PASTED:
            raise EvaluationError(f"it makes labels of more than {MAX_PASTED:,} characters.")
        pairs, codes = np.unique((left.codes + 1) * len(tails) + right.codes + 1, return_inverse=True)
        check_level_count(len(pairs))
        return text_of([heads[k // len(tails)] + separator + tails[k % len(tails)] for k in pairs], codes)

    first, *others = map(as_text, values)
    return reduce(pasted, others, text_of(["NA", *first.levels], first.codes + 1))


@function("paste0", lacks="collapse recycle0")
def paste0(*values: Value) -> Factor:
    return paste(*values, sep=text_of([""]))
