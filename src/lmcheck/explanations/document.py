"""The parts of an explanation, as plain data that any format can render."""

from dataclasses import dataclass
from typing import Any, Literal

from lmcheck.explanations.prose import Math, Prose

_LINE = 64  # characters of typeset maths that fit a printed line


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

    @property
    def aligned(self) -> str:
        """As ``latex``, but broken into amsmath's ``aligned`` lines if it is too long for one."""
        left, *rest = self.pieces
        lines, used = [""], len(left.text)
        for piece in rest:
            if lines[-1] and used + len(piece.text) > _LINE:
                lines.append("" if piece.text.startswith("=") else r"\quad {}")
                used = len(left.text)
            lines[-1] += f" {piece.latex}"
            used += len(piece.text)
        if len(lines) == 1:
            return self.latex
        return rf"\begin{{aligned}} {left.latex} &" + r" \\ &".join(lines) + r" \end{aligned}"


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
