"""How a factor's levels become columns."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import sqrt

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.design.limits import MAX_ORDERED_LEVELS
from lmcheck.errors import FormulaError

R_SCHEMES = ("treatment", "SAS", "sum", "helmert", "poly", "sdif")
PATSY_SCHEMES = {"Treatment": "treatment", "Sum": "sum", "Helmert": "helmert", "Poly": "poly", "Diff": "sdif"}


@dataclass(frozen=True, eq=False)
class Contrast:
    scheme: str  # one of R_SCHEMES, or "matrix"
    base: str | None = None  # the level that "treatment" or "sum" leaves out, if not the usual one
    matrix: Floats | None = None
    suffixes: tuple[str, ...] = ()
    lasting: bool = False  # R forgets a factor's contrasts when a level is dropped; patsy's spellings stay


@dataclass(frozen=True, eq=False)
class Coding:
    """A factor's columns: dummies for all levels but ``reference``, or else those of ``matrix``."""

    suffixes: tuple[str, ...]
    reference: int | None = None
    matrix: Floats | None = None

    def dense(self) -> Floats:
        """One row for each level."""
        if self.matrix is not None:
            return self.matrix
        if self.reference is None:
            return np.eye(len(self.suffixes))
        return np.delete(np.eye(len(self.suffixes) + 1), self.reference, axis=1)


def numbered(count: int) -> tuple[str, ...]:
    return tuple(str(number) for number in range(1, count + 1))


def code(contrast: Contrast, levels: tuple[str, ...], name: str) -> Coding:
    """The contrasts of the variable ``name``."""
    count, scheme = len(levels), contrast.scheme
    if contrast.base is not None and contrast.base not in levels:
        raise FormulaError(f"No row that is used has the reference level {contrast.base!r} of `{name}`.")
    usual = 0 if scheme == "treatment" else count - 1
    base = usual if contrast.base is None else levels.index(contrast.base)
    if contrast.matrix is not None:
        if len(contrast.matrix) != count:
            raise FormulaError(f"`{name}` has {count} levels, and its contrasts {len(contrast.matrix)} rows.")
        return Coding(contrast.suffixes or numbered(contrast.matrix.shape[1]), matrix=contrast.matrix)
    if scheme in ("treatment", "SAS"):
        return Coding(levels[:base] + levels[base + 1 :], reference=base)
    if scheme == "poly":
        if count > MAX_ORDERED_LEVELS:
            raise FormulaError(
                f"`{name}` has {count:,} ordered levels, and the limit for polynomial contrasts is "
                f"{MAX_ORDERED_LEVELS}. Use as.numeric(), or factor() with ordered = FALSE."
            )
        suffixes = (".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count)))
        return Coding(suffixes[: count - 1], matrix=_polynomials(count))
    level, column = np.arange(count)[:, None], np.arange(1, count)
    if scheme == "sdif":
        steps = tuple(f"{later}-{earlier}" for earlier, later in pairwise(levels))
        return Coding(steps, matrix=(column - count * (level < column)) / count)
    if scheme == "helmert":
        return Coding(numbered(count - 1), matrix=1.0 * column * (level == column) - (level < column))
    return Coding(numbered(count - 1), matrix=np.insert(np.eye(count - 1), base, -1, axis=0))


@lru_cache(maxsize=16)
def _polynomials(count: int) -> Floats:
    """Orthonormal polynomials on equally spaced points, by their recurrence in exact arithmetic.

    A decomposition of the powers, which patsy uses, loses its digits as the levels grow in number.
    """
    points = [Fraction(2 * i - count + 1, 2) for i in range(count)]
    before, current, columns = [Fraction(1)] * count, points, []
    for k in range(1, count):
        norm = sum(value**2 for value in current)
        columns.append([sqrt(value**2 / norm) * (-1 if value < 0 else 1) for value in current])
        step = Fraction(k**2 * (count**2 - k**2), 4 * (4 * k**2 - 1))
        before, current = current, [x * p - step * q for x, p, q in zip(points, current, before, strict=True)]
    return np.array(columns).T
