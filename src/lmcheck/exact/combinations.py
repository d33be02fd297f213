"""Linear combinations of a solution's coefficients, to full precision however much cancels in them.

A matrix that doubles cannot hold, such as one of thirds, is given as ``layers`` that add up to it.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.exact.basis import Basis
from lmcheck.exact.fixedpoint import Fixed, depth_for
from lmcheck.exact.rationals import root
from lmcheck.exact.solution import Solution

_SAFE_STEP = 64.0  # a last step in doubles magnifies their rounding by no more than this
KNOWN = 2.0**-74  # the share of a sum's terms below which the layers and the coefficients' parts say nothing
_MOST_ROUNDS = 8  # each gains about 14 digits


class Orthonormal(NamedTuple):
    """Combinations recombined in order, as by Gram and Schmidt, to be uncorrelated and of variance 1."""

    directions: Floats  # a row for each: its coordinates in the basis
    values: Floats  # in the response's units
    log_volume: float  # half the log determinant of L inverse(X'WX) L'


@dataclass(frozen=True, eq=False)
class Combinations:
    """The rows of L b - r."""

    solution: Solution
    basis: Basis
    digits: Fixed  # [L r] for the scaled columns, in the basis's order
    exponents: Floats  # each row was divided by two to this power

    @classmethod
    def of(cls, solution: Solution, basis: Basis, layers: Floats) -> "Combinations":
        """``layers`` add up to [L r], with a column for each column of X. Aliased ones are not read."""
        used = [*basis.columns, solution.gram.response]
        mantissas, powers = np.frexp(layers[:, :, used])
        powers = powers - solution.gram.exponents[used]
        exponents = np.where(mantissas != 0, powers, -5000).max(axis=(0, 2))
        powers -= exponents[:, None]
        depth = depth_for(54 - powers[mantissas != 0].min(initial=0))
        first, *others = (Fixed.of(layer, depth, largest=0.75) for layer in np.ldexp(mantissas, powers))
        return cls(solution, basis, sum(others, first).carried(), exponents)

    def values(self) -> Floats:
        """Two layers."""
        product, start = self._product, self._scaled_values()
        layers = np.array([start, np.where(start == 0, 0.0, product.floats(-start[:, None])[:, 0])])
        return np.asarray(np.ldexp(layers, self.exponents + self._response_exponent))

    def coordinates(self) -> Floats:
        """L T, where T is the basis. The length of a row is its standard error per unit of sigma."""
        shifts = self.exponents - self.solution.gram.weight_exponent
        return np.asarray(np.ldexp(self._scaled_coordinates(), shifts[:, None]))

    def orthonormal(self) -> Orthonormal | None:
        """Orthogonalise in doubles, and again on the exact result until that is safe. None if dependent."""
        gram, current = self.solution.gram, self
        log_volume = math.log(2) * float((self.exponents - gram.weight_exponent).sum())
        for _ in range(_MOST_ROUNDS):
            coordinates = current._scaled_coordinates()
            lengths = np.linalg.norm(coordinates, axis=1)
            if len(lengths) > len(self.basis.columns) or not lengths.min() > 0:
                return None
            directions, triangle = np.linalg.qr(coordinates.T / lengths)
            pivots = triangle.diagonal()
            np.fill_diagonal(triangle, np.copysign(np.maximum(np.abs(pivots), 1e-14), pivots))
            inverse = np.linalg.inv(triangle).T
            step = inverse / lengths
            if np.linalg.norm(inverse, axis=1).max() <= _SAFE_STEP:
                values = step @ current._scaled_values()
                values = np.ldexp(values, self._response_exponent + gram.weight_exponent)
                return Orthonormal(directions.T, values, log_volume - log_determinant(step))
            spread = np.abs(step).max() / np.abs(step.diagonal()).min()
            exact_step = Fixed.of(step, depth_for(53 + math.log2(spread)))
            log_volume -= log_determinant(exact_step.floats())
            current = replace(current, digits=(exact_step @ current.digits).carried())
        return None

    @property
    def _response_exponent(self) -> int:
        return int(self.solution.gram.exponents[self.solution.gram.response])

    @cached_property
    def _coefficients(self) -> Floats:
        """Rows that add up to the scaled (b, -1), in the basis's order."""
        places = np.argsort(self.solution.columns)[np.argsort(np.argsort(self.basis.columns))]
        parts = np.zeros((len(self.solution.scaled_parts), len(places) + 1))
        parts[:, :-1], parts[0, -1] = self.solution.scaled_parts[:, places], -1.0
        return parts

    @cached_property
    def _product(self) -> Fixed:
        return self.digits @ Fixed.of(self._coefficients, 8).row_sum().transposed()

    def _scaled_values(self) -> Floats:
        """One is 0 if it is too small to be known, and is nothing beside its standard error either."""
        values = self._product.floats()[:, 0]
        terms = np.abs(self.digits.floats()) @ np.abs(self._coefficients[0])
        noise, gram = KNOWN * terms, self.solution.gram
        if (np.abs(values) <= noise).any() and self.solution.residual_ss:
            residual = root(self.solution.residual_ss / gram.n / gram.unit(gram.response, gram.response))
            noise = np.minimum(
                noise, 2.0**-50 * residual * np.linalg.norm(self._scaled_coordinates(), axis=1)
            )
        return np.where(np.abs(values) > noise, values, 0.0)

    def _scaled_coordinates(self) -> Floats:
        basis = self.basis
        if basis.exact is None:
            return self.digits.floats()[:, :-1] @ basis.rounded
        rows = self.digits.take(range(len(self.exponents)), range(len(basis.columns)))
        return (rows @ basis.exact).floats() @ basis.rounded


def log_determinant(triangle: Floats) -> float:
    return float(np.log(np.abs(triangle.diagonal())).sum())


def weighted_means(values: Floats, weights: Floats) -> Floats:
    """Two layers of the means down each matrix in ``values``, under whole ``weights``; 0 if those are all 0.

    The leading 26 bits of the values add up exactly, and the rest is too small for its rounding to matter.
    """
    total = np.maximum(weights.sum(axis=1), 1)[:, None]
    grain = np.ldexp(1.0, np.maximum(np.frexp(np.abs(values).max(axis=1))[1] - 26, -1074))
    leading = np.rint(values / grain[:, None]) * grain[:, None]
    high, low = ((weights[:, None] @ part)[:, 0] for part in (leading, values - leading))
    first = np.rint(high / total / grain) * grain
    return np.array([first, (high - first * total + low) / total])
