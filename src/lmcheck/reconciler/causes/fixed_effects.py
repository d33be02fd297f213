"""Other effects than the model's, and effects that were taken out by hand."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from lmcheck.claims.claimed import Case
from lmcheck.claims.refit import Refit
from lmcheck.core.design import INTERCEPT, USUAL, AbsorbedFactor, Column, Covariance, Design, Floats
from lmcheck.core.findings import Finding
from lmcheck.core.text import listing, quoted
from lmcheck.errors import InputError, LmcheckError
from lmcheck.manual import Statistics
from lmcheck.reconciler.causes.trials import LEAST_EVIDENCE, affordable, evidence
from lmcheck.reconciler.matching import Surroundings

_ABSORB = "Absorb the effects, as in `y ~ x | firm + year`."
_MEANT = "Fit the model that was meant, or check the claims against that one."


class Candidate(NamedTuple):
    what: str  # how it differs from the model
    remedy: str
    design: Design  # with the model's columns, and then perhaps a constant
    covariance: Covariance


def other_effects(case: Case, data: Surroundings | None) -> list[Finding]:
    """Where the estimates agree, only demeaning by hand can be the cause."""
    for candidate, theirs in with_other_effects(case, data):
        mended = case.confirmed_by(theirs.checks)
        if evidence(case, theirs.checks, mended) >= LEAST_EVIDENCE:
            message = f"{case.correction()}The claims are reproduced by {candidate.what}. {candidate.remedy}"
            return case.error(
                "other-model" if case.wrong_among(("estimate",)) else "other-errors", message, mended
            )
    return []


def with_other_effects(
    case: Case, data: Surroundings | None, constant: int | None = None
) -> Iterator[tuple[Candidate, Case]]:
    """The claims beside each such model. ``constant`` is a claimed term that may be its constant."""
    if case.claimed.first_hand or case.statistics.rows is None:
        return
    design, width = case.refit.design, len(case.refit.names)
    candidates = (
        _candidates(case, data) if constant is not None or case.wrong_among(("estimate",)) else _by_hand(case)
    )
    for candidate in islice(candidates, affordable(case) // 2):
        if constant is not None and len(candidate.design.columns) == len(design.columns):
            continue
        with suppress(LmcheckError):
            statistics = Statistics.of(
                candidate.design, covariance=candidate.covariance, tol=case.statistics.tol
            )
            positions = [width if row == constant else j for row, j in enumerate(case.positions)]
            yield candidate, case.against(Refit.of(candidate.design, statistics), positions)


def _candidates(case: Case, data: Surroundings | None) -> Iterator[Candidate]:
    yield from _with_fewer(case)
    yield from _in_one_pass(case)
    yield from _by_hand(case)
    yield from _with_one_more(case, data)


def _with_fewer(case: Case) -> Iterator[Candidate]:
    design, covariance = case.refit.design, case.statistics.covariance
    for count in range(1, len(design.absorbed) + 1):
        for left_out in combinations(design.absorbed, count):
            what = f"a model without the effects of {_named(left_out)}"
            if kept := tuple(factor for factor in design.absorbed if factor not in left_out):
                yield Candidate(what, _MEANT, replace(design, absorbed=kept), covariance)
            else:
                yield Candidate(what, _MEANT, _plain(design, _values(design), constant=True), covariance)


def _with_one_more(case: Case, data: Surroundings | None) -> Iterator[Candidate]:
    design = case.refit.design
    if data is None or (design.intercept and case.statistics.intercept_column in case.positions):
        return
    for name in data.groupings():
        if name not in {factor.label for factor in design.absorbed} | {design.response_name}:
            with suppress(InputError):
                (codes,) = data.clustered(Covariance("cluster", by=(name,))).groups
                more = (*design.absorbed, AbsorbedFactor(name, codes, int(codes.max()) + 1))
                what = f"a model that also has effects of `{name}`"
                yield Candidate(what, _MEANT, replace(design, absorbed=more), case.statistics.covariance)


def _by_hand(case: Case) -> Iterator[Candidate]:
    """The right estimates, from a fit that does not know how many means were taken out."""
    design = case.refit.design
    if design.absorbed:
        within = case.statistics.within_rows
        what = f"a plain fit to data demeaned by {_named(design.absorbed)}, whose df do not count the effects"
        yield from _as_plain_fits(case, what, np.column_stack([within.X, within.y]))


def _in_one_pass(case: Case) -> Iterator[Candidate]:
    """Each factor's means are subtracted once, which is enough only in a balanced panel."""
    design, own = case.refit.design, case.statistics
    if len(factors := design.absorbed) < 2:
        return
    values = _values(design)
    grand = np.average(values, axis=0, weights=design.weights)
    at_once = values - grand - sum(_means(values, factor, design) - grand for factor in factors)
    passes = {f"the means of {_named(factors)} at once": at_once}
    for order in (factors, factors[::-1]):
        left = values
        for factor in order:
            left = left - _means(left, factor, design)
        passes[f"the means of {listing((f'`{each.label}`' for each in order), None, 'and then')}"] = left
    adjustment = own.covariance.adjustment._replace(parameters=own.parameters_counted)
    with_right_df = replace(own.covariance, adjustment=adjustment, df=own.df_inference)
    for means, left in passes.items():
        what = f"one pass of demeaning, by {means}, which leaves part of the effects in these data"
        yield from _as_plain_fits(case, what, left)
        yield Candidate(what, _ABSORB, _plain(design, left, constant=False), with_right_df)


def _as_plain_fits(case: Case, what: str, demeaned: Floats) -> Iterator[Candidate]:
    """With no constant, with one, and with one after the grand means are put back."""
    design = case.refit.design
    covariance = replace(case.statistics.covariance, adjustment=USUAL, df=None)
    restored = demeaned + np.average(_values(design), axis=0, weights=design.weights)
    for values, constant in ((demeaned, False), (demeaned, True), (restored, True)):
        yield Candidate(what, _ABSORB, _plain(design, values, constant=constant), covariance)


def _values(design: Design) -> Floats:
    return np.column_stack([design.matrix, design.target])


def _plain(design: Design, values: Floats, *, constant: bool) -> Design:
    """The design with these values for ``[X y]``, and no effects."""
    X, columns = values[:, :-1], design.columns
    if constant:
        X, columns = np.column_stack([X, np.ones(len(X))]), (*columns, Column(INTERCEPT, INTERCEPT))
    return replace(
        design,
        matrix=X,
        response=values[:, -1],
        offset=None,
        columns=columns,
        intercept=constant,
        absorbed=(),
    )


def _means(values: Floats, factor: AbsorbedFactor, design: Design) -> Floats:
    """For each row, those of its level."""
    weights = np.ones(len(values)) if design.weights is None else design.weights
    sums = np.column_stack([np.bincount(factor.codes, weights * column) for column in values.T])
    return np.asarray(sums[factor.codes] / np.bincount(factor.codes, weights)[factor.codes, None])


def _named(factors: Sequence[AbsorbedFactor]) -> str:
    return quoted(factor.label for factor in factors)
