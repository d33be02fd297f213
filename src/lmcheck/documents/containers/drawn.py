"""Tables drawn with characters: Markdown's pipe and grid tables, and the boxes that programs print."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from lmcheck.documents.blocks import Block, Passage
from lmcheck.documents.containers.building import excerpt, grid
from lmcheck.documents.containers.inline import inline_text

_BOXES = {
    **dict.fromkeys(range(0x2500, 0x2580), "+"),
    **dict.fromkeys(map(ord, "│┃║"), "|"),
    **dict.fromkeys(map(ord, "─━═"), "-"),
}
_BOX = re.compile(r"[\u2500-\u257f]")
_DRAWN = re.compile(r"[ \t>#]{0,80}([|+].*)")
_RULE = re.compile(r"[-=:+| ]*")
_BAR = re.compile(r"(?<!\\)\|")
_BARS_IN_HEADING = re.compile(r"(?<=[>(] )\|[tTz]\||(?<=[>(])\|[tTz]\|")  # as in Pr(>|t|)
_DELIMITER = re.compile(r" {0,3}:?-{2,}:? *(?:\| *:?-{2,}:? *)+\|?")
_BORDER = re.compile(r"(?<=\+)[-=:]+(?=\+)")

_Row = list[tuple[str, int]]


def find_drawn(source: Passage) -> list[Block]:
    """Boxes are redrawn in ASCII, in what stays a passage too."""
    if _BOX.search(source.text):
        source = replace(source, text=source.text.translate(_BOXES))
    if "|" not in source.text:
        return [source]
    lines, numbers = source.text.split("\n"), source.numbers
    drawn = _drawn_lines(lines)
    blocks: list[Block] = []
    at = 0
    for is_drawn, run in groupby(range(len(lines)), lambda k: bool(drawn[k])):
        start, *others = run
        end = start + len(others) + 1
        if is_drawn and (table := _table(drawn[start:end], numbers[start:end])):
            blocks += excerpt(source, at, start) + table
            at = end
    return blocks + excerpt(source, at) if blocks else [source]


def _drawn_lines(lines: Sequence[str]) -> list[str]:
    """Each line of a table from its left edge, and "" for any other line."""
    drawn, edgeless = [], False
    for line, following in pairwise([*lines, ""]):
        edgeless = "|" in line and (edgeless or bool(_DELIMITER.fullmatch(following)))
        found = _DRAWN.match(line)
        if edgeless:
            drawn.append(f"|{line.rstrip()}")
        elif found and (found[1][0] == "|" or _RULE.fullmatch(found[1].rstrip())):
            drawn.append(found[1].rstrip())
        else:
            drawn.append("")
    return drawn


def _table(lines: Sequence[str], numbers: Sequence[int]) -> list[Block]:
    """Nothing, unless it has two rows and two columns. Stata starts some lines of a heading with a bar."""
    boxed = lines[0][0] == "+" and len(set(map(len, lines))) == 1
    rows = list(_boxed_rows(lines, numbers) if boxed else _piped_rows(lines, numbers))
    if sum(len(row) > 1 for row in rows) < 2:
        return []
    return grid([(inline_text(text), line) for text, line in row] for row in rows)


def _piped_rows(lines: Sequence[str], numbers: Sequence[int]) -> Iterator[_Row]:
    for line, number in zip(lines, numbers, strict=True):
        if not _RULE.fullmatch(line):
            line = _BARS_IN_HEADING.sub(lambda found: found[0].replace("|", r"\|"), line)
            cells = _BAR.split(line)[1:]
            yield [(cell, number) for cell in (cells if cells[-1] else cells[:-1])]


def _boxed_rows(lines: Sequence[str], numbers: Sequence[int]) -> Iterator[_Row]:
    """Columns part wherever a rule has a corner, so a cell that lacks a bar there spans them."""
    corners = {
        edge for line in lines for rule in _BORDER.finditer(line) for edge in (rule.start() - 1, rule.end())
    }
    edges = sorted(corners)
    note: _Row = []
    for line, number in zip(lines, numbers, strict=True):
        row: _Row = []
        bars = [k for k, edge in enumerate(edges) if line[edge] in "|+"]
        for left, right in pairwise(bars):
            text = line[edges[left] + 1 : edges[right]]
            is_rule = line[edges[left]] == "+" and _RULE.fullmatch(text)
            row += [("", number)] * (left - len(row)) + [("" if is_rule else text, number)]
        if len(row) == 1 and row[0][0].strip():  # a note that runs across the table may run on below
            note = [(note[0][0] + " " + row[0][0], note[0][1])] if note else row
            continue
        yield from (note, row)
        note = []
    yield note
