"""The cross-products times one vector, straight from the rows. Forming them can cost far more."""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import ClassVar

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.exact.fixedpoint import BITS, Fixed
from lmcheck.exact.gram import Gram
from lmcheck.exact.rows import Rows

_DEPTH = 10  # the most digits of each value and weight
_CACHED_ENTRIES = 1 << 16


@dataclass(frozen=True, eq=False)
class Unformed:
    """Acts as an ``Enclosure`` of these columns' products would."""

    gram: Gram
    rows: Rows
    columns: list[int]
    is_exact: ClassVar[bool] = False

    @property
    def radii(self) -> Floats:
        """Each of a term's three factors is rounded."""
        return np.full(len(self.columns), 2.0 * len(self.rows) * 2.0 ** (-BITS * _DEPTH))

    def __matmul__(self, vector: Fixed) -> Fixed:
        vector = vector.carried()
        blocks = self.rows.blocks(max(_CACHED_ENTRIES // len(self.columns), 64))
        return reduce(add, (self._of_block(block, vector) for block in blocks))

    def _of_block(self, block: slice, vector: Fixed) -> Fixed:
        units = np.ldexp(1.0, -self.gram.exponents[self.columns])[:, None]
        values = Fixed.in_full(self.rows.augmented(block)[self.columns] * units, _DEPTH)
        sums = values.transposed() @ vector
        if self.rows.weights is not None:
            weights = np.ldexp(self.rows.weights[block, None], -2 * self.gram.weight_exponent)
            sums *= Fixed.in_full(weights, _DEPTH)
        return values @ sums
