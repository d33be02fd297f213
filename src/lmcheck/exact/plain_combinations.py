"""Combinations of the coefficients in plain doubles, for the usual case where little cancels in them.

A solution's coefficients and inverse are right to their last place, so the only error is what cancelling
magnifies. Each function bounds that, and gives None where fewer than 12 digits are sure to be left.
"""

from typing import NamedTuple

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.exact.combinations import log_determinant
from lmcheck.exact.solution import Solution

_MOST_LOSS = 2.0**10


class PlainScores(NamedTuple):
    """As in ``Orthonormal``."""

    values: Floats
    log_volume: float


def plain_values(solution: Solution, rows: Floats) -> Floats | None:
    """L b - r, where ``rows`` is [L r]."""
    values, sizes = _sums(solution, rows)
    return values if (sizes <= _MOST_LOSS * np.abs(values)).all() else None


def plain_lengths(solution: Solution, rows: Floats) -> Floats | None:
    """The roots of the diagonal of L inverse(X'WX) L'."""
    spreads, shares = _shares(solution, rows)
    squares = np.einsum("ij,ij->i", shares @ solution.correlations, shares)
    return spreads * np.sqrt(squares) if (squares * _MOST_LOSS >= 1).all() else None


def plain_scores(solution: Solution, rows: Floats) -> Floats | None:
    """L b - r, recombined in order to be uncorrelated and of variance 1."""
    (values, sizes), (spreads, shares) = _sums(solution, rows), _shares(solution, rows)
    if (inverse := _inverse_factor(shares @ solution.correlations @ shares.T)) is None:
        return None
    scores = inverse @ (values / spreads)
    return (
        scores if (np.abs(inverse) @ (sizes / spreads)).max() <= _MOST_LOSS * np.abs(scores).max() else None
    )


def coefficient_scores(solution: Solution, columns: list[int]) -> PlainScores | None:
    """The same for some coefficients by themselves, with nothing to add up."""
    places = [solution.columns.index(column) for column in columns]
    errors = solution.unit_errors[places]
    scores, log_volume = solution.coefficients[places] / errors, float(np.log(errors).sum())
    if len(places) < 2:
        return PlainScores(scores, log_volume)
    if (inverse := _inverse_factor(solution.correlations[places][:, places])) is None:
        return None
    return PlainScores(inverse @ scores, log_volume - log_determinant(inverse))


def _sums(solution: Solution, rows: Floats) -> tuple[Floats, Floats]:
    """With the size of each one's terms."""
    with np.errstate(all="ignore"):
        terms = rows[:, solution.columns] * solution.coefficients
        sizes = np.abs(terms).sum(axis=1) + np.abs(rows[:, -1])
        return terms.sum(axis=1) - rows[:, -1], np.where(sizes < np.inf, sizes, np.nan)


def _shares(solution: Solution, rows: Floats) -> tuple[Floats, Floats]:
    """Each row's standard error were nothing to cancel, and each coefficient's share of that."""
    with np.errstate(all="ignore"):
        terms = rows[:, solution.columns] * solution.unit_errors
        spreads = np.abs(terms).sum(axis=1)
        return spreads, terms / spreads[:, None]


def _inverse_factor(products: Floats) -> Floats | None:
    """Of Cholesky's factor, for a matrix whose entries are right to 2**-53."""
    try:
        inverse = np.linalg.inv(np.linalg.cholesky(products))
    except np.linalg.LinAlgError:
        return None
    return np.asarray(inverse, float) if (inverse * inverse).sum(axis=0).max() <= _MOST_LOSS / 4 else None
