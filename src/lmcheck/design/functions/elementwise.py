"""Functions of each row by itself."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lmcheck.core.design import MAX_COLUMNS, Floats
from lmcheck.design.contrasts import numbered
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.registry import function
from lmcheck.design.functions.summaries import extremes
from lmcheck.design.memory import Whole
from lmcheck.design.operators import arithmetic, binary
from lmcheck.design.settings import flag, scalar
from lmcheck.design.values import NULL, Value, Vector, check_lengths, numbers, numeric, one_column

_MATHEMATICS: dict[str, Callable[[Floats], Floats]] = {
    **{
        f"{name} np.{name}": getattr(np, name)
        for name in ("log2", "log10", "log1p", "exp", "expm1", "sqrt", "sign")
    },
    **{f"{name} np.{name}": getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{
        f"a{name} np.arc{name}": getattr(np, f"arc{name}")
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    },
    **{f"np.{name}": getattr(np, name) for name in ("square", "cbrt", "exp2", "radians", "deg2rad")},
    "qlogis": lambda p: np.log(p / (1 - p)),
    "plogis": lambda x: 1 / (1 + np.exp(-x)),
}


def _apply(operation: Callable[[Floats], Floats]) -> Callable[[Value], Vector]:
    def body(x: Value) -> Vector:
        vector = numeric(x)
        return Vector(operation(np.ascontiguousarray(vector.values)), suffixes=vector.suffixes)

    return body


for _names, _operation in _MATHEMATICS.items():
    function(_names)(_apply(_operation))
function("np.power pow")(partial(binary, "^"))


@function("abs np.abs np.absolute np.fabs")
def absolute(x: Value) -> Vector:
    vector = numeric(x)
    return arithmetic("*", vector, Vector(np.where(np.signbit(vector.values), -1.0, 1.0), "integer"))


@function("I offset identity np.asarray np.array")
def identity(x: Value) -> Value:
    return x


@function("log np.log logb")
def log(x: Value, base: Value | None = None) -> Vector:
    if base is None:
        return _apply(np.log)(x)
    radix = scalar(base, "base")
    return _apply({2.0: np.log2, 10.0: np.log10}.get(radix) or (lambda v: np.log(v) / np.log(radix)))(x)


@function("atan2 np.arctan2")
def atan2(y: Value, x: Value) -> Vector:
    check_lengths(y, x)
    return Vector(np.arctan2(numbers(y), numbers(x)))


@function("logit")
def logit(whole: Whole, p: Value, percents: Value | None = None, adjust: Value | None = None) -> Vector:
    """car's: numbers above 1 are percentages, and a 0 or a 1 squeezes them all into 0.025 to 0.975."""
    lowest, highest = extremes(whole, one_column(p).present()).values
    full = 100 if flag(percents, "percents", default=highest > 1) else 1
    if lowest < 0 or highest > full:
        raise EvaluationError(f"the values must be from 0 to {full}.")
    margin = scalar(adjust, "adjust", 0.025 if lowest == 0 or highest == full else 0)
    shares = margin + (1 - 2 * margin) * (numbers(p) / full)
    return Vector(np.log(shares / (1 - shares)))


@function("qnorm")
def qnorm(p: Value) -> Vector:
    from scipy.special import ndtri

    return Vector(ndtri(numbers(p)))


@function("pnorm")
def pnorm(q: Value) -> Vector:
    from scipy.special import ndtr

    return Vector(ndtr(numbers(q)))


def _across(operation: Callable[..., Floats], skipping: Callable[..., Floats]) -> Callable[..., Vector]:
    def body(x: Value, na_rm: Value | None = None) -> Vector:
        values = numeric(x).values
        if values.ndim != 2:
            raise EvaluationError("it needs several columns, as in cbind(a, b).")
        return Vector((skipping if flag(na_rm, "na.rm") else operation)(values, axis=1))

    return body


function("rowSums")(_across(np.sum, np.nansum))
function("rowMeans")(_across(np.mean, lambda v, axis: np.nansum(v, axis) / (~np.isnan(v)).sum(axis)))


@function("cbind", lacks="deparse.level stringsAsFactors")
def cbind(*values: Value) -> Vector:
    """The evaluator has given each plain vector its name, as its one suffix."""
    vectors = [numeric(value) for value in values if value is not NULL]
    check_lengths(*vectors)
    if len(vectors) == 1 and vectors[0].kind == "logical":  # which R codes as a factor
        return one_column(vectors[0])
    length = next((len(vector) for vector in vectors if len(vector) != 1), 1)
    blocks = [v.values if v.values.ndim == 2 else np.broadcast_to(v.values, length)[:, None] for v in vectors]
    suffixes = tuple(suffix for vector in vectors for suffix in vector.suffixes or ("",))
    if len(suffixes) > MAX_COLUMNS:
        raise EvaluationError(f"it has more than {MAX_COLUMNS:,} columns.")
    return Vector(np.hstack(blocks), suffixes=suffixes if any(suffixes) else numbered(len(suffixes)))
