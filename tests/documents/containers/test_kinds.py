"""Each passage says what it is, output is never called code, and whatever has cells is a grid."""

import json

import docx
import openpyxl
import pytest

from lmcheck.documents.blocks import Grid, Passage
from lmcheck.documents.containers import open_document

ROW = "wt  -3.87783  0.63273"


def opened(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return open_document(tmp_path / name)


def kinds(document):
    return [
        (block.kind, block.language, block.text) if isinstance(block, Passage) else type(block).__name__
        for block in document.blocks
    ]


def grids(text):
    return [[list(row) for row in each.rows] for each in open_document(text).blocks if isinstance(each, Grid)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"It *fits*.\n\n``` r\nlm(y ~ wt)\n```\n\n    ## {ROW}\n"),
        ("a.qmd", f"It fits.\n```{{r, echo=TRUE}}\nlm(y ~ wt)\n```\n```text\n## {ROW}\n```"),
        ("a.md", f"It fits.\n\n~~~{{.r}}\nlm(y ~ wt)\n## {ROW}\n~~~"),
        ("a.html", f'<p>It fits.</p><pre class="r"><code>lm(y ~ wt)</code></pre><pre><code>## {ROW}</pre>'),
        ("a.html", f'It fits.<pre><code class="language-r">lm(y ~ wt)</code></pre><pre>## {ROW}</pre>'),
        ("a.html", f'It fits.<div class="highlight-r"><pre>lm(y ~ wt)</pre></div><pre>## {ROW}</pre>'),
        (
            "a.tex",
            "It fits.\n\\begin{alltt}\n\\hlkwd{lm}\\hlstd{(y ~ wt)}\n\\end{alltt}\n"
            f"\\begin{{verbatim}}\n## {ROW}\n\\end{{verbatim}}",
        ),
        (
            "a.tex",
            "It fits.\n\\begin{minted}{R}\nlm(y ~ wt)\n\\end{minted}\n"
            f"\\begin{{Soutput}}\n## {ROW}\n\\end{{Soutput}}",
        ),
    ],
)
def test_prose_code_and_listing(tmp_path, name, text):
    expected = [("prose", "", "It fits."), ("code", "r", "lm(y ~ wt)"), ("listing", "", f"## {ROW}")]
    assert kinds(opened(tmp_path, name, text)) == expected


def test_only_markdown_is_known_to_have_prose():
    assert kinds(open_document("It fits.\n```\nx\n```")) == [("text", "", "It fits."), ("listing", "", "x")]


@pytest.mark.parametrize("output", [ROW, "> nobs(fit)\n[1] 32", "wt   -3.878***\n     (0.633)", "|wt|-3.9|"])
def test_output_pasted_as_code_is_text(output):
    assert kinds(open_document(f"```r\nfit\n{output}\n```")) == [("text", "r", f"fit\n{output}")]


def test_comments_and_numbers_in_code_stay_code():
    code = "## Fit it\nx <- c(1.5, 2.5) - 0.5\nlevel =  0.95"
    assert kinds(open_document(f"```r\n{code}\n```")) == [("code", "r", code)]


def test_output_pasted_bare_into_markdown_stays_whole(tmp_path):
    text = f"Results\n\n      The REG Procedure\n\n{ROW}"
    assert kinds(opened(tmp_path, "a.md", text)) == [("text", "", text)]


def test_an_exported_notebook_keeps_its_counts(tmp_path):
    page = '<div>In&nbsp;[4]:</div><div class="highlight hl-ipython3"><pre>fit</pre></div><pre>out</pre>'
    code, listing = opened(tmp_path, "a.html", page).blocks
    assert (code.kind, code.language, code.order) == ("code", "python", 4)
    assert (listing.kind, listing.order) == ("listing", None)


def test_a_notebook_of_format_3_on_one_line(tmp_path):
    outputs = [
        {"output_type": "stream", "stream": "stdout", "text": [ROW]},
        {"output_type": "pyout", "html": ["<table><td>a<td>1</table>"], "text": ["a 1"]},
    ]
    cells = [
        {"cell_type": "heading", "source": ["Cars"]},
        {"cell_type": "code", "input": ["%%R\n", "fit"], "prompt_number": 2, "outputs": outputs},
    ]
    document = opened(tmp_path, "a.ipynb", json.dumps({"nbformat": 3, "worksheets": [{"cells": cells}]}))
    assert kinds(document) == [("prose", "", "Cars"), ("code", "r", "%%R\nfit"), ("listing", "", ROW), "Grid"]
    assert [document.place(block.line) for block in document.blocks] == ["cell 1", *["cell 2"] * 3]


def test_words_paragraphs(tmp_path):
    sentence = "Heavy cars use more fuel than light ones do."
    paper = docx.Document()
    paper.add_paragraph(sentence)
    paper.add_paragraph("")
    paper.add_paragraph().add_run(sentence).font.name = "Courier New"
    paper.add_table(1, 2).cell(0, 1).text = "1"
    paper.save(tmp_path / "a.docx")
    document = open_document(tmp_path / "a.docx")
    assert kinds(document) == [("prose", "", sentence), ("text", "", sentence), "Grid"]
    places = [document.place(block.line) for block in document.blocks]
    assert places == ["paragraph 1", "paragraph 2", "table 1, row 1"]


def test_a_row_is_placed_on_its_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.create_sheet("Results")["B12"] = "data", "fit"
    book.save(tmp_path / "a.xlsx")
    document = open_document(tmp_path / "a.xlsx")
    assert document.place(document.blocks[1].line) == "sheet Results, row 12"


@pytest.mark.parametrize("margin", ["", "## "])
def test_tabbed_rows_are_a_grid_with_its_title_and_notes(margin):
    rows = ["Fuel\t", "\t(1)", "VARIABLES\tmpg", "\t", "wt\t-3.9***", "\t(0.6)", "\t", "N\t32", "* p<0.1\t"]
    grid, note = open_document("\n".join(margin + row for row in rows)).blocks
    assert grid.rows == [["", "(1)"], ["VARIABLES", "mpg"], ["wt", "-3.9***"], ["", "(0.6)"], ["N", "32"]]
    assert (grid.caption, grid.rows[2][1].line, note.text) == ("Fuel", 5, "* p<0.1")


def test_quotes_round_tabbed_cells_go():
    assert grids('"b"\t"se"\n"wt"\t"1.5"\t2\n"hp"\t3\t4') == [
        [["", "b", "se"], ["wt", "1.5", "2"], ["hp", "3", "4"]]
    ]


def test_a_heading_after_an_empty_row_starts_another_table():
    text = "\tdf\tSS\nTotal\t31\t9.5\n\t\t\n\tCoefficients\tt Stat\nwt\t-3.9\t-6.1"
    assert [grid[0] for grid in grids(text)] == [["", "df", "SS"], ["", "Coefficients", "t Stat"]]


@pytest.mark.parametrize(
    "text", ["\t\tb\tse\nwt\t\t1.5\t2\n(Intercept)\t3\t4", "b\tse\nwt\t1.5\t2\n(Intercept)\t3\t4"]
)
def test_uneven_tabs(text):
    assert grids(text) == [[["", "b", "se"], ["wt", "1.5", "2"], ["(Intercept)", "3", "4"]]]


@pytest.mark.parametrize(
    "text",
    [
        "Multiple R-squared:  0.8268,\tAdjusted R-squared:  0.8148\nF-statistic: 69.21,\tp-value: 9.109e-12",
        ". foreach v in a b {\n  2.\treg y x\n  3.\ttest x",
        "  wt |\t-3.87   .63\t0.000\n  hp |\t-0.03   .01\t0.001",
    ],
)
def test_other_tabs_stay_in_their_lines(text):
    assert kinds(open_document(text)) == [("text", "", text)]


def test_statsmodels_as_csv():
    text = """\
   OLS Regression Results
Dep. Variable:,y               ,  R-squared:  ,   0.827
Date:         ,Sat, 02 Jan 2027,  F-statistic:,   69.21
             ,   coef   , std err ,    t
C(a, Sum)[S.1],   -3.8778,    0.633,   -6.129
Omnibus:      , 5.303,  Durbin-Watson:,   1.362"""
    facts, coefficients, residuals = grids(text)
    assert facts[1] == ["Date:", "Sat, 02 Jan 2027", "F-statistic:", "69.21"]
    assert coefficients == [["", "coef", "std err", "t"], ["C(a, Sum)[S.1]", "-3.8778", "0.633", "-6.129"]]
    assert residuals == [["Omnibus:", "5.303", "Durbin-Watson:", "1.362"]]
