"""Causes that lie in how statsmodels was called, or in what happened to its object afterwards."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lmcheck.claims.claim import F_TEST, FROM_COVARIANCE, FROM_RESIDUALS, TERM_TESTS
from lmcheck.claims.claimed import Case
from lmcheck.claims.refit import fixed
from lmcheck.core.findings import Check, Finding
from lmcheck.core.text import rows_named
from lmcheck.core.warning_filters import quietly
from lmcheck.design.covariances import fit_arguments
from lmcheck.manual import tails
from lmcheck.sources.libraries.statsmodels.results import Reading

FROM_TOTAL = F_TEST | {"r_squared", "adj_r_squared"}
_LIKELIHOOD = ("log_likelihood", "aic", "bic")
_DF = {"df_model": "df_model", "df_residual": "df_resid"}  # statsmodels' names


def zero_weights(case: Case, reading: Reading) -> list[Finding]:
    weights = reading.weights
    if weights is None or len(weights) == case.statistics.n:
        return []
    labels = reading.row_labels
    explains = case.wrong_among(FROM_COVARIANCE | FROM_RESIDUALS | {"n", "df_residual", "adj_r_squared"})
    explains = sorted(set(explains).difference(_wrong_even_on(case, len(weights))))
    rows = (weights == 0).nonzero()[0]
    message = (
        "statsmodels counted rows of weight 0 as observations "
        f"({rows_named(labels[row] for row in rows)}): "
        f"there are {case.statistics.n:,} observations, not {len(weights):,}. "
        f"{case.correction(explains, ('p_value', 'std_error'))}Drop those rows before fitting."
    )
    return case.error("zero-weights", message, explains)


def _wrong_even_on(case: Case, n: int) -> list[int]:
    """The classical tests that counting ``n`` rows does not give either."""
    statistics, df = case.statistics, n - case.statistics.rank
    if statistics.covariance.robust or not statistics.residual_ss > 0:
        return []
    miscounted = replace(statistics.covariance, kind="fixed scale", scale=statistics.residual_ss / df, df=df)
    checks = case.under(statistics.under(covariance=miscounted))
    return [place for place in case.wrong_among(TERM_TESTS) if checks[place].status == "disagrees"]


def ignored_arguments(case: Case, reading: Reading) -> list[Finding]:
    model, findings = reading.model, []
    if case.wrong and reading.weights is None and np.any(model.weights != 1):
        explains = _from_weighted_total(case, reading)
        message = (
            "OLS was given weights. It ignores them for the coefficients but uses them in R². "
            f"{case.correction(explains)}Use WLS for a weighted fit."
        )
        findings += case.error("other-model", message, explains)
    if "offset" in vars(model) and np.any(model.offset):
        explains = case.wrong_among(_LIKELIHOOD)
        message = (
            "The model was given an offset, which statsmodels ignores for the coefficients. "
            f"{case.correction(explains)}Subtract the offset from the response."
        )
        findings += case.error("other-model", message, explains)
    return findings


def _from_weighted_total(case: Case, reading: Reading) -> list[int]:
    """The wrong numbers that an unweighted fit gives when it is set against the weighted total."""
    s, weights = case.statistics, reading.model.weights
    with np.errstate(all="ignore"):
        total = np.sum(weights * (reading.y - np.average(reading.y, weights=weights)) ** 2)
        f = (total - s.residual_ss) / s.df_model / s.residual_ms
        values = {
            "r_squared": 1 - s.residual_ss / total,
            "adj_r_squared": 1 - s.residual_ms / total * (s.n - 1),
            "f_statistic": f,
            "f_p_value": tails.f_upper(f, s.df_model, s.df_residual) if f > 0 else 1.0,
        }
    claims = [
        c._replace(definition=fixed(values[c.statistic])) if c.statistic in values else c
        for c in case.claimed.claims
    ]
    checks = case.under(s, claims)
    return [place for place in case.wrong_among(FROM_TOTAL) if checks[place].status == "agrees"]


def integer_response(case: Case, reading: Reading) -> list[Finding]:
    endog = reading.model.wendog
    if endog.dtype.kind not in "iub" or reading.has_constant:
        return []
    if np.isclose(float(endog @ endog), case.statistics.total_ss, rtol=1e-9, atol=0):
        return []
    message = (
        f"`{reading.response_name}` is held as {endog.dtype}, and its sum of squares overflowed. "
        f"{case.correction()}Convert it with astype(float) before fitting."
    )
    return case.error("formula-trap", message, case.wrong_among(FROM_TOTAL))


def altered(case: Case, reading: Reading) -> list[Finding]:
    """No cause in the model fits, but the object shows that it was changed."""
    evidence = _edited_arrays(case, reading)
    return case.error("unexplained", f"{case.correction()}{evidence}", case.open) if evidence else []


def _edited_arrays(case: Case, reading: Reading) -> str | None:
    """statsmodels' stored pseudo-inverse no longer fits them."""
    inverse = vars(reading.model).get("pinv_wexog")
    if inverse is None or inverse.shape != reading.X.T.shape or case.statistics.aliased.any():
        return None
    inverse = inverse if reading.weights is None else inverse * np.sqrt(reading.weights)
    lengths = case.statistics.column_length
    drift = (inverse @ reading.X - np.eye(len(inverse))) * lengths[:, None] / lengths
    remedy = "statsmodels keeps no copy of the arrays it is given: fit again, or fit on copies."
    if not np.abs(drift).max() < 1e-6:
        edited = "predictors" if reading.weights is None else "predictors or the weights"
        return f"The {edited} were edited after the fit. {remedy}"
    if not np.allclose(inverse @ reading.y, reading.results.params, rtol=1e-7, atol=0):
        return f"The response was edited after the fit, or the coefficients were. {remedy}"
    return None


def assigned_df(case: Case, reading: Reading) -> list[Finding]:
    """statsmodels lets the df be set by hand. That explains what a new fit gets wrong only with them set."""
    results, rank = reading.results, case.statistics.rank
    implied = {"df_model": rank - results.k_constant, "df_resid": len(reading.y) - rank}
    assigned = {name: getattr(results, name) for name in implied if getattr(results, name) != implied[name]}
    if not assigned or reading.model.rank != rank:
        return []
    plain, with_df = _fitted_anew(case, reading, {}), _fitted_anew(case, reading, assigned)

    def is_due_to_df(check: Check) -> bool:
        key = check.statistic, check.term
        if key not in plain or plain[key].status != "agrees":
            return False
        return bool(np.isclose(with_df[key].claimed, check.claimed, rtol=1e-8, atol=0, equal_nan=True))

    explains = [
        place
        for place in case.open
        if is_due_to_df(case.checks[place]) or _DF.get(case.checks[place].statistic) in assigned
    ]
    facts = "".join(
        f"`{name}` was set to {value:g}, and the design gives {implied[name]}. "
        for name, value in assigned.items()
    )
    message = (
        f"{facts}{case.correction(explains)}Leave the df as statsmodels computes them. If they stand for "
        "effects that were taken out by hand, absorb those: lmcheck.lm('y ~ x | firm', data)."
    )
    return case.error("other-errors", message, explains) if explains else []


def _fitted_anew(
    case: Case, reading: Reading, df: Mapping[str, float]
) -> dict[tuple[str, str | None], Check]:
    """The checks of a new fit to the same rows, with these df set on its model."""
    weights = {} if reading.weights is None else {"weights": reading.weights}
    with quietly():
        model = type(reading.model)(reading.y, reading.X, hasconst=reading.has_constant, **weights)
        for name, value in df.items():
            setattr(model, name, value)
        results = model.fit(**fit_arguments(reading.covariance, slice(None)))
    return {(check.statistic, check.term): check for check in case.of(Reading(results).claims()).checks}
