"""Sentences about groups that hold under any coding: their means, their differences and their slopes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmcheck.core.design import Part, Variable
from lmcheck.core.text import counted, listing
from lmcheck.explanations.effects import Effects
from lmcheck.explanations.evidence import Brackets, Measured
from lmcheck.explanations.margins import Margins
from lmcheck.explanations.variables import logarithm_of
from lmcheck.manual.comparisons import Comparisons, comparisons
from lmcheck.manual.means import Means
from lmcheck.writing.paper import sentence, writer

_MOST_MEANS = 8  # listed; of more, the lowest and the highest
_MOST_DIFFERENCES = 4  # of those detected, the clearest
_MOST_COMPARED = 60  # means


@dataclass(frozen=True)
class GroupSentences:
    """Each method gives no sentence where the fit or the data cannot supply the means."""

    margins: Margins
    effects: Effects
    brackets: Brackets

    def levels(self, factor: Variable, moderators: Sequence[Variable], *, listed: bool = True) -> list[str]:
        means = self.margins.means([factor])
        if means is None or not (means.hypothesis.std_error > 0).any():
            return []
        return [*(self._means(means) if listed else []), *self._differences(means, moderators)]

    def levels_within(
        self, factor: Variable, by: Sequence[Variable], others: Sequence[Variable]
    ) -> list[str]:
        means = self.margins.means([factor], by)
        return [] if means is None else self._differences(means, others)

    def slopes(self, variable: Variable, by: Sequence[Variable], others: Sequence[Variable]) -> list[str]:
        """The mean is a straight line in the variable, so its two extremes give the slope."""
        values, source = (
            variable.values,
            self.margins.columns.get(variable.sources[0] if variable.sources else ""),
        )
        if values is None or source is None or self.margins.design.offset is not None or not np.ptp(values):
            return []
        ends = [values.argmax(), values.argmin()]
        means = self.margins.means([variable], by, {variable.sources[0]: source[ends].tolist()})
        if means is None or len(means.groups()) > _MOST_MEANS:
            return []
        rises, sentences = comparisons(means, "none", level=1 - self.brackets.alpha), []
        for row in np.flatnonzero(rises.estimates.std_error > 0).tolist():
            slope = Measured.of(rises.estimates, row, "slope").times(1 / float(np.ptp(values)))
            effect = self.effects.association(Part(variable), slope.estimate)
            effect = effect._replace(setting=self._setting(means, rises.first[row], others))
            if slope.p < self.brackets.alpha:
                sentences.append(self.brackets.detected(effect, slope))
            else:
                missed = f"no association was detected for {effect.subject}"
                sentences.append(sentence(f"{effect.setting}{missed} ({self.brackets.evidence(slope)})"))
        return sentences

    def _setting(self, means: Means, row: int, others: Sequence[Variable]) -> str:
        within = f"within {self.margins.cell(means, row, means.by)}" if means.by else ""
        rest = self.margins.setting(means, [source for other in others for source in other.sources])
        return "".join(f"{clause}, " for clause in (within, rest) if clause)

    def _means(self, means: Means) -> list[str]:
        estimates, what = means.estimates(1 - self.brackets.alpha), f"means of {self.effects.response}"
        if logarithm := logarithm_of(self.margins.design.response_name):
            geometric = estimates.antilog(logarithm[1])
            if not np.isinf(geometric.conf_high).any():
                estimates, what = geometric, f"geometric means of {self.margins.names.of(logarithm[0])}"
        known = np.flatnonzero(estimates.conf_high > estimates.conf_low).tolist()
        rows, verb = known, "were" if len(known) > 1 else "was"
        what = what if len(known) > 1 else what.replace("means", "mean", 1)
        if len(known) > _MOST_MEANS:
            ordered = sorted(known, key=estimates.estimate.item)
            rows, verb = [ordered[0], ordered[-1]], "ranged from"
        items = []
        for row in rows:
            numbers = Measured.of(estimates, row, "")[:3]
            level = self.margins.cell(means, row, means.factors)
            items.append(f"{writer(*numbers)(numbers[0])} for {level} ({self.brackets.interval(*numbers)})")
        setting = self.margins.setting(means)
        opening = ("the " if len(known) == 1 else "") + (f"marginal {what}, {setting}," if setting else what)
        sentences = [sentence(f"{opening} {verb} {listing(items, None, 'and' if rows is known else 'to')}")]
        if unknown := np.flatnonzero(np.isnan(estimates.estimate)).tolist():
            levels = listing((self.margins.cell(means, row, means.factors) for row in unknown), last="or")
            sentences.append(f"The data give no marginal mean for {levels}.")
        return sentences

    def _differences(self, means: Means, others: Sequence[Variable]) -> list[str]:
        family = max(map(len, means.groups()))
        if not (family > 1 and len(means.hypothesis.matrix) <= _MOST_COMPARED):
            return []
        pairs = comparisons(means, "tukey" if family > 2 else "none", level=1 - self.brackets.alpha)
        tested = np.flatnonzero(pairs.estimates.std_error > 0).tolist()
        if family == 2 and len(tested) <= _MOST_DIFFERENCES:
            return [self._difference(pairs, row, others) for row in tested]
        detected = [row for row in tested if pairs.estimates.p_value[row] < self.brackets.alpha]
        clearest = sorted(detected, key=lambda row: -abs(pairs.estimates.t_value[row]))[:_MOST_DIFFERENCES]
        sentences = [self._difference(pairs, row, others) for row in sorted(clearest)]
        factor = self.margins.names.of(means.factors[0].name)
        within = listing(self.margins.names.of(axis.name) for axis in means.by)
        which = f"levels of {factor}{within and f' within a level of {within}'}"
        if len(tested) < len(pairs.first):
            which += " that the data can compare"
        if len(detected) > len(clearest):
            total = counted(len(tested), "pair")
            sentences.append(f"Those are the clearest: {len(detected):,} of the {total} of {which} differed.")
        elif len(detected) < len(tested):
            adjusted = ", with Tukey's adjustment" if family > 2 and not detected else ""
            sentences.append(
                f"No {'other ' if detected else ''}pair of {which} differed detectably{adjusted}."
            )
        return sentences

    def _difference(self, pairs: Comparisons, row: int, others: Sequence[Variable]) -> str:
        """With the higher level first."""
        means, ends = pairs.means, [pairs.first[row], pairs.second[row]]
        difference = Measured.of(
            pairs.estimates, row, "difference", "Tukey-adjusted " if pairs.adjust == "tukey" else ""
        )
        if difference.estimate < 0:
            difference, ends = difference.times(-1), ends[::-1]
        higher, lower = (self.margins.cell(means, end, means.factors) for end in ends)
        effect = self.effects.difference(higher, lower, difference.estimate)
        effect = effect._replace(setting=self._setting(means, ends[0], others))
        if difference.p < self.brackets.alpha:
            return self.brackets.detected(effect, difference)
        missed = f"no difference was detected for {effect.subject}"
        return sentence(f"{effect.setting}{missed} ({self.brackets.evidence(difference)})")
