"""What an expression evaluates to: R's vectors and factors, on NumPy arrays that are never written to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Codes, Floats
from lmcheck.core.text import listing
from lmcheck.design.contrasts import Contrast
from lmcheck.design.faults import EvaluationError
from lmcheck.design.limits import MAX_LEVELS
from lmcheck.design.ticks import LONG, LONGEST, Ticks, in_common

Mask = NDArray[np.bool_]
Kind = Literal["double", "integer", "logical", "date", "time", "days", "hours", "minutes", "seconds"]
Exact = Fraction | float  # a Fraction where a double would round it
SECONDS_A_DAY = 86_400
# The seconds in each kind's unit. Moments count from 1970.
MOMENTS: dict[Kind, int] = {"date": SECONDS_A_DAY, "time": 1}
DURATIONS: dict[Kind, int] = {"days": SECONDS_A_DAY, "hours": 3600, "minutes": 60, "seconds": 1}
NA_LEVEL = "\0NA"  # the level that addNA() makes: it is not missing, and is not the text "NA"


@dataclass(slots=True)
class Vector:
    """Numbers of any kind, held as doubles, with NaN for a missing value."""

    values: Floats  # a matrix has two dimensions
    kind: Kind = "double"
    suffixes: tuple[str, ...] = ()  # the names of a matrix's columns
    per_row: bool = False  # whether it runs along the data, unlike a constant or a summary
    ticks: Ticks | None = None  # the same numbers exactly, where doubles may have rounded them

    @classmethod
    def of(cls, numbers: Sequence[Exact], kind: Kind = "double") -> "Vector":
        exact = any(isinstance(number, Fraction) for number in numbers)
        exact = exact and not any(LONGEST <= math.fabs(number) < math.inf for number in numbers)
        return cls(np.array(numbers, float), kind, ticks=Ticks.of(numbers) if exact else None)

    def __len__(self) -> int:
        return len(self.values)

    def missing(self) -> Mask:
        missing: Mask = np.isnan(self.values)
        return missing if missing.ndim == 1 else np.asarray(missing.any(axis=1))

    def take(self, rows: Codes) -> "Vector":
        return replace(self, values=self.values[rows], ticks=self.ticks and self.ticks.take(rows))

    def take_or_missing(self, rows: Codes) -> "Vector":
        """The row -1 is missing."""
        return joined([self, constant(np.nan)], self.kind).take(rows)

    def present(self) -> "Vector":
        return self.take(np.flatnonzero(~self.missing()))

    def exactly(self) -> list[Exact]:
        if self.ticks is None:
            return list(self.values.tolist())
        pairs = zip(self.ticks.counts.tolist(), self.values.tolist(), strict=True)
        return [Fraction(count, self.ticks.per_unit) if math.isfinite(x) else x for count, x in pairs]

    def sort_keys(self) -> Floats:
        """Doubles with the order, the ties and the missing values of the exact numbers."""
        if self.ticks is None:
            return self.values
        ranks = np.unique(self.ticks.counts, return_inverse=True)[1]
        return np.where(np.isfinite(self.values), ranks, self.values)


@dataclass(slots=True)
class Factor:
    """Labels, as indices into ``levels``, with -1 for a missing value."""

    codes: Codes
    levels: tuple[str, ...]
    text: bool = False  # R's character vector: the order of its levels means nothing
    ordered: bool = False
    contrast: Contrast | None = None
    per_row: bool = False

    def __len__(self) -> int:
        return len(self.codes)

    def missing(self) -> Mask:
        return self.codes < 0

    def take(self, rows: Codes) -> "Factor":
        return replace(self, codes=self.codes[rows])

    def counts(self) -> dict[str, int]:
        """How often each level occurs, for those that do."""
        counts = np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]
        present = np.flatnonzero(counts)
        return {
            self.levels[i]: count for i, count in zip(present.tolist(), counts[present].tolist(), strict=True)
        }

    def spread(self, per_level: Any) -> Floats:
        """One number for each level, to one for each row."""
        return np.append(np.asarray(per_level, float), np.nan)[self.codes]

    def recoded(self, levels: Sequence[str]) -> "Factor":
        """On other levels. A label that is not among them becomes missing."""
        if (levels := tuple(levels)) == self.levels:
            return replace(self, text=False)
        places = {level: place for place, level in enumerate(levels)}
        codes = np.array([*(places.get(level, -1) for level in self.levels), -1])[self.codes]
        return replace(self, codes=codes, levels=levels, text=False)

    def conformed(self, levels: Sequence[str]) -> "Factor":
        """On the levels that the model knows, which must include every label."""
        result = self.recoded(levels)
        if result.codes is not self.codes and (lost := result.missing() & ~self.missing()).any():
            raise EvaluationError(
                f"the model was not fitted to the level {self.levels[self.codes[lost.argmax()]]!r}. "
                f"Its levels are {level_list(levels)}."
            )
        return result


Value = Vector | Factor
NULL = Vector(np.empty(0), "logical")  # as an argument, known by its identity


def level_list(labels: Sequence[str]) -> str:
    return listing(("NA" if label == NA_LEVEL else repr(label) for label in labels), limit=10)


def check_level_count(count: int) -> None:
    if count > MAX_LEVELS:
        raise EvaluationError(
            f"it has {count:,} levels or more, and the limit for a factor is {MAX_LEVELS:,}. "
            "Leave an identifier out, and convert numbers held as text with as.numeric()."
        )


def constant(value: Any, kind: Kind = "double") -> Vector:
    return Vector(np.array(value, float, ndmin=1), kind)


def joined(parts: Sequence[Vector], kind: Kind) -> Vector:
    """End to end; and exact, unless one holds doubles that may have been rounded."""
    result = Vector(np.concatenate([np.empty(0), *map(numbers, parts)]), kind)
    if any(part.ticks for part in parts):
        ticks = [found for part in parts if (found := part.ticks or Ticks.of_whole(numbers(part), LONG))]
        if len(ticks) == len(parts):
            counts, per_unit = in_common(ticks)
            result.ticks = Ticks(np.concatenate(counts), per_unit)
    return result


def common_kind(parts: Sequence[Vector]) -> Kind:
    """That of their values in one vector."""
    kinds = {
        part.kind for part in parts if not (part.kind == "logical" and len(part) and part.missing().all())
    }
    if len(kinds) <= 1:
        return kinds.pop() if kinds else "logical"
    if len(kinds & {*MOMENTS, *DURATIONS}) > 1:
        raise EvaluationError("it mixes dates, times or durations of different units. Use as.numeric().")
    return "integer" if kinds == {"logical", "integer"} else "double"


def logical(truth: Mask, missing: Mask | None = None) -> Vector:
    return Vector(truth.astype(float) if missing is None else np.where(missing, np.nan, truth), "logical")


def text_of(labels: Sequence[str | None], codes: Codes | None = None) -> Factor:
    """Text from labels, which may repeat or be missing, and indices into them."""
    levels = {label: place for place, label in enumerate(dict.fromkeys(x for x in labels if x is not None))}
    places = np.array([*(-1 if label is None else levels[label] for label in labels), -1])
    return Factor(places[:-1] if codes is None else places[codes], tuple(levels), text=True)


def numeric(value: Value) -> Vector:
    if isinstance(value, Vector):
        return value
    if not value.text:
        raise EvaluationError(
            "a factor stands where numbers are needed. as.numeric(as.character()) converts it."
        )
    strays = [
        level
        for level, number in zip(value.levels, read_numbers(value.levels), strict=True)
        if number != number
    ]
    example = f", such as {strays[0]!r}," if strays else ""
    raise EvaluationError(f"text{example} stands where numbers are needed. Correct it, or use as.numeric().")


def one_column(value: Value) -> Vector:
    return replace(numeric(value), values=numbers(value), suffixes=())


def numbers(value: Value) -> Floats:
    """The numbers of a plain vector, or of a matrix with one column."""
    values = numeric(value).values
    if values.ndim == 2 and values.shape[1] != 1:
        raise EvaluationError(f"a matrix of {values.shape[1]} columns stands where one column is needed.")
    return values.reshape(-1)


def read_numbers(labels: Sequence[str]) -> list[Exact]:
    """Each label as a number, or NaN."""

    def read(label: str) -> Exact:
        try:
            if "_" in label or not label.strip().isascii():
                return math.nan
            number = float.fromhex(label) if "0x" in label.lower() else float(label)
        except (ValueError, OverflowError):
            return math.nan
        is_long = LONG <= math.fabs(number) < LONGEST and label.strip().lstrip("+-").isdigit()
        return Fraction(Decimal(label)) if is_long else number

    return [read(label) for label in labels]


def check_lengths(*values: Value) -> None:
    if not values:
        raise EvaluationError("it needs at least one value.")
    lengths = {len(value) for value in values if value.per_row or len(value) != 1}
    if len(lengths) > 1:
        raise EvaluationError(
            f"it combines {min(lengths):,} values with {max(lengths):,}. "
            "Give one value or one per row; to compare with several, use %in%."
        )
