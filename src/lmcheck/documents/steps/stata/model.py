"""The columns and rows that an estimation command fits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

from lmcheck.core.design import MAX_COLUMNS
from lmcheck.design.syntax import Chain, Name, Node, Numeral
from lmcheck.documents.steps.stata.commands import SELECTING, Command, number_text, spells
from lmcheck.documents.steps.stata.expressions import binary, constant, is_present, own
from lmcheck.documents.steps.stata.varlists import Term, Variable, read_terms
from lmcheck.documents.steps.stata.workspace import Workspace
from lmcheck.documents.steps.steps import (
    NotFollowedError,
)

Level = float | str
Cell = tuple[tuple[Variable, Level | None], ...]  # one column: each variable of a term, with a factor's level


def absorbed_words(command: Command) -> list[str]:
    """Such as "firm" and "state#year"."""
    text = re.sub(r"\s*(#+|=)\s*", r"\1", (command.option("Absorb") or "").partition(",")[0])
    return [re.sub(r"^\w+=", "", word) for word in text.split()]


def cluster_words(command: Command) -> list[str]:
    kind, _, names = (command.option("vce") or "").replace(",", " ").partition(" ")
    return (command.option("CLuster") or (names if spells(kind, "CLuster") else "")).split()


@dataclass(frozen=True)
class Model:
    workspace: Workspace  # as the command found it
    command: Command
    terms: Sequence[Term]  # the response first

    @classmethod
    def of(cls, workspace: Workspace, command: Command) -> "Model":
        if not (terms := read_terms(command.arguments, workspace.names)):
            raise NotFollowedError("it names no variables")
        response, *rest = terms
        if command.verb == "anova":  # whose variables are factors unless they are marked
            rest = read_terms(command.arguments, workspace.names, factors=True)[1:]
        return cls(workspace, command, [response, *rest])

    @cached_property
    def response(self) -> Variable:
        return self.terms[0][0]

    @cached_property
    def variables(self) -> list[Variable]:
        return list({str(variable): variable for term in self.terms for variable in term}.values())

    def _crossed(self, words: Sequence[str]) -> list[list[str]]:
        """The variables of each word such as ``i.state#year``. One with a wildcard may give several."""
        plain = (re.sub(r"\bi\.", "", word) for word in words)
        return [
            names
            for word in plain
            for names in (
                [[self.workspace.variable(name) for name in re.split("#+", word)]]
                if "#" in word
                else [[name] for name in self.workspace.variables(word)]
            )
        ]

    @cached_property
    def absorbed(self) -> list[list[str]]:
        if self.command.verb != "xtreg":
            return self._crossed(absorbed_words(self.command))
        panel = self.command.option("i") or self.workspace.data.panel
        if not panel:
            raise NotFollowedError("the log does not show its panel variable")
        return self._crossed([panel])

    @cached_property
    def clusters(self) -> list[list[str]]:
        return self._crossed(cluster_words(self.command))

    @property
    def is_selected(self) -> bool:
        """Whether the command fits only some of its terms, on the rows that have them all."""
        return any(prefix in self.command.prefixes for prefix in SELECTING)

    @cached_property
    def has_constant(self) -> bool:
        return (
            bool(self.absorbed)
            or self.command.verb == "reghdfe"
            or not self.command.has("NOConstant", "Hascons")
        )

    @cached_property
    def weight(self) -> Node | None:
        return self.workspace.expression(self.command.weight) if self.command.weight else None

    def values(self, variable: Variable) -> Node:
        return self.workspace.operated(variable.name, variable.operators)

    @cached_property
    def sample(self) -> Node:
        """Whether each row is used."""
        groupings = self.absorbed + self.clusters
        needed = [*map(self.values, self.variables), *(Name(name) for names in groupings for name in names)]
        weights = [self.weight] if self.weight else []
        where = self.workspace.where(self.command) or Numeral(1)
        return own("all", where, is_present(*needed, *weights), *weights)

    def levels(self, variable: Variable) -> Sequence[Level]:
        return self._levels[str(variable)]

    @cached_property
    def _levels(self) -> dict[str, Sequence[Level]]:
        factors = {str(variable): variable for term in self.terms for variable in term if variable.is_factor}
        return {name: self.workspace.levels(self.values(v), self.sample) for name, v in factors.items()}

    def base(self, variable: Variable) -> Level | None:
        """One that is given holds for the variable in every term."""
        given = (v.base for term in self.terms for v in term if str(v) == str(variable) and v.base)
        base, levels = next(given, ""), self.levels(variable)
        if base == "n" or not levels or variable.levels:
            return None
        return float(base) if base.isdecimal() else levels[-1 if base == "last" else 0]

    def cells(self, term: Term, *, with_bases: bool) -> list[Cell]:
        """Its columns. Those that hold a base level come last, and are mostly collinear with other terms."""
        choices = [(v.levels or self.levels(v)) if v.is_factor else [None] for v in term]
        if prod(map(len, choices)) > MAX_COLUMNS:
            raise NotFollowedError(f"its model is past the limit of {MAX_COLUMNS:,} columns")
        bases = [self.base(v) if v.is_factor else Ellipsis for v in term]
        plain, based = [], []
        for levels in product(*choices):
            at_base = [level == base for level, base in zip(levels, bases, strict=True)]
            if not any(at_base):
                plain.append(tuple(zip(term, levels, strict=True)))
            elif with_bases and not all(at_base):
                based.append(tuple(zip(term, levels, strict=True)))
        return plain + based

    def column(self, cell: Cell, *, operated: bool = False) -> Node:
        """``operated`` is whether lags and differences have been made variables."""
        first, *rest = (
            value if level is None else binary(value, "==", constant(level))
            for variable, level in cell
            for value in [Name(str(variable)) if operated else self.values(variable)]
        )
        return Chain(first, (*(("*", node) for node in rest), ("*", Numeral(1))))

    def has_margins(self, term: Term) -> bool:
        """Whether the model also has the term without each factor, so that base levels add nothing."""
        known = {frozenset(map(str, each)) for each in self.terms[1:]} | {frozenset[str]()}
        return all(frozenset(str(v) for v in term if v != left) in known for left in term if left.is_factor)

    @cached_property
    def all_cells(self) -> dict[str, Cell]:
        cells = (self.cells(term, with_bases=not self.has_margins(term)) for term in self.terms[1:])
        return {cell_name(cell): cell for each in cells for cell in each}


def cell_name(cell: Cell) -> str:
    """Such as ``x``, ``2.region`` or ``2.region#c.x``."""
    if cell == ((cell[0][0], None),):
        return str(cell[0][0])
    marks = (
        "c" if level is None else level if isinstance(level, str) else number_text(level) for _, level in cell
    )
    return "#".join(f"{mark}{v.operators}.{v.name}" for mark, (v, _) in zip(marks, cell, strict=True))
