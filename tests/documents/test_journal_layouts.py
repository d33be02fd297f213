"""Tables with a model in each column, as esttab and stargazer lay them out. The numbers are statsmodels'."""

import pytest
import statsmodels.formula.api as smf
from support.reference import dataset

import lmcheck

CARS = dataset("mtcars")
FITS = [smf.ols(formula, CARS).fit() for formula in ("mpg ~ wt + hp", "qsec ~ wt + hp")]


def stars(p):
    return "*" * sum(p < limit for limit in (0.05, 0.01, 0.001))


def fragment_rows(fits):
    for term in fits[0].params.index:
        yield term + "".join(rf"& {f.params[term]:.3f}\sym{{{stars(f.pvalues[term])}}}" for f in fits) + r"\\"
        yield "".join(f"& ({f.bse[term]:.3f})" for f in fits) + r"\\"
        yield r"\addlinespace"
    yield "Observations" + "".join(rf"&\multicolumn{{1}}{{c}}{{{f.nobs:.0f}}}" for f in fits) + r"\\"


def test_a_fragment_with_no_environment_is_a_table(tmp_path):
    text = "\n".join([r"& mpg & qsec \\ \midrule", *fragment_rows(FITS)])
    (path := tmp_path / "table.tex").write_text(text)
    assert lmcheck.verify(path, CARS).status == lmcheck.verify(text, CARS).status == "ok"
    assert lmcheck.verify(text.replace("-3.878", "-4.878"), CARS).status == "failed"


def test_panels_without_titles_part_after_their_observations():
    others = [smf.ols(formula, CARS).fit() for formula in ("mpg ~ wt + drat", "qsec ~ wt + drat")]
    text = "\n".join([r"& mpg & qsec \\", *fragment_rows(FITS), r"Second & & \\", *fragment_rows(others)])
    audit = lmcheck.verify(text, CARS)
    assert (audit.status, len(audit.parts)) == ("ok", 4)
    assert lmcheck.verify(text.replace("-4.783", "-5.783"), CARS).status == "failed"


def test_errors_may_have_a_column_beside_their_estimates():
    rows = [r"& mpg & & qsec & \\"]
    for term in FITS[0].params.index:
        cells = (f"& {f.params[term]:.3f}{stars(f.pvalues[term])} & ({f.bse[term]:.3f})" for f in FITS)
        rows.append(term + "".join(cells) + r"\\")
    text = "\n".join([*rows, r"Observations & 32 & & 32 & \\"])
    audit = lmcheck.verify(text, CARS)
    assert (audit.status, len(audit.parts)) == ("ok", 2)
    assert lmcheck.verify(text.replace("(0.633)", "(0.433)"), CARS).status != "ok"


def test_one_df_beside_f_is_not_taken_for_the_residual_df():
    foot = [r"Residual Std. Error & 2.593 (df = 29) \\", r"F Statistic & 69.211 (df = 2) \\"]
    text = "\n".join([r"& mpg \\", *fragment_rows(FITS[:1]), *foot])
    assert lmcheck.verify(text).status == "consistent"
    assert lmcheck.verify(text.replace("df = 2)", "df = 2; 28)")).status == "failed"


def column(*rows, note=""):
    """Its first rows have a t of 5, and so three stars."""
    lines = ["| | (1) |", "|---|---|"]
    for name, estimate, error in [*((name, "0.50***", "(0.10)") for name in "abcd"), *rows]:
        lines += [f"| {name} | {estimate} |", f"| | {error} |"]
    return "\n".join([*lines, "| N | 100 |", "", f"Note: {note} *** p<0.01, ** p<0.05, * p<0.1"])


@pytest.mark.parametrize("note", ["One-tailed tests.", "Stars are from the wild cluster bootstrap."])
def test_stars_from_another_test_convict_nothing(note):
    row = ("v", "0.15*", "(0.10)")
    assert lmcheck.verify(column(row)).status == "failed"
    assert lmcheck.verify(column(row, note=note)).status != "failed"


@pytest.mark.parametrize(
    ("name", "status"), [("Constant", "consistent"), ("Mean DV", "consistent"), ("w", "failed")]
)
def test_a_constant_or_a_mean_needs_no_stars(name, status):
    assert lmcheck.verify(column((name, "10.00", "(0.10)"))).status == status


def test_a_second_error_is_not_held_to_the_first():
    rows = [
        ("u", "0.50***", "(0.10) [0.10]"),
        ("v", "0.50***", "(0.10) [0.10]"),
        ("w", "0.50*", "(0.10) [0.28]"),
    ]
    text = column(*rows, note="Robust standard errors in parentheses, clustered standard errors in brackets.")
    assert lmcheck.verify(text).status != "failed"


def test_a_model_of_the_mean_alone_explains_nothing():
    rows = [
        r"& mpg \\",
        r"Constant & 20.091*** \\",
        r"& (1.065) \\",
        r"Observations & 32 \\",
        r"R2 & 0.000 \\",
    ]
    text = "\n".join([*rows, r"Adjusted R2 & 0.000 \\", r"Residual Std. Error & 6.027 (df = 31) \\"])
    assert lmcheck.verify(text).status == "consistent"


def test_a_named_row_of_brackets_is_no_part_of_the_row_above():
    text = column(note="Standard errors in parentheses.").replace("| N |", "| Control mean | [0.90] |\n| N |")
    audit = lmcheck.verify(text)
    assert audit.status == "consistent"
    assert "Control mean" in str(audit)


def test_a_year_names_its_row_beside_a_column_of_words():
    rows = [f"| {year} | -0.021 | (0.014) | 0.134 | Before |" for year in (2011, 2012, "All")]
    text = "\n".join(["| Year | Coefficient | SE | p-value | Period |", "|---|---|---|---|---|", *rows])
    audit = lmcheck.verify(text)
    assert audit.status == "ok"
    assert {check.term for check in audit.checks} == {"2011", "2012", "All"}


def test_a_negative_error_shows_that_the_columns_were_misread():
    rows = [f"{name}     0.500     0.250     0.046" for name in "abc"]
    text = "\n".join(["      Coefficient    SE    p-value", *rows, "d     0.500    -0.250     0.046"])
    assert lmcheck.verify(text).status == "incomplete"
    assert lmcheck.verify(text.replace("-0.250", " 0.450")).status == "failed"


def test_commas_among_whole_numbers_part_thousands():
    rows = [r"& (1) \\", r"x & -1,870*** \\", r"& (512) \\", r"z & 2,400*** \\", r"& (610) \\"]
    audit = lmcheck.verify("\n".join([*rows, r"Constant & 900 \\", r"& (1,100) \\", r"N & 500 \\"]))
    assert [check.claimed for check in audit.checks if check.statistic == "estimate"] == [-1870, 2400, 900]


def test_stars_may_have_a_column_of_their_own():
    text = (
        column(("w", "0.50***", "(0.10)")).replace("*** |", " | *** |").replace("|---|---|", "|---|---|---|")
    )
    text = text.replace("| | (1) |", "| | (1) | |")
    assert lmcheck.verify(text).status == "consistent"
    assert lmcheck.verify(text.replace("| w | 0.50", "| w | 0.15")).status == "failed"


def test_an_omitted_row_does_not_take_a_stray_error_for_its_own():
    audit = lmcheck.verify(column(("w", "0.000", "(.) |\n| | (5.485)")))
    assert "w" not in {check.term for check in audit.checks if check.statistic == "estimate"}
    assert "(5.485)" in {check.stated for check in audit.checks if check.status == "unchecked"}


def test_zeros_after_the_seventh_digit_may_be_padding():
    data = CARS.assign(mpg=1000 * CARS.mpg)
    text = "\n".join([r"& mpg \\", *fragment_rows([smf.ols("mpg ~ wt + hp", data).fit()])])
    assert "-3877.831" in text
    assert lmcheck.verify(text.replace("-3877.831", "-3877.83100"), data).ok
    assert not lmcheck.verify(text.replace("-3877.831", "-3877.83101"), data).ok


def test_the_measures_of_a_panel_above_are_not_held_to_this_one():
    text = """
              Panel A                Panel B
            (1)      (2)           (3)      (4)
x          0.70     0.60     x     0.26     0.11
          (0.058)  (0.076)        (0.057)  (0.076)
R 2        0.44     0.93     R 2   0.10     0.89
              Panel C
            (5)      (6)
w          1.19     1.08
          (0.038)  (0.053)
R 2        0.84     0.98
N           180      180
"""
    audit = lmcheck.verify(text)
    assert audit.status != "failed"
    assert {"0.84", "0.98"} <= {check.stated for check in audit.checks if check.statistic == "r_squared"}


def test_two_tables_side_by_side_are_unread_and_not_skipped():
    halves = [f"{name:<9}0.425***   0.581***   0.557***   0.474***   " for name in "abc"]
    errors = "         (0.077)    (0.102)    (0.098)    (0.107)    "
    text = "\n".join(f"{line} {line}" for half in halves for line in (half, errors))
    audit = lmcheck.verify(f"{FITS[0].summary()}\n\nNext come the others.\n\n{text}", CARS)
    assert (audit.status, audit.skipped) == ("incomplete", ())


@pytest.mark.parametrize(
    ("estimate", "footer", "status"),
    [("0.35", "", "consistent"), ("0.35", "| R2 | 0.50 |", "failed"), ("0.95", "", "failed")],
    ids=["a median or a ratio", "least squares", "outside its limits"],
)
def test_uneven_limits_fail_only_where_they_cannot_be(estimate, footer, status):
    rows = [f"| {name} | 0.50 [0.30, 0.70] |" for name in "abc"] + [f"| w | {estimate} [0.30, 0.70] |"]
    assert lmcheck.verify("\n".join(["| | (1) |", "|---|---|", *rows, footer])).status == status


def test_a_number_that_a_space_has_broken_is_unread():
    text = """
a          0.7705*** (0.1294)       0.2122** (0.0915)
b          -0. 0938 (0.0823)        -0.0589 (0.0475)
Constant   8.3338*** (0.1138)       9.4568*** (0.1332)
Note: *** p<0.01, ** p<0.05, * p<0.1
"""
    assert lmcheck.verify(text).status == "incomplete"


def test_a_test_of_restrictions_is_no_coefficient():
    assert lmcheck.verify(column(("Hansen J", "24.993", "(0.297)"))).status == "consistent"


def test_a_predictor_may_have_the_name_of_a_test():
    data = CARS.assign(Hansen=CARS.hp)
    text = "\n".join([r"& mpg \\", *fragment_rows([smf.ols("mpg ~ wt + Hansen", data).fit()])])
    assert lmcheck.verify(text, data).ok


def test_stars_in_a_far_cell_are_not_this_estimates():
    rows = [f"| {name} | 0.50 | *** | 0.50 | *** |\n| | (0.10) | | (0.10) | |" for name in "abc"]
    lines = ["| | (1) | | (2) | |", "|---" * 5 + "|", *rows, "| w | 0.05 | | | *** |", "| | (0.10) | | | |"]
    assert (
        lmcheck.verify("\n".join([*lines, "", "Note: *** p<0.01, ** p<0.05, * p<0.1"])).status == "consistent"
    )
