"""One model of a report, with the content that every format draws on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lmcheck.core.design import Design
from lmcheck.explanations import Explanation, Interpretation, equation
from lmcheck.explanations.margins import Margins
from lmcheck.explanations.variables import Names
from lmcheck.fitting.groupings import groupings
from lmcheck.manual import FTest, Statistics
from lmcheck.manual.comparisons import Comparisons, comparisons
from lmcheck.manual.diagnostics import diagnose
from lmcheck.manual.means import Means
from lmcheck.manual.term_tests import term_tests
from lmcheck.reconciler import Audit
from lmcheck.reports.results import Result
from lmcheck.rtext.diagnosis import Diagnosis
from lmcheck.rtext.summary import Summary
from lmcheck.writing.prose import Prose

if TYPE_CHECKING:
    from lmcheck.fitting.fit import Fit

_MOST_FACTORS = 6  # and as many pairs of them
_MOST_COMPARED = 40  # means


@dataclass(frozen=True, eq=False)
class ReportedModel:
    name: str
    fit: "Fit"
    audit: Audit
    alpha: float
    labels: Mapping[Any, str]
    sections: Collection[str]
    results: Sequence[Result]  # the caller's own

    @property
    def design(self) -> Design:
        return self.fit.design

    @property
    def statistics(self) -> Statistics:
        return self.fit.statistics

    @property
    def formula(self) -> str:
        """On one line."""
        return (self.design.formula or self.design.response_name).replace("\n    ", "")

    def equation(self) -> Prose:
        return equation(self.design, self.statistics)

    def summary(self) -> str:
        return str(Summary.of(self.design, self.statistics, digits=4, signif_stars=True))

    def interpretation(self) -> Interpretation:
        return Interpretation.of(self.design, self.statistics, alpha=self.alpha, labels=self.labels)

    def explanation(self) -> Explanation:
        return Explanation(self.design, self.statistics, self.audit, borrowed=self.fit.borrowed)

    @cached_property
    def term_tests(self) -> dict[str, FTest]:
        return term_tests(self.design, self.statistics, 2)

    @cached_property
    def margins(self) -> Margins:
        return Margins(self.design, self.statistics, Names(self.labels))

    @cached_property
    def means(self) -> list[tuple[Means, Comparisons | None]]:
        """Of each factor, and then of one within another where two interact."""
        margins = self.margins
        found = [margins.means([factor]) for factor in margins.factors[:_MOST_FACTORS]]
        found += [margins.means([first], [second]) for first, second in margins.crossed[:_MOST_FACTORS]]
        return [(means, self._compared(means)) for means in found if means is not None]

    def _compared(self, means: Means) -> Comparisons | None:
        few = len(means.groups()) < len(means.hypothesis.matrix) <= _MOST_COMPARED
        return comparisons(means, level=1 - self.alpha) if few else None

    @cached_property
    def diagnosis(self) -> Diagnosis:
        found = diagnose(self.design, self.statistics, self.alpha, groupings(self.fit))
        return Diagnosis(self.design, self.statistics, found)
