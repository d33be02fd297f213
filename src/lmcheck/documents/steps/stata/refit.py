"""The frame and the formula with which a command's model is refitted.

Stata's table names every column, so each becomes a variable of that name, and no coding is left to guess.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lmcheck.claims.claim import Specification
from lmcheck.design.deparse import quote_name
from lmcheck.design.syntax import Name, Node, Numeral
from lmcheck.documents.steps.stata.expressions import ROW, binary, constant, own
from lmcheck.documents.steps.stata.model import Model
from lmcheck.documents.steps.stata.shown import Columns, Shown, columns_shown, level_labelled
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Assign,
    Filter,
    NotFollowedError,
    Sort,
    Step,
    Unknown,
    call,
)

WEIGHT = ".weight"  # no variable of Stata's has a dot in its name
Prepared = tuple[Step, Specification]


def prepared(model: Model, told: Specification, shown: Shown | None, doubt: str = "") -> Prepared:
    if model.command.verb == "xtreg" and shown and shown.absorbed:  # a file may have its panels set
        model = replace(
            model, command=replace(model.command, options={**model.command.options, "i": shown.absorbed[0]})
        )
    step = _sample(model, shown.group if shown and model.command.prefixes else "")
    if model.command.verb == "anova" and shown and shown.rows is None:  # which tests whole terms
        for name in {v.name for term in model.terms[1:] for v in term if v.is_factor}:
            step = Assign(UNLISTED, step, name, call("factor", Name(name)))
        terms = [":".join(quote_name(str(variable)) for variable in term) for term in model.terms[1:]]
    else:
        columns = (
            Columns(model.all_cells) if shown is None or shown.rows is None else columns_shown(model, shown)
        )
        for name, cell in columns.cells.items():
            if cell != ((cell[0][0], None),) or name != str(cell[0][0]):
                step = Assign(UNLISTED, step, name, model.column(cell, operated=True))
        terms, doubt = list(map(quote_name, columns.cells)), doubt or columns.doubt
    for name, names in zip(shown.clusters if shown else (), model.clusters, strict=False):
        if [name] != names:
            step = Assign(UNLISTED, step, name, own("group", Numeral(1), *map(Name, names)))
    if doubt:
        step = Unknown(model.workspace.origin, step, None, doubt)
    has_constant = model.has_constant or bool(shown and shown.constant)
    return step, _specification(model, told, terms if has_constant else [*terms, "0"])


def _sample(model: Model, group: str) -> Step:
    """The rows that are used, with a variable for each lag and for the weights."""
    workspace, command = replace(model.workspace), model.command
    if command.weight_kind == "i":
        raise NotFollowedError("it has importance weights, which lmcheck does not take")
    sample = own("all", model.sample, *_in_group(model, group))
    workspace.check_order([sample], None)
    step = workspace.data.step
    numeric = dict.fromkeys(variable.name for variable in model.variables if not variable.is_factor)
    for name in numeric:
        if workspace.is_text(name):
            raise NotFollowedError(f"`{name}` is text in these data, and Stata had numbers")
        if workspace.storage == "float":
            step = Assign(UNLISTED, step, name, own("float", Name(name)))
    for variable in model.variables:
        if variable.operators:
            step = Assign(UNLISTED, step, str(variable), model.values(variable))
    if model.weight:
        step = Assign(UNLISTED, step, WEIGHT, own("each_row", model.weight, ROW))
    step = Filter(UNLISTED, step, sample)
    if command.verb == "newey" and (time := command.option("t") or workspace.data.time):
        step = Sort(UNLISTED, step, (Name(workspace.variable(time)),))
    return step


def _in_group(model: Model, group: str) -> Iterator[Node]:
    for word, label in re.findall(r"(\w+) = ?(.*?)(?=, \w+ =|$)", group):
        name = model.workspace.variable(word)
        if label in (".", ""):
            yield own("missing", Name(name))
        else:
            level = level_labelled(model, name, label, model.workspace.levels(Name(name)), ())
            if level is None:
                raise NotFollowedError(f"the data have no group `{name} = {label}`")
            yield binary(Name(name), "==", constant(level))


def _specification(model: Model, told: Specification, terms: Sequence[str]) -> Specification:
    absorbed = tuple("^".join(map(quote_name, names)) for names in model.absorbed)
    formula = f"{quote_name(str(model.response))} ~ {' + '.join(terms) or '1'}"
    return told._replace(
        formula=f"{formula} | {' + '.join(absorbed)}" if absorbed else formula,
        absorbed=absorbed,
        weights=WEIGHT if model.weight else None,
        frequencies=model.command.weight_kind == "f",
        singletons=model.command.verb != "reghdfe" or model.command.has("KEEPSINgletons"),
        gapped=False,
    )
