"""The outcome of reconciling: a check for each number, the findings, and a verdict."""

import json
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from lmcheck.core.findings import Check, Finding, Status
from lmcheck.core.text import counted, listing, plural, printable
from lmcheck.errors import InputError
from lmcheck.reconciler.display import paragraph, tabulate
from lmcheck.reconciler.storage import read_check, read_finding, stored_check, stored_finding

if TYPE_CHECKING:
    import pandas as pd

    from lmcheck.documents.blocks import Block

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Audit:
    source: str  # who made the claims
    checks: tuple[Check, ...]
    findings: tuple[Finding, ...]
    rtol: float
    recomputed: bool = True  # False if the claims were only checked against one another
    line: int | None = None  # where the model starts in its document
    several: tuple["Audit", ...] = ()  # the audits that this one gathers, if it is of more than one model
    document: Sequence["Block"] = field(default=(), compare=False)  # what was read, to show it again

    @classmethod
    def of_parts(cls, parts: Sequence["Audit"]) -> "Audit":
        """One verdict on several models, with all their checks and findings."""
        if len(parts) == 1:
            return parts[0]
        checks: list[Check] = []
        findings: list[Finding] = []
        for part in parts:
            findings += [
                f._replace(explains=tuple(len(checks) + k for k in f.explains)) for f in part.findings
            ]
            checks += part.checks
        rtol, recomputed = max(part.rtol for part in parts), any(part.recomputed for part in parts)
        return cls(
            counted(len(parts), "model"), tuple(checks), tuple(findings), rtol, recomputed, None, tuple(parts)
        )

    @property
    def parts(self) -> tuple["Audit", ...]:
        """An audit for each model."""
        return self.several or (self,)

    def only(self, matters: Callable[[Check], bool]) -> "Audit":
        """As far as some of the checks go: with the notes, and the errors that explain those checks."""
        kept = {
            old: new for new, old in enumerate(k for k, check in enumerate(self.checks) if matters(check))
        }
        findings = (
            f._replace(explains=tuple(kept[k] for k in f.explains if k in kept)) for f in self.findings
        )
        return replace(
            self,
            checks=tuple(self.checks[place] for place in kept),
            findings=tuple(finding for finding in findings if finding.explains or finding.severity == "note"),
            several=(),
        )

    @cached_property
    def counts(self) -> Counter[Status]:
        return Counter(map(attrgetter("status"), self.checks))

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "error")

    @property
    def ok(self) -> bool:
        """True only if every check agrees and no finding is an error."""
        return 0 < self.counts["agrees"] == len(self.checks) and not self.errors and all(self.several)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def verdict(self) -> str:
        """One line."""
        total, counts = len(self.checks), self.counts
        numbers = f"{counted(total, 'number')} from {self.source}"
        if self.ok and not self.recomputed:
            return f"OK: the {numbers} are consistent with one another. Nothing was recomputed."
        if self.ok:
            return f"OK: all {numbers} agree with exact arithmetic."
        codes = ", ".join(dict.fromkeys(finding.code for finding in self.errors))
        causes = f" ({codes})" if codes else ""
        if counts["disagrees"]:
            referee = "exact arithmetic" if self.recomputed else "the others"
            verb = "disagrees" if counts["disagrees"] == 1 else "disagree"
            return f"FAILED: {counts['disagrees']:,} of {numbers} {verb} with {referee}{causes}."
        if counts["agrees"] == total > 0:
            return f"FAILED: the arithmetic of {self.source} is right, but the fit is not sound{causes}."
        word = "FAILED" if codes else "INCOMPLETE"
        basis = "" if self.recomputed else " Nothing was recomputed."
        return f"{word}: {counts['unchecked']:,} of {numbers} could not be checked{causes}.{basis}"

    def worst_checks(self) -> list[Check]:
        """For each statistic, the check that comes out worst."""
        order = {"disagrees": 0, "unchecked": 1, "agrees": 2}
        groups: dict[str, list[Check]] = {}
        for check in self.checks:
            groups.setdefault(check.statistic, []).append(check)
        return [
            min(group, key=lambda check: (order[check.status], 99 if check.digits is None else check.digits))
            for group in groups.values()
        ]

    @property
    def heading(self) -> str:
        """The verdict, after the line if there is one."""
        return self.verdict if self.line is None else f"Line {self.line:,}: {self.verdict}"

    def reasons(self) -> list[Finding]:
        """The findings that keep it from OK."""
        return [finding for finding in self.findings if finding.severity == "error" or finding.explains]

    def __str__(self) -> str:
        if self.several:
            parts = (
                "\n".join([part.heading, *(textwrap.indent(paragraph(f), "  ") for f in part.errors)])
                for part in self.several
            )
            blocks = [self.verdict, "\n".join(parts), _not_checked(self.several)]
            return printable("\n\n".join(filter(None, blocks)), block=True)
        notes = [finding for finding in self.findings if finding.severity == "note"]
        table = tabulate(self.worst_checks(), self.source, "recomputed" if self.recomputed else "implied")
        if any(check.term for check in self.checks):
            table += "\nEach per-term row shows the term that agrees least."
        blocks = [self.verdict, *map(paragraph, self.errors), table, "\n".join(map(paragraph, notes))]
        return printable("\n\n".join(block for block in blocks if block), block=True)

    __repr__ = __str__

    def to_frame(self) -> "pd.DataFrame":
        """One row for each check."""
        import pandas as pd

        columns = ["statistic", "term", "claimed", "recomputed", "digits", "status"]
        rows = [[getattr(check, column) for column in columns] for check in self.checks]
        return pd.DataFrame(rows, columns=columns).astype({"digits": "Int64"})

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON. An undefined number is None, and an infinite one "inf" or "-inf"."""
        return {
            "format": "lmcheck-audit",
            "version": FORMAT_VERSION,
            "ok": self.ok,
            "verdict": self.verdict,
            "source": self.source,
            "rtol": self.rtol,
            "recomputed": self.recomputed,
            "findings": [stored_finding(finding) for finding in self.findings],
            "checks": [stored_check(check) for check in self.checks],
            **({} if self.line is None else {"line": self.line}),
            **({"parts": [part.to_dict() for part in self.several]} if self.several else {}),
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> "Audit":
        """Read what ``to_json`` wrote."""
        try:
            stored = json.loads(text)
            if (stored["format"], stored["version"]) != ("lmcheck-audit", FORMAT_VERSION):
                raise ValueError(f"it is {stored['format']} version {stored['version']}")
            return _from_dict(stored)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"This is not an audit in format version {FORMAT_VERSION} ({error}). "
                "Pass the text of Audit.to_json(); if a later lmcheck wrote it, upgrade."
            ) from error


def _not_checked(parts: Sequence[Audit]) -> str:
    """Each reason once, with the models and the statistics that it holds for."""
    reasons: dict[str, tuple[dict[str, None], dict[str, None]]] = {}
    for count, part in enumerate(parts, start=1):
        for note in (finding for finding in part.reasons() if finding.severity == "note"):
            places, names = reasons.setdefault(note.message, ({}, {}))
            places[str(part.line or count)] = None
            names.update(dict.fromkeys(part.checks[place].statistic for place in note.explains))
    noun = "Model" if parts[0].line is None else "Line"
    items = (
        f"{plural(noun, len(places))} {listing(places, None)} ({listing(names)}): {message}"
        for message, (places, names) in reasons.items()
    )
    filled = [textwrap.fill(item, 100, initial_indent="- ", subsequent_indent="  ") for item in items]
    return "\n".join(["Not checked:", *filled]) if filled else ""


def _from_dict(stored: dict[str, Any]) -> Audit:
    checks = tuple(map(read_check, stored["checks"]))
    findings = tuple(map(read_finding, stored["findings"]))
    parts = tuple(map(_from_dict, stored.get("parts", ())))
    return Audit(
        stored["source"], checks, findings, stored["rtol"], stored["recomputed"], stored.get("line"), parts
    )
