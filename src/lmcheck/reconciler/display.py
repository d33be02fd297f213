"""Findings and checks as plain text."""

import textwrap

from lmcheck.claims.labels import label_of
from lmcheck.core.findings import Check, Finding
from lmcheck.core.text import number, printable


def paragraph(finding: Finding) -> str:
    return textwrap.fill(str(finding), 100, subsequent_indent="  ", break_on_hyphens=False)


def tabulate(checks: list[Check], source: str, referee: str = "recomputed", *, in_words: bool = False) -> str:
    """Checks as aligned text, under the name of who claimed them, and by default under those of the API."""
    rows = [("statistic", "term", source, referee, "digits", "")]
    for check in checks:
        digits = max(7, min((check.digits or 0) + 2, 17)) if check.status == "disagrees" else 7
        rows.append(
            (
                label_of(check.statistic) if in_words else check.statistic,
                printable(check.term or ""),
                check.stated or number(check.claimed, digits),
                "" if check.status == "unchecked" else number(check.recomputed, digits),
                "" if check.digits is None else str(check.digits),
                "" if check.status == "agrees" else check.status.upper(),
            )
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>>><", widths, strict=True)
        ).rstrip()
        for row in rows
    )
