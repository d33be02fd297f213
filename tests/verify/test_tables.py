"""Tables of coefficients in other programs' layouts. Their numbers come from statsmodels or from R."""

import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support.printouts import CASES
from support.reference import dataset

import lmcheck
from lmcheck.errors import InputError

CARS = dataset("mtcars")
PANEL = dataset("panel")
BROOM = ["estimate", "std.error", "statistic", "p.value", "conf.low", "conf.high"]


def fitted(formula, data=CARS, alpha=0.05, **options):
    """statsmodels' table: Coef., Std.Err., t, P>|t|, [0.025 and 0.975]."""
    return smf.ols(formula, data).fit(**options).summary2(alpha=alpha).tables[1]


def relabelled(table, names, headings):
    return table.set_axis(names).set_axis(headings, axis=1)


def notes(audit):
    return " ".join(finding.message for finding in audit.findings)


def assert_passes_and_can_fail(table, data, formula, **options):
    before = table.copy()
    audit = lmcheck.verify(table, data, formula, **options)
    assert audit.ok, audit
    pd.testing.assert_frame_equal(table, before)
    other = data.assign(**{formula.split()[0]: lambda frame: frame[formula.split()[0]] * 1.01})
    assert not lmcheck.verify(table, other, formula, **options).ok
    return audit


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("mpg ~ wt + C(cyl)", "mpg ~ wt + C(cyl)"),
        ("mpg ~ wt + C(cyl)", "mpg ~ wt + factor(cyl)"),
        ("mpg ~ wt + C(cyl)", "mpg ~ wt + cyl"),
        ("mpg ~ wt * C(cyl, Treatment(reference=6))", "mpg ~ wt * factor(cyl)"),
        ("mpg ~ wt * C(cyl, Treatment(reference=6))", "mpg ~ wt * C(cyl, Treatment(reference=6))"),
        ("mpg ~ 0 + C(gear) + wt:C(am)", "mpg ~ 0 + factor(gear) + wt:factor(am)"),
        ("mpg ~ np.log(hp) + I(wt ** 2) + Q('qsec')", "mpg ~ log(hp) + I(wt^2) + qsec"),
        ("mpg ~ I(hp > 120) + wt", "mpg ~ I(hp > 120) + wt"),
        ("mpg ~ C(cyl, Sum) + wt", "mpg ~ C(cyl, Sum) + wt"),
        ("mpg ~ C(cyl, Poly) + wt", "mpg ~ C(cyl, Poly) + wt"),
    ],
)
def test_statsmodels_tables(theirs, ours):
    table = fitted(theirs)
    assert len(assert_passes_and_can_fail(table, CARS, ours).checks) == table.size


def test_frames_of_statsmodels_attributes():
    results = sm.OLS(CARS.mpg, sm.add_constant(CARS[["wt", "hp"]])).fit()
    table = pd.DataFrame({name: getattr(results, name) for name in ("params", "bse", "tvalues", "pvalues")})
    assert len(assert_passes_and_can_fail(table, CARS, "mpg ~ wt + hp").checks) == 12
    assert len(assert_passes_and_can_fail(table.reset_index(), CARS, "mpg ~ wt + hp").checks) == 12
    assert len(lmcheck.verify(results.params, CARS, "mpg ~ wt + hp").checks) == 3
    assert lmcheck.verify(results.params, CARS, "mpg ~ wt + hp").ok


def test_columns_from_get_dummies():
    X = sm.add_constant(pd.get_dummies(PANEL[["x1", "sector"]], drop_first=True, dtype=float))
    assert_passes_and_can_fail(sm.OLS(PANEL.y, X).fit().summary2().tables[1], PANEL, "y ~ x1 + sector")


def test_the_text_of_statsmodels_summary():
    rows = smf.ols("y ~ x1 + sector", PANEL).fit().summary().tables[1].data
    assert_passes_and_can_fail(pd.DataFrame(rows[1:], columns=rows[0]), PANEL, "y ~ x1 + sector")


@pytest.mark.parametrize("name", ["factor", "ordered factor", "singular", "empty cell", "weights", "subset"])
def test_rs_own_numbers_as_broom_and_coef_give_them(name):
    case = CASES[name]
    options = {key: case[key] for key in ("weights", "subset") if key in case}
    data, numbers = dataset(case["data"]), case["r"]["summary"]["numbers"]
    values = np.array(numbers["coefficients"], object).reshape(4, -1).T
    names = lmcheck.lm(case["formula"], data, **options).design.names
    table = pd.DataFrame(values, names, ["Estimate", "Std. Error", "t value", "Pr(>|t|)"])
    table = table.apply(pd.to_numeric, errors="coerce")
    assert_passes_and_can_fail(table.dropna(), data, case["formula"], **options)
    broom = table.set_axis(BROOM[:4], axis=1).rename_axis("term").reset_index()
    assert_passes_and_can_fail(broom, data, case["formula"], **options)
    written = pd.read_csv(io.StringIO(broom.to_csv(float_format="%.15g")), dtype=str)
    assert_passes_and_can_fail(written, data, case["formula"], **options)


def test_lmchecks_own_table():
    formula = "mpg ~ wt * factor(am) + I(2 * wt)"
    assert_passes_and_can_fail(lmcheck.tidy(lmcheck.lm(formula, CARS)), CARS, formula)


def test_sas_glm_leaves_out_the_last_level():
    formula = "mpg ~ C(cyl, Treatment(8)) * C(am, Treatment(1)) + wt + I(wt**2)"
    names = ["Intercept", "CYL 4", "CYL 6", "AM 0", "CYL*AM 4 0", "CYL*AM 6 0", "WT", "WT*WT"]
    rows = [
        (name, f"{b:.8f} B", f"{se:.8f}", f"{t:.2f}", "<.0001" if p < 1e-4 else f"{p:.4f}")
        for name, (b, se, t, p, _, _) in zip(names, fitted(formula).to_numpy(), strict=True)
    ]
    zeros = ["CYL 8", "AM 1", "CYL*AM 4 1", "CYL*AM 6 1", "CYL*AM 8 0", "CYL*AM 8 1"]
    rows += [(name, "0.00000000 B", ".", ".", ".") for name in zeros]
    table = pd.DataFrame(rows, columns=["Parameter", "Estimate", "Standard Error", "t Value", "Pr > |t|"])
    assert len(assert_passes_and_can_fail(table, CARS, "mpg ~ cyl * am + wt + I(wt^2)").checks) == 32
    table.loc[3, "Pr > |t|"] = "<.0001"
    assert "`AM 0`" in lmcheck.verify(table, CARS, "mpg ~ cyl * am + wt + I(wt^2)").errors[0].message


def test_sas_output_data_set():
    headings = ["Estimate", "StdErr", "tValue", "Probt", "LowerCL", "UpperCL"]
    table = relabelled(fitted("mpg ~ wt + hp"), ["Intercept", "wt", "hp"], headings)
    table = table.rename_axis("Variable").reset_index().assign(Model="MODEL1", Dependent="mpg", DF=1)
    assert len(assert_passes_and_can_fail(table, CARS, "mpg ~ wt + hp").checks) == 21


def test_stata_with_a_base_level_and_an_omitted_column():
    names = ["_cons", "4.cyl", "8.cyl", "wt", "4.cyl#c.wt", "8.cyl#c.wt", "twice"]
    headings = ["Coefficient", "Std. err.", "t", "P>|t|", "[95% conf.", "interval]"]
    data = CARS.assign(twice=2 * CARS.hp)
    table = relabelled(fitted("mpg ~ C(cyl, Treatment(6)) * wt + twice", data), names, headings)
    for name in ("6b.cyl", "6b.cyl#co.wt", "o.hp"):
        table.loc[name] = [0.0, *[np.nan] * 5]
    formula = "mpg ~ factor(cyl) * wt + hp + twice"
    assert_passes_and_can_fail(table, data, formula, subset="cyl > 2")
    assert_passes_and_can_fail(
        table.set_axis(["b", "se", "t", "pvalue", "ll", "ul"], axis=1).T, data, formula
    )
    text = table.map(
        lambda value: f"{value:.7g}".replace("0.", ".", abs(value) < 1).replace("nan", "(omitted)")
    )
    assert_passes_and_can_fail(text.assign(**{"P>|t|": table["P>|t|"].round(3)}), data, formula)


def test_stata_numbers_the_labels_of_a_text_column():
    table = fitted("y ~ sector + x1", PANEL)
    table.index = ["_cons", *(f"{code}.sector" for code in range(2, PANEL.sector.nunique() + 1)), "x1"]
    assert_passes_and_can_fail(table, PANEL, "y ~ x1 + sector")


@pytest.mark.parametrize(
    "write", [lambda x: round(x, 4), lambda x: float(f"{x:.3g}"), "{:.3f}".format, np.float32]
)
def test_rounded_cells_are_held_to_their_digits(write):
    table = fitted("mpg ~ wt + hp + qsec").map(write)
    table = table.astype(np.float32) if write is np.float32 else table
    assert_passes_and_can_fail(table, CARS, "mpg ~ wt + hp + qsec")


def test_every_cell_can_fail_in_its_last_digit():
    table = fitted("mpg ~ wt + hp + qsec").round(4)
    for row, column in np.ndindex(table.shape):
        altered = table.copy()
        altered.iloc[row, column] = round(altered.iloc[row, column] + 1e-4, 4)
        if not f"{altered.iloc[row, column]:.4f}".endswith("0"):  # which a float would lose
            assert lmcheck.verify(altered, CARS, "mpg ~ wt + hp + qsec").counts["disagrees"] == 1


@pytest.mark.parametrize(
    ("column", "value"), [("P>|t|", 0.0), ("P>|t|", 1e-9), ("Coef.", 37.0), ("Std.Err.", np.nan)]
)
def test_a_short_number_among_full_ones_is_not_taken_as_rounded(column, value):
    table = fitted("mpg ~ wt + hp")
    table.loc["Intercept", column] = value
    assert not lmcheck.verify(table, CARS, "mpg ~ wt + hp").ok


def test_stars_are_checked():
    table = fitted("mpg ~ wt + hp + qsec")
    assert lmcheck.verify(table.assign(signif=["**", "***", "", ""]), CARS, "mpg ~ wt + hp + qsec").ok
    assert not lmcheck.verify(table.assign(signif=["**", "***", "*", ""]), CARS, "mpg ~ wt + hp + qsec").ok


def test_other_confidence_levels():
    table = fitted("mpg ~ wt", alpha=0.1)
    assert_passes_and_can_fail(table, CARS, "mpg ~ wt")
    assert "90%" in notes(assert_passes_and_can_fail(table.set_axis(BROOM, axis=1), CARS, "mpg ~ wt"))
    assert not lmcheck.verify(table.rename(columns={"[0.05": "[0.025"}), CARS, "mpg ~ wt").ok


def test_robust_errors_are_named_and_can_be_checked():
    table = fitted("mpg ~ wt + hp", cov_type="HC1")
    assert 'cov_type="HC1"' in lmcheck.verify(table, CARS, "mpg ~ wt + hp").errors[0].message
    assert_passes_and_can_fail(table, CARS, "mpg ~ wt + hp", cov_type="HC1")


def test_numbers_spread_over_collinear_columns_are_an_error():
    data = CARS.assign(total=CARS.wt + CARS.drat)
    params = pd.Series(np.linalg.pinv(sm.add_constant(data[["wt", "drat", "total"]])) @ data.mpg)
    audit = lmcheck.verify(params.set_axis(["const", "wt", "drat", "total"]), data, "mpg ~ wt + drat + total")
    assert [finding.code for finding in audit.errors] == ["aliased"]


def test_a_column_that_rs_rule_drops_is_judged_in_full():
    year = np.arange(1990.0, 2020)
    data = pd.DataFrame({"year": year, "y": (year - 2000) ** 4 + np.tile([1, -2, 1], 10)})
    formula = "y ~ year + I(year^2) + I(year^3) + I(year^4)"
    assert lmcheck.lm(formula, data).statistics.aliased.any()
    assert_passes_and_can_fail(lmcheck.tidy(lmcheck.lm(formula, data, tol=1e-13)), data, formula)


def test_what_is_not_understood_is_not_passed():
    table = fitted("mpg ~ wt + hp")
    audit = lmcheck.verify(table.assign(Leverage=1.5), CARS, "mpg ~ wt + hp")
    assert audit.verdict.startswith("INCOMPLETE")
    assert "`Leverage`" in notes(audit)
    assert "`hp`, which the model lacks" in notes(lmcheck.verify(table, CARS, "mpg ~ wt"))
    assert "claims nothing for `hp`" in notes(lmcheck.verify(table[:2], CARS, "mpg ~ wt + hp"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda table: table.drop(columns="Coef."), "no estimates"),
        (lambda table: table[:0], "no estimates"),
        (lambda table: table.reset_index(drop=True), "does not name its terms"),
        (lambda table: table.assign(estimate=1.5), "both mean estimate"),
        (lambda table: table.assign(t=["1,5", "2"]), 'of `Intercept` is "1,5"'),
        (lambda table: table.assign(t=["19.86", "(9.56)"]), "no brackets"),
        (lambda table: table.to_numpy(), "ndarray"),
    ],
)
def test_unusable_tables_are_refused(change, words):
    with pytest.raises(InputError, match=words):
        lmcheck.verify(change(fitted("mpg ~ wt")), CARS, "mpg ~ wt")


def test_a_table_is_refitted_from_a_formula_or_a_response():
    table = fitted("mpg ~ wt")
    with pytest.raises(InputError, match="data="):
        lmcheck.verify(table, None, "mpg ~ wt")
    assert lmcheck.verify(table, CARS, response="mpg").ok
    assert not lmcheck.verify(table, CARS, response="hp").ok
    assert not lmcheck.verify(table).recomputed
