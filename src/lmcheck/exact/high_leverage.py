"""Rows that the fit all but passes through. Doubles keep no digit of 1 - w x' G⁻¹ x there, or of y - x' b."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from lmcheck.core.design import Codes, Floats
from lmcheck.exact.basis import Basis
from lmcheck.exact.elimination import Elimination
from lmcheck.exact.fixedpoint import Fixed, stacked
from lmcheck.exact.rationals import from_float, power_of_two, to_float
from lmcheck.exact.rows import Rows

_ACCURACY = 2.0**-48
_FIRST_STEPS = 4  # after which a row that may still be fitted exactly is tried in rationals
_MOST_STEPS = 40
_FEW_COLUMNS = 40  # on which rationals are quick, however long their numbers
_SHORT = 8  # digits of the cross-products, with which they are quick on any number
_NO_MISS = 2.0**-545  # whose square is below the least double
_BITS_PER_STEP = 36
_AXES_DEPTH = 8  # digits


class Isolated(NamedTuple):
    """Each number is right to 14 digits, and is 0 only if it is below the least double."""

    complements: Floats  # 1 - w x' G⁻¹ x
    residuals: Floats
    pulls: Floats  # roughly G⁻¹ x, for the scaled columns


def isolate(basis: Basis, rows: Rows) -> Isolated:
    """For a few of the rows that the cross-products were formed from."""
    gram, columns, count = basis.gram, basis.columns, len(rows)
    found = Isolated(np.zeros(count), np.zeros(count), np.zeros((count, len(columns))))
    if gram.n == len(columns):
        return found
    X = np.ldexp(rows.X[:, columns], -gram.exponents[columns])
    unit = power_of_two(int(gram.exponents[gram.response]))
    weights = np.ones(count) if rows.weights is None else np.ldexp(rows.weights, -2 * gram.weight_exponent)
    ys, ws = [from_float(y) / unit for y in rows.y.tolist()], [from_float(w) for w in weights.tolist()]
    system, settled = _Products.of(basis), np.zeros(count, bool)

    def record(row: int, square: fmpq, fitted: fmpq) -> None:
        found.complements[row], found.residuals[row] = (
            to_float(1 - ws[row] * square),
            to_float(ys[row] - fitted),
        )

    def refine(chosen: Codes, most: int) -> tuple[Elimination, NDArray[np.bool_]]:
        """The last step, and which of these rows may still have a complement of 0."""
        # With the response's cross-products g as a last row, the form holds x' G⁻¹ g, which is x' b.
        moments = gram.scaled.take([gram.response], columns)
        step = Elimination.of(system, stacked([Fixed.in_full(X[chosen]), moments]))
        while True:
            for k, row in enumerate(chosen.tolist()):
                record(row, step.form.entry(k, k), step.form.entry(k, -1))
            misses, complements = step.misses[:-1], found.complements[chosen]
            errors = np.sqrt(weights[chosen]) * misses  # the roots of the complements' errors
            settled[chosen] = (errors <= np.sqrt(_ACCURACY) * np.sqrt(np.abs(complements))) & (
                misses * step.misses[-1] <= _ACCURACY * np.abs(found.residuals[chosen])
            )
            settled[chosen] |= step.misses.max() < _NO_MISS
            may_be_zero = ~settled[chosen] & (complements <= 4 * errors**2)
            is_done = settled[chosen] | may_be_zero if most == _FIRST_STEPS else settled[chosen]
            if is_done.all() or len(step.guesses) == most:
                found.pulls[chosen] = step.solution.floats()[:-1]
                return step, may_be_zero
            step = step.closer

    def solve(group: list[int], places: Sequence[int]) -> None:
        """In rationals, on some of the columns. On fewer than all, that can only prove a leverage of 1."""
        forms = _exact_forms(basis, [columns[k] for k in places], X[np.ix_(group, places)])
        for row, (square, fitted) in zip(group, forms, strict=True):
            record(row, square, fitted)
            settled[row] = ws[row] * square == 1 or len(places) == len(columns)

    step, may_be_zero = refine(np.arange(count), _FIRST_STEPS)
    # A row that is fitted exactly usually owes it to a few columns.
    shares = np.abs(step.guesses[0].floats()[:-1]) * np.sqrt(gram.known.squares[columns])
    used = (shares > 1e-10 * shares.max(axis=1, keepdims=True)) & may_be_zero[:, None]
    uses_many = used.sum(axis=1) > _FEW_COLUMNS
    used[uses_many] = used[uses_many].any(axis=0)  # one large solve serves all those rows
    groups = defaultdict(list)
    for row in np.flatnonzero(may_be_zero & (~uses_many | (len(gram.scaled.digits) <= _SHORT))).tolist():
        groups[tuple(np.flatnonzero(used[row]).tolist())].append(row)
    for places, group in groups.items():
        solve(group, places)
    if not settled.all():
        refine(np.flatnonzero(~settled), _MOST_STEPS)
    if not settled.all():
        solve(np.flatnonzero(~settled).tolist(), range(len(columns)))
    residuals = np.ldexp(found.residuals, gram.exponents[gram.response])
    return Isolated(found.complements + 0.0, residuals + 0.0, found.pulls)


def _exact_forms(basis: Basis, columns: list[int], X: Floats) -> list[tuple[fmpq, fmpq]]:
    """x' G⁻¹ x and x' G⁻¹ g for each row, on these columns alone."""
    gram = basis.gram
    system = gram.scaled.take(columns, [*columns, gram.response])
    entries = system.integers()
    rows = [[from_float(value) for value in row] for row in X.tolist()]
    solved = fmpq_mat(entries[:, :-1].tolist()).solve(fmpq_mat(rows).transpose()).transpose().tolist()
    moments = entries[:, -1].tolist()
    return [
        (sum(a * b for a, b in zip(c, x, strict=True)) / system.unit, sum(map(fmpq.__mul__, c, moments)))
        for c, x in zip(solved, rows, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class _Products:
    """The cross-products of a basis's columns, as an elimination's system."""

    basis: Basis
    products: Fixed

    @classmethod
    def of(cls, basis: Basis) -> "_Products":
        return cls(basis, basis.gram.scaled.take(basis.columns, basis.columns))

    def _coordinates(self, sides: Fixed) -> Floats:
        exact = self.basis.exact
        return (sides if exact is None else sides @ exact).floats() @ self.basis.rounded

    def guess(self, sides: Fixed) -> Fixed:
        guess, exact = Fixed.of(self._coordinates(sides) @ self.basis.rounded.T, 3), self.basis.exact
        return guess if exact is None else (guess @ exact.transposed()).carried()

    def defect(self, sides: Fixed, guess: Fixed) -> Fixed:
        return sides - guess @ self.products

    def misses(self, defect: Fixed) -> Floats:
        lengths = np.hypot.reduce(self._coordinates(defect), axis=1, initial=0.0)  # no square underflows
        return np.asarray(lengths)


class Influence:
    """Takes rows of X to G⁻¹ x, each entry in units of the root of its own diagonal entry of G⁻¹.

    Products are exact and G⁻¹ has ``bits`` bits, so small entries are as accurate as large ones.
    """

    def __init__(self, basis: Basis, bits: float) -> None:
        errors = np.linalg.norm(basis.transform, axis=1)
        bits += 2 * math.log2(errors.max() / errors.min())  # digits are counted from the largest entry
        step = Elimination.of(_Products.of(basis), Fixed.in_full(np.eye(len(basis.columns))))
        for _ in range(math.ceil(bits / _BITS_PER_STEP) - 1):
            step = step.closer
        self.basis, self.inverse = basis, step.solution
        self.units = np.ldexp(1 / errors, -basis.gram.weight_exponent)

    def __call__(self, X: Floats) -> Floats:
        return np.asarray(_times(self.basis, X, self.inverse) * self.units)


@dataclass(frozen=True, eq=False)
class Axes:
    """Coordinates that can be turned at will, each of which keeps its own digits however small it is.

    For a point x and a row z of X, the coordinates ``of_points`` and ``of_rows`` multiply to x' G⁻¹ z.
    """

    basis: Basis
    transform: Fixed  # B, which leaves B'GB = I - E for a tiny E

    @classmethod
    def of(cls, basis: Basis) -> "Axes":
        rounded = Fixed.in_full(basis.rounded)
        return cls(basis, rounded if basis.exact is None else basis.exact @ rounded)

    def turned(self, rotation: Floats) -> "Axes":
        return Axes(self.basis, (self.transform @ Fixed.in_full(rotation, _AXES_DEPTH)).carried())

    @cached_property
    def _dual(self) -> Fixed:
        """B (I + E + E² + E³), whose product with B' is G⁻¹."""
        transform, columns = self.transform, self.basis.columns
        products = transform.transposed() @ self.basis.gram.scaled.take(columns, columns) @ transform
        defect = (Fixed.in_full(np.eye(len(columns))) - products).leading(_AXES_DEPTH)
        dual = transform
        for _ in range(3):
            dual = transform + (dual @ defect).leading(len(transform.digits) + _AXES_DEPTH)
        return dual.carried()

    def of_points(self, X: Floats) -> Floats:
        return np.ldexp(_times(self.basis, X, self.transform), -self.basis.gram.weight_exponent)

    def of_rows(self, X: Floats) -> Floats:
        return np.ldexp(_times(self.basis, X, self._dual), -self.basis.gram.weight_exponent)


def _times(basis: Basis, X: Floats, matrix: Fixed) -> Floats:
    """The scaled columns of X times the matrix, rounded only at the end."""
    scaled = Fixed.in_full(np.ldexp(X[:, basis.columns], -basis.gram.exponents[basis.columns]))
    return (scaled @ matrix).floats()
