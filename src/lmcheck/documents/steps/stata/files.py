"""The commands that load and save data. A file is only ever a name: no path is opened."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from lmcheck.design.syntax import Name, Numeral
from lmcheck.documents.steps.stata.commands import Command, spells, unquoted, words
from lmcheck.documents.steps.stata.expressions import ROW, ROWS, binary, own
from lmcheck.documents.steps.stata.workspace import Data, Workspace
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Assign,
    Evidence,
    Load,
    NotFollowedError,
    Rename,
    Select,
)
from lmcheck.errors import InputError

TEMPORARY = "(temporary)"  # starts the name of a ``tempfile``
_LONGEST_NAME = 32


def file_stem(path: str) -> str:
    return re.split(r"[/\\]", unquoted(path))[-1].lower().removesuffix(".dta")


def opened(workspace: Workspace, path: str) -> Data:
    """The data as the log saved them under this name, or else the file."""
    folder, saved = workspace.saved.get(file_stem(path), ("", None))
    if saved and (folder == _folder(path) or not (folder and _folder(path))):
        return saved
    return Data(Load(workspace.origin, unquoted(path), "Stata"))


def _folder(path: str) -> str:
    return "".join(re.split(r"[/\\]+", unquoted(path))[-2:-1]).lower().strip(".")


def use(workspace: Workspace, command: Command) -> None:
    workspace.data = opened(workspace, command.using or command.arguments)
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
    workspace.saved[file_stem(path)] = _folder(path), workspace.data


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
    options: dict[str, object] = {"separator": separator} if separator else {}
    names_row = command.option("VARNames") or ""
    if names_row == "nonames" or command.has("NONames"):
        options["header"] = False
    elif names_row.isdecimal():
        options["skip"] = int(names_row) - 1
    workspace.data = Data(Load(workspace.origin, path, "Stata", options))
    _name_columns(workspace, command.option("case") or ("preserve" if command.has("case") else "lower"))
    if not command.has("ASDOUBle", "Double") and workspace.default_type == "float":
        _in_single_precision(workspace)
    harmless = ("clear", "Names", "Comma", "Tab", "ENCoding", "BINDQuotes", "STRIPQuotes", "MAXQUOTEDrows")
    command.allow("DELIMiters", "case", "ASDOUBle", "Double", "VARNames", "NONames", *harmless)


def infile(workspace: Workspace, command: Command) -> None:
    """In free format, with one row on each line."""
    command.allow("clear")
    names, types, kind = [], {}, ""
    for word in command.arguments.split():
        if re.fullmatch(r"byte|int|long|float|double|str\d+", word):
            kind = word
        else:
            names.append(word)
            types[word], kind = kind or workspace.default_type, ""
    options = {"header": False, "names": names, "missing": ["."]}
    workspace.data = Data(Load(workspace.origin, unquoted(command.using), "Stata", options))
    if not names or not all(re.fullmatch(r"\w+", name) for name in names):
        raise NotFollowedError("lmcheck follows it only with a plain list of names")
    for name in names:
        workspace.assign(name, Name(name), types[name])
    if where := workspace.where(command):
        workspace.filter(where)
    workspace.confirm(command, "observations? read", ROWS)


def _in_single_precision(workspace: Workspace) -> None:
    for name in workspace.names:
        workspace.advance(Assign(UNLISTED, workspace.data.step, name, own("imported", Name(name))))


def _import_excel(workspace: Workspace, command: Command, path: str) -> None:
    options: dict[str, object] = {"sheet": unquoted(sheet)} if (sheet := command.option("SHeet")) else {}
    cells = re.fullmatch(
        r"([A-Z]{1,3})(\d{1,7})(?::([A-Z]{1,3})(\d{1,7}))?", (command.option("CELLRAnge") or "A1").upper()
    )
    first_row, has_names = int(cells[2]) if cells else 1, command.has("FIRSTrow")
    if first_row > 1 or not has_names:
        options |= {"header": has_names, "skip": first_row - 1}
    workspace.data = Data(Load(workspace.origin, path, "Stata", options))
    letters = {name: _column_letters(place) for place, name in enumerate(workspace.names)}
    if cells and cells[3]:
        span = (len(cells[1]), cells[1]), (len(cells[3]), cells[3])
        kept = tuple(name for name, each in letters.items() if span[0] <= (len(each), each) <= span[1])
        workspace.advance(Select(UNLISTED, workspace.data.step, kept))
        workspace.filter(binary(ROW, "<=", Numeral(int(cells[4]) - first_row + (not has_names))))
    if has_names:
        _name_columns(workspace, command.option("case") or "preserve", letters)
    else:
        workspace.advance(Rename(UNLISTED, workspace.data.step, letters))
    command.allow("SHeet", "FIRSTrow", "CELLRAnge", "case", "clear")
    if not cells or (cells[1] != "A" and not cells[3]):
        raise NotFollowedError("lmcheck does not follow this range of cells")


def _column_letters(place: int) -> str:
    return (_column_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def _name_columns(workspace: Workspace, case: str, letters: Mapping[str, str] | None = None) -> None:
    """A name keeps only its letters, digits and underscores.

    One that cannot be made is v and a number or, in a sheet, the column's letters.
    """
    change = str.lower if spells(case, "Lower") else str.upper if spells(case, "Upper") else str
    names: dict[str, str] = {}
    for place, old in enumerate(workspace.names, 1):
        new = change(re.sub(r"^\d+", "", re.sub(r"\W", "", old)))[:_LONGEST_NAME]
        names[old] = new if new and new not in names.values() else letters[old] if letters else f"v{place}"
    workspace.advance(
        Rename(UNLISTED, workspace.data.step, {old: new for old, new in names.items() if old != new})
    )
