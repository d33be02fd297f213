"""A document as plain data. Content is written once in these blocks, and each format renders them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from lmcheck.core.text import printable
from lmcheck.writing.decimals import DecimalCell
from lmcheck.writing.prose import Math, Prose

Tone = Literal["good", "bad", "caution", "neutral"]
_LINE = 72  # characters of typeset maths that fit a printed line


@dataclass(frozen=True)
class Step:
    """One displayed equation, after the words that lead to it (which may be empty).

    A line may break between ``pieces``: the first is the left side, and each of the others begins with
    a sign, such as = or +. The text of a matrix has several lines.
    """

    lead: Prose
    pieces: tuple[Math, ...]

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)

    @property
    def latex(self) -> str:
        """On one line."""
        return " ".join(piece.latex for piece in self.pieces)

    def lines(self, width: int) -> list[list[Math]]:
        """The pieces after the left side, in lines of about this many characters.

        A side that does not fit on the current line starts a new one, and only then breaks within itself.
        """
        sides: list[list[Math]] = []
        for piece in self.pieces[1:]:
            if piece.text.startswith("=") or not sides:
                sides.append([])
            sides[-1].append(piece)
        lines: list[list[Math]] = [[]]
        for side in sides:
            for place, piece in enumerate(side):
                needed = _length([*lines[-1], *([piece] if place else side)])
                if lines[-1] and needed > width:
                    lines.append([])
                lines[-1].append(piece)
        return lines

    @property
    def aligned(self) -> str:
        """As ``latex``, but broken into amsmath's ``aligned`` lines if it is too long for one."""
        left = self.pieces[0]
        lines = self.lines(_LINE - len(left.text))
        if len(lines) == 1:
            return self.latex
        rows = (
            ("" if line[0].text.startswith("=") else r"\quad {}") + " ".join(piece.latex for piece in line)
            for line in lines
        )
        return rf"\begin{{aligned}} {left.latex} &" + r" \\ &".join(rows) + r" \end{aligned}"


def _length(pieces: list[Math]) -> int:
    return sum(len(piece.text.partition("\n")[0]) + 1 for piece in pieces)


@dataclass(frozen=True)
class Tabular:
    """Rows of numbers, after the words that lead to them. ``align`` has an l or an r for each column."""

    lead: Prose
    header: tuple[Prose, ...]
    rows: tuple[tuple[Prose, ...], ...]
    align: str
    flagged: frozenset[int] = frozenset()  # rows to show as faults
    ruled: frozenset[int] = frozenset()  # rows to draw a line above
    style: str = ""  # a class in the HTML page's style sheet


def table(
    lead: str, header: Sequence[str], rows: Iterable[Sequence[str]], align: str = "", **marks: Any
) -> Tabular:
    """By default the first column is of names, and the others of numbers."""
    body = tuple(tuple(map(Prose, row)) for row in rows)
    return Tabular(
        Prose(lead), tuple(map(Prose, header)), body, align or "l" + "r" * (len(header) - 1), **marks
    )


@dataclass(frozen=True)
class JournalTable:
    """A table as a journal sets it, with rules and notes. Its cells are plain text, each on one line.

    The first cell of a row is its name. Numbers line up on their decimal points, and words are centred.
    """

    spanners: tuple[str, ...]  # above the header, where neighbours that read the same are set as one
    header: tuple[str, ...]
    panels: tuple[tuple[tuple[str, ...], ...], ...]  # of rows, with a rule between one panel and the next
    notes: tuple[str, ...]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return [row for panel in self.panels for row in panel]

    @property
    def note(self) -> str:
        """The notes as a paragraph for a page, where no line breaks inside ``** p < 0.01``."""
        return " ".join(self.notes).replace("* p < ", "*\xa0p\xa0<\xa0")

    @property
    def spans(self) -> list[tuple[str, int]]:
        """Each spanner but the first, and the number of columns under it."""
        return [(text, len(list(run))) for text, run in groupby(self.spanners[1:])]

    @property
    def widest(self) -> list[DecimalCell]:
        """For each column but the first, what its numbers are padded to."""
        return [DecimalCell.widest(cells) for cells in zip(*self.rows, strict=True)][1:]

    def only(self, columns: Sequence[int]) -> "JournalTable":
        def cut(row: tuple[str, ...]) -> tuple[str, ...]:
            return (row[0], *(row[column] for column in columns))

        panels = tuple(tuple(map(cut, panel)) for panel in self.panels)
        return JournalTable(cut(self.spanners), cut(self.header), panels, self.notes)


@dataclass(frozen=True)
class Aside:
    """Small print, about the block before it."""

    text: Prose


@dataclass(frozen=True)
class Callout:
    """A verdict or a finding. Its label says in words what its tone says in colour."""

    tone: Tone
    label: Prose
    text: Prose


@dataclass(frozen=True)
class Equation:
    """An equation that holds names from the data, and so wraps like a sentence."""

    text: Prose


@dataclass(frozen=True)
class Listing:
    """Lines in a fixed-width font."""

    lines: tuple[str, ...]
    language: str  # "text" or "python"

    @classmethod
    def of(cls, text: str, language: str = "text") -> "Listing":
        return cls(tuple(printable(line.expandtabs()) for line in text.strip("\n").split("\n")), language)


@dataclass(frozen=True)
class Definitions:
    pairs: tuple[tuple[Prose, Prose], ...]


@dataclass(frozen=True)
class Picture:
    png: bytes
    description: str
    width: float  # in inches; two fit on a line if they are ``narrow``
    height: float

    @property
    def narrow(self) -> bool:
        return self.width < 4


@dataclass(frozen=True)
class Gallery:
    pictures: tuple[Picture, ...]

    @property
    def lines(self) -> list[tuple[Picture, ...]]:
        """The pictures as a page holds them."""
        step = 2 if self.pictures[0].narrow else 1
        return [self.pictures[start : start + step] for start in range(0, len(self.pictures), step)]


@dataclass(frozen=True)
class Section:
    title: Prose
    blocks: Sequence["Block"]


Block = (
    Prose
    | Step
    | Tabular
    | JournalTable
    | Aside
    | Callout
    | Equation
    | Listing
    | Definitions
    | Gallery
    | Section
)


@dataclass(frozen=True)
class Document:
    title: Prose
    subtitle: Prose
    opening: Sequence[Block]  # before the contents and the first heading
    sections: Sequence[Section]

    def walk(self) -> Iterator[tuple[int, Block]]:
        """Every block in reading order, with the number of sections that hold it."""
        return walk([*self.opening, *self.sections])


def walk(blocks: Sequence[Block], depth: int = 0) -> Iterator[tuple[int, Block]]:
    for block in blocks:
        yield depth, block
        if isinstance(block, Section):
            yield from walk(block.blocks, depth + 1)
