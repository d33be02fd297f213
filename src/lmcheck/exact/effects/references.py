"""Which levels of several factors are references, whose dummies add nothing to those of the other levels.

Two factors have one in each part of the panel that rows connect. With more, the effects that add up to 0
in every row are found by elimination modulo a prime, in which nothing is rounded.
"""

from typing import Any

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

# Levels, and for each the levels of a row in which it is the last to become known.
Round = tuple[Codes, Codes]


def free_levels(levels: Levels, shared: Any, totals: Floats) -> NDArray[np.bool_]:
    """Those that have weight and are no reference. ``shared`` is sparse, and holds the pairs that meet."""
    from scipy.sparse.csgraph import connected_components

    first, second = levels.ends[:2]
    linked = shared if len(levels.ends) == 2 else shared[:second, :second]
    parts = connected_components(linked, directed=False)[1]
    heaviest_first = first + np.argsort(-totals[first:second], kind="stable")
    free = totals > 0
    free[heaviest_first[np.unique(parts[heaviest_first], return_index=True)[1]]] = False
    if len(levels.ends) > 2:
        rows = np.column_stack(levels.places)
        rows = rows if levels.weights is None else rows[levels.weights > 0]
        candidates = second + np.argsort(-totals[second:], kind="stable")
        unknowns, rounds = _substitutions(rows, ~free, candidates)
        free[_undetermined(rows, unknowns, rounds, len(free))] = False
    return free


def _substitutions(rows: Codes, known: NDArray[np.bool_], candidates: Codes) -> tuple[Codes, list[Round]]:
    """A few levels, and the order in which rows that add up to 0 give all other effects from theirs."""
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
            ready = rows[touched[lacking[touched] == 1]]
            latest, places = np.unique(ready[~known[ready]], return_index=True)
            known[latest] = True
            rounds.append((latest, ready[places]))
        candidates = candidates[~known[candidates]]
        if not len(candidates):
            return unknowns, rounds
        if len(unknowns) == MAX_COLUMNS:
            raise InputError(
                f"The absorbed factors have so few rows to a level that counting their df takes more than "
                f"{MAX_COLUMNS:,} unknowns. Absorb two factors, or coarser ones."
            )
        latest = candidates[: min(max(len(unknowns) // 4, 32), MAX_COLUMNS - len(unknowns))]
        known[latest] = True
        unknowns = np.concatenate([unknowns, latest])


def _ranges(starts: Codes, stops: Codes) -> Codes:
    """The numbers from each start up to its stop, in one run."""
    counts = stops - starts
    return np.asarray(np.arange(counts.sum()) + np.repeat(stops - np.cumsum(counts), counts))


def _undetermined(rows: Codes, unknowns: Codes, rounds: list[Round], size: int) -> Codes:
    """The unknowns that can still take any values, when every row's effects add up to 0."""

    def row_sums(chosen: Codes, values: Floats) -> NDArray[np.int32]:
        effects = np.zeros((size, values.shape[1]), np.int32)
        effects[unknowns] = values
        for found, sources in rounds:
            effects[found] = -effects[sources].sum(axis=1, dtype=np.int32) % _PRIME
        return np.asarray(sum(effects[places] for places in chosen.T) % _PRIME)

    generator = np.random.default_rng(0)
    left, solutions = unknowns, np.eye(len(unknowns))  # a column for each unknown that is left
    while len(left):
        trials = solutions @ generator.integers(_PRIME, size=(len(left), _TRIALS)) % _PRIME
        failing = np.flatnonzero(row_sums(rows, trials).any(axis=1))
        if not len(failing):
            break
        chosen = rows[generator.choice(failing, min(len(failing), _ROWS_AT_ONCE), replace=False)]
        blocks = np.array_split(solutions, len(left) * size // _ENTRIES_AT_ONCE + 1, axis=1)
        equations = np.hstack([row_sums(chosen, block) for block in blocks])
        reduced, rank = nmod_mat(equations.tolist(), _PRIME).rref()
        echelon = np.array(list(map(int, reduced.entries())), float).reshape(equations.shape)[:rank]
        pivots = (echelon != 0).argmax(axis=1)
        solutions = np.delete((solutions - solutions[:, pivots] @ echelon) % _PRIME, pivots, axis=1)
        left = np.delete(left, pivots)
    return left
