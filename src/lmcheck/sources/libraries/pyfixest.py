"""pyfixest's ``feols``. A fit with effects keeps only demeaned columns, so the raw ones are built again."""

import copy
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyfixest
from pyfixest.estimation import FixestMulti
from pyfixest.estimation.api.utils import _ALL_SAMPLE
from pyfixest.estimation.formula.factor_interaction import factor_interaction
from pyfixest.estimation.formula.utils import log
from pyfixest.estimation.internals.demean_ import dispatch_demean
from pyfixest.estimation.models.feols_ import Feols

from lmcheck.claims.claim import AMOUNT, COUNT, TERM_TESTS, Claim, Conventions
from lmcheck.claims.claimed import Case, Claimed
from lmcheck.claims.refit import Refit
from lmcheck.core.design import CLASSICAL, Adjustment, Covariance, Design, Floats
from lmcheck.core.findings import Finding, note
from lmcheck.core.text import number, quoted
from lmcheck.core.warning_filters import quietly
from lmcheck.errors import InputError, UnsupportedModelError
from lmcheck.manual import Statistics
from lmcheck.manual.conditioning import EPSILON
from lmcheck.sources.any_library import faults, remarks
from lmcheck.sources.any_library.claims import centred_r_squared, defined, per_term, require_version
from lmcheck.sources.any_library.data import FittedData, absorbed_factor, codes_of, nominal_effects
from lmcheck.sources.any_library.demeaning import Demeaning, are_effects
from lmcheck.sources.any_library.description import describe
from lmcheck.sources.any_library.formulas import FittedFormula, read_formula
from lmcheck.sources.libraries import FittedTo, unknown_model

SOURCE = "pyfixest"
_DEFAULT_TOL = 1e-6
_COUNTED: dict[str, Any] = {"nonnested": "unnested", "full": "all", "none": "coefficients"}  # by k_fixef
_CLUSTERS: dict[str | None, Any] = {"min": "fewest", "conventional": "each", None: "none"}  # by G_df
_OTHERS = {
    "Feiv": "has instruments",
    "Quantreg": "is a quantile regression",
    "FeolsCompressed": "is of compressed data, and keeps no rows",
    "did2s": "has the errors of two-stage GMM",
}
_NOT_FORMED = {
    "CRV3": "jackknifed by cluster (CRV3)",
    "DK": "Driscoll and Kraay's",
    "NW": "Newey-West for a panel, with frequency weights, with G_adj=False or of times that were not kept",
}
_TIGHTEN = (
    "Pass demeaner=pf.LsmrDemeaner(fixef_atol=1e-12, fixef_btol=1e-12), or fit with lmcheck.lm, which needs "
    "no tolerance."
)
_PASS_FRAME = "Pass the data frame that feols was given, as X=."


def lacks_data(model: Any) -> bool:
    return not all(hasattr(fit, "_data") for fit in _fits(model))


def read(model: Any, given: FittedTo) -> Iterator[Claimed]:
    require_version(SOURCE, pyfixest.__version__, (0, 60))
    if given.get("y") is not None or given.get("weights") is not None:
        raise InputError("A fit of pyfixest knows its response and weights. Leave out y and weights.")
    for fit in (fits := _fits(model)):
        _require_least_squares(fit)
        with quietly():
            reading = _FeolsReading.of(fit, given.get("X"))
        yield _claimed(SOURCE if len(fits) == 1 else f"{SOURCE} for `{fit._model_name}`", reading)


def update(fit: Any, change: str, scope: Mapping[str, Any]) -> Any:
    """On the rows that the fit used, with its options."""
    if not hasattr(fit, "_data"):
        raise InputError("This fit has not kept its data, so it cannot take another formula. Fit it anew.")
    change, bar, effects = change.partition("|")
    effects = effects if bar else fit._fixef
    formula = _FeolsReading.of(fit, None).formula()
    text = formula.changed(change, fit._depvar, intercept=formula.has_intercept or bool(effects))
    kept = ("weights_type", "collin_tol", "solver", "demeaner", "drop_intercept")
    kind, keywords = fit._vcov_type_detail or None, ("lag", "time_id", "panel_id")
    try:
        with quietly():
            return pyfixest.feols(
                f"{text} | {effects}" if effects else text,
                fit._data,
                vcov={kind: "+".join(fit._clustervar)} if fit._is_clustered else kind,
                vcov_kwargs={key: value for key in keywords if (value := vars(fit).get(f"_{key}"))} or None,
                weights=fit._weights_name,
                ssc=fit._ssc_dict,
                fixef_rm="singleton" if fit._drop_singletons else "none",
                context={**scope, **fit._context},
                **{name: getattr(fit, f"_{name}") for name in kept},
            )
    except Exception as error:  # the formula is the caller's own code, and may raise anything
        raise InputError(f"pyfixest cannot fit `{text}`: {error}") from error


def _fits(model: Any) -> list[Any]:
    return list(model.to_list()) if isinstance(model, FixestMulti) else [model]


def _require_least_squares(fit: Any) -> None:
    if not isinstance(fit, Feols):
        raise unknown_model(fit)
    if type(fit) is not Feols or fit._method in _OTHERS:
        what = _OTHERS.get(type(fit).__name__) or _OTHERS.get(fit._method, "is a generalised linear model")
        raise UnsupportedModelError(
            f"This fit {what}, and lmcheck recomputes only least squares. Pass a plain fit of feols."
        )


@dataclass(frozen=True, eq=False)
class _FeolsReading:
    fit: Any
    data: FittedData
    frame: Any  # the rows of ``data``, with all their columns; None if they were not kept
    order: Any  # of those rows among the fit's

    @classmethod
    def of(cls, fit: Any, given: Any) -> "_FeolsReading":
        frame = vars(fit).get("_data") if given is None else _whole_frame(fit, given)
        dropped, count = sorted(fit._na_index), fit._N_rows
        labels = np.delete(np.arange(count + len(dropped)), dropped)
        spec, no_intercept = _right_side(fit), fit._has_fixef or fit._drop_intercept
        names = [str(name) for name in spec.column_names if not (no_intercept and name == "Intercept")]
        X, y = _raw(fit, names, frame, None if given is None else labels)
        frame = frame if given is None or frame is None else frame.iloc[labels]
        in_time = fit._vcov_type_detail == "NW" and fit._panel_id is None and frame is not None
        order = np.argsort(frame[fit._time_id].to_numpy(), kind="stable") if in_time else slice(None)
        # pyfixest does not record which of the rows that it dropped were singletons.
        missing = [] if in_time or (fit._has_fixef and fit._drop_singletons) else dropped
        data = FittedData(
            X[order],
            y[order, 0],
            fit._weights_df.to_numpy(float)[order, 0] if fit._has_weights else None,
            names,
            str(fit._depvar),
            labels[order],
            missing,
            len(dropped) - len(missing),
            tuple(
                absorbed_factor(name, fit._fe[_column_of(name)].to_numpy()[order]) for name in _factors(fit)
            ),
        )
        reading = cls(fit, data, None if frame is None else frame.iloc[order], order)
        if given is None and dropped and fit._has_fixef and not set(names) <= set(frame.columns):
            reading.require_rowwise()
        return reading

    def demeaned(self) -> Floats:
        """Its own, or for a lean fit those that its demeaner gives again."""
        fit, data = self.fit, self.data
        if hasattr(fit, "_Xd"):
            return np.asarray(np.column_stack([fit._Xd, fit._Yd])[self.order])
        weights = np.ones(len(data.y)) if data.weights is None else data.weights
        levels, values = fit._fe.to_numpy()[self.order], np.column_stack([data.X, data.y])
        with quietly():
            return np.asarray(
                dispatch_demean(x=values, flist=levels, weights=weights, demeaner=fit._demeaner)[0]
            )

    def require_rowwise(self) -> None:
        if not are_effects(self.data.X - self.demeaned()[:, :-1], self.data.X, self.data):
            raise UnsupportedModelError(
                "This formula takes something from rows that pyfixest has since dropped, as x / x.std() and "
                f"x.shift(1) do, so its columns cannot be built again. {_PASS_FRAME}"
            )

    def formula(self) -> FittedFormula:
        fit = self.fit
        formula = read_formula(fit._fml, _right_side(fit), self.data.names, self.frame, [], _context(fit))
        assert formula is not None
        return formula

    def design(self, statistics: Statistics) -> Design:
        return describe(self.data, statistics, None if self.frame is None else self.formula())

    @property
    def omitted(self) -> list[int]:
        return [column for column, name in enumerate(self.data.names) if name not in self.fit._coefnames]

    @property
    def observations(self) -> float | None:
        """The sum of the weights, if they are frequencies."""
        weights = self.data.weights
        return math.fsum(weights) if weights is not None and self.fit._weights_type == "fweights" else None


def _whole_frame(fit: Any, given: Any) -> Any:
    frame = given.to_pandas() if hasattr(given, "to_pandas") else given
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"X is a {type(given).__name__}. {_PASS_FRAME}")
    split, value = fit._sample_split_var, fit._sample_split_value
    needed = [split, *(fit._clustervar or ()), vars(fit).get("_time_id")]
    if absent := [name for name in needed if name is not None and name not in frame]:
        raise InputError(f"X lacks {quoted(absent)}. {_PASS_FRAME}")
    if split is not None:
        frame = frame[frame[split].notna() if value is _ALL_SAMPLE else frame[split] == value]
    if len(frame) != (count := fit._N_rows + len(fit._na_index)):
        raise InputError(
            f"X has {len(frame):,} rows for this model, which was given {count:,}. {_PASS_FRAME}"
        )
    return frame


def _context(fit: Any) -> dict[str, Any]:
    return {"log": log, "i": factor_interaction, **fit._context}


def _right_side(fit: Any) -> Any:
    """As formulaic records it. ``i()`` stores its levels less the reference, which it then cannot find."""

    def with_every_level(state: Any) -> Any:
        is_of_i = isinstance(state, dict) and {"categories", "levels"} <= state.keys()
        return {**state, "levels": state["categories"]} if is_of_i else state

    spec = fit._model_spec.second_stage.rhs
    states = {
        code: (kind, {key: with_every_level(value) for key, value in state.items()})
        for code, (kind, state) in spec.encoder_state.items()
    }
    return spec.update(encoder_state=states)


def _raw(fit: Any, names: list[str], frame: Any, used: Any) -> tuple[Floats, Floats]:
    """X and y. ``used`` are the fit's rows, if the frame is the caller's and has others too."""
    left, right = fit._model_spec.second_stage.lhs, _right_side(fit)
    if used is not None:
        X, y = _columns(fit, right, names, frame), _columns(fit, left, [fit._depvar], frame)
        return X[used], y[used]
    if not fit._has_fixef and hasattr(fit, "_Xd"):  # nothing was taken from these
        return fit._Xd.to_numpy(float), fit._Yd.to_numpy(float)
    if frame is None:
        raise UnsupportedModelError(f"This fit is lean, or was told not to store its data. {_PASS_FRAME}")
    return _columns(fit, right, names, frame), fit._Y_untransformed.to_numpy(float)


def _columns(fit: Any, spec: Any, names: list[str], frame: Any) -> Floats:
    """For every row of the frame, with NaN where a value is missing."""
    if all(name in frame and frame[name].dtype.kind in "iuf" for name in names):
        return np.asarray(frame[names].to_numpy(float, na_value=np.nan))
    try:
        matrix = spec.get_model_matrix(
            frame.reset_index(drop=True), context=_context(fit), na_action="ignore"
        )
    except Exception as error:  # the formula is the caller's own code, and may raise anything
        raise InputError(f"The data do not give the columns of `{fit._fml}`: {error}") from error
    return np.asarray(matrix[names].to_numpy(float))


def _factors(fit: Any) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in fit._fixef.split("+"))) if fit._has_fixef else []


def _column_of(factor: str) -> str:
    """Its name in the fit's frame of effects."""
    return f"__fixed_effect__({factor.replace('^', '_')})"


def _covariance(reading: _FeolsReading) -> Covariance | str:
    """As ``ssc`` has it with k_adj=True; or the name of one that lmcheck cannot form."""
    fit, total = reading.fit, reading.observations
    kind, ssc = fit._vcov_type_detail, fit._ssc_dict
    if total is not None and total % 1:
        return "those of frequency weights that are not whole numbers"
    clusters = _CLUSTERS[ssc["G_df"] if ssc["G_adj"] else None]
    observations = None if total is None else int(total)
    adjustment = Adjustment(
        _COUNTED[ssc["k_fixef"]], nominal=True, clusters=clusters, observations=observations
    )
    if kind in ("iid", ""):  # a fit with no coefficients names none
        return Covariance("classical", adjustment=adjustment)
    if kind in ("hetero", "HC1", "HC2", "HC3"):
        return Covariance("HC1" if kind == "hetero" else kind, corrected=True, adjustment=adjustment)
    if kind == "CRV1":
        labels = fit._cluster_df.iloc[reading.order] if hasattr(fit, "_cluster_df") else reading.frame
        groups = tuple(codes_of(labels[name]) for name in fit._clustervar)
        return Covariance("cluster", groups=groups, corrected=True, adjustment=adjustment)
    if kind == "NW" and not isinstance(reading.order, slice) and total is None and ssc["G_adj"]:
        periods = len(reading.order)  # (n - 1) / (n - k) times T / (T - 1), and T is n
        return Covariance("HAC", lags=fit._lag, corrected=True, adjustment=adjustment, df=periods - 1)
    return _NOT_FORMED.get(kind, str(kind))


def _without_k_adj(statistics: Statistics) -> Statistics:
    """The variance is then over n - 1, and robust errors have no factor for k. The tests keep their df."""
    own = statistics.covariance
    parameters = 1 if own.kind in ("classical", "cluster", "HAC") else 0
    adjustment = own.adjustment._replace(parameters=parameters)
    return statistics.under(covariance=replace(own, adjustment=adjustment, df=statistics.df_inference))


def _claimed(source: str, reading: _FeolsReading) -> Claimed:
    fit, data, covariance = reading.fit, reading.data, _covariance(reading)
    unknown = covariance if isinstance(covariance, str) else None
    statistics = data.statistics(
        None, CLASSICAL if isinstance(covariance, str) else covariance, reading.omitted
    )
    if not (unknown or fit._ssc_dict["k_adj"]):
        statistics = _without_k_adj(statistics)
    with quietly():
        claims = [*_term_claims(reading), *_model_claims(reading)]
    opening = f"pyfixest stopped demeaning early, at a tolerance of {fit._fixef_tol:g}"
    demeaning = Demeaning(data, reading.demeaned, opening, _TIGHTEN)
    return Claimed(
        source,
        data.names,
        claims,
        conventions=Conventions(() if unknown else (statistics.covariance,), unknown),
        refit=Refit(statistics, data.names, partial(reading.design, statistics)),
        last_resorts=[
            partial(_dropped_wrongly, reading),
            faults.kept_dependence,
            partial(_misplaced_nesting, reading),
            demeaning.stopped_early,
            partial(faults.normal_equations, any_units=True),
        ],
        remarks=[
            remarks.centred_without_intercept,
            partial(remarks.overcounted_effects, data=data),
            partial(remarks.kept_singletons, data=data),
            *([remarks.usual_errors] if statistics.covariance.kind in ("HC2", "HC3") else []),
            _vanishing_p_values,
        ],
        approximation=demeaning.approximation if fit._fixef_tol <= _DEFAULT_TOL else None,
    )


def _term_claims(reading: _FeolsReading) -> Iterator[Claim]:
    fit, omitted = reading.fit, reading.omitted
    rows = [column for column in range(len(reading.data.names)) if column not in omitted]
    yield from per_term("estimate", np.full(len(omitted), np.nan), omitted)
    if not rows:
        return
    shown = copy.copy(fit)
    shown.get_inference()  # as every table of pyfixest does, at 95%
    yield from per_term("estimate", shown._beta_hat, rows)
    for statistic, attribute in {"std_error": "_se", "t_value": "_tstat", "p_value": "_pvalue"}.items():
        fresh, stored = getattr(shown, attribute), getattr(fit, attribute)
        for values in [fresh] if np.array_equal(fresh, stored, equal_nan=True) else [fresh, stored]:
            # p is taken from 1 less the lower tail, so it has no digits below those of 1.
            slack = np.where(values < 1e-7, 4 * EPSILON, 0.0) if statistic == "p_value" else None
            yield from per_term(statistic, values, rows, slack)
    for statistic, limits in zip(("conf_low", "conf_high"), shown._conf_int, strict=True):
        yield from per_term(statistic, limits, rows)
    yield Claim("df_inference", [float(fit._df_t)])


def _model_claims(reading: _FeolsReading) -> Iterator[Claim]:
    fit, effects = reading.fit, nominal_effects(reading.data.absorbed)
    n = reading.observations or len(reading.data.y)

    yield defined(AMOUNT if n % 1 else COUNT, fit._N, n, "n")
    if not fit._coefnames:  # it then computes nothing more
        return

    def rmse(refit: Refit) -> float:
        return math.sqrt(refit.statistics.residual_ss / n)

    def adjusted(r_squared: float, null_df: float, refit: Refit) -> float:
        df = n - len(refit.statistics.estimable) - effects
        return 1 - (1 - r_squared) * null_df / df if df else math.nan

    def overall(refit: Refit) -> float:
        return adjusted(centred_r_squared(refit), n if fit._drop_intercept else n - 1, refit)

    def within(refit: Refit) -> float:
        return adjusted(refit.statistics.within_r_squared, n - effects, refit)

    yield Claim("sigma", [float(fit._rmse)], name="rmse", definition=rmse)
    yield Claim("r_squared", [float(fit._r2)], definition=centred_r_squared)
    yield Claim("adj_r_squared", [float(fit._adj_r2)], definition=overall)
    if effects:
        yield Claim("within_r_squared", [float(fit._r2_within)])
        yield Claim("adj_within_r_squared", [float(fit._adj_r2_within)], definition=within)


def _dropped_wrongly(reading: _FeolsReading, case: Case) -> list[Finding]:
    statistics = case.statistics
    if not (lost := [column for column in reading.omitted if not statistics.aliased[column]]):
        return []
    fewer, tol = statistics.without(reading.omitted), reading.fit._collin_tol
    estimates = [claim for claim in case.claimed.claims if claim.statistic == "estimate"]
    if any(check.status == "disagrees" for check in case.under(fewer, estimates)):
        return []
    places = [place for place in case.open if case.origins[place].column in lost]
    message = (
        f"pyfixest dropped {quoted(case.refit.names[column] for column in lost)} as collinear, but the data "
        f"determine {'it' if len(lost) == 1 else 'them'}: its cut-off (collin_tol={tol:g}) is on a sum of "
        f"squares, so it depends on the units. {case.correction(places)}Centre and rescale the variables so "
        "that they vary by about 1, or lower collin_tol."
    )
    return case.error("ill-conditioned", message, case.open)


def _misplaced_nesting(reading: _FeolsReading, case: Case) -> list[Finding]:
    """pyfixest matches effects with clusters in the formula's order, and counts them in that of a set."""
    fit, own = reading.fit, case.statistics.covariance
    counted = case.statistics.parameters_counted
    if own.kind != "cluster" or own.adjustment.parameters != "unnested" or fit._df_k == counted:
        return []
    if list(fit._fe.columns) == [_column_of(name) for name in _factors(fit)]:
        return []
    theirs = replace(own, adjustment=own.adjustment._replace(parameters=int(fit._df_k)))
    if not (mended := case.confirmed_by(case.under(case.statistics.under(covariance=theirs)), TERM_TESTS)):
        return []
    message = (
        f"pyfixest took the wrong effect to be nested in the clusters, and counted {fit._df_k:,} parameters "
        f"where its own rule gives {counted:,}. Whether it does so changes from run to run of Python. "
        f"{faults.plainest_correction(case, mended)}Write the effects with spaces: "
        f"`| {' + '.join(_factors(fit))}`."
    )
    return case.error("other-errors", message, mended)


def _vanishing_p_values(case: Case) -> list[Finding]:
    zeros = (c for c in case.checks if c.statistic == "p_value" and c.claimed == 0 < c.recomputed)
    return [
        note(
            f"pyfixest takes p from 1 less the lower tail, so it gives 0 for any below 1e-16. "
            f"For `{check.term}`, R would give {number(check.recomputed)}."
        )
        for check in islice(zeros, 1)
    ]
