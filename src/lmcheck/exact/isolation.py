"""Rows that the fit all but passes through. Doubles keep no digit of 1 - w x' G⁻¹ x there, or of y - x' b."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from operator import add
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from lmcheck.core.design import Codes, Floats
from lmcheck.exact.absorption import Absorption, level_sums
from lmcheck.exact.basis import Basis, exact_residuals
from lmcheck.exact.dummies import OneFactor
from lmcheck.exact.elimination import Elimination, eliminations
from lmcheck.exact.fixedpoint import Fixed
from lmcheck.exact.gram import cross_products
from lmcheck.exact.rationals import from_float, power_of_two, to_float
from lmcheck.exact.rows import Rows
from lmcheck.exact.solution import Solution

_ACCURACY = 2.0**-48
_FIRST_STEPS = 4
_FURTHER_STEPS = 5  # few enough for the square of what is left to stay within the range of doubles
_BITS_PER_STEP = 36


class Isolated(NamedTuple):
    """Each number is right to 14 digits, and is 0 only if it is exactly 0."""

    complements: Floats  # 1 - w x' G⁻¹ x
    residuals: Floats


def isolate(basis: Basis, rows: Rows) -> Isolated:
    """For a few of the rows that the cross-products were formed from."""
    gram, columns, count = basis.gram, basis.columns, len(rows)
    if gram.n == len(columns):
        return Isolated(np.zeros(count), np.zeros(count))
    X = np.ldexp(rows.X[:, columns], -gram.exponents[columns])
    unit = power_of_two(int(gram.exponents[gram.response]))
    weights = np.ones(count) if rows.weights is None else np.ldexp(rows.weights, -2 * gram.weight_exponent)
    ys, ws = [from_float(y) / unit for y in rows.y.tolist()], [from_float(w) for w in weights.tolist()]
    # With the response's cross-products g as a last row, the form holds x' G⁻¹ g, which is x' b.
    moments = gram.scaled.take([gram.response], columns)
    last = Fixed(np.pad(moments.digits, ((0, 0), (count, 0), (0, 0))), moments.exponent)
    complements, residuals, settled = np.zeros(count), np.zeros(count), np.zeros(count, bool)

    def refine(step: Elimination) -> NDArray[np.bool_]:
        """Take a step's values for the rows that are not yet settled. Returns which of all may be 0."""
        for i in np.flatnonzero(~settled).tolist():
            complements[i] = to_float(1 - ws[i] * step.form.entry(i, i))
            residuals[i] = to_float(ys[i] - step.form.entry(i, count))
        errors, roots = weights * step.shortfalls[:-1], np.sqrt(step.shortfalls)
        settled[
            (errors <= _ACCURACY * complements) & (roots[:-1] * roots[-1] <= _ACCURACY * abs(residuals))
        ] = True
        return np.asarray(complements <= 4 * errors)

    def solve(tried: NDArray[np.bool_]) -> None:
        """In rationals, on the columns that are tried for each row."""
        alike = defaultdict(list)
        for row in np.flatnonzero(~settled & tried.any(axis=1)).tolist():
            alike[tuple(np.flatnonzero(tried[row]).tolist())].append(row)
        for places, group in alike.items():
            forms = _exact_forms(basis, [columns[k] for k in places], X[np.ix_(group, places)])
            for row, (square, fitted) in zip(group, forms, strict=True):
                complements[row], residuals[row] = to_float(1 - ws[row] * square), to_float(ys[row] - fitted)
                settled[row] = ws[row] * square == 1 or len(places) == len(columns)

    steps = _eliminations(basis, Fixed.in_full(np.pad(X, ((0, 1), (0, 0)))) + last)
    for step in islice(steps, _FIRST_STEPS):
        if ((may_be_zero := refine(step)) | settled).all():
            break
    # A row that is fitted exactly usually owes it to a few columns, and rationals are slow on many.
    shares = np.abs(step.guesses[0].floats()[:-1]) * np.sqrt(gram.known.squares[columns])
    solve((shares > 1e-10 * shares.max(axis=1, keepdims=True)) & may_be_zero[:, None])
    for _ in range(_FURTHER_STEPS):
        if not settled.all():
            refine(next(steps))
    solve(np.ones(X.shape, bool))
    return Isolated(complements, np.ldexp(residuals, gram.exponents[gram.response]))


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


def _eliminations(basis: Basis, sides: Fixed) -> Iterator[Elimination]:
    system, exact = basis.gram.scaled.take(basis.columns, basis.columns), basis.exact

    def solve(sides: Fixed) -> tuple[Fixed, Floats, Floats]:
        coordinates = (sides if exact is None else sides @ exact).floats() @ basis.rounded
        guess = Fixed.of(coordinates @ basis.rounded.T, 3)
        guess = guess if exact is None else (guess @ exact.transposed()).carried()
        return guess, guess.floats(), np.einsum("ij,ij->i", coordinates, coordinates)

    return eliminations(sides, solve, lambda sides, guess: sides - guess @ system)


class Influence:
    """Takes rows of X to G⁻¹ x, each entry in units of the root of its own diagonal entry of G⁻¹.

    Products are exact and G⁻¹ has ``bits`` bits, so small entries are as accurate as large ones.
    """

    def __init__(self, basis: Basis, bits: float) -> None:
        errors = np.linalg.norm(basis.transform, axis=1)
        bits += 2 * math.log2(errors.max() / errors.min())  # digits are counted from the largest entry
        steps = _eliminations(basis, Fixed.in_full(np.eye(len(basis.columns))))
        step = next(islice(steps, math.ceil(bits / _BITS_PER_STEP) - 1, None))
        self.basis, self.inverse = basis, reduce(add, step.guesses).carried()
        self.units = np.ldexp(1 / errors, -basis.gram.weight_exponent)

    def __call__(self, X: Floats) -> Floats:
        columns = self.basis.columns
        scaled = Fixed.in_full(np.ldexp(X[:, columns], -self.basis.gram.exponents[columns]))
        return np.asarray((scaled @ self.inverse).floats() * self.units)


def within_residuals(absorption: Absorption, solution: Solution) -> Floats:
    """The residuals of the unrounded data that the factors leave."""
    remainders = absorption.remainders
    lost = remainders.y - remainders.X[:, solution.columns] @ solution.coefficients
    return exact_residuals(solution, absorption.within) + lost


def isolate_absorbed(absorption: Absorption, solution: Solution, chosen: Codes) -> Isolated:
    """``isolate`` where factors are absorbed: a row's own dummy is regressed on the model."""
    rows, levels = absorption.data
    X, weights = rows.X[:, solution.columns], np.ones(len(rows)) if rows.weights is None else rows.weights
    complements, residuals = np.zeros(len(chosen)), np.zeros(len(chosen))
    pulls = weights * within_residuals(absorption, solution)
    for place in np.flatnonzero(~_fitted_by_factors(absorption, chosen)).tolist():
        row, dummy = chosen[place], np.zeros(len(rows))
        dummy[row] = 1.0
        own = Rows(X, dummy, rows.weights)
        raw = cross_products(own)
        fit = Absorption.of_sums(raw, level_sums(own, raw, levels), absorption.dummies, 0.0, (own, levels))
        if fit.solution.residual_ss != 0:
            complements[place] = to_float(fit.solution.residual_ss) / weights[row]
            # The residuals are their own projection, so one of them follows from all the others.
            others = np.delete(within_residuals(fit, fit.solution) * pulls, row).sum()
            residuals[place] = others / weights[row] / (1 - complements[place])
    return Isolated(complements, residuals)


def _fitted_by_factors(absorption: Absorption, chosen: Codes) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
    """Rows that are alone in a level, or are the only link between two parts of a panel of two factors.

    Any other row of such a panel lies on a cycle. With equal weights, that leaves it 1 / length or more.
    """
    rows, levels = absorption.data
    if isinstance(absorption.dummies, OneFactor) or len(levels.places) > 2:
        return np.asarray(absorption.leverages(chosen)[1] == 0)
    if rows.weights is not None:
        equal = Rows(rows.X[:, :0], rows.y, np.sign(rows.weights), absorbed=rows.absorbed)
        absorption = Absorption.of(equal, cross_products(equal), 0.0)
    _, rest, further = absorption.leverages(chosen)
    return np.asarray(rest - further < 0.25 / len(rows))
