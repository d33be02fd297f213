"""``--lmcheck-audit``: audit each fit when it is made, and fail the tests that rest on a wrong one.

A test rests on the fits that it makes, on those of the fixtures that it uses, whenever they were set
up, and on those made as its module was imported.
"""

import json
import os
import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import pytest

from lmcheck.core.callers import Caller
from lmcheck.core.text import listing
from lmcheck.sources.libraries import FittedTo
from lmcheck.testing import hooks, outcomes
from lmcheck.testing.evidence import FIT, TABLE, EvidenceEntry
from lmcheck.testing.judgement import Judgement
from lmcheck.testing.marker import Marks, marks_of
from lmcheck.testing.recorder import Recorder, numbered

__tracebackhide__ = True

_FITS_SHOWN = 3


@dataclass(eq=False)
class _Audited:
    entry: EvidenceEntry
    judgement: Judgement | None  # None if it is verified or refused, whatever a test allows


@dataclass(eq=False)
class _Owner:
    """A test, a fixture or a module, with the fits that it has made."""

    ids: Iterator[str]
    shared: bool  # whether other tests than the present one may rest on them
    fits: list[_Audited] = field(default_factory=list)


@dataclass(eq=False)
class _Test:
    marks: Marks = field(default_factory=Marks)
    fits: list[_Audited] = field(default_factory=list)
    settled: set[_Audited] = field(default_factory=set)
    asserted: dict[_Audited, Judgement] = field(default_factory=dict)


class Auditor(Recorder):
    def __init__(
        self,
        config: pytest.Config,
        *,
        rtol: float | None,
        reporting: bool,
        allowed: frozenset[str],
        failing: bool,
    ) -> None:
        super().__init__(config, rtol=rtol, reporting=reporting)
        self.allowed = allowed  # in every test
        self.failing = failing  # whether a wrong fit fails its tests, or is only put on record
        self.owners: list[_Owner] = []  # those now running, outermost first
        self.made_by: dict[object, list[_Audited]] = {}  # a collector or a fixture definition
        self.audited: WeakKeyDictionary[Any, _Audited] = WeakKeyDictionary()  # by results object
        self.lines: dict[str, _Audited] = {}  # those of linregress
        self.test = _Test()
        self.process = os.getpid()
        self.lock = threading.RLock()
        patch = pytest.MonkeyPatch()
        config.add_cleanup(patch.undo)
        hooks.install(self, patch)

    def miss(self, library: str) -> None:
        self.notes["unwatched"].append(library)

    def notice(self, results: Any, caller: Caller, origin: Any) -> None:
        if audited := self.judge(FIT, caller, partial(outcomes.examine, results, origin)):
            self.audited[results] = audited

    def notice_other(self, model: Any, caller: Caller, data: FittedTo) -> None:
        if audited := self.judge(FIT, caller, partial(outcomes.examine_other, model, data)):
            record, key = self.record_of(model)
            record[key] = audited

    def record_of(self, fit: Any) -> tuple[MutableMapping[Any, _Audited], Any]:
        """SciPy's result is a tuple, which takes no weak reference, so it is known by its numbers."""
        return (self.lines, repr(fit[:])) if isinstance(fit, tuple) else (self.audited, fit)

    def notice_table(
        self, table: Any, caller: Caller, models: Sequence[Any], keywords: Mapping[str, Any]
    ) -> None:
        self.judge(TABLE, caller, partial(outcomes.examine_table, table, models, keywords))

    def judge(
        self, kind: str, caller: Caller, examine: Callable[[float | None], Judgement | str]
    ) -> _Audited | None:
        owners = list(self.owners)
        wanted = self.test.marks.audit or any(owner.shared for owner in owners)
        if not (owners and wanted and os.getpid() == self.process):
            return None
        with self.lock:
            if library := hooks.library_of(caller):
                if library != "lmcheck" and kind == FIT:
                    self.notes["internal"].append(library)
                return None
            outcome = examine(self.rtol)
            entry = self.entry(next(owners[-1].ids), kind, self.place(caller), outcome)
            audited = _Audited(entry, None if isinstance(outcome, str) or outcome.audit.ok else outcome)
            for owner in owners:
                owner.fits.append(audited)
            return audited

    def asserted(self, kind: str, judgement: Judgement, model: Any) -> None:
        """What ``assert_verified`` says of a fit, with its own tolerance and codes, stands for the test."""
        super().asserted(kind, judgement, model)
        for record, key in map(self.record_of, hooks.fits_in(model) if kind == "assert_verified" else ()):
            if found := record.get(key):
                self.test.asserted[found] = judgement

    @contextmanager
    def owning(self, name: str, *, shared: bool) -> Iterator[list[_Audited]]:
        self.owners.append(_Owner(numbered(f"{name} fit"), shared))
        try:
            yield self.owners[-1].fits
        finally:
            self.owners.pop()

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, object, object]:
        with self.owning(collector.nodeid, shared=True) as fits:
            self.made_by[collector] = fits
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[Any], request: Any
    ) -> Generator[None, object, object]:
        name = f"{request.node.nodeid} {fixturedef.baseid}:{fixturedef.argname}[{request.param_index}]"
        with self.owning(name, shared=fixturedef.scope != "function") as fits:
            # The fixtures that it asks for are set up by now. One may be hidden from the test, by its name.
            for hidden in request._arg2fixturedefs.get(fixturedef.argname, ()):
                if hidden is not fixturedef and fixturedef.argname in fixturedef.argnames:
                    fits += self.made_by.get(hidden, []) if hidden.cached_result else []
            self.made_by[fixturedef] = fits
            return (yield)

    @pytest.hookimpl(wrapper=True, specname="pytest_runtest_protocol")
    def pytest_runtest_protocol_owning(self, item: pytest.Item) -> Generator[None, object, object]:
        with self.owning(item.nodeid, shared=False) as fits:
            self.test = _Test(fits=fits)
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.test.fits.clear()  # a plugin may be running the test again
        self.test = _Test(marks_of(item), self.test.fits)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        def rested_on() -> Iterator[_Audited]:
            # pytest has no public list of the definitions behind a test's fixtures.
            fixtures = getattr(getattr(item, "_request", None), "_fixture_defs", {})
            for maker in (*item.listchain(), *fixtures.values()):
                yield from self.made_by.get(maker, ())
            yield from self.test.fits

        with self.settling(item, "call", rested_on()):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        self.settle(self.test.fits)  # those of a setup that failed or skipped are only put on record
        with self.settling(item, "teardown", self.test.fits):
            return (yield)

    @contextmanager
    def settling(self, item: pytest.Item, when: str, fits: Iterable[_Audited]) -> Iterator[None]:
        """Fail the phase for its wrong fits. If it fails by itself, they are shown beside that failure."""
        try:
            yield
        except BaseException:
            item.add_report_section(when, "lmcheck", self.settle(fits))
            raise
        failure = self.settle(fits)
        if failure and self.failing:
            pytest.fail(failure, pytrace=False)
        item.add_report_section(when, "lmcheck", failure)

    def settle(self, fits: Iterable[_Audited]) -> str:
        """Put on record those that the test has not yet answered for, and describe the wrong ones."""
        test, wrong = self.test, []
        for audited in fits if test.marks.audit else ():
            if audited in test.settled:
                continue
            test.settled.add(audited)
            entry, judgement = audited.entry, audited.judgement
            if judgement is not None:
                judgement = test.asserted.get(audited) or judgement.allowing(
                    self.allowed | test.marks.allowed
                )
                entry = self.entry(entry["id"], entry["kind"], entry["place"], judgement)
                if judgement.status == "failed" and audited not in test.asserted:
                    wrong.append((entry, judgement))
            self.notes["entries"].append(entry)
        return _failure(wrong) if wrong else ""


def _failure(wrong: list[tuple[EvidenceEntry, Judgement]]) -> str:
    codes = sorted({code for entry, _ in wrong for code in entry["codes"]})
    kinds = Counter(entry["kind"] for entry, _ in wrong)
    count = " and ".join(f"a wrong {kind}" if n == 1 else f"{n:,} wrong {kind}s" for kind, n in kinds.items())
    blocks = [f"lmcheck found {count} ({', '.join(codes)})."]
    blocks += [
        f"The {entry['kind']} made at {entry['place']}\n{judgement.describe()}"
        for entry, judgement in wrong[:_FITS_SHOWN]
    ]
    if rest := [entry["place"] for entry, _ in wrong[_FITS_SHOWN:]]:
        blocks.append(f"The other {len(rest):,} were made at {listing(dict.fromkeys(rest))}.")
    blocks.append(f"If that is meant, mark the test with @pytest.mark.lmcheck(allow={json.dumps(codes)}).")
    return "\n\n".join(blocks)
