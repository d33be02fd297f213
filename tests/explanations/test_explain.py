"""What an explanation says. Expected numbers are R's."""

import html
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from support.reference import dataset

import lmcheck
from lmcheck.api import explanations
from lmcheck.explanations import Explanation
from lmcheck.manual import CATALOGUE


def said(explanation):
    return " ".join(str(explanation).split())


def test_the_first_worked_example_is_explained_in_reading_order(models):
    explanation = lmcheck.explain(models("quartet1"))
    assert " ".join(derivation.statistic for derivation in explanation) == (
        "estimate residual_quartiles df_residual sigma std_error t_value p_value stars interval r_squared "
        "adj_r_squared f_statistic f_p_value log_likelihood aic bic r_squared_drop"
    )
    results = [
        str(explanation[name].result) for name in ("sigma", "r_squared", "adj_r_squared", "f_statistic")
    ]
    assert results == ["σ̂ = 1.140965", "R² = 0.7476681", "R̄² = 0.6845852", "F = 11.85214"]
    assert "XᵀX = [ 11 99 " in said(explanation)


def test_the_second_worked_example(models):
    text = said(lmcheck.explain(models("my_df"), full=True))
    for expected in (
        "F = 354.3369",
        "R² = 0.9497436",
        "= 1.008681e-32",
        "on 4 and 75 degrees of freedom",
        "to 0.3756416, the largest fall",
    ):
        assert expected in text
    assert "|20.6876284|" in str(lmcheck.explain(models("my_df"), "p_value", "X1"))


def test_the_five_common_mistakes_are_taught_right(models):
    text = said(lmcheck.explain(models("my_df"), full=True))
    for lesson in (
        "[(XᵀX)⁻¹]ⱼⱼ",
        "SEⱼ = σ̂ / √Sⱼⱼ × √VIFⱼ",
        "not the probability that the coefficient is 0, nor the height of the density",
        "rule of display",
        "subtraction cancels",
        "Nor can it be negative",
        "Unlike R², it can be negative",
    ):
        assert lesson in text
    assert "no intercept" not in text
    uncentred = lmcheck.explain(models("no intercept"))
    for statistic in ("r_squared", "adj_r_squared", "f_statistic"):
        assert "compares it with predicting 0 for every row" in str(uncentred[statistic].reading[-1])
    assert uncentred["r_squared"].steps[0].text.startswith("TSS = Σ yᵢ² =")


def test_steps_follow_the_catalogue(models, monkeypatch):
    monkeypatch.setattr(CATALOGUE["r_squared"], "formula", "model_ss / total_ss")
    derivation = lmcheck.explain(models("quartet1"), "r_squared")["r_squared"]
    assert derivation.steps[-1].text.startswith("R² = MSS / TSS = 30.858")
    assert "r_squared = model_ss / total_ss" in derivation.code


def test_leaving_out_a_term_matches_r():
    fit = lmcheck.lm("mpg ~ wt + factor(cyl) + hp", dataset("mtcars"))
    drops = lmcheck.explain(fit, "r_squared_drop")["r_squared_drop"].value
    assert_allclose(
        drops * fit.statistics.total_ss, [116.3900911870, 34.2701207568, 22.2810136837], rtol=1e-11
    )
    assert_allclose(
        fit.statistics.r_squared - drops, [0.753857806095, 0.826785451883, 0.837432525297], rtol=1e-11
    )


def test_a_term_that_an_aliased_column_replaces_costs_nothing(models):
    drops = lmcheck.explain(models("aliased"), "r_squared_drop")["r_squared_drop"].value
    assert drops.tolist()[:3] == [0, 0, 0]
    assert drops[3] > 0


def test_without_its_only_term_r_squared_is_exactly_zero():
    explanation = lmcheck.explain(lmcheck.lm("mpg ~ wt", dataset("mtcars")), "r_squared_drop")
    assert str(explanation["r_squared_drop"].result).endswith("to 0.")


def test_an_aliased_term_is_explained_as_such(models):
    (derivation,) = lmcheck.explain(models("aliased"), "std_error", "total")
    assert derivation.statistic == "aliased"
    assert derivation.steps[0].text == "x₃ = 1 × x₁ + 1 × x₂"


@pytest.mark.parametrize(
    ("kind", "reason"),
    [("no residual df", "as many coefficients as rows"), ("exact fit", "The fit is exact")],
)
def test_a_test_that_does_not_exist_is_not_shown(kind, reason, models):
    explanation = lmcheck.explain(models(kind))
    for statistic in ("t_value", "p_value", "interval", "f_p_value"):
        assert str(explanation[statistic].result) == "Undefined."
        assert reason in str(explanation[statistic].reading[0])


def test_no_python_value_leaks_into_the_words(kind, models):
    text = re.sub(r"(?m)^    .*", "", str(lmcheck.explain(models(kind), full=True)))
    assert not re.search(r"\bnan\b|\binf\b|None(?!\.)|np\.float|[\x00-\x09\\{}]", text)


def test_robust_tests_name_their_distribution(models):
    assert "P(Z > |zⱼ|)" in str(lmcheck.explain(models("statsmodels HC2 z"), "p_value"))
    clustered = said(lmcheck.explain(models("cluster uncorrected"), "p_value", "x1"))
    clusters = dataset("panel").firm.nunique()
    assert f"G - 1 = {clusters} - 1" in clustered
    assert f"P(T({clusters - 1}) >" in clustered


def test_agreement_tells_conventions_from_agreement(models):
    statuses = {d.statistic: d.agreement.status for d in lmcheck.explain(models("statsmodels"))}
    assert {name for name, status in statuses.items() if status == "convention"} == {"aic", "bic"}
    unchecked = {name for name, status in statuses.items() if status == "unchecked"}
    assert unchecked == {"residual_quartiles", "stars", "r_squared_drop"}
    assert "disagrees" not in statuses.values()
    assert (
        lmcheck.explain(models("statsmodels implicit intercept"))["r_squared"].agreement.status
        == "convention"
    )


def test_a_wrong_number_is_pinned_on_its_term():
    results = smf.ols("mpg ~ wt + C(cyl)", dataset("mtcars")).fit()
    results._results.params[1] *= 1.01
    wrong = lmcheck.explain(results, "estimate", "C(cyl)[T.6]")
    assert wrong["estimate"].agreement.status == "disagrees"
    assert "C(cyl)6" in str(wrong["estimate"].agreement.message)
    assert str(wrong).startswith("FAILED")
    assert lmcheck.explain(results, "estimate", "wt")["estimate"].agreement.status == "agrees"


def test_an_unknown_covariance_is_unchecked_and_said_to_be_replaced():
    panel = dataset("panel")
    results = smf.ols("y ~ x1", panel).fit(
        cov_type="hac-panel", cov_kwds={"groups": panel.firm, "maxlags": 1}
    )
    explanation = lmcheck.explain(results, "std_error")
    assert explanation["std_error"].agreement.status == "unchecked"
    assert "are the classical ones" in said(explanation)


def test_the_audit_runs_once(models, monkeypatch):
    calls = []
    monkeypatch.setattr(explanations, "audit", lambda fit: calls.append(fit) or lmcheck.audit(fit))
    explanation = lmcheck.explain(models("quartet1"))
    assert str(explanation)
    assert explanation.to_markdown()
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("statistic", "term", "message"),
    [
        ("rsquared", None, "nearest are: r_squared"),
        ("x1", None, "term='x1'"),
        (3, None, "Use one of"),
        ("sigma", "x1", "whole model"),
        ("estimate", "x3", "nearest are"),
        ("estimate", ["x1"], "name of a coefficient"),
    ],
)
def test_a_wrong_request_is_refused(statistic, term, message, models):
    with pytest.raises(lmcheck.LmcheckError, match=message):
        lmcheck.explain(models("quartet1"), statistic, term)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_squares_beyond_a_double_do_not_pass_for_an_exact_fit(scale, models):
    fit = lmcheck.lm("y ~ x1 + x2", dataset("quartet1") * scale)
    explanation = Explanation(fit.design, fit.statistics, lmcheck.audit(models("quartet1")))
    assert str(explanation["r_squared"].result) == "R² = 0.7476681"
    assert not re.search("fit is exact|Every residual is 0|already fits", said(explanation))


def test_a_given_scale_with_no_residual_df_has_errors_but_no_t_tests():
    frame = pd.DataFrame({"x": [1.0, 2], "y": [1.0, 5]})
    fit = lmcheck.lm("y ~ x", frame, cov_type="fixed scale", cov_kwds={"scale": 2})
    assert str(lmcheck.explain(fit, "std_error", "x")["std_error"].result) == "x 2"
    assert str(lmcheck.explain(fit)["p_value"].result) == "Undefined."
    assert "p =" not in str(lmcheck.interpret(fit))


def test_a_long_step_breaks_at_an_equals_sign_first(models):
    step = lmcheck.explain(models("my_df"), "adj_r_squared")["adj_r_squared"].steps[0]
    assert [line[0].text[0] for line in step.lines(50)] == ["=", "="]


def test_the_equation_has_the_digits_to_predict_with():
    year = np.arange(1990.0, 2020)
    frame = pd.DataFrame({"x": year, "y": np.sin(year / 4) + np.cos(year * 7) / 9})
    fit = lmcheck.lm("y ~ x + I(x^2) + I(x^3)", frame, tol=1e-12)
    shown = str(lmcheck.explain(fit, "sigma").equation).removeprefix("predicted y = ")
    predicted = eval(shown.replace("×", "*").replace("^", "**"), {"x": year, "I": np.asarray})
    assert np.abs(predicted - fit.statistics.fitted).max() < 0.1 * fit.statistics.sigma


def test_a_model_with_no_coefficients_compares_with_zero():
    cars = dataset("mtcars")
    sigma = lmcheck.explain(lmcheck.lm("mpg ~ 0", cars))["sigma"]
    assert sigma.value == pytest.approx((cars.mpg**2).mean() ** 0.5, rel=1e-14)


NAMES = [
    "<b>a</b> & b",
    "cost $ in $",
    "a|b",
    "a `tick`",
    r"\alpha \(x\)",
    "*x*_[y](z)",
    "two\nlines\x1b[2J",
    "\x02a\x03b\x04",
]


def test_names_stay_text():
    markdown_it = pytest.importorskip("markdown_it")
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(30, len(NAMES))), columns=NAMES)
    results = sm.OLS(pd.Series(rng.normal(size=30), name="<i>y</i>"), X).fit()
    explanation = lmcheck.explain(results, full=True)
    assert not re.search(r"[\x00-\x09\x0b-\x1f]", str(explanation))
    assert "<" not in explanation.code
    for derivation in explanation:
        assert not any(re.search("tick|alpha|cost", getattr(step, "latex", "")) for step in derivation.steps)
    render = markdown_it.MarkdownIt("commonmark").enable("table").render
    paragraph = lmcheck.interpret(results, labels={"a|b": "<u>$a$</u> *b*"})._repr_markdown_()
    maths = re.compile(r"\$\$?[^$]+\$\$?")  # which a notebook sets aside before it reads the Markdown
    for source in (explanation.to_markdown(), paragraph):
        assert not any(re.search("cost|<code|<span|`", found) for found in maths.findall(source))
        page = render(maths.sub("maths", source))
        assert not re.search("<(b|i|u|em|a)[ >]", page)
        text = html.unescape(re.sub("<.*?>", "", page))
        assert all(name in text for name in (*NAMES[:2], *NAMES[3:6], r"two\nlines"))


def test_all_the_latex_typesets(kind, models):
    convert = pytest.importorskip("latex2mathml.converter").convert
    explanation = lmcheck.explain(models(kind))
    steps = [step for derivation in explanation for step in derivation.steps if hasattr(step, "latex")]
    assert steps
    for latex in {re.sub(r"\d+", "1", step.latex) for step in steps}:
        assert "\\" not in convert(latex), latex
