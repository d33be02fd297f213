"""``fit.results``: statsmodels' results for an inner model, told in the design's own columns.

Whatever is the same in any columns is read from the inner results. A test or a prediction is put to them in
their columns, and a covariance is carried back.
"""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLSResults, PredictionResults, RegressionResultsWrapper
from statsmodels.stats.contrast import MultiCompResult, t_test_multi

from lmcheck.core.callers import callers
from lmcheck.core.design import Floats
from lmcheck.errors import InputError, UnsupportedModelError
from lmcheck.fitting.results.constraints import independent, orthonormal, read_constraints
from lmcheck.fitting.results.deletion import OwnInfluence, RowDeletion
from lmcheck.fitting.results.refusals import Obstacle, refuse
from lmcheck.fitting.results.solvers import triangle_of

_SAME_IN_ANY_COLUMNS = ("nobs", "wresid", "resid", "ssr", "scale")
_OF_THE_COVARIANCE = ("cov_type", "cov_kwds", "use_t", "df_resid_inference", "n_groups")
_HC = ("HC0", "HC1", "HC2", "HC3")
_HYPOTHESIS = "lmcheck.hypothesis(fit, ...)"


def check_row_labels(keywords: Mapping[str, Any], n: int) -> None:
    """statsmodels matches clusters and times by position, and takes a missing one for a label."""
    for name in ("groups", "time"):
        labels = keywords.get(name)
        if labels is not None and (n not in np.shape(labels) or np.any(pd.isna(np.asarray(labels)))):
            raise InputError(
                f"{name} needs a value for each of the {n:,} rows that were fitted. Use lmcheck.lm(..., "
                "cov_type='cluster', cov_kwds={'groups': 'column name'}), which follows the rows left out."
            )


class OwnResults(OLSResults):  # type: ignore[misc]
    as_ordered = False  # whether the covariance is the one that ``lm`` was asked for

    def __init__(self, model: Any, inner: Any) -> None:
        conditioning = model.conditioning
        super().__init__(model, conditioning.coefficients(inner.params), model.normalized_cov_params)
        self._inner = inner
        self._cache.update({name: getattr(inner, name) for name in _SAME_IN_ANY_COLUMNS})
        self.__dict__.update(
            {name: value for name, value in vars(inner).items() if name in _OF_THE_COVARIANCE}
        )
        self.use_t = inner.use_t
        if (kind := inner.cov_type.upper()) in ("HC2", "HC3"):
            self.cov_params_default = getattr(self, f"cov_{kind}")
            inner.cov_params_default = self._inner_covariance(kind)
        elif "cov_params_default" in vars(inner):
            self.cov_params_default = conditioning.covariance(inner.cov_params_default)

    # What is the same in any columns

    @cached_property
    def llf(self) -> Any:
        return self._inner.llf

    @cached_property
    def centered_tss(self) -> Any:
        return self._inner.centered_tss

    @cached_property
    def fvalue(self) -> Any:
        return self._inner.fvalue if self._can_test else np.nan

    @cached_property
    def f_pvalue(self) -> Any:
        """Read after ``fvalue``: on its own, statsmodels' ignores the df of clusters."""
        return np.nan if np.isnan(self.fvalue) else self._inner.f_pvalue

    @property
    def _can_test(self) -> bool:
        return self.cov_type == "nonrobust" or bool(np.isfinite(self._inner.cov_params_default).all())

    @cached_property
    def effects(self) -> Floats:
        """Q'y with the rows weighted, from which ``anova_lm`` takes its sums of squares."""
        inner = self._inner.model
        triangle = triangle_of(inner.wexog, inner.wendog)
        effects = triangle[: len(self.params), -1]
        if self.k_constant:
            effects[0] += self.model.conditioning.level * triangle[0, 0] / inner.exog[0, 0]
        return effects

    # Covariances

    @cached_property
    def _deletion(self) -> RowDeletion:
        return RowDeletion(self._inner)

    def _squared_errors(self, kind: str) -> Floats:
        if kind in ("HC0", "HC1"):
            return np.asarray(self.wresid**2 * (self.nobs / self.df_resid if kind == "HC1" else 1))
        return self._deletion.errors**2 * (self._deletion.slack if kind == "HC2" else 1)

    def _inner_covariance(self, kind: str) -> Any:
        return self._inner._HCCM(self._squared_errors(kind))

    @cached_property
    def cov_HC2(self) -> Any:
        self.het_scale = self._squared_errors("HC2")
        return self._HCCM(self.het_scale)

    @cached_property
    def cov_HC3(self) -> Any:
        self.het_scale = self._squared_errors("HC3")
        return self._HCCM(self.het_scale)

    def get_robustcov_results(self, cov_type: str = "HC1", use_t: Any = None, **keywords: Any) -> Any:
        check_row_labels(keywords, int(self.nobs))
        inner = copy(self._inner)  # which is given the number of clusters
        with np.errstate(all="ignore"):
            return OwnResults(self.model, inner.get_robustcov_results(cov_type, use_t, **keywords))

    def cov_params(
        self,
        r_matrix: Any = None,
        column: Any = None,
        scale: Any = None,
        cov_p: Any = None,
        other: Any = None,
    ) -> Any:
        if self.cov_type != "nonrobust" and next(callers()).function.endswith(".cov_ratio"):
            refuse("OLSInfluence.cov_ratio", Obstacle.ROBUST, "lmcheck.influence(fit)")
        if r_matrix is None or column is not None:
            return super().cov_params(r_matrix, column, scale, cov_p, other)
        left, right = (self._inner_rows(rows) for rows in (r_matrix, r_matrix if other is None else other))
        return self._inner.cov_params(left, None, scale, self._carried_in(cov_p), right)

    def _inner_rows(self, rows: Any) -> Any:
        return self.model.conditioning.rows(np.atleast_2d(rows)).reshape(np.shape(rows))

    def _carried_in(self, covariance: Any) -> Any:
        """A covariance of the coefficients as one of the inner coefficients; None for the fit's own."""
        if covariance is None or np.array_equal(covariance, self.cov_params()):
            return None
        for kind in _HC:
            if covariance is vars(self).get(f"cov_{kind}", self._cache.get(f"cov_{kind}")):
                return self._inner_covariance(kind)
        refuse("test with a covariance of your own", self.model.has(Obstacle.FRAGILE), _HYPOTHESIS)
        back = self.model.conditioning.back
        return back @ np.asarray(covariance) @ back.T

    # Tests

    def _inner_constraints(self, L: Floats, r: Floats) -> tuple[Floats, Floats]:
        """Lb = r for the inner coefficients."""
        return self._inner_rows(L), r - L[:, 0] * self.model.conditioning.level

    def t_test(self, r_matrix: Any, cov_p: Any = None, use_t: Any = None) -> Any:
        L, r = read_constraints(r_matrix, self.model.exog_names)
        use_t = self.use_t if use_t is None else use_t
        test = self._inner.t_test(self._inner_constraints(L, r), self._carried_in(cov_p), use_t=use_t)
        test.effect = test.effect + L[:, 0] * self.model.conditioning.level
        return test

    def wald_test(
        self,
        r_matrix: Any,
        cov_p: Any = None,
        invcov: Any = None,
        use_f: Any = None,
        df_constraints: Any = None,
        scalar: bool = True,
    ) -> Any:
        L, r = read_constraints(r_matrix, self.model.exog_names)
        if invcov is None:
            L, r = orthonormal(*self._inner_constraints(*independent(L, r)))
        else:
            L, r = self._inner_constraints(L, r)
        use_f = self.use_t if use_f is None else use_f
        return self._inner.wald_test((L, r), self._carried_in(cov_p), invcov, use_f, df_constraints, scalar)

    def t_test_pairwise(
        self, term_name: str, method: Any = "hs", alpha: float = 0.05, factor_labels: Any = None
    ) -> Any:
        refuse("t_test_pairwise", self.model.has(Obstacle.ABSORBED), _HYPOTHESIS)
        spec = self.model.data.model_spec
        term = next((term for term in spec.terms if term.name() == term_name), None)
        alone = term is not None and sum(not set(term.factors).isdisjoint(t.factors) for t in spec.terms) == 1
        codings = spec.term_codings[term][0].contrast_matrices if alone else {}
        instead = f'lmcheck.pairwise(fit, "{term_name}")'
        refuse("t_test_pairwise", self.model.has(Obstacle.ALIASED), instead)
        if term is None or len(term.factors) != 1 or not codings:
            raise UnsupportedModelError(
                f"t_test_pairwise is right only for a factor that is in no interaction, and `{term_name}` "
                f"is not one. Use {instead}."
            )
        coding = codings[term.factors[0]].matrix
        levels = spec.factor_infos[term.factors[0]].categories if factor_labels is None else factor_labels
        if len(levels) != len(coding):
            raise InputError(f"`{term_name}` has {len(coding)} levels. Give factor_labels one for each.")
        pairs = list(combinations(range(len(coding)), 2))
        contrasts = np.zeros((len(pairs), len(self.params)))
        contrasts[:, spec.slice(term)] = [coding[second] - coding[first] for first, second in pairs]
        labels = [f"{levels[second]}-{levels[first]}" for first, second in pairs]
        frame = t_test_multi(self, contrasts, method=method, alpha=alpha, contrast_names=labels)
        return MultiCompResult(
            result_frame=frame,
            contrasts=contrasts,
            term=term,
            contrast_labels=labels,
            term_encoding_matrix=coding,
        )

    def _comparable(self, restricted: Any) -> Any:
        if restricted.nobs != self.nobs:
            raise InputError(
                f"The models have {self.nobs:,.0f} and {restricted.nobs:,.0f} rows. Fit both to the same "
                "rows, and compare them with lmcheck.anova(smaller, larger)."
            )
        return restricted

    def compare_f_test(self, restricted: Any) -> Any:
        return super().compare_f_test(self._comparable(restricted))

    def compare_lr_test(self, restricted: Any, large_sample: bool = False) -> Any:
        return super().compare_lr_test(self._comparable(restricted), large_sample)

    def compare_lm_test(self, restricted: Any, demean: bool = True, use_lr: bool = False) -> Any:
        if self.cov_type == "cluster":
            raise UnsupportedModelError(
                f"statsmodels' compare_lm_test is n times too small with clusters. Use {_HYPOTHESIS}."
            )
        return self._inner.compare_lm_test(getattr(restricted, "_inner", restricted), demean, use_lr)

    def el_test(self, *arguments: Any, **keywords: Any) -> Any:
        refuse("empirical likelihood", self.model.has(Obstacle.WEIGHTS | Obstacle.FRAGILE), _HYPOTHESIS)
        return super().el_test(*arguments, **keywords)

    # Rows

    @cached_property
    def fittedvalues(self) -> Any:
        return self.predict()

    def _means(self, X: Floats, offset: Any) -> Any:
        return self._inner_rows(X) @ self._inner.params + X[:, 0] * self.model.conditioning.level + offset

    def predict(self, exog: Any = None, transform: bool = True) -> Any:
        X, offset, labels = self.model.new_rows(exog, transform)
        means = self._means(X, offset)
        return means if exog is None or labels is None else pd.Series(means, labels)

    def get_prediction(
        self, exog: Any = None, transform: bool = True, weights: Any = None, row_labels: Any = None
    ) -> Any:
        X, offset, labels = self.model.new_rows(exog, transform)
        if weights is None:
            weights = self.model.weights if exog is None else 1.0
        rows = self._inner_rows(X)
        variance = self.cov_kwds.get("scale", self.scale)
        return PredictionResults(
            self._means(X, offset),
            np.einsum("ij,ij->i", rows @ self._inner.cov_params(), rows),
            variance / np.asarray(weights),
            df=getattr(self, "df_resid_inference", self.df_resid),
            dist="t" if self.use_t else "norm",
            row_labels=labels if row_labels is None else row_labels,
        )

    def get_influence(self) -> OwnInfluence:
        slack = self._deletion.slack
        if ((slack > 0) & (slack < 1e-8)).any():  # its formulas take 1 - h
            refuse("get_influence", Obstacle.LONE_ROW, "lmcheck.influence(fit)")
        return OwnInfluence(self, self._inner, self._deletion)

    def remove_data(self) -> None:
        for name in ("fittedvalues", "_deletion", "het_scale"):
            self.__dict__.pop(name, None)
        _ = self.llf, self.rsquared, self.f_pvalue, self._inner.model.exog_names  # each is cached when read
        self._inner.remove_data()
        super().remove_data()


class OwnWrapper(RegressionResultsWrapper):  # type: ignore[misc]
    """Labels what the results return, as statsmodels' wrapper does."""

    def cov_params(self, *arguments: Any, **keywords: Any) -> Any:
        """The covariance of the coefficients with their names, or that of combinations of them."""
        covariance = self._results.cov_params(*arguments, **keywords)
        whole = not arguments and keywords.keys() <= {"scale", "cov_p"}
        return self.model.data.wrap_output(covariance, "cov") if whole else covariance
