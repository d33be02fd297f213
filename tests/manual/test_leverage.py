"""Rows of leverage near 1, against rationals."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.rationals import exact_fit, exact_scores, fractions, root

import lmcheck
from lmcheck.core.design import Covariance
from lmcheck.exact import Rows, high_leverage
from lmcheck.manual import Statistics

N = 16
row = np.arange(N)


def sample(kind, size):
    rng = np.random.default_rng(3)
    X, weights = np.column_stack([np.ones(N), rng.normal(size=(N, 2))]), None
    y = X.sum(axis=1) + rng.normal(size=N)
    if kind == "a missing code":
        X[5, 1] = size - 1
    if kind == "two codes":
        X[5, 1] = X[9, 2] = size - 1
    if kind == "a code and collinear columns":
        X[:, 2] = 1 + 1e-6 * X[:, 2]
        X[5, 1] = size - 1
    if kind == "two codes and collinear columns":
        X[:, 2] = X[:, 1] + 1e-7 * X[:, 2]
        X[5, 1:], X[9, 0] = size - 1, size**0.5
    if kind == "a weight":
        weights = np.where(row == 5, size**2, 1 + row % 3)
    if kind == "a weight at the origin":
        X[5, 1:], weights = 0, np.where(row == 5, size**2, 1.0)
    if kind == "nearly a dummy":
        X[:, 2] = np.where(row == 5, 1, X[:, 2] / size)
    return X, y, weights


KINDS = [
    *("a missing code", "two codes", "a code and collinear columns", "two codes and collinear columns"),
    *("a weight", "a weight at the origin", "nearly a dummy"),
]


@pytest.mark.parametrize("size", [10.0, 1e3, 1e8, 1e15])
@pytest.mark.parametrize("kind", KINDS)
def test_what_rests_on_leverage_keeps_twelve_digits(kind, size):
    data = sample(kind, size)
    got, want = Statistics.of(Rows(*data), tol=0), exact_fit(*data)
    left = want.complements()
    squares = want.w * want.residuals**2 / left / (want.rss / want.df)
    assert_allclose(got.leverage_complement, left.astype(float), rtol=1e-12)
    assert_allclose(got.residuals, want.residuals.astype(float), rtol=1e-12)
    assert_allclose(abs(got.standardised_residuals), list(map(root, squares)), rtol=1e-12)
    assert_allclose(got.cooks_distance, (squares * (1 - left) / left / 3).astype(float), rtol=1e-12)
    for name in ("HC0", "HC2", "HC3", "cluster"):
        robust = got.under(covariance=Covariance(name, groups=(row // 2,)))
        scores = exact_scores(want, name.replace("cluster", "HC0"))
        scores = scores[::2] + scores[1::2] if name == "cluster" else scores
        assert_allclose(robust.std_error, np.linalg.norm(scores.astype(float), axis=0), rtol=1e-12)
        at_rows = np.linalg.norm((scores @ want.X.T).astype(float), axis=0)
        assert_allclose(robust.mean_std_error(data[0]), at_rows, rtol=1e-12)
        if "two codes" not in kind:  # which leave the slopes' covariance singular but for rounding
            (a, b), (_, c) = (slopes := fractions(scores[:, 1:].astype(float))).T @ slopes
            u, v = want.estimate[1:]
            wald = (c * u * u - 2 * b * u * v + a * v * v) / (a * c - b * b)
            assert_allclose(robust.wald_statistic, float(wald), rtol=1e-11)


@pytest.mark.parametrize("weights", [None, 1.1**row])
def test_leverage_is_one_only_where_it_is_exactly_one(weights):
    X, y, _ = sample("a missing code", 1e30)
    pair = (row == 1) | (row == 2)
    # Row 0 is the reference level by itself, and two rows share a line of their own.
    X = np.column_stack([X, row > 2, pair * 0.1, pair * X[:, 2], (row == 3) * np.pi])
    got = Statistics.of(Rows(X, y, weights), covariance=Covariance("HC3"))
    assert_array_equal(got.leverage_complement == 0, row < 4)
    assert_array_equal(got.residuals == 0, row < 4)
    assert_array_equal(np.isnan(got.cooks_distance), row < 4)
    assert np.isnan(got.std_error).all()
    assert_allclose(got.leverage_complement, exact_fit(X, y, weights).complements().astype(float), rtol=1e-12)


def test_leverage_1_survives_the_rounding_of_polynomial_contrasts():
    """The last level has two rows for its intercept and slope, so R gives them no standardised residual."""
    x = np.sin(np.arange(1, 23)) + 2
    data = {"k": [1] * 7 + [2] * 7 + [3] * 6 + [4] * 2, "x": x, "y": np.cos(3 * x)}
    statistics = lmcheck.lm("y ~ ordered(k) * x", data).statistics
    assert np.flatnonzero(statistics.leverage_complement == 0).tolist() == [20, 21]
    assert np.flatnonzero(np.isnan(statistics.standardised_residuals)).tolist() == [20, 21]


@pytest.mark.parametrize("light", [1e-120, 1e-280])
def test_rows_that_outweigh_the_rest_by_far_need_no_rationals(light, monkeypatch):
    """On hundreds of columns those would take minutes."""
    monkeypatch.setattr(high_leverage, "_FEW_COLUMNS", 0)
    monkeypatch.setattr(high_leverage, "_exact_forms", lambda *_: pytest.fail("They went to FLINT."))
    rng = np.random.default_rng(4)
    data = rng.normal(size=(N, 5)), rng.normal(size=N), np.where(row < 3, 1.0, light)
    data[0][:, 4], data[0][row != 1, 0] = data[0][:, 1], 0.0  # so row 1 has a leverage of exactly 1
    got, want = Statistics.of(Rows(*data)), exact_fit(*data, tol=1e-7)
    assert got.rank == 3
    assert_allclose(got.leverage_complement, want.complements().astype(float), rtol=1e-12)
    assert_allclose(got.residuals, want.residuals.astype(float), rtol=1e-12)
