"""What the largest factor leaves of the other factors' dummies, solved in doubles.

Their cross-products S are a Schur complement. Conjugate gradients solve it without forming it, and are quick
on a well connected panel. A badly connected one has a narrow band, which Cholesky's method solves instead.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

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
        if self.is_iterated and np.count_nonzero(self.free) > _FEW_LEVELS:
            # References slow the iteration, and consistent equations can do without them.
            used = self._diagonal > 0 if consistent else self.free
            if (effects := self._iterate(sides, tolerances, used, _FIRST_STEPS)) is not None:
                return effects
            self.is_iterated = False
        if self._banded_factor is None:
            if (effects := self._iterate(sides, tolerances, self.free, _MOST_STEPS)) is None:
                raise InputError(WEAKLY_LINKED)
            return effects
        from scipy.linalg import cho_solve_banded

        order, factor = self._banded_factor
        effects = np.zeros_like(sides)
        if len(order):
            effects[order] = cho_solve_banded((factor, True), sides[order], check_finite=False)
        return effects

    @cached_property
    def _diagonal(self) -> Floats:
        """0 where nothing but rounding is left."""
        left = self.products.diagonal() - self.crossings.power(2).sum(axis=0)
        return np.where(left > 1e-13 * self.totals, left, 0.0)

    def _iterate(
        self, sides: Floats, tolerances: Floats, used: NDArray[np.bool_], most: int
    ) -> Floats | None:
        """Conjugate gradients, with the diagonal for a preconditioner. None if they do not get there."""
        scales = 1 / np.where(used & (self._diagonal > 0), self._diagonal, np.inf)[:, None]
        weights = 1 / np.where(used, self.totals, np.inf)
        effects, direction, residual = np.zeros_like(sides), np.zeros_like(sides), sides.copy()
        transposed, before = self.crossings.T, np.ones(sides.shape[1])
        with np.errstate(all="ignore"):
            for _ in range(most):
                squares = residual * residual
                left = weights @ squares
                if not (is_open := left > tolerances**2).any():
                    return effects if np.isfinite(left).all() else None
                now = scales[:, 0] @ squares
                direction *= np.where(is_open, now / before, 0.0)
                direction += residual * scales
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

    @cached_property
    def _banded_factor(self) -> tuple[Codes, Floats] | None:
        """An order of the free levels, and Cholesky's factor in it. None if that takes too much memory."""
        from scipy import linalg, sparse
        from scipy.sparse.csgraph import reverse_cuthill_mckee

        free, most = np.flatnonzero(self.free), MAX_COLUMNS**2
        if not len(free):
            return free, np.empty((0, 0))
        if len(free) ** 2 > most and (np.diff(self.crossings.indptr) ** 2.0).sum() > most:
            return None
        order = reverse_cuthill_mckee(self.matrix, symmetric_mode=True)
        lower = sparse.tril(self.matrix[order][:, order], format="coo")
        width = int((lower.row - lower.col).max(initial=0)) + 1
        if width * len(free) > most:
            return None
        band = np.zeros((width, len(free)), order="F")
        band[lower.row - lower.col, lower.col] = lower.data
        try:
            return free[order], linalg.cholesky_banded(band, overwrite_ab=True, lower=True)
        except linalg.LinAlgError:
            raise InputError(WEAKLY_LINKED) from None
