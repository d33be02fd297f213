"""The outcome of reconciling: a check for each number, the findings, and a verdict."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal

from lmcheck.claims.claimed import Skipped
from lmcheck.core.findings import Check, Finding, Status
from lmcheck.core.text import counted, printable
from lmcheck.errors import InputError
from lmcheck.reconciler.display import paragraph, tabulate
from lmcheck.reconciler.overview import counted_parts, name_of, overview
from lmcheck.reconciler.storage import read_check, read_finding, stored_check, stored_finding

if TYPE_CHECKING:
    import pandas as pd

    from lmcheck.documents.blocks import Document

FORMAT_VERSION = 1

Verdict = Literal["ok", "consistent", "incomplete", "failed"]


@dataclass(frozen=True)
class Audit:
    source: str  # who made the claims
    checks: tuple[Check, ...]
    findings: tuple[Finding, ...]
    rtol: float
    recomputed: bool = True  # False if the claims were only checked against one another
    line: int | None = None  # where the model starts in its document
    several: tuple["Audit", ...] = ()  # the audits that this one gathers, if it is of more than one model
    complete: bool = True  # False if something is unread, or could not be recomputed from the data given
    title: str = ""  # the model's formula, or its table's title and its column
    file: str | None = None
    place: str = ""  # such as "line 12", "page 3" or "cell 7"
    steps: tuple[str, ...] = ()  # of its document, on which the refitted model rests
    kind: Literal["output", "table", "sentence"] = "output"  # "table" is for one column
    skipped: tuple[Skipped, ...] = ()  # what its documents hold that is no least-squares result
    documents: Sequence["Document"] = field(default=(), compare=False)  # what was read, to show it again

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
        return cls(
            counted_parts([part for part in parts if part.checks and part.source != "the document"]),
            tuple(checks),
            tuple(findings),
            max((part.rtol for part in parts), default=0.0),
            any(part.recomputed for part in parts),
            several=tuple(parts),
            complete=all(part.complete for part in parts),
        )

    @property
    def parts(self) -> tuple["Audit", ...]:
        """An audit for each least-squares result, and for what may be one."""
        return self.several or ((self,) if self.checks or not self.skipped else ())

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
    def status(self) -> Verdict:
        if self.counts["disagrees"] or self.errors:
            return "failed"
        if not (self.complete and self.counts["agrees"]):
            return "incomplete"
        return "ok" if self.counts["agrees"] == len(self.checks) and all(self.several) else "consistent"

    @property
    def ok(self) -> bool:
        """True only if every check agrees and no finding is an error."""
        return self.status == "ok"

    def __bool__(self) -> bool:
        return self.ok

    @property
    def verdict(self) -> str:
        """One line."""
        skipped = f" Skipped {counted(len(self.skipped), 'other output')}." if self.skipped else ""
        return f"{self.status.upper()}: {self._outcome()}{skipped}"

    def _outcome(self) -> str:
        total, counts = len(self.checks), self.counts
        numbers = f"{counted(total, 'number')} from {self.source}"
        if not total:
            return "there is no least-squares result to check."
        exact = sum(
            part.recomputed or bool(c.source and c.source.recomputed)
            for part in self.parts
            for c in part.checks
        )
        if self.ok and 0 < exact < total:
            return f"all {numbers} agree: {exact:,} with exact arithmetic, and the rest with one another."
        if self.ok and not exact:
            return f"the {numbers} are consistent with one another. Nothing was recomputed."
        if self.ok:
            every = f"the {numbers} agrees" if total == 1 else f"all {numbers} agree"
            return f"{every} with exact arithmetic."
        codes = ", ".join(dict.fromkeys(finding.code for finding in self.errors))
        causes = f" ({codes})" if codes else ""
        if counts["disagrees"]:
            is_exact = all(part.recomputed for part in self.parts if part.counts["disagrees"])
            verb = "disagrees" if counts["disagrees"] == 1 else "disagree"
            referee = "exact arithmetic" if is_exact else "the others"
            if all(check.source for check in self.checks if check.status == "disagrees"):
                referee = "its output" if counts["disagrees"] == 1 else "their outputs"
            return f"{counts['disagrees']:,} of {numbers} {verb} with {referee}{causes}."
        if counts["agrees"] == total:
            return f"the arithmetic of {self.source} is right, but the fit is not sound{causes}."
        basis = "" if self.recomputed else " Nothing was recomputed."
        if self.status == "consistent":
            return f"{counts['agrees']:,} of {numbers} agree, and the rest have nothing to be held to.{basis}"
        return f"{counts['unchecked']:,} of {numbers} could not be checked{causes}.{basis}"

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

    def reasons(self) -> list[Finding]:
        """The findings that keep it from OK."""
        return [finding for finding in self.findings if finding.severity == "error" or finding.explains]

    def __str__(self) -> str:
        if self.several or not self.checks:
            blocks = [self.verdict, *overview(self.several, self.skipped)]
            return printable("\n\n".join(filter(None, blocks)), block=True)
        notes = [finding for finding in self.findings if finding.severity == "note"]
        referee = "recomputed" if self.recomputed else "implied"
        table = tabulate(self.worst_checks(), self.source, referee, in_words=self.line is not None)
        if any(check.term for check in self.checks):
            table += "\nEach per-term row shows the term that agrees least."
        opening = self.verdict if self.line is None else f"{self.verdict}\n{name_of(self)}"
        steps = "\n  ".join(["It rests on these steps:", *self.steps]) if self.steps else ""
        blocks = [opening, *map(paragraph, self.errors), table, "\n".join(map(paragraph, notes)), steps]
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
            "status": self.status,
            "verdict": self.verdict,
            "complete": self.complete,
            "source": self.source,
            "rtol": self.rtol,
            "recomputed": self.recomputed,
            "findings": [stored_finding(finding) for finding in self.findings],
            "checks": [stored_check(check) for check in self.checks],
            **({} if self.line is None else {"line": self.line}),
            **{name: value for name in ("title", "file", "place") if (value := getattr(self, name))},
            **({} if self.kind == "output" else {"kind": self.kind}),
            **({"steps": list(self.steps)} if self.steps else {}),
            **({"skipped": [each._asdict() for each in self.skipped]} if self.skipped else {}),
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


def _from_dict(stored: dict[str, Any]) -> Audit:
    checks = tuple(map(read_check, stored["checks"]))
    findings = tuple(map(read_finding, stored["findings"]))
    parts = tuple(map(_from_dict, stored.get("parts", ())))
    # Where a file does not say whether all was read, anything unchecked may not have been.
    complete = stored.get("complete", all(check.status != "unchecked" for check in checks))
    return Audit(
        stored["source"],
        checks,
        findings,
        stored["rtol"],
        stored["recomputed"],
        stored.get("line"),
        parts,
        complete,
        stored.get("title", ""),
        stored.get("file"),
        stored.get("place", ""),
        tuple(stored.get("steps", ())),
        stored.get("kind", "output"),
        tuple(Skipped(**each) for each in stored.get("skipped", ())),
    )
