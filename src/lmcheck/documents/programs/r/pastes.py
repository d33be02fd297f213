"""Give R's summary its lines again. A paste may have lost them, and R itself wraps a wide table in blocks."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from lmcheck.core.r_constants import QUARTILES
from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.outputs.numbers import Written


def _spaced(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace(" ?", r"\s*").replace(" ", r"\s+"))


_HEADING = r"Estimate|Std\. Error|[tz] value|Pr\(>\|[tz]\|\)"
_HEADINGS = _spaced(rf"(?<!\S)(?:(?:{_HEADING})(?: |$)){{1,4}}")
_TITLE = _spaced(r"No Coefficients|Coefficients:(?: \(\d{1,9} not defined because of singularities\))?")
_RESIDUALS = _spaced(r"(?:Weighted )?Residuals:")
_AFTER_TABLE = _spaced(
    r"(?<!\S)-(?:--(?!\S)|-?(?= Signif))|Signif\. codes|Standard errors:|Fixed effects:|Residual "
    r"standard error|Call:"
)
_SENTENCE = _spaced(
    r" ?(?:-(?:--?)?(?!\S)|Signif\. codes:(?: \S+){9,12}? 1(?:e\+00)?(?!\S)"
    r"|Fixed effects:(?: \S+ \(\d+ levels?\),?){1,20}|\(\d+ observations? deleted for [^()]{1,40}\)"
    r"|Within R-squared: ?\S+|Standard errors:(?: \S+){1,20}?(?= Residual standard)"
    r"|Residual standard error: ?\S+ on \S+ degrees of freedom(?: \([^\d()]{0,40}\d[^()]{1,100}\))?"
    r"|Multiple R-[sS]quared: ?\S+? ?, ?Adjusted R-squared: ?\S+"
    r"|(?:Wald )?F-statistic: ?\S+ on \S+ and \S+ DF, ?p-value: ?(?:< ?)?[^\s`\"<]+)"
)
# A name may hold "< 5" too, so any bound but R's usual one must follow a t.
_WORD = _spaced(
    r"< ?(?:[\d.]{1,24}e-16|0\.0{15}2\d*)(?!\S)|(?<=\d\d\s)< (?:0\.0+[15]|[\d.]{1,24}e-\d\d)(?!\S)"
    r"|\S{1,400}\d(?=\*{1,3}(?!\S))|\S+"
)
_FIRST_NAME = re.compile(r" *\n *\S.*\n *(\S+)")
_GAP = re.compile(r"\n *\n\s*")
_ROW = re.compile(r"(?:\s-?\d*\.\d+(?:e[-+]\d+)?\s*){3}")
_CODE = re.compile(r"\*+|\.")
_NAME_START = re.compile(r"[^\W\d]|[`(]|\.\D")
_MOST_WORDS = 400  # in a name


class _UnreadableError(Exception):
    """The lines are then left as they are, for the reader of any table."""


def with_lines_restored(lines: list[Line]) -> list[Line]:
    """The lines of one passage, with each of R's summaries laid out afresh."""
    text = "\n".join(line.text.ljust(len(line.cells[0])) for line in lines)
    titles = list(_TITLE.finditer(text)) if "Coefficients" in text else []
    if not titles:
        return lines
    whole = Line([line.cells[0] for line in lines], text)
    pointed = Cell(re.sub(r"(?<=\d),(?=\d)", ".", text))  # its slices know their places in the text
    starts = [0, *accumulate(len(line.cells[0]) + 1 for line in lines)]
    restored: list[Line] = []
    done = floor = 0
    for title, limit in zip(titles, [*(each.start() for each in titles[1:]), len(text)], strict=True):
        try:
            start, summary, end = _summary(whole, pointed, floor, title, limit)
        except _UnreadableError:
            floor = title.end()
            continue
        restored += [*_kept(lines, starts, done, start), *summary]
        done = floor = end
    return [*restored, *_kept(lines, starts, done, len(text))] if restored else lines


def _kept(lines: Sequence[Line], starts: Sequence[int], start: int, end: int) -> Iterator[Line]:
    """The lines, or the ends of lines, between two places in the text."""
    for k in range(bisect_right(starts, start) - 1, bisect_right(starts, end)):
        left, right = max(start - starts[k], 0), end - starts[k]
        if not left and right >= len(lines[k].text):
            yield lines[k]
        elif lines[k].text[left:right].strip():
            yield lines[k].cut(left, min(right, len(lines[k].text)))


def _summary(
    whole: Line, text: Cell, floor: int, title: re.Match[str], limit: int
) -> tuple[int, list[Line], int]:
    """Where it starts, its lines, and where it ends."""
    end = _end_of_table(text, title.end(), limit)
    table = [] if title[0].startswith("No") else _table(whole, text, title.end(), end)
    lines = [_line(whole, title.start(), title.end()), *table]
    while sentence := _SENTENCE.match(text, end, limit):
        lines.append(_line(whole, *sentence.span()))
        end = sentence.end()
    call = text.rfind("Call:", floor, title.start())
    residuals = [*_RESIDUALS.finditer(text, max(call, floor), title.start())][-1:]
    if not residuals or title.start() - residuals[0].end() > 100_000:
        return title.start(), lines, end
    head = [_line(whole, call, residuals[0].start())] if call >= 0 else []
    head += _residuals(whole, text, residuals[0], title.start())
    return call if call >= 0 else residuals[0].start(), head + lines, end


def _end_of_table(text: str, start: int, limit: int) -> int:
    """At R's next words, or at an empty line that does not head a block of stars."""
    after = _AFTER_TABLE.search(text, start, limit)
    end = after.start() if after else limit
    first = _FIRST_NAME.match(text, start, end)
    gaps = (
        gap for gap in _GAP.finditer(text, start, end) if first and not text.startswith(first[1], gap.end())
    )
    gap = next((gap.start() for gap in gaps), end)
    if _ROW.search(text, gap, min(end, gap + 2000)) and after:
        raise _UnreadableError  # it goes on over a page
    return gap


def _cells(whole: Line, words: Sequence[Cell]) -> list[Cell]:
    return [whole.part(word.start, word.start + len(word)) for word in words]


def _words(text: Cell, start: int, end: int) -> list[Cell]:
    return [text.part(*word.span()) for word in _WORD.finditer(text, start, end)]


def _line(whole: Line, start: int, end: int) -> Line:
    return Line([whole.part(*word.span()) for word in re.compile(r"\S+").finditer(whole.text, start, end)])


def _read(word: str) -> Written | None:
    return Written.read(" ".join(word.split()))


def _residuals(whole: Line, text: Cell, title: re.Match[str], end: int) -> list[Line]:
    words, heading = _words(text, title.end(), end), _line(whole, *title.span())
    values = [word for word in words if word not in QUARTILES]
    if len(words) - len(values) == len(values) == len(QUARTILES) and all(map(_read, values)):
        names = [word for word in words if word in QUARTILES]
        return [heading, Line(_cells(whole, names), in_grid=True), Line(_cells(whole, values), in_grid=True)]
    if words[:1] == ["ALL"]:
        return [heading, _line(whole, title.end(), end)]
    if len(values) < len(words) - 2 or not (listed := _listed_residuals(words)):
        raise _UnreadableError
    return [Line([*heading.cells, *_cells(whole, listed)])]


def _listed_residuals(words: Sequence[Cell]) -> list[Cell]:
    """Lines of row names, which may be numbers or hold spaces, alternate with lines of residuals."""
    if not words or not (last := _read(words[-1])):
        return []
    if last.place < 0 or "e" in words[-1]:  # all have one format, which no row's name has
        return [word for word in words if _read(word) and _shape(word) == _shape(words[-1])]
    # Whole numbers: as many as there are names, in lines of one length.
    size = min(len(words) // 2, 80 // (max(map(len, words)) + 1))
    blocks = [words[start : start + 2 * size] for start in range(0, len(words), 2 * size or 1)]
    values = [word for block in blocks for word in block[len(block) // 2 :]]
    if len(words) % 2 == 0 and all(map(_read, values)):
        return values
    tail = next(count for count, word in enumerate([*reversed(words), ""]) if not _read(word))
    return list(words[len(words) - tail :])


def _shape(numeral: str) -> tuple[int, bool]:
    mantissa, scientific, _ = numeral.partition("e")
    return len(mantissa.partition(".")[2]), bool(scientific)


def _table(whole: Line, text: Cell, start: int, end: int) -> list[Line]:
    """Each block of a wrapped table repeats the names."""
    blocks = list(_HEADINGS.finditer(text, start, end))
    headings = [list(_spaced(_HEADING).finditer(text, *block.span())) for block in blocks]
    initials = "".join(heading[0][0] for block in headings for heading in block)
    if initials not in ("EStP", "ESzP") or text[start : blocks[0].start()].strip():
        raise _UnreadableError
    edges = pairwise([*(edge for block in blocks for edge in block.span()), end])
    words = [_words(text, *edge) for edge in edges][1::2]
    widths = [len(block) for block in headings]
    widest = widths.index(max(widths))
    names = list(_names(words[widest], widths[widest], last=widest == len(blocks) - 1))
    rows: list[list[Cell]] = [[] for _ in names]
    for block, width in zip(words, widths, strict=True):
        _read_block(block, names, width, rows)
    # Where the lines are whole, a name that runs over two is a remark and the next line's name.
    lined = "\n" in text[headings[0][-1].end() : blocks[0].end()]
    if not names or (lined and any("\n" in text[name[0].start : name[-1].start] for name in names)):
        raise _UnreadableError
    top = [whole.part(*heading.span()) for block in headings for heading in block]
    return [
        Line([Cell("", top[0].line), *top], in_grid=True),
        *(
            Line([_name(whole, name), *_cells(whole, row)], in_grid=True)
            for name, row in zip(names, rows, strict=True)
        ),
    ]


def _name(whole: Line, words: Sequence[Cell]) -> Cell:
    """R doubles a backslash in a name, and spells out a tab or a line end."""
    cells = _cells(whole, words)
    name = re.sub(r"\\([\\tnr])", lambda found: "\\" if found[1] == "\\" else " ", " ".join(cells))
    return Cell(name, cells[0].line)


def _names(words: Sequence[Cell], width: int, *, last: bool) -> Iterator[Sequence[Cell]]:
    """A name ends where ``width`` numbers follow, and then any stars and the start of another name."""
    numeric = [_read(word) is not None for word in words]
    decimals = any(number and "." in word for word, number in zip(words, numeric, strict=True))
    first: Sequence[Cell] = ()
    start = end = 0
    while start < len(words):
        end += 1
        after = end + width
        if after > len(words) or end - start > _MOST_WORDS or words[start].startswith("..."):
            if last and first and words[start : start + len(first)] == first:
                return  # the stars, in a block of their own
            raise _UnreadableError
        if not all(numeric[end:after]):
            continue
        after += last and after < len(words) and bool(_CODE.fullmatch(words[after]))
        if after < len(words) and (numeric[after] or not _NAME_START.match(words[after])):
            continue
        if width < 3 and decimals and all(word.isdigit() for word in words[end : end + width]):
            continue  # as in the level "18 to 25"
        if any("." in words[k] and numeric[k] and numeric[k + 1] for k in range(start, end - 1)):
            raise _UnreadableError
        first = first or words[start:end]
        yield words[start:end]
        start = end = after


def _read_block(
    words: Sequence[Cell], names: Sequence[Sequence[Cell]], width: int, rows: list[list[Cell]]
) -> None:
    """Add a block's numbers and stars to each row."""
    position = 0
    for count in (width, 0):
        for name, row in zip(names, rows, strict=True):
            start = position + len(name)
            numbers = [word for word in words[start : start + count] if _read(word)]
            if words[position:start] != name or len(numbers) < count:
                raise _UnreadableError
            row += numbers
            position = start + count
            if position < len(words) and _CODE.fullmatch(words[position]):
                row.append(words[position])
                position += 1
        if position == len(words):
            return
    raise _UnreadableError
