"""The commands that fit models, and the pairing of each printed model with its command."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from lmcheck.claims.claim import Specification
from lmcheck.design.syntax import Node, Text
from lmcheck.documents.steps.session import Candidate, FitStep, Session
from lmcheck.documents.steps.stata.commands import Command, spells
from lmcheck.documents.steps.stata.model import Model, absorbed_words
from lmcheck.documents.steps.stata.refit import Prepared, prepared
from lmcheck.documents.steps.stata.results import stored
from lmcheck.documents.steps.stata.shown import Shown, as_shown, is_shown_by
from lmcheck.documents.steps.stata.workspace import Storage, Storing, Workspace
from lmcheck.documents.steps.steps import Inspector, NotFollowedError, Unknown, call
from lmcheck.errors import InputError

LEAST_SQUARES = ("regress", "areg", "xtreg", "reghdfe", "newey", "anova")
MEMORY = "(memory)"  # the session's name for the workspace, as each statement leaves it
RUN = "(run at {})"  # and for what was run under the statement at a line
COMMANDS_RUN = "(commands run)"  # and for how many its loops and programs ran
_MOST_READ_AGAIN = 3_000  # of those, in a log that is also read with other storage types
_UNFIT = ".model"  # a column that stands for a model which cannot be made
_MOST_TRIED = 20  # commands, for an output that may be of any of them


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimation(FitStep):
    command: Command  # with its macros expanded
    workspace: Workspace | None = None  # as the command found it; None in the reading without data
    doubt: str = ""  # a clause, if the command may not be what Stata ran

    def model(self) -> Model:
        assert self.workspace is not None
        return Model.of(self.workspace, self.command)

    @property
    def prints_several(self) -> bool:
        return "by" in self.command.prefixes or "nestreg" in self.command.prefixes

    @property
    def shows_first_stages(self) -> bool:
        return self.function in ("ivregress", "ivreg") and self.command.has("first")

    @property
    def is_followed(self) -> bool:
        """Whether later commands can be given its results."""
        return self.least_squares and not self.doubt and self.command.prefixes.keys() <= {"xi", "eststo"}

    def stored(self, name: str) -> Node:
        if self.is_followed and not (name == "e(sample)" and self.function == "reghdfe"):
            return stored(self.model(), name)
        if name != "e(sample)" or self.workspace is None or self.doubt:
            raise NotFollowedError(f"`{name}` is of a model that lmcheck does not refit")
        variables = re.sub(
            r"^(?:2sls|liml|gmm) |(?<![.\w#])\(([^()]*)=([^()]*)\)", r" \1 \2 ", self.command.arguments
        )
        complete = stored(Model.of(self.workspace, replace(self.command, arguments=variables)), name)
        return call(
            "doubted", complete, Text(f"`{self.function}` may leave out more rows than the incomplete ones")
        )


@dataclass
class Run:
    """What Stata ran under one statement, through all the passes of its loops and programs."""

    line: int
    commands: list[Command] = field(default_factory=list)
    fits: list[Estimation] = field(default_factory=list)  # of any kind, quiet or not
    is_whole: bool = True  # False if it may have run other commands too


def run_at(session: Session, line: int | None) -> Run:
    return session.meaning(RUN.format(line)) or Run(line or 0)


def is_least_squares(command: Command) -> bool:
    if command.verb == "xtreg":
        return command.has("fe")
    has_instruments = "=" in command.arguments
    has_slopes = any(re.search(r"\bc\.", word) for word in absorbed_words(command))
    return command.verb in LEAST_SQUARES and not (has_instruments or has_slopes)


def error_words(command: Command) -> str:
    """Such as "robust", "hc3" or "cluster"; empty for the classical errors."""
    kind = re.split(r"[ ,]", command.option("vce") or "")[0]
    if command.has("CLuster") or spells(kind, "CLuster"):
        return "cluster"
    if chosen := next((name for name in ("hc2", "hc3") if command.has(name) or kind == name), None):
        return chosen
    if command.has("Robust") or spells(kind, "Robust") or command.weight_kind == "p":
        return "robust"
    return "" if kind in ("ols", "conventional") or spells(kind, "UNadjusted") else kind


@dataclass(frozen=True, eq=False)
class OfStatement:
    """The preparation of one of the least-squares models that a statement fits.

    It is the ``turn``-th of ``count`` that were printed. Without ``count``, the quiet ones count too.
    """

    session: Session
    line: int | None  # of the statement; None for an output that follows none
    turn: int = 0
    count: int | None = None
    shown: Shown | None = None
    storage: Storage = ""

    def candidates(self, told: Specification, inspector: Inspector) -> list[Candidate]:
        if self.storage and self.session.meaning(COMMANDS_RUN) > _MOST_READ_AGAIN:
            return replace(self, storage="").candidates(told, inspector)
        session = self.session.with_data(Storing(inspector, self.storage) if self.storage else inspector)
        fits = self._fits(session)
        workspace = fits[min(self.turn, len(fits) - 1)].workspace if fits else None
        workspace = workspace or session.meaning(MEMORY, session.moment_at(self.line or 0))
        try:
            found = self._paired(fits, told) or self._guessed(session, workspace, told)
        except InputError as error:
            doubt = getattr(error, "doubt", None)  # of an earlier step that the model rests on
            step = Unknown(
                doubt.origin if doubt else workspace.origin, workspace.data.step, (_UNFIT,), as_clause(error)
            )
            found = [(step, told._replace(formula=f"{_UNFIT} ~ 1"))]
        return [session.candidate(*each) for each in found]

    def _fits(self, session: Session) -> list[Estimation]:
        fits = (fit for fit in run_at(session, self.line).fits if fit.least_squares)
        return [fit for fit in fits if self.count is None or not fit.quiet]

    def _paired(self, fits: Sequence[Estimation], told: Specification) -> list[Prepared]:
        is_shared = len(fits) == 1 and fits[0].prints_several
        if len(fits) != (self.count or len(self._fits(self.session))) and not is_shared:
            return []
        fit = fits[0 if is_shared else self.turn]
        try:
            model = fit.model()
        except InputError:
            if self.shown is None or not fit.doubt:
                raise
            return []
        if self.shown is None or is_shown_by(model, self.shown):
            return [prepared(model, told, self.shown, fit.doubt)]
        return []

    def _guessed(self, session: Session, workspace: Workspace, told: Specification) -> list[Prepared]:
        """Each command that could have printed it; or else its own terms, on a command's sample."""
        if self.shown is None:
            raise NotFollowedError("the data decide how often its loop runs")
        fits = self._fits(session)
        doubt = "the log does not show for certain which command printed this model" if fits else ""
        found: list[Prepared] = []
        for fit in (*fits[self.turn :], *fits[: self.turn]):
            with suppress(InputError):
                if len(found) < _MOST_TRIED and is_shown_by(model := fit.model(), self.shown):
                    found.append(prepared(model, told, self.shown, fit.doubt or doubt))
        if found:
            return found
        model = as_shown(workspace, self.shown)
        if fits:
            fit = fits[min(self.turn, len(fits) - 1)]
            options = {**fit.command.options, **model.command.options}
            model = replace(model, command=replace(fit.command, options=options))
            doubt = fit.doubt or doubt
        elif staged := [fit for fit in run_at(session, self.line).fits if fit.shows_first_stages]:
            model = _first_stage(model, staged[0])
        return [prepared(model, told, self.shown, doubt)]


def _first_stage(model: Model, fit: Estimation) -> Model:
    """On the rows of the command with instruments, which also have its response."""
    response = re.sub(r"^(?:2sls|liml|gmm) +", "", fit.command.arguments).partition(" ")[0]
    condition = f"({fit.command.condition or 1}) & !missing({response})"
    return replace(model, command=replace(fit.command, condition=condition, options=model.command.options))


def as_clause(error: InputError) -> str:
    text = str(error).rstrip(".")
    return text[:1].lower() + text[1:]
