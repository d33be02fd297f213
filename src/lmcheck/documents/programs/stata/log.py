"""A whole log: each listing beside the command that printed it, and each test beside its model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lmcheck.claims.claimed import Claimed, Skipped
from lmcheck.documents.programs.stata import models
from lmcheck.documents.programs.stata.listings import Listing, find_listings
from lmcheck.documents.programs.stata.postestimation import claims_after
from lmcheck.documents.programs.stata.table import CONSTANT
from lmcheck.documents.statement import Statement
from lmcheck.documents.steps.stata import verbs
from lmcheck.documents.steps.stata.commands import Command
from lmcheck.documents.steps.stata.estimation import Estimation, OfStatement, fits_of
from lmcheck.documents.steps.stata.source import commands_in
from lmcheck.documents.transcript import Found, Result, Transcript

# What these print is left to the reader of journals' tables.
_MAKE_TABLES = (
    "esttab",
    "estout",
    "etable",
    "estimates",
    "outreg",
    "outreg2",
    "type",
    "collect",
    "frmttable",
)
_KNOWN = frozenset([*verbs.SILENT.values(), *verbs.DESCRIPTIONS.values(), *verbs.HANDLERS, *verbs.OF_MACROS])
_DECIMAL = re.compile(r"\d\.\d|\s\.\d")
_NAMES = {
    "test": "a test",
    "inflation": "diagnostics",
    "criteria": "diagnostics",
    "description": "a description of the data",
}


@dataclass
class _Answer:
    """The lines under one command, or above the first."""

    lines: range
    statement: Statement | None
    fits: Sequence[Estimation]  # of any kind, quiet or not

    @cached_property
    def commands(self) -> list[Command]:
        return [verbs.command_of(text) for text in commands_in(self.statement)] if self.statement else []

    @property
    def is_plain(self) -> bool:
        """Whether its commands are known to fit no model, and to leave the last one's results."""
        known = (command.verb in _KNOWN and not command.has("post") for command in self.commands)
        return bool(self.statement) and not self.fits and all(known)


class Log:
    def __init__(self, transcript: Transcript) -> None:
        self.lines, self.session = transcript.lines, transcript.script.session("Stata")
        self._pieces: dict[int, tuple[list[Result], int]] = {}  # by their first line, with their end
        self._last: tuple[Listing, list[Result]] | None = None  # the model whose results Stata holds
        for answer in self._answers(transcript):
            self._read(answer)
        self.found = {
            start: Found(list(map(_finished, results)), end) for start, (results, end) in self._pieces.items()
        }

    def _answers(self, transcript: Transcript) -> Iterator[_Answer]:
        starts = [*(command.lines.start for command in transcript.commands), len(self.lines)]
        yield _Answer(range(starts[0]), None, ())
        for command, statement, end in zip(
            transcript.commands, transcript.statements, starts[1:], strict=True
        ):
            own = statement if statement.language == "Stata" else None
            yield _Answer(
                range(command.lines.stop, end), own, fits_of(self.session, statement.line) if own else ()
            )

    def _read(self, answer: _Answer) -> None:
        listings = list(find_listings(self.lines, answer.lines))
        is_repeated = answer.statement is not None and answer.statement.text.strip(" ;") in ("", "}")
        if not answer.is_plain and not (is_repeated and not answer.fits):
            self._last = None
        kinds = {id(each): _verb_of(each, answer) for each in listings if each.kind in ("model", "anova")}
        count, turn = sum(verb is not None for verb in kinds.values()), 0
        for listing in listings:
            results: list[Result] = []
            if id(listing) not in kinds:
                results += self._after_model(listing, answer)
            elif (verb := kinds[id(listing)]) is None:
                results.append(self._other_model(listing, answer))
            else:
                results.append(self._least_squares(listing, verb, answer, turn, count))
                turn += 1
                self._last = None if any(fit.quiet for fit in answer.fits) else (listing, results)
            self._pieces[listing.lines.start] = results, listing.lines.stop
        if not count:
            self._skip_the_rest(answer, listings)

    def _least_squares(self, listing: Listing, verb: str, answer: _Answer, turn: int, count: int) -> Claimed:
        fits = [fit for fit in answer.fits if fit.least_squares and not fit.quiet]
        is_by_group = len(fits) == 1 and "by" in fits[0].command.prefixes
        fit = fits[0] if is_by_group else fits[turn] if len(fits) == count else None
        if fit and (fit.doubt or (verb not in ("", fit.function) and "anova" not in (verb, fit.function))):
            fit = None
        line = answer.statement.line if answer.statement else None
        preparation = OfStatement(self.session, line, turn, count)
        return models.least_squares(
            listing, verb or (fit.function if fit else ""), preparation, fit, has_command=bool(fits)
        )

    def _other_model(self, listing: Listing, answer: _Answer) -> Result:
        if answer.is_plain and answer.commands:
            return Skipped(f"the output of `{answer.commands[-1].verb}`", listing.output.line)
        if listing.headings and not re.match(r"Coef|Odds|Haz|IRR|RRR|exp|dF", listing.headings["estimate"]):
            return Skipped("margins or means", listing.output.line)
        self._last = None
        others = [fit for fit in answer.fits if not (fit.least_squares or fit.quiet)]
        what = models.title_of(listing)
        if len({fit.function for fit in others}) == 1 and others[0].function not in ("xtreg", "reghdfe"):
            what = f"a model fitted by `{others[0].function}`"
        if not listing.rows:
            return Skipped(what, listing.output.line)
        return models.other_model(listing, what, others[0].text if len(others) == 1 else "")

    def _after_model(self, listing: Listing, answer: _Answer) -> list[Result]:
        """Add its claims to those of the last model, if it is of that."""
        skipped: list[Result] = [Skipped(_NAMES[listing.kind], listing.output.line)]
        if self._last is None or listing.kind == "description":
            return skipped
        model, results = self._last
        (claimed,) = results
        assert isinstance(claimed, Claimed)
        is_plain_fit = CONSTANT in claimed.terms and not model.output.said["WEIGHTED"]
        if listing.kind != "test" and (
            not is_plain_fit or any(command.options for command in answer.commands)
        ):
            return skipped
        if not (claims := claims_after(listing, self.lines, model, claimed.terms)):
            return skipped
        results[0] = replace(claimed, claims=[*claimed.claims, *claims])
        return []

    def _skip_the_rest(self, answer: _Answer, listings: Sequence[Listing]) -> None:
        """All that a known command prints is its own, unless it makes a table of models."""
        printed = [fit for fit in answer.fits if not fit.quiet]
        is_other_model = len(answer.commands) == len(printed) == 1 and not printed[0].least_squares
        if not (answer.is_plain or is_other_model) or any(c.verb in _MAKE_TABLES for c in answer.commands):
            return
        filled = [at for at in answer.lines if not self.lines[at].blank]
        passage = self.lines[filled[0]].passage if filled else None
        is_log = passage is not None and self.lines[answer.lines.start - 1].passage is passage
        is_followed = answer.lines.stop < len(self.lines) and self.lines[answer.lines.stop].passage is passage
        if not (filled and answer.commands and passage and passage.kind != "prose"):
            return
        own = answer.lines.stop
        if not (is_log and is_followed):  # the document may go on with something else
            own = next(
                (at for at in filled if self.lines[at].passage is not passage or self.lines[at].is_prose), own
            )
        starts = [listing.lines.start for listing in listings if listing.lines.start < own]
        end = max([own, *(self._pieces[start][1] for start in starts)])
        pieces = [self._pieces.pop(start)[0] for start in starts]
        if not pieces and any(_DECIMAL.search(self.lines[at].text) for at in filled if at < end):
            pieces = [[Skipped(f"the output of `{answer.commands[-1].verb}`", self.lines[filled[0]].number)]]
        self._pieces[filled[0]] = [result for piece in pieces for result in piece], end


def _verb_of(listing: Listing, answer: _Answer) -> str | None:
    """As ``models.verb_of``, with what the command adds to that."""
    verb, printed = models.verb_of(listing), [fit for fit in answer.fits if not fit.quiet]
    if answer.is_plain:  # a table with a head of its own is then of a command that the document leaves out
        return verb or None
    is_of_another = bool(printed) and not any(fit.least_squares for fit in printed)
    return None if is_of_another and not any(fit.doubt for fit in printed) else verb


def _finished(result: Result) -> Result:
    if isinstance(result, Skipped) or result.estimator:
        return result
    return models.with_other_readings(result)
