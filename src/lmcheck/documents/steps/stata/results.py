"""What later commands may ask of a least-squares fit: ``_b[]``, ``e()`` and ``predict``."""

import re
from dataclasses import replace

from lmcheck.design.syntax import Name, Node, Numeral, Text
from lmcheck.documents.steps.stata.commands import Command
from lmcheck.documents.steps.stata.expressions import ROW, ROWS, binary, is_present, only_where, own
from lmcheck.documents.steps.stata.model import Model
from lmcheck.documents.steps.stata.summaries import summarised
from lmcheck.documents.steps.stata.variables import create
from lmcheck.documents.steps.stata.varlists import variable_name
from lmcheck.documents.steps.stata.workspace import Workspace
from lmcheck.documents.steps.steps import UNLISTED, NotFollowedError, Select, within

# By their names in the catalogue.
_SCALARS = {
    "e(r2)": "r_squared",
    "e(r2_a)": "adj_r_squared",
    "e(rss)": "residual_ss",
    "e(mss)": "model_ss",
    "e(rmse)": "sigma",
}
_OF_ROWS = {
    "Leverage": "leverage",
    "Hat": "leverage",
    "RSTAndard": "standardised_residuals",
    "RSTUdent": "studentised_residuals",
    "Cooksd": "cooks_distance",
}
_RESIDUAL = "(residual)"


def stored(model: Model, name: str) -> Node:
    data, command = model.workspace.data.step, model.command
    if name == "e(sample)":
        return own("or_zero", within(data, model.sample, aligned=True))
    if name == "e(N)" and command.verb != "reghdfe" and command.weight_kind != "f":
        return model.workspace.summary(ROWS, model.sample)
    if name in _SCALARS:
        return within(data, _statistic(model, _SCALARS[name]))
    if found := re.fullmatch(r"_(?:b|coef)\[(.*)\]", name):
        names = [*model.all_cells, "_cons"]
        word = re.sub(r"^[lfd]\d*\.", lambda operator: operator[0].upper().replace("1.", "."), found[1])
        return within(
            data, own("identified", _coefficients(model), Numeral(names.index(variable_name(word, names))))
        )
    raise NotFollowedError(f"lmcheck does not know `{name}`")


def _fit(model: Model) -> list[Node]:
    """The arguments that stand for it in ``functions.results``."""
    effects = [own("group", Numeral(1), *map(Name, names)) for names in model.absorbed]
    columns = [model.values(model.response), *effects, *map(model.column, model.all_cells.values())]
    settings = model.weight or Numeral(1), Numeral(model.has_constant), Numeral(len(effects))
    return [model.sample, *settings, *columns]


def _coefficients(model: Model) -> Node:
    return within(model.workspace.data.step, own("coefficients", *_fit(model)))


def _statistic(model: Model, name: str) -> Node:
    if model.command.verb != "regress" or model.weight:
        raise NotFollowedError("lmcheck follows it only after `regress` without weights")
    return own("statistic", Text(name), *_fit(model))


def predict(workspace: Workspace, command: Command, model: Model) -> None:
    command.allow("xb", "Residuals", "e", "u", "ue", *_OF_ROWS)
    *kind, name = command.arguments.split() or [""]
    if model.command.verb == "reghdfe" and model.absorbed:
        raise NotFollowedError("lmcheck does not follow it after `reghdfe`")
    by: list[str] = []
    if statistic := next((each for option, each in _OF_ROWS.items() if command.has(option)), None):
        own_rows = own("in_sample", model.sample, _statistic(model, statistic))
        value: Node = within(model.workspace.data.step, own_rows, aligned=True)
    else:
        now = replace(model, workspace=workspace)
        value = own("prediction", _coefficients(model), ROW, *map(now.column, model.all_cells.values()))
        value = only_where(is_present(ROW, *map(now.values, model.variables[1:])), value)
        if command.options and not command.has("xb"):
            value = binary(now.values(model.response), "-", value)
        if command.options and model.absorbed and not command.has("xb", "ue"):
            value, by = (
                _part_of_residual(workspace, model, value, is_effect=command.has("u")),
                model.absorbed[0],
            )
    create(workspace, command, name, only_where(workspace.where(command), value), "".join(kind), by)
    if by:
        workspace.advance(Select(UNLISTED, workspace.data.step, (_RESIDUAL,), drop=True))


def _part_of_residual(workspace: Workspace, model: Model, residual: Node, *, is_effect: bool) -> Node:
    """Within each panel, its effect or the rest."""
    if model.weight:
        raise NotFollowedError("lmcheck does not follow it after a model with effects and weights")
    workspace.assign(_RESIDUAL, only_where(stored(model, "e(sample)"), residual))
    effect = only_where(is_present(Name(_RESIDUAL)), summarised("mean", Name(_RESIDUAL)))
    return effect if is_effect else binary(Name(_RESIDUAL), "-", effect)
