"""Stata's table of coefficients: its headings, its rows, and the variables in each row's name."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.steps.stata.shown import Part
from lmcheck.documents.steps.stata.varlists import canonical

CONSTANT = "_cons"
HEADINGS = re.compile(
    r"\s*+(?P<response>\S*?)\s*+\|?\s*+(?P<estimate>Coef\.|Coefficient|Odds [Rr]atio|Haz\. [Rr]atio|IRR|RRR"
    r"|exp\(b\)|Margin|d[yF]/[de]x|e[yF]/[de]x|Contrast|Mean|Proportion|Total|Ratio|Estimate)"
    r"\s+(?:[Ss]td\. ?[Ee]rr\.)(?P<test>\s+(?P<statistic>[tz])\s+P>\|[tz]\|)?"
    r"(?:\s+(?P<beta>Beta)|\s*(?:\S.{0,20}?)?\[(?P<level>[\d.]+)% [Cc]on *f\.? [Ii]nterval\]"
    r"(?P<added>\s+\S.*)?|.{0,30}C\.I\..*)?\s*$"
)
NUMERAL = r"[-+]?(?:\d[\d,]*\.?\d*|[.,]\d+)(?:e[-+]\d+)?"
PLACEHOLDER = re.compile(r"(?:0\s+)?\((?:omitted|dropped|base|empty)\)")
_VALUES = re.compile(rf"(?:\s+(?:{NUMERAL}|\.)(?=\s|$)){{1,6}}\s*$")
_RUN_INTO_NAME = re.compile(r"(?<=\S)\s\s+-?\d*\.\d")
_ELISION = re.compile(
    r"[\s|]*(?:[.…⋮:][\s|]*){2,}|[\s|]*[…⋮:][\s|]*|\W*(?:\w+ ){0,4}(?:omitted|snip\w*|truncated)\W*"
)
_PART = re.compile(
    r"(?:(?P<level>\d*)(?P<marks>(?:bn|[bcio])*)(?P<operators>(?:[LFDS]\d{0,4})*)\.)?(?P<name>.+)"
)
_OPERATORS = re.compile(r"((?:[LFDS]\d{0,4})+|--)\.")
_NAME = re.compile(r"[^\W\d][\w~]*")
_MOST_SKIPPED = 8  # lines between two rows, as at the end of a page


class TableRow(NamedTuple):
    term: str
    parts: tuple[Part, ...]
    cells: Sequence[Cell]  # none for a base level or an omitted column
    line: Line


class Body(NamedTuple):
    rows: Sequence[TableRow]
    elided: bool
    end: int
    closed: bool  # whether it ends with its rule, so that no row is lost below


def part_of(text: str, *, crossed: bool = False) -> Part:
    """Such as ``x``, ``L.x`` or ``2.region``. In a heading, a factor has the empty level."""
    found = _PART.fullmatch(text)
    if not found:
        return Part(text)
    is_factor = bool(found["level"]) or (crossed and "c" not in (found["marks"] or ""))
    return Part(
        found["name"], canonical(found["operators"] or ""), (found["level"] or "") if is_factor else None
    )


def term_of(parts: Sequence[Part]) -> str:
    def written(part: Part) -> str:
        mark = ("c" if len(parts) > 1 else "") if part.level is None else part.level
        return f"{mark}{part.operators}.{part.name}" if mark or part.operators else part.name

    return "#".join(map(written, parts))


def read_body(lines: Sequence[Line], within: range, width: int) -> Body:
    """The rows under the headings, as far as the closing rule. Each should have ``width`` numbers."""
    entries: list[Entry] = []
    elided, end, has_bars = False, within.start, bool(lines[within.start - 1].bar)
    for at in within:
        line = lines[at]
        text = line.text.strip()
        if at - end > _MOST_SKIPPED or (entries and HEADINGS.match(line.text, 0, 300)):
            break
        if _ELISION.fullmatch(text, 0, 100):
            elided, end = True, at + 1
        elif line.blank:
            if any(entry.label == CONSTANT for entry in entries[-1:]):
                break
        elif entries and line.margin == ">" and text.isdecimal():  # the end of a number that was cut
            entries[-1], end = entries[-1]._replace(cells=entries[-1].cells[:-1]), at + 1
        elif line.ruled and "|" not in text:
            end = at + 1
            is_crossed = "+" in text or "┼" in text
            if entries and not is_crossed:
                break
            has_bars |= is_crossed
        elif entry := _entry(line, width, has_bars=has_bars):
            has_bars |= "|" in text
            entries.append(entry)
            end = at + 1
        elif not has_bars or (
            at == end and not lines[at - 1].blank and entries and entries[-1].label == CONSTANT
        ):
            break
    return Body(named_rows(entries), elided, end, lines[end - 1].ruled)


class Entry(NamedTuple):
    """A line of the table. One with neither numbers nor a placeholder is a heading or a gap."""

    label: str
    is_indented: bool  # Stata sets a level one space further from the bar than a name
    cells: Sequence[Cell]
    is_placeholder: bool
    line: Line


def _entry(line: Line, width: int, *, has_bars: bool) -> Entry | None:
    text = line.text[:2000]
    if "|" in text:
        start = text.rindex("|") + 1
        label = text[: start - 1]
    elif found := PLACEHOLDER.search(text) or _VALUES.search(text):
        words = list(re.finditer(r"\S+", text))
        start = found.start() if found.re is PLACEHOLDER else words[max(len(words) - width, 1) - 1].end()
        start = max(start, found.start())
        if number := _RUN_INTO_NAME.search(text, 0, start):  # the row has too many, and cannot be read
            start = number.start()
        label = text[:start].rstrip()
        if (has_bars or len(label.split()) > 2) and len(text[start:].split()) < min(width, 3):
            return None
    elif has_bars or len(text.split()) > 1:
        return None
    else:
        start, label = len(text), text
    is_placeholder = bool(PLACEHOLDER.fullmatch(text[start:].strip()))
    words = [] if is_placeholder else list(re.compile(r"\S+").finditer(text, start))
    cells = [line.part(*word.span()) for word in words]
    return Entry(label.strip(), label.endswith("  "), cells, is_placeholder, line)


def named_rows(entries: Sequence[Entry]) -> list[TableRow]:
    return list(_numbered(_rows(entries)))


def _rows(entries: Sequence[Entry]) -> Iterator[TableRow]:
    """Under a heading come a factor's levels or a variable's lags. A long name takes several lines."""
    heading, begun, is_first = "", "", False
    for entry in entries:
        label, begun = begun + entry.label, ""
        if not (entry.cells or entry.is_placeholder):
            if label.endswith(("#", ".")):
                begun = label
            else:
                heading, is_first = label, True
            continue
        parts = _under(heading, label, is_level=entry.is_indented or (is_first and label != CONSTANT))
        if parts is None:
            heading, parts = "", tuple(map(part_of, label.split("#")))
        is_first = False
        yield TableRow(term_of(parts), parts, entry.cells, entry.line)


def _under(heading: str, label: str, *, is_level: bool) -> tuple[Part, ...] | None:
    """The row's variables, if it belongs under the heading."""
    if not heading:
        return None
    if operators := _OPERATORS.fullmatch(label):
        return (Part(heading, canonical(operators[1])),)
    if not is_level and (_NAME.fullmatch(label) or re.search(r"\w\.[^\W\d]", label)):
        return None
    parts = [part_of(text, crossed=True) for text in re.split(r"[#*]", heading)]
    count = sum(part.level == "" for part in parts)
    levels = [label] if count == 1 else [each.strip() for each in label.split("#" if "#" in label else None)]
    if len(levels) != count:
        return (Part(heading, "", label),)
    return tuple(part._replace(level=levels.pop(0)) if part.level == "" else part for part in parts)


def _numbered(rows: Iterator[TableRow]) -> Iterator[TableRow]:
    """Two names may be cut to the same letters."""
    seen: Counter[str] = Counter()
    for row in rows:
        seen[row.term] += 1
        yield row._replace(term=f"{row.term} ({seen[row.term]})") if seen[row.term] > 1 else row
