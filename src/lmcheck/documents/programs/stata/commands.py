"""The Stata in a document: a log's prompts and numbered lines, and a page's chunks."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from lmcheck.documents.containers.stata import NUMBERED
from lmcheck.documents.layout.lines import Line, with_plain_signs
from lmcheck.documents.steps.stata.source import END_OF_DO_FILE, LOG_OPENED
from lmcheck.documents.transcript import Command

_PREFIXES = r"(?:(?:xi|eststo|by\w*|qui\w*)[^:]{0,80}: *|(?:qui|cap|noi)\w* +){0,3}"
_FITS = rf"{_PREFIXES}(?:reg(?:r|re|res|ress)?|areg|xtreg|reghdfe|newey|anova) "
_OTHERS = r"(?:(?:sys|web)?use|import|gen|generate|sum|summarize|tab|log|foreach|forvalues|estimates|esttab) "
_SHOWS_STATA = re.compile(rf"( {{0,16}}|{NUMBERED})\. +(?:{_FITS}|{_OTHERS})")
_SIGNS = re.compile(r"Number of obs +=|\[\d\d% [Cc]onf\. [Ii]nterval\]|log type: +(?:text|smcl)")
_UNPROMPTED = re.compile(rf" *{_FITS}+[\w.]+ [^|=]*(?:(?: if |\[).*)?")
_IN_BLOCK = re.compile(r" {0,20}\d{1,4}\.(?: |$)")
_OPENED = re.compile(r" *(?:opened|resumed) on: +\d")
_MAGIC = re.compile(r"\s*%%stata.*")


def find_commands(lines: Sequence[Line]) -> Iterator[Command]:
    shown = (found[1] for line in lines if (found := _SHOWS_STATA.match(line.text, 0, 400)))
    indents = {NUMBERED if indent.strip() else indent for indent in shown}
    has_output = any(_SIGNS.search(line.text, 0, 400) for line in lines)
    if has_output and not indents and any(re.match(r"\. [a-z]", line.text) for line in lines):
        indents = {""}
    prompt = re.compile(rf"(?:-> )?(?:{'|'.join(indents) if indents else '(?!)'})\.(?: (?! *[|.])|$)")
    start = 0
    for passage, run in groupby(lines, key=lambda line: line.passage):
        own = range(start, start + len(list(run)))
        start = own.stop
        if passage is None:
            continue
        is_code = passage.kind == "code" and (passage.language == "stata" or _MAGIC.match(passage.text))
        if prompted := list(_prompted(lines, own, prompt)):
            yield from prompted
        elif is_code and not _SIGNS.search(passage.text):
            if not _is_echoed(lines, own.stop, prompt):
                yield Command(own, "Stata", _MAGIC.sub("", passage.text, count=1), passage.order)
            else:
                yield Command(own, "Stata", "", passage.order)
        elif has_output and not indents:
            typed = (
                at for at in own if _UNPROMPTED.fullmatch(lines[at].text, 0, 2000) and not lines[at].is_prose
            )
            yield from (Command(range(at, at + 1), "Stata", lines[at].text) for at in typed)


def _is_echoed(lines: Sequence[Line], after: int, prompt: re.Pattern[str]) -> bool:
    """A notebook may show a cell's commands again, each above its output."""
    following = next((line for line in lines[after : after + 6] if not line.blank), None)
    return bool(following and prompt.match(following.text))


def _prompted(lines: Sequence[Line], within: range, prompt: re.Pattern[str]) -> Iterator[Command]:
    """In a loop or a program, a line may have its number in place of the prompt."""
    end = -1  # of the last command
    for at in within:
        line = lines[at]
        if at < end:
            continue
        if line.text.strip() == END_OF_DO_FILE:
            yield Command(range(at, at + 1), "Stata", END_OF_DO_FILE)
        elif _OPENED.match(line.text):
            yield Command(range(at, at + 1), "Stata", LOG_OPENED)
        elif found := prompt.match(line.text) or (at == end and _IN_BLOCK.match(line.text)):
            end = at + 1
            while end < within.stop and lines[end].margin.startswith(">") and not line.margin.startswith(">"):
                end += 1
            first = _as_typed(line).partition(found[0].strip())[2]
            rest = [_as_typed(each).partition(">")[2].removeprefix(" ") for each in lines[at + 1 : end]]
            yield Command(range(at, end), "Stata", _joined([first, *rest]))


def _as_typed(line: Line) -> str:
    """With whatever was taken for a margin or a remark."""
    return with_plain_signs(line.cells[0].whole or line.cells[0]) if len(line.cells) == 1 else line.text


def _joined(parts: Sequence[str]) -> str:
    """Unless semicolons end commands, only a comment lets one go on. Any other break is Stata's wrapping."""
    if re.search(r";\s*(?://.*)?$", parts[-1]):
        return "\n".join(parts)
    text = parts[0]
    for part in parts[1:]:
        is_continued = "///" in text.rpartition("\n")[2] or text.count("/*") > text.count("*/")
        text += f"\n{part}" if is_continued else part
    return text
