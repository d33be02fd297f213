"""Regress the response on the columns that are not aliased, by the quickest solver that is sure."""

import math
from collections.abc import Sequence

import numpy as np

from lmcheck.exact.gram import Gram
from lmcheck.exact.solution import Solution
from lmcheck.exact.solvers.choice import first_solver
from lmcheck.exact.solvers.direct import Direct
from lmcheck.exact.solvers.rank import KeptColumns, select


def least_squares(gram: Gram, candidates: Sequence[int], tol: float) -> Solution:
    """Regress the response on the candidates that R's rule does not find aliased."""
    columns = gram.occupied(candidates)
    return _if_plainly_kept(gram, columns, tol) or _selected(gram, select(gram, columns, tol))


def determined_least_squares(gram: Gram, tol: float) -> tuple[Solution, float]:
    """On the columns that ``tol`` keeps or the data determine, with a tol that keeps them all."""
    columns = gram.occupied(range(gram.response))
    if solution := _if_plainly_kept(gram, columns, tol):
        return solution, tol
    selection = select(gram, columns, tol, determined=True)
    least = selection.least_remainder
    return _selected(gram, selection), tol if least >= tol else least / 2


def with_determined(solution: Solution, tol: float) -> tuple[Solution, float]:
    """The same, given the solution under ``tol`` alone."""
    if len(solution.columns) == solution.gram.response or not solution.drops_determined:
        return solution, tol
    fuller = determined_least_squares(solution.gram, tol)
    return (solution, tol) if fuller[0].columns == solution.columns else fuller


def _if_plainly_kept(gram: Gram, columns: list[int], tol: float) -> Solution | None:
    """None unless all the other columns, and so also the earlier ones, leave more than ``tol`` of each."""
    if not columns:
        return Solution.of(gram, columns, gram.response)
    if (solver := first_solver(gram, columns, gram.response)) is None:
        return None
    if isinstance(solver, Direct):
        share = math.sqrt(solver.inflation) * tol
    else:
        shares = np.sqrt(solver.variances) * np.sqrt(gram.known.squares[columns] + 2.0**-1000) * tol
        share = shares.max()
    return Solution(gram, columns, gram.response, solver) if share < 0.999 else None


def _selected(gram: Gram, selection: KeptColumns) -> Solution:
    if selection.preconditioner is None:
        return Solution.of(gram, selection.columns, gram.response)
    return Solution(
        gram, selection.columns, gram.response, selection.preconditioner, selection.drops_determined
    )
