"""``audit``."""

from typing import Any

from lmcheck.core.arguments import check_rtol
from lmcheck.fitting.fit import Fit, warn_of_numbers, warn_of_tests
from lmcheck.fitting.library_fits import as_fit, own_fit
from lmcheck.reconciler import Audit, reconcile
from lmcheck.sources.libraries import FittedTo, read_model


def audit(
    model: Any, rtol: float | None = None, *, X: Any = None, y: Any = None, weights: Any = None
) -> Audit:
    """Check every number of a least-squares fit against exact arithmetic, and name any cause.

    ``model`` is a Fit or another library's fit, which is left as it was. ``X``, ``y`` and ``weights`` are
    for one that does not keep its data, here and in every function that takes a model. ``rtol`` is by
    default 1e-6, or more, with a note, for a solver that is approximate by design.
    """
    data = FittedTo(X=X, y=y, weights=weights)
    if rtol is not None:
        check_rtol(rtol)
    fit = own_fit(model)
    models = [as_fit(fit, data).claimed] if fit else read_model(model, data)
    return Audit.of_parts([reconcile(claimed, rtol=rtol) for claimed in models])


def shown_fit(model: Any, data: FittedTo) -> Fit:
    """The Fit of a model whose numbers are about to be shown."""
    fit = as_fit(model, data)
    warn_of_numbers(fit)
    return fit


def tested_fit(model: Any, data: FittedTo) -> Fit:
    """The same, with a warning where its tests mislead."""
    fit = shown_fit(model, data)
    warn_of_tests(fit)
    return fit
