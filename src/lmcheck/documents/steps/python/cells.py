"""A document's cells and chunks, in the order in which they ran."""

import ast
import re
from collections.abc import Sequence
from itertools import pairwise

from lmcheck.core.warning_filters import quietly
from lmcheck.documents.statement import Statement
from lmcheck.documents.steps.python.meanings import Opaque, Rows
from lmcheck.documents.steps.python.reader import Reader
from lmcheck.documents.steps.session import Session
from lmcheck.documents.steps.steps import Origin

MAX_CELL = 500_000  # characters
_TIMED = re.compile(r"^([ \t]*)%time +", re.M)
_RUN = re.compile(r"^([ \t]*)%(?:run|load|store +-r|R)\b.*", re.M)
_MAGIC = re.compile(r"^([ \t]*)(?:%%?[a-zA-Z]|![\w./]|\?|(?:pip|cd|ls|pwd) ).*|^[\w.]+\?\??[ \t]*$", re.M)
_OLD_PRINT = re.compile(r"^([ \t]*)print +([^(\n].*?)[ \t]*(?:#[^'\"\n]*)?$", re.M)
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture)")
_STOPPED = re.compile(r"Traceback \(most recent|^\w+Error: ", re.M)
_UNSEEN = (
    "The notebook's counts show that more ran before line {:,} than it holds. Run it again from the top, or "
    "give the data as they were when the model was fitted."
)


def parse(statements: Sequence[Statement], session: Session) -> None:
    """Where counts are lacking, cells were run again or deleted, and the order on the page is tried too."""
    counts = [each.order for each in statements if each.order is not None]
    on_page = sorted(statements, key=lambda each: each.line)
    has_gaps = any(later != count + 1 for count, later in pairwise(counts))
    if has_gaps and session.inspector is not None and on_page != list(statements):
        reader = Reader(session)
        for statement in on_page:
            reader.unseen = _UNSEEN.format(statement.line)
            _read(reader, statement)
    reader, count = Reader(session), None
    for statement in statements:
        if statement.order is not None:
            has_data = any(isinstance(value, Rows) for value in reader.scope.values())
            if has_data and count is not None and statement.order != count + 1:
                reader.unseen = _UNSEEN.format(statement.line)
            count = statement.order
        elif counts and not statement.printed:  # it is only taken to have run
            reader.unseen = _UNSEEN.format(statement.line)
        session.begin(statement.line)
        _read(reader, statement)
        session.uses[statement] = reader.uses


def _read(reader: Reader, statement: Statement) -> None:
    reader.statement, reader.uses = statement, []
    lines = statement.text.split("\n")
    reader.lines.update(enumerate(lines, start=statement.line))
    if (tree := _tree(statement.text)) is None:
        with reader.at(Origin(statement.line, lines[0])):
            _pass_over(reader, statement.text)
        return
    ast.increment_lineno(tree, statement.line - 1)
    doubt = "its cell stopped with an error" if _STOPPED.search(statement.printed) else ""
    for node in tree.body:
        reader.read(node, is_shown=node is tree.body[-1], doubt=doubt)


def _tree(text: str) -> ast.Module | None:
    """IPython's own commands, and Python 2's ``print``, are first put as Python."""
    if len(text) > MAX_CELL or _OTHER_LANGUAGE.match(text):
        return None
    plain = _MAGIC.sub(r"\1pass", _RUN.sub(r"\1exec()", _TIMED.sub(r"\1", text)))
    for source in (text, plain, _OLD_PRINT.sub(r"\1print(\2)", plain)):
        try:
            with quietly():
                return ast.parse(source)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def _pass_over(reader: Reader, text: str) -> None:
    """Code that cannot be parsed may have changed whatever it names."""
    reason = "it is not Python that lmcheck can read"
    for name in set(re.findall(r"\w+", text)).intersection(reader.scope):
        reader.spoil(reader.scope[name], reason)
    for name in re.findall(r"^[ \t]*(\w+) *=(?!=)", text, re.M):
        if not isinstance(reader.scope.get(name), Rows):
            reader.bind(name, Opaque(reader.origin, reason))
