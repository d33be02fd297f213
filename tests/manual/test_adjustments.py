"""Other programs' small-sample factors, against the sandwich written out in full."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from lmcheck.core.design import Adjustment, Covariance
from lmcheck.exact import Rows
from lmcheck.manual import Statistics

N = 60
rng = np.random.default_rng(0)
X, y = np.column_stack([np.ones(N), rng.normal(size=(N, 2))]), rng.normal(size=N)
firm, year = np.arange(N) // 6, np.arange(N) % 4
bread = np.linalg.inv(X.T @ X)
residuals = y - X @ bread @ X.T @ y


def under(kind, **fields):
    return Statistics.of(Rows(X, y), covariance=Covariance(kind, **fields))


def sandwich(groups):
    totals = np.array([residuals[groups == g] @ X[groups == g] for g in np.unique(groups)])
    return bread @ totals.T @ totals @ bread


@pytest.mark.parametrize(
    ("adjustment", "factors"),
    [
        (Adjustment(), np.array([10 / 9, 4 / 3, 40 / 39]) * 59 / 57),
        (Adjustment(clusters="fewest"), [4 / 3 * 59 / 57] * 3),
        (Adjustment(clusters="none"), [59 / 57] * 3),
        (Adjustment(0, numerator="n"), [10 / 9, 4 / 3, 40 / 39]),
        (Adjustment(12, numerator="n", clusters="none"), [60 / 48] * 3),
    ],
)
def test_two_ways_of_clustering(adjustment, factors):
    got = under("cluster", groups=(firm, year), corrected=True, adjustment=adjustment)
    want = factors[0] * sandwich(firm) + factors[1] * sandwich(year) - factors[2] * sandwich(firm * 4 + year)
    assert_allclose(got.covariance_matrix, want, rtol=1e-11)
    assert got.df_inference == 3


def test_a_stated_count_of_parameters_scales_classical_errors_and_hc1():
    classical, usual = under("classical", adjustment=Adjustment(10)), under("classical")
    assert_allclose(classical.covariance_matrix, residuals @ residuals / 50 * bread, rtol=1e-12)
    assert_allclose(classical.f_statistic, usual.f_statistic * 50 / 57, rtol=1e-14)
    assert (classical.df_inference, classical.df_residual) == (50, 57)
    hc1 = under("HC1", adjustment=Adjustment(10))
    assert_allclose(hc1.covariance_matrix, sandwich(np.arange(N)) * 60 / 50, rtol=1e-11)


def test_a_stated_df_changes_only_the_tests():
    got = under("HC1", df=7)
    assert_allclose(got.std_error, under("HC1").std_error, rtol=1e-15)
    assert_allclose(got.p_value, 2 * stats.t.sf(abs(got.t_value), 7), rtol=1e-12)
