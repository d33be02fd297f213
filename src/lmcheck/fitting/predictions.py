"""A ``Fit``'s values for its own rows or for new ones, with their intervals."""

from typing import Any

import numpy as np
import pandas as pd

from lmcheck.core.arguments import in_full
from lmcheck.core.design import Design, Floats
from lmcheck.design import NewRows
from lmcheck.errors import InputError, warn
from lmcheck.manual import Statistics
from lmcheck.manual.estimability import Aliasing


def predictions(
    design: Design,
    statistics: Statistics,
    new_data: Any,
    interval: str | None,
    level: float,
    weights: Any,
    keyword: str,
) -> Any:
    """``weights`` are those of the new rows, and ``keyword`` is the one by which the caller gives them."""
    interval = in_full(interval, {"none": None, "confidence": "confidence", "prediction": "prediction"})
    if interval not in (None, "confidence", "prediction"):
        raise InputError(f"interval is {interval!r}. Use 'confidence', 'prediction' or None.")
    if design.absorbed:
        if interval is not None:
            raise InputError(
                "Absorbed effects have no standard errors, so a prediction has no interval. Write the "
                "factors as factor() terms, before any `|`."
            )
        if new_data is None:
            return fitted_values(design, statistics).rename("fit")
        return _with_effects(design, statistics, new_data).rename("fit")
    rows = NewRows(design, new_data)
    matrix, offset, index = rows.matrix, rows.offset, rows.labels
    if new_data is not None:
        _warn_if_not_estimable(design, statistics, matrix, index)
    values = statistics.predict(matrix) + (0.0 if offset is None else offset)
    if interval is None:
        return pd.Series(values, index, name="fit")
    if interval == "confidence":
        errors = statistics.mean_std_error(matrix)
    elif weights is None:
        usual = _usual_weights(design, new_data, keyword)
        errors = statistics.prediction_std_error(matrix, usual)
    else:
        errors = statistics.prediction_std_error(matrix, rows.weights(weights))
    lower, upper = statistics.limits(values, errors, level).T
    return pd.DataFrame({"fit": values, "lwr": lower, "upr": upper}, index)


def fitted_values(design: Design, statistics: Statistics) -> Any:
    offset = 0.0 if design.offset is None else design.offset
    return pd.Series(statistics.fitted + offset, design.rows, name="fitted")


def _with_effects(design: Design, statistics: Statistics, new_data: Any) -> Any:
    """As in fixest, a row is NaN if the fit has no effect for its level."""
    factors = design.absorbed
    codes = [factor.encode(new_data) for factor in factors if factor.encode is not None]
    if not codes:
        raise InputError("This fit has not kept the names of its absorbed levels. Fit it with lmcheck.lm.")
    rows = NewRows(design, new_data)
    known = np.isfinite(rows.matrix).all(axis=1)
    for factor, levels in zip(factors, codes, strict=True):
        _warn_of_nan(
            rows.labels[levels == factor.size], f"the fit has no rows in its level of `{factor.label}`"
        )
        known &= (levels >= 0) & (levels < factor.size)
    values = np.full(len(rows.labels), np.nan)
    if known.any():
        values[known], left = statistics.predict_absorbed(rows.matrix[known], [c[known] for c in codes])
        _warn_of_nan(rows.labels[known & np.isnan(values)], "no rows of the fit link its levels")
        _warn_if_not_estimable(design, statistics, left, rows.labels[known])
    return pd.Series(values + (0.0 if rows.offset is None else rows.offset), rows.labels)


def _warn_of_nan(rows: Any, cause: str) -> None:
    if len(rows):
        warn(f"The prediction for row {rows[0]} ({len(rows):,} in all) is NaN, because {cause}.")


def _usual_weights(design: Design, new_data: Any, keyword: str) -> Floats | float:
    if design.weights is None:
        return 1.0
    if new_data is None:
        return design.weights
    warn(f"The fit is weighted, and these intervals are for new rows of weight 1. Give `{keyword}`.")
    return 1.0


def _warn_if_not_estimable(design: Design, statistics: Statistics, X: Floats, index: Any) -> None:
    """Where a new row breaks the relation that aliased a column, its prediction is arbitrary."""
    aliasing = Aliasing.of(statistics)
    if aliasing.columns and (broken := aliasing.breaches(X).real).any():
        row, relation = np.argwhere(broken)[0]
        warn(
            f"The prediction for row {index[row]} ({broken.any(axis=1).sum():,} in all) depends on the "
            f"coefficient of `{design.names[aliasing.columns[relation]]}`, which the data do not "
            "determine. It is taken as 0, as in R. Do not rely on these rows."
        )
