"""The step that lets every function take a ``Fit`` or another library's fit alike."""

from collections.abc import Sequence
from typing import Any

from lmcheck.claims.refit import Refit
from lmcheck.core.arguments import as_models
from lmcheck.errors import NonFiniteError, UnsupportedModelError
from lmcheck.fitting.fit import Fit
from lmcheck.sources.anova_lm import Tested
from lmcheck.sources.libraries import FittedTo, has_source, read_model, refuse_data, shared_out


def own_fit(model: Any) -> Fit | None:
    """The Fit that this is, or whose ``results`` it is or was derived from. None for any other model."""
    if isinstance(model, Fit):
        return model
    origin = getattr(getattr(model, "model", None), "origin", None)
    if not isinstance(origin, Fit):
        return None
    if model.as_ordered:
        return Fit(origin.design, origin.statistics, lambda: model, refit=origin.refit)
    from lmcheck.fitting.own_claims import under_covariance_of

    return Fit(origin.design, under_covariance_of(model, origin.design, origin.statistics), lambda: model)


def as_fit(model: Any, data: FittedTo) -> Fit:
    """A Fit as it is, or another library's fit with its statistics recomputed under R's definitions."""
    if fit := own_fit(model):
        refuse_data(data, "lmcheck.lm")
        return fit
    claimed, *others = read_model(model, data)
    if others:
        raise UnsupportedModelError(
            f"This fit holds {len(others) + 1} models, and only audit and assert_verified take several. "
            "Fit and pass one at a time."
        )
    if claimed.refit is None and claimed.unread:
        raise UnsupportedModelError(claimed.unread[0].reason)
    if claimed.refit is None:
        raise NonFiniteError(claimed.findings[0].message)
    refit = claimed.shown or claimed.refit
    design, statistics = refit.design, refit.statistics
    if statistics.intercept != design.intercept and not design.absorbed:
        statistics = statistics.under(intercept=design.intercept)
    return Fit(design, statistics, lambda: model, claimed=claimed)


def as_fits(models: Sequence[Any], data: FittedTo) -> list[Fit]:
    return list(map(as_fit, models, shared_out(data, models)))


def tested_models(given: Any, data: FittedTo) -> list[Tested]:
    """The fitted models that ``given`` is, or lists; none if it is anything else."""
    models = as_models(given)
    if not all(isinstance(one, Fit) or has_source(one) for one in models):
        return []
    return [
        Tested(Refit.of(fit.design, fit.statistics), fit.results if fit.borrowed else None)
        for fit in as_fits(models, data)
    ]
