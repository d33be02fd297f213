"""The plain fit that an audit compares a conditioned one with."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import lmcheck
from lmcheck.fitting.results.stable import fit_plainly, was_conditioned

YEARS = np.arange(1980.0, 2020)
DATA = pd.DataFrame({"year": YEARS, "t": YEARS - 2000, "y": np.sin(YEARS)})


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
@pytest.mark.parametrize(("formula", "hard"), [("y ~ t", False), ("y ~ year + I(year^2) + I(year^3)", True)])
def test_a_plain_fit_is_statsmodels_own(formula, hard):
    fit = lmcheck.lm(formula, DATA, cov_type="HC1")
    plain = fit_plainly(fit.design, fit.statistics.estimable, fit.statistics.covariance)
    want = sm.OLS(plain.model.endog, plain.model.exog).fit(cov_type="HC1")
    for name in ("params", "bse", "df_resid", "rsquared", "condition_number"):
        assert_allclose(getattr(plain, name), getattr(want, name), rtol=1e-13, err_msg=name)
    assert was_conditioned(fit.results) == hard
    assert not was_conditioned(plain)
