"""linearmodels' ``PooledOLS``, ``PanelOLS``, ``AbsorbingLS``, and ``IV2SLS`` with no instrument.

Beside effects it keeps a constant, by putting the grand means back into the demeaned data. Its claims are
held against that regression, made from exactly demeaned data. The model that is shown has no such constant.
"""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import linearmodels
import numpy as np
import scipy.linalg
from linearmodels.iv.results import AbsorbingLSResults, IVResults, OLSResults
from linearmodels.panel.results import PanelResults

from lmcheck.claims.claim import AMOUNT, CHANCE, COUNT, F_TEST, SCORE, Claim, Conventions
from lmcheck.claims.claimed import Case, Claimed
from lmcheck.claims.refit import Refit
from lmcheck.core.design import CLASSICAL, Adjustment, Codes, Covariance, Floats
from lmcheck.core.findings import Finding
from lmcheck.core.text import plural
from lmcheck.core.warning_filters import quietly
from lmcheck.errors import UnsupportedModelError
from lmcheck.exact.level_sums import is_nested
from lmcheck.manual import panels, tails
from lmcheck.manual.conditioning import EPSILON
from lmcheck.manual.hypothesis import Hypothesis
from lmcheck.sources.any_library import arrays, faults, remarks
from lmcheck.sources.any_library.claims import defined, per_term, require_version
from lmcheck.sources.any_library.data import FittedData, absorbed_factor, codes_of, nominal_effects
from lmcheck.sources.any_library.demeaning import Demeaning
from lmcheck.sources.any_library.description import describe
from lmcheck.sources.libraries import FittedTo, refuse_data, unknown_model

SOURCE = "linearmodels"
_ARRAYS = {"estimate": "params", "std_error": "std_errors", "t_value": "tstats", "p_value": "pvalues"}
_OTHERS = {
    "RandomEffects": "is generalised least squares",
    "BetweenOLS": "is of the entities' means, not of the rows",
    "FirstDifferenceOLS": "is of the rows' differences, not of the rows",
    "FamaMacBeth": "is an average of one fit for each period",
    "IVGMM": "is by the generalised method of moments",
    "IVGMMCUE": "is by the generalised method of moments",
}
_TIGHTEN = (
    "Tighten the tolerances in AbsorbingLS's absorb_options, pass use_lsdv=True to PanelOLS's fit, or fit "
    "with lmcheck.lm, which needs no tolerance."
)
_BARTLETT = ("bartlett", "newey-west")


def read(results: Any, given: FittedTo) -> Claimed:
    require_version(SOURCE, linearmodels.__version__, (7, 1))
    _require_least_squares(results)
    refuse_data(given, SOURCE)
    with quietly():
        results = _twin(results)
        reading = _panel(results) if isinstance(results, PanelResults) else _cross_section(results)
        own = _panel_claims if isinstance(results, PanelResults) else _cross_section_claims
        claims = [*_common_claims(results, reading), *own(results, reading)]
    unknown, data = reading.covariance if isinstance(reading.covariance, str) else None, reading.data
    demeaning = Demeaning(data, reading.demeaned, "linearmodels stopped demeaning early", _TIGHTEN)
    return Claimed(
        SOURCE,
        data.names[: reading.width],
        claims,
        conventions=Conventions(() if unknown else (reading.judged.statistics.covariance,), unknown),
        refit=reading.judged,
        shown=reading.shown if reading.restores_means else None,
        last_resorts=[
            faults.kept_dependence,
            _singular_wald,
            partial(_discarded_directions, reading),
            demeaning.stopped_early,
            partial(faults.normal_equations, any_units=False, for_estimates=not reading.by_lstsq),
        ],
        remarks=[
            partial(remarks.overcounted_effects, data=data),
            partial(remarks.kept_singletons, data=data),
            remarks.usual_errors,
        ],
        approximation=demeaning.approximation if reading.by_default else None,
    )


def _twin(results: Any) -> Any:
    """Its statistics are cached as they are read, and a panel's covariance is formed only then."""
    twin = copy.copy(results)
    if isinstance(results, PanelResults):
        twin._deferred_cov = copy.copy(results._deferred_cov.__self__).deferred_cov
        try:
            _ = twin.cov
        except ValueError as error:
            raise UnsupportedModelError(f"linearmodels cannot form this fit's covariance: {error}") from error
    return twin


def _require_least_squares(results: Any) -> None:
    name = type(getattr(results, "model", None)).__name__
    if hasattr(results, "fit"):
        cause = f"This {type(results).__name__} model has not been fitted. Pass the result of its fit()."
    elif what := _OTHERS.get(name, "has instruments" if isinstance(results, IVResults) else None):
        cause = (
            f"This {name} fit {what}, and lmcheck recomputes only plain least squares. "
            "Pass PooledOLS, PanelOLS, AbsorbingLS, or IV2SLS with no instrument."
        )
    elif type(results) in (OLSResults, AbsorbingLSResults) or name in ("PooledOLS", "PanelOLS"):
        return
    else:
        raise unknown_model(results)
    raise UnsupportedModelError(cause)


@dataclass(frozen=True, eq=False)
class _Reading:
    data: FittedData  # the columns with a coefficient, then those that were dropped or absorbed as columns
    width: int  # of the first
    has_constant: bool  # among the columns, or as a combination of them
    untested: int | None  # the column that its Wald test takes for the constant
    parameters: int  # the coefficients and the effects, as it counts them
    covariance: Covariance | str  # or the name of one that lmcheck cannot form
    solved: tuple[Floats, Floats]  # its own demeaned X and y, times the roots of the weights
    by_default: bool  # whether any iterations ran to their default tolerance
    by_lstsq: bool = True  # whether its estimates come from LAPACK's least squares, and not from X'X

    @property
    def restores_means(self) -> bool:
        return self.has_constant and bool(self.data.absorbed)

    def demeaned(self) -> Floats:
        weights = self.data.weights
        return np.column_stack(self.solved) / (1.0 if weights is None else np.sqrt(weights)[:, None])

    @property
    def df(self) -> int:
        return len(self.data.y) - self.parameters

    @cached_property
    def _varying(self) -> list[int]:
        """The columns of the model that is shown."""
        columns = range(len(self.data.names))
        return [
            j
            for j in columns
            if not (self.restores_means and j == self.untested and np.ptp(self.data.X[:, j]) == 0)
        ]

    @cached_property
    def shown(self) -> Refit:
        data = self.data
        if self.restores_means:
            data = replace(data, X=data.X[:, self._varying], names=[data.names[j] for j in self._varying])
        return self._refit(data)

    @cached_property
    def judged(self) -> Refit:
        data, absorbed = self.data, self.shown.statistics.absorbed
        if not (self.restores_means and absorbed):
            return self.shown
        X = np.zeros(data.X.shape, order="F")
        X[:, self._varying] = absorbed.within.X
        means = np.average(data.X[:, : self.width], axis=0, weights=data.weights)
        X[:, : self.width] += means
        y = absorbed.within.y + np.average(data.y, weights=data.weights)
        return self._refit(replace(data, X=X, y=y, absorbed=()))

    def _refit(self, data: FittedData) -> Refit:
        unclaimed = range(len(data.names) - len(self.data.names) + self.width, len(data.names))
        covariance = CLASSICAL if isinstance(self.covariance, str) else self.covariance
        statistics = data.statistics(self.has_constant, covariance, unclaimed)
        return Refit(statistics, data.names, partial(describe, data, statistics))


def _data(model: Any, columns: Any, factors: dict[str, Any], kept: Any) -> FittedData:
    """``kept`` marks the rows with no missing value."""
    response, weights = (np.array(_frame(each), float)[:, 0] for each in (model.dependent, model.weights))
    singletons = int(kept.sum()) - len(response)
    return FittedData(
        np.array(columns, float),
        response,
        None if (weights == 1).all() else weights,
        [str(name) for name in columns.columns],
        str(_frame(model.dependent).columns[0]),
        _frame(model.dependent).index,
        [] if singletons else np.flatnonzero(~kept).tolist(),
        len(kept) - len(response) if singletons else 0,
        tuple(absorbed_factor(str(label), levels) for label, levels in factors.items()),
    )


def _effects_counted(data: FittedData, *, beside_constant: bool) -> int:
    effects = nominal_effects(data.absorbed)
    return effects - 1 if effects and beside_constant else effects


def _frame(data: Any) -> Any:
    return data.dataframe if hasattr(data, "dataframe") else data.pandas


def _panel(results: Any) -> _Reading:
    model, estimator = results.model, results._deferred_cov.__self__
    index, factors = model.dependent.index, {}
    for level, name in enumerate(("entity", "time")):
        if getattr(model, f"{name}_effects", False):
            factors[index.names[level] or name] = index.codes[level]
    if getattr(model, "other_effects", False):
        factors |= {
            f"{name}_" if name in factors else name: codes
            for name, codes in model._other_effect_cats.dataframe.items()
        }
    data = _data(model, model.exog.dataframe, factors, model.not_null)
    width, constant = len(data.names), bool(model.has_constant)
    effects = _effects_counted(data, beside_constant=constant)
    # Whether the errors count the effects is the caller's choice, and PooledOLS may be given any number.
    counted = estimator._extra_df
    if factors and counted:
        counted = effects
    if results._debiased:
        counted += width
    grouped = getattr(estimator, "_group_debias", False)
    adjustment = Adjustment(counted) if grouped else Adjustment(counted, numerator="n", clusters="none")
    covariance = _covariance(estimator, adjustment, results._debiased, len(data.y) - width - effects)
    untested = model._constant_index if constant else None
    solved = estimator._x, estimator._y
    return _Reading(data, width, constant, untested, width + effects, covariance, solved, by_default=True)


def _cross_section(results: Any) -> _Reading:
    model, estimator = results.model, results._cov_estimator
    exog, width, factors, absorbed = model.exog.pandas, len(results.params), {}, np.empty((results.nobs, 0))
    if absorbing := isinstance(results, AbsorbingLSResults):
        factors = {name: levels.cat.codes for name, levels in model._absorb_inter.cat.items()}
        parts = [model._absorb_inter.cont, *(each.sparse for each in model._interaction_list)]
        absorbed = np.hstack([absorbed, *(arrays.dense(part, "absorb") for part in parts if part.shape[1])])
    if width < exog.shape[1]:  # it dropped some, which go last
        exog = exog[[*results.params.index, *exog.columns.difference(results.params.index, sort=False)]]
    data = _data(model, exog, factors, ~np.asarray(model._drop_locs))
    if count := absorbed.shape[1]:
        names = [*data.names, *(f"absorbed_{column}" for column in range(count))]
        data = replace(data, X=np.hstack([data.X, absorbed]), names=names)
    untested = next((j for j in range(width) if np.ptp(data.X[:, j]) == 0), None)
    constant = untested is not None if absorbing else bool(model.has_constant)
    effects = _effects_counted(data, beside_constant=constant)
    parameters = width + effects + count
    ways = _ways(estimator)
    nested = len(factors) == 1 and ways and all(is_nested(data.absorbed[0].codes, way) for way in ways)
    counted = parameters - effects if nested else parameters
    adjustment = Adjustment(counted) if results.debiased else Adjustment(0, numerator="n", clusters="none")
    covariance = _covariance(estimator, adjustment, results.debiased, len(data.y) - parameters)
    solved, by_default = (estimator.x, estimator.y), absorbing and not model._absorb_args[-1]
    return _Reading(data, width, constant, untested, parameters, covariance, solved, by_default, absorbing)


def _ways(estimator: Any) -> tuple[Codes, ...]:
    clusters = getattr(estimator, "_clusters", None)
    return () if clusters is None else tuple(map(codes_of, np.reshape(clusters, (len(clusters), -1)).T))


def _covariance(estimator: Any, adjustment: Adjustment, debiased: bool, df: int) -> Covariance | str:
    """Its tests are on the residual df even with clusters, or else are z tests."""
    name = type(estimator).__name__
    covariance = partial(Covariance, use_t=bool(debiased), corrected=True, adjustment=adjustment, df=df)
    if name == "KernelCovariance" and estimator._kernel in _BARTLETT:
        return covariance("HAC", lags=int(estimator._bandwidth))
    kinds: dict[str, Covariance | str] = {
        "HomoskedasticCovariance": covariance("classical", corrected=False),
        "HeteroskedasticCovariance": covariance("HC1"),
        "ClusteredCovariance": covariance("cluster", groups=_ways(estimator)),
        "DriscollKraay": "Driscoll and Kraay's",
        "ACCovariance": "robust to autocorrelation within entities",
        "KernelCovariance": "HAC with a kernel other than Bartlett's",
    }
    return kinds.get(name, name)


def _common_claims(results: Any, reading: _Reading) -> Iterator[Claim]:
    rows = range(reading.width)
    if rows:
        for statistic, attribute in _ARRAYS.items():
            yield from per_term(statistic, getattr(results, attribute).to_numpy(), rows)
        for statistic, limits in zip(("conf_low", "conf_high"), results.conf_int().to_numpy().T, strict=True):
            yield from per_term(statistic, limits, rows)
        errors = np.sqrt(np.diag(results.cov))
        if not np.array_equal(errors, results.std_errors, equal_nan=True):  # those were cached earlier
            yield from per_term("std_error", errors, rows)
    yield Claim("n", [float(results.nobs)])
    yield Claim("residual_ss", [float(results.resid_ss)])
    yield defined("df_residual", results.df_resid, reading.df)
    yield defined(COUNT, results.df_model, reading.parameters, "parameters")
    tested = [column for column in rows if column != reading.untested]
    wald = results.f_statistic_robust if isinstance(results, PanelResults) and rows else results.f_statistic
    if tested:
        yield from _wald_claims(wald, tested, reading)


def _wald_claims(test: Any, tested: list[int], reading: _Reading) -> Iterator[Claim]:
    """F if it is debiased, and else chi-squared."""
    count, as_f = len(tested), test.df_denom is not None

    def f(refit: Refit) -> float:
        statistics = refit.statistics
        usual = [column for column in statistics.estimable if column != statistics.intercept_column]
        if tested == usual and count == statistics.df_model:
            return statistics.f_statistic
        return Hypothesis.zero(statistics, tested).test().f_statistic

    yield Claim("f_statistic", [float(test.stat)], definition=lambda refit: f(refit) * (1 if as_f else count))
    df = reading.df if as_f else math.inf
    yield Claim("f_p_value", [float(test.pval)], definition=lambda refit: tails.f_upper(f(refit), count, df))
    if not math.isnan(test.stat):
        yield from _df_claims("f", test, count, reading.df)


def _singular_wald(case: Case) -> list[Finding]:
    """The reconciler sees this for the usual F test, but not for one that includes part of a constant."""
    places = [k for k in case.wrong_among(F_TEST) if k in case.open and math.isnan(case.checks[k].recomputed)]
    if not places:
        return []
    message = "The covariance of the coefficients under the F test is singular, so any F claimed is noise."
    if case.statistics.intercept and case.statistics.intercept_column is None:
        message += " They add up to a constant, as a full set of dummies does: put 1 in the formula."
    return case.error("degenerate-covariance", message, places)


def _discarded_directions(reading: _Reading, case: Case) -> list[Finding]:
    """Its lstsq has a cut-off. That is the cause if the same call loses rank, and gives its estimates."""
    X, y = reading.solved
    if not (reading.by_lstsq and case.wrong_among(("estimate",))):
        return []
    claimed = np.array([value for value, _ in case.claimed.per_term("estimate").values()])
    cut_off = max(X.shape) * EPSILON
    for driver in ("gelsy", "gelsd"):  # for panels, and for AbsorbingLS
        estimates, _, rank, _ = scipy.linalg.lstsq(X, y[:, 0], cond=cut_off, lapack_driver=driver)
        lost = sum(column < reading.width for column in case.statistics.estimable) - rank
        if lost > 0 and np.allclose(estimates, claimed, rtol=1e-4, atol=1e-12 * np.abs(claimed).max()):
            cause, remedy = faults.scaling_fault(case)
            message = (
                f"linearmodels' lstsq discarded {lost} {plural('direction', lost)} of the design because "
                f"{cause}. {faults.plainest_correction(case, case.open)}{remedy}"
            )
            return case.error("ill-conditioned", message, case.open)
    return []


def _df_claims(name: str, test: Any, top: int, bottom: int) -> Iterator[Claim]:
    yield defined(COUNT, test.df, top, f"{name}_df")
    if test.df_denom is not None:
        yield defined(COUNT, test.df_denom, bottom, f"{name}_df_residual")


def _classical_test(name: str, test: Any, gain: float, df: int, reading: _Reading) -> Iterator[Claim]:
    residual_ss = reading.shown.statistics.residual_ss
    if df > 0 and reading.df > 0 and residual_ss > 0:
        f = max(gain, 0.0) / df / (residual_ss / reading.df)
        yield defined(SCORE, test.stat, f, name)
        yield defined(CHANCE, test.pval, tails.f_upper(f, df, reading.df), f"{name}_p_value")
        yield from _df_claims(name, test, df, reading.df)


def _cross_section_claims(results: Any, reading: _Reading) -> Iterator[Claim]:
    statistics, n = reading.shown.statistics, len(reading.data.y)
    yield defined("r_squared", results.rsquared, statistics.r_squared)
    penalty = (n - statistics.intercept) / reading.df if reading.df > 0 else math.nan
    yield defined("adj_r_squared", results.rsquared_adj, 1 - (1 - statistics.r_squared) * penalty)
    if isinstance(results, AbsorbingLSResults):
        judged = reading.judged.statistics
        total = judged.without([j for j in range(reading.width) if j != reading.untested]).residual_ss
        within = 1 - judged.residual_ss / total if total else math.nan
        yield defined("r_squared", results.absorbed_rsquared, within, "absorbed_r_squared")
        yield defined(COUNT, results.df_absorbed, reading.parameters - reading.width, "absorbed_parameters")


def _panel_claims(results: Any, reading: _Reading) -> Iterator[Claim]:
    data, shown, judged = reading.data, reading.shown.statistics, reading.judged.statistics
    yield Claim("within_r_squared" if data.absorbed else "r_squared", [float(results.rsquared)])
    yield Claim("log_likelihood", [float(results.loglik)])
    gain = judged.within_r_squared * judged.within_ss
    yield from _classical_test(
        "classical_f", results.f_statistic, gain, reading.width - reading.has_constant, reading
    )
    if data.absorbed and shown.rows:
        yield defined("r_squared", results.rsquared_inclusive, shown.r_squared)
        gain = panels.effects_test(shown, shown.rows).sum_of_squares
        yield from _classical_test(
            "pooled_f", results.f_pooled, gain, nominal_effects(data.absorbed) - 1, reading
        )
    entities, periods = map(codes_of, results.model.dependent.index.codes)
    for name, right in _r_squareds(reading, entities).items():
        yield defined("r_squared", getattr(results, f"rsquared_{name}"), right, f"r_squared_{name}")
    for name, codes, claimed in (
        ("entity", entities, results.entity_info),
        ("period", periods, results.time_info),
    ):
        sizes = np.bincount(codes)
        yield defined(COUNT, claimed["total"], len(sizes), f"{name}_count")
        for measure in ("min", "mean", "max"):
            yield defined(AMOUNT, claimed[measure], getattr(sizes, measure)(), f"{name}_{measure}_rows")


def _r_squareds(reading: _Reading, entities: Codes) -> dict[str, float]:
    """What Xb explains with no effects: of the rows, of the entities' means, and of the rest."""
    data = reading.data
    weights = np.ones(len(data.y)) if data.weights is None else data.weights
    totals = np.bincount(entities, weights).astype(float)
    y, e = data.y, data.y - data.X @ np.nan_to_num(reading.judged.statistics.estimate)
    y_means, e_means = (np.bincount(entities, weights * values) / totals for values in (y, e))
    shares = np.ones(len(totals)) if data.weights is None else totals

    def explained(y: Floats, e: Floats, weights: Floats, size: Floats, *, centred: bool) -> float:
        total = weights @ (y - np.average(y, weights=weights) if centred else y) ** 2
        if total <= (max(len(y), 100) * EPSILON) ** 2 * (weights @ size**2):  # it is only rounding
            return math.nan
        return 0.0 if reading.has_constant and reading.width == 1 else float(1 - weights @ e**2 / total)

    return {
        "overall": explained(y, e, weights, y, centred=reading.has_constant),
        "between": explained(y_means, e_means, shares, y_means, centred=reading.has_constant),
        "within": explained(y - y_means[entities], e - e_means[entities], weights, y, centred=False),
    }
