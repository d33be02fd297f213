"""``marginal_means``, ``slopes``, ``pairwise`` and ``contrast``: what the model says of groups."""

from collections.abc import Mapping, Sequence
from typing import Any

from lmcheck.api.audit import shown_fit
from lmcheck.api.fingerprints import about
from lmcheck.core.arguments import as_list, in_full
from lmcheck.errors import InputError
from lmcheck.explanations.variables import logarithm_of
from lmcheck.fitting.fit import Fit
from lmcheck.manual import contrasts as manual_contrasts
from lmcheck.manual import means as manual
from lmcheck.manual.comparisons import comparisons
from lmcheck.rtext.means import Display, EstimateTable, comparison_table, contrast_table, means_table
from lmcheck.sources.libraries import FittedTo

Names = str | Sequence[str]


def marginal_means(
    model: Any,
    factor: Names,
    by: Names | None = None,
    at: Mapping[str, Any] | None = None,
    *,
    average: str = "equal",
    level: float = 0.95,
    geometric: bool = False,
    digits: int = 4,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> EstimateTable:
    """The model's mean at each level of one or more factors, within each level of ``by``, as in emmeans.

    Other factors' levels weigh equally, or with ``average="proportional"`` as often as the data have them.
    Each numeric variable is at its mean. ``at`` gives other values, or picks levels. ``geometric`` takes a
    logged response back to its own scale. What the data cannot estimate is NaN.
    """
    fit = shown_fit(model, FittedTo(X=X, y=y, weights=weights))
    means = _means(fit, _factors(factor, "marginal_means"), by, at, average, None)
    return about([fit], means_table(means, _display(fit, level, digits, geometric=geometric)))


def slopes(
    model: Any,
    variable: str,
    by: Names | None = None,
    at: Mapping[str, Any] | None = None,
    *,
    average: str = "equal",
    level: float = 0.95,
    digits: int = 4,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> EstimateTable:
    """The slope of a numeric variable at each level of any ``by``, as emmeans' ``emtrends`` gives it.

    The other variables are as in ``marginal_means``. Where the model bends, it is the slope at the variable's
    mean, or ``at`` the values given.
    """
    if variable is None:
        raise InputError('No variable is named. Give one, as in slopes(fit, "dose").')
    fit = shown_fit(model, FittedTo(X=X, y=y, weights=weights))
    return about(
        [fit],
        means_table(_means(fit, as_list(by), None, at, average, variable), _display(fit, level, digits)),
    )


def pairwise(
    model: Any,
    factor: Names,
    by: Names | None = None,
    adjust: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    average: str = "equal",
    control: Any = None,
    slope_of: str | None = None,
    level: float = 0.95,
    geometric: bool = False,
    standardised: bool = False,
    digits: int = 4,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> EstimateTable:
    """Compare the marginal means of a factor's levels, first minus second, within each level of ``by``.

    With ``control``, each other level is compared with that one. ``adjust`` is by default ``"tukey"``, or
    with a control ``"dunnett"``; the others are ``"holm"``, ``"bonferroni"``, ``"sidak"``, ``"fdr"`` and
    ``"none"``. ``slope_of`` compares the slopes of a numeric variable instead. ``geometric`` gives ratios for
    a logged response, and ``standardised`` differences in residual standard deviations, which is Cohen's d.
    """
    _check_one_scale(slope_of, geometric=geometric, standardised=standardised)
    if adjust is None:
        adjust = "tukey" if control is None else "dunnett"
    fit = shown_fit(model, FittedTo(X=X, y=y, weights=weights))
    means = _means(fit, _factors(factor, "pairwise"), by, at, average, slope_of)
    display = _display(fit, level, digits, geometric=geometric, standardised=standardised)
    return about(
        [fit],
        comparison_table(comparisons(means, str(adjust).lower(), control=control, level=level), display),
    )


def contrast(
    model: Any,
    factor: Names,
    contrasts: str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]],
    by: Names | None = None,
    adjust: str = "none",
    *,
    at: Mapping[str, Any] | None = None,
    average: str = "equal",
    slope_of: str | None = None,
    level: float = 0.95,
    geometric: bool = False,
    standardised: bool = False,
    digits: int = 4,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> EstimateTable:
    """Estimate and test weighted sums of marginal means, within each level of ``by``, as in emmeans.

    ``contrasts`` is ``"poly"``, ``"consecutive"`` or ``"pairwise"``, or your own by name, with a weight for
    each mean or for some levels: ``{"high - rest": [-0.5, -0.5, 1], "step": {"mid": 1, "low": -1}}``. With
    several factors, a name, or a list of one choice for each factor, gives interaction contrasts. ``adjust``
    may be ``"holm"``, ``"bonferroni"``, ``"sidak"`` or ``"fdr"``. The rest is as in ``pairwise``.
    """
    _check_one_scale(slope_of, geometric=geometric, standardised=standardised)
    fit = shown_fit(model, FittedTo(X=X, y=y, weights=weights))
    means = _means(fit, _factors(factor, "contrast"), by, at, average, slope_of)
    display = _display(fit, level, digits, geometric=geometric, standardised=standardised)
    found = manual_contrasts.contrasts(means, contrasts, str(adjust).lower(), level)
    if geometric and (abs(found.weights.sum(axis=1)) > 1e-9 * abs(found.weights).sum(axis=1)).any():
        raise InputError("geometric gives ratios, so each contrast's weights must add up to 0.")
    return about([fit], contrast_table(found, display))


def _factors(factor: Any, function: str) -> list[Any]:
    if not (factors := as_list(factor)):
        raise InputError(f'No factor is named. Give one, as in {function}(fit, "treatment").')
    return factors


def _means(
    fit: Fit, factors: list[Any], by: Any, at: Any, average: Any, slope_of: str | None
) -> manual.Means:
    if not isinstance(at, Mapping | None):
        raise InputError(f"at is a {type(at).__name__}. Give a dict, such as {{'dose': [1, 2]}}.")
    average = in_full(average, {"equal": "equal", "proportional": "proportional"})
    if average not in ("equal", "proportional"):
        raise InputError(f"average is {average!r}. Use 'equal' or 'proportional'.")
    return manual.marginal_means(
        fit.design,
        fit.statistics,
        factors,
        as_list(by),
        at,
        slope_of=slope_of,
        proportional=average != "equal",
    )


def _check_one_scale(slope_of: str | None, *, geometric: bool, standardised: bool) -> None:
    if geometric and standardised:
        raise InputError("geometric gives ratios, and standardised differences. Leave one of the two out.")
    if slope_of is not None and (geometric or standardised):
        name = "geometric" if geometric else "standardised"
        raise InputError(f"{name} is for means, not for slopes. Leave one of the two out.")


def _display(
    fit: Fit, level: float, digits: int, *, geometric: bool = False, standardised: bool = False
) -> Display:
    response = fit.design.response_name
    logarithm = logarithm_of(response) if geometric else None
    if geometric and logarithm is None:
        raise InputError(
            f"The response `{response}` is not a logarithm, so the model has no geometric means. "
            "Write it as log(y), log2(y) or log10(y) in the formula."
        )
    if standardised and not fit.statistics.sigma > 0:
        raise InputError("The fit is perfect, so it has no residual standard deviation to standardise by.")
    return Display(response, level, digits, logarithm, standardised)
