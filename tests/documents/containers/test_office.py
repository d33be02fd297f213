"""RTF, XML workbooks and Word: every sign arrives, and what is hidden is reported."""

import random

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from lmcheck.documents.blocks import Gap, Grid
from lmcheck.documents.containers import open_document

CELLS = [["", "(1)", "(2)"], ["wt", "-3.88***", "0.71"], ["R2", "0.83", ""]]
RTF = r"""{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Times;}{\f1{\*\panose 05}Symbol;}}{\info{\title 1.5}}
{\footer\pard\chpgn\par}{\pard Gr\'f6\u223?e\par}
{\trowd\cellx10\cellx900\cellx1800\pard\intbl{}\cell{(1)}\cell{(2)}\cell\row}
{\trowd\cellx10\cellx900\cellx1800\pard\intbl{\i wt}\cell{\f1 -}3.88{\super ***}\cell 0.71\cell\row}
{\trowd\cellx10\cellx900\cellx1800\pard\intbl{\i R}{\super 2}\cell 0.83{\super a}\cell\cell\row}
{\pard\fs20 {\f1 b} in \{\} {\*\bkmkstart x}brackets\par}}"""
XML = """<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet ss:Name="Fits"><Table>
<Row ss:Index="2"><Cell ss:Index="2"><Data>(1)</Data></Cell><Cell><Data>(2)</Data></Cell></Row>
<Row><Cell><Data>wt</Data></Cell><Cell><Data>-3.88***</Data></Cell>
<Cell><Data ss:Type="Number">0.70999999999999996</Data></Cell></Row><Row/>
<Row><Cell><Data>R2</Data></Cell><Cell ss:MergeAcross="1"><Data>0.83</Data></Cell></Row>
</Table></Worksheet></Workbook>"""


def contents(source):
    def content(block):
        if isinstance(block, Gap):
            return Gap
        return [list(row) for row in block.rows] if isinstance(block, Grid) else block.text

    return list(map(content, open_document(source).blocks))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rtf", RTF),
        ("a.doc", RTF),
        ("a.xls", XML),
        ("a.xml", XML),
        ("a.xls", "\n".join(map("\t".join, CELLS))),
        ("a.doc", "\n".join(map("\t".join, CELLS))),
        ("a.xls", f"<table>{''.join('<tr><td>' + '<td>'.join(row) for row in CELLS)}</table>"),
        ("a.doc", f"<html><table>{''.join('<tr><td>' + '<td>'.join(row) for row in CELLS)}</table></html>"),
    ],
)
def test_a_table_is_read_whatever_its_suffix_claims(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert CELLS in contents(tmp_path / name)


def test_the_text_round_a_table_in_rtf():
    assert contents(RTF) == ["Größe", CELLS, "β in {} brackets"]


def test_a_wide_cell_in_rtf_spans_columns():
    rows = r"\trowd\cellx500\cellx1490\cellx2000\intbl a\cell b\cell c\cell\row"
    rows += r"\trowd\cellx500\cellx1000\cellx1500\cellx2000\intbl 1\cell 2\cell 3\cell 4\cell\row"
    assert contents(r"{\rtf1 " + rows + "}") == [[["a", "b", "", "c"], ["1", "2", "3", "4"]]]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (r"\u8722\'2d1.5", ["-1.5"]),
        (r"\endash 1.5", ["-1.5"]),
        (r"{\f1\u-4051?}1.5", ["-1.5"]),
        (r"1{\v  to 2.5}", ["1", Gap]),
        (r"1{\v xe}{\deleted 2.5}{\pict 0a1b}", ["1"]),
        (r"1{\object{\*\objclass Excel.Sheet.8}{\*\objdata 01}}", ["1", Gap]),
        (r"1{\object{\*\objclass Equation.3}{\*\objdata 01}}", ["1"]),
    ],
)
def test_signs_and_gaps_in_rtf(markup, expected):
    assert contents(r"{\rtf1 " + markup + "}") == expected


def test_damaged_rtf_raises_nothing():
    rng = random.Random(3)
    for _ in range(300):
        text = RTF
        for _ in range(4):
            at = rng.randrange(7, len(text))
            piece = rng.choice(["", "{", "}", "\\", "\\row ", "\\u55357 ", "\\ansicpg9 ", "\\'8", "\\par "])
            text = text[:at] + piece + text[at + 2 :]
        document = open_document(text)
        assert all(1 <= block.line <= len(document.landmarks) for block in document.blocks)


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def maths(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<w:r><w:sym w:font="Symbol" w:char="F02D"/></w:r>' + run("1.5"), ["-1.5"]),
        (run("\uf02d1.5 \uf0b1 2"), ["-1.5 ± 2"]),
        ("<w:r><w:softHyphen/></w:r>" + run("1.5"), ["-1.5"]),
        (run("b", '<w:rFonts w:ascii="Symbol"/>') + run(" = 1"), ["β = 1"]),
        ('<w:r><w:sym w:font="Other" w:char="F02D"/></w:r>' + run("1.5"), [Gap, "\ufffd1.5"]),
        (run("1") + run(" to 2.5", "<w:vanish/>"), ["1", Gap]),
        (run("1") + run(" to 2.5", '<w:vanish w:val="0"/>'), ["1 to 2.5"]),
        (run("1") + '<w:r><w:object><OLEObject ProgID="Excel.Sheet.12"/></w:object></w:r>', ["1", Gap]),
        (run("1") + '<w:r><w:object><OLEObject ProgID="Excel.Chart.8"/></w:object></w:r>', ["1"]),
        (
            f"<m:oMath>{maths('F')}<m:d><m:e>{maths('1,30')}</m:e></m:d>{maths('=2×')}"
            f"<m:sSup><m:e>{maths('10')}</m:e><m:sup>{maths('−5')}</m:sup></m:sSup></m:oMath>",
            ["F(1,30)=2e-5"],
        ),
        (
            f"<m:oMath><m:f><m:num>{maths('1')}</m:num><m:den>{maths('2')}</m:den></m:f></m:oMath>",
            ["(1)/(2)"],
        ),
    ],
)
def test_signs_and_gaps_in_word(tmp_path, markup, expected):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'm')}>{markup}</w:p>"))
    document.save(tmp_path / "a.docx")
    assert contents(tmp_path / "a.docx") == expected


def test_cells_that_stack_several_rows(tmp_path):
    document = docx.Document()
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["wt\nhp", "-3.9\n0.1"], strict=True):
        cell.text = text
    document.save(tmp_path / "a.docx")
    assert contents(tmp_path / "a.docx") == [[["wt", "-3.9"], ["hp", "0.1"]]]


@pytest.mark.parametrize("what", ["sheet", "row", "column"])
@pytest.mark.parametrize("value", [2.5, "none"])
def test_hidden_parts_of_a_workbook(tmp_path, what, value):
    book = openpyxl.Workbook()
    book.active["A1"], sheet = "Fits", book.create_sheet("More")
    sheet["B3"] = value
    sheet.sheet_state = "hidden" if what == "sheet" else "visible"
    sheet.row_dimensions[3].hidden = what == "row"
    sheet.column_dimensions["B"].hidden = what == "column"
    book.save(tmp_path / "a.xlsx")
    document = open_document(tmp_path / "a.xlsx")
    places = [document.place(block.line) for block in document.blocks if isinstance(block, Gap)]
    assert [place.partition(",")[0] for place in places] == (["sheet More"] if value == 2.5 else [])
