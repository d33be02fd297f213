"""Sentences about groups that hold under any coding: their means, their differences and their slopes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from lmcheck.core.design import Design, Part, Variable
from lmcheck.core.text import counted, listing
from lmcheck.explanations.effects import Effects, Phrase
from lmcheck.explanations.evidence import Brackets, Measured
from lmcheck.explanations.margins import Margins
from lmcheck.explanations.variables import count_of_groups, two_values
from lmcheck.manual.comparisons import Comparisons, comparisons
from lmcheck.manual.hypothesis import Hypothesis
from lmcheck.manual.means import EstimatedRows, Means
from lmcheck.writing.paper import sentence

_MOST_MEANS = 8  # listed; of more, the lowest and the highest
_MOST_DIFFERENCES = 4  # of those detected, the clearest
_MOST_COMPARED = 60  # means
_MOST_CROSSED = 3  # levels between which a slope or a difference is compared


def _without_offset(design: Design) -> Design:
    if design.offset is None or (encode := design.encode) is None:
        return design
    return replace(design, offset=None, encode=lambda data: (encode(data)[0], None))


def is_dummy(variable: Variable) -> bool:
    """Whether it is a numeric column of the data with two values."""
    return variable.sources == (variable.label,) and bool(two_values(variable))


@dataclass(frozen=True)
class GroupSentences:
    """Each method gives no sentence where the fit or the data cannot supply the means.

    ``others`` are the variables that interact with the ones in question.
    """

    effects: Effects
    brackets: Brackets

    @cached_property
    def margins(self) -> Margins:
        effects = self.effects
        return Margins(_without_offset(effects.design), effects.statistics, effects.names)

    def levels(self, factor: Variable, others: Sequence[Variable], *, listed: bool = True) -> list[str]:
        means = self._grid(factor, [], others)
        if means is None or not (means.hypothesis.std_error > 0).any():
            return []
        return [*(self._means(means) if listed else []), *self._differences(means, others)]

    def levels_within(
        self, factor: Variable, by: Sequence[Variable], others: Sequence[Variable]
    ) -> list[str]:
        means = self._grid(factor, by, others)
        return [] if means is None else self._differences(means, others)

    def slopes(self, variable: Variable, by: Sequence[Variable], others: Sequence[Variable]) -> list[str]:
        means = self._grid(variable, by, others)
        if means is None or len(means.groups()) > _MOST_MEANS:
            return []
        sentences = []
        for low, high in means.groups():
            rise = self._contrast(means, {high: 1, low: -1}, "slope")
            if rise is None:
                continue
            slope = rise.times(1 / _span(variable))
            effect = self.effects.association(Part(variable), slope.estimate)
            effect = effect._replace(setting=self._setting(means, low, others))
            sentences.append(self._result(effect, slope, f"no association was detected for {effect.subject}"))
        return sentences

    def interaction(self, variable: Variable, by: Variable, others: Sequence[Variable]) -> list[str]:
        """How a slope, or a difference between two groups, changes between each two levels of ``by``."""
        means = self._grid(variable, [by], others) if count_of_groups(variable) <= 2 else None
        groups = means.groups() if means else []
        if means is None or not 1 < len(groups) <= _MOST_CROSSED or set(map(len, groups)) != {2}:
            return []
        if count_of_groups(variable):
            earlier, later = (self.margins.cell(means, row, means.factors) for row in groups[0])
            what, called, span = self.effects.gap(later, earlier), "difference in differences", 1.0
        else:
            what, called, span = self.effects.slope(variable), "difference in slopes", _span(variable)
        setting, sentences = self._setting(means, None, others), []
        for (low, high), (next_low, next_high) in combinations(groups, 2):
            if change := self._contrast(means, {next_high: 1, next_low: -1, high: -1, low: 1}, called):
                earlier, later = (self.margins.cell(means, row, means.by) for row in (low, next_low))
                after = f" for {later} than for {earlier}"
                effect = Phrase("interaction", what, f"{what} was", after, setting)
                change = change.times(1 / span)._replace(is_interaction=True)
                sentences.append(self._result(effect, change, effect.unchanged))
        if len(sentences) > 1:
            sentences.append(f"Those {len(sentences)} comparisons have no correction for their number.")
        return sentences

    def _grid(self, variable: Variable, by: Sequence[Variable], others: Sequence[Variable]) -> Means | None:
        """Dummies among ``others`` are averaged over, as factors are.

        The mean is a straight line in a numeric variable, so its lowest and highest value give the slope.
        """
        at: dict[str, Any] = {other.label: two_values(other) for other in others if is_dummy(other)}
        if not variable.levels:
            source = self.margins.columns.get(variable.sources[0] if variable.sources else "")
            if variable.values is None or source is None or not _span(variable):
                return None
            at[variable.sources[0]] = source[[variable.values.argmin(), variable.values.argmax()]].tolist()
        return self.margins.means([variable], by, at)

    def _contrast(self, means: Means, weights: dict[int, int], called: str) -> Measured | None:
        """Some rows added and others taken away. None if that has no standard error."""
        layers = [sign * means.hypothesis.layers[:, [row]] for row, sign in weights.items()]
        contrast = Hypothesis(self.effects.statistics, np.concatenate(layers))
        if not contrast.std_error[0] > 0:
            return None
        level = 1 - self.brackets.alpha
        rows = EstimatedRows.of(contrast.statistics, contrast.estimate, contrast.std_error, level)
        return Measured.of(rows, 0, called)

    def _result(self, effect: Phrase, measured: Measured, missed: str) -> str:
        if measured.p < self.brackets.alpha:
            return self.brackets.detected(effect, measured)
        return sentence(f"{effect.setting}{missed} ({self.brackets.evidence(measured)})")

    def _setting(self, means: Means, row: int | None, others: Sequence[Variable]) -> str:
        within = f"within {self.margins.cell(means, row, means.by)}" if means.by and row is not None else ""
        rest = self.margins.setting(means, _sources(others))
        return "".join(f"{clause}, " for clause in (within, rest) if clause)

    def _means(self, means: Means) -> list[str]:
        estimates, what = means.estimates(1 - self.brackets.alpha), f"means of {self.effects.response}"
        if logarithm := self.effects.logged_response:
            geometric = estimates.antilog(logarithm[1])
            if not np.isinf(geometric.conf_high).any():
                estimates, what = geometric, f"geometric means of {self.margins.names.of(logarithm[0])}"
        known = np.flatnonzero(estimates.conf_high > estimates.conf_low).tolist()
        rows, verb = known, "were" if len(known) > 1 else "was"
        what = what if len(known) > 1 else what.replace("means", "mean", 1)
        if len(known) > _MOST_MEANS:
            ordered = sorted(known, key=estimates.estimate.item)
            rows, verb = [ordered[0], ordered[-1]], "ranged from"
        narrowest = min(rows, key=lambda row: estimates.conf_high[row] - estimates.conf_low[row])
        write = Measured.of(estimates, narrowest, "").write
        items = []
        for row in rows:
            mean, level = Measured.of(estimates, row, ""), self.margins.cell(means, row, means.factors)
            interval = self.brackets.interval(mean.low, mean.high, write)
            items.append(f"{write(mean.estimate)} for {level} ({interval})")
        setting = self.margins.setting(means, _sources(self.effects.design.variables.values()))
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
        """Always the later level less the earlier, so that the signs in one list can be compared."""
        means, adjustment = pairs.means, "Tukey-adjusted " if pairs.adjust == "tukey" else ""
        called = "difference in logs" if self.effects.logged_response else "difference"
        difference = Measured.of(pairs.estimates, row, called, adjustment).times(-1)
        earlier, later = (
            self.margins.cell(means, end, means.factors) for end in (pairs.first[row], pairs.second[row])
        )
        effect = self.effects.difference(later, earlier, difference.estimate)
        effect = effect._replace(setting=self._setting(means, pairs.first[row], others))
        return self._result(effect, difference, f"no difference was detected for {effect.subject}")


def _span(variable: Variable) -> float:
    return 0.0 if variable.values is None else float(np.ptp(variable.values))


def _sources(variables: Iterable[Variable]) -> list[str]:
    return [source for variable in variables for source in variable.sources]
