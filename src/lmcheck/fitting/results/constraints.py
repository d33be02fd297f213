"""Lb = r, as statsmodels' tests take it, but under R's names and whichever formula engine is set."""

from typing import Any

import numpy as np
from patsy import PatsyError
from patsy.constraint import linear_constraint
from scipy.linalg import qr, solve_triangular

from lmcheck.core.design import INTERCEPT, Floats
from lmcheck.errors import InputError


def read_constraints(constraints: Any, names: list[str]) -> tuple[Floats, Floats]:
    """The intercept goes by R's name or by statsmodels'."""
    # patsy takes no name in brackets.
    intercept = "the intercept" if "Intercept" in names else "Intercept"
    try:
        read = linear_constraint(_renamed(constraints, intercept), _renamed(list(names), intercept))
    except (PatsyError, ValueError) as error:
        raise InputError(
            f"The hypothesis cannot be read: {error}\nfit.results has the coefficients {', '.join(names)}. "
            "Use those, or lmcheck.hypothesis(fit, ...)."
        ) from error
    return read.coefs, read.constants.ravel()


def _renamed(constraints: Any, intercept: str) -> Any:
    if isinstance(constraints, str):
        return constraints.replace(INTERCEPT, intercept)
    if isinstance(constraints, dict):
        return {_renamed(name, intercept): value for name, value in constraints.items()}
    return [_renamed(item, intercept) for item in constraints] if type(constraints) is list else constraints


def independent(L: Floats, r: Floats) -> tuple[Floats, Floats]:
    """The same hypothesis without equations that follow from the others."""
    rank = _rank(L)
    if rank == len(L):
        return L, r
    if _rank(np.column_stack([L, r])) > rank:
        raise InputError(
            "The equations contradict each other. Drop one, or see lmcheck.hypothesis(fit, ...)."
        )
    kept = qr(_equilibrated(L).T, mode="r", pivoting=True)[1][:rank]
    return L[kept], r[kept]


def _equilibrated(matrix: Floats) -> Floats:
    for axis in (0, 1):
        sizes = np.abs(matrix).max(axis=axis, keepdims=True)
        matrix = matrix / np.where(sizes > 0, sizes, 1)
    return matrix


def _rank(matrix: Floats) -> int:
    return int(np.linalg.matrix_rank(_equilibrated(matrix)))


def orthonormal(L: Floats, r: Floats) -> tuple[Floats, Floats]:
    """The same hypothesis in rows at right angles, so that none is lost when LVL' is inverted."""
    rows, triangle = np.linalg.qr(L.T)
    return np.asarray(rows.T, float), solve_triangular(triangle, r, trans="T")
