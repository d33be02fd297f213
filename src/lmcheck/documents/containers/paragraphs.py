"""A word processor's paragraphs and tables. Each paragraph and each row counts as a line."""

import re
from collections.abc import Sequence

from lmcheck.documents.blocks import Document, Grid
from lmcheck.documents.containers.building import Flow, grid
from lmcheck.documents.containers.code import looks_printed
from lmcheck.documents.containers.text import printed_tables

_FIXED_WIDTH = re.compile(
    "courier|consol|mono(?!type)|menlo|monaco|typewriter|code|verbatim|preformatted", re.IGNORECASE
)
_SENTENCE = re.compile(r"(?:\b[^\W\d]++,? ){6}.*[.?!]\W*$")
_PASTED = re.compile(r"\t|\S   +\S|^(?:[>.#]|  )")


def is_fixed_width(name: str) -> bool:
    """Whether a font or a style is that of a listing."""
    return bool(_FIXED_WIDTH.search(name))


class Paragraphs:
    def __init__(self) -> None:
        self._flow = Flow()
        self._landmarks: list[tuple[int, str]] = []
        self._paragraphs = self._tables = 0

    @property
    def line(self) -> int:
        """That of the last paragraph or row."""
        return len(self._landmarks)

    def add(self, text: str, *, typed: bool = False) -> None:
        """Only a sentence is sure to be prose. A short line, such as "Call:", could be part of a listing."""
        if text.strip():
            self._paragraphs += 1
            is_pasted = typed or _PASTED.search(text) or looks_printed(text)
            self._flow.turn_to("prose" if _SENTENCE.search(text) and not is_pasted else "text")
        self._mark(f"paragraph {max(self._paragraphs, 1):,}")
        for line in text.split("\n"):
            self._flow.write_line(line, self.line)

    def add_table(self, rows: Sequence[Sequence[str]]) -> None:
        blocks = grid([(text, line) for text in row] for line, row in enumerate(rows, self.line + 1))
        self._tables += any(isinstance(block, Grid) for block in blocks)
        for row in range(1, len(rows) + 1):
            self._mark(f"table {max(self._tables, 1):,}, row {row:,}")
        self._flow.add(blocks)

    def _mark(self, place: str) -> None:
        self._landmarks.append((self.line + 1, place))

    def finish(self) -> Document:
        return Document(None, printed_tables(self._flow.finish()), self._landmarks)
