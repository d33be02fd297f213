"""The commands that load, save and combine data. A file is only ever a name: no path is opened."""

import re
from contextlib import suppress
from dataclasses import replace

from lmcheck.design.syntax import Name, Numeral
from lmcheck.documents.steps.stata.commands import Command, spells, unquoted, words
from lmcheck.documents.steps.stata.expressions import ROWS, binary, own
from lmcheck.documents.steps.stata.workspace import Data, Workspace, count_of
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Append,
    Assign,
    Evidence,
    Join,
    Load,
    NotFollowedError,
    Rename,
    Select,
)
from lmcheck.errors import InputError

TEMPORARY = "(temporary)"  # starts the name of a ``tempfile``
_RESULTS = {"MASter": 1, "USing": 2, "MATch": 3, "MATched": 3, "MATches": 3, "1": 1, "2": 2, "3": 3}
_LONGEST_NAME = 32


def file_stem(path: str) -> str:
    return re.split(r"[/\\]", unquoted(path))[-1].lower().removesuffix(".dta")


def _opened(workspace: Workspace, path: str) -> Data:
    """The data as the log saved them under this name, or else the file."""
    return workspace.saved.get(file_stem(path)) or Data(Load(workspace.origin, unquoted(path), "Stata"))


def use(workspace: Workspace, command: Command) -> None:
    workspace.data = _opened(workspace, command.using or command.arguments)
    if workspace.storage == "float":
        _in_single_precision(workspace)
    if where := workspace.where(command):
        workspace.filter(where)
    if command.using and command.arguments:
        names = tuple(workspace.variables(command.arguments))
        workspace.advance(Select(workspace.origin, workspace.data.step, names))


def save(workspace: Workspace, command: Command) -> None:
    """Where the steps so far were not followed, the saved file takes their place if it was given."""
    path = unquoted(command.arguments)
    if path and TEMPORARY not in path and not _is_followed(workspace):
        loaded = Load(workspace.origin, path, "Stata")
        with suppress(InputError):
            if set(workspace.inspector.names(loaded)) >= set(_names_if_any(workspace)):
                workspace.data = replace(workspace.data, step=loaded, ties=None, followed=True)
                workspace.unknown("the file that it saves is taken for the data at this point")
    workspace.saved[file_stem(path)] = workspace.data


def _is_followed(workspace: Workspace) -> bool:
    return workspace.data.followed and bool(_names_if_any(workspace))


def _names_if_any(workspace: Workspace) -> list[str]:
    try:
        return list(workspace.names)
    except InputError:
        return []


def clear(workspace: Workspace, command: Command) -> None:
    if command.arguments in ("", "all", "*"):
        workspace.clear()


def preserve(workspace: Workspace, command: Command) -> None:
    workspace.preserved = workspace.data


def restore(workspace: Workspace, command: Command) -> None:
    if workspace.preserved is None:
        if command.captured:
            return
        raise NotFollowedError("the log does not show the data that were preserved")
    if not command.has("not"):
        workspace.data = workspace.preserved
    if not command.has("PREserve"):
        workspace.preserved = None


def import_file(workspace: Workspace, command: Command) -> None:
    """``import`` and ``insheet``."""
    form, _, rest = ("delimited", "", "") if command.verb == "insheet" else command.arguments.partition(" ")
    path = unquoted(command.using or rest)
    if spells(form, "DELIMited"):
        _import_delimited(workspace, command, path)
    elif spells(form, "EXCel"):
        _import_excel(workspace, command, path)
    else:
        workspace.data = Data(Load(workspace.origin, path, "Stata"))
        command.allow("clear")
    if found := re.search(r"\([\d,]+ vars?, ([\d,]+) obs\)", command.printed):
        count = int(found[1].replace(",", ""))
        workspace.advance(Evidence(workspace.origin, workspace.data.step, ROWS, count, "observations"))


def _import_delimited(workspace: Workspace, command: Command, path: str) -> None:
    separator = "".join(words(command.option("DELIMiters") or "")[:1])
    separator = {"tab": "\t", "\\t": "\t", "comma": ",", "space": " "}.get(separator, separator)
    workspace.data = Data(
        Load(workspace.origin, path, "Stata", {"separator": separator} if separator else {})
    )
    case = command.option("case")
    _name_columns(workspace, "lower" if case is None else case)
    if not command.has("ASDOUBle", "Double") and workspace.default_type == "float":
        _in_single_precision(workspace)
    harmless = ("clear", "Names", "Comma", "Tab", "ENCoding", "BINDQuotes", "STRIPQuotes", "MAXQUOTEDrows")
    command.allow("DELIMiters", "case", "ASDOUBle", "Double", "VARNames", *harmless)
    if command.option("VARNames") not in (None, "1"):
        raise NotFollowedError("its names are not in the first row")


def _in_single_precision(workspace: Workspace) -> None:
    for name in workspace.names:
        workspace.advance(Assign(UNLISTED, workspace.data.step, name, own("imported", Name(name))))


def _import_excel(workspace: Workspace, command: Command, path: str) -> None:
    options: dict[str, object] = {"sheet": unquoted(sheet)} if (sheet := command.option("SHeet")) else {}
    workspace.data = Data(Load(workspace.origin, path, "Stata", options))
    _name_columns(workspace, command.option("case") or "preserve")
    command.allow("SHeet", "FIRSTrow", "case", "clear")
    if not command.has("FIRSTrow"):
        raise NotFollowedError("its names are not in the first row")


def _name_columns(workspace: Workspace, case: str) -> None:
    """A name keeps only its letters, digits and underscores. One that cannot be made is v and a number."""
    change = str.lower if spells(case, "Lower") else str.upper if spells(case, "Upper") else str
    names: dict[str, str] = {}
    for place, old in enumerate(workspace.names, 1):
        new = change(re.sub(r"^\d+", "", re.sub(r"\W", "", old)))[:_LONGEST_NAME]
        names[old] = new if new and new not in names.values() else f"v{place}"
    workspace.advance(
        Rename(UNLISTED, workspace.data.step, {old: new for old, new in names.items() if old != new})
    )


def append(workspace: Workspace, command: Command) -> None:
    command.allow("force", "NOLabel", "NONOTEs")
    for path in words(command.using):
        other = _opened(workspace, path)
        workspace.inspector.names(other.step)
        _combine(workspace, other, Append(workspace.origin, workspace.data.step, other.step))


def merge(workspace: Workspace, command: Command) -> None:
    command.allow(
        "KEEPUSing", "GENerate", "NOGENerate", "keep", "assert", "force", "NOLabel", "NOREPort", "sorted"
    )
    kind, _, key_text = command.arguments.partition(" ")
    if kind.lower().replace("n", "m") not in ("1:1", "m:1", "1:m") or key_text.strip() == "_n":
        raise NotFollowedError("lmcheck follows only merges that are 1:1, m:1 or 1:m on variables")
    keys, other = workspace.variables(key_text), _opened(workspace, command.using)
    step = other.step
    workspace.inspector.names(step)
    if kept := command.option("KEEPUSing"):
        names = replace(workspace, data=other).variables(kept)
        step = Select(UNLISTED, step, tuple(dict.fromkeys([*keys, *names])))
    result = "(merge)" if command.has("NOGENerate") else command.option("GENerate") or "_merge"
    pairs = tuple((key, key) for key in keys)
    _combine(
        workspace, other, Join(workspace.origin, workspace.data.step, step, pairs, "outer", None, result)
    )
    if wanted := (command.option("keep") or "").split():
        codes = {code for word in wanted for spelling, code in _RESULTS.items() if spells(word, spelling)}
        workspace.filter(own("any", Numeral(0), *(binary(Name(result), "==", Numeral(c)) for c in codes)))
    if found := re.search(r"^ +[Mm]atched +([\d,]+)", command.printed, re.MULTILINE):
        matched, stated = count_of(binary(Name(result), "==", Numeral(3))), int(found[1].replace(",", ""))
        workspace.advance(Evidence(workspace.origin, workspace.data.step, matched, stated, "matched"))
    if command.has("NOGENerate"):
        workspace.advance(Select(UNLISTED, workspace.data.step, (result,), drop=True))
    workspace.data = replace(workspace.data, ties=Numeral(1))  # the manual promises no order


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
