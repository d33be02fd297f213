"""The commands that make a variable for each level: ``tabulate, generate()`` and ``xi``."""

import re

from lmcheck.core.design import MAX_COLUMNS
from lmcheck.design.syntax import Name, Node, Numeral
from lmcheck.documents.steps.stata.commands import Command, number_text
from lmcheck.documents.steps.stata.expressions import binary, constant, is_present, only_where
from lmcheck.documents.steps.stata.variables import check_new
from lmcheck.documents.steps.stata.workspace import Workspace
from lmcheck.documents.steps.steps import NotFollowedError, Select

_XI_TERM = re.compile(r"(?<![\w.])[iI]\.([\w~]+)(?:([*|])([iI]\.)?([\w~]+))?")
_STEM = 11  # the most characters before the level in a name that ``xi`` makes


def indicator(value: Node, level: float | str) -> Node:
    """Missing where the value is."""
    is_level = binary(value, "==", constant(level))
    return only_where(is_present(value), is_level)


def tabulate(workspace: Workspace, command: Command) -> None:
    workspace.results = {}
    if not (stub := command.option("Generate")):
        return
    source, where = workspace.variable(command.arguments), workspace.where(command)
    if command.has("Missing") or command.weight or command.prefixes:
        raise NotFollowedError("lmcheck follows it only without weights, groups and missing values")
    levels = workspace.levels(Name(source), where)
    names = [f"{stub}{place}" for place in range(1, len(levels) + 1)]
    check_new(workspace, command, *names)
    for name, level in zip(names, levels, strict=True):
        workspace.assign(name, only_where(where, indicator(Name(source), level)))
    workspace.results = {"r(r)": Numeral(len(levels))}
    _doubt_levels(workspace, source, names)


def _doubt_levels(workspace: Workspace, source: str, names: list[str]) -> None:
    if not workspace.inspector.is_certain(workspace.data.step, Name(source)):
        workspace.unknown(f"the levels of `{source}` rest on a step that was not followed", names)


def xi(workspace: Workspace, command: Command) -> None:
    expand_xi(workspace, command, command.arguments)


def expand_xi(workspace: Workspace, command: Command, text: str) -> str:
    """Make the indicators that the text asks for, and return it with their names in its terms' places."""
    command.allow("PREfix", "noomit")
    prefix = command.option("PREfix") or "_I"
    if earlier := tuple(name for name in workspace.names if name.startswith(prefix)):
        workspace.advance(Select(workspace.origin, workspace.data.step, earlier, drop=True))
    stems: dict[str, str] = {}  # what each is of
    made: set[str] = set()

    def make(stem: str, meaning: str, columns: dict[str, Node]) -> list[str]:
        if stems.setdefault(stem, meaning) != meaning or len(made) + len(columns) > MAX_COLUMNS:
            raise NotFollowedError(
                f"two of its terms would be called `{stem}`, or it makes too many variables"
            )
        for name, value in ((f"{stem}_{suffix}", value) for suffix, value in columns.items()):
            if name not in made:
                workspace.assign(name, value, "float")
                made.add(name)
        return [f"{stem}_{suffix}" for suffix in columns]

    def main_effect(name: str) -> tuple[dict[str, Node], list[str]]:
        columns = _indicators(workspace, name, omit=not command.has("noomit"))
        return columns, make((prefix + name)[:_STEM], name, columns)

    def expanded(term: re.Match[str]) -> str:
        first = workspace.variable(term[1])
        columns, names = main_effect(first)
        if not term[2]:
            return " ".join(names)
        second, stem = workspace.variable(term[4]), f"{prefix}{first[:3]}X"
        if term[3]:
            others, other_names = main_effect(second)
            if len(columns) * len(others) > MAX_COLUMNS:
                raise NotFollowedError(f"it makes more than {MAX_COLUMNS:,} variables")
            products = {f"{i}_{j}": binary(a, "*", b) for i, a in columns.items() for j, b in others.items()}
            return " ".join([*names, *other_names, *make(stem + second[:3], term[0], products)])
        slopes = {level: binary(column, "*", Name(second)) for level, column in columns.items()}
        return " ".join(
            [*(names if term[2] == "*" else ()), second, *make((stem + second)[:_STEM], term[0], slopes)]
        )

    return _XI_TERM.sub(expanded, text)


def _indicators(workspace: Workspace, name: str, *, omit: bool) -> dict[str, Node]:
    """By the number in their names: the level itself if all are whole and not negative, or else its place."""
    levels = workspace.levels(Name(name))
    texts = [level if isinstance(level, str) else number_text(level) for level in levels]
    is_natural = not workspace.is_text(name) and all(map(str.isdecimal, texts))
    suffixes = texts if is_natural else [str(place) for place in range(1, len(levels) + 1)]
    base = workspace.data.omitted.get(name)
    omitted = texts.index(base) if base in texts else 0
    return {
        suffix: indicator(Name(name), level)
        for place, (suffix, level) in enumerate(zip(suffixes, levels, strict=True))
        if place != omitted or not omit
    }
