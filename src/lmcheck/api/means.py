"""``marginal_means``, ``slopes`` and ``pairwise``: what the model says of groups."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from lmcheck.api.audit import shown_fit
from lmcheck.core.arguments import as_list
from lmcheck.errors import InputError
from lmcheck.explanations.variables import logarithm_of
from lmcheck.fitting.fit import Fit
from lmcheck.manual import means as manual
from lmcheck.manual.comparisons import comparisons
from lmcheck.rtext.means import EstimateTable, Logarithm, comparison_table, means_table
from lmcheck.sources.libraries import FittedTo

Names = str | Sequence[str]


def marginal_means(
    model: Any,
    factor: Names,
    by: Names | None = None,
    at: Mapping[str, Any] | None = None,
    *,
    level: float = 0.95,
    geometric: bool = False,
    digits: int = 4,
    **data: Unpack[FittedTo],
) -> EstimateTable:
    """The model's mean at each level of one or more factors, within each level of ``by``, as in emmeans.

    Other factors' levels weigh equally, and each numeric variable is at its mean. ``at`` gives other values,
    or picks levels. ``geometric`` takes a logged response back to its own scale. What the data cannot
    estimate is NaN.
    """
    fit = shown_fit(model, data)
    means, logarithm = _means(fit, factor, by, at), _logarithm(fit) if geometric else None
    estimates = means.estimates(level).antilog(logarithm[1]) if logarithm else means.estimates(level)
    return means_table(fit.design.response_name, means, estimates, level, logarithm, digits)


def slopes(
    model: Any,
    variable: str,
    by: Names | None = None,
    at: Mapping[str, Any] | None = None,
    *,
    level: float = 0.95,
    digits: int = 4,
    **data: Unpack[FittedTo],
) -> EstimateTable:
    """The slope of a numeric variable at each level of any ``by``, as emmeans' ``emtrends`` gives it.

    The other variables are as in ``marginal_means``. Where the model bends, it is the slope at the variable's
    mean, or ``at`` the values given.
    """
    fit = shown_fit(model, data)
    means = _means(fit, by, None, at, variable)
    return means_table(fit.design.response_name, means, means.estimates(level), level, None, digits)


def pairwise(
    model: Any,
    factor: Names,
    by: Names | None = None,
    adjust: str = "tukey",
    *,
    at: Mapping[str, Any] | None = None,
    control: Any = None,
    slope_of: str | None = None,
    level: float = 0.95,
    geometric: bool = False,
    digits: int = 4,
    **data: Unpack[FittedTo],
) -> EstimateTable:
    """Compare the marginal means of a factor's levels, first minus second, within each level of ``by``.

    ``adjust`` is ``"tukey"``, ``"holm"``, ``"bonferroni"`` or ``"none"``. With ``control``, each other level
    is compared with that one. ``slope_of`` compares the slopes of a numeric variable instead. ``geometric``
    gives ratios for a logged response.
    """
    if not as_list(factor):
        raise InputError('No factor is named. Give one, as in pairwise(fit, "treatment").')
    if geometric and slope_of is not None:
        raise InputError("geometric is for means, not for slopes. Leave one of the two out.")
    fit = shown_fit(model, data)
    means, logarithm = _means(fit, factor, by, at, slope_of), _logarithm(fit) if geometric else None
    found = comparisons(
        means, adjust.lower() if isinstance(adjust, str) else adjust, control=control, level=level
    )
    estimates = found.estimates.antilog(logarithm[1]) if logarithm else found.estimates
    return comparison_table(fit.design.response_name, found, estimates, level, logarithm, digits)


def _means(fit: Fit, factor: Any, by: Any, at: Any, slope_of: str | None = None) -> manual.Means:
    if not (factors := as_list(factor)) and slope_of is None:
        raise InputError('No factor is named. Give one, as in marginal_means(fit, "treatment").')
    if not isinstance(at, Mapping | None):
        raise InputError(f"at is a {type(at).__name__}. Give a dict, such as {{'dose': [1, 2]}}.")
    return manual.marginal_means(fit.design, fit.statistics, factors, as_list(by), at, slope_of=slope_of)


def _logarithm(fit: Fit) -> Logarithm:
    if (found := logarithm_of(fit.design.response_name)) is None:
        raise InputError(
            f"The response `{fit.design.response_name}` is not a logarithm, so the model has no geometric "
            "means. Write it as log(y), log2(y) or log10(y) in the formula."
        )
    return found
