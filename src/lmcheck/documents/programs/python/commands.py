"""The Python in a document: a notebook's cells, a console's prompts, and code that a page shows as text."""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from lmcheck.core.warning_filters import quietly
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.transcript import Command

_NAMES = ("python", "python3", "py", "ipython", "ipython2", "ipython3", "pycon")
_IMPORT = re.compile(r"(?:import \w[\w.]*(?: as \w+)?|from [\w.]+ import \S.*)\s*$")
_CELL = re.compile(r"\s*(?:In ?)?\[(?P<order>\d+| )\]: ?")
_START = re.compile(
    r"(?:import|from|for|if|def|with|del) |[A-Za-z_][\w.]*(?:[(\[]|(?:, ?\w+)* ?[-+*/]?= ?\S)"
)
_MOST_LINES = 60  # of one statement


def find_commands(lines: Sequence[Line]) -> Iterator[Command]:
    imports = (line.text[:200] for line in lines if "import" in line.text)
    shows_python = any(_IMPORT.match(_CELL.sub("", text, 1).strip()) for text in imports)
    start = 0
    for passage, run in groupby(lines, key=lambda line: line.passage):
        own = range(start, start + len(list(run)))
        start = own.stop
        if passage is None:
            continue
        is_python = passage.language in _NAMES or (shows_python and not passage.language)
        if passage.kind == "code" and is_python:
            yield Command(own, "Python", textwrap.dedent(passage.text), passage.order)
        elif any(lines[at].margin == ">>>" for at in own):
            yield from _prompted(lines, own)
        elif is_python and passage.kind in ("text", "listing"):
            yield from _unprompted(lines, own)


def _prompted(lines: Sequence[Line], within: range) -> Iterator[Command]:
    for at in (at for at in within if lines[at].margin == ">>>"):
        end = next(
            (k for k in range(at + 1, within.stop) if not lines[k].text.lstrip().startswith("...")),
            within.stop,
        )
        more = (lines[k].text.lstrip()[4:] for k in range(at + 1, end))
        yield Command(range(at, end), "Python", "\n".join([lines[at].text, *more]), prompted=True)


def _unprompted(lines: Sequence[Line], within: range) -> Iterator[Command]:
    """Lines that Python can parse, and that do something."""
    at = within.start
    while at < within.stop:
        end = _end_of_statement(lines, range(at, min(at + _MOST_LINES, within.stop)))
        if end:
            yield Command(range(at, end), "Python", _source(lines[at:end]))
        at = end or at + 1


def _source(lines: Sequence[Line]) -> str:
    texts = (
        _CELL.sub(lambda prompt: " " * len(prompt[0]), line.text, 1) if _CELL.match(line.text) else line.text
        for line in lines
    )
    first, *rest = texts
    indent = len(first) - len(first.lstrip())
    return "\n".join([first.lstrip(), *(text[indent:] if text[:indent].isspace() else text for text in rest)])


def _end_of_statement(lines: Sequence[Line], within: range) -> int | None:
    first = _source([lines[within.start]])
    if lines[within.start].margin or not _START.match(first) or len(first) > 1000:
        return None
    opens_block, depth = first.endswith(":"), 0
    for at in within:
        text = lines[at].text
        depth += sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
        is_followed = (
            at + 1 < within.stop
            and _source([lines[within.start], lines[at + 1]]).partition("\n")[2][:1] == " "
        )
        if depth <= 0 and not text.endswith("\\") and not (opens_block and is_followed):
            return at + 1 if _does_something(_source(lines[within.start : at + 1])) else None
    return None


def _does_something(source: str) -> bool:
    """A table's heading, such as ``log(wage)``, is Python too."""
    try:
        with quietly():
            (statement, *_) = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    if isinstance(statement, ast.Expr):
        call = statement.value
        return isinstance(call, ast.Call) and (
            source.startswith(("print(", "display("))
            or ".summary" in source
            or "=" in source
            or source.endswith("()")
        )
    return not isinstance(statement, ast.AnnAssign)
