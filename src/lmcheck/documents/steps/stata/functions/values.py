"""Stata's view of a value: missing text is empty, and a missing number is above every other."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.design.faults import EvaluationError
from lmcheck.design.limits import MAX_PASTED
from lmcheck.design.values import Factor, Mask, Value, Vector, numbers, text_of
from lmcheck.documents.steps.replay.expressions import recycled
from lmcheck.documents.steps.replay.functions.registry import function
from lmcheck.documents.steps.replay.keys import Groups

MAX_TEXT = 100 * MAX_PASTED  # characters in one value
Body = TypeVar("Body", bound=Callable[..., Any])


def texts(value: Value) -> list[str]:
    """Its distinct texts, and last the empty one, which is Stata's missing text."""
    if not isinstance(value, Factor):
        raise EvaluationError("numbers stand where Stata had text.")
    return [*value.levels, ""]


def ranks(*values: Value) -> list[Floats]:
    """Numbers that compare as Stata compares the values: missing above any number, and text by its bytes."""
    if not any(isinstance(value, Factor) for value in values):
        return [np.where(value.missing(), np.inf, numbers(value)) for value in values]
    order = {text: rank for rank, text in enumerate(sorted({text for v in values for text in texts(v)}))}
    factors = (value for value in values if isinstance(value, Factor))
    return [np.array([order[text] for text in texts(value)], float)[value.codes] for value in factors]


def is_missing(value: Value) -> Mask:
    if isinstance(value, Factor):
        return np.array([not text for text in texts(value)])[value.codes]
    return value.missing()


def finite(values: Floats) -> Vector:
    return Vector(np.where(np.isfinite(values), values, np.nan))


def truth(mask: Mask) -> Vector:
    """Stata has no logical type: true is the number 1."""
    return Vector(np.asarray(mask, float))


def groups_of(values: Sequence[Value]) -> Groups:
    length = next((len(value) for value in values if len(value) != 1), 1)
    return Groups([recycled(value, length) for value in values], length)


def by_row(name: str, takes: str, gives: str) -> Callable[[Body], Body]:
    """Enter a function of plain texts and numbers, which is called once for each distinct row of them.

    ``takes`` has an s for each text and an n for each number, and ``gives`` is one of those letters.
    """

    def register(body: Body) -> Body:
        def spread(*values: Value) -> Value:
            if not takes.startswith("".join("s" if isinstance(v, Factor) else "n" for v in values)):
                raise EvaluationError("text stands where Stata had numbers, or numbers where it had text.")
            groups = groups_of(values)
            distinct = (
                _plain(recycled(value, len(groups.codes)).take(groups.first_rows)) for value in values
            )
            results = [body(*row) for row in zip(*distinct, strict=True)] if len(groups.codes) else []
            if gives == "n":
                return finite(np.array(results, float)[groups.codes])
            if max(map(len, results), default=0) > MAX_TEXT:
                raise EvaluationError(f"it makes text of more than {MAX_TEXT:,} characters.")
            return text_of(results, groups.codes)

        function(f"stata.{name}")(spread)
        return body

    return register


def _plain(value: Value) -> list[Any]:
    if isinstance(value, Factor):
        levels = texts(value)
        return [levels[code] for code in value.codes.tolist()]
    return list(numbers(value).tolist())
