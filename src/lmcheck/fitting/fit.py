"""A fitted model: its design, its exact statistics and its statsmodels results."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import pandas as pd

import lmcheck
from lmcheck.claims.claimed import Claimed
from lmcheck.core.design import Design
from lmcheck.core.text import nearest, printable
from lmcheck.errors import warn
from lmcheck.fitting.caveats import warn_if_library_differs, warn_if_perfect
from lmcheck.fitting.predictions import fitted_values, predictions
from lmcheck.manual import Statistics
from lmcheck.rtext.fit import AFTER_SELECTION, Steps, fit_lines
from lmcheck.rtext.summary import Summary

# What to use for a name that statsmodels' results or R's lm have.
_INSTEAD = {
    name: advice
    for names, advice in {
        "params coef coef_ coefs": "fit.coefficients",
        "cov_params vcov": "fit.covariance",
        "resid": "fit.residuals",
        "fittedvalues fitted": "fit.fitted_values",
        "bse tvalues pvalues": "lmcheck.tidy(fit)",
        "conf_int": "lmcheck.confint(fit)",
        "rsquared": "fit.statistics.r_squared",
        "rsquared_adj": "fit.statistics.adj_r_squared",
        "fvalue": "fit.statistics.f_statistic",
        "f_pvalue": "fit.statistics.f_p_value",
        "llf logLik": "fit.statistics.log_likelihood",
        "AIC": "fit.statistics.aic",
        "BIC": "fit.statistics.bic",
        "nobs": "fit.statistics.n",
        "df_resid": "fit.statistics.df_residual",
        "ssr deviance": "fit.statistics.residual_ss",
        "ess": "fit.statistics.model_ss",
        "scale mse_resid": "fit.statistics.residual_ms",
        "wresid": "fit.statistics.weighted_residuals",
        "hatvalues get_influence cooks_distance rstudent dffits dfbetas": "lmcheck.influence(fit)",
        "rstandard": "lmcheck.augment(fit)",
        "outlier_test": "lmcheck.diagnose(fit)",
        "get_prediction": 'fit.predict(new_data, interval="confidence")',
        "f_test wald_test linearHypothesis": 'lmcheck.hypothesis(fit, "x = 0")',
        "wald_test_terms Anova": "lmcheck.anova(fit, type=2)",
        "compare_f_test": "lmcheck.anova(smaller, fit)",
        "t_test_pairwise TukeyHSD": 'lmcheck.pairwise(fit, "factor")',
        "fixef": "lmcheck.fixed_effects(fit)",
        "iplot": 'lmcheck.plot(fit, "event")',
        "eta_squared omega_squared": "lmcheck.effect_sizes(fit)",
        "emmeans": 'lmcheck.marginal_means(fit, "factor")',
        "get_robustcov_results HC0_se HC1_se HC2_se HC3_se": 'lmcheck.update(fit, cov_type="HC3")',
        "summary2": "fit.summary()",
        "exog model_matrix": "fit.design.matrix",
        "model": "fit.design, or fit.results.model for statsmodels' own",
        "fit": "the Fit as it is: lmcheck.lm has fitted it already",
    }.items()
    for name in names.split()
}


class Fit:
    """What ``lmcheck.lm`` returns. statsmodels runs when ``results`` is first needed."""

    def __init__(
        self,
        design: Design,
        statistics: Statistics,
        results: Callable[[], Any],
        *,
        claimed: Claimed | None = None,
        refit: partial["Fit"] | None = None,
    ) -> None:
        self.design = design
        self.statistics = statistics
        self._claimed = claimed
        self.borrowed = claimed is not None  # whether ``results`` is somebody's own fit, not that of ``lm``
        self.refit = refit  # another formula to its Fit, with the same data and other arguments
        self.steps: Steps | None = None  # by which ``step`` selected its terms
        self._results = results

    @property
    def coefficients(self) -> pd.Series:
        """A Series by name; NaN where aliased."""
        return pd.Series(self.statistics.estimate, list(self.design.names), name="estimate", copy=True)

    @property
    def covariance(self) -> pd.DataFrame:
        """Of the estimates, as a DataFrame: robust if the fit is."""
        names = list(self.design.names)
        return pd.DataFrame(self.statistics.covariance_matrix, names, names, copy=True)

    @property
    def residuals(self) -> pd.Series:
        """A Series under the data's index. They are not weighted."""
        return pd.Series(self.statistics.residuals, self.design.rows, name="residual", copy=True)

    @property
    def fitted_values(self) -> pd.Series:
        """A Series under the data's index, with any offset."""
        return fitted_values(self.design, self.statistics)

    def summary(self, *, digits: int = 4, signif_stars: bool = True) -> Summary:
        """The same as ``lmcheck.summary(fit)``."""
        warn_of_numbers(self)
        warn_of_tests(self)
        return Summary.of(self.design, self.statistics, digits=digits, signif_stars=signif_stars)

    def predict(
        self,
        new_data: Any = None,
        interval: str | None = None,
        *,
        level: float = 0.95,
        weights: Any = None,
        new_weights: Any = None,
    ) -> pd.Series | pd.DataFrame:
        """The same as ``lmcheck.predict(fit, ...)``."""
        warn_of_numbers(self)
        weights = weights if new_weights is None else new_weights
        return predictions(self.design, self.statistics, new_data, interval, level, weights, "weights")

    @cached_property
    def results(self) -> Any:
        """A statsmodels results object. From ``lm``, it has no aliased columns and no rows of weight 0."""
        results = self._results()
        if not self.borrowed and results.model.origin is None:
            # A twin leads back from them, since a cycle would keep large arrays alive
            results.model.origin = Fit(self.design, self.statistics, self._results, refit=self.refit)
        return results

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the model's own columns, and not the rest of the data."""
        return vars(self) | {"refit": None}

    @property
    def claimed(self) -> Claimed:
        """What ``results`` says of the model, which an audit judges."""
        if self._claimed is not None:
            return self._claimed
        from lmcheck.fitting.own_claims import read_own_fit  # statsmodels takes a second to import

        return read_own_fit(self.design, self.statistics, self.results)

    if not TYPE_CHECKING:  # which would take any name to be an attribute

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or hasattr(Fit, name):  # the second is a property that failed
                return object.__getattribute__(self, name)
            raise AttributeError(f"A Fit has no `{printable(name)}`.{_advice(name)}")

    def __str__(self) -> str:
        """What R prints for a fit."""
        steps = [] if self.steps is None else self.steps.lines()
        return printable("\n".join([*fit_lines(self.design, self.statistics), *steps, ""]), block=True)

    def __repr__(self) -> str:
        statistics, absorbed = self.statistics, self.statistics.absorbed
        effects = f" and {absorbed.rank:,} absorbed effects" if absorbed else ""
        return (
            f"<lmcheck.Fit {printable(self.design.formula or self.design.response_name)}: "
            f"{statistics.n:,} rows, {len(statistics.estimable)} coefficients{effects}, "
            f"R² {statistics.r_squared:.4g}"
            f"{'' if self.steps is None else '; selected, so its p-values are too small'}>"
        )


def warn_of_numbers(fit: Fit) -> None:
    if fit.borrowed:
        from lmcheck.reconciler import reconcile  # which a fit of lm can print without

        warn_if_library_differs(reconcile(fit.claimed))


def warn_of_tests(fit: Fit) -> None:
    """Somebody's own perfect fit has had its warning already, from its audit."""
    if not fit.borrowed:
        warn_if_perfect(fit.design, fit.statistics)
    if fit.steps is not None:
        warn(AFTER_SELECTION.replace("\n", " "))


def _advice(name: str) -> str:
    """R's dots are written as underscores, as in ``df_residual``."""
    if name in _INSTEAD:
        return f" Use {_INSTEAD[name]}."
    homes = {f"lmcheck.{name}(fit)": lmcheck.__all__, f"fit.statistics.{name}": dir(Statistics)}
    homes[f"fit.design.{name}"] = [*dir(Design), *Design.__annotations__]
    if found := [home for home, names in homes.items() if name in names]:
        return f" Use {found[0]}."
    near = nearest(name, (known for known in dir(Fit) if not known.startswith("_")), 1)
    return f" Did you mean fit.{near[0]}?" if near else " statsmodels' own results are fit.results."
