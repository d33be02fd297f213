"""What the results section says of each term."""

import math
from functools import cached_property

from lmcheck.core.design import Part, Variable
from lmcheck.core.text import counted, listing
from lmcheck.explanations.effects import Effects, Phrase
from lmcheck.explanations.evidence import Brackets, Measured
from lmcheck.explanations.groups import GroupSentences, is_dummy
from lmcheck.explanations.subject import has_test
from lmcheck.explanations.variables import count_of_groups
from lmcheck.manual import FTest
from lmcheck.manual.hypothesis import Hypothesis
from lmcheck.manual.term_tests import containing_terms, term_tests, term_variables
from lmcheck.writing.paper import sentence

MOST_LISTED = 8  # coefficients of one factor, or names in a list


class TermSentences:
    def __init__(self, effects: Effects, brackets: Brackets) -> None:
        self.effects, self.brackets, self.alpha = effects, brackets, brackets.alpha
        self.design, self.names, self.statistics = effects.design, effects.names, effects.statistics
        self.limits = self.statistics.interval(1 - self.alpha).tolist()
        self.groups = GroupSentences(effects, brackets)
        self._terms = self.design.terms

    def paragraphs(self) -> list[list[str]]:
        """Interactions lead, the highest first, since they qualify the rest. Each term has a paragraph.

        But the terms that take one coefficient each share one, which ends with those not detected.
        """
        paragraphs: list[list[str]] = []
        shared: list[str] = []
        undetected: list[int] = []
        for columns in sorted(self._groups(), key=lambda columns: -self._order(columns)):
            j, effect = columns[0], self.effects.of(columns[0])
            if len(columns) > 1 or effect.kind != "association" or effect.setting:
                paragraphs.append(self._group(columns))
                continue
            if not (shared or undetected):
                paragraphs.append(shared)
            if has_test(self.statistics, j) and self.statistics.p_value[j] >= self.alpha:
                undetected.append(j)
            else:
                shared += self._group(columns)
        if undetected:
            shared.append(self._undetected(undetected))
        if len(undetected) == self.statistics.df_model > 1 and self.statistics.f_p_value < self.alpha:
            shared.append("Together they did show an association, which the data cannot assign to any one.")
        return paragraphs

    def _order(self, columns: list[int]) -> int:
        """How many variables a term crosses; 0 if it is no interaction. A nested term is none."""
        parts = self.design.columns[columns[0]].parts
        return len(parts) if len(parts) > 1 and all(part.coding != "indicator" for part in parts) else 0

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
        crossed = self._order(columns) > 0
        # In `a / x`, a Type II test of a would leave x out altogether.
        nests_a_slope = any(not m.levels and m.label not in self._terms for m in moderators)
        whole = (len(columns) > 1 or crossed or moderators) and not (is_mean or nests_a_slope)
        test = self._test(columns) if whole else None
        opening = [self._tested(columns, test, crossed, bool(moderators))] if test else []
        if crossed and test:
            found = test.p_value < self.alpha
            return opening + self._interaction(columns, moderators, found) + self._missing_margins(columns)
        if len(parts) == 1 and (parts[0].variable.levels or (moderators and is_dummy(parts[0].variable))):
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

    def _interaction(self, columns: list[int], moderators: list[Variable], found: bool) -> list[str]:
        """Its size; then the slope, or else the factor with the fewest levels, at each level of the others.

        Of one that was not detected, only the size, and only if that is one number.
        """
        parts = self.design.columns[columns[0]].parts
        if any(map(self._shared_sources, parts)) or not (found or len(columns) == 1):
            return []
        first, *rest = sorted((part.variable for part in parts), key=count_of_groups)
        sizes, within = [], []
        if all(map(count_of_groups, rest)):
            sizes = self.groups.interaction(first, rest[0], moderators) if len(rest) == 1 else []
            simple = self.groups.levels_within if count_of_groups(first) else self.groups.slopes
            within = simple(first, rest, moderators) if found else []
        if not sizes and (len(columns) == 1 or not within):
            sizes = self._coefficients(columns)
        return sizes + within

    def _missing_margins(self, columns: list[int]) -> list[str]:
        """Absorbed effects may stand in for one, as a unit's do for its treatment group."""
        parts, terms = self.design.columns[columns[0]].parts, term_variables(self.design).values()
        missing = [part.variable for part in parts if {part.variable.label} not in terms]
        if not missing or self.design.absorbed:
            return []
        said = listing(map(self.names.variable, missing), last="or")
        return [f"The model has no term for {said} alone, so this one may stand in for that too."]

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
        whole = f"overall association was detected for {said}"
        if not moderated:
            whole = f"association was detected for {said} as a whole"
        lost = any(j in self.effects.absorbing for j in columns) and test.df < len(columns)
        limit = ", as far as the data can separate it from the other terms" if lost else ""
        return f"{article} {whole} ({evidence}){limit}."

    def _coefficients(self, columns: list[int]) -> list[str]:
        sentences = []
        first = self.design.columns[columns[0]] if columns else None
        if first and len(first.parts) == 1 and (sources := self._shared_sources(first.parts[0])):
            sentences.append(
                f"Several columns are computed from {sources}, so none of their coefficients can be read "
                "alone."
            )
        if first and len(columns) > MOST_LISTED:
            return sentences + self._detected_among(columns)
        return sentences + [self._coefficient(j) for j in columns]

    def _detected_among(self, columns: list[int]) -> list[str]:
        """Of too many coefficients to list, how many were detected, and then those."""
        s, term = self.statistics, self.names.of(self.design.columns[columns[0]].term)
        tested = [j for j in columns if has_test(s, j)]
        if not tested:
            return [f"None of the {len(columns):,} coefficients of {term} has a test."]
        which = f"the {counted(len(tested), 'coefficient')} of {term}"
        which += " with a test" if len(tested) < len(columns) else ""
        detected = [j for j in tested if s.p_value[j] < self.alpha]
        settings = {self.effects.of(j).setting for j in columns}
        setting = settings.pop() if len(settings) == 1 else ""
        if not detected:
            return [sentence(f"{setting}none of {which} differed detectably from zero")]
        clearest = sorted(sorted(detected, key=lambda j: -abs(s.t_value[j]))[:MOST_LISTED])
        following = "" if len(clearest) == len(detected) else f"; these are the clearest {len(clearest)}"
        count = f"{len(detected):,} of {which} differed detectably from zero"
        opening = f"{setting}with no correction for their number, {count}{following}"
        return [sentence(opening), *map(self._coefficient, clearest)]

    def _coefficient(self, j: int) -> str:
        effect, measured = self.effects.of(j), self._measured(j)
        if not has_test(self.statistics, j):
            undefined = " (its standard error is undefined)" if self.statistics.sigma > 0 else ""
            return sentence(effect.sentence(measured.estimate) + undefined)
        if effect.kind == "mean":
            interval = self.brackets.interval(measured.low, measured.high, measured.write)
            return sentence(f"{effect.sentence(measured.estimate, measured.write)} ({interval})")
        if measured.p >= self.alpha:
            said = self._not_detected(j, effect)
        elif effect.kind == "other":
            said = f"{effect.before} {'negative' if measured.estimate < 0 else 'positive'}"
        else:
            return self.brackets.detected(effect, measured)
        return sentence(f"{effect.setting}{said} ({self.brackets.evidence(measured)})")

    def _not_detected(self, j: int, effect: Phrase) -> str:
        if effect.kind == "other":
            return f"{effect.subject} did not differ detectably from zero"
        if effect.kind == "interaction":
            return effect.unchanged
        numeric = any(part.coding == "numeric" for part in self.design.columns[j].parts)
        return f"no {'association' if numeric else 'difference'} was detected for {effect.subject}"

    def _measured(self, j: int) -> Measured:
        s = self.statistics
        low, high = self.limits[j]
        estimate, t, p = s.estimate.item(j), s.t_value.item(j), s.p_value.item(j)
        return Measured(estimate, low, high, t, p, is_interaction=self._order([j]) > 0)
