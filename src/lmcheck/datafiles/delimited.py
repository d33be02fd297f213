"""CSV and its kin. The first rows show the layout, and pandas' C parser reads the rest."""

import io
import re
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.core.text import counted, plural
from lmcheck.core.warning_filters import quietly
from lmcheck.datafiles import footers, layout, stacks
from lmcheck.datafiles.cells import missing_numbers
from lmcheck.datafiles.names import header_names
from lmcheck.datafiles.numerals import EITHER_WAY, decimal_marks, is_number
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.records import (
    MAX_LINE,
    extent,
    filled_rows,
    find_separator,
    first_rows,
    records,
    up_to_row,
    usual_width,
    with_spaces_only,
)
from lmcheck.datafiles.sources import BLOCK, DECOMPRESSORS, MIB, MOST_GROWTH, read_utf8, reading, source_name
from lmcheck.datafiles.table import Table, check_size
from lmcheck.errors import InputError, Option, Wording

_FEW_CELLS = 10_000_000
# Before 3.1, pandas' default parser can be wrong in the last digits.
_PANDAS = tuple(int(part) for part in pd.__version__.split(".")[:2])
_EXACT = {} if _PANDAS >= (3, 1) else {"float_precision": "round_trip"}


@dataclass(frozen=True)
class _File:
    source: str
    content: bytes
    separator: str
    skipped: frozenset[int]  # row numbers: the header, what is above it, and what the user left out
    width: int

    def parse(self, **keywords: Any) -> pd.DataFrame:
        """Every row that is not skipped, empty ones too, indexed by row number."""
        with quietly():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            body = pd.read_csv(
                io.BytesIO(self.content),
                sep=self.separator,
                header=None,
                names=range(self.width),
                index_col=False,
                skiprows={row - 1 for row in self.skipped},
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                **_EXACT,
                **keywords,
            )
        rows = np.arange(1, len(body) + len(self.skipped) + 1)
        return body.set_axis(rows[~np.isin(rows, list(self.skipped))][: len(body)])

    def shapes(self) -> pd.DataFrame:
        """For each row that holds anything, its number of fields and the number up to its last value."""
        rows = records(self.content, self.separator, self.source)
        shapes = ((number, len(row), extent(row)) for number, row in rows if number not in self.skipped)
        table = np.fromiter((shape for shape in shapes if shape[2]), np.dtype((np.int64, 3)))
        return pd.DataFrame(table[:, 1:], index=table[:, 0], columns=["fields", "extent"])


def open_delimited(path: Path, options: ReadOptions, expected: Collection[str]) -> Table:
    packed = path.stat().st_size if path.suffix.lower() in DECOMPRESSORS else None
    return parse_delimited(read_utf8(path, options.encoding), source_name(path), options, expected, packed)


def parse_delimited(
    content: bytes, source: str, options: ReadOptions, expected: Collection[str], packed: int | None = None
) -> Table:
    """``packed`` is the size of the file, if it was compressed."""
    content = _without_empty_end(_checked(content, source, options), "")
    separator = options.separator or find_separator(content, source)
    if separator == " ":
        content = with_spaces_only(content)
    content = _without_empty_end(content, separator)
    rows = first_rows(content, separator, source, options)
    _refuse_swelling(content, max(map(len, rows.values()), default=1), source, packed)
    header = layout.find_header(rows, source, options, expected)
    if header and (options.table is not None or _may_be_stacked(content, separator, rows, header, options)):
        page = filled_rows(content, separator, source, options)
        options, last = stacks.narrow_to_table(page, (header, rows[header]), source, options, expected)
        content = content if last is None else up_to_row(content, separator, last)
        rows, header = first_rows(content, separator, source, options), options.header_row or header
    layout.note_title(rows, header, source, options)
    sample = [row for number, row in rows.items() if number > header]
    names, width = _names(rows[header] if header else ["V"] * usual_width(sample), sample, separator, content)
    check_size(source, 0, width)
    file = _File(source, content, separator, frozenset([*range(1, header + 1), *options.skip_row]), width)
    decimal = options.decimal or _find_decimal(sample, separator)
    types = _parser_types(sample, width, decimal, options)
    body = _body(file, len(names), types, options.ragged)
    footers.refuse_totals(body, source)
    names = names if header else layout.numbered_names(body)
    named, row_names = layout.named_columns(body, names, source)

    def load(wanted: list[int], verbatim: list[int]) -> list[pd.Series]:
        # A column that the parser began as numbers has lost the spelling of those cells.
        again = [named[k] for k in wanted if k in verbatim or body[named[k]].dtype.kind not in "biuf"]
        again = [position for position in again if position not in types["dtype"]]
        text = file.parse(dtype=str, na_values=[""], usecols=again).loc[body.index] if again else body
        return [(text if named[k] in again else body)[named[k]] for k in wanted]

    return Table(source, [names[k] for k in named], load, row_names, decimal)


def _checked(content: bytes, source: str, options: ReadOptions) -> bytes:
    start = content[: MAX_LINE + 1]
    if b"\0" in start[:4]:
        raise InputError(
            f"{source}, line 1 holds NUL bytes, so it is not {options.encoding or 'UTF-8'} text. ",
            ["Name the file's encoding, as in ", Option("encoding", "utf-16-le")],
            ", or give it the suffix of its format.",
        )
    if len(start) > MAX_LINE and not re.search(rb"[\r\n]", start):
        raise InputError(f"{source}, line 1 is longer than the limit of {MAX_LINE // MIB} MiB.")
    if b"\r" in content:  # after a bare CR, the parser would lose an empty first cell
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content.replace(b"\0", b" ")  # padding, at which the parser would cut a cell short


def _refuse_swelling(content: bytes, width: int, source: str, packed: int | None) -> None:
    """The parser gives every line a full row, so a small file of short lines could exhaust the memory."""
    lines = content.count(b"\n")
    if lines * width > max(_FEW_CELLS, len(content)):
        raise InputError(
            f"{source} has {lines:,} lines, most of them empty or far short of {counted(width, 'field')}. "
            "Remove the empty ones, and fill the short ones."
        )
    if packed is not None and lines * width > (limit := max(_FEW_CELLS, MOST_GROWTH * packed)):
        raise InputError(f"{source} unpacks to more than the limit of {limit:,} cells. Unpack it first.")


def _may_be_stacked(
    content: bytes, separator: str, start: layout.Rows, header: int, options: ReadOptions
) -> bool:
    """Whether another line could be a header. Looking takes far less time than walking through the rows."""
    if any(any(map(is_number, row)) for number, row in start.items() if number < header):
        return True
    top = up_to_row(content, separator, header)
    line = top[top.rfind(b"\n", 0, -1) + 1 :]
    if content.find(b"\n" + line, len(top) - 1) >= 0:
        return True
    mark = re.escape(separator)
    word = rf'(?![ "]*+[-+.]?[0-9])[^{mark}\n]*+'
    wordy = re.compile(rf"\n({word}(?:{mark}{word})++)(?=\n)".encode())
    missing = set(missing_numbers(options))
    rows = (
        found[1].decode().replace('"', "").split(separator) for found in wordy.finditer(content, len(top) - 1)
    )
    return any(len(stacks.names_in_row(row, missing)) > 1 for row in rows)


def _names(
    header: list[str], sample: list[list[str]], separator: str, content: bytes
) -> tuple[list[str], int]:
    """The columns' names, and the number of fields that a row should have."""
    names = header_names(header)
    width = usual_width(sample)
    if width == len(names) + 1 and any(row[-1] for row in sample if len(row) == width):
        # write.table gives its row names no heading. A stray comma in each row would look the same,
        # but for the quotation marks.
        labels = [row[0] for row in sample]
        if len(set(labels)) == len(labels) and (separator != "," or content.startswith(b'"')):
            names = ["", *names]
    if any(extent(row) > len(names) for row in sample):
        width = len(names)
    width = max(width, extent(names))
    return names[:width], width


def _find_decimal(sample: list[list[str]], separator: str) -> str | None:
    marks = decimal_marks(cell for row in sample for cell in row)
    if len(marks) == 1:
        return marks.pop()
    return "." if separator == "," or (separator != ";" and not marks) else None


def _parser_types(
    sample: list[list[str]], width: int, decimal: str | None, options: ReadOptions
) -> dict[str, Any]:
    """Let the parser convert the columns that start as numbers, and keep the others as they are written."""
    missing = set(missing_numbers(options))
    text, marks = [], {}
    for k in range(width):
        seen = {row[k] for row in sample if k < len(row)}
        cells = seen - missing
        unclear = decimal is None and all(re.fullmatch(f"{EITHER_WAY}|[-+]?[0-9]+", cell) for cell in cells)
        if unclear or not all(map(is_number, cells)):
            text.append(k)
            marks[k] = [""]
        else:  # a long list slows the parser; any other mark just makes the column be read again, as text
            marks[k] = ["", *(missing & (seen | {"NA", ".", "NaN"}))]
    return {"decimal": decimal or ".", "dtype": dict.fromkeys(text, str), "na_values": marks}


def _body(file: _File, n_names: int, types: dict[str, Any], ragged: bool) -> pd.DataFrame:
    """The rows of data. They are walked one by one only if the parser's result leaves a doubt."""
    shapes = None
    try:
        body = file.parse(**types)
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        if unclosed := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            raise _open_quote(file.source, int(unclosed[1]) + 1) from error
        shapes = file.shapes()
        _refuse_ragged(file, shapes[shapes["fields"] > file.width], n_names, ragged)
        with reading(file.source, "a table"):
            body = file.parse(**types, usecols=range(file.width))
    _refuse_swallowed_rows(file, body)
    if shapes is None and _may_be_ragged(file, body, n_names):
        shapes = file.shapes()
    if shapes is None:
        return footers.without_footnotes(body, file.source)
    body = footers.without_footnotes(body[body.index.isin(shapes.index)], file.source)
    _refuse_ragged(file, shapes[shapes.index.isin(body.index)], n_names, ragged)
    return body


def _may_be_ragged(file: _File, body: pd.DataFrame, n_names: int) -> bool:
    """The parser pads short and empty rows, so see whether the separators add up to full rows."""
    unstarted = body[0].isna()
    if unstarted.any() and body[unstarted].isna().all(axis=1).any():
        return True
    if n_names < file.width and body.iloc[:, n_names:].notna().any(axis=None):
        return True
    above = islice(records(file.content, file.separator, file.source), max(file.skipped, default=0))
    skipped = sum(len(row[1:]) for number, row in above if number in file.skipped)
    return _count_unquoted(file.content, file.separator) != skipped + (file.width - 1) * len(body)


def _count_unquoted(content: bytes, character: str) -> int:
    everything = np.frombuffer(content, np.uint8)
    count = inside = 0
    for start in range(0, len(content), BLOCK):
        block = everything[start : start + BLOCK]
        found, quotes = block == ord(character), np.flatnonzero(block == ord('"'))
        if not len(quotes):
            count += 0 if inside else int(np.count_nonzero(found))
            continue
        before = np.searchsorted(np.flatnonzero(found), np.r_[0, quotes, len(block)])
        count += int(np.diff(before)[inside::2].sum())
        inside = (inside + len(quotes)) % 2
    return count


def _without_empty_end(content: bytes, separator: str) -> bytes:
    """Empty rows at the end are common, and would make the reader walk through every row."""
    end = len(content)
    while end and not (kept := content[max(0, end - BLOCK) : end].rstrip(b" \t\n" + separator.encode())):
        end = max(0, end - BLOCK)
    line_end = content.find(b"\n", max(0, end - BLOCK) + len(kept)) if end else 0
    return content if line_end < 0 else content[: line_end + 1]


def _refuse_ragged(file: _File, shapes: pd.DataFrame, n_names: int, ragged: bool) -> None:
    spills = shapes["extent"] > n_names
    wrong = shapes[spills if ragged else spills | (shapes["fields"] != file.width)]
    if wrong.empty:
        return
    row, fields = wrong.index[0], int(wrong["fields"].iloc[0])
    remedy: Wording
    if spills[row]:
        remedy = [
            f"Put quotation marks around any value that holds {file.separator!r}, check ",
            Option("separator"),
        ]
    else:
        remedy = [
            "If only empty cells at its end are at fault, pass ",
            Option("ragged"),
            ". Otherwise correct it",
        ]
    raise InputError(
        f"{file.source}, row {row} has {fields} {plural('field', fields)} where {file.width} were expected. ",
        [remedy, ", or pass ", Option("skip-row", row), "."],
        row=row,
    )


def _open_quote(source: str, row: int) -> InputError:
    return InputError(f"{source}, row {row} opens a quotation mark and does not close it. Correct the row.")


def _refuse_swallowed_rows(file: _File, body: pd.DataFrame) -> None:
    """Between two stray quotation marks, whole rows become one cell."""
    content = file.content
    if b'"' not in content or content.count(b"\n", 0, -1) < len(body) + len(file.skipped):
        return
    for _, column in body.select_dtypes(exclude="number").items():
        texts = column.dropna().astype(str)
        for row, cell in texts[texts.str.contains("\n", regex=False)].items():
            lines = [line.split(file.separator) for line in cell.splitlines()]
            whole = all(len(line) == file.width for line in lines[1:-1])
            rejoined = len(lines[0]) + len(lines[-1]) == file.width + 1
            if whole and rejoined and any(is_number(field) for line in lines for field in line):
                raise _open_quote(file.source, row)
