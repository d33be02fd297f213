"""The stretches of a verified document that hold its models, with each check at its number's place."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lmcheck.core.findings import Check
from lmcheck.documents.blocks import Block, Cell, Document, Gap, Grid
from lmcheck.reconciler import Audit

_ABOVE, _BELOW = 5, 3  # lines that are shown round a model's numbers, for its command, title and notes
_UNREAD = 20  # lines that are shown of something in which no number was read
_DECIMAL = re.compile(r"(?<![\w.])-?\d*+\.\d++(?:[eE][-+]?\d+)?(?!\w|\.\d)")
_NOT_READ = Check("a number that was not read", None, math.nan, math.nan, "unchecked")
_GRAVITY = {"agrees": 0, "unchecked": 1, "disagrees": 2}


class Mark(NamedTuple):
    start: int
    end: int
    check: Check
    recomputed: bool  # from data, and not only implied by the other numbers


class ExcerptRow(NamedTuple):
    """A line of a passage, as one cell, or a row of a grid."""

    cells: Sequence[Cell]
    block: Block


@dataclass
class Excerpt:
    first: int  # among all the document's rows
    last: int
    parts: list[Audit]  # several, if they are columns of one table
    rows: Sequence[ExcerptRow] = ()
    unplaced: list[Check] = field(default_factory=list)


class MarkedDocument:
    def __init__(
        self, document: Document, parts: Sequence[Audit], links: Mapping[tuple[str | None, int], str]
    ) -> None:
        """``links`` names each line, of any document, that a number is traced to."""
        self.file, self.links = document.file, links
        self._rows = [ExcerptRow(cells, block) for block in document.blocks for cells in _rows_of(block)]
        self._places = {id(cell): k for k, row in enumerate(self._rows) for cell in row.cells}
        self._by_line: dict[int, list[Cell]] = defaultdict(list)
        for row in self._rows:
            for cell in row.cells:
                self._by_line[cell.line].append(cell)
        self._lines = sorted(self._by_line)
        self._marks: dict[int, dict[int, Mark]] = defaultdict(dict)
        cited = {line: name for (file, line), name in links.items() if file in (None, self.file)}
        targets = {self._row_at(line): name for line, name in cited.items()} if self._rows else {}
        self._targets = {id(self._rows[place].cells[0]): name for place, name in targets.items()}
        # Those of another estimator are no part, and are shown with the lines between them.
        lines = [Excerpt(max(place - _ABOVE, 0), place, []) for place in targets]
        self.excerpts = _merged([self._excerpt(part) for part in parts] if self._rows else [])
        shown = {place for each in self.excerpts for place in range(each.first, each.last + 1)}
        self.excerpts = _merged([*self.excerpts, *(each for each in lines if each.last not in shown)])
        self._surround()

    def target(self, cell: Cell) -> str | None:
        return self._targets.get(id(cell))

    def marks(self, cell: Cell) -> list[Mark]:
        """In their order, without overlaps."""
        kept: list[Mark] = []
        for _, mark in sorted(self._marks.get(id(cell), {}).items()):
            if not kept or mark.start >= kept[-1].end:
                kept.append(mark)
        return kept

    def _excerpt(self, part: Audit) -> Excerpt:
        places, unplaced = [], []
        for check in part.checks:
            if found := self._find(check.stated):
                cell, start, end = found
                places.append(self._places[id(cell)])
                self._mark(
                    cell,
                    Mark(start, end, check, check.source.recomputed if check.source else part.recomputed),
                )
            else:
                unplaced.append(check)
        first = self._row_at(part.line or 1)
        if not places:
            return Excerpt(first, first, [part], unplaced=unplaced)
        # Where rows share a line of the file, the line does not tell which of them starts the model.
        shares_line = self._rows[first].cells[0].line == self._rows[min(places)].cells[0].line
        first = min(places) if shares_line or part.line is None else min(first, *places)
        return Excerpt(self._widened(first, -1), self._widened(max(places), 1), [part], unplaced=unplaced)

    def _find(self, stated: str | None) -> tuple[Cell, int, int] | None:
        if not isinstance(stated, Cell):
            return None
        whole = stated if stated.whole is None else stated.whole
        if id(whole) in self._places:
            is_shown = whole.startswith(stated, stated.start)  # else it is words for a blank: "no star"
            return whole, stated.start, stated.start + len(stated) * is_shown
        found = [(cell, at) for cell in self._by_line.get(stated.line, ()) for at in _offsets(stated, cell)]
        if not found:
            return None
        cell, start = min(found, key=lambda place: abs(place[1] - stated.start))
        return cell, start, start + len(stated)

    def _mark(self, cell: Cell, mark: Mark) -> None:
        """A number that is checked twice shows the worse outcome."""
        marks = self._marks[id(cell)]
        earlier = marks.get(mark.start)
        if earlier is None or _GRAVITY[mark.check.status] > _GRAVITY[earlier.check.status]:
            marks[mark.start] = mark

    def _row_at(self, line: int) -> int:
        nearest = self._lines[min(bisect_left(self._lines, line), len(self._lines) - 1)]
        return self._places[id(self._by_line[nearest][0])]

    def _widened(self, place: int, step: int) -> int:
        """A grid is shown whole."""
        block = self._rows[place].block
        while isinstance(block, Grid) and 0 <= place + step < len(self._rows):
            if self._rows[place + step].block is not block:
                break
            place += step
        return place

    def _surround(self) -> None:
        """Add the text on either side, as far as it is no other model's."""
        shown = -1
        for excerpt, following in zip(self.excerpts, [*self.excerpts[1:], None], strict=True):
            limit = len(self._rows) if following is None else following.first
            is_unread = bool(excerpt.parts) and all(
                len(excerpt.unplaced) == len(part.checks) for part in excerpt.parts
            )
            last = min(self._widened(excerpt.last, 1), limit - 1)
            above = self._text(range(excerpt.first - 1, shown, -1), _ABOVE)
            below = self._text(range(last + 1, limit), _UNREAD if is_unread else _BELOW, is_unread)
            shown = last + below
            excerpt.rows = self._rows[excerpt.first - above : shown + 1]
            if is_unread and not any(part.ok for part in excerpt.parts):
                self._mark_unread(self._rows[excerpt.first : shown + 1])

    def _mark_unread(self, rows: Sequence[ExcerptRow]) -> None:
        for cell in (cell for row in rows for cell in row.cells):
            for found in _DECIMAL.finditer(cell):
                self._mark(cell, Mark(*found.span(), _NOT_READ, False))

    def _text(self, places: range, most: int, over_blanks: bool = False) -> int:
        """How many of these rows are the lines of text that stand next to a table."""
        count = 0
        for place in places[:most]:
            row = self._rows[place]
            if isinstance(row.block, Grid) or (count and not over_blanks and not row.cells[0].strip(" #>")):
                break
            count += 1
        return count


def _rows_of(block: Block) -> Sequence[Sequence[Cell]]:
    if isinstance(block, Gap):
        return []
    return block.rows if isinstance(block, Grid) else [[line] for line in block.lines]


def _offsets(text: str, within: str) -> Iterator[int]:
    at = within.find(text)
    while text and at >= 0:
        yield at
        at = within.find(text, at + 1)


def _merged(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    merged: list[Excerpt] = []
    for excerpt in sorted(excerpts, key=lambda each: each.first):
        if merged and excerpt.first <= merged[-1].last:
            merged[-1].last = max(merged[-1].last, excerpt.last)
            merged[-1].parts += excerpt.parts
            merged[-1].unplaced += excerpt.unplaced
        else:
            merged.append(excerpt)
    return merged
