"""What R's printouts have in common."""

import html
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from numbers import Integral

import pandas as pd

from lmcheck.core.text import printable
from lmcheck.errors import InputError
from lmcheck.rtext.layout import display_width, escaped
from lmcheck.rtext.notebook import TextColumn, TextTable


class Printout(ABC):
    """Numbers that show themselves as R prints them, at a prompt and in a notebook."""

    digits: int

    def __post_init__(self) -> None:
        if not (isinstance(self.digits, Integral) and 1 <= self.digits <= 22):
            raise InputError(f"digits is {self.digits!r}. Give a whole number from 1 to 22.")

    @abstractmethod
    def lines(self) -> list[str]:
        """R's lines, without their line ends."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The table as a pandas DataFrame, unrounded and under R's headings."""

    def __str__(self) -> str:
        return f"{self!r}\n"

    def __repr__(self) -> str:
        """Without the last line end, which a prompt adds."""
        return printable("\n".join(self.lines()), block=True)

    def _repr_html_(self) -> str:
        # MathJax leaves <pre> alone, so a `$` in a name stays text too.
        return "<pre>" + html.escape(str(self).strip("\n")) + "</pre>"


@dataclass(frozen=True, eq=False, repr=False)
class TablePrintout(Printout):
    """A printout that is one table, which a notebook shows as a table."""

    fingerprints: tuple[Hashable, ...] = field(default=(), kw_only=True)  # of the fits that it is about

    @abstractmethod
    def text_table(self) -> TextTable:
        """Its title, cells and notes."""

    def lines(self) -> list[str]:
        table = self.text_table()
        return [table.title, *table.details, "", *aligned(table.labels, table.numbers), "", *table.notes]

    def _repr_html_(self) -> str:
        return self.text_table().to_html()


def aligned(labels: Sequence[TextColumn], numbers: Sequence[TextColumn]) -> list[str]:
    """The line of headings, then the rows: labels to the left, and numbers to the right."""
    columns = []
    for heading, cells in labels:
        texts = [escaped(text) for text in (heading, *cells)]
        width = max(map(display_width, texts))
        columns.append([text + " " * (width - display_width(text)) for text in texts])
    for heading, cells in numbers:
        width = max(map(len, (heading, *cells)))
        columns.append([text.rjust(width) for text in (heading, *cells)])
    return [" " + " ".join(row) for row in zip(*columns, strict=True)]
