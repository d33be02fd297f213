"""What a report says, whatever its format."""

import textwrap
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from lmcheck.core.text import counted, listing, printable
from lmcheck.reports import analyses, audits
from lmcheck.reports.comparison import comparison_blocks
from lmcheck.reports.provenance import provenance_blocks
from lmcheck.reports.reported import ReportedModel
from lmcheck.reports.results import Result, replaced_sections, result_blocks
from lmcheck.reports.table import ModelTable
from lmcheck.writing.blocks import (
    Aside,
    Block,
    Callout,
    Document,
    Equation,
    Gallery,
    Listing,
    Picture,
    Section,
)
from lmcheck.writing.prose import Prose, name

_FORMULA_ROOM = 130  # characters under a heading


def compose(
    subjects: Sequence[ReportedModel],
    sections: Collection[str],
    title: str,
    shared: Sequence[ModelTable | Result],
) -> Document:
    """One model's sections are the document's. Several models get a section each, after their comparison.

    ``shared`` are the caller's own results that are about several models.
    """
    opening = _verdicts(subjects) if "verdict" in sections else []
    if len(subjects) == 1:
        subtitle = name(_abridged(subjects[0])) + f" · {counted(subjects[0].statistics.n, 'row')}"
        return Document(Prose(printable(title)), Prose(subtitle), opening, _sections(subjects[0]))
    parts = []
    if "comparison" in sections:
        parts.append(Section(Prose("Comparison"), comparison_blocks(subjects, shared)))
    for subject in subjects:
        if own := _sections(subject):
            parts.append(Section(Prose(printable(subject.name)), [Prose(name(_abridged(subject))), *own]))
    return Document(Prose(printable(title)), Prose(counted(len(subjects), "model")), opening, parts)


def _abridged(subject: ReportedModel) -> str:
    formula = subject.formula
    return (
        formula
        if len(formula) <= _FORMULA_ROOM
        else textwrap.shorten(formula, _FORMULA_ROOM, placeholder=" …")
    )


def _equation(subject: ReportedModel) -> list[Block]:
    """Each name is tied to its coefficient, so that lines break between summands."""
    marked = subject.equation().marked
    for column in subject.design.names:
        marked = marked.replace(f" {name(column)}", f"\N{NO-BREAK SPACE}{name(column)}")
    return [Equation(Prose(marked))]


def _verdicts(subjects: Sequence[ReportedModel]) -> list[Block]:
    several = len(subjects) > 1
    blocks: list[Block] = [_verdict(each, each.name if several else "") for each in subjects]
    note = "This checks the calculation, not whether the model suits the data."
    if makers := dict.fromkeys(printable(each.audit.source) for each in subjects if each.fit.borrowed):
        done = "lmcheck recomputed the fit in exact arithmetic and compared it with that of"
        note = f"{done} {listing(makers)}. {note}"
    if any(subject.results for subject in subjects):
        note += " The tables under Results are worked out from lmcheck's fit, and not checked a second time."
    if any(subject.audit.counts["disagrees"] for subject in subjects):
        note += " Where the two differ, this report gives the recomputed number."
    return [*blocks, Aside(Prose(note))]


def _verdict(subject: ReportedModel, label: str) -> Callout:
    """Whoever called ``lm`` never saw the library that it is checked against, and so is told of it."""
    audit, verdict = subject.audit, audits.verdict(subject.audit, label)
    if subject.fit.borrowed:
        return verdict
    twice = f"This model was fitted twice: by lmcheck in exact arithmetic, and by the {audit.source} library."
    return replace(verdict, text=Prose(f"{twice} {verdict.text.marked}"))


def _sections(subject: ReportedModel) -> list[Section]:
    """One with nothing to say is left out."""
    written = (
        (title, write(subject)) for key, (title, write) in _PER_MODEL.items() if key in subject.sections
    )
    return [Section(Prose(title), blocks) for title, blocks in written if blocks]


def _caveat(subject: ReportedModel) -> list[Block]:
    """A model can be computed rightly and still be the wrong one, as when ``^`` ran as XOR."""
    if not (errors := subject.audit.errors):
        return []
    codes = ", ".join(dict.fromkeys(finding.code for finding in errors))
    text = (
        f"The audit found fault with this fit ({codes}). Read its findings before you quote this paragraph."
    )
    return [Callout("caution", Prose("Caution"), Prose(text))]


def _interpretation(subject: ReportedModel) -> list[Block]:
    blocks = [*_caveat(subject), *subject.interpretation().paragraphs]
    if replaced_sections(subject.results):
        note = "Any tests of terms here are of Type II, and any comparisons Tukey's, whatever Results holds."
        blocks.append(Aside(Prose(note)))
    return blocks


def _plots(subject: ReportedModel) -> list[Block]:
    from lmcheck.reports.plots import (  # only this section needs matplotlib
        KINDS,
        NothingToPlotError,
        PlotRequest,
    )

    request = PlotRequest(
        subject.design, subject.statistics, subject.alpha, labels=subject.labels, brief=True
    )
    blocks: list[Block] = []
    for panels_of in KINDS.values():
        try:
            plot = panels_of(request)
        except NothingToPlotError:
            continue
        pictures = tuple(
            Picture(panel.png(), panel.title, panel.width, panel.height) for panel in plot.panels
        )
        caption = Aside(Prose(f"{plot.caption} {plot.omitted}".rstrip()))
        blocks.append(Section(Prose(plot.title), [Gallery(pictures), caption]))
    return blocks or [Prose("This model has nothing to plot.")]


_PER_MODEL: dict[str, tuple[str, Callable[[ReportedModel], Sequence[Block]]]] = {
    "equation": ("Equation", _equation),
    "summary": ("Summary", lambda subject: [Listing.of(subject.summary())]),
    "interpretation": ("Interpretation", _interpretation),
    "results": ("Results", lambda subject: result_blocks(subject.results)),
    "term_tests": ("Term tests", analyses.term_test_blocks),
    "means": ("Means", analyses.means_blocks),
    "diagnostics": ("Diagnostics", analyses.diagnostic_blocks),
    "findings": ("Findings", lambda subject: audits.findings(subject.audit) or [Prose("There are none.")]),
    "reconciliation": ("Reconciliation", lambda subject: audits.reconciliation(subject.audit)),
    "derivations": ("Derivations", lambda subject: subject.explanation().blocks()),
    "plots": ("Plots", _plots),
    "provenance": ("Provenance", provenance_blocks),
}
