"""A nearby model gives the claims."""

import math
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from lmcheck.claims.claimed import Case
from lmcheck.claims.refit import fixed
from lmcheck.core.design import Floats
from lmcheck.core.findings import Check, Finding
from lmcheck.core.text import quoted
from lmcheck.manual import Statistics, tails
from lmcheck.reconciler.causes import nearby_models
from lmcheck.reconciler.causes.small_samples import factor_terms
from lmcheck.reconciler.causes.trials import LEAST_EVIDENCE, affordable, evidence, gives
from lmcheck.reconciler.matching import Surroundings

Trial = tuple[str, list[Check], float]  # how it differs, the checks under it, and the digits tuned to them


def other_model(case: Case, data: Surroundings | None) -> list[Finding]:
    for what, checks, tuned in chain(_fewer_columns(case), _offset_as_explained(case), _refits(case, data)):
        mended = case.confirmed_by(checks)
        if evidence(case, checks, mended) - tuned >= LEAST_EVIDENCE:
            message = (
                f"{case.correction()}The claims are reproduced by another model: {what}. "
                "Fit the model that was meant, or check the claims against that one."
            )
            return case.error("other-model", message, mended)
    return []


def _refits(case: Case, data: Surroundings | None) -> Iterator[Trial]:
    if case.statistics.rows is None:
        return
    neighbours = ((what, refit, 0.0) for what, refit in (data.neighbours() if data else ()))
    most = affordable(case)
    for what, model, tuned in chain(
        islice(nearby_models.variants(case), most), islice(neighbours, most // 2)
    ):
        if model is not None and gives(case, model, ("estimate",)):
            yield what, case.under(model), tuned


def _fewer_columns(case: Case) -> Iterator[Trial]:
    """Without the columns that have no claim, or a bare 0 or NA. An intercept may only be unreported."""
    statistics, claimed = case.statistics, case.claimed
    blank = {row for row, (value, _) in claimed.per_term("estimate").items() if math.isnan(value)}
    blank |= claimed.conventions.placeholders
    shown = {column for row, column in enumerate(case.positions) if row not in blank}
    lacking = tuple(column for column in statistics.estimable if column not in shown)
    slopes = tuple(column for column in lacking if column != statistics.intercept_column)
    factors = {
        tuple(columns): f"the dummies of `{term}`"
        for term, columns in (factor_terms(case) if slopes else {}).items()
        if len(columns) > 1 and shown.isdisjoint(columns)
    }
    for columns in filter(None, dict.fromkeys([lacking, slopes, *factors])):
        checks = [
            check._replace(status="agrees") if origin.column in columns else check
            for check, origin in zip(case.under(statistics.without(columns)), case.origins, strict=True)
        ]
        names = factors.get(columns) or quoted(case.refit.names[column] for column in columns)
        yield f"one without {names}" if slopes else "one with no intercept", checks, 0.0


def _offset_as_explained(case: Case) -> Iterator[Trial]:
    """Older versions of R measured the variation of the fitted values with the offset in them."""
    if case.statistics.rows is None or case.wrong_among(("estimate",)) or case.refit.design.offset is None:
        return
    with_offset = _with_offset_explained(case.statistics, case.refit.design.offset)
    claims = [
        claim._replace(definition=fixed(with_offset[claim.statistic]))
        if claim.statistic in with_offset
        else claim
        for claim in case.claimed.claims
    ]
    what = "one that counts its offset as explained, as older versions of R did"
    yield what, case.under(case.statistics, claims), 0.0


def _with_offset_explained(statistics: Statistics, offset: Floats) -> dict[str, float]:
    assert statistics.rows is not None
    fitted, weights = statistics.fitted + offset, statistics.rows.weights
    spread = fitted - np.average(fitted, weights=weights) if statistics.intercept else fitted
    explained = np.sum(spread**2 * (1.0 if weights is None else weights))
    r_squared = explained / (explained + statistics.residual_ss)
    f = explained / statistics.df_model / statistics.residual_ms
    adjusted = 1 - (1 - r_squared) * (statistics.n - statistics.intercept) / statistics.df_residual
    p = tails.f_upper(float(f), statistics.df_model, statistics.df_residual) if np.isfinite(f) else np.nan
    return {"r_squared": r_squared, "adj_r_squared": adjusted, "f_statistic": f, "f_p_value": p}
