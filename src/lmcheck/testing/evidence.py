"""What a run has audited and asserted: gathered from test reports, summed up, and written to a file."""

import json
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Literal, TypedDict, get_args

import pytest

from lmcheck.core.text import counted, listing
from lmcheck.errors import LmcheckError

Status = Literal["verified", "allowed", "incomplete", "refused", "failed"]
STATUSES: tuple[Status, ...] = get_args(Status)  # best first
FIT, TABLE = "fit", "anova_lm table"
FORMAT_VERSION = 1
_LINES_SHOWN = 10


class EvidenceEntry(TypedDict):
    """One audit or assertion, as plain data that pytest-xdist can send."""

    id: str  # the same in every test and worker that shares the fit
    kind: str  # FIT, TABLE, or the name of the assertion
    place: str  # file and line
    status: Status
    codes: list[str]
    verdict: str  # or why it was refused
    audit: str | None  # Audit.to_json(), if a report is wanted


class Notes(TypedDict):
    """What one phase of one test adds to the evidence."""

    entries: list[EvidenceEntry]
    written: list[str]  # baselines
    internal: list[str]  # for each fit that a library made for its own ends, that library
    unwatched: list[str]  # libraries, with their versions, whose fits cannot be noticed


def no_notes() -> Notes:
    return Notes(entries=[], written=[], internal=[], unwatched=[])


class Evidence:
    """The plugin in the process that reports, which under pytest-xdist runs no tests."""

    def __init__(self, *, auditing: bool, failing: bool, report: Path | None) -> None:
        self.auditing = auditing
        self.failing = failing  # whether a wrong fit fails its tests
        self.report = report
        self.report_error: str | None = None
        self.entries: dict[str, EvidenceEntry] = {}
        self.tests: dict[str, set[str]] = {}
        self.written: list[str] = []
        self.internal: Counter[str] = Counter()
        self.unwatched: set[str] = set()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        notes: Notes | None = getattr(report, "lmcheck", None)
        if notes is None:
            return
        self.written += notes["written"]
        self.internal.update(notes["internal"])
        self.unwatched.update(notes["unwatched"])
        for entry in notes["entries"]:
            # A shared fit may be allowed in one test and not in another. The worst stands.
            self.entries[entry["id"]] = max(
                self.entries.get(entry["id"], entry), entry, key=lambda one: STATUSES.index(one["status"])
            )
            self.tests.setdefault(entry["id"], set()).add(report.nodeid)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.report is None:
            return
        from lmcheck.reports.files import write_atomically

        try:
            text = self._json() if self.report.suffix.lower() == ".json" else self._html()
            self.report.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.report, text.encode())
        except (LmcheckError, OSError) as error:
            self.report_error = str(error)
            session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        if lines := list(self._summary(verbose=terminalreporter.config.get_verbosity() > 0)):
            terminalreporter.section("lmcheck")
            for line in lines:
                terminalreporter.line(line)

    def _summary(self, *, verbose: bool) -> Iterator[str]:
        fits = [entry for entry in self._ordered() if entry["kind"] == FIT]
        if self.auditing:
            yield (
                f"{counted(len(fits), 'fit')}: {_tally(fits)}." if fits else "No OLS or WLS fit was audited."
            )
        if tables := [entry for entry in self._ordered() if entry["kind"] == TABLE]:
            yield f"{counted(len(tables), TABLE)}: {_tally(tables)}."
        for library, count in sorted(self.internal.items()):
            yield f"Not audited: {counted(count, 'fit')} that {library} made for its own use."
        for library in sorted(self.unwatched):
            yield f"Not audited: any fit of {library}, a version that lmcheck does not know. Upgrade both."
        for status in reversed(STATUSES[1:]):
            groups = Counter(
                f"{status:<10} {entry['place']}  "
                + (entry["verdict"].split(". ")[0] if status == "refused" else ", ".join(entry["codes"]))
                for entry in fits + tables
                if entry["status"] == status
            )
            lines = [f"{line} ({n:,} fits)" if n > 1 else line for line, n in groups.items()]
            yield from _shortened(lines, verbose)
        if codes := Counter(code for e in fits + tables if e["status"] == "failed" for code in e["codes"]):
            yield f"Failed by code: {', '.join(f'{code} {n:,}' for code, n in codes.most_common())}."
            yield "To accept a code in every test, list it under lmcheck_allow in the ini file."
            if not self.failing:
                yield "No test failed for these. Under --lmcheck-audit without --lmcheck-warn, they would."
        yield from _shortened([f"Wrote the baseline {path}" for path in sorted(self.written)], verbose)
        if self.report is not None:
            yield (
                f"The evidence was not written: {self.report_error}"
                if self.report_error
                else f"Wrote the evidence to {self.report}"
            )

    def _ordered(self) -> list[EvidenceEntry]:
        """In an order that does not depend on which worker ran what."""
        return sorted(self.entries.values(), key=lambda entry: entry["id"])

    def _json(self) -> str:
        entries = self._ordered()
        counts = Counter(entry["status"] for entry in entries)
        document = {
            "format": "lmcheck-evidence",
            "version": FORMAT_VERSION,
            "software": _software(),
            "counts": {status: counts[status] for status in STATUSES},
            "unwatched": sorted(self.unwatched),
            "entries": [
                {
                    **entry,
                    "tests": sorted(self.tests[entry["id"]]),
                    "audit": json.loads(entry["audit"] or "null"),
                }
                for entry in entries
            ],
        }
        return json.dumps(document, indent=2) + "\n"

    def _html(self) -> str:
        from lmcheck.reconciler import Audit
        from lmcheck.reports.evidence import evidence_page

        entries = self._ordered()
        audits = [
            (
                f"{entry['kind']} at {entry['place']}",
                Audit.from_json(entry["audit"]),
                {
                    "Outcome": _outcome(entry),
                    "Tests": listing(sorted(self.tests[entry["id"]]), _LINES_SHOWN),
                },
            )
            for entry in entries
            if entry["audit"] is not None
        ]
        refused = {f"Refused at {e['place']}": e["verdict"] for e in entries if e["audit"] is None}
        unwatched = {"Not audited": f"any fit of {listing(sorted(self.unwatched))}"} if self.unwatched else {}
        facts = {"Outcomes": _tally(entries) or "none", **unwatched, **refused, **_software()}
        return evidence_page(audits, facts=facts)


def _outcome(entry: EvidenceEntry) -> str:
    return f"{entry['status']} ({', '.join(entry['codes'])})" if entry["codes"] else entry["status"]


def _tally(entries: list[EvidenceEntry]) -> str:
    counts = Counter(entry["status"] for entry in entries)
    return ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if counts[status])


def _shortened(lines: list[str], verbose: bool) -> list[str]:
    if verbose or len(lines) <= _LINES_SHOWN:
        return lines
    return [*lines[:_LINES_SHOWN], f"... and {len(lines) - _LINES_SHOWN:,} more; -v lists them."]


def _software() -> dict[str, str]:
    return {package: version(package) for package in ("lmcheck", "statsmodels", "numpy", "pytest")}
