"""recompute against rational arithmetic, to a relative 1e-15 with no absolute tolerance."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.designs import (
    DESIGNS,
    WEIGHTS,
    assert_exact,
    dummies,
    nearly_collinear,
    odd_units,
    plain,
    polynomial,
    wide_ranging,
)
from support.rationals import exact_fit, root
from threadpoolctl import threadpool_info, threadpool_limits

import lmcheck
from lmcheck.exact import Rows, cross_products
from lmcheck.manual import Statistics


@pytest.mark.parametrize("weighting", WEIGHTS)
@pytest.mark.parametrize("design", DESIGNS)
def test_fifteen_digits(design, weighting):
    for seed in range(6):
        rng = np.random.default_rng([seed, DESIGNS.index(design)])
        n = int(rng.integers(25, 50))
        X = design(rng, n, int(rng.integers(2, 7)))
        signal = X / np.maximum(np.abs(X).max(axis=0), 1e-300) @ rng.normal(size=X.shape[1])
        y = (signal + rng.normal(size=n) * 10.0 ** -rng.integers(0, 17)) * 10.0 ** rng.integers(-9, 9)
        weights = WEIGHTS[weighting](rng, n)
        got, want = assert_exact(X, y, weights, tol=rng.choice([1e-7, 1e-13]))
        if weighting != "wide":
            assert_allclose(got.residuals, want.residuals.astype(float), rtol=1e-15, atol=1e-15 * got.sigma)
            leverage = ((want.X @ want.inverse) * want.X).sum(axis=1) * want.w
            assert_allclose(got.leverage, leverage.astype(float), rtol=0, atol=1e-11)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("order", "CF")
def test_many_blocks_with_a_few_tiny_values(weighted, order):
    rng = np.random.default_rng(1)
    X = np.array(plain(rng, 5000, 4), order=order)
    X[::97, 1] *= 1e-20
    assert_exact(X, rng.normal(size=5000), rng.uniform(0, 2, 5000) if weighted else None)


def test_the_largest_digits_do_not_overflow():
    n = 2048 * 1200
    x = np.full(n, 1 - 2.0**-53)
    assert cross_products(Rows(x[:, None], -x)).entry(0, 1) * 2**106 == -n * (2**53 - 1) ** 2


def test_a_wide_design_multiplies_in_pieces():
    rng = np.random.default_rng(2)
    groups = np.repeat(np.arange(1100), 2)
    y = rng.normal(size=len(groups))
    got = lmcheck.recompute(np.eye(1100)[groups], y)
    assert_allclose(got.estimate, (y[::2] + y[1::2]) / 2, rtol=1e-15, atol=0)


def test_an_exact_fit_gives_exact_zeros():
    x, z = np.arange(20.0), np.arange(20.0) ** 2 % 7
    got = lmcheck.recompute(np.column_stack([np.ones(20), 3 * x, z]), 2 + x)
    assert_array_equal(got.estimate, [2, 1 / 3, 0])
    assert got.sigma == got.residual_ss == 0
    assert not got.residuals.any()
    assert not got.std_error.any()
    assert got.r_squared == 1


def test_a_predictor_that_explains_nothing_explains_exactly_nothing():
    x = np.array([-1.0, 1, -1, 1, -1, 1])
    got = lmcheck.recompute(np.column_stack([np.ones(6), x]), [0.1, 0.1, 0.7, 0.7, 0.3, 0.3])
    assert got.estimate[1] == got.model_ss == got.r_squared == got.f_statistic == 0
    assert got.sequential([[1]])[0].sum_of_squares == 0


@pytest.mark.parametrize("scale", [2.0**-900, 2.0**900])
def test_squares_may_leave_the_range_of_doubles(scale):
    rng = np.random.default_rng(3)
    X, y = plain(rng, 30, 3), rng.normal(size=30)
    _, want = assert_exact(X, y)
    got = lmcheck.recompute(X * scale, y * scale)
    assert_allclose(got.sigma / scale, root(want.rss / want.df), rtol=1e-15)
    assert_allclose(got.estimate, want.estimate.astype(float), rtol=1e-15)
    assert_allclose(got.kurtosis, lmcheck.recompute(X, y).kurtosis, rtol=1e-12)


def test_cross_products_add_up_whatever_the_partition():
    rng = np.random.default_rng(4)
    X = wide_ranging(rng, 60, 4)
    X[:20, 2] = 0
    y, weights = rng.normal(size=60), 10.0 ** rng.uniform(-5, 5, 60)
    whole, _ = assert_exact(X, y, weights)
    for cuts in ([20], [0, 1, 7, 40], range(1, 60)):
        parts = [cross_products(Rows(X[i], y[i], weights[i])) for i in np.split(np.arange(60), cuts)]
        added = Statistics.of(sum(parts[1:], parts[0]), tol=1e-13)
        assert_array_equal(added.estimate, whole.estimate)
        assert_array_equal(added.std_error, whole.std_error)


def test_tol_zero_drops_only_what_is_exactly_dependent():
    x = np.arange(10.0)
    X = np.column_stack([np.ones(10), x, 2 * x + 1, 0.1 * x])
    got, _ = assert_exact(X, np.sin(x), tol=0)
    assert got.aliased.tolist() == [False, False, True, False]


@pytest.mark.parametrize("design", [plain, polynomial, nearly_collinear, odd_units, wide_ranging, dummies])
@pytest.mark.parametrize("level", [0, 1e9])
def test_sequential_sums_of_squares(design, level):
    rng = np.random.default_rng(5)
    X, y, weights = design(rng, 30, 5)[:, :5], rng.normal(size=30) + level, rng.uniform(1, 2, 30)
    rss = [exact_fit(X[:, :k], y, weights).rss for k in (1, 2, 4, 5)]
    tests = lmcheck.recompute(X, y, weights, tol=0).sequential([[1], [2, 3], [4]])
    assert_allclose([test.sum_of_squares for test in tests], (-np.diff(rss)).astype(float), rtol=1e-15)


def test_threads_change_nothing():
    rng = np.random.default_rng(7)
    X, y = plain(rng, 400_001, 10), rng.normal(size=400_001)
    with threadpool_limits(1):
        alone = lmcheck.recompute(X, y)
    with threadpool_limits(3):
        before = threadpool_info()
        shared = lmcheck.recompute(X, y)
        assert threadpool_info() == before
    for name in ("estimate", "std_error", "residuals"):
        assert_array_equal(getattr(shared, name), getattr(alone, name))


def test_predictions_far_from_the_data_leave_the_near_ones_exact():
    rng = np.random.default_rng(6)
    X, y = polynomial(rng, 30, 4), rng.normal(size=30)
    got, want = assert_exact(X, y)
    new = np.vstack([X[:2], 1e15 ** np.arange(4), X[:1] * 1e-40])
    exact = np.vectorize(type(want.rss), otypes=[object])(new)
    assert_allclose(got.predict(new), (exact @ want.estimate).astype(float), rtol=1e-15)
    variances = ((exact @ want.inverse) * exact).sum(axis=1) * want.rss / want.df
    assert_allclose(got.mean_std_error(new), [root(v) for v in variances], rtol=1e-11)
