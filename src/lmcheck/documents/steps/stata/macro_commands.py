"""The commands that set macros."""

import re
from contextlib import suppress

from lmcheck.design.syntax import Name, Text
from lmcheck.documents.steps.stata.commands import Command, number_text, read_command, unquoted, words
from lmcheck.documents.steps.stata.files import TEMPORARY
from lmcheck.documents.steps.stata.macros import UNTOLD, Macros
from lmcheck.documents.steps.stata.workspace import Workspace
from lmcheck.errors import InputError

_LITERAL = re.compile(r'-?\d{1,15}|"[^"]*"')


def evaluate(workspace: Workspace | None, text: str) -> str:
    """An expression's value, as Stata writes it into a macro."""
    if _LITERAL.fullmatch(text := text.strip()):
        return unquoted(text)
    if workspace is None or UNTOLD in text:
        return UNTOLD
    try:
        value, is_certain = workspace.single(workspace.expression(text))
    except InputError:
        return UNTOLD
    return (value if isinstance(value, str) else number_text(value)) + ("" if is_certain else UNTOLD)


def set_macros(macros: Macros, workspace: Workspace | None, command: Command, *, in_doubt: bool) -> bool:
    """Follow the command, if it is one of these."""
    names = command.arguments.split()
    match command.verb:
        case "local" | "global":
            macros.define(command.rest, is_global=command.verb == "global", doubt=UNTOLD if in_doubt else "")
        case "tempvar" | "tempname" | "tempfile":
            for name in names:
                macros.n_temporary += 1
                start = TEMPORARY if command.verb == "tempfile" else "__"
                macros.locals[name] = f"{start}{macros.n_temporary:06d}"
        case "args":
            macros.locals |= {
                name: macros.locals.get(str(k), macros.unset) for k, name in enumerate(names, 1)
            }
        case "tokenize":
            macros.set_arguments(UNTOLD if command.options else unquoted(command.rest))
        case "macro":
            if names == ["shift"]:
                macros.set_arguments(" ".join(words(macros.locals.get("*", UNTOLD))[1:]))
        case "gettoken":
            _take_word(macros, command)
        case "unab" | "ds" | "levelsof":
            _list_into_macro(macros, workspace, command)
        case "syntax":
            _read_syntax(macros)
        case _:
            return False
    return True


def _take_word(macros: Macros, command: Command) -> None:
    targets, _, source = command.arguments.partition(":")
    text = macros.locals.get(source.strip(), macros.unset)
    is_plain = not command.options and UNTOLD not in text and '"' not in text
    parts = text.strip().partition(" ")[::2] if is_plain else (UNTOLD, UNTOLD)
    macros.locals.update(zip(targets.split(), parts, strict=False))


def _list_into_macro(macros: Macros, workspace: Workspace | None, command: Command) -> None:
    targets, _, source = command.arguments.rpartition(":")
    text = UNTOLD
    if workspace:
        with suppress(InputError):
            text = _listed_by(workspace, command, source)
        workspace.results = {"r(levels)" if command.verb == "levelsof" else "r(varlist)": Text(text)}
    macros.locals |= dict.fromkeys((command.option("Local") or targets).split(), text)


def _listed_by(workspace: Workspace, command: Command, source: str) -> str:
    """The text that ``levelsof``, ``ds`` or ``unab`` leaves."""
    command.allow("Local", "Clean", "not")
    names, inspector, step = workspace.variables(source or "_all"), workspace.inspector, workspace.data.step
    if command.verb != "levelsof":
        listed = [name for name in workspace.names if name not in names] if command.has("not") else names
        return " ".join(listed) + ("" if inspector.is_certain(step) else UNTOLD)
    value, where = Name(names[0]), workspace.where(command)
    quotes = "{}" if command.has("Clean") else '`"{}"\''
    texts = (
        quotes.format(x) if isinstance(x, str) else number_text(x) for x in workspace.levels(value, where)
    )
    is_certain = all(inspector.is_certain(step, node) for node in (value, where) if node)
    return " ".join(texts) + ("" if is_certain else f" {UNTOLD}")


def _read_syntax(macros: Macros) -> None:
    """The parts of a program's command line. The defaults of its options are not read."""
    given = read_command(f"program {macros.locals.get('0', UNTOLD)}")
    macros.unset = UNTOLD
    macros.locals |= dict.fromkeys(("varlist", "anything", "namelist"), given.arguments or UNTOLD)
    parts = {"if": given.condition, "in": given.span, "using": given.using}
    macros.locals |= {name: text and f"{name} {text}" for name, text in parts.items()}
    macros.locals |= {name: text or name for name, text in given.options.items()}
