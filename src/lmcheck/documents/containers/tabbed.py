"""Tables in text with tabs between their cells, and those of statsmodels' ``as_csv``."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from lmcheck.documents.blocks import Block, Passage
from lmcheck.documents.containers.areas import Row, is_value, tables_among
from lmcheck.documents.containers.building import excerpt

_QUOTED = re.compile(r'^"([^"]*)"$')
_MARGIN = re.compile(r"^ {0,8}#[#>] ?")
# A listing of fixed width, in spite of its tabs.
_SPACED_NUMBERS = re.compile(r"\d[.,]\d++\** ++-?\d*[.,]\d|\| +-?[\d.]|\d +[|=] ")
_AS_CSV = re.compile(r"^[#> ]*+(?:Dep\. Variable: *,|, *coef *, *std err *,|Omnibus: *,)", re.MULTILINE)
# Not the comma of a date, or one in brackets.
_CSV_CELL = re.compile(r"(?:^|,)((?:\b[A-Z][a-z]{2}, (?=\d\d [A-Z])|\((?:[^()]|\([^()]*+\))*+\)|[^,])*+)")


def find_tabbed(source: Passage) -> list[Block]:
    if "\t" not in source.text and not _AS_CSV.search(source.text):
        return [source]
    lines = [_MARGIN.sub("", line) for line in source.text.split("\n")]
    blocks: list[Block] = []
    at = 0
    for start, cells in sorted([*_tabbed_runs(lines), *_csv_runs(lines)]):
        if start >= at:
            rows: list[Row] = [(source.lines[k].line, row) for k, row in enumerate(cells, start)]
            blocks += excerpt(source, at, start) + tables_among(rows)
            at = start + len(cells)
    return blocks + excerpt(source, at) if blocks else [source]


def _tabbed_runs(lines: Sequence[str]) -> Iterator[tuple[int, list[list[str]]]]:
    """Where each starts, and its cells. One empty line between rows does not end it."""
    tabbed = [False, *("\t" in line for line in lines), False]

    def is_within(k: int) -> bool:
        return tabbed[k + 1] or (not lines[k].strip() and tabbed[k] and tabbed[k + 2])

    for within, group in groupby(range(len(lines)), is_within):
        run = list(group)
        if within and _is_table(rows := [_cells(lines[k]) for k in run]):
            yield run[0], _in_columns(rows)


def _cells(line: str) -> list[str]:
    """R's ``write.table`` and Excel put quotes round some."""
    return [_QUOTED.sub(r"\1", cell) for cell in line.split("\t")]


def _is_table(rows: Sequence[Sequence[str]]) -> bool:
    """Tabs also indent code, and R puts one between its two R-squareds."""
    wide = [row for row in rows if sum(bool(cell.strip()) for cell in row) > 1]
    if len(wide) < 2 or not any(is_value(cell) for row in wide for cell in row[1:]):
        return False
    return not any(_SPACED_NUMBERS.search(cell) for row in wide for cell in row)


def _in_columns(rows: list[list[str]]) -> list[list[str]]:
    """A program writes one tab between cells. A typist writes as many as it takes to line them up."""
    if len({len(row) for row in rows if any(row)}) == 1:
        return rows
    if rows[0][0].strip() and {len(row) for row in rows[1:]} == {len(rows[0]) + 1}:
        return [["", *rows[0]], *rows[1:]]  # nothing stands over the row names
    closed = [[row[0], *filter(str.strip, row[1:])] for row in rows]
    return closed if len({len(row) for row in closed if any(map(is_value, row))}) == 1 else rows


def _csv_runs(lines: Sequence[str]) -> Iterator[tuple[int, list[list[str]]]]:
    """``as_csv`` runs its three tables together, and quotes nothing."""
    for start in (k for k, line in enumerate(lines) if _AS_CSV.match(line)):
        end = start + 1
        while end < len(lines) and lines[end].count(",") > 2 and not _AS_CSV.match(lines[end]):
            end += 1
        yield start, [_CSV_CELL.findall(" " + line) for line in lines[start:end]]
