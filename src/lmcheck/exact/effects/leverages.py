"""What the factors after the first add to each row's leverage: its squared length in a basis of their own.

The basis comes from Cholesky's factor, in doubles. A direction in which the panel is weakly linked has large
effects that cancel in every row, and loses digits. Those directions are made orthonormal again on the rows.
"""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from lmcheck.core.design import MAX_COLUMNS, Codes, Floats
from lmcheck.errors import InputError
from lmcheck.exact.effects.schur import WEAKLY_LINKED, Schur
from lmcheck.exact.level_sums import Levels, Meetings
from lmcheck.exact.solvers.preconditioner import inverse_factor

_LEADING = 0.75  # a share of a level's weight that only one row can have
_BLOCK_ENTRIES = 1 << 18
_WEAK = 2.0**8  # the sum of the squared terms of a direction, which magnifies its rounding
_MOST_WEAK_ENTRIES = 200_000_000  # rows times weak directions


def weight_shares(levels: Levels, reciprocals: Floats) -> tuple[Floats, Floats]:
    """Each row's share of the weight of its level in the first factor, and that of the level's other rows."""
    codes = levels.places[0]
    shares = reciprocals[codes] * (1.0 if levels.weights is None else levels.weights)
    leading = shares > _LEADING
    return shares, np.where(leading, np.bincount(codes, shares * ~leading)[codes], 1 - shares)


@dataclass(frozen=True, eq=False)
class FurtherLeverage:
    levels: Levels
    meetings: Meetings
    shares: Floats  # with ``rest``, the rows' ``weight_shares``
    rest: Floats
    basis: Floats  # a row for each level of the other factors, and a column for each direction but the weak
    weak_squares: Floats  # each row's, in those

    @classmethod
    def of(cls, levels: Levels, meetings: Meetings, schur: Schur, reciprocals: Floats) -> "FurtherLeverage":
        if (count := np.count_nonzero(schur.free)) > MAX_COLUMNS:
            raise InputError(
                f"Leverages take a dense matrix of the absorbed factors other than the largest. They have "
                f"{count:,} free levels, and the limit is {MAX_COLUMNS:,}. For robust errors, use HC1 or "
                "clusters."
            )
        if (inverse := inverse_factor(schur.matrix.toarray())) is None:
            raise InputError(WEAKLY_LINKED)
        basis = np.zeros((len(schur.free), count))
        basis[schur.free] = inverse
        shares, rest = weight_shares(levels, reciprocals)
        is_weak = np.einsum("i,ij,ij->j", schur.matrix.diagonal(), inverse, inverse) > _WEAK
        if not is_weak.any():
            return cls(levels, meetings, shares, rest, basis, np.zeros(len(shares)))
        basis, weak = basis.compress(~is_weak, axis=1), basis.compress(is_weak, axis=1)
        return cls(levels, meetings, shares, rest, basis, _weak_squares(levels, shares, basis, weak))

    def __call__(self, chosen: Codes) -> Floats:
        levels, first, start, basis = self.levels, self.levels.places[0], self.levels.ends[0], self.basis
        squares, leading = self.weak_squares[chosen], self.shares > _LEADING
        # A row that outweighs the rest of its level is left out of the mean, from which it barely differs.
        for leads in np.unique(leading[chosen]).tolist():
            means = self.meetings.sums(self.shares * ~leading if leads else self.shares)[:start, start:]
            places = np.flatnonzero(leading[chosen] == leads)
            places = places[np.argsort(first[chosen[places]])]
            for block in np.array_split(places, len(places) * basis.shape[1] // _BLOCK_ENTRIES + 1):
                rows = chosen[block]
                left = sum(basis[codes[rows] - start] for codes in levels.places[1:])
                present, where = np.unique(first[rows], return_inverse=True)
                left = left * (self.rest[rows, None] if leads else 1.0) - (means[present] @ basis)[where]
                squares[block] += np.einsum("ij,ij->i", left, left)
        return squares if levels.weights is None else squares * levels.weights[chosen]


def _weak_squares(levels: Levels, shares: Floats, basis: Floats, weak: Floats) -> Floats:
    """Each row's squared length in the ``weak`` directions, once they and ``basis`` are orthonormal."""
    if len(shares) * weak.shape[1] > _MOST_WEAK_ENTRIES:
        raise InputError(
            f"The absorbed factors are weakly linked in {weak.shape[1]:,} places, which is too many for the "
            f"leverages of {len(shares):,} rows to keep their digits. For robust errors, use HC1 or clusters."
        )
    first, start = levels.places[0], levels.ends[0]
    weights = np.ones(len(shares)) if levels.weights is None else levels.weights
    others = [codes - start for codes in levels.places[1:]]

    def demeaned(effects: Floats) -> Floats:
        values: Any = sum(effects[codes] for codes in others)
        for _ in range(2):  # the second takes out the rounding of the first means
            values -= np.bincount(first, values * shares)[first]
        return np.asarray(values)

    # On this grid, a row's effects add up exactly.
    grid = np.ldexp(1.0, np.frexp(np.abs(weak).max(axis=0) * len(others))[1] - 52)
    columns, sums = np.empty((weak.shape[1], len(shares))), np.empty(weak.T.shape)
    for k, effects in enumerate((np.rint(weak / grid) * grid).T):
        columns[k] = demeaned(effects)
        sums[k] = sum(np.bincount(codes, columns[k] * weights, len(basis)) for codes in others)
    for k, overlap in enumerate(sums @ basis @ basis.T):
        columns[k] -= demeaned(overlap)
    blocks = levels.blocks()
    inverse = inverse_factor(reduce(add, ((columns[:, k] * weights[k]) @ columns[:, k].T for k in blocks)))
    if inverse is None:
        raise InputError(WEAKLY_LINKED)
    return np.concatenate([((inverse.T @ columns[:, k]) ** 2).sum(axis=0) for k in blocks])
