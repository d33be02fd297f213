"""What a report holds, in each format. Expected numbers are from R 4.5.3."""

import hashlib
import io
import json
import re
import struct
import sys
import time
import zipfile

import docx
import numpy as np
import pytest
from markdown_it import MarkdownIt
from support import faulty_fits
from support.reference import dataset

import lmcheck
from lmcheck.errors import InputError, LmcheckWarning, MissingExtraError, UnsupportedModelError
from lmcheck.reports import SECTIONS
from lmcheck.reports.evidence import evidence_page

SUFFIXES = [".html", ".md", ".tex", ".docx", ".json"]
NO_PLOTS = [section for section in SECTIONS if section != "plots"]
HEADINGS = [
    "Equation",
    "Summary",
    "Interpretation",
    "Term tests",
    "Diagnostics",
    "Findings",
    "Reconciliation",
    "Derivations",
    "Plots",
    "Provenance",
]


def text_of(path):
    if path.suffix == ".docx":
        return re.sub("<[^>]*>", "", zipfile.ZipFile(path).read("word/document.xml").decode())
    return path.read_text("utf-8")


@pytest.fixture
def record(tmp_path):
    def write(models, **options):
        return json.loads(lmcheck.report(models, tmp_path / "r.json", **options).read_bytes())

    return write


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_same_input_gives_the_same_bytes(tmp_path, monkeypatch, cars, suffix):
    def write():
        return lmcheck.report(lmcheck.lm("mpg ~ wt", cars), tmp_path / f"r{suffix}").read_bytes()

    first, later = write(), time.time() + 1e6
    monkeypatch.setattr(time, "time", lambda: later)
    assert write() == first


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_verdict_comes_before_rs_numbers(tmp_path, worked, suffix):
    text = text_of(lmcheck.report(worked, tmp_path / f"r{suffix}", sections=NO_PLOTS))
    assert text.index("agree with exact arithmetic") < text.index("F-statistic: 354.3 on 4 and 75 DF")


def test_sections_keep_their_order(tmp_path, small):
    def headings(**options):
        return re.findall("<h2>(.*)</h2>", text_of(lmcheck.report(small, tmp_path / "r.html", **options)))

    assert headings() == HEADINGS
    assert headings(sections=["provenance", "summary"]) == ["Summary", "Provenance"]


def test_a_failing_audit_is_marked_and_the_numbers_are_the_recomputed_ones(tmp_path):
    results = faulty_fits.corrupted(faulty_fits.sound(), "rsquared")
    text = text_of(lmcheck.report(results, tmp_path / "r.html", sections=NO_PLOTS))
    assert '<p class="callout bad"><strong>FAILED</strong>' in text
    assert re.findall('<tr class="flagged"><td>(.*?)</td>', text) == ["R²"]
    assert f"Multiple R-squared:  {faulty_fits.sound().rsquared:.4g}," in text


def test_leaving_out_a_failing_verdict_warns(record):
    with pytest.warns(LmcheckWarning, match="statsmodels differs"):
        assert record(faulty_fits.ill_conditioned(), sections="summary")["ok"] is False


@pytest.mark.parametrize(
    "fault",
    ["aliased", "zero_weights", "perfect_fit", "formula_trap", "degenerate_covariance", "unknown_covariance"],
)
def test_every_kind_of_fault_gets_a_report(tmp_path, fault):
    results = getattr(faulty_fits, fault)()
    text = text_of(lmcheck.report(results, tmp_path / "r.html"))
    assert f"<strong>{lmcheck.audit(results).verdict.partition(':')[0]}</strong>" in text
    assert "<strong>OK</strong>" not in text


@pytest.mark.parametrize(("formula", "rows"), [("mpg ~ 1", 32), ("mpg ~ wt", 2), ("mpg ~ wt", 3)])
def test_the_smallest_models(tmp_path, cars, formula, rows):
    text = text_of(lmcheck.report(lmcheck.lm(formula, cars[:rows]), tmp_path / "r.docx"))
    assert f"Rows used{rows}" in text


def test_json_has_a_version_and_unrounded_numbers(record, worked):
    written = record(worked)
    assert (written["format"], written["version"], written["ok"]) == ("lmcheck-report", 1, True)
    (model,) = written["models"]
    assert model["summary"]["coefficients"][1]["p_value"] == pytest.approx(1.008681e-32, rel=1e-6, abs=0)
    assert model["summary"]["text"] == str(lmcheck.summary(worked))
    assert lmcheck.Audit.from_json(json.dumps(model["reconciliation"])).ok


def test_provenance_counts_rows_and_hashes_what_was_fitted(record):
    data = {"x": [1, 2, 3, 4, 5, 6, 7], "y": [2, 1, np.nan, 4, 7, 5, 9], "w": [1, 0, 1, 2, 1, 1, 1]}
    fit = lmcheck.lm("y ~ x", data, weights="w", subset="x < 7")
    facts = record(fit, sections="provenance")["models"][0]["provenance"]
    assert [facts[f"rows_{kind}"] for kind in ("used", "missing", "excluded", "of_zero_weight")] == [
        4,
        1,
        1,
        1,
    ]
    numbers = [1, 1, 1, 1, 1, 1, 2, 4, 5, 6, 2, 1, 4, 7, 5, 1, 0, 2, 1, 1]
    assert facts["sha256"] == hashlib.sha256(struct.pack("<20d", *numbers)).hexdigest()


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        (["wt", "wt + hp", "wt + hp + factor(cyl)"], [(1, 2, 13.98455046), (2, 3, 2.877555906)]),
        (["wt + hp", "wt"], [(2, 1, 12.38133351)]),
        (["wt", "hp", "wt + hp"], [(1, 3, 12.38133351), (2, 3, 37.5609051)]),
        (["wt", "poly(wt, 2)"], [(1, 2, 10.61480483)]),
        (["wt + offset(-0.03 * hp)", "wt + hp"], [(1, 2, 0.03855173459)]),
        (["wt + offset(qsec)", "wt + hp"], []),
        (["qsec", "wt + hp"], []),
    ],
)
def test_only_nested_models_are_tested(record, cars, terms, expected):
    tests = record([lmcheck.lm(f"mpg ~ {each}", cars) for each in terms], sections="comparison")["comparison"]
    assert [(test["smaller"], test["larger"], test["f_statistic"]) for test in tests] == [
        (f"Model {smaller}", f"Model {larger}", pytest.approx(f, rel=1e-8)) for smaller, larger, f in expected
    ]


def test_models_of_different_rows_stand_side_by_side_untested(tmp_path, cars, small):
    models = {"Some": lmcheck.lm("mpg ~ wt", cars[1:]), "All": small}
    text = text_of(lmcheck.report(models, tmp_path / "r.md", sections="comparison"))
    assert "there is no F test" in text
    assert "not comparable" in text


def test_word_has_real_tables_and_equations(tmp_path, cars, small):
    path = lmcheck.report([lmcheck.lm("mpg ~ wt", cars), small], tmp_path / "r.docx", sections=NO_PLOTS)
    file = docx.Document(io.BytesIO(path.read_bytes()))
    rows = [[cell.text for cell in row.cells] for table in file.tables[:3] for row in table.rows]
    assert ["wt", "−5.344***", "−3.878***"] in rows
    assert ["Model 1", "Model 2", "83.274", "1", "29", "12.381", "0.00145"] in rows
    assert len(file.element.xpath("//m:oMath//m:f")) > 10
    assert "\\" not in "".join(file.element.xpath("//m:t/text()"))


def test_a_matrix_too_wide_for_words_page_is_set_as_text(tmp_path):
    fit = lmcheck.lm("y ~ X1 + X2 + X3 + X4", dataset("my_df"))
    file = docx.Document(lmcheck.report(fit, tmp_path / "r.docx", sections=["derivations"]))
    (inverse,) = [paragraph.text for paragraph in file.paragraphs if paragraph.text.startswith("C = [")]
    assert len(inverse.splitlines()) == 5
    assert len(set(map(len, inverse.splitlines()))) == 1


def test_names_stay_text_in_word(tmp_path, awkward):
    file = docx.Document(lmcheck.report([awkward] * 2, tmp_path / "r.docx", sections=NO_PLOTS))
    names = [row.cells[0].text for row in file.tables[1].rows]
    assert {"g = <script>alert(1)</script>", "g = Жук 中文", r"g = two\nlines\x00"} <= set(names)


def test_names_stay_text_in_markdown(tmp_path, awkward):
    models = {"<b>one</b>": awkward, "[two](x)": awkward}
    text = text_of(lmcheck.report(models, tmp_path / "r.md", sections=NO_PLOTS, title="# <i>*T*</i>"))
    page = MarkdownIt().enable("table").render(re.sub(r"(?m)^\$\$\n.*\n\$\$$", "", text))
    assert not re.search("<(script|b|i|a|em)[ >]", page)
    assert "><code>g[é](ß) | *α* ``` --</code></td>" in page


@pytest.mark.parametrize("suffix", [".md", ".tex"])
def test_figures_of_an_earlier_report_and_other_files_survive(tmp_path, cars, small, suffix):
    def write(model):
        text = text_of(lmcheck.report(model, tmp_path / f"a b%{suffix}", sections="plots"))
        return {name: (tmp_path / name).read_bytes() for name in re.findall(r"a-b-figures/\w+\.png", text)}

    (tmp_path / "a-b-figures").mkdir()
    (mine := tmp_path / "a-b-figures/t.png").write_text("mine")
    earlier = write(small)
    assert len(earlier) == 13
    assert write(lmcheck.lm("mpg ~ 1", cars)).keys() != earlier.keys()
    assert all((tmp_path / name).read_bytes() == image for name, image in earlier.items())
    assert mine.read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("r.pdf", {}, "print the HTML"),
        ("r", {}, "names no format"),
        ("absent/r.html", {}, "does not exist"),
        ("r.html", {"sections": ["plot"]}, "no section 'plot'"),
        ("r.html", {"sections": []}, "list of names"),
        ("r.html", {"sections": "comparison"}, "two models"),
        ("r.html", {"alpha": 0}, "alpha is 0"),
        ("r.html", {"labels": ["a"]}, "Give a dict"),
    ],
)
def test_refusals(tmp_path, small, name, options, message):
    with pytest.raises(InputError, match=message):
        lmcheck.report(small, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_models_that_cannot_be_reported(tmp_path, small):
    with pytest.raises(InputError, match="one list"):
        lmcheck.report(small, small)
    with pytest.raises(InputError, match="0 models"):
        lmcheck.report([], tmp_path / "r.html")
    with pytest.raises(UnsupportedModelError):
        lmcheck.report([small, "y ~ x"], tmp_path / "r.html")


def test_a_missing_package_names_its_extra(tmp_path, monkeypatch, small):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(MissingExtraError, match="`report` extra"):
        lmcheck.report(small, tmp_path / "r.md")
    assert lmcheck.report(small, tmp_path / "r.md", sections=NO_PLOTS).exists()


def test_evidence_puts_failures_first(small):
    entries = [
        ("good", lmcheck.audit(small), {}),
        ("bad <1>", lmcheck.audit(faulty_fits.aliased()), {"k": "v"}),
    ]
    page = evidence_page(entries)
    assert re.findall("<h2>(.*)</h2>", page) == ["bad &lt;1&gt;", "good"]
    assert "1 of 2 audits did not pass" in page
    assert "NO EVIDENCE" in evidence_page([])
