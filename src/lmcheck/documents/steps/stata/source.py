"""Stata's source text, cut into commands and gathered into blocks. Macros are not yet expanded."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lmcheck.documents.statement import Statement

END_OF_DO_FILE = "end of do-file"
LOG_OPENED = "log opened"  # stands for the heading of a log

_PIECE = re.compile(
    r"""`"[^\n]*?"'|"[^"\n]*"|(?P<joins>(?<!\S)///[^\n]*\n?|/\*.*?(?:\*/|\Z))|(?P<comment>(?<!\S)//[^\n]*)"""
    r"|(?P<mark>[;\n])|[^;\n/\"`]+|.",
    re.DOTALL,
)
_DELIMIT = re.compile(r"\s*# ?d(?:e|el|eli|elim|elimi|elimit)?\b *(cr)?")
_ENDS_WITH_SEMICOLON = re.compile(r";\s*(?://[^\n]*|/\*[^\n]*)?\s*\Z")
_DEFINITION = re.compile(
    r"(?:cap\w* +|qui\w* +)*(?:pr(?:o|og|ogr|ogra|ogram)? +(?!(?:drop|dir|list)\b)\w|(?:mata|python) *:? *$)"
)


class Line(NamedTuple):
    """One command, without its comments."""

    text: str
    line: int
    statement: Statement
    alone: bool  # whether it is all of its statement, so that what was printed is its own


class Block(NamedTuple):
    """A loop, a branch or a program. Stata does not echo the body of a quiet one, which then has no end."""

    head: Line
    body: Sequence["Line | Block"]
    end: Line | None


def read_source(statements: Sequence[Statement]) -> list[Line | Block]:
    open_blocks: list[tuple[Line | None, list[Line | Block]]] = [(None, [])]

    def close(end: Line | None) -> None:
        head, body = open_blocks.pop()
        assert head is not None
        open_blocks[-1][1].extend([Block(head, body, end)] if end else [Block(head, (), None), *body])

    for line in (line for statement in statements for line in _lines(statement)):
        head = open_blocks[-1][0]
        if head and line.text == ("}" if head.text.endswith("{") else "end"):
            close(line)
        elif line.text.endswith("{") or _DEFINITION.match(line.text):
            open_blocks.append((line, []))
        else:
            open_blocks[-1][1].append(line)
    while len(open_blocks) > 1:
        close(None)
    return open_blocks[0][1]


def _lines(statement: Statement) -> list[Line]:
    found = []
    for text, offset in _commands(statement.text):
        text = text.strip()
        if text.startswith("}") and text != "}":  # } else {
            found.append(("}", offset))
            text = text[1:].strip()
        if text and not text.startswith("*"):
            found.append((text, offset))
    # A comment may be all that stands above the end of a do-file.
    found = found or [("", 0)]
    return [Line(text, statement.line + offset, statement, len(found) == 1) for text, offset in found]


def _commands(text: str) -> Iterator[tuple[str, int]]:
    """Each with the number of lines above it. A log need not show the ``#delimit`` that is in force."""
    has_directive = any(map(_DELIMIT.match, text.split("\n")))
    end = ";" if _ENDS_WITH_SEMICOLON.search(text) and not has_directive else "\n"
    command, start, passed = "", 0, 0
    for piece in _PIECE.finditer(text + "\n"):
        if not command.strip():
            start = passed
        passed += piece[0].count("\n")
        if piece["mark"] and (directive := _DELIMIT.match(command)):
            command, end = "", "\n" if directive[1] else ";"
        elif piece["mark"] == end:
            yield command, start
            command = ""
        elif piece["joins"] or piece["mark"] == "\n":
            command += " "
        elif not piece["comment"]:
            command += piece[0].replace("\t", " ")
    yield command, start
