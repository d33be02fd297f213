"""Choose the reader for a document: by its suffix if it is a file that has one, or else by its text."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from lmcheck.datafiles.sources import DECOMPRESSORS, byte_blocks, local_path, source_name
from lmcheck.documents.blocks import Block, Document, Passage
from lmcheck.documents.containers.building import without_controls
from lmcheck.documents.containers.html import read_html
from lmcheck.documents.containers.latex import read_latex
from lmcheck.documents.containers.limits import LIMITS, check_limit
from lmcheck.documents.containers.notebook import read_notebook
from lmcheck.documents.containers.pdf import read_pdf
from lmcheck.documents.containers.sheets import is_delimited, read_delimited, read_workbook
from lmcheck.documents.containers.stata import read_smcl
from lmcheck.documents.containers.text import printed_tables, read_markdown, read_text
from lmcheck.documents.containers.word import read_word
from lmcheck.errors import InputError, PrintoutError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # of which any program's log has one
_BINARY = {
    ".docx": read_word,
    ".pdf": read_pdf,
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
}
_MARKDOWN = (".md", ".markdown", ".rmd", ".qmd")
_PAGE = re.compile(r"\s*<!DOCTYPE html", re.IGNORECASE)
_NOTEBOOK = re.compile(r'\s*\{\s*"(?:cells|metadata|nbformat\w*)"\s*:')


def open_document(source: str | Path, *, encoding: str | None = None) -> Document:
    """The passages and tables of a text, or of the file at a ``Path``, in their order."""
    if isinstance(source, str):
        return _read(source, "")
    path = local_path(source)
    suffix = Path(path.stem).suffix if path.suffix.lower() in DECOMPRESSORS else path.suffix
    if read := _BINARY.get(path.suffix.lower()):
        check_limit(path.stat().st_size, "bytes")
        return replace(read(path), file=str(source))
    return replace(_read(_decoded(path, encoding), suffix.lower()), file=str(source))


def _decoded(path: Path, encoding: str | None) -> str:
    from charset_normalizer import from_bytes  # a str needs none of its start-up time

    content = b"".join(byte_blocks(path, LIMITS["bytes"]))
    known = [encoding] if encoding else _ENCODINGS
    readings = from_bytes(content, cp_isolation=known, threshold=10, preemptive_behaviour=False)
    # Its own favourite may be cp1252, even for valid UTF-8.
    match = max(readings, key=lambda each: "cp1252" not in each.could_be_from_charset, default=None)
    if match is None or "\0" in str(match)[:1000]:
        raise PrintoutError(
            f"{source_name(path)} is not text in {encoding or 'UTF-8, UTF-16 or cp1252'}. Name its encoding, "
            "as in --encoding shift_jis. If it is not text, save it as HTML, .docx, .xlsx or .pdf."
        )
    return str(match)


def _read(text: str, suffix: str) -> Document:
    check_limit(len(text), "characters")
    text = unicodedata.normalize("NFC", without_controls(text))  # as the data's names and levels are
    check_limit(text.count("\n"), "lines")
    if suffix == ".ipynb" or _NOTEBOOK.match(text):
        return read_notebook(text)
    return Document(None, _blocks(text, suffix))


def _blocks(text: str, suffix: str) -> list[Block]:
    if text.startswith("{\\rtf"):
        raise InputError("The document is in Rich Text Format. Open it in Word, and save it as .docx.")
    if text.startswith("{smcl}") or suffix == ".smcl":
        return printed_tables(read_smcl(text))
    if suffix in (".csv", ".tsv") or is_delimited(text):
        return read_delimited(text)
    if (suffix in (".html", ".htm") or _PAGE.match(text)) and "</" in text:
        return printed_tables(read_html(Passage(text, 1)))
    if suffix == ".tex" and "\\" in text:
        return printed_tables(read_latex(Passage(text, 1)))
    if suffix in _MARKDOWN:
        return read_markdown(Passage(text, 1))
    return read_text(Passage(text, 1))
