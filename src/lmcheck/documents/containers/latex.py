"""LaTeX: tabular and its kin become grids, and listings keep their spacing. No file is followed."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from itertools import accumulate
from pathlib import Path, PurePosixPath

from lmcheck.documents.blocks import Block, Gap, Kind, Passage
from lmcheck.documents.containers.building import PROSE, Flow, grid, spanning
from lmcheck.documents.containers.code import language_among
from lmcheck.documents.containers.latex_text import arguments, to_text, with_macros_expanded
from lmcheck.documents.containers.limits import check_limit

TABULARS = (
    r"tabular[*xy]?|longtable\*?|longtabu|tabu|(?:long|tall)?tblr|(?:super|x)tabular|xltabular|NiceTabular"
)
LISTINGS = r"[Vv]erbatim\*?|lstlisting|minted|alltt|Soutput|Sinput|CodeOutput|CodeInput|stlog|Highlighting"
_WITH_COMMANDS = ("alltt", "stlog", "Highlighting")
_R_INPUT = ("Sinput", "CodeInput")
_WITH_WIDTH = ("tabular*", "tabularx", "tabulary", "xltabular")

# A listing, with its options and minted's language, or else what hides one.
_LISTING = re.compile(
    rf"\\begin\{{({LISTINGS})\}}(\[[^\]\n]*\])?(?:(?<=minted\}})\{{(\w+)\}})?|\\[\\%]|%[^\n]*"
)
_COMMENT = re.compile(r"(\\.)|%[^\n]*")
_SWITCHED_OFF = re.compile(
    r"\\iffalse\b(?:(?!\\if|\\else).)*?\\fi\b|\\begin\{comment\}(?:(?!\\begin\{comment).)*?\\end\{comment\}",
    re.DOTALL,
)
_INPUT = re.compile(
    r"\\(?:\w{0,20}[iI]nput(?:listing)?|include|subfile|est(?:wide|auto))\b *"
    r"(?:\[[^\]\n]{0,200}\])?\{([^{}#\n]{1,200})\}"
)
_NO_RESULTS = re.compile(r"\.(?:tikz|pgf|pdf_tex|bbl|sty)$|preamble|macros|header|(?:^|/)fig", re.IGNORECASE)
_FOOTNOTE = re.compile(r"\\footnote\b")
_EDGE = re.compile(rf"\\(begin|end)\{{({TABULARS})\}}")
_STRUCTURE = re.compile(
    r"(?P<row>(?:\\\\|\\tabularnewline\b|\\cr\b)\*?(?:\s*+\[ *-?[\d.]+ *[a-z\\]+ *\])?)"
    r"|\\(?P<edge>begin|end)\b|\\.|[{}&]"
)
_SPAN = re.compile(r"\\multicolumn\s*\{\s*(\d{1,4})\s*\}")
_CAPTION = re.compile(r"\\caption\*?(?![a-zA-Z])|(?<![\\\w])caption\s*=")
_NOTE = re.compile(r"\b(?:note|remark)\{[^{}]{0,50}\}\s*=")  # among tabularray's options
_SECTION_END = re.compile(r"\\end(firsthead|head|foot|lastfoot)\b")


def read_latex(source: Passage) -> list[Block]:
    check_limit(source.text.count("\\"), "tags")
    flow, text, numbers = Flow(PROSE), with_macros_expanded(source.text), source.numbers
    at = max(text.find("\\begin{document}"), 0)
    line = text.count("\n", 0, at)
    while found := next((each for each in _LISTING.finditer(text, at) if each[1]), None):
        end = text.find(f"\\end{{{found[1]}}}", found.end())
        end = len(text) if end < 0 else end
        markup, listing = text[at : found.start()], text[found.end() : end]
        _read_markup(flow, Passage(markup, 0, numbers[line : line + markup.count("\n") + 1]))
        line += markup.count("\n")
        flow.turn_to(*_kind(found, listing))
        if found[1] in _WITH_COMMANDS:
            listing = to_text(listing, typed=True)
        flow.write_lines(listing, numbers[line : line + listing.count("\n") + 1])
        flow.turn_to("prose")
        at, line = end, line + listing.count("\n")
    _read_markup(flow, Passage(text[at:], 0, numbers[line:]))
    return flow.finish()


def is_fragment(text: str) -> bool:
    """Whether it is the rows of a table with no environment around them, as esttab's ``fragment`` writes."""
    if "\\\\" not in text or "\\begin{" in text:
        return False
    lines = [line.strip() for line in _uncommented(text).split("\n") if line.strip()]
    rows = [line for line in lines if "&" in line.replace("\\&", "")]
    others = [line for line in lines if "&" not in line and not line.startswith(("\\", "["))]
    return sum("\\\\" in row for row in rows) > 1 and len(others) < len(rows) / 4


def missing_inputs(source: str, given: Collection[Path]) -> list[Gap]:
    """The files that the document's body takes in, and that are not checked with it."""
    text, names = _uncommented(source), {name for path in given for name in (path.name, path.stem)}
    gaps, line, at = [], 1, 0
    for found in _INPUT.finditer(text, max(text.find("\\begin{document}"), 0)):
        line, at = line + text.count("\n", at, found.start()), found.start()
        name = found[1].strip('" ')
        if PurePosixPath(name).name not in names and not _NO_RESULTS.search(name):
            gaps.append(Gap(line, f"It takes in `{name}`, which was not given. Give that file too."))
    return gaps


def _uncommented(text: str) -> str:
    text = _COMMENT.sub(lambda found: found[1] or "", text)
    return _SWITCHED_OFF.sub(lambda found: "\n" * found[0].count("\n"), text)


def _kind(start: re.Match[str], listing: str) -> tuple[Kind, str]:
    """knitr marks up code with commands that start with "hl". Pandoc names no language."""
    if start[1] in _R_INPUT or (start[1] == "alltt" and "\\hl" in listing):
        return "code", "r"
    language = language_among(re.findall(r"\w+", f"{start[2]} {start[3]}"))
    return ("code" if language or start[1] == "Highlighting" else "listing"), language


def _read_markup(flow: Flow, source: Passage) -> None:
    text, numbers = _uncommented(source.text), source.numbers
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def line(offset: int) -> int:
        return numbers[bisect_right(starts, offset) - 1]

    def write(start: int, end: int) -> None:
        first = bisect_right(starts, start) - 1
        prose = to_text(_FOOTNOTE.sub(" ", text[start:end]))
        flow.write_lines(prose, numbers[first : first + prose.count("\n") + 1])
        flow.end_line()

    at = 0
    for start, body, end, after in _tabulars(text):
        write(at, start)
        rows = [[cell for raw in row for cell in _cell(*raw, line)] for row in _shown_rows(text, body, end)]
        flow.add(grid(rows, _caption(text[at:end])))
        for note in _NOTE.finditer(text, start, body):
            flow.write(
                to_text("".join(arguments(text, note.end(), 1)[0])).replace("\n", " "), line(note.end())
            )
            flow.end_line()
        at = after
    write(at, len(text))


def _tabulars(text: str) -> Iterator[tuple[int, int, int, int]]:
    """For each outermost table: where it starts, where its rows start and end, and where it ends."""
    if is_fragment(text):
        yield 0, 0, len(text), len(text)
    depth = start = body = 0
    for edge in _EDGE.finditer(text):
        if edge[1] == "begin":
            if not depth:
                start, body = edge.start(), arguments(text, edge.end(), 1 + (edge[2] in _WITH_WIDTH))[1]
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, body, edge.start(), edge.end()
    if depth:
        yield start, body, len(text), len(text)


def _shown_rows(text: str, start: int, end: int) -> Iterator[list[tuple[int, str]]]:
    """A long table sets down its heads and feet first. One of each is kept, where a reader would see it."""
    sections = {}
    for mark in _SECTION_END.finditer(text, start, end):
        sections[mark[1]], start = (start, mark.start()), mark.end()
    head = sections.get("firsthead") or sections.get("head")
    foot = sections.get("lastfoot") or sections.get("foot")
    for section in filter(None, [head, (start, end), foot]):
        yield from (row for row in _rows(text, *section) if not _CAPTION.search(row[0][1]))


def _rows(text: str, at: int, end: int) -> Iterator[list[tuple[int, str]]]:
    """Each cell's offset and source."""
    row: list[tuple[int, str]] = []
    depth = 0
    for token in _STRUCTURE.finditer(text, at, end):
        if token[0] == "{" or token["edge"] == "begin":
            depth += 1
        elif token[0] == "}" or token["edge"]:
            depth = max(depth - 1, 0)
        elif not depth and (token["row"] or token[0] == "&"):
            row.append((at, text[at : token.start()]))
            at = token.end()
            if token["row"]:
                yield row
                row = []
    yield [*row, (at, text[at:end])]


def _cell(offset: int, source: str, line: Callable[[int], int]) -> list[tuple[str, int]]:
    span, text = _SPAN.search(source), to_text(source)
    end = len(source.rstrip() if text.strip() else source)
    return spanning(text, line(offset + end), int(span[1]) if span else 1)


def _caption(text: str) -> str:
    captions = list(_CAPTION.finditer(text, max(text.rfind(r"\begin{table"), text.rfind(r"\end{table"), 0)))
    return to_text("".join(arguments(text, captions[-1].end(), 1)[0])) if captions else ""
