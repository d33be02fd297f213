"""Plain text, logs and Markdown, with any HTML or LaTeX that stands in them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain

from lmcheck.documents.blocks import Block, Passage
from lmcheck.documents.containers.building import Flow, on_one_level, passage
from lmcheck.documents.containers.code import looks_printed, without_output
from lmcheck.documents.containers.drawn import find_drawn
from lmcheck.documents.containers.html import read_html
from lmcheck.documents.containers.inline import without_tags
from lmcheck.documents.containers.latex import LISTINGS, TABULARS, read_latex
from lmcheck.documents.containers.markdown import fenced, prose_and_listings
from lmcheck.documents.containers.stata import unwrapped
from lmcheck.documents.containers.tabbed import find_tabbed

Reader = Callable[[Passage], list[Block]]

_ENVIRONMENTS = rf"document|(?:sideways)?table\*?|threeparttable|{TABULARS}|{LISTINGS}"
_EDGE = re.compile(
    r"<(?P<closes>/?)(?P<tag>(?i:html|body|table|pre|style|script))(?=[\s>])[^<>]{0,2000}>"
    rf"|\\(?P<side>begin|end)\{{(?P<environment>{_ENVIRONMENTS})\}}"
)
_COMMAND = re.compile(r'(?:[.>+]| *\d+\.) [^<\\]*?(?:["(]|   )')  # and not a quotation in Markdown
_LONGEST_COMMAND = 500
_MARGIN = re.compile(r"^[ \t]{0,80}(?:##|#>) ?", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t]*\n|\Z")
_BREAK = re.compile(r"<br ?/?>(?![ \t]*$)|</p>(?![ \t]*$)", re.IGNORECASE)
_TAGGED = re.compile(r"<[A-Za-z/]|&[#\w]{2,9};")


def read_markdown(source: Passage) -> list[Block]:
    blocks: list[Block] = []
    for block in read_text(source):
        if isinstance(block, Passage) and block.kind == "text" and not block.language:
            blocks += prose_and_listings(block)
        else:
            blocks.append(block)
    return blocks


def read_text(source: Passage) -> list[Block]:
    flow = Flow()
    for piece in fenced(source):
        flow.add(_read_mixed(piece) if piece.kind == "text" else printed_tables([piece]))
    return flow.finish()


def _read_mixed(source: Passage, *, quoted: bool = False) -> list[Block]:
    """``quoted`` is for the text of a listing, in which no further listing is looked into."""
    source = _joined(source)
    text, numbers = source.text, source.numbers
    flow = Flow()
    at = line = 0

    def up_to(end: int) -> Passage:
        nonlocal at, line
        piece, first = text[at:end], line
        at, line = end, line + piece.count("\n")
        return replace(source, text=piece, line=numbers[first], places=numbers[first : line + 1])

    for start, end, read in _islands(text):
        flow.add(_read_plain(up_to(start)))
        inside = read(_without_margins(up_to(end)))
        flow.add(inside if quoted else printed_tables(inside))
    flow.add(_read_plain(up_to(len(text))))
    return flow.finish()


def printed_tables(blocks: Iterable[Block]) -> list[Block]:
    """Also take apart the tables that a listing shows: drawn, tabbed, or in HTML or LaTeX."""
    found: list[Block] = []
    for block in chain.from_iterable(map(_of_its_true_kind, blocks)):
        if not isinstance(block, Passage) or block.kind == "code":
            found.append(block)
        elif re.search(r"</table>|\\end\{(?:tabular|longtable)", block.text):
            found += _read_mixed(block, quoted=True)
        else:
            found += _with_grids(_joined(block))
    return found


def _of_its_true_kind(block: Block) -> list[Block]:
    """Output gets pasted where code or prose belongs."""
    if not isinstance(block, Passage):
        return [block]
    if block.kind == "prose" and looks_printed(block.text):
        return [replace(block, kind="text")]
    return without_output(block) if block.kind == "code" else [block]


def _joined(source: Passage) -> Passage:
    joined = unwrapped(source)
    return replace(source, text=joined.text, line=joined.line, places=joined.places)


def _with_grids(source: Passage) -> list[Block]:
    return [
        block
        for part in find_drawn(source)
        for block in (find_tabbed(part) if isinstance(part, Passage) else [part])
    ]


def _islands(text: str) -> Iterator[tuple[int, int, Reader]]:
    """The outermost stretches of HTML and LaTeX. A table that is never closed ends with its paragraph."""
    opened: dict[str, list[int]] = defaultdict(list)
    spans: dict[int, tuple[int | None, Reader]] = {}
    for edge in _EDGE.finditer(text):
        if _is_typed(text, edge.start()):
            continue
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


def _is_typed(text: str, at: int) -> bool:
    """Whether markup stands in a command of a log, which only writes it to a file."""
    start = text.rfind("\n", max(at - _LONGEST_COMMAND, 0), at) + 1
    return at - start < _LONGEST_COMMAND and bool(_COMMAND.match(text, start, at))


def _without_margins(source: Passage) -> Passage:
    """knitr puts ``##`` before every line of a table's source."""
    if len(_MARGIN.findall(source.text)) < source.text.count("\n"):
        return source
    return Passage(_MARGIN.sub("", source.text), source.line, source.places)


def _read_plain(source: Passage) -> list[Block]:
    flow = Flow(source)
    for block in _with_grids(source):
        if isinstance(block, Passage) and _TAGGED.search(block.text):
            for line, number in zip(block.text.split("\n"), block.numbers, strict=True):
                for piece in _BREAK.split(line):
                    flow.write_line(without_tags(piece), number)
        elif isinstance(block, Passage):
            flow.add(passage(on_one_level(block.text).split("\n"), block.numbers, block))
        else:
            flow.add([block])
    return flow.finish()
