"""Follow one command on the data. If that cannot be done, only what it may touch is put in doubt."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lmcheck.design.syntax import Numeral
from lmcheck.documents.statement import Statement
from lmcheck.documents.steps.stata import verbs
from lmcheck.documents.steps.stata.commands import Command, RefusedError
from lmcheck.documents.steps.stata.estimation import as_clause
from lmcheck.documents.steps.stata.expressions import reads_rows
from lmcheck.documents.steps.stata.files import file_stem
from lmcheck.documents.steps.stata.fits import Fits
from lmcheck.documents.steps.stata.macros import UNTOLD, UNTOLD_MACRO
from lmcheck.documents.steps.stata.results import predict
from lmcheck.documents.steps.stata.workspace import ONE_ROW, Workspace
from lmcheck.documents.steps.steps import NotFollowedError, call, within
from lmcheck.errors import InputError

_LOAD = ("use", "sysuse", "webuse", "bcuse", "import", "insheet", "infile")
_KEEP_THE_DATA = ("save", "saveold", "label", "scalar", "preserve")
_OF_ORDER = ("sort", "gsort", "xtset", "tsset")
_OF_RESULTS = ("summarize", "count", "_pctile")
_SAVE = re.compile(r'\s*sa(?:ve?|veold)? +("[^"]*"|[^\s,;]+)')
_SAVED_OVER = "the log later saves over this file, so the one that was given may be newer"


def last_saves(statements: Sequence[Statement]) -> dict[str, int]:
    """The line at which each file is last saved."""
    return {file_stem(found[1]): each.line for each in statements if (found := _SAVE.match(each.text))}


@dataclass
class Changes:
    workspace: Workspace
    fits: Fits
    saves: Mapping[str, int]

    def follow(self, marked: Command, command: Command, doubt: str) -> None:
        """``marked`` shows where a macro is not known, and ``command`` is the same without those macros."""
        workspace, before = self.workspace, self.workspace.data
        if command.verb in verbs.LEAVE_THE_DATA:
            workspace.results = workspace.results if command.verb in verbs.LEAVE_ALL else {}
            return
        if (
            doubt == UNTOLD_MACRO
            and command.verb in (*_LOAD, "save", "merge", "append")
            and _names_its_file(marked)
        ):
            doubt = ""
        try:
            self._take(command, doubt)
        except InputError as error:
            if command.verb not in _LOAD:
                workspace.data = before
            if isinstance(error, RefusedError) and command.captured and not doubt:
                return
            doubt = doubt or as_clause(error)
        if command.verb == "use" and self._is_saved_later(file_stem(command.using or command.arguments)):
            doubt = doubt or _SAVED_OVER
        if doubt:
            self._put_in_doubt(marked, command, doubt)

    def _take(self, command: Command, doubt: str) -> None:
        if command.verb == "predict":
            fit = self.fits.last
            if fit is None or not fit.is_followed:
                raise NotFollowedError("it rests on a model that lmcheck does not refit")
            predict(self.workspace, command, fit.model())
        elif command.verb == "scalar":
            self._define_scalar(command, doubt)
        elif command.verb in verbs.HANDLERS:
            verbs.HANDLERS[command.verb](self.workspace, command)
        else:
            raise NotFollowedError("lmcheck does not know the command")

    def _is_saved_later(self, stem: str) -> bool:
        return stem not in self.workspace.saved and self.saves.get(stem, 0) > self.workspace.origin.line

    def _put_in_doubt(self, marked: Command, command: Command, doubt: str) -> None:
        workspace = self.workspace
        is_setting = command.verb == "set" and not command.arguments.startswith("ob")
        if command.verb in _OF_ORDER:
            workspace.data = replace(workspace.data, sorted_by=(), ties=Numeral(1))
        elif command.verb in _OF_RESULTS:
            workspace.results = {}
        elif not (command.verb in _KEEP_THE_DATA or is_setting):
            workspace.unknown(doubt, verbs.touched(workspace, marked))

    def _define_scalar(self, command: Command, doubt: str) -> None:
        workspace = self.workspace
        if not (found := re.fullmatch(r"(?:de\w* +)?(\w+) *=(.*)", command.rest)):
            return
        try:
            node = workspace.expression(found[2])
        finally:
            workspace.scalars = {name: each for name, each in workspace.scalars.items() if name != found[1]}
        if not doubt:
            first = workspace.summary(call("element", node, Numeral(1)))
            workspace.scalars[found[1]] = first if reads_rows(node) else within(ONE_ROW, node)


def _names_its_file(marked: Command) -> bool:
    """Whether only the folder is in a macro that is not known."""
    others = [marked.condition, marked.span, *marked.options, *marked.options.values()]
    if marked.using:
        others.append(marked.arguments)
    return not any(UNTOLD in text for text in (file_stem(marked.using or marked.arguments), *others))
