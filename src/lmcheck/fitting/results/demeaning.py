"""Take absorbed factors out of the data in doubles, sharing no code with the referee."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, cg, splu

from lmcheck.core.design import MAX_COLUMNS, AbsorbedFactor, Codes, Design, Floats
from lmcheck.errors import InputError

_TOLERANCE = 3e-14  # of conjugate gradients, as a share of a variable's length
_MOST_STEPS = 50_000
_QUICK_FACTOR = 1e9  # operations
_SHIFT = 1e-13  # of the diagonal, without which dependent dummies would have no solution
_UNDETERMINED = 1e-5  # the least that is left of a random effect which the rows do not determine
_BLOCK_ENTRIES = 1 << 20


class _OtherFactors:
    """The dummies of all factors but the first, each of unit length, and what the first leaves of them."""

    def __init__(self, factors: Sequence[AbsorbedFactor], weights: Floats) -> None:
        first, *others = (_dummies(factor.codes, factor.size) for factor in factors)
        dummies = sparse.hstack(others, format="csr")
        weighted, scales = (
            sparse.diags_array(weights) @ dummies,
            sparse.diags_array((dummies.T @ weights) ** -0.5),
        )
        self.dummies = dummies @ scales
        self.sums = (first.T @ weighted @ scales).tocsr()
        self.means = sparse.diags_array(1 / (first.T @ weights)) @ self.sums
        self.products = (scales @ (dummies.T @ weighted) @ scales).tocsr()
        self.size, self.second = self.products.shape[0], factors[1].size

    def times(self, effects: Floats) -> Floats:
        return np.asarray(self.products @ effects - self.sums.T @ (self.means @ effects))

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The cross-products of what is left."""
        return (self.products - self.sums.T @ self.means).tocsr()

    @cached_property
    def _direct(self) -> Callable[[Floats], Floats] | None:
        """A solver, if the matrix is small or has a narrow band. Iterating is slow on a narrow band."""
        if self.size**3 > _QUICK_FACTOR:
            if (np.diff(self.sums.indptr) ** 2.0).sum() > MAX_COLUMNS**2:
                return None
            second = self.matrix[: self.second, : self.second]
            places, entries = np.argsort(reverse_cuthill_mckee(second, True)), second.tocoo()
            width = np.abs(places[entries.row] - places[entries.col]).max(initial=0) + self.size - self.second
            if self.size * float(width) ** 2 > _QUICK_FACTOR:
                return None
        shifted = (self.matrix + _SHIFT * sparse.eye_array(self.size)).tocsc()
        solve: Callable[[Floats], Floats] = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0).solve
        return solve

    @property
    def rounds(self) -> int:
        """Of solving for what is still left. Each removes the rounding, or the shift, of the one before."""
        return 4 if self._direct else 2

    def solve(self, sides: Floats, lengths: Floats) -> Floats:
        """The effects for each column of ``sides``, which are those of variables of these lengths."""
        if self._direct:
            return self._direct(sides)
        left = 1 - (self.sums * self.means).sum(axis=0)
        scales = sparse.diags_array(1 / np.where(left > _SHIFT, left, 1.0))
        system = LinearOperator(self.products.shape, lambda x: self.times(x) + _SHIFT * x, dtype=float)
        return np.column_stack(
            [
                cg(system, side, rtol=0, atol=_TOLERANCE * length, maxiter=_MOST_STEPS, M=scales)[0]
                for side, length in zip(sides.T, lengths, strict=True)
            ]
        )

    def undetermined(self) -> int:
        """In how many ways the effects of the third factor and later ones can change, and alter no row."""
        generator, found = np.random.default_rng(0), np.empty((self.size - self.second, 0))
        count = 0
        while found.shape[1] < count + 3:
            effects = generator.normal(size=(self.size, max(found.shape[1] // 4, 4)))
            lengths = np.linalg.norm(effects, axis=0) * 10  # a count needs fewer digits
            for _ in range(self.rounds):
                effects -= self.solve(self.times(effects), lengths)
            found = np.hstack([found, effects[self.second :]])
            count = int(np.linalg.matrix_rank(found, _UNDETERMINED))
        return count


class Demeaner:
    """Means remove the largest factor. A regression on what they leave of the other dummies does the rest."""

    def __init__(self, design: Design) -> None:
        self.factors = sorted(design.absorbed, key=lambda factor: -factor.size)
        n, first = len(design.response), self.factors[0]
        self.weights = np.ones(n) if design.weights is None else design.weights / design.weights.max()
        self.first = _dummies(first.codes, first.size)
        self.totals = self.first.T @ self.weights
        self.rank = self._rank()

    def _rank(self) -> int:
        """Each connected part of the two largest factors loses one level. Further factors may lose more."""
        levels = sum(factor.size for factor in self.factors)
        if len(self.factors) == 1:
            return levels
        first, second = self.factors[:2]
        shape = (first.size + second.size,) * 2
        links = sparse.coo_array((self.weights, (first.codes, first.size + second.codes)), shape)
        rank = levels - int(connected_components(links, directed=False)[0])
        if len(self.factors) == 2:
            return rank
        # The weights make no difference to the rank, and would only add rounding.
        return rank - _OtherFactors(self.factors, np.ones(len(self.weights))).undetermined()

    @cached_property
    def others(self) -> _OtherFactors | None:
        return _OtherFactors(self.factors, self.weights) if len(self.factors) > 1 else None

    def __getstate__(self) -> dict[str, object]:
        """SciPy's factorisation cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "others"}

    def __call__(self, values: Floats) -> Floats:
        """The columns of a matrix, less their effects."""
        others = self.others
        for _ in range(others.rounds if others else 2):
            values = self._less_means(values)
            if others:
                weighted = self.weights[:, None] * values
                largest = np.maximum(np.abs(values).max(axis=0), 1e-300)
                lengths = np.sqrt(self.weights @ (values / largest) ** 2)
                effects = others.solve(others.dummies.T @ weighted / largest, lengths) * largest
                values -= self._less_means(others.dummies @ effects)
        return values

    def _less_means(self, values: Floats) -> Floats:
        means = self.first.T @ (self.weights[:, None] * values) / self.totals[:, None]
        return np.asarray(values - means[self.factors[0].codes])

    def leverage(self) -> Floats:
        """What the effects add to each row's."""
        codes, others, free = self.factors[0].codes, self.others, self.rank - self.factors[0].size
        squares = 1 / self.totals[codes]
        if free > MAX_COLUMNS:
            raise InputError(
                f"HC2 and HC3 take a dense matrix of the absorbed factors other than the largest. They have "
                f"{free:,} free levels, and the limit is {MAX_COLUMNS:,}. Use HC1 or clusters."
            )
        if others and free:
            varying = np.flatnonzero(others.matrix.diagonal() > _SHIFT)
            triangle, order, *_ = linalg.lapack.dpstrf(others.matrix[varying][:, varying].toarray(), tol=0)
            whitening = np.zeros((others.size, free))
            whitening[varying[order[:free] - 1]] = linalg.inv(np.triu(triangle[:free, :free]))
            for start in range(0, len(codes), size := _BLOCK_ENTRIES // free):
                block = slice(start, start + size)
                coordinates = (others.dummies[block] - others.means[codes[block]]) @ whitening
                squares[block] += (coordinates**2).sum(axis=1)
        return np.asarray(self.weights * squares)

    def counted_with(self, clusterings: tuple[Codes, ...]) -> int:
        """The effects that clustered errors make up for: none of a factor that lies within the clusters."""
        count = 1
        for factor in self.factors:
            dummies = _dummies(factor.codes, factor.size).T
            if all((dummies @ _dummies(way, way.max() + 1)).nnz > factor.size for way in clusterings):
                count += factor.size - 1
        return min(count, self.rank)


def _dummies(codes: Codes, size: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)), (len(codes), size))
