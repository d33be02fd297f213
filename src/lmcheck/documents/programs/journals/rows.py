"""One line of a journal's table: its name, and each number with its stars and brackets."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.headings import LABELS, role_of
from lmcheck.documents.layout.lines import Extent, Line
from lmcheck.documents.layout.tokens import IN_CELL, MAX_LINE, NUMBER, STARS


def _token_pattern(number: str) -> re.Pattern[str]:
    return re.compile(
        r"(?:(?P<bracket>[(\[{] {0,9}(?:(?:df|[tzp]|SE) ?= ?)?(?:[-+<\d.,';eE ]| to ){1,80}\**[)\]}]"
        rf"|[tzp] ?[=<] ?-?[\d.,e-]{{1,30}}|± ?{NUMBER})"
        rf"|(?P<number>{number}))(?P<stars>{STARS}|\.)?(?![^\s(\[±])"
        rf"|(?P<code>{STARS}|\.)(?!\S)|(?P<empty>-{{1,3}}|NA|[nN]/[aA]|n\.a\.|\(omitted\)|\( ?\))(?!\S)|\S+"
    )


_IN_TEXT, _IN_GRID = _token_pattern(NUMBER), _token_pattern(IN_CELL)
_SPACED = _token_pattern(
    rf"(?<!\d )[-+]?\d{{1,3}}(?: \d{{3}})+(?:\.\d+)?(?! ?\d)|{NUMBER}"
)  # between wide gaps


class Entry(NamedTuple):
    """What one model has in one row."""

    number: Cell | None  # None for a bracket on a line of its own
    stars: Cell | None
    brackets: list[Cell]
    extent: Extent


class ParsedRow(NamedTuple):
    label: str
    line: Line
    entries: list[Entry]

    @property
    def numbered(self) -> bool:
        return any(entry.number for entry in self.entries)

    @property
    def of_model(self) -> bool:
        return role_of(self.label.partition("(df")[0]) in LABELS


def parse_row(line: Line) -> ParsedRow:
    if line.in_grid:
        return _parse_cells(line)
    text = line.text.replace("|", " ")
    tokens = list((_SPACED if "  " in text.strip() else _IN_TEXT).finditer(text, 0, MAX_LINE))
    first = next((k + 1 for k in reversed(range(len(tokens))) if not tokens[k].lastgroup), 0)
    numbers = [k for k in range(first, len(tokens)) if tokens[k]["number"]]
    if numbers and _ends_name(text, tokens[numbers[0]], alone=len(numbers) == 1):
        first = numbers.pop(0) + 1
    if numbers:  # a bracket before the first number is part of the name
        first = next(k for k in range(first, len(tokens)) if tokens[k]["number"] or tokens[k]["empty"])
    entries = _entries(line, tokens[first:])
    label = text[: tokens[first].start()] if entries else text
    return ParsedRow(" ".join(label.split()), line, entries)


def _parse_cells(line: Line) -> ParsedRow:
    """Beside numbers, a cell that has digits but is no number is kept, to be listed as unread."""
    entries: list[Entry] = []
    label, has_numbers = [line.text[: len(line.cells[0])]], False
    for cell in line.phrases(len(line.cells[0])):
        tokens = list(_IN_GRID.finditer(line.text, *cell.span()))
        is_next = bool(entries) and entries[-1].extent.gap(line.extent(*cell.span())) == 0
        if is_next and re.fullmatch(r"\*+", cell[0]):  # stars in a column of their own
            entries[-1] = entries[-1]._replace(stars=line.part(*cell.span()))
        elif all(token.lastgroup for token in tokens):
            for entry in _entries(line, tokens):
                if entries and _is_error_beside(entries[-1], entry):
                    last = entries.pop()
                    entry = last._replace(stars=last.stars or entry.stars, brackets=entry.brackets)
                entries.append(entry)
            has_numbers = True
        elif re.match(r"\W{0,3}\d", cell[0]):
            entries.append(Entry(line.part(*cell.span()), None, [], line.extent(*cell.span())))
        elif not entries and line.extent(*cell.span()).left == 1:
            label.append(cell[0])
    if not (has_numbers and entries):
        return ParsedRow(" ".join(line.text.split()), line, [])
    return ParsedRow(" ".join(label).strip(), line, entries)


def _is_error_beside(estimate: Entry, entry: Entry) -> bool:
    """Whether a bracket has the cell after its estimate's, as in esttab's ``wide``."""
    is_next = estimate.extent.gap(entry.extent) == 0
    return is_next and bool(estimate.number) and not (estimate.brackets or entry.number)


def _entries(line: Line, tokens: Sequence[re.Match[str]]) -> list[Entry]:
    entries: list[Entry] = []
    has_numbers = any(token["number"] for token in tokens)
    for token in tokens:
        stars = next((line.part(*token.span(name)) for name in ("stars", "code") if token[name]), None)
        extent = line.extent(*token.span())
        if token["number"]:
            entries.append(Entry(line.part(*token.span("number")), stars, [], extent))
        elif token["bracket"] and not has_numbers:
            entries.append(Entry(None, stars, [line.part(*token.span("bracket"))], extent))
        elif entries and not token["empty"]:
            last = entries.pop()
            brackets = [line.part(*token.span("bracket"))] if token["bracket"] else []
            entries.append(
                Entry(last.number, last.stars or stars, last.brackets + brackets, last.extent.joined(extent))
            )
    return entries


def _ends_name(text: str, token: re.Match[str], *, alone: bool) -> bool:
    """Whether a whole number is a level at the end of a name, as in ``cyl = 6``."""
    before = text[: token.start()]
    whole = token["number"].isdigit() and not token["stars"] and not alone
    is_value = role_of(before) in LABELS and role_of(before + token[0]) not in LABELS  # but for "R 2"
    return whole and not (before.strip() and before.endswith("  ")) and not is_value
