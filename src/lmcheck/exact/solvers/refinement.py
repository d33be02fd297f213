"""Solve the normal equations G b = g to any precision, by corrections whose error is bounded.

With T the preconditioner and r = g - G b formed exactly, the solution is b + T c for c = (I - E)**-1 T'r.
Doubles give c to 2**-49 of its length, so each step gains that many bits, and bounds what is left.
"""

import math
from dataclasses import dataclass

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from lmcheck.core.design import Floats
from lmcheck.exact.fixedpoint import BITS, ROUNDOFF, Fixed, depth_for
from lmcheck.exact.gram import Gram
from lmcheck.exact.products.enclosure import Enclosure
from lmcheck.exact.rationals import from_float, power_of_two
from lmcheck.exact.solvers.preconditioner import Preconditioner
from lmcheck.exact.solvers.rational import Estimate, simple_solution, solve_exactly
from lmcheck.exact.solvers.unformed import Unformed

_STEP_ERROR = 2.0**-49
_WIDE = 100  # columns from which a pass over the rows costs much less than closer cross-products
_MOST_STEPS = 64  # by which any coefficient has been told from 0, or is below the range of doubles


@dataclass(frozen=True, eq=False)
class Equations:
    """The regressions of some targets on independent columns."""

    system: Enclosure | Unformed  # the products of the columns, and after them the targets
    preconditioner: Preconditioner
    usable: NDArray[np.bool_] | None = None  # by column and target: only some first columns, if given

    @property
    def size(self) -> int:
        return len(self.preconditioner.rounded)

    def start(self) -> "Correction":
        """From the solution in doubles."""
        assert isinstance(self.system, Enclosure)
        transform = self.preconditioner.rounded
        moments = self.system.centre[: self.size, self.size :].floats()
        guess = np.vstack([transform @ self.restricted(transform.T @ moments), -np.eye(moments.shape[1])])
        largest = float(np.abs(guess).max())
        return Correction.of(self, Fixed.of(guess, depth_for(56 + math.log2(largest)), largest=largest))

    def restricted(self, coordinates: Floats) -> Floats:
        """T is triangular, so its first columns serve for the first of the columns alone."""
        return coordinates if self.usable is None else coordinates * self.usable


@dataclass(frozen=True, eq=False)
class Correction:
    """One correction, for every target."""

    equations: Equations
    before: Fixed  # b, and below it -1 for its own target
    after: Fixed  # with T c added
    products: Fixed  # of the system and ``before``, which are -r
    exponent: int  # the rest are in units of this power of two
    gains: Floats  # c'T'r, by which the residual sum of squares falls
    errors: Floats  # the length of c's

    @classmethod
    def of(cls, equations: Equations, before: Fixed) -> "Correction":
        preconditioner, size = equations.preconditioner, equations.size
        products = (equations.system @ before).carried()
        transform = preconditioner.transform
        plain, exponent = (transform.transposed() @ products[:size, :]).normalised()
        plain = equations.restricted(plain)
        coordinates = equations.restricted(plain + preconditioner.correction @ plain)
        gains = (coordinates * plain).sum(axis=0)
        change, errors = (transform @ Fixed.of(coordinates, 3)).carried(), _STEP_ERROR * np.sqrt(gains)
        digits = np.zeros((len(change.digits), *before.digits.shape[1:]))
        digits[:, :size] = -change.digits
        after = before + Fixed(digits, change.exponent + exponent, is_carried=True)
        return cls(equations, before, after, products, exponent, gains, errors * 1.01)

    def residual_ss(self) -> list[fmpq]:
        """For each target, that of b less the gain."""
        squares, scale = self.before.transposed() @ self.products, power_of_two(2 * self.exponent)
        return [squares.entry(k, k) - from_float(gain) * scale for k, gain in enumerate(self.gains.tolist())]


class Refinement:
    """Ever closer estimates for the last of ``columns`` on the others. The last estimate is exact."""

    def __init__(self, gram: Gram, columns: list[int], preconditioner: Preconditioner) -> None:
        self.gram, self.columns = gram, columns
        self.step = Equations(gram.known.take(columns), preconditioner).start()
        self.is_blurred = False  # whether the enclosure's error has become the larger part
        self.estimates = [self._bounded()]

    def __getitem__(self, count: int) -> Estimate:
        while len(self.estimates) <= count:
            if self.estimates[-1].is_exact:
                return self.estimates[-1]
            self.estimates.append(self._closer())
        return self.estimates[count]

    def _closer(self) -> Estimate:
        gram, equations = self.gram, self.step.equations
        if (simple := simple_solution(gram, self.columns, self.estimates[-1])) is not None:
            return simple
        if len(self.estimates) >= _MOST_STEPS:
            return solve_exactly(gram.scaled.take(self.columns, self.columns))
        if self.is_blurred:
            equations = Equations(self._closer_system(equations.system), equations.preconditioner)
        self.step = Correction.of(equations, self.step.after)
        return self._bounded()

    def _closer_system(self, system: Enclosure | Unformed) -> Enclosure | Unformed:
        gram, target = self.gram, self.columns[-1]
        if not gram.known.is_exact and gram.known.radii[target] >= system.radii[-1]:
            unformed = Unformed(gram, gram.reread(), self.columns)
            if len(self.columns) >= _WIDE and unformed.radii[-1] < system.radii[-1]:
                return unformed
            gram.tighten(math.log2(gram.known.radii[target] / system.radii[-1]) + BITS)
        return gram.known.take(self.columns)

    def _bounded(self) -> Estimate:
        step, preconditioner = self.step, self.step.equations.preconditioner
        system, size = step.equations.system, step.equations.size
        length, error = math.sqrt(step.gains[0]) * 1.01, float(step.errors[0])
        log_error = math.log2(error) + step.exponent if error else -math.inf
        log_errors = np.log2(preconditioner.row_norms) + log_error
        ss_error = from_float(error * (2 * length + error) + (size + 8) * ROUNDOFF * length**2)
        ss_error *= power_of_two(2 * step.exponent)
        self.is_blurred = False
        if not system.is_exact:
            sizes = np.abs(step.before.floats()[:, 0])
            blur = (system.radii * sizes.sum() + system.radii @ sizes) * 1.01
            log_errors = np.logaddexp2(log_errors, np.log2(preconditioner.solution_error(blur[:-1])))
            shift = 1.01 * float(np.linalg.norm(blur[:-1] @ preconditioner.sizes))
            length = math.ldexp(length, step.exponent)
            ss_error += from_float(float(sizes @ blur) + shift * (2 * length + shift))
            self.is_blurred = log_error < math.log2(shift)
        numerators = step.after.integers()[:-1, 0].tolist()
        return Estimate(numerators, step.after.unit, log_errors, step.residual_ss()[0], ss_error)
