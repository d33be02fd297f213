"""A word processor's paragraphs and tables. Each paragraph and each row counts as a line."""

import re
from collections.abc import Sequence

from lmcheck.documents.blocks import Block, Document, Grid
from lmcheck.documents.containers import gaps
from lmcheck.documents.containers.areas import is_value
from lmcheck.documents.containers.building import Flow, grid
from lmcheck.documents.containers.code import looks_printed
from lmcheck.documents.containers.text import printed_tables

_FIXED_WIDTH = re.compile(
    "courier|consol|mono(?!type)|menlo|monaco|typewriter|code|verbatim|preformatted", re.IGNORECASE
)
_SIX_WORDS = re.compile(r"(?:\b[^\W\d]++,? ){6}")
_PASTED = re.compile(r"\t|\S   +\S|^(?:[>.#]|  )")


def is_fixed_width(name: str) -> bool:
    """Whether a font or a style is that of a listing."""
    return bool(_FIXED_WIDTH.search(name))


class Paragraphs:
    def __init__(self) -> None:
        self._flow = Flow()
        self._landmarks: list[tuple[int, str]] = []
        self._paragraphs = self._tables = 0
        self._hidden: list[str] = []
        self._gaps: list[Block] = []
        self._above = ""  # the last paragraph with text, unless a table has come since

    @property
    def _next_line(self) -> int:
        return len(self._landmarks) + 1

    def add(self, text: str, *, typed: bool = False, place: str = "") -> None:
        """Only a sentence is sure to be prose. A short line, such as "Call:", could be part of a listing."""
        if text.strip():
            self._paragraphs += 1
            self._above = text
            is_sentence = _SIX_WORDS.search(text) and text.rstrip(" )”").endswith((".", "?", "!"))
            is_pasted = typed or _PASTED.search(text) or looks_printed(text)
            self._flow.turn_to("prose" if is_sentence and not is_pasted else "text")
        self._note_hidden()
        for line in text.split("\n"):
            self._flow.write_line(line, self._next_line)
        self._mark(place or f"paragraph {max(self._paragraphs, 1):,}")

    def add_table(self, rows: Sequence[Sequence[str]]) -> None:
        self._note_hidden()
        self._above = ""
        if all(len(row) < 2 for row in rows):  # a frame round a listing
            for row in rows:
                self.add("".join(row))
            return
        numbered = [
            (line, part) for line, row in enumerate(rows, self._next_line) for part in _unstacked(row)
        ]
        blocks = grid([(text, line) for text in row] for line, row in numbered)
        self._tables += any(isinstance(block, Grid) for block in blocks)
        for number in range(1, len(rows) + 1):
            self._mark(f"table {max(self._tables, 1):,}, row {number:,}")
        self._flow.add(blocks)

    def hide(self, text: str) -> None:
        """Text in the paragraph or table that is added next, which a reader does not see."""
        self._hidden.append(text)

    def embed(self, program: str) -> None:
        self._gaps += gaps.embedded(program, self._next_line)

    def add_picture(self) -> None:
        if gaps.is_title_of_results(self._above):
            self._gaps.append(gaps.pictured_table(self._next_line))
        self._above = ""

    def _note_hidden(self) -> None:
        self._gaps += gaps.hidden("".join(self._hidden), self._next_line)
        self._hidden = []

    def _mark(self, place: str) -> None:
        self._landmarks.append((self._next_line, place))

    def finish(self) -> Document:
        """The gaps come last, where they cut no listing in two."""
        return Document(None, printed_tables(self._flow.finish()) + self._gaps, self._landmarks)


def _unstacked(row: Sequence[str]) -> Sequence[Sequence[str]]:
    """Cells may stack several rows of numbers. An error in brackets stays with its estimate."""
    stacks = [cell.strip().split("\n") for cell in row]
    numbers = [line.strip() for stack in stacks[1:] for line in stack]
    if len(set(map(len, stacks))) == 1 and all(is_value(line) and line[0] not in "([" for line in numbers):
        return list(zip(*stacks, strict=True))
    return [row]
