"""Checks of what a linear model assumes. They are readings of the data, and never fail an audit."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lmcheck.core.design import MAX_COLUMNS, Design, Floats
from lmcheck.exact.rows import Rows
from lmcheck.manual import tails
from lmcheck.manual.collinearity import inflation
from lmcheck.manual.conditioning import fits_perfectly
from lmcheck.manual.estimability import Aliasing, submodel
from lmcheck.manual.hypothesis import coefficients_test
from lmcheck.manual.influence import RowInfluence
from lmcheck.manual.statistics import FTest, Statistics
from lmcheck.manual.term_tests import containing_terms, term_tests

LARGE_COOKS_DISTANCE = 0.5
LARGE_INFLATION = 10.0


class Diagnostic(NamedTuple):
    statistic: float = math.nan  # NaN if the check cannot be made
    df: float = math.nan
    p_value: float = math.nan
    flagged: bool = False
    rows: Sequence[int] = ()  # positions of those that it points to, the worst first
    terms: Sequence[str] = ()  # likewise


class Change(NamedTuple):
    """A coefficient without one row."""

    column: int
    estimate: float


class Diagnostics(NamedTuple):
    checks: dict[str, Diagnostic]
    has_residuals: bool  # if not, only collinearity is checked
    change: Change | None  # the largest that the most influential row makes, if that is flagged
    pinned_rows: Sequence[int]  # of leverage 1, whose residuals are 0 whatever their responses
    aliased_terms: Sequence[str]  # with a column that is aliased, or that makes up an aliased one
    shared_terms: Sequence[str]  # that read a column which another term reads too, as x and I(x^2) do


def diagnose(design: Design, statistics: Statistics, alpha: float = 0.05) -> Diagnostics:
    influence = RowInfluence(statistics)
    names = ("breusch_pagan", "curvature", "non_additivity", "outliers", "influence", "normality")
    checks = dict.fromkeys(names, Diagnostic())
    if has_residuals := bool(statistics.df_residual) and not fits_perfectly(statistics):
        omnibus = statistics.omnibus, 2, statistics.omnibus_p_value
        found = (
            breusch_pagan(design, statistics, alpha),
            *curvature(design, statistics, alpha),
            outliers(influence, alpha),
            influential_rows(statistics),
            Diagnostic(*omnibus, flagged=statistics.omnibus_p_value < alpha),
        )
        checks = dict(zip(names, found, strict=True))
    aliasing = Aliasing.of(statistics)
    involved = np.flatnonzero(aliasing.relations.any(axis=0)).tolist()
    aliased = list(dict.fromkeys(design.columns[j].term for j in involved if design.columns[j].parts))
    checks["collinearity"] = collinearity(design, statistics)
    worst = checks["influence"]
    return Diagnostics(
        checks,
        has_residuals,
        Change(*influence.largest_change(worst.rows[0])) if worst.flagged else None,
        np.flatnonzero(statistics.leverage_complement == 0).tolist(),
        aliased,
        _shared_terms(design),
    )


def breusch_pagan(design: Design, statistics: Statistics, alpha: float) -> Diagnostic:
    """Koenker's form: n times the R² of the squared weighted residuals on the columns and a constant."""
    X, squares = design.matrix, (statistics.weighted_residuals / statistics.sigma) ** 2
    if design.weights is not None and not design.weights.all():
        X, squares = X[design.weights > 0], squares[design.weights > 0]
    if statistics.intercept_column is None:
        X = np.column_stack([X, np.ones(len(X))])
    spread = Statistics.of(Rows(X, squares), intercept=True, tol=statistics.tol)
    if not (spread.df_model and spread.df_residual and spread.total_ss > 1e-20 * spread.n):
        return Diagnostic()
    statistic = spread.n * spread.r_squared
    p_value = tails.chi_squared_upper(statistic, spread.df_model)
    terms = _significant(term_tests(design, spread, 2), alpha) if p_value < alpha else []
    return Diagnostic(statistic, spread.df_model, p_value, p_value < alpha, terms=terms)


def curvature(design: Design, statistics: Statistics, alpha: float) -> tuple[Diagnostic, Diagnostic]:
    """The F tests of adding the squares of the straight-line terms, and Tukey's of adding that of the fit."""
    width, straight = len(design.columns), _straight_terms(design)
    if width + len(straight) >= MAX_COLUMNS:
        return Diagnostic(), Diagnostic()
    X = np.empty((len(design.response), width + len(straight) + 1), order="F")
    X[:, :width] = design.matrix
    centred = statistics.intercept or statistics.spans_constant
    for place, values in enumerate(
        [*(design.matrix[:, j] for j in straight.values()), statistics.fitted], width
    ):
        X[:, place] = _squared(values, centred=centred)
    wider = Statistics.of(
        replace(Rows.of(design), X=X, names=None),
        intercept=statistics.intercept,
        covariance=statistics.covariance,
        tol=statistics.tol,
    )
    squares, of_fit = list(range(width, X.shape[1] - 1)), [X.shape[1] - 1]
    by_term = {term: [column] for term, column in zip(straight, squares, strict=True)}
    return (
        _added(submodel(wider, of_fit), squares, by_term, alpha) if squares else Diagnostic(),
        _added(submodel(wider, squares), of_fit, {}, alpha),
    )


def outliers(influence: RowInfluence, alpha: float) -> Diagnostic:
    """The largest studentised residual, with Bonferroni's allowance for its being the largest."""
    residuals, df = influence.studentised_residuals, influence.statistics.df_residual - 1
    count = int(np.count_nonzero(~np.isnan(residuals)))
    if not count:
        return Diagnostic()
    rows = _worst(np.abs(residuals), tails.t_quantile_upper(alpha / 2 / count, df))
    p_value = min(1.0, count * float(tails.t_two_sided(residuals[rows[:1]], df)[0]))
    return Diagnostic(float(residuals[rows[0]]), df, p_value, p_value < alpha, rows)


def influential_rows(statistics: Statistics) -> Diagnostic:
    """The largest Cook's distance."""
    distances = statistics.cooks_distance
    if np.isnan(distances).all():
        return Diagnostic()
    rows = _worst(distances, LARGE_COOKS_DISTANCE)
    largest = float(distances[rows[0]])
    return Diagnostic(largest, flagged=largest > LARGE_COOKS_DISTANCE, rows=rows)


def collinearity(design: Design, statistics: Statistics) -> Diagnostic:
    """The largest generalised VIF per degree of freedom. An aliased column is flagged too.

    Interactions are left out: how much one overlaps its own margins depends only on their coding and origin.
    """
    above = [j for columns in _interactions(design).values() for j in columns]
    margins = statistics.without(above) if above else statistics
    factors = {term: found.per_df for term, found in inflation(design, margins).items() if found.df}
    aliased = bool(statistics.aliased.any())
    if not factors:
        return Diagnostic(flagged=aliased)
    terms = [list(factors)[i] for i in _worst(np.array(list(factors.values())), LARGE_INFLATION)]
    return Diagnostic(factors[terms[0]], flagged=aliased or factors[terms[0]] > LARGE_INFLATION, terms=terms)


def _worst(values: Floats, limit: float) -> list[int]:
    """The positions of those beyond the limit, the largest first; or else of the largest."""
    beyond = np.flatnonzero(values > limit)
    return [int(i) for i in beyond[np.argsort(-values[beyond], kind="stable")]] or [int(np.nanargmax(values))]


def _significant(tests: dict[str, FTest], alpha: float) -> list[str]:
    return sorted((term for term in tests if tests[term].p_value < alpha), key=lambda t: tests[t].p_value)


def _added(wider: Statistics, columns: list[int], terms: dict[str, list[int]], alpha: float) -> Diagnostic:
    test = coefficients_test(wider, columns)
    if math.isnan(test.f_statistic):
        return Diagnostic()
    flagged = test.p_value < alpha
    each = {term: coefficients_test(wider, own) for term, own in terms.items() if flagged}
    return Diagnostic(test.f_statistic, test.df, test.p_value, flagged, terms=_significant(each, alpha))


def _squared(values: Floats, *, centred: bool) -> Floats:
    """At a size of about 1. What varies only by its rounding is taken as constant."""
    deviations = values - values.mean() if centred else values
    size = np.abs(deviations).max()
    return np.square(deviations / size) if size > 1e-14 * np.abs(values).max() else np.zeros(len(values))


def _straight_terms(design: Design) -> dict[str, int]:
    """The column of each term that is one numeric variable, unless a power or the like bends it already."""
    variables = design.variables
    readers = Counter(source for variable in variables.values() for source in variable.sources)
    found = {}
    for term, (column, *others) in design.terms.items():
        part, *partners = design.columns[column].parts
        if (
            not (others or partners)
            and part.coding == "numeric"
            and all(readers[s] == 1 for s in part.variable.sources)
        ):
            found[term] = column
    return found


def _interactions(design: Design) -> dict[str, list[int]]:
    """The columns of each term that contains another."""
    columns = design.terms
    return {term: columns[term] for terms in containing_terms(design).values() for term in terms}


def _shared_terms(design: Design) -> list[str]:
    interactions = _interactions(design)
    read = {
        term: {source for part in design.columns[columns[-1]].parts for source in part.variable.sources}
        for term, columns in design.terms.items()
        if term not in interactions
    }
    readers = Counter(source for sources in read.values() for source in sources)
    return [term for term, sources in read.items() if any(readers[source] > 1 for source in sources)]
