"""The parts of an explanation, as plain data that any format can render."""

from dataclasses import dataclass
from typing import Any, Literal

from lmcheck.explanations.prose import Math, Prose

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
class Table:
    """Rows of numbers, after the words that lead to them. ``align`` has an l or an r for each column."""

    lead: Prose
    header: tuple[Prose, ...]
    rows: tuple[tuple[Prose, ...], ...]
    align: str


@dataclass(frozen=True)
class Agreement:
    """Whether statsmodels has the same number. "convention": another number, right by its own definition."""

    status: Literal["agrees", "disagrees", "unchecked", "convention"]
    message: Prose


@dataclass(frozen=True, eq=False)
class Derivation:
    """One statistic, worked out."""

    statistic: str  # its name, as ``explain`` takes it
    title: Prose
    meaning: Prose  # what it is
    steps: tuple[Step | Table, ...]
    result: Prose
    value: Any  # unrounded: a number, or an array that leaves out aliased columns
    agreement: Agreement
    reading: tuple[Prose, ...]  # paragraphs on what it does and does not tell here
    code: str  # prints ``value`` when run after the setup and the earlier derivations; empty if undefined
