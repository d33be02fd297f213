"""Tables with a model in each column, as journals print them, and stargazer and esttab write them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lmcheck.claims.claim import Specification
from lmcheck.claims.claimed import Claimed, Skipped
from lmcheck.claims.term_names import is_intercept
from lmcheck.documents.outputs.legend import legend_in
from lmcheck.documents.outputs.other_models import LEAST_SQUARES, OTHER_METHOD
from lmcheck.documents.outputs.output import Output
from lmcheck.documents.outputs.pairing import uses_before
from lmcheck.documents.programs.journals.claims import claims_of
from lmcheck.documents.programs.journals.columns import output_of, panels_of
from lmcheck.documents.programs.journals.layout import Journal, read_journal
from lmcheck.documents.programs.journals.notes import Notes
from lmcheck.documents.steps.session import FitStep
from lmcheck.documents.transcript import Found, Transcript

_DESCRIBES_DATA = re.compile(
    r"summary stat|descriptive|\bbalance\b|correlations?\b|characteristics|\bmeans?\b|standard "
    r"deviation|\bs\.?d\b",
    re.I,
)
_OF_A_FIT = (
    "r_squared",
    "adj_r_squared",
    "within_r_squared",
    "f_statistic",
    "sigma",
    "rmse",
    "log_likelihood",
)
_MOST_CALLS = 30  # lines above a table


def read(transcript: Transcript, at: int, within: range) -> tuple[int, Found] | None:
    """The table whose first coefficient is at this line, and the line where it starts."""
    if not (found := read_journal(transcript.lines, at, within)):
        return None
    journal, start, end = found
    line = transcript.lines[start].number
    notes = Notes(" ".join(" ".join(each.text.split()) for each in journal.notes)[:4000])
    panels = [
        [output_of(journal, rows, k, notes, line) for k in range(journal.width)]
        for rows in panels_of(journal)
    ]
    outputs = [output for panel in panels for output in panel if output.terms]
    shows_a_fit = any(output.has(*_OF_A_FIT) or any(map(is_intercept, output.terms)) for output in outputs)
    has_stars = any(each.cell and each.role == "stars" for output in outputs for each in output.numbers)
    has_errors = any(
        each.row is not None and each.role not in ("estimate", "stars")
        for output in outputs
        for each in output.numbers
    )
    headings = " ".join([journal.title, *(row.line.text for row in journal.headers)])
    if not shows_a_fit and (
        _DESCRIBES_DATA.search(headings) or (not has_stars and _DESCRIBES_DATA.search(notes.text))
    ):
        return start, Found([Skipped("a description of the data", line)], end)
    if not (shows_a_fit or has_errors) or not outputs:
        return None
    for output in outputs:
        is_starred = any(each.cell and each.is_stars for each in output.numbers)
        if not (is_starred or (has_stars and shows_a_fit) or (not has_stars and legend_in(notes.text))):
            output.numbers = [each for each in output.numbers if each.role != "stars"]
    return start, Found(list(_columns(journal, panels, notes, transcript, start)), end)


def _columns(
    journal: Journal, panels: Sequence[Sequence[Output]], notes: Notes, transcript: Transcript, start: int
) -> Iterator[Claimed]:
    own = Specification(preparation=transcript.script.preparation_at(transcript.lines[start].number))
    listed = next(
        (use.fits for use in uses_before(transcript, start) if len(use.fits) == journal.width), None
    )
    for count, panel in enumerate(panels, start=1):
        for column, output in enumerate(panel):
            if not output.terms:
                continue
            fit = _named_fit(output, transcript, start) or (listed[column] if listed else None)
            claimed = claims_of(output, notes, own, fit if fit and fit.least_squares else None)
            where = f"column {column + 1}" if journal.width > 1 else ""
            where += f" of panel {count}" if len(panels) > 1 else ""
            table = _short(journal.title) or "the table"
            yield replace(
                claimed,
                source=f"{where.removeprefix(' of ')} of the table" if where else "the table",
                title=f"{table}, {where.removeprefix(' of ')}" if where else table,
                estimator=_estimator(output, journal, notes, fit),
            )


def _short(title: str) -> str:
    numbered = re.search(r"\w+ [A-Z]?\.?[\dIVX]+[a-z]?\b", title[:30])
    return numbered[0] if numbered else title[:60]


def _named_fit(output: Output, transcript: Transcript, start: int) -> FitStep | None:
    """A column may be headed by the name that the code gave its fit, or that memisc lists with its call."""
    above = (line.text.partition(": ") for line in transcript.lines[max(start - _MOST_CALLS, 0) : start])
    calls = {name.strip(): call for name, _, call in above if "(formula = " in call}
    for name in output.said["HEADING"]:
        script, line = transcript.script, output.line
        if fit := script.called(calls[name], line) if name in calls else script.named(name, line):
            output.said["RESPONSE"] = [each for each in output.said["HEADING"] if each != name][:1]
            return fit
    return None


def _estimator(output: Output, journal: Journal, notes: Notes, fit: FitStep | None) -> str:
    """Its name, if the column is of another than least squares."""
    if fit and not fit.least_squares:
        return f"a model fitted by {fit.function}()"
    methods = [*output.said["METHOD"], *filter(None, [notes.other_numbers()])]
    if not (methods or output.has("r_squared")) and not re.search(
        r"\bOLS\b|least squares|linear", journal.title, re.I
    ):
        methods = [
            found[0]
            for found in OTHER_METHOD.finditer(journal.title)
            if found[0].lower() not in ("normal", "mixed", "marginal")
        ]
    if other := next(
        (each for each in methods if OTHER_METHOD.search(each) and not LEAST_SQUARES.fullmatch(each)), None
    ):
        return f"a model of the kind `{other:.60}`"
    if output.has("foreign", "log_likelihood") and not output.has("r_squared", "adj_r_squared"):
        return "a model with the statistics of maximum likelihood"
    return ""
