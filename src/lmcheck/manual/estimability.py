"""Which combinations of the coefficients the data determine, where some columns are aliased.

If X n = 0, then β and β + n fit alike. So l'β is estimable only if l'n = 0 for every such n
(Searle, "Linear Models", chapter 5).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Floats
from lmcheck.exact.rationals import root
from lmcheck.manual.dependencies import idle_directions
from lmcheck.manual.statistics import Statistics

_LEAST_SLACK, _MOST_SLACK = 1e-9, 1e-6
_found: WeakKeyDictionary[object, "Aliasing"] = WeakKeyDictionary()


class Breaches(NamedTuple):
    """l'n for each row l and each relation n, and how much of that may be rounding."""

    amounts: Floats
    slack: Floats

    @property
    def real(self) -> NDArray[np.bool_]:
        return np.abs(self.amounts) > self.slack

    @property
    def estimable(self) -> NDArray[np.bool_]:
        return ~np.asarray(self.real.any(axis=1))

    def of_differences(self, first: NDArray[np.intp], second: NDArray[np.intp]) -> "Breaches":
        return Breaches(self.amounts[first] - self.amounts[second], self.slack[first] + self.slack[second])

    def cancelling(self) -> tuple[list[int], Floats]:
        """Estimable combinations of the rows, as many as there are, and the last row that each draws on."""
        amounts, slack = np.where(self.real, self.amounts, 0.0), self.slack.copy()
        combinations, last = np.eye(len(amounts)), []
        for row in range(len(amounts)):
            excess = np.abs(amounts[row]) / np.where(slack[row] > 0, slack[row], np.inf)
            if excess.max(initial=0.0) <= 1:
                last.append(row)
                continue
            relation, later = excess.argmax(), slice(row + 1, None)
            multiples = amounts[later, relation, None] / amounts[row, relation]
            multiples[np.abs(amounts[later, relation]) <= slack[later, relation]] = 0
            amounts[later] -= multiples * amounts[row]
            slack[later] = np.maximum(slack[later], np.abs(multiples) * slack[row])
            combinations[later] -= multiples * combinations[row]
        return last, combinations[last]


@dataclass(frozen=True, eq=False)
class Aliasing:
    columns: list[int]  # that are aliased
    relations: Floats  # an n for each
    tolerances: Floats  # for each: a relation that the data hold only roughly is not asked of others exactly
    sizes: Floats  # of a typical entry in each column of X

    @classmethod
    def of(cls, statistics: Statistics) -> "Aliasing":
        if statistics.solution not in _found:
            _found[statistics.solution] = cls._among(statistics, np.flatnonzero(statistics.aliased).tolist())
        return _found[statistics.solution]

    @classmethod
    def _among(cls, statistics: Statistics, columns: list[int]) -> "Aliasing":
        if not columns:
            width = len(statistics.aliased)
            return cls([], np.empty((0, width)), np.empty(0), np.ones(width))
        gram, vectors = statistics.solution.gram, idle_directions(statistics, columns)
        remainders = np.array([statistics.dependency(column).remainder for column in columns])
        tolerances = np.clip(1e3 * remainders, _LEAST_SLACK, _MOST_SLACK)
        squares = (gram.sum_of_squares(j, centred=False) / gram.total_weight for j in range(gram.response))
        return cls(columns, vectors, tolerances, np.array([root(square) or 1.0 for square in squares]))

    @property
    def absorbers(self) -> dict[int, set[int]]:
        """For each aliased column, the estimable ones that make it up."""
        pairs = zip(self.columns, self.relations, strict=True)
        return {column: set(np.flatnonzero(vector).tolist()) - {column} for column, vector in pairs}

    def breaches(self, rows: Floats) -> Breaches:
        """Rounding is judged by the terms of l'n, and by the largest entry of l, since a 0 may be 1e-17."""
        if not self.columns:
            return Breaches(rows[:, :0], rows[:, :0])
        largest = (np.abs(rows) / self.sizes).max(axis=1, initial=0.0)
        terms = np.abs(rows) @ np.abs(self.relations.T)
        floor = np.outer(largest, self.sizes[self.columns] * (self.tolerances - 0.999 * _LEAST_SLACK))
        return Breaches(rows @ self.relations.T, terms * self.tolerances + floor)


def submodel(statistics: Statistics, absent: Sequence[int]) -> Statistics:
    """The model without some columns, for hypotheses to be tested in. Those are absent, and not aliased."""
    if not absent:
        return statistics
    reduced = statistics.without(absent)
    aliased = sorted(set(np.flatnonzero(reduced.aliased).tolist()).difference(absent))
    _found[reduced.solution] = Aliasing._among(reduced, aliased)
    return reduced
