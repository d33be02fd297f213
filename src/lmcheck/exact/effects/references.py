"""Which levels of several factors are references, whose dummies add nothing to those of the other levels.

Two factors have one in each part of the panel that rows connect. With more, the effects that add up to 0
in every row are found by elimination modulo a prime, in which nothing is rounded.
"""

from dataclasses import dataclass
from functools import reduce
from operator import iadd
from typing import Any, NamedTuple

import numpy as np
from flint import nmod_mat
from numpy.typing import NDArray

from lmcheck.core.design import MAX_COLUMNS, Codes, Floats
from lmcheck.errors import InputError
from lmcheck.exact.level_sums import Levels

_PRIME = 1_048_573  # below 2**20, so that a double holds the sum of MAX_COLUMNS products
_TRIALS = 3  # random solutions. Each hides a row that it should fail with a chance of 1 / _PRIME
_ROWS_AT_ONCE = 400  # since Ctrl-C has to wait for FLINT
_ENTRIES_AT_ONCE = 1 << 21


class _Substitutions(NamedTuple):
    """A few levels, and the order in which rows that add up to 0 give all other effects from theirs."""

    unknowns: Codes
    rounds: list[tuple[Codes, Codes]]  # levels, and for each those of a row in which it is the last unknown
    size: int

    @classmethod
    def of(cls, rows: Codes, known: NDArray[np.bool_], candidates: Codes) -> "_Substitutions":
        from scipy import sparse

        starts = np.arange(0, rows.size + 1, rows.shape[1])
        by_row = sparse.csr_array((np.ones(rows.size, bool), rows.ravel(), starts), (len(rows), len(known)))
        by_level = by_row.tocsc()
        lacking = np.full(len(rows), rows.shape[1])
        latest, unknowns, rounds = np.flatnonzero(known), candidates[:0], []
        while True:
            while len(latest):
                touched = by_level.indices[_ranges(by_level.indptr[latest], by_level.indptr[latest + 1])]
                np.subtract.at(lacking, touched, 1)
                ready = rows.take(touched[lacking[touched] == 1], axis=0)
                latest, places = np.unique(ready[~known[ready]], return_index=True)
                known[latest] = True
                rounds.append((latest, ready[places]))
            candidates = candidates[~known[candidates]]
            if not len(candidates):
                return cls(unknowns, rounds, len(known))
            if len(unknowns) == MAX_COLUMNS:
                raise InputError(
                    f"The absorbed factors have so few rows to a level that counting their df takes more "
                    f"than {MAX_COLUMNS:,} unknowns. Absorb two factors, or coarser ones."
                )
            latest = candidates[: min(max(len(unknowns) // 4, 32), MAX_COLUMNS - len(unknowns))]
            known[latest] = True
            unknowns = np.concatenate([unknowns, latest])

    def effects(self, values: Floats) -> NDArray[np.int32]:
        """Of all levels, modulo the prime, for each column of values of the unknowns."""
        effects = np.zeros((self.size, values.shape[1]), np.int32)
        effects[self.unknowns] = values
        for found, sources in self.rounds:
            effects[found] = _modulo(-_row_sums(effects, sources))
        return effects

    def blocks(self, values: Floats) -> list[Floats]:
        return np.array_split(values, values.shape[1] * self.size // _ENTRIES_AT_ONCE + 1, axis=1)


class _Freedom(NamedTuple):
    """Effects that add up to 0 in every row, and are 0 at the references of the first two factors."""

    substitutions: _Substitutions
    references: Codes  # the unknowns that can take any values
    solutions: Floats  # for a 1 in each of those, a column of the values of all the unknowns

    @classmethod
    def of(cls, rows: Codes, substitutions: _Substitutions) -> "_Freedom":
        def row_sums(chosen: Codes, values: Floats) -> NDArray[np.int32]:
            return _modulo(_row_sums(substitutions.effects(values), chosen))

        generator = np.random.default_rng(0)
        left, solutions = substitutions.unknowns, np.eye(len(substitutions.unknowns))
        while len(left):
            trials = solutions @ generator.integers(_PRIME, size=(len(left), _TRIALS)) % _PRIME
            failing = np.flatnonzero(row_sums(rows, trials)) // _TRIALS
            if not len(failing):
                break
            chosen = rows[
                generator.choice(failing, min(len(failing), len(left), _ROWS_AT_ONCE), replace=False)
            ]
            equations = np.hstack([row_sums(chosen, block) for block in substitutions.blocks(solutions)])
            reduced, rank = nmod_mat(equations.tolist(), _PRIME).rref()
            echelon = np.array(list(map(int, reduced.entries()[: rank * len(left)])), float).reshape(rank, -1)
            pivots = (echelon != 0).argmax(axis=1)
            solutions = np.delete((solutions - solutions[:, pivots] @ echelon) % _PRIME, pivots, axis=1)
            left = np.delete(left, pivots)
        return cls(substitutions, left, solutions)

    def products(self, sides: Floats) -> Floats | None:
        """Of each row of ``sides`` with each solution. None unless those are small whole numbers."""
        products = []
        for block in self.substitutions.blocks(self.solutions):
            effects = self.substitutions.effects(block)
            effects -= (effects > _PRIME // 2) * np.int32(_PRIME)
            if np.abs(effects).max(initial=0) > _PRIME**0.5:
                return None
            products.append(sides @ effects)
        return np.hstack(products)


@dataclass(frozen=True, eq=False)
class References:
    free: NDArray[np.bool_]  # the levels that have weight and are no reference
    ends: tuple[int, ...]
    parts: Codes  # of the panel that the first two factors connect: for each of their levels
    anchors: Codes  # the reference of each part
    freedom: _Freedom | None  # with more than two factors

    @classmethod
    def of(cls, levels: Levels, shared: Any, totals: Floats) -> "References":
        """``shared`` is sparse, and holds the pairs of levels that meet."""
        from scipy.sparse.csgraph import connected_components

        first, second = levels.ends[:2]
        linked = shared if len(levels.ends) == 2 else shared[:second, :second]
        parts = connected_components(linked, directed=False)[1]
        heaviest_first = first + np.argsort(-totals[first:second], kind="stable")
        anchors = heaviest_first[np.unique(parts[heaviest_first], return_index=True)[1]]
        free, freedom = totals > 0, None
        free[anchors] = False
        if len(levels.ends) > 2:
            rows = np.column_stack(levels.places)
            rows = rows if levels.weights is None else rows[levels.weights > 0]
            candidates = second + np.argsort(-totals[second:], kind="stable")
            freedom = _Freedom.of(rows, _Substitutions.of(rows, ~free, candidates))
            free[freedom.references] = False
        return cls(free, levels.ends, parts, anchors, freedom)

    def completed(self, sides: Floats) -> Floats | None:
        """For more than two factors: sides that are 0 at the references, with what makes them consistent."""
        if self.freedom is None or (products := self.freedom.products(sides)) is None:
            return None
        completed, second = sides.copy(), self.ends[1]
        completed[:, self.freedom.references] = -products
        signs = np.where(np.arange(second) < self.ends[0], 1.0, -1.0)
        for row in completed:
            row[self.anchors] = np.bincount(self.parts, row[:second] * signs)[self.parts[self.anchors]]
        return completed


def _row_sums(effects: NDArray[np.int32], rows: Codes) -> NDArray[np.int32]:
    return np.asarray(reduce(iadd, (effects.take(places, axis=0) for places in rows.T)))


def _modulo(values: NDArray[np.int32]) -> NDArray[np.int32]:
    """NumPy divides many times faster than it takes remainders."""
    return values - values // _PRIME * _PRIME


def _ranges(starts: Codes, stops: Codes) -> Codes:
    """The numbers from each start up to its stop, in one run."""
    counts = stops - starts
    return np.asarray(np.arange(counts.sum()) + np.repeat(stops - np.cumsum(counts), counts))
