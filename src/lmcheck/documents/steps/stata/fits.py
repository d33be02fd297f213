"""The fits of a log: those of each statement, the last, and those that are stored under a name."""

from dataclasses import dataclass, field, replace

from lmcheck.claims.claim import Specification
from lmcheck.documents.steps.session import Session, Use
from lmcheck.documents.steps.stata.commands import Command, spells
from lmcheck.documents.steps.stata.estimation import (
    Estimation,
    OfStatement,
    Run,
    error_words,
    is_least_squares,
)
from lmcheck.documents.steps.stata.indicators import expand_xi
from lmcheck.documents.steps.stata.model import absorbed_words, cluster_words
from lmcheck.documents.steps.stata.source import Line
from lmcheck.documents.steps.stata.varlists import matching
from lmcheck.documents.steps.stata.workspace import ONE_ROW, Workspace
from lmcheck.errors import InputError


@dataclass
class Fits:
    session: Session
    workspace: Workspace | None  # None in the reading without data
    last: Estimation | None = None  # whose results Stata holds, if that can be told
    stored: dict[str, Estimation | None] = field(default_factory=dict)
    listed: list[str] = field(default_factory=list)  # by ``eststo``, for ``esttab`` to show by default

    def estimate(self, run: Run, line: Line, command: Command, doubt: str) -> None:
        workspace, quiet = self.workspace, bool(command.quiet)
        if workspace and "xi" in command.prefixes:
            try:
                command.arguments = expand_xi(workspace, command.prefixes["xi"], command.arguments)
            except InputError as error:
                doubt = doubt or str(error)
        if not command.arguments and not doubt and self.last:  # which shows the last again
            fit = replace(self.last, quiet=quiet, statement_line=run.line)
        else:
            specification = Specification(
                response=command.arguments.partition(" ")[0] or None,
                absorbed=tuple(absorbed_words(command)),
                weighted=bool(command.weight),
                preparation=OfStatement(self.session, run.line, sum(fit.least_squares for fit in run.fits)),
            )
            fit = Estimation(
                language="Stata",
                line=line.line,
                statement_line=run.line,
                text=" ".join(f"{command.verb} {command.rest}".split()),
                function=command.verb,
                name=None,
                least_squares=is_least_squares(command),
                specification=specification,
                errors=error_words(command),
                clusters=tuple(cluster_words(command)),
                quiet=quiet,
                command=command,
                workspace=workspace and replace(workspace),
                doubt=doubt,
            )
            self.session.record(fit, workspace.data.step if workspace else ONE_ROW)
            self.session.fits[-1] = fit  # with its own preparation
        run.fits.append(fit)
        self.hold(fit)
        if prefix := command.prefixes.get("eststo"):
            self._list(prefix.arguments)

    def hold(self, fit: Estimation | None) -> None:
        self.last = fit
        if self.workspace:
            self.workspace.estimated = fit.stored if fit else None

    def store(self, command: Command) -> None:
        """``estimates`` and ``eststo``."""
        action, *names = command.arguments.split() or [""]
        if action == "clear":
            self.stored, self.listed = {}, []
        elif action == "drop":
            dropped = self._named(names)
            self.stored = {name: fit for name, fit in self.stored.items() if name not in dropped}
            self.listed = [name for name in self.listed if name not in dropped]
        elif command.verb == "eststo" and action != "dir":
            self._list(action)
        elif spells(action, "STOre") and names:
            self._store(names[0])
        elif spells(action, "RESTore") or action == "use":
            self.hold(self.stored.get("".join(names)))

    def tabulate(self, line: Line, command: Command) -> None:
        """Tell the readers of tables which fit is in each column of ``esttab`` or ``estimates table``."""
        words = command.arguments.split()
        names = self._named(words[1:]) if command.verb == "estimates" else self._named(words) or self.listed
        fits = [self.last if name == "." else self.stored.get(name) for name in names or ["."]]
        if all(fits):
            self.session.uses[line.statement] = [Use("", tuple(filter(None, fits)), line.line, line.text)]

    def _named(self, words: list[str]) -> list[str]:
        patterns = ("*" if word == "_all" else word for word in words)
        return [name for pattern in patterns for name in matching(pattern, list(self.stored)) or [pattern]]

    def _store(self, name: str) -> None:
        self.stored[name] = self.last
        self.session.bind(name, self.last)

    def _list(self, name: str) -> None:
        name = name or f"est{len(self.listed) + 1}"
        self._store(name)
        if name not in self.listed:
            self.listed.append(name)
