"""Statistics in prose.

The numbers are those of R's summary of mpg ~ wt + hp, and of its pt, pf and pchisq.
"""

import numpy as np
import pytest
from support.reference import dataset

import lmcheck

CARS = dataset("mtcars")
SUMMARY = f"```\n{lmcheck.summary(lmcheck.lm('mpg ~ wt + hp', CARS))}```\n\n"


def sentences(text, before=SUMMARY, **options):
    return [part for part in lmcheck.verify(before + text, **options).parts if part.kind == "sentence"]


@pytest.mark.parametrize(
    "text",
    [
        "About 83% of the variation in mileage is explained by the two.",
        "It has an adjusted R-squared of 81.5%.",
        "We find $R^2 = 0.8268$ here.",
        "The intercept is 37.23, and the slope for wt was -3.88 (SE = 0.63).",
        "Power mattered, *t*(29) = 3.52, *p* = .001.",
        "Weight mattered, b = −3.88, 90% CI [−4.95, −2.80],\nt(29) = −6.13, p < .001.",
        "In a one-tailed test, power mattered, t(29) = -3.52, p = .0007.",
    ],
)
def test_a_true_sentence_is_traced_to_its_line(text):
    parts = sentences(text)
    assert parts
    assert all(part.ok for part in parts), parts
    assert all(check.source.line < 25 for part in parts for check in part.checks)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Groups differed, t(40) = 2.10, p = .42.", "by its test and the df"),
        ("Groups differed, F(2, 57) = 2.10, p < .05.", "by its test and the df"),
        ("They were related, χ²(2, N = 80) = 9.21, p = .10.", "by its test and the df"),
        ("They were related, r(28) = .20, p < .01.", "by its test and the df"),
        ("It rose, b = 1.50, SE = 0.25, t(80) = 3.00, p = .004.", "by its estimate and standard error"),
        ("The fit was good, adjusted R² = .851, F(2, 29) = 69.21, p < .001.", "but is 0.8148 at line"),
        ("Weight mattered, b = −3.78, SE = 0.633, t(29) = −6.129, p < .001.", "but is -3.87783 at line"),
    ],
)
def test_a_sentence_fails_by_its_own_numbers_or_by_the_model_that_they_identify(text, words):
    (part,) = sentences(text)
    assert words in part.errors[0].message


@pytest.mark.parametrize(
    "text",
    [
        "Groups differed, t(40) = 2.10, p = .042.",
        "With Tukey's adjustment they did not, t(40) = 2.10, p = .103.",
        "By a one-sided test they differed, t(40) = 1.80, p = .04.",
        "Smith found that the coefficient of hp is -0.05.",
        "The R-squared is 0.815.",
        "It rose from R² = .753 in the first model, F(2, 29) = 12.4, p < .001.",
    ],
)
def test_what_no_output_gives_is_untraced_and_never_fails(text):
    audit = lmcheck.verify(SUMMARY + text)
    assert audit.status == "consistent"
    assert "untraced" in str(audit)


@pytest.mark.parametrize(
    "text",
    [
        "An R² of 1 is a perfect fit, and we want R² > 0.7 and p < 0.05.",
        "If the R-squared is 0.25, most of the variance is left.",
        "The correlation coefficient is 0.45, and ΔR² = .07.",
        "We draw B = 1000 samples, and reject beyond t = 1.96.",
        "It explains more than 80% of the variance.",
    ],
)
def test_a_threshold_or_an_illustration_claims_nothing(text):
    assert lmcheck.verify(SUMMARY + text).ok
    assert not sentences(text)


def test_what_a_command_printed_is_no_prose():
    assert not sentences("> t.test(x)\nt = 2.5, df = 9, p-value = 0.9\n")


def test_prose_can_be_left_out():
    assert lmcheck.verify(f"{SUMMARY}Groups differed, t(40) = 2.10, p = .42.", prose=False).ok


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3"])
@pytest.mark.parametrize(
    "formula",
    [
        "mpg ~ wt + hp",
        "log(mpg) ~ wt * hp + factor(gear)",
        "mpg ~ factor(cyl) * factor(am) + log(hp)",
        "qsec ~ I(wt^2) + wt",
    ],
)
def test_what_interpret_writes_verifies(formula, cov_type, seed):
    rng = np.random.default_rng(seed)
    cars = CARS.assign(mpg=CARS.mpg * rng.lognormal(seed, 0.1, 32), qsec=CARS.qsec + rng.normal(size=32))
    fit = lmcheck.lm(formula, cars, cov_type=cov_type)
    audit = lmcheck.verify(f"```\n{lmcheck.summary(fit)}```\n\n{lmcheck.interpret(fit)}", cars)
    assert audit.status in (("ok",) if formula == "mpg ~ wt + hp" else ("ok", "consistent")), audit
    assert any(part.ok for part in audit.parts if part.kind == "sentence")
