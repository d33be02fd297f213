"""Which solver a system of normal equations gets.

``Direct`` takes a narrow system that is far from singular, and can prove only what one correction shows.
A ``Preconditioner`` takes the rest, and refinement carries its solution to any precision.
``Rationals`` are slow, and take only what doubles cannot span.
"""

from contextlib import suppress

from lmcheck.core.design import Floats
from lmcheck.exact.gram import Gram
from lmcheck.exact.solvers.direct import Direct
from lmcheck.exact.solvers.preconditioner import OutOfRangeError, Preconditioner, inflations, inverse_factor
from lmcheck.exact.solvers.rational import Rationals

Solver = Direct | Preconditioner | Rationals

_NARROW = 64  # columns, up to which the number of steps costs more than their arithmetic
_PLAIN_INFLATION = 1e11  # in all, up to which doubles can be trusted to find the columns independent


def first_solver(gram: Gram, columns: list[int], target: int) -> Direct | Preconditioner | None:
    """For one column or more. None unless it is plain that they are independent."""
    if len(columns) > gram.n:
        return None
    if len(columns) <= _NARROW and (direct := Direct.of(gram.known.take([*columns, target]))):
        return direct
    products = gram.rounded(columns)
    guess = inverse_factor(products)
    if inflations(products.diagonal(), guess).sum() < _PLAIN_INFLATION:
        return _preconditioner(gram, columns, guess)
    return None


def full_solver(gram: Gram, columns: list[int], target: int) -> Preconditioner | Rationals:
    """For independent columns: one that can reach any precision."""
    solver = _preconditioner(gram, columns, None) if columns else None
    return solver or Rationals.of(gram.exactly([*columns, target]))


def _preconditioner(gram: Gram, columns: list[int], guess: Floats | None) -> Preconditioner | None:
    with suppress(OutOfRangeError):
        return Preconditioner.of(gram, columns, guess)
    return None
