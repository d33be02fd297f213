"""pandas reads a file's floats in single precision, and computes with them so. The steps use doubles."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from lmcheck.claims.claimed import Claimed
from lmcheck.design.values import Vector
from lmcheck.documents.steps.replay.states import Lazy, SpoiledError
from lmcheck.documents.steps.steps import Assign, Load
from lmcheck.reconciler.matching import Match

_NEAR = 1e-4  # relative: more than single precision moves an estimate, and less than a slip does
_DOUBT = (
    "Its numbers differ slightly, and pandas may have worked out its columns in single precision. Give the "
    "data as they were when the model was fitted, or convert them with astype(float) and fit again."
)


def why_rounded(history: Sequence[Lazy[object]], claimed: Claimed, matched: Match) -> str:
    """Empty unless the model's columns were computed from singles, and its estimates are all but right."""
    if not any(_is_single(each) for each in history if _is_typed_load(each)):
        return ""
    is_computed = any(_is_single(each) is False for each in history if isinstance(each.step, Assign))
    if not (is_computed or "(" in (claimed.specification.formula or "")):
        return ""
    ours = matched.refit.statistics.estimate
    is_near = all(
        stated.low - _NEAR * abs(value) <= ours[column] <= stated.high + _NEAR * abs(value)
        for row, (value, stated) in claimed.per_term("estimate").items()
        if (column := matched.positions[row]) is not None
    )
    return _DOUBT if is_near else ""


def _is_typed_load(column: Lazy[object]) -> bool:
    step = column.step
    return (
        isinstance(step, Load) and step.shown and step.language == "Python" and "naming" not in step.options
    )


def _is_single(column: Lazy[object]) -> bool | None:
    """By its digits, since files are read into doubles. None if it holds no doubles."""
    with suppress(SpoiledError), np.errstate(over="ignore"):
        if isinstance(value := column.get(), Vector) and value.kind == "double":
            return np.array_equal(value.values.astype(np.float32), value.values, equal_nan=True)
    return None
