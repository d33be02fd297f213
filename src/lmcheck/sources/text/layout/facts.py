"""Read a line of labelled numbers and set phrases."""

import re
from typing import NamedTuple

from lmcheck.documents.blocks import Cell
from lmcheck.sources.text.headings import LABELS, role_of
from lmcheck.sources.text.layout.lines import Line
from lmcheck.sources.text.layout.phrases import patterns_for
from lmcheck.sources.text.layout.tokens import MAX_LINE, NUMBER, UNDEFINED

_LABELLED = re.compile(
    rf"(?<![^\s=:])(?P<value>{NUMBER}|{UNDEFINED}|(?<== )\.|(?<=  )\.)\**(?=[,;]?(?:\s|$)|,[A-Z])"
)
_ASIDE = re.compile(r"(?<= )(?:Number of obs|F\( *\d+, *\d+\)|Prob > F|(?:Adj )?R-squared|Root MSE) *=")
_CONTEXTUAL = ("p_value", "std_error")  # mean something only beside other numbers
_MOST_WORDS = 7  # in a label


class Fact(NamedTuple):
    role: str | None  # in capitals for text, such as RESPONSE; None if the label is unknown
    cell: Cell
    label: str = ""


class Facts(NamedTuple):
    facts: list[Fact]
    line: Line
    known: bool  # whether anything in it shows that it is of a model


def beside_table(line: Line) -> tuple[Line, Line | None]:
    """Stata prints labelled numbers to the right of its analysis of variance."""
    found = _ASIDE.search(line.text) if "=" in line.text and not line.tabbed else None
    if not found or not re.search(r"\||--", line.text[: found.start()]) or "categories" in line.text:
        return line, None
    return line.cut(0, found.start()), line.cut(found.start())


def read_facts(line: Line) -> Facts | None:
    """None unless the line holds nothing else: a sentence that mentions a number is prose."""
    text = line.text
    if len(text) > MAX_LINE:
        return None
    found: list[tuple[int, Fact]] = []
    for pattern in patterns_for(text):
        for match in pattern.finditer(text):
            spans = {role: match.span(role) for role, part in match.groupdict().items() if part}
            found += [(span[0], Fact(role, line.part(*span))) for role, span in spans.items()]
            text = text[: match.start()] + "\t" * len(match[0]) + text[match.end() :]
    known, end = text != line.text, 0
    for value in _LABELLED.finditer(text):
        *before, label = re.split(r"\t+| {3,}", text[end : value.start()].strip(" \t,;=:|"))
        role = role_of(label)
        set_apart = re.search(r"[=:|\t]\s*$|  $", text[end : value.start()])
        if not re.search(r"[^\W\d]", label) or len(" ".join([*before, label]).split()) > _MOST_WORDS:
            return None
        if role not in LABELS and role != "foreign":
            if not (set_apart or known):
                return None
            role = role if role in _CONTEXTUAL else None
        elif role == "residual_quartiles" or (len(label) == 1 and not set_apart):
            role = None
        known |= role is not None and role not in _CONTEXTUAL
        found.append((value.start(), Fact(role, line.part(*value.span("value")), label)))
        end = value.end()
    rest = text[end:].strip(" \t,;.|")
    if not (found or known) or (len(rest.split()) > 2 and not re.fullmatch(r"\(.*\)|<[-=].*", rest)):
        return None
    if re.search(r"\d", rest):
        found.append((end, Fact(None, line.part(text.index(rest, end), len(text.rstrip())), rest)))
    return Facts([fact for _, fact in sorted(found, key=lambda pair: pair[0])], line, known)
