"""A table with a statistic in each column."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lmcheck.documents.layout.facts import Phrase, read_facts
from lmcheck.documents.layout.headers import Heading, header_lines, is_header, read_headings, split_headings
from lmcheck.documents.layout.headings import source_of
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.layout.rows import Row, read_row
from lmcheck.documents.layout.tokens import tail_of

_MOST_TITLES = 8  # lines without numbers, between two rows
_MOST_FURNITURE = 8  # lines of a page's foot and the next one's head
_LEGEND = re.compile(r"\s*(?:Signif|\*+ ?p ?<)")
_LABELLED = re.compile(r"\s*[A-Z]\w+(?: \w+){1,5}: ")
_BRACKETED = re.compile(r"\(-?[\d.,]+\)")


class Table(NamedTuple):
    stubs: Sequence[Heading]  # over the names
    headings: Sequence[Heading]
    rows: Sequence[Row]
    lines: Sequence[Line]  # of the headings

    @property
    def roles(self) -> set[str | None]:
        return {heading.role for heading in self.headings}


def read_table(
    lines: Sequence[Line], at: int, within: range, phrases: Sequence[Phrase] = ()
) -> tuple[Table, int] | None:
    """The table whose headings are at this line, and the line after it. It keeps ``within`` those lines."""
    if not is_header(lines[at]):
        return None
    header, start = header_lines(lines, at, within)
    nearby = lines[start : min(start + 12, within.stop)]
    tails = [tail.values for line in nearby if (tail := tail_of(line, line.bar)).values]
    if not (found := read_headings(header, tails[:4])):
        return None
    rows, end = _body(lines, range(start, within.stop), found[1], phrases)
    table = Table(*found, rows, header)
    if not rows or (len(table.headings) < 2 and table.roles != {"estimate"}) or _is_journals(table):
        return None
    while end < within.stop and (wider := _with_next_block(table, lines, end)):
        table, end = wider
    return table, end


def _with_next_block(table: Table, lines: Sequence[Line], at: int) -> tuple[Table, int] | None:
    """R and pandas wrap a wide table in blocks, each with the names again. One of stars has no heading."""
    if at + 1 < len(lines) and lines[at].blank and is_header(lines[at + 1], least=1):
        at += 1
    below = lines[at + 1 : at + 1 + len(table.rows)]
    pairs = list(zip(table.rows, below, strict=False))
    if len(pairs) < len(table.rows) or not all(
        row.label and line.text.startswith(row.label) for row, line in pairs
    ):
        return None
    headings = split_headings(lines[at])
    if any(heading.role is None or heading.role in table.roles for heading in headings):
        return None
    rows = []
    for row, line in pairs:
        if code := re.compile(r"(?: +(\*+|\.))? *").fullmatch(line.text, len(row.label)):
            more = Row("", [None] * len(headings), line, line.part(*code.span(1)) if code[1] else None)
        elif not headings or not (more := read_row(line, headings)).cells:
            return None
        rows.append(
            row._replace(
                cells=[*row.cells, *more.cells], stars=more.stars, damaged=row.damaged or more.damaged
            )
        )
    return table._replace(headings=[*table.headings, *headings], rows=rows), at + 1 + len(rows)


def _is_journals(table: Table) -> bool:
    """Whether its headings may be the names of responses that only look like statistics."""
    marked = any(row.stars or _BRACKETED.search(row.line.text) for row in table.rows[:2])
    is_stacked = len(table.headings) == 1 and any(not row.label for row in table.rows[1:2])
    return marked and (is_stacked or not table.roles & {"estimate", "conf_low", "p_value", "f_p_value"})


def _body(
    lines: Sequence[Line], within: range, headings: Sequence[Heading], phrases: Sequence[Phrase]
) -> tuple[list[Row], int]:
    """The rows, and the line after them."""
    rows: list[Row] = []
    titles: list[Row] = []  # which count only if a row follows
    at = end = within.start
    blanks, of_estimates = 0, any(heading.role == "estimate" for heading in headings)
    while at < within.stop:
        line = lines[at]
        blanks += line.blank
        row = Row("", (), line) if line.ruled else read_row(line, headings)
        if line.ruled:
            has_ended = blanks > 1
        elif _LEGEND.match(line.text) or (rows and _leaves_listing(rows[-1].line, line)):
            break
        elif row.cells:
            is_another = bool(row.damaged and rows and (titles or _LABELLED.match(line.text)))
            has_ended = is_another or _is_past_end(row, phrases, apart=bool(blanks and rows))
        else:
            is_title = of_estimates and (len(row.label.split()) <= 4 or _runs_on(line, rows))
            is_title = is_title and (line.in_grid or len(line.phrases()) < 3)
            has_ended = not is_title or len(titles) > _MOST_TITLES
            has_ended = has_ended or _is_past_end(row, phrases, apart=bool(blanks and rows))
        if has_ended:
            resumed = _after_page_break(lines, range(end, within.stop), headings, rows, phrases)
            if resumed is None or resumed < at:
                break
            at, titles, blanks = resumed, [], 0
            continue
        if row.cells:
            rows += [*titles, row]
            titles, blanks, end = [], 0, at + 1
        elif not line.ruled:
            titles.append(row)
        at += 1
    return rows, end


def _leaves_listing(above: Line, line: Line) -> bool:
    kinds = [each.passage.kind if each.passage else "text" for each in (above, line)]
    return kinds == ["listing", "prose"]


def _after_page_break(
    lines: Sequence[Line],
    within: range,
    headings: Sequence[Heading],
    rows: Sequence[Row],
    phrases: Sequence[Phrase],
) -> int | None:
    """Where full rows with new names go on, after a few lines that are no part of any output."""
    if not rows or len(headings) < 3 or rows[-1].line.in_grid:
        return None
    for at in within[:_MOST_FURNITURE]:
        line = lines[at]
        row = read_row(line, headings)
        if row.cells and None not in row.cells and sum(each.decimal for each in tail_of(line).values) > 1:
            is_new = row.label and all(row.label != each.label for each in rows)
            return at if is_new and line.margin == rows[-1].line.margin and not line.is_prose else None
        facts = read_facts(line, phrases)
        if (
            is_header(line)
            or (facts and facts.known)
            or line.text.lstrip().startswith(("--", "==", "Signif"))
        ):
            return None
    return None


def _runs_on(line: Line, rows: Sequence[Row]) -> bool:
    """Whether it may be the rest of a long label: in a cell of the table, or set far in."""
    return bool(rows) and (line.in_grid or line.text.startswith(" " * 8))


def _is_past_end(row: Row, phrases: Sequence[Phrase], *, apart: bool) -> bool:
    """A line that does not fill the columns may be the first of something else."""
    if (row.cells and None not in row.cells) or source_of(row.label):
        return False
    facts = read_facts(row.line, phrases)
    return apart or bool(facts and facts.known) or is_header(row.line)


def read_named_vector(lines: Sequence[Line], within: range, role: str) -> tuple[Table, int] | None:
    """Lines of names, each over a line of numbers, as a table of one column."""
    rows: list[Row] = []
    end = within.start
    while end + 1 < within.stop and not lines[end].blank:
        values = tail_of(lines[end + 1]).values
        if not values or lines[end + 1].text[: values[0].start].strip():
            break
        edges = pairwise([0, *(value.start + len(value.cell) for value in values)])
        names = lines[end].text.split()
        if len(names) != len(values):  # some hold spaces, and all end where their numbers do
            names = [lines[end].text[left:right].strip() for left, right in edges]
        rows += [Row(name, [value.cell], lines[end + 1]) for name, value in zip(names, values, strict=True)]
        end += 2
    return (Table((), [Heading("", role)], rows, [lines[within.start]]), end) if rows else None
