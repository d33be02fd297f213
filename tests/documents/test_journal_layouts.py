"""Tables with a model in each column, as esttab and stargazer lay them out. The numbers are statsmodels'."""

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
