"""A second opinion, in doubles, on which columns of a design can be estimated."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lmcheck.core.design import Design
from lmcheck.fitting.results.solvers import triangle_of

_ROUNDING = 1e-14  # of a decomposition, for each unit of the columns that are combined


def rank_in_doubles(design: Design, kept: Sequence[int], tol: float, rounding: float = _ROUNDING) -> int:
    """How many columns R's rule keeps, given that it keeps these. Where rounding cannot tell, they stand."""
    dropped = sorted(set(range(len(design.columns))).difference(kept))
    if not design.columns:
        return 0
    X = design.matrix[:, [*kept, *dropped]]
    X = X if design.weights is None else X * np.sqrt(design.weights / design.weights.max())[:, None]
    largest = np.abs(X).max(axis=0)
    triangle = triangle_of(X / np.where(largest > 0, largest, 1.0))
    lengths = np.linalg.norm(triangle, axis=0)
    triangle /= np.where(lengths > 0, lengths, 1.0)
    rank = min(len(kept), len(triangle))
    remainders = np.abs(triangle.diagonal()[:rank])
    if not remainders.all():
        return int(np.count_nonzero(remainders))

    # Each column, in the coordinates of the kept columns that come before it and of all the rest.
    earlier = np.arange(len(triangle))[:, None] < np.searchsorted(kept, [*kept, *dropped])
    left = np.linalg.norm(np.where(earlier, 0.0, triangle), axis=0)
    combinations = np.linalg.solve(triangle[:rank, :rank], np.where(earlier, triangle, 0.0)[:rank])
    doubt = rounding * (1 + np.abs(combinations).sum(axis=0)) + 1e-3 * tol
    wrongly_kept = left[:rank] + doubt[:rank] < tol
    wrongly_dropped = left[len(kept) :] - doubt[len(kept) :] > tol
    return rank - int(wrongly_kept.sum()) + int(wrongly_dropped.sum())


def rank_within(design: Design, within: Design, kept: Sequence[int], tol: float) -> int:
    """The same for what absorbed effects leave. A column with less than ``tol`` of it left has nothing."""
    if not design.columns:
        return 0
    largest = np.maximum(np.abs(design.matrix).max(axis=0), 1e-300)
    before, after = (
        np.sqrt(np.average((one.matrix / largest) ** 2, axis=0, weights=design.weights))
        for one in (design, within)
    )
    doubt = np.where(np.isin(np.arange(len(largest)), kept), -1, 1) * (_ROUNDING + 1e-3 * tol)
    left = after > (tol + doubt) * before
    # The rounding of the demeaning is that of the columns as they were.
    blur = _ROUNDING * np.max(before[left] / np.maximum(after[left], 1e-300), initial=1.0)
    return rank_in_doubles(replace(within, matrix=within.matrix * left), kept, tol, blur)
