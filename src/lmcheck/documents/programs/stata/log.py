"""A whole log: each listing beside the command that printed it, and each test beside its model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from lmcheck.claims.claimed import Claimed, Skipped
from lmcheck.documents.programs.stata import models
from lmcheck.documents.programs.stata.listings import Listing, find_listings
from lmcheck.documents.programs.stata.postestimation import claims_after
from lmcheck.documents.programs.stata.stored import looks_stored, read_esttab, read_stored
from lmcheck.documents.programs.stata.table import CONSTANT
from lmcheck.documents.statement import Statement
from lmcheck.documents.steps.stata import verbs
from lmcheck.documents.steps.stata.commands import Command
from lmcheck.documents.steps.stata.estimation import Estimation, OfStatement, Run, run_at
from lmcheck.documents.transcript import Found, Result, Transcript

# What these print may hold models, which are left to the reader of journals' tables.
_MAKE_TABLES = ("etable", "outreg", "outreg2", "type", "collect", "frmttable")
_OF_A_MODEL = ("test", "testparm", "lincom", "vif", "estat")
_DECIMAL = re.compile(r"\d\.\d|\s\.\d")
_NAMES = {
    "test": "a test",
    "inflation": "diagnostics",
    "criteria": "diagnostics",
    "description": "a description of the data",
    "variances": "the variances of a mixed model",
    "comparison": "a test",
}


@dataclass
class _Answer:
    """The lines under one command, or above the first."""

    lines: range
    statement: Statement | None
    run: Run

    @property
    def printed_fits(self) -> list[Estimation]:
        return [fit for fit in self.run.fits if not fit.quiet]

    @cached_property
    def others(self) -> list[Command]:
        """Its commands that fit no model."""
        return [command for command in self.run.commands if command.verb not in verbs.ESTIMATORS]

    @cached_property
    def is_known(self) -> bool:
        """Whether every model that it fits is among those of its run."""
        return bool(self.statement) and self.run.is_whole and all(map(verbs.keeps_results, self.others))

    @property
    def is_plain(self) -> bool:
        """Whether it leaves the last model's results."""
        return self.is_known and not self.run.fits

    def results_held(self) -> Iterator[tuple[Command, bool]]:
        """Each command, and whether Stata then holds the results of the last model that it printed."""
        fits, is_held = iter(self.run.fits), True
        for command in self.run.commands:
            if command.verb in verbs.ESTIMATORS:
                is_held = not next(fits).quiet
            else:
                is_held &= verbs.keeps_results(command)
            yield command, is_held


class _Piece(NamedTuple):
    """What some lines hold. A later test adds its claims to a model, so each listing keeps its own list."""

    results: list[list[Result]]
    end: int


class Log:
    def __init__(self, transcript: Transcript) -> None:
        self.lines, self.session = transcript.lines, transcript.script.session("Stata")
        self._pieces: dict[int, _Piece] = {}  # by their first line
        self._last: tuple[Listing, list[Result]] | None = None  # the model whose results Stata holds
        for answer in self._answers(transcript):
            self._read(transcript, answer)
        self.found = {
            start: Found([_finished(result) for results in piece.results for result in results], piece.end)
            for start, piece in self._pieces.items()
        }

    def _answers(self, transcript: Transcript) -> Iterator[_Answer]:
        starts = [*(command.lines.start for command in transcript.commands), len(self.lines)]
        yield _Answer(range(starts[0]), None, Run(0))
        for command, statement, end in zip(
            transcript.commands, transcript.statements, starts[1:], strict=True
        ):
            lines = range(command.lines.stop, end)
            if statement.language == "Stata":
                yield _Answer(lines, statement, run_at(self.session, statement.line))
            else:
                yield _Answer(lines, None, Run(0))

    def _read(self, transcript: Transcript, answer: _Answer) -> None:
        listings = list(find_listings(self.lines, answer.lines))
        self._read_stored(transcript, answer, [each for each in listings if each.kind == "stored"])
        listings = [each for each in listings if each.kind != "stored"]
        if not answer.is_plain:
            self._last = None
        kinds = {id(each): _verb_of(each, answer) for each in listings if each.kind in ("model", "anova")}
        own = [each for each in listings if kinds.get(id(each)) is not None]
        held = list(answer.results_held())
        is_followed = all(is_held for command, is_held in held if command.verb in _OF_A_MODEL)
        turn = 0
        for listing in listings:
            results: list[Result] = []
            if id(listing) not in kinds:
                results += self._after_model(listing, answer)
            elif (verb := kinds[id(listing)]) is None:
                results.append(self._other_model(listing, answer))
            else:
                results.append(self._least_squares(listing, verb, answer, turn, len(own)))
                turn += 1
                self._last = (listing, results) if is_followed else None
            self._pieces[listing.lines.start] = _Piece([results], listing.lines.stop)
        if not answer.run.is_whole or (held and not held[-1][1]):
            self._last = None
        is_counted = len(own) == sum(fit.least_squares for fit in answer.printed_fits)
        if is_counted and all(listing.closed for listing in own):
            self._skip_the_rest(answer, listings)

    def _read_stored(self, transcript: Transcript, answer: _Answer, listings: Sequence[Listing]) -> None:
        """The tables of stored models. Their fits are known if one command makes one table."""
        commands = [command for command in answer.others if verbs.tabulates_fits(command)]
        uses = self.session.uses.get(answer.statement, ()) if answer.statement and len(commands) == 1 else ()
        fits = [fit for use in uses for fit in use.fits if isinstance(fit, Estimation)]
        is_alone = len(answer.run.commands) == len(commands) == 1
        if is_alone and commands[0].verb != "estimates":
            if fits and (located := read_esttab(transcript, answer.lines)):
                first = next(at for at in answer.lines if not self.lines[at].blank)
                if all(self.lines[at].ruled for at in range(first, located[0])):
                    self._pieces[first] = _Piece([list(located[1].results)], located[1].end)
            return
        for lines in (listing.lines for listing in listings):
            is_described = answer.is_known and answer.others and not commands
            is_table = is_alone or (not is_described and looks_stored(self.lines[lines.start : lines.stop]))
            if is_table and (found := read_stored(self.lines, lines, fits)):
                self._pieces[lines.start] = _Piece([list(found.results)], found.end)

    def _least_squares(self, listing: Listing, verb: str, answer: _Answer, turn: int, count: int) -> Claimed:
        fits = [fit for fit in answer.printed_fits if fit.least_squares]
        is_shared = len(fits) == 1 and fits[0].prints_several
        fit = fits[0] if is_shared else fits[turn] if len(fits) == count else None
        if fit and (fit.doubt or (verb not in ("", fit.function) and "anova" not in (verb, fit.function))):
            fit = None
        line = answer.statement.line if answer.statement else None
        preparation = OfStatement(self.session, line, turn, count)
        return models.least_squares(
            listing, verb or (fit.function if fit else ""), preparation, fit, has_command=bool(fits)
        )

    def _other_model(self, listing: Listing, answer: _Answer) -> Result:
        if answer.is_plain and answer.others:
            return Skipped(f"the output of `{_printing(answer.others)}`", listing.output.line)
        if listing.headings and not re.match(r"Coef|Odds|Haz|IRR|RRR|exp|dF", listing.headings["estimate"]):
            return Skipped("margins or means", listing.output.line)
        self._last = None
        others = [fit for fit in answer.printed_fits if not fit.least_squares]
        what = models.title_of(listing)
        if len({fit.function for fit in others}) == 1 and others[0].function not in ("xtreg", "reghdfe"):
            what = f"a model fitted by `{others[0].function}`"
        if not listing.rows:
            return Skipped(what, listing.output.line)
        return models.other_model(listing, what, others[0].text if len(others) == 1 else "")

    def _after_model(self, listing: Listing, answer: _Answer) -> list[Result]:
        """Add its claims to those of the last model, if it is of that."""
        skipped: list[Result] = [Skipped(_NAMES[listing.kind], listing.output.line)]
        if self._last is None or listing.kind not in ("test", "inflation", "criteria"):
            return skipped
        model, results = self._last
        (claimed,) = results
        assert isinstance(claimed, Claimed)
        is_plain_fit = CONSTANT in claimed.terms and not model.output.said["WEIGHTED"]
        if listing.kind != "test" and (not is_plain_fit or any(command.options for command in answer.others)):
            return skipped
        if not (claims := claims_after(listing, self.lines, model, claimed.terms)):
            return skipped
        results[0] = replace(claimed, claims=[*claimed.claims, *claims])
        return []

    def _skip_the_rest(self, answer: _Answer, listings: Sequence[Listing]) -> None:
        """All that a known command prints is its own, unless it makes a table of models."""
        printing = [*answer.others, *(fit.command for fit in answer.printed_fits if not fit.least_squares)]
        makes_tables = any(each.verb in _MAKE_TABLES or verbs.tabulates_fits(each) for each in answer.others)
        if not (answer.is_known and printing) or makes_tables:
            return
        filled = [at for at in answer.lines if not self.lines[at].blank]
        passage = self.lines[filled[0]].passage if filled else None
        is_log = passage is not None and self.lines[answer.lines.start - 1].passage is passage
        is_followed = answer.lines.stop < len(self.lines) and self.lines[answer.lines.stop].passage is passage
        if not (filled and passage and passage.kind != "prose"):
            return
        own = answer.lines.stop
        if not (is_log and is_followed):  # the document may go on with something else
            own = next(
                (at for at in filled if self.lines[at].passage is not passage or self.lines[at].is_prose), own
            )
        starts = [listing.lines.start for listing in listings if listing.lines.start < own]
        end = max([own, *(self._pieces[start].end for start in starts)])
        results = [each for start in starts for each in self._pieces.pop(start).results]
        if not starts and any(_DECIMAL.search(self.lines[at].text) for at in filled if at < end):
            results = [[Skipped(f"the output of `{_printing(printing)}`", self.lines[filled[0]].number)]]
        self._pieces[filled[0]] = _Piece(results, end)


def _printing(commands: Sequence[Command]) -> str:
    """The likeliest of them to have printed numbers."""
    describing = (each for each in commands if each.verb in verbs.PRINT_NUMBERS and not each.quiet)
    return next(describing, commands[-1]).verb


def _verb_of(listing: Listing, answer: _Answer) -> str | None:
    """As ``models.verb_of``, with what the command adds to that."""
    verb, printed = models.verb_of(listing), answer.printed_fits
    if answer.is_plain and answer.others:
        # A table with a head of its own is then of a command that the document leaves out.
        return verb if verb and listing.output.has("n") else None
    if len(printed) == 1 and printed[0].shows_first_stages and models.is_first_stage(listing):
        return "regress"
    is_of_another = bool(printed) and not any(fit.least_squares for fit in printed)
    return None if is_of_another and not any(fit.doubt for fit in printed) else verb


def _finished(result: Result) -> Result:
    if isinstance(result, Skipped) or result.estimator:
        return result
    is_printed = result.approximation is not None and isinstance(
        result.specification.preparation, OfStatement
    )
    return models.with_other_readings(result) if is_printed else result
