"""Normal equations solved in exact rationals, through FLINT."""

import math
import operator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz_mat
from numpy.typing import NDArray

from lmcheck.core.design import Floats
from lmcheck.exact.fixedpoint import Fixed
from lmcheck.exact.gram import Gram
from lmcheck.exact.rationals import ratio


class Estimate(NamedTuple):
    """Coefficients and a residual sum of squares for scaled columns, with bounds on their errors."""

    numerators: list[int]  # of the coefficients
    unit: fmpq
    log_errors: Floats  # to base 2
    residual_ss: fmpq
    ss_error: fmpq
    is_exact: bool = False

    @classmethod
    def exactly(cls, numerators: list[int], unit: fmpq, residual_ss: fmpq) -> "Estimate":
        return cls(numerators, unit, np.full(len(numerators), -np.inf), residual_ss, fmpq(), is_exact=True)


def solve_exactly(system: Fixed) -> Estimate:
    """The last row and column are the response's."""
    entries = system.integers()
    gram, moments = entries[:-1, :-1], entries[:-1, -1]
    common = math.gcd(*gram.ravel().tolist())
    solution = fmpz_mat((gram // common).tolist()).solve(fmpz_mat(moments[:, None].tolist()))
    column, denominator = solution.numer_denom()
    numerators, unit = list(map(int, column.entries())), fmpq(1, denominator * common)
    explained = sum(map(operator.mul, numerators, moments.tolist())) * unit
    return Estimate.exactly(numerators, unit, (entries[-1, -1] - explained) * system.unit)


def simple_solution(gram: Gram, columns: list[int], near: Estimate) -> Estimate | None:
    """The exact solution, if it consists of fractions simple enough to be recognised from an estimate.

    No bound can show that a number is 0, but an exact fit or a balanced design has such a solution.
    """
    may_fit_exactly = near.residual_ss <= near.ss_error
    if not (gram.known.is_exact or may_fit_exactly) or (fractions := _simple_fractions(near)) is None:
        return None
    numerators, denominator = fractions
    # Where a combination of columns is 0, its products with all the others are 0 too.
    terms = {
        column: factor
        for column, factor in zip(columns, [*numerators, -denominator], strict=True)
        if factor or gram.known.is_exact
    }
    combination = Fixed.of_integers(np.array(list(terms.values()), object)[:, None], 0)
    products = (gram.exactly(list(terms)) @ combination).carried()
    residual_ss = -products.entry(len(terms) - 1, 0) / denominator
    if products.digits[:, :-1].any() or (residual_ss != 0 and len(terms) < len(columns)):
        return None
    return Estimate.exactly(numerators, fmpq(1, denominator), residual_ss)


def _simple_fractions(near: Estimate) -> tuple[list[int], int] | None:
    """Numerators over a denominator far smaller than chance would need to come within the errors."""
    bits = int(min(-near.log_errors.max(), 2 * int(near.unit.q).bit_length() + 16))
    if bits < 32:
        return None
    most, denominator = 1 << bits // 2 - 8, 1
    top, bottom = int(near.unit.p), int(near.unit.q)
    for numerator in near.numerators:
        rest = numerator * top * denominator % bottom
        if min(rest, bottom - rest) << bits > denominator * bottom:
            simple = Fraction(rest, bottom).limit_denominator(most // denominator)
            if abs(simple - Fraction(rest, bottom)) * (1 << bits) > denominator:
                return None
            denominator *= simple.denominator
    return [(2 * n * top * denominator + bottom) // (2 * bottom) for n in near.numerators], denominator


@dataclass(frozen=True, eq=False)
class Rationals:
    """A system solved and inverted exactly, whatever the sizes of its entries."""

    estimate: Estimate
    adjugate: list[list[int]]
    determinant: int
    unit_exponent: int  # of the system's entries

    @classmethod
    def of(cls, system: Fixed) -> "Rationals":
        """The last row and column are the response's, and the other columns are independent."""
        *rows, (*moments, squares) = system.integers().tolist()
        size = len(rows)
        sides = [row + [0] * k + [1] + [0] * (size - k - 1) for k, row in enumerate(rows)]
        echelon, determinant, _ = fmpz_mat(sides).rref()
        entries = list(map(int, (echelon if determinant > 0 else -echelon).entries()))
        scale, width = abs(int(determinant)), 2 * size + 1
        numerators = entries[size::width]
        adjugate = [entries[k * width + size + 1 : (k + 1) * width] for k in range(size)]
        residual_ss = fmpq(squares * scale - sum(map(operator.mul, numerators, moments)), scale) * system.unit
        return cls(
            Estimate.exactly(numerators, fmpq(1, scale), residual_ss), adjugate, scale, system.last_exponent
        )

    @cached_property
    def exponents(self) -> NDArray[np.int64]:
        """To stay within range, entry (i, j) of the inverse is divided by 2 ** (these at i + at j)."""
        scale = self.determinant.bit_length() + self.unit_exponent
        return np.array([(row[k].bit_length() - scale) // 2 for k, row in enumerate(self.adjugate)], np.int64)

    def _entry(self, i: int, j: int) -> float:
        exponent = self.unit_exponent + self.exponents.item(i) + self.exponents.item(j)
        return ratio(self.adjugate[i][j], self.determinant, -exponent)

    @cached_property
    def variances(self) -> Floats:
        return np.array([self._entry(k, k) for k in range(len(self.adjugate))])

    def inverse(self) -> Floats:
        size = len(self.adjugate)
        return np.array([self._entry(i, j) for i in range(size) for j in range(size)]).reshape(size, size)
