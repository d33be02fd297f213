"""``predict``."""

from typing import Any

import pandas as pd

from lmcheck.api.audit import shown_fit
from lmcheck.fitting.predictions import predictions


def predict(
    model: Any,
    new_data: Any = None,
    interval: str | None = None,
    *,
    level: float = 0.95,
    weights: Any = None,
    X: Any = None,
    y: Any = None,
    new_weights: Any = None,
) -> pd.Series | pd.DataFrame:
    """The model's value for each new row, or by default for each row of the fit; NaN for an incomplete one.

    It is a Series, or with an ``interval`` a DataFrame of R's ``fit``, ``lwr`` and ``upr``. A confidence
    interval is for the mean response, and a prediction interval for one new response, whose variance
    is sigma² over its weight. ``weights`` is a number, one per row, or a column of ``new_data``. With ``X``
    and ``y``, ``weights`` are the fit's, as in every other function, and ``new_weights`` the new rows'.
    """
    fit = shown_fit(model, {"X": X, "y": y, "weights": None if X is None else weights})
    new_weights = weights if X is None and new_weights is None else new_weights
    return predictions(
        fit.design,
        fit.statistics,
        new_data,
        interval,
        level,
        new_weights,
        "weights" if X is None else "new_weights",
    )
