"""Take the effects of factors out of the cross-products, through their sums by level.

A mean is no binary fraction, so the result is the Gram matrix of the data less effects that are very nearly
the true ones. What they miss is orthogonal to everything else, so it enters only as its square, and the
effects are corrected until a bound shows that it cannot reach the last digit of any result.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lmcheck.core.design import Codes, Floats
from lmcheck.errors import InputError
from lmcheck.exact.effects.dummies import OneFactor
from lmcheck.exact.effects.schur import WEAKLY_LINKED
from lmcheck.exact.elimination import Elimination
from lmcheck.exact.fixedpoint import Fixed, stacked
from lmcheck.exact.gram import Gram
from lmcheck.exact.level_sums import Levels, is_nested
from lmcheck.exact.products.enclosure import Enclosure
from lmcheck.exact.rationals import root
from lmcheck.exact.regression import least_squares
from lmcheck.exact.rows import Rows
from lmcheck.exact.solution import Solution
from lmcheck.exact.solvers.preconditioner import inflations, inverse_factor

ACCURACY = 2.0**-56
# Refinement cannot reach an exact 0. What is still unsettled when the effects miss less than this is one.
LEAST_MISS = 2.0**-200
_MOST_STEPS = 100  # each gains three digits or more
_LEAST_TOL = 2.0**-150
_LEAST_WEIGHT = 1e-250  # whose products with the data do not underflow
_ROUGH_INFLATION = 2.0**30  # beyond which rough cross-products cannot settle a result


@dataclass(frozen=True)
class ErrorBounds:
    """How far a solution may be from the true one, when the effects miss something of each column."""

    lengths: float  # relative, of any combination of the columns
    residuals: float  # the length of what is added to the residuals

    @classmethod
    def of(cls, solution: Solution, misses: Floats) -> "ErrorBounds":
        """Entry (i, j) of the products of ``[X y]`` is out by no more than ``misses[i] * misses[j]``."""
        own = misses[solution.columns]
        if solution.gram.entry(solution.target, solution.target) == 0:
            return cls(float(own @ solution.unit_errors), 0.0)
        return cls(float(own @ solution.unit_errors), float(misses[-1] + own @ np.abs(solution.coefficients)))

    @property
    def fitted(self) -> float:
        """The length of what the coefficients' errors add to the fitted values."""
        return self.lengths * self.residuals

    def are_negligible(self, solution: Solution) -> bool:
        return (
            self.lengths**2 <= ACCURACY
            and self.residuals <= math.sqrt(ACCURACY) * root(solution.residual_ss)
            and self.fitted <= 16 * ACCURACY * root(solution.residual_ss / solution.gram.n)
            and bool((solution.unit_errors * self.fitted <= ACCURACY * np.abs(solution.coefficients)).all())
        )


@dataclass(frozen=True, eq=False)
class Absorption:
    """A regression on what some factors leave of the data."""

    raw: Gram  # of the data as they are
    known: Enclosure  # what was known of that
    dummies: OneFactor
    elimination: Elimination  # of the sums by level of ``[X y]``, scaled as in ``raw``
    tol: float
    steps: int = 1

    @classmethod
    def of(cls, raw: Gram, sums: Fixed, dummies: OneFactor, tol: float) -> "Absorption":
        absorption = cls(raw, raw.known, dummies, Elimination.of(dummies, sums), max(tol, _LEAST_TOL))
        while not (absorption._is_proved or absorption._is_exhausted):
            absorption = absorption.closer
        return absorption

    @cached_property
    def closer(self) -> "Absorption":
        """With closer effects or exact raw cross-products, whichever is the more wanting."""
        if self.steps == _MOST_STEPS:
            raise InputError(WEAKLY_LINKED)
        if not self.known.is_exact and (
            not self._is_far_from_singular or self.elimination.misses.max() < self._blurs.max()
        ):
            return replace(self, known=Enclosure.exactly(self.raw.scaled))
        return replace(self, elimination=self.elimination.closer, steps=self.steps + 1)

    @cached_property
    def _blurs(self) -> Floats:
        """A raw product is out by no more than the product of two of these."""
        lengths = np.sqrt(np.maximum(self.known.squares[:-1], 2.0**-100))
        radii = self.known.radii[:-1]
        return np.asarray(lengths * math.sqrt(2 * (radii / lengths).max() / lengths.min()))

    @cached_property
    def _left(self) -> Fixed:
        """What the effects leave of the raw cross-products."""
        form = self.elimination.form
        padded = Fixed(np.pad(form.digits, ((0, 0), (0, 1), (0, 1))), form.exponent, is_carried=True)
        return (self.known.centre - padded).carried()

    @cached_property
    def _is_far_from_singular(self) -> bool:
        """Whether much is left of each variable, beside the effects and the other variables."""
        inverse = inverse_factor(self._left.floats()[:-1, :-1])
        shares = inflations(self.known.squares[:-1], inverse)
        return bool(shares.max() < min(_ROUGH_INFLATION, self.tol**-2 / 2))

    @cached_property
    def gram(self) -> Gram:
        """Of what is left, scaled afresh. A column with less than ``tol`` of its length left has nothing."""
        raw, left = self.raw, self._left
        squares, before = left.floats().diagonal(), self.known.squares
        shares = np.append(np.full(raw.response, self.tol), [_LEAST_TOL, np.inf])  # for X, y and the ones
        kept = squares > shares**2 * before
        entries = np.outer(kept, kept)
        entries[-1, -1] = True
        # Values are taken to be within 8 times their root mean square, which keeps the columns alike in size.
        shrunk = np.where(kept, np.maximum(-3 - np.frexp(np.sqrt(np.abs(squares) / before[-1]))[1], 0), 0)
        shifts = np.add.outer(shrunk, shrunk).astype(np.int64)
        scaled = Fixed(left.digits * entries, left.exponent + int(shifts.max()), is_carried=True)
        known = Enclosure.exactly(scaled.halved(shifts.max() - shifts).carried())
        return replace(raw, known=known, exponents=raw.exponents - shrunk, rows=None)

    @cached_property
    def _as_found(self) -> Solution:
        return least_squares(self.gram, range(self.raw.response), self.tol)

    def in_units(self, misses: Floats) -> Floats:
        """From the lengths of the scaled columns to those of the data."""
        return np.ldexp(misses, self.raw.exponents[:-1] + self.raw.weight_exponent)

    def bounds(self, solution: Solution) -> ErrorBounds:
        return ErrorBounds.of(solution, self.in_units(np.hypot(self.elimination.misses, self._blurs)))

    def _misses_less_than(self, share: float) -> bool:
        lengths = np.sqrt(self.known.squares[:-1])
        return self.known.is_exact and bool((self.elimination.misses <= share * lengths).all())

    @cached_property
    def _is_proved(self) -> bool:
        if not (self.known.is_exact or self._is_far_from_singular):
            return False
        solution = self._as_found
        # What a combination leaves of an aliased column must be told from the data's own rounding.
        is_dependent = len(solution.columns) < len(self.gram.occupied(range(self.raw.response)))
        if is_dependent and not self._misses_less_than(ACCURACY):
            return False
        return self.bounds(solution).are_negligible(solution)

    @property
    def _is_exhausted(self) -> bool:
        return self._misses_less_than(LEAST_MISS)

    @cached_property
    def solution(self) -> Solution:
        found = self._as_found
        return found if self._is_proved else _with_zeros(found, self.bounds(found))


def _with_zeros(solution: Solution, bounds: ErrorBounds) -> Solution:
    """The solution in which what cannot be told from 0 is 0."""
    gram, columns = solution.gram, solution.columns
    parts = solution.scaled_parts * (np.abs(solution.coefficients) > 4 * solution.unit_errors * bounds.fitted)
    size = len(gram.exponents)
    # Replace the response by its fitted values: in its products with the columns, or in all of them.
    terms = np.zeros((len(parts), size, size))
    terms[0] = np.eye(size)
    terms[0, gram.response, gram.response], terms[:, gram.response, columns] = 0.0, parts
    largest = float(np.abs(terms).max())
    replacing = Fixed.total(Fixed.of(term, 10, largest=largest) for term in terms)
    change = (replacing @ gram.scaled @ replacing.transposed() - gram.scaled).carried()
    if root(solution.residual_ss) > 4 * bounds.residuals:
        estimable = np.isin(np.arange(size), columns)
        change = Fixed(change.digits * np.logical_or.outer(estimable, estimable), change.exponent)
    known = Enclosure.exactly((gram.scaled + change).carried())
    return Solution.of(replace(gram, known=known), columns, gram.response)


def scaled_weights(rows: Rows, raw: Gram) -> Floats | None:
    if rows.weights is None:
        return None
    weights = np.ldexp(rows.weights, -2 * raw.weight_exponent)
    if weights.min(where=rows.weights > 0, initial=1.0) < _LEAST_WEIGHT:
        raise InputError(
            f"With absorbed effects no weight may be below {_LEAST_WEIGHT:g} of the largest. Set those to 0."
        )
    return weights


def level_sums(rows: Rows, raw: Gram, levels: Levels) -> Fixed:
    variables = zip((*rows.X.T, rows.y), raw.exponents[:-1].tolist(), strict=True)
    return stacked(levels.sums(values, exponent) for values, exponent in variables)


def needed_factors(factors: Sequence[Codes]) -> list[int]:
    """Their places: the largest first, and none that merely groups the levels of a larger one."""
    needed: list[int] = []
    for factor in sorted(range(len(factors)), key=lambda factor: -factors[factor].max(initial=0)):
        if not any(is_nested(factors[larger], factors[factor]) for larger in needed):
            needed.append(factor)
    return needed
