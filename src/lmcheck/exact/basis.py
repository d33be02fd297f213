"""An orthonormal basis of the design, and the coordinates of rows in it."""

import math
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from lmcheck.core.design import Floats
from lmcheck.exact.fixedpoint import BITS, Fixed, depth_for
from lmcheck.exact.gram import Gram
from lmcheck.exact.rationals import from_float, root, to_float
from lmcheck.exact.solution import Solution
from lmcheck.exact.solvers.preconditioner import Preconditioner, inflations, inverse_factor
from lmcheck.exact.solvers.rank import DISCERNING_BITS

# Plain doubles serve while cancellation costs no more than this factor: 12 digits or more remain.
PLAIN_LOSS = 2.0**12
_BLOCK_ENTRIES = 1 << 15


def block_size(width: int) -> int:
    return max(256, _BLOCK_ENTRIES // max(width, 1))


def in_digits(observations: Floats, bits: float) -> tuple[Fixed, Floats]:
    """Each column of ``observations`` in digits counted from its own largest entry, and its scale."""
    largest = np.maximum(np.abs(observations).max(axis=0), 2.0**-900)
    scales = np.ldexp(1.0, np.frexp(largest)[1])
    observations *= 1 / scales
    return Fixed.of(observations, depth_for(bits - 53 + BITS), largest=0.75, whole=False), scales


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
    def of(cls, gram: Gram, columns: list[int], solution: Solution | None = None) -> "Basis":
        """Cholesky's factor in doubles, after a preconditioner unless that is safe by itself.

        A ``solution`` on the same columns lends its own.
        """
        if not columns:
            return cls(gram, columns, None, np.empty((0, 0)))
        products = gram.rounded(columns)
        inverse = inverse_factor(products)
        if inverse is not None and inflations(products.diagonal(), inverse).max() < PLAIN_LOSS / 8:
            return cls(gram, columns, None, inverse)
        lent = solution.preconditioner if solution and solution.columns == columns else None
        preconditioner = lent or Preconditioner.of(gram, columns)
        return cls(gram, columns, preconditioner.transform, preconditioner.finish())

    @property
    def transform(self) -> Floats:
        """T for the scaled columns."""
        return self.rounded if self.exact is None else self.exact.floats() @ self.rounded

    @property
    def log_diagonal(self) -> Floats:
        """The logarithms of T's diagonal, for the columns in the data's units."""
        shifts = self.gram.exponents[self.columns] + self.gram.weight_exponent
        return np.asarray(np.log(self.transform.diagonal()) - math.log(2) * shifts)

    def effects(self, unit: float, *, centred: bool) -> Floats:
        """The response's coordinates, in this unit. A large mean would leak into all unless taken out."""
        gram = self.gram
        products = gram.known.centre
        mean = products.entry(gram.response, gram.ones) / products.entry(gram.ones, gram.ones)
        response = Fixed.of(np.array([[1.0, -to_float(mean) if centred else 0.0]]), 4)
        moments = response @ products.take([gram.response, gram.ones], self.columns)
        exact = moments if self.exact is None else moments @ self.exact
        scale = root(gram.unit(gram.response, gram.response)) / unit
        return np.asarray((exact @ Fixed.of(self.rounded, 4)).floats()[0] * scale)

    def squared_effects(self) -> list[fmpq | None]:
        """What each column adds to the sum of squares of those before it; None where too near 0 to tell.

        T leaves T'GT = I + E. To first order in E, the true effects are those of T less the lower half of
        E times them.
        """
        gram, size = self.gram, len(self.columns)
        gram.tighten_to(gram.occupied([*self.columns, gram.response]), 2.0**-DISCERNING_BITS)
        system = gram.known.take([*self.columns, gram.response])
        transform = Fixed.of(self.rounded, 4)
        transform = (transform if self.exact is None else self.exact @ transform).carried()
        products = transform.transposed() @ system.centre[:size, :]
        products = products.carried()
        defect = (products.take(range(size), range(size)) @ transform).floats(-np.eye(size))
        effects = products.take(range(size), [size]).floats()[:, 0]
        corrections = (np.tril(defect) - np.diag(defect.diagonal() / 2)) @ effects
        spread = np.linalg.norm(defect)
        error = 2 * spread * (spread + size * 2.0**-53) * np.linalg.norm(effects) + 2.0**-400
        reach = float(np.linalg.norm(np.abs(self.transform).sum(axis=0)))
        error += 4 * system.radii.max() * reach * (1 + reach * np.linalg.norm(effects))
        unit = gram.unit(gram.response, gram.response)
        return [
            (products.entry(j, size) - from_float(correction)) ** 2 * unit
            if abs(effects[j] - correction) > error * 2.0**56
            else None
            for j, correction in enumerate(corrections.tolist())
        ]

    def projection(self) -> "Projection":
        transform = self.transform
        lengths = np.sqrt(self.gram.known.squares[self.columns])
        loss = float((lengths @ np.abs(transform)).max(initial=1.0))
        if self.exact is not None and loss > PLAIN_LOSS:
            return Projection(self, None, 64 + math.log2(loss))
        plain = np.zeros((self.gram.response, len(self.columns)))
        shifts = -self.gram.exponents[self.columns] - self.gram.weight_exponent
        plain[self.columns] = np.ldexp(transform, shifts[:, None])
        return Projection(self, plain, 0)


@dataclass(frozen=True, eq=False)
class Projection:
    """Takes rows of X to their coordinates X T: in plain doubles, or to ``bits`` bits."""

    basis: Basis
    plain: Floats | None
    bits: float

    def __call__(self, X: Floats) -> Floats:
        basis = self.basis
        if self.plain is not None:
            return X @ self.plain
        assert basis.exact is not None
        scaled = X[:, basis.columns] * np.ldexp(1.0, -basis.gram.exponents[basis.columns])
        observations, scales = in_digits(scaled.T, self.bits)
        coordinates = (observations.transposed() @ basis.exact).floats() @ basis.rounded * scales[:, None]
        return np.ldexp(coordinates, -basis.gram.weight_exponent)
