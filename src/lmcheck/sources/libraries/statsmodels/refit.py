"""Fit a changed formula with statsmodels, so that it goes on meaning what it means to patsy."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import patsy

from lmcheck.core.warning_filters import quietly
from lmcheck.design.covariances import fit_arguments
from lmcheck.errors import InputError
from lmcheck.sources.libraries.statsmodels.results import Reading


def update(results: Any, change: str, scope: Mapping[str, Any]) -> Any:
    """On the rows that ``results`` used, less any that a new variable is missing in."""
    reading = Reading(results)
    formula = reading.formula
    assert formula is not None
    if formula.kept is not None:
        raise InputError(
            "This fit left out columns with drop_cols, which a new formula would bring back. Fit it anew."
        )
    frame = pd.DataFrame(formula.frame)
    frame = frame.iloc[np.delete(np.arange(len(frame)), formula.dropped)]
    weights = {} if reading.weights is None else {"weights": reading.weights}
    try:
        with quietly():
            text = formula.changed(change, reading.response_name, intercept=formula.has_intercept)
            text = patsy.ModelDesc.from_formula(text).describe() if formula.is_patsy else text
            names = {**scope, **formula.names}
            environment = patsy.EvalEnvironment([names]) if formula.is_patsy else names
            model = type(reading.model).from_formula(text, frame, eval_env=environment, **weights)
            complete = np.delete(np.arange(len(frame)), vars(model.data).get("missing_row_idx") or [])
            return model.fit(**fit_arguments(reading.covariance, complete))
    except Exception as error:  # the formula is the caller's own code, and may raise anything
        raise InputError(f"statsmodels cannot fit `{change}`: {error}") from error
