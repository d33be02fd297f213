"""The marginal means that a paragraph, a report or a plot shows unasked, and the words for their rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lmcheck.core.design import Design, Part, Variable
from lmcheck.core.text import listing
from lmcheck.errors import InputError
from lmcheck.explanations.variables import Names, two_values
from lmcheck.manual import Statistics
from lmcheck.manual.axes import Axes, Axis
from lmcheck.manual.means import Means, marginal_means
from lmcheck.writing.numerals import brief


@dataclass(frozen=True, eq=False)
class Margins:
    design: Design
    statistics: Statistics
    names: Names = field(default_factory=Names)

    @cached_property
    def factors(self) -> list[Variable]:
        return [variable for variable in self.design.variables.values() if variable.levels]

    @property
    def crossed(self) -> list[tuple[Variable, Variable]]:
        """The pairs of factors that interact."""
        terms = (self.design.columns[columns[0]].parts for columns in self.design.terms.values())
        pairs = ((parts[0].variable, parts[1].variable) for parts in terms if len(parts) == 2)
        return [(first, second) for first, second in pairs if first.levels and second.levels]

    @cached_property
    def columns(self) -> Mapping[str, Any]:
        """The data's columns that the predictors are made from. Empty if the fit has not kept them."""
        try:
            return Axes(self.design).columns
        except InputError:
            return {}

    def means(
        self, of: Sequence[Variable], by: Sequence[Variable] = (), at: Mapping[str, Any] | None = None
    ) -> Means | None:
        """A numeric variable with two values counts as a factor. None if the fit cannot give them."""
        shown = [v.label if v.levels else v.sources[0] for v in (*of, *by) if len(v.sources) == 1]
        if len(shown) < len(of) + len(by):
            return None
        dummies = {v.label: pair for v in (*of, *by) if (pair := two_values(v)) and v.sources == (v.label,)}
        try:
            at = {**dummies, **(at or {})}
            factors, within = shown[: len(of)], shown[len(of) :]
            return marginal_means(self.design, self.statistics, factors, within, at, parents=False)
        except InputError:
            return None

    def cell(self, means: Means, row: int, axes: Sequence[Axis]) -> str:
        """``wool = A and tension = L``."""
        return listing(self._level(axis, means.labels[axis.name][row]) for axis in axes)

    def _level(self, axis: Axis, label: Any) -> str:
        factor = next((v for v in self.factors if v.sources == (axis.name,) and label in v.levels), None)
        text = brief(label, 7) if isinstance(label, float) else str(label)
        return self.names.level(Part(factor or Variable(axis.name, (axis.name,))), text)

    def setting(self, means: Means, among: Sequence[str] | None = None) -> str:
        """What became of the other variables, or of those ``among`` them."""
        averaged, held = (
            [self.names.of(name) for name in names if among is None or name in among]
            for names in (means.averaged, means.held)
        )
        clauses = [f"averaged over the levels of {listing(averaged)}"] if averaged else []
        if held:
            clauses.append(f"with {listing(held)} at {'its mean' if len(held) == 1 else 'their means'}")
        return " and ".join(clauses)
