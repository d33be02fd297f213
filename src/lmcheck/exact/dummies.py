"""N = D'WD for the dummies D of some factors, which are never formed: its rank, and products with it.

The largest factor's block of N is diagonal. Taking it out leaves a dense matrix on the other factors' levels.
"""

from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import combinations
from operator import add
from typing import Any

import numpy as np
from flint import nmod_mat

from lmcheck.core.design import Codes, Floats
from lmcheck.errors import InputError
from lmcheck.exact.fixedpoint import BITS, Fixed
from lmcheck.exact.level_sums import Levels
from lmcheck.exact.preconditioner import inflations, inverse_factor

WEAKLY_LINKED = (
    "The absorbed factors are too weakly linked to be told apart, as when the weights differ by a factor "
    "of 1e11 or more. Absorb only the largest factor, and write the others as factor() terms."
)
_PRIME = 2**61 - 1
_MOST_INFLATION = 1e11  # beyond which doubles no longer solve N well enough to be corrected
_LEADING = 0.75  # a share of a level's weight that only one row can have
_BLOCK_ENTRIES = 1 << 18


@dataclass(frozen=True, eq=False)
class OneFactor:
    totals: Fixed  # one row, of each level's weight

    @cached_property
    def weights(self) -> Floats:
        return np.asarray(self.totals.floats()[0])

    @cached_property
    def reciprocals(self) -> Floats:
        return 1 / np.where(self.weights > 0, self.weights, np.inf)

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.weights))

    def solve(self, sides: Floats) -> Floats:
        return sides * self.reciprocals

    def multiply(self, effects: Fixed) -> Fixed:
        return effects * self.totals


@dataclass(frozen=True, eq=False)
class SeveralFactors:
    levels: Levels
    first: OneFactor
    totals: Floats  # the diagonal of N
    shared: Any  # sparse: N above its diagonal, which is the weight that each two levels share
    free: Codes  # the other factors' levels whose dummies are independent, given the first's
    basis: Floats  # makes those dummies orthonormal, once the first factor is taken out of them

    @classmethod
    def of(cls, levels: Levels, first: OneFactor) -> "SeveralFactors":
        from scipy import sparse  # slow to import

        size, weights = levels.ends[0], levels.weights
        shared = _by_pairs(levels, np.ones(len(levels.places[0])) if weights is None else weights)
        crossings = shared[:size]
        totals = crossings.sum(axis=0)
        used = np.flatnonzero(totals)
        used = used[np.argsort(totals[used], kind="stable")]  # the heaviest make the best reference levels
        totals[:size] = first.weights
        explained = crossings.T @ (sparse.diags_array(first.reciprocals) @ crossings)
        joint = shared[used][:, used]
        left = (joint + joint.T - explained[used][:, used]).toarray()
        # A factor's dummies add up to 1, so the diagonal follows from the rest, with nothing to cancel.
        np.fill_diagonal(left, 0.0)
        factor = np.searchsorted(levels.ends, used, side="right")
        np.fill_diagonal(left, -left.sum(axis=1, where=factor == factor[:, None]))
        kept = (
            _all_but_one_per_component(left)
            if len(levels.places) == 2
            else _pivots(levels, _indicators(levels)[:, used])
        )
        free = used[kept]
        basis = _orthonormalising(left[np.ix_(kept, kept)], totals[free])
        return cls(levels, first, totals, shared, free, basis)

    @property
    def rank(self) -> int:
        return self.first.rank + len(self.free)

    def solve(self, sides: Floats) -> Floats:
        """The effects of the levels that are not free are 0."""
        effects, size = np.zeros_like(sides), self.levels.ends[0]
        effects[:, :size] = self.first.solve(sides[:, :size])
        left = sides[:, self.free] - (effects @ self.shared)[:, self.free]
        effects[:, self.free] = left @ self.basis @ self.basis.T
        effects[:, :size] = self.first.solve(sides[:, :size] - (self.shared @ effects.T)[:size].T)
        return effects

    def multiply(self, effects: Fixed) -> Fixed:
        """One variable's, which must be short enough for each row's sum of them to fit in two digits."""
        if self.levels.weights is None:  # N holds counts, whose products with digits are exact
            digits = effects.digits[:, 0]
            products = digits * self.totals + digits @ self.shared + (self.shared @ digits.T).T
            return Fixed(products[:, None], effects.exponent)
        exponent = effects.exponent + BITS - 1
        sums = self.levels.sums(partial(self.levels.spread, effects.floats()[0]), exponent)
        return Fixed(sums.digits, sums.exponent + exponent, is_carried=True)

    def further_leverage(self, chosen: Codes, shares: Floats, rest: Floats) -> Floats:
        """What the other factors add to some rows' leverages, given all rows' ``weight_shares``."""
        levels, first, start = self.levels, self.levels.places[0], self.levels.ends[0]
        basis = np.zeros((levels.ends[-1] - start, len(self.free)))
        basis[self.free - start] = self.basis
        leverage, leading = np.empty(len(chosen)), shares > _LEADING
        # A row that outweighs the rest of its level is left out of the mean, from which it barely differs.
        for leads in np.unique(leading[chosen]).tolist():
            means = _by_pairs(levels, shares * ~leading if leads else shares)[:, self.free]
            places = np.flatnonzero(leading[chosen] == leads)
            places = places[np.argsort(first[chosen[places]])]
            for block in np.array_split(places, len(places) * len(self.free) // _BLOCK_ENTRIES + 1):
                rows = chosen[block]
                left = sum(basis[codes[rows] - start] for codes in levels.places[1:])
                present, where = np.unique(first[rows], return_inverse=True)
                left = left * (rest[rows, None] if leads else 1.0) - (means[present] @ self.basis)[where]
                leverage[block] = np.einsum("ij,ij->i", left, left)
        return leverage if levels.weights is None else leverage * levels.weights[chosen]


def weight_shares(levels: Levels, first: OneFactor) -> tuple[Floats, Floats]:
    """Each row's share of the weight of its level in the first factor, and that of the level's other rows."""
    codes = levels.places[0]
    shares = first.reciprocals[codes] * (1.0 if levels.weights is None else levels.weights)
    leading = shares > _LEADING
    return shares, np.where(leading, np.bincount(codes, shares * ~leading)[codes], 1 - shares)


def _indicators(levels: Levels) -> Any:
    """Sparse: the dummies of all factors but the first."""
    from scipy import sparse

    places = np.column_stack(levels.places[1:])
    starts = np.arange(0, places.size + 1, places.shape[1])
    return sparse.csr_array((np.ones(places.size), places.ravel(), starts), (len(places), levels.ends[-1]))


def _by_pairs(levels: Levels, values: Floats) -> Any:
    """Sparse: the sum of the values for each level, with each level of a later factor."""
    from scipy import sparse

    shape = levels.ends[-1], levels.ends[-1]
    return reduce(add, (sparse.csr_array((values, pair), shape) for pair in combinations(levels.places, 2)))


def _all_but_one_per_component(links: Floats) -> Codes:
    """With two factors, each set of levels that rows connect loses one parameter: here, its last."""
    from scipy.sparse.csgraph import connected_components

    components = connected_components(links != 0, directed=False)[1]
    last = len(links) - 1 - np.unique(components[::-1], return_index=True)[1]
    return np.delete(np.arange(len(links)), last)


def _pivots(levels: Levels, dummies: Any) -> Codes:
    """The independent ones among these dummies, given the first factor. Modulo a prime nothing is rounded."""
    first = levels.places[0]
    rows = np.arange(len(first)) if levels.weights is None else np.flatnonzero(levels.weights)
    examples = np.empty(levels.ends[0], np.intp)
    examples[first[rows]] = rows
    differences = dummies[rows] - dummies[examples[first[rows]]]
    products = (differences.T @ differences).toarray().astype(np.int64)
    echelon, rank = nmod_mat(products.tolist(), _PRIME).rref()
    pivots: list[int] = []
    for column in range(len(products)):
        if len(pivots) < rank and echelon[len(pivots), column] != 0:
            pivots.append(column)
    return np.array(pivots, np.intp)


def _orthonormalising(products: Floats, totals: Floats) -> Floats:
    basis = inverse_factor(products)
    if basis is None or not inflations(totals, basis).max(initial=0.0) < _MOST_INFLATION:
        raise InputError(WEAKLY_LINKED)
    return basis
