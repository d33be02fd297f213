"""Functions that round."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.registry import function
from lmcheck.design.operators import arithmetic
from lmcheck.design.settings import scalar
from lmcheck.design.values import DURATIONS, Value, Vector, constant, numbers, numeric, one_column


def _to_whole(
    operation: Callable[[Floats], Floats], downwards: Callable[[Floats], Any]
) -> Callable[..., Vector]:
    def body(x: Value) -> Vector:
        vector = numeric(x)
        kind = vector.kind if vector.kind in DURATIONS else "double"
        if vector.kind == "time":
            raise EvaluationError("times cannot be rounded. Use as.Date() or as.numeric().")
        if vector.ticks is None:
            return Vector(operation(vector.values), kind, vector.suffixes)
        signs = Vector(np.where(downwards(vector.values), 1.0, -1.0))  # to round up, round the negative down
        floors = arithmetic("%/%", arithmetic("*", vector, signs), constant(1))
        return replace(arithmetic("*", floors, signs), kind=kind)

    return body


function("floor np.floor")(_to_whole(np.floor, np.ones_like))
function("ceiling np.ceil")(_to_whole(np.ceil, np.zeros_like))
truncated = function("trunc np.trunc")(_to_whole(np.trunc, lambda values: values >= 0))


@function("round np.round")
def round_(x: Value, digits: Value | None = None) -> Vector:
    """The nearer of the two candidates as doubles, and the even one if they tie."""
    places, vector = _digits(digits, 0, -300, 300), one_column(x)
    kind = vector.kind if vector.kind in ("date", *DURATIONS) else "double"
    if vector.ticks and abs(places) < 20 and (np.abs(vector.values) * 10.0 ** max(places, 0) >= 1e15).any():
        return Vector.of([round(n, places) if isinstance(n, Fraction) else n for n in vector.exactly()], kind)
    values, scale = vector.values, 10.0**places
    below = np.floor(values * scale)
    down, up = below / scale, np.ceil(values * scale) / scale
    fall, rise = values - down, up - values
    nearer = np.where((fall < rise) | ((fall == rise) & (below % 2 == 0)), down, up)
    return Vector(np.where(np.abs(below) < 1e15, nearer, values), kind)


def _digits(value: Value | None, default: int, fewest: int, most: int) -> int:
    """R rounds the number of digits too."""
    return math.floor(min(max(scalar(value, "digits", default), fewest), most) + 0.5)


@function("signif")
def signif(x: Value, digits: Value | None = None) -> Vector:
    values, count = numbers(x), _digits(digits, 6, 1, 22)
    places = count - 1 - np.floor(np.log10(np.abs(values)))
    scale = 10.0 ** np.abs(places)
    result = np.where(places > 0, np.rint(values * scale) / scale, np.rint(values / scale) * scale)
    return Vector(np.where(np.isfinite(result), result, values))
