"""Output as it is found: pasted through a web page, trimmed, from an old version, or from a rarer program."""

import re

import numpy as np  # noqa: F401, for patsy
import pandas as pd
import pytest
import scipy.stats
import statsmodels.formula.api as smf
from statsmodels.iolib.summary2 import summary_col
from statsmodels.stats.anova import anova_lm
from support.reference import REFERENCE

import lmcheck

CARS = pd.read_csv(REFERENCE / "data" / "mtcars.csv")
SIMPLE, FIT = smf.ols("mpg ~ wt", CARS).fit(), smf.ols("mpg ~ wt + qsec", CARS).fit()
LONGER = smf.ols("mpg ~ wt + qsec + hp", CARS).fit()
SUMMARY = str(lmcheck.summary(lmcheck.lm("mpg ~ wt", CARS)))


def rows(template, constant="Intercept", fit=FIT):
    """A line for each coefficient."""
    table = pd.concat([fit.params, fit.bse, fit.tvalues, fit.pvalues, fit.conf_int()], axis=1)
    names = (name.replace("Intercept", constant) for name in table.index)
    return "".join(template.format(name, *row) + "\n" for name, row in zip(names, table.values, strict=True))


def stata(fit):
    heading = "   mpg |      Coef.   Std. Err.     [95% Conf. Interval]\n"
    return heading + rows("{0:>6} | {1:10.4f} {2:10.4f} {5:12.4f} {6:11.4f}", "_cons", fit)


def assert_read(text, data=CARS, number=FIT.params["wt"], **given):
    """It agrees, and no longer does when the first digit of this number is changed."""
    audit = lmcheck.verify(text, data, **given)
    assert audit.ok, audit
    start = re.match(r"\d+\.\d", f"{abs(number):f}")[0]
    assert start in text
    assert lmcheck.verify(text.replace(start, "9" + start[1:], 1), data, **given).counts["disagrees"]


EXCEL = (
    f"Multiple R {FIT.rsquared**0.5:.6f}\nStandard Error {FIT.scale**0.5:.6f}\n\n"
    "Coefficients Standard Error t Stat P-value Lower 95% Upper 95%\n"
) + rows("{} {:.6f} {:.6f} {:.6f} {:.3G} {:.6f} {:.6f}")
OUTREG = (
    "\t(1)\t(2)\nVARIABLES\tmpg\tmpg\n"
    f"wt\t{SIMPLE.params['wt']:.3f}\t{FIT.params['wt']:.3f}\n\t({SIMPLE.bse['wt']:.3f})\t({FIT.bse['wt']:.3f})\n"
    f"qsec\t\t{FIT.params['qsec']:.3f}\n\t\t({FIT.bse['qsec']:.3f})\n"
    f"Constant\t{SIMPLE.params.iloc[0]:.2f}\t{FIT.params.iloc[0]:.2f}\n"
    f"\t({SIMPLE.bse.iloc[0]:.3f})\t({FIT.bse.iloc[0]:.3f})\n"
)
LAYOUTS = {
    "Excel with spaces": EXCEL,
    "Excel on one line": EXCEL.partition("\n\n")[2].replace("\n", " "),
    "outreg with tabs": OUTREG,
    "double spaced": str(FIT.summary()).replace("\n", "\n\n"),
    "SAS 6": "                  Parameter      Standard    T for H0:\n"
    "Variable  DF      Estimate         Error   Parameter=0    Prob > |T|\n"
    + rows("{:8}   1 {:13.6f} {:13.8f} {:13.3f} {:13.4f}", "INTERCEP").replace("0.0000\n", "0.0001\n"),
    "pander": "  Estimate   Std. Error   t value\n"
    + rows("**{}**   {:.4f}   {:.4f}   {:.2f}", "(Intercept)"),
    "tibble": "term  estimate  std.error\n" + rows("{}  {:.3f} e+ 0  {:.3f}e+ 0"),
    "pingouin": "names  coef  se  CI2.5  CI97.5\n" + rows("{0}  {1:.4f}  {2:.4f}  {5:.4f}  {6:.4f}"),
    "pyfixest's etable": "| | ('mpg', '(1)') |\n|:--|:--|\n"
    + rows("| ('coef', '{}') | {:.3f} |\n| | ({:.3f}) |")
    + "| ('stats', 'Observations') | 32 |\n",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_read(name):
    assert_read(LAYOUTS[name], response="mpg")


def test_a_call_above_a_table_gives_its_model():
    assert_read(
        "lm(formula = mpg ~ wt + qsec)\n            coef.est coef.se\n" + rows("{:11} {:8.3f} {:7.3f}")
    )
    calls = "Calls:\nm1: lm(formula = mpg ~ wt)\nm2: lm(formula = mpg ~ wt + qsec)\n\n"
    assert_read(calls + OUTREG.replace("\t(1)\t(2)\nVARIABLES\tmpg\tmpg", "\tm1\tm2"))


def test_names_that_python_or_a_maker_of_tables_has_rewritten():
    squared = smf.ols("mpg ~ wt + I(qsec ** 2) + hp", CARS).fit()
    assert_read(str(summary_col([squared], stars=True)), number=squared.params["wt"])
    dotted = CARS.rename(columns={"qsec": "mile.time"})
    tests = anova_lm(smf.ols("mpg ~ wt + Q('mile.time')", dotted).fit(), typ=2)
    assert_read(str(tests), dotted, tests["sum_sq"].iloc[1], response="mpg")
    assert_read(EXCEL.replace("qsec", "mile time"), dotted, response="mpg")


@pytest.mark.parametrize(
    "opening",
    ["regress mpg wt if am == 1\n\n", ". by am: regress mpg wt\n\n-> am = 1\n\n"],
    ids=["no prompt", "by"],
)
def test_statas_rows_are_taken_from_what_precedes_the_table(opening):
    manual = smf.ols("mpg ~ wt", CARS[CARS.am == 1]).fit()
    assert_read(opening + stata(manual), number=manual.params["Intercept"])


def test_statas_loops_and_broken_names():
    assert_read(". foreach v in mpg {\n  2. regress `v' wt qsec\n  3. }\n\n" + stata(FIT))
    squared = smf.ols("mpg ~ wt + I(wt**2)", CARS).fit()
    assert_read(stata(squared).replace("I(wt ** 2)", " c.wt#|\n  c.wt"), number=squared.params["wt"])


def test_spsss_change_statistics_are_of_the_step_from_the_model_before():
    f, p, _ = FIT.compare_f_test(SIMPLE)
    gain, line = FIT.rsquared - SIMPLE.rsquared, "\t{}\t{:.3f}\t{:.3f}"
    text = (
        "Model\tR\tR Square\tR Square Change\tF Change\tdf1\tdf2\tSig. F Change\n"
        f"1\t{SIMPLE.rsquared**0.5:.3f}\t{SIMPLE.rsquared:.3f}\t{SIMPLE.rsquared:.3f}\t{SIMPLE.fvalue:.3f}"
        f"\t1\t30\t.000\n2\t{FIT.rsquared**0.5:.3f}\t{FIT.rsquared:.3f}\t{gain:.3f}\t{f:.3f}\t1\t29\t{p:.3f}\n\n"
        f"Model\t\tB\tStd. Error\n1{rows(line, '(Constant)', SIMPLE)}2{rows(line, '(Constant)')}"
    )
    assert_read(text, number=f, response="mpg")
    assert lmcheck.verify(text.replace(f"{gain:.3f}", "0.174"), CARS, response="mpg").counts["disagrees"] == 1


def test_sass_sums_of_squares_for_each_coefficient():
    first = [len(CARS) * CARS.mpg.mean() ** 2, *anova_lm(FIT)["sum_sq"]]
    second = anova_lm(FIT, typ=3)["sum_sq"]
    lines = zip(rows("{:9} {:10.4f} {:10.4f}").splitlines(), first, second, strict=False)
    text = "Variable    Estimate  Std Error     Type I SS    Type II SS\n"
    text += "".join(f"{line} {one:13.4f} {two:13.4f}\n" for line, one, two in lines)
    for number in (first[1], second["wt"]):
        assert_read(text, number=number, response="mpg")


def test_measures_of_fit_may_stand_above_the_estimates():
    above = f"Dep. Variable\tmpg\tmpg\nR-squared\t{SIMPLE.rsquared:.3f}\t{FIT.rsquared:.3f}\n"
    assert_read(above + OUTREG.split("\n", 2)[2], number=FIT.rsquared)


def test_numpys_functions_in_a_name_are_evaluated():
    fit = smf.ols("mpg ~ wt + np.power(qsec, 2) + np.square(drat)", CARS).fit()
    assert_read(str(fit.summary()), number=fit.params["wt"])


def test_a_part_of_a_named_fits_summary():
    session = f"> fit <- lm(mpg ~ wt, data = d)\n> summary(fit)$r.squared\n[1] {SIMPLE.rsquared:.7f}\n"
    assert_read(session, number=SIMPLE.rsquared)


@pytest.mark.parametrize(
    "text",
    [
        "The Mixed Procedure\n\n" + LAYOUTS["pander"],
        "IV (2SLS) estimation\n\n" + stata(FIT),
        SUMMARY + "\nAnd this is what another program made of the same data.\n" + "\n".join(EXCEL.split()),
        "\t\tEstimate\tStd. Error\tt value\n" + rows("b\t{} {:.6f}\t{:.6f}\t{:.6f}"),
        "\tmpg\n" + rows("{}\t{:.3f}\n\t({:.3f})", fit=LONGER).partition(")\n")[2].partition("hp")[0],
    ],
    ids=["mixed", "instruments", "a cell to a line", "a number in a name", "rows left out"],
)
def test_what_cannot_be_checked_neither_passes_nor_fails(text):
    assert lmcheck.verify(text, CARS, response="mpg").verdict.startswith("INCOMPLETE")


def with_limits_in_one_cell(fits):
    """As sjPlot sets them, with a blank for a term that a model lacks."""
    lines = [["", *(name for _ in fits for name in ("mpg", "", ""))]]
    lines.append(["Predictors", *(name for _ in fits for name in ("Estimates", "CI", "p"))])
    for term in fits[-1].params.index:
        lines.append([term.replace("Intercept", "(Intercept)")])
        for fit in fits:
            if term in fit.params:
                limits = "{:.2f}&nbsp;&ndash;&nbsp;{:.2f}".format(*fit.conf_int().loc[term])
                lines[-1] += [f"{fit.params[term]:.2f}", limits, f"{fit.pvalues[term]:.3f}"]
            else:
                lines[-1] += ["", "", ""]
    return "<table>" + "".join(f"<tr><td>{'</td><td>'.join(line)}</td></tr>\n" for line in lines) + "</table>"


@pytest.mark.parametrize("fits", [[FIT], [SIMPLE, FIT]], ids=["one model", "two"])
def test_a_dash_between_limits_is_no_minus(fits):
    text = with_limits_in_one_cell(fits)
    audit = lmcheck.verify(text, CARS)
    assert audit.ok, audit
    assert len(audit.parts) == len(fits)
    assert lmcheck.verify(text.replace("&nbsp;1.47", "&nbsp;-1.47"), CARS).status == "failed"


def summary_above_a_glossary(fit, divisor):
    """As olsrr prints it. Its later versions divide the mean squared error by the rows."""
    mse = fit.ssr / divisor
    return f"""
                 Model Summary
R-Squared          {fit.rsquared:.3f}       RMSE        {mse**0.5:.3f}
Adj. R-Squared     {fit.rsquared_adj:.3f}       MSE         {mse:.3f}
 RMSE: Root Mean Square Error
 MSE: Mean Square Error
 MAE: Mean Absolute Error

                 ANOVA
              Sum of Squares     DF    Mean Square
Regression    {fit.ess:14.3f}     {fit.df_model:2.0f}    {fit.mse_model:11.3f}
Residual      {fit.ssr:14.3f}     {fit.df_resid:2.0f}    {fit.mse_resid:11.3f}

                 Parameter Estimates
------------------------------------------------------
      model       Beta    Std. Error          t    Sig
------------------------------------------------------
{rows("{0:>11} {1:10.3f} {2:13.3f} {3:10.3f}  {4:.3f}", "(Intercept)", fit)}
"""


@pytest.mark.parametrize("divisor", ["df_resid", "nobs"])
def test_a_summary_above_a_glossary_is_of_the_model_below_it(divisor):
    text = "".join(summary_above_a_glossary(fit, getattr(fit, divisor)) for fit in (SIMPLE, FIT))
    assert lmcheck.verify(text).status == "consistent"
    assert lmcheck.verify(text, CARS, response="mpg").ok
    mse = f"{FIT.ssr / getattr(FIT, divisor):.3f}"
    wrong = text.replace(f"MSE         {mse}", "MSE         9.999")
    assert lmcheck.verify(wrong, CARS, response="mpg").status == "failed"


@pytest.mark.parametrize(("df", "is_right"), [(2, True), (3, True), (4, False)])
def test_the_df_of_a_glance_without_nobs_may_be_the_rank(df, is_right):
    text = f"""
  r.squared adj.r.squared sigma statistic  p.value    df
1     {FIT.rsquared:.3f}         {FIT.rsquared_adj:.3f}  {FIT.scale**0.5:.2f}      {FIT.fvalue:.1f} \
{FIT.f_pvalue:.2e}     {df}
"""
    assert lmcheck.verify(text, CARS, formula="mpg ~ wt + qsec").ok == is_right


def test_a_sentence_that_starts_as_rs_residuals_do_is_prose():
    sentence = "Residuals: The residuals are the gaps, so that a car of 6 tons at 85 is 2.5 off the line."
    assert lmcheck.verify(f"{SUMMARY}\n\n{sentence}\n", CARS).ok


def test_lines_that_r_printed_as_strings_are_read():
    lines = str(summary_col([SIMPLE, FIT], stars=True)).split("\n")
    assert_read("\n".join(f'{f"[{k}]":>4} "{line:<60}"' for k, line in enumerate(lines, 1)))


@pytest.mark.filterwarnings("ignore:covariance of constraints")
def test_a_robust_f_may_test_fewer_slopes_than_the_model_has():
    fit = smf.ols("mpg ~ wt + C(carb)", CARS).fit(cov_type="HC0")  # two levels have one car each
    text, printed = str(fit.summary()), f"{fit.f_pvalue:.3g}"
    assert fit.f_pvalue != pytest.approx(
        scipy.stats.f.sf(fit.fvalue, fit.df_model, fit.df_resid), rel=0.1, abs=0
    )
    assert lmcheck.verify(text).status == "consistent"
    assert lmcheck.verify(text.replace(printed, f"{1.1 * fit.f_pvalue:.3g}")).status == "failed"


def test_data_that_are_printed_beside_a_summary_are_no_coefficients():
    text = SUMMARY.replace("\nwt ", f"\n{'16  4      1      0':>90}\nwt ")
    assert lmcheck.verify(text).status == "incomplete"


def test_a_remark_beside_the_residuals_is_not_counted_among_them():
    text = SUMMARY.replace("Residuals:", "Residuals:      0").partition("Residual standard")[0]
    assert "rows" not in {
        check.statistic for check in lmcheck.verify(text).checks if check.status == "disagrees"
    }


def test_stars_beside_rs_limits_need_not_be_rs():
    lines = rows("{0:<12} {1:7.3f}***  {4:.3f}  {5:7.3f} {6:7.3f}", "(Intercept)")
    assert (
        lmcheck.verify(
            "                Est.       p    2.5 %  97.5 %\n" + lines.replace("0.001", "0.003", 1)
        ).errors
        == ()
    )


def test_columns_of_deviations_are_no_analysis_of_variance():
    lines = [f"{k:>8}  {k - 2:10.3f}  {(k - 2) ** 2:12.3f}" for k in (1, 2, 3)]
    table = "\n".join(
        ["               (S - S)     (S - S )^2      SS", *lines, "   Total       0.000         2.000"]
    )
    audit = lmcheck.verify(
        f"{SUMMARY}\n\nAnd now to the data.\n\n{table.replace('(S - S )^2      SS', '(S - S )')}"
    )
    assert len(audit.parts) == 1


@pytest.mark.parametrize(
    ("heading", "p", "status"), [("SS      p", "0.000", "failed"), ("Sum of Squares", "", "incomplete")]
)
def test_wrong_sums_of_squares_without_their_df_are_not_skipped(heading, p, status):
    table = f"Source       {heading}\nRegression   947.725  {p}\nResidual     278.322\nTotal       1126.047"
    assert lmcheck.verify(f"{SUMMARY}\n\nNow its analysis.\n\n{table}\n", CARS).status == status
