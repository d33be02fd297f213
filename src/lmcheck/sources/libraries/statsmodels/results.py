"""A statsmodels results object, checked to be a least-squares fit and read without changing it."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import patsy
from numpy.typing import NDArray
from statsmodels.regression.linear_model import OLS, WLS, OLSResults, RegressionResults
from statsmodels.stats.sandwich_covariance import weights_bartlett
from statsmodels.stats.stattools import durbin_watson, jarque_bera, omni_normtest

from lmcheck.claims.claim import Claim, Conventions
from lmcheck.claims.refit import Refit
from lmcheck.core.design import CLASSICAL, Covariance, Floats
from lmcheck.core.warning_filters import quietly
from lmcheck.design.covariances import KINDS, covariance_of
from lmcheck.errors import UnsupportedModelError
from lmcheck.manual import tails
from lmcheck.manual.residuals import omnibus
from lmcheck.sources.any_library.data import FittedData
from lmcheck.sources.any_library.formulas import FittedFormula, read_formula
from lmcheck.sources.libraries import unknown_model

SOURCE = "statsmodels"

# statsmodels' names for the statistics.
_ARRAYS = {"estimate": "params", "std_error": "bse", "t_value": "tvalues", "p_value": "pvalues"}
_NUMBERS = {
    "n": "nobs",
    "df_model": "df_model",
    "df_residual": "df_resid",
    "residual_ss": "ssr",
    "r_squared": "rsquared",
    "adj_r_squared": "rsquared_adj",
    "f_statistic": "fvalue",
    "f_p_value": "f_pvalue",  # after fvalue, as in summary(): with clusters the order matters
    "log_likelihood": "llf",
    "aic": "aic",
    "bic": "bic",
    "condition_number": "condition_number",
}
_SHAPE = {
    "jarque_bera": "jb",
    "jarque_bera_p_value": "jbpv",
    "skew": "skew",
    "kurtosis": "kurtosis",
    "omnibus": "omni",
    "omnibus_p_value": "omnipv",
}


class Reading:
    """The data and the numbers of one OLS or WLS fit."""

    def __init__(self, results: Any) -> None:
        inner = vars(results).get("_results", results) if hasattr(results, "__dict__") else results
        _require_least_squares(inner)
        # Statistics are cached as they are read, some differently by order, so a twin does the reading.
        self.results = twin = object.__new__(type(inner))
        vars(twin).update(vars(inner), _cache=dict(inner._cache))
        self.model = model = inner.model
        self.X: Floats = np.asarray(model.exog, float)
        self.y: Floats = np.asarray(model.endog, float)
        self.weights: Floats | None = np.asarray(model.weights, float) if not isinstance(model, OLS) else None
        self.covariance, self.unknown_covariance = _read_covariance(twin)

    @cached_property
    def names(self) -> list[str]:
        names = self.model.exog_names
        return [str(name) for name in names] if names is not None else []

    @property
    def response_name(self) -> str:
        return str(self.model.endog_names)

    @property
    def has_constant(self) -> bool:
        """Whether statsmodels centres R² and F."""
        return bool(self.results.k_constant)

    @property
    def row_labels(self) -> Sequence[Any]:
        labels = self.model.data.row_labels
        return range(len(self.y)) if labels is None or len(labels) != len(self.y) else labels

    @cached_property
    def formula(self) -> FittedFormula | None:
        """None for a fit of arrays, and for one whose pickle has lost the formula's details."""
        data = vars(self.model.data)
        spec = data.get("model_spec", data.get("design_info"))
        if spec is None or not self.has_formula:
            return None
        frame, formula = data.get("frame"), self.model.formula
        frame = pd.DataFrame(frame) if isinstance(frame, np.ndarray) else frame
        text = formula.describe() if isinstance(formula, patsy.ModelDesc) else str(formula)
        return read_formula(text, spec, self.names, frame, self.dropped, {})

    @property
    def has_formula(self) -> bool:
        return getattr(self.model, "formula", None) is not None

    @property
    def dropped(self) -> list[int]:
        return vars(self.model.data).get("missing_row_idx") or []

    @property
    def data(self) -> FittedData:
        return FittedData(
            self.X, self.y, self.weights, self.names, self.response_name, self.row_labels, self.dropped
        )

    @property
    def conventions(self) -> Conventions:
        return Conventions(() if self.unknown_covariance else (self.covariance,), self.unknown_covariance)

    def claims(self) -> list[Claim]:
        """Every number in statsmodels' summary, under its own definitions."""
        results = self.results
        with quietly():
            arrays = {name: np.asarray(getattr(results, theirs)).tolist() for name, theirs in _ARRAYS.items()}
            arrays["conf_low"], arrays["conf_high"] = results.conf_int().T.tolist()
            numbers = {name: _number(results, theirs) for name, theirs in _NUMBERS.items()}
            classical = results.cov_type == "nonrobust"  # a fixed scale takes the place of the estimated one
            variance = results.scale if classical else numbers["residual_ss"] / np.float64(results.df_resid)
            numbers = {"sigma": np.float64(variance) ** 0.5, **numbers, **self._residual_shape()}
        definitions: dict[str, Callable[[Refit], float]] = {"aic": _aic, "bic": _bic}
        if "df_resid_inference" in vars(results):
            numbers["df_inference"] = results.df_resid_inference
            definitions["f_p_value"] = partial(_f_p_value, numbers["f_p_value"])
        if numbers.get("skew") == 0:
            definitions["omnibus"] = _omnibus_at_no_skew
            definitions["omnibus_p_value"] = lambda refit: math.exp(-_omnibus_at_no_skew(refit) / 2)
        return [
            *map(Claim, arrays, arrays.values()),
            *(
                Claim(name, [float(value)], definition=definitions.get(name))
                for name, value in numbers.items()
            ),
        ]

    def _residual_shape(self) -> dict[str, float]:
        """The diagnostics that summary() stored, or else those that it would."""
        results = self.results
        if len(self.y) < 2:  # it would raise
            return {}
        stored = vars(results).get("diagn", {})
        if "omni" in stored:
            shape = {name: stored[theirs] for name, theirs in _SHAPE.items()}
        else:
            omnibus = omni_normtest(results.wresid)
            shape = dict(zip(_SHAPE, (*jarque_bera(results.wresid), *omnibus), strict=True))
        watson = vars(results).get("_summary_cache", {}).get("durbin_watson")
        shape["durbin_watson"] = durbin_watson(results.wresid) if watson is None else watson
        return shape


def _read_covariance(results: Any) -> tuple[Covariance, str | None]:
    """The covariance of a fit, or else the name of one that lmcheck cannot form."""
    if results.cov_type == "nonrobust":
        return Covariance("classical", use_t=bool(results.use_t)), None
    kind, keywords = KINDS.get(results.cov_type.lower()), results.cov_kwds
    if kind is None:
        return CLASSICAL, results.cov_type
    if keywords.get("weights_func", weights_bartlett) is not weights_bartlett:
        return CLASSICAL, "HAC with a kernel other than Bartlett's"
    groups: list[NDArray[np.intp]] = []
    if kind == "cluster":
        ways = np.asarray(keywords["groups"]).reshape(len(results.model.endog), -1).T
        groups = [pd.factorize(way, use_na_sentinel=False)[0] for way in ways]
    keywords = {**keywords, "use_t": results.use_t, "df_correction": keywords.get("adjust_df")}
    return covariance_of(kind, keywords, groups, len(results.model.endog)), None


def _aic(refit: Refit) -> float:
    """statsmodels does not count the error variance as a parameter."""
    return refit.statistics.aic - 2


def _bic(refit: Refit) -> float:
    return refit.statistics.bic - math.log(refit.statistics.n)


def _f_p_value(claimed: float, refit: Refit) -> float:
    """If it was read before F, it is on the residual df and not on those of the clusters."""
    statistics = refit.statistics
    early = tails.f_upper(statistics.f_statistic, statistics.df_model, statistics.df_residual)
    return early if abs(claimed - early) < abs(claimed - statistics.f_p_value) else statistics.f_p_value


def _omnibus_at_no_skew(refit: Refit) -> float:
    """SciPy scores a skew of exactly 0 as if it were one standard error."""
    statistics, n = refit.statistics, refit.statistics.n
    if n < 8 or not abs(statistics.skew) < 1e-9:
        return statistics.omnibus
    return omnibus(math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3))), statistics.kurtosis, n)


def _number(results: Any, name: str) -> float:
    try:
        return float(getattr(results, name))
    except (ValueError, ZeroDivisionError, np.linalg.LinAlgError):  # as on a covariance that holds NaN
        return float("nan")


def _require_least_squares(results: Any) -> None:
    model: Any = getattr(results, "model", None)
    if isinstance(results, WLS):
        cause = f"This {type(results).__name__} model has not been fitted. Pass the result of its fit()."
    elif not type(model).__module__.startswith("statsmodels") and not isinstance(model, WLS):
        raise unknown_model(results)
    elif type(model) not in (OLS, WLS) and not _is_from_lm(model):
        cause = (
            f"This is a {type(model).__name__} fit, and lmcheck recomputes only ordinary and weighted "
            "least squares. Pass an OLS or WLS fit."
        )
    elif not _is_plain(results):
        cause = "This fit is regularised, so it is not least squares. Pass the result of the model's fit()."
    elif "constraints" in vars(results):
        cause = "This fit is constrained, so it is not plain least squares. Pass the result of fit()."
    elif model.endog is None or model.wendog is None:
        cause = "The data of this fit were removed, so it cannot be recomputed. Audit before remove_data()."
    elif model.endog.ndim != 1:
        cause = f"This fit has {model.endog.shape[1]} responses. Fit and pass one response at a time."
    elif model.exog.dtype.kind == "c" or model.endog.dtype.kind == "c":
        cause = "This fit is of complex numbers. Pass a fit of real numbers."
    elif np.shape(results.params) != model.exog.shape[1:]:
        cause = "This fit does not have one coefficient for each column. Pass the result of fit()."
    else:
        return
    raise UnsupportedModelError(cause)


def _is_from_lm(model_or_results: Any) -> bool:
    return type(model_or_results).__module__.startswith("lmcheck.")


def _is_plain(results: Any) -> bool:
    known = type(results) in (OLSResults, RegressionResults) or _is_from_lm(results)
    return known and not vars(results).get("regularized")
