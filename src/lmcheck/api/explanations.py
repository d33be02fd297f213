"""``explain`` and ``interpret``."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from lmcheck.api.audit import audit, tested_fit
from lmcheck.core.arguments import as_list
from lmcheck.errors import InputError
from lmcheck.explanations import Explanation, Interpretation
from lmcheck.explanations.explanation import Choices, select
from lmcheck.fitting.library_fits import as_fit
from lmcheck.sources.libraries import FittedTo


def explain(
    model: Any,
    statistic: str | None = None,
    term: str | None = None,
    *,
    type: int = 2,
    by: str | Sequence[str] | None = None,
    at: Mapping[str, Any] | None = None,
    adjust: str = "tukey",
    **data: Unpack[FittedTo],
) -> Explanation:
    """Work out a statistic with this model's own numbers, or by default all of R's summary in order.

    ``statistic`` is a name in ``Statistics``, or "stars", "interval", "r_squared_drop", "anova",
    "marginal_means" or "pairwise". ``term`` is a coefficient or a whole term; alone, it gives everything
    about that term. The keywords are those of the functions ``anova``, ``marginal_means`` and ``pairwise``.
    """
    if type not in (1, 2, 3):
        raise InputError(f"type is {type!r}. Give 1, 2 or 3.")
    if not isinstance(at, Mapping | None):
        raise InputError(f"at is {at!r:.80}. Give a dict, such as {{'dose': [1, 2]}}.")
    within = tuple(map(str, as_list(by)))
    fit, choices = as_fit(model, data), Choices(int(type), within, at, adjust)
    select(fit.design, statistic, term, choices)  # refuse a wrong name before statsmodels has to run
    return Explanation(
        fit.design,
        fit.statistics,
        audit(fit),
        borrowed=fit.borrowed,
        statistic=statistic,
        term=term,
        choices=choices,
    )


def interpret(
    model: Any, alpha: float = 0.05, labels: Mapping[Any, str] | None = None, **data: Unpack[FittedTo]
) -> Interpretation:
    """The results section of a paper, with tests at level ``alpha`` and the matching intervals.

    ``model`` is a fit from ``lm`` or from another library. Give ``X``, ``y`` and ``weights`` for one that
    does not keep its data. ``labels`` gives the words for a column or an expression, as
    ``{"wt": "weight"}``, or for one level of a factor, as ``{("cyl", 6): "six cylinders"}``.

    Print the result for its paragraphs: the model and its fit, any interactions, and then the other terms.
    """
    fit = tested_fit(model, data)
    return Interpretation.of(fit.design, fit.statistics, alpha, labels)
