"""A Word document with real headings, tables and equations."""

import io
import math
import zipfile
from html import escape
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.shared import Inches, Length, Mm, Pt, RGBColor

from lmcheck.reports.formats import Rendered
from lmcheck.reports.formats.omml import NAMESPACES, equation
from lmcheck.reports.formats.paging import column_widths, folded, journal_widths, text_width, within
from lmcheck.writing.blocks import (
    Aside,
    Block,
    Callout,
    Definitions,
    Document,
    Equation,
    Gallery,
    JournalTable,
    Listing,
    Section,
    Step,
    Tabular,
)
from lmcheck.writing.decimals import DecimalCell, with_minus_signs
from lmcheck.writing.prose import Prose, typeset

_TEXT_WIDTH = Inches(6.4)
_LISTING_ROOM, _TABLE_ROOM = 95, 92  # characters to a line
_JOURNAL_TYPE, _SMALLEST_TYPE = 10, 7  # in points
_DIGIT = 0.57  # of an em, with a little to spare
_CELL_MARGIN = 50  # in twips
_MATHS_ROOM = 62
_SHORT_LISTING = 30  # lines, up to which one is kept on one page
_FIXED_FONT = "Consolas"
_GREY, _WASH = "5B6673", "F4F6F9"
_TONES = {
    "good": ("1B6E3C", "E9F5ED"),
    "bad": ("A8321C", "FCECE8"),
    "caution": ("865C00", "FDF4DC"),
    "neutral": (_GREY, _WASH),
}


def render(document: Document, stem: str) -> Rendered:
    file = _blank(str(document.title))
    _write(file.add_paragraph(style="Title"), document.title)
    _write(file.add_paragraph(style="Aside"), document.subtitle)
    for depth, block in document.walk():
        _add(file, block, depth)
    return Rendered(_undated(file))


def journal_document(table: JournalTable) -> bytes:
    """The table alone, on a page that is turned if it would otherwise need small type."""
    file = _blank("Regression table")
    file.styles["Normal"].font.name = "Times New Roman"
    page = file.sections[0]
    if sum(journal_widths(table)) * _DIGIT * (_JOURNAL_TYPE - 1.5) > _TEXT_WIDTH.pt:
        page.orientation = WD_ORIENT.LANDSCAPE
        page.page_width, page.page_height = page.page_height, page.page_width
    _add_journal_table(file, table)
    return _undated(file)


def _undated(file: Any) -> bytes:
    """Its archive, without the time at which each member was written."""
    saved, content = io.BytesIO(), io.BytesIO()
    file.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(content, "w") as archive:
        for name in source.namelist():
            archive.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _xml(tag: str, attributes: str = "", content: str = "") -> Any:
    return parse_xml(f"<{tag} {NAMESPACES} {attributes}>{content}</{tag}>")


def _shading(colour: str) -> Any:
    return _xml("w:shd", f'w:val="clear" w:color="auto" w:fill="{colour}"')


def _line(side: str, eighths: int, colour: str = "1D2733", gap: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="{gap}" w:color="{colour}"/>'


def _blank(title: str) -> Any:
    """An A4 document with numbered pages and the styles that the blocks use."""
    file: Any = docx.Document()
    properties = file.core_properties
    properties._element.clear()  # the template's author and dates
    properties.title = title[:255]
    for relation in list(file.part.package.rels.values()):
        if relation.reltype.endswith("/thumbnail"):
            del file.part.package.rels[relation.rId]
    page = file.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = (Mm(210) - _TEXT_WIDTH) // 2
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(_xml("w:fldSimple", 'w:instr="PAGE"', "<w:r><w:t>1</w:t></w:r>"))
    _add_styles(file.styles)
    return file


def _add_styles(styles: Any) -> None:
    def add(name: str, size: float, before: float, after: float, *decoration: Any) -> Any:
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = None if name == "Normal" else styles["Normal"]
        style.element.get_or_add_pPr().extend(decoration)
        style.font.size = Pt(size)
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
        return style

    normal = add("Normal", 10.5, 0, 6)
    normal.font.name, normal.paragraph_format.line_spacing = "Calibri", 1.05
    add("Title", 22, 0, 6)
    add("Heading 1", 14, 18, 6)
    add("Heading 2", 12, 14, 4)
    add("Heading 3", 10.5, 12, 3)
    add("Aside", 9, 4, 8).font.color.rgb = RGBColor.from_string(_GREY)
    add("Cell", 8.5, 1, 1)
    add("Equation", 10.5, 2, 6).paragraph_format.left_indent = Pt(18)
    add("Listing", 8, 2, 8, _shading(_WASH)).font.name = _FIXED_FONT
    for tone, (colour, tint) in _TONES.items():
        edges = _line("top", 4, tint, 4) + _line("left", 24, colour, 6) + _line("bottom", 4, tint, 4)
        add(f"Callout {tone}", 10.5, 8, 8, _xml("w:pBdr", content=edges), _shading(tint))
    font = styles.add_style("Name", WD_STYLE_TYPE.CHARACTER).font
    font.name, font.no_proof = _FIXED_FONT, True


def _write(paragraph: Any, prose: Prose) -> Any:
    for span in typeset(prose).spans:
        if span.kind == "math":
            paragraph._p.append(parse_xml(equation(span.latex)))
        else:
            run = paragraph.add_run(span.text)
            if span.kind == "name":
                run._r.style = "Name"  # by its id, which spares a search of the styles for every cell
    return paragraph


def _add(file: Any, block: Block, depth: int) -> None:
    if isinstance(block, Step | Tabular) and block.lead:
        _write(file.add_paragraph(), block.lead).paragraph_format.keep_with_next = True
    match block:
        case Prose():
            _write(file.add_paragraph(), block)
        case Aside() | Equation():
            _write(file.add_paragraph(style=type(block).__name__), block.text)
        case Callout():
            paragraph = file.add_paragraph(style=f"Callout {block.tone}")
            label = paragraph.add_run(f"{block.label}  ").font
            label.bold, label.color.rgb = True, RGBColor.from_string(_TONES[block.tone][0])
            _write(paragraph, block.text)
        case Step():
            _add_step(file, block)
        case Tabular():
            _add_table(file, block)
        case JournalTable():
            _add_journal_table(file, block)
        case Listing():
            paragraph = file.add_paragraph("\n".join(folded(block.lines, _LISTING_ROOM)), "Listing")
            paragraph.paragraph_format.keep_together = len(block.lines) <= _SHORT_LISTING
        case Definitions():
            _add_rows(file, block.pairs, "ll", [0.22, 0.78])
        case Gallery():
            for line in block.lines:
                run = file.add_paragraph().add_run()
                for picture in line:
                    shape = run.add_picture(io.BytesIO(picture.png), Inches(0.99 * picture.width))
                    shape._inline.attrib.update(dict.fromkeys(("distL", "distR"), "0"))  # so that two fit
                    shape._inline.docPr.set("descr", picture.description)
        case Section():
            _write(file.add_heading(level=depth + 1), block.title)


def _add_step(file: Any, step: Step) -> None:
    """A paragraph for each line, since only Word itself can break an equation."""
    lines, used = [""], 0
    widths = [max(map(len, piece.text.split("\n"))) for piece in step.pieces]
    first, *rows = step.text.split("\n")
    if rows and max(widths) > _MATHS_ROOM:  # no equation can break a matrix, so it is set as text
        _add(file, Listing((first, *(row.rjust(len(first)) for row in rows)), "text"), 0)
        return
    for place, (piece, width) in enumerate(zip(step.pieces, widths, strict=True)):
        # Rather than strand the start of a sum, break before its equals sign.
        needed = sum(widths[place : place + 2]) if piece.text.startswith("=") else width
        if used > 12 and used + needed > _MATHS_ROOM:
            lines, used = [*lines, r"\,"], 0
        lines[-1] += f" {piece.latex}"
        used += width
    for line in lines:
        paragraph = file.add_paragraph(style="Equation")
        alignment = '<m:oMathParaPr><m:jc m:val="left"/></m:oMathParaPr>'
        paragraph._p.append(_xml("m:oMathPara", content=alignment + equation(line)))


def _add_table(file: Any, table: Tabular) -> None:
    widths = [width + 1 for width in column_widths(table, _TABLE_ROOM - len(table.align))]
    shares = [width / max(_TABLE_ROOM, sum(widths)) for width in widths]
    grid = _add_rows(file, (table.header, *table.rows), table.align, shares)
    borders = _xml("w:tblBorders", content=_line("top", 8) + _line("bottom", 8))
    grid._tbl.tblPr.insert_element_before(borders, "w:tblLayout", "w:tblLook")
    header, *rows = grid.rows
    header._tr.get_or_add_trPr().append(_xml("w:tblHeader"))
    for cell in header.cells:
        cell._tc.get_or_add_tcPr().append(_xml("w:tcBorders", content=_line("bottom", 4)))
        cell.paragraphs[0].paragraph_format.keep_with_next = True
        for run in cell.paragraphs[0].runs:
            run.bold = True
    for number in sorted(table.flagged | table.ruled):
        for cell in rows[number].cells:
            rule = _xml("w:tcBorders", content=_line("top", 4))
            cell._tc.get_or_add_tcPr().append(rule if number in table.ruled else _shading(_TONES["bad"][1]))


def _add_rows(file: Any, rows: tuple[tuple[Prose, ...], ...], align: str, shares: list[float]) -> Any:
    grid = file.add_table(0, len(align))
    grid.autofit = False
    for column, share in zip(grid.columns, shares, strict=True):
        column.width = int(share * _TEXT_WIDTH)
    for contents in rows:
        row = grid.add_row()
        row._tr.get_or_add_trPr().append(_xml("w:cantSplit"))
        for cell, prose, side in zip(row.cells, contents, align, strict=True):
            paragraph = _write(cell.paragraphs[0], prose)
            paragraph._p.style = "Cell"
            if side == "r":
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    # Word would join this table to one that follows, and sets text close under it.
    gap = file.add_paragraph().paragraph_format
    gap.line_spacing, gap.space_after = Pt(6), Pt(0)
    return grid


def _add_journal_table(file: Any, table: JournalTable) -> None:
    """In type that fits the page. Columns that even the smallest cannot hold go on in another table."""
    page = file.sections[0]
    room = Length(page.page_width - page.left_margin - page.right_margin).pt / _DIGIT
    for part in within(table, room / _SMALLEST_TYPE):
        width = sum(journal_widths(part))
        size = min(math.floor(2 * room / width) / 2, _JOURNAL_TYPE)
        notes = file.add_paragraph(part.note)
        notes._p.addprevious(_journal_grid(part, size))
        layout = notes.paragraph_format
        layout.space_before, layout.space_after = Pt(4), Pt(12)
        layout.right_indent = Pt(max(room - width * size, 0) * _DIGIT)
        for run in notes.runs:
            run.font.size = Pt(min(size, _JOURNAL_TYPE - 1.5))


def _journal_grid(table: JournalTable, size: float) -> Any:
    """Written as XML in one piece, since python-docx searches the whole table for each cell."""
    digit = 20 * _DIGIT * size  # in twips
    widths = [round(digit * width) for width in journal_widths(table)]
    centred, widest = '<w:jc w:val="center"/>', table.widest

    def cell(text: str, layout: str = "", edges: str = "", span: int = 1, keep: bool = True) -> str:
        spanned = f'<w:gridSpan w:val="{span}"/>' if span > 1 else ""
        run = f'<w:r><w:rPr><w:sz w:val="{2 * size:.0f}"/></w:rPr><w:t>{escape(text)}</w:t></w:r>'
        style = '<w:pStyle w:val="Cell"/>' + ("<w:keepNext/>" if keep else "")
        paragraph = f"<w:p><w:pPr>{style}{layout}</w:pPr>{run}</w:p>"
        return f"<w:tc><w:tcPr>{spanned}<w:tcBorders>{edges}</w:tcBorders></w:tcPr>{paragraph}</w:tc>"

    def on_point(column: int) -> str:
        """A decimal tab stop, to which Word sets a cell's number without a tab."""
        before, after = (
            text_width("".join(parts)) for parts in (widest[column - 1][:3], widest[column - 1][3:])
        )
        position = (widths[column] + digit * (before - after)) / 2 - _CELL_MARGIN
        return f'<w:tabs><w:tab w:val="decimal" w:pos="{position:.0f}"/></w:tabs>'

    stops = [on_point(column) for column in range(1, len(widths))]
    underlined = centred.replace("<w:jc", f"<w:pBdr>{_line('bottom', 4, gap=2)}</w:pBdr><w:jc")
    spanners = [cell(table.spanners[0]), *(cell(text, underlined, span=count) for text, count in table.spans)]
    header = [cell(text, centred, _line("bottom", 4)) for text in table.header]
    rows = [f"<w:tr><w:trPr><w:tblHeader/></w:trPr>{''.join(cells)}</w:tr>" for cells in (spanners, header)]
    for panel in table.panels:
        for place, (name, *texts) in enumerate(panel):
            edges = "" if place else _line("top", 4)
            keep = bool(name) or place == len(panel) - 1  # a page may end only below an estimate's brackets
            cells = (
                cell(with_minus_signs(text), stop if DecimalCell.of(text) else centred, edges, keep=keep)
                for text, stop in zip(texts, stops, strict=True)
            )
            rows.append(f"<w:tr>{cell(name, '', edges, keep=keep)}{''.join(cells)}</w:tr>")
    margins = "".join(f'<w:{side} w:w="{_CELL_MARGIN}" w:type="dxa"/>' for side in ("left", "right"))
    properties = (
        f'<w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f"<w:tblBorders>{_line('top', 8)}{_line('bottom', 8)}</w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar>'
    )
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return _xml(
        "w:tbl", content=f"<w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}"
    )
