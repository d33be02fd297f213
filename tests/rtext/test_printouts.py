"""summary, anova and confint, beyond the text that R recorded."""

import re

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from support.reference import dataset, recorded

import lmcheck
from lmcheck.errors import InputError, LmcheckWarning, UnsupportedModelError

R = {case["id"]: case["r"] for case in recorded("models")}
PRINTOUTS = (lmcheck.summary, lmcheck.anova, lmcheck.confint)
FULL = "y ~ X1 + X2 + X3 + X4"


def after_the_call(text):
    return str(text).partition("Residuals:")[2]


def test_the_worked_examples_give_their_published_figures():
    quartet = str(lmcheck.summary(lmcheck.lm("y ~ x1 + x2", dataset("quartet1")), digits=7))
    assert all(figure in quartet for figure in ("1.140965", "0.7476681", "0.6845852", "11.85214"))
    full = str(lmcheck.summary(lmcheck.lm(FULL, dataset("my_df")), digits=7))
    assert all(figure in full for figure in ("354.3369 on 4 and 75 DF", "0.9497436", "20.68763"))


@pytest.mark.filterwarnings("error")
def test_statsmodels_results_print_as_r_does():
    data = dataset("my_df")
    full, null = smf.ols(FULL, data).fit(), smf.ols("y ~ 1", data).fit()
    assert after_the_call(lmcheck.summary(full)) == after_the_call(R["my_df"]["summary"]["text"])
    assert str(lmcheck.anova(full)) == R["my_df"]["anova"]["text"]
    assert str(lmcheck.confint(full)) == R["my_df"]["confint"]["text"]
    assert str(lmcheck.anova(null, full)) == R["null against full"]["nested"]["text"]


def test_fits_to_arrays_can_be_compared_with_any_other():
    data = dataset("my_df").set_axis(range(100, 180))
    full = sm.OLS(data.y.to_numpy(), sm.add_constant(data.drop(columns="y").to_numpy())).fit()
    lines = str(lmcheck.anova(lmcheck.lm("y ~ 1", data), full)).splitlines()
    assert lines[3] == "Model 2: y ~ x1 + x2 + x3 + x4"
    assert lines[4:] == R["null against full"]["nested"]["text"].splitlines()[4:]


@pytest.mark.parametrize("printout", PRINTOUTS)
def test_where_statsmodels_is_wrong_the_right_numbers_come_with_a_warning(printout):
    data = dataset("my_df").assign(X1=lambda d: d.X1 * 1e17)
    with pytest.warns(LmcheckWarning, match="statsmodels differs") as caught:
        shown = printout(smf.ols(FULL, data).fit())
    assert caught[0].filename == __file__
    assert_allclose(shown.to_frame(), printout(lmcheck.lm(FULL, data)).to_frame(), rtol=1e-13)


@pytest.mark.filterwarnings("error::lmcheck.errors.LmcheckWarning")
@pytest.mark.parametrize("printout", PRINTOUTS[:2])
def test_the_tests_of_a_perfect_fit_come_with_a_warning(printout):
    data = dataset("my_df")
    with pytest.warns(LmcheckWarning, match="perfectly"):
        printout(lmcheck.lm("I(0.1 * X1 + 3) ~ X1", data))
    printout(lmcheck.lm("I(0.1 * X1 + X2 / 1e8) ~ X1", data))


@pytest.mark.parametrize("printout", PRINTOUTS)
def test_a_printout_shows_itself_at_a_prompt_and_in_a_notebook(printout):
    data = dataset("quartet1").rename(columns={"x1": "<img src=x> & co"})
    shown = printout(lmcheck.lm("y ~ `<img src=x> & co`", data))
    assert repr(shown) + "\n" == str(shown)
    assert "&lt;img src=x&gt; &amp; co" in shown._repr_html_()
    tags = set(re.findall(r"<(\w+)", shown._repr_html_()))
    assert tags == {"pre"} if printout is lmcheck.summary else "table" in tags and "img" not in tags


def test_frames_have_the_headings_of_r_and_are_the_callers_own():
    fit = lmcheck.lm("y ~ x1 + x2", dataset("quartet1"))
    headings = [
        ["Estimate", "Std. Error", "t value", "Pr(>|t|)"],
        ["Df", "Sum Sq", "Mean Sq", "F value", "Pr(>F)"],
        ["2.5 %", "97.5 %"],
    ]
    for printout, expected in zip(PRINTOUTS, headings, strict=True):
        shown = printout(fit)
        before, frame = str(shown), shown.to_frame()
        assert list(frame.columns) == expected
        frame.iloc[:, :] = 0.0
        assert str(shown) == before


@pytest.mark.parametrize("use_t", [True, False])
def test_a_robust_summary_names_its_errors_and_shows_the_tests_of_lmtest(use_t):
    case = next(case for case in recorded("sandwich") if case["cov_type"] == "HC3")
    results = smf.ols(case["formula"], dataset("panel")).fit(cov_type="HC3", use_t=use_t)
    lines = str(lmcheck.summary(results, digits=5)).splitlines()
    table = case["coeftest_t" if use_t else "coeftest_z"][3:-1]
    start = lines.index("Coefficients:") + 1
    assert lines[start : start + len(table)] == table
    assert "Standard errors: heteroskedasticity-robust (HC3)" in lines
    assert lines[-2].startswith(f"Wald F-statistic: {case['wald_f']:6.5g} on 2 and 117 DF")


def test_clustered_tests_state_their_own_df_and_anova_says_it_is_classical():
    panel = dataset("panel")
    fit = lmcheck.lm("y ~ x1 + x2", panel, cov_type="cluster", cov_kwds={"groups": "firm"})
    text = str(lmcheck.summary(fit))
    assert "Standard errors: cluster-robust (15 clusters), t on 14 DF\n" in text
    assert " on 2 and 14 DF" in text
    classical = lmcheck.lm("y ~ x1 + x2", panel)
    assert "classical F tests" in str(lmcheck.anova(fit))
    assert lmcheck.anova(fit).to_frame().equals(lmcheck.anova(classical).to_frame())


def test_few_residuals_are_listed_under_the_labels_of_the_data():
    cars = dataset("mtcars").set_index("model")
    text = str(lmcheck.summary(lmcheck.lm("mpg ~ wt", cars, subset="gear == 5")))
    assert " Porsche 914-2   Lotus Europa Ford Pantera L   Ferrari Dino  Maserati Bora \n" in text


@pytest.mark.parametrize(
    ("formula", "arguments", "cause"),
    [
        ("y ~ dose + 身長", {}, r"different rows \(30 and 29\).*Missing values"),
        ("y ~ dose + smoker", {"subset": "dose > 10"}, "different rows.*subset"),
        ("log(y) ~ dose + smoker", {}, r"different responses \(`y` and `log\(y\)`"),
        ("y ~ dose + smoker", {"weights": "w"}, "different weights"),
    ],
)
def test_anova_refuses_models_of_different_data(formula, arguments, cause):
    trial = dataset("trial")
    small = lmcheck.lm("y ~ dose", trial)
    with pytest.raises(InputError, match=f"Models 1 and 3 .*{cause}"):
        lmcheck.anova(small, small, lmcheck.lm(formula, trial, **arguments))


def test_anova_refuses_as_many_rows_that_are_not_the_same_rows():
    cars = dataset("mtcars")  # its first two rows have the same mpg
    without_first, without_second = (
        lmcheck.lm("mpg ~ wt", cars, subset=np.arange(32) != row) for row in (0, 1)
    )
    with pytest.raises(InputError, match="one has row 1 where the other has 0"):
        lmcheck.anova(without_first, without_second)


@pytest.mark.parametrize("printout", PRINTOUTS)
def test_bad_arguments_are_refused(printout):
    fit = lmcheck.lm("y ~ x1", dataset("quartet1"))
    for digits in (0, 23, 2.5, "4"):
        with pytest.raises(InputError, match="digits"):
            printout(fit, digits=digits)
    with pytest.raises(UnsupportedModelError):
        printout("y ~ x1")


@pytest.mark.parametrize("level", [0, 95, "0.95"])
def test_a_level_is_a_share(level):
    with pytest.raises(InputError, match="level"):
        lmcheck.confint(lmcheck.lm("y ~ x1", dataset("quartet1")), level)
