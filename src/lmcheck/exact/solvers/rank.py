"""Which columns to keep: those of which the kept ones before them leave enough.

A factorisation in long fixed point decides, with a proof. What it cannot prove goes to FLINT: a tie with
``tol``, a ``tol`` of 0, and sizes that doubles cannot span.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat, ctx, fmpz_mat
from numpy.typing import NDArray

from lmcheck.core.design import Floats
from lmcheck.exact.fixedpoint import Fixed
from lmcheck.exact.gram import Gram
from lmcheck.exact.rationals import from_float
from lmcheck.exact.solvers.cholesky import Factorisation, factorise
from lmcheck.exact.solvers.preconditioner import OutOfRangeError, Preconditioner

# Numbers saved to 15 digits are off by up to 5e-15, and each term of a combination brings its own error.
DATA_ROUNDING = 4e-15
DISCERNING_BITS = 110  # of the products, which tell a remainder from that rounding
_MOST_BITS = 1000  # below 1, beyond which a bound would leave the range of doubles


class KeptColumns(NamedTuple):
    columns: list[int]
    preconditioner: Preconditioner | None
    least_remainder: float  # no more than the least share of a kept column's length that is left
    drops_determined: bool = True  # whether more than the rounding of the data may be left of a dropped one


def select(gram: Gram, candidates: list[int], tol: float, *, determined: bool = False) -> KeptColumns:
    """R's rule: drop a column if less than ``tol`` of its length is left.

    With ``determined``, it must also be no more than the rounding of the data can account for.
    """

    def keeps(remainder: float, shares: Callable[[], float]) -> bool:
        if remainder >= tol:  # but the factorisation's own noise is never taken for a column
            return remainder > DATA_ROUNDING or remainder > noise * (1 + shares())
        if remainder <= DATA_ROUNDING or remainder <= DATA_ROUNDING * (1 + shares()):
            return False
        below_tol.append(remainder)
        return determined

    bits: float = DISCERNING_BITS
    while bits <= _MOST_BITS:
        gram.tighten_to(candidates, 2.0**-bits)
        products = gram.known.take(candidates)
        squares, noise = products.squares, 2.0 ** (12 - bits / 2)
        if not squares.min() > 2.0 ** (bits - _MOST_BITS):
            break
        below_tol: list[float] = []
        found = factorise(products.centre, bits, keeps, gram.n)
        if found is None:
            bits *= 1.6
            continue
        columns = [candidates[k] for k in found.kept]
        is_proved = partial(
            _is_proved, found, squares, 2 * products.radii.max(), None if determined else tol, gram.n
        )
        if is_proved(reach := float(np.linalg.norm(np.abs(found.inverse).sum(axis=0)))):
            try:
                preconditioner = Preconditioner.of(gram, columns, found.inverse)
            except OutOfRangeError:
                break
            if is_proved(reach := preconditioner.reach):
                least = float(found.remainders[found.kept].min())
                return KeptColumns(columns, preconditioner, least, bool(below_tol) and not determined)
        if not tol:  # no bound shows that nothing at all is left
            break
        bits = max(bits * 1.3, 2 * math.log2(reach * math.sqrt(squares.min())) + 66)
    exact = gram.exactly(candidates)
    kept = by_rule = _kept_by_flint(exact, tol)
    if determined and len(by_rule) < min(len(candidates), gram.n):
        kept = _kept_by_flint(exact, min(tol, 25 * DATA_ROUNDING))
    return KeptColumns([candidates[k] for k in kept], None, tol if kept == by_rule else DATA_ROUNDING)


def _is_proved(
    found: Factorisation, squares: Floats, blur: float, tol: float | None, most: int, reach: float
) -> bool:
    """Whether the kept columns are independent, and no remainder can be on the other side of any ``tol``.

    A pivot is the least value of v'Gv. An error e in each entry of G moves that by at most e times the
    squared sum of the sizes of v, which the reach of the kept columns bounds.
    """
    error = found.error + blur
    if not error * reach * reach < 1 / 16:
        return False
    if tol is None:
        return True
    settled = slice(found.kept[-1] + 1 if len(found.kept) == most else None)  # nothing is left after those
    doubt = 2 * error * (squares**-0.5 + reach) ** 2 + 2.0**-45 * tol**2
    margins = tol**2 - found.remainders**2
    margins[found.kept] *= -1
    return bool((margins > doubt)[settled].all())


def _kept_by_flint(gram: Fixed, tol: float) -> list[int]:
    """R's rule, in integers for a ``tol`` of 0, and otherwise in balls of as many bits as it takes."""
    entries = gram.integers()
    if tol == 0:
        echelon, _, rank = fmpz_mat(entries.tolist()).rref()
        return [next(j for j, value in enumerate(row) if value) for row in echelon.tolist()[:rank]]
    share, bits = from_float(tol) ** 2, 192
    while True:
        try:
            with ctx.workprec(bits):
                return _sweep(entries, [arb(share * square) for square in entries.diagonal()])
        except ZeroDivisionError:  # FLINT's word for a ball that is too wide to divide by
            bits *= 2


def _sweep(schur: NDArray[np.object_], limits: list[arb]) -> list[int]:
    """Settle the first half of the columns, take those kept out of the second half, and settle that."""
    if len(schur) == 1:
        pivot, limit = arb(schur[0, 0]), limits[0]
        if limit == 0 or pivot < limit:
            return []
        if pivot >= limit or pivot.rad() < limit * 2.0**-100:  # a tie stays, as in R
            return [0]
        raise ZeroDivisionError
    half = len(schur) // 2
    kept = _sweep(schur[:half, :half], limits[:half])
    rest = schur[half:, half:]
    if kept:
        across = arb_mat(schur[kept, half:].tolist())
        explained = across.transpose() * arb_mat(schur[np.ix_(kept, kept)].tolist()).solve(across)
        rest = np.array((arb_mat(rest.tolist()) - explained).tolist(), object)
    return kept + [half + column for column in _sweep(rest, limits[half:])]
