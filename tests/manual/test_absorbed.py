"""Absorbed factors against the same model with dummies, in rationals."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.rationals import exact_fit, exact_scores, root

from lmcheck.core.design import CLASSICAL, FIXEST, Adjustment, Covariance
from lmcheck.errors import InputError
from lmcheck.exact import Rows, gram
from lmcheck.exact.effects import schur
from lmcheck.manual import CATALOGUE, Statistics, residuals

N = 42
row = np.arange(N)
FIRM, YEAR = row // 6, row % 4
FACTORS = {
    "one": [FIRM],
    "two": [YEAR, FIRM],
    "nested": [FIRM // 2, FIRM, YEAR],
    "disconnected": [FIRM, YEAR // 2 + 2 * (FIRM > 3)],
    "age, period and cohort": [FIRM % 3, YEAR, FIRM % 3 + YEAR],
    "a chain": [FIRM, (row + 5) // 6],
    "gaps and singletons": [np.where(row < 2, 20 + row, 2 * FIRM), YEAR],
}


@pytest.fixture(autouse=True, params=["small", "as if large"])
def route(monkeypatch, request):
    if request.param == "as if large":
        monkeypatch.setattr(schur, "_FEW_LEVELS", 0)
        monkeypatch.setattr(gram, "_rough_products_pay", lambda *_: True)
        monkeypatch.setattr(residuals, "_MANY_ROWS", 0)


def columns(kind):
    rng = np.random.default_rng(1)
    X, effect, noise = rng.normal(size=(N, 2)), rng.normal(size=N)[FIRM], rng.normal(size=N)
    if kind == "large effects":
        X, effect = X + 1e6 * effect[:, None], effect * 1e11
    if kind == "collinear":
        X[:, 1] = X[:, 0] + effect + 1e-6 * X[:, 1]
    if kind == "a missing code":
        X[7, 0] = 99_999_999
        return X, X[:, 1] + effect + noise
    return X, X @ [2, -1] + effect + noise * (1e-13 if kind == "nearly exact" else 1)


WEIGHTS = {
    "equal": None,
    "uneven": np.where(row == 9, 0.0, (1 + row * 7 % 11) / 4),
    "dominant": np.where(row == 14, 1e9, 1.0),
}


def absorbing(X, y, weights, factors, covariance=CLASSICAL, **options):
    return Statistics.of(Rows(X, y, weights, absorbed=tuple(factors)), covariance=covariance, **options)


def with_dummies(X, y, weights, factors):
    dummies = [codes[:, None] == np.unique(codes) for codes in factors]
    return exact_fit(np.column_stack([*dummies, X]).astype(float), y, weights)


CASES = [
    *((factors, "plain", weights) for factors in FACTORS for weights in ("equal", "uneven")),
    *((factors, "plain", "dominant") for factors in ("one", "two")),
    *(
        (factors, kind, "equal")
        for factors in ("one", "two")
        for kind in ("large effects", "collinear", "nearly exact", "a missing code")
    ),
]


@pytest.mark.parametrize(("factors", "kind", "weights"), CASES)
def test_every_digit_is_that_of_the_model_with_dummies(factors, kind, weights):
    data = *columns(kind), WEIGHTS[weights], FACTORS[factors]
    got, want = absorbing(*data), with_dummies(*data)
    assert (got.n, got.rank, got.df_residual, got.df_model) == (want.n, len(want.kept), want.df, 2)
    assert_allclose(got.estimate, want.estimate[-2:].astype(float), rtol=1e-15)
    assert_allclose(
        got.std_error, [root(want.inverse[j, j] * want.rss / want.df) for j in (-2, -1)], rtol=1e-15
    )
    effects_alone = with_dummies(data[0][:, :0], *data[1:]).rss
    assert_allclose(got.r_squared, float(1 - want.rss / want.centred_ss), rtol=1e-15)
    assert_allclose(got.within_r_squared, float(1 - want.rss / effects_alone), rtol=1e-15)
    assert_allclose(got.f_statistic, float((effects_alone - want.rss) / 2 / want.rss * want.df), rtol=1e-15)
    used = want.w > 0
    assert_allclose(got.residuals[used], want.residuals[used].astype(float), rtol=1e-12)
    assert_allclose(
        got.residuals[used], want.residuals[used].astype(float), rtol=1e-15, atol=1e-15 * got.sigma
    )
    ordered = np.sort(want.residuals.astype(float) * np.sqrt(want.w.astype(float)))
    assert_allclose(got.quartile_below, ordered[[0, 10, 20, 30, 41]], rtol=1e-15, atol=1e-15 * got.sigma)
    assert_allclose(got.leverage_complement, want.complements().astype(float), rtol=1e-12)
    for name in ("HC0", "HC2", "HC3") if want.complements().all() else ("HC0",):
        errors = np.linalg.norm(exact_scores(want, name)[:, -2:].astype(float), axis=0)
        assert_allclose(got.under(covariance=Covariance(name)).std_error, errors, rtol=1e-12)


@pytest.mark.parametrize("factors", ["one", "two"])
@pytest.mark.parametrize("tol", [0, 1e-7])
def test_what_the_effects_absorb_is_aliased(factors, tol):
    X, y = columns("plain")
    X = np.column_stack([np.sqrt(FIRM), X[:, 0].round(2) * 100 // 1, np.zeros(N), X[:, 1]])
    got = absorbing(np.column_stack([X, X[:, 1] + FIRM]), y, WEIGHTS["uneven"], FACTORS[factors], tol=tol)
    assert got.aliased.tolist() == [True, False, True, False, True]
    assert got.absorbed_columns == [0]
    want = absorbing(X[:, [1, 3]], y, WEIGHTS["uneven"], FACTORS[factors])
    assert_allclose(got.estimate[[1, 3]], want.estimate, rtol=1e-15)


@pytest.mark.parametrize("factors", ["one", "two"])
def test_exact_zeros_stay_exact(factors):
    X = np.column_stack([row**2 % 11, row**3 % 7]).astype(float)
    exact = absorbing(X, 3 * X[:, 0] + FIRM**2, None, FACTORS[factors])
    assert_array_equal([*exact.estimate, exact.sigma, *exact.std_error], [3, 0, 0, 0, 0])
    constant = absorbing(X, np.sqrt(FIRM), None, FACTORS[factors])
    assert_array_equal([*constant.estimate, constant.sigma, constant.r_squared], [0, 0, 0, 1])
    # Each row has a twin with the opposite response.
    twice = [np.tile(codes, 2) for codes in FACTORS[factors]]
    y = np.concatenate([row % 5, -(row % 5)]) + np.tile(X[:, 1], 2)
    assert_array_equal(absorbing(np.tile(X, (2, 1)), y, None, twice).estimate, [0, 1])


@pytest.mark.parametrize(
    ("adjustment", "factors", "counted"),
    [
        (Adjustment(), "two", 12),
        (Adjustment("unnested"), "one", 3),
        (Adjustment("unnested"), "two", 6),
        (Adjustment("coefficients"), "two", 2),
        (Adjustment(), "disconnected", 11),
        (Adjustment(nominal=True), "disconnected", 12),
        (FIXEST, "disconnected", 6),
    ],
)
def test_the_parameters_that_clusters_count(adjustment, factors, counted):
    clustered = Covariance("cluster", groups=(FIRM,), corrected=True, adjustment=adjustment)
    assert absorbing(*columns("plain"), None, FACTORS[factors], clustered).parameters_counted == counted


@pytest.mark.parametrize("width", [0, 2])
@pytest.mark.parametrize("factors", [[FIRM], [row], [row * 0], [FIRM, YEAR]])
def test_every_statistic_can_be_read_in_the_corners(width, factors):
    X, y = columns("plain")
    got = absorbing(X[:, :width], y, None, factors, Covariance("HC3"))
    assert all(getattr(got, name) is not None for name in CATALOGUE)
    assert_allclose(got.leverage.sum(), got.rank, rtol=1e-12)


def test_what_is_past_a_limit_is_refused():
    with pytest.raises(InputError, match="no weight may be below"):
        absorbing(*columns("plain"), np.where(row < 6, 1e-320, 1.0), [FIRM])


@pytest.mark.parametrize("power", [8, 16, 40])
@pytest.mark.parametrize("factors", ["a chain", "age, period and cohort"])
def test_a_weak_link_is_right_or_refused(factors, power):
    for heavy in (row % 6 > 0, row % 6 == 1, FIRM > 2):
        data = *columns("plain"), np.where(heavy, 2.0 ** (3 * power), 1.0), FACTORS[factors]
        try:
            got = absorbing(*data, tol=0)
        except InputError as error:
            assert power > 8 and "too weakly linked" in str(error)  # noqa: PT017, PT018
        else:
            assert_allclose(got.estimate, with_dummies(*data).estimate[-2:].astype(float), rtol=1e-15)
