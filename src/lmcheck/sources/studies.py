"""Find the documents and the data files of a study. Nothing outside its folder is read."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lmcheck.errors import InputError

MOST_FILES = 20_000
_DOCUMENTS = {".docx", ".doc", ".htm", ".html", ".ipynb", ".log", ".lst", ".markdown", ".md", ".out", ".pdf"}
_DOCUMENTS |= {".rout", ".rtf", ".save", ".smcl", ".tex"}
_DATA = {".dat", ".data", ".dta", ".parquet", ".por", ".rda", ".rdata", ".rds", ".sas7bdat", ".sav", ".xpt"}
_DATA |= {".bz2", ".gz", ".xz", ".zip", ".zsav"}
_EITHER = {".csv", ".ods", ".tsv", ".txt", ".xls", ".xlsx"}
_TOOLS = {"node_modules", "renv", "site-packages", "__pycache__", "__MACOSX"}
_RESULTS = re.compile(
    rb"(?i)st(?:d|andard)[._ ]{0,2}err|r.{0,2}squ|observations|\d ?\*|\(-?\d*\.\d+\)|^(?:R?>|\.) \w|estimate",
    re.M,
)
_SAMPLE = 2**16  # bytes
_MOST_BOOK = 2**18  # bytes, in a workbook of results


class Files(NamedTuple):
    documents: Sequence[Path]
    data: Sequence[Path]  # a file such as a CSV may be both, until it has been read


def files_in(paths: Sequence[Path]) -> Files:
    """A file that is named is a document, unless only data have its suffix."""
    documents, data = [], []
    for named in paths:
        for path in _below(named) if named.is_dir() else [named]:
            suffix = path.suffix.lower()
            if suffix in _DATA or suffix in _EITHER:
                data.append(path)
            if suffix in _EITHER:
                is_document = _may_hold_results(path)
            else:
                is_document = suffix not in _DATA and (path is named or suffix in _DOCUMENTS)
            if is_document and not is_own_page(path):
                documents.append(path)
    return Files(list(dict.fromkeys(documents)), list(dict.fromkeys(data)))


def _below(folder: Path) -> Iterator[Path]:
    """In order, without hidden files, the folders of tools, and links that lead out of it."""
    root, count = folder.resolve(), 0
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _TOOLS)
        if (count := count + len(names)) > MOST_FILES:
            raise InputError(f"{folder} holds more than {MOST_FILES:,} files. Give the folder of one study.")
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))):
            if path.is_file() and path.resolve().is_relative_to(root):
                yield path


def _start(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(_SAMPLE)
    except OSError:  # which is reported if the file is needed
        return b""


def _may_hold_results(path: Path) -> bool:
    start = _start(path)
    if start.startswith((b"PK", b"\xd0\xcf")):
        return path.stat().st_size <= _MOST_BOOK
    is_small = path.suffix.lower() == ".txt" or (bool(start) and path.stat().st_size <= 4 * _MOST_BOOK)
    return is_small and bool(_RESULTS.search(start.replace(b"\0", b"")))


def is_own_page(path: Path) -> bool:
    """Whether it is a marked page of lmcheck's, which only repeats the study."""
    return path.suffix.lower() in (
        ".htm",
        ".html",
    ) and b'<meta name="description" content="lmcheck verify">' in _start(path)
