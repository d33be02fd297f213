"""The calls that fit a model: what each says of it, and the data that it saw."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from lmcheck.claims.claim import Specification
from lmcheck.claims.term_names import is_intercept
from lmcheck.design.deparse import quote_name
from lmcheck.design.syntax import Name
from lmcheck.documents.steps.python import conversions
from lmcheck.documents.steps.python.formulas import translated
from lmcheck.documents.steps.python.indexing import set_column, subscript
from lmcheck.documents.steps.python.meanings import (
    FAULTS,
    Accessor,
    Frame,
    Meaning,
    Opaque,
    Rows,
    Series,
    as_list,
    attribute,
    function,
    method,
    require,
)
from lmcheck.documents.steps.python.preprocessing import is_constant
from lmcheck.documents.steps.session import FitStep
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Assign,
    Fitted,
    Load,
    NotFollowedError,
    Origin,
    Rename,
    Select,
    Step,
    Unknown,
    call,
)

if TYPE_CHECKING:
    from lmcheck.documents.steps.python.reader import Reader

_OF_PANELS = ("PanelOLS", "PooledOLS")
_LEAST_SQUARES = ("OLS", "WLS", "ols", "wls", "GLS", "gls", "feols", *_OF_PANELS)
_OTHERS = (
    "GLM glm Logit logit Probit probit MNLogit mnlogit Poisson poisson NegativeBinomial negativebinomial RLM "
    "rlm QuantReg quantreg MixedLM mixedlm GEE gee GLSAR glsar PHReg phreg OrderedModel ARIMA SARIMAX "
    "AutoReg VAR GLMGam IV2SLS IVGMM IVLIML RandomEffects BetweenOLS FirstDifferenceOLS FamaMacBeth "
    "RollingOLS"
)
_HARMLESS = {
    "missing",
    "hasconst",
    "eval_env",
    "entity_effects",
    "time_effects",
    "drop_absorbed",
    "check_rank",
}
_WEIGHTS, _CLUSTERS = "(weights)", ("(groups)", "(second groups)")
_ROWS_OF_A_PANEL = ("Entity", "Time")  # as linearmodels names its effects


@dataclass(eq=False)
class Model:
    """Before it is fitted."""

    function: str
    origin: Origin
    frame: Frame
    told: Specification = field(default_factory=Specification)
    least_squares: bool = True


def _failed(reader: "Reader", model: Model, error: Exception, *inputs: Meaning) -> Model:
    """Its terms are then taken from its output."""
    cause = reader.unknown([each for each in inputs if isinstance(each, Opaque)], error)
    data = Unknown(cause.origin, model.frame.data, None, cause.reason)
    return replace(model, frame=replace(model.frame, data=data), told=model.told._replace(formula=None))


def _begun(reader: "Reader", name: str, data: Meaning, response: str | None) -> Model:
    frame = reader.frame(data) if isinstance(data, Rows | Opaque) else reader.unmade("")
    told = Specification(response=response, singletons=True)
    return Model(name, reader.origin, replace(frame), told, name in _LEAST_SQUARES)


def _beside(told: Specification, name: str) -> Specification:
    """For a column that is no predictor."""
    if not told.formula or " + ." not in told.formula:
        return told
    return told._replace(formula=f"{told.formula} - {quote_name(name)}")


def _finished(reader: "Reader", model: Model, given: dict[str, Meaning]) -> Model:
    frame = model.frame
    if (weights := given.pop("weights", None)) is not None:
        value = reader.column(frame, weights) if isinstance(weights, str) else weights
        set_column(reader, frame, _WEIGHTS, value)
        model.told = _beside(model.told, _WEIGHTS)._replace(weights=quote_name(_WEIGHTS))
    if (subset := given.pop("subset", None)) is not None:
        model.frame = subscript(reader, Accessor("loc", frame), subset)
    if model.function in _OF_PANELS:
        levels = dict(zip(_ROWS_OF_A_PANEL, frame.index.values(), strict=True))
        model.frame.data = reader.assigned(model.frame.data, levels)
        doubt = "Its model is taken from its output. If the data are right, pass formula= (--formula)."
        model.told = model.told._replace(formula=None, uncertain=doubt)
    for key in given.keys() - _HARMLESS:
        raise NotFollowedError(f"it does not follow the argument `{key}`")
    return model


def _of_formula(
    name: str,
    reader: "Reader",
    formula: Meaning,
    data: Meaning = None,
    subset: Meaning = None,
    **given: Meaning,
) -> Model:
    response = formula.partition("~")[0].strip() if isinstance(formula, str) else None
    if isinstance(data, dict):
        data = reader.call_function("pandas.DataFrame", [data], {})
    model = _begun(reader, name, data, response)
    model.least_squares &= "sigma" not in given
    try:
        require(model.least_squares and isinstance(formula, str))
        text, model.frame = translated(reader, formula, model.frame)
        model.told = model.told._replace(formula=text)
        return _finished(reader, model, given | {"subset": subset})
    except FAULTS as error:
        return _failed(reader, model, error, formula)


def _of_arrays(name: str, reader: "Reader", *values: Meaning, **given: Meaning) -> Model:
    given |= zip(("endog", "exog", "sigma" if name == "GLS" else "weights"), values, strict=False)
    y, x = given.pop("endog", given.pop("dependent", None)), given.pop("exog", None)
    if isinstance(x, Accessor) and isinstance(y, Accessor) and x.name == "exog" and y.of is x.of:
        return _of_formula(name, reader, *x.of, **given)
    model = _begun(reader, name, x, y.name if isinstance(y, Series) else None)
    model.least_squares &= "sigma" not in given
    try:
        require(model.least_squares)
        _spell_out(reader, model, y, reader.frame(x))
        return _finished(reader, model, given)
    except FAULTS as error:
        return _failed(reader, model, error, y, x)


def _spell_out(reader: "Reader", model: Model, y: Meaning, x: Frame) -> None:
    """Name the columns as statsmodels does, and list them in a formula."""
    names, data = reader.columns(x.data), x.data
    is_listed = reader.inspector.is_certain(data) and not (isinstance(data, Load) and not data.shown)
    if x.is_array:
        constant = next((name for name in names if is_constant(reader, x, name)), None)
        others = (name for name in names if name != constant)
        new = {name: f"x{place}" for place, name in enumerate(others, start=1)}
        names = [new.get(name, "const") for name in names]
        data = Rename(UNLISTED, data, new | ({constant: "const"} if constant else {}))
    model.frame = frame = replace(x, data=data)
    intercept = next(
        (name for name in names if is_intercept(name) and is_constant(reader, frame, name, 1)), None
    )
    names = [name for name in names if name != intercept]
    frame.data = Select(UNLISTED, data, tuple(names))
    for name in names:
        frame.data = Assign(UNLISTED, frame.data, name, call("pd.float", Name(name)))
    series = reader.series(y)
    response = series.name or "y"
    response = f"({response})" if response in names and is_listed else response
    set_column(reader, frame, response, replace(conversions.as_type(reader, series, "float"), is_array=True))
    is_named = x.is_array or all(name in reader.code for name in names)  # or else the data say which they are
    terms = " + ".join(["1" if intercept else "0", *(map(quote_name, names) if is_named else ["."])])
    model.told = model.told._replace(formula=f"{quote_name(response)} ~ {terms}" if is_listed else None)


for _name in (*_LEAST_SQUARES, *_OTHERS.split()):
    function(f".{_name}", tolerant=True)(partial(_of_formula if _name.islower() else _of_arrays, _name))
    function(f".{_name}.from_formula", tolerant=True)(partial(_of_formula, _name))


@function(".dmatrices")
def _matrices(reader: "Reader", formula_like: str, data: Frame, return_type: str = "matrix") -> Meaning:
    both = formula_like, replace(data)
    return Accessor("endog", both), Accessor("exog", both)


@method("fit", Model, tolerant=True)
def _fit(reader: "Reader", model: Model, *values: Meaning, **given: Meaning) -> FitStep:
    given |= zip(("method", "cov_type", "cov_kwds"), values, strict=False)
    settings = given.get("cov_kwds")
    return _fitted(reader, model, given.get("cov_type"), settings if isinstance(settings, dict) else given)


@method("fit_regularized", Model, tolerant=True)
def _penalised(reader: "Reader", model: Model, *values: Meaning, **given: Meaning) -> FitStep:
    return _fitted(reader, replace(model, function="fit_regularized", least_squares=False), None, {})


@method("get_robustcov_results", FitStep, tolerant=True)
def _robust(reader: "Reader", fit: FitStep, cov_type: Meaning = "HC1", **given: Meaning) -> FitStep:
    return _fitted(reader, reader.models[fit], cov_type, given)


def _fitted(reader: "Reader", model: Model, kind: Meaning, settings: dict[str, Meaning]) -> FitStep:
    errors = "" if kind in (None, "nonrobust") else kind if isinstance(kind, str) else "custom"
    frame, told = replace(model.frame), model.told
    if errors.upper() == "HAC" and isinstance(lags := settings.get("maxlags"), int):
        errors = f"HAC using {lags} lags"
    sides = zip(_ROWS_OF_A_PANEL, ("cluster_entity", "cluster_time"), strict=True)
    clusters = [name for name, key in sides if settings.get(key) is True]
    if errors == "cluster":
        for name, value in zip(_CLUSTERS, _groupings(reader, settings.get("groups")), strict=False):
            set_column(reader, frame, name, value)
            clusters.append(name)
            told = _beside(told, name)
        if settings.keys() & {"use_correction", "df_correction"}:
            frame.data = Unknown(reader.origin, frame.data, None, "it sets its own correction of the errors")
    if reader.session.inspector is not None:
        told = told._replace(uncertain=told.uncertain or reader.unseen)
    origin, statement = reader.origin, reader.statement
    fit = FitStep(
        "Python", origin.line, statement.line, origin.text, model.function, None, model.least_squares, told,
        errors, tuple(clusters), quiet=True,
    )  # fmt: skip
    reader.n_read += 50
    fit = reader.session.record(
        fit, reader.doubted(frame.data), (reader.calling.end_col_offset, statement.line)
    )
    reader.models[fit] = model
    return fit


def _groupings(reader: "Reader", groups: Meaning) -> list[Meaning]:
    """Both readings must find as many, so the columns of a frame are taken from the code."""
    if isinstance(groups, Frame):
        if isinstance(groups.data, Select) and not groups.data.drop and len(groups.data.names) <= 2:
            return [reader.column(groups, name) for name in groups.data.names]
        return [Opaque(reader.origin)]
    return [each if isinstance(each, Series) else Opaque(reader.origin) for each in as_list(groups)]


def _fixest(
    name: str, reader: "Reader", fml: Meaning, data: Meaning, vcov: Meaning = None, **given: Meaning
) -> Meaning:
    terms, *rest = fml.split("|")
    require(not re.search(r"\b(?:c?sw0?)\(|\+.*~", terms))
    model = _of_formula(name, reader, terms, data, **given)
    model.least_squares &= "~" not in "".join(rest)
    effects = tuple(each.strip() for each in rest[0].split("+")) if rest and model.least_squares else ()
    if effects:
        formula = model.told.formula and f"{model.told.formula} | {' + '.join(effects)}"
        doubt = (
            "pyfixest's versions differ in which rows and corrections they use. Pass formula= (--formula)."
        )
        model.told = model.told._replace(formula=formula, absorbed=effects, uncertain=doubt)
    return _fitted(reader, model, vcov if isinstance(vcov, str) else None, {})


for _name in ("feols", "fepois"):
    function(f".{_name}", tolerant=True)(partial(_fixest, _name))


def _of_rows(name: str, reader: "Reader", fit: FitStep) -> Series:
    model, told = reader.models[fit], fit.specification
    if told.formula is None:
        raise NotFollowedError
    data: Step = Fitted(Origin(fit.line, fit.text), model.frame.data, told.formula, told.weights)
    return Series(data=data, node=Name(name), is_array=model.frame.is_array)


attribute("resid", FitStep)(partial(_of_rows, "residuals"))
attribute("fittedvalues", FitStep)(partial(_of_rows, "fitted"))
