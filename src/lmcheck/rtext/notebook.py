"""A table of results as its texts, and the HTML that a notebook shows for it."""

import html
from collections.abc import Sequence
from typing import NamedTuple

from lmcheck.core.text import printable

TextColumn = tuple[str, Sequence[str]]  # a heading, and its cells


class TextTable(NamedTuple):
    """The numbers are rounded as they are printed."""

    title: str
    details: Sequence[str]  # lines under the title
    labels: Sequence[TextColumn]  # what each row is
    numbers: Sequence[TextColumn]
    notes: Sequence[str]

    def to_html(self) -> str:
        """The classes keep MathJax from reading a `$` in a name as maths."""
        columns = [(cells, "th", "left") for _, cells in self.labels]
        columns += [(cells, "td", "right") for _, cells in self.numbers]
        header = [_element("th", heading, "left") for heading, _ in self.labels]
        header += [_element("th", heading, "right") for heading, _ in self.numbers]
        by_column = ([_element(tag, cell, side) for cell in cells] for cells, tag, side in columns)
        return "\n".join(
            [
                '<div class="tex2jax_ignore mathjax_ignore">',
                f"<div><strong>{_escaped(self.title)}</strong></div>",
                *(_element("div", line, "left") for line in self.details),
                '<table style="margin: 0.5em 0; white-space: nowrap">',
                f"<thead><tr>{''.join(header)}</tr></thead>",
                "<tbody>",
                *(f"<tr>{''.join(cells)}</tr>" for cells in zip(*by_column, strict=True)),
                "</tbody>",
                "</table>",
                *(_element("div", note, "left") for note in self.notes),
                "</div>",
            ]
        )


def _element(tag: str, text: str, side: str) -> str:
    return f'<{tag} style="text-align: {side}">{_escaped(text)}</{tag}>'


def _escaped(text: str) -> str:
    return html.escape(printable(text.strip(), block=True))
