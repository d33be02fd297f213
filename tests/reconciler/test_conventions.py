"""Notes give R's number. Each expected value is what R 4.5.3 printed for the call beside it."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support.reference import dataset

import lmcheck

CARS = dataset("mtcars").assign(
    box=lambda d: np.where(d.am == 1, "Manual", "auto"), size=lambda d: pd.Categorical(d.cyl, ordered=True)
)


def notes(results):
    audit = lmcheck.audit(results)
    assert audit.ok
    return [f"{finding.code}: {finding.message}" for finding in audit.findings]


@pytest.mark.parametrize(
    ("formula", "code", "words"),
    [
        ("mpg ~ wt", "convention", "AIC is 166.0294 and its BIC 170.4266"),  # AIC(m), BIC(m)
        ("mpg ~ wt + C(cyl)", "convention", "`wt` is 847.7252"),  # anova(lm(mpg ~ wt + factor(cyl)))
        ("mpg ~ box", "convention", "`Manual` is 7.244939"),  # coef(lm(mpg ~ box))
        ("mpg ~ size", "convention", "`size.L` is -8.176726"),  # coef(lm(mpg ~ ordered(cyl)))
        ("mpg ~ scale(wt)", "convention", "is -5.229338"),  # coef(lm(mpg ~ scale(wt)))
        (
            "mpg ~ 0 + C(cyl)",
            "intercept",
            "R² is 0.9785 and its F 440.9",
        ),  # summary(lm(mpg ~ 0 + factor(cyl)))
        ("mpg ~ 0 + wt", "intercept", "would be 0.7528"),  # summary(lm(mpg ~ wt))
    ],
)
def test_notes_give_r_s_number(formula, code, words):
    assert any(note.startswith(code) and words in note for note in notes(smf.ols(formula, CARS).fit()))


def test_z_against_t():
    results = smf.ols("mpg ~ qsec", CARS).fit(cov_type="HC1")
    assert "`qsec` is 0.004429" in notes(results)[0]  # coeftest(m, vcovHC(m, "HC1"))


def test_a_comparison_with_a_missing_value():
    results = smf.ols("mpg ~ I(wt > 3)", CARS.assign(wt=CARS.wt.where(CARS.index > 1))).fit()
    assert "2 rows where `wt` is missing" in notes(results)[0]


def test_a_plain_fit_has_one_note():
    assert len(notes(smf.ols("mpg ~ C(cyl) + wt + C(cyl):wt", CARS).fit())) == 1
    assert len(notes(sm.OLS(CARS.mpg, sm.add_constant(CARS.wt)).fit())) == 1
