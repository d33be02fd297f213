"""Columns that were left out of a solution, as combinations of the kept columns before them."""

from typing import NamedTuple

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.exact.rationals import root
from lmcheck.exact.solution import Solution
from lmcheck.exact.solvers.preconditioner import Preconditioner
from lmcheck.exact.solvers.rank import DATA_ROUNDING, DISCERNING_BITS
from lmcheck.exact.solvers.refinement import Correction, Equations

_NO_SHARE = 1e-12
_MOST_STEPS = 64  # each gains 20 bits or more


class Dependency(NamedTuple):
    """A column as a combination of others."""

    coefficients: dict[int, float]  # by column; only those that matter
    remainder: float  # the share of the column's length that they leave
    within_rounding: bool  # whether that is no more than the rounding of the data


def dependencies(solution: Solution, targets: list[int]) -> dict[int, Dependency]:
    """All from the solution's one factorisation. Its columns must be in ascending order."""
    gram, columns = solution.gram, np.array(solution.columns, int)
    found = dict.fromkeys(targets, Dependency({}, 0.0, True))
    if not (targets := gram.occupied(targets)):
        return found
    preconditioner = solution.preconditioner
    together = None if preconditioner is None else _combinations(solution, preconditioner, targets)
    if together is None:
        return found | {target: _by_itself(solution, target) for target in targets}
    coefficients, shares, remainders = together
    coefficients = np.ldexp(coefficients, gram.exponents[targets] - gram.exponents[columns, None])
    for k, target in enumerate(targets):
        found[target] = _dependency(solution.columns, coefficients[:, k], shares[:, k], remainders[k])
    return found


def _dependency(columns: list[int], coefficients: Floats, shares: Floats, remainder: float) -> Dependency:
    matter = np.flatnonzero(shares > max(10 * remainder, _NO_SHARE)).tolist()
    within_rounding = remainder <= DATA_ROUNDING * (1 + float(shares.sum()))
    return Dependency({columns[k]: float(coefficients[k]) for k in matter}, remainder, within_rounding)


def _combinations(
    solution: Solution, preconditioner: Preconditioner, targets: list[int]
) -> tuple[Floats, Floats, list[float]] | None:
    """For the scaled columns: each term's coefficient and share, to 1e-15, and the remainders, to 1e-17.

    None if the corrections do not settle.
    """
    columns = solution.columns
    solution.gram.tighten_to([*columns, *targets], 2.0**-DISCERNING_BITS)
    system = solution.gram.known.take([*columns, *targets])
    lengths, target_lengths = np.split(np.sqrt(system.squares), [len(columns)])
    equations = Equations(system, preconditioner, np.less.outer(columns, targets))
    contraction = float(np.linalg.norm(preconditioner.defect)) ** 2  # of leaving later columns out
    inflation = float((preconditioner.row_norms * lengths).max())
    step = equations.start()
    for _ in range(_MOST_STEPS):
        scales = np.ldexp(1 / target_lengths, step.exponent)
        changes = np.sqrt(step.gains) * scales
        errors = step.errors * scales + contraction * changes
        if (errors * inflation).max() <= 1e-15 and (errors * changes).max() <= 1e-34:
            break
        step = Correction.of(equations, step.after)
    else:
        return None
    coefficients = step.after.floats()[: len(columns)]
    left = np.array([root(abs(squares)) for squares in step.residual_ss()])
    return (
        coefficients,
        np.abs(coefficients) * lengths[:, None] / target_lengths,
        (left / target_lengths).tolist(),
    )


def _by_itself(solution: Solution, target: int) -> Dependency:
    gram = solution.gram
    own = Solution.of(gram, [column for column in solution.columns if column < target], target)
    squares = gram.entry(target, target)
    lengths = np.array([root(gram.entry(column, column) / squares) for column in own.columns])
    shares = np.abs(own.coefficients) * lengths
    return _dependency(own.columns, own.coefficients, shares, root(own.residual_ss / squares))
