"""A triangular T that makes some columns all but orthonormal, with the proof that it does.

For their cross-products G, T is held exactly and E = I - T'GT is formed to 2**-56. The inverse of G is then
T (I + E + E**2 + ...) T', in which nothing cancels, however ill-conditioned G is.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.errors import InputError
from lmcheck.exact.fixedpoint import ROUNDOFF, Fixed, depth_for
from lmcheck.exact.gram import Gram

_LARGEST = 2.0**504  # entry of T, beyond which squares may overflow
_MOST_PASSES = 60  # each gains six of the 300 digits that there can be to gain
_PANEL = 56  # columns
_SOUND_INFLATION = 1e13


class OutOfRangeError(InputError):
    """Doubles cannot span the sizes that these columns need."""

    def __init__(self) -> None:
        super().__init__(
            "The columns, once weighted, differ in length or depend on each other by more than 150 powers "
            "of ten. Drop the rows of negligible weight, or raise tol."
        )


def inverse_factor(products: Floats) -> Floats | None:
    """The upper triangular inverse of Cholesky's factor, if doubles find one."""
    if not products.diagonal().min(initial=1.0) > _LARGEST**-2:
        return None
    try:
        return solve_triangle(np.asarray(np.linalg.cholesky(products).T, float), np.eye(len(products)))
    except np.linalg.LinAlgError:
        return None


def inflations(squares: Floats, inverse: Floats | None) -> Floats:
    """The diagonal of the inverse that ``inverse_factor`` implies, times the columns' ``squares``."""
    if inverse is None or not np.abs(inverse).max(initial=0.0) < _LARGEST:
        return np.full(len(squares), np.inf)
    return np.asarray(np.einsum("ij,ij->i", inverse, inverse) * squares)


def solve_triangle(upper: Floats, sides: Floats) -> Floats:
    """Back substitution, whose residual stays small however ill-conditioned the triangle is."""
    if len(upper) <= 48:
        return np.asarray(np.linalg.solve(upper, sides))
    half = len(upper) // 2
    later = solve_triangle(upper[half:, half:], sides[half:])
    return np.vstack([solve_triangle(upper[:half, :half], sides[:half] - upper[:half, half:] @ later), later])


def _step(products: Floats, least: float = 0.0) -> Floats:
    """Where the factor is not sound, a shift makes it so, and still gains six digits.

    The products' errors are relative to their diagonal, or to ``least`` where that is larger.
    """
    inverse, squares = inverse_factor(products), np.maximum(products.diagonal(), least)
    if not inflations(squares, inverse).max() < _SOUND_INFLATION:
        inverse = inverse_factor(products + np.diag(squares * len(products) * 1e-14))
    if inverse is None:
        raise OutOfRangeError
    return inverse


@dataclass(frozen=True, eq=False)
class Preconditioner:
    transform: Fixed  # T
    rounded: Floats  # T in doubles
    sizes: Floats  # of its entries
    defect: Floats  # E
    exponents: ClassVar[int] = 0  # as in ``Rationals``

    @classmethod
    def of(cls, gram: Gram, columns: list[int], guess: Floats | None = None) -> "Preconditioner":
        """For independent columns. Cholesky's factor is applied to the exact result until E is small."""
        size = len(columns)
        guess = _step(gram.rounded(columns)) if guess is None else guess
        longest = math.sqrt(gram.known.squares[columns].max())

        def depth(rounded: Floats) -> int:
            """Digits whose rounding neither undoes the orthogonality nor makes T singular."""
            largest, finest = np.abs(rounded).max(), min(1 / longest, rounded.diagonal().min())
            if not 0 < finest <= largest < _LARGEST:
                raise OutOfRangeError
            return depth_for(math.log2(largest) - math.log2(finest) + max(2 * math.log2(size) + 6, 30))

        transform = Fixed.of(guess, depth(guess))
        for _ in range(_MOST_PASSES):
            rounded = transform.floats()
            sizes = np.abs(rounded)
            defect = _defect(gram, columns, transform, sizes)
            if np.linalg.norm(defect) * max(8 * (size + 8), 1024) <= 1:
                return cls(transform, rounded, sizes, defect)
            step = _step(np.eye(size) - defect, 1.0)
            largest = np.abs(step).max()
            transform = transform @ Fixed.of(step, depth_for(40 + math.log2(largest / step.diagonal().min())))
            transform = transform.leading(depth(transform.floats()) + 1)
        raise OutOfRangeError

    def finish(self) -> Floats:
        """The triangle, all but I, by which to multiply T for columns that are orthonormal in doubles."""
        return _step(np.eye(len(self.defect)) - self.defect)

    @cached_property
    def correction(self) -> Floats:
        """E + E**2 + ..., to 2**-58."""
        size = float(np.linalg.norm(self.defect))
        total, neglected = self.defect, size * size
        while neglected > 2.0**-59:
            total, neglected = self.defect + self.defect @ total, neglected * size
        return total

    @cached_property
    def row_norms(self) -> Floats:
        """At least those of T."""
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", self.rounded, self.rounded)) * 1.001)

    @property
    def reach(self) -> float:
        """At least the sum of the sizes of T c, for any c of unit length."""
        return 1.001 * float(np.linalg.norm(self.sizes.sum(axis=0)))

    def _split(self) -> tuple[Floats, Floats]:
        """T as a part short enough for its rows' products to be exact, and the rest."""
        shifts = np.ldexp(1.5, np.frexp(self.row_norms)[1] + 27)[:, None]
        high = self.rounded + shifts - shifts
        return high, self.transform.floats(-high)

    @cached_property
    def _corrections(self) -> Floats:
        return self.rounded @ self.correction

    @cached_property
    def variances(self) -> Floats:
        """The diagonal of the inverse of G."""
        high, low = self._split()
        rest = np.einsum("ij,ij->i", low, high + self.rounded)
        rest += np.einsum("ij,ij->i", self._corrections, self.rounded)
        return np.asarray(np.einsum("ij,ij->i", high, high) + rest)

    def inverse(self) -> Floats:
        """The inverse of G, each entry to the last place of the geometric mean of its diagonal entries."""
        high, low = self._split()
        rest = low @ (high + self.rounded).T + self._corrections @ self.rounded.T
        return np.asarray(high @ high.T + (rest + rest.T) / 2)

    def plain_inverse(self) -> Floats:
        """The same to a few last places, for a third of the cost."""
        return (self.rounded + self._corrections) @ self.rounded.T

    def solution_error(self, errors: Floats) -> Floats:
        """A bound on the inverse of G times any vector whose entries are within ``errors``."""
        slack = 2 * np.linalg.norm(self.defect) + (len(errors) + 16) * ROUNDOFF
        return np.asarray(
            self._inverse_sizes @ errors * 1.001 + self.row_norms * (self.row_norms @ errors * slack)
        )

    @cached_property
    def _inverse_sizes(self) -> Floats:
        return np.asarray(np.abs(self.rounded @ self.rounded.T))


def _defect(gram: Gram, columns: list[int], transform: Fixed, sizes: Floats) -> Floats:
    """I - T'GT, with an error whose norm is below 2**-56. T is triangular, so panels save two thirds."""
    size, sums = len(columns), sizes.sum(axis=0)
    reach = float(np.linalg.norm(sums))
    while (blur := 2 * reach * float(np.linalg.norm(gram.known.radii[columns] @ sizes))) > 2.0**-57:
        gram.tighten(57 + math.log2(blur))
    products = gram.known.centre.take(columns, columns)
    defect, width = np.empty((size, size)), max(_PANEL, size // 12)
    for start in range(0, size, width):
        known, panel = slice(start + width), slice(start, min(start + width, size))
        image = products[known, known].times(
            transform[known, panel], within=-59 - math.log2(reach * math.sqrt(size))
        )
        square = transform[known, known].transposed().times(image, within=-59 - math.log2(size))
        defect[known, panel] = -square.floats(-np.eye(panel.stop, panel.stop - start, -start))
        defect[panel, :start] = defect[:start, panel].T
    return defect
