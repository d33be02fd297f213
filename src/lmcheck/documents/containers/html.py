"""HTML, as a browser would show it: tables become grids, and all other text becomes passages."""

import json
import re
from dataclasses import dataclass, field
from html import unescape
from html.parser import HTMLParser
from itertools import chain

from lmcheck.documents.blocks import Block, Gap, Passage
from lmcheck.documents.containers import gaps
from lmcheck.documents.containers.building import LOWER, MAX_SPAN, PROSE, RAISE, Flow, grid, spanning
from lmcheck.documents.containers.code import language_among
from lmcheck.documents.containers.limits import check_limit

BLOCK_TAG = re.compile(
    "article|aside|blockquote|body|center|d[dlt]|details|div|figcaption|figure|footer|h[1-6r]|header|html|li|"
    "main|nav|[ou]l|p|pre|section|summary|tbody|tfoot|thead"
)
_UNSEEN = frozenset(["script", "style", "title", "template", "svg", "annotation"])
_NOT_TAGS = frozenset(["none", "na", "dbl", "chr", "int", "fct", "lgl"])  # R prints these in angle brackets
_VOID = frozenset(
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"]
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_WIDGET_OF_RESULTS = re.compile(r"<th>(?:estimate|std\W+error|coef)", re.IGNORECASE)
_WHITE = re.compile(r"[ \t\n\f]+")
_PROMPT = re.compile(r"\s*In\s\[(\d{1,9})\]:\s*")
_PICTURE = re.compile(r"base64,[A-Za-z0-9+/=]{200,}")


@dataclass
class _Table:
    rows: list[list[tuple[str, int]]] = field(default_factory=list)
    caption: list[str] = field(default_factory=list)
    text: list[str] | None = None  # of the open cell or caption
    place: tuple[int, int, int] | None = None  # the open cell's line, and the columns and rows that it spans
    taken: dict[int, int] = field(default_factory=dict)  # for a column, the last row that a cell above fills
    cells: int = 0
    foot: slice = field(default_factory=lambda: slice(0))  # rows that are shown last, wherever they stand

    def start_row(self) -> None:
        self.end_cell()
        self.rows.append([])

    def start_cell(self, line: int, columns: int, rows: int) -> None:
        self.end_cell()
        if not self.rows:
            self.start_row()
        self.text, self.place = [], (line, columns, rows)

    def end_cell(self) -> None:
        if self.place and self.text is not None:
            (line, columns, rows), row = self.place, self.rows[-1]
            before = len(row)
            while self.taken.get(len(row), 0) >= len(self.rows):
                row.append(("", line))
            if rows > 1:
                self.taken |= dict.fromkeys(range(len(row), len(row) + columns), len(self.rows) + rows - 1)
            row += spanning("".join(self.text), line, columns)
            self.cells += len(row) - before
            check_limit(self.cells, "cells in tables")
        self.text = self.place = None

    def take(self) -> list[Block]:
        """The rows so far, which are then forgotten."""
        self.end_cell()
        foot, self.rows[self.foot] = self.rows[self.foot], []
        blocks = grid(self.rows + foot, "".join(self.caption))
        self.rows, self.caption, self.taken, self.foot = [], [], {}, slice(0)
        return blocks


@dataclass
class _Unseen:
    """An open element whose text is not displayed."""

    tag: str
    attributes: dict[str, str | None]
    line: int
    depth: int = 1  # of the elements with this tag
    text: list[str] = field(default_factory=list)

    def is_ended_by(self, tag: str, *, starts: bool) -> bool:
        """Cells, rows, items and paragraphs need no end tags."""
        if self.tag in ("td", "th"):
            return tag in ("td", "th", "tr", "table")
        if self.tag in ("tr", "li"):
            return tag == self.tag or (not starts and tag in ("table", "ul", "ol"))
        if self.tag == "p":
            return tag == "table" or bool(BLOCK_TAG.fullmatch(tag))
        if tag == self.tag:
            self.depth += 1 if starts else -1
        return not self.depth


class _Reader(HTMLParser):
    def __init__(self, source: Passage) -> None:
        super().__init__()
        self.numbers = source.numbers
        self.flow = Flow(PROSE)
        self.divisions: list[list[str]] = []  # the classes of each open div
        self.order: int | None = None  # from the last prompt of a notebook
        self.tables: list[_Table] = []
        self.unseen: _Unseen | None = None
        self.gaps: list[Block] = []
        self.preformatted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self.unseen and not self._leaves_unseen(self.unseen, tag, starts=True):
            return
        attributes = dict(attrs)
        classes = (attributes.get("class") or "").split()
        is_hidden = "hidden" in attributes or _HIDDEN.search(attributes.get("style") or "")
        if tag in _UNSEEN or (is_hidden and tag not in _VOID):
            self.unseen = _Unseen(tag, attributes, self._line())
            return
        if tag == "div":
            self.divisions.append(classes)
        if tag in _NOT_TAGS:
            self.handle_data(self.get_starttag_text() or "")
        elif tag in ("table", "pre"):
            self._leave_layout()
            self.preformatted = tag == "pre"
            if tag == "table":
                self.tables.append(_Table())
            else:
                self._start_listing([*classes, *chain(*self.divisions[-2:])])
        elif tag == "code" and self.preformatted and language_among(classes):
            self._start_listing(classes)
        elif self.tables and tag == "tr":
            self.tables[-1].start_row()
        elif self.tables and tag in ("td", "th"):
            columns = min(_span(attributes.get("colspan")), MAX_SPAN)
            self.tables[-1].start_cell(self._line(), columns, _span(attributes.get("rowspan")))
        elif self.tables and tag == "tfoot":
            self.tables[-1].foot = slice(len(self.tables[-1].rows), None)
        elif self.tables and tag == "caption":
            self.tables[-1].end_cell()
            self.tables[-1].text = self.tables[-1].caption
        elif tag == "sup":
            self._write(RAISE)
        elif tag == "br" or BLOCK_TAG.fullmatch(tag):
            self._break(always=tag == "br")

    def handle_endtag(self, tag: str) -> None:
        if (unseen := self.unseen) and (
            not self._leaves_unseen(unseen, tag, starts=False) or tag == unseen.tag
        ):
            return
        if self.tables and tag == "table":
            self.flow.add(self.tables.pop().take())
        elif self.tables and tag == "tfoot":
            self.tables[-1].foot = slice(self.tables[-1].foot.start or 0, len(self.tables[-1].rows))
        elif self.tables and tag in ("td", "th", "tr", "caption"):
            self.tables[-1].end_cell()
        elif tag == "sup":
            self._write(LOWER)
        elif BLOCK_TAG.fullmatch(tag):
            if tag == "div":
                del self.divisions[-1:]
            elif tag == "pre":
                self.preformatted, self.order = False, None
                self.flow.turn_to("prose")
            self._break(always=False)

    def handle_data(self, data: str) -> None:
        if self.unseen:
            self.unseen.text.append(data)
        elif not self.preformatted and (prompt := _PROMPT.fullmatch(data)):
            self.order = int(prompt[1])
        elif self._cell() is not None:
            self._write(data)
        elif self.preformatted:
            at, last = self.getpos()[0] - 1, len(self.numbers) - 1
            lines = (self.numbers[min(at + k, last)] for k in range(data.count("\n") + 1))
            self.flow.write_lines(data, lines)
        elif self.flow.in_line:
            self._write(_WHITE.sub(" ", data))
        elif words := data.lstrip(" \t\n\f"):
            self.flow.write(_WHITE.sub(" ", words), self._line(data.count("\n", 0, len(data) - len(words))))

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """A browser takes ``<![...>`` for a comment. Some versions of Python raise an error at it."""
        return self.parse_bogus_comment(i)

    def _leaves_unseen(self, unseen: _Unseen, tag: str, *, starts: bool) -> bool:
        if unseen.is_ended_by(tag, starts=starts):
            self.end_unseen(unseen)
        return self.unseen is None

    def end_unseen(self, unseen: _Unseen) -> None:
        text, self.unseen = " ".join(unseen.text), None
        if unseen.tag not in _UNSEEN:
            self.gaps += gaps.hidden(text, unseen.line)
        elif "data-pagedtable-source" in unseen.attributes:
            self.flow.add(_paged_table(text, unseen.line))
        elif "data-for" in unseen.attributes and _WIDGET_OF_RESULTS.search(text):
            self.gaps.append(_drawn_by_script(unseen.line))

    def _start_listing(self, classes: list[str]) -> None:
        if language := language_among(classes):
            self.flow.turn_to("code", language, self.order)
        else:
            self.flow.turn_to("listing")

    def _cell(self) -> list[str] | None:
        return self.tables[-1].text if self.tables else None

    def _line(self, below: int = 0) -> int:
        return self.numbers[min(self.getpos()[0] - 1 + below, len(self.numbers) - 1)]

    def _write(self, text: str) -> None:
        if (cell := self._cell()) is not None:
            cell.append(text)
        else:
            self.flow.write(text, self._line())

    def _break(self, *, always: bool) -> None:
        if self._cell() is not None:
            self._write(" ")
            return
        if always:
            self._write("")
        self.flow.end_line()

    def _leave_layout(self) -> None:
        """A table that holds a table or a listing only lays out the page."""
        if self.tables:
            self.flow.add(self.tables[-1].take())
        self.flow.end_line()


def _paged_table(source: str, line: int) -> list[Block]:
    """R Markdown keeps a data frame as JSON, which a script draws."""
    try:
        table = json.loads(source)
        names = [str(column["name"][0]) for column in table["columns"]]
        rows = [[column["label"][0] for column in table["columns"]]]
        rows += [[row.get(name, "") for name in names] for row in table["data"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return [_drawn_by_script(line)]
    return grid([(str(cell), line) for cell in row] for row in rows)


def _drawn_by_script(line: int) -> Gap:
    return Gap(line, "A table is drawn by a script, which is not run. Print it as text or with kable.")


def _span(value: str | None) -> int:
    return max(int(value), 1) if value and value.isdecimal() and len(value) < 9 else 1


def read_html(source: Passage) -> list[Block]:
    check_limit(source.text.count("<"), "tags")
    reader = _Reader(source)
    reader.feed(_PICTURE.sub("", source.text))
    # What follows a tag that never ends is kept as text. close() would take quadratic time over it.
    if reader.unseen:
        reader.end_unseen(reader.unseen)
    reader.preformatted = True
    while reader.tables:
        reader.flow.add(reader.tables.pop().take())
    reader.handle_data(unescape(reader.rawdata))
    return reader.flow.finish() + reader.gaps
