"""What a report says, whatever its format."""

import textwrap
from collections.abc import Callable, Collection, Sequence

from lmcheck.core.text import counted, listing, printable
from lmcheck.reports import analyses, audits
from lmcheck.reports.comparison import comparison_blocks
from lmcheck.reports.provenance import provenance_blocks
from lmcheck.reports.reported import ReportedModel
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


def compose(subjects: Sequence[ReportedModel], sections: Collection[str], title: str) -> Document:
    """One model's sections are the document's. Several models get a section each, after their comparison."""
    opening = _verdicts(subjects) if "verdict" in sections else []
    if len(subjects) == 1:
        subtitle = name(_abridged(subjects[0])) + f" · {counted(subjects[0].statistics.n, 'row')}"
        return Document(Prose(printable(title)), Prose(subtitle), opening, _sections(subjects[0], sections))
    parts = [Section(Prose("Comparison"), comparison_blocks(subjects))] if "comparison" in sections else []
    for subject in subjects:
        if own := _sections(subject, sections):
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
    blocks: list[Block] = [audits.verdict(each.audit, each.name if several else "") for each in subjects]
    makers = listing(dict.fromkeys(printable(subject.audit.source) for subject in subjects))
    note = (
        f"lmcheck recomputed the fit in exact arithmetic and compared it with that of {makers}. "
        "This checks the calculation, not whether the model suits the data."
    )
    if any(subject.audit.counts["disagrees"] for subject in subjects):
        note += " Where the two differ, this report gives the recomputed number."
    return [*blocks, Aside(Prose(note))]


def _sections(subject: ReportedModel, chosen: Collection[str]) -> list[Section]:
    """One with nothing to say is left out."""
    written = ((title, write(subject)) for key, (title, write) in _PER_MODEL.items() if key in chosen)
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
    "interpretation": (
        "Interpretation",
        lambda subject: [*_caveat(subject), *subject.interpretation().paragraphs],
    ),
    "term_tests": ("Term tests", analyses.term_test_blocks),
    "means": ("Means", analyses.means_blocks),
    "diagnostics": ("Diagnostics", analyses.diagnostic_blocks),
    "findings": ("Findings", lambda subject: audits.findings(subject.audit) or [Prose("There are none.")]),
    "reconciliation": ("Reconciliation", lambda subject: audits.reconciliation(subject.audit)),
    "derivations": ("Derivations", lambda subject: subject.explanation().blocks()),
    "plots": ("Plots", _plots),
    "provenance": ("Provenance", provenance_blocks),
}
