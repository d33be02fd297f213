"""How far each term's overlap with the others inflates its variances.

The generalised factor is Fox and Monette's, from "Generalized collinearity diagnostics".
"""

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


def largest_inflation(design: Design, statistics: Statistics) -> dict[str, float]:
    """For each term with an estimate, the largest VIF of any combination of its coefficients.

    That is 1 / (1 - r²), for its first canonical correlation r with the other terms. It bounds what the
    generalised factor averages.
    """
    found, basis = {}, statistics.basis
    transform = dict(zip(basis.columns, basis.transform, strict=True))
    for term, columns in design.terms.items():
        kept = [column for column in columns if not statistics.aliased[column]]
        if len(kept) > 1:
            alone = _basis_alone(statistics, kept).transform[-len(kept) :, -len(kept) :]
            relative = np.linalg.solve(alone, np.array([transform[column] for column in kept]))
            found[term] = float(np.linalg.norm(relative, 2) ** 2)
        elif kept:
            found[term] = float(statistics.variance_inflation[kept[0]])
    return {term: factor for term, factor in found.items() if not math.isnan(factor)}


def _basis_alone(statistics: Statistics, columns: list[int]) -> Basis:
    """Of a model with just these columns, after any intercept."""
    gram, constant = statistics.solution.gram, statistics.intercept_column
    return Basis.of(gram, columns if constant is None or constant in columns else [constant, *columns])


def _log_variance_alone(statistics: Statistics, columns: list[int]) -> float:
    """The determinant of the inverse of X'WX is that of T squared, and T is triangular."""
    return 2 * float(_basis_alone(statistics, columns).log_diagonal[-len(columns) :].sum())
