"""Contrasts, Dunnett's method, proportional means and effect sizes."""

import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats
from support.reference import dataset, recorded

import lmcheck
from lmcheck.manual import dunnett
from lmcheck.manual.contrasts import polynomial_weights
from lmcheck.manual.noncentral import noncentral_f_lower, noncentrality

SPROUTS = dataset("seedlings").assign(dose=lambda data: (data.tray % 5).astype(str))
CASES = recorded("experiments")
FIT = lmcheck.lm("height ~ feed * water + dose", SPROUTS)
LOGGED = lmcheck.lm("log(height) ~ feed", SPROUTS)


def fitted(case):
    return lmcheck.lm(case["formula"], SPROUTS, weights=case["weights"], cov_type=case["cov_type"])


@pytest.mark.parametrize("number", range(len(CASES[0]["answers"])))
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["formula"])
def test_the_answers_are_those_of_emmeans_and_mvtnorm(case, number):
    answer = case["answers"][number]
    table, expected = getattr(lmcheck, answer["call"])(fitted(case), **answer["arguments"]), answer["columns"]
    simulated = expected.get("p_error", 0) > 1e-12
    for name in expected.keys() - {"p_error"}:
        rtol, atol = (5e-4, expected["p_error"]) if simulated and name == "p_value" else (1e-9, 1e-14)
        assert_allclose(table.to_frame()[name], expected[name], rtol, atol, err_msg=name)


@pytest.mark.parametrize("type", [1, 2, 3])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["formula"])
def test_effect_sizes_are_those_of_effectsize(case, type):
    """Its limits come from a search that stops early."""
    expected = case["sizes"][type - 1]
    table = lmcheck.effect_sizes(fitted(case), 0.9, type=type).to_frame()
    assert list(table.index) == expected["terms"]
    for name in table:
        assert_allclose(table[name], expected[name], 1e-9, 1e-4 if "conf" in name else 0, err_msg=name)


@pytest.mark.parametrize("f", [0.4, 3, 40, 2e3, 3e6])
@pytest.mark.parametrize("dfs", [(1, 2), (3, 40), (60, 900), (2, 1e6)])
def test_the_limits_of_an_effect_size_put_f_at_its_quantiles(f, dfs):
    for share in (0.025, 0.975):
        shift = noncentrality(f, *dfs, share)
        if shift:
            assert (
                stats.ncf.cdf(f, *dfs, shift * (1 + 1e-6))
                < share
                < stats.ncf.cdf(f, *dfs, shift * (1 - 1e-6))
            )
        else:
            assert noncentral_f_lower(f, *dfs, 0) == pytest.approx(stats.f.cdf(f, *dfs))
            assert stats.f.cdf(f, *dfs) <= share


def test_a_term_with_no_test_has_no_effect_size():
    fit = lmcheck.lm("height ~ start + I(2 * start) + feed", SPROUTS)
    assert lmcheck.effect_sizes(fit).to_frame().isna().all(axis=1).tolist() == [True, True, False]


def test_trends_have_the_weights_of_emmeans():
    for count, expected in enumerate(CASES[0]["polynomials"], start=2):
        assert [weights.tolist() for weights in polynomial_weights(count).values()] == expected


def product_matrix(loadings):
    matrix = np.outer(loadings, loadings)
    np.fill_diagonal(matrix, 1)
    return matrix


@pytest.mark.parametrize(("sizes", "df"), [([4, 4, 4, 4], 5), ([2, 30, 7, 100, 3], 12), ([9] * 10, 60)])
def test_the_critical_value_of_unequal_groups_leaves_alpha_by_plain_quadrature(sizes, df):
    loadings = np.sqrt(np.array(sizes[1:]) / (np.array(sizes[1:]) + sizes[0]))
    found = dunnett.Dunnett(product_matrix(loadings), df)
    s, z = np.arange(0.005, 4, 0.01), np.arange(-8, 8, 0.04)
    width, centre = found.quantile_upper(0.05) * s[:, None, None], loadings * z[:, None]
    low, high = (special.ndtr((centre + sign * width) / np.sqrt(1 - loadings**2)) for sign in (-1, 1))
    within = (
        stats.chi.pdf(s, df, scale=df**-0.5) @ (high - low).prod(axis=2) @ stats.norm.pdf(z) * 0.01 * 0.04
    )
    assert (1 - within, found.digits) == (pytest.approx(0.05, rel=1e-10), 10)


def test_independent_comparisons_have_sidaks_tails():
    q = np.array([0.1, 1, 3, 9, 30])
    expected = -np.expm1(6 * np.log1p(-2 * stats.norm.sf(q)))
    assert_allclose(dunnett.Dunnett(np.eye(6), math.inf).upper(q), expected, 1e-10)


@pytest.mark.parametrize("seed", range(4))
def test_the_stated_digits_hold_where_correlations_are_no_products(seed):
    """Two independent blocks are no product, but the tail of each is."""
    rng, q = np.random.default_rng(seed), np.array([0.2, 1, 2, 2.7, 4, 8, 20])
    blocks = [product_matrix(rng.uniform(-0.95, 0.95, size)) for size in (2, 2 + seed)]
    whole = np.zeros((4 + seed, 4 + seed))
    whole[:2, :2], whole[2:, 2:] = blocks
    first, second = (dunnett.Dunnett(block, math.inf).upper(q) for block in blocks)
    found = dunnett.Dunnett(whole, math.inf)
    assert 2 <= found.digits <= 4
    assert_allclose(found.upper(q), first + second - first * second, 0.5 * 10.0**-found.digits)
    assert (dunnett.Dunnett(whole, math.inf).upper(q) == found.upper(q)).all()


def test_dunnetts_limits_touch_0_where_p_is_alpha():
    for factor, control in (("feed", "control"), ("dose", "0")):
        p = lmcheck.pairwise(FIT, factor, control=control).to_frame().p_value[0]
        row = lmcheck.pairwise(FIT, factor, control=control, level=1 - p).to_frame().iloc[0]
        assert min(abs(row.conf_low), abs(row.conf_high)) < 1e-9


def test_dunnetts_method_takes_singular_covariances_and_empty_cells():
    few = lmcheck.lm("height ~ dose", SPROUTS, cov_type="cluster", cov_kwds={"groups": "feed"})
    gappy = lmcheck.lm("height ~ dose * water", SPROUTS, subset="dose != '2' | water != 'daily'")
    for fit, by in ((few, None), (gappy, "water")):
        plain, adjusted, most = (
            lmcheck.pairwise(fit, "dose", by, adjust, control="0").to_frame().p_value.dropna()
            for adjust in ("none", "dunnett", "sidak")
        )
        assert ((plain < adjusted) & (adjusted < most)).all()


def test_weights_may_be_given_by_level():
    listed, by_level, series = (
        lmcheck.contrast(FIT, "feed", {"c": weights}).to_frame()
        for weights in ([0, -1, 1], {"mineral": 1, "control": -1}, pd.Series({"mineral": 1, "control": -1}))
    )
    assert listed.equals(by_level)
    assert listed.equals(series)


def test_a_contrast_keeps_its_digits_beside_a_large_mean():
    whole = SPROUTS.assign(height=SPROUTS.height.round())
    near, far = (
        lmcheck.contrast(
            lmcheck.lm(f"I(height + {shift}) ~ dose + feed", whole), "dose", {"c": [-0.9, 0.3, 0.3, 0.2, 0.1]}
        )
        for shift in (0, 1e14)
    )
    assert_allclose(far.estimates.estimate, near.estimates.estimate, 1e-12)


def test_an_interaction_that_the_model_lacks_has_no_test():
    fit = lmcheck.lm("height ~ ordered(dose) + ordered(feed) + start", SPROUTS)
    table = lmcheck.contrast(fit, ["dose", "feed"], "poly").to_frame()
    assert table.contrast[1] == "quadratic : linear"
    assert (table.estimate == 0).all()
    assert table.p_value.isna().all()


def test_proportional_means_of_a_nested_design_are_those_of_the_rows():
    fit = lmcheck.lm("height ~ feed / bench", SPROUTS)
    means = lmcheck.marginal_means(fit, "feed", average="proportional")
    assert_allclose(means.to_frame().estimate, SPROUTS.groupby("feed").height.mean(), 1e-12)
    assert "Averaged in proportion to the data over: bench" in str(means)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: lmcheck.contrast(FIT, "feed", {"c": [1, -1]}),
            "`c` has 2 weights, and needs 3.*compost, control",
        ),
        (lambda: lmcheck.contrast(FIT, ["feed", "water"], {"c": [1, -1]}), "needs 6"),
        (lambda: lmcheck.contrast(FIT, "feed", {"c": {"none": 1}}), "no level `none`"),
        (lambda: lmcheck.contrast(FIT, "feed", {"c": [1, math.nan, 0]}), "Give numbers"),
        (lambda: lmcheck.contrast(FIT, "feed", {"compost": 1, "control": -1}), "Give numbers"),
        (lambda: lmcheck.contrast(FIT, "feed", {"c": [0, 0, 0]}), "Every weight"),
        (lambda: lmcheck.contrast(FIT, "feed", {}), "is empty"),
        (lambda: lmcheck.contrast(FIT, "feed", [1, -1, 0]), "weights by name"),
        (lambda: lmcheck.contrast(FIT, "feed", "helmert"), "no contrasts called 'helmert'"),
        (lambda: lmcheck.contrast(FIT, "fed", "poly"), "Did you mean `feed`"),
        (lambda: lmcheck.contrast(FIT, "feed", "poly", adjust="tukey"), "Use 'holm'"),
        (lambda: lmcheck.contrast(FIT, "feed", "poly", at={"feed": "control"}), "needs two"),
        (lambda: lmcheck.contrast(LOGGED, "feed", {"c": [1, 1, 0]}, geometric=True), "add up to 0"),
        (lambda: lmcheck.pairwise(FIT, "feed", adjust="dunnett"), "with a control"),
        (lambda: lmcheck.pairwise(FIT, "feed", geometric=True, standardised=True), "Leave one"),
        (lambda: lmcheck.marginal_means(FIT, "feed", average="cells"), "'equal' or 'proportional'"),
        (lambda: lmcheck.effect_sizes(FIT, 95), "level is 95"),
        (
            lambda: lmcheck.pairwise(
                lmcheck.lm("plants ~ factor(plants + 0)", SPROUTS), "plants", standardised=True
            ),
            "perfect",
        ),
        (lambda: lmcheck.effect_sizes(FIT, type=4), "type is 4"),
        (lambda: lmcheck.effect_sizes(lmcheck.lm("height ~ 1", SPROUTS)), "no terms"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(lmcheck.LmcheckError, match=message):
        call()
