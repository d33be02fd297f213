"""Three ways to get statsmodels' least-squares results, none of which changes the warning filters."""

from typing import Any

import numpy as np
from statsmodels.regression.linear_model import OLS, WLS, OLSResults, RegressionResults
from statsmodels.tools.tools import pinv_extended

from lmcheck.core.design import Floats

_TALL = 10_000  # rows
_BLOCK = 16_384


def least_squares(y: Any, X: Any, weights: Floats | None, intercept: bool) -> Any:
    """Told about the constant, statsmodels skips two decompositions and never guesses wrong."""
    model = OLS(y, X, hasconst=False) if weights is None else WLS(y, X, weights, hasconst=False)
    if intercept:
        model.k_constant = model.data.k_constant = 1
        model.data.const_idx = 0
    return model


def triangle_of(*columns: Floats) -> Floats:
    """The R of the QR decomposition of these columns, side by side."""
    blocks = (slice(start, start + _BLOCK) for start in range(0, len(columns[0]), _BLOCK))
    triangles = [
        np.linalg.qr(np.column_stack([part[block] for part in columns]), mode="r") for block in blocks
    ]
    return np.asarray(triangles[0] if len(triangles) == 1 else np.linalg.qr(np.vstack(triangles), mode="r"))


def solve(model: Any, arguments: dict[str, Any], triangle: Floats | None = None) -> Any:
    """The results of a well-conditioned model. ``triangle`` is that of its columns and response.

    A tall model is solved on the triangle, in a fifth of the time.
    """
    rows, width = model.wexog.shape
    if rows < _TALL or rows < 4 * width:
        return model.fit(**arguments)._results
    if triangle is None:
        triangle = triangle_of(model.wexog, model.wendog)
    small = OLS(triangle[:, -1], triangle[:, :-1], hasconst=False).fit()
    model.pinv_wexog = small.normalized_cov_params @ model.wexog.T
    singular = small.model.wexog_singular_values
    return _results(model, small.params, small.normalized_cov_params, singular, width, arguments)


def solve_regardless(model: Any, arguments: dict[str, Any]) -> Any:
    """The steps of ``model.fit``, less its warning that the columns seem dependent."""
    model.pinv_wexog, singular = pinv_extended(model.wexog)
    params, unscaled = model.pinv_wexog @ model.wendog, model.pinv_wexog @ model.pinv_wexog.T
    return _results(model, params, unscaled, singular, np.linalg.matrix_rank(np.diag(singular)), arguments)


def _results(
    model: Any, params: Floats, unscaled: Floats, singular: Floats, rank: Any, arguments: dict[str, Any]
) -> Any:
    """What ``model.fit`` stores and returns."""
    model.normalized_cov_params, model.wexog_singular_values, model.rank = unscaled, singular, rank
    model.df_model, model.df_resid = float(rank - model.k_constant), model.nobs - rank
    kind = OLSResults if isinstance(model, OLS) else RegressionResults
    return kind(model, params, normalized_cov_params=unscaled, **arguments)
