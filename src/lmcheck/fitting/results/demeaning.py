"""Take absorbed factors out of the data in doubles, sharing no code with the referee."""

import numpy as np
from scipy import linalg, sparse

from lmcheck.core.design import Codes, Design, Floats

_DEPENDENT = 1e-11  # the share of a dummy's squared length below which the others leave only rounding
_BLOCK_ENTRIES = 1 << 20


class Demeaner:
    """Means remove the largest factor. A regression on what they leave of the other dummies does the rest."""

    def __init__(self, design: Design) -> None:
        self.factors = sorted(design.absorbed, key=lambda factor: -factor.size)
        n, first = len(design.response), self.factors[0]
        self.weights = np.ones(n) if design.weights is None else design.weights / design.weights.max()
        self.first = _dummies(first.codes, first.size)
        self.totals = self.first.T @ self.weights
        others = [_dummies(factor.codes, factor.size) for factor in self.factors[1:]]
        self.others = sparse.hstack(others or [sparse.csr_array((n, 0))], format="csr")
        self.others = self.others[:, self._independent()]
        self.means, products = self._within_first(self.weights)
        self.whitening = linalg.inv(linalg.cholesky(products.toarray())) if others else np.empty((0, 0))

    def _within_first(self, weights: Floats) -> tuple[sparse.csr_array, sparse.csr_array]:
        """The other dummies' means in each level of the first factor, and their products about those."""
        weighted = sparse.diags_array(weights) @ self.others
        sums = (self.first.T @ weighted).tocsr()
        means = sparse.diags_array(1 / (self.first.T @ weights)) @ sums
        return means, (self.others.T @ weighted - sums.T @ means).tocsr()

    def _independent(self) -> Codes:
        """The weights make no difference to which they are, and would only add rounding."""
        products, counts = self._within_first(np.ones(len(self.weights)))[1], self.others.sum(axis=0)
        varying = np.flatnonzero(products.diagonal() > _DEPENDENT * counts)
        if not len(varying):
            return varying
        lengths = np.sqrt(counts[varying])
        cosines = products[varying][:, varying].toarray() / lengths / lengths[:, None]
        _, order, rank, _ = linalg.lapack.dpstrf(cosines, tol=_DEPENDENT)
        return np.sort(varying[order[:rank] - 1])

    @property
    def rank(self) -> int:
        return self.factors[0].size + len(self.whitening)

    def __call__(self, values: Floats) -> Floats:
        """The columns of a matrix, less their effects. A second round removes the rounding of the first."""
        weights = self.weights[:, None]
        for _ in range(2):
            values = self._less_means(values)
            if len(self.whitening):
                effects = self.whitening @ (self.whitening.T @ (self.others.T @ (weights * values)))
                values -= self._less_means(self.others @ effects)
        return values

    def _less_means(self, values: Floats) -> Floats:
        means = self.first.T @ (self.weights[:, None] * values) / self.totals[:, None]
        return np.asarray(values - means[self.factors[0].codes])

    def leverage(self) -> Floats:
        """What the effects add to each row's."""
        codes, size = self.factors[0].codes, _BLOCK_ENTRIES // (len(self.whitening) + 1)
        squares = 1 / self.totals[codes]
        for start in range(0, len(codes), size):
            block = slice(start, start + size)
            coordinates = (self.others[block] - self.means[codes[block]]) @ self.whitening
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
