"""Trace the columns of one table together: they show which term each label stands for."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from lmcheck.claims.claimed import Claimed
from lmcheck.core.findings import Check, Finding
from lmcheck.reconciler.audit import Audit
from lmcheck.reconciler.tracing.cells import Traced
from lmcheck.reconciler.tracing.columns import paired, trace
from lmcheck.reconciler.tracing.outputs import Outputs, name_key


def traced_columns(columns: Sequence[Claimed], outputs: Outputs) -> list[Traced]:
    table = [Traced(*trace(claimed, outputs), outputs) for claimed in columns]
    found = [each for each in table if each.traces]
    terms: dict[str, set[str]] = defaultdict(set)  # for each label
    for each in found:
        for place, pair in each.traces[0].pairs.items():
            terms[each.column.claimed.terms[place]].add(name_key(pair.source.term))
    for each in found:
        each.neighbours = [other for other in found if other is not each]
        _pair_by_name(each, terms)
        _undo_exchanges(each)
        _undo_lone_scales(each)
    return table


def _pair_by_name(traced: Traced, terms: dict[str, set[str]]) -> None:
    """A row whose term the chief output has, with other numbers, is wrong and not from elsewhere."""
    chief, column = traced.traces[0], traced.column
    # A column may stack regressions, each of which has the others' terms among its controls.
    is_stacked = 3 * len(chief.pairs) < 2 * len(column.rows)
    taken = {place for each in traced.traces[: None if is_stacked else 1] for place in each.pairs}
    scale = next(iter(chief.pairs.values())).scale
    for place in [place for place in column.rows if place not in taken]:
        label = column.claimed.terms[place]
        named = [row for row in chief.free if name_key(row.term) in {name_key(label), *terms[label]}]
        is_placeholder = column.rows[place]["estimate"].value == 0
        if len(named) == 1 and label and column.claimed.terms.count(label) == 1 and not is_placeholder:
            chief.pairs[place] = paired(column, column.rows[place], named[0], scale)
            for other in traced.traces[1:]:
                if other.pairs.pop(place, None):
                    traced.pasted[place] = other
    traced.traces = [each for each in traced.traces if each.pairs]


def _undo_exchanges(traced: Traced) -> None:
    """Two rows that each bear the other's name are held to their own."""
    pairs, labels = traced.traces[0].pairs, traced.column.claimed.terms
    by_term = {name_key(pair.source.term): place for place, pair in pairs.items()}
    for place in list(pairs):
        other = by_term.get(name_key(labels[place]), place)
        if other > place and by_term.get(name_key(labels[other])) == place:
            pairs[place], pairs[other] = pairs[other], pairs[place]


def _undo_lone_scales(traced: Traced) -> None:
    """A row may be in other units only if it is so in every column."""
    pairs, labels = traced.traces[0].pairs, traced.column.claimed.terms
    if all(pair.scale != 1 for pair in pairs.values()):
        return
    plain = {
        (other.column.claimed.terms[place], pair.source.term)
        for other in traced.neighbours
        for place, pair in other.traces[0].pairs.items()
        if pair.scale == 1 and not pair.differing
    }
    for place, pair in pairs.items():
        if (labels[place], pair.source.term) in plain:
            pairs[place] = pair._replace(scale=1.0)


def with_heading_checked(audit: Audit, traced: Traced) -> Audit:
    """Two columns are exchanged if each is headed by the response of the other's output."""

    def responses(each: Traced) -> list[str]:
        told = each.chief.claimed.specification
        own = told.response or (told.formula or "").partition("~")[0]
        return [name_key(text) for text in (each.column.claimed.specification.response or "", own)]

    heading, own = responses(traced)
    for other in traced.neighbours if heading and own and heading != own else ():
        if responses(other) == [own, heading]:
            stated = traced.column.claimed.specification.response
            check = Check("response", None, math.nan, math.nan, "disagrees", stated, traced.chief.cite(None))
            message = (
                f"It is headed `{stated}`, but its numbers are those of {traced.chief}: it is exchanged with "
                f"{other.column.claimed.source}. Put each under its own heading."
            )
            finding = Finding("miscopied", "error", message, (len(audit.checks),))
            return replace(audit, checks=(*audit.checks, check), findings=(finding, *audit.findings))
    return audit
