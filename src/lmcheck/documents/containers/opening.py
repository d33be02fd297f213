"""Choose the reader for a document: by its suffix if it is a file that has one, or else by its text."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from html import unescape
from pathlib import Path

from lmcheck.datafiles.sources import DECOMPRESSORS, byte_blocks, local_path, reading, source_name
from lmcheck.documents.blocks import Block, Document, Passage
from lmcheck.documents.containers.building import composed, without_controls
from lmcheck.documents.containers.delimited import is_delimited, read_delimited
from lmcheck.documents.containers.gaps import with_unknown_signs
from lmcheck.documents.containers.html import read_html
from lmcheck.documents.containers.latex import is_fragment, missing_inputs, read_latex
from lmcheck.documents.containers.limits import LIMITS, check_limit
from lmcheck.documents.containers.notebook import read_notebook
from lmcheck.documents.containers.pages import without_form_feeds
from lmcheck.documents.containers.pdf import read_pdf
from lmcheck.documents.containers.rtf import read_rtf
from lmcheck.documents.containers.sheets import XML_SPREADSHEET, read_workbook, read_xml_workbook
from lmcheck.documents.containers.signs import plain_signs
from lmcheck.documents.containers.stata import read_smcl
from lmcheck.documents.containers.text import printed_tables, read_markdown, read_text
from lmcheck.documents.containers.word import read_word
from lmcheck.errors import Option, PrintoutError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # of which any program's log has one
_BINARY = {
    ".docx": read_word,
    ".pdf": read_pdf,
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".ods"], read_workbook),
}
# Programs also give these suffixes to text, HTML, XML and RTF, so that Office opens the file.
_BINARY_IF_IT_STARTS = {".xls": (read_workbook, (b"\xd0\xcf", b"PK")), ".doc": (read_word, (b"PK",))}
_MARKDOWN = (".md", ".markdown", ".rmd", ".qmd")
_PAGE = re.compile(r"\s*<!DOCTYPE html", re.IGNORECASE)
_SLIDES = re.compile(r'<textarea id="source"[^<>]*>')  # remark and xaringan keep their Markdown in this
_WORKBOOK = re.compile(rf"\s*(?:<[?!][^<>]*>\s*)*+<(?:\w+:)?Workbook\s[^<>]*{XML_SPREADSHEET}")
_NOTEBOOK = re.compile(r'\s*\{\s*"(?:cells|metadata|nbformat\w*|worksheets)"\s*:')


def open_document(
    source: str | Path, *, encoding: str | None = None, given: Collection[Path] = ()
) -> Document:
    """The blocks of a text, or of the file at a ``Path``, in their order.

    ``given`` are the documents that are checked with this one, which LaTeX's ``\\input`` may name.
    """
    if isinstance(source, str):
        file, document = None, _read(source, "", given)
    else:
        file, path = str(source), local_path(source)
        suffix = Path(path.stem).suffix if path.suffix.lower() in DECOMPRESSORS else path.suffix
        if read := _binary_reader(path):
            check_limit(path.stat().st_size, "bytes")
            document = read(path)
        else:
            document = _read(_decoded(path, encoding), suffix.lower(), given)
    return replace(document, file=file, blocks=list(with_unknown_signs(document.blocks)))


def _binary_reader(path: Path) -> Callable[[Path], Document] | None:
    if path.suffix.lower() not in _BINARY_IF_IT_STARTS:
        return _BINARY.get(path.suffix.lower())
    read, starts = _BINARY_IF_IT_STARTS[path.suffix.lower()]
    with reading(path, "a file", remedy=""), path.open("rb") as stream:
        return read if stream.read(2) in starts else None


def _decoded(path: Path, encoding: str | None) -> str:
    from charset_normalizer import from_bytes  # a str needs none of its start-up time

    content = b"".join(byte_blocks(path, LIMITS["bytes"]))
    known = [encoding] if encoding else _ENCODINGS
    readings = from_bytes(content, cp_isolation=known, threshold=10, preemptive_behaviour=False)
    # Its own favourite may be cp1252, even for valid UTF-8.
    match = max(readings, key=lambda each: "cp1252" not in each.could_be_from_charset, default=None)
    if match is None or "\0" in str(match)[:1000]:
        raise PrintoutError(
            f"{source_name(path)} is not text in {encoding or 'UTF-8, UTF-16 or cp1252'}. ",
            ["Name its encoding, as in ", Option("encoding", "shift_jis"), ". "],
            "If it is not text, save it as HTML, .docx, .xlsx or .pdf.",
        )
    return str(match)


def _read(text: str, suffix: str, given: Collection[Path]) -> Document:
    check_limit(len(text), "characters")
    text = composed(without_controls(text))
    check_limit(text.count("\n"), "lines")
    if suffix == ".ipynb" or _NOTEBOOK.match(text):
        return read_notebook(text)
    if text.lstrip().startswith("{\\rtf"):
        return read_rtf(text)
    if _WORKBOOK.match(text):
        return read_xml_workbook(text)
    missing = missing_inputs(text, given) if suffix == ".tex" or "\\begin{" in text else []
    return Document(None, [*_blocks(plain_signs(text), suffix), *missing])


def _blocks(text: str, suffix: str) -> list[Block]:
    if text.startswith("{smcl}") or suffix == ".smcl":
        return printed_tables(read_smcl(text.replace("\f", "")))
    if suffix in (".csv", ".tsv") or (suffix == ".xls" and "</" not in text) or is_delimited(text):
        return read_delimited(text)
    source = without_form_feeds(text)
    if slides := _SLIDES.search(source.text):
        line = source.text.count("\n", 0, slides.end())
        markdown = unescape(source.text[slides.end() :].partition("</textarea>")[0])
        return read_markdown(Passage(markdown, source.numbers[line]))
    if (suffix in (".html", ".htm") or _PAGE.match(text)) and "</" in text:
        return printed_tables(read_html(source))
    if (suffix == ".tex" and "\\" in text) or is_fragment(text):
        return printed_tables(read_latex(source))
    return read_markdown(source) if suffix in _MARKDOWN else read_text(source)
