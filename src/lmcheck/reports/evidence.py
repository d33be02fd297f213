"""Many audits on one HTML page: the evidence of a test run."""

from collections.abc import Mapping, Sequence

from lmcheck.core.text import counted, printable
from lmcheck.errors import require
from lmcheck.reconciler import Audit
from lmcheck.reports import audits
from lmcheck.writing.blocks import Aside, Block, Callout, Definitions, Document, Section
from lmcheck.writing.prose import Prose


def evidence_page(
    entries: Sequence[tuple[str, Audit, Mapping[str, str]]],
    *,
    title: str = "Regression evidence",
    facts: Mapping[str, str] | None = None,
) -> str:
    """An entry is a title, an audit and its facts; ``facts`` are about them all. Failures come first."""
    require("jinja2", extra="report", purpose="An HTML page")
    from lmcheck.reports.formats import html

    failures = sum(not audit.ok for _, audit, _ in entries)
    total = counted(len(entries), "audit")
    if failures:
        outcome = Callout("bad", Prose("NOT ALL OK"), Prose(f"{failures:,} of {total} did not pass."))
    elif entries:
        outcome = Callout("good", Prose("OK"), Prose(f"{len(entries):,} of {total} passed."))
    else:
        outcome = Callout("caution", Prose("NO EVIDENCE"), Prose("Nothing was audited."))
    sections = [_section(*entry) for entry in sorted(entries, key=lambda entry: entry[1].ok)]
    return html.page(Document(Prose(printable(title)), Prose(), [outcome, *_facts(facts)], sections))


def _section(title: str, audit: Audit, facts: Mapping[str, str]) -> Section:
    checks = audits.reconciliation(audit)
    if audit.ok:
        note = f"For each statistic, the check that agrees least. The tolerance is {audit.rtol:g}, relative."
        checks = [audits.check_table(audit, audit.worst_checks()), Aside(Prose(note))]
    blocks = [audits.verdict(audit), *_facts(facts), *audits.findings(audit), *checks]
    return Section(Prose(printable(title)), blocks)


def _facts(facts: Mapping[str, str] | None) -> list[Block]:
    pairs = tuple((Prose(printable(key)), Prose(printable(value))) for key, value in (facts or {}).items())
    return [Definitions(pairs)] if pairs else []
