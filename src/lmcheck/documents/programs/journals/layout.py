"""Find a table with a model in each column, as journals print it, and put each number in its column."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lmcheck.documents.layout.headings import role_of
from lmcheck.documents.layout.lines import Extent, Line, nearest
from lmcheck.documents.programs.journals.rows import Entry, ParsedRow, parse_row

_MAY_START = re.compile(r"\d\.?\**\s*[(\[±]|\d ?\*")
_NOTE = re.compile(
    r"\s*Notes?\b|.*(?:\*[\s:']*(?:p\b|sig|ind|den|[<\d.](?!\d*\)))"
    r"|parenthes|bracket|standard.errors|Signif|outside the confidence"
    r"|(?:beta|exponentiated|standardi[sz]ed) coefficients|marginal effects)",
    re.I,
)
_LEGEND = re.compile(r"\* ?[pP] ?[<¡]")
_TITLE = re.compile(r"\s*(?:[\d.]+ +)?(?:Table|TABLE|Tabla|Tableau|Tabelle|Figure) [A-Z]?\.?[\dIVX]+")
_NUMBERED = re.compile(r"(?:\s*(?:\(\d{1,2}\)|Model \d{1,2}))+\s*")
_ABOUT_MODELS = re.compile(
    r"^\s*(?:Dependent variable:|Source:|All (?:models|columns|regressions|specifications))"
)
_BROKEN_NUMBER = re.compile(r"\s-?\d\. \d{2,}\b(?!\.)")  # by a space after its point
_MOST_NOTES = 24  # lines
_MOST_HEADERS = 15  # lines
_MOST_WORDS = 10  # in a row's name


class JournalRow(NamedTuple):
    label: str
    line: Line
    entries: dict[int, Entry]  # by column, with the brackets of the lines below
    words: dict[int, str]  # by column, in a row without numbers


class Journal(NamedTuple):
    width: int
    headers: Sequence[JournalRow]  # a word that spans columns is in each
    rows: Sequence[JournalRow]
    notes: Sequence[Line]
    damaged: Sequence[Line]  # whose numbers could not be put in columns
    title: str


def read_journal(lines: Sequence[Line], at: int, within: range) -> tuple[Journal, int, int] | None:
    """The table whose first coefficient is at this line; the line where it starts, and the line after it."""
    if not _starts_table(lines, at):
        return None
    parsed, end = _body(lines, range(at, within.stop))
    numbered = [row for row in parsed if row.numbered]
    if len(numbered) < 2 and not (numbered and len(parsed) > 1 and any(e.stars for e in numbered[0].entries)):
        return None
    columns, aligned = _columns(numbered)
    rows, damaged = _placed(parsed, columns, aligned)
    headers, start = _headers(lines, at, within.start, columns)
    notes, end = _notes(lines, range(end, within.stop))
    title = _title(lines, range(max(within.start, start - 6), at), start)
    return Journal(len(columns), headers, rows, notes, damaged, title), start, end


def _title(lines: Sequence[Line], above: range, start: int) -> str:
    """A numbered title near the table, or a grid's caption."""
    texts = (" ".join(lines[at].text.split()) for at in reversed(above) if _TITLE.match(lines[at].text))
    is_captioned = (
        start > 1 and lines[start].in_grid and lines[start - 1].blank and lines[start - 2].passage is None
    )
    return next(texts, lines[start - 2].text.strip() if is_captioned and not lines[start - 2].in_grid else "")


def _starts_table(lines: Sequence[Line], at: int) -> bool:
    below = lines[at + 1].text.lstrip() if at + 1 < len(lines) else ""
    above = next((line.text for line in reversed(lines[max(at - 3, 0) : at]) if not line.ruled), "")
    numbered = _NUMBERED.fullmatch(above[:400])
    if not (numbered or _MAY_START.search(lines[at].text) or below.startswith(("(", "[", "t = ", "p = "))):
        return False
    row = parse_row(lines[at])
    is_sentence = len(row.label.split()) > _MOST_WORDS and not row.line.in_grid
    if not row.label or not row.numbered or is_sentence or row.label.endswith("="):
        return False
    if not re.search(r"\d[.,·]\d|\.\d|\d\*", row.line.text + (below if below.startswith(("(", "[")) else "")):
        return False  # such as the numbers of the columns
    if numbered or any(entry.stars or entry.brackets for entry in row.entries):
        return True
    under = parse_row(lines[at + 1]) if below else row
    return bool(under.entries) and not under.numbered


def _body(lines: Sequence[Line], within: range) -> tuple[list[ParsedRow], int]:
    rows: list[ParsedRow] = []
    pending: list[ParsedRow] = []  # rows of words
    start = end = within.start
    blanks, footing = 0, False
    for k in within:
        line = lines[k]
        if line.ruled:
            blanks += line.blank
            if blanks > 1 + bool(pending) or (blanks and footing):  # a row may be empty in every column
                break
            continue
        if _LEGEND.search(line.text) or _TITLE.match(line.text):
            break
        row = parse_row(line)
        is_long = len((row.label if row.entries else line.phrases()[0][0]).split()) > _MOST_WORDS
        if (
            (is_long and not (line.in_grid and row.entries))
            or line.in_grid != lines[start].in_grid
            or (_NOTE.match(row.label[:400]) and not _is_errors_row(row))
        ):
            break
        if row.entries:
            if row.numbered and footing and not row.of_model and any(e.stars for e in row.entries):
                if not _starts_panel(lines, k):
                    break
                footing = False
            if not row.numbered and (len(pending) > 2 or _NUMBERED.fullmatch(line.text[:400])):
                break
            if not row.numbered and rows:  # a name that ran on between an estimate and its bracket
                row, pending = (
                    row._replace(label=" ".join([*(each.label for each in pending), row.label])),
                    [],
                )
            footing |= row.of_model and role_of(row.label) in ("n", "r_squared")
        elif len(pending) > 20 or (blanks and len(line.phrases()) < 2 and len(row.label.split()) > 3):
            break
        pending.append(row)
        blanks = 0
        if row.entries or len(line.phrases()) > 1:
            rows += pending
            pending, end = [], k + 1
    return rows, end


def _starts_panel(lines: Sequence[Line], at: int) -> bool:
    """Whether this row of a grid has estimates, with their brackets beside or below them."""
    rows = [parse_row(line) for line in lines[at : at + 2] if line.in_grid]
    return lines[at].in_grid and any(entry.brackets for row in rows for entry in row.entries)


def _is_errors_row(row: ParsedRow) -> bool:
    """Whether it gives each model's kind of standard errors, where a note gives the whole table's."""
    return row.label.lower().startswith("standard") and len(row.line.phrases()) > 1


def _columns(rows: Sequence[ParsedRow]) -> tuple[list[Extent], bool]:
    """Where numbers stand under one another, and whether the spacing can be trusted to show it."""
    columns: list[Extent] = []
    for extent in sorted(entry.extent for row in rows for entry in row.entries):
        if columns and columns[-1].gap(extent) < 0:
            extent = columns.pop().joined(extent)
        columns.append(extent)
    fullest = max(rows, key=lambda row: len(row.entries))
    spaced = any(row.line.in_grid or "  " in row.line.text.strip() for row in rows)
    if spaced and len(columns) >= len(fullest.entries) and (len(fullest.entries) > 1 or fullest.line.in_grid):
        return columns, True
    return [entry.extent for entry in fullest.entries], spaced and len(fullest.entries) > 1


def _placed(
    parsed: Sequence[ParsedRow], columns: Sequence[Extent], aligned: bool
) -> tuple[list[JournalRow], list[Line]]:
    rows: list[JournalRow] = []
    damaged = []
    for label, line, entries in parsed:
        if not entries:
            label, words = _words(line, columns)
            rows.append(JournalRow(label, line, {}, words))
            continue
        if label and line.in_grid and rows and any(each.brackets for each in rows[-1].entries.values()):
            # Brackets with a name of their own, such as a mean's, are no part of the row above.
            entries = [
                each if each.number else Entry(each.brackets[0], None, [], each.extent) for each in entries
            ]
        above = {} if entries[0].number or not rows else rows[-1].entries
        if (
            entries[0].number
            and not label
            and rows
            and rows[-1].entries
            and not any(e.stars for e in entries)
        ):
            # A second line of bare numbers is taken as if they were in brackets.
            entries = [
                Entry(None, None, [each.number, *each.brackets], each.extent)
                for each in entries
                if each.number
            ]
            above = rows[-1].entries
        places: Sequence[int] = list(above) if above else range(len(columns))
        if len(entries) != len(places) or (line.in_grid and aligned and above):
            places = [nearest(entry.extent, columns) for entry in entries] if aligned else []
        is_cut = (
            re.search(r"\s\s-?\d*\.\d+\S*\s", line.text[: int(entries[0].extent.left)]) and not line.in_grid
        )
        is_mixed = len({entry.number is None for entry in entries}) > 1 or (
            line.in_grid and any(_reaches_next_column(entry, columns) for entry in entries)
        )
        if (
            is_cut
            or _BROKEN_NUMBER.search(line.text)
            or is_mixed
            or len(set(places)) < len(entries)
            or not (entries[0].number or set(places) <= set(above))
        ):
            damaged.append(line)
        elif entries[0].number:
            rows.append(JournalRow(label, line, dict(zip(places, entries, strict=True)), {}))
        else:
            for place, entry in zip(places, entries, strict=True):
                top = above[place]
                above[place] = top._replace(
                    stars=top.stars or entry.stars, brackets=top.brackets + entry.brackets
                )
            rows[-1] = rows[-1]._replace(label=f"{rows[-1].label} {label}".strip())  # a name that ran on
    return rows, damaged


def _reaches_next_column(entry: Entry, columns: Sequence[Extent]) -> bool:
    """Whether its bracket is in a cell of its own, where other rows have another model's numbers."""
    is_apart = entry.number and entry.brackets and entry.brackets[0].whole is not entry.number.whole
    return bool(is_apart) and any(column.left == entry.extent.right for column in columns)


def _words(line: Line, columns: Sequence[Extent]) -> tuple[str, dict[int, str]]:
    """A row's name, and the words in each column."""
    phrases = line.phrases()
    named = line.extent(*phrases[0].span()).left < columns[0].left and not line.text[:4].isspace()
    named = bool(line.cells[0]) if line.in_grid else named
    start = 0
    if named:
        colon = None if line.in_grid else re.match(r"[^:]{1,40}: ", line.text[: phrases[0].end()])
        start = colon.end() if colon else phrases[0].end()
    pieces = line.phrases(start)
    if not line.in_grid and any(sum(c.gap(line.extent(*p.span())) < 0 for c in columns) > 1 for p in pieces):
        # One space parts them, so each column is taken to have as many words as the others.
        each, odd = divmod(len(line.text[start:].split()), len(columns))
        pieces = list(re.compile(rf"\S+(?: +\S+){{{0 if odd else each - 1}}}").finditer(line.text, start))
    words: dict[int, str] = {}
    for piece in pieces:
        place = nearest(line.extent(*piece.span()), columns)
        words[place] = f"{words.get(place, '')} {piece[0]}".strip()
    return line.text[:start].strip(), words


def _headers(
    lines: Sequence[Line], at: int, earliest: int, columns: Sequence[Extent]
) -> tuple[list[JournalRow], int]:
    headers: list[JournalRow] = []
    start, blanks = at, 0
    for k in reversed(range(max(at - _MOST_HEADERS, earliest), at)):
        line = lines[k]
        blanks += line.blank
        if line.blank and (headers or blanks > 1):
            break
        if line.ruled:
            continue
        label, words = _words(line, columns)
        is_other = line.in_grid != lines[at].in_grid or line.is_prose or _TITLE.match(line.text)
        if is_other or (not line.in_grid and len(label.split()) > 5) or re.search(r"\d\.\d+\*", line.text):
            break
        if not (words or line.in_grid) and (headers or k < at - 3):
            break
        headers.insert(0, JournalRow(label, line, {}, _spanned(line, label, words, columns)))
        start = k
    return headers, start


def _spanned(line: Line, label: str, words: dict[int, str], columns: Sequence[Extent]) -> dict[int, str]:
    """A heading with empty cells after it, or centred over several columns, is for them all."""
    if line.in_grid or not words:
        return {
            k: words[max(before)] for k in range(len(columns)) if (before := [j for j in words if j <= k])
        }
    phrases = line.phrases(line.text.index(label) + len(label))
    if len(words) == len(columns) and (len(phrases) > 1 or len(columns) == 1 or ":" not in line.text):
        return words
    spanned: dict[int, str] = {}
    for count, phrase in enumerate(phrases[: len(columns)], start=1):
        first, middle = len(spanned), line.extent(*phrase.span()).middle
        lasts = range(first, max(len(columns) - len(phrases) + count, first + 1))
        last = min(lasts, key=lambda k: abs((columns[first].middle + columns[k].middle) / 2 - middle))
        spanned |= dict.fromkeys(
            range(first, lasts[-1] + 1 if count == len(phrases) else last + 1), phrase[0]
        )
    return spanned


def _notes(lines: Sequence[Line], within: range) -> tuple[list[Line], int]:
    notes: list[Line] = []
    end = within.start
    for k in within[:_MOST_NOTES]:
        line = lines[k]
        if line.ruled:
            continue
        is_open = (
            notes and k == end and not _TITLE.match(line.text) and not _MAY_START.search(line.text[-30:])
        )
        runs_on = is_open and (
            "Note" in notes[0].text[:80] or notes[-1].text.rstrip()[-1] not in ".0123456789"
        )
        if not (
            runs_on
            or _NOTE.match(line.text[:2000])
            or (not notes and _ABOUT_MODELS.search(line.text[:2000]) and k < within.start + 4)
        ):
            break
        notes.append(line)
        end = k + 1
    return notes, end
