"""The results section. Expected numbers are R's."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support.reference import dataset

import lmcheck
from lmcheck.explanations.variables import logarithm_of


def cars(formula, alpha=0.05, labels=None, **options):
    frame = dataset("mtcars")
    frame = frame.assign(manual=frame.am == 1, size=pd.Categorical(frame.gear, ordered=True))
    return str(lmcheck.interpret(lmcheck.lm(formula, frame, **options), alpha, labels))


def test_the_worked_example(models):
    text = str(lmcheck.interpret(models("my_df")))
    assert "R² = .950" in text
    assert "F(4, 75) = 354.34, p < .001" in text
    assert re.search(
        r"unit of X1 was associated with a mean y that was [\d.]+ higher \([^)]*t\(75\) = 20.69, p < .001",
        text,
    )
    assert re.search(r"unit of X2 was associated with a mean y that was [\d.]+ lower", text)
    assert "No association was detected for X3 (" in text


def test_a_factor_is_tested_whole_and_its_levels_are_compared():
    text = cars("mpg ~ wt + factor(cyl) + hp", alpha=0.1)
    assert "An association was detected for cyl as a whole (F(2, 27) = 2.88, p = .074)" in text
    assert (
        "Mean mpg was 3.36 lower for cyl = 6 than for cyl = 4 "
        "(difference = -3.36, Tukey-adjusted 90% CI [-6.36, -0.36], t(27) = -2.40, Tukey-adjusted p = .060)"
    ) in text
    assert "No other pair of levels of cyl differed detectably" in text
    assert "No association was detected for cyl as a whole" in cars("mpg ~ wt + factor(cyl) + hp")


def test_the_one_pair_that_differs_is_found_although_neither_is_the_reference():
    """The data are R's PlantGrowth, from Dobson (1983)."""
    weights = [4.17, 5.58, 5.18, 6.11, 4.5, 4.61, 5.17, 4.53, 5.33, 5.14, 4.81, 4.17, 4.41, 3.59, 5.87]
    weights += [3.83, 6.03, 4.89, 4.32, 4.69, 6.31, 5.12, 5.54, 5.5, 5.37, 5.29, 4.92, 6.15, 5.8, 5.26]
    plants = {"weight": weights, "group": np.repeat(["ctrl", "trt1", "trt2"], 10)}
    text = str(lmcheck.interpret(lmcheck.lm("weight ~ group", plants)))
    assert re.search(
        r"higher for group = trt2 than for group = trt1 \(.*= 3.10, Tukey-adjusted p = .012\)", text
    )


@pytest.mark.parametrize("coding", ["contr.sum", "contr.helmert", "contr.SAS"])
def test_a_two_way_paragraph_does_not_depend_on_the_coding(coding):
    formula = "mpg ~ factor(cyl) * factor(am) + wt"
    text = cars(formula, 0.3, contrasts={"factor(cyl)": coding, "factor(am)": coding})
    assert text == cars(formula, 0.3)
    assert "An overall association was detected for cyl (Type II F(2, 25) = 7.28, p = .003)" in text
    assert "were 23.27 for cyl = 4 (95% CI [21.04, 25.51])" in cars(formula)
    assert re.findall("interaction of (.*?) was", text) == ["cyl and am"]
    assert "Within cyl = 4, " in text
    assert "are 0" not in text


def test_an_estimate_under_sum_contrasts_is_said_to_be_an_average():
    fit = lmcheck.lm("mpg ~ wt * factor(am)", dataset("mtcars"), contrasts={"factor(am)": "contr.sum"})
    assert "averaged over the levels of am" in str(
        lmcheck.explain(fit, "estimate", "wt")["estimate"].reading[0]
    )


def test_a_robust_fit_gets_the_wald_test_of_lmtest():
    text = cars("mpg ~ wt + factor(cyl) + hp", cov_type="HC3")
    assert "cyl as a whole (Wald F(2, 27) = 3.84, p = .034)" in text
    assert "Standard errors are heteroskedasticity-robust (HC3)" in text


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (
            "log(mpg) ~ log(hp) + factor(am)",
            "Each doubling of hp was associated with a geometric mean mpg that was 27.3% lower "
            "(95% CI 21.5% to 32.6%;",
        ),
        ("log10(mpg) ~ log(hp, base = 2) + manual", "geometric mean mpg that was 27.3% lower"),
        ("log2(mpg) ~ np.log(hp) + manual", "Geometric mean mpg was 21.6% higher for manual = TRUE"),
        ("mpg ~ log10(disp)", "Each doubling of disp was associated with a mean mpg that was 6.44 lower"),
        ("mpg ~ (cyl == 4) + wt", "4.76 higher for (cyl == 4) = TRUE"),
        ("mpg ~ log(qsec)", "Each 1% more qsec"),
        (
            "mpg ~ scale(wt)",
            "additional standard deviation of wt was associated with a mean mpg that was 5.23 lower",
        ),
        ("sqrt(mpg) ~ sqrt(wt)", "0.1 units of sqrt(wt) was associated with a mean sqrt(mpg) that"),
        (
            "mpg ~ wt * factor(am)",
            "Within am = 1, each additional unit of wt was associated with a mean mpg that was 9.08 lower",
        ),
        (
            "mpg ~ wt * am",
            "Within am = 0, each additional unit of wt was associated with a mean mpg that was 3.79 lower",
        ),
        ("mpg ~ am", "Mean mpg was 7.24 higher for am = 1 than for am = 0"),
        (
            "mpg ~ I(wt / 8)",
            "Each additional 0.1 units of I(wt/8) was associated with a mean mpg that was 4.28 lower",
        ),
        (
            "mpg ~ I(wt * 2000)",
            "Each additional 1,000 units of I(wt * 2000) was associated with a mean mpg that was 2.67",
        ),
        (
            "mpg ~ factor(cyl) / wt",
            "Within cyl = 8, each additional unit of wt was associated with a mean mpg that was 2.19 lower",
        ),
        ("mpg ~ wt * scale(hp)", "With hp at its mean, each additional unit of wt"),
        ("mpg ~ wt * C(cyl, Sum)", "Averaged over the levels of cyl, each additional unit of wt"),
        ("mpg ~ size", "The linear trend over the levels of size was positive"),
        ("mpg ~ 0 + factor(cyl)", "Mean mpg for cyl = 4 was estimated at 26.66"),
        ("mpg ~ 0 + wt", "of the sum of squares of mpg about zero (uncentred R²"),
        ("mpg ~ 1", "Mean mpg was estimated at 20.09"),
        ("mpg ~ factor(hp)", "Means of mpg ranged from 10.40 for hp = 205"),
    ],
)
def test_wording(formula, expected):
    assert expected in cars(formula)


@pytest.mark.parametrize("formula", ["mpg ~ hp + I(hp^2)", "mpg ~ poly(hp, 2)", "mpg ~ hp + log(hp)"])
def test_the_columns_of_a_curve_are_not_read_as_slopes(formula):
    text = cars(formula)
    assert "An association was detected for hp as a whole" in text
    assert not re.search("unit of|doubling|No association", text)


def test_coefficients_that_carry_an_aliased_column_are_not_read_as_slopes(models):
    text = str(lmcheck.interpret(models("aliased")))
    assert "unit of wt" not in text
    assert "The coefficient of wt, which includes the part of an aliased column, was negative" in text
    assert "No coefficient could be estimated for total" in text


def test_many_undetected_terms_are_only_named(models):
    missed = int((models("wide").statistics.p_value[1:] >= 0.05).sum())
    assert re.search(
        rf"detected for {missed} terms: (x\d+, )+x\d+ and x\d+\.", str(lmcheck.interpret(models("wide")))
    )


def test_an_interaction_leads_with_its_size_even_if_it_is_not_detected():
    """``coef(lm(mpg ~ am * vs, mtcars))`` ends with 2.928571."""
    opening, interaction, *_ = cars("mpg ~ am * vs").split("\n\n")
    assert opening.startswith("A linear regression")
    assert interaction.startswith("No interaction of am and vs was detected")
    assert "(difference in differences = 2.93, " in interaction


def test_a_fit_that_is_exact_but_for_rounding_disowns_its_tests():
    with pytest.warns(lmcheck.LmcheckWarning, match="perfectly"):
        assert "the tests below mean nothing" in cars("I(wt / 3 + 0.1) ~ wt")


def test_labels():
    labels = {"mpg": "mileage", "hp": "power", "cyl": "cylinders", ("cyl", 8): "V8 engines", "unused": "x"}
    text = cars("log(mpg) ~ log(hp) + factor(cyl)", labels=labels)
    assert "regression of log(mileage) on log(power) and cylinders" in text
    assert "doubling of power" in text
    assert "V8 engines" in text
    assert not re.search(r"mpg|hp|cyl\b", text)


def test_statsmodels_results_read_as_lm_does():
    results = smf.ols("np.log(mpg) ~ np.log(hp) + C(am)", dataset("mtcars")).fit()
    assert "21.6% higher for am = 1 than for the reference level, am = 0" in str(lmcheck.interpret(results))


def test_it_never_claims_a_cause_no_effect_or_a_p_of_zero(kind, models):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", lmcheck.LmcheckWarning)
        text = str(lmcheck.interpret(models(kind)))
    assert not re.search(r"(?i)effect|cause|impact|leads? to|led to|increase|decrease|\bnan\b|\binf\b", text)
    assert not re.search(r"p = 0?\.?0+\b(?!\.)", text)
    assert ("z = " in text) == kind.endswith(" z") or kind == "statsmodels arrays"


@pytest.mark.parametrize("seed", range(40))
def test_shown_numbers_agree_with_the_verdict_at_any_scale_and_alpha(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=20)
    frame = pd.DataFrame(
        {"x": x * 10.0 ** rng.integers(-12, 12), "y": x * rng.normal() + rng.normal(size=20)}
    )
    fit = lmcheck.lm("y ~ x", frame)
    p = fit.statistics.p_value[1]
    alpha = float(f"{max(min(p, 0.9), 1e-11):.2g}")
    text = str(lmcheck.interpret(fit, alpha))
    b, low, high, sign, shown = re.search(
        r"b = (\S+), \S+ CI \[(\S+), (\S+)\], .*?, p (.) ([.\d]+)\)", text
    ).groups()
    detected = "No association" not in text
    assert detected == (p < alpha) == (float(low) * float(high) > 0)
    assert detected == (float(shown) <= alpha if sign == "<" else float(shown) < alpha)
    assert float(low) < float(b) < float(high)


@pytest.mark.parametrize("label", ["log(x) + log(z)", "log(x, b)", "log1p(x)", "catalog(x)", "I(log(x)^2)"])
def test_what_only_looks_like_a_logarithm(label):
    assert logarithm_of(label) is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 5}, "alpha is 5"),
        ({"alpha": "a"}, "alpha"),
        ({"labels": ["a"]}, "dict"),
        ({"labels": {"x1": 1}}, "x1"),
    ],
)
def test_bad_options_are_refused(options, message, models):
    with pytest.raises(lmcheck.LmcheckError, match=message):
        lmcheck.interpret(models("quartet1"), **options)
