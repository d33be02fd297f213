"""Which solver a system of normal equations gets. Each is the quickest on some ordinary input.

``Direct`` takes a narrow system that is far from singular, and can prove only what one correction shows.
``Rationals`` takes up to eight columns whose products are exact, and whatever doubles cannot span.
A ``Preconditioner`` takes the rest, and refinement carries its solution to any precision.
"""

from contextlib import suppress

from lmcheck.core.design import Floats
from lmcheck.exact.gram import Gram
from lmcheck.exact.solvers.direct import Direct
from lmcheck.exact.solvers.preconditioner import OutOfRangeError, Preconditioner, inflations, inverse_factor
from lmcheck.exact.solvers.rational import Rationals

Solver = Direct | Preconditioner | Rationals

_NARROW = 64  # columns, up to which the number of steps costs more than their arithmetic
_FEW_COLUMNS = 8
_PLAIN_INFLATION = 1e11  # in all, up to which doubles can be trusted to find the columns independent


def first_solver(gram: Gram, columns: list[int], target: int) -> Solver | None:
    """For any columns. None unless it is plain that they are independent."""
    if len(columns) > gram.n:
        return None
    if 0 < len(columns) <= _NARROW and (direct := Direct.of(gram.known.take([*columns, target]))):
        return direct
    if _are_few(gram, columns):
        return Rationals.of(gram.exactly([*columns, target]))
    products = gram.rounded(columns)
    guess = inverse_factor(products)
    if inflations(products.diagonal(), guess).sum() < _PLAIN_INFLATION:
        return _preconditioner(gram, columns, guess)
    return None


def full_solver(gram: Gram, columns: list[int], target: int) -> Preconditioner | Rationals:
    """For independent columns: one that can reach any precision."""
    solver = None if _are_few(gram, columns) else _preconditioner(gram, columns, None)
    found = solver or Rationals.of(gram.exactly([*columns, target]))
    assert found is not None
    return found


def _are_few(gram: Gram, columns: list[int]) -> bool:
    return not columns or (gram.known.is_exact and len(columns) <= _FEW_COLUMNS)


def _preconditioner(gram: Gram, columns: list[int], guess: Floats | None) -> Preconditioner | None:
    with suppress(OutOfRangeError):
        return Preconditioner.of(gram, columns, guess)
    return None
