"""A ``Fit`` again, with another formula or other arguments."""

from collections import ChainMap
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from lmcheck.core.text import quoted
from lmcheck.design import build_design
from lmcheck.design.updating import updated_formula, with_response
from lmcheck.errors import InputError
from lmcheck.fitting.fit import Fit
from lmcheck.fitting.library_fits import as_fit
from lmcheck.fitting.lm import fit_of
from lmcheck.manual import Statistics
from lmcheck.sources.libraries import updated_model

_OUTDATES = {"data": "data_name", "cov_type": "cov_kwds"}  # a new one of the first resets the second


def updated(fit: Fit, change: str, names: Mapping[str, Any], arguments: dict[str, Any]) -> Fit:
    """``change`` is a formula such as ``. ~ . - x``, and ``names`` are the caller's variables."""
    design = fit.design
    if fit.refit is not None:
        own = fit.refit.keywords["scope"]
        defaults: dict[str, Any] = {"scope": None if own is None else ChainMap(own, dict(names))}
        defaults |= {outdated: None for given, outdated in _OUTDATES.items() if given in arguments}
        return fit.refit(updated_formula(str(design.formula), change), **(defaults | arguments))
    if arguments:
        raise InputError(
            f"Only a Fit from lmcheck.lm can take a new {quoted(arguments)}. Fit the model anew."
        )
    if design.sources is None:
        return _updated_array(fit, change)
    if not fit.borrowed:
        raise InputError("A Fit that was pickled or copied no longer has its data. Fit it again with lm.")
    return as_fit(updated_model(fit.results, with_response(change), names), {})


def _updated_array(fit: Fit, change: str) -> Fit:
    """A model that was fitted to a matrix has that matrix's columns to choose from."""
    design, statistics = fit.design, fit.statistics
    columns = {variable.sources[0]: variable.values for variable in design.variables.values()}
    frame = pd.DataFrame(columns | {design.response_name.strip("`"): design.response}, design.rows)
    frame = frame.assign(**{factor.label: factor.codes for factor in design.absorbed})
    formula = updated_formula(str(design.formula), change)
    changed = build_design(formula, frame, weights=design.weights, singletons=True)
    if all(column.name.strip("`") in columns for column in changed.columns if column.parts):
        changed = replace(changed, sources=None)  # so it can be updated in the same way
    return fit_of(changed, Statistics.of(changed, covariance=statistics.covariance, tol=statistics.tol))
