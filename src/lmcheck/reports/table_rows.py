"""What a table of models says: each estimate, how each model was fitted, and the notes."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lmcheck.claims.claim import F_TEST
from lmcheck.core.design import Covariance, Floats
from lmcheck.core.text import counted, listing
from lmcheck.design.calls import LmCall
from lmcheck.explanations.variables import Names
from lmcheck.fitting.origins import call_of, cluster_names, offset_of
from lmcheck.manual import Statistics
from lmcheck.manual.sandwich import cluster_count
from lmcheck.reconciler import Audit
from lmcheck.reports.table_terms import TermRow, called

if TYPE_CHECKING:
    from lmcheck.fitting.fit import Fit

MEASURES = {
    "n": "Observations",
    "r_squared": "R²",
    "adj_r_squared": "Adjusted R²",
    "within_r_squared": "Within R²",
    "adj_within_r_squared": "Adjusted within R²",
    "sigma": "Residual std. error",
    "log_likelihood": "Log likelihood",
    "aic": "AIC",
    "bic": "BIC",
}
USUAL_MEASURES = ("n", "r_squared", "adj_r_squared", "within_r_squared")
USUAL_STARS = (0.05, 0.01, 0.001)
STATISTICS = ("std_error", "t_value", "p_value", "conf_int")
_MOST_DECIMALS = 8  # to which a row grows by itself; smaller numbers get an exponent, and so do these:
_LARGE = 1e12


@dataclass(frozen=True)
class TableOptions:
    labels: Mapping[Any, str] = field(default_factory=dict)
    keep: Sequence[str] | None = None
    digits: int = 3
    stars: Sequence[float] = USUAL_STARS  # the p below which each further star is earned
    statistic: str | None = "std_error"
    level: float = 0.95
    measures: Sequence[str] = USUAL_MEASURES


@dataclass(frozen=True, eq=False)
class TabledModel:
    name: str
    fit: "Fit"
    audit: Audit

    @cached_property
    def call(self) -> LmCall:
        return call_of(self.fit)

    @cached_property
    def clusters(self) -> list[str | None]:
        return cluster_names(self.fit)

    @property
    def weights(self) -> str | None:
        """Their name, if it is known. Those that have none are called "weights" in the call."""
        return None if self.call.weights == "weights" else self.call.weights

    @property
    def expressions(self) -> list[str]:
        """What it names besides its coefficients."""
        design = self.fit.design
        names = (design.response_name, self.weights, self.call.subset, *self.clusters)
        return [*filter(None, names), *(factor.label for factor in design.absorbed)]


class Row(NamedTuple):
    label: str
    cells: Sequence[str]  # as they are shown
    values: Mapping[str, Sequence[Any]]  # unrounded, by statistic; None where a model has none


def estimate_rows(
    models: Sequence[TabledModel], terms: Sequence[TermRow], options: TableOptions
) -> list[Row]:
    """Each term's estimates, and then a row without a label for what is below them."""
    numbers = {model.name: _per_term(model.fit.statistics, options) for model in models}
    below = {None: (), "conf_int": ("conf_low", "conf_high")}.get(options.statistic, (options.statistic,))
    rows = []
    for term in terms:
        found = [
            {key: float(values[term.places[name]]) for key, values in own.items()}
            if name in term.places
            else {}
            for name, own in numbers.items()
        ]
        decimals = _decimals([each["std_error"] for each in found if each], options.digits)
        cells = [_estimate(each, decimals, options) if each else "" for each in found]
        rows.append(Row(term.label, cells, {"estimate": [each.get("estimate") for each in found]}))
        if below:
            cells = [_below(each, decimals, options) if each else "" for each in found]
            rows.append(Row("", cells, {str(key): [each.get(str(key)) for each in found] for key in below}))
    return rows


def _per_term(statistics: Statistics, options: TableOptions) -> dict[str, Floats]:
    numbers = {key: getattr(statistics, key) for key in ("estimate", "std_error", "t_value", "p_value")}
    if options.statistic == "conf_int":
        numbers["conf_low"], numbers["conf_high"] = statistics.interval(options.level).T
    return numbers


def _decimals(scales: Sequence[float], digits: int) -> int:
    """Where one of a row's standard errors would show as 0, enough to give it two digits."""
    needed = (1 - math.floor(math.log10(scale)) for scale in scales if scale > 0 and not round(scale, digits))
    return max((decimals for decimals in needed if decimals <= _MOST_DECIMALS), default=digits)


def _written(value: float, decimals: int, scale: float = 1.0) -> str:
    """With an exponent, if it is huge or if these decimals show nothing of its ``scale``."""
    if not math.isfinite(value):
        return "NA"
    if abs(value) >= _LARGE or (scale > 0 and not round(scale, decimals) and not round(value, decimals - 1)):
        return f"{value:z.{min(decimals, 3)}e}"
    return f"{value:z.{decimals}f}"


def _estimate(numbers: Mapping[str, float], decimals: int, options: TableOptions) -> str:
    if math.isnan(numbers["estimate"]):
        return "(omitted)"
    stars = "*" * sum(numbers["p_value"] < threshold for threshold in options.stars)
    return _written(numbers["estimate"], decimals, numbers["std_error"]) + stars


def _below(numbers: Mapping[str, float], decimals: int, options: TableOptions) -> str:
    error, digits = numbers["std_error"], options.digits
    if math.isnan(numbers["t_value"]) and error != 0:
        return ""
    if options.statistic == "conf_int":
        low, high = (_written(numbers[key], decimals, error) for key in ("conf_low", "conf_high"))
        return f"[{low}, {high}]"
    if options.statistic == "t_value":
        return f"({_written(numbers['t_value'], digits)})"
    if options.statistic == "p_value":
        least = 10.0**-digits
        return (
            f"(<{least:.{digits}f})"
            if numbers["p_value"] < least
            else f"({_written(numbers['p_value'], digits)})"
        )
    return f"({_written(error, decimals, error)})"


def _row(label: str, values: Sequence[Any], write: Callable[[Any], str] = str, statistic: str = "") -> Row:
    return Row(label, ["" if value is None else write(value) for value in values], {statistic: values})


def _count(value: float) -> str:
    return f"{value:,.0f}"


def specification_rows(
    models: Sequence[TabledModel], terms: Sequence[TermRow], names: Names
) -> Iterator[Row]:
    """What the models hold besides the terms shown. A row is left out if no model has any."""
    designs = [model.fit.design for model in models]
    effects = [[called(factor.label, names) for factor in design.absorbed] for design in designs]
    hidden = [_hides_terms(model, terms) for model in models]
    if any(hidden):
        yield _row("Controls", ["Yes" if each else "No" for each in hidden])
    for label in dict.fromkeys(label for own in effects for label in own):
        yield _row(f"{label} FE", ["Yes" if label in own else "No" for own in effects])
    named = {
        "Weights": [(model.weights, model.fit.design.weights is not None) for model in models],
        "Offset": [(offset_of(model.call), model.fit.design.offset is not None) for model in models],
        "Subset": [(model.call.subset, bool(model.call.subset)) for model in models],
    }
    for label, found in named.items():
        if any(is_used for _, is_used in found):
            words = [
                "No" if not is_used else called(text, names) if text else "Yes" for text, is_used in found
            ]
            yield _row(label, words)


def _hides_terms(model: TabledModel, terms: Sequence[TermRow]) -> bool:
    shown = {term.places.get(model.name) for term in terms}
    return any(column.parts and place not in shown for place, column in enumerate(model.fit.design.columns))


def inference_rows(models: Sequence[TabledModel], options: TableOptions) -> Iterator[Row]:
    """The kind of standard errors, their clusters, and the df of the stars, p-values and limits."""
    names = Names(options.labels)
    clusters = [[name and called(name, names) for name in model.clusters] for model in models]
    covariances = [model.fit.statistics.covariance for model in models]
    yield _row("Std. errors", list(map(_kind, covariances, clusters)))
    counts = list(map(_cluster_counts, models, clusters))
    for label in dict.fromkeys(label for own in counts for label in own):
        yield _row(label, [own.get(label) for own in counts], _count, "n_clusters")
    if options.stars or options.statistic in ("p_value", "conf_int"):
        df = [model.fit.statistics.t_df for model in models]
        yield _row("df of the tests", df, _df, "df_inference")


def _cluster_counts(model: TabledModel, names: Sequence[str | None]) -> dict[str, int]:
    """By the label of each way's row."""
    ways = model.fit.statistics.covariance.groups
    labels = [f"Clusters ({name or f'way {place}'})" for place, name in enumerate(names, start=1)]
    if names == [None]:
        labels = ["Number of clusters"]
    return {
        label: cluster_count(way, model.fit.design.weights) for label, way in zip(labels, ways, strict=True)
    }


def _df(df: float) -> str:
    """Infinite where the tests use the normal distribution."""
    return "∞" if df == math.inf else _count(0 if math.isnan(df) else df)


def _kind(covariance: Covariance, clusters: Sequence[str | None]) -> str:
    if covariance.kind == "cluster":
        return f"by: {' & '.join(map(str, clusters))}" if all(clusters) else "Clustered"
    if covariance.kind == "HAC":
        return f"HAC ({counted(covariance.lags, 'lag')})"
    if covariance.kind == "fixed scale":
        return f"fixed scale (variance {covariance.scale:g})"
    return "Classical" if covariance.kind == "classical" else covariance.kind


def measure_rows(models: Sequence[TabledModel], options: TableOptions) -> Iterator[Row]:
    """A within R² is for models with fixed effects."""
    fitted = [model.fit.statistics for model in models]
    for key in options.measures:
        values = [getattr(each, key) if each.absorbed or "within" not in key else None for each in fitted]
        if all(value is None for value in values):
            continue
        if key == "n":
            cells = [_count(each.n) for each in fitted]
        else:
            scales = [value if key == "sigma" and value else 1.0 for value in values]
            decimals = _decimals(scales, options.digits)
            cells = [
                "" if v is None else _written(v, decimals, s) for v, s in zip(values, scales, strict=True)
            ]
        yield Row(MEASURES[key], cells, {key: values})


def notes(models: Sequence[TabledModel], options: TableOptions) -> Iterator[str]:
    fitted = [model.fit.statistics for model in models]
    letter = "t" if any(each.covariance.use_t for each in fitted) else "z"
    below = {
        "std_error": "Standard errors in parentheses.",
        "t_value": f"{letter} statistics in parentheses.",
        "p_value": "p-values in parentheses.",
        "conf_int": f"{100 * options.level:g}% confidence intervals in brackets.",
    }
    if options.statistic:
        yield below[options.statistic]
    if options.stars:
        limits = (np.format_float_positional(threshold) for threshold in options.stars)
        yield ", ".join(f"{'*' * count} p < {limit}" for count, limit in enumerate(limits, start=1)) + "."
    uncentred = [model.name for model in models if not model.fit.statistics.intercept]
    if uncentred and {"r_squared", "adj_r_squared"}.intersection(options.measures):
        yield f"With no intercept, the R² of {listing(uncentred, None)} compares with zero, not the mean."
    for model in filter(_is_in_doubt, models):
        codes = ", ".join(dict.fromkeys(finding.code for finding in model.audit.errors))
        causes = codes and f" ({codes})"
        yield f"The audit of {model.name} did not pass{causes}: its numbers here are recomputed."


def _is_in_doubt(model: TabledModel) -> bool:
    """A fault of the F test alone is none of the table's, which does not show it."""
    is_unsound = any(not finding.explains for finding in model.audit.errors)
    return is_unsound or not model.audit.only(lambda check: check.statistic not in F_TEST).ok
