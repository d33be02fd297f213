"""y - Xb for the unrounded b: exactly, or in plain doubles with a bound."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from lmcheck.core.design import Floats, Indices
from lmcheck.exact.basis import PLAIN_LOSS, block_size, in_digits
from lmcheck.exact.fixedpoint import BITS, ROUNDOFF, Fixed, depth_for
from lmcheck.exact.rows import Rows, unbuffered
from lmcheck.exact.solution import Solution
from lmcheck.exact.solvers.preconditioner import OutOfRangeError
from lmcheck.exact.threads import over_parts

MOST_LOSS = 2.0**32  # beyond which plain residuals do not even tell their order


class Plain(NamedTuple):
    values: Floats
    error: float  # the most by which any is out
    loss: float  # how many times larger their terms can be than a typical residual

    @property
    def have_twelve_digits(self) -> bool:
        return self.loss <= PLAIN_LOSS


class AnyResiduals(Protocol):
    def exact(self, chosen: Indices | None = None) -> Floats:
        """Of these rows or of all, each to 2**-56 of a typical residual or to its own last place."""

    def plain(self) -> Plain | None:
        """Of all rows. None where too much would cancel."""


@dataclass(frozen=True, eq=False)
class Residuals:
    """Those of a model with no absorbed effects."""

    solution: Solution
    rows: Rows

    @property
    def _bits_cancelled(self) -> float:
        if math.isinf(self.solution.largest_terms):
            raise OutOfRangeError
        return max(math.log2(self.solution.largest_terms) - self.solution.log_typical_residual, 0.0)

    def exact(self, chosen: Indices | None = None) -> Floats:
        gram, rows = self.solution.gram, self.rows if chosen is None else self.rows.part(chosen)
        used = [*self.solution.columns, gram.response]
        bits = 58 + math.log2(len(used)) + self._bits_cancelled
        combination = self.solution.residual_combination(depth_for(bits + 2))
        units = np.ldexp(1.0, -gram.exponents[used])[:, None]
        parts = over_parts(lambda part: _combined(part, used, units, combination, bits), rows)
        return np.asarray(np.ldexp(np.concatenate(parts), gram.exponents[gram.response]))

    def plain(self) -> Plain | None:
        solution, rows = self.solution, self.rows
        if (bits := self._bits_cancelled) > math.log2(MOST_LOSS):
            return None
        coefficients = np.zeros(rows.X.shape[1])
        coefficients[solution.columns] = solution.coefficients
        fitted = rows.X @ coefficients
        error = 2 * (len(solution.columns) + 8) * ROUNDOFF * solution.largest_terms
        error = float(np.ldexp(error, solution.gram.exponents[solution.target]))
        return Plain(np.subtract(rows.y, fitted, out=fitted), error, 2.0**bits)


@unbuffered
def _combined(rows: Rows, used: list[int], units: Floats, combination: Fixed, bits: float) -> Floats:
    # What is below the error bound is zero, as in a row that has a dummy to itself.
    bound = len(used) * 2.0 ** (combination.exponent + BITS - bits)
    residuals = np.empty(len(rows))
    for block in rows.blocks(block_size(len(used))):
        values = rows.augmented(block)
        values = values[:-1] if len(used) == len(values) - 1 else values[used]
        observations, scales = in_digits(np.multiply(values, units, out=values), bits)
        sums = (combination @ observations).floats()[0]
        residuals[block] = np.where(np.abs(sums) < bound, 0.0, sums * scales)
    return residuals


def ranked(residuals: AnyResiduals, plain: Plain, weights: Floats | None, ranks: Indices) -> Floats:
    """The exact weighted residuals at these places in their order.

    Only the rows that come too near such a place for doubles to tell are worked out exactly.
    """
    roots = np.ones(1) if weights is None else np.sqrt(weights)
    rough = plain.values if weights is None else plain.values * roots
    reach = plain.error * roots.max() + 2.0**-1060
    ordered, near, places = np.sort(rough), np.zeros(len(rough), bool), np.zeros(len(rough), bool)
    for low, high in zip(ordered[ranks.min(axis=0)] - reach, ordered[ranks.max(axis=0)] + reach, strict=True):
        near |= (rough >= low) & (rough <= high)
        places[np.searchsorted(ordered, low) : np.searchsorted(ordered, high, "right")] = True
    exact = residuals.exact(chosen := np.flatnonzero(near))
    ordered[places] = np.sort(exact if weights is None else exact * roots[chosen] + 0.0)
    return np.asarray(ordered[ranks])
