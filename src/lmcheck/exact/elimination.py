"""V N⁻¹ V' to any precision, for a positive definite N that can be applied exactly and solved roughly.

For any guess C, with the defect R = V - C N formed exactly, V N⁻¹ V' is C (V + R)' + R N⁻¹ R'. The first
term is exact, and the second is of second order in the guess's error and can only add to it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add

from lmcheck.core.design import Floats
from lmcheck.exact.fixedpoint import Fixed


@dataclass(frozen=True, eq=False)
class Elimination:
    form: Fixed  # V N⁻¹ V', a little too small
    shortfalls: Floats  # on its diagonal. Any other entry is out by no more than their geometric mean
    guesses: tuple[Fixed, ...]  # they add up to the guess at V N⁻¹ that gave the form
    correction: Floats  # what that guess lacks


def eliminations(
    sides: Fixed,
    solve: Callable[[Fixed], tuple[Fixed, Floats, Floats]],
    defect_of: Callable[[Fixed, Fixed], Fixed],
) -> Iterator[Elimination]:
    """Ever closer values, without end. ``sides`` is V, and ``defect_of`` takes V and C to V - C N.

    ``solve`` takes R to roughly R N⁻¹, in digits and in doubles, and to the diagonal of R N⁻¹ R'.
    """
    sides = sides.carried()
    guesses, gains = [solve(sides)[0]], []
    while True:
        defect = defect_of(sides, guesses[-1]).carried()
        gain = guesses[-1] @ sides.transposed() + guesses[-1] @ defect.transposed()
        doubled = gain + gain.transposed()
        gains.append(Fixed(doubled.digits, doubled.exponent - 1))
        guess, correction, shortfalls = solve(defect)
        yield Elimination(reduce(add, gains).carried(), shortfalls, tuple(guesses), correction)
        sides, guesses = defect, [*guesses, guess]
