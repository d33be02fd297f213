"""``fit.results`` where effects are absorbed: statsmodels' fit of the demeaned data, with their df counted.

Its R² is the within one. What would need the effects themselves is refused.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from lmcheck.core.design import CLASSICAL, Covariance, Design, Floats
from lmcheck.design.covariances import fit_arguments
from lmcheck.fitting.results.demeaning import Demeaner
from lmcheck.fitting.results.own_results import OwnResults, OwnWrapper
from lmcheck.fitting.results.refusals import Obstacle, refusal
from lmcheck.fitting.results.stable import fit_stably

_CANCELLED = 1e-4  # a 1 - h below this has lost too many digits
_FULL_LEVERAGE = 1e-24  # and below this it is only rounding


def _refused(name: str, instead: str) -> Any:
    def method(*arguments: Any, **keywords: Any) -> NoReturn:
        raise refusal(name, Obstacle.ABSORBED, instead)

    return method


class WithinResults(OwnResults):
    as_ordered = True

    def __init__(self, model: Any, inner: Any, design: Design, demeaning: Demeaner, within: Design) -> None:
        self.demeaning, self.within, self._design = demeaning, within, design
        super().__init__(model, inner)

    @cached_property
    def fittedvalues(self) -> Any:
        return self._design.response - self.resid

    @cached_property
    def rsquared_overall(self) -> float:
        """That of the model with a dummy for each level."""
        y, weights = self._design.target, self.model.weights
        centred = y - np.average(y, weights=weights)
        return float(1 - self.ssr / np.sum(weights * centred**2))

    @cached_property
    def rsquared_adj(self) -> Any:
        return 1 - (1 - self.rsquared) * (self.df_resid + self.df_model) / np.float64(self.df_resid)

    def info_criteria(self, crit: str, dk_params: int = 0) -> Any:
        """statsmodels' ``aic`` and ``bic`` come from here."""
        return super().info_criteria(crit, dk_params + self.demeaning.rank)

    def _squared_errors(self, kind: str) -> Floats:
        if kind in ("HC0", "HC1"):
            return super()._squared_errors(kind)
        residuals, slack = self.wresid.copy(), self._deletion.slack - self.demeaning.leverage()
        for row in np.flatnonzero(slack < _CANCELLED).tolist():
            left = self._left_of_dummy(row)
            if not (left @ left > _FULL_LEVERAGE):
                return np.full(len(slack), np.nan)
            slack[row] = left @ left
            residuals[row] = np.delete(left * self.wresid, row).sum() / (1 - slack[row])
        return np.asarray(residuals**2 / slack ** (1 if kind == "HC2" else 2))

    def _left_of_dummy(self, row: int) -> Floats:
        """A row's column of I - H, whose squares add up to 1 - h with nothing to cancel."""
        model, dummy = self._inner.model, np.zeros((len(self.wresid), 1))
        dummy[row] = 1.0
        left = model.whiten(self.demeaning(dummy)[:, 0]) / model.whiten(dummy[:, 0])[row]
        for _ in range(2):
            left = left - model.wexog @ (model.pinv_wexog @ left)
        return np.asarray(left)

    def remove_data(self) -> None:
        _ = self.aic, self.bic, self.rsquared_overall
        for name in ("demeaning", "within", "_design"):
            self.__dict__.pop(name, None)
        super().remove_data()

    predict = _refused("predict", "lmcheck.augment(fit) for the fitted values")
    get_prediction = _refused("get_prediction", "factor() terms in place of `|`")
    get_influence = _refused("get_influence", "lmcheck.influence(fit)")
    get_robustcov_results = _refused("get_robustcov_results", "lmcheck.lm(..., cov_type=...)")
    compare_lm_test = _refused("compare_lm_test", "lmcheck.anova(smaller, larger)")


def fit_within(design: Design, columns: Sequence[int], covariance: Covariance) -> Any:
    demeaning = Demeaner(design)
    left = demeaning(np.column_stack([design.matrix, design.target]))
    within = replace(design, matrix=left[:, :-1], response=left[:, -1], offset=None, formula=None)
    plain = fit_stably(within, columns, CLASSICAL)._results
    model, inner = plain.model, plain._inner
    inner.df_resid = inner.model.df_resid = model.df_resid = inner.df_resid - demeaning.rank
    inner._cache.pop("scale")
    with np.errstate(all="ignore"):
        if covariance.robust and columns and inner.df_resid:
            inner = _robust(inner, covariance, demeaning)
        return OwnWrapper(WithinResults(model, inner, design, demeaning, within))


def _robust(classical: Any, covariance: Covariance, demeaning: Demeaner) -> Any:
    """statsmodels' small-sample factors count only the columns that it sees, so they are applied here."""
    arguments = fit_arguments(replace(covariance, corrected=False), slice(None))
    results = classical.get_robustcov_results(covariance.kind, covariance.use_t, **arguments["cov_kwds"])
    n, df = results.nobs, results.df_resid
    factor = n / df
    if covariance.kind == "cluster":
        df = n - len(results.params) - demeaning.counted_with(covariance.groups)
        fewest = min(len(np.unique(way)) for way in covariance.groups)
        factor = fewest / (fewest - 1) * (n - 1) / df
        results.df_resid_inference = fewest - 1 if covariance.cluster_df else df
    if covariance.corrected:
        results.cov_params_default *= factor
        results.cov_kwds["use_correction"] = True
    return results
