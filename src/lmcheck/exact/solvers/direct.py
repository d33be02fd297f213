"""A narrow system that is far from singular, solved in doubles and corrected by one exact product.

For a guess Z at the inverse of G, with R = I - G Z, the inverse is Z (I + R + R**2 + ...). For a guess b at
the solution, with r = g - G b, the solution is b plus the inverse times r. Sizes are those for columns of
unit length.
"""

import math
from typing import NamedTuple

import numpy as np
from flint import fmpq

from lmcheck.core.design import Floats
from lmcheck.exact.fixedpoint import ROUNDOFF, Fixed, depth_for
from lmcheck.exact.products.enclosure import Enclosure
from lmcheck.exact.rationals import from_float, power_of_two
from lmcheck.exact.solvers.rational import Estimate

_SMALLEST = 2.0**-400  # below which a square may have underflowed
_MOST_SPREAD = 2.0**40  # of the largest entries of G and Z together
_POINT = 128  # bits of the coefficients after the binary point


class Direct(NamedTuple):
    estimate: Estimate
    products: Floats  # G in doubles
    matrix: Floats  # its inverse
    inflation: float  # the largest product of its diagonal with G's
    exponents: int = 0  # as in ``Rationals``

    @classmethod
    def of(cls, system: Enclosure) -> "Direct | None":
        """The last row and column are the response's. None unless every digit of the inverse is proved."""
        rounded = system.centre.floats()
        squares = rounded.diagonal()
        if not squares.min() > math.sqrt(_SMALLEST) or (trial := _Trial.of(system, rounded)) is None:
            return None
        if (corrected := trial.inverse(squares[:-1])) is None:
            return None
        inverse, share = corrected
        row_squares, variances = (inverse * inverse) @ squares[:-1], inverse.diagonal()
        if not variances.min() > 0:
            return None
        reach = float((row_squares / variances).max())  # no less than any entry of the inverse
        blur = (
            0.0 if system.is_exact else 2.1 * math.sqrt(system.radii**2 @ (1 / squares) * (1 / squares).sum())
        )
        if not math.sqrt(reach) * share + reach * blur <= 2.0**-56:
            return None

        change = inverse @ trial.residual
        solution = trial.solution + change
        left = math.sqrt(trial.residual**2 @ (1 / squares[:-1])) + _SMALLEST
        terms = math.sqrt(solution**2 @ squares[:-1] + squares[-1]) + reach * len(change) * left
        error = 1.01 * ((len(change) + 8) * ROUNDOFF + share) * left + blur * terms
        parts = zip(trial.solution.tolist(), change.tolist(), strict=True)
        estimate = Estimate(
            [int(first * 2.0**_POINT) + int(rest * 2.0**_POINT) for first, rest in parts],
            power_of_two(-_POINT),
            np.log2(np.sqrt(row_squares) * error + 2.0**-_POINT),
            trial.unexplained - from_float(float(solution @ trial.residual)),
            from_float(2 * error * terms),
        )
        return cls(estimate, rounded[:-1, :-1], inverse, float((variances * squares[:-1]).max()))

    @property
    def variances(self) -> Floats:
        return self.matrix.diagonal()

    def inverse(self) -> Floats:
        return (self.matrix + self.matrix.T) / 2


class _Trial(NamedTuple):
    """The guesses, and what they leave."""

    guess: Floats  # Z
    defect: Floats  # R
    solution: Floats  # b
    residual: Floats  # r
    unexplained: fmpq  # y'y - g'b

    @classmethod
    def of(cls, system: Enclosure, rounded: Floats) -> "_Trial | None":
        # With this last row, the inverse holds Z, and beside it (b, -1) in a unit that suits Z's size.
        size, unit = len(rounded) - 1, 2.0 ** -math.frexp(rounded.diagonal().max())[1]
        bordered = rounded.copy()
        bordered[size], bordered[size, size] = 0.0, -1 / unit
        try:
            guess = np.asarray(np.linalg.inv(bordered), float)
        except np.linalg.LinAlgError:
            return None
        if not (largest := float(np.abs(guess).max())) < _MOST_SPREAD * unit:
            return None
        digits = Fixed.of(guess, depth_for(33 + math.log2(largest / unit)), largest=largest)
        guess, product = digits.floats()[:size], system.centre @ digits
        product.digits[0].flat[: -1 : size + 2] -= 2.0**-product.exponent  # I: exact, within that spread
        left, unexplained = -product.floats()[:size], -product.entry(size, size) / from_float(unit)
        return cls(guess[:, :size], left[:, :size], guess[:, size] / unit, left[:, size] / unit, unexplained)

    def inverse(self, squares: Floats) -> tuple[Floats, float] | None:
        """With the share of its length by which each row may be out, before its last rounding."""
        contraction = math.sqrt((1 / squares) @ (self.defect * self.defect) @ squares)
        if not contraction < 2.0**-8:
            return None
        inverse, neglected = self.guess + self.guess @ self.defect, contraction
        while neglected * contraction > 2.0**-70:
            inverse, neglected = self.guess + inverse @ self.defect, neglected * contraction
        return inverse, 2 * ((len(squares) + 8) * ROUNDOFF + neglected) * contraction
