"""A PDF's glyphs come back as the lines and columns that a reader sees."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from lmcheck.documents.blocks import Gap
from lmcheck.documents.containers import open_document
from lmcheck.errors import InputError

LISTING = [
    "            Estimate Std. Error",
    "(Intercept) 37.22727    1.59879 ***",
    "Größe       -3.87783    0.63273 ***",
    "Signif. codes:  0 '***' 0.001 '**'",
]
TEXT = "\n".join(LISTING)
TYPED = {"family": "monospace"}


def contents(path):
    return [block.text for block in open_document(path).blocks]


def write_pdf(path, pages):
    """Each page is a list of texts, with their places in points and their settings."""
    with rc_context({"pdf.fonttype": 42, "font.size": 10}), PdfPages(path) as pdf:
        for texts in pages:
            figure = Figure(figsize=(8, 8))
            for x, y, text, settings in texts:
                if text is None:  # a picture, of this size
                    axes = figure.add_axes((0, 0, x / 576, y / 576))
                    axes.set_axis_off()
                    axes.imshow(np.eye(3), interpolation="none")
                else:
                    figure.text(x / 576, y / 576, text, **settings)
            pdf.savefig(figure)


def test_a_pdf_keeps_a_listing_whole_over_a_page_break(tmp_path):
    typed = [(50, 500 - 12 * (k % 2), line, TYPED) for k, line in enumerate(LISTING)]
    furniture = [[(50, 550, "Report", {}), (280, 20, str(number), {})] for number in (1, 2)]
    write_pdf(tmp_path / "a.pdf", [typed[:2] + furniture[0], typed[2:] + furniture[1]])
    assert contents(tmp_path / "a.pdf") == [TEXT]


def test_a_line_that_starts_each_page_of_a_listing_is_kept(tmp_path):
    page = [(50, 500, "Call:", {}), (50, 488, "lm(y ~ x)", {})]
    write_pdf(tmp_path / "a.pdf", [page, page])
    assert contents(tmp_path / "a.pdf")[0].count("Call:") == 2


def test_a_pdf_keeps_the_columns_of_a_typeset_table(tmp_path):
    texts = [(50, 500, "Weight in tons", {}), (200, 500, "−3.88", {}), (300, 500, "0.71", {})]
    texts += [(50, 488, "Power", {}), (300, 488, "0.52", {}), (323, 492, "1", {"size": 7})]
    write_pdf(tmp_path / "a.pdf", [texts])
    first, second = open_document(tmp_path / "a.pdf").blocks[0].lines
    assert [first.split()[-2:], second.split()] == [["-3.88", "0.71"], ["Power", "0.52"]]
    assert first.index("0.71") == second.index("0.52")
    assert first.startswith("Weight in tons  ")


def test_a_pdf_with_no_text_says_so(tmp_path):
    write_pdf(tmp_path / "a.pdf", [[]])
    with pytest.raises(InputError, match="has no text"):
        open_document(tmp_path / "a.pdf")


def test_a_head_that_counts_the_pages_goes_and_each_page_is_a_place(tmp_path):
    heads = ["2.1 FUEL 14", "15 CARS"]
    pages = [
        [(50, 550, head, {}), *((50, 500 - 12 * k, line, TYPED) for k, line in enumerate(lines))]
        for head, lines in zip(heads, (LISTING[:2], LISTING[2:]), strict=True)
    ]
    write_pdf(tmp_path / "a.pdf", pages)
    document = open_document(tmp_path / "a.pdf")
    assert [block.text for block in document.blocks] == [TEXT]
    assert [document.place(line.line) for line in document.blocks[0].lines] == ["page 1"] * 2 + ["page 2"] * 2


@pytest.mark.parametrize("settings", [TYPED, TYPED | {"style": "oblique"}])
def test_a_listing_set_wide_or_slanted_keeps_its_lines(tmp_path, settings):
    curled = [line.replace("'*", "‘*").replace("*'", "*’") for line in LISTING]
    write_pdf(tmp_path / "a.pdf", [[(90, 500 - 20 * k, line, settings) for k, line in enumerate(curled)]])
    assert contents(tmp_path / "a.pdf") == [TEXT]


def test_a_table_written_column_by_column_keeps_its_rows(tmp_path):
    rows = range(20)
    labels = [(50, 500 - 12 * k, f"term {k}", {}) for k in rows]
    write_pdf(tmp_path / "a.pdf", [labels + [(200, 500 - 12 * k, f"{k}.25", {}) for k in rows]])
    lines = open_document(tmp_path / "a.pdf").blocks[0].lines
    assert [line.split() for line in lines] == [["term", str(k), f"{k}.25"] for k in rows]


def test_two_columns_of_text_come_one_after_the_other(tmp_path):
    texts = [
        (x, 500 - 12 * k, words, {}) for x, words in [(50, "left side"), (300, "right")] for k in range(20)
    ]
    write_pdf(tmp_path / "a.pdf", [texts])
    assert contents(tmp_path / "a.pdf")[0].split() == ["left", "side"] * 20 + ["right"] * 20


def test_a_long_label_pushes_no_number_out_of_its_column(tmp_path):
    texts = [(50, 500, "fillip in little lilies", {}), (150, 500, "1.50", {}), (150, 488, "2.50", {})]
    write_pdf(tmp_path / "a.pdf", [texts])
    first, second = open_document(tmp_path / "a.pdf").blocks[0].lines
    assert first.index("1.50") == second.index("2.50")


@pytest.mark.parametrize(
    ("page", "reasons"),
    [
        ([(576, 576, None, {})], ["The page is a picture"]),
        ([(200, 200, None, {})], []),
        ([(50, 500, "Figure 2: Residuals of the regression", {}), (300, 300, None, {})], []),
        ([(50, 500, "Table 2: Results of the regression", {}), (300, 300, None, {})], ["A table of results"]),
    ],
)
def test_a_scan_is_a_gap_and_a_figure_is_not(tmp_path, page, reasons):
    write_pdf(tmp_path / "a.pdf", [[(50, 500, "Fuel", {})], page, [(50, 500, "The end", {})]])
    document = open_document(tmp_path / "a.pdf")
    gaps = [block for block in document.blocks if isinstance(block, Gap)]
    assert [document.place(gap.line) for gap in gaps] == ["page 2"] * len(reasons)
    assert all(gap.reason.startswith(reason) for gap, reason in zip(gaps, reasons, strict=True))


def test_threads_may_read_at_once(tmp_path):
    write_pdf(tmp_path / "a.pdf", [[(50, 500 - 12 * k, line, TYPED) for k, line in enumerate(LISTING)]])
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(contents, [tmp_path / "a.pdf"] * 64)) == [[TEXT]] * 64
