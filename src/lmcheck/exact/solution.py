"""Least squares from exact cross-products, carried as far as it takes to prove every digit."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from lmcheck.core.design import Floats
from lmcheck.exact.fixedpoint import BITS, Fixed
from lmcheck.exact.gram import Gram
from lmcheck.exact.rationals import from_float, logarithm, power_of_two, ratio, root, to_float
from lmcheck.exact.solvers.choice import Solver, full_solver
from lmcheck.exact.solvers.direct import Direct
from lmcheck.exact.solvers.preconditioner import Preconditioner
from lmcheck.exact.solvers.rational import Estimate
from lmcheck.exact.solvers.refinement import Refinement

_ACCURACY = 55  # bits that are proved before the final rounding
_UNDERFLOW = -1080  # a power of two that rounds to 0
_PARTS = 4  # doubles that stand for one coefficient


@dataclass(frozen=True, eq=False)
class Solution:
    """The regression of column ``target`` of the Gram matrix on independent ``columns``."""

    gram: Gram
    columns: list[int]
    target: int
    solver: Solver = field(repr=False)
    drops_determined: bool = True  # as in ``KeptColumns``

    @classmethod
    def of(cls, gram: Gram, columns: list[int], target: int) -> "Solution":
        return cls(gram, columns, target, full_solver(gram, columns, target))

    def for_target(self, target: int) -> "Solution":
        """Another column's regression on the same ones."""
        if isinstance(self.solver, Preconditioner):
            return Solution(self.gram, self.columns, target, self.solver)
        return Solution.of(self.gram, self.columns, target)

    @cached_property
    def _further(self) -> "Solution":
        """The same, by a solver that can go on from where a direct one stops."""
        return Solution.of(self.gram, self.columns, self.target)

    @property
    def preconditioner(self) -> Preconditioner | None:
        solver = self._further.solver if isinstance(self.solver, Direct) else self.solver
        return solver if isinstance(solver, Preconditioner) else None

    @cached_property
    def _refinement(self) -> Refinement:
        assert isinstance(self.solver, Preconditioner)
        return Refinement(self.gram, [*self.columns, self.target], self.solver)

    def _estimate(self, number: int) -> Estimate:
        """Each is closer than the one before, until one is exact."""
        if isinstance(self.solver, Direct) and number:
            return self._further._estimate(number - 1)
        if not isinstance(self.solver, Preconditioner):
            return self.solver.estimate
        estimate = self._refinement[number]
        is_in_doubt = number > 2 and not estimate.is_exact and estimate.residual_ss <= estimate.ss_error
        is_saturated = len(self.columns) == self.gram.n or (is_in_doubt and self._repeats_rows)
        if is_saturated:  # each distinct row has an unknown of its own, so the fit is exact
            return estimate._replace(residual_ss=fmpq(), ss_error=fmpq())
        return estimate

    @cached_property
    def _repeats_rows(self) -> bool:
        return self.gram.repeats_rows(len(self.columns))

    def _first(self, suffices: Callable[[Estimate], bool]) -> Estimate:
        number = 0
        while not ((found := self._estimate(number)).is_exact or suffices(found)):
            number += 1
        return found

    @cached_property
    def _shifts(self) -> list[int]:
        """The powers of two that bring the coefficients to the data's units."""
        shifts: list[int] = (self.gram.exponents[self.target] - self.gram.exponents[self.columns]).tolist()
        return shifts

    def _is_settled(self, estimate: Estimate, bits: int = _ACCURACY) -> bool:
        """Whether each coefficient is right to this many bits, or to below the least double."""
        scale = estimate.unit.p.bit_length() - estimate.unit.q.bit_length() - 2 - bits
        terms = zip(estimate.numerators, estimate.log_errors.tolist(), self._shifts, strict=True)
        return all(
            (numerator != 0 and log_error <= numerator.bit_length() + scale) or log_error + shift < _UNDERFLOW
            for numerator, log_error, shift in terms
        )

    @cached_property
    def _settled(self) -> Estimate:
        return self._first(self._is_settled)

    @cached_property
    def largest_terms(self) -> float:
        """The most that the terms of y - Xb come to in any row before they cancel, for scaled columns."""
        return 1 + to_float(sum(map(abs, self._settled.numerators)) * self._settled.unit)

    @cached_property
    def coefficients(self) -> Floats:
        """In the data's units."""
        estimate = self._settled
        top, bottom = int(estimate.unit.p), int(estimate.unit.q)
        pairs = zip(estimate.numerators, self._shifts, strict=True)
        return np.array([ratio(n * top, bottom, k) + 0.0 for n, k in pairs])

    @cached_property
    def log_typical_residual(self) -> float:
        """To base 2, for the scaled target. In an exact fit its last place stands in."""
        if self._scaled_ss == 0:
            return -53.0
        total_weight = 4 * self.gram.known.centre.entry(self.gram.ones, self.gram.ones)  # ones are 1/2
        return logarithm(self._scaled_ss / total_weight) / math.log(4)

    @cached_property
    def scaled_parts(self) -> Floats:
        """Rows that add up to the scaled columns' coefficients, each to 29 digits or more."""
        return _parts(self._first(lambda found: self._gives_residuals(found) and self._is_settled(found, 96)))

    def residual_combination(self, depth: int, bits: float = _ACCURACY) -> Fixed:
        """The row (-b, 1) for the scaled columns, to this many digits. It gives residuals to ``bits``."""
        if not self._gives_residuals(estimate := self._settled, bits):
            estimate = self._first(
                lambda found: self._gives_residuals(found, bits) and self._is_settled(found)
            )
        top, bottom = int(estimate.unit.p), int(estimate.unit.q)
        terms = [*(-numerator * top for numerator in estimate.numerators), bottom]
        exponent = max(map(abs, terms)).bit_length() - bottom.bit_length() + 3 - BITS * depth
        up, bottom = max(-exponent, 0), bottom << max(exponent, 0)
        rounded = [((term << up + 1) + bottom) // (2 * bottom) for term in terms]
        return Fixed.of_integers(np.array([rounded], object), exponent)

    def _gives_residuals(self, estimate: Estimate, bits: float = _ACCURACY) -> bool:
        return bool(np.logaddexp2.reduce(estimate.log_errors) <= self.log_typical_residual - bits - 2)

    @cached_property
    def unit_errors(self) -> Floats:
        """The square roots of the diagonal of the inverse of X'WX, in the data's units."""
        with np.errstate(over="ignore"):
            return np.ldexp(np.sqrt(self.solver.variances), self.solver.exponents - self._exponents)

    @cached_property
    def _exponents(self) -> NDArray[np.int64]:
        """The weighted columns were divided by two to these powers."""
        return self.gram.exponents[self.columns] + self.gram.weight_exponent

    @cached_property
    def correlations(self) -> Floats:
        """The inverse of X'WX with its diagonal scaled to 1."""
        inverse = self.solver.inverse()
        roots = np.sqrt(inverse.diagonal())
        return np.asarray(inverse / roots / roots[:, None])

    def condition_number(self) -> float:
        """The norm of the weighted columns times that of their pseudo-inverse."""
        solver = self.solver
        products = solver.products if isinstance(solver, Direct) else self.gram.rounded(self.columns)
        least, greatest, exponent = _extreme_eigenvalues(products, self._exponents)
        if greatest < 16 * least:  # the least is then known as well as the greatest
            return math.sqrt(greatest / least)
        inverse = solver.plain_inverse() if isinstance(solver, Preconditioner) else solver.inverse()
        _, reciprocal, other = _extreme_eigenvalues(inverse, solver.exponents - self._exponents)
        return root(from_float(greatest * reciprocal) * power_of_two(exponent + other))

    def normal_equations(self) -> tuple[Floats, Floats, Floats]:
        """X'WX, X'Wy and the inverse of X'WX, in the data's units."""
        system, errors = [*self.columns, self.target], self.unit_errors
        exponents = self.gram.exponents[system] + self.gram.weight_exponent
        products = np.ldexp(self.gram.exactly(system).floats(), np.add.outer(exponents, exponents))
        return products[:-1, :-1], products[:-1, -1], self.correlations * errors * errors[:, None]

    @cached_property
    def _unit(self) -> fmpq:
        return self.gram.unit(self.target, self.target)

    @cached_property
    def _scaled_ss(self) -> fmpq:
        estimate = self._first(lambda found: found.ss_error * 2 ** (_ACCURACY + 1) <= abs(found.residual_ss))
        return estimate.residual_ss

    @cached_property
    def residual_ss(self) -> fmpq:
        """In the data's units."""
        return self._scaled_ss * self._unit

    def leaves_less_than(self, limit: fmpq) -> bool:
        """Whether the residual sum of squares is below ``limit``, which needs few of its digits."""
        scaled = limit / self._unit
        return bool(
            self._first(lambda found: found.ss_error <= abs(found.residual_ss - scaled)).residual_ss < scaled
        )

    def explained_variation(self, *, centred: bool) -> fmpq:
        """How far the residual sum of squares is below the target's own, about its mean or about 0."""
        total, error = self.gram.bounded_ss(self.target, centred=centred)
        if error and error * 2 ** (_ACCURACY + 5) > abs(total - self.residual_ss):
            total = self.gram.exact_ss(self.target, centred=centred)
        return self.explained(total)

    def explained(self, baseline: "Solution | fmpq") -> fmpq:
        """How far the residual sum of squares is below another, to full precision however close.

        It is 0 where neither it nor its ratio to either sum would differ from 0 as a double.
        """
        for number in count():
            ours = self._estimate(number)
            gain, error = -ours.residual_ss * self._unit, ours.ss_error * self._unit
            if isinstance(baseline, Solution):
                theirs = baseline._estimate(number)
                gain += theirs.residual_ss * baseline._unit
                error += theirs.ss_error * baseline._unit
            else:
                gain += baseline
            if error * 2 ** (_ACCURACY + 1) <= abs(gain):
                break
            if error < min(self.residual_ss, fmpq(1)) * power_of_two(_UNDERFLOW - 2 * _ACCURACY):
                return fmpq()
        return gain


def _extreme_eigenvalues(products: Floats, exponents: NDArray[np.int64]) -> tuple[float, float, int]:
    """(least, greatest, exponent) for columns that are ``2**exponents`` times as long.

    To stay within range, the eigenvalues are divided by ``2**exponent``.
    """
    top = max((exponents + np.frexp(products.diagonal())[1] // 2).tolist())
    scales = np.ldexp(1.0, exponents - top)
    values = np.linalg.eigvalsh(products * scales * scales[:, None]).tolist()
    return values[0], values[-1], 2 * top


def _parts(estimate: Estimate) -> Floats:
    """Each coefficient as doubles that add up to it. One that is within its error of 0 is 0."""
    parts, unit = [], (int(estimate.unit.p), int(estimate.unit.q))
    scale = unit[0].bit_length() - unit[1].bit_length()
    for numerator, error in zip(estimate.numerators, estimate.log_errors.tolist(), strict=True):
        is_zero = numerator.bit_length() + scale <= error + 3
        top, bottom = 0 if is_zero else numerator * unit[0], unit[1]
        for _ in range(_PARTS):
            parts.append(part := ratio(top, bottom))
            above, below = part.as_integer_ratio()
            top, bottom = top * below - above * bottom, bottom * below
    return np.array(parts).reshape(-1, _PARTS).T
