"""All that absorbing one factor needs of some rows. Those of two sets of rows add exactly."""

from dataclasses import dataclass

import numpy as np

from lmcheck.core.design import Codes
from lmcheck.exact.effects.absorbed import Absorbed
from lmcheck.exact.effects.absorption import Absorption, level_sums, scaled_weights
from lmcheck.exact.effects.dummies import OneFactor
from lmcheck.exact.fixedpoint import Fixed
from lmcheck.exact.gram import Gram, cross_products
from lmcheck.exact.level_sums import Levels
from lmcheck.exact.rows import Rows


@dataclass(frozen=True, eq=False)
class LevelTotals:
    gram: Gram
    present: Codes  # the levels that the rows have, in order
    sums: Fixed  # of each column of ``[X y]`` in each of those, scaled as in ``gram``
    weights: Fixed

    @classmethod
    def of(cls, rows: Rows) -> "LevelTotals":
        gram = cross_products(rows)
        present, codes = np.unique(rows.absorbed[0], return_inverse=True)
        levels = Levels.of([codes], scaled_weights(rows, gram))
        return cls(gram, present, level_sums(rows, gram, levels), levels.totals())

    @property
    def n(self) -> int:
        return self.gram.n

    def __add__(self, other: "LevelTotals") -> "LevelTotals":
        gram, present = self.gram + other.gram, np.union1d(self.present, other.present)
        (sums, weights), (more_sums, more_weights) = (one._as_in(gram, present) for one in (self, other))
        return LevelTotals(gram, present, (sums + more_sums).carried(), (weights + more_weights).carried())

    def _as_in(self, gram: Gram, present: Codes) -> tuple[Fixed, Fixed]:
        places = np.searchsorted(present, self.present)

        def widened(part: Fixed, excess: Codes) -> Fixed:
            excess = excess + 2 * (gram.weight_exponent - self.gram.weight_exponent)
            excess = (excess * part.digits.any(axis=(0, 2)))[:, None]  # zeros need no more digits
            part = part.halved(np.broadcast_to(excess, part.digits.shape[1:])) if excess.any() else part
            digits = np.zeros((*part.digits.shape[:2], len(present)))
            digits[:, :, places] = part.digits
            return Fixed(digits, part.exponent, is_carried=part.is_carried)

        excess = gram.exponents - self.gram.exponents
        return widened(self.sums, excess[:-1]), widened(self.weights, np.zeros(1, np.intp))

    def absorbed(self, tol: float) -> Absorbed:
        return Absorbed(Absorption.of(self.gram, self.sums, OneFactor(self.weights), tol), None)
