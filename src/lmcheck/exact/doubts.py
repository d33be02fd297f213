"""How far a solution may be from the true one, when its Gram matrix is that of slightly disturbed columns.

The disturbances are orthogonal to all the true columns, so they enter only through their products.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.exact.enclosure import Enclosure
from lmcheck.exact.fixedpoint import Fixed
from lmcheck.exact.rationals import root
from lmcheck.exact.solution import Solution

ACCURACY = 2.0**-56


@dataclass(frozen=True)
class Doubts:
    lengths: float  # relative, of any combination of the columns
    residuals: float  # the length of what is added to the residuals

    @classmethod
    def of(cls, solution: Solution, misses: Floats) -> "Doubts":
        """``misses`` are the lengths of the disturbances of ``[X y]``."""
        own = misses[solution.columns]
        if solution.gram.entry(solution.target, solution.target) == 0:
            return cls(float(own @ solution.unit_errors), 0.0)
        return cls(float(own @ solution.unit_errors), float(misses[-1] + own @ np.abs(solution.coefficients)))

    def _of_coefficients(self, solution: Solution) -> Floats:
        return solution.unit_errors * self.lengths * self.residuals

    def are_negligible(self, solution: Solution) -> bool:
        return (
            self.lengths**2 <= ACCURACY
            and self.residuals <= math.sqrt(ACCURACY) * root(solution.residual_ss)
            and bool((self._of_coefficients(solution) <= ACCURACY * np.abs(solution.coefficients)).all())
        )

    def as_zeros(self, solution: Solution) -> Solution:
        """The solution in which what cannot be told from 0 is 0."""
        gram, columns = solution.gram, solution.columns
        parts = solution.scaled_parts * (np.abs(solution.coefficients) > 4 * self._of_coefficients(solution))
        size = len(gram.exponents)
        # Replace the response by its fitted values: in its products with the columns, or in all of them.
        terms = np.zeros((len(parts), size, size))
        terms[0] = np.eye(size)
        terms[0, gram.response, gram.response], terms[:, gram.response, columns] = 0.0, parts
        largest = float(np.abs(terms).max())
        first, *others = (Fixed.of(term, 10, largest=largest) for term in terms)
        replacing = sum(others, first)
        change = (replacing @ gram.scaled @ replacing.transposed() - gram.scaled).carried()
        if root(solution.residual_ss) > 4 * self.residuals:
            estimable = np.isin(np.arange(size), columns)
            change = Fixed(change.digits * np.logical_or.outer(estimable, estimable), change.exponent)
        known = Enclosure.exactly((gram.scaled + change).carried())
        return Solution.of(replace(gram, known=known), columns, gram.response)
