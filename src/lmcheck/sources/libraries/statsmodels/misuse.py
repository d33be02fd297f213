"""Causes that lie in how statsmodels was called, or in what happened to its object afterwards."""

from dataclasses import replace

import numpy as np

from lmcheck.claims.claim import F_TEST, FROM_COVARIANCE, FROM_RESIDUALS, TERM_TESTS
from lmcheck.claims.claimed import Case
from lmcheck.claims.refit import fixed
from lmcheck.core.findings import Finding
from lmcheck.core.text import rows_named
from lmcheck.manual import tails
from lmcheck.sources.libraries.statsmodels.results import Reading

FROM_TOTAL = F_TEST | {"r_squared", "adj_r_squared"}
_LIKELIHOOD = ("log_likelihood", "aic", "bic")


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
    evidence = _assigned_df(case, reading) or _edited_arrays(case, reading)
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
        return f"The predictors were edited after the fit. {remedy}"
    if not np.allclose(inverse @ reading.y, reading.results.params, rtol=1e-7, atol=0):
        return f"The response was edited after the fit, or the coefficients were. {remedy}"
    return None


def _assigned_df(case: Case, reading: Reading) -> str | None:
    """statsmodels lets the df be set by hand, and then uses them in every test."""
    results, rank = reading.results, case.statistics.rank
    implied = {"df_model": rank - results.k_constant, "df_resid": len(reading.y) - rank}
    for name, value in implied.items():
        if reading.model.rank == rank and getattr(results, name) != value:
            return (
                f"`{name}` was set to {getattr(results, name):g}, and the design gives {value}. Leave it as "
                "statsmodels computes it; if it stands for absorbed effects, put them in the model."
            )
    return None
