"""The causes that people meet with fixed effects and with rounding. The claims are statsmodels'."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support.library_fits import panel

import lmcheck
from lmcheck.testing import assert_same_fit

SLOPES = ["x1", "x2"]
BY_FIRM = {"cov_type": "cluster", "cov_kwds": {"groups": "firm"}}


@pytest.fixture(params=range(2))
def d(request):
    data = panel(np.random.default_rng(request.param), 25, 6)
    data = data[data.groupby("firm").y.transform("size") > 1]
    return data[["y", *SLOPES, "firm", "year", "w"]].reset_index(drop=True)


def table(results, rows=SLOPES):
    names = ("params", "bse", "tvalues", "pvalues")
    return pd.DataFrame({name: getattr(results, name) for name in names}).loc[rows]


def cause(claims, data, formula, code, **arguments):
    """The one error. With one estimate changed, it must not be named."""
    (error,) = lmcheck.verify(claims, data, formula, **arguments).errors
    assert error.code == code, error
    spoiled = claims.astype(float)
    spoiled.iloc[-1, 0] *= 1.3791
    assert "reproduce the" not in (text := str(lmcheck.verify(spoiled, data, formula, **arguments)))
    assert "reproduced by" not in text
    return error.message


def demeaned(d, *factors):
    values = d[["y", *SLOPES]]
    for factor in factors:
        values = values - values.groupby(d[factor]).transform("mean")
    return values


def clustered(formula, data, groups):
    return smf.ols(formula, data).fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)


@pytest.mark.parametrize(("effects", "others"), [("firm", 0), ("firm + year", 5)])
def test_effects_counted_beside_their_clusters(d, effects, others):
    dummies = " + ".join(f"C({name})" for name in effects.split(" + "))
    theirs = clustered(f"y ~ x1 + x2 + {dummies}", d, d.firm)
    message = cause(table(theirs), d, f"y ~ x1 + x2 | {effects}", "other-errors", **BY_FIRM)
    assert f"{len(theirs.params)} parameters, not {3 + others} (all the effects are counted)" in message
    assert "fewest" not in message


def test_dummies_not_counted_beside_their_clusters(d):
    theirs = clustered("y ~ x1 + x2", demeaned(d, "firm"), d.firm)
    message = cause(table(theirs), d, "y ~ x1 + x2 + factor(firm)", "other-errors", **BY_FIRM)
    assert "3 parameters" in message
    assert "the dummies of `factor(firm)` are not counted" in message


@pytest.mark.parametrize("constant", ["0 + ", ""])
@pytest.mark.parametrize("cov_type", ["nonrobust", "HC1"])
def test_demeaning_by_hand(d, constant, cov_type):
    theirs = smf.ols(f"y ~ {constant}x1 + x2", demeaned(d, "firm")).fit(cov_type=cov_type, use_t=True)
    message = cause(table(theirs), d, "y ~ x1 + x2 | firm", "other-errors", cov_type=cov_type)
    assert "demeaned by `firm`, whose df do not count the effects" in message


@pytest.mark.parametrize("constant", ["0 + ", ""])
@pytest.mark.parametrize("grand_means", [0, 1])
def test_a_whole_summary_of_data_demeaned_by_hand(d, constant, grand_means):
    data = demeaned(d, "firm") + (0 if constant else grand_means) * d[["y", *SLOPES]].mean()
    printout = lmcheck.summary(lmcheck.lm(f"y ~ {constant}x1 + x2", data))
    (error,) = lmcheck.verify(printout, d, "y ~ x1 + x2 | firm").errors
    assert "demeaned by `firm`" in error.message


@pytest.mark.parametrize("order", [("firm", "year"), ("year", "firm"), None])
def test_one_pass_of_two_way_demeaning(d, order):
    values = d[["y", *SLOPES]]
    data = (
        demeaned(d, *order) if order else demeaned(d, "firm") + demeaned(d, "year") - values + values.mean()
    )
    words = f"`{order[0]}` and then `{order[1]}`" if order else "`firm` and `year` at once"
    theirs = smf.ols("y ~ 0 + x1 + x2", data).fit()
    assert words in cause(table(theirs), d, "y ~ x1 + x2 | firm + year", "other-model")


@pytest.mark.parametrize(
    ("theirs", "ours", "words"),
    [
        ("C(firm)", "| firm + year", "without the effects of `year`"),
        ("C(year)", "| firm + year", "without the effects of `firm`"),
        ("1", "| firm + year", "without the effects of `firm` and `year`"),
        ("C(firm) + C(year)", "| firm", "also has effects of `year`"),
        ("C(firm)", "+ factor(firm) + factor(year)", "without the dummies of `factor(year)`"),
    ],
)
def test_another_set_of_effects(d, theirs, ours, words):
    results = smf.ols(f"y ~ x1 + x2 + {theirs}", d).fit()
    assert words in cause(table(results), d, f"y ~ x1 + x2 {ours}", "other-model")


def test_a_pooled_fit_with_its_constant(d):
    claims = table(smf.ols("y ~ x1 + x2", d).fit(), ["Intercept", *SLOPES])
    assert "without the effects of `firm`" in cause(claims, d, "y ~ x1 + x2 | firm", "other-model")


def written(value, places, *roundings):
    number = Decimal(value)
    for extra, rounding in zip(range(len(roundings) - 1, -1, -1), roundings, strict=True):
        number = number.quantize(Decimal(10) ** -(places + extra), rounding)
    return str(number)


@pytest.mark.parametrize("places", [2, 3, 5])
def test_digits_cut_off(d, places):
    exact = table(smf.ols("y ~ x1 + x2 + w + year", d).fit(), ["Intercept", *SLOPES, "w", "year"])
    claims = exact.map(lambda value: written(value, places, ROUND_DOWN))
    formula = "y ~ x1 + x2 + w + year"
    (error,) = lmcheck.verify(claims, d, formula).errors
    differing = (claims != exact.map(lambda value: written(value, places, ROUND_HALF_UP))).to_numpy().sum()
    assert f"cut off after their last digit, not rounded: that gives all {differing} " in error.message
    claims.iloc[1, 0] = written(exact.iloc[1, 0] + 2 * 10.0**-places, places, ROUND_DOWN)
    assert "cut off" not in str(lmcheck.verify(claims, d, formula))


def test_digits_rounded_twice(d):
    exact = table(results := smf.ols("y ~ x1 + C(firm)", d).fit(), results.params.index).iloc[:, :3]
    claims = exact.map(lambda value: written(value, 2, ROUND_HALF_UP, ROUND_HALF_UP))
    assert "rounded twice" in lmcheck.verify(claims, d, "y ~ x1 + factor(firm)").errors[0].message


def difference(first, second):
    with pytest.raises(AssertionError) as failure:
        assert_same_fit(first, second)
    message = " ".join(str(failure.value).split())
    assert "[unexplained]" not in message
    return message


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (BY_FIRM, {}, "cluster-robust"),
        (BY_FIRM, {"cov_type": "cluster", "cov_kwds": {"groups": "year"}}, "cluster-robust"),
        ({"cov_type": "HAC", "cov_kwds": {"maxlags": 40}}, {}, "40 lags"),
        ({"weights": "w"}, {}, "their weights"),
        ({"weights": "w", **BY_FIRM}, {"weights": "1 / x2"}, "their weights, and cluster-robust"),
        ({"formula": "y ~ x1 | firm"}, {"formula": "y ~ x1 | firm + year"}, "with the effects of `firm`,"),
        ({"formula": "y ~ x1 | firm + year"}, {"formula": "y ~ x1 | year"}, "effects of `firm` and `year`"),
        ({"formula": "y ~ x1 + offset(w)"}, {}, "their offset"),
    ],
)
def test_two_fits_differ_by_a_named_option(d, first, second, words):
    fits = [lmcheck.lm(**{"formula": "y ~ x1", "data": d, **each}) for each in (first, second)]
    assert words in difference(*fits)
    difference(*fits[::-1])


def test_two_fits_differ_by_a_fault_that_the_audit_names(d):
    trapped, meant = smf.ols("y ~ I(firm^2)", d).fit(), lmcheck.lm("y ~ I(firm^2)", d)
    for fits, which in (((trapped, meant), "first"), ((meant, trapped), "second")):
        with pytest.raises(AssertionError, match=rf"{which} fit is not sound:\s+error \[formula-trap\]"):
            assert_same_fit(*fits, by_position=True)


@pytest.mark.parametrize(("effects", "words"), [("firm", "demeaned by `firm`"), ("firm + year", "one pass")])
def test_a_fit_demeaned_by_hand_is_recognised_on_either_side(d, effects, words):
    by_hand = smf.ols("y ~ 0 + x1 + x2", demeaned(d, *effects.split(" + "))).fit()
    absorbed = lmcheck.lm(f"y ~ x1 + x2 | {effects}", d)
    for message in (difference(by_hand, absorbed), difference(absorbed, by_hand)):
        assert words in message
        assert message.count("error [") == 1


def test_another_count_and_another_factor_with_clusters_that_are_not_named(d):
    """As linearmodels has them: n / (n - k), with no effects counted."""
    theirs = smf.ols("y ~ 0 + x1 + x2", demeaned(d, "firm"))
    theirs = theirs.fit(cov_type="cluster", cov_kwds={"groups": d.firm, "use_correction": False})
    claims = pd.DataFrame({"params": theirs.params, "bse": theirs.bse * np.sqrt(len(d) / (len(d) - 2))})
    message = cause(claims, d, "y ~ x1 + x2 | firm", "other-errors")
    assert "by `firm` that make up for 2 parameters" in message
    assert "n / (n - k) alone" in message
