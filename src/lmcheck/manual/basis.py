"""Work on single rows: residuals, predictions, and coordinates in an orthonormal basis of the design."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from lmcheck.manual.fixedpoint import Fixed, depth_for
from lmcheck.manual.gram import Gram
from lmcheck.manual.rationals import logarithm
from lmcheck.manual.rows import Rows
from lmcheck.manual.solution import Solution
from lmcheck.model import Floats

# Plain doubles serve while cancellation costs no more than this factor: 12 digits or more remain.
_PLAIN_LOSS = 2.0**12
_BLOCK_ENTRIES = 1 << 15


def block_size(width: int) -> int:
    return max(256, _BLOCK_ENTRIES // max(width, 1))


def _bits_cancelled(solution: Solution) -> float:
    """How much larger the terms of y - Xb can be than a typical residual, in bits."""
    gram = solution.gram
    terms = math.log2(1 + np.abs(solution.scaled_parts[0]).sum())
    if solution.residual_ss == 0:
        return terms + 53
    mean_square = solution.residual_ss / gram.unit(gram.response, gram.response)
    mean_square /= gram.scaled.entry(gram.ones, gram.ones)
    return max(terms - logarithm(mean_square) / math.log(4), 0.0)


def exact_residuals(solution: Solution, rows: Rows) -> Floats:
    """y - Xb for the unrounded b, each to 2**-60 of a typical residual or its own last place."""
    gram = solution.gram
    depth = depth_for(60 + _bits_cancelled(solution))
    parts = np.zeros((len(solution.scaled_parts), len(gram.exponents)))
    parts[:, solution.columns] = -solution.scaled_parts
    parts[0, gram.response] = 1.0
    digits = Fixed.of(parts, depth)
    combination = Fixed(digits.digits.sum(axis=1, keepdims=True), digits.exponent).carried()
    scales = np.ldexp(1.0, -gram.exponents)[:, None]
    residuals = np.empty(len(rows))
    for block in rows.blocks(block_size(len(scales))):
        residuals[block] = (combination @ Fixed.of(rows.augmented(block) * scales, depth)).floats()[0]
    # What is below the error bound is zero, as in a row that has a dummy to itself.
    residuals[np.abs(residuals) < 2.0 ** (digits.exponent + 21 - 22 * depth + 2) * len(scales)] = 0.0
    return np.ldexp(residuals, gram.exponents[gram.response])


def quick_residuals(solution: Solution, rows: Rows) -> Floats | None:
    """y - Xb in plain doubles, or None where too much would cancel."""
    if _bits_cancelled(solution) > math.log2(_PLAIN_LOSS):
        return None
    coefficients = np.zeros(rows.X.shape[1])
    coefficients[solution.columns] = solution.coefficients
    fitted = rows.X @ coefficients
    return np.subtract(rows.y, fitted, out=fitted)


@dataclass(frozen=True, eq=False)
class Basis:
    """An upper triangular T for which the columns of ``sqrt(W) X T`` are orthonormal.

    Leverages and robust covariances are well-conditioned in this basis, whatever X is like.
    For the scaled columns, T is ``exact`` times ``rounded``.
    """

    gram: Gram
    columns: list[int]
    exact: Fixed | None
    rounded: Floats

    @classmethod
    def of(cls, gram: Gram, columns: list[int]) -> "Basis":
        """Orthogonalise by Cholesky's factor, and again on the exact result until that is safe."""
        if not columns:
            return cls(gram, columns, None, np.empty((0, 0)))
        system = gram.scaled.take(columns, columns)
        exact, current = None, system.floats()
        while True:
            lengths = np.sqrt(current.diagonal())
            cosines = current / lengths / lengths[:, None]
            factor, failed = lapack.dpotrf(cosines)
            if failed or not lapack.dtrcon(factor)[0] > 1e-7:
                factor, failed = lapack.dpotrf(cosines + np.eye(len(columns)) * len(columns) * 1e-14)[0], True
            inverse = lapack.dtrtri(factor)[0]
            rounded = inverse / lengths[:, None]
            if not failed and (inverse * inverse).sum(axis=0).max() < _PLAIN_LOSS / 8:
                break
            step = Fixed.of(
                rounded, depth_for(40 + math.log2(np.abs(rounded).max() / rounded.diagonal().min()))
            )
            exact = step if exact is None else (exact @ step).carried()
            current = (exact.transposed() @ system @ exact).floats()
        return cls(gram, columns, exact, rounded)

    @property
    def transform(self) -> Floats:
        """T for the scaled columns."""
        return self.rounded if self.exact is None else self.exact.floats() @ self.rounded

    def effects(self) -> Floats:
        """The coordinates of the scaled response."""
        moments = self.gram.scaled.take([self.gram.response], self.columns)
        exact = moments if self.exact is None else moments @ self.exact
        return np.asarray((exact @ Fixed.of(self.rounded, 4)).floats()[0])

    def projection(self) -> "Projection":
        transform = self.transform
        lengths = np.sqrt(self.gram.scaled.take(self.columns, self.columns).floats().diagonal())
        loss = float((lengths @ np.abs(transform)).max(initial=1.0))
        if self.exact is not None and loss > _PLAIN_LOSS:
            return Projection(self, None, depth_for(64 + math.log2(loss)))
        plain = np.zeros((self.gram.response, len(self.columns)))
        shifts = -self.gram.exponents[self.columns] - self.gram.weight_exponent
        plain[self.columns] = np.ldexp(transform, shifts[:, None])
        return Projection(self, plain, 0)


@dataclass(frozen=True, eq=False)
class Projection:
    """Takes rows of X to their coordinates X T: in plain doubles, or in ``depth`` digits."""

    basis: Basis
    plain: Floats | None
    depth: int

    def __call__(self, X: Floats) -> Floats:
        basis = self.basis
        if self.plain is not None or basis.exact is None:
            return np.asarray(X @ self.plain)
        scaled = X[:, basis.columns] * np.ldexp(1.0, -basis.gram.exponents[basis.columns])
        coordinates = (Fixed.of(scaled, self.depth) @ basis.exact).floats() @ basis.rounded
        return np.ldexp(coordinates, -basis.gram.weight_exponent)
