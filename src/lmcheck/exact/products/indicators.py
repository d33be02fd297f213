"""Columns that are mostly 0 and otherwise 1. Their cross-products are counts and sums over their rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Floats, Indices

_FEWEST = 24  # columns
_FEWEST_ENTRIES = 100_000
_FULLEST = 0.1  # the share of a column's rows that are not 0
_SAMPLE = 128  # rows


@dataclass(frozen=True, eq=False)
class Indicators:
    columns: Indices
    matrix: Any  # SciPy's compressed rows

    @classmethod
    def among(cls, X: Floats, exponents: NDArray[np.int64]) -> "Indicators | None":
        """Those of X, if there are enough to repay the search. Once scaled, each of their values is 1/2."""
        if X.shape[1] < _FEWEST or X.size < _FEWEST_ENTRIES:
            return None
        ones = np.ldexp(0.5, exponents[: X.shape[1]])
        sample = X[:: max(len(X) // _SAMPLE, 1)]
        chosen = ((sample != 0).mean(axis=0) <= _FULLEST) & ((sample == 0) | (sample == ones)).all(axis=0)
        if np.count_nonzero(chosen) < _FEWEST:
            return None
        from scipy import sparse

        rows, columns = _occupied(X, chosen)
        chosen[columns[X[rows, columns] != ones[columns]]] = False
        if not chosen.any():
            return None
        rows, columns = rows[chosen[columns]], columns[chosen[columns]]
        entries = np.ones(len(rows)), (rows, np.cumsum(chosen)[columns] - 1)
        return cls(np.flatnonzero(chosen), sparse.csr_array(entries, (len(X), np.count_nonzero(chosen))))

    def sums(self, block: slice, values: Floats) -> Floats:
        """For each indicator, the sums of ``values``, which has one variable to a row, over its rows."""
        return np.asarray(self.matrix[block].T @ values.T)

    def counts(self, block: slice, weights: Floats) -> tuple[Indices, Indices, Floats]:
        """The pairs of columns that share rows, and the weight of those rows."""
        matrix = self.matrix[block]
        weighted = matrix.copy()
        weighted.data = np.repeat(weights, np.diff(matrix.indptr))
        shared = (matrix.T @ weighted).tocoo()
        return self.columns[shared.row], self.columns[shared.col], shared.data


def _occupied(X: Floats, chosen: NDArray[np.bool_]) -> tuple[Indices, Indices]:
    """The row and column of each entry of the chosen columns that is not 0, found in the order of memory."""
    first, last = np.flatnonzero(chosen)[[0, -1]]
    occupied = X[:, first : last + 1] != 0
    occupied[:, ~chosen[first : last + 1]] = False
    if occupied.flags.c_contiguous:
        rows, columns = np.divmod(np.flatnonzero(occupied), occupied.shape[1])
    else:
        columns, rows = np.divmod(np.flatnonzero(occupied.T), len(X))
    return rows, columns + first
