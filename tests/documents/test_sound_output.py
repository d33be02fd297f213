"""Sound output with a quirk of its program or its page is not accused.

R printed its own, and Stata's is imitated.
"""

import warnings

import pytest
import statsmodels.formula.api as smf
from support.reference import dataset

import lmcheck

CARS = dataset("mtcars")

SUMMARY = """\
Call:
lm(formula = mpg ~ wt + hp, data = mtcars)

Residuals:
   Min     1Q Median     3Q    Max
-3.941 -1.600 -0.182  1.050  5.854

Coefficients:
            Estimate Std. Error t value Pr(>|t|)
(Intercept) 37.22727    1.59879  23.285  < 2e-16 ***
wt          -3.87783    0.63273  -6.129 1.12e-06 ***
hp          -0.03177    0.00903  -3.519  0.00145 **
---
Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1

Residual standard error: 2.593 on 29 degrees of freedom
Multiple R-squared:  0.8268,	Adjusted R-squared:  0.8148
F-statistic: 69.21 on 2 and 29 DF,  p-value: 9.109e-12
"""


def test_stars_that_markdown_took_for_emphasis_are_not_held():
    eaten = SUMMARY.replace("*", "").replace("0.00145 ", "0.00145 *")
    assert lmcheck.verify(eaten).status == "consistent"
    assert lmcheck.verify(SUMMARY.replace("0.00145 **", "0.00145 *")).status == "failed"


def test_stata_runs_a_sum_of_squares_into_its_df():
    # 100,002 rows with a slope of 2, 1 for the residual variance, and 100,000 for the squares of x.
    text = """\
      Source |       SS       df       MS              Number of obs =  100002
-------------+------------------------------           F(  1,100000) =       .
       Model |      400000     1      400000           Prob > F      =  0.0000
    Residual |      100000100000           1           R-squared     =  0.8000
-------------+------------------------------           Adj R-squared =  0.8000
       Total |      500000100001     4.99995           Root MSE      =       1

------------------------------------------------------------------------------
           y |      Coef.   Std. Err.      t    P>|t|     [95% Conf. Interval]
-------------+----------------------------------------------------------------
           x |          2   .0031623   632.46   0.000     1.993802    2.006198
       _cons |          1   .0031622   316.23   0.000      .993802    1.006198
------------------------------------------------------------------------------
"""
    assert lmcheck.verify(text).status in ("ok", "consistent")
    assert lmcheck.verify(text.replace("100000100000", "200000100000")).status == "failed"


PANEL = """\
Oneway (individual) effect Within Model

Note: Coefficient variance-covariance matrix supplied: vcovHC

Call:
plm(formula = inv ~ value + capital, data = Grunfeld)

Balanced Panel: n = 10, T = 20, N = 200

Residuals:
      Min.    1st Qu.     Median    3rd Qu.       Max.
-184.00857  -17.64316    0.56337   19.19222  250.70974

Coefficients:
        Estimate Std. Error t-value  Pr(>|t|)
value   0.110124   0.014342  7.6783 8.566e-13 ***
capital 0.310065   0.049793  6.2271 3.033e-09 ***
---
Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1

Total Sum of Squares:    2244400
Residual Sum of Squares: 523480
R-Squared:      0.76676
Adj. R-Squared: 0.75311
F-statistic: 31.7744 on 2 and 9 DF, p-value: 8.3417e-05
"""
CAR = """\
Call: lm(formula = mpg ~ wt + hp, data = mtcars)
Standard errors computed by hccm

Coefficients:
             Estimate Std. Error t value Pr(>|t|)
(Intercept) 37.227270   2.229805  16.695  < 2e-16 ***
wt          -3.877831   0.768519  -5.046 2.23e-05 ***
hp          -0.031773   0.009385  -3.385  0.00206 **
---
Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1

Residual standard deviation: 2.593 on 29 degrees of freedom
Multiple R-squared: 0.8268
F-statistic: 35.73 on 2 and 29 DF,  p-value: 1.499e-08
   AIC    BIC
156.65 162.52
"""
PADDED = """\
Pooling Model

Call:
plm(formula = inv ~ value + capital, data = Grunfeld, model = "pooling")

Balanced Panel: n = 10, T = 20, N = 200

Residuals:
   Min. 1st Qu.  Median 3rd Qu.    Max.
 -291.7   -30.0     5.3    34.8   369.4

Coefficients:
             Estimate Std. Error t-value Pr(>|t|)
(Intercept) -42.71437    9.51168   -4.49  1.2e-05 ***
value         0.11556    0.00584   19.80  < 2e-16 ***
capital       0.23068    0.02548    9.05  < 2e-16 ***
---
Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1

Total Sum of Squares:    9360000
Residual Sum of Squares: 1760000
R-Squared:      0.812
Adj. R-Squared: 0.811
F-statistic: 426.576 on 2 and 197 DF, p-value: <2e-16
"""
TINY = """\
            Df    Sum Sq   Mean Sq F value   Pr(>F)
wt           1 8.477e-10 8.477e-10  126.04 4.49e-12 ***
hp           1 8.330e-11 8.330e-11   12.38  0.00145 **
Residuals   29 1.950e-10 6.700e-12
---
Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1
"""


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (PANEL, "0.110124", "0.210124"),
        (CAR, "-3.877", "-4.877"),
        (PADDED, "9360000", "8360000"),
        (TINY, "8.477", "9.477"),
    ],
    ids=["plm with other errors and no index", "car with other errors", "plm at three digits", "aov"],
)
def test_rs_packages_are_held_to_their_own_conventions(text, old, new):
    assert lmcheck.verify(text).status in ("ok", "consistent")
    assert lmcheck.verify(text.replace(old, new)).status == "failed"


def test_a_table_of_scaled_predictors_is_not_refitted_unscaled():
    scaled = CARS.assign(wt=(CARS.wt - CARS.wt.mean()) / CARS.wt.std())
    fit = smf.ols("mpg ~ wt + am", scaled).fit()
    rows = [f"{t:12}{fit.params[t]:8.2f}{fit.bse[t]:8.2f}{fit.tvalues[t]:9.2f}" for t in fit.params.index]
    head = ["Observations: 32", "Dependent Variable: mpg", "", f"R² = {fit.rsquared:.2f}", ""]
    text = "\n".join([*head, "                Est.    S.E.   t val.", *rows, ""])
    note = "\nContinuous predictors are mean-centered and scaled by 1 s.d."
    audit = lmcheck.verify(text + note, CARS)
    assert audit.status == "incomplete"
    assert "centred or scaled" in str(audit)


def test_statsmodels_tests_of_constraints_are_no_model():
    fit = smf.ols("mpg ~ wt + hp", CARS).fit()
    audit = lmcheck.verify(f"{SUMMARY}\n{fit.t_test('wt = -3, hp = 1')}")
    assert (len(audit.parts), audit.skipped[0].what) == (1, "tests of constraints")


def test_a_first_stage_may_test_only_some_of_its_slopes():
    text = """\
. ivregress 2sls y w (x = z), robust first

First-stage regressions
-----------------------

                                                        Number of obs =  1,003
                                                        F(1, 1000)    =   9.00
                                                        Prob > F      = 0.0028
                                                        R-squared     = 0.5000
                                                        Adj R-squared = 0.4990
                                                        Root MSE      = 1.0000

------------------------------------------------------------------------------
             |               Robust
           x | Coefficient  std. err.      t    P>|t|     [95% conf. interval]
-------------+----------------------------------------------------------------
           w |          3          1     3.00   0.003     1.037661    4.962339
           z |          2          1     2.00   0.046     .0376609    3.962339
       _cons |          2          1     2.00   0.046     .0376609    3.962339
------------------------------------------------------------------------------
"""
    assert lmcheck.verify(text).status == "consistent"
    assert lmcheck.verify(text.replace("F(1, ", "F(3, ")).status == "failed"


def test_a_perfect_fit_earns_no_star():
    text = (
        "\tlva\nln\t0.291\n\t(0.000)\nlk\t0.218***\n\t(0.000)\nObservations\t7\n*** p<0.01, ** "
        "p<0.05, * p<0.1"
    )
    assert lmcheck.verify(text).status == "consistent"


def test_rs_session_is_no_table():
    session = (
        "R version 4.4.1 (2024-06-14)\nPlatform: x86_64-apple-darwin20\nRunning under: macOS Sonoma 14.7\n"
    )
    assert len(lmcheck.verify(f"{SUMMARY}\n{session}").parts) == 1


def test_long_numbers_in_the_foot_do_not_narrow_estimates_of_four_digits():
    text = SUMMARY.replace("2.593", "2.5934").replace("69.21", "69.211")
    for old, new in [
        ("37.22727    1.59879", "3.723e+01  1.599e+00"),
        ("-3.87783    0.63273", "-3.878e+00  6.327e-01"),
        ("-0.03177    0.00903", "-3.177e-02  9.030e-03"),
    ]:
        text = text.replace(old, new)
    assert lmcheck.verify(text, CARS).status == "ok"


def test_a_glm_pasted_without_its_first_line_is_skipped():
    text = SUMMARY.replace("Call:\nlm(", "glm(").partition("\n\nResidual standard")[0]
    assert "glm()" in lmcheck.verify(text).skipped[0].what


def test_aliased_rows_are_not_said_to_be_left_out():
    with warnings.catch_warnings(action="ignore"):
        text = str(smf.ols("mpg ~ wt + I(2 * wt)", CARS).fit().summary())
    audit = lmcheck.verify(text, CARS)
    assert audit.status != "failed"
    assert "leaves out" not in str(audit)
