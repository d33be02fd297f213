"""Hypotheses, term tests and means on ill-conditioned designs, against Python's own fractions."""

import math
from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support.rationals import exact_fit, fractions, root

import lmcheck
from lmcheck.core.design import Covariance
from lmcheck.manual.hypothesis import Hypothesis, coefficients_test
from lmcheck.manual.studentised_range import StudentisedRange

RTOL = 1e-12


def solved(matrix, right):
    table = np.column_stack([matrix, right])
    for k in range(len(table)):
        row = table[k] / table[k, k]
        table = table - np.outer(table[:, k], row)
        table[k] = row
    return table[:, -1]


def wald(estimate, covariance, L, r=0):
    distance = L @ estimate - r
    return distance @ solved(L @ covariance @ L.T, distance)


def hc0(exact):
    influence = exact.X @ exact.inverse * (exact.w * exact.residuals)[:, None]
    return influence.T @ influence


def hard_matrix(rng, n=25):
    """Powers of a year, near copies and wild units."""
    t = rng.uniform(1990, 2020, n)
    z = rng.normal(size=n)
    X = np.column_stack([np.ones(n), t, t**2, t**3, z, z + 10.0 ** -rng.integers(3, 10) * rng.normal(size=n)])
    y = 10.0 ** rng.integers(0, 9) + t * z + rng.normal(size=n)
    return X * np.append(1, 10.0 ** rng.integers(-30, 30, 5)), y * 10.0 ** rng.integers(-30, 30)


@pytest.mark.parametrize("seed", range(12))
def test_any_hypothesis(seed):
    rng = np.random.default_rng(seed)
    (X, y), weights = hard_matrix(rng), rng.uniform(0.1, 10, 25) if seed % 2 else None
    statistics, exact = lmcheck.recompute(X, y, weights, tol=0), exact_fit(X, y, weights)
    robust = statistics.under(covariance=Covariance("HC0"))
    variance = exact.rss / exact.df
    # Rows of X cancel the most, and coefficients by themselves are the most correlated.
    for L in (X[:3], np.eye(6)[1:4], np.eye(6)[rng.permutation(6)], np.vstack([X[0] - X[1], np.eye(6)[4:]])):
        r = (fractions(L) @ exact.estimate).astype(float) * rng.choice([0, 1 + 1e-9])
        for model, V in ((statistics, exact.inverse * variance), (robust, hc0(exact))):
            found, rows = Hypothesis.of(model, L, r), fractions(L)
            assert_allclose(found.estimate, (rows @ exact.estimate - fractions(r)).astype(float), RTOL)
            assert_allclose(found.std_error, [root(row @ V @ row) for row in rows], RTOL)
            whole = wald(exact.estimate, V, rows, fractions(r))
            assert_allclose(found.test().f_statistic, float(whole / len(L)), RTOL)
    for columns in ([3], [4, 5], [1, 2, 3]):
        extra = exact_fit(np.delete(X, columns, axis=1), y, weights).rss - exact.rss
        assert_allclose(coefficients_test(statistics, columns).sum_of_squares, float(extra), RTOL)


def experiment(seed, empty=False):
    """Times in whole seconds, whose products with the factors are nearly those factors again."""
    rng = np.random.default_rng(seed)
    cells = [cell for cell in product("pqr", "uv") if not (empty and cell == ("p", "u"))]
    data = pd.DataFrame([cell for cell in cells for _ in range(rng.integers(4, 7))], columns=["a", "b"])
    data["t"] = 1.7e9 + rng.integers(0, 10 ** rng.integers(4, 7), len(data))
    data["w"] = rng.uniform(0.2, 5, len(data))
    return data.assign(y=1e9 + rng.normal(size=len(data)) + 1e4 * ((data.a == "q") & (data.b == "v")))


def rss_without(fit, terms):
    design = fit.design
    absent = [j for j, column in enumerate(design.columns) if column.term in terms]
    return exact_fit(np.delete(design.matrix, absent, axis=1), design.response, design.weights)


@pytest.mark.filterwarnings("ignore::lmcheck.LmcheckWarning")
@pytest.mark.parametrize("seed", range(4))
def test_type_2_compares_two_models(seed):
    fit = lmcheck.lm("y ~ a * b + a * t", experiment(seed, empty=seed % 2), weights="w")
    table = lmcheck.anova(fit, type=2).to_frame()
    for term, above in {"a": ["a:b", "a:t"], "b": ["a:b"], "t": ["a:t"], "a:b": [], "a:t": []}.items():
        smaller, larger = rss_without(fit, [term, *above]), rss_without(fit, above)
        assert table.loc[term, "Df"] == smaller.df - larger.df
        assert_allclose(table.loc[term, "Sum Sq"], float(smaller.rss - larger.rss), RTOL)


@pytest.mark.parametrize(
    ("seed", "coding"), list(enumerate(["contr.treatment", "contr.SAS", "contr.helmert", "contr.sum"]))
)
def test_type_3_is_that_of_sum_coding_whatever_the_models_own(seed, coding):
    data, formula = experiment(seed), "y ~ a * b + a * t"
    summed = lmcheck.lm(formula, data, weights="w", contrasts=dict.fromkeys("ab", "contr.sum"))
    table = lmcheck.anova(lmcheck.lm(formula, data, weights="w", contrasts={"a": coding}), type=3).to_frame()
    whole = rss_without(summed, []).rss
    wanted = [float(rss_without(summed, [term]).rss - whole) for term in table.index[:-1]]
    assert_allclose(table["Sum Sq"][:-1], wanted, RTOL)


def test_type_3_tests_what_an_empty_cell_leaves_in_any_order_of_levels():
    data = experiment(0, empty=True)
    # Only q against r can be averaged over both levels of b: that is the test on their rows alone.
    alone = lmcheck.lm("y ~ a * b", data[data.a != "p"], contrasts=dict.fromkeys("ab", "contr.sum"))
    wanted = float(rss_without(alone, ["a"]).rss - rss_without(alone, []).rss)
    for levels, ordered in product(("pqr", "rqp", "qpr"), (False, True)):
        fit = lmcheck.lm("y ~ a * b", data.assign(a=pd.Categorical(data.a, list(levels), ordered)))
        table = lmcheck.anova(fit, type=3)
        assert table.to_frame()["Df"].tolist()[:-1] == [0, 1, 0, 1]
        assert_allclose(table.to_frame().loc["a", "Sum Sq"], wanted, 1e-9 if ordered else RTOL)
        assert "No test, as the data cannot estimate it: `(Intercept)` and `b`." in str(table)


@pytest.mark.filterwarnings("ignore::lmcheck.LmcheckWarning")
def test_robust_type_2_with_an_empty_cell_is_a_difference_of_wald_statistics():
    data = experiment(2, empty=True)
    for levels in ("pqr", "rqp"):
        coded = data.assign(a=pd.Categorical(data.a, list(levels)))
        fit = lmcheck.lm("y ~ a * b + t", coded, weights="w", cov_type="HC0")
        exact, table = rss_without(fit, []), lmcheck.anova(fit, type=2).to_frame()
        terms = np.array([fit.design.columns[j].term for j in exact.kept])
        rows = (fractions(np.eye(len(terms))[np.isin(terms, some)]) for some in (["a", "a:b"], ["a:b"]))
        both, product_alone = (wald(exact.estimate, hc0(exact), L) for L in rows)
        assert_allclose(table.loc["a", "F value"], float(both - product_alone) / 2, 1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_means_differences_and_slopes(seed):
    data = experiment(seed)
    fit = lmcheck.lm("y ~ a * b + a * t + b * t", data, weights="w")
    exact = rss_without(fit, [])

    def rows(t):
        grid = pd.DataFrame(product("uv", "pqr"), columns=["b", "a"]).assign(t=t)
        return fractions(fit.design.encode(grid)[0]).reshape(2, 3, -1).sum(axis=1) * Fraction(1, 3)

    means = rows(data.t.mean())
    for table, L in (
        (lmcheck.marginal_means(fit, "b"), means),
        (lmcheck.pairwise(fit, "b"), means[:1] - means[1:]),
        (lmcheck.slopes(fit, "t", "b"), rows(1.0) - rows(0.0)),
    ):
        errors = [root(row @ exact.inverse @ row * exact.rss / exact.df) for row in L]
        assert_allclose(table.to_frame()["estimate"], (L @ exact.estimate).astype(float), RTOL)
        assert_allclose(table.to_frame()["std_error"], errors, RTOL)


def test_an_effect_that_is_exactly_nothing_is_0():
    data = pd.DataFrame(
        {"a": list("ppqq") * 3, "b": list("uuuuvvvvwwww"), "y": [1, 2, 2, 3, 7, 5, 4, 6, 1, 2, 0, 3]}
    )
    fit = lmcheck.lm("y ~ a * b", data)
    assert lmcheck.pairwise(fit, "a").to_frame()["estimate"].item() == 0
    assert lmcheck.anova(fit, type=3).to_frame().loc["a", "Sum Sq"] == 0


@pytest.mark.parametrize("seed", range(3))
def test_influence_is_that_of_leaving_each_row_out(seed):
    X, y = hard_matrix(np.random.default_rng(seed), 14)
    X = X[:, :4]
    y[3] += 1e9 * y.std() * seed  # a slip, which makes up nearly all of the residual sum of squares
    data = pd.DataFrame(X[:, 1:], columns=["t", "u", "v"]).assign(y=y)
    table, whole = lmcheck.influence(lmcheck.lm("y ~ .", data, tol=0)), exact_fit(X, y)
    for row in (0, 3, 9):
        rest = exact_fit(np.delete(X, row, axis=0), np.delete(y, row))
        variance, x = rest.rss / rest.df, whole.X[row]
        missed = float(Fraction(y[row]) - x @ rest.estimate) / root(variance * (1 + x @ rest.inverse @ x))
        errors = [root(variance * entry) for entry in whole.inverse.diagonal()]
        assert_allclose(table["studentised_residual"][row], missed, 1e-11)
        dfbetas = (whole.estimate - rest.estimate).astype(float) / errors
        assert_allclose(table.filter(like="dfbetas").iloc[row], dfbetas, atol=1e-11 * abs(dfbetas).max())


def test_gvif_is_a_ratio_of_determinants():
    fit = lmcheck.lm("y ~ a * t + b", experiment(1), weights="w")
    exact = rss_without(fit, [])

    def determinant(columns):
        with mpmath.workdps(120):
            block = exact.inverse[np.ix_(columns, columns)]
            scales = [mpmath.sqrt(mpmath.mpf(v.numerator) / v.denominator) for v in block.diagonal()]
            return mpmath.det(
                [
                    [
                        mpmath.mpf(v.numerator) / v.denominator / s / t
                        for v, s in zip(row, scales, strict=True)
                    ]
                    for row, t in zip(block, scales, strict=True)
                ]
            )

    slopes = list(range(1, len(exact.kept)))
    wanted = [
        float(determinant(own) * determinant([j for j in slopes if j not in own]) / determinant(slopes))
        for own in fit.design.terms.values()
    ]
    assert_allclose(lmcheck.vif(fit)["gvif"], wanted, RTOL)


# P(Q > q) by nested Gauss-Legendre quadrature of the definition, in FLINT's 200-bit arithmetic.
RANGE_TAILS = [
    (3, 1, 27.0, 0.04995479866729287),
    (4, 12, 4.2, 0.04991829085009503),
    (6, 40, 25.0, 2.4842033630280287e-19),
    (200, 5, 8.0, 0.2077351172305102),
    (10, 100000, 4.5, 0.04731639313306854),
    (5, math.inf, 12.0, 2.1519690365049885e-16),
]


@pytest.mark.parametrize(("count", "df", "q", "tail"), RANGE_TAILS)
def test_the_studentised_range(count, df, q, tail):
    spread = StudentisedRange(count, df)
    assert_allclose(spread.upper(np.array([q])), tail, RTOL)
    assert_allclose(spread.quantile_upper(tail), q, 1e-10)


def test_the_ends_of_the_studentised_range():
    q = np.array([0, 1e-9, 1e200, math.inf, math.nan])
    assert_allclose(StudentisedRange(4, 10).upper(q), [1, 1, 0, 0, math.nan], 1e-14)
    assert np.isnan(StudentisedRange(4, math.nan).upper(q)).all()
    assert math.isnan(StudentisedRange(4, math.nan).quantile_upper(0.05))
