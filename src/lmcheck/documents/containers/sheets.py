"""Workbooks and their exports as CSV."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lmcheck.datafiles.archives import refuse_oversized_archive, refuse_oversized_sheet
from lmcheck.datafiles.sources import reading
from lmcheck.documents.blocks import Block, Document
from lmcheck.documents.containers.areas import Row, side_by_side, tables_among
from lmcheck.documents.containers.building import Flow
from lmcheck.documents.containers.limits import check_limit
from lmcheck.documents.containers.text import printed_tables
from lmcheck.errors import InputError, require

_SAMPLE = 2**16  # characters
_QUOTED_WORDS = re.compile(r'"[^"\n]*" "')
_NO_HEADING = re.compile(r"[,;] |  |<\w|\\|&\w+;")  # prose, fixed width or markup
_GUARD = re.compile(r'(?<![^,;\t\n])=(?=")')  # esttab writes ="0.50", so that a spreadsheet keeps the digits


def read_workbook(path: Path) -> Document:
    """Lines are the rows of the first sheet, and those of later sheets are counted on from there."""
    calamine = require("python_calamine", extra="documents", purpose="Reading a workbook")
    flow, first, cells = Flow(), 1, 0
    landmarks: list[tuple[int, str]] = []
    with reading(path, "a workbook"):
        refuse_oversized_archive(path)
        with path.open("rb") as stream, calamine.load_workbook(stream) as book:
            for name in [s.name for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]:
                refuse_oversized_sheet(path, name)
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.end is not None:
                    check_limit(cells := cells + (sheet.end[0] + 1) * (sheet.end[1] + 1), "cells in tables")
                    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                    rows = [(line, list(map(_shown, row))) for line, row in enumerate(values, first)]
                    flow.add([block for area in side_by_side(rows) for block in _blocks(area)])
                    landmarks += [(line, f"sheet {name}, row {line - first + 1:,}") for line, _ in rows]
                    first += len(rows) + 1
    return Document(None, flow.finish(), landmarks)


def _shown(value: Any) -> str:
    """A cell's value, to the 15 digits that a spreadsheet keeps."""
    return f"{value:.15g}" if isinstance(value, float) else str(getattr(value, "value", value))


def is_delimited(text: str) -> bool:
    """Whether a text is one table saved as CSV, with as many fields in each row."""
    lines, separator = text[:_SAMPLE].split("\n")[:-1], _separator(text)
    if separator == "\t" or len(lines) < 2 or _NO_HEADING.search(lines[0]):
        return False
    try:
        widths = [len(row) for row in csv.reader(lines, delimiter=separator)]
    except csv.Error:
        return False
    return len(set(widths[1:])) == 1 and widths[1] - widths[0] in (0, 1) and widths[0] > 1


def _separator(text: str) -> str:
    start = text[:_SAMPLE]
    if "\t" in start:
        return "\t"
    if _QUOTED_WORDS.match(start):
        return " "
    return ";" if 2 * start.count(";") > start.count(",") else ","


def read_delimited(text: str) -> list[Block]:
    reader = csv.reader(io.StringIO(_GUARD.sub("", text)), delimiter=_separator(text))
    rows, line = [], 1
    try:
        for row in reader:
            rows.append((line, row))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line} of the document has a quotation mark that is never closed.") from error
    if len(rows) > 1 and {len(row) for _, row in rows[1:]} == {len(rows[0][1]) + 1}:
        rows[0][1].insert(0, "")  # R's write.table has no heading over the row names
    return _blocks(rows)


def _blocks(rows: Sequence[Row]) -> list[Block]:
    return printed_tables(tables_among(rows))
