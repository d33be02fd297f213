"""Fox and Monette's generalised variance inflation factor, from "Generalized collinearity diagnostics"."""

import math
from typing import NamedTuple

import numpy as np

from lmcheck.core.design import Design
from lmcheck.exact.basis import Basis
from lmcheck.manual.hypothesis import log_generalised_variance
from lmcheck.manual.statistics import Statistics


class Inflation(NamedTuple):
    gvif: float  # NaN for a term that is wholly aliased
    df: int  # its estimable columns

    @property
    def per_df(self) -> float:
        """Comparable with the VIF of a single column."""
        return float(self.gvif ** (1 / self.df)) if self.df else math.nan


def inflation(design: Design, statistics: Statistics) -> dict[str, Inflation]:
    """For each term, the squared volume of its confidence region over what it would be in a model by itself.

    It is of the estimable columns alone, and whatever the covariance. With no intercept it is uncentred.
    """
    found = {}
    for term, columns in design.terms.items():
        kept = [column for column in columns if not statistics.aliased[column]]
        if len(kept) > 1:
            gvif = np.exp(log_generalised_variance(statistics, kept) - _log_variance_alone(statistics, kept))
        else:
            gvif = statistics.variance_inflation[kept[0]] if kept else math.nan
        found[term] = Inflation(float(gvif), len(kept))
    return found


def _log_variance_alone(statistics: Statistics, columns: list[int]) -> float:
    """The determinant of the inverse of X'WX is that of T squared, and T is triangular."""
    gram, constant = statistics.solution.gram, statistics.intercept_column
    basis = Basis.of(gram, columns if constant is None else [constant, *columns])
    return 2 * float(basis.log_diagonal[-len(columns) :].sum())
