"""The commands that make or change variables."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lmcheck.design.syntax import Call, Name, Node, Numeral, walk
from lmcheck.documents.steps.stata.commands import (
    Command,
    RefusedError,
)
from lmcheck.documents.steps.stata.expressions import (
    ROW,
    ROWS,
    binary,
    is_present,
    own,
)
from lmcheck.documents.steps.stata.workspace import Workspace, count_of
from lmcheck.documents.steps.steps import UNLISTED, NotFollowedError, Select, call, within

NEW_VARIABLE = re.compile(r"(?:(byte|int|long|float|double|str\w*) +)?([^\s=:]+) *(?:: *(\w+) *)?=(.*)")
_TYPES = ("byte", "int", "long", "float", "double")


def assignment(command: Command) -> tuple[str, str, str]:
    """The type, the variable and what follows the equals sign."""
    if not (found := NEW_VARIABLE.fullmatch(command.arguments)):
        raise NotFollowedError("lmcheck cannot read it")
    return found[1] or "", found[2], found[4].strip()


def check_new(workspace: Workspace, command: Command, *names: str) -> None:
    """Stata makes no variable twice. If the log shows that it made one, its data did not have it."""
    for name in set(names).intersection(workspace.names):
        if command.captured:
            raise RefusedError(f"the data already have `{name}`")
        workspace.unknown(f"the data already have `{name}`, so they are not as the log found them")


def create(
    workspace: Workspace, command: Command, name: str, value: Node, kind: str, by: Sequence[str]
) -> None:
    check_new(workspace, command, name)
    with workspace.grouped(by):
        workspace.assign(name, value, kind or workspace.default_type)
    workspace.confirm(command, "missing values? generated", count_of(own("missing", Name(name))), name)


def by_variables(workspace: Workspace, command: Command) -> list[str]:
    """Those of the prefix ``by``, after any sort that it asks for."""
    if not (prefix := command.prefixes.get("by")):
        return []
    groups, _, within_groups = prefix.arguments.partition("(")
    names = workspace.variables(groups)
    if prefix.verb != "by" or prefix.has("Sort"):
        workspace.sort(names + workspace.variables(within_groups.rstrip(") ")))
    return names


def generate(workspace: Workspace, command: Command) -> None:
    command.allow("After", "Before")
    kind, name, text = assignment(command)
    by, where = by_variables(workspace, command), workspace.where(command)
    value = workspace.expression(text, where)
    create(workspace, command, name, value if where is None else own("where", where, value), kind, by)
    if beside := command.option("After", "Before"):
        names = [each for each in workspace.names if each != name]
        names.insert(names.index(workspace.variable(beside)) + command.has("After"), name)
        workspace.advance(Select(UNLISTED, workspace.data.step, tuple(names)))


def replace_values(workspace: Workspace, command: Command) -> None:
    command.allow("NOPromote")
    _, word, text = assignment(command)
    name, by = workspace.variable(word), by_variables(workspace, command)
    where, before = workspace.where(command), workspace.data.step
    value = workspace.expression(text, where)
    above = call("element", Name(name), binary(ROW, "-", Numeral(1)))
    is_carried = value == above and not _reads_rows_above(where, name)
    if is_carried:
        value, where = own("carried", Name(name), where or Numeral(1)), None
    with workspace.grouped(by):
        workspace.assign(name, value, workspace.type_of(name), where)
    is_first = value == call("element", Name(name), Numeral(1))
    if (_reads_rows_above(value, name) and not is_first) or _reads_rows_above(where, name):
        workspace.unknown("each row rests on rows that it has just replaced", [name])
    changed = count_of(binary(Name(name), "!=", within(before, Name(name))))
    workspace.confirm(command, "real changes? made", changed, name)


def _reads_rows_above(expression: Node | None, name: str) -> bool:
    for node in walk(expression) if expression else ():
        match node:
            case Call("element", (target, index)) if target.value == Name(name):
                is_below = index.value in (ROW, ROWS, own("plus", ROW, Numeral(1)))
                if not is_below:
                    return True
            case Call("stata.lag", (target, *_)) if target.value == Name(name):
                return True
    return False


def mark(workspace: Workspace, command: Command) -> None:
    """``mark`` notes the rows that it takes, and ``markout`` takes out those with missing values."""
    name, _, others = command.arguments.partition(" ")
    if command.verb == "mark":
        create(workspace, command, name, own("each_row", workspace.where(command) or Numeral(1), ROW), "", ())
    else:
        columns = map(Name, [name := workspace.variable(name), *workspace.variables(others)])
        workspace.assign(name, own("all", Name(name), is_present(*columns)), "float")


def recast(workspace: Workspace, command: Command) -> None:
    kind, _, names = command.arguments.partition(" ")
    for name in workspace.variables(names) if kind in _TYPES else ():
        if command.has("force"):
            workspace.assign(name, Name(name), kind)
        elif kind in ("long", "double"):
            workspace.data = replace(workspace.data, types={**workspace.data.types, name: kind})
