"""No false alarms, and no corruption missed."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support.reference import dataset

import lmcheck
from lmcheck.errors import InputError

COVARIANCES = ["nonrobust", "HC0", "HC1", "HC2", "HC3", "cluster", "two-way", "HAC", "fixed scale", "normal"]


def sound_fit(seed):
    rng = np.random.default_rng(seed)
    kind = COVARIANCES[seed % len(COVARIANCES)]
    n = int(rng.integers(600, 900) if kind == "two-way" else rng.integers(30, 300))
    p = int(rng.integers(1, 4 if kind == "two-way" else 7))
    X = (rng.standard_t(8, (n, p)) + rng.normal(0, 3, p)) * 10 ** rng.uniform(-1, 1.5, p)
    if rng.random() < 0.3:
        X[:, 0] = rng.permutation(n) % 2
    signal = X / X.std(axis=0) @ rng.normal(size=p) * rng.choice([0, 0.1, 1, 30])
    y = (signal + rng.normal(size=n) + rng.normal(0, 20)) * 10 ** rng.uniform(-8, 8)
    if rng.random() < 0.85:
        X = sm.add_constant(X, prepend=rng.random() < 0.7)
    model = sm.OLS(y, X) if rng.random() < 0.6 else sm.WLS(y, X, rng.uniform(0.2, 5, n))
    correction = {"use_correction": bool(rng.integers(2))}
    arguments = {
        "nonrobust": {"method": str(rng.choice(["pinv", "qr"]))},
        "normal": {"use_t": False},
        "cluster": {
            "cov_kwds": {"groups": rng.permutation(n) % 15, "df_correction": seed % 3 > 0} | correction
        },
        "two-way": {"cov_type": "cluster", "cov_kwds": {"groups": rng.integers(0, 80, (n, 2))} | correction},
        "HAC": {"cov_kwds": {"maxlags": [None, 0, 1, 7][rng.integers(4)]} | correction},
        "fixed scale": {"cov_kwds": {"scale": float(y.var())}},
    }.get(kind, {})
    if kind not in ("nonrobust", "normal"):
        arguments = {"cov_type": kind, "use_t": bool(rng.integers(2))} | arguments
    return model.fit(**arguments)


@pytest.mark.parametrize("batch", range(10))
def test_a_thousand_sound_fits_raise_no_error(batch):
    for seed in range(100 * batch, 100 * batch + 100):
        audit = lmcheck.audit(sound_fit(seed))
        assert audit.ok, f"seed {seed}: {audit}"


@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3"])
@pytest.mark.parametrize(
    ("attribute", "statistic"),
    {
        "params": "estimate",
        "bse": "std_error",
        "tvalues": "t_value",
        "pvalues": "p_value",
        "nobs": "n",
        "df_model": "df_model",
        "df_resid": "df_residual",
        "ssr": "residual_ss",
        "rsquared": "r_squared",
        "rsquared_adj": "adj_r_squared",
        "fvalue": "f_statistic",
        "f_pvalue": "f_p_value",
        "llf": "log_likelihood",
        "aic": "aic",
        "bic": "bic",
        "condition_number": "condition_number",
        "jb": "jarque_bera",
        "jbpv": "jarque_bera_p_value",
        "skew": "skew",
        "kurtosis": "kurtosis",
        "omni": "omnibus",
        "omnipv": "omnibus_p_value",
    }.items(),
)
def test_each_check_can_fail(attribute, statistic, cov_type):
    inner = smf.ols("y ~ X1 + X2 + X3", dataset("my_df")).fit(cov_type=cov_type)._results
    inner.summary()
    store = next(store for store in (inner.diagn, inner._cache, vars(inner)) if attribute in store)
    store[attribute] = store[attribute] * 1.001
    audit = lmcheck.audit(inner)
    assert statistic in {check.statistic for check in audit.checks if check.status == "disagrees"}
    was_set = {"other-errors"} if attribute in ("df_model", "df_resid") else set()
    assert audit.errors
    assert {error.code for error in audit.errors} - was_set <= {"unexplained"}
    assert lmcheck.audit(inner, rtol=0.01).ok == (attribute not in ("nobs", "df_model", "df_resid"))


def test_tiny_p_values_are_told_apart():
    inner = smf.ols("y ~ X1 + X2 + X3 + X4", dataset("my_df")).fit()._results
    inner.pvalues[1] = 1e-30
    (check,) = [check for check in lmcheck.audit(inner).checks if check.status == "disagrees"]
    assert (check.statistic, check.term, check.digits) == ("p_value", "X1", 0)
    assert check.recomputed == pytest.approx(1.008681e-32, rel=1e-6, abs=0)


def test_a_coefficient_of_zero_is_judged_by_its_standard_error():
    frame = pd.DataFrame({"x": [-1, 1] * 6, "y": np.repeat([0.1, 0.7, 0.3, 1.9, 0.2, 1.1], 2)})
    assert lmcheck.audit(smf.ols("y ~ x", frame).fit()).ok


def test_residuals_with_no_skew_at_all():
    results = sm.OLS(np.array([-3.0, -2, -1, 1, 2, 3, -0.5, 0.5] * 2), np.ones(16)).fit()
    results._results._cache["wresid"] = results.model.endog
    audit = lmcheck.audit(results)
    assert audit.ok, str(audit)


@pytest.mark.parametrize("rtol", [-1, 1, "1e-6", float("nan")])
def test_a_tolerance_that_makes_no_sense(rtol):
    with pytest.raises(InputError, match="rtol"):
        lmcheck.audit(sound_fit(0), rtol=rtol)
