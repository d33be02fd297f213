"""Jupyter notebooks: the code of each cell, what it put out, and the Markdown between."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lmcheck.documents.blocks import Block, Document, Passage
from lmcheck.documents.containers.building import Flow, composed, without_controls
from lmcheck.documents.containers.code import language_among
from lmcheck.documents.containers.html import read_html
from lmcheck.documents.containers.text import Reader, printed_tables, read_markdown, read_text
from lmcheck.errors import InputError

_STRING = re.compile(r'"((?:[^"\\\n]++|\\.)*+)"?(\s*+:)?|\n')
_MAGIC = re.compile(r"\s*%%(\w+)")
_OLD = {"html": "html", "markdown": "markdown", "latex": "latex", "text": "plain"}  # format 3's names
_TABLE = re.compile(r"<table|\\begin\{|\|")


def read_notebook(text: str) -> Document:
    blocks: list[Block] = []
    landmarks = []
    try:
        if text.count("\n") < 2:  # each cell needs lines of its own
            text = json.dumps(json.loads(text), indent=1)
        notebook = json.loads(_with_lines(text))
        language = _language(notebook)
        sheets = notebook.get("worksheets") or [notebook]  # format 3 has these
        for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1):
            shown = [block for piece, read in _shown(cell, language) if piece.text for block in read(piece)]
            if shown:
                landmarks.append((min(block.line for block in shown), f"cell {number:,}"))
            blocks += shown
        return Document(None, blocks, landmarks)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"The notebook is damaged{where}. Open it in Jupyter and save it again.") from error


def _with_lines(text: str) -> str:
    """The same JSON, in which each string but the keys starts with its line in the file and a colon."""
    line = 1

    def numbered(found: re.Match[str]) -> str:
        nonlocal line
        if found[1] is None or found[2]:
            line += found[0].count("\n")
            return found[0]
        return f'"{line}:{found[0][1:]}'

    return _STRING.sub(numbered, text)


def _language(notebook: Any) -> str:
    metadata = notebook.get("metadata", {})
    name = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
    return _joined(name or "1:python").text.lower()


def _shown(cell: Any, language: str) -> Iterator[tuple[Passage, Reader]]:
    source = _joined(cell.get("source") or cell.get("input") or [])
    if not cell["cell_type"].endswith(":code"):
        yield source, read_text if cell["cell_type"].endswith(":raw") else read_markdown
        return
    if magic := _MAGIC.match(source.text):
        language = language_among([magic[1]]) or language
    order = cell.get("execution_count") or cell.get("prompt_number")
    code = replace(source, kind="code", language=language, order=order if isinstance(order, int) else None)
    yield code, lambda code: printed_tables([code])
    printed: list[str] = []  # a stream may be cut anywhere, even within a line
    for output in cell.get("outputs", ()):
        stream = output.get("name") or output.get("stream") or ""
        if stream.endswith(":stdout"):
            printed += _pieces(output.get("text", []))
        elif not stream:
            yield _listing(printed), read_text
            printed = []
            yield _best(
                output.get("data") or {f"text/{form}": output.get(key, []) for key, form in _OLD.items()}
            )
    yield _listing(printed), read_text


def _listing(text: str | list[str]) -> Passage:
    return replace(_joined(text), kind="listing")


def _best(forms: dict[str, Any]) -> tuple[Passage, Reader]:
    """One of an output's forms: a table if there is one, since plain text may be wrapped or only a name."""
    page, markdown, latex, plain = (
        _joined(forms.get(f"text/{kind}", [])) for kind in ("html", "markdown", "latex", "plain")
    )
    if "<table" in page.text or "<pre" in page.text:
        return page, lambda source: printed_tables(read_html(source))
    only_a_name = plain.text.startswith("<") or not plain.text
    others = [
        form for form in (markdown, latex, page) if form.text and (only_a_name or _TABLE.search(form.text))
    ]
    return (others[0] if others else replace(plain, kind="listing")), read_text


def _pieces(text: str | list[str]) -> list[str]:
    return [text] if isinstance(text, str) else text


def _joined(text: str | list[str]) -> Passage:
    flow = Flow()
    for piece in _pieces(text):
        line, _, content = piece.partition(":")
        *whole, rest = composed(without_controls(content)).replace("\f", "").split("\n")
        for part in whole:
            flow.write_line(part, int(line))
        if rest:
            flow.write(rest, int(line))
    return flow.passage()
