"""The claims in a table of tests: of terms in turn, by Type II or III, by deletion, or of several models."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from lmcheck.claims.claim import Claim, Stated
from lmcheck.claims.refit import Refit
from lmcheck.claims.term_names import term_in_r
from lmcheck.claims.term_tables import CELLS, Kind, terms_named, tests_of
from lmcheck.documents.outputs.output import Pairs, Printed
from lmcheck.errors import FormulaError
from lmcheck.manual import FTest, Statistics
from lmcheck.manual.term_tests import deletions, model_tests

Values = Mapping[str, float]  # by role

# For each role, the statistic whose tolerance it has and the name of its check.
ROLES = {role: (statistic, name) for role, (statistic, name, _) in CELLS.items()} | {
    "stars": ("f_p_value", "stars"),
    "df_residual": ("df_residual", "term_df_residual"),
    "residual_ss": ("residual_ss", "term_residual_ss"),
    "aic": ("aic", "term_aic"),
}
# Some programs take Type III to test the coefficients as the model codes them.
_KINDS: Mapping[str, Sequence[Kind]] = {"2": [2], "3": [3, "coded"]}


def analysis_claims(pairs: Pairs, formulas: Sequence[str], unknown: list[Printed]) -> list[Claim]:
    """``formulas`` are of the models that a table compares. What has no meaning is added to ``unknown``."""
    unknown += [printed for printed, _ in pairs if printed.role not in ROLES]
    numbers = [pair for pair in pairs if pair[0].role in ROLES]
    tables: dict[str, _Analysis] = {}
    for printed, number in numbers:
        table = tables.setdefault(printed.table, _Analysis(printed.table, formulas))
        table.stated[printed.label or "", printed.role or ""] = number.stated
    claims = []
    for printed, number in numbers:
        label, role = printed.label or "", printed.role or ""
        statistic, name = ROLES[role]
        title = f"model {label}" if printed.table == "models" else label
        if len(tables) > 1 and printed.table.isdigit():
            title += f" (Type {'I' * int(printed.table[0])})"
        definition = partial(tables[printed.table].value, label, "p_value" if role == "stars" else role)
        claims.append(Claim(statistic, [number.value], [number.stated], None, [title], name, definition))
    return claims


@dataclass(eq=False)
class _Analysis:
    kind: str
    formulas: Sequence[str]
    stated: dict[tuple[str, str], Stated] = field(default_factory=dict)  # by row and role
    known: tuple[Statistics, Mapping[str, Values]] | None = None  # for the last model, as each claim asks

    def value(self, label: str, role: str, refit: Refit) -> float | None:
        if self.known is None or self.known[0] is not refit.statistics:
            self.known = refit.statistics, max(self._readings(refit), key=self._agreeing, default={})
        return self.known[1].get(label, {}).get(role)

    def _agreeing(self, rows: Mapping[str, Values]) -> int:
        values = ((rows.get(label, {}).get(role, math.nan), s) for (label, role), s in self.stated.items())
        return sum(s.low - 1e-9 * abs(value) <= value <= s.high + 1e-9 * abs(value) for value, s in values)

    def _readings(self, refit: Refit) -> Iterator[Mapping[str, Values]]:
        """The table's rows, in each way that it may have been made."""
        if self.kind == "models":
            if len({label for label, _ in self.stated}) == len(self.formulas):  # else one is restricted
                yield _models(self.formulas, refit)
            return
        design, statistics = refit.design, refit.statistics
        labels = list(dict.fromkeys(label for label, _ in self.stated))
        terms = dict(zip(labels, terms_named([*map(term_in_r, labels)], design), strict=True))
        if self.kind == "deletions":
            yield _deletions(terms, refit)
        if "1" in self.kind and design.terms.keys() >= set(terms.values()):  # in the table's own order
            tests = statistics.sequential([design.terms[term] for term in terms.values()])
            yield {label: test._asdict() for label, test in zip(labels, tests, strict=True)}
        for kind in (kind for numeral in self.kind for kind in _KINDS.get(numeral, ())):
            if (
                kind == 2 or not statistics.aliased.any()
            ):  # with an empty cell, each program has its own Type III
                found = tests_of(kind, refit)
                yield {label: found[term]._asdict() for label, term in terms.items() if term in found}


def _deletions(terms: Mapping[str, str], refit: Refit) -> dict[str, Values]:
    dropped = deletions(refit.design, refit.statistics)
    rows: dict[str, Values] = {"<none>": {"residual_ss": refit.statistics.residual_ss, "aic": dropped.aic}}
    for label, term in terms.items():
        if each := dropped.terms.get(term):
            rows[label] = {**each.test._asdict(), "residual_ss": each.residual_ss, "aic": each.aic}
    return rows


def _models(formulas: Sequence[str], refit: Refit) -> dict[str, Values]:
    """Each model is the refitted one, less the terms that only others have."""
    from lmcheck.design.terms import expand  # and with it pandas, which only a refit needs

    design, statistics, models = refit.design, refit.statistics, []
    for formula in formulas:
        try:
            own = expand(formula, None)
        except FormulaError:
            return {}
        wanted = set(terms_named([term.label for term in own.terms], design))
        if not wanted <= design.terms.keys() or own.intercept > design.intercept:
            return {}
        others = [j for term in design.terms.keys() - wanted for j in design.terms[term]]
        others += [statistics.intercept_column or 0] * (own.intercept < design.intercept)
        models.append(statistics.without(others))
    tests = [FTest(0, *[math.nan] * 4), *model_tests(models)] if models else []
    return {
        str(k): {**test._asdict(), "df_residual": model.df_residual, "residual_ss": model.residual_ss}
        for k, (model, test) in enumerate(zip(models, tests, strict=True), start=1)
    }
