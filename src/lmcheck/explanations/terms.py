"""What the results paragraph says of each term."""

import math
from functools import cached_property

from lmcheck.core.design import Part, Variable
from lmcheck.core.text import listing
from lmcheck.explanations.effects import Effects, Phrase
from lmcheck.explanations.evidence import Brackets, Measured
from lmcheck.explanations.groups import GroupSentences
from lmcheck.explanations.margins import Margins
from lmcheck.explanations.subject import has_test
from lmcheck.explanations.variables import two_values
from lmcheck.manual import FTest
from lmcheck.manual.hypothesis import Hypothesis
from lmcheck.manual.term_tests import containing_terms, term_tests
from lmcheck.writing.paper import sentence, writer

MOST_LISTED = 8  # coefficients of one factor, or names in a list


def _count_of_groups(variable: Variable) -> int:
    """0 for a numeric variable, unless it is a dummy."""
    return len(variable.levels or two_values(variable) or ())


class TermSentences:
    def __init__(self, effects: Effects, brackets: Brackets) -> None:
        self.effects, self.brackets, self.alpha = effects, brackets, brackets.alpha
        self.design, self.names, self.statistics = effects.design, effects.names, effects.statistics
        self.limits = self.statistics.interval(1 - self.alpha).tolist()
        self.groups = GroupSentences(Margins(self.design, self.statistics, self.names), effects, brackets)
        self._terms = self.design.terms

    def all(self) -> list[str]:
        """In the model's order, but for the single slopes that were not detected, which go together last."""
        statistics, sentences = self.statistics, []
        undetected: list[int] = []
        for columns in self._groups():
            effect = self.effects.of(columns[0])
            simple = len(columns) == 1 and effect.kind == "association" and not effect.setting
            if simple and has_test(statistics, columns[0]) and statistics.p_value[columns[0]] >= self.alpha:
                undetected += columns
            else:
                sentences += self._group(columns)
        if undetected:
            sentences.append(self._undetected(undetected))
        return sentences

    def _undetected(self, columns: list[int]) -> str:
        subjects = {j: self.effects.of(j).subject for j in columns}
        if len(columns) > MOST_LISTED:
            return (
                f"No association was detected for {len(columns):,} terms: {listing(subjects.values(), None)}."
            )
        listed = (
            f"{subject} ({self.brackets.evidence(self._measured(j))})" for j, subject in subjects.items()
        )
        return f"No association was detected for {listing(listed, None, 'or')}."

    def _groups(self) -> list[list[int]]:
        """The estimable columns of each term. Terms that make one curve, as x and I(x^2) do, go together."""
        groups: dict[object, list[int]] = {}
        for j, column in enumerate(self.design.columns):
            if not self.statistics.aliased[j] and (column.parts or not self._terms):
                key = tuple(
                    part.variable.sources
                    if part.variable.label in self.effects.linked
                    else part.variable.label
                    for part in column.parts
                )
                groups.setdefault(key, []).append(j)
        return list(groups.values())

    def _group(self, columns: list[int]) -> list[str]:
        """The test of a term, then what the coding does not decide; or failing that, its coefficients."""
        parts = self.design.columns[columns[0]].parts
        moderators = [part.variable for part in self.effects.moderators(columns[0])] if parts else []
        is_mean = self.effects.of(columns[0]).kind == "mean"
        crossed = len(parts) > 1 and all(part.coding != "indicator" for part in parts)
        # In `a / x`, a Type II test of a would leave x out altogether.
        nests_a_slope = any(not m.levels and m.label not in self._terms for m in moderators)
        whole = (len(columns) > 1 or crossed or moderators) and not (is_mean or nests_a_slope)
        test = self._test(columns) if whole else None
        opening = [self._tested(columns, test, crossed, bool(moderators))] if test else []
        if crossed and test:
            return opening + (self._interaction(columns, moderators) if test.p_value < self.alpha else [])
        if len(parts) == 1 and parts[0].variable.levels:
            return opening + self._factor(columns, moderators)
        if len(parts) == 1 and moderators and test:
            curved = self._shared_sources(parts[0])
            slopes = [] if curved else self.groups.slopes(parts[0].variable, [], moderators)
            return opening + (slopes or ([] if curved else self._coefficients(columns)))
        return opening + self._coefficients(columns)

    def _factor(self, columns: list[int], moderators: list[Variable]) -> list[str]:
        part = self.design.columns[columns[0]].parts[0]
        if part.coding == "treatment" and len(part.variable.levels) == 2 and not moderators:
            return self._coefficients(columns)
        if part.coding == "indicator" and not moderators and len(columns) <= MOST_LISTED:
            return self._coefficients(columns) + self.groups.levels(part.variable, [], listed=False)
        if not (levels := self.groups.levels(part.variable, moderators)):
            return self._coefficients(columns)
        clear = (j for j in columns if self.statistics.p_value[j] < self.alpha and not moderators)
        return levels + self._coefficients([j for j in clear if self.effects.trend(j)])

    def _interaction(self, columns: list[int], moderators: list[Variable]) -> list[str]:
        """The slope, or else the factor with the fewest levels, at each level of the others."""
        parts = self.design.columns[columns[0]].parts
        if any(map(self._shared_sources, parts)):
            return []
        first, *rest = sorted((part.variable for part in parts), key=_count_of_groups)
        sentences = []
        if all(map(_count_of_groups, rest)):
            within = self.groups.levels_within if _count_of_groups(first) else self.groups.slopes
            sentences = within(first, rest, moderators)
        detected = [j for j in columns if self.statistics.p_value[j] < self.alpha]
        return sentences or self._coefficients(detected)

    def _shared_sources(self, part: Part) -> str:
        """The data behind a part, if other columns come from the same."""
        shared = part.coding == "basis" or part.variable.label in self.effects.linked
        return listing(map(self.names.of, part.variable.sources)) if shared else ""

    @cached_property
    def _term_tests(self) -> dict[str, FTest]:
        return term_tests(self.design, self.statistics, 2)

    def _test(self, columns: list[int]) -> FTest | None:
        """Of Type II, which depends neither on the coding nor on the zero of any variable."""
        terms = list(dict.fromkeys(self.design.columns[j].term for j in columns))
        if len(terms) == 1:
            test = self._term_tests[terms[0]]
        else:
            containing, places = containing_terms(self.design), self._terms
            above = sorted({j for term in terms for other in containing[term] for j in places[other]})
            test = Hypothesis.zero(self.statistics, [*above, *columns]).test(given=len(above))
        return test if math.isfinite(test.f_statistic) and test.p_value >= 0 else None

    def _tested(self, columns: list[int], test: FTest, crossed: bool, moderated: bool) -> str:
        column, found = self.design.columns[columns[0]], test.p_value < self.alpha
        said = listing(
            self._shared_sources(part) or self.names.variable(part.variable) for part in column.parts
        )
        kind = "Type II " if moderated else ""
        evidence = kind + self.brackets.f_test(test.df, test.f_statistic, test.p_value)
        article = "An" if found else "No"
        if crossed:
            caution = ", so an overall result for one of them need not hold at every value of another"
            return f"{article} interaction of {said} was detected ({evidence}){caution if found else ''}."
        said = said if len(column.parts) == 1 else self.names.of(column.term)
        if moderated:
            return f"{article} overall association was detected for {said} ({evidence})."
        return f"{article} association was detected for {said} as a whole ({evidence})."

    def _coefficients(self, columns: list[int]) -> list[str]:
        sentences = []
        first = self.design.columns[columns[0]] if columns else None
        if first and len(first.parts) == 1 and (sources := self._shared_sources(first.parts[0])):
            sentences.append(
                f"Several columns are computed from {sources}, so none of their coefficients can be read "
                "alone."
            )
        if first and len(columns) > MOST_LISTED:
            ends = sorted(columns, key=lambda j: self.statistics.estimate[j])
            detected = int((self.statistics.p_value[columns] < self.alpha).sum())
            sentences.append(
                f"Of the {len(columns):,} coefficients of {self.names.of(first.term)}, {detected:,} "
                "differed detectably from zero, with no correction for their number; the lowest and the "
                "highest follow."
            )
            columns = [ends[0], ends[-1]]
        return sentences + [self._coefficient(j) for j in columns]

    def _coefficient(self, j: int) -> str:
        effect, measured = self.effects.of(j), self._measured(j)
        if not has_test(self.statistics, j):
            undefined = " (its standard error is undefined)" if self.statistics.sigma > 0 else ""
            return sentence(effect.sentence(measured.estimate) + undefined)
        if effect.kind == "mean":
            said = effect.sentence(measured.estimate, writer(*measured[:3]))
            return sentence(f"{said} ({self.brackets.interval(*measured[:3])})")
        if measured.p >= self.alpha:
            said = self._not_detected(j, effect)
        elif effect.kind == "other":
            said = f"{effect.before} {'negative' if measured.estimate < 0 else 'positive'}"
        else:
            return self.brackets.detected(effect, measured)
        return sentence(f"{effect.setting}{said} ({self.brackets.evidence(measured)})")

    def _not_detected(self, j: int, effect: Phrase) -> str:
        if effect.kind != "association":
            named = f"the coefficient of {self.names.of(self.design.columns[j].name)}"
            return (
                f"{effect.subject if effect.kind == 'other' else named} did not differ detectably from zero"
            )
        numeric = any(part.coding == "numeric" for part in self.design.columns[j].parts)
        return f"no {'association' if numeric else 'difference'} was detected for {effect.subject}"

    def _measured(self, j: int) -> Measured:
        s = self.statistics
        low, high = self.limits[j]
        return Measured(s.estimate.item(j), low, high, s.t_value.item(j), s.p_value.item(j))
