"""``vif``, ``influence`` and ``diagnose``: whether the model suits its data."""

from typing import Any

import numpy as np
import pandas as pd

from lmcheck.api.audit import shown_fit
from lmcheck.core.arguments import check_alpha
from lmcheck.core.text import quoted
from lmcheck.errors import warn
from lmcheck.fitting.groupings import groupings
from lmcheck.manual import diagnostics
from lmcheck.manual.collinearity import inflation
from lmcheck.manual.influence import RowInfluence
from lmcheck.rtext.diagnosis import Diagnosis
from lmcheck.sources.libraries import FittedTo


def vif(model: Any, *, X: Any = None, y: Any = None, weights: Any = None) -> pd.DataFrame:
    """Each term's generalised variance inflation factor, as car's ``vif`` gives it.

    ``model`` is a fit from ``lm`` or from another library. Give ``X``, ``y`` and ``weights`` for one that
    does not keep its data.

    There is a row for each term, and the columns are ``gvif``, ``df`` and ``adjusted``. The last is
    gvif^(1 / (2 df)): how many times wider the term's classical standard errors are for its overlap with
    the others, on average over its df.
    """
    fit = shown_fit(model, FittedTo(X=X, y=y, weights=weights))
    if fit.statistics.aliased.any():
        names = quoted(np.compress(fit.statistics.aliased, fit.design.names))
        warn(f"These factors are for the model without {names}, which other columns reproduce exactly.")
    found = inflation(fit.design, fit.statistics)
    rows = [(*one, one.per_df**0.5) for one in found.values()]
    return pd.DataFrame(rows, list(found), ["gvif", "df", "adjusted"])


def influence(model: Any, *, X: Any = None, y: Any = None, weights: Any = None) -> pd.DataFrame:
    """What leaving out each row would change, as in R's ``influence.measures``, under the data's index.

    ``model`` is a fit from ``lm`` or from another library. Give ``X``, ``y`` and ``weights`` for one that
    does not keep its data.

    The columns are ``leverage``, ``studentised_residual``, ``cooks_distance``, ``dffits``, ``covratio``, and
    ``dfbetas_NAME`` for each coefficient that has an estimate. As in R, all are in classical standard
    errors, whatever the covariance.
    """
    fit = shown_fit(model, FittedTo(X=X, y=y, weights=weights))
    statistics, names, rows = fit.statistics, fit.design.names, RowInfluence(fit.statistics)
    measures = {
        "leverage": statistics.leverage,
        "studentised_residual": rows.studentised_residuals,
        "cooks_distance": statistics.cooks_distance,
        "dffits": rows.dffits,
        "covratio": rows.covratio,
    }
    headings = [*measures, *(f"dfbetas_{names[column]}" for column in statistics.estimable)]
    table = np.vstack([*measures.values(), rows.dfbetas().T]).T
    return pd.DataFrame(table, fit.design.rows, headings, copy=False)


def diagnose(
    model: Any, *, alpha: float = 0.05, X: Any = None, y: Any = None, weights: Any = None
) -> Diagnosis:
    """Check variance, curvature, outliers, influence, normality, collinearity and dependence between rows.

    ``model`` is a fit from ``lm`` or from another library. Give ``X``, ``y`` and ``weights`` for one that
    does not keep its data. A test is flagged if its p is below ``alpha``.

    Print the result for what each check found and what follows, or call ``to_frame()`` for a row each.
    These are readings of the data: they never fail an audit.
    """
    alpha, fit = check_alpha(alpha), shown_fit(model, FittedTo(X=X, y=y, weights=weights))
    found = diagnostics.diagnose(fit.design, fit.statistics, alpha, groupings(fit))
    return Diagnosis(fit.design, fit.statistics, found)
