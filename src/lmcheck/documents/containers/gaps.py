"""What a document hides or cannot give. It is reported only where it could hold results."""

import re
from collections.abc import Iterable, Iterator

from lmcheck.documents.blocks import Block, Gap, Grid, Passage
from lmcheck.documents.containers.signs import has_unknown_sign

_DECIMAL = re.compile(r"\d[.,]\d|(?<![\w.])\.\d")
_RESULTS_TITLE = re.compile(
    r"^\W*Table \w[\w.]*\b.{0,100}(?:[Rr]egression|OLS|[Cc]oefficient|[Ee]stimat|ANOVA)", re.MULTILINE
)
_NO_RESULTS = re.compile("equation|mathtype|chart|graph|paint|pbrush|visio|photo", re.IGNORECASE)


def has_decimals(text: str) -> bool:
    return bool(_DECIMAL.search(text))


def is_title_of_results(text: str) -> bool:
    return bool(_RESULTS_TITLE.search(text))


def hidden(text: str, line: int, what: str = "Text") -> list[Block]:
    if not has_decimals(text):
        return []
    return [Gap(line, f"{what} with numbers in it is hidden. Show it or delete it.")]


def embedded(program: str, line: int) -> list[Block]:
    """``program`` is the object's class, such as Excel.Sheet.12."""
    if _NO_RESULTS.search(program):
        return []
    kind = f" ({program[:40]})" if program else ""
    return [Gap(line, f"An embedded object{kind} cannot be read. Give its own file, or paste it as a table.")]


def pictured_table(line: int) -> Gap:
    return Gap(line, "A table of results seems to be a picture, which cannot be read. Give it as text.")


def with_unknown_signs(blocks: Iterable[Block]) -> Iterator[Block]:
    """A gap before each block in which a sign may have been lost."""
    for block in blocks:
        if isinstance(block, Grid):
            doubtful = [cell for row in block.rows for cell in row if has_unknown_sign(cell)]
        elif isinstance(block, Passage) and block.kind != "code" and has_unknown_sign(block.text):
            doubtful = [line for line in block.lines if has_unknown_sign(line)]
        else:
            doubtful = []
        if doubtful:
            yield Gap(
                doubtful[0].line,
                "A number has a glyph with no character, which may be its sign or its point. "
                "Give the file that this one was made from.",
            )
        yield block
