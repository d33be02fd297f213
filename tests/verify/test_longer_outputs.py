"""Frequency weights, split tables, lists of residuals and as_csv. All but the last are imitations."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support.reference import REFERENCE, recorded

import lmcheck

CARS = pd.read_csv(REFERENCE / "data" / "mtcars.csv")
TEXTS = {case["id"]: case["text"] for case in recorded("outputs")}
PAGE = """
                                The SAS System     09:30 Monday, January 1, 2024   2

                               The REG Procedure
                            Dependent Variable: mpg
"""
HEADINGS = """
                               Parameter Estimates

                     Parameter     Standard
Variable     DF       Estimate        Error    t Value    Pr > |t|

"""
FIRST_ROWS = """\
Intercept     1       37.22727      1.59879      23.28      <.0001
wt            1       -3.87783      0.63273      -6.13      <.0001
"""
LAST_ROW = "hp            1       -0.03177      0.00903      -3.52      0.0015\n"
MORE_COLUMNS = """
                               Parameter Estimates

                      Variance
Variable     DF      Inflation       95% Confidence Limits

Intercept     1              0       33.95738       40.49716
wt            1        1.76662       -5.17192       -2.58375
hp            1        1.76662       -0.05024       -0.01331
"""
SAS = TEXTS["imitation of SAS, REG"].partition("Parameter Estimates")[0].rstrip(" ") + HEADINGS + FIRST_ROWS


def assert_checked(text, number, **given):
    assert (audit := lmcheck.verify(text, CARS, **given)).ok, audit
    assert not (audit := lmcheck.verify(text)).counts["disagrees"], audit
    assert number in text
    changed = text.replace(number, f"{float(number) + 0.1:.{len(number.partition('.')[2])}f}")
    assert lmcheck.verify(changed, CARS, **given).verdict.startswith("FAILED")


@pytest.mark.parametrize(
    ("rest", "number"),
    [
        (LAST_ROW + MORE_COLUMNS, "-5.17192"),
        (LAST_ROW + PAGE + MORE_COLUMNS, "1.76662"),
        (PAGE + HEADINGS + LAST_ROW + MORE_COLUMNS, "0.00903"),
    ],
    ids=["across", "across two pages", "down and across"],
)
def test_sas_s_split_tables_are_joined(rest, number):
    assert_checked(SAS + rest, number)


def test_another_response_s_table_is_not_joined():
    assert not lmcheck.verify(SAS + LAST_ROW + PAGE.replace("mpg", "qsec") + MORE_COLUMNS, CARS).ok


def stata(weights):
    fit = smf.ols("mpg ~ wt", CARS.loc[CARS.index.repeat(CARS.carb)]).fit()
    rows = "".join(
        f"{name:>12} | {fit.params[term]:10.5f} {fit.bse[term]:10.6f} {fit.tvalues[term]:8.2f}   0.000\n"
        for name, term in (("wt", "wt"), ("_cons", "Intercept"))
    )
    return (
        f". regress mpg wt [{weights}]\n\n"
        f"Number of obs   =   {fit.nobs:.0f}\nRoot MSE        =   {fit.scale**0.5:.4f}\n\n"
        f"         mpg | Coefficient  Std. err.      t    P>|t|\n{'-' * 13}+{'-' * 40}\n{rows}"
    ), f"{fit.bse['wt']:.6f}"


def test_frequency_weights_repeat_rows():
    assert_checked(*stata("fweight=carb"))
    assert not lmcheck.verify(stata("aweight=carb")[0], CARS).ok


@pytest.mark.parametrize(
    ("counts", "words"), [(1.5, "whole numbers"), (-1, "whole numbers"), (10**9, "limit")]
)
def test_frequencies_that_cannot_be_repeated_are_refused(counts, words):
    audit = lmcheck.verify(stata("fw=carb")[0], CARS.assign(carb=counts))
    assert audit.status == "incomplete"
    assert words in " ".join(str(audit).split())


@pytest.mark.parametrize("column", [0, 1, 2])
def test_excel_s_list_of_residuals(column):
    fit = smf.ols("mpg ~ wt + qsec", CARS).fit()
    table = np.column_stack([fit.fittedvalues, fit.resid, fit.resid / fit.resid.std()])
    rows = "".join(f"{k}\t" + "\t".join(f"{x:.6f}" for x in row) + "\n" for k, row in enumerate(table, 1))
    headings = "\n\n\nRESIDUAL OUTPUT\n\nObservation\tPredicted mpg\tResiduals\tStandard Residuals\n"
    assert_checked(TEXTS["imitation of Excel"] + headings + rows, f"{table[20, column]:.6f}", response="mpg")


@pytest.mark.parametrize("formula", ["mpg ~ wt + hp", "mpg ~ wt + C(cyl, Treatment(6))"])
def test_as_csv(formula):
    fit = smf.ols(formula, CARS).fit()
    for number in (f"{fit.params['wt']:.4f}", f"{fit.rsquared_adj:.3f}"):
        assert_checked(fit.summary().as_csv(), number)
    counts = [lmcheck.verify(text, CARS).counts for text in (fit.summary().as_csv(), str(fit.summary()))]
    assert counts[0] == counts[1]


def test_params_after_a_summary_are_checked_and_so_are_its_errors():
    fit = smf.ols("mpg ~ wt + hp", CARS).fit()
    text = f"{fit.summary()}\n\nfit.params\n\n{fit.params}\n"
    assert (audit := lmcheck.verify(text, CARS)).ok, audit
    assert not lmcheck.verify(text.replace("3.877831", "3.977831"), CARS).ok
    errors = f"{fit.summary()}\n\nfit.bse\n\n{fit.bse}\n"
    assert lmcheck.verify(errors, CARS).ok
    assert not lmcheck.verify(errors.replace("0.632733", "0.732733"), CARS).ok
