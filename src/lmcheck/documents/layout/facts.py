"""A line of labelled numbers and set phrases."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.headings import LABELS, role_of
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.layout.tokens import MAX_LINE, NUMBER, UNDEFINED

# A few of a phrase's letters in lower case, which are quicker to look for, and its pattern. In that, <role>
# is
# a number and (?P<ROLE>...) is text. Whatever else a phrase holds claims nothing.
Phrase = tuple[str, str]

REST = r"\S+(?: (?!(?:Adj\. )?R-squared|AIC:|Prob |F-statistic|Number of|No\. of)\S+){0,40}"  # up to a gap
WHEN = r"(?:[A-Z]{3},?\s|\d\d [A-Z]{3} |[\d/:.QM-]+ ?)+"

_OF_ANY_PROGRAM: Sequence[Phrase] = (
    ("var", rf"Dep(?:endent|\.) ?Var(?:iable|\.)?:\s*(?P<RESPONSE>{REST})"),
    (":", rf"^(?:Response|Outcome):\s*(?P<RESPONSE>{REST})"),
    (":", rf"^(?:Model|Estimation|Estimator|Method):\s+(?P<METHOD>{REST})"),
    ("f(", r"\bF\( *<df_model>, *<df_inference>\)\s*=?\s*<f_statistic>"),
    ("errors:", rf"^Standard[ -]errors: ?(?P<ERRORS>{REST})"),
    ("type:", rf"(?:(?:Weighted, )?Standard error|Covariance) type:\s*(?P<ERRORS>{REST})"),
    ("weight", r"^(?:Weights|Weight(?:ing series)?|Variable used as weight): +(?P<WEIGHTS>\S+)"),
    ("e:", rf"(?:^|(?<=\s\s))(?:Date|Time):\s*{WHEN}"),
)
_LABELLED = re.compile(
    rf"(?<![^\s=:])(?P<value>{NUMBER}|{UNDEFINED}|(?<== )\.|(?<=  )\.)\**(?=[,;]?(?:\s|$)|,[A-Z])"
)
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


def read_facts(line: Line, phrases: Sequence[Phrase] = ()) -> Facts | None:
    """None unless the line holds nothing else: a sentence that mentions a number is prose."""
    text = line.text
    if len(text) > MAX_LINE:
        return None
    found: list[tuple[int, Fact]] = []
    for pattern in _patterns_for(text, phrases):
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


def _patterns_for(text: str, phrases: Sequence[Phrase]) -> Iterator[re.Pattern[str]]:
    lowered = text.lower()
    return (_compiled(pattern) for cue, pattern in (*phrases, *_OF_ANY_PROGRAM) if cue in lowered)


@cache
def _compiled(phrase: str) -> re.Pattern[str]:
    phrase = re.sub(r"(?<!\?P)<([a-z_]+)>", lambda role: rf"(?P<{role[1]}>{NUMBER}|{UNDEFINED}|\.)", phrase)
    return re.compile(re.sub(r"(?<!\[)\^", r"^\\s*", phrase), re.IGNORECASE)
