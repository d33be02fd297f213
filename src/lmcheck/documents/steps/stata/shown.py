"""What an output shows of its model, and which of a command's columns each row of its table is."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lmcheck.documents.steps.stata.commands import Command, number_text
from lmcheck.documents.steps.stata.model import Cell, Level, Model, cell_name
from lmcheck.documents.steps.stata.varlists import Term, Variable, matching, variable_name
from lmcheck.documents.steps.stata.workspace import Workspace
from lmcheck.documents.steps.steps import NotFollowedError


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


class Columns(NamedTuple):
    cells: dict[str, Cell]  # by the names of the coefficients
    doubt: str = ""  # a clause, if which is which is a guess


def as_shown(workspace: Workspace, shown: Shown) -> Model:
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
    listed = {"absorb": shown.absorbed, "cluster": shown.clusters}
    options = {name: " ".join(words) for name, words in listed.items() if words}
    options |= {} if shown.constant else {"noconstant": ""}
    return Model(workspace, Command(shown.verb, options=options), list(terms))


def is_shown_by(model: Model, shown: Shown) -> bool:
    """Whether the output has this response, and no variable that the command lacks."""
    if shown.rows is None:
        return True
    has_response = not shown.response.name or _prints_as(model.response, shown.response)
    return has_response and all(term for _, term in _terms_shown(model, shown))


def _terms_shown(model: Model, shown: Shown) -> Iterator[tuple[Row, Term | None]]:
    """Two variables may be cut to one name, and then they come in order."""
    terms = model.terms[1:]
    by_name: dict[tuple[Part, ...], list[Term]] = {}
    for row in shown.rows or ():
        key = tuple(part._replace(level=part.level and "") for part in row.parts)
        if key not in by_name:
            by_name[key] = [ordered for term in terms if (ordered := _in_order_of(term, key))]
        found = by_name[key]
        is_single = len(found) > 1 and all(part.level is None for part in key)
        yield row, found.pop(0) if is_single else next(iter(found), None)


def columns_shown(model: Model, shown: Shown) -> Columns:
    """Those of its rows, and then any that the command has and the table leaves out."""
    rows = [(row, term) for row, term in _terms_shown(model, shown) if term]
    labels: dict[Variable, dict[str, None]] = {}
    for row, term in rows:
        for variable, part in zip(term, row.parts, strict=True):
            if part.level is not None:
                labels.setdefault(variable, {})[part.level] = None
    levels, doubt = {}, ""
    for variable, each in labels.items():
        levels[variable] = _by_label(model, variable, list(each))
        if len(levels[variable]) < len(each):
            levels[variable] = _by_order(model, variable, list(each))
            doubt = f"the data lack the labels of `{variable.name}`, whose levels were taken in order"
    cells, seen = {}, set()
    for row, term in rows:
        pairs = zip(term, row.parts, strict=True)
        cell = tuple((v, None if part.level is None else levels[v][part.level]) for v, part in pairs)
        seen.add(_unordered(cell))
        if row.estimated:
            cells[row.term] = cell
    printed = {tuple(sorted(term)) for _, term in rows}
    for term in () if model.is_selected else model.terms[1:]:
        others = model.cells(
            term, with_bases=tuple(sorted(term)) not in printed and not model.has_margins(term)
        )
        cells |= {cell_name(cell): cell for cell in others if _unordered(cell) not in seen}
    return Columns(cells, doubt)


def _unordered(cell: Cell) -> str:
    return cell_name(tuple(sorted(cell, key=str)))


def _by_label(model: Model, variable: Variable, labels: Sequence[str]) -> dict[str, Level]:
    """The levels that have these labels or numbers."""
    levels, base = model.levels(variable), model.base(variable)
    found: dict[str, Level] = {}
    for label in labels:
        if (
            level := level_labelled(model, variable.name, label, levels, [*found.values(), base])
        ) is not None:
            found[label] = level
    return found


def _by_order(model: Model, variable: Variable, labels: Sequence[str]) -> dict[str, Level]:
    levels, base = model.levels(variable), model.base(variable)
    ordered = [level for level in levels if level != base or len(labels) == len(levels)]
    if len(ordered) != len(labels):
        raise NotFollowedError(f"the levels of `{variable.name}` in these data are not those of its table")
    return dict(zip(labels, ordered, strict=True))


def level_labelled(
    model: Model, name: str, label: str, levels: Sequence[Level], taken: Sequence[Level | None]
) -> Level | None:
    labels = model.workspace.value_labels(name)
    texts = {
        level: level if isinstance(level, str) else labels.get(level, number_text(level)) for level in levels
    }
    fitting = [level for level, text in texts.items() if text.strip() == label]
    if not fitting and (cut := re.match(r"(.*?)(?:\.\.|~)", label)):
        fitting = [level for level, text in texts.items() if text.strip().startswith(cut[1])]
    if not fitting and label.isdecimal() and not any(isinstance(level, str) for level in levels):
        return float(label)
    return next((level for level in fitting if level not in taken), next(iter(fitting), None))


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
