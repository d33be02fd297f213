"""Sentences in which words, names from the data and maths stay apart, so each format can escape them.

Sentences are composed as ordinary strings. ``name`` and ``maths`` wrap their part in control characters,
which ``printable`` and ``name`` remove from whatever the user supplied, so no data can pose as maths.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from lmcheck.core.text import printable
from lmcheck.writing.symbols import plain

_MARKED = re.compile("\x01([^\x04]*)\x04|\x02([^\x03]*)\x03([^\x04]*)\x04|([^\x01\x02]+)")
_BACKTICKED = re.compile(r"`(`[^`]*`|[^`]+)`")
_ARITHMETIC = re.compile(r"(?:[-+×., %]|\d(?:e[-+]?\d)?)+")
_NEGATIVE = re.compile(r"(?<=[ \[(])-(?=\.?\d)")


class Math(NamedTuple):
    """Maths in two spellings. It never holds anything that the user wrote."""

    text: str
    latex: str

    @staticmethod
    @lru_cache(maxsize=4096)
    def of(latex: str) -> "Math":
        return Math(plain(latex), latex)

    def __str__(self) -> str:
        """As a part of a sentence."""
        return f"\x02{self.text}\x03{self.latex}\x04"


class Span(NamedTuple):
    kind: Literal["text", "name", "math"]
    text: str  # unescaped, on one line
    latex: str = ""  # of maths only


@dataclass(frozen=True)
class Prose:
    """A phrase or a paragraph. ``str`` gives plain text."""

    marked: str = ""

    @property
    def spans(self) -> tuple[Span, ...]:
        return tuple(
            Span("text", text) if text else Span("math", spelled, latex) if latex else Span("name", named)
            for named, spelled, latex, text in _MARKED.findall(self.marked)
        )

    def render(
        self, *, text: Callable[[str], str], name: Callable[[str], str], math: Callable[[Math], str]
    ) -> str:
        """Join the spans, each written by the function for its kind."""
        return "".join(
            text(words) if words else math(Math(spelled, latex)) if latex else name(named)
            for named, spelled, latex, words in _MARKED.findall(self.marked)
        )

    def __str__(self) -> str:
        return self.render(text=str, name=str, math=lambda maths: maths.text)

    def __repr__(self) -> str:
        return f"Prose({str(self)!r})"

    def __bool__(self) -> bool:
        return bool(self.marked)


def name(text: object) -> str:
    """A name from the data: a column, a level or a row."""
    return f"\x01{printable(text)}\x04"


def backticked(text: str) -> str:
    """A message that has its names between backticks."""
    return _BACKTICKED.sub(lambda match: name(match[1]), printable(text))


def maths(latex: str) -> str:
    return str(Math.of(latex))


def typeset(prose: Prose) -> Prose:
    """For a page: plain numbers go in the font of the text, and negative ones get a minus sign."""

    def spelled(math: Math) -> str:
        if not _ARITHMETIC.fullmatch(math.text):
            return str(math)
        return math.text.replace("-", "−").replace(" ", "\N{NO-BREAK SPACE}")

    return Prose(prose.render(text=lambda text: _NEGATIVE.sub("−", text), name=name, math=spelled))


def shortened(text: str, width: int) -> str:
    """Cut from the middle, since the names of a factor's columns differ at the end."""
    text = printable(text)
    return text if len(text) <= width else f"{text[: width // 2]}…{text[width // 2 + 1 - width :]}"
