"""Checks of what a linear model assumes. They are readings of the data, and never fail an audit."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from lmcheck.core.design import MAX_COLUMNS, Codes, Design, Floats
from lmcheck.exact.level_sums import is_nested
from lmcheck.exact.rows import Rows
from lmcheck.manual import tails
from lmcheck.manual.collinearity import largest_inflation
from lmcheck.manual.conditioning import fits_perfectly
from lmcheck.manual.estimability import Aliasing, submodel
from lmcheck.manual.hypothesis import coefficients_test
from lmcheck.manual.independence import durbin_watson_p_value, group_test, joins_neighbours, residual_ranks
from lmcheck.manual.influence import RowInfluence
from lmcheck.manual.statistics import FTest, Statistics
from lmcheck.manual.term_tests import containing_terms, term_tests

LARGE_COOKS_DISTANCE = 0.5
LARGE_SHIFT = 1.0  # of an estimate, in standard errors
LARGE_INFLATION = 10.0
_NO_LOADING = 1e-7  # below which a row's part in an estimate is 0 but for rounding


class Diagnostic(NamedTuple):
    statistic: float = math.nan  # NaN if the check cannot be made
    df: float = math.nan  # also of a test that has something to test, but turns out undefined
    p_value: float = math.nan
    flagged: bool = False
    rows: Sequence[int] = ()  # positions of those that it points to, the worst first
    terms: Sequence[str] = ()  # likewise


class Change(NamedTuple):
    """An estimate without one row."""

    row: int
    column: int
    estimate: float
    shift: float  # in the fit's own standard errors, or in classical ones where those are undefined


class Influence(NamedTuple):
    """What single rows do to the estimates."""

    moving_rows: Sequence[int] = ()  # those that move one too far, the worst first
    change: Change | None = None  # the largest that the worst of them makes, or else that any row makes
    pinned_rows: Sequence[int] = ()  # of leverage 1, whose residuals are 0 whatever their responses
    deciding_rows: Sequence[int] = ()  # those of them without which some estimate does not exist
    decided_columns: Sequence[int] = ()  # those estimates


class Grouping(NamedTuple):
    """A column of the data that puts the rows in groups."""

    name: str
    groups: int
    is_allowed_for: bool  # whether each group lies within one of the fit's clusters
    joins_neighbours: bool


class Diagnostics(NamedTuple):
    checks: dict[str, Diagnostic]
    has_residuals: bool  # if not, only collinearity is checked
    influence: Influence
    sigma_without_outlier: float
    groupings: Sequence[Grouping]  # that were tested, beginning with the one that the check reports
    inflations: dict[str, float]  # the largest of each term, in the whole model
    aliased_terms: Sequence[str]  # with a column that is aliased, or that makes up an aliased one
    shared_terms: Sequence[str]  # that read a column which another term reads too, as x and I(x^2) do


def diagnose(
    design: Design, statistics: Statistics, alpha: float = 0.05, groupings: Iterable[tuple[str, Codes]] = ()
) -> Diagnostics:
    """``groupings`` are columns of the data within whose groups the rows may be alike."""
    names = ("breusch_pagan", "curvature", "non_additivity", "outliers", "influence", "normality")
    checks = dict.fromkeys((*names, "collinearity", "serial_correlation", "clustering"), Diagnostic())
    influence, sigma_without_outlier = Influence(), math.nan
    tested: list[Grouping] = []
    if has_residuals := bool(statistics.df_residual) and not fits_perfectly(statistics):
        rows = RowInfluence(statistics)
        checks["breusch_pagan"] = breusch_pagan(design, statistics, alpha)
        checks["curvature"], checks["non_additivity"] = curvature(design, statistics, alpha)
        checks["outliers"] = outliers(rows, alpha)
        checks["influence"], influence = influential_rows(rows)
        checks["normality"] = normality(statistics, alpha)
        checks["serial_correlation"] = serial_correlation(statistics, alpha)
        checks["clustering"], tested = clustering(statistics, groupings, alpha)
        if worst := checks["outliers"].rows:
            sigma_without_outlier = statistics.sigma * rows.sigma_ratio.item(worst[0])
    checks["collinearity"] = collinearity(design, statistics)
    involved = np.flatnonzero(Aliasing.of(statistics).relations.any(axis=0)).tolist()
    return Diagnostics(
        checks,
        has_residuals,
        influence,
        sigma_without_outlier,
        tested,
        largest_inflation(design, statistics),
        list(dict.fromkeys(design.columns[j].term for j in involved if design.columns[j].parts)),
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
        return Diagnostic(df=len(straight)), Diagnostic(df=1)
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


def influential_rows(rows: RowInfluence) -> tuple[Diagnostic, Influence]:
    """The largest Cook's distance. That averages over the estimates, so each is also judged by itself."""
    s = rows.statistics
    pinned = np.flatnonzero(s.leverage_complement == 0)
    if not s.estimable:
        return Diagnostic(), Influence(pinned_rows=pinned.tolist())
    decides = np.abs(rows.loadings(pinned)) > _NO_LOADING
    deciding, decided = pinned[decides.any(axis=1)].tolist(), np.compress(decides.any(axis=0), s.estimable)

    classical = s.sigma * s.unit_error[s.estimable]
    in_own_errors = np.nan_to_num(classical / s.std_error[s.estimable], nan=1.0)
    shifts, dfbetas = np.zeros((2, len(s.residuals)))
    for block in rows.blocks():
        sizes = np.abs(rows.shifts(block).T, order="C")  # NumPy finds the largest quickest down columns
        shifts[block] = np.fmax.reduce(sizes * in_own_errors[:, None], initial=0.0)
        with np.errstate(divide="ignore", invalid="ignore"):
            dfbetas[block] = np.fmax.reduce(sizes, initial=0.0) / rows.sigma_ratio[block]
    too_far = (np.fmax(shifts, dfbetas) > LARGE_SHIFT) | (s.cooks_distance > LARGE_COOKS_DISTANCE)
    moving = sorted(np.flatnonzero(too_far).tolist(), key=lambda row: -shifts[row])

    row = moving[0] if moving else int(shifts.argmax())
    own = np.nan_to_num(rows.shifts(slice(row, row + 1))[0])
    sizes = np.abs(own) * in_own_errors
    of_slopes = np.where(np.array(s.estimable) == s.intercept_column, 0.0, sizes)
    place = int((of_slopes if of_slopes.max() > LARGE_SHIFT else sizes).argmax())
    column = s.estimable[place]
    change = Change(row, column, float(s.estimate[column] - own[place] * classical[place]), sizes.item(place))
    return (
        Diagnostic(
            float(np.nanmax(s.cooks_distance)),
            flagged=bool(deciding or moving),
            rows=[*deciding, *moving] or [int(np.nanargmax(s.cooks_distance))],
        ),
        Influence(moving, change, pinned.tolist(), deciding, decided.tolist()),
    )


def normality(statistics: Statistics, alpha: float) -> Diagnostic:
    return Diagnostic(statistics.omnibus, 2, statistics.omnibus_p_value, statistics.omnibus_p_value < alpha)


def serial_correlation(statistics: Statistics, alpha: float) -> Diagnostic:
    """Durbin and Watson's test of whether neighbouring rows are alike."""
    p_value = durbin_watson_p_value(statistics)
    if math.isnan(p_value):
        return Diagnostic()
    return Diagnostic(statistics.durbin_watson, p_value=p_value, flagged=p_value < alpha)


def clustering(
    statistics: Statistics, groupings: Iterable[tuple[str, Codes]], alpha: float
) -> tuple[Diagnostic, list[Grouping]]:
    """The grouping within which the residuals are most alike, with Bonferroni's allowance for the choice.

    One that the fit's clusters do not allow for comes first. One that is made up of whole clusters is not
    tested, since it would seem alike on their account.
    """
    ways, found = statistics.covariance.groups, {}
    ranks = cache(lambda: residual_ranks(statistics))  # often there is no grouping to sort them for
    for name, codes in groupings:
        is_allowed_for = any(is_nested(codes, way) for way in ways)
        is_coarser = not is_allowed_for and any(is_nested(way, codes) for way in ways)
        if not is_coarser and (test := group_test(statistics, ranks(), codes)):
            found[Grouping(name, test.groups, is_allowed_for, joins_neighbours(codes))] = test
    if not found:
        return Diagnostic(), []
    p_values = {one: min(1.0, len(found) * math.exp(test.log_p_value)) for one, test in found.items()}
    ignored = {one for one in found if p_values[one] < alpha and not one.is_allowed_for}
    ordered = sorted(found, key=lambda one: (one not in ignored, found[one].log_p_value))
    first, p_value = ordered[0], p_values[ordered[0]]
    check = Diagnostic(found[first].f_statistic, first.groups - 1, p_value, p_value < alpha)
    return check._replace(terms=[first.name]), ordered


def collinearity(design: Design, statistics: Statistics) -> Diagnostic:
    """The largest VIF of any combination of one term's coefficients. An aliased column is flagged too.

    Interactions are left out: how much one overlaps its own margins depends only on their coding and origin.
    """
    above = [j for columns in interactions(design).values() for j in columns]
    factors = largest_inflation(design, statistics.without(above) if above else statistics)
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
        return Diagnostic(df=test.df or math.nan)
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


def interactions(design: Design) -> dict[str, list[int]]:
    """The columns of each term that contains another."""
    columns = design.terms
    return {term: columns[term] for terms in containing_terms(design).values() for term in terms}


def _shared_terms(design: Design) -> list[str]:
    above = interactions(design)
    read = {
        term: {source for part in design.columns[columns[-1]].parts for source in part.variable.sources}
        for term, columns in design.terms.items()
        if term not in above
    }
    readers = Counter(source for sources in read.values() for source in sources)
    return [term for term, sources in read.items() if any(readers[source] > 1 for source in sources)]
