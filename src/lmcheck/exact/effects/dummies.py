"""N = D'WD for the dummies D of some factors, which are never formed. Each class is an elimination's system.

Variables are rows here, and levels are columns.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import MAX_COLUMNS, Codes, Floats
from lmcheck.errors import InputError
from lmcheck.exact.effects.leverages import FurtherLeverage
from lmcheck.exact.effects.references import References
from lmcheck.exact.effects.schur import WEAKLY_LINKED, Schur
from lmcheck.exact.fixedpoint import BITS, Fixed, stacked
from lmcheck.exact.level_sums import Levels, Meetings

_TOLERANCE = 2.0**-43  # of conjugate gradients
_GUESS_DEPTH = 2  # digits: few enough for a row's effects to add up exactly in doubles
_VARIABLES_AT_ONCE = 8
_PROBES = 4
_LEAST_SHARE = 2.0**-10  # of a normal variable. All the probes fall below it with a chance under 1e-12
_MOST_CORRECTIONS = 5


@dataclass(frozen=True, eq=False)
class OneFactor:
    """N is diagonal."""

    totals: Fixed  # one row, of each level's weight

    @cached_property
    def weights(self) -> Floats:
        return np.asarray(self.totals.floats()[0])

    @cached_property
    def reciprocals(self) -> Floats:
        return 1 / np.where(self.weights > 0, self.weights, np.inf)

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.weights))

    @property
    def inflation(self) -> float:
        """At least the largest eigenvalue of N⁻¹, for dummies of unit length."""
        return 1.0

    def solve(self, sides: Floats) -> Floats:
        return sides * self.reciprocals

    def _products(self, effects: Fixed) -> list[Fixed]:
        """Terms that add up to the effects times N, exactly."""
        return [effects * self.totals]

    def guess(self, sides: Fixed) -> Fixed:
        values, exponent = sides.normalised()
        return Fixed.of(self.solve(values), _GUESS_DEPTH).scaled(exponent)

    def defect(self, sides: Fixed, guess: Fixed) -> Fixed:
        starts = range(0, guess.digits.shape[1], _VARIABLES_AT_ONCE)
        blocks = (slice(start, start + _VARIABLES_AT_ONCE) for start in starts)
        return stacked(Fixed.total([sides[block, :], *self._products(-guess[block, :])]) for block in blocks)

    def misses(self, defect: Fixed) -> Floats:
        values, exponent = defect.normalised()
        return np.asarray(np.ldexp(self._lengths(values) * 1.001 * self.inflation**0.5, exponent))

    def _lengths(self, sides: Floats) -> Floats:
        """For dummies of unit length."""
        scaled = sides * np.sqrt(self.reciprocals)
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", scaled, scaled)))

    def further_leverage(self, chosen: Codes) -> Floats:
        """What factors after the first add to some rows' leverages."""
        return np.zeros(len(chosen))

    @property
    def has_leverages(self) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class SeveralFactors(OneFactor):
    """N also holds the weight that each two levels share."""

    levels: Levels

    @cached_property
    def _meetings(self) -> Meetings:
        return Meetings.of(self.levels)

    @cached_property
    def _shared(self) -> Any:
        """Sparse: N above its diagonal, in doubles."""
        return self._meetings.sums(self.levels.weights)

    @cached_property
    def _shared_digits(self) -> dict[int, Any]:
        """The same exactly: by power of two, whole numbers so short that their products with digits are."""
        if self.levels.weights is None:
            return {0: self._shared}
        bits = 53 - BITS - (self.levels.most_rows * len(self.levels.places)).bit_length()
        rest, exponent, digits = self.levels.weights, 0, {}
        while rest.any():
            rest, exponent = rest * 2.0**bits, exponent - bits
            digits[exponent] = self._meetings.sums(whole := np.rint(rest))
            rest -= whole
        return digits

    @cached_property
    def _references(self) -> References:
        return References.of(self.levels, self._shared, self.weights)

    @property
    def _free(self) -> NDArray[np.bool_]:
        return self._references.free

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self._free))

    @cached_property
    def _crossings(self) -> Any:
        """Sparse: the weight that the first factor's levels share with the others."""
        size = self.levels.ends[0]
        return self._shared[:size, size:]

    @cached_property
    def _schur(self) -> Schur:
        from scipy import sparse

        ends, size = self.levels.ends, self.levels.ends[0]
        crossings, reciprocals, totals = self._crossings, self.reciprocals[:size], self.weights[size:]
        if len(ends) == 2:  # a worker who stays with one firm says nothing of it
            movers = np.flatnonzero(np.diff(crossings.indptr) > 1)
            crossings, reciprocals = crossings[movers], reciprocals[movers]
        else:
            crossings = crossings.copy()
        joint = self._shared[size:, size:]
        products = (joint + joint.T + sparse.diags_array(crossings.sum(axis=0))).tocsr()
        crossings.data *= np.repeat(np.sqrt(reciprocals), np.diff(crossings.indptr))
        factors = np.searchsorted(ends, np.arange(size, ends[-1]), side="right")
        return Schur(products, crossings, totals, factors, self._free[size:])

    def solve(self, sides: Floats) -> Floats:
        return self._solve(sides, _TOLERANCE * self._lengths(sides), consistent=True)

    def _solve(self, sides: Floats, tolerances: Floats, *, consistent: bool) -> Floats:
        size = self.levels.ends[0]
        first, reciprocals = sides[:, :size].T, self.reciprocals[:size, None]
        left = np.subtract(sides[:, size:].T, self._crossings.T @ (first * reciprocals), order="C")
        others = self._schur.solve(left, tolerances, consistent=consistent)
        return np.hstack([((first - self._crossings @ others) * reciprocals).T, others.T])

    def guess(self, sides: Fixed) -> Fixed:
        _ = self.inflation  # which soon finds out whether conjugate gradients will do
        return super().guess(sides)

    def _products(self, effects: Fixed) -> list[Fixed]:
        shape = effects.digits.shape
        columns = np.ascontiguousarray(effects.digits.reshape(-1, shape[2]).T)
        terms = (
            Fixed((digit @ columns + digit.T @ columns).T.reshape(shape), effects.exponent + exponent)
            for exponent, digit in self._shared_digits.items()
        )
        return [effects * self.totals, *terms]

    @cached_property
    def inflation(self) -> float:
        """It follows from trial equations N x = v for the free levels, whose residuals are exact.

        With two factors N is an M-matrix, once the first one's dummies change sign. So if x has those signs
        and N x is at least v, the diagonal, no eigenvalue is below 1 / max |x| (Collatz and Wielandt).
        With more, v is random. Take the direction of the least eigenvalue above 0, and shift it to be 0 at
        the references, which only lengthens it. The share of v in that direction is no more than the
        residual plus the eigenvalue times the length of x.
        """
        if len(self.levels.ends) == 2:
            signs = np.where(np.arange(len(self.weights)) < self.levels.ends[0], -1.0, 1.0)
            solution = self._trial(signs[None] * self.weights, self.weights, 1 / 8) * signs
            if solution.min() < 0:
                raise InputError(WEAKLY_LINKED)
            return float(solution.max()) * 1.15
        roots = np.sqrt(self.weights)
        probes = np.random.default_rng(0).normal(size=(_PROBES, len(roots)))
        solutions = self._trial(probes * roots, roots, _LEAST_SHARE / 2 / len(roots) ** 0.5) * roots
        return float(np.linalg.norm(solutions, axis=1).max()) * 2.01 / _LEAST_SHARE

    def _trial(self, sides: Floats, units: Floats, limit: float) -> Floats:
        """Effects for which no free level's residual is above ``limit`` of its unit."""
        left, solution = Fixed.in_full(sides * self._free), np.zeros_like(sides)
        tolerances = np.full(len(sides), limit / 2 * (units * np.sqrt(self.reciprocals))[self._free].min())
        for _ in range(_MOST_CORRECTIONS):
            sides = sides * self._free
            completed = self._references.completed(sides)  # which take far fewer steps to solve
            effects = self._solve(
                sides if completed is None else completed, tolerances, consistent=completed is not None
            )
            left, solution = self.defect(left, Fixed.in_full(effects)), solution + effects
            if (np.abs(sides := left.floats()) <= limit * units)[:, self._free].all():
                return solution
        raise InputError(WEAKLY_LINKED)

    @property
    def has_leverages(self) -> bool:
        return int(np.count_nonzero(self._schur.free)) <= MAX_COLUMNS

    @cached_property
    def _further_leverage(self) -> FurtherLeverage:
        return FurtherLeverage.of(self.levels, self._meetings, self._schur, self.reciprocals)

    def further_leverage(self, chosen: Codes) -> Floats:
        return self._further_leverage(chosen)


def dummies_of(levels: Levels) -> OneFactor:
    totals = levels.totals()
    return OneFactor(totals) if len(levels.places) == 1 else SeveralFactors(totals, levels)
