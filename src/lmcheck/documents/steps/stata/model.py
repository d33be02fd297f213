"""The columns and rows that an estimation command fits.

Stata's table names every column, so each becomes a variable of that name, and no coding is left to guess.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import prod
from typing import NamedTuple

from lmcheck.claims.claim import Specification
from lmcheck.core.design import MAX_COLUMNS
from lmcheck.design.deparse import quote_name
from lmcheck.design.syntax import Chain, Name, Node, Numeral, Text
from lmcheck.documents.steps.stata.commands import Command, number_text, spells
from lmcheck.documents.steps.stata.expressions import ROW, ROWS, binary, is_present, own
from lmcheck.documents.steps.stata.varlists import Term, Variable, matching, read_terms, variable_name
from lmcheck.documents.steps.stata.workspace import Workspace
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Assign,
    Filter,
    NotFollowedError,
    Sort,
    Step,
    Unknown,
    call,
    within,
)

WEIGHT = ".weight"  # no variable of Stata's has a dot in its name
Level = float | str
Cell = tuple[tuple[Variable, Level | None], ...]  # one column: each variable of a term, with a factor's level


class Part(NamedTuple):
    """A variable in the name of a row, as it is printed. Long names and labels are cut short."""

    name: str
    operators: str = ""
    level: str | None = None  # its number or its label


class Row(NamedTuple):
    term: str  # the coefficient's name
    parts: tuple[Part, ...]
    estimated: bool  # False for a base level, an empty cell or an omitted column


class Shown(NamedTuple):
    """What an output shows of its model."""

    verb: str  # the command whose output it looks like
    response: Part
    rows: Sequence[Row] | None  # without the constant; None if it has no table of coefficients
    constant: bool
    absorbed: Sequence[str] = ()
    clusters: Sequence[str] = ()
    group: str = ""  # under ``by``, such as "foreign = Domestic"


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
        response, *rest = read_terms(command.arguments, workspace.names)
        if command.verb == "anova":  # whose variables are factors unless they are marked
            rest = read_terms(command.arguments, workspace.names, factors=True)[1:]
        return cls(workspace, command, [response, *rest])

    @classmethod
    def as_shown(cls, workspace: Workspace, shown: Shown) -> "Model":
        """Where the command is not known."""
        names, used = workspace.names, set()

        def variable(part: Part) -> Variable:
            candidates = [name for name in matching(part.name, names) if part.level or name not in used]
            used.add(name := candidates[0] if candidates else variable_name(part.name, names))
            return Variable(name, part.operators, part.level is not None)

        if shown.rows is None:
            raise NotFollowedError("neither a command nor a table shows its terms")
        named = [(shown.response,), *(row.parts for row in shown.rows)]
        terms = dict.fromkeys(tuple(map(variable, parts)) for parts in named)
        options = {"absorb": " ".join(shown.absorbed), "cluster": " ".join(shown.clusters)}
        options |= {} if shown.constant else {"noconstant": ""}
        return cls(
            workspace,
            Command(shown.verb, options={k: v for k, v in options.items() if v or k == "noconstant"}),
            list(terms),
        )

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
        panel = self.command.option("i") or self.workspace.data.panel or self.command.option("absorb")
        if not panel:
            raise NotFollowedError("the log does not show its panel variable")
        return self._crossed([panel])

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
        groupings = self.absorbed + self._crossed(cluster_words(self.command))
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
            value if level is None else binary(value, "==", _constant(level))
            for variable, level in cell
            for value in [Name(str(variable)) if operated else self.values(variable)]
        )
        return Chain(first, (*(("*", node) for node in rest), ("*", Numeral(1))))

    def all_cells(self) -> dict[str, Cell]:
        terms = self.terms[1:]
        known = {frozenset(map(str, term)) for term in terms} | {frozenset[str]()}

        def has_margins(term: Term) -> bool:
            return all(
                frozenset(str(v) for v in term if v != left) in known for left in term if left.is_factor
            )

        return {
            _name(cell): cell for term in terms for cell in self.cells(term, with_bases=not has_margins(term))
        }

    # The model that is refitted.

    def prepared(
        self, told: Specification, shown: Shown | None, doubt: str = ""
    ) -> tuple[Step, Specification]:
        workspace, command = replace(self.workspace), self.command
        if command.weight_kind == "i":
            raise NotFollowedError("it has importance weights, which lmcheck does not take")
        sample = own("all", self.sample, *self._in_group(shown.group if shown else ""))
        workspace.check_order([sample], None)
        step = workspace.data.step
        for name in dict.fromkeys(
            v.name for v in self.variables if workspace.storage == "float" and not v.is_factor
        ):
            step = Assign(UNLISTED, step, name, own("float", Name(name)))
        for variable in self.variables:
            if variable.operators:
                step = Assign(UNLISTED, step, str(variable), self.values(variable))
            elif not variable.is_factor and workspace.is_text(variable.name):
                raise NotFollowedError(f"`{variable.name}` is text in these data, and Stata had numbers")
        if self.weight:
            step = Assign(UNLISTED, step, WEIGHT, binary(self.weight, "*", binary(ROW, ">", Numeral(0))))
        step = Filter(UNLISTED, step, sample)
        if command.verb == "newey" and (time := command.option("t") or workspace.data.time):
            step = Sort(UNLISTED, step, (Name(workspace.variable(time)),))
        if command.verb == "anova" and shown and shown.rows is None:
            return self._with_factors(
                step if not doubt else Unknown(workspace.origin, step, None, doubt), told
            )
        cells = self.all_cells() if shown is None or shown.rows is None else dict(self._cells_shown(shown))
        for name, cell in cells.items():
            if cell != ((cell[0][0], None),) or name != str(cell[0][0]):
                step = Assign(UNLISTED, step, name, self.column(cell, operated=True))
        clusters = self._crossed(cluster_words(command))
        for name, names in zip(shown.clusters if shown else (), clusters, strict=False):
            if [name] != names:
                step = Assign(UNLISTED, step, name, own("group", Numeral(1), *map(Name, names)))
        if doubt := doubt or self._guessed.get("levels", ""):
            step = Unknown(workspace.origin, step, None, doubt)
        return step, self._specification(
            told, list(cells), self.has_constant or bool(shown and shown.constant)
        )

    def _with_factors(self, step: Step, told: Specification) -> tuple[Step, Specification]:
        """An analysis of variance tests whole terms."""
        for name in {v.name for term in self.terms[1:] for v in term if v.is_factor}:
            step = Assign(UNLISTED, step, name, call("factor", Name(name)))
        terms = [":".join(quote_name(str(variable)) for variable in term) for term in self.terms[1:]]
        right = " + ".join([*terms, "1" if self.has_constant else "0"])
        return step, self._specification(told, (), True)._replace(
            formula=f"{quote_name(str(self.response))} ~ {right}"
        )

    @cached_property
    def _guessed(self) -> dict[str, str]:
        return {}

    def _specification(self, told: Specification, columns: Sequence[str], constant: bool) -> Specification:
        absorbed = tuple("^".join(map(quote_name, names)) for names in self.absorbed)
        has_constant = constant or bool(absorbed) or self.command.verb == "reghdfe"
        right = " + ".join([*map(quote_name, columns), *([] if has_constant else ["0"])]) or "1"
        return told._replace(
            formula=" | ".join(
                filter(None, (f"{quote_name(str(self.response))} ~ {right}", " + ".join(absorbed)))
            ),
            absorbed=absorbed,
            weights=WEIGHT if self.weight else None,
            frequencies=self.command.weight_kind == "f",
            singletons=self.command.verb != "reghdfe" or self.command.has("KEEPSINgletons"),
            gapped=False,
        )

    def _in_group(self, group: str) -> Iterator[Node]:
        for word, label in re.findall(r"(\w+) = ?(.*?)(?=, \w+ =|$)", group):
            name = self.workspace.variable(word)
            if label in (".", ""):
                yield own("missing", Name(name))
            else:
                level = self._labelled(name, label, self.workspace.levels(Name(name)), ())
                if level is None:
                    raise NotFollowedError(f"the data have no group `{name} = {label}`")
                yield binary(Name(name), "==", _constant(level))

    def is_shown_by(self, shown: Shown) -> bool:
        """Whether the output has this response, and no variable that the command lacks."""
        if shown.rows is None:
            return True
        has_response = not shown.response.name or _prints_as(self.response, shown.response)
        return has_response and all(term for _, term in self._terms_shown(shown))

    def _terms_shown(self, shown: Shown) -> Iterator[tuple[Row, Term | None]]:
        """Two variables may be cut to one name, and then they come in order."""
        terms = self.terms[1:]
        by_name: dict[tuple[Part, ...], list[Term]] = {}
        for row in shown.rows or ():
            key = tuple(part._replace(level=part.level and "") for part in row.parts)
            if key not in by_name:
                by_name[key] = [ordered for term in terms if (ordered := _in_order_of(term, key))]
            found = by_name[key]
            is_single = len(found) > 1 and all(part.level is None for part in key)
            yield row, found.pop(0) if is_single else next(iter(found), None)

    def _cells_shown(self, shown: Shown) -> Iterator[tuple[str, Cell]]:
        """Those of its rows, and then any that the command has and the table leaves out."""
        rows = [(row, term) for row, term in self._terms_shown(shown) if term]
        labels: dict[Variable, dict[str, None]] = {}
        for row, term in rows:
            for variable, part in zip(term, row.parts, strict=True):
                if part.level is not None:
                    labels.setdefault(variable, {})[part.level] = None
        levels = {variable: self._levels_shown(variable, list(each)) for variable, each in labels.items()}
        seen = set()
        for row, term in rows:
            pairs = zip(term, row.parts, strict=True)
            cell = tuple((v, None if part.level is None else levels[v][part.level]) for v, part in pairs)
            seen.add(_name(tuple(sorted(cell, key=str))))
            if row.estimated:
                yield row.term, cell
        printed = {tuple(sorted(term)) for _, term in rows}
        for term in self.terms[1:]:
            for cell in self.cells(term, with_bases=tuple(sorted(term)) not in printed):
                if _name(tuple(sorted(cell, key=str))) not in seen:
                    yield _name(cell), cell

    def _levels_shown(self, variable: Variable, labels: Sequence[str]) -> dict[str, Level]:
        """By their labels or numbers. Where the data lack the labels, by their order, which is a guess."""
        levels, base = self.levels(variable), self.base(variable)
        found: dict[str, Level] = {}
        for label in labels:
            if (level := self._labelled(variable.name, label, levels, [*found.values(), base])) is not None:
                found[label] = level
        if len(found) == len(labels):
            return found
        ordered = [level for level in levels if level != base or len(labels) == len(levels)]
        if len(ordered) != len(labels):
            raise NotFollowedError(
                f"the levels of `{variable.name}` in these data are not those of its table"
            )
        self._guessed["levels"] = (
            f"the data lack the labels of `{variable.name}`, whose levels were taken in order"
        )
        return dict(zip(labels, ordered, strict=True))

    def _labelled(
        self, name: str, label: str, levels: Sequence[Level], taken: Sequence[Level | None]
    ) -> Level | None:
        labels = self.workspace.value_labels(name)
        texts = {
            level: level if isinstance(level, str) else labels.get(level, number_text(level))
            for level in levels
        }
        fitting = [level for level, text in texts.items() if text.strip() == label]
        if not fitting and (cut := re.match(r"(.*?)(?:\.\.|~)", label)):
            fitting = [level for level, text in texts.items() if text.strip().startswith(cut[1])]
        if not fitting and label.isdecimal() and not any(isinstance(level, str) for level in levels):
            return float(label)
        return next((level for level in fitting if level not in taken), next(iter(fitting), None))

    # What later commands may ask of the fit.

    def stored(self, name: str) -> Node:
        data = self.workspace.data.step
        if name == "e(sample)" and self.command.verb != "reghdfe":
            return own("or_zero", within(data, self.sample, aligned=True))
        if name == "e(N)" and self.command.verb != "reghdfe" and self.command.weight_kind != "f":
            return self.workspace.summary(ROWS, self.sample)
        if found := re.fullmatch(r"_(?:b|coef)\[(.*)\]", name):
            names = [*self.all_cells(), "_cons"]
            place = names.index(variable_name(found[1], names))
            return within(data, own("identified", self.coefficients, Numeral(place)))
        raise NotFollowedError(f"lmcheck does not know `{name}`")

    @cached_property
    def coefficients(self) -> Node:
        if self.command.verb == "reghdfe" and self.absorbed:
            raise NotFollowedError("lmcheck does not follow the results of reghdfe")
        effects = [Name(names[0]) for names in self.absorbed]
        nodes = [self.values(self.response), *effects, *map(self.column, self.all_cells().values())]
        settings = Numeral(self.has_constant), Numeral(len(effects))
        return within(
            self.workspace.data.step,
            own("coefficients", self.sample, self.weight or Numeral(1), *settings, *nodes),
        )


def _constant(level: Level) -> Node:
    return Text(level) if isinstance(level, str) else Numeral(level)


def _name(cell: Cell) -> str:
    """Such as ``x``, ``2.region`` or ``2.region#c.x``."""
    if cell == ((cell[0][0], None),):
        return str(cell[0][0])
    marks = (
        "c" if level is None else level if isinstance(level, str) else number_text(level) for _, level in cell
    )
    return "#".join(f"{mark}{v.operators}.{v.name}" for mark, (v, _) in zip(marks, cell, strict=True))


def _prints_as(variable: Variable, part: Part) -> bool:
    if variable.operators != part.operators or bool(variable.is_factor) != (part.level is not None):
        return False
    start, tilde, end = part.name.partition("~")
    if tilde:
        return variable.name.startswith(start) and variable.name.endswith(end)
    return variable.name.lower() == part.name.lower()


def _in_order_of(term: Term, parts: Sequence[Part]) -> Term | None:
    """Stata prints the factors of an interaction first."""
    left, ordered = list(term), []
    for part in parts:
        if (variable := next((v for v in left if _prints_as(v, part)), None)) is None:
            return None
        left.remove(variable)
        ordered.append(variable)
    return None if left else tuple(ordered)
