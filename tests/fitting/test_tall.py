"""lm's statsmodels results on tall data, which are solved on a QR triangle."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import lmcheck

ROWS = 17_000


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3"])
def test_tall_results_are_those_of_a_plain_fit(weights, cov_type):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(ROWS, 3)), columns=["x", "z", "y"]).assign(w=rng.uniform(1, 2, ROWS))
    plain = smf.wls("y ~ x + z", data, weights=data.w if weights else 1.0).fit(cov_type=cov_type, use_t=True)
    ours = lmcheck.lm("y ~ x + z", data, weights=weights, cov_type=cov_type).results
    for name in ("params", "bse", "pvalues", "fvalue", "llf", "df_resid", "condition_number", "HC1_se"):
        assert_allclose(getattr(ours, name), getattr(plain, name), rtol=1e-9, err_msg=name)
    hard = lmcheck.lm("y ~ I(x + 1e5) + I(z * 1e14)", data, weights=weights, cov_type=cov_type)
    assert lmcheck.audit(hard).ok
