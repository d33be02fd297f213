"""Pages run together, without their numbers and running heads, so that what crosses a break comes whole."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from lmcheck.documents.blocks import Passage
from lmcheck.documents.containers.code import looks_printed
from lmcheck.documents.containers.gaps import has_decimals

_PAGE_NUMBER = re.compile(
    r"^(?:- )?(\d{1,4})(?![\d.,:)])|\b[Pp]age (\d{1,4})\b|(?<![\w.,/:=-])(\d{1,4})(?: ?(?:/|of) ?\d+| -)?$"
)
# These say which model a page is of, however many pages say the same.
_OF_A_MODEL = re.compile(
    r"Dep|Model|Procedure|Call:|Coefficients|Regression Results|^Notes?\b|p ?<|^#|errors"
)


class Edge(NamedTuple):
    """A line at the head or the foot of a page."""

    page: int
    place: int  # among the page's lines
    is_head: bool
    text: str
    apart: bool = True  # from the body of the page


def _running_heads(edges: Sequence[Edge], pages: int) -> Iterator[Edge]:
    """Those that count the pages, or that many pages have."""
    edges = [
        edge._replace(text=" ".join(edge.text.split())) for edge in edges if not looks_printed(edge.text)
    ]
    apart = [edge for edge in edges if edge.apart]
    offsets = Counter(
        offset for _, offset in {(edge.page, each) for edge in apart for each in _offsets(edge)}
    )
    texts = Counter(place for _, place in {(edge.page, (edge.is_head, edge.text)) for edge in apart})
    many = max(2, pages // 3)
    for edge in edges:
        counts = edge.text == str(edge.page + 1) or any(offsets[offset] >= many for offset in _offsets(edge))
        is_result = has_decimals(edge.text) or _OF_A_MODEL.search(edge.text)
        if (counts and edge.apart) or (texts[edge.is_head, edge.text] >= many and not is_result):
            yield edge


def _offsets(edge: Edge) -> set[int]:
    """How far each number that could be the page's is from its place in the document."""
    return {int(found[found.lastindex or 0]) - edge.page for found in _PAGE_NUMBER.finditer(edge.text)}


def joined(pages: Sequence[Sequence[str]], edges: Sequence[Edge]) -> Iterator[list[tuple[int, str]]]:
    """The lines kept of each page, by their places. A blank parts two pages, unless a listing goes on."""
    dropped = {(edge.page, edge.place) for edge in _running_heads(edges, len(pages))}
    for number, lines in enumerate(pages):
        filled = [k for k, line in enumerate(lines) if line.strip() and (number, k) not in dropped]
        if not filled:
            yield []
            continue
        first = lines[filled[0]]
        goes_on = looks_printed(first) or first.lstrip().startswith(("##", "#>", "(", "|", "--"))
        kept = [k for k in range(filled[0], filled[-1] + 1) if (number, k) not in dropped]
        yield ([] if goes_on else [(0, "")]) + [(k, lines[k]) for k in kept]


def without_form_feeds(text: str) -> Passage:
    """Each line that is kept has its own number in the file."""
    if "\f" not in text:
        return Passage(text, 1)
    pages = [page.split("\n") for page in text.split("\f")]
    starts = accumulate((len(page) - 1 for page in pages), initial=1)
    edges = [edge for number, page in enumerate(pages) for edge in _edges(number, page)]
    kept = [
        (start + k, line)
        for start, page in zip(starts, joined(pages, edges), strict=False)
        for k, line in page
    ]
    numbers, lines = zip(*kept or [(1, "")], strict=True)
    return Passage("\n".join(lines), numbers[0], numbers)


def _edges(number: int, lines: Sequence[str]) -> Iterator[Edge]:
    filled = [k for k, line in enumerate(lines) if line.strip()]
    if filled:  # SAS's titles follow the line that has the date and the page's number
        yield Edge(number, filled[0], True, lines[filled[0]])
    if len(filled) > 1 and filled[-1] > filled[-2] + 1:
        yield Edge(number, filled[-1], False, lines[filled[-1]])
