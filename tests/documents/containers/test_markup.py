"""Text, Markdown, HTML and LaTeX come apart into the cells that a reader sees, on the file's own lines."""

import random
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from lmcheck.documents.blocks import Cell, Gap, Grid, Passage
from lmcheck.documents.containers import open_document
from lmcheck.documents.containers.limits import LIMITS
from lmcheck.errors import InputError

LISTING = """\
            Estimate Std. Error t value Pr(>|t|)
(Intercept) 37.22727    1.59879  23.285  < 2e-16 ***
wt          -3.87783    0.63273  -6.129 1.12e-06 ***"""
STATA = """\
------------------------------------------
             |               Robust
         mpg |      Coef.   Std. Err.   P>|t|
-------------+----------------------------
             |
      weight |  -.0060087   .0005179    0.000"""
CELLS = [["", "(1)", "(2)"], ["wt", "-3.88***", "0.71*"], ["R2", "0.83", ""]]
TABLES = {
    "pipes": "| | (1) | (2) |\n|---|--:|:-:|\n| wt | -3.88*** | 0.71* |\n| R2 | 0.83 | |",
    "pipes with markup": "| | **(1)** | (2) |\n| *wt* | $-$3.88\\*\\*\\* | 0.71<sup>*</sup> |\n| R^2^ | 0.83",
    "knitted pipes": "## | | (1) | (2) |\n## |wt | &minus;3.88^\\*\\*\\*^ | 0.71* |\n## |$R^2$ | 0.83 | |",
    "grid": """\
+----+----------+-------+
|    | (1)      | (2)   |
+====+==========+=======+
| wt | -3.88*** | 0.71* |
| R2 | 0.83     |       |
+----+----------+-------+""",
    "box": """\
╭──┬────────┬─────╮
│  │(1)     │(2)  │
│wt│-3.88***│0.71*│
│R2│0.83    │     │
╰──┴────────┴─────╯""",
    "html": """<table><tr><td><th>(1)<th>(2)
<tfoot><tr><td>R<sup>2</sup><td>0.83<sup>a</sup><td>&nbsp;</tfoot>
<tr><td colspan=3></td></tr>
<tr><td><b>wt</b></td><td>&#8722;3.88<sup>&lowast;&lowast;&lowast;</sup></td><td>0.71*</td></tr></table>""",
    "latex": r"""\begin{tabular*}{\hsize}{@{\extracolsep{\fill}}l*{2}{D{.}{.}{3}}} \\[-1.8ex]\hline
 & \multicolumn{1}{c}{(1)} & {(2)} \\ \cmidrule(lr){2-3} % & a remark \\
\textbf{wt} & $-$3.88$^{***}$ & \num{0.71}\sym{*} \\ [1em]
\(R^2\) & 0.83\phantom{0} & \tabularnewline \bottomrule
\end{tabular*}""",
    "longtable": r"""\begin{longtable}[c]{lcc} \caption{Fuel}\\ & (1) & (2) \\ \endfirsthead
again & (1) & (2) \\ \endhead continued \\ \endfoot R\textsuperscript{2} & 0.83 \\ \endlastfoot
wt & --3.88^{\ast\ast\ast} & 0.71^* \\
\end{longtable}""",
}


def grids(source):
    return [
        [list(row) for row in block.rows] for block in open_document(source).blocks if isinstance(block, Grid)
    ]


def lines(source):
    return [
        line for block in open_document(source).blocks if isinstance(block, Passage) for line in block.lines
    ]


@pytest.mark.parametrize("name", TABLES)
def test_each_markup_gives_the_same_cells(name):
    assert grids(TABLES[name]) == [CELLS]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_mixture_keeps_its_order_and_its_lines(newline):
    pieces = [*TABLES.values(), LISTING, STATA, "Use a <table> if 1 < 2, or \\begin{table}."] * 2
    random.Random(1).shuffle(pieces)
    text = "\n\nProse, with 3 numbers & 41.5% of a |bar|.\n\n".join(pieces)
    source = text.split("\n")
    found = grids(text.replace("\n", newline))
    assert found == [CELLS] * 2 * len(TABLES)
    assert all("3.88" in source[grid[1][1].line - 1] for grid in found)
    printed = [line for line in lines(text) if "1.59879" in line or ".0005179" in line]
    assert len(printed) == 4
    assert all(source[line.line - 1] == line for line in printed)


@pytest.mark.parametrize("text", [LISTING, STATA, "<none>   195.05 63.840\n<NA>  1", "a <- b$c * d$e # 5%"])
def test_plain_output_is_left_as_it_is(text):
    assert [(block.text, block.line) for block in open_document("\n" + text).blocks] == [(text, 2)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("```r\n", "\n```"),
        ("\\begin{document} 5\\% \\begin{verbatim}\n", "\n\\end{verbatim}\\end{document}"),
        ("\\begin{verbatim}\n", "\n\\end{verbatim}"),
        ("<html><style>td{}</style><script>'<table><td>1'</script><pre><code>\n", "</code></pre></html>"),
        ("<table><tr><td>In [1]</td><td><pre>\n", "</pre></td></tr></table>"),
    ],
)
def test_a_listing_keeps_its_spacing(before, after):
    listing = LISTING.replace("<", "&lt;").replace(">", "&gt;") if "<" in before else LISTING
    assert grids(before + listing + after) == []
    assert [(line, line.line) for line in lines(before + listing + after)[-3:]] == [
        (text, number) for number, text in enumerate(LISTING.split("\n"), 2)
    ]


def test_lines_drawn_in_a_listing_become_ascii():
    assert lines(STATA.replace("-+", "─┼").replace(" |", " │")) == STATA.split("\n")


def test_the_source_of_a_table_in_a_listing_is_read():
    shown = "\n".join(f"## {line}" for line in TABLES["latex"].replace("&", "&amp;").split("\n"))
    assert grids(f"<pre>{shown}</pre>") == [CELLS]


def test_markup_in_a_logs_commands_hides_no_output():
    log = f'. file write t "\\begin{{tabular}}{{lc}}"\n{STATA}\n. esttab, ///\n> postfoot(\\end{{tabular}})'
    assert lines(log) == log.split("\n")
    assert grids("> <table><td>a<td>1</table>") == [[["a", "1"]]]


def test_spans_leave_empty_cells():
    expected = [[["Term", "Limits", "", "p"], ["", "low", "high", ""]]]
    html = "<table><tr><th rowspan=2>Term<th colspan=2>Limits<th rowspan=2>p<tr><th>low<th>high</table>"
    latex = r"\begin{tabular}{llll}\multirow{2}{*}{Term}&\multicolumn{2}{c}{Limits}&p\\&low&high\end{tabular}"
    box = "+----+--------+-+\n|Term| Limits |p|\n|    +---+----+ |\n|    |low|high| |\n+----+---+----+-+"
    assert [grids(html), grids(latex), grids(box)] == [expected] * 3


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("0.52<sup>1</sup>", "0.52"),
        ("(0.52)<sup>a,b</sup>", "(0.52)"),
        ("x1<sup>2</sup>", "x1^2"),
        ("1.2 &times; 10<sup>&minus;5</sup>", "1.2e-5"),
        ("0.5<br>(0.1)", "0.5 (0.1)"),
        ("<p>0.5</p><p>(0.1)</p>", "0.5 (0.1)"),
        ("<sup>*</sup>p<0.1", "*p<0.1"),
        ("1<!-- 2 -->", "1"),
    ],
)
def test_a_cell_reads_as_it_shows(markup, text):
    assert grids(f"<table><tr><td>x<td>{markup}</table>") == [[["x", text]]]


def test_bars_and_stars_that_are_not_markup():
    table = "a | Pr(>|t|) | P>\\|z\\|\n---|---|---\n* p<0.1 ** p<0.05 | a * b * c | my_x_1"
    assert grids(table) == [[["a", "Pr(>|t|)", "P>|z|"], ["* p<0.1 ** p<0.05", "a * b * c", "my_x_1"]]]


def test_captions_and_notes():
    grid, note = open_document(
        "\\begin{table}[h]\\caption{Fuel \\& weight}\n" + TABLES["latex"] + "\n$^{*}p<0.05$\\end{table}"
    ).blocks[-2:]
    assert (grid.caption, note.text, note.line) == ("Fuel & weight", "*p<0.05", 7)
    options = "\\begin{talltblr}[note{}={* p \\num{< 0.05}}]{colspec={ll}} a & 1 \\end{talltblr}"
    assert lines(options) == ["* p < 0.05"]
    box = "+---+---+\n| a | 1 |\n| b | 2 |\n+===+===+\n| * p < |\n| 0.05  |\n+===+===+"
    assert lines(box) == ["* p < 0.05"]
    assert open_document("<table><caption>OLS</caption><tr><td>1</table>").blocks[0].caption == "OLS"


def test_a_table_that_was_cut_short_ends_with_its_paragraph():
    text = TABLES["html"].removesuffix("</table>") + "\n\n" + LISTING
    assert (grids(text), lines(text)) == ([CELLS], LISTING.split("\n"))


def test_a_slice_leads_back_to_its_cell():
    cell = Cell("8.652 (df = 99)", 3, 1)
    number = cell.part(6).part(6, 8)
    assert (number, number.line, number.start) == ("99", 3, 12)
    assert number.whole is cell


def test_damaged_markup_raises_nothing():
    rng = random.Random(2)
    pieces = [*TABLES.values(), "<pre>a\n&#10;b</pre>", "\\begin{alltt}\\a{\n}^\n\\end{alltt}", "<![x]><!a>"]
    for _ in range(400):
        text = "\n".join(rng.sample(pieces, 3))
        for _ in range(4):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(["", "\n", "{", "}", "<", "\\", "|", "+"]) + text[at + 2 :]
        for block in open_document(text).blocks:
            rows = block.rows if isinstance(block, Grid) else [block.lines]
            assert len({len(row) for row in rows}) == 1
            assert all(1 <= cell.line <= text.count("\n") + 1 for row in rows for cell in row)


@pytest.mark.parametrize(
    ("unit", "text"),
    [
        ("lines", "a\n" * 60),
        ("characters", "a" * 60),
        ("tags", f"<table>{'<td>' * 60}</table>"),
        ("cells in tables", "<table><td colspan=60>1</table>"),
        ("cells in tables", "<table><td colspan=9>1<td>2</table>" * 6),
        ("cells in tables", "|a|b|\n" * 30),
    ],
)
def test_limits(monkeypatch, unit, text):
    monkeypatch.setitem(LIMITS, unit, 50)
    with pytest.raises(InputError, match=f"over the limit of 50 {unit}"):
        open_document(text)


def test_text_needs_no_heavy_package():
    code = (
        "import sys; from lmcheck.documents.containers import open_document; open_document(sys.argv[1]);"
        "print({'pandas', 'numpy', 'docx', 'lxml', 'pypdfium2'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code, "\n\n".join(TABLES.values())], capture_output=True)
    assert done.stdout.strip() == b"set()"


def gaps(source, **options):
    return [block.line for block in open_document(source, **options).blocks if isinstance(block, Gap)]


@pytest.mark.parametrize("minus", "\u2212\u2010\u2011\u2012\u2013\u2014\xad\ufe63\uff0d\uf02d")
def test_each_kind_of_minus(minus):
    assert lines(f"wt  {minus}5.3  ({minus}.5)  1e{minus}05") == ["wt  -5.3  (-.5)  1e-05"]
    assert grids(f"<table><td>wt<td>&#{ord(minus)};5.3</table>") == [[["wt", "-5.3"]]]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("age18–24, the effect—0.3—was", "age18–24, the effect—0.3—was"),
        ("co\xadefficient b = − 0.3, p = 2 × 10⁻⁵", "coefficient b =  -0.3, p = 2e-5"),
        ("\\begin{document}\\def\\mn{$-$}$\\beta$ = \\mn0.3\\end{document}", "β = -0.3"),
        ("\\begin{document}1\\iffalse 2.5 \\fi\\footnote{or 3}\\end{document}", "1 or 3"),
    ],
)
def test_signs_in_prose(text, shown):
    assert lines(text) == [shown]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<div style="display: none"><div>1</div>2.5</div>', [2]),
        ("<p hidden>2.5", [2]),
        ("<table><tr hidden><td>2.5</table>", [2]),
        ('<span style="display:none">Copy</span><img hidden><script>x = 2.5</script>', []),
        ('<script data-for="w">{"container": "<th>estimate"}</script>', [2]),
        ("<script data-pagedtable-source>{</script>", [2]),
    ],
)
def test_html_that_is_not_displayed(markup, expected):
    page = f"<html>\n{markup}<p>shown</p></html>"
    assert (lines(page), gaps(page)) == (["shown"], expected)


def test_a_paged_table():
    source = '{"columns": [{"label": ["b"], "name": [1]}, {"label": ["se"], "name": [2]}], '
    source += '"data": [{"1": "-3.9", "2": "0.6"}]}'
    page = f"<html><script data-pagedtable-source>{source}</script></html>"
    assert grids(page) == [[["b", "se"], ["-3.9", "0.6"]]]


def test_a_file_that_latex_takes_in_is_a_gap_unless_it_is_given():
    text = "\\input{setup}\\begin{document}\n\\input{out/t1}\n% \\input{old}\n\\input{a.tikz}\\end{document}"
    assert (gaps(text), gaps(text, given=[Path("out/t1.tex")])) == ([2], [])


def test_a_glyph_with_no_character_is_a_gap_only_beside_a_number():
    assert (gaps("b\nwt  \ufffd3.88"), gaps("y = x + \ufffd, caf\ufffd 1.5")) == ([2], [])


def test_a_listing_comes_whole_over_form_feeds():
    first, *rest = LISTING.split("\n")
    head = "\f    The SAS System   09:15 Monday, May 3, 2021   {}\n\n"
    found = lines(f"{head.format(7)}{first}\n{rest[0]}\n\n{head.format(8)}{rest[1]}\n\f")
    assert [(line, line.line) for line in found] == [(first, 3), (rest[0], 4), (rest[1], 8)]


def test_marks_are_composed_in_short_pieces(monkeypatch):
    lengths = []
    normalize = unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or normalize(form, text)
    )
    assert lines("Gro\u0308sse a" + "\u0301\u0323" * 5_000)[0].startswith("Grösse")
    assert max(lengths) < 300


def test_what_only_spaces_or_comments_is_no_text():
    assert grids("\\begin{tabular}{ll}a&1\\\\\n[1em]\nb&2\\end{tabular}") == [[["a", "1"], ["b", "2"]]]
    assert lines("<html><![foo bar]>shown<![endif]></html>") == ["shown"]
