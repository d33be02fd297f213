"""An audit as blocks of a document: its verdict, its findings and its table of checks."""

from lmcheck.claims.labels import label_of
from lmcheck.core.findings import Check
from lmcheck.core.text import capitalised, counted, printable
from lmcheck.reconciler import Audit
from lmcheck.writing.blocks import Aside, Block, Callout, Tabular, Tone, table
from lmcheck.writing.numerals import tabulated
from lmcheck.writing.prose import Prose, backticked, name

_ALL_CHECKS = 56  # up to this many, every check has a row
_MOST_FAULTS = 40


_TONES: dict[str, Tone] = {"ok": "good", "consistent": "neutral", "incomplete": "caution", "failed": "bad"}


def tone(audit: Audit) -> Tone:
    return _TONES[audit.status]


def verdict(audit: Audit, subject: str = "") -> Callout:
    word, _, sentence = audit.verdict.partition(": ")
    label = f"{subject}: {word}" if subject else word
    return Callout(tone(audit), Prose(printable(label)), Prose(printable(capitalised(sentence))))


def findings(audit: Audit) -> list[Block]:
    return [
        Callout(
            "bad" if finding.severity == "error" else "neutral",
            Prose(f"{finding.severity.capitalize()}: {printable(finding.code)}"),
            Prose(backticked(finding.message)),
        )
        for finding in audit.findings
    ]


def reconciliation(audit: Audit) -> list[Block]:
    """Every check or, where there are many, the worst for each statistic and the first that fail."""
    checks = list(audit.checks)
    note = (
        f"Digits are the significant digits that agree, up to 15. The tolerance is {audit.rtol:g}, relative."
    )
    note += " Each number is checked under its source's definition."
    if len(checks) > _ALL_CHECKS:
        faults = [check for check in checks if check.status == "disagrees"]
        kept = {id(check) for check in (*audit.worst_checks(), *faults[:_MOST_FAULTS])}
        checks = [check for check in checks if id(check) in kept]
        unlisted = sum(id(check) not in kept for check in faults)
        note += (
            f" Of {len(audit.checks):,} checks, the table has the one that agrees least for each statistic"
        )
        if unlisted:
            note += f", and leaves out {counted(unlisted, 'more disagreement')}"
        elif faults:
            note += ", and all that disagree"
        note += ". The JSON format has every check."
    return [check_table(audit, checks), Aside(Prose(note))]


def check_table(audit: Audit, checks: list[Check]) -> Tabular:
    referee = "Recomputed" if audit.recomputed else "Implied"
    header = ("Statistic", "Term", printable(audit.source), referee, "Digits", "Status")
    flagged = frozenset(row for row, check in enumerate(checks) if check.status == "disagrees")
    return table("", header, map(_cells, checks), "llrrrl", flagged=flagged, style="checks")


def _cells(check: Check) -> tuple[str, ...]:
    digits = max(7, min((check.digits or 0) + 2, 17)) if check.status == "disagrees" else 7
    return (
        printable(label_of(check.statistic)),
        name(check.term) if check.term else "",
        printable(check.stated or tabulated(check.claimed, digits)),
        "" if check.status == "unchecked" else tabulated(check.recomputed, digits),
        "" if check.digits is None else str(check.digits),
        check.status if check.status == "agrees" else check.status.upper(),
    )
