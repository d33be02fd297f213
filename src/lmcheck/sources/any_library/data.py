"""The rows that a library fitted, as plain arrays, and their exact statistics."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lmcheck.core.design import CLASSICAL, AbsorbedFactor, Codes, Covariance, Floats
from lmcheck.exact import Rows
from lmcheck.manual import Statistics
from lmcheck.manual.dependencies import with_determined_columns

_ROUNDING = 1e-13  # absorbed effects that leave less than this of a column leave only its rounding


@dataclass(frozen=True, eq=False)
class FittedData:
    X: Floats
    y: Floats
    weights: Floats | None
    names: list[str]
    response_name: str
    row_labels: Any  # one for each row, by position
    dropped: Sequence[int] = ()  # the positions of the rows that were left out for missing values
    n_excluded: int = 0  # the rows that were left out for other reasons, or for unknown ones
    absorbed: tuple[AbsorbedFactor, ...] = ()
    may_have_intercept: bool = True  # whether a constant column is taken for one

    def statistics(
        self, intercept: bool | None = None, covariance: Covariance = CLASSICAL, omitted: Collection[int] = ()
    ) -> Statistics:
        """R's rule may drop a column that the data determine. That stands if the library ``omitted`` it."""
        factors = tuple(factor.codes for factor in self.absorbed)
        rows = Rows(self.X, self.y, self.weights, self.names, factors)
        statistics = Statistics.of(rows, intercept=intercept, covariance=covariance)
        if set(statistics.aliased.nonzero()[0].tolist()) <= set(omitted):
            return statistics
        if statistics.absorbed_columns:
            return Statistics.of(rows, covariance=covariance, tol=_ROUNDING)
        return with_determined_columns(statistics)


def codes_of(labels: Any) -> Codes:
    codes: Codes = pd.factorize(labels, use_na_sentinel=False)[0]
    return codes


def absorbed_factor(label: str, levels: Any) -> AbsorbedFactor:
    codes = codes_of(levels)
    return AbsorbedFactor(label, codes, int(codes.max()) + 1)


def nominal_effects(factors: Sequence[AbsorbedFactor]) -> int:
    """The effects that these factors would have if no two of them overlapped in more than their mean."""
    return 1 + sum(factor.size - 1 for factor in factors) if factors else 0
