"""What each coefficient says about the response, given its coding and the rest of the model."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from lmcheck.core.design import Design, Part, Variable
from lmcheck.core.text import listing
from lmcheck.explanations.variables import (
    Names,
    call_of,
    count_of_groups,
    logarithm_of,
    natural_step,
    standardised_of,
    two_values,
)
from lmcheck.manual import Statistics
from lmcheck.manual.estimability import Aliasing
from lmcheck.writing.numerals import brief

_TRENDS = {
    suffix: trend
    for trend in ("linear", "quadratic", "cubic")
    for suffix in (f".{trend[0].upper()}", f".{trend.title()}")  # R's and patsy's
}
_LARGEST_EXPONENT = 10  # beyond which a percentage tells the reader nothing


class Phrase(NamedTuple):
    """A coefficient in words.

    "association": the response differs with one predictor. "interaction": an association differs with
    another predictor. "mean": the response at one setting. "other": it has no reading of its own.
    """

    kind: Literal["association", "interaction", "mean", "other"]
    subject: str  # what it is about, as a noun phrase
    before: str  # the sentence up to its size
    after: str = ""
    setting: str = ""  # the values of other variables at which it applies, as the opening of a sentence
    scale: float = 1.0  # from the coefficient to the change in the response, or in its natural logarithm
    percent: bool = False

    def size(self, estimate: float) -> float:
        """What is stated for a coefficient."""
        return 100 * math.expm1(estimate * self.scale) if self.percent else estimate * self.scale

    @property
    def unchanged(self) -> str:
        """Of an interaction that was not detected."""
        change = self.after.replace(" than for ", " against ").replace(" for each ", " with each ")
        return f"{self.subject} did not differ detectably{change}"

    def sentence(self, estimate: float, write: Callable[[float], str] = brief) -> str:
        """From a small letter, and with no full stop."""
        amount = write(estimate)
        if self.kind in ("association", "interaction"):
            amount = (
                f"{write(abs(self.size(estimate)))}{'%' if self.percent else ''} "
                f"{'lower' if estimate < 0 else 'higher'}"
            )
        return f"{self.setting}{self.before} {amount}{self.after}"


@dataclass(frozen=True)
class Effects:
    design: Design
    statistics: Statistics
    names: Names = field(default_factory=Names)

    @cached_property
    def _variables(self) -> dict[str, Variable]:
        return self.design.variables

    @cached_property
    def linked(self) -> set[str]:
        """Variables that cannot move alone, as another is computed from the same column: x and I(x^2)."""
        uses = Counter(source for variable in self._variables.values() for source in variable.sources)
        return {v.label for v in self._variables.values() if any(uses[source] > 1 for source in v.sources)}

    @cached_property
    def absorbing(self) -> set[int]:
        """Columns whose coefficients also carry that of an aliased one."""
        return set().union(*Aliasing.of(self.statistics).absorbers.values())

    @property
    def adjusted(self) -> bool:
        """Whether there is more than one predictor."""
        return len({source for v in self._variables.values() for source in v.sources or (v.label,)}) > 1

    @cached_property
    def _products(self) -> dict[frozenset[str], tuple[Part, ...]]:
        return {
            frozenset(part.variable.label for part in column.parts): column.parts
            for column in self.design.columns
            if len(column.parts) > 1
        }

    def moderators(self, column: int) -> list[Part]:
        """The other variables of the interactions that contain this column's."""
        own = {part.variable.label for part in self.design.columns[column].parts}
        found = {
            part.variable.label: part
            for labels, parts in self._products.items()
            if own < labels
            for part in parts
            if part.variable.label not in own
        }
        return list(found.values())

    @cached_property
    def response(self) -> str:
        """What the coefficients are about. An offset may move with a predictor, so it is taken off."""
        offset = "" if self.design.offset is None else " less the offset"
        return self.names.of(self.design.response_name) + offset

    @cached_property
    def logged_response(self) -> tuple[str, float] | None:
        """What ``response`` is the logarithm of, and the natural logarithm of the base."""
        return logarithm_of(self.design.response_name) if self.design.offset is None else None

    def of(self, column: int) -> Phrase:
        parts = self.design.columns[column].parts
        varying = [part for part in parts if part.coding != "indicator"]
        within = [part for part in parts if part.coding == "indicator"]
        if column in self.absorbing:
            subject = f"{self._coefficient(column)}, which includes the part of an aliased column,"
            return Phrase("other", subject, f"{subject} was")
        if not varying:
            return self._mean(parts)
        tangled = any(p.coding in ("contrast", "basis") or p.variable.label in self.linked for p in varying)
        if tangled or len(varying) > 2:
            subject = self.trend(column) or self._coefficient(column)
            effect, within = Phrase("other", subject, f"{subject} was"), []
        elif len(varying) == 1:
            effect = self.association(varying[0], self.statistics.estimate[column])
        else:
            effect = self._interaction(varying)
        return effect._replace(setting=self._setting(within, self.moderators(column)))

    def _setting(self, within: list[Part], moderators: list[Part]) -> str:
        levels, zeros, averaged = [self.names.level(part, part.level) for part in within], [], []
        for part in moderators:
            if part.coding in ("treatment", "indicator"):
                levels.append(self.names.level(part, part.reference or part.variable.levels[0]))
            elif part.coding == "contrast" and self._sums_to_zero(part.variable):
                averaged.append(self.names.variable(part.variable))
            else:
                zeros.append(self._zero(part))
        clauses = {"within": levels, "where": zeros, "averaged over the levels of": averaged}
        return "".join(f"{opening} {listing(items)}, " for opening, items in clauses.items() if items)

    def _sums_to_zero(self, factor: Variable) -> bool:
        """Whether the columns of a factor's own term are 0 at the average of its levels."""
        columns = self.design.terms.get(factor.label)
        if columns is None or factor.values is None:
            return False
        scores = self.design.matrix[np.unique(factor.values, return_index=True)[1]][:, columns]
        return bool((np.abs(scores.sum(axis=0)) <= 1e-12 * np.abs(scores).sum(axis=0)).all())

    def _zero(self, part: Part) -> str:
        variable, said = part.variable, self.names.variable(part.variable)
        if part.coding != "numeric":
            return f"the {'contrasts' if part.coding == 'contrast' else 'columns'} of {said} are 0"
        function, arguments = call_of(variable.label)
        if function in ("scale", "standardize", "center") and len(arguments) == 1:
            return f"{self.names.of(arguments[0])} is at its mean"
        logarithm, values = logarithm_of(variable.label), variable.values
        outside = values is not None and not values.min() <= 0 <= values.max()
        setting = f"{self.names.of(logarithm[0])} = 1" if logarithm else f"{said} = 0"
        return f"{setting} (outside the data)" if outside else setting

    def _mean(self, parts: tuple[Part, ...]) -> Phrase:
        own = {part.variable.label for part in parts}
        others = [variable for label, variable in self._variables.items() if label not in own]
        codings = {p.coding for c in self.design.columns for p in c.parts if p.variable.label not in own}
        settings = []
        if codings - {"treatment", "indicator"}:
            numeric = [variable for variable in others if not variable.levels]
            alone = len(numeric) == 1 and not codings & {"basis", "contrast"}
            every = "every other column" if codings & {"basis", "contrast"} else "every numeric term"
            settings.append(self._zero(Part(numeric[0])) if alone else f"{every} is 0")
        if "treatment" in codings:
            settings.append(f"every {'other ' if parts else ''}factor is at its reference level")
        group = listing(self.names.level(part, part.level) for part in parts)
        before = f"mean {self.response}{group and f' for {group}'} was estimated at"
        return Phrase("mean", group, before, setting=f"where {listing(settings)}, " if settings else "")

    def _coefficient(self, column: int) -> str:
        return f"the coefficient of {self.names.of(self.design.columns[column].name)}"

    def trend(self, column: int) -> str:
        """What a polynomial contrast of an ordered factor measures. Empty for any other column."""
        parts = self.design.columns[column].parts
        trend = _TRENDS.get((parts[0].level or "").strip("[]"))
        if len(parts) > 1 or parts[0].coding != "contrast" or trend is None:
            return ""
        return f"the {trend} trend over the levels of {self.names.variable(parts[0].variable)}"

    def _step(self, part: Part) -> tuple[str, float]:
        """A change in a numeric variable that is natural to state, and how far it moves the column."""
        variable = part.variable
        if logarithm := logarithm_of(variable.label):
            inner, base = self.names.of(logarithm[0]), logarithm[1]
            values = variable.values
            if values is None or (values.max() - values.min()) * base >= math.log(2):
                return f"each doubling of {inner}", math.log(2) / base
            return f"each 1% more {inner}", math.log(1.01) / base
        if standardised := standardised_of(variable.label):
            return f"each additional standard deviation of {self.names.of(standardised)}", 1.0
        function, arguments = call_of(variable.label)
        said = self.names.of(arguments[0] if function == "center" and len(arguments) == 1 else variable.label)
        step = natural_step(variable)
        return f"each additional {'unit' if step == 1 else f'{brief(step, 1)} units'} of {said}", step

    def _against(self, part: Part) -> tuple[str, str]:
        """A level and its reference, or the higher and the lower of a dummy's two values."""
        if pair := two_values(part.variable):
            return self.names.level(part, brief(pair[1], 7)), self.names.level(part, brief(pair[0], 7))
        return self.names.level(part, part.level), self.names.level(part, part.reference)

    def _on_the_response(self, effect: Phrase, estimate: float) -> Phrase:
        """Fill in the response, as a geometric mean and a percentage if it is logged."""
        mean, logarithm = f"mean {self.response}", self.logged_response
        if logarithm and abs(estimate) * effect.scale * logarithm[1] < _LARGEST_EXPONENT:
            mean = f"geometric mean {self.names.of(logarithm[0])}"
            effect = effect._replace(scale=effect.scale * logarithm[1], percent=True)
        return effect._replace(before=f"{effect.before}{mean}{' that' if effect.before else ''} was")

    def difference(self, level: str, other: str, estimate: float, scale: float = 1.0) -> Phrase:
        effect = Phrase(
            "association", f"{level} against {other}", "", f" for {level} than for {other}", scale=scale
        )
        return self._on_the_response(effect, estimate)

    def association(self, part: Part, estimate: float) -> Phrase:
        if part.coding != "numeric":
            level, reference = self._against(part)
            after = f" for {level} than for the reference level, {reference}"
            return self.difference(level, reference, estimate)._replace(after=after)
        if pair := two_values(part.variable):
            effect = self.difference(*self._against(part), estimate, pair[1] - pair[0])
            return effect._replace(subject=self.names.variable(part.variable))
        (change, scale), subject = self._step(part), self.names.variable(part.variable)
        effect = Phrase("association", subject, f"{change} was associated with a ", scale=scale)
        return self._on_the_response(effect, estimate)

    def _interaction(self, parts: list[Part]) -> Phrase:
        """A numeric part gives a slope, or else the first gives a difference. The other changes it."""
        first, last = sorted(parts, key=lambda part: count_of_groups(part.variable) > 0)
        if count_of_groups(first.variable):
            what, scale = self.gap(*self._against(first)), _distance(first.variable)
        else:
            what, scale = self.slope(first.variable), 1.0
        if count_of_groups(last.variable):
            change, step = "{} than for {}".format(*self._against(last)), _distance(last.variable)
        else:
            change, step = self._step(last)
        return Phrase("interaction", what, f"{what} was", f" for {change}", scale=scale * step)

    def slope(self, variable: Variable) -> str:
        return f"the slope of {self.response} on {self.names.variable(variable)}"

    def gap(self, level: str, other: str) -> str:
        return f"the difference in mean {self.response}, {level} minus {other},"


def _distance(variable: Variable) -> float:
    """How far a column moves from one group to the other."""
    low, high = two_values(variable) or (0.0, 1.0)
    return high - low
