"""Fits as people write them. Expected numbers are R's, on mtcars."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula
import statsmodels.formula.api as smf

import lmcheck

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def cars():
    return pd.read_csv(Path(__file__).parents[2] / "reference/data/mtcars.csv")


@pytest.fixture
def formulaic(monkeypatch):
    pytest.importorskip("formulaic")
    if not hasattr(statsmodels.formula, "options"):
        pytest.skip("statsmodels 0.14 has only patsy")
    monkeypatch.setattr(statsmodels.formula.options, "formula_engine", "formulaic")


def audit(formula, data, **arguments):
    return lmcheck.audit(smf.ols(formula, data).fit(**arguments))


def error(outcome, code):
    (finding,) = outcome.errors
    assert finding.code == code
    return finding.message


def said(outcome):
    return " ".join(finding.message for finding in outcome.findings)


@pytest.mark.parametrize(
    "term",
    [
        "np.maximum(hp - 100, 0)**3",
        "np.where(hp > 100, hp, 0)**3",
        "np.clip(hp, 0, 200)**3",
        "abs(hp - 100)**3",
        "hp.pow(3)",
        "(hp > 100) * hp.mul(hp)",
    ],
)
def test_overflow_is_found_through_functions_and_methods(cars, term):
    formula = f"mpg ~ I({term})"
    assert "overflowed int16" in error(audit(formula, cars.astype({"hp": "int16"})), "formula-trap")
    assert audit(formula, cars.astype({"hp": "int32"})).ok


def test_overflow_in_rows_that_are_not_selected_is_harmless(cars):
    assert audit("mpg ~ np.where(hp < 150, hp**2, 0)", cars.astype({"hp": "int16"})).ok


def test_overflow_is_found_in_nullable_integers_with_gaps(cars, formulaic):
    cars["hp"] = cars.hp.astype("Int16").where(cars.cyl > 4)
    assert "overflowed int16" in error(audit("mpg ~ I(hp**3)", cars), "formula-trap")


def test_a_record_array_is_data(cars, formulaic):
    assert audit("mpg ~ wt + I(hp**2)", cars[["mpg", "wt", "hp"]].to_records()).ok


@pytest.mark.parametrize("term", ["wt*wt", "wt:wt", "wt * wt"])
def test_a_term_crossed_with_itself_is_no_square(cars, term):
    assert "R² 0.819, not 0.753. Write I(wt**2)" in error(audit(f"mpg ~ wt + {term}", cars), "formula-trap")


@pytest.mark.parametrize("terms", ["wt + I(wt*wt)", "wt*wt2", "(wt + am)*(wt + am)", "wt*(am + wt)"])
def test_other_products_are_sound(cars, terms):
    assert audit(f"mpg ~ {terms}", cars.assign(wt2=cars.qsec)).ok


@pytest.mark.parametrize("kind", [float, lambda value: Decimal(str(value))])
def test_arithmetic_on_objects_gives_a_factor(cars, kind):
    cars["wt"] = pd.Series([kind(value) for value in cars.wt], dtype=object)
    message = error(audit("mpg ~ I(wt**2)", cars), "column-type")
    assert "`wt` holds numbers as objects" in message
    assert "R² 0.642" in message
    assert audit("mpg ~ I(wt > 3)", cars).ok


@pytest.mark.parametrize("pattern", ["{} {}", "{}.{},50", "{}'{}", "{},{} €", "({},{})", "${},{}"])
def test_formatted_numbers_are_found_and_need_more_than_to_numeric(cars, pattern):
    cars["wt"] = [pattern.format(*f"{value:.3f}".split(".")) for value in cars.wt]
    assert "are plain decimals" in error(audit("mpg ~ wt", cars), "column-type")


@pytest.mark.parametrize("pattern", ["%Y/%m/%d", "%d-%b-%Y", "%m/%d/%y", "%B %d, %Y", "%d.%m.%Y %H:%M"])
def test_dates_are_found_in_any_spelling(cars, pattern):
    cars["day"] = pd.date_range("2020-01-01", periods=16).repeat(2).strftime(pattern)
    assert "pd.to_datetime" in error(audit("mpg ~ day", cars), "column-type")


@pytest.mark.parametrize("levels", [["0.5", "1.0", "2.0"], [f"{k}.0" for k in range(8)]])
def test_a_few_numbers_as_text_are_a_factor(cars, levels):
    assert audit("mpg ~ dose", cars.assign(dose=np.resize(levels, 32))).ok


def test_text_dropped_as_missing_is_pointed_out(cars):
    outcome = audit("mpg ~ province", cars.assign(province=["Nan", "Tak", "Loei", "Trat"] * 8))
    assert "'Nan' in `province` for a missing value, and dropped its 8 rows" in said(outcome)


def test_rows_with_no_cluster_are_pointed_out(cars):
    outcome = audit("mpg ~ wt", cars, cov_type="cluster", cov_kwds={"groups": cars.carb.where(cars.carb > 1)})
    assert "cluster is missing in 7 rows" in said(outcome)


def test_too_few_clusters_spoil_only_f(cars):
    outcome = audit("mpg ~ wt + hp + qsec", cars, cov_type="cluster", cov_kwds={"groups": cars.gear})
    assert "The other numbers agree" in error(outcome, "degenerate-covariance")


def test_dropped_columns_are_audited_and_predicted(cars):
    results = smf.ols("mpg ~ wt + C(cyl)", cars, drop_cols=["C(cyl)[T.6]"]).fit()
    assert lmcheck.audit(results).ok
    predicted = lmcheck.predict(results, {"wt": [3, 3], "cyl": [6, 8]})
    assert predicted.tolist() == pytest.approx([22.3097989758818, 19.3489849395542], rel=1e-13)
    assert "reference level" not in str(lmcheck.interpret(results))


def test_columns_with_the_same_name_are_predicted(cars):
    X = sm.add_constant(pd.concat([cars.wt, cars.wt**2], axis=1))
    assert lmcheck.predict(sm.OLS(cars.mpg, X).fit(), X)[0] == pytest.approx(22.9131366644882, rel=1e-13)


def test_a_formula_without_an_intercept_has_none_whatever_its_columns(cars):
    results = smf.ols("mpg ~ 0 + one + wt", cars.assign(one=1.0)).fit()
    assert lmcheck.glance(results).r_squared[0] == pytest.approx(0.980179761197172, rel=1e-13)
    assert lmcheck.audit(results).ok
    assert "its R² is 0.9802 and its F 741.8" in said(lmcheck.audit(results))


def test_a_denied_constant_is_not_called_absent(cars):
    outcome = lmcheck.audit(sm.OLS(cars.mpg, sm.add_constant(cars.wt), hasconst=False).fit())
    assert "Without that argument R² is 0.7528" in said(outcome)


def test_aliased_columns_get_a_remedy_that_fits(cars):
    assert "constraints='center'" in error(audit("mpg ~ cr(wt, df=4)", cars), "aliased")
    assert audit("mpg ~ cr(wt, df=4, constraints='center')", cars).ok
    assert "condition number" not in said(audit("mpg ~ wt + none", cars.assign(none=0.0)))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
@pytest.mark.parametrize("fit", [lmcheck.lm, lambda *arguments: smf.ols(*arguments).fit()])
def test_extreme_units_are_no_perfect_fit(cars, scale, fit):
    outcome = lmcheck.audit(fit("mpg ~ wt + hp", cars[["mpg", "wt", "hp"]] * scale))
    assert "left the range of doubles" in error(outcome, "ill-conditioned")


@pytest.mark.parametrize("cov_type", ["nonrobust", "HC1"])
def test_a_model_with_no_coefficients_is_audited(cars, cov_type):
    outcome = lmcheck.audit(lmcheck.lm("mpg ~ 0 + offset(wt)", cars, cov_type=cov_type))
    claimed = {check.statistic: check.claimed for check in outcome.checks}
    assert outcome.ok
    assert claimed["sigma"] == pytest.approx(18.1862804316193, rel=1e-13)
    assert claimed["log_likelihood"] == pytest.approx(-138.2273926586215, rel=1e-13)
