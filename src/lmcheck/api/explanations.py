"""``explain`` and ``interpret``."""

from collections.abc import Mapping, Sequence
from typing import Any

from lmcheck.api.audit import audit, tested_fit
from lmcheck.core.arguments import as_list
from lmcheck.core.text import listing
from lmcheck.errors import InputError
from lmcheck.explanations import Explanation, Interpretation
from lmcheck.explanations.explanation import Choices, select
from lmcheck.explanations.marginal import WORKED_ADJUSTMENTS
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
    full: bool = False,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> Explanation:
    """Work out a statistic with this model's own numbers, or by default all of R's summary in order.

    ``model`` is a fit from ``lm`` or from another library. Give ``X``, ``y`` and ``weights`` for one that
    does not keep its data.

    ``statistic`` is a name in ``fit.statistics``, such as "std_error" or "r_squared", or one of "stars",
    "interval", "r_squared_drop", "anova", "marginal_means" and "pairwise". ``term`` is a coefficient or a
    whole term; alone, it gives everything about that term. ``type`` is that of ``anova``, and ``by``, ``at``
    and ``adjust`` are those of ``marginal_means`` and ``pairwise``.

    Print the result, or index it by a statistic's name for its steps, value, reading and code. The whole
    summary prints as an overview and the arithmetic, and with ``full`` also has every reading and the code.
    """
    if adjust not in WORKED_ADJUSTMENTS:
        usable = listing(map(repr, WORKED_ADJUSTMENTS), last="or")
        raise InputError(f"adjust is {adjust!r}, which explain cannot work out. Use {usable}.")
    if type not in (1, 2, 3):
        raise InputError(f"type is {type!r}. Give 1, 2 or 3.")
    if not isinstance(at, Mapping | None):
        raise InputError(f"at is {at!r:.80}. Give a dict, such as {{'dose': [1, 2]}}.")
    within = tuple(map(str, as_list(by)))
    fit, choices = as_fit(model, FittedTo(X=X, y=y, weights=weights)), Choices(int(type), within, at, adjust)
    select(fit.design, statistic, term, choices)  # refuse a wrong name before statsmodels has to run
    return Explanation(
        fit.design,
        fit.statistics,
        audit(fit),
        borrowed=fit.borrowed,
        statistic=statistic,
        term=term,
        choices=choices,
        full=full,
    )


def interpret(
    model: Any,
    alpha: float = 0.05,
    labels: Mapping[Any, str] | None = None,
    *,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> Interpretation:
    """The results section of a paper, with tests at level ``alpha`` and the matching intervals.

    ``model`` is a fit from ``lm`` or from another library. Give ``X``, ``y`` and ``weights`` for one that
    does not keep its data. ``labels`` gives the words for a column or an expression, as
    ``{"wt": "weight"}``, or for one level of a factor, as ``{("cyl", 6): "six cylinders"}``.

    Print the result for its paragraphs: the model and its fit, any interactions, and then the other terms.
    """
    fit = tested_fit(model, FittedTo(X=X, y=y, weights=weights))
    return Interpretation.of(fit.design, fit.statistics, alpha, labels)
