"""The observations: checked once, then read in blocks so that X is never copied whole."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import MAX_COLUMNS, Codes, Design, Floats
from lmcheck.errors import InputError, NonFiniteError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

EDITED = "X has been edited since these statistics were computed. Compute them again."
CACHED_ROWS = 1 << 15  # few enough for several arrays of that length to stay in the cache
_FOLD = 32
_CACHED_ENTRIES = 1 << 16


@dataclass(frozen=True, eq=False)
class Rows:
    X: Floats
    y: Floats
    weights: Floats | None = None
    names: Sequence[str] | None = None  # of the columns, for messages
    absorbed: tuple[Codes, ...] = ()  # factors whose effects are fitted too: each row's level, from 0
    is_lent: bool = False  # whether X is the caller's, who may edit it while its results are still in use

    @classmethod
    def of(cls, design: Design) -> "Rows":
        absorbed = tuple(factor.codes for factor in design.absorbed)
        return cls(design.matrix, design.target, design.weights, design.names, absorbed)

    def __post_init__(self) -> None:
        if self.X.shape[1] > MAX_COLUMNS:
            raise InputError(
                f"X has {self.X.shape[1]:,} columns, and the limit is {MAX_COLUMNS:,}. "
                "Drop columns, or check that X has one row per observation."
            )
        for name, values in (("y", self.y), ("weights", self.weights)):
            if values is not None and len(values) != len(self.X):
                raise InputError(
                    f"X has {len(self.X):,} rows but {name} has {len(values):,}. Give one value per row."
                )
        if self.weights is not None and len(self.weights):
            if not np.isfinite(self.weights.max()):
                raise _non_finite("weights", self.weights)
            if self.weights.min() < 0:
                row = int((self.weights < 0).argmax())
                raise InputError(
                    f"The weight at position {row} is negative ({self.weights[row]:g}). "
                    "Weights must be positive, or zero to leave a row out."
                )

    def __len__(self) -> int:
        return len(self.y)

    def blocks(self, size: int) -> Iterator[slice]:
        return (slice(start, start + size) for start in range(0, len(self), size))

    def part(self, selection: slice | Codes | NDArray[np.bool_]) -> "Rows":
        weights = None if self.weights is None else self.weights[selection]
        absorbed = tuple(codes[selection] for codes in self.absorbed)
        return Rows(self.X[selection], self.y[selection], weights, self.names, absorbed)

    def augmented(self, block: slice | NDArray[np.intp], columns: Any = slice(None)) -> Floats:
        """``[X y 1]`` for these rows and these columns of X, transposed."""
        X, y = self.X[block][:, columns], self.y[block]
        values = np.empty((X.shape[1] + 2, len(y)))
        values[:-2] = X.T
        values[-2] = y
        values[-1] = 1.0
        return values

    def extremes(self) -> tuple[Floats, Floats]:
        """The least and the greatest value in each column of ``[X y 1]``. Refuses NaN and infinity."""
        if self.X.size <= 1 << 14:
            values = self.augmented(slice(None))
            lows, highs = values.min(axis=1, initial=np.inf), values.max(axis=1, initial=-np.inf)
        else:
            lows, highs = _column_extremes(self.X)
            lows, highs = np.append(lows, [self.y.min(), 1]), np.append(highs, [self.y.max(), 1])
        if len(self) and not (lows.min() > -np.inf and highs.max() < np.inf):
            column = int((np.isfinite(lows) & np.isfinite(highs)).argmin())
            if column == self.X.shape[1]:
                raise _non_finite("the response", self.y)
            name = f"column {column} of X" if self.names is None else f"`{self.names[column]}`"
            raise _non_finite(name, self.X[:, column])
        return lows, highs


def unbuffered(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """NumPy copies a broadcast operand to a buffer if rows are shorter than that, which triples the cost."""

    @wraps(work)
    def run(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        with np.errstate():  # puts the size back
            np.setbufsize(256)
            return work(*arguments, **keywords)

    return run


def _column_extremes(X: Floats) -> tuple[Floats, Floats]:
    """NumPy is slow along short rows, so many are laid side by side, in pieces that stay in the cache."""
    rows, width = X.shape
    if not X.flags.c_contiguous or rows < 4 * _FOLD:
        return X.min(axis=0), X.max(axis=0)
    whole = rows - rows % _FOLD
    folded = X[:whole].reshape(-1, _FOLD * width)
    lows, highs = folded[0].copy(), folded[0].copy()
    step = max(_CACHED_ENTRIES // folded.shape[1], 16)
    for start in range(0, len(folded), step):
        np.minimum(lows, folded[start : start + step].min(axis=0), out=lows)
        np.maximum(highs, folded[start : start + step].max(axis=0), out=highs)
    extremes = np.concatenate([lows, highs, X[whole:].ravel()]).reshape(-1, width)
    return extremes.min(axis=0), extremes.max(axis=0)


def _non_finite(name: str, values: Floats) -> NonFiniteError:
    bad = np.flatnonzero(~np.isfinite(values))
    others = f", the first of {len(bad):,} such rows" if len(bad) > 1 else ""
    return NonFiniteError(
        f"{name[0].upper()}{name[1:]} is {values[bad[0]]} at position {bad[0]}{others}. "
        "Least squares needs finite numbers: drop or repair such rows."
    )


def as_floats(values: Any, name: str, *, dimensions: int) -> Floats:
    """A caller's array as doubles, without a copy if it already is one."""
    try:
        if np.ma.isMaskedArray(values):
            values = np.ma.filled(values.astype(float), np.nan)
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"it holds {array.dtype}")
        array = array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{name} is not an array of real numbers ({error}). "
            "For text, dates or missing values, use lmcheck.lm with a formula."
        ) from error
    if dimensions == 2 and array.ndim == 1:
        array = array[:, None]
    if dimensions == 1 and array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != dimensions:
        wanted = "one row per observation" if dimensions == 2 else "one number per observation"
        raise InputError(f"{name} has shape {array.shape}. Give {wanted}.")
    return array
