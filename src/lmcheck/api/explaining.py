"""``explain`` and ``interpret``."""

from collections.abc import Mapping
from typing import Any

from lmcheck.api.auditing import audit, warn_if_statsmodels_differs
from lmcheck.api.models import as_fit
from lmcheck.explanations import Explanation, Interpretation
from lmcheck.explanations.explanation import select


def explain(model: Any, statistic: str | None = None, term: str | None = None) -> Explanation:
    """Work out a statistic with this model's own numbers, or by default all of R's summary in order.

    ``statistic`` is a name in ``Statistics``, or "stars", "interval" or "r_squared_drop". ``term`` is a
    coefficient or a whole term; alone, it gives everything about that term.
    """
    fit = as_fit(model)
    select(fit.design, statistic, term)  # refuse a wrong name before statsmodels has to run
    return Explanation(
        fit.design, fit.statistics, audit(fit), borrowed=fit.borrowed, statistic=statistic, term=term
    )


def interpret(model: Any, alpha: float = 0.05, labels: Mapping[Any, str] | None = None) -> Interpretation:
    """The results paragraph for a paper, with tests at level ``alpha`` and the matching intervals.

    ``labels`` gives the words for a column or an expression, as ``{"wt": "weight"}``, or for one level of
    a factor, as ``{("cyl", 6): "six cylinders"}``.
    """
    fit = as_fit(model)
    warn_if_statsmodels_differs(fit)
    return Interpretation.of(fit.design, fit.statistics, alpha, labels)
