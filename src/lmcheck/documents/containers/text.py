"""Plain text, logs and Markdown, with any HTML or LaTeX that stands in them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from lmcheck.documents.blocks import Block, Passage
from lmcheck.documents.containers.building import Flow, on_one_level, passage
from lmcheck.documents.containers.drawn import find_drawn
from lmcheck.documents.containers.html import read_html
from lmcheck.documents.containers.latex import LISTINGS, TABULARS, read_latex
from lmcheck.documents.containers.markdown import without_tags
from lmcheck.documents.containers.stata import unwrapped

Reader = Callable[[Passage], list[Block]]

_ENVIRONMENTS = rf"document|(?:sideways)?table\*?|threeparttable|{TABULARS}|{LISTINGS}"
_EDGE = re.compile(
    r"<(?P<closes>/?)(?P<tag>(?i:html|body|table|pre|style|script))(?=[\s>])[^<>]{0,2000}>"
    rf"|\\(?P<side>begin|end)\{{(?P<environment>{_ENVIRONMENTS})\}}"
)
_FENCE = re.compile(r"^[ \t>]{0,80}(?:`{3,}[^`\n]*|~{3,4}[ \w{}.=]*)$", re.MULTILINE)
_MARGIN = re.compile(r"^[ \t]{0,80}(?:##|#>) ?", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t]*\n|\Z")
_BREAK = re.compile(r"<br ?/?>(?![ \t]*$)|</p>(?![ \t]*$)", re.IGNORECASE)
_TAGGED = re.compile(r"<[A-Za-z/]|&[#\w]{2,9};")


def read_text(source: Passage, *, quoted: bool = False) -> list[Block]:
    """``quoted`` is for the text of a listing, in which no further listing is looked into."""
    source = unwrapped(source)
    text, numbers = _FENCE.sub("", source.text), source.numbers
    flow = Flow()
    at = line = 0

    def up_to(end: int) -> Passage:
        nonlocal at, line
        piece, first = text[at:end], line
        at, line = end, line + piece.count("\n")
        return Passage(piece, numbers[first], numbers[first : line + 1])

    for start, end, read in _islands(text):
        flow.add(_read_plain(up_to(start)))
        inside = read(_without_margins(up_to(end)))
        flow.add(inside if quoted else printed_tables(inside))
    flow.add(_read_plain(up_to(len(text))))
    return flow.finish()


def printed_tables(blocks: Iterable[Block]) -> list[Block]:
    """Also take apart the tables that a listing shows: drawn ones, and the source of HTML or LaTeX."""
    found: list[Block] = []
    for block in blocks:
        if not isinstance(block, Passage):
            found.append(block)
        elif re.search(r"</table>|\\end\{(?:tabular|longtable)", block.text):
            found += read_text(block, quoted=True)
        else:
            found += find_drawn(unwrapped(block))
    return found


def _islands(text: str) -> Iterator[tuple[int, int, Reader]]:
    """The outermost stretches of HTML and LaTeX. A table that is never closed ends with its paragraph."""
    opened: dict[str, list[int]] = defaultdict(list)
    spans: dict[int, tuple[int | None, Reader]] = {}
    for edge in _EDGE.finditer(text):
        name = f"<{edge['tag'].lower()}" if edge["tag"] else edge["environment"]
        read: Reader = read_html if edge["tag"] else read_latex
        if not edge["closes"] and edge["side"] != "end":
            opened[name].append(edge.start())
            if name == "<table" or re.fullmatch(TABULARS, name):
                spans[edge.start()] = (None, read)
        elif opened[name]:
            spans[opened[name].pop()] = (edge.end(), read)
    at = 0
    for start, (end, read) in sorted(spans.items()):
        if start >= at:
            at = end or next(_BLANK_LINE.finditer(text, start)).start()
            yield start, at, read


def _without_margins(source: Passage) -> Passage:
    """knitr puts ``##`` before every line of a table's source."""
    if len(_MARGIN.findall(source.text)) < source.text.count("\n"):
        return source
    return Passage(_MARGIN.sub("", source.text), source.line, source.places)


def _read_plain(source: Passage) -> list[Block]:
    flow = Flow()
    for block in find_drawn(source):
        if isinstance(block, Passage) and _TAGGED.search(block.text):
            for line, number in zip(block.text.split("\n"), block.numbers, strict=True):
                for piece in _BREAK.split(line):
                    flow.write(without_tags(piece), number)
                    flow.end_line()
        elif isinstance(block, Passage):
            flow.add(passage(on_one_level(block.text).split("\n"), block.numbers))
        else:
            flow.add([block])
    return flow.finish()
