"""Fitting tables and listings to a page, which unlike a screen does not scroll."""

import math

from lmcheck.rtext.layout import display_width
from lmcheck.writing.blocks import JournalTable, Tabular
from lmcheck.writing.prose import Prose

_GUTTER = 2  # characters between columns
_NARROW, _WIDE = " .,:;()[]fijlrt", "-<>=&%×mw"
_LONGEST_WORD = 24  # a longer one may be broken
_SPREAD, _BOLD = {"text": 1.0, "name": 1.05, "math": 1.2}, 1.15  # widths of a character, against a digit


def _width(cell: Prose) -> int:
    capitals = sum(sum(map(str.isupper, span.text)) for span in cell.spans if span.kind == "text")
    return math.ceil(sum(len(span.text) * _SPREAD[span.kind] for span in cell.spans) + 0.4 * capitals)


def column_widths(table: Tabular, room: int) -> list[int]:
    """In digits, gutters included. Text columns and headings give way, widest first, until the table fits."""
    wanted, least = [], []
    for side, heading, *cells in zip(table.align, table.header, *table.rows, strict=True):
        body = max(map(_width, cells), default=0) + _GUTTER
        wanted.append(max(body, math.ceil(_BOLD * _width(heading)) + _GUTTER + 1))
        pieces = (word for cell in (heading, *cells) for word in str(cell).split())
        word = max((_width(Prose(piece)) for piece in pieces), default=0)
        unbroken = min(word + _GUTTER + 1, _LONGEST_WORD)
        least.append(min(wanted[-1], unbroken if side == "l" else max(unbroken + 1, body)))
    widths = [min(width, room) for width in wanted]
    while sum(widths) > room and (loose := [j for j, width in enumerate(widths) if width > least[j]]):
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def journal_widths(table: JournalTable) -> list[float]:
    """In digits, gutters included. Nothing in such a table wraps."""
    names, *columns = zip(table.header, *table.rows, strict=True)
    widths = [text_width(max(table.spanners[0], *names, key=text_width))]
    for cells, widest in zip(columns, table.widest, strict=True):
        widths.append(max(map(text_width, (*cells, "".join(widest)))))
    widths, start = [width + _GUTTER for width in widths], 1
    for text, count in table.spans:
        shortfall = max(text_width(text) + _GUTTER - sum(widths[start : start + count]), 0)
        widths[start : start + count] = [width + shortfall / count for width in widths[start : start + count]]
        start += count
    return widths


def text_width(text: str) -> float:
    """Roughly, in digits."""
    narrow = sum(letter in _NARROW for letter in text)
    wide = sum(letter in _WIDE or letter.isupper() for letter in text)
    return display_width(text) + 0.4 * (wide - narrow)


def within(table: JournalTable, room: float) -> list[JournalTable]:
    """The table; or, if it is wider than this, its columns in as few equal parts as fit."""
    names, *widths = journal_widths(table)
    if names + sum(widths) <= room:
        return [table]
    most = max(int((room - names) // max(widths)), 1)
    size = math.ceil(len(widths) / math.ceil(len(widths) / most))
    columns = range(1, len(widths) + 1)
    return [table.only(columns[start : start + size]) for start in range(0, len(widths), size)]


def folded(lines: tuple[str, ...], room: int) -> list[str]:
    """Lines without tabs, continued on the next where they are too long."""
    plain = (line.expandtabs().rstrip() for line in lines)
    return [line[start : start + room] for line in plain for start in range(0, len(line) or 1, room)]
