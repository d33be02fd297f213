"""Fit a design with statsmodels so that its numbers are right, however the columns are scaled.

A plain fit serves where it is well-conditioned. Otherwise statsmodels fits the same model on centred,
orthonormal columns, and its results are carried back to the original ones.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import RegressionResultsWrapper

from lmcheck.core.design import CLASSICAL, Covariance, Design
from lmcheck.design.covariances import fit_arguments
from lmcheck.fitting.results.own_model import OwnModel
from lmcheck.fitting.results.solvers import least_squares, solve_regardless


def fit_stably(design: Design, columns: Sequence[int], covariance: Covariance) -> Any:
    """statsmodels' results for these independent columns, on the rows that have weight."""
    plain, arguments = _problem(design, columns, covariance)
    with np.errstate(all="ignore"):
        results = OwnModel.around(plain, design, list(columns), _weighted_rows(design)).fit(**arguments)
    results._results.as_ordered = True
    return results


def was_conditioned(results: Any) -> bool:
    """Whether ``fit_stably`` had statsmodels fit other columns than the design's own."""
    return isinstance(results.model, OwnModel) and results.model.conditioned


def fit_plainly(design: Design, columns: Sequence[int], covariance: Covariance) -> Any:
    """What ``OLS(y, X).fit()`` gives for these columns as they are, however wrong that is."""
    with np.errstate(all="ignore"):
        return RegressionResultsWrapper(solve_regardless(*_problem(design, columns, covariance)))


def _weighted_rows(design: Design) -> Any:
    return slice(None) if design.weights is None or design.weights.all() else design.weights > 0


def _problem(design: Design, columns: Sequence[int], covariance: Covariance) -> tuple[Any, dict[str, Any]]:
    """The model of these columns on the rows that have weight, and the arguments of its ``fit``."""
    rows = _weighted_rows(design)
    X = design.matrix[rows] if len(columns) == len(design.columns) else design.matrix[rows][:, columns]
    index = design.rows[rows]
    names = [design.columns[column].name for column in columns]
    if not columns:  # statsmodels needs a column, and one of zeros changes nothing
        X, names = np.zeros((len(X), 1)), ["(none)"]
    model = least_squares(
        pd.Series(design.target[rows], index, name=design.response_name, copy=False),
        pd.DataFrame(X, index, names, copy=False),
        None if design.weights is None else design.weights[rows],
        design.intercept,
    )
    return model, fit_arguments(covariance if len(X) > len(columns) > 0 else CLASSICAL, rows)
