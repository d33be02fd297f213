"""Every way of forming cross-products gives the rational ones, or a bound that holds."""

from fractions import Fraction

import numpy as np
import pytest
from support.designs import DESIGNS, WEIGHTS, plain
from support.rationals import fractions

import lmcheck
from lmcheck.errors import InputError
from lmcheck.exact import Gram, Rows, cross_products
from lmcheck.exact.fixedpoint import Fixed
from lmcheck.exact.products import indicators, rough, sliced
from lmcheck.exact.products.enclosure import Enclosure
from lmcheck.exact.products.sliced import Scales, sliced_products
from lmcheck.exact.rationals import to_float
from lmcheck.exact.solvers.direct import Direct
from lmcheck.exact.solvers.rational import Rationals


def as_fractions(matrix):
    return matrix.integers() * Fraction(2) ** matrix.last_exponent


def assert_encloses(form, X, y, weights):
    rows = Rows(X, y, weights)
    gram = cross_products(rows)
    values = fractions(np.column_stack([X, y, np.ones(len(y))]))
    values = values / [Fraction(2) ** exponent for exponent in gram.exponents.tolist()]
    w = fractions(np.ones(len(y)) if weights is None else weights) / Fraction(4) ** gram.weight_exponent
    found = form(rows, Scales(gram.exponents, gram.weight_exponent))
    errors = np.abs(as_fractions(found.centre) - values.T @ (values * w[:, None]))
    assert (errors <= fractions(np.add.outer(found.radii, found.radii))).all()
    assert found.is_exact == (not found.radii.any())
    return found


@pytest.mark.parametrize("weighting", WEIGHTS)
@pytest.mark.parametrize("design", DESIGNS)
def test_the_bounds_hold(design, weighting, monkeypatch):
    rng = np.random.default_rng(DESIGNS.index(design))
    X, y, weights = design(rng, 12, 3), rng.normal(size=12), WEIGHTS[weighting](rng, 12)
    assert assert_encloses(lambda *given: sliced_products(*given, None), X, y, weights).is_exact
    monkeypatch.setattr(sliced, "_TILE", 7)
    assert assert_encloses(rough.rough_products, X, y, weights).radii.max() < 2.0**-75
    for depth in (6, 9):
        found = assert_encloses(lambda *given, depth=depth: sliced_products(*given, depth), X, y, weights)
        assert found.radii.max() < 2.0 ** (10 - 22 * depth)
    assert assert_encloses(lambda *given: sliced_products(*given, None), X, y, weights).is_exact


@pytest.mark.parametrize("blur", [0, 2.0**-85])
def test_the_bounds_of_a_direct_solution_hold(blur):
    """From sound columns to ones that it must decline, and with products as wrong as they may be."""
    solved = 0
    for seed in range(40):
        rng = np.random.default_rng([seed, 9])
        X = plain(rng, 20, int(rng.integers(3, 7)))
        X[:, -1] = X[:, 1] + X[:, -1] * 10 ** (-seed / 5)
        gram = cross_products(Rows(X, X.sum(axis=1) + rng.normal(size=20) * 10.0 ** -(seed % 9)))
        true = gram.exactly(list(range(gram.ones)))
        signs = np.sign(rng.normal(size=gram.ones))
        centre = (true + Fixed.of(2 * blur * np.outer(signs, signs), 1)).carried()
        if found := Direct.of(Enclosure(centre, np.full(gram.ones, blur), is_exact=not blur)):
            got, want, solved = found.estimate, Rationals.of(true), solved + 1
            pairs = zip(got.numerators, want.estimate.numerators, strict=True)
            errors = [abs(to_float(ours * got.unit - theirs * want.estimate.unit)) for ours, theirs in pairs]
            assert (errors <= 2**got.log_errors).all()
            assert abs(got.residual_ss - want.estimate.residual_ss) <= got.ss_error
            variances = np.ldexp(want.variances, 2 * want.exponents)
            np.testing.assert_allclose(found.variances, variances, rtol=2.3e-16)
    assert 15 < solved < 35


def test_rough_products_of_many_blocks():
    rng = np.random.default_rng(1)
    x = 1 - rng.uniform(0, 1e-3, (4500, 1))  # the largest digits, all of one sign
    assert_encloses(rough.rough_products, x, -x[:, 0], 1 - rng.uniform(0, 1e-3, 4500))


@pytest.mark.parametrize("weighting", WEIGHTS)
@pytest.mark.parametrize("order", "CF")
def test_indicators_are_counted_to_the_same_products(weighting, order, monkeypatch):
    rng = np.random.default_rng(2)
    n = 5000
    first, second = np.eye(30)[rng.integers(0, 29, n)], 4 * np.eye(20)[rng.integers(0, 20, n)]
    X = np.array(np.column_stack([first, plain(rng, n, 3), second]), order=order)
    X[1, 3], X[::50, 31] = 0.3, 1e-9  # not an indicator after all; and values with a further slice
    rows = Rows(X, rng.normal(size=n), WEIGHTS[weighting](rng, n))
    monkeypatch.setattr(sliced, "_COUNTED_AT_ONCE", 4096)
    counted = cross_products(rows)
    assert len(indicators.Indicators.among(X, counted.exponents).columns) >= 45
    monkeypatch.setattr(indicators, "_FEWEST", 1000)
    assert (as_fractions(counted.scaled) == as_fractions(cross_products(rows).scaled)).all()


@pytest.mark.parametrize("inner", [1, 40, 2500])
@pytest.mark.parametrize("columns", [1, 6])
def test_products_of_long_numbers(inner, columns):
    rng = np.random.default_rng(3)
    left, right = (Fixed.of(rng.normal(size=shape) ** 9, 6) for shape in [(2, inner), (inner, columns)])
    exact = left.integers() @ right.integers() * Fraction(2) ** (left.last_exponent + right.last_exponent)
    assert (as_fractions(left @ right) == exact).all()
    for within in (-60, -20, 5):
        assert 0 < np.abs(as_fractions(left.times(right, within=within)) - exact).max() <= 2.0**within


def test_one_tiny_cell_does_not_deepen_all_the_products():
    rng = np.random.default_rng(4)
    X = plain(rng, 200, 40)
    X[7, 5] = 1e-300
    for y in (rng.normal(size=200), np.full(200, 0.1), X[:, 2]):
        statistics = lmcheck.recompute(X, y)
        assert (statistics.sigma == 0) == (y[0] in (0.1, X[0, 2]))
        assert len(statistics.solution.gram.known.centre.digits) < 16


def test_rows_that_were_edited_are_not_mixed_with_the_first_products():
    X = plain(np.random.default_rng(5), 50, 3)
    X[0, 1] = 1e-200
    gram = Gram.of(Rows(X, X[:, 2].copy()))
    X[1, 1] /= 2
    with pytest.raises(InputError, match="edited"):
        gram.tighten()
