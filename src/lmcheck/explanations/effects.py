"""What each coefficient says about the response, given how its column is coded and what else is in the model."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from lmcheck.explanations.numerals import brief
from lmcheck.explanations.prose import joined
from lmcheck.explanations.variables import Names, call_of, logarithm_of, standardised_of
from lmcheck.manual.omission import Omissions
from lmcheck.model import Design, Part, Variable

_TRENDS = {
    "L": "linear",
    "Linear": "linear",
    "Q": "quadratic",
    "Quadratic": "quadratic",
    "C": "cubic",
    "Cubic": "cubic",
}
_BALANCED = re.compile(r"\b(Sum|Helmert|Diff|Poly)\b")
_LARGEST_EXPONENT = 20

Size = Callable[[float], float]


class Effect(NamedTuple):
    """A coefficient in words.

    "association": the response differs with one predictor. "interaction": an association differs with
    another predictor. "mean": the response at one setting. "other": it has no reading of its own.
    """

    kind: Literal["association", "interaction", "mean", "other"]
    subject: str  # what it is about, as a noun phrase
    before: str  # the sentence up to its size
    after: str = ""
    size: Size | None = None  # from the coefficient to the size that is stated, where they differ
    unit: str = ""

    def sentence(self, estimate: float, write: Callable[[float], str] = brief) -> str:
        """From a small letter, and with no full stop."""
        if self.kind in ("mean", "other"):
            return f"{self.before} {write(estimate)}{self.after}"
        amount = write(abs(estimate)) if self.size is None else brief(abs(self.size(estimate)), 3)
        return f"{self.before} {amount}{self.unit} {'lower' if estimate < 0 else 'higher'}{self.after}"


@dataclass(frozen=True)
class Effects:
    design: Design
    omissions: Omissions
    names: Names = field(default_factory=Names)

    @cached_property
    def _variables(self) -> dict[str, Variable]:
        return {part.variable.label: part.variable for column in self.design.columns for part in column.parts}

    @cached_property
    def linked(self) -> set[str]:
        """Variables that cannot move alone, as another is computed from the same column: x and I(x^2)."""
        uses = Counter(source for variable in self._variables.values() for source in variable.sources)
        return {v.label for v in self._variables.values() if any(uses[source] > 1 for source in v.sources)}

    @cached_property
    def absorbing(self) -> set[int]:
        """Columns whose coefficients also carry that of an aliased one."""
        return set().union(*self.omissions.absorbers.values())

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
        return self.names.of(self.design.response_name)

    def of(self, column: int) -> Effect:
        parts = self.design.columns[column].parts
        varying = [part for part in parts if part.coding != "indicator"]
        within = [self.names.level(part, part.level) for part in parts if part.coding == "indicator"]
        if column in self.absorbing:
            return self._other(column, ", which includes the part of an aliased column")
        if not varying:
            return self._mean(parts, within)
        if any(
            part.coding in ("contrast", "basis") or part.variable.label in self.linked for part in varying
        ):
            return self._other(column, self._where(column, []))
        where = self._where(column, within)
        return (
            self._association(varying[0], where) if len(varying) == 1 else self._interaction(varying, where)
        )

    def _where(self, column: int, within: list[str]) -> str:
        """The setting of the other variables at which this coefficient applies."""
        moderators = self.moderators(column)
        balanced = [part for part in moderators if part.coding == "contrast" and _sums_to_zero(part)]
        settings = within + [self._zero(part) for part in moderators if not any(part is p for p in balanced)]
        averaged = joined(self.names.variable(part.variable) for part in balanced)
        return f" where {joined(settings)}" * bool(
            settings
        ) + f" averaged over the levels of {averaged}" * bool(averaged)

    def _zero(self, part: Part) -> str:
        variable, said = part.variable, self.names.variable(part.variable)
        if part.coding in ("treatment", "indicator"):
            return self.names.level(part, part.reference or variable.levels[0])
        if part.coding != "numeric":
            return f"the columns of {said} are 0"
        function, arguments = call_of(variable.label)
        if function in ("scale", "standardize", "center") and len(arguments) == 1:
            return f"{self.names.of(arguments[0])} is at its mean"
        logarithm, values = logarithm_of(variable.label), variable.values
        outside = values is not None and not values.min() <= 0 <= values.max()
        setting = f"{self.names.of(logarithm[0])} = 1" if logarithm else f"{said} = 0"
        return setting + " (outside the data)" * outside

    def _mean(self, parts: tuple[Part, ...], within: list[str]) -> Effect:
        own = {part.variable.label for part in parts}
        others = [variable for label, variable in self._variables.items() if label not in own]
        codings = {p.coding for c in self.design.columns for p in c.parts if p.variable.label not in own}
        settings = list(within)
        if codings - {"treatment", "indicator"}:
            numeric = [variable for variable in others if not variable.levels]
            alone = len(numeric) == 1 and not codings & {"basis", "contrast"}
            every = "every other column" if parts or codings & {"basis", "contrast"} else "every numeric term"
            settings.append(self._zero(Part(numeric[0])) if alone else f"{every} is 0")
        if "treatment" in codings:
            settings.append(f"every {'other ' * bool(parts)}factor is at its reference level")
        offset = "" if self.design.offset is None else " less the offset"
        where = f" where {joined(settings)}" * bool(settings)
        return Effect("mean", joined(within), f"mean {self.response}{offset} was estimated at", where)

    def _other(self, column: int, where: str) -> Effect:
        described = self.design.columns[column]
        subject = f"the coefficient of {self.names.of(described.name)}"
        if len(described.parts) == 1 and column not in self.absorbing:
            (part,) = described.parts
            trend = (
                _TRENDS.get((part.level or "").strip("[]."))
                if (part.level or "").startswith((".", "[."))
                else None
            )
            if part.coding == "contrast" and trend:
                subject = f"the {trend} trend over the levels of {self.names.variable(part.variable)}"
        return Effect("other", subject + where * (column not in self.absorbing), f"{subject} was", where)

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
        centred = function == "center" and len(arguments) == 1
        return f"each additional unit of {self.names.of(arguments[0] if centred else variable.label)}", 1.0

    def _against(self, part: Part) -> tuple[str, str]:
        return self.names.level(part, part.level), self.names.level(part, part.reference)

    def _association(self, part: Part, where: str) -> Effect:
        change, reach = self._step(part) if part.coding == "numeric" else ("", 1.0)
        mean, size, unit = f"mean {self.response}", None if reach == 1 else lambda b: b * reach, ""
        logarithm = logarithm_of(self.design.response_name)
        if logarithm and self._moderate(part, reach * logarithm[1]):
            mean, unit, rate = f"geometric mean {self.names.of(logarithm[0])}", "%", reach * logarithm[1]
            size = lambda b: 100 * math.expm1(b * rate)  # noqa: E731
        if part.coding == "numeric":
            subject = self.names.variable(part.variable) + where
            return Effect(
                "association",
                subject,
                f"{change} was associated with a {mean} that was",
                where and f",{where}",
                size,
                unit,
            )
        level, reference = self._against(part)
        after = f" for {level} than for {reference}{where and f',{where}'}"
        return Effect("association", f"{level} against {reference}{where}", f"{mean} was", after, size, unit)

    def _moderate(self, part: Part, rate: float) -> bool:
        """Whether a percentage can describe the coefficients of this variable."""
        statistics = self.omissions.statistics
        return not any(
            abs(statistics.estimate[j]) * rate > _LARGEST_EXPONENT for j in self._columns[part.variable.label]
        )

    @cached_property
    def _columns(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for j, column in enumerate(self.design.columns):
            for part in column.parts:
                columns.setdefault(part.variable.label, []).append(j)
        return columns

    def _interaction(self, parts: list[Part], where: str) -> Effect:
        """The first numeric part gives a slope, or else the first gives a difference. The others change it."""
        *inner, last = sorted(parts, key=lambda part: part.coding != "numeric")
        said = [
            self.names.variable(part.variable) if part.coding == "numeric" else self._against(part)[0]
            for part in (*inner, last)
        ]
        if len(inner) > 1:
            what = f"the interaction of {joined(said[:-1])}"
        elif inner[0].coding == "numeric":
            what = f"the slope of {self.response} on {said[0]}"
        else:
            level, reference = self._against(inner[0])
            what = f"the difference in mean {self.response} of {level} from {reference}"
        if last.coding == "numeric":
            after = f" for each additional unit of {said[-1]}"
        else:
            after = " for {} than for {}".format(*self._against(last))
        return Effect("interaction", f"{joined(said)}{where}", f"{what} was", after + (where and f",{where}"))


def _sums_to_zero(part: Part) -> bool:
    """Whether a factor's contrasts are of a kind whose columns are 0 at the average of its levels."""
    return (part.level or "").startswith((".", "^")) or bool(_BALANCED.search(part.variable.label))
