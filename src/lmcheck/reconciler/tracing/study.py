"""The verdicts on all that some documents hold: first the outputs, then what was copied from them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lmcheck.claims.claimed import Claimed
from lmcheck.claims.refit import Refit
from lmcheck.core.findings import note
from lmcheck.documents.blocks import Document
from lmcheck.documents.reading import Contents
from lmcheck.reconciler.audit import Audit
from lmcheck.reconciler.reconciling import reconcile
from lmcheck.reconciler.tracing.cells import Traced, held
from lmcheck.reconciler.tracing.columns import has_weak_match
from lmcheck.reconciler.tracing.outputs import Output, Outputs
from lmcheck.reconciler.tracing.sentences import reconcile_sentence
from lmcheck.reconciler.tracing.tables import traced_columns, with_heading_checked

if TYPE_CHECKING:
    from lmcheck.reconciler.recovery import Given

_NEARBY = 3  # outputs above a sentence


class Placed(NamedTuple):
    """A document, what was read in it, and what its models are refitted to."""

    document: Document
    contents: Contents
    against: "Refit | Given | None"


def reconcile_study(
    study: Sequence[Placed], rtol: float | None, advance: Callable[[], None] = lambda: None
) -> Audit:
    """``advance`` is called after each model."""
    audits: dict[Claimed, Audit] = {}
    for placed in study:
        for claimed in placed.contents.models:
            if claimed.kind == "output":
                audits[claimed] = reconcile(claimed, placed.against, rtol)
                advance()
    printed = _Printed(study, audits)
    for kind in ("printed table", "table"):  # a program's own table is a source for the paper's
        for placed in study:
            for claimed, audit in _of_tables(placed, kind, printed, rtol):
                audits[claimed] = audit
                advance()
    parts, skipped = [], []
    for placed in study:
        document, contents = placed.document, placed.contents
        own = [audits[each] for each in (*contents.models, *contents.other_models) if each in audits]
        own += _of_sentences(placed, printed)
        own.sort(key=lambda part: part.line or 0)
        parts += [replace(part, file=document.file, place=document.place(part.line or 1)) for part in own]
        skipped += contents.skipped_without(
            [each for each in contents.other_models if each in audits], document
        )
    documents = [placed.document for placed in study]
    return replace(Audit.of_parts(parts), skipped=tuple(skipped), documents=documents)


class _Printed:
    """The study's outputs, which are indexed only if something is to be traced."""

    def __init__(self, study: Sequence[Placed], audits: dict[Claimed, Audit]) -> None:
        self.study, self.audits = study, audits
        self.against = {id(placed.document): placed.against for placed in study}
        self._outputs: dict[Claimed, Output] = {}
        self._indexes: dict[Sequence[str], Outputs] = {}

    def of_kinds(self, *kinds: str) -> Outputs:
        if kinds not in self._indexes:
            found = [
                self._output(claimed, placed.document)
                for kind in kinds
                for placed in self.study
                for claimed in (*placed.contents.models, *placed.contents.other_models)
                if claimed.kind == kind and claimed.claims
            ]
            self._indexes[kinds] = Outputs(found)
        return self._indexes[kinds]

    def _output(self, claimed: Claimed, document: Document) -> Output:
        if claimed not in self._outputs:
            self._outputs[claimed] = Output(
                claimed, self.audits.get(claimed), document, is_alone=len(self.study) == 1
            )
        return self._outputs[claimed]


def _of_tables(
    placed: Placed, kind: str, printed: _Printed, rtol: float | None
) -> Iterator[tuple[Claimed, Audit]]:
    columns = [each for each in (*placed.contents.models, *placed.contents.other_models) if each.kind == kind]
    if not columns:
        return
    outputs = (
        printed.of_kinds("output") if kind == "printed table" else printed.of_kinds("output", "printed table")
    )
    # Only beside another document's outputs is a table taken for a copy, whose source must be there.
    is_copy = kind == "table" and any(
        each.rows and each.document is not placed.document for each in outputs.all
    )
    for _, table in groupby(sorted(columns, key=lambda each: each.line or 0), lambda each: each.line):
        own = list(table)
        with np.errstate(all="ignore"):
            found = traced_columns(own, outputs)
        for claimed, traced in zip(own, found, strict=True):
            audit = _of_traced(traced, printed, rtol, is_copy=is_copy) if traced.traces else None
            if claimed.estimator and audit is None:
                continue
            if audit is None or (audit.status != "failed" and audit.counts["unchecked"]):
                audit = _beside_own(claimed, audit, traced, placed, rtol, is_copy=is_copy)
            yield claimed, replace(audit, title=claimed.title, source=claimed.source, kind="table")


@np.errstate(all="ignore")
def _of_traced(traced: Traced, printed: _Printed, rtol: float | None, *, is_copy: bool) -> Audit | None:
    audit = held(traced, printed.against[id(traced.chief.document)], rtol, is_copy=is_copy)
    return None if audit is None else with_heading_checked(audit, traced)


def _beside_own(
    claimed: Claimed,
    audit: Audit | None,
    traced: Traced,
    placed: Placed,
    rtol: float | None,
    *,
    is_copy: bool,
) -> Audit:
    """What no output gives may still be refitted from its own rows, or contradict itself."""
    if claimed.estimator and audit is not None:
        return audit
    is_settled = audit is not None and audit.recomputed and not traced.unsourced
    own = reconcile(claimed, None if is_settled else placed.against, rtol)
    if audit is not None:
        is_better = own.recomputed and own.counts["agrees"] > audit.counts["agrees"]
        return own if own.status == "failed" or is_better else audit
    if not is_copy or own.status == "failed" or own.recomputed or not traced.column.rows:
        return own
    return _untraced(own, traced)


def _untraced(own: Audit, traced: Traced) -> Audit:
    places = [k for k, check in enumerate(own.checks) if check.status == "unchecked"] or range(
        len(own.checks)
    )
    others = tuple(finding for finding in own.findings if not finding.message.startswith("Without the data"))
    if has_weak_match(traced.column, traced.outputs):
        reason = "It has too few digits to tell which output it came from. Print it with more."
        return replace(own, findings=(note(reason, places), *others))
    estimates = [row["estimate"].value for row in traced.column.rows.values()]
    nearest = traced.chief if traced.traces else traced.outputs.nearest(estimates)
    reason = (
        f"No output gives this column, so it is untraced. The nearest is {nearest}. If the table is stale, "
        "make it again; or else add its log."
    )
    return replace(own, findings=(note(reason, places), *others), complete=False)


@np.errstate(all="ignore")
def _of_sentences(placed: Placed, printed: _Printed) -> list[Audit]:
    if not placed.contents.sentences:
        return []
    outputs = printed.of_kinds("output", "printed table", "table")
    own = sorted(
        (each for each in outputs.all if each.document is placed.document),
        key=lambda each: each.claimed.line or 0,
    )
    audits = []
    for sentence in placed.contents.sentences:
        above = [each for each in own if (each.claimed.line or 0) <= sentence.line]
        audits.append(reconcile_sentence(sentence, outputs, above[::-1][:_NEARBY]))
    return audits
