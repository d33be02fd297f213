"""``audit``."""

import warnings
from typing import Any

from lmcheck.errors import LmcheckWarning
from lmcheck.fit import Fit
from lmcheck.fitting.results import Reading
from lmcheck.reconciler import DEFAULT_RTOL, Audit
from lmcheck.reconciler.fits import audit_lm, audit_results


def audit(model: Any, rtol: float = DEFAULT_RTOL) -> Audit:
    """Check every number of a statsmodels OLS or WLS fit against exact arithmetic, and name any cause.

    ``model`` is a Fit or a results object, which is left as it was.
    """
    if not isinstance(model, Fit):
        return audit_results(Reading(model), rtol)
    if model.borrowed:
        return audit_results(Reading(model.results), rtol, model.statistics)
    return audit_lm(Reading(model.results), model.design, model.statistics, rtol)


def warn_if_statsmodels_differs(fit: Fit) -> None:
    """Say so when what is about to be shown of somebody's own fit is not what statsmodels shows."""
    if not fit.borrowed or (outcome := audit(fit)).ok:
        return
    if outcome.counts["disagrees"]:
        opening = "statsmodels differs from these numbers, which are recomputed exactly."
    elif outcome.errors:
        opening = "This fit is not sound."
    else:
        opening = "Some of statsmodels' numbers cannot be recomputed; any standard errors here are classical."
    causes = " ".join(finding.message for finding in outcome.errors or outcome.findings[-1:])
    warnings.warn(f"{opening} {causes} See lmcheck.audit.", LmcheckWarning, stacklevel=3)
