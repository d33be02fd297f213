"""Account for all that a document holds: each output is read, skipped or unread."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lmcheck.claims.claim import Unread
from lmcheck.claims.claimed import Claimed, Sentence, Skipped
from lmcheck.documents.blocks import Block, Document, Gap, Grid
from lmcheck.documents.layout.lines import BLANK, Line, lines_of_grid, lines_of_passage
from lmcheck.documents.layout.pastes import as_printed, single_spaced, unquoted, with_rows_parted
from lmcheck.documents.leftovers import account_for
from lmcheck.documents.programs import READERS, by_headings, journals
from lmcheck.documents.sentences import read_sentences
from lmcheck.documents.transcript import Command, Found, Reader, Result, Transcript


class Contents(NamedTuple):
    models: Sequence[Claimed]  # the least-squares results, and what may be one
    other_models: Sequence[Claimed] = ()  # read, but of another estimator
    skipped: Sequence[Skipped] = ()  # what is no model
    sentences: Sequence[Sentence] = ()

    def skipped_without(self, traced: Collection[Claimed], document: Document) -> list[Skipped]:
        """With the other models, unless they were traced."""
        others = (Skipped(each.estimator, each.line) for each in self.other_models if each not in traced)
        ordered = sorted([*self.skipped, *others], key=lambda each: each.line or 0)
        return [each._replace(file=document.file, place=document.place(each.line or 1)) for each in ordered]


def read_document(document: Document, *, prose: bool = True) -> Contents:
    lines = list(_lines(document.blocks))
    transcript = Transcript(lines, _commands(lines))
    results: list[Result] = [unread_text(gap) for gap in document.blocks if isinstance(gap, Gap)]
    stretches = _between([command.lines for command in transcript.commands], range(len(lines)))
    for read in (_by_program, _by_layout):
        stretches = [rest for stretch in stretches for rest in read(transcript, stretch, results)]
    sentences = list(read_sentences(transcript, stretches)) if prose else []
    paragraphs = dict.fromkeys(paragraph for _, paragraph in sentences)
    stretches = [
        rest
        for stretch in stretches
        for rest in _between([each for each in paragraphs if each.start in stretch], stretch)
    ]
    terms = {term for result in results if isinstance(result, Claimed) for term in result.terms}
    results += [result for stretch in stretches for result in account_for(transcript, stretch, terms)]
    results.sort(key=lambda result: result.line or 0)
    claimed = [result for result in results if isinstance(result, Claimed)]
    return Contents(
        list(_with_earlier_models([each for each in claimed if not each.estimator])),
        [each for each in claimed if each.estimator],
        [each for each in results if isinstance(each, Skipped)],
        [sentence for sentence, _ in sentences],
    )


def unread_text(gap: Gap) -> Claimed:
    return Claimed("the document", (), (), unread=[Unread("hidden text", gap.reason)], line=gap.line)


def _lines(blocks: Sequence[Block]) -> Iterator[Line]:
    """Two empty lines part blocks, but for grids that only an empty row parts."""
    last_row = None
    for block in blocks:
        if isinstance(block, Grid):
            adjoins = last_row is not None and 0 < block.line - last_row <= 2 and not block.caption
            yield from [BLANK] if adjoins else [BLANK, BLANK]
            yield from as_printed(lines_of_grid(block))
            last_row = block.rows[-1][0].line
        elif not isinstance(block, Gap):
            lines = lines_of_passage(block)
            for reader in READERS:
                lines = reader.restore(lines) if reader.restore else lines
            if last_row is not None:
                yield from (BLANK, BLANK)
            yield from with_rows_parted(single_spaced(unquoted(lines)))
            last_row = None


def _commands(lines: Sequence[Line]) -> list[Command]:
    """Where two programs claim a line, the first has it."""
    taken: set[int] = set()
    commands = []
    for reader in READERS:
        for command in reader.commands(lines) if reader.commands else ():
            if taken.isdisjoint(command.lines):
                taken.update(command.lines)
                commands.append(command)
    return commands


def _between(taken: Sequence[range], within: range) -> list[range]:
    starts = [within.start, *(each.stop for each in taken)]
    stops = [*(each.start for each in taken), within.stop]
    return [range(start, stop) for start, stop in zip(starts, stops, strict=True) if start < stop]


def _by_program(transcript: Transcript, stretch: range, results: list[Result]) -> Iterator[range]:
    """Add the outputs that a program opens, and give the lines that are left."""
    openings = [(at, reader) for at in stretch if (reader := _opened_by(transcript.lines[at]))]
    first = next((at for at in stretch if not transcript.lines[at].blank), None)
    if first is not None and (not openings or openings[0][0] != first):
        statement = transcript.statement_before(first)
        asked = [(first, each) for each in READERS if statement and each.language == statement.language]
        openings = asked + openings
    done, limits = stretch.start, _limits(openings, stretch.stop)
    for (at, reader), limit in zip(openings, limits, strict=True):
        if at >= done and (found := reader.read(transcript, range(at, limit))):
            yield range(done, at)
            results += found.results
            done = found.end
    yield range(done, stretch.stop)


def _opened_by(line: Line) -> Reader | None:
    text = line.text[:400].strip()
    return next((reader for reader in READERS if reader.opening.match(text)), None) if text else None


def _limits(openings: Sequence[tuple[int, Reader]], stop: int) -> list[int]:
    """For each opening, the next of another program."""
    limits = [stop] * len(openings)
    for k in reversed(range(len(openings) - 1)):
        at, reader = openings[k + 1]
        limits[k] = limits[k + 1] if reader is openings[k][1] else at
    return limits


def _by_layout(transcript: Transcript, stretch: range, results: list[Result]) -> Iterator[range]:
    """Add the tables that are known by their shape or their headings, and give the lines that are left."""
    at = done = stretch.start
    while at < stretch.stop:
        located: tuple[int, Found] | None = None
        if not transcript.lines[at].ruled:
            within = range(done, stretch.stop)
            located = by_headings.read_table(transcript, at, within) or journals.read(transcript, at, within)
        if located is None:
            at += 1
            continue
        start, found = located
        yield range(done, start)
        is_printed = transcript.statement_before(start) is not None
        results += [_as_table(each, is_printed=is_printed) for each in found.results]
        at = done = max(found.end, at + 1)
    yield range(done, stretch.stop)


def _as_table(result: Result, *, is_printed: bool) -> Result:
    """One that no program's own words mark as its output. Tests of terms have no estimates to trace."""
    if isinstance(result, Skipped) or result.conventions.recognised or not result.terms:
        return result
    return replace(result, kind="printed table" if is_printed else "table")


def _with_earlier_models(models: Sequence[Claimed]) -> Iterator[Claimed]:
    """A table with no response, such as one of limits, is first tried as the last model with its terms."""
    earlier: dict[tuple[str, ...], Claimed] = {}
    for claimed in models:
        told, terms = claimed.specification, tuple(claimed.terms)
        if told.formula or told.response:
            earlier[terms] = claimed
        elif terms and (model := earlier.get(terms)) and told.absorbed == model.specification.absorbed:
            doubt = (
                f"It names no response, and was tried as the model on line {model.line:,}. Pass "
                "formula= (--formula)."
            )
            guess = model.specification._replace(uncertain=doubt)
            readings = [claimed, *claimed.otherwise]
            first, *rest = (replace(each, specification=guess, title=model.title) for each in readings)
            claimed = replace(first, otherwise=[*rest, *readings])
        yield claimed
