"""V N⁻¹ V' to any precision, for an N that can be applied exactly and solved roughly.

For any guess C, with the defect R = V - C N formed exactly, V N⁻¹ V' is C (V + R)' + R N⁻¹ R'. The first
term is exact, and the second is of second order in the guess's error and can only add to it.
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from typing import Protocol

from lmcheck.core.design import Floats
from lmcheck.exact.fixedpoint import Fixed


class System(Protocol):
    """N, which is symmetric and has no negative eigenvalue."""

    def guess(self, sides: Fixed) -> Fixed:
        """Roughly R N⁻¹."""

    def defect(self, sides: Fixed, guess: Fixed) -> Fixed:
        """Exactly R - C N."""

    def misses(self, defect: Fixed) -> Floats:
        """At least the roots of the diagonal of R N⁻¹ R'."""


@dataclass(frozen=True, eq=False)
class Elimination:
    """One guess, at what the earlier ones left."""

    system: System
    sides: Fixed
    guess: Fixed
    defect: Fixed
    earlier: "Elimination | None"

    @classmethod
    def of(cls, system: System, sides: Fixed, earlier: "Elimination | None" = None) -> "Elimination":
        guess = system.guess(sides := sides.carried())
        return cls(system, sides, guess, system.defect(sides, guess).carried(), earlier)

    @cached_property
    def closer(self) -> "Elimination":
        return Elimination.of(self.system, self.defect, self)

    @property
    def guesses(self) -> list[Fixed]:
        """All so far, the largest first."""
        return [*(self.earlier.guesses if self.earlier else []), self.guess]

    @property
    def solution(self) -> Fixed:
        """Nearly V N⁻¹."""
        return reduce(add, self.guesses).carried()

    @cached_property
    def form(self) -> Fixed:
        """V N⁻¹ V'. Entry (i, j) is out by no more than ``misses[i] * misses[j]``."""
        gain = self.guess @ self.sides.transposed() + self.guess @ self.defect.transposed()
        symmetric = (gain + gain.transposed()).scaled(-1)
        return (symmetric + self.earlier.form if self.earlier else symmetric).carried()

    @cached_property
    def misses(self) -> Floats:
        return self.system.misses(self.defect)
