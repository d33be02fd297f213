"""Files as programs save them give the blocks of their plain text."""

import gzip
import json
import random
import zipfile

import docx
import openpyxl
import pytest

from lmcheck.documents.blocks import Grid
from lmcheck.documents.containers import open_document
from lmcheck.errors import InputError

LISTING = [
    "            Estimate Std. Error",
    "(Intercept) 37.22727    1.59879 ***",
    "Größe       -3.87783    0.63273 ***",
    "Signif. codes:  0 ‘***’ 0.001 ‘**’",
]
TEXT = "\n".join(LISTING)


def contents(path, **options):
    return [
        [list(row) for row in block.rows] if isinstance(block, Grid) else block.text
        for block in open_document(path, **options).blocks
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.log", "a.log.gz"])
def test_encodings(tmp_path, encoding, name):
    content = TEXT.replace("\n", "\r\n").encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    assert contents(tmp_path / name) == [TEXT]


def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path):
    rng = random.Random(0)
    for _ in range(40):
        text = "".join(rng.choices(["−3.8", "<td>", "×", " ‘*’ ", "{;}", "é", "abc ", "x\n"], k=400)).strip()
        (tmp_path / "a.log").write_text(text, "utf-8")
        assert contents(tmp_path / "a.log") == contents(text)


def test_a_named_encoding(tmp_path):
    (tmp_path / "a.log").write_bytes("Вес 1.5".encode("cp1251"))
    assert contents(tmp_path / "a.log", encoding="cp1251") == ["Вес 1.5"]


def test_a_str_is_never_a_path(tmp_path):
    (tmp_path / "a.log").write_text("inside")
    assert contents(str(tmp_path / "a.log")) == [str(tmp_path / "a.log")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.spv", b"PK\x03\x04\x00\x00\x81\x8d" * 9, "is not text"),
        ("a.xls", b'<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Row>', "is damaged"),
        ("a.docx", b"text", "cannot be read as a Word document"),
        ("a.xlsx", b"text", "cannot be read as a workbook"),
        ("a.pdf", b"text", "cannot be read as a PDF"),
        ("a.ipynb", b'{"cells": [\n{"cell_type"', "damaged at line 2"),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        open_document(tmp_path / name)


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
def test_an_archive_that_would_grow_too_far_is_not_unpacked(tmp_path, monkeypatch, name):
    monkeypatch.setattr("lmcheck.datafiles.archives.unpacked_limit", lambda path: 2**20)
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 2**21)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        open_document(tmp_path / name)


def test_a_notebook_gives_its_code_and_each_output_once(tmp_path):
    table = {
        "text/plain": ["b  2.5"],
        "text/html": ["<table>\n", "<tr><td>b<td>2.5</table>"],
        "image/png": "AA",
    }
    outputs = [
        {"output_type": "stream", "name": "stdout", "text": [f"{LISTING[0]}\n", LISTING[1][:9]]},
        {"output_type": "stream", "name": "stderr", "text": ["Warning\n"]},
        {"output_type": "stream", "name": "stdout", "text": [f"{LISTING[1][9:]}\n"]},
        {"output_type": "execute_result", "data": table},
    ]
    cells = [
        {"cell_type": "markdown", "source": ['A "model": \\ one']},
        {"cell_type": "code", "source": ["print(9.9)"], "execution_count": 7, "outputs": outputs},
    ]
    path = tmp_path / "a.ipynb"
    path.write_text(json.dumps({"cells": cells, "nbformat": 4}, indent=1))
    assert contents(path) == ['A "model": \\ one', "print(9.9)", "\n".join(LISTING[:2]), [["b", "2.5"]]]
    document = open_document(path)
    prose, code, printed, grid = document.blocks
    assert [prose.kind, code.kind, printed.kind, code.language, code.order] == [
        "prose",
        "code",
        "listing",
        "python",
        7,
    ]
    assert [document.place(block.line) for block in document.blocks] == ["cell 1", *["cell 2"] * 3]
    source = path.read_text().split("\n")
    assert "(Intercep" in source[printed.lines[1].line - 1]
    assert "<td>2.5" in source[grid.rows[0][1].line - 1]


def test_word(tmp_path):
    document = docx.Document()
    for line in LISTING:
        document.add_paragraph(line)
    table = document.add_table(2, 3)
    table.cell(0, 1).merge(table.cell(0, 2)).text = "mpg"
    table.cell(1, 1).text = "−3.88\n(0.63)"
    for column, text, raised in [(0, "R", "2"), (2, ".000", "1")]:
        paragraph = table.cell(1, column).paragraphs[0]
        paragraph.add_run(text)
        paragraph.add_run(raised).font.superscript = True
    document.add_table(1, 1).cell(0, 0).text = TEXT
    document.save(tmp_path / "a.docx")
    assert contents(tmp_path / "a.docx") == [TEXT, [["", "mpg", ""], ["R2", "-3.88 (0.63)", ".000"]], TEXT]
    assert open_document(tmp_path / "a.docx").blocks[1].line == 5


def test_a_sheet_is_cut_at_its_empty_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["SUMMARY OUTPUT"], [], ["Observations", 32], [], [None, "t Stat"], ["wt", 0.1 + 0.2]]:
        book.active.append([None, *row])
    book.create_sheet().append(["p", 7.46229e-05])
    book.save(tmp_path / "a.xlsx")
    expected = ["SUMMARY OUTPUT", [["Observations", "32"]], [["", "t Stat"], ["wt", "0.3"]]]
    assert contents(tmp_path / "a.xlsx") == [*expected, [["p", "7.46229e-05"]]]
    assert [block.line for block in open_document(tmp_path / "a.xlsx").blocks] == [1, 3, 5, 8]


@pytest.mark.parametrize("data_first", [True, False])
def test_output_beside_its_data_is_a_table_of_its_own(tmp_path, data_first):
    output = [["R Square", 0.5, None, 0.6], ["N", 9, None, 9], *[[None] * 4] * 4]
    book = openpyxl.Workbook()
    for datum, row in zip(["y", 1, 2, 3, 4, 5], output, strict=True):
        book.active.append([datum, None, *row] if data_first else [*row, None, datum])
    book.save(tmp_path / "a.xlsx")
    assert [["R Square", "0.5", "", "0.6"], ["N", "9", "", "9"]] in contents(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", ',"a\nb"\nwt,"1,50"'),
        ("a.csv", ";a b\nwt;1,50"),
        ("a.csv", '="",="a b"\n="wt",="1,50"'),
        ("a.tsv", "\ta b\nwt\t1,50"),
    ],
)
def test_exports(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert contents(tmp_path / name) == [[["", "a b"], ["wt", "1,50"]]]
    assert open_document(tmp_path / name).blocks[0].rows[1][1].line == text.count("\n") + 1


def test_smcl():
    log = "{smcl}\n{txt}{hline 6}{c +}{hline 4}\n{ralign 5:{bf:wt}} {c |}{...}\n{col 10}{res}-.5{space 2}1"
    assert contents(log) == ["------+----\n   wt |  -.5  1"]


@pytest.mark.parametrize("text", [",b\nwt,1.5\nhp,2\n", ";b\nwt;1.5\nhp;2\n", '"a" "b"\n"wt" 1.5\n"hp" 2\n'])
def test_an_export_is_known_without_its_suffix(text):
    assert contents(text)[0][1:] == [["wt", "1.5"], ["hp", "2"]]
    assert contents("Yes, it is\nand, so\n") == ["Yes, it is\nand, so"]


def test_lines_that_stata_wrapped_are_joined():
    row = "weight" + "   1.747**" * 10
    log = f". esttab ///\n> , wide\n{row[:50]}\n> {row[50:98]}\n> {row[98:]}\nN"
    assert [(line, line.line) for line in open_document(log).blocks[0].lines[1:]] == [
        ("> , wide", 2),
        (row, 3),
        ("N", 6),
    ]
    session = f"{log}\n\n> fit <- lm({'x' * 90})\n> confint(fit)"
    assert contents(session)[0].endswith(")\n> confint(fit)")
    assert contents(log.replace(". esttab", "> esttab")) == [log.replace(". esttab", "> esttab")]
