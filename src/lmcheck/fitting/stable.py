"""Fit a design with statsmodels so that its numbers are right, however the columns are scaled.

A plain fit serves where it is well-conditioned. Otherwise statsmodels fits the same model on centred,
orthonormal columns, and its results are carried back to the original ones.
"""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.base.data import PandasData
from statsmodels.regression.linear_model import OLS, WLS, RegressionResultsWrapper

from lmcheck.design import patsy_info
from lmcheck.errors import UnsupportedModelError
from lmcheck.fitting.covariances import fit_arguments
from lmcheck.model import Covariance, Design, Floats

_SAFE_CANCELLATION = 1e3
_SAME_IN_ANY_BASIS = ("wresid", "resid", "ssr", "scale", "llf", "centered_tss", "fvalue", "f_pvalue")


class _Data(PandasData):  # type: ignore[misc]
    """statsmodels unpickles by running the formula through patsy again. This keeps the design instead."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)


def fit_stably(design: Design, columns: Sequence[int], covariance: Covariance | None) -> Any:
    """statsmodels' results for these independent columns, on the rows that have weight."""
    if not columns:
        raise UnsupportedModelError("statsmodels cannot fit a model with no coefficients. Add a term.")
    rows = slice(None) if design.weights is None or design.weights.all() else design.weights > 0
    X = design.matrix[rows] if len(columns) == len(design.columns) else design.matrix[rows][:, columns]
    weights = None if design.weights is None else design.weights[rows]
    index = design.rows[rows]
    arguments = fit_arguments(covariance if len(X) > len(columns) else None, rows)
    model = _model(
        pd.Series(design.target[rows], index, name=design.response_name, copy=False),
        pd.DataFrame(X, index, [design.names[column] for column in columns], copy=False),
        weights,
        design.intercept,
    )
    if design.formula is not None:
        model.data.__class__ = _Data
        model.formula = model.data.formula = design.formula
        model.data.design_info = model.data.model_spec = patsy_info(design, columns)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        results = model.fit(**arguments)
        cancellation = np.sqrt(results.uncentered_tss / results.ssr)
        if not (results.condition_number < _SAFE_CANCELLATION and cancellation < _SAFE_CANCELLATION):
            results = _fit_orthonormal(model, weights, design.intercept, arguments)
        if covariance is not None and np.isfinite(results.bse).all():
            _ = results.fvalue  # settles f_pvalue, whose df would otherwise depend on what is read first
    return results


def _model(y: Any, X: Any, weights: Floats | None, intercept: bool) -> Any:
    """Told about the constant, statsmodels skips two decompositions and never guesses wrong."""
    model = OLS(y, X, hasconst=False) if weights is None else WLS(y, X, weights, hasconst=False)
    if intercept:
        model.k_constant = model.data.k_constant = 1
        model.data.const_idx = 0
    return model


def _fit_orthonormal(model: Any, weights: Floats | None, intercept: bool, arguments: dict[str, Any]) -> Any:
    X, y = model.exog, model.endog
    centres, level = np.zeros(X.shape[1]), 0.0
    if intercept:
        centres, level = np.average(X, axis=0, weights=weights), np.average(y, weights=weights)
        centres[0] = 0
    centred = X - centres
    triangle = np.asarray(np.linalg.qr(model.whiten(centred), mode="r"))
    inverse = np.linalg.inv(triangle)
    inner = _model(y - level, centred @ inverse, weights, intercept).fit(**arguments)._results

    # X @ transform is the orthonormal design.
    transform = inverse.copy()
    transform[0] -= centres @ inverse
    triangle[0] += triangle[0, 0] * centres
    params = transform @ inner.params
    params[0] += level
    model.pinv_wexog = transform @ inner.model.pinv_wexog
    model.normalized_cov_params = transform @ inner.normalized_cov_params @ transform.T
    model.wexog_singular_values = _singular_values(triangle, transform)
    model.rank, model.df_model, model.df_resid = len(params), inner.df_model, inner.df_resid

    results = type(inner)(model, params, normalized_cov_params=model.normalized_cov_params)
    results.cov_type, results.cov_kwds, results.use_t = inner.cov_type, inner.cov_kwds, inner.use_t
    if "cov_params_default" in vars(inner):
        results.cov_params_default = transform @ inner.cov_params_default @ transform.T
    vars(results).update({k: v for k, v in vars(inner).items() if k in ("df_resid_inference", "n_groups")})
    names = _SAME_IN_ANY_BASIS if np.isfinite(inner.bse).all() else _SAME_IN_ANY_BASIS[:-2]
    results._cache.update({name: getattr(inner, name) for name in names}, fittedvalues=y - inner.resid)
    return RegressionResultsWrapper(results)


def _singular_values(matrix: Floats, inverse: Floats) -> Floats:
    """A decomposition gets its large values right, so the small ones come from the inverse."""
    large, small = np.linalg.svdvals(matrix), 1 / np.linalg.svdvals(inverse)[::-1]
    return np.where(large > np.sqrt(large[0]) * np.sqrt(small[-1]), large, small)
