"""One table, or one sheet, saved as CSV."""

import csv
import io
import re

from lmcheck.documents.blocks import Block
from lmcheck.documents.containers.areas import tables_among
from lmcheck.documents.containers.text import printed_tables
from lmcheck.errors import InputError

_SAMPLE = 2**16  # characters
_QUOTED_WORDS = re.compile(r'"[^"\n]*" "')
_NO_HEADING = re.compile(r"[,;] |  |<\w|\\|&\w+;")  # prose, fixed width or markup
_GUARD = re.compile(r'(?<![^,;\t\n])=(?=")')  # esttab writes ="0.50", so that a spreadsheet keeps the digits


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
    return printed_tables(tables_among(rows))
