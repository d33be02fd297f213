"""``lm``."""

import sys
from collections.abc import Mapping
from typing import Any, Never

from lmcheck.api.keywords import refuse_keywords
from lmcheck.design.scope import scope_of
from lmcheck.fitting.fit import Fit
from lmcheck.fitting.lm import fit_formula
from lmcheck.manual import R_TOLERANCE


def lm(
    formula: str,
    data: Any = None,
    *,
    weights: Any = None,
    subset: Any = None,
    offset: str | None = None,
    contrasts: Mapping[str, str] | None = None,
    cov_type: str = "nonrobust",
    cov_kwds: Mapping[str, Any] | None = None,
    tol: float = R_TOLERANCE,
    data_name: str | None = None,
    **unknown: Never,
) -> Fit:
    """Fit a linear model as R's ``lm`` does.

    Names in the formula are columns of ``data``, or else the caller's variables and functions.
    ``weights`` is a column name, an array, or a Series, which is aligned by index. ``subset`` is an R
    expression or a mask. ``offset`` and ``contrasts`` are R's arguments, as R text.
    ``cov_type`` and ``cov_kwds`` choose robust errors, as in statsmodels but with t tests:
    ``cov_type="cluster", cov_kwds={"groups": "firm"}``. ``tol`` is R's rule for aliased columns, and
    ``data_name`` is what the Call line shows. Any other keyword is an error.
    """
    refuse_keywords("lm", unknown)
    return fit_formula(
        formula,
        data,
        scope=scope_of(sys._getframe(1)),
        weights=weights,
        subset=subset,
        offset=offset,
        contrasts=contrasts,
        cov_type=cov_type,
        cov_kwds=cov_kwds,
        tol=tol,
        data_name=data_name,
    )
