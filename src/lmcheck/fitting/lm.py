"""A formula and data to a ``Fit``."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from lmcheck.core.design import Covariance, Design
from lmcheck.design import build_design
from lmcheck.design.covariances import requested_covariance
from lmcheck.design.scope import mentioned_in, name_of
from lmcheck.fitting.fit import Fit
from lmcheck.manual import R_TOLERANCE, Statistics


def fit_formula(
    formula: str,
    data: Any,
    *,
    scope: Mapping[str, Any] | None = None,
    weights: Any = None,
    subset: Any = None,
    offset: str | None = None,
    contrasts: Mapping[str, str] | None = None,
    cov_type: str = "nonrobust",
    cov_kwds: Mapping[str, Any] | None = None,
    tol: float = R_TOLERANCE,
    data_name: str | None = None,
) -> Fit:
    """``lm`` with a stated scope. With none, the formula reaches only the data and the listed functions."""
    if data is not None and data_name is None:
        data_name = name_of(scope, data)
    of_design: dict[str, Any] = {
        "weights": weights,
        "subset": subset,
        "offset": offset,
        "contrasts": contrasts,
        "data_name": data_name,
    }
    design = build_design(formula, data, scope=scope, **of_design)
    covariance = requested_covariance(cov_type, cov_kwds, data, design)
    statistics = Statistics.of(design, covariance=covariance, tol=tol)
    kept = mentioned_in(scope, formula, weights, subset, offset)
    refit = partial(
        fit_formula, data=data, scope=kept, cov_type=cov_type, cov_kwds=cov_kwds, tol=tol, **of_design
    )
    return fit_of(design, statistics, refit)


def fit_of(design: Design, statistics: Statistics, refit: partial[Fit] | None = None) -> Fit:
    results = partial(_statsmodels_results, design, statistics.estimable, statistics.covariance)
    return Fit(design, statistics, results, refit=refit)


def _statsmodels_results(design: Design, columns: list[int], covariance: Covariance) -> Any:
    from lmcheck.fitting.results.stable import fit_stably  # statsmodels takes a second to import
    from lmcheck.fitting.results.within import fit_within

    return (fit_within if design.absorbed else fit_stably)(design, columns, covariance)
