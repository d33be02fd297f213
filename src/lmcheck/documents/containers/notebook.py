"""Jupyter notebooks: what each cell put out, and the Markdown between. Source code is left out."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lmcheck.documents.blocks import Block, Passage
from lmcheck.documents.containers.building import Flow, without_controls
from lmcheck.documents.containers.html import read_html
from lmcheck.documents.containers.text import Reader, printed_tables, read_text
from lmcheck.errors import InputError

_STRING = re.compile(r'"((?:[^"\\\n]++|\\.)*+)"?(\s*+:)?|\n')
_TABLE = re.compile(r"<table|\\begin\{|\|")


def read_notebook(text: str) -> list[Block]:
    try:
        notebook = json.loads(_with_lines(text))
        cells = notebook["cells"]
        return [block for cell in cells for piece, read in _shown(cell) for block in read(piece)]
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(
            f"The notebook is damaged{where}, or older than format 4. Open it in Jupyter and save it again."
        ) from error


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


def _shown(cell: Any) -> Iterator[tuple[Passage, Reader]]:
    if cell["cell_type"].endswith(":markdown"):
        yield _joined(cell["source"]), read_text
    printed: list[str] = []  # a stream may be cut anywhere, even within a line
    for output in cell.get("outputs", ()):
        if "text" in output and output.get("name", "").endswith(":stdout"):
            printed += _pieces(output["text"])
        elif forms := output.get("data"):
            yield _joined(printed), read_text
            printed = []
            yield _best(forms)
    yield _joined(printed), read_text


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
    return (others[0] if others else plain), read_text


def _pieces(text: str | list[str]) -> list[str]:
    return [text] if isinstance(text, str) else text


def _joined(text: str | list[str]) -> Passage:
    flow = Flow()
    for piece in _pieces(text):
        line, _, content = piece.partition(":")
        *whole, rest = without_controls(content).split("\n")
        for part in whole:
            flow.write(part, int(line))
            flow.end_line()
        if rest:
            flow.write(rest, int(line))
    return flow.passage()
