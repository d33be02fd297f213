"""What rounding does to statsmodels' solvers. It is blamed only for errors of a size that it could cause."""

import math
from typing import Any

import numpy as np

from lmcheck.claims.claimed import Case
from lmcheck.core.findings import Finding
from lmcheck.manual.conditioning import EPSILON, cancellation, fits_perfectly
from lmcheck.manual.tolerance import allowances
from lmcheck.sources.any_library.faults import scaling_fault
from lmcheck.sources.libraries.statsmodels.results import Reading

_PINV_CUTOFF = 1e-15
_MARGIN = 300  # by how much real rounding errors may exceed the first-order estimate


def _directions_kept(model: Any) -> int:
    """By its pseudo-inverse."""
    values = list(getattr(model, "wexog_singular_values", []))  # largest first
    return sum(value > _PINV_CUTOFF * values[0] for value in values)


def missed_dependence(case: Case, reading: Reading) -> list[Finding]:
    model, rank = reading.model, case.statistics.rank
    kept = _directions_kept(model)
    if rank == len(reading.names) or not (hasattr(model, "effects") or max(kept, model.rank or 0) > rank):
        return []
    spoiled = [place for place in case.open if case.checks[place].statistic != "n"]
    message = (
        "statsmodels' solver took the dependence among the columns for a direction of the design, which "
        f"spoils the whole fit. {case.correction(spoiled)}Drop the aliased columns before fitting."
    )
    return case.error("aliased", message, spoiled) if spoiled else []


def _worst_error(case: Case) -> float:
    """The largest open disagreement, relative to its statistic's scale and at most 1."""
    worst, statistics = 0.0, case.statistics
    scales = {
        name: allowances(name, np.ravel(getattr(statistics, name)).tolist(), statistics, 1.0)
        for name in {case.checks[place].statistic for place in case.open}
    }
    for place in case.open:
        check = case.checks[place]
        scale = scales[check.statistic][case.origins[place].column or 0]
        error = abs(check.claimed - check.recomputed) / scale if scale else 1.0
        worst = max(worst, error if error < 1 else 1.0)
    return worst


def _expected_loss(case: Case, reading: Reading, epsilon: float) -> float:
    """A first-order estimate of the relative error of statsmodels' solver on these data."""
    statistics = case.statistics
    condition = statistics.condition_number
    if not statistics.sigma > 0 or fits_perfectly(statistics):  # all but the estimates is explained as noise
        return epsilon * condition * condition
    response = statistics.response_length / statistics.sigma
    # Multiplying by a pseudo-inverse spreads errors of the response's size over every direction.
    loss = max(condition * response, cancellation(statistics))
    # Tests built on the inverse of X'X lose twice the digits: QR's, and every robust one.
    if statistics.covariance.robust or hasattr(reading.model, "effects"):
        loss = max(loss, condition * condition)
    if statistics.covariance.robust:
        errors = np.sqrt(statistics.unscaled_variance)
        # The same errors weigh more on a small robust error, and Wald's F inverts the covariance again.
        loss *= float(np.nanmax(statistics.sigma * errors / statistics.std_error, initial=1.0))
        if case.wrong_among(("f_statistic",)):
            loss *= float(np.nanmax(errors * statistics.column_length, initial=1.0))
    return epsilon * loss


def lost_digits(case: Case, reading: Reading) -> list[Finding]:
    model, statistics = reading.model, case.statistics
    worst = _worst_error(case)
    short = [array.dtype for array in (model.exog, model.endog) if array.dtype in (np.float32, np.float16)]
    if short and _MARGIN * _expected_loss(case, reading, float(np.finfo(short[0]).eps)) >= worst:
        message = (
            f"The fit ran in {short[0]}, which holds about {np.finfo(short[0]).precision + 1} digits. "
            f"{case.correction()}Convert the data with astype('float64') before fitting."
        )
        return case.error("low-precision", message, case.open)
    sizes = {reading.response_name: statistics.sigma**2 if statistics.sigma < 1e150 else math.inf}
    sizes |= dict(zip(case.refit.names, statistics.column_length.tolist(), strict=True))
    if extreme := [name for name, size in sizes.items() if size < 1e-145 or size > 1e145]:
        message = (
            f"Powers of `{extreme[0]}` left the range of doubles. {case.correction()}"
            "Change its units so that its values are nearer 1."
        )
        return case.error("ill-conditioned", message, case.open)
    if not _MARGIN * _expected_loss(case, reading, EPSILON) >= worst:
        return []
    cause, remedy = scaling_fault(case, reading.formula)
    by_qr = hasattr(model, "effects")
    discarded = not by_qr and 0 < _directions_kept(model) < len(statistics.estimable)
    harm = "discarded a direction of the design" if discarded else "lost digits"
    message = f"statsmodels {harm} because {cause}. {case.correction()}{remedy}"
    return case.error("ill-conditioned", message, case.open)
