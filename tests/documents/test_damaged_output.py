"""Sound output that its program or a page has garbled is not accused. The printouts are R's and Stata's."""

import lmcheck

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
