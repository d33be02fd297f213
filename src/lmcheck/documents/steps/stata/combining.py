"""The commands that combine the data with a file."""

import re
from dataclasses import replace

from lmcheck.design.syntax import Name, Numeral
from lmcheck.documents.steps.stata.commands import Command, spells, words
from lmcheck.documents.steps.stata.expressions import ROW, binary, own
from lmcheck.documents.steps.stata.files import opened
from lmcheck.documents.steps.stata.workspace import Data, Workspace, count_of
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Append,
    Assign,
    Evidence,
    Join,
    NotFollowedError,
    Rename,
    Select,
    call,
)

_RESULTS = {"MASter": 1, "USing": 2, "MATch": 3, "MATched": 3, "MATches": 3, "1": 1, "2": 2, "3": 3}
_ROW = "(row)"


def append(workspace: Workspace, command: Command) -> None:
    command.allow("force", "NOLabel", "NONOTEs")
    for path in words(command.using):
        other = opened(workspace, path)
        workspace.inspector.names(other.step)
        _combine(workspace, other, Append(workspace.origin, workspace.data.step, other.step))


def merge(workspace: Workspace, command: Command) -> None:
    """Before version 11 it named no kind of match, and its option ``keep`` listed variables."""
    harmless = (
        "assert",
        "force",
        "NOLabel",
        "NONOTEs",
        "NOREPort",
        "sorted",
        "sort",
        "UNIQue",
        "UNIQMaster",
        "UNIQUsing",
    )
    command.allow("KEEPUSing", "GENerate", "_merge", "NOGENerate", "keep", "NOKeep", *harmless)
    key_text = re.sub(r"^[1mn] *: *[1mn]\s*", "", command.arguments)
    kind = command.arguments.removesuffix(key_text)
    other = opened(workspace, command.using)
    theirs = replace(workspace, data=other)
    is_by_row = key_text in ("_n", "")
    keys = [_ROW] if is_by_row else workspace.variables(key_text)
    for each in (workspace, theirs) if is_by_row else ():
        each.assign(_ROW, ROW)
    if "1" not in kind and _repeats(workspace, keys) and _repeats(theirs, keys):
        raise NotFollowedError("its keys repeat in both sets of data, which Stata then pairs by their order")
    using = theirs.data.step
    if kept := command.option("KEEPUSing" if kind else "keep"):
        using = Select(UNLISTED, using, tuple(dict.fromkeys([*keys, *theirs.variables(kept)])))
    result = "(merge)" if command.has("NOGENerate") else command.option("GENerate", "_merge") or "_merge"
    shared = [
        name for name in workspace.inspector.names(using) if name in workspace.names and name not in keys
    ]
    using = Rename(UNLISTED, using, {name: f"({name})" for name in shared})
    step = Join(workspace.origin, workspace.data.step, using, _paired(keys), "outer", None, result)
    _combine(workspace, other, replace(step, how="left") if command.has("NOKeep") else step)
    for name in shared:  # a row that only the file has brings its own values
        is_added = binary(Name(result), "==", Numeral(2))
        value = own("cond", is_added, Name(f"({name})"), Name(name))
        workspace.advance(Assign(UNLISTED, workspace.data.step, name, value))
    if kind and (wanted := (command.option("keep") or "").split()):
        codes = {code for word in wanted for spelling, code in _RESULTS.items() if spells(word, spelling)}
        workspace.filter(own("any", Numeral(0), *(binary(Name(result), "==", Numeral(c)) for c in codes)))
    if found := re.search(r"^ +[Mm]atched +([\d,]+)", command.printed, re.MULTILINE):
        matched, stated = count_of(binary(Name(result), "==", Numeral(3))), int(found[1].replace(",", ""))
        workspace.advance(Evidence(workspace.origin, workspace.data.step, matched, stated, "matched"))
    workspace.advance(
        Select(UNLISTED, workspace.data.step, ("(merge)", _ROW, *(f"({name})" for name in shared)), drop=True)
    )
    if not is_by_row:
        workspace.data = replace(workspace.data, ties=Numeral(1))  # the manual promises no order


def join(workspace: Workspace, command: Command) -> None:
    """``joinby``, which makes every pair of rows that match."""
    command.allow("NOLabel")
    other, keys = opened(workspace, command.using), workspace.variables(command.arguments)
    workspace.inspector.names(other.step)
    _combine(
        workspace,
        other,
        Join(workspace.origin, workspace.data.step, other.step, _paired(keys) or None, "inner"),
    )
    workspace.data = replace(workspace.data, ties=Numeral(1))


def _paired(keys: list[str]) -> tuple[tuple[str, str], ...]:
    return tuple((key, key) for key in keys)


def _repeats(workspace: Workspace, keys: list[str]) -> bool:
    return bool(workspace.single(call("any", call("duplicated", *map(Name, keys))))[0])


def _combine(workspace: Workspace, other: Data, step: Append | Join) -> None:
    data = workspace.data
    workspace.data = replace(
        data,
        step=step,
        types={**other.types, **data.types},
        sorted_by=(),
        labels={**other.labels, **data.labels},
        label_names={**other.label_names, **data.label_names},
        followed=data.followed and other.followed,
    )
