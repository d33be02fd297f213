"""The commands that name, order and label variables."""

import re
from dataclasses import replace

from lmcheck.design.syntax import Name
from lmcheck.documents.steps.stata.commands import (
    Command,
    number_text,
    outer_pieces,
    spells,
    words,
)
from lmcheck.documents.steps.stata.expressions import (
    own,
)
from lmcheck.documents.steps.stata.variables import assignment, check_new, create
from lmcheck.documents.steps.stata.workspace import Workspace
from lmcheck.documents.steps.steps import NotFollowedError, Rename, Select


def rename(workspace: Workspace, command: Command) -> None:
    command.allow("Lower", "Upper")
    parts = [piece.strip("()") for piece in outer_pieces(command.arguments) if piece.strip()]
    if command.options:
        change = str.lower if command.has("Lower") else str.upper
        rename_variables(workspace, {name: change(name) for name in workspace.variables(" ".join(parts))})
        return
    if len(parts) != 2 or re.search(r"[#?.]", "".join(parts)) or max(p.count("*") for p in parts) > 1:
        raise NotFollowedError("lmcheck does not follow this form of it")
    old, new = workspace.variables(parts[0]), parts[1].split()
    if len(new) == 1 and re.search("[*=]", new[0]):
        start, _, end = parts[0].partition("*")
        new = [
            new[0].replace("=", name).replace("*", name.removeprefix(start).removesuffix(end)) for name in old
        ]
    if len(old) != len(new):
        raise NotFollowedError("it does not name a new variable for each of the old")
    check_new(workspace, command, *set(new).difference(old))
    rename_variables(workspace, dict(zip(old, new, strict=True)))


def rename_variables(workspace: Workspace, names: dict[str, str]) -> None:
    data = workspace.data
    workspace.data = replace(
        data,
        step=Rename(workspace.origin, data.step, names),
        types={names.get(name, name): kind for name, kind in data.types.items()},
        label_names={names.get(name, name): labels for name, labels in data.label_names.items()},
        sorted_by=tuple(names.get(name, name) for name in data.sorted_by),
        panel=names.get(data.panel, data.panel),
        time=names.get(data.time, data.time),
    )


def order(workspace: Workspace, command: Command) -> None:
    """The order of the variables matters to ranges such as ``a-z``."""
    command.allow("first", "last", "Before", "After", "ALPHAbetic")
    moved = list(dict.fromkeys(workspace.variables(command.arguments)))
    moved = sorted(moved) if command.has("ALPHAbetic") else moved
    rest = [name for name in workspace.names if name not in moved]
    place = len(rest) if command.has("last") else 0
    if beside := command.option("Before", "After"):
        place = (rest + moved).index(workspace.variable(beside)) + command.has("After")
    workspace.advance(Select(workspace.origin, workspace.data.step, (*rest[:place], *moved, *rest[place:])))


def label(workspace: Workspace, command: Command) -> None:
    """Labels of values name the rows of a model's table."""
    action, *rest = words(command.arguments) or [""]
    data = workspace.data
    if spells(action, "DEfine") and rest:
        pairs = zip(rest[1::2], rest[2::2], strict=False)
        given = {float(code): text for code, text in pairs if re.fullmatch(r"-?\d+", code)}
        kept = {} if command.has("replace") else data.labels.get(rest[0], {})
        workspace.data = replace(data, labels={**data.labels, rest[0]: {**kept, **given}})
    elif spells(action, "VALues") and len(rest) > 1:
        names = dict.fromkeys(workspace.variables(" ".join(rest[:-1])), rest[-1])
        workspace.data = replace(data, label_names={**data.label_names, **names})


def clone(workspace: Workspace, command: Command) -> None:
    _, name, word = assignment(command)
    source, where = workspace.variable(word), workspace.where(command)
    value = Name(source) if where is None else own("where", where, Name(source))
    create(workspace, command, name, value, workspace.type_of(source), ())
    set_labels(workspace, name, dict(workspace.value_labels(source)))


def set_labels(workspace: Workspace, name: str, labels: dict[float, str]) -> None:
    data = workspace.data
    workspace.data = replace(
        data, labels={**data.labels, name: labels}, label_names={**data.label_names, name: name}
    )


def characteristic(workspace: Workspace, command: Command) -> None:
    if found := re.fullmatch(r"(?:define +)?(\w+) *\[omit\] *(.*)", command.rest):
        level = number_text(float(found[2])) if found[2].isdecimal() else "".join(words(found[2]))
        workspace.data = replace(workspace.data, omitted={**workspace.data.omitted, found[1]: level})
