"""The tables on a page of cells, such as a sheet, or text with tabs between its cells."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from lmcheck.documents.blocks import Block
from lmcheck.documents.containers.building import Flow, grid

Row = tuple[int, list[str]]  # its line and its cells

_VALUE = re.compile(r"(?!\(\d\d?\)$)[-−<(\[ ]*[.,]?\d[-+\d.,eE%*)\] ]*|(?i:yes|no)")  # "(1)" heads a column


def is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell.strip()))


def tables_among(rows: Sequence[Row]) -> list[Block]:
    """A grid for each table. What fills only one column, such as a title or a listing, is a passage."""
    flow = Flow()
    for run in _one_above_another(rows):
        used = _used_columns(run)
        if len(used) > 1:
            flow.add(grid([(cell, line) for cell in row[used[0] :]] for line, row in run))
            continue
        for line, row in run:
            for text in "".join(row).split("\n"):
                flow.write_line(text, line)
    return flow.finish()


def _used_columns(rows: Sequence[Row]) -> list[int]:
    return sorted({column for _, row in rows for column, cell in enumerate(row) if cell.strip()})


def _one_above_another(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Empty rows part two tables, unless they only space out the rows of one."""
    table: list[Row] = []
    columns: list[int] = []
    gap: list[Row] = []
    for is_filled, group in groupby(rows, lambda row: any(map(str.strip, row[1]))):
        run = list(group)
        if not is_filled:
            gap = run
        elif len(gap) == 1 and len(columns) > 1 and _goes_on(run, columns):
            table += run
        else:
            yield from (table, gap)
            table, columns = run, _used_columns(run)
    yield table


def _goes_on(run: Sequence[Row], columns: Sequence[int]) -> bool:
    """Whether rows have no heading of their own, and keep to the columns of the table above."""
    used = _used_columns(run)
    beside_labels = [any(map(str.strip, row[columns[0] + 1 :])) for _, row in run]
    if not any(beside_labels) or used[0] < columns[0] or used[-1] > columns[-1]:
        return False
    if not beside_labels[0] and used[-1] < columns[-1]:  # a narrower table under its own title
        return False
    _, first = run[beside_labels.index(True)]
    return all(is_value(cell) for cell in first[columns[0] + 1 :] if cell.strip())


def side_by_side(rows: list[Row]) -> Iterator[list[Row]]:
    """Output often stands beside its data. An empty column parts them, unless it spaces out one table."""
    columns = list(zip(*(cells for _, cells in rows), strict=True))
    used = [k for k, column in enumerate(columns) if any(column)]
    starts = [0]
    for left, right in pairwise(used):
        if right > left + 1 and _starts_another(columns[starts[-1] : left + 1], columns[right]):
            starts.append(right)
    for start, end in pairwise([*starts, len(columns)]):
        yield [(line, cells[start:end]) for line, cells in rows]


def _starts_another(before: Sequence[Sequence[str]], column: Sequence[str]) -> bool:
    """Whether a column has names of its own for its rows, or runs on unbroken past the gaps beside it."""
    filled = [k for k, cell in enumerate(column) if cell]
    if 2 * sum(column[k][0].isalpha() for k in filled) > len(filled):
        return True
    is_unbroken = filled[-1] - filled[0] + 1 == len(filled)
    return is_unbroken and sum(not any(other[k] for other in before) for k in filled) > 2
