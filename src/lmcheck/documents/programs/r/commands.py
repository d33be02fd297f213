"""The R in a document: a console's prompts, a page's chunks, and code that a PDF shows as text."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from lmcheck.documents.layout.lines import Line
from lmcheck.documents.transcript import Command

_NAMES = ("r", "rout", "splus", "s")
_SHOWS_R = re.compile(r"[\w)\]] ?<- ?[\w(\"]|\b(?:lm|library|summary|feols)\(")
_QUOTED_OUTPUT = re.compile(r"Coefficients:|Residuals:|Call:|\(Intercept\) |Residual standard")
_NAME = r"[A-Za-z.`][\w.`$@:]{0,200}"
_TARGET = rf"{_NAME}(?:\[.{{0,300}}\]|\(.{{0,200}}\))?[\w.$]{{0,80}}(?:\[.{{0,200}}\])?"
_STATEMENT = re.compile(
    rf"\(?{_TARGET} *<<?-|{_NAME} *(?:%[<T$]?>%|\|>)|(?:for|if|while) ?\("
    rf"|\(?{_TARGET} *= *(?:{_NAME} ?[(\[]|[\w.]+\$|{_NAME} *(?:%>%|\|>)|[\"(]|[\w.]+ ~ )"
)
_CALL = re.compile(rf"(?P<function>{_NAME})\(")
# These stand in formulas, and so in the names of rows and columns.
_IN_NAMES = re.compile(
    r"log\w*|ln|I|C|Pr|P|Prob|exp|sqrt|poly|(?:as\.)?factor|scale|[bn]s|s|lag|diff|L|d|[A-Z]\w*"
)
_STRING_OR_COMMENT = re.compile(r"\"(?:[^\"\\]|\\.)*\"|'(?:[^'\\]|\\.)*'|`[^`]*`|#.*")
_OPEN_END = re.compile(r"(?:[-+*/,~&|=^]|%\S*%|\|>)\s*$")
_MOST_LINES = 200  # of one statement


def find_commands(lines: Sequence[Line]) -> Iterator[Command]:
    shows_r = any(_SHOWS_R.search(line.text, 0, 2000) for line in lines)
    start = 0
    for passage, run in groupby(lines, key=lambda line: line.passage):
        own = range(start, start + len(list(run)))
        start = own.stop
        if passage is None or not (passage.language in _NAMES or (shows_r and not passage.language)):
            continue
        if passage.kind == "code":
            yield Command(own, "R", passage.text, passage.order)
        elif prompted := list(_prompted(lines, own)):
            yield from prompted
        elif passage.kind != "prose" or len(own) == 1:
            yield from _unprompted(lines, own)


def _prompted(lines: Sequence[Line], within: range) -> Iterator[Command]:
    """A quoted message has the same sign before each line of output."""
    prompts = [
        at for at in within if re.match(r"(?:#+ )?R?>", lines[at].margin) and lines[at].margin != ">>>"
    ]
    if any(_QUOTED_OUTPUT.match(lines[at].text) for at in prompts):
        prompts = [at for at in prompts if lines[at].margin.count(">") > 1]
    for at in prompts:
        first = lines[at]
        if first.is_prose and not (
            _STATEMENT.match(first.text) or _CALL.match(first.text) or "#" in first.margin
        ):
            continue
        if re.search(r"\d\s+-?\d*\.\d+\S*\s+\S*\d\S*$", first.text) and not _SHOWS_R.search(first.text):
            continue
        end = at + 1
        while end < within.stop and re.match(r"\s*\+(?: |$)", lines[end].text):
            end += 1
        more = (lines[k].text.lstrip()[1:] for k in range(at + 1, end))
        is_comment = first.margin.endswith(("#", "#'"))
        yield Command(
            range(at, end), "R", "\n".join(["" if is_comment else first.text, *more]), prompted=True
        )


def _unprompted(lines: Sequence[Line], within: range) -> Iterator[Command]:
    at, above, unclosed = within.start, "", 0  # brackets of a Call that R printed
    while at < within.stop:
        line, end = lines[at], None
        if not line.blank and (unclosed > 0 or above.endswith("Call:") or line.text.startswith("Call:")):
            unclosed = max(unclosed, 0) + line.text.count("(") - line.text.count(")")
        elif line.blank:
            unclosed = 0
        elif not line.margin and (end := _end_of_statement(lines, range(at, within.stop))):
            texts = ("" if each.margin.startswith("#") else each.text.strip() for each in lines[at:end])
            yield Command(range(at, end), "R", "\n".join(texts))
        above = line.text.strip() or above
        at = end or at + 1


def _end_of_statement(lines: Sequence[Line], within: range) -> int | None:
    first = lines[within.start].text[:2000].strip()
    call = _CALL.match(first)
    is_statement = _STATEMENT.match(first)
    is_call = call and not _IN_NAMES.fullmatch(call["function"]) and not first.startswith("lm(formula = ")
    if first.endswith("|") and "(" not in first:  # a row of a table
        return None
    if not (is_statement or is_call or first.startswith(("AIC(", "BIC(", "Anova(", "TukeyHSD("))):
        return None
    depth = 0
    for at in within[:_MOST_LINES]:
        line = lines[at]
        if line.margin.startswith(("##", "#>")) and at > within.start:
            break
        code = "" if line.margin else _STRING_OR_COMMENT.sub("x", line.text).rstrip()
        code = code.removesuffix("x").rstrip() if "#" in line.text else code
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        if code and depth <= 0 and not _OPEN_END.search(code):
            return at + 1 if is_statement or re.search(r"[)\]](?:\$[\w.]+)?;?$", code) else None
    return within.start + 1 if is_statement else None  # the page has cut it off
