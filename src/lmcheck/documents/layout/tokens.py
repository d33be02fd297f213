"""Tell the numbers in a line from its words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.lines import Extent, Line

# With either decimal mark, and any thousands. A tibble writes 1.70e- 2, and 1.7 e- 2 under it.
NUMBER = (
    r"(?:[<>] ?)?[-+]?(?:\d{1,330}(?:(?:[.,']\d{1,340}){1,6}|\.)?|[.,]\d{1,340})"
    r"(?:(?:[eE][-+]?| {1,4}e[-+]) {0,2}\d{1,3})?%?"
)
# Where a number has a cell to itself, spaces may also follow its sign and part its thousands.
_SIGN_APART = r"(?<!\d )[-+] "  # and not the dash between two limits
IN_CELL = (
    rf"(?:{_SIGN_APART}|[-+])?\d{{1,3}}(?: \d{{3}})+(?:[.,]\d+)?(?!\d)"
    rf"|{_SIGN_APART}(?=[\d.]){NUMBER}|{NUMBER}"
)
UNDEFINED = r"NA|NaN|nan|-?[Ii]nf|#NUM!|#VALUE!|#DIV/0!"
STARS = r"\*{1,4}|[+†‡·]"
MAX_LINE = 10_000  # characters; no row of a table is longer


def _token_pattern(number: str) -> re.Pattern[str]:
    """A number may stand in brackets, and be followed by its stars or by the letter of a footnote."""
    return re.compile(
        rf"(?:[(\[] {{0,9}}|± ?)?(?P<number>{number}|{UNDEFINED})"
        r"(?:[)\]]?(?P<stars>\*+)|\^?\(?[a-d]\)?|[)\]]|[,;])?(?![^\s±])"
        r"|(?P<mark>\*+|\.|B|-{1,3}|to|\((?:omitted|base|empty|dropped|aliased)\)|Biased|Zeroed)(?![^\s])"
        r"|\S+"
    )


_IN_TEXT, _IN_GRID = _token_pattern(NUMBER), _token_pattern(IN_CELL)
_DECIMAL = re.compile(r"[.,·]\d|\d[eE]")


class Token(NamedTuple):
    """A number in a row, or the dot that stands for none."""

    cell: Cell
    extent: Extent
    start: int  # in its line

    @property
    def decimal(self) -> bool:
        return bool(_DECIMAL.search(self.cell))


class Tail(NamedTuple):
    """The numbers at the end of a line."""

    values: list[Token]
    stars: Token | None  # the last
    end: int  # of what comes before them
    omitted: bool  # whether it says that the row was left out of the model


def _token(line: Line, found: re.Match[str], group: str) -> Token:
    return Token(line.part(*found.span(group)), line.extent(*found.span(group)), found.start())


def _words(line: Line, start: int) -> Iterator[re.Match[str]]:
    """A grid's cell is one word, unless it holds nothing but numbers and their marks."""
    if not line.in_grid:
        yield from _IN_TEXT.finditer(line.text, start, MAX_LINE)
        return
    for cell in line.phrases(start):
        words = list(_IN_GRID.finditer(line.text, *cell.span()))
        text = next((word for word in words if not word.lastgroup), None)
        yield from [text] if text else words


def tail_of(line: Line, start: int = 0) -> Tail:
    """Words may follow three numbers or more, as a reader's remark does."""
    values: list[Token] = []
    stars, omitted, end, remark = None, False, len(line.text), False
    for token in reversed(list(_words(line, start))):
        mark = token["mark"]
        if token["number"] or mark == ".":
            values.append(_token(line, token, "number" if token["number"] else "mark"))
            stars = stars or (_token(line, token, "stars") if token["stars"] else None)
        elif mark:
            stars = stars or (_token(line, token, "mark") if mark[0] == "*" else None)
            omitted |= mark[0] == "(" or mark == "Zeroed"
        elif values or omitted:
            break
        else:
            remark = True
        end = token.start() if omitted and not values else end
    if remark and len(values) < 3:
        return Tail([], None, len(line.text), False)
    values.reverse()
    return Tail(values, stars, values[0].start if values else end, omitted)
