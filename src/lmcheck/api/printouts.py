"""``summary`` and ``confint``: R's printouts of the recomputed numbers."""

from typing import Any, Never

from lmcheck.api.audit import shown_fit, tested_fit
from lmcheck.api.fingerprints import about
from lmcheck.api.keywords import refuse_keywords
from lmcheck.rtext.confint import ConfidenceIntervals
from lmcheck.rtext.summary import Summary
from lmcheck.sources.libraries import FittedTo


def summary(
    model: Any,
    *,
    digits: int = 4,
    signif_stars: bool = True,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
    **unknown: Never,
) -> Summary:
    """What R's ``summary(fit)`` prints. ``to_frame()`` gives its coefficients unrounded.

    ``model`` is a fit from ``lm`` or from another library. Give ``X``, ``y`` and ``weights`` for one that
    does not keep its data. Any other keyword is an error: robust errors are chosen in ``lm``.
    """
    refuse_keywords("summary", unknown)
    fit = tested_fit(model, FittedTo(X=X, y=y, weights=weights))
    return Summary.of(fit.design, fit.statistics, digits=digits, signif_stars=signif_stars)


def confint(
    model: Any, level: float = 0.95, *, digits: int = 7, X: Any = None, y: Any = None, weights: Any = None
) -> ConfidenceIntervals:
    """What R's ``confint(fit)`` prints. With a robust covariance, the intervals use it.

    ``model`` is a fit from ``lm`` or from another library. Give ``X``, ``y`` and ``weights`` for one that
    does not keep its data.
    """
    fit = shown_fit(model, FittedTo(X=X, y=y, weights=weights))
    limits, aliased = fit.statistics.interval(level), fit.statistics.aliased.tolist()
    return about([fit], ConfidenceIntervals(fit.design.names, limits, aliased, level, digits))
