"""What absorbed effects leave of each row: its values, its residual and its leverage.

A row feels what the effects miss in full, where the cross-products feel only its square. So the effects are
corrected further here, for just the variables that are asked about.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Codes, Floats
from lmcheck.errors import InputError
from lmcheck.exact.basis import block_size
from lmcheck.exact.dependencies import Dependency
from lmcheck.exact.effects.absorption import (
    ACCURACY,
    Absorption,
    ErrorBounds,
    level_sums,
    needed_factors,
    scaled_weights,
)
from lmcheck.exact.effects.dummies import OneFactor, dummies_of
from lmcheck.exact.effects.leverages import weight_shares
from lmcheck.exact.effects.schur import WEAKLY_LINKED
from lmcheck.exact.elimination import Elimination
from lmcheck.exact.fixedpoint import BITS, ROUNDOFF, Fixed, depth_for
from lmcheck.exact.gram import Gram, cross_products
from lmcheck.exact.level_sums import Levels
from lmcheck.exact.rationals import root, to_float
from lmcheck.exact.residuals import MOST_LOSS, Plain
from lmcheck.exact.rounding_errors import difference_error
from lmcheck.exact.rows import Rows
from lmcheck.exact.solution import Solution
from lmcheck.exact.solvers.rank import DATA_ROUNDING

_ROW_ACCURACY = 2.0**-48  # of the columns that are left, and of a tiny residual
_NO_RESIDUAL = 2.0**-150  # the share of a typical residual below which one that is still in doubt is 0
_MOST_STEPS = 200
_NOTHING_LEFT = 1e-7  # of a column that the factors account for
_TRIALS = 3
_SLACK = 1e-3  # of trial effects of size 1: far more than doubles lose in finding them again


@dataclass(frozen=True, eq=False)
class Absorbed:
    """A fit with absorbed factors."""

    absorption: Absorption
    kept: tuple[Rows, Levels] | None  # the rows as they are, unless only their sums were kept

    @classmethod
    def of(cls, rows: Rows, raw: Gram, tol: float) -> "Absorbed":
        """``raw`` holds the cross-products of the rows."""
        factors = [rows.absorbed[factor] for factor in needed_factors(rows.absorbed)]
        levels = Levels.of(factors, scaled_weights(rows, raw))
        return cls(Absorption.of(raw, level_sums(rows, raw, levels), dummies_of(levels), tol), (rows, levels))

    @property
    def solution(self) -> Solution:
        """Its Gram matrix is that of what the factors leave."""
        return self.absorption.solution

    @property
    def raw(self) -> Gram:
        return self.absorption.raw

    @property
    def dummies(self) -> OneFactor:
        return self.absorption.dummies

    @property
    def data(self) -> tuple[Rows, Levels]:
        assert self.kept is not None
        return self.kept

    @property
    def levels(self) -> Levels:
        return self.data[1]

    @property
    def rank(self) -> int:
        """The number of effects that can be estimated."""
        return self.dummies.rank

    @cached_property
    def absorbed_columns(self) -> list[int]:
        """The columns of X, other than one of zeros, of which the factors leave nothing."""
        return [
            j for j in range(self.raw.response) if self.solution.gram.entry(j, j) == 0 != self.raw.entry(j, j)
        ]

    def judged(self, column: int, found: Dependency) -> Dependency:
        """The data were rounded before the effects were taken out, when the columns were longer."""
        terms = {column: 1.0} | found.coefficients
        before = sum(abs(value) * root(self.raw.entry(j, j)) for j, value in terms.items())
        left = found.remainder * root(self.solution.gram.entry(column, column))
        return found._replace(within_rounding=left <= DATA_ROUNDING * before)

    @cached_property
    def _effects(self) -> list[Floats]:
        """Ever smaller parts of each variable's, in the data's units. Each part adds up exactly in a row."""
        absorption = self.absorption
        gram, solution = absorption.gram, absorption.solution
        left = gram.occupied(range(gram.response + 1))
        lengths = gram.lengths(left)
        step = absorption.elimination
        for _ in range(_MOST_STEPS):
            misses = absorption.in_units(step.misses)
            bounds = ErrorBounds.of(solution, misses)
            if bounds.lengths <= _ROW_ACCURACY and (misses[left] <= _ROW_ACCURACY * lengths).all():
                exponents = absorption.raw.exponents[:-1, None]
                return [np.ldexp(guess.floats(), exponents) for guess in step.guesses]
            step = step.closer
        raise InputError(WEAKLY_LINKED)

    @cached_property
    def within(self) -> Rows:
        """What the factors leave of the rows, rounded to doubles."""
        return self._demeaned(*self.data, rounding_errors=False)

    @cached_property
    def remainders(self) -> Rows:
        """What that rounding took."""
        return self._demeaned(*self.data, rounding_errors=True)

    def _demeaned(self, rows: Rows, levels: Levels, *, rounding_errors: bool) -> Rows:
        result = np.zeros((len(rows), rows.X.shape[1] + 1), order="F")
        for j, values in enumerate([*rows.X.T, rows.y]):
            if rows is self.data[0] and self.absorption.gram.entry(j, j) == 0:
                continue
            for block in levels.blocks():
                left = values[block]
                for part in self._effects:
                    effects = levels.spread(part[j], block)
                    before, left = left, left - effects
                    if rounding_errors:
                        result[block, j] += difference_error(before, effects, left)
                if not rounding_errors:
                    result[block, j] = left
        return Rows(result[:, :-1], result[:, -1], rows.weights, rows.names)

    def residuals(self, solution: Solution) -> "WithinResiduals":
        """Each to the last place of a typical one."""
        return WithinResiduals.of(self, self.absorption, solution, ACCURACY)

    def effects(self, solution: Solution) -> list[Floats]:
        """Of each factor's levels: one of the many sets that give the fitted values."""
        factors, found = self.data[0].absorbed, self.residuals(solution)
        parts = np.split(np.ldexp(found.effects.floats()[0], found.exponents[-1]), self.levels.ends[:-1])
        needed = dict(zip(needed_factors(factors), parts, strict=True))
        return [needed.get(place, np.zeros(codes.max() + 1)) for place, codes in enumerate(factors)]

    def tiny_residuals(self, solution: Solution, chosen: Codes) -> Floats:
        """These rows' residuals, each to 14 digits of its own."""
        absorption, accuracy = self.absorption, ACCURACY
        while True:
            accuracy *= 2.0**-36
            while WithinResiduals.share(self, absorption, solution) > max(accuracy, _NO_RESIDUAL):
                absorption = absorption.closer
                solution = Solution.of(absorption.gram, solution.columns, solution.target)
            found = WithinResiduals.of(self, absorption, solution, accuracy)
            residuals = found.exact(chosen)
            if accuracy <= _NO_RESIDUAL or (found.error <= _ROW_ACCURACY * np.abs(residuals)).all():
                return residuals

    @cached_property
    def least_weight(self) -> float:
        """Of the scaled ones that are not 0."""
        weights = self.levels.weights
        return 1.0 if weights is None else float(weights.min(where=weights > 0, initial=1.0))

    @cached_property
    def _shares(self) -> tuple[Floats, Floats]:
        return weight_shares(self.levels, self.dummies.reciprocals)

    def leverages(self, chosen: Codes) -> tuple[Floats, Floats, Floats]:
        """Some rows' leverages in the largest factor, 1 less each, and what the other factors add."""
        shares, rest = self._shares
        return shares[chosen], rest[chosen], self.dummies.further_leverage(chosen)

    def complements(self, columns: list[int], chosen: Codes) -> Floats:
        """1 less a few rows' leverages, to 14 digits: what the model leaves of each row's own dummy."""
        rows, complements = self.data[0], np.zeros(len(chosen))
        X = rows.X[:, columns]
        has_own_column = X[chosen][:, np.count_nonzero(X, axis=0) == 1].any(axis=1)
        for place in np.flatnonzero(~(has_own_column | self._are_fitted_by_factors(chosen))).tolist():
            dummy = np.zeros(len(rows))
            dummy[chosen[place]] = 1.0
            own = Rows(X, dummy, rows.weights)
            raw = cross_products(own)
            fit = Absorption.of(raw, level_sums(own, raw, self.levels), self.dummies, 0.0)
            complements[place] = to_float(fit.solution.residual_ss)
        return complements if rows.weights is None else complements / rows.weights[chosen]

    def _are_fitted_by_factors(self, chosen: Codes) -> NDArray[np.bool_]:
        """Rows that are alone in a level, or are the only link between two parts of the two largest factors.

        Any other row of such a panel lies on a cycle. With equal weights, that leaves it 1 / length or more.
        """
        levels, dummies = self.levels, self.dummies
        if len(levels.places) == 1:
            return np.asarray(self._shares[1][chosen] == 0)
        if levels.weights is not None or len(levels.places) > 2:
            equal = None if levels.weights is None else np.sign(levels.weights) / 2
            levels = Levels(levels.places[:2], levels.ends[:2], equal)
            dummies = dummies_of(levels)
        shares, rest = weight_shares(levels, dummies.reciprocals)
        return np.asarray(rest[chosen] - dummies.further_leverage(chosen) < 0.25 / len(shares))

    def predict(self, solution: Solution, X: Floats, factors: Sequence[Codes]) -> tuple[Floats, Floats]:
        """Xb plus the effects at new rows, NaN if their levels are not linked, and what they leave of X."""
        own, starts = self.data[0], (0, *self.levels.ends)
        needed = needed_factors(own.absorbed)
        places = tuple(factors[factor] + start for factor, start in zip(needed, starts, strict=False))
        levels = replace(self.levels, places=places, weights=None)
        rows = Rows(X, np.zeros(len(X)))  # a residual from 0 is minus the value
        values = 0.0 - replace(self.residuals(solution), rows=rows, levels=levels).exact()
        left = self._demeaned(rows, levels, rounding_errors=False).X
        for column in self.absorbed_columns:
            left[np.abs(left[:, column]) <= _NOTHING_LEFT * np.abs(own.X[:, column]).max(), column] = 0.0
        return np.where(self._are_linked(factors, levels), values, np.nan), left

    def _are_linked(self, factors: Sequence[Codes], new: Levels) -> NDArray[np.bool_]:
        """Whether the fit's rows determine each new row's sum of effects.

        Arbitrary effects are added up on the fit's rows, and fitted again. Only a sum that is determined
        comes back as it was.
        """
        own, levels, linked = *self.data, np.ones(len(factors[0]), bool)
        generator = np.random.default_rng(0)
        for _ in range(_TRIALS if len(factors) > 1 else 0):
            effects = [generator.normal(size=codes.max() + 1) for codes in own.absorbed]
            given, wanted = (sum(map(np.take, effects, codes)) for codes in (own.absorbed, factors))
            sums = levels.sums(np.asarray(given), 6).scaled(6)
            found = _refined(self.absorption, sums, _SLACK**2 * math.sqrt(self.least_weight))
            linked &= np.abs(new.spread(found.floats()[0], slice(None)) - wanted) < _SLACK
        return linked


@dataclass(frozen=True, eq=False)
class WithinResiduals:
    """y - Xb less its own effects, for the columns as they are scaled in the raw products."""

    rows: Rows
    levels: Levels
    columns: list[int]  # of [X y]
    exponents: NDArray[np.int64]  # of those
    combination: Fixed  # the row (-b, 1)
    effects: Fixed  # one row
    typical: float  # residual
    accuracy: float  # the share of that by which any may be out

    @classmethod
    def of(
        cls, absorbed: Absorbed, absorption: Absorption, solution: Solution, accuracy: float
    ) -> "WithinResiduals":
        columns = [*solution.columns, solution.target]
        exponents = absorption.raw.exponents[columns]
        shrunk = exponents - solution.gram.exponents[columns]
        typical = _typical(absorption, solution)
        bits = math.log2(solution.gram.n) / 2 - math.log2(accuracy)  # a row may hold all of a column's length
        cancelled = math.log2(len(columns) * solution.largest_terms) - solution.log_typical_residual
        top = int(shrunk.max())
        combination = solution.residual_combination(depth_for(bits + max(cancelled, 0) + 2), bits)
        combination = combination.halved(top - shrunk[None]).scaled(top - int(shrunk[-1])).carried()
        step = absorption.elimination
        effects = [combination @ _rows(guess, columns) for guess in step.guesses]
        limit = accuracy * typical * math.sqrt(absorbed.least_weight)
        left = combination @ _rows(step.defect, columns)
        if absorption.dummies.misses(left)[0] > limit:
            effects.append(_refined(absorption, left, limit))
        total = Fixed.total(effects)
        depth = max(math.ceil((total.exponent - math.log2(accuracy * typical)) / BITS) + 2, 1)
        return cls(*absorbed.data, columns, exponents, combination, total.leading(depth), typical, accuracy)

    @staticmethod
    def share(absorbed: Absorbed, absorption: Absorption, solution: Solution) -> float:
        """Of a typical residual, by which the coefficients' errors may move any."""
        raw = absorption.raw
        error = np.ldexp(
            absorption.bounds(solution).fitted, -raw.exponents[raw.response] - raw.weight_exponent
        )
        return float(error / math.sqrt(absorbed.least_weight) / _typical(absorption, solution))

    @property
    def error(self) -> float:
        """In the data's units."""
        return math.ldexp(4 * self.accuracy * self.typical, int(self.exponents[-1]))

    def exact(self, chosen: Codes | None = None) -> Floats:
        """Of these rows, or of all. One that is within its error of 0 is 0."""
        residuals = np.empty(len(self.rows if chosen is None else chosen))
        units, size = np.ldexp(1.0, -self.exponents)[:, None], block_size(len(self.columns))
        bits = math.log2(np.abs(self.combination.floats()).sum() / self.accuracy / self.typical)
        for start in range(0, len(residuals), size):
            block = slice(start, start + size)
            rows = block if chosen is None else chosen[block]
            values = self.rows.augmented(rows)[self.columns] * units
            largest = max(np.abs(values).max(), 1.0)
            terms = self.combination @ Fixed.of(
                values, depth_for(bits + math.log2(largest) + 2), largest=largest
            )
            effects = Fixed(-self.levels.spread(self.effects.digits, rows), self.effects.exponent)
            residuals[block] = Fixed.total([terms, effects]).floats()[0]
        residuals = np.ldexp(residuals, self.exponents[-1])
        return np.where(np.abs(residuals) <= self.error, 0.0, residuals)

    def plain(self) -> Plain | None:
        combination, effects = self.combination.floats()[0], self.effects.floats()[0]
        terms = np.abs(combination).sum() + len(self.levels.places) * np.abs(effects).max()
        if terms > MOST_LOSS * self.typical:
            return None
        coefficients, exponent = np.zeros(self.rows.X.shape[1]), int(self.exponents[-1])
        coefficients[self.columns[:-1]] = np.ldexp(combination, exponent - self.exponents)[:-1]
        residuals = self.rows.X @ coefficients
        residuals += self.rows.y
        effects = np.ldexp(effects, exponent)
        for block in self.levels.blocks():
            residuals[block] -= self.levels.spread(effects, block)
        roundings = len(self.columns) + len(self.levels.places) + 8
        error = math.ldexp(2 * roundings * ROUNDOFF * terms, exponent) + self.error
        return Plain(residuals, error, terms / self.typical)


def _typical(absorption: Absorption, solution: Solution) -> float:
    """A residual, for the response as it is scaled in the raw products."""
    shrunk = absorption.raw.exponents[solution.target] - solution.gram.exponents[solution.target]
    return float(2.0 ** (solution.log_typical_residual - shrunk))


def _rows(matrix: Fixed, rows: list[int]) -> Fixed:
    is_whole = len(rows) == matrix.digits.shape[1] and rows == sorted(rows)
    return (
        matrix if is_whole else Fixed(matrix.digits[:, rows], matrix.exponent, is_carried=matrix.is_carried)
    )


def _refined(absorption: Absorption, sums: Fixed, limit: float) -> Fixed:
    """The effects of one variable, from its sums by level. They miss less than ``limit``."""
    step = Elimination.of(absorption.dummies, sums)
    for _ in range(_MOST_STEPS):
        if step.misses[0] <= limit:
            return step.solution
        step = step.closer
    raise InputError(WEAKLY_LINKED)
