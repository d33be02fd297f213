"""Models side by side. The expected numbers are those of R's lm and confint, and of fixest's feols."""

import re
import shutil
import subprocess

import docx
import numpy as np
import pytest
import statsmodels.formula.api as smf
from markdown_it import MarkdownIt
from support import faulty_fits

import lmcheck
from lmcheck.errors import InputError, LmcheckWarning, UnsupportedModelError
from lmcheck.reports.table_rows import MEASURES

MARKUP = r"""<b>50% & $x_1$ \bye {a|b} *c* [d] "é" ~^# --"""


def rows(table):
    """The cells that are not empty, by line of the text."""
    return [re.split(r"  +", line.strip()) for line in str(table).splitlines()]


def labels(table):
    return [term for term, statistic in table.to_frame().index if statistic == "estimate"]


def clustered(*groups):
    return {"cov_type": "cluster", "cov_kwds": {"groups": list(groups)}}


@pytest.mark.parametrize(
    ("options", "estimate", "below", "note"),
    [
        ({}, "-0.032**", "(0.009)", "Standard errors in parentheses"),
        ({"digits": 5, "stars": False}, "-0.03177", "(0.00903)", "Standard errors"),
        ({"statistic": "t_value"}, "-0.032**", "(-3.519)", "t statistics in parentheses"),
        ({"statistic": "p_value", "digits": 4}, "-0.0318**", "(0.0015)", "p-values in parentheses"),
        ({"statistic": "p_value", "digits": 2}, "-0.03**", "(<0.01)", "p-values in parentheses"),
        ({"statistic": "conf_int", "level": 0.9}, "-0.032**", "[-0.047, -0.016]", "90% confidence"),
        ({"stars": (0.01, 0.1, 0.05)}, "-0.032***", "(0.009)", "* p < 0.1, ** p < 0.05, *** p < 0.01."),
    ],
)
def test_each_option_shows_rs_numbers(small, options, estimate, below, note):
    table = lmcheck.table(small, **options)
    assert rows(table)[rows(table).index(["hp", estimate]) + 1] == [below]
    assert note in str(table)


def test_the_frame_is_unrounded(small):
    frame = lmcheck.table({"Both": small}, measures=["r_squared", "sigma", "aic"]).to_frame()["Both"]
    assert frame["hp", "std_error"] == pytest.approx(0.009029709676, rel=1e-9)
    assert list(frame[-3:]) == pytest.approx([0.8267854519, 2.5934117772, 156.6523388256], rel=1e-9)


@pytest.mark.filterwarnings("ignore::lmcheck.LmcheckWarning")
def test_the_last_rows_tell_the_models_apart(cars):
    models = [
        lmcheck.lm("mpg ~ wt", cars, weights="qsec", cov_type="HC3", cov_kwds={"use_t": False}),
        lmcheck.lm("mpg ~ wt | gear", cars, **clustered("carb")),
        lmcheck.lm("mpg ~ wt | gear", cars, **clustered("cyl", "carb")),
        lmcheck.lm("mpg ~ wt + offset(log(hp))", cars, subset="am == 0"),
    ]
    shown = rows(lmcheck.table(models))
    for row in (
        ["gear FE", "No", "Yes", "Yes", "No"],
        ["Weights", "qsec", "No", "No", "No"],
        ["Offset", "No", "No", "No", "log(hp)"],
        ["Subset", "No", "No", "No", "am == 0"],
        ["Std. errors", "HC3", "by: carb", "by: cyl & carb", "Classical"],
        ["Clusters (carb)", "6", "6"],
        ["Clusters (cyl)", "3"],
        ["df of the tests", "∞", "5", "2", "17"],
        ["Observations", "32", "32", "32", "19"],
        ["Within R²", "0.630", "0.630"],
    ):
        assert row in shown
    assert next(row for row in shown if row[0] == "wt")[3] == "-4.909*"  # on 2 df, p is 0.033


def test_libraries_share_rows_and_name_their_clusters(cars):
    own = lmcheck.lm("mpg ~ wt * factor(am) + I(hp^2)", cars)
    other = smf.ols("mpg ~ wt * C(am) + I(hp ** 2)", cars).fit(
        cov_type="cluster", cov_kwds={"groups": cars.carb}
    )
    table = lmcheck.table([own, other])
    assert labels(table)[:4] == ["(Intercept)", "wt", "am = 1", "hp²"]
    assert len(labels(table)) == 5
    assert ["Std. errors", "Classical", "by: carb"] in rows(table)


def test_keep_chooses_and_orders_and_says_that_there_is_more(cars, small):
    large = lmcheck.lm("mpg ~ wt + hp + factor(cyl)", cars)
    table = lmcheck.table([small, large], {"wt": "Weight", ("cyl", 8): "V8"}, ["cyl", "hp", "Weight"])
    assert labels(table) == ["cyl = 6", "V8", "hp", "Weight"]
    assert "Controls" not in str(table)
    assert ["Controls", "No", "Yes"] in rows(lmcheck.table([small, large], keep=["wt", "hp"]))


@pytest.mark.filterwarnings("ignore::lmcheck.LmcheckWarning")
def test_coefficients_that_would_read_the_same_keep_their_names(cars):
    table = lmcheck.table(lmcheck.lm("mpg ~ factor(am) + C(am)", cars), {"mpg": "Mileage"})
    assert labels(table)[1:] == ["factor(am)1", "C(am)1"]


def test_a_small_coefficient_does_not_show_as_zero(cars):
    shown = rows(lmcheck.table(lmcheck.lm("mpg ~ I(wt * 1e4) + I(hp * 1e12)", cars)))
    assert [row[-1] for row in shown[6:10]] == ["-0.000388***", "(0.000063)", "-3.177e-14**", "(9.030e-15)"]


def test_another_reference_level_is_noted(cars):
    models = [lmcheck.lm(f"mpg ~ {term}", cars) for term in ("factor(cyl)", 'relevel(factor(cyl), "8")')]
    assert "The reference level of cyl differs: 4 in (1); 8 in (2)." in str(lmcheck.table(models))


def test_a_fit_that_disagrees_does_not_pass_silently():
    sound = faulty_fits.sound()
    with pytest.warns(LmcheckWarning, match=r"Model \(2\): FAILED"):
        table = lmcheck.table([sound, faulty_fits.corrupted(faulty_fits.sound(), "params", 1)], digits=8)
    assert not table.ok
    assert "The audit of (2) did not pass" in table.to_latex()
    assert ["x", *[f"{sound.params['x']:.8f}***"] * 2] in rows(table)
    assert lmcheck.table(sound).ok


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": {"wtt": "Weight"}}, "`wtt`.*nearest: `wt`"),
        ({"labels": {("wt", 3): "Three"}}, "`wt = 3`"),
        ({"labels": {"wt": "Size", "hp": "Size"}}, "both be shown as `Size`"),
        ({"keep": ["hpp"]}, "`hpp`.*nearest: `hp`"),
        ({"labels": 3}, "as one list"),
        ({"vcov": "HC1"}, r'update\(fit, cov_type="HC1"\)'),
        ({"keep": []}, "list of names"),
        ({"digits": 2.5}, "decimals"),
        ({"statistic": "se"}, "std_error"),
        ({"stars": (5, 1)}, "p-values"),
        ({"level": 95}, "between 0 and 1"),
        ({"measures": "r2"}, "r_squared"),
    ],
)
def test_bad_options_are_named(small, options, message):
    with pytest.raises(InputError, match=message):
        lmcheck.table(small, **options)


def test_models_that_cannot_share_a_table_are_named(cars, small, tmp_path):
    with pytest.raises(UnsupportedModelError, match=r"Model \(2\) cannot stand in the table"):
        lmcheck.table([small, smf.logit("am ~ wt", cars).fit(disp=False)])
    with pytest.raises(UnsupportedModelError, match=r"Model Odd .* standard errors cannot be audited"):
        lmcheck.table({"Odd": faulty_fits.unknown_covariance()})
    with pytest.raises(InputError, match="no models"):
        lmcheck.table([])
    with pytest.raises(InputError, match="compile the LaTeX"):
        lmcheck.table(small).save(tmp_path / "table.pdf")


@pytest.fixture(scope="module")
def varied(cars):
    return [
        lmcheck.lm("mpg ~ wt * factor(am) + I(wt^2)", cars, cov_type="HC1"),
        lmcheck.lm("log(mpg) ~ wt + hp | gear", cars, weights="qsec", **clustered("carb")),
        lmcheck.lm("mpg ~ wt | gear", cars, **clustered("cyl", "carb")),
    ]


@pytest.mark.filterwarnings("ignore::lmcheck.LmcheckWarning")
@pytest.mark.parametrize("suffix", [".tex", ".docx", ".html", ".md", ".txt"])
@pytest.mark.parametrize(
    "options",
    [
        {"stars": (0.1, 0.05, 0.01), "measures": list(MEASURES)},
        {"statistic": "t_value", "stars": False},
        {"statistic": "p_value"},
        {"statistic": "conf_int", "level": 0.9},
    ],
)
def test_verify_passes_what_table_writes(cars, varied, options, suffix, tmp_path):
    audit = lmcheck.verify(lmcheck.table(varied, **options).save(tmp_path / f"table{suffix}"), cars)
    assert audit.ok, str(audit)
    assert len(audit.parts) == 3


@pytest.mark.filterwarnings("ignore::lmcheck.LmcheckWarning")
@pytest.mark.parametrize("row", ["Clusters (cyl)", "df of the tests", "Observations", "Within R²"])
def test_verify_fails_a_changed_row(cars, varied, row):
    text = str(lmcheck.table(varied))
    changed = re.sub(rf"(?m)^({re.escape(row)} .*)\d$", r"\g<1>9", text)
    assert lmcheck.verify(changed, cars).status == "failed"


@pytest.fixture(scope="module")
def marked_up(awkward):
    return lmcheck.table({"[" + MARKUP: awkward}, {"a<b & {c}_%": MARKUP})


def test_labels_stay_text(marked_up, tmp_path):
    escaped = MARKUP.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")
    assert f">{escaped}</th>" in marked_up._repr_html_()
    from_markdown = MarkdownIt().enable("table").render(marked_up.to_markdown())
    assert f">{escaped}</td>" in re.sub("</?span[^>]*>", "", from_markdown)
    assert "<script" not in marked_up.to_html() + from_markdown
    (grid,) = docx.Document(marked_up.save(tmp_path / "table.docx")).tables
    assert MARKUP in [row.cells[0].text for row in grid.rows]


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX")
def test_the_fragment_needs_only_booktabs(small, tmp_path):
    lmcheck.table({"[a]": small}, {"wt": "[" + MARKUP, "hp": "*α ≤ β"}).save(tmp_path / "table.tex")
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}"
    (tmp_path / "paper.tex").write_text(paper)
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, input=b"", check=True)
    text = subprocess.run(["pdftotext", "-layout", "paper.pdf", "-"], cwd=tmp_path, capture_output=True)
    assert r"$^{**}$~p~\textless{}~0.01" in (tmp_path / "table.tex").read_text("utf-8")
    assert re.search(r"\[<b>50% & \$x.1\$ \\bye \{a\|b\}.*−3.878", text.stdout.decode())


def test_any_number_of_columns_make_one_table_unless_no_page_holds_them(cars, tmp_path):
    models = [lmcheck.lm("mpg ~ wt", cars.iloc[np.arange(32) != row]) for row in range(30)]
    many = lmcheck.table(models)
    assert many.to_latex().count(r"\begin{tabular}") == many.to_html().count("<table") == 1
    assert [len(grid.columns) for grid in docx.Document(many.save(tmp_path / "many.docx")).tables] == [11] * 3
    assert len(docx.Document(lmcheck.table(models[:12]).save(tmp_path / "some.docx")).tables) == 1
