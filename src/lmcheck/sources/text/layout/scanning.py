"""The reader of layouts: a document's lines as tables, labelled numbers, commands and other text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lmcheck.documents.blocks import Block, Grid
from lmcheck.sources.text.headings import is_intercept, role_of
from lmcheck.sources.text.layout.exports import as_printed, single_spaced, with_rows_parted, without_commas
from lmcheck.sources.text.layout.facts import Facts, read_facts
from lmcheck.sources.text.layout.journals import Journal, read_journal
from lmcheck.sources.text.layout.lines import BLANK, Line, lines_of_grid, lines_of_passage
from lmcheck.sources.text.layout.r_paste import with_lines_restored
from lmcheck.sources.text.layout.tabulations import (
    Tabulation,
    read_named_vector,
    read_params,
    read_tabulation,
)
from lmcheck.sources.text.layout.tokens import MAX_LINE, tail_of

_STATA = re.compile(r"\s*\.(?: +[a-z*].*| *)")
# As in a do-file, where it tells more than its output does.
STATA_UNPROMPTED = re.compile(r"\s*reg(?:ress)? [^,\[]{1,500}(?: if \w+ ?[=<>!~]|\[\w+ ?=)")
_CODE = re.compile(
    r"\s*(?:Call:|(?i:model) +\w+ *=.*;|>>> |In \[\d+\]|[\w.$]{1,80} *<- *\S|\S{1,80}: lm\("
    # A function's call, but not a centred heading, a title with its footnote, or the left of a formula.
    r"|(?<! {8})(?!ANOVA|Coefficients)(?:[\w.]{1,80} *= *)?[A-Za-z][\w.:$]{1,80}\((?![^()]*\) ~ )"
    r".*(?:[),+]|\)\$[\w.]+)\s*$)"
)
# A table that has lost its line ends.
RUN_ON = re.compile(r"(?:Std\.? ?Err|Standard Error|std err).{1,400}?(?:\s+-?\d*[.,]\d+){3}")
_LONE_DECIMAL = re.compile(r"\s*[-<(]?\d*[.,]\d+\S{0,5}\s*")
# How R's str() and glimpse() show a frame and its columns.
_STRUCTURE = re.compile(r"\s*(?:'data\.frame':\s+\d+ obs\.|\$ [^:<]{1,80}(?:: \w+ |<\w{3,4}> ))")
_MOST_LINES = 200  # of a command


class Command(NamedTuple):
    """What was typed, or R's Call."""

    text: str
    line: Line


class Stray(NamedTuple):
    """Rows of numbers under no headings that are known."""

    lines: list[Line]
    above: str  # which may hold their headings


Item = Tabulation | Journal | Facts | Command | Stray | Line


def read_layout(blocks: Iterable[Block]) -> list[Item]:
    lines = list(_lines(blocks))
    items: list[tuple[int, Item]] = []
    at = settled = 0  # the lines before ``settled`` are in a table, and so are no headings of the next
    while at < len(lines):
        line, end = lines[at], at + 1
        item: Item = line
        if (line.ruled and not line.blank) or _STRUCTURE.match(line.text):
            at = end
            continue
        if line.blank:
            pass
        elif (
            found := read_tabulation(lines, at, settled)
            or read_named_vector(lines, at)
            or read_params(lines, at)
            or _command(lines, at)
        ):
            item, end = found
            settled = end
        elif journal := read_journal(lines, at, settled):
            item, at, end = journal
            settled = end
            while items and items[-1][0] >= at:
                items.pop()
        elif facts := read_facts(line):
            item = (
                facts if facts.known or any(fact.role for fact in facts.facts) or not _is_row(line) else line
            )
        if item is line and (_is_row(line) or RUN_ON.search(line.text[:MAX_LINE])):
            item = _stray(items, line)
        elif item is line and _is_among_scattered_cells(lines, at):
            item = Stray([line], line.text)
        items.append((at, item))
        at = end
    return [item for _, item in items]


def _lines(blocks: Iterable[Block]) -> Iterator[Line]:
    for block in blocks:
        if isinstance(block, Grid):
            yield from (BLANK, BLANK, *as_printed(lines_of_grid(block)), BLANK, BLANK)
        else:
            restored = with_lines_restored(lines_of_passage(block.lines))
            yield from as_printed(with_rows_parted(single_spaced(without_commas(restored))))


def _command(lines: Sequence[Line], at: int) -> tuple[Command, int] | None:
    """A command, with the lines onto which it runs."""
    first = lines[at]
    text, end = first.text.strip(), at + 1
    if first.tabbed and (len(first.cells) > 1 or len(first.phrases()) > 1):
        return None
    if _STATA.fullmatch(first.text) or STATA_UNPROMPTED.match(first.text):
        while end < len(lines) and (
            lines[end].margin.endswith(">") or lines[end].text.lstrip().startswith("> ")
        ):
            text = re.sub(r"///.*", " ", text) + re.sub(r"^\s*> ", "", lines[end].text)
            end += 1
    elif _CODE.match(first.text[:2000]) and (first.margin.endswith(">") or not _is_row(first) or "~" in text):
        depth = text.count("(") - text.count(")")
        while (
            end < min(len(lines), at + _MOST_LINES)
            and (depth > 0 or text == "Call:")
            and not lines[end].blank
        ):
            more = lines[end].text.strip().removeprefix("+ " if first.margin else "")
            text, depth, end = f"{text} {more}", depth + more.count("(") - more.count(")"), end + 1
        if depth > 0 and not text.startswith("Call:"):
            text, end = first.text.strip(), at + 1
    else:
        return None
    return Command(text, first), end


def _is_row(line: Line) -> bool:
    """Whether it is a short name and some numbers."""
    if not re.search(r"\d[\s*)\].]*$|\d\s+\S*\d\S*\s+\S*\d", line.text[-400:]):
        return False
    tail = tail_of(line, 4 * line.text.startswith("[1] "))  # which is a count of R's
    named = len(line.text[: tail.end].split()) <= 6 or line.tabbed
    return named and len(tail.values) > 1 - line.tabbed and any(value.decimal for value in tail.values)


def _is_among_scattered_cells(lines: Sequence[Line], at: int) -> bool:
    """Whether it heads the p-values or names the intercept, in a table pasted one cell to a line."""
    text = lines[at].text.strip()
    if len(text) > 40 or not (role_of(text) == "p_value" or is_intercept(text)):
        return False
    return sum(bool(_LONE_DECIMAL.fullmatch(line.text)) for line in lines[max(at - 10, 0) : at + 40]) > 2


def _stray(items: list[tuple[int, Item]], line: Line) -> Stray:
    """This row, with any just before it."""
    last = items[-1][1] if items else BLANK
    if isinstance(last, Stray):
        items.pop()
        last.lines.append(line)
        return last
    return Stray([line], "\n".join(item.text[:400] for _, item in items[-3:] if isinstance(item, Line)))
