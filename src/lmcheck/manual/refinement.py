"""The quick route: solve in doubles, correct against the exact cross-products, and bound what is left.

With Z0 an approximate inverse of G and R = I - G Z0 formed exactly, the inverse is
Z0 (I + R + R**2 + ...). With b0 an approximate solution and r = g - G b0 formed exactly, the solution
is b0 + inverse(G) r. Bounds are taken with every column scaled to unit length.
"""

import math
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from lmcheck.manual.fixedpoint import Fixed
from lmcheck.manual.rationals import from_float
from lmcheck.model import Floats

ROUNDOFF = 2.0**-53
ACCURACY = 2.0**-55  # the relative error allowed before the final rounding
_SMALLEST = 2.0**-400  # below this, squares may have underflowed


@dataclass(frozen=True, eq=False)
class Refined:
    inverse: Floats
    inflation: float  # the largest of G[j, j] * inverse[j, j]
    coefficients: Floats  # rows that add up to the solution
    settled: bool  # False if a coefficient or the residual is too near zero for the bound to prove its digits
    residual_ss: fmpq
    residual_ss_error: fmpq


def refine(system: Fixed) -> Refined | None:
    """Solve the normal equations, whose last row and column are the response's, or give up."""
    rounded = system.floats()
    p = len(rounded) - 1
    gram = rounded[:p, :p]
    squares = gram.diagonal()
    if squares.min() < _SMALLEST:
        return None
    lengths = np.sqrt(squares)
    sides = np.eye(p, p + 1)
    sides[:, p] = rounded[:p, p]
    try:
        solved = np.linalg.solve(gram / lengths[:, None], sides / lengths[:, None])
    except np.linalg.LinAlgError:
        return None
    guess, start = solved[:, :p], solved[:, p]
    if not 0.5 < (guess.diagonal() * squares).max() < 1e15:
        return None

    # One exact product serves both: the last column is (b0, -1), scaled to the size of Z0.
    largest = guess.diagonal().max()
    scale = 2.0 ** (math.frexp(largest)[1] - math.frexp(max(np.abs(start).max(), 1.0))[1] - 1)
    trial = np.zeros((p + 1, p + 1))
    trial[:p, :p], trial[:p, p], trial[p, p] = guess, start * scale, -scale
    digits = Fixed.of(trial, 2 if largest * squares.max() < 2**10 else 3)
    trial = digits.floats()  # exact: rounding to digits only shortens a double
    if trial[p, p] != -scale:
        return None
    guess, start = trial[:p, :p], trial[:p, p] / scale
    product = system @ digits
    defect = -product.floats(-np.eye(p + 1))[:p]
    remainder, residual = defect[:, :p], defect[:, p] / scale

    contraction = math.sqrt((1 / squares) @ (remainder * remainder) @ squares)
    if not contraction < 2.0**-8:
        return None
    correction, neglected = guess @ remainder, contraction**2
    while neglected > ROUNDOFF * contraction and neglected > 2.0**-70:
        correction, neglected = (guess + correction) @ remainder, neglected * contraction
    inverse = guess + correction
    rounding = (p + 6) * ROUNDOFF
    slack = 2 * (rounding * contraction + neglected)
    row_norms = np.sqrt((inverse * inverse) @ squares)
    if not (row_norms * slack <= ACCURACY * inverse.diagonal() * lengths).all():
        return None

    step = inverse @ residual
    solution = start + step
    error = (rounding + slack) * (math.sqrt((residual * residual) @ (1 / squares)) + _SMALLEST)
    residual_ss = -product.entry(p, p) / from_float(scale) - from_float(float(solution @ residual))
    ss_error = from_float(2 * error * math.sqrt((solution * solution) @ squares))
    settled = (row_norms * error <= ACCURACY * np.abs(solution)).all() and ss_error * 2**56 <= residual_ss
    return Refined(
        inverse=inverse,
        inflation=float((inverse.diagonal() * squares).max()),
        coefficients=np.array([start, step]),
        settled=bool(settled),
        residual_ss=residual_ss,
        residual_ss_error=ss_error,
    )


def screen_aliased(gram: Fixed, tol: float) -> list[int] | None:
    """The columns left once those that are provably aliased are dropped, if the rest may be independent.

    Doubles suggest a combination of the earlier columns. The exact length of what it leaves is an upper
    bound on the least that can be left.
    """
    rounded = gram.floats()
    squares, size = rounded.diagonal(), len(rounded)
    if squares.min() < _SMALLEST:
        return None
    basis, kept, leftovers = np.zeros((size, size)), [], {}
    for column in range(size):
        known = basis[: len(kept)]
        coordinates = known @ rounded[column]
        leftover = -(coordinates @ known)
        leftover[column] = 1.0
        pivot = squares[column] - coordinates @ coordinates
        if pivot > 1e-11 * squares[column]:
            basis[len(kept)] = leftover / math.sqrt(pivot)
            kept.append(column)
        else:
            leftovers[column] = leftover
    if not leftovers:
        return None
    combinations = Fixed.of(np.array(list(leftovers.values())), 4)
    left = (combinations @ gram @ combinations.transposed()).floats().diagonal()
    own = combinations.floats()[:, list(leftovers)].diagonal()
    return kept if (left < 0.999 * (tol * own) ** 2 * squares[list(leftovers)]).all() else None
