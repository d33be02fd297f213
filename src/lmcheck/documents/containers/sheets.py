"""Workbooks: Excel's and OpenDocument's through python-calamine, and the XML that outreg2 calls .xls."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from lmcheck.datafiles.archives import hidden_rows_and_columns
from lmcheck.datafiles.books import load_sheet, opened_book
from lmcheck.documents.blocks import Document
from lmcheck.documents.containers import gaps
from lmcheck.documents.containers.areas import side_by_side, tables_among
from lmcheck.documents.containers.building import Flow
from lmcheck.documents.containers.limits import check_limit
from lmcheck.documents.containers.text import printed_tables
from lmcheck.errors import InputError

XML_SPREADSHEET = "urn:schemas-microsoft-com:office:spreadsheet"
_SS = f"{{{XML_SPREADSHEET}}}"


class _Sheet(NamedTuple):
    name: str
    rows: list[list[str]]  # all of one length
    visible: bool
    hidden_rows: set[int]  # from 0
    hidden_columns: set[int]


def read_workbook(path: Path) -> Document:
    return _document(_sheets(path))


def read_xml_workbook(text: str) -> Document:
    try:
        return _document(map(_xml_sheet, ElementTree.fromstring(text.lstrip()).iter(f"{_SS}Worksheet")))
    except InputError:
        raise
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"The workbook is damaged ({error}). Open it in Excel and save it again.") from error


def _document(sheets: Iterable[_Sheet]) -> Document:
    """Lines are the rows of the first sheet, and those of later sheets are counted on from there."""
    flow, first = Flow(), 1
    landmarks: list[tuple[int, str]] = []
    for sheet in sheets:
        rows = list(enumerate(sheet.rows, first))
        landmarks += [(line, f"sheet {sheet.name}, row {line - first + 1:,}") for line, _ in rows]
        if sheet.visible:
            for area in side_by_side(rows):
                flow.add(printed_tables(tables_among(area)))
            # These are read too, as a table without them would be another table.
            for line, cell in _hidden_cells(sheet):
                if found := gaps.hidden(cell, first + line, "A row or column"):
                    flow.add(found)
                    break
        else:
            flow.add(gaps.hidden(" ".join(map(" ".join, sheet.rows)), first, "A sheet"))
        first += len(rows) + 1
    return Document(None, flow.finish(), landmarks)


def _hidden_cells(sheet: _Sheet) -> Iterator[tuple[int, str]]:
    for k, row in enumerate(sheet.rows):
        if k in sheet.hidden_rows or sheet.hidden_columns:
            yield from (
                (k, cell)
                for column, cell in enumerate(row)
                if k in sheet.hidden_rows or column in sheet.hidden_columns
            )


def _sheets(path: Path) -> Iterator[_Sheet]:
    cells = 0
    with opened_book(path) as (book, visible):
        for name in visible:
            if (sheet := load_sheet(path, book, name)) is not None:
                check_limit(cells := cells + (sheet.end[0] + 1) * (sheet.end[1] + 1), "cells in tables")
                values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                rows = [list(map(_shown, row)) for row in values]
                yield _Sheet(name, rows, visible[name], *hidden_rows_and_columns(path, name))


def _shown(value: Any) -> str:
    """A cell's value, to the 15 digits that a spreadsheet keeps."""
    return f"{value:.15g}" if isinstance(value, float) else str(getattr(value, "value", value))


def _xml_sheet(sheet: ElementTree.Element) -> _Sheet:
    cells: dict[tuple[int, int], str] = {}
    rows = dict(_numbered(sheet.iter(f"{_SS}Row"), "Span"))
    for k, row in rows.items():
        for column, cell in _numbered(row.iter(f"{_SS}Cell"), "MergeAcross"):
            if (data := cell.find(f"{_SS}Data")) is not None:
                text = "".join(data.itertext())
                # Excel writes 17 digits, the last of which are noise. Fewer are as they were printed.
                is_noisy = data.get(f"{_SS}Type") == "Number" and len(text) > 16
                cells[k, column] = _shown(float(text)) if is_noisy else text
    height, width = (max((place[axis] + 1 for place in cells), default=0) for axis in (0, 1))
    check_limit(height * width, "cells in tables")
    columns = dict(_numbered(sheet.iter(f"{_SS}Column"), "Span"))
    return _Sheet(
        sheet.get(f"{_SS}Name", ""),
        [[cells.get((k, column), "") for column in range(width)] for k in range(height)],
        "Hidden" not in sheet.findtext("{*}WorksheetOptions/{*}Visible", ""),
        {k for k, row in rows.items() if row.get(f"{_SS}Hidden") == "1"},
        {k for k, column in columns.items() if column.get(f"{_SS}Hidden") == "1"},
    )


def _numbered(
    elements: Iterable[ElementTree.Element], span: str
) -> Iterator[tuple[int, ElementTree.Element]]:
    """Each follows the last and what that spans, unless it gives its own place."""
    at = 0
    for element in elements:
        at = int(element.get(f"{_SS}Index", at + 1)) - 1
        yield at, element
        at += 1 + int(element.get(f"{_SS}{span}", 0))
