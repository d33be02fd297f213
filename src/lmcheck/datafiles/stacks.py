"""Several tables on one page, each under a header of its own: find them, and choose one."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

from lmcheck.datafiles.cells import missing_numbers
from lmcheck.datafiles.columns import cell_text
from lmcheck.datafiles.names import best_fitting, header_names, n_alike
from lmcheck.datafiles.numerals import is_number
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.table import note, one_of, quote
from lmcheck.errors import InputError, Option, Wording

Row = Sequence[Any]  # text or, in a workbook, cells of any type
_ALL = "all"


@dataclass
class _Stacked:
    header: int
    cells: Row
    title: str = ""
    last: int = 0  # its last row of data

    @property
    def names(self) -> list[str]:
        return header_names([cell_text(cell) for cell in self.cells])

    def __str__(self) -> str:
        return f"rows {self.header} to {self.last}" + (f", {quote(self.title)}" if self.title else "")


def narrow_to_table(
    rows: Iterable[tuple[int, Row]],
    header: tuple[int, Row],
    source: str,
    options: ReadOptions,
    expected: Collection[str],
) -> tuple[ReadOptions, int | None]:
    """The options that read just one of the page's tables, and its last row if others follow it.

    ``rows`` are those that hold anything, and ``header`` is the one that was first taken for the names.
    """
    tables = _find_tables(rows, header, set(missing_numbers(options)))
    if options.table == _ALL:
        return _joined(tables, source, options), None
    if options.table is not None:
        chosen = _numbered(tables, source, str(options.table))
    elif len(tables) < 2:
        return options, None
    else:
        chosen = _fitting(tables, header[0], source, expected)
    if chosen.header == header[0] and len(tables) == 1:
        return options, None
    return replace(options, header_row=chosen.header), None if chosen is tables[-1] else chosen.last


def names_in_row(row: Row, missing: Collection[str]) -> dict[int, str]:
    """The cells that could be names, by position; none if the row has a number or a word twice."""
    if any(map(_is_number, row)):
        return {}
    texts = {k: cell_text(cell) for k, cell in enumerate(row)}
    words = {k: text for k, text in texts.items() if text not in missing and any(map(str.isalpha, text))}
    return words if len(set(words.values())) == len(words) else {}


def _is_number(cell: Any) -> bool:
    return is_number(cell) if isinstance(cell, str) else type(cell) in (int, float)


def _find_tables(
    rows: Iterable[tuple[int, Row]], known: tuple[int, Row], missing: set[str]
) -> list[_Stacked]:
    tables: list[_Stacked] = []
    title, above, gap_above = "", 0, 0
    for (number, row), (_, below) in pairwise(chain(rows, [(0, ())])):
        gap = number - above - 1
        words = names_in_row(row, missing)
        current = tables[-1] if tables else None
        apart = gap > gap_above or (current is not None and current.header == above and gap > 0)
        if number == known[0] or (number > known[0] and _repeats(row, known[1], below)):
            starts = True
        elif current is None or not current.last:
            starts = number < known[0] and len(words) > 1 and any(map(_is_number, below))
        else:
            starts = len(words) > 1 and _heads(words, below, current, titled=bool(title), apart=apart)
        if starts:
            tables = [*(table for table in tables if table.last), _Stacked(number, row, title)]
            title = ""
        elif len(words) == 1 and sum(cell_text(cell) != "" for cell in row) == 1:
            (title,) = words.values()
        else:
            title = ""
            if current is not None:
                current.last = number
        above, gap_above = number, gap
    return tables


def _repeats(row: Row, header: Row, below: Row) -> bool:
    return (
        row == header
        and not all(_is_number(cell) or not cell for cell in row)
        and any(map(_is_number, below))
    )


def _heads(words: dict[int, str], below: Row, above: _Stacked, *, titled: bool, apart: bool) -> bool:
    """Whether words among the rows of data name the numbers below them, as ``Ohio, ND`` would not."""
    over_numbers = [word for k, word in words.items() if k < len(below) and _is_number(below[k])]
    if not over_numbers:
        return False
    names = above.names
    other_width = max(words) != max((k for k, name in enumerate(names) if name), default=0)
    return (
        titled
        or not set(names).isdisjoint(over_numbers)
        or (apart and (len(over_numbers) > 1 or other_width))
    )


def _are_parts(tables: list[_Stacked]) -> bool:
    """Whether all have the same names in the same places."""
    return len({tuple((k, name) for k, name in enumerate(table.names) if name) for table in tables}) == 1


def _joined(tables: list[_Stacked], source: str, options: ReadOptions) -> ReadOptions:
    if not _are_parts(tables):
        raise InputError(
            f"{source}: the tables have different columns, so they cannot be joined. ", _menu(tables)
        )
    between = (row for above, below in pairwise(tables) for row in range(above.last + 1, below.header + 1))
    return replace(options, skip_row=(*options.skip_row, *between))


def _numbered(tables: list[_Stacked], source: str, wanted: str) -> _Stacked:
    for number, table in enumerate(tables, 1):
        if wanted == str(number):
            return table
    titled = [table for table in tables if table.title.casefold() == wanted.casefold()]
    if len(titled) != 1:
        raise InputError(f"{source} has no one table {quote(wanted)}. ", _menu(tables))
    return titled[0]


def _fitting(tables: list[_Stacked], first: int, source: str, expected: Collection[str]) -> _Stacked:
    """The only table with the expected columns. A few other lines above the row ``first`` are a preamble."""
    candidates = {
        k: table.names
        for k, table in enumerate(tables)
        if table.header >= first or table.last - table.header > 2 or n_alike(table.names, expected)
    }
    best = best_fitting(candidates, expected)
    if len(best) > 1:
        untitled = _are_parts(tables) and not any(table.title for table in tables[1:])
        raise InputError(
            f"{source} holds {len(tables):,} tables, one under another. ",
            _menu(tables),
            [" If they are parts of one table, pass ", Option("table", _ALL), "."] if untitled else "",
        )
    (k,) = best
    note(f"{source} holds {len(tables):,} tables. Only number {k + 1} ({tables[k]}) was read.")
    return tables[k]


def _menu(tables: list[_Stacked]) -> Wording:
    choices: list[Wording] = [
        [Option("table", number), f" ({table})"] for number, table in enumerate(tables, 1)
    ]
    return ["Choose one with ", one_of(choices), "."]
