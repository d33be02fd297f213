"""``anova_lm``'s table of terms, and the ways in which it goes wrong.

A table does not say how it was asked for. Unless the call is known, it is held to whichever type and
``robust=`` give the nearest F.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from lmcheck.claims.claim import Claim
from lmcheck.claims.claimed import Case, Claimed
from lmcheck.claims.refit import Refit
from lmcheck.claims.term_tables import (
    RESIDUAL,
    Kind,
    Tests,
    coding_message,
    correction,
    term_claims,
    terms_named,
    tests_of,
)
from lmcheck.core.design import Adjustment, Covariance
from lmcheck.core.findings import Code, Finding, note
from lmcheck.core.text import counted, quoted
from lmcheck.core.warning_filters import quietly
from lmcheck.manual import FTest, Statistics, tails

SOURCE = "anova_lm"
FIELDS = {
    "df": "df",
    "sum_sq": "sum_of_squares",
    "mean_sq": "mean_square",
    "F": "f_statistic",
    "PR(>F)": "p_value",
}
_TYPES: dict[Any, Kind] = {1: 1, "I": 1, 2: 2, "II": 2, 3: 3, "III": 3}
_ROBUST = (None, "HC3", "HC0", "HC1", "HC2")


class _Asked(NamedTuple):
    kind: Kind
    robust: Any


def read_terms(
    labels: list[str], columns: dict[str, list[float]], call: Mapping[str, Any] | None, results: Any
) -> Claimed:
    """``results`` are those of the model, if they are statsmodels' own."""
    terms = _TermTable(labels, columns, call, results)
    causes = [terms.aliased_columns, terms.known_faults]
    return Claimed(SOURCE, [], terms.claims(), causes=causes, remarks=[terms.remarks])


@dataclass(eq=False)
class _TermTable:
    labels: list[str]
    columns: dict[str, list[float]]
    call: Mapping[str, Any] | None
    results: Any
    known: dict[tuple[Refit, _Asked, frozenset[str]], Tests] = field(default_factory=dict)

    def claims(self, tests: Callable[[Refit], Tests] | None = None) -> list[Claim]:
        cells: dict[str, list[float | None]] = {FIELDS[name]: list(v) for name, v in self.columns.items()}
        for name in cells.keys() & {"f_statistic", "p_value"}:
            if self.labels[-1:] == ["Residual"] and math.isnan(cells[name][-1] or 0.0):
                cells[name][-1] = None
        return term_claims(tests or (lambda refit: self.tests(refit, self.asked(refit))), self.labels, cells)

    def choices(self) -> list[_Asked]:
        if self.call is not None:
            kind, robust = _TYPES[self.call.get("typ", 1)], self.call.get("robust")
            return [_Asked(kind, robust.upper() if robust and kind != 1 else None)]
        if "mean_sq" in self.columns:
            return [_Asked(1, None)]
        kinds: list[Kind] = [3] if "Intercept" in self.labels or "1" in self.labels else [2, 3]
        return [_Asked(kind, robust) for robust, kind in product(_ROBUST, kinds)]

    def choices_for(self, refit: Refit) -> list[_Asked]:
        """With an intercept, a table of Type III has a row for it."""
        choices = self.choices()
        unsure = len({choice.kind for choice in choices}) > 1 and refit.design.intercept
        return [choice for choice in choices if not (unsure and choice.kind == 3)]

    def asked(self, refit: Refit) -> _Asked:
        """The reading under which the most F are right, or would be but for a known fault."""
        best, most = self.choices_for(refit)[0], 0
        terms, claimed = terms_named(self.labels, refit.design), self.columns.get("F", [])
        for asked, faults in product(self.choices_for(refit), _fault_sets(refit)):
            tests = self.tests(refit, asked, faults)
            pairs = (
                (tests[term].f_statistic, f) for term, f in zip(terms, claimed, strict=False) if term in tests
            )
            if (right := sum(math.isclose(ours, f, rel_tol=1e-5, abs_tol=1e-9) for ours, f in pairs)) > most:
                best, most = asked, right
            if most >= len(claimed) - 1:
                break
        return best

    def tests(self, refit: Refit, asked: _Asked, faults: frozenset[str] = frozenset()) -> Tests:
        if (refit, asked, faults) not in self.known:
            self.known[refit, asked, faults] = _tests(refit, asked, faults)
        return self.known[refit, asked, faults]

    def known_faults(self, case: Case) -> list[Finding]:
        """The fewest of statsmodels' faults that together give the table."""
        if not case.open or case.statistics.aliased.any():
            return []
        asked = self.asked(case.refit)
        for faults in _fault_sets(case.refit)[1:]:
            claims = self.claims(partial(self.tests, asked=asked, faults=faults))
            if mended := case.confirmed_by(case.under(case.refit, claims)):
                return [
                    found
                    for fault in sorted(faults)
                    for found in case.error(*described(fault, case, mended), mended)
                ]
        return []

    def aliased_columns(self, case: Case) -> list[Finding]:
        """What it then shows is partly rounding noise, which only running it again can reproduce."""
        design, aliased = case.refit.design, case.statistics.aliased
        if not (case.open and aliased.any()):
            return []
        asked, widths = self.asked(case.refit), {term: len(columns) for term, columns in design.terms.items()}
        right = self.tests(case.refit, asked)
        counted_all = {term: test._replace(df=widths.get(term, test.df)) for term, test in right.items()}
        mended = case.confirmed_by(case.under(case.refit, self.claims(lambda _: counted_all)), ["term_df"])
        if not mended:
            return []
        for again in self.choices_for(case.refit) if self.results is not None else ():
            if whole := case.confirmed_by(
                case.under(case.refit, self.claims(partial(self.run_again, again)))
            ):
                mended = whole
                break
        message = (
            f"The df count {quoted(np.compress(aliased, design.names))}, which other columns reproduce "
            f"exactly, as when a cell is empty. {case.correction(mended, prefer=['term_df'])}The tests "
            "that involve them then depend on the order of the levels. Use lmcheck.anova(model, "
            f"type={asked.kind})."
        )
        return case.error("aliased", message, mended)

    def run_again(self, asked: _Asked, refit: Refit) -> Tests:
        from statsmodels.stats.anova import anova_single

        try:
            with quietly():
                table = anova_single(self.results, typ=asked.kind, robust=asked.robust)
        except (ValueError, AttributeError):  # as on a covariance of rank 0, or results without a formula
            return {}
        rows = table.reindex(columns=list(FIELDS)).to_numpy(float).tolist()
        return dict(zip(terms_named(list(table.index), refit.design), map(FTest._make, rows), strict=True))

    def remarks(self, case: Case) -> list[Finding]:
        asked = self.asked(case.refit)
        covariance = _statistics(case.statistics, asked).covariance
        if not covariance.robust:
            return []
        if asked.kind == 1:
            return [note("Type I tests are classical: they do not use the fit's cov_type.")]
        message = (
            f"These are Wald tests, with standard errors: {covariance.description}. Their sum_sq is no sum "
            "of squares, but F times its df times the residual mean square."
        )
        return [note(message)]


def _fault_sets(refit: Refit) -> list[frozenset[str]]:
    """Of the faults that this model allows, from none to all."""
    design, weights = refit.design, refit.design.weights
    possible = {
        "coding": any(len(column.parts) > 1 for column in design.columns),
        "weights": weights is not None and refit.statistics.rows is not None,
        "zero weights": weights is not None and not weights.all(),
    }
    faults = [fault for fault, can in possible.items() if can]
    return [frozenset(some) for size in range(len(faults) + 1) for some in combinations(faults, size)]


def _statistics(statistics: Statistics, asked: _Asked) -> Statistics:
    if asked.robust is None or statistics.rows is None:
        return statistics
    return statistics.under(covariance=Covariance(asked.robust, df=statistics.df_inference))


def _tests(refit: Refit, asked: _Asked, faults: frozenset[str]) -> Tests:
    """The right table, or the one that these faults make of it."""
    statistics = _statistics(refit.statistics, asked)
    df_residual = statistics.df_residual
    if "zero weights" in faults:
        df_residual = len(refit.design.response) - statistics.rank
        adjustment = Adjustment(statistics.n - df_residual)
        statistics = statistics.under(
            covariance=replace(statistics.covariance, adjustment=adjustment, df=None)
        )
    variance = statistics.residual_ss / df_residual if df_residual else math.nan
    residual = FTest(df_residual, statistics.residual_ss, variance, math.nan, math.nan)
    if asked.kind == 1 and "weights" in faults:
        statistics = Statistics.of(replace(refit.design, weights=None), tol=statistics.tol)
    tests = tests_of(
        "coded" if asked.kind == 3 and "coding" in faults else asked.kind, refit.under(statistics)
    )
    for term, test in tests.items():
        if asked.kind == 1:
            f = test.mean_square / variance if variance else test.f_statistic
            tests[term] = test._replace(f_statistic=f, p_value=tails.f_upper(f, test.df, df_residual))
        elif statistics.covariance.robust:
            tests[term] = test._replace(sum_of_squares=test.f_statistic * test.df * variance)
    return tests | {RESIDUAL: residual}


def described(fault: str, case: Case, explained: Sequence[int]) -> tuple[Code, str]:
    if fault == "coding":
        return "other-model", coding_message(case, explained)
    if fault == "weights":
        return "other-model", (
            "The terms' sums of squares ignore the weights, and the residual one uses them: anova_lm's "
            f"Type I table does that for every WLS fit. {correction(case, explained)}Use "
            "lmcheck.anova(model)."
        )
    count = counted(len(case.refit.design.response) - case.statistics.n, "row")
    return "zero-weights", (
        f"The residual df count {count} of weight 0, which makes the residual mean square too small. "
        f"{case.correction(explained, prefer=['df_residual'])}Drop those rows, or use lmcheck.anova."
    )
