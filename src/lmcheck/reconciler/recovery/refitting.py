"""Refit the model that some coefficients describe, with its factors coded as they show."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from lmcheck.claims.claimed import Claimed
from lmcheck.claims.refit import Refit
from lmcheck.claims.term_names import Mentions, read_names, respelled, suffixes_by_term
from lmcheck.core.design import Column, Covariance, Variable, variables_of
from lmcheck.core.findings import Finding, note
from lmcheck.core.text import quoted
from lmcheck.design import formula_columns, with_clusters
from lmcheck.design.dataset import Dataset
from lmcheck.errors import InputError
from lmcheck.manual import Statistics
from lmcheck.manual.dependencies import with_determined_columns
from lmcheck.reconciler.comparison import compare, default_rtol
from lmcheck.reconciler.matching import Match, match
from lmcheck.reconciler.recovery import factors, recoding
from lmcheck.reconciler.recovery.drafts import Draft, Drafter, column_names, is_partitioned
from lmcheck.reconciler.recovery.formulas import formula_from_terms
from lmcheck.reconciler.recovery.labels import with_labels_placed
from lmcheck.reconciler.recovery.recoding import Recoding, Wrapper

_MOST_COLUMNS_TRIED = 40
_MOST_ORDERS_TRIED = 3
_MOST_PRODUCTS_TRIED = 500_000_000  # rows × columns², over all the clusters that are guessed
_MOST_CELLS_LOADED = 1_000_000


@dataclass(frozen=True, eq=False)
class _Model:
    formula: str
    types: Mapping[str, Wrapper]  # what makes each factor one
    contrasts: Mapping[str, Wrapper]  # from the Call
    drafter: Drafter

    def draft(self, codings: Mapping[str, Recoding]) -> Draft:
        coded = {label: recoding.coded_as(coding, self.types.get(label)) for label, coding in codings.items()}
        return recoding.draft_recoded(self.formula, {**self.types, **self.contrasts, **coded}, self.drafter)


class _Attempt(NamedTuple):
    codings: Mapping[str, Recoding]  # of the factors that are not left as the formula and data have them
    matched: Match
    wrong: list[Column]  # once for each estimate or standard error that disagrees

    def wrong_in(self, label: str) -> int:
        return sum(any(part.variable.label == label for part in column.parts) for column in self.wrong)


@dataclass(frozen=True, eq=False)
class _Search:
    claimed: Claimed
    rows: Sequence[Mentions | None]
    model: _Model
    rtol: float | None

    def attempt(self, codings: Mapping[str, Recoding], draft: Draft | None = None) -> _Attempt:
        claimed = self.claimed
        matched = match(claimed, (draft or self.model.draft(codings)).refit(), self.rows)
        matched = with_labels_placed(claimed, matched)
        refit = matched.refit.under(_with_their_columns(claimed, matched))
        classical = not any(each.robust for each in claimed.conventions.covariances)
        telling = (
            ("estimate", "std_error") if classical and claimed.conventions.covariances else ("estimate",)
        )
        claims = [
            claim for claim in claimed.claims if (claim.name or claim.statistic) in telling and claim.per_term
        ]
        rtol = default_rtol(claimed, refit.statistics) if self.rtol is None else self.rtol
        checks = compare(claimed.claiming(claims), matched.positions, refit, rtol)
        columns = (matched.positions[row] for claim in claims for row in claimed.rows_of(claim) or ())
        wrong = [
            refit.design.columns[column]
            for column, check in zip(columns, checks, strict=True)
            if column is not None and check.status == "disagrees"
        ]
        return _Attempt(codings, replace(matched, refit=refit, wrong=len(wrong)), wrong)

    def other_coding(self, label: str, candidates: Sequence[Recoding], current: _Attempt) -> _Attempt:
        """The model under whichever coding of one factor puts the most of its numbers right."""
        best = current
        for base in candidates if current.wrong_in(label) else ():
            tried = current.codings.get(label) == base
            start = current if tried else self.attempt({**current.codings, label: base})
            best = min(best, start, key=lambda trial: trial.wrong_in(label))
            orders = filter(
                factors.keeps_known_labels, factors.reordered(label, base, self.claimed, start.matched)
            )
            while best.wrong_in(label) and (coding := next(orders, None)):
                trial = self.attempt({**current.codings, label: coding})
                best = min(best, trial, key=lambda trial: trial.wrong_in(label))
            if not best.wrong_in(label):
                break
        return best


def refit_as_claimed(claimed: Claimed, formula: str, drafter: Drafter, rtol: float | None) -> Match:
    told, columns = claimed.specification, column_names(drafter.frame)
    variables = formula_columns(formula, columns).predictors
    rows = read_names(claimed, variables)
    absent = _absent_from_r(claimed, rows, recoding.from_dot(formula, variables))
    suffixes = suffixes_by_term(rows)
    types = {
        v.label: recoding.as_factor([s for t in suffixes.get(v.label, ()) for s in t], v) for v in variables
    }
    types |= {v.label: recoding.as_factor(["1"], v) for v in variables if v.label in told.factors}
    schemes = {v.label: told.contrasts.get(v.label.strip("`")) for v in variables}
    model = _Model(
        recoding.written_out(formula, [name for name in columns if name not in absent], told.offset),
        {label: wrapper for label, wrapper in types.items() if wrapper},
        {label: recoding.with_contrasts(scheme) for label, scheme in schemes.items() if scheme},
        drafter,
    )
    draft = model.draft({})
    levels = {label: v.levels for label, v in variables_of(draft.columns).items() if v.levels}
    search = _Search(claimed, respelled(rows, levels), model, rtol)
    named, needed = factors.codings_shown(search.rows, claimed.conventions.placeholders, draft.columns)
    best, notes = search.attempt(needed, None if needed else draft), []
    for label, coding in named.items():
        before, best = best, search.other_coding(label, factors.same_names(coding, levels[label]), best)
        if best is not before or coding.labels:
            notes.append(factors.describe(label, best.codings[label], confirmed=not best.wrong_in(label)))
    if best.wrong and (loaded := _in_memory(model)):  # the search for a cause needs the rows
        search = replace(search, model=loaded)
        best = search.attempt(best.codings)
    if dropped := best.matched.refit.design.n_missing:
        notes.append(
            f"Used {best.matched.refit.statistics.n:,} rows, and dropped {dropped:,} for missing values."
        )
    if alone := best.matched.refit.design.n_singletons:
        notes.append(f"As in fixest, rows that are alone in an absorbed level were dropped: {alone:,}.")
    if absent:
        notes.append(
            f"The printout has no row for {quoted(absent)}, so `.` is taken not to include such a column."
        )
    return replace(
        best.matched,
        notes=[*best.matched.notes, *map(note, notes)],
        doubts=_chosen_rows(claimed),
        data=_Sample(search, best),
        uncertain=best.matched.uncertain or _doubt(claimed, best),
    )


def _doubt(claimed: Claimed, best: _Attempt) -> str:
    may_cluster = any(each.kind == "cluster" and not each.by for each in claimed.conventions.covariances)
    if may_cluster and not best.wrong and not _most_groupings(best.matched.refit):
        return (
            "A refit gives the estimates, but not all the rest. The errors may be clustered, and the model "
            "is too large to guess by what. Pass cov_type= and cov_kwds= (--cluster)."
        )
    return ""


def _most_groupings(refit: Refit) -> int:
    """How many columns may be tried as clusters, each with a pass over the rows."""
    return _MOST_PRODUCTS_TRIED // max(1, refit.statistics.n * len(refit.names) ** 2)


def _in_memory(model: _Model) -> _Model | None:
    """The model on its own columns of partitioned data, loaded, if they are small."""
    drafter, frame = model.drafter, model.drafter.frame
    if not is_partitioned(frame):
        return None
    used = formula_columns(model.formula, column_names(frame), weights=drafter.weights, subset=drafter.subset)
    frame = frame[[name for name in frame.columns if str(name) in used.read]]
    if len(frame) * len(frame.columns) > _MOST_CELLS_LOADED:
        return None
    return replace(model, drafter=replace(drafter, frame=frame.compute()))


def _chosen_rows(claimed: Claimed) -> list[Finding]:
    """A failure is often due to rows that the Call chose, as in ``data = subset(d, x > 0)``."""
    data = claimed.specification.data or ""
    message = (
        f"The Call's data is `{data:.200}`, which lmcheck does not evaluate. "
        "Give the rows that it chose, or pass its condition as subset= (--subset)."
    )
    return [note(message)] if set(data) & set("([") else []


def _absent_from_r(
    claimed: Claimed, rows: Sequence[Mentions | None], dotted: Sequence[Variable]
) -> list[str]:
    """Columns that R's data cannot have had, such as saved row names: `.` would have given them rows."""
    if not (claimed.conventions.complete and rows) or None in rows:
        return []
    named = {each.label for mentions in rows for each in mentions or ()}
    return [variable.sources[0] for variable in dotted if variable.label not in named]


def _with_their_columns(claimed: Claimed, matched: Match) -> Statistics:
    """Programs differ in which collinear columns they leave out. Any choice that keeps the rank will do.

    They may also keep a column that R's rule drops, if the data determine it.
    """
    statistics, estimates = matched.refit.statistics, claimed.per_term("estimate")
    if not statistics.aliased.any() or not estimates:
        return statistics
    shown = (row for row, (value, _) in estimates.items() if value == value)
    kept = {matched.positions[row] for row in shown if row not in claimed.conventions.placeholders}
    if not kept.isdisjoint(statistics.aliased.nonzero()[0].tolist()):
        statistics = with_determined_columns(statistics)
        theirs = statistics.without([j for j in range(len(matched.refit.names)) if j not in kept])
        return theirs if theirs.rank == statistics.rank else statistics
    return statistics


@dataclass(frozen=True, eq=False)
class _Sample:
    """The frame that a model was refitted to, as its ``Surroundings``."""

    search: _Search
    best: _Attempt

    def clustered(self, covariance: Covariance) -> Covariance:
        return with_clusters(covariance, self.search.model.drafter.frame, self.best.matched.refit.design)

    def _columns(self) -> Iterator[tuple[str, pd.Series]]:
        table = Dataset(self.search.model.drafter.frame)
        for name in islice((name for name in table.keys if name not in table.repeated), _MOST_COLUMNS_TRIED):
            if np.ndim(column := table.column(name)) == 1:
                yield name, pd.Series(column)

    def groupings(self) -> Iterator[str]:
        names = (name for name, column in self._columns() if 1 < column.nunique() <= len(column) / 2)
        return islice(names, _most_groupings(self.best.matched.refit))

    def as_named(self) -> tuple[str, Match] | None:
        search, design = self.search, self.best.matched.refit.design
        if design.offset is not None or design.absorbed:  # no coefficient would show these
            return None
        drafter, matches = search.model.drafter, []
        with suppress(InputError):
            for formula in formula_from_terms(search.claimed, drafter.frame, design.response_name):
                found = refit_as_claimed(search.claimed, formula, drafter, search.rtol)
                matches += [] if found.unplaced else [(formula, found)]
        return min(matches, key=lambda each: each[1].wrong, default=None)

    def neighbours(self) -> Iterator[tuple[str, Refit]]:
        own = self.best.matched.refit
        for what, model, codings in self._other_models():
            with suppress(InputError):
                refit = model.draft(codings).refit()
                if len(refit.names) == len(own.names):
                    yield what, refit

    def _other_models(self) -> Iterator[tuple[str, _Model, Mapping[str, Recoding]]]:
        model, codings, matched = self.search.model, self.best.codings, self.best.matched
        for label, variable in matched.refit.design.variables.items():
            if label.startswith("poly(") and "raw" not in label:
                raw = replace(model, types={**model.types, label: recoding.with_raw_powers})
                yield f"one with raw powers in place of the orthogonal `{label}`", raw, codings
            if variable.levels and self.best.wrong_in(label):
                base = Recoding(variable.levels, labels=variable.levels)
                for coding in islice(
                    factors.reordered(label, base, self.search.claimed, matched), _MOST_ORDERS_TRIED
                ):
                    yield (
                        f"one in another coding, in which {factors.relabelling(label, coding)}",
                        model,
                        {**codings, label: coding},
                    )
                for scheme in ("sum", "helmert"):
                    what = f"one in another coding, with contr.{scheme} for `{label}`"
                    yield what, model, {**codings, label: Recoding(variable.levels, scheme)}
        if model.drafter.subset is None:
            complete = np.all([column.notna().to_numpy() for _, column in self._columns()], axis=0)
            if complete.sum() < matched.refit.statistics.n:
                listwise = replace(model, drafter=replace(model.drafter, subset=complete))
                yield "one of only the rows in which no column of the data is missing", listwise, codings
        for name, column in self._columns() if model.drafter.weights is None else ():
            if column.dtype.kind in "iuf" and column.min() > 0:
                for weights in (f"`{name}`", f"1/`{name}`", f"1/`{name}`^2"):
                    weighted = replace(model, drafter=replace(model.drafter, weights=weights))
                    yield f"one weighted by {weights}", weighted, codings
