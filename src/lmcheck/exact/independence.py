"""Which columns to keep: those of which the kept ones before them leave enough."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.exact.cholesky import Factorisation, factorise
from lmcheck.exact.gram import Gram
from lmcheck.exact.multiprecision import independent_columns
from lmcheck.exact.preconditioner import OutOfRangeError, Preconditioner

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
    kept = by_rule = independent_columns(exact, tol)
    if determined and len(by_rule) < min(len(candidates), gram.n):
        kept = independent_columns(exact, min(tol, 25 * DATA_ROUNDING))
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
