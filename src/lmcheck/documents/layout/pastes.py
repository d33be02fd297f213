"""Lay out a table that was saved as data, or was pasted with too few or many line ends."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.headings import role_of
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.layout.tokens import MAX_LINE

# The last headings of a table, with its first row on the same line.
_FIRST_ROW = re.compile(
    r"(?:Significance F|Pr > (?:F|\|t\|)|Sig\.|P-value|Upper (?:Bound|[\d.,]+%))"
    r" (?=(?:1 )?(?:Intercept|\(Constant\)|Regression|Model)(?: -?[\d.,]+(?:E[-+]\d+)?){3})"
)
_NEXT_ROW = re.compile(r"(?<=\d) (?=[^\W\d]|\()")
_DECIMALS = re.compile(r"\d[.,]\d{1,20}\s{1,40}-?\d{0,20}[.,]\d")
_QUOTED = re.compile(r' *\[\d+\] "(.*[^ ]|) *"')
_DOUBLE_SPACED = re.compile(r"(?<![nw])(?:[nw] (?:  )?){4,}")


def with_rows_parted(lines: Sequence[Line]) -> list[Line]:
    """Where a web page has run a table's rows together, each starts with the first word after a number."""
    parted = []
    for line in lines:
        if first := _FIRST_ROW.search(line.text, 0, MAX_LINE):
            starts = [0, first.end(), *(row.end() for row in _NEXT_ROW.finditer(line.text, first.end() + 2))]
            parted += [line.cut(start, end) for start, end in pairwise([*starts, len(line.text)])]
        else:
            parted.append(line)
    return parted


def unquoted(lines: Sequence[Line]) -> list[Line]:
    """R prints the lines that it captured from a table as strings, each after its number."""
    plain: list[Line] = []
    for is_quoted, group in groupby(lines, lambda line: line.text.endswith('"') and "] " in line.text[:12]):
        run = list(group)
        found = [_QUOTED.fullmatch(line.text) for line in run] if is_quoted and len(run) > 4 else [None]
        if all(found):
            run = [line.cut(*each.span(1)) for line, each in zip(run, found, strict=True) if each]
        plain += run
    return plain


def single_spaced(lines: Sequence[Line]) -> list[Line]:
    """A page that makes a paragraph of each line puts an empty one after every row and heading."""
    shape = "".join(" " if not line.text else "n" if _DECIMALS.search(line.text) else "w" for line in lines)
    spacers = {
        k
        for run in _DOUBLE_SPACED.finditer(shape)
        if run[0].count("n") > 1
        for k in range(run.start() + 1, run.end(), 2)
    }
    return [line for k, line in enumerate(lines) if k not in spacers]


def as_printed(rows: list[Line]) -> list[Line]:
    """A grid that was saved as data: with a row for each term, and without columns that repeat a text."""
    body = [row for row in rows if row.in_grid]
    if {"b", "se"} <= {row.cells[0] for row in body[:4]}:  # a row for each statistic
        return [Line(column, in_grid=True) for column in zip(*(row.cells for row in body), strict=False)]
    roles = [role_of(cell) for cell in body[0].cells[:100]] if body else []
    idle = {k for k, role in enumerate(roles) if role in ("model", "label", "remark", "dependent")}
    if not (idle and {"term", "estimate"} <= set(roles)):
        return rows
    responses = {row.cells[k] for row in body[1:] for k in idle if roles[k] == "dependent"}
    top = [Line([Cell("Dependent Variable:", each.line), each]) for each in responses if len(responses) == 1]
    kept = ([cell for k, cell in enumerate(row.cells) if k not in idle] for row in body)
    return top + [Line(cells, in_grid=True) for cells in kept]
