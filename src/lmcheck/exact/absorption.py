"""Take the effects of factors out of the cross-products, through their sums by level.

A mean is no binary fraction, so the result is the exact Gram matrix of the data less effects that are very
nearly the true ones. What they miss is orthogonal to everything else, so it enters only as its square, and
the effects are corrected until that cannot reach the last digit of any result.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from lmcheck.core.design import MAX_COLUMNS, Codes, Floats
from lmcheck.errors import InputError
from lmcheck.exact.dependence import Dependency
from lmcheck.exact.doubts import ACCURACY, Doubts
from lmcheck.exact.dummies import WEAKLY_LINKED, OneFactor, SeveralFactors, weight_shares
from lmcheck.exact.elimination import Elimination, eliminations
from lmcheck.exact.enclosure import Enclosure
from lmcheck.exact.fixedpoint import Fixed
from lmcheck.exact.gram import Gram
from lmcheck.exact.independence import DATA_ROUNDING
from lmcheck.exact.level_sums import Levels, is_nested, stacked
from lmcheck.exact.rationals import root
from lmcheck.exact.regression import least_squares
from lmcheck.exact.roundings import difference_error
from lmcheck.exact.rows import Rows
from lmcheck.exact.solution import Solution

# Refinement cannot reach an exact 0. What is still unsettled when the effects miss less than this is one.
_LEAST_MISS = 2.0**-200
_MOST_STEPS = 100  # each gains three digits or more
_LEAST_TOL = 2.0**-150
_LEAST_WEIGHT = 1e-250  # whose products with the data do not underflow


@dataclass(frozen=True, eq=False)
class Absorption:
    """A regression on what some factors leave of the data."""

    solution: Solution  # its Gram matrix is that of what they leave
    raw: Gram  # of the data as they are
    dummies: OneFactor | SeveralFactors
    elimination: Elimination
    kept: tuple[Rows, Levels] | None  # the rows as they are, unless only their sums were kept

    @classmethod
    def of(cls, rows: Rows, raw: Gram, tol: float) -> "Absorption":
        """``raw`` holds the cross-products of the rows."""
        levels = Levels.of(
            [rows.absorbed[factor] for factor in needed_factors(rows)], scaled_weights(rows, raw)
        )
        first = OneFactor(levels.totals())
        dummies = first if len(levels.places) == 1 else SeveralFactors.of(levels, first)
        return cls.of_sums(raw, level_sums(rows, raw, levels), dummies, tol, (rows, levels))

    @classmethod
    def of_sums(
        cls,
        raw: Gram,
        sums: Fixed,
        dummies: OneFactor | SeveralFactors,
        tol: float,
        kept: tuple[Rows, Levels] | None = None,
    ) -> "Absorption":
        """``sums`` has a row for each column of ``[X y]``, scaled as in ``raw``."""
        count = 1 if isinstance(dummies, OneFactor) else len(dummies.levels.places)

        def solve(sides: Fixed) -> tuple[Fixed, Floats, Floats]:
            values = sides.floats()
            effects = dummies.solve(values)
            largest = max(effects.max(), -effects.min(), 2.0**-900) * count
            return Fixed.of(effects, 2, largest=largest), effects, np.einsum("ij,ij->i", effects, values)

        def defect_of(sides: Fixed, guess: Fixed) -> Fixed:
            rows = (slice(j, j + 1) for j in range(raw.response + 1))
            return stacked(sides[row, :] - dummies.multiply(guess[row, :]) for row in rows)

        tol, lengths = max(tol, _LEAST_TOL), np.sqrt(raw.scaled.floats().diagonal()[:-1])
        for step in islice(eliminations(sums, solve, defect_of), _MOST_STEPS):
            solution = least_squares(_within(raw, step.form, tol), range(raw.response), tol)
            misses = np.sqrt(np.abs(step.shortfalls))
            doubts = Doubts.of(solution, np.ldexp(misses, raw.exponents[:-1] + raw.weight_exponent))
            # What a combination leaves of an aliased column must be told from the data's own rounding.
            dependent = len(solution.columns) < len(solution.gram.occupied(range(raw.response)))
            if doubts.are_negligible(solution) and not (dependent and (misses > ACCURACY * lengths).any()):
                return cls(solution, raw, dummies, step, kept)
            if (misses <= _LEAST_MISS * lengths).all():
                return cls(doubts.as_zeros(solution), raw, dummies, step, kept)
        raise InputError(WEAKLY_LINKED)

    @property
    def rank(self) -> int:
        """The number of effects that can be estimated."""
        return self.dummies.rank

    @cached_property
    def absorbed_columns(self) -> list[int]:
        """The columns of X, other than one of zeros, of which the factors leave nothing."""
        within = self.solution.gram
        return [j for j in range(within.response) if within.entry(j, j) == 0 != self.raw.entry(j, j)]

    def judged(self, column: int, found: Dependency) -> Dependency:
        """The data were rounded before the effects were taken out, when the columns were longer."""
        terms = {column: 1.0} | found.coefficients
        before = sum(abs(value) * root(self.raw.entry(j, j)) for j, value in terms.items())
        left = found.remainder * root(self.solution.gram.entry(column, column))
        return found._replace(within_rounding=left <= DATA_ROUNDING * before)

    @cached_property
    def _effects(self) -> tuple[Floats, Floats]:
        """Each variable's, in the data's units: short ones that add up exactly, and the rest."""
        first, *others = (guess.floats() for guess in self.elimination.guesses)
        exponents = self.raw.exponents[:-1, None]
        return np.ldexp(first, exponents), np.ldexp(sum(others[::-1], self.elimination.correction), exponents)

    @cached_property
    def within(self) -> Rows:
        """What the factors leave of the rows, rounded to doubles."""
        return self.demeaned(*self.data, rounding_errors=False)

    @cached_property
    def remainders(self) -> Rows:
        """What that rounding took from ``within``."""
        return self.demeaned(*self.data, rounding_errors=True)

    def demeaned(self, rows: Rows, levels: Levels, *, rounding_errors: bool) -> Rows:
        """Any rows less the effects of their levels, or what rounding takes from that."""
        is_own = rows is self.data[0]  # then a variable that the factors leave nothing of is exactly 0
        left = np.zeros((len(rows), rows.X.shape[1] + 1), order="F")
        for j, (values, large, small) in enumerate(zip([*rows.X.T, rows.y], *self._effects, strict=True)):
            for block in () if is_own and self.solution.gram.entry(j, j) == 0 else levels.blocks():
                most, rest = levels.spread(large, block), levels.spread(small, block)
                rough = values[block] - most
                fine = np.subtract(rough, rest, out=left[block, j])
                if rounding_errors:
                    fine[:] = difference_error(values[block], most, rough) + difference_error(
                        rough, rest, fine
                    )
        return Rows(left[:, :-1], left[:, -1], rows.weights, rows.names)

    @property
    def data(self) -> tuple[Rows, Levels]:
        assert self.kept is not None
        return self.kept

    @cached_property
    def _shares(self) -> tuple[Floats, Floats]:
        dummies = self.dummies
        return weight_shares(self.data[1], dummies if isinstance(dummies, OneFactor) else dummies.first)

    def leverages(self, chosen: Codes) -> tuple[Floats, Floats, Floats]:
        """Some rows' leverages in the largest factor, 1 less each, and what the other factors add."""
        shares, rest = self._shares
        if isinstance(self.dummies, OneFactor):
            return shares[chosen], rest[chosen], np.zeros(len(chosen))
        return shares[chosen], rest[chosen], self.dummies.further_leverage(chosen, shares, rest)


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
    return stacked(levels.sums(values.__getitem__, exponent) for values, exponent in variables)


def needed_factors(rows: Rows) -> list[int]:
    """Their places: the largest first, and none that merely groups the levels of a larger one."""
    counts = [int(np.count_nonzero(np.bincount(codes))) for codes in rows.absorbed]
    needed: list[int] = []
    for factor in sorted(range(len(counts)), key=lambda factor: -counts[factor]):
        if not any(is_nested(rows.absorbed[larger], rows.absorbed[factor]) for larger in needed):
            needed.append(factor)
    if (others := sum(counts[factor] for factor in needed[1:])) > MAX_COLUMNS:
        raise InputError(
            f"The absorbed factors other than the largest have {others:,} levels, and the limit is "
            f"{MAX_COLUMNS:,}. Only the largest may have any number. Absorb fewer factors, or coarser ones."
        )
    return needed


def _within(raw: Gram, form: Fixed, tol: float) -> Gram:
    """The Gram matrix of what is left, scaled afresh. A column with less than ``tol`` left has nothing."""
    padded = Fixed(np.pad(form.digits, ((0, 0), (0, 1), (0, 1))), form.exponent, is_carried=True)
    left = (raw.scaled - padded).carried()
    squares, before = left.floats().diagonal(), raw.scaled.floats().diagonal()
    shares = np.append(np.full(raw.response, tol), [_LEAST_TOL, np.inf])  # for X, y and the ones
    kept = squares > shares**2 * before
    entries = np.outer(kept, kept)
    entries[-1, -1] = True
    # Values are taken to be within 8 times their root mean square, which keeps the columns alike in size.
    shrunk = np.where(kept, np.maximum(-3 - np.frexp(np.sqrt(np.abs(squares) / before[-1]))[1], 0), 0)
    shifts = np.add.outer(shrunk, shrunk).astype(np.int64)
    scaled = Fixed(left.digits * entries, left.exponent + int(shifts.max()), is_carried=True)
    known = Enclosure.exactly(scaled.halved(shifts.max() - shifts).carried())
    return replace(raw, known=known, exponents=raw.exponents - shrunk)
