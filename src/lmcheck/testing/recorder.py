"""Attach to each test's report what its assertions concluded, for the evidence to gather."""

import itertools
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from lmcheck.core.callers import Caller, callers
from lmcheck.testing.evidence import EvidenceEntry, no_notes
from lmcheck.testing.listener import LISTENER

if TYPE_CHECKING:
    from lmcheck.testing.judgement import Judgement


class Recorder:
    """The plugin in each process that runs tests, and the listener of their assertions."""

    def __init__(self, config: pytest.Config, *, rtol: float | None, reporting: bool) -> None:
        self.root = config.rootpath
        self.rtol = rtol
        self.reporting = reporting
        self.notes = no_notes()
        self.assertion_ids = numbered("")

    def asserted(self, kind: str, judgement: "Judgement", model: Any) -> None:
        if not self.reporting:
            return
        caller = next(each for each in callers() if not each.module.startswith(f"{__package__}."))
        self.notes["entries"].append(
            self.entry(next(self.assertion_ids), kind, self.place(caller), judgement)
        )

    def wrote(self, baseline: Path) -> None:
        self.notes["written"].append(self.shorten(baseline))

    def entry(self, id: str, kind: str, place: str, outcome: "Judgement | str") -> EvidenceEntry:
        """``outcome`` is a judgement, or the reason why there is none."""
        if isinstance(outcome, str):
            return EvidenceEntry(
                id=id, kind=kind, place=place, status="refused", codes=[], verdict=outcome, audit=None
            )
        return EvidenceEntry(
            id=id,
            kind=kind,
            place=place,
            status=outcome.status,
            codes=outcome.codes,
            verdict=outcome.audit.verdict,
            audit=outcome.audit.to_json() if self.reporting else None,
        )

    def place(self, caller: Caller) -> str:
        return f"{self.shorten(Path(caller.file))}:{caller.line}"

    def shorten(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self.assertion_ids = numbered(f"{item.nodeid} assertion")
        token = LISTENER.set(self)
        try:
            return (yield)
        finally:
            LISTENER.reset(token)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if any(self.notes.values()):
            vars(report)["lmcheck"], self.notes = self.notes, no_notes()
        return report


def numbered(owner: str) -> Iterator[str]:
    """Ids for what one test, fixture or module makes, which are the same in every process."""
    return (f"{owner} {number:04}" for number in itertools.count(1))
