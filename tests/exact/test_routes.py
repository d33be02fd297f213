"""The routes of large designs, forced on small ones so that rationals can check them."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.designs import DESIGNS, WEIGHTS, assert_exact, plain, polynomial
from support.rationals import exact_fit, root

import lmcheck
from lmcheck.exact import Rows, dependencies, gram
from lmcheck.exact.solvers import choice, cholesky, preconditioner, rank, refinement
from lmcheck.manual import Statistics, residuals
from lmcheck.manual.dependencies import with_determined_columns


def of_own_rows(X, y, weights=None, tol=1e-7, **keywords):
    """As ``lm`` does. Rows that are only lent never have rough products."""
    return Statistics.of(Rows(X, y, weights), tol=tol, **keywords)


@pytest.fixture(autouse=True, params=["narrow", "wide"])
def as_if_large(monkeypatch, request):
    monkeypatch.setattr(choice, "_NARROW", 64 if request.param == "narrow" else 0)
    monkeypatch.setattr(refinement, "_WIDE", 0 if request.param == "wide" else 1000)
    monkeypatch.setattr(gram, "_rough_products_pay", lambda *_: True)
    monkeypatch.setattr(lmcheck, "recompute", of_own_rows)
    monkeypatch.setattr(cholesky, "_PANEL", 3)
    monkeypatch.setattr(preconditioner, "_PANEL", 2)


@pytest.fixture
def without_flint(monkeypatch):
    for module, name in [
        (rank, "_kept_by_flint"),
        (refinement, "solve_exactly"),
    ]:
        monkeypatch.setattr(module, name, lambda *_: pytest.fail("The whole system went to FLINT."))


@pytest.mark.parametrize("weighting", WEIGHTS)
@pytest.mark.parametrize("design", DESIGNS)
def test_fifteen_digits_from_rough_products(design, weighting):
    for seed in range(2):
        rng = np.random.default_rng([seed, DESIGNS.index(design), 1])
        X, weights = design(rng, 24, int(rng.integers(2, 6))), WEIGHTS[weighting](rng, 24)
        signal = X / np.maximum(np.abs(X).max(axis=0), 1e-300) @ rng.normal(size=X.shape[1])
        y = signal + rng.normal(size=24) * 10.0 ** -rng.integers(0, 17)
        got, want = assert_exact(X, y, weights, tol=rng.choice([1e-7, 1e-13]))
        assert_allclose(got.residuals, want.residuals.astype(float), rtol=1e-15, atol=1e-15 * typical(want))
        spread = [(want.w * (x - (want.w * x).sum() / want.w.sum()) ** 2).sum() for x in want.X.T]
        assert_allclose(np.sqrt(got.column_ss[want.kept]), [root(value) for value in spread], rtol=1e-15)


def typical(fit):
    return root(fit.rss / fit.w.sum())


@pytest.mark.usefixtures("without_flint")
@pytest.mark.parametrize("tol", [1e-3, 1e-7, 1e-12, 1e-20])
def test_graded_singular_values(tol):
    rng = np.random.default_rng(1)
    rotation = np.linalg.qr(rng.normal(size=(11, 11)))[0]
    X = np.column_stack([np.ones(20), rng.normal(size=(20, 11)) * np.logspace(0, -20, 11) @ rotation])
    assert_exact(X, rng.normal(size=20), tol=tol)


@pytest.mark.usefixtures("without_flint")
def test_small_pivots_that_compound():
    """Each column keeps 1e-5 of its length, and the condition number is near 1e40."""
    X = np.vstack([np.eye(9) * 1e-5 + np.eye(9, k=1), np.zeros((3, 9))])
    got, _ = assert_exact(np.column_stack([X, np.ones(12)]), np.sin(np.arange(12.0)), tol=1e-7)
    assert got.rank == 10


def test_overlapping_bumps_need_no_second_reading_of_the_rows(monkeypatch):
    """The factor's inverse must not blow up in doubles, or it asks for digits that nothing needs."""
    monkeypatch.undo()
    rng = np.random.default_rng(9)
    X = np.exp(-(((rng.uniform(0, 120, (500, 1)) - np.arange(120)) / 3.5) ** 2) / 2)
    got = lmcheck.recompute(X, rng.normal(size=500))
    assert got.solution.gram.depth <= 11


@pytest.mark.parametrize(("nudge", "aliased"), [(0, False), (-1, True), (1, False)])
def test_a_column_at_the_very_limit(nudge, aliased):
    """Of its length of 2, the first column leaves 1 and a nudge. A tie stays, as in R."""
    X = np.array([[1, 1], [1, 1], [1, 1], [0, 1 + nudge * 2.0**-52]])
    assert lmcheck.recompute(X, np.arange(4.0), tol=0.5).aliased.tolist() == [False, aliased]


@pytest.mark.usefixtures("without_flint")
def test_a_response_that_is_exact_but_for_its_rounding():
    X = plain(np.random.default_rng(2), 30, 8)
    assert_exact(X, X @ [1.1, 0, 0, -3, 0, 0.7, 0, 0])


@pytest.mark.usefixtures("without_flint")
def test_simple_fractions_are_recognised():
    X = np.column_stack([np.ones(30), np.random.default_rng(3).integers(-9, 9, (30, 4))])
    got = lmcheck.recompute(X * [1, 3, 7, 1, 11], X @ [2, 1, -1, 0, 5])
    assert_array_equal(got.estimate, [2, 1 / 3, -1 / 7, 0, 5 / 11])
    assert got.sigma == 0


@pytest.mark.usefixtures("without_flint")
def test_a_zero_among_fractions_that_are_not_simple():
    rng = np.random.default_rng(4)
    X, y = np.repeat(plain(rng, 20, 12), 2, axis=0), np.repeat(rng.normal(size=20), 2)
    got, _ = assert_exact(np.column_stack([X, np.tile([-1, 1], 20)]), y)
    assert got.estimate[-1] == got.compare(got.without([12]), got).sum_of_squares == 0


def test_a_residual_far_below_any_coefficient_is_not_taken_for_zero():
    x = np.arange(6.0)
    got, _ = assert_exact(np.column_stack([np.ones(6), x]), np.where(x, x, 1e-140))
    assert got.sigma > 0


@pytest.mark.usefixtures("without_flint")
def test_more_columns_than_rows():
    rng = np.random.default_rng(5)
    X, y = plain(rng, 7, 16), rng.normal(size=7)
    got = with_determined_columns(lmcheck.recompute(X, y))
    assert_allclose(got.estimate[:7], exact_fit(X, y).estimate.astype(float), rtol=1e-15)
    assert got.aliased[7:].all()
    assert got.residual_ss == 0


@pytest.mark.parametrize("design", [plain, polynomial])
@pytest.mark.parametrize("seed", range(4))
def test_dependencies_are_regressions_on_the_kept_columns_before(design, seed, monkeypatch):
    if seed == 3:  # corrections that do not settle must still end in the right answer
        monkeypatch.setattr(dependencies, "_MOST_STEPS", 0)
    rng = np.random.default_rng([6, seed])
    A, B = design(rng, 25, 3), rng.normal(size=(25, 3))
    near = B[:, 0] - 2 * A[:, 1] / A[:, 1].max() + 1e-10 * rng.normal(size=25)
    X = np.column_stack([A, 2 * A[:, 1], B[:, :2], np.zeros(25), 0.1 * B[:, 1] + 0.3, near, B[:, 2]])
    got = lmcheck.recompute(X, rng.normal(size=25), tol=1e-9)
    assert got.aliased.nonzero()[0].tolist() == [3, 6, 7, 8]
    assert got.dependency(3).coefficients == {1: pytest.approx(2, rel=1e-14)}
    assert got.dependency(6) == ({}, 0, True)
    assert got.dependency(7).within_rounding
    assert {5, 0} <= set(got.dependency(7).coefficients)
    want, found = exact_fit(X[:, [0, 1, 2, 4, 5]], near), got.dependency(8)
    assert not found.within_rounding
    assert found.remainder == pytest.approx(root(want.rss / want.uncentred_ss), rel=1e-6)
    assert Fraction(found.coefficients[4]) / want.estimate[3] == pytest.approx(1, abs=1e-14)
    assert with_determined_columns(got).aliased.nonzero()[0].tolist() == [3, 6, 7]


@pytest.mark.parametrize("weighting", ["none", "real", "counts"])
@pytest.mark.parametrize("ties", [False, True])
def test_quartiles_from_the_few_rows_that_are_near_them(weighting, ties, monkeypatch):
    """With ties, many residuals differ by less than doubles can tell."""
    monkeypatch.setattr(residuals, "_MANY_ROWS", 0)
    rng = np.random.default_rng(7)
    X, y, weights = plain(rng, 62, 3), rng.normal(size=62), WEIGHTS[weighting](rng, 62)
    if ties:
        X, y = np.repeat(X[:31], 2, axis=0), np.repeat(X[:31] @ [9, 100, -70], 2) + np.tile([-0.1, 0.1], 31)
        weights = None if weights is None else np.repeat(np.ceil(weights[:31]), 2)
    got, want = assert_exact(X, y, weights)
    ordered = np.sort(want.residuals.astype(float) * np.sqrt(want.w.astype(float)))
    assert_allclose(got.quartile_below, ordered[[0, 15, 30, 45, 61]], rtol=1e-15, atol=0)
    assert_allclose(got.quartile_above, ordered[[0, 16, 31, 46, 61]], rtol=1e-15, atol=0)


@pytest.mark.usefixtures("without_flint")
@pytest.mark.parametrize("nudge", [0, 1])
def test_copies_of_as_many_rows_as_columns(nudge):
    rng = np.random.default_rng(8)
    X, y = np.repeat(plain(rng, 24, 24), 2, axis=0), np.repeat(rng.normal(size=24), 2)
    y[0] += nudge * np.spacing(y[0])
    assert (lmcheck.recompute(X, y).sigma == 0) == (not nudge)
