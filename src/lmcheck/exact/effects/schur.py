"""What the largest factor leaves of the other factors' dummies, solved in doubles.

Their cross-products S are a Schur complement. Conjugate gradients solve it without forming it, and are quick
on a well connected panel. A badly connected one has a narrow band, which Cholesky's method solves instead.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import MAX_COLUMNS, Codes, Floats
from lmcheck.errors import InputError

WEAKLY_LINKED = (
    "The absorbed factors are too weakly linked for their effects to be found, as when the weights differ by "
    "a factor of 1e11 or more. Absorb only the largest factor, and write the others as factor() terms."
)
_FEW_LEVELS = 400  # which are factorised from the start
_FIRST_STEPS = 1000  # of conjugate gradients, before a factor is tried
_MOST_STEPS = 50_000
_DENSE = 0.05  # the share of a matrix that must be filled for BLAS to be the quicker


class _Band(NamedTuple):
    """Cholesky's factor of a matrix whose entries lie near its diagonal, once its levels are in order."""

    order: Codes
    factor: Floats

    @classmethod
    def of(cls, matrix: Any, levels: Codes) -> "_Band | None":
        """None if it would take more memory than a dense matrix of ``MAX_COLUMNS``."""
        from scipy import linalg, sparse
        from scipy.sparse.csgraph import reverse_cuthill_mckee

        order = reverse_cuthill_mckee(matrix, symmetric_mode=True)
        lower = sparse.tril(matrix[order][:, order], format="coo")
        width = int((lower.row - lower.col).max(initial=0)) + 1
        if width * len(levels) > MAX_COLUMNS**2:
            return None
        band = np.zeros((width, len(levels)), order="F")
        band[lower.row - lower.col, lower.col] = lower.data
        try:
            return cls(levels[order], linalg.cholesky_banded(band, overwrite_ab=True, lower=True))
        except linalg.LinAlgError:
            raise InputError(WEAKLY_LINKED) from None

    def solve(self, sides: Floats) -> Floats:
        from scipy.linalg import cho_solve_banded

        effects = np.zeros_like(sides)
        effects[self.order] = cho_solve_banded((self.factor, True), sides[self.order], check_finite=False)
        return effects


@dataclass(eq=False)
class Schur:
    """S = ``products - crossings' crossings``. Both are sparse."""

    products: Any  # of the other factors' dummies
    crossings: Any  # of those with the largest factor's, which are of unit length
    totals: Floats  # each level's weight
    factors: Codes  # and its factor
    free: NDArray[np.bool_]  # all levels but the references
    is_iterated: bool = True

    def solve(self, sides: Floats, tolerances: Floats, *, consistent: bool) -> Floats:
        """For each column. Unless the equations of the references are ``consistent``, they are left out.

        A tolerance is for the length of the residual, each entry over the root of its level's weight.
        """
        if not self.free.any():
            return np.zeros_like(sides)
        if self.is_iterated and np.count_nonzero(self.free) > _FEW_LEVELS:
            # References slow the iteration, and consistent equations can do without them.
            used = self._diagonal > 0 if consistent else self.free
            if (effects := self._iterate(sides, tolerances, used, None, _FIRST_STEPS)) is not None:
                return effects
            self.is_iterated = False
        if self._band is not None:
            return self._band.solve(sides)
        if (
            effects := self._iterate(sides, tolerances, self.free, self._band_by_factor, _MOST_STEPS)
        ) is None:
            raise InputError(WEAKLY_LINKED)
        return effects

    @cached_property
    def _diagonal(self) -> Floats:
        """0 where nothing but rounding is left."""
        left = self.products.diagonal() - self.crossings.power(2).sum(axis=0)
        return np.where(left > 1e-13 * self.totals, left, 0.0)

    def _iterate(
        self, sides: Floats, tolerances: Floats, used: NDArray[np.bool_], band: _Band | None, most: int
    ) -> Floats | None:
        """Conjugate gradients, preconditioned by a band or the diagonal. None if they do not get there."""
        scales = 1 / np.where(used & (self._diagonal > 0), self._diagonal, np.inf)[:, None]
        weights = 1 / np.where(used, self.totals, np.inf)
        effects, direction, residual = np.zeros_like(sides), np.zeros_like(sides), sides.copy()
        transposed, before = self.crossings.T, np.ones(sides.shape[1])
        with np.errstate(all="ignore"):
            for _ in range(most):
                left = weights @ (residual * residual)
                if not (is_open := left > tolerances**2).any():
                    return effects if np.isfinite(left).all() else None
                guess = residual * scales if band is None else band.solve(residual)
                now = np.einsum("ij,ij->j", guess, residual)
                direction *= np.where(is_open, now / before, 0.0)
                direction += guess
                image = self.products @ direction - transposed @ (self.crossings @ direction)
                step = np.where(is_open, now / np.einsum("ij,ij->j", direction, image), 0.0)
                effects += step * direction
                residual -= step * image
                before = now
        return None

    @cached_property
    def matrix(self) -> Any:
        """Sparse: S for the free levels."""
        from scipy import sparse

        crossings = self.crossings
        if crossings.nnz > _DENSE * crossings.shape[0] * crossings.shape[1]:
            crossings = crossings.toarray()
        links = sparse.triu(self.products - sparse.csr_array(crossings.T @ crossings), 1)
        links = (links + links.T).tocoo()
        # A factor's dummies add up to 1, so the diagonal follows from the rest, with nothing to cancel.
        alike = self.factors[links.row] == self.factors[links.col]
        diagonal = -np.bincount(links.row[alike], links.data[alike], len(self.free)).astype(float)
        free = np.flatnonzero(self.free)
        return (links + sparse.diags_array(diagonal)).tocsr()[free][:, free]

    @property
    def _can_be_formed(self) -> bool:
        entries = min(np.count_nonzero(self.free) ** 2, (np.diff(self.crossings.indptr) ** 2.0).sum())
        return bool(entries <= MAX_COLUMNS**2)

    @cached_property
    def _band(self) -> _Band | None:
        return _Band.of(self.matrix, np.flatnonzero(self.free)) if self._can_be_formed else None

    @cached_property
    def _band_by_factor(self) -> _Band | None:
        """Without the links between factors. Years meet every firm, and would fill the band of a chain."""
        from scipy import sparse

        if not self._can_be_formed:
            return None
        factors = self.factors[self.free]
        blocks = [self.matrix[factors == factor][:, factors == factor] for factor in np.unique(factors)]
        return _Band.of(sparse.block_diag(blocks, "csr"), np.flatnonzero(self.free))
