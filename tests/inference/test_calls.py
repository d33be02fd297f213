"""What the calls after a summary take, refuse and say."""

import copy
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from support.reference import dataset

import lmcheck
from lmcheck import LmcheckError, LmcheckWarning

DATA = dataset("seedlings")
EMPTY = DATA[(DATA.feed != "mineral") | (DATA.water != "weekly")]
FORMULA = "height ~ feed * water + start"
FIT = lmcheck.lm(FORMULA, DATA)

CALLS = {
    "type 2": lambda m: lmcheck.anova(m, type=2).to_frame(),
    "type 3": lambda m: lmcheck.anova(m, type="III").to_frame(),
    "drop1": lambda m: lmcheck.drop1(m).to_frame(),
    "means": lambda m: lmcheck.marginal_means(m, "feed", "water").to_frame(),
    "pairs": lambda m: lmcheck.pairwise(m, "feed", at={"start": 5}).to_frame(),
    "slopes": lambda m: lmcheck.slopes(m, "start", "feed").to_frame(),
    "influence": lambda m: lmcheck.influence(m).iloc[:, :5],
    "diagnose": lambda m: lmcheck.diagnose(m).to_frame().iloc[:6, :3],
    "update": lambda m: lmcheck.glance(lmcheck.update(m, "~ . - start + light")),
    "step": lambda m: lmcheck.glance(lmcheck.step(m, "~ . + light", criterion="bic")),
}


def numbers(frame):
    return np.sort(frame.select_dtypes("number").to_numpy(float), axis=0)


@pytest.mark.parametrize("coding", ["feed * water", "C(feed, Poly) * C(water, Helmert)"])
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_statsmodels_results_give_the_same(call, coding):
    data = DATA.assign(start=DATA.start.where(DATA.index != 4))
    ours = lmcheck.lm("height ~ feed * water + log(start)", data, weights="light", cov_type="HC1")
    theirs = smf.wls(f"height ~ {coding} + np.log(start)", data, weights=data.light)
    assert_allclose(numbers(call(theirs.fit(cov_type="HC1", use_t=True))), numbers(call(ours)), 1e-8)


@pytest.mark.parametrize("coding", ["Sum", "Poly", "Helmert", "Diff"])
def test_patsys_contrasts_in_place_of_an_intercept(coding):
    results = smf.ols(f"height ~ 0 + C(feed, {coding}) * water", DATA).fit()
    assert_allclose(CALLS["type 3"](results), CALLS["type 3"](lmcheck.lm("height ~ 0 + feed * water", DATA)))


def test_a_fit_of_arrays_can_be_selected_from_and_updated_again():
    X = sm.add_constant(DATA[["start", "light", "tray"]].rename(columns={"light": "lux (k)"}))
    results = sm.OLS(DATA.height, X).fit()
    chosen, wanted = lmcheck.step(results), lmcheck.step(lmcheck.lm("height ~ start + light + tray", DATA))
    assert_allclose(chosen.coefficients, wanted.coefficients)
    assert not lmcheck.update(lmcheck.update(results, "~ . - tray"), "~ . - start - `lux (k)`").design.terms
    means = lmcheck.marginal_means(results, "start", at={"start": DATA.start.mean()})
    assert_allclose(means.to_frame()["estimate"], DATA.height.mean())


def test_data_that_changed_after_the_fit_change_nothing_or_are_refused():
    data = DATA.copy()
    ours, theirs = (
        lmcheck.lm("height ~ feed + log(start) + tray", data),
        smf.ols("height ~ feed + np.log(start)", data),
    )
    before = lmcheck.marginal_means(ours, "feed").to_frame()
    data.loc[:, "start"] *= 2 + data.index % 3
    assert_frame_equal(lmcheck.marginal_means(ours, "feed").to_frame(), before)
    with pytest.raises(LmcheckError, match="changed"):
        lmcheck.step(ours, "~ . + light")
    with pytest.raises(LmcheckError, match="changed"):
        lmcheck.marginal_means(theirs.fit(), "feed")


@pytest.mark.parametrize("name", ["type 2", "drop1", "influence", "update", "step"])
def test_absorbed_effects_give_what_their_dummies_give(name):
    absorbed = CALLS[name](lmcheck.lm("height ~ feed * water + start | tray", DATA))
    dummies = lmcheck.lm("height ~ factor(tray) + feed * water + start", DATA)
    if name == "step":
        wanted = lmcheck.glance(lmcheck.step(dummies, "~ . + light", criterion="bic", keep="factor(tray)"))
    else:
        wanted = CALLS[name](dummies).drop(index="factor(tray)", errors="ignore")
    shared = absorbed.columns.intersection(wanted.columns).difference(
        ["f_statistic", "f_p_value", "df_model"]
    )
    assert_allclose(absorbed[shared], wanted[shared], 1e-10)


def test_absorbed_effects_in_type_3_and_diagnostics():
    absorbed, dummies = (lmcheck.lm(f"{FORMULA} {more}", DATA) for more in ("| tray", "+ factor(tray)"))
    table = CALLS["type 3"](absorbed)
    assert_allclose(table, CALLS["type 3"](dummies).loc[table.index], 1e-10)
    assert_allclose(CALLS["diagnose"](absorbed)[1:], CALLS["diagnose"](dummies)[1:], 1e-9)


@pytest.mark.parametrize(
    "written",
    [
        ["feedcontrol = feedmineral", "start = 1"],
        ["`feedcontrol` - feedmineral, start == 1"],
        [["0.1 * feedcontrol = feedmineral / 10", "2 start - 2", "-(start - 1) = 0"]],
        ["start = feedcontrol - feedmineral + 1 = 1"],
    ],
)
def test_equations_may_be_written_in_many_ways(written):
    restricted = lmcheck.lm('height ~ I(feed == "compost") + water + offset(start)', DATA)
    fit = lmcheck.lm("height ~ feed + water + start", DATA)
    test, wanted = lmcheck.hypothesis(fit, *written), lmcheck.anova(restricted, fit).to_frame().iloc[1]
    assert_allclose([test.df, test.f_statistic, test.p_value], wanted[["Df", "F", "Pr(>F)"]], 1e-12)


def test_names_need_no_backticks():
    fit = lmcheck.lm("height ~ factor(tray) + I(start - 1):feed + poly(light, 2)", DATA)
    names = ["(Intercept)", "factor(tray)2", "I(start - 1):feedcontrol", "poly(light, 2)1"]
    assert_allclose(lmcheck.t_test(fit, " + ".join(names)).estimate, fit.coefficients[names].sum())
    assert lmcheck.t_test(fit, "Intercept").term == "(Intercept)"


def test_the_t_test_of_a_combination():
    test = lmcheck.t_test(FIT, "feedmineral - feedcontrol", 2, "greater")
    joint = lmcheck.hypothesis(FIT, "feedmineral - feedcontrol = 2")
    assert_allclose([test.t_value**2, 2 * test.p_value], [joint.f_statistic, joint.p_value])
    assert_allclose(test.estimate, FIT.coefficients["feedmineral"] - FIT.coefficients["feedcontrol"])


def test_what_cannot_be_estimated_is_said_to_be_so():
    fit = lmcheck.lm("height ~ feed * water", EMPTY)
    assert lmcheck.marginal_means(fit, "feed").to_frame()["estimate"].isna().tolist() == [False, False, True]
    assert "nonEst: the data cannot estimate this" in str(lmcheck.pairwise(fit, "feed"))
    nothing, part = (
        lmcheck.hypothesis(fit, f"feedmineral:waterweekly{more}") for more in ("", ", waterweekly")
    )
    assert (nothing.df, part.df) == (0, 1)
    assert np.isnan(nothing.p_value)
    assert "only 1 of these 2 df" in str(part)
    with pytest.warns(LmcheckWarning, match="only in what the data can estimate: `feed:water`"):
        lmcheck.anova(fit, type=2)
    with pytest.warns(LmcheckWarning, match="without `feedmineral:waterweekly`"):
        lmcheck.vif(fit)


def test_many_factors_need_no_grid_of_them_all():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({f"f{j}": rng.choice(list("abcde"), 300) for j in range(20)}).assign(
        y=rng.normal(size=300)
    )
    fit = lmcheck.lm("y ~ .", data)
    wanted = fit.coefficients.iloc[0] + fit.coefficients.iloc[5:].sum() / 5
    assert_allclose(lmcheck.marginal_means(fit, "f0").to_frame()["estimate"][0], wanted)


def test_levels_and_values_of_every_kind():
    data = DATA.assign(day=pd.date_range("2024-01-01", periods=len(DATA)), lit=DATA.light > 8)
    fit = lmcheck.lm("height ~ day + lit + factor(tray) + cut(start, 3)", data)
    table = lmcheck.marginal_means(fit, "cut(start, 3)", at={"day": "2024-02-01", "lit": True, "tray": 2})
    new = pd.DataFrame({"day": pd.Timestamp("2024-02-01"), "lit": True, "tray": 2, "start": [3.5, 5.5, 7.5]})
    assert_allclose(table.to_frame()["estimate"], fit.predict(new))
    assert lmcheck.pairwise(fit, "tray", control=9).to_frame()["contrast"][0] == "tray1 - tray9"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lmcheck.anova(FIT, type=4), "Use 1, 2 or 3"),
        (lambda: lmcheck.anova(FIT, 2), "type=2"),
        (lambda: lmcheck.hypothesis(FIT), "nothing to test"),
        (lambda: lmcheck.hypothesis(FIT, "strat = 0"), "nearest are: start"),
        (lambda: lmcheck.hypothesis(FIT, "start2 = 0"), "no coefficient `start2`"),
        (lambda: lmcheck.hypothesis(FIT, "start = 1", "2 * start = 1"), "Equation 2 contradicts"),
        (lambda: lmcheck.hypothesis(FIT, "start * feedmineral"), "not linear"),
        (lambda: lmcheck.hypothesis(FIT, "start ^ 2"), "not linear"),
        (lambda: lmcheck.hypothesis(FIT, "start = start"), "says nothing"),
        (lambda: lmcheck.hypothesis(FIT, "start > 0"), "has `>`"),
        (lambda: lmcheck.hypothesis(FIT, "start ="), "at its end"),
        (lambda: lmcheck.hypothesis(FIT, "(start"), "never closed"),
        (lambda: lmcheck.hypothesis(FIT, "start / 0"), "divides by 0"),
        (lambda: lmcheck.hypothesis(FIT, "start = 1e999999999"), "range of a double"),
        (lambda: lmcheck.hypothesis(FIT, "-" * 999 + "start"), "nested"),
        (lambda: lmcheck.hypothesis(FIT, "print(1)"), "no coefficient"),
        (lambda: lmcheck.hypothesis(FIT, [0, 1]), "must be text"),
        (lambda: lmcheck.t_test(FIT, "start, feedmineral"), "not one combination"),
        (
            lambda: lmcheck.t_test(lmcheck.lm(FORMULA, EMPTY), "start + feedmineral:waterweekly"),
            "cannot estimate",
        ),
        (lambda: lmcheck.marginal_means(FIT, "fed"), "Did you mean `feed`"),
        (lambda: lmcheck.marginal_means(FIT, "start"), "is numeric"),
        (lambda: lmcheck.marginal_means(FIT, "feed", "feed"), "named twice"),
        (lambda: lmcheck.marginal_means(FIT, "feed", at={"water": "never"}), "no level `never`"),
        (lambda: lmcheck.marginal_means(FIT, "feed", at={"start": np.nan}), "finite numbers"),
        (lambda: lmcheck.marginal_means(FIT, "feed", "start", {"start": range(400_000)}), "limit"),
        (lambda: lmcheck.marginal_means(FIT, "feed", geometric=True), "not a logarithm"),
        (lambda: lmcheck.marginal_means(FIT, "feed", level=95), "level is 95"),
        (lambda: lmcheck.marginal_means(lmcheck.lm("height ~ feed | tray", DATA), "feed"), "Absorbed"),
        (
            lambda: lmcheck.slopes(
                lmcheck.update(FIT, "~ feed + log(start)"), "start", "feed", {"start": -1}
            ),
            "undefined",
        ),
        (lambda: lmcheck.slopes(FIT, "water", "feed"), "no slope"),
        (lambda: lmcheck.pairwise(FIT, "feed", adjust="scheffe"), "Use 'tukey'"),
        (lambda: lmcheck.pairwise(FIT, "feed", control="none"), "no level `none`"),
        (lambda: lmcheck.pairwise(FIT, "feed", at={"feed": "control"}), "needs two"),
        (lambda: lmcheck.pairwise(FIT, "start", at={"start": range(1001)}), "limit is 1,000"),
        (lambda: lmcheck.diagnose(FIT, alpha=5), "alpha is 5"),
        (lambda: lmcheck.update(FIT, "- start"), "with a `~`"),
        (lambda: lmcheck.update(FIT, weight="light"), "no argument `weight`"),
        (lambda: lmcheck.update(pickle.loads(pickle.dumps(FIT))), "no longer has its data"),
        (lambda: lmcheck.step(FIT, direction="forward"), "may be added"),
        (lambda: lmcheck.step(FIT, keep="light"), "no term `light`"),
        (lambda: lmcheck.step(FIT, criterion="Cp"), "'AIC' or 'BIC'"),
    ],
)
def test_bad_input_gets_a_clear_error(call, message):
    with pytest.raises(LmcheckError, match=re.escape(message)):
        call()


def planted(fault):
    rng = np.random.default_rng(1)
    data = pd.DataFrame(
        rng.normal(size=(200, 3)), columns=["x", "z", "e"], index=[f"r{i}" for i in range(200)]
    )
    return lmcheck.lm("y ~ x + z", fault(data.assign(y=data.x + data.e)))


@pytest.mark.parametrize(
    ("fault", "check", "named"),
    [
        (lambda d: d.assign(y=d.x + d.e * np.exp(d.z / 2)), "breusch_pagan", "changes with `z`"),
        (lambda d: d.assign(y=d.y + d.z**2), "curvature", "bends with `z`"),
        (lambda d: d.assign(y=d.e + (4 + d.x) * (4 + d.z)), "non_additivity", "bend along the fitted values"),
        (lambda d: d.assign(y=d.y + 8 * (d.index == "r7")), "outliers", "misses row r7"),
        (
            lambda d: d.assign(x=d.x.mask(d.index == "r9", 20)),
            "influence",
            "Without row r9, the coefficient of `x`",
        ),
        (lambda d: d.assign(y=d.x + np.exp(d.e)), "normality", "not normal"),
        (lambda d: d.assign(z=d.x + d.z / 20), "collinearity", "nearly reproduce `"),
        (lambda d: d.assign(z=2 * d.x), "collinearity", "of `x` and `z` are 0 or exact"),
    ],
)
def test_each_planted_fault_is_found_and_named(fault, check, named):
    fit = planted(fault)
    row = lmcheck.diagnose(fit).to_frame().loc[check]
    assert row["flagged"]
    assert named in row["reading"]
    assert not lmcheck.diagnose(planted(lambda d: d)).to_frame()["flagged"].any()


def test_the_curvature_tests_are_those_of_adding_the_squares():
    options = {"weights": "light", "cov_type": "HC3"}
    fit = lmcheck.lm("height ~ feed + start + light", DATA, **options)
    table, data = lmcheck.diagnose(fit).to_frame(), DATA.assign(f=fit.fitted_values)
    for check, added in (("curvature", ["I(start^2)", "I(light^2)"]), ("non_additivity", ["I(f^2)"])):
        test = lmcheck.hypothesis(lmcheck.update(fit, " + ".join(["~ .", *added]), data=data), *added)
        assert_allclose(
            table.loc[check, ["statistic", "p_value"]].astype(float), [test.f_statistic, test.p_value]
        )


@pytest.mark.filterwarnings("ignore::lmcheck.LmcheckWarning")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("formula", "rows"),
    [
        ("height ~ 1", 52),
        ("height ~ 0", 52),
        ("I(2 * start) ~ start + feed", 52),
        ("height ~ feed + start", 4),
        ("height ~ feed + start", 5),
        ("height ~ feed + I(0 * start)", 52),
    ],
)
@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3"])
def test_degenerate_models_get_an_answer(formula, rows, cov_type):
    fit = lmcheck.lm(formula, DATA.iloc[:: 52 // rows][:rows], cov_type=cov_type)
    results = [
        lmcheck.anova(fit, type=2),
        lmcheck.anova(fit, type=3),
        lmcheck.drop1(fit),
        lmcheck.diagnose(fit),
    ]
    results += (
        [lmcheck.marginal_means(fit, "feed"), lmcheck.pairwise(fit, "feed")] if "feed" in formula else []
    )
    for result in results:
        assert str(result).splitlines()[0] in result._repr_html_()
        assert len(result.to_frame())
    assert len(lmcheck.influence(fit)) == rows
    assert len(lmcheck.vif(fit)) == len(fit.design.terms)
    assert lmcheck.step(fit).statistics.n == rows


def test_step_keeps_the_rows_and_says_what_selection_does():
    data = DATA.assign(noise=np.sin(DATA.index**2).where(DATA.index > 3))
    chosen = lmcheck.step(lmcheck.lm("height ~ feed + start + noise", data))
    assert (list(chosen.design.terms), chosen.statistics.n) == (["feed", "start"], len(data) - 4)
    assert chosen.design.call == "lm(formula = height ~ feed + start, data = data)"
    assert chosen.steps.to_frame().index.tolist() == ["<start>", "- noise"]
    assert "p-values after selection are too small" in " ".join(str(chosen).split())
    with pytest.warns(LmcheckWarning, match="too small"):
        chosen.summary()
    assert lmcheck.update(chosen).steps is None
    assert lmcheck.step(FIT).steps
    assert FIT.steps is None


def test_update_sees_the_callers_names_and_replaces_arguments():
    def halved(x):
        return x / 2

    updated = lmcheck.update(FIT, "~ . + halved(light) + (tray > 4)", subset="plants > 0", cov_type="HC1")
    wanted = lmcheck.lm(f"{FORMULA} + halved(light) + (tray > 4)", DATA, subset="plants > 0", cov_type="HC1")
    assert_frame_equal(lmcheck.tidy(updated), lmcheck.tidy(wanted))


def test_a_fit_has_labelled_numbers():
    fit = lmcheck.lm("height ~ feed + offset(start)", DATA[5:])
    assert_allclose(fit.fitted_values + fit.residuals, DATA.height[5:])
    assert fit.residuals.index.equals(DATA.index[5:])
    assert_allclose(fit.predict(), fit.fitted_values)
    assert_allclose(np.sqrt(fit.covariance.loc["feedmineral", "feedmineral"]), fit.statistics.std_error[2])
    assert fit.coefficients.index.tolist() == ["(Intercept)", "feedcontrol", "feedmineral"]
    assert str(fit.summary(digits=6)) == str(lmcheck.summary(fit, digits=6))
    assert str(copy.deepcopy(fit)) == str(fit)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("params", "fit.coefficients"),
        ("rsquared", "fit.statistics.r_squared"),
        ("aic", "fit.statistics.aic"),
        ("anova", "lmcheck.anova(fit)"),
        ("coeficients", "fit.coefficients"),
        ("el_test", "fit.results"),
    ],
)
def test_a_name_that_does_not_exist_points_to_one_that_does(name, advice):
    with pytest.raises(AttributeError, match=re.escape(advice)):
        getattr(FIT, name)


def test_a_row_of_leverage_1_moves_no_estimate_as_in_r():
    alone = DATA.assign(feed=DATA.feed.astype(str).where(DATA.index > 0, "urea"))
    row = lmcheck.influence(lmcheck.lm("height ~ feed + start", alone)).iloc[0]
    assert list(row.filter(like="dfbetas")) == [0] * 5
    assert row[["studentised_residual", "dffits", "covratio"]].isna().all()


def test_diagnostics_do_not_depend_on_the_coding_or_origin_of_an_interaction():
    data = DATA.assign(height=DATA.height + np.sin(DATA.index) * 9 * (DATA.water == "daily"))
    formulas = (
        "height ~ feed * water * start",
        'height ~ relevel(factor(feed), "mineral") * water * I(start - 5)',
    )
    first, second = (lmcheck.diagnose(lmcheck.lm(formula, data)).to_frame() for formula in formulas)
    assert_allclose(first["statistic"], second["statistic"])
    assert first["terms"]["breusch_pagan"][0] == second["terms"]["breusch_pagan"][0] == "water"
    assert not first["flagged"]["collinearity"]


def test_a_sum_on_a_tie_prints_alike_in_every_table():
    rng = np.random.default_rng(0)
    cells = pd.DataFrame({"a": np.arange(32) % 4, "b": np.arange(32) // 16}).astype(str)
    for _ in range(40):
        fit = lmcheck.lm("y ~ a + b", cells.assign(y=rng.integers(0, 60, 32)))
        tables = (str(lmcheck.anova(fit, type=type)).splitlines() for type in (1, 2))
        first, second = ([row.split() for row in rows if row[:2] in ("a ", "b ")] for rows in tables)
        assert [row[2] for row in first] == [row[1] for row in second]


def test_a_slope_needs_no_groups():
    curve = lmcheck.lm("height ~ start + I(start^2) + feed", DATA)
    b = curve.coefficients
    for at, values in ((None, [DATA.start.mean()]), ({"start": [4, 7]}, [4, 7])):
        slopes = lmcheck.slopes(curve, "start", at=at).to_frame()
        assert_allclose(slopes["estimate"], b["start"] + 2 * b["I(start^2)"] * np.array(values))


def test_one_comparison_is_not_said_to_be_adjusted():
    assert "adjusted" not in str(lmcheck.pairwise(FIT, "water"))
    assert "are not adjusted" in str(lmcheck.pairwise(FIT, "water", by="feed"))
