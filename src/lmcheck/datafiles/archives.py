"""Limits on what a workbook or another zipped file may grow to, checked before it is unpacked."""

import re
import zipfile
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from lmcheck.datafiles.sources import MIB, source_name, unpacked_limit
from lmcheck.errors import InputError

MAX_SHEET_CELLS = 20_000_000
_MAX_COLUMNS = 16_384  # Excel's


def refuse_oversized_archive(path: Path, remedy: str = "Save the sheet as CSV.") -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > (limit := unpacked_limit(path)):
                raise InputError(
                    f"{source_name(path)} unpacks to more than the limit of {limit // MIB:,} MiB. {remedy}"
                )


def check_area(path: Path, name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise InputError(
            f"{source_name(path)}, sheet {name!r} reaches to row {rows:,} and column {columns:,}, "
            f"over the limit of {MAX_SHEET_CELLS:,} cells. "
            "Clear any stray cells outside the table, or save it as CSV."
        )


def refuse_oversized_sheet(path: Path, name: str) -> None:
    """calamine allocates the whole rectangle, so one stray cell in a far corner would exhaust the memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        part = _sheet_part(archive, name)
        if part is None:
            return
        with archive.open(part) as stream:
            declared = re.search(rb'<dimension ref="[A-Z0-9]+:([A-Z]+)([0-9]+)"', stream.read(4096))
        if declared and _column_number(declared[1]) * int(declared[2]) <= MAX_SHEET_CELLS:
            return
        rows = columns = 0
        with archive.open(part) as stream:  # the declared size counts cells that are merely formatted
            while block := stream.read(4 * MIB):
                if cells := re.findall(rb'[<:]c r="([A-Z]+)([0-9]+)"[^>]*(?<!/)>(?!</)', block):
                    rows = max(rows, int(cells[-1][1]))
                    columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
                    check_area(path, name, rows, columns)


def hidden_rows_and_columns(path: Path, name: str) -> tuple[set[int], set[int]]:
    """Of a sheet in an .xlsx file, from 0. python-calamine does not report them."""
    if not zipfile.is_zipfile(path):
        return set(), set()
    with zipfile.ZipFile(path) as archive:
        part = _sheet_part(archive, name)
        content = archive.read(part) if part else b""
    rows, columns = set[int](), set[int]()
    for tag in re.findall(rb'<(?:\w+:)?(?:row|col) [^<>]*hidden="(?:1|true)"[^<>]*>', content):
        given = {key: int(value) for key, value in re.findall(rb' (r|min|max)="(\d{1,7})"', tag)}
        if b"r" in given:
            rows.add(given[b"r"] - 1)
        columns.update(range(given.get(b"min", 1) - 1, min(given.get(b"max", 0), _MAX_COLUMNS)))
    return rows, columns


def _sheet_part(archive: zipfile.ZipFile, name: str) -> str | None:
    """Where an .xlsx file keeps this sheet; None for other formats."""
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        return None
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
    return str(PurePosixPath("/xl") / target).lstrip("/")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * int(26**place) for place, letter in enumerate(reversed(letters)))
