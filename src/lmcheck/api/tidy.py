"""The recomputed numbers as data: tables per term, model and row."""

from typing import Any

import pandas as pd

from lmcheck.api.audit import shown_fit
from lmcheck.core.design import Design
from lmcheck.sources.libraries import FittedTo

_PER_MODEL = (
    "r_squared",
    "adj_r_squared",
    "sigma",
    "f_statistic",
    "f_p_value",
    "df_model",
    "log_likelihood",
    "aic",
    "bic",
    "residual_ss",
    "df_residual",
    "n",
)


def tidy(
    model: Any, level: float = 0.95, *, X: Any = None, y: Any = None, weights: Any = None
) -> pd.DataFrame:
    """One row for each coefficient, with its test and confidence limits; NaN where it is aliased.

    ``model`` is a fit from ``lm`` or from another library. Give ``X``, ``y`` and ``weights`` for one that
    does not keep its data.

    The columns are ``term``, ``estimate``, ``std_error``, ``t_value``, ``p_value``, ``conf_low`` and
    ``conf_high``.
    """
    fit = shown_fit(model, FittedTo(X=X, y=y, weights=weights))
    tests = {name: getattr(fit.statistics, name) for name in ("estimate", "std_error", "t_value", "p_value")}
    lower, upper = fit.statistics.interval(level).T
    return pd.DataFrame({"term": fit.design.names, **tests, "conf_low": lower, "conf_high": upper})


def glance(model: Any, *, X: Any = None, y: Any = None, weights: Any = None) -> pd.DataFrame:
    """One row for the whole model, under R's definitions: R², sigma, F, the likelihood, AIC, BIC and counts.

    ``model`` is a fit from ``lm`` or from another library. Give ``X``, ``y`` and ``weights`` for one that
    does not keep its data.
    """
    fit = shown_fit(model, FittedTo(X=X, y=y, weights=weights))
    names = (*_PER_MODEL, "within_r_squared") if fit.design.absorbed else _PER_MODEL
    return pd.DataFrame([{name: getattr(fit.statistics, name) for name in names}])


def augment(model: Any, *, X: Any = None, y: Any = None, weights: Any = None) -> pd.DataFrame:
    """One row for each row of the fit, under the data's index: the variables, then fit and influence.

    ``model`` is a fit from ``lm`` or from another library. Give ``X``, ``y`` and ``weights`` for one that
    does not keep its data.

    The columns added are ``fitted``, ``residual``, ``leverage``, ``standardised_residual`` and
    ``cooks_distance``.
    """
    fit = shown_fit(model, FittedTo(X=X, y=y, weights=weights))
    design, statistics = fit.design, fit.statistics
    measures = {
        "fitted": statistics.fitted + (0.0 if design.offset is None else design.offset),
        "residual": statistics.residuals,
        "leverage": statistics.leverage,
        "standardised_residual": statistics.standardised_residuals,
        "cooks_distance": statistics.cooks_distance,
    }
    variables = {f"{name}_data" if name in measures else name: v for name, v in _variables(design).items()}
    return pd.DataFrame(variables | measures, design.rows)


def _variables(design: Design) -> dict[str, Any]:
    """R's model frame, less variables that fill several columns, such as ``poly(x, 2)``."""
    variables: dict[str, Any] = {design.response_name: design.response}
    for variable in design.variables.values():
        values = variable.values
        if variable.label not in variables and values is not None and values.ndim == 1:
            levels = variable.levels
            variables[variable.label] = pd.Categorical.from_codes(values, levels) if levels else values
    extras = {"(offset)": design.offset, "(weights)": design.weights}
    return variables | {name: values for name, values in extras.items() if values is not None}
