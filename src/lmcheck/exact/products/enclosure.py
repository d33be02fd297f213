"""A symmetric matrix that is known to within a bound."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from flint import fmpq

from lmcheck.core.design import Floats
from lmcheck.exact.fixedpoint import Fixed


@dataclass(frozen=True, eq=False)
class Enclosure:
    """Entry (i, j) of the matrix is within ``radii[i] + radii[j]`` of that of ``centre``."""

    centre: Fixed
    radii: Floats
    is_exact: bool = False
    sums_of_squares: dict[tuple[int, bool], tuple[fmpq, fmpq]] = field(default_factory=dict)  # found so far

    @classmethod
    def exactly(cls, matrix: Fixed) -> "Enclosure":
        return cls(matrix, np.zeros(matrix.digits.shape[1]), is_exact=True)

    def take(self, columns: list[int]) -> "Enclosure":
        return Enclosure(self.centre.take(columns, columns), self.radii[columns], self.is_exact)

    def __matmul__(self, other: Fixed) -> Fixed:
        return self.centre @ other

    @cached_property
    def squares(self) -> Floats:
        """The centre's diagonal."""
        return np.asarray(self.centre.diagonal().floats()[0])
