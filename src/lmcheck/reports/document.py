"""A document as plain data. Content is written once in these blocks, and each format renders them.

Paragraphs, displayed equations and plain tables are those of ``lmcheck.explanations``.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from lmcheck.explanations.document import Step, Table
from lmcheck.explanations.prose import Prose

Tone = Literal["good", "bad", "caution", "neutral"]


@dataclass(frozen=True)
class MarkedTable(Table):
    flagged: frozenset[int] = frozenset()  # rows to show as faults
    ruled: frozenset[int] = frozenset()  # rows to draw a line above
    style: str = ""  # a class in the HTML page's style sheet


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


@dataclass(frozen=True)
class Facts:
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


Block = Prose | Step | Table | Aside | Callout | Equation | Listing | Facts | Gallery | Section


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
