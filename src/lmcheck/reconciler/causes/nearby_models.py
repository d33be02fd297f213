"""The models that people fit in place of the one they mean, as changes to its rows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from lmcheck.claims.claimed import Case
from lmcheck.core.design import Floats
from lmcheck.core.text import counted
from lmcheck.reconciler.causes import units
from lmcheck.reconciler.causes.predictors import (
    Predictor,
    Predictors,
    Variant,
    as_columns,
    as_variables,
    powers_of,
    refitted,
    rows_of,
)

_MOST_REPEATED = 5_000_000  # entries of a design whose rows are repeated by their weights
_MOST_DECIMALS = 6


def variants(case: Case) -> Iterator[Variant]:
    """The commonest mistakes come first, as on large data only the first are tried."""
    yield from _weights(case)
    columns = as_columns(case)
    views = [*as_variables(case), columns]
    for predictors in views:
        if len(predictors.each) == 1:
            yield from _exchanged(predictors)
        yield from _standardised(predictors, ddof=1)
        yield from units.rescaled(predictors)
    yield from _orthogonal_polynomials(columns)
    if (y := columns.response).values.min() > 0:
        yield Variant(f"one of the logarithm of `{y.name}`", columns.refit({}, np.log(y.values)))
    if case.refit.design.offset is not None:
        yield Variant("one without the offset", columns.refit({}, case.refit.design.response))
    for predictors in views:
        yield from _centred(predictors)
        yield from _standardised(predictors, ddof=0)
        yield from units.shifted(predictors)
        if len(predictors.each) > 1:
            yield from _exchanged(predictors)
    yield from _rounded(views[0])


def _weights(case: Case) -> Iterator[Variant]:
    rows = rows_of(case)
    if (weights := rows.weights) is None:
        return
    others = {
        "that ignores the weights": None,
        "whose weights are the square roots of these (1/sd, where 1/sd squared was meant)": np.sqrt(weights),
        "whose weights are the squares of these": weights**2,
        "whose weights are the reciprocals of these": np.where(weights > 0, 1 / weights, 0.0),
        "whose weights are the reciprocals of these weights' roots (sd, where 1/sd squared was meant)": (
            np.where(weights > 0, weights**-0.5, 0.0)
        ),
        "whose weights are these scaled to a mean of 1": weights / weights[weights > 0].mean(),
    }
    for what, other in others.items():
        yield Variant(f"one {what}", refitted(case, partial(replace, rows, weights=other)))
    if not (weights % 1).any() and weights.sum() * (rows.X.shape[1] + 1) <= _MOST_REPEATED:
        repeats, own = np.arange(len(rows)).repeat(weights.astype(np.intp)), case.statistics.covariance
        covariance = replace(own, groups=tuple(way[repeats] for way in own.groups))
        yield Variant(
            "one that takes the weights as frequencies, so that n is their sum",
            refitted(case, lambda: replace(rows.part(repeats), weights=None), covariance),
        )


def _exchanged(predictors: Predictors) -> Iterator[Variant]:
    y = predictors.response
    for x in predictors.each:
        what = f"one with `{x.name}` and `{y.name}` exchanged"
        yield Variant(what, predictors.refit({x: y.values}, x.values.copy()))


def _standardised(predictors: Predictors, ddof: int) -> Iterator[Variant]:
    def scores(values: Floats) -> Floats:
        return np.asarray((values - values.mean()) / values.std(ddof=ddof))

    if len(predictors.response.values) < 2:
        return
    y = scores(predictors.response.values)
    for chosen in predictors.choices():
        changes = {x: scores(x.values) for x in chosen}
        yield Variant("one of standardised variables, the response too", predictors.refit(changes, y))
        yield Variant("one of standardised predictors", predictors.refit(changes))


def _centred(predictors: Predictors) -> Iterator[Variant]:
    y = predictors.response.values
    for chosen in predictors.choices():
        changes = {x: x.values - x.values.mean() for x in chosen}
        yield Variant("one of centred predictors", predictors.refit(changes))
        yield Variant("one of centred variables, the response too", predictors.refit(changes, y - y.mean()))


def _orthogonal_polynomials(columns: Predictors) -> Iterator[Variant]:
    """Columns that are the powers of another, replaced by the orthonormal polynomials."""
    by_column = {x.powers[0]: x for x in columns.each}
    changes: dict[Predictor, Floats] = {}
    for x in columns.each:
        if x not in changes and len(powers := powers_of(columns.case, x.values)) > 1:
            raw = np.vander(x.values - x.values.mean(), len(powers) + 1, increasing=True)
            basis, triangle = np.linalg.qr(raw)
            polynomials = (basis * np.sign(triangle.diagonal())).T[1:]
            changes.update(zip((by_column[j] for j in powers), polynomials, strict=True))
    if changes:
        what = f"one with orthogonal polynomials in place of the powers of `{next(iter(changes)).name}`"
        yield Variant(what, columns.refit(changes))


def _rounded(predictors: Predictors) -> Iterator[Variant]:
    y = predictors.response
    for decimals in range(_MOST_DECIMALS + 1):
        changes = {x: x.values.round(decimals) for x in (y, *predictors.each)}
        if all(np.array_equal(x.values, rounded) for x, rounded in changes.items()):
            return
        response = changes.pop(y)
        what = f"one of the data rounded to {counted(decimals, 'decimal')}"
        yield Variant(what, predictors.refit(changes, response))
