"""What R's printouts have in common."""

import html
from abc import ABC, abstractmethod
from numbers import Integral
from typing import Any

from lmcheck.core.text import printable
from lmcheck.errors import InputError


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
    def to_frame(self) -> Any:
        """The table as a pandas DataFrame, unrounded and under R's headings."""

    def __str__(self) -> str:
        return f"{self!r}\n"

    def __repr__(self) -> str:
        """Without the last line end, which a prompt adds."""
        return printable("\n".join(self.lines()), block=True)

    def _repr_html_(self) -> str:
        # MathJax leaves <pre> alone, so a `$` in a name stays text too.
        return "<pre>" + html.escape(str(self).strip("\n")) + "</pre>"
