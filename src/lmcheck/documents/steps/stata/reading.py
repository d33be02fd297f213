"""Go through Stata's commands in the order in which it ran them: loops, branches, programs and do-files."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from importlib import import_module

from lmcheck.documents.statement import Statement
from lmcheck.documents.steps.session import Session
from lmcheck.documents.steps.stata import verbs
from lmcheck.documents.steps.stata.changes import Changes, last_saves
from lmcheck.documents.steps.stata.commands import (
    Command,
    number_list,
    number_text,
    spells,
    words,
)
from lmcheck.documents.steps.stata.estimation import (
    COMMANDS_RUN,
    MEMORY,
    RUN,
    Run,
    run_at,
)
from lmcheck.documents.steps.stata.expressions import after_expression
from lmcheck.documents.steps.stata.fits import Fits
from lmcheck.documents.steps.stata.macro_commands import evaluate, set_macros
from lmcheck.documents.steps.stata.macros import UNTOLD, UNTOLD_MACRO, Macros
from lmcheck.documents.steps.stata.source import END_OF_DO_FILE, LOG_OPENED, Block, Line, read_source
from lmcheck.documents.steps.stata.workspace import Data, Storing, Workspace
from lmcheck.documents.steps.steps import UNLISTED, Load, NotFollowedError, Origin
from lmcheck.errors import InputError

MAX_COMMANDS = 30_000  # in all of a document's loops and programs
MAX_DEPTH = 20  # of blocks and programs within one another
_MOST_TALLIED = 150  # lines under a loop; a statement keeps only the start of a longer answer

_ERROR = re.compile(r"^r\(\d+\);", re.MULTILINE)
# Without any of these, the text is an excerpt, and the data given are taken to be those in memory.
_WHOLE_LOG = re.compile(r"\s*(?:(?:sys|web)?use|import|insheet|log|do|exit|save|clear|end of do-file)\b")
_OPENS_LOG = re.compile(r"(?:(?:cap|qui)\w* +)*log +(?:using|on)\b")


class _Leaving(Exception):
    """``continue``, ``continue, break`` or ``exit``."""


def parse(statements: Sequence[Statement], session: Session) -> None:
    reader = _Reader(session, statements)
    reader.run(read_source(statements))
    session.bind(COMMANDS_RUN, reader.commands_run)


def _workspace(session: Session, statements: Sequence[Statement]) -> Workspace | None:
    """None in the reading without data."""
    if session.inspector is None:
        return None
    import_module(f"{__package__}.functions")
    is_excerpt = not any(_WHOLE_LOG.match(statement.text) for statement in statements)
    storage = session.inspector.storage if isinstance(session.inspector, Storing) else ""
    data = Data(Load(UNLISTED, "", "Stata", shown=False, assumed=is_excerpt))
    workspace = Workspace(session.inspector, data, default_type=storage or "float", storage=storage)
    session.bind(MEMORY, replace(workspace))
    return workspace


class _Reader:
    def __init__(self, session: Session, statements: Sequence[Statement]) -> None:
        self.session = session
        self.workspace = _workspace(session, statements)
        self.macros = Macros(partial(evaluate, self.workspace))
        self.programs: dict[str, Block] = {}
        self.callers: list[tuple[dict[str, str], str, Data | None]] = []  # of the open do-files and programs
        self.fits = Fits(session, self.workspace)
        self.commands_run = 0
        self.current = Run(-1)  # of the statement under which Stata prints
        self.repeating = 0  # how many loops and programs are open
        self.depth = 0
        self.quiet = self.captured = False
        self.doubt = ""  # why the commands at hand may not have been run as they are read
        self.lasting_doubt = ""  # the same, for the rest of the outermost loop
        self.changes = self.workspace and Changes(self.workspace, self.fits, last_saves(statements))
        self.has_gap = False  # whether a log that opened now would have missed some commands

    def run(self, items: Sequence[Line | Block]) -> None:
        taken: bool | None = True  # whether a branch of the last ``if`` was; None if that cannot be told
        for item in items:
            line, is_outermost = item.head if isinstance(item, Block) else item, not self.repeating
            if is_outermost:
                self.session.begin(line.line)
                last = item.end if isinstance(item, Block) and item.end else line
                self.lasting_doubt = ""
                if last.statement.line != self.current.line:
                    self.current = run_at(self.session, last.statement.line)
                    self.session.bind(RUN.format(self.current.line), self.current)
            else:
                self.commands_run += 1
            if self.workspace:
                self.workspace.origin = Origin(line.line, line.text)
            try:
                if self.commands_run > MAX_COMMANDS and not is_outermost:
                    raise _Leaving("limit")
                taken = self.step(item, line, taken)
            except _Leaving as leaving:
                if not is_outermost:
                    raise
                if leaving.args == ("limit",):
                    self.unknown(
                        f"the log's loops and programs pass the limit of {MAX_COMMANDS:,} commands", line
                    )
            except NotFollowedError as error:
                self.unknown(str(error), line)
            if is_outermost and self.workspace:
                self.session.bind("", self.workspace.data.step)
                self.session.bind(MEMORY, replace(self.workspace))

    def unknown(self, reason: str, line: Line) -> None:
        self.current.is_whole = False
        self.fits.hold(None)
        if self.workspace:
            self.workspace.origin = Origin(line.line, line.text)
            self.workspace.unknown(reason)

    def step(self, item: Line | Block, line: Line, taken: bool | None) -> bool | None:
        if line.text == END_OF_DO_FILE:
            self.leave_scope()
            return True
        if line.text == LOG_OPENED:
            if self.has_gap:
                raise NotFollowedError("the log was closed before this, and does not show what was run")
            return True
        if line.text:
            self.has_gap = not _OPENS_LOG.match(line.text)
        text = self.macros.expand(line.text)
        if branch := re.match(r"else\b\s*(?:if\b)?|if\b", text):
            return self.branch(item, text, branch[0], taken if branch[0].startswith("else") else False)
        if isinstance(item, Block):
            self.block(item, text)
        else:
            self.execute(item, text)
        return True

    @contextmanager
    def inside(self, command: Command, *, repeats: bool = False, doubt: str = "") -> Iterator[None]:
        if self.depth >= MAX_DEPTH:
            raise NotFollowedError(f"its blocks and programs are nested past the limit of {MAX_DEPTH}")
        before = self.quiet, self.captured, self.doubt, self.repeating, self.depth
        self.quiet = self.quiet if command.quiet is None else command.quiet
        self.captured |= command.captured
        self.doubt, self.repeating, self.depth = self.doubt or doubt, self.repeating + repeats, self.depth + 1
        try:
            yield
        finally:
            self.quiet, self.captured, self.doubt, self.repeating, self.depth = before

    def holds(self, condition: str) -> bool | None:
        value = self.macros.evaluate(condition)
        return None if UNTOLD in value else value != "0"

    # Blocks.

    def branch(self, item: Line | Block, text: str, words_before: str, taken: bool | None) -> bool | None:
        """``taken`` is whether an earlier branch was, and the result whether this or an earlier one was."""
        if taken:
            return True
        rest, has_condition = text.removeprefix(words_before), words_before.endswith("if")
        command = (
            ""
            if isinstance(item, Block)
            else after_expression(rest.replace(UNTOLD, "_"))
            if has_condition
            else rest
        )
        condition = rest.strip()[: len(rest.strip()) - len(command)].removesuffix("{")
        is_met = self.holds(condition) if has_condition else True
        runs = None if taken is None and is_met else is_met
        if runs is None and isinstance(item, Block) and not self.repeating and _prints(item):
            is_met = runs = True
        if runs is not False:
            with self.inside(
                Command(), doubt="" if runs else "lmcheck cannot tell whether its branch was taken"
            ):
                if isinstance(item, Line):
                    self.execute(item, rest.strip()[len(condition) :].strip() if has_condition else rest)
                elif item.end is None:
                    raise NotFollowedError("the log does not show the commands in it")
                else:
                    self.run(item.body)
        return True if is_met else None if None in (taken, is_met) else False

    def block(self, block: Block, text: str) -> None:
        command = verbs.command_of(text.removesuffix("{"))
        if block.end is None:
            raise NotFollowedError("the log does not show the commands in it")
        before = self.workspace and self.workspace.data
        if command.verb == "program":
            named = command.arguments.split()
            self.programs[named[1] if len(named) > 1 and spells(named[0], "DEfine") else named[0]] = block
        elif command.verb in ("foreach", "forvalues", "while"):
            self.tallied_loop(block, command, block.end.statement.printed)
        elif command.verb:
            raise NotFollowedError("lmcheck does not follow it")
        else:
            with self.inside(command):
                self.run(block.body)
        if not self.repeating and command.verb and _ERROR.search(block.end.statement.printed):
            self.fits.hold(None)
            self.current.is_whole = False
            if self.workspace and self.workspace.data is not before:
                raise NotFollowedError("it stopped at an error")

    def tallied_loop(self, block: Block, command: Command, printed: str) -> None:
        if self.repeating or self.workspace is None or printed.count("\n") >= _MOST_TALLIED:
            self.loop(block, command)
            return
        self.workspace.tally = []
        try:
            self.loop(block, command)
        finally:
            self.workspace.origin = Origin(block.head.line, block.head.text)
            self.workspace.confirm_tally(printed)

    def loop(self, block: Block, command: Command) -> None:
        passes = self._while(block) if command.verb == "while" else self._each(command)
        for doubt in passes:
            self.commands_run += 1
            if self.commands_run > MAX_COMMANDS:
                raise _Leaving("limit")
            try:
                with self.inside(command, repeats=True, doubt=doubt):
                    self.run(block.body)
            except _Leaving as leaving:
                if leaving.args == ("break",):
                    return
                if leaving.args != ("continue",):
                    raise

    def _while(self, block: Block) -> Iterator[str]:
        while is_met := self.holds(
            verbs.command_of(self.macros.expand(block.head.text).removesuffix("{")).rest
        ):
            yield ""
        if is_met is None:
            yield "lmcheck cannot tell how often its loop ran"

    def _each(self, command: Command) -> Iterator[str]:
        """Set the loop's macro for each pass, and give any doubt."""
        found = re.fullmatch(r"(\w+)\s*(?:=|\sin\b|\sof\s+(\w+))(.*)", command.rest)
        if not found:
            raise NotFollowedError("lmcheck cannot read its loop")
        name, kind, text = (
            found[1],
            found[2] or ("" if command.verb == "foreach" else "numlist"),
            found[3].strip(),
        )
        try:
            values = self._listed(kind, text, counts=command.verb == "forvalues")
        except InputError:
            values = [UNTOLD]
        is_told = not any(UNTOLD in value for value in values)
        for value in [value for value in values if value != UNTOLD] or values:
            self.macros.locals[name] = value
            yield "" if is_told else "lmcheck cannot tell what its loop ran over"

    def _listed(self, kind: str, text: str, *, counts: bool) -> list[str]:
        if spells(kind, "Local") or spells(kind, "Global"):
            return words(self.macros.expand(f"`{text}'" if kind[0] == "l" else f"${{{text}}}"))
        if spells(kind, "NUMlist"):
            listed = number_list(text)
            is_empty = counts and "/" in text and listed[0] > listed[-1]
            return [] if is_empty else list(map(number_text, listed))
        if spells(kind, "VARlist") and self.workspace:
            with suppress(InputError):
                is_certain = self.workspace.inspector.is_certain(self.workspace.data.step)
                return self.workspace.variables(text) + ([] if is_certain else [UNTOLD])
        if spells(kind, "VARlist") and re.search(r"[-*?]|_all", text):
            return [UNTOLD]
        return words(text)

    def enter_scope(self, arguments: str) -> None:
        preserved = self.workspace.preserved if self.workspace else None
        self.callers.append((self.macros.locals, self.macros.unset, preserved))
        self.macros.locals, self.macros.unset = {"0": arguments}, UNTOLD if UNTOLD in arguments else ""
        self.macros.set_arguments(arguments)
        if self.workspace:
            self.workspace.preserved = None

    def leave_scope(self) -> None:
        """Data that a do-file or a program preserved are restored when it ends."""
        self.macros.locals, self.macros.unset, preserved = (
            self.callers.pop() if self.callers else ({}, "", None)
        )
        if self.workspace:
            self.workspace.data = self.workspace.preserved or self.workspace.data
            self.workspace.preserved = preserved

    def call_program(self, command: Command) -> None:
        self.enter_scope(command.rest)
        try:
            with self.inside(command, repeats=True):
                self.run(self.programs[command.verb].body)
        except _Leaving as leaving:
            if leaving.args == ("limit",):
                raise
        finally:
            self.leave_scope()

    # Single commands.

    def execute(self, line: Line, text: str) -> None:
        command = verbs.command_of(text.lstrip(UNTOLD + " "))
        if line.alone and not self.repeating:
            command.printed = line.statement.printed
        has_failed = not self.repeating and bool(_ERROR.search(line.statement.printed))
        doubt = self.doubt or self.lasting_doubt or (UNTOLD_MACRO if UNTOLD in text else "")
        command.captured |= self.captured
        command.quiet = self.quiet if command.quiet is None else command.quiet
        if not text.strip(UNTOLD + " ") or text.startswith("*"):
            if text and UNTOLD in text:
                raise NotFollowedError(UNTOLD_MACRO)
        elif command.verb in self.programs:
            self.call_program(command)
            if has_failed or "by" in command.prefixes:
                raise NotFollowedError(
                    "it stopped at an error" if has_failed else "it runs a program by groups"
                )
        elif not (has_failed and line.alone):
            self.current.commands.append(command)
            self.current.is_whole &= not text.startswith(UNTOLD)
            self.follow(line, command, text, doubt or ("its cell stopped at an error" if has_failed else ""))

    def follow(self, line: Line, command: Command, text: str, doubt: str) -> None:
        if command.verb in verbs.ESTIMATORS:
            self.fits.estimate(self.current, line, _told(command, text), doubt)
        elif verbs.tabulates_fits(command):
            if not self.repeating:
                self.fits.tabulate(line, command)
        elif not self.control(command):
            if not verbs.keeps_results(command):
                self.fits.hold(None)
            if self.changes:
                self.changes.follow(command, _told(command, text), doubt)

    def control(self, command: Command) -> bool:
        """Follow a command of macros or of control, if it is one."""
        match command.verb:
            case "continue" | "exit" if self.repeating:
                if not self.doubt:
                    raise _Leaving("break" if command.has("break") else command.verb)
                self.lasting_doubt = self.doubt
            case "exit" | "include" | "end":
                pass
            case "do" if not (self.repeating or command.quiet):
                self.enter_scope(" ".join(f'"{word}"' for word in words(command.arguments)[1:]))
            case "estimates" | "eststo":
                self.fits.store(command)
            case _:
                in_doubt = bool(self.doubt or self.lasting_doubt)
                return set_macros(self.macros, self.workspace, command, in_doubt=in_doubt)
        return True


def _told(command: Command, text: str) -> Command:
    if UNTOLD not in text:
        return command
    return replace(
        verbs.command_of(text.replace(UNTOLD, "")),
        printed=command.printed,
        captured=command.captured,
        quiet=command.quiet,
    )


def _prints(block: Block) -> bool:
    """Stata echoes a branch that it does not take, but prints nothing under its commands."""
    return any(
        isinstance(item, Line) and item.alone and item.statement.printed.strip() for item in block.body
    )
