"""scikit-learn's ``LinearRegression``, alone or at the end of a Pipeline.

It claims only its coefficients and its rank. A fault of its solver is confirmed by running that solver again.
"""

import math
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import Pipeline

from lmcheck.claims.claim import Claim, Unread
from lmcheck.claims.claimed import Approximation, Case, Claimed
from lmcheck.claims.refit import Refit
from lmcheck.core.design import INTERCEPT, Design, Floats
from lmcheck.core.findings import Code, Finding
from lmcheck.core.text import capitalised, counted, listing, number, quoted
from lmcheck.core.warning_filters import quietly
from lmcheck.errors import InputError, UnsupportedModelError
from lmcheck.exact.rows import as_floats
from lmcheck.manual import Statistics, floors
from lmcheck.manual.dependencies import shortest_estimate
from lmcheck.sources.any_library import arrays, faults, remarks
from lmcheck.sources.any_library.claims import per_term
from lmcheck.sources.any_library.data import FittedData
from lmcheck.sources.any_library.description import describe
from lmcheck.sources.libraries import ACCEPTED, FittedTo

SOURCE = "scikit-learn"
_DEFAULT_TOL = 1e-6
_LSQR_RTOL = 1e-3  # its tol bounds the gradient, and the estimates are off by that times their conditioning
_ADVICE = (
    "Check that X, y and weights are those that it was fitted to, row for row, and that its coefficients "
    "have not been changed since."
)
# What other estimators do, by how their names start.
_OTHERS = {
    ("Ridge", "Lasso", "ElasticNet", "MultiTask", "BayesianRidge", "ARD", "KernelRidge"): (
        "penalises its coefficients"
    ),
    ("Logistic", "Poisson", "Gamma", "Tweedie"): "is a generalised linear model",
    ("Huber", "Quantile", "TheilSen", "RANSAC"): "does not minimise the squared errors of all the rows",
}
_HOLDERS = ("best_estimator_", "regressor_", "estimator_", "estimators_")


def lacks_data(model: Any) -> bool:
    return True


def read(model: Any, given: FittedTo) -> Iterator[Claimed]:
    *steps, estimator = _steps(model)
    _require_least_squares(estimator, steps)
    X, y = arrays.required(given, "A LinearRegression")
    features = _features(model, X)
    matrix, responses = arrays.dense(features, "X"), arrays.dense(y, "y")
    coefficients = np.atleast_2d(estimator.coef_)
    if (responses.shape[1], matrix.shape[1]) != coefficients.shape:
        raise InputError(
            f"The model has {counted(coefficients.shape[1], 'predictor')} and "
            f"{counted(len(coefficients), 'response')}, but X has {counted(matrix.shape[1], 'column')} and y "
            f"{responses.shape[1]:,}. Give the data that it was fitted to."
        )
    design, names = _with_ones(matrix, estimator), _names(model, X, matrix.shape[1])
    weights, labels = _weights(given.get("weights"), len(matrix)), arrays.labels_of(len(matrix), X, y)
    for column, name in enumerate(arrays.names_of(y, len(coefficients), "y")):
        data = FittedData(design, responses[:, column].copy(), weights, names, name, labels)
        source = SOURCE if len(coefficients) == 1 else f"{SOURCE} for `{name}`"
        response = _Response(model, estimator, features, responses, column, data)
        statistics = data.statistics(intercept=True if estimator.fit_intercept else None)
        if steps and not _is_near(response, statistics) and (step := _unrepeatable_step(model, X, y)):
            yield _without_data(source, step)
        else:
            yield _claimed(source, response, statistics)


@dataclass(frozen=True, eq=False)
class _Response:
    """One of the responses of a fit."""

    model: Any
    estimator: Any
    features: Any  # as the estimator was given them
    responses: Floats
    column: int
    data: FittedData

    def estimates(self, estimator: Any) -> Floats:
        slopes = np.atleast_2d(estimator.coef_).astype(float)
        intercepts = np.broadcast_to(estimator.intercept_, len(slopes))
        return np.append([intercepts[self.column]] if estimator.fit_intercept else [], slopes[self.column])

    @property
    def is_single(self) -> bool:
        return bool(np.asarray(self.estimator.coef_).dtype == np.float32)

    @cached_property
    def is_sparse(self) -> bool:
        """Whether its last fit was to sparse input, which leaves any earlier ``rank_`` as it was."""
        if not hasattr(self.estimator, "rank_"):
            return True
        was_fitted_dense = self._has_their_singular_values()
        if was_fitted_dense and not issparse(self.features):
            return False
        claimed = self.estimates(self.estimator)
        by_sparse, by_dense = (
            np.abs(self.estimates(self._refitted(sparse=each)) - claimed).max() for each in (True, False)
        )
        if max(by_sparse, by_dense) <= 1e-9 * np.abs(claimed).max():  # either gives its estimates
            return not was_fitted_dense
        return bool(by_sparse < by_dense)

    def _has_their_singular_values(self) -> bool:
        """Whether ``singular_`` is of these data: its squares add up to their sum of squares."""
        values, intercept = self.estimator.singular_.astype(float), int(self.estimator.fit_intercept)
        X, weights = self.data.X[:, intercept:], self.data.weights
        weights = np.ones(len(X)) if weights is None else weights
        with quietly():
            means = weights @ X / weights.sum() if intercept else np.zeros(X.shape[1])
            centred = X - means
            total = np.einsum("ij,ij,i->", centred, centred, weights)
            rounding = (
                (100 * np.finfo("f4" if self.is_single else "f8").eps) ** 2 * weights.sum() * means @ means
            )
            return len(values) == min(X.shape) and not abs(values @ values - total) > 1e-4 * total + rounding

    @cached_property
    def again(self) -> Any:
        """The same estimator, fitted anew to the data that the caller gave."""
        return self._refitted(sparse=self.is_sparse)

    def _refitted(self, *, sparse: bool) -> Any:
        X = self.features
        if not (sparse and issparse(X)):
            X = csr_array(arrays.dense(X, "X")) if sparse else arrays.dense(X, "X")
        with quietly():
            twin = clone(self.estimator).set_params(copy_X=True, n_jobs=None)
            return twin.fit(X.astype("f4" if self.is_single else "f8"), self.responses, self.data.weights)


def _claimed(source: str, response: _Response, statistics: Statistics) -> Claimed:
    data, estimator = response.data, response.estimator
    approximation = None
    if response.is_single or (response.is_sparse and getattr(estimator, "tol", 0) <= _DEFAULT_TOL):
        rtol = _LSQR_RTOL if response.is_sparse else faults.APPROXIMATE_RTOL
        approximation = Approximation(rtol, partial(_approximate, response))
    return Claimed(
        source,
        data.names,
        list(_claims(response, statistics)),
        refit=Refit(statistics, data.names, partial(_describe, response, statistics)),
        causes=[_shared_effects],
        last_resorts=[partial(_solver, response), partial(_overwritten, response)],
        remarks=[remarks.centred_without_intercept],
        approximation=approximation,
        advice=_ADVICE,
    )


def _is_near(response: _Response, statistics: Statistics) -> bool:
    """Whether the estimates are so plainly right that no step need be fitted again."""
    claimed, right = response.estimates(response.estimator), _solution(response.estimator, statistics)
    return bool(np.allclose(claimed, right, rtol=1e-7, atol=1e-14 * np.abs(claimed).max()))


def _unrepeatable_step(pipeline: Any, X: Any, y: Any) -> str | None:
    """The first step whose ``fit_transform`` gives other columns than its ``transform``, tried on a copy."""
    X = _inputs(pipeline, X)
    for step in _transformers(pipeline):
        try:
            with quietly():
                twin = deepcopy(step)
                fitting = twin.fit_transform(deepcopy(X), y) if hasattr(twin, "fit_transform") else None
                if fitting is not None and _differ(fitting, twin.transform(deepcopy(X))):
                    return type(step).__name__
                X = step.transform(deepcopy(X))
        except Exception:  # a step may be the caller's own code, or need more than X and y to be fitted
            return None
    return None


def _differ(first: Any, second: Any) -> bool:
    """By more than rounding."""
    first, second = (each.toarray() if issparse(each) else np.asarray(each) for each in (first, second))
    if first.shape != second.shape or first.dtype.kind != "f" or second.dtype.kind != "f":
        return not pd.DataFrame(first).equals(pd.DataFrame(second))
    rounding = np.finfo(first.dtype).eps ** 0.6 * np.nanmax(np.abs(first), axis=0)
    return bool((np.abs(first - second) > rounding).any())


def _without_data(source: str, step: str) -> Claimed:
    reason = (
        f"The Pipeline's {step} transforms the data in one way while fitting and in another afterwards, so "
        "the columns that were fitted are lost. Pass its last step, with the X that the others' "
        "fit_transform gave it."
    )
    return Claimed(source, [], [], unread=[Unread("estimate", reason)])


def _claims(response: _Response, statistics: Statistics) -> Iterator[Claim]:
    estimator, data = response.estimator, response.data
    estimates = response.estimates(estimator)
    rounding = 100 * np.finfo("f4" if response.is_single else "f8").eps
    # A column that does not vary, such as the first of PolynomialFeatures, is given 0, which claims nothing.
    idle = statistics.aliased & (np.abs(estimates) <= rounding * np.abs(estimates).max())
    used = slice(None) if data.weights is None else data.weights > 0
    rows = [j for j in range(len(estimates)) if not (idle[j] and np.ptp(data.X[used, j]) == 0)]
    sizes = _sizes_if_exact(statistics)
    reach = sizes * (max(rounding, 10 * _DEFAULT_TOL) if response.is_sparse else rounding)
    slack = np.where(np.abs(statistics.estimate) < np.maximum(reach, 1e-7 * sizes), reach, 0.0)
    shared = statistics.aliased[rows].any()
    for claim in per_term("estimate", estimates[rows], rows, slack[rows]):
        yield (
            claim._replace(definition=lambda refit: _solution(estimator, refit.statistics))
            if shared
            else claim
        )
    if not response.is_sparse:
        yield Claim("rank", [float(estimator.rank_ + bool(estimator.fit_intercept))])


def _solution(estimator: Any, statistics: Statistics) -> Floats:
    """Where columns determine one another, both of its solvers seek the shortest slopes."""
    return shortest_estimate(statistics, slice(int(estimator.fit_intercept), None))


def _sizes_if_exact(statistics: Statistics) -> Floats:
    """With no noise, a coefficient of 0 has no error to be judged by: only the size that it could have."""
    total = statistics.under(intercept=True).total_ss
    exact = statistics.residual_ss <= 1e-12 * total or not total
    sizes = np.nan_to_num(statistics.unit_error * statistics.response_length)
    return sizes if exact else np.zeros_like(sizes)


def _shared_effects(case: Case) -> list[Finding]:
    if any(check.statistic == "rank" and check.claimed > check.recomputed for check in case.checks):
        return faults.kept_dependence(case)
    claimed = case.claimed.per_term("estimate")
    if case.wrong or not case.statistics.aliased[list(claimed)].any():
        return []
    message = (
        "scikit-learn shares an effect out among the columns that determine one another. Its fit is right, "
        'but those coefficients mean nothing one by one. For dummies, use OneHotEncoder(drop="first").'
    )
    return [Finding("aliased", "note", message)]


class _Fault(NamedTuple):
    code: Code
    cause: str
    remedy: str


def _approximate(response: _Response, case: Case) -> str | None:
    fault = _fault(response, case)
    return None if fault is None else fault.cause


def _solver(response: _Response, case: Case) -> list[Finding]:
    if (found := _fault(response, case)) is None:
        return []
    code, cause, remedy = found
    return case.error(code, f"{cause} {faults.plainest_correction(case, case.open)}{remedy}", case.open)


def _fault(response: _Response, case: Case) -> _Fault | None:
    """What the solver does to these data, if that is what was claimed."""
    statistics, again = case.statistics, response.again
    claimed, repeated = response.estimates(response.estimator), response.estimates(again)
    if not response.is_sparse and again.rank_ != response.estimator.rank_:
        return None
    right = _solution(again, statistics)
    scales = np.fmax(np.abs(right), floors.standard_error(statistics)) + _sizes_if_exact(statistics)
    gap = np.max(np.abs(claimed - repeated) / scales, where=~statistics.aliased, initial=0.0)
    miss = np.max(np.abs(repeated - right) / scales, where=scales > 0, initial=0.0)
    if not response.is_sparse and again.rank_ + bool(again.fit_intercept) < statistics.rank:
        reach = 1e-2 if response.is_single else case.rtol
        return _cut_off(case, again, response.is_single) if gap <= reach else None
    if not gap <= 5 * miss:  # rounding differs with the layout of X, so it is repeated only in size
        return None
    if response.is_sparse:
        return _stopped_short(case, again, response.is_single)
    if response.is_single:
        cause = "The fit ran in float32, which holds about 7 digits."
        return _Fault("low-precision", cause, "Convert X with astype('float64') before fitting.")
    cause, remedy = faults.scaling_fault(case)
    return _Fault("ill-conditioned", f"scikit-learn lost digits because {cause}.", remedy)


def _unlike_units(case: Case, estimator: Any) -> tuple[float, str]:
    """The widest spread of a column over the narrowest, and that as a clause."""
    statistics, names = case.statistics, case.refit.names
    spreads = np.sqrt(statistics.column_ss) if estimator.fit_intercept else statistics.column_length
    spreads = np.where(spreads > 0, spreads, np.nan)
    widest, narrowest = int(np.nanargmax(spreads)), int(np.nanargmin(spreads))
    ratio = float(spreads[widest] / spreads[narrowest])
    return ratio, f"`{names[widest]}` varies {number(ratio, 2)} times as widely as `{names[narrowest]}`"


def _stopped_short(case: Case, estimator: Any, single: bool) -> _Fault:
    tol, (ratio, units) = getattr(estimator, "tol", _DEFAULT_TOL), _unlike_units(case, estimator)
    cause = f"On sparse input scikit-learn iterates, and it stopped short of the solution (tol={tol:g})"
    if ratio > 1e3:
        return _Fault(
            "ill-conditioned", f"{cause}, as {units}.", "Put a MaxAbsScaler before it in a Pipeline."
        )
    return _Fault(
        "low-precision",
        f"{cause}.",
        f"Pass tol=1e-12{' in float64' if single else ''}, or fit X.toarray().",
    )


def _cut_off(case: Case, estimator: Any, single: bool) -> _Fault:
    rank = case.statistics.rank - bool(estimator.fit_intercept)
    least = float(estimator.singular_[rank - 1] / estimator.singular_[0])
    ratio, units = _unlike_units(case, estimator)
    by_units = ratio * least > 1e-4  # with like units, none would be near the cut-off
    remedies = ["put a StandardScaler before it in a Pipeline" if by_units else "centre the variables"]
    if least > 1e-14 and hasattr(estimator, "tol"):
        remedies.append(
            f"pass tol={10.0 ** math.floor(math.log10(least) - 1):g}{' in float64' if single else ''}"
        )
    cause = (
        f"scikit-learn discarded {counted(rank - estimator.rank_, 'direction')} of the design, as it does "
        f"any below its cut-off. {units if by_units else 'Some columns are nearly collinear'}, so the least "
        f"singular value is {number(least, 2)} of the greatest."
    )
    remedy = listing([*remedies, "fit with lmcheck.lm"], last="or")
    return _Fault("ill-conditioned", cause, f"{capitalised(remedy)}.")


def _overwritten(response: _Response, case: Case) -> list[Finding]:
    data = response.data
    if response.estimator.copy_X or issparse(response.features) or not response.estimator.fit_intercept:
        return []
    X, roots = data.X[:, 1:], np.ones(len(data.y)) if data.weights is None else np.sqrt(data.weights)
    if not np.all(np.abs(roots @ X) <= 1e-5 * (roots @ np.abs(X))):
        return []
    message = (
        f"{case.correction()}X is centred, as a fit with copy_X=False leaves the array that it was given. "
        "Pass a copy of X that was made before the fit."
    )
    return case.error("unexplained", message, case.open)


def _steps(model: Any) -> list[Any]:
    return (
        [each for _, step in model.steps for each in _steps(step)] if isinstance(model, Pipeline) else [model]
    )


def _require_least_squares(estimator: Any, steps: list[Any]) -> None:
    name = type(estimator).__name__
    if what := next((what for starts, what in _OTHERS.items() if name.startswith(starts)), None):
        cause = f"{name} {what}, and lmcheck recomputes only least squares. Pass a LinearRegression."
    elif not isinstance(estimator, LinearRegression):
        held = next(
            (attribute for attribute in _HOLDERS if attribute in getattr(estimator, "__dict__", ())), None
        )
        advice = f"If its {held} has one, pass that, with the data that it was given." if held else ACCEPTED
        cause = f"{name} is not a LinearRegression, which is what lmcheck reads of scikit-learn. {advice}"
    elif type(estimator).fit is not LinearRegression.fit:
        cause = f"{name} has a fit() of its own, which may not be least squares. Pass a LinearRegression."
    elif estimator.positive:
        cause = "positive=True constrains the coefficients, so it is not plain least squares. Fit without it."
    elif not hasattr(estimator, "coef_"):
        cause = "This LinearRegression has not been fitted. Call its fit() first."
    elif any(hasattr(step, "fit_resample") for step in steps):
        cause = (
            "A step of this Pipeline resamples the rows. Pass its last step, with the rows that it was given."
        )
    else:
        return
    raise UnsupportedModelError(cause)


def _inputs(model: Any, X: Any) -> Any:
    """Of a frame, only the columns that the model was fitted to count."""
    first = [*_transformers(model), _steps(model)[-1]][0]
    names = getattr(first, "feature_names_in_", None)
    if names is not None and hasattr(X, "columns") and list(X.columns) != list(names):
        if absent := [name for name in names if name not in X.columns]:
            raise InputError(f"The model was fitted to {quoted(absent)}, which the data lack. Add them.")
        return X[list(names)]
    return X


def _features(model: Any, X: Any) -> Any:
    """What the last step is given."""
    X = _inputs(model, X)
    try:
        with quietly():
            for step in _transformers(model):
                X = step.transform(X.copy() if hasattr(X, "copy") else X)  # it may work in place
    except Exception as error:  # a step may be the caller's own code, and raise anything
        raise InputError(f"The Pipeline cannot transform these data: {error}") from error
    return X


def _transformers(model: Any) -> list[Any]:
    return [step for step in _steps(model)[:-1] if step not in (None, "passthrough")]


def _names(model: Any, X: Any, count: int) -> list[str]:
    estimator, steps = _steps(model)[-1], _transformers(model)
    names = getattr([*steps, estimator][0], "feature_names_in_", None)
    try:
        for step in steps:
            names = step.get_feature_names_out(names)
    except (AttributeError, ValueError):  # a step need not name what it makes
        names = getattr(estimator, "feature_names_in_", None)
    if names is None or len(names) != count:
        names = arrays.names_of(None if steps else X, count, "x")
    return ([INTERCEPT] if estimator.fit_intercept else []) + [str(name) for name in names]


def _with_ones(matrix: Floats, estimator: Any) -> Floats:
    """Always a copy, as the caller may edit X later."""
    return np.column_stack([np.ones((len(matrix), 1 if estimator.fit_intercept else 0)), matrix])


def _weights(given: Any, count: int) -> Floats | None:
    if given is None:
        return None
    return as_floats([given] * count if np.ndim(given) == 0 else given, "weights", dimensions=1).copy()


def _describe(response: _Response, statistics: Statistics) -> Design:
    design = describe(response.data, statistics)
    if not _transformers(response.model):
        return design
    return replace(design, encode=partial(_encode, response.model))


def _encode(pipeline: Any, new_data: Any) -> tuple[Floats, None]:
    if isinstance(new_data, Mapping):  # as a reference grid is, which has the last step's columns
        raise InputError(
            "A Pipeline takes a DataFrame or an array of its inputs. To set the columns of its last step, as "
            "marginal means do, pass that step, with X=pipeline[:-1].transform(X)."
        )
    features = arrays.dense(_features(pipeline, new_data), "new_data")
    return _with_ones(features, _steps(pipeline)[-1]), None
