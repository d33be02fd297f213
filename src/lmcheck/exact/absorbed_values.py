"""The value of a regression with absorbed factors at new rows, whose levels are among the fit's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Codes, Floats
from lmcheck.exact.absorption import Absorption, needed_factors
from lmcheck.exact.basis import exact_residuals
from lmcheck.exact.level_sums import Levels
from lmcheck.exact.rows import Rows
from lmcheck.exact.solution import Solution

_NOTHING_LEFT = 1e-7  # of a column that the factors account for
_TRIALS = 3
_SLACK = 1e-3  # of trial effects of size 1: far more than doubles lose in finding them again


def values_at(
    absorption: Absorption, solution: Solution, X: Floats, factors: Sequence[Codes]
) -> tuple[Floats, Floats]:
    """Xb plus the effects, and what the factors leave of X. NaN where no rows link a row's levels."""
    own, levels = absorption.data
    starts = (0, *levels.ends)
    places = tuple(
        factors[factor] + start for factor, start in zip(needed_factors(own), starts, strict=False)
    )
    levels = replace(levels, places=places, weights=None)
    rows = Rows(X, np.zeros(len(X)))  # a residual from 0 is minus the value
    left, lost = (absorption.demeaned(rows, levels, rounding_errors=errors) for errors in (False, True))
    residuals = exact_residuals(solution, left) + (
        lost.y - lost.X[:, solution.columns] @ solution.coefficients
    )
    for column in absorption.absorbed_columns:
        left.X[np.abs(left.X[:, column]) <= _NOTHING_LEFT * np.abs(own.X[:, column]).max(), column] = 0.0
    return np.where(_are_linked(absorption, factors, levels), 0.0 - residuals, np.nan), left.X


def _are_linked(absorption: Absorption, factors: Sequence[Codes], new: Levels) -> NDArray[np.bool_]:
    """Whether the fit's rows determine each new row's sum of effects.

    Arbitrary effects are added up on the fit's rows, and fitted again. Only a sum that is determined comes
    back as it was.
    """
    (own, levels), linked = absorption.data, np.ones(len(factors[0]), bool)
    generator = np.random.default_rng(0)
    for _ in range(_TRIALS if len(factors) > 1 else 0):
        effects = [generator.normal(size=codes.max() + 1) for codes in own.absorbed]
        given, wanted = (sum(map(np.take, effects, codes)) for codes in (own.absorbed, factors))
        weighted = given * (1.0 if levels.weights is None else levels.weights)
        sums = sum(np.bincount(places, weighted, levels.ends[-1]) for places in levels.places)
        found = absorption.dummies.solve(np.atleast_2d(sums))[0]
        linked &= np.abs(new.spread(found, slice(None)) - wanted) < _SLACK
    return linked
