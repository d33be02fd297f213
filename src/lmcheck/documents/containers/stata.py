"""Stata's logs: lines that it wrapped, and its own format, SMCL."""

import re
from collections.abc import Sequence
from itertools import pairwise

from lmcheck.documents.blocks import Block, Passage
from lmcheck.documents.containers.building import Flow

_WIDTH = 78  # of a rule that gives none
_BRACE = re.compile(r'\{(\.-|[a-z_]+|\.+|[-*])(?: +("[^"{}]{0,200}"|[^{}:]{0,200}))?([:}])|\}|\{')
_CHARACTERS = {"|": "|", "+": "+", "-(": "{", ")-": "}", "S|": "$", "'g": "`"}
_ALIGNMENTS = {"ralign": str.rjust, "lalign": str.ljust, "center": str.center, "centre": str.center}
NUMBERED = r" {0,8}\d{1,5} "  # before each prompt, where a log was printed from Stata's viewer
_COMMAND = re.compile(rf"^(?:{NUMBERED})?\. +[a-z]", re.MULTILINE)
_NUMBERED_COMMAND = re.compile(rf"\n{NUMBERED}\. +[a-z]")
_INDENT = re.compile(r"\n {1,14}(?=> )")  # by which the viewer makes room for those numbers
_PROMPT = re.compile(rf"(?:{NUMBERED})?\. | +\d+\. [^|]")
_UNDER_RULE = re.compile(r" +(?:name|log): |> -")
_SETTING = re.compile(r"\. +set +li\w* +(\d{2,3})\b")
# A table that is a little too wide. A PDF does not keep the margins by which that could be measured.
_OVERHANG = re.compile(r"> [\d.)\]]{1,3}")
_CUT_SHORT = re.compile(r"(?:[.,]\d*|[a-z=])$")
_MOST_TRIMMED = 12  # spaces that an editor may have taken off the end of a line
_NARROWEST = 40  # of the line sizes that Stata allows


def unwrapped(source: Passage) -> Passage:
    """Stata cuts a long line at its line size, and starts the rest with "> ".

    A command that was written on several lines has that sign too, so only the length can tell them apart.
    """
    text = _INDENT.sub("\n", source.text) if _NUMBERED_COMMAND.search(source.text) else source.text
    if "\n> " not in text or not _COMMAND.search(text):
        return source
    lines = text.split("\n")
    sizes = _line_sizes(lines)
    flow, above, in_command = Flow(), "", False
    longest = None  # of the lines since Stata's last command; None in R's part of a log
    for line, below, number in zip(lines, [*lines[1:], ""], source.numbers, strict=True):
        if longest and not line.strip() and _OVERHANG.fullmatch(below):  # a page ends between them
            continue
        goes_on = line.startswith("> ")
        if goes_on and longest and in_command and len(above) in sizes and not above.endswith("///"):
            flow.write(line[2:], number)
        elif longest and not in_command and _OVERHANG.fullmatch(line) and _CUT_SHORT.search(above):
            flow.write(" " * above.endswith("=") + line[2:], number)
        elif goes_on and longest and not in_command and len(above) >= longest - _MOST_TRIMMED:
            flow.write(" " * (longest - len(above)) + line[2:], number)
        else:
            flow.end_line()
            flow.write(line, number)
            in_command = bool(_PROMPT.match(line)) or (goes_on and in_command)
            is_of_r = goes_on and not in_command and not _OVERHANG.fullmatch(line)
            longest = _NARROWEST if _COMMAND.match(line) else None if is_of_r else longest
        longest, above = longest and max(longest, 0 if in_command else len(line)), line
    return flow.passage()


def _line_sizes(lines: Sequence[str]) -> set[int]:
    """The length of the longest line, of any rule that is cut or heads a log, and any that the log sets.

    Older versions cut a command up to two characters sooner.
    """
    rules = (rule for rule, below in pairwise(lines) if rule.startswith("-----") and _UNDER_RULE.match(below))
    settings = (_SETTING.match(line) for line in lines)
    sizes = {max(map(len, lines)), *map(len, rules), *(int(found[1]) for found in settings if found)}
    return {each for size in sizes if size >= _NARROWEST for each in range(size - 2, size + 1)}


def read_smcl(text: str) -> list[Block]:
    flow, shown = Flow(), ""
    for number, line in enumerate(text.split("\n"), 1):
        shown = _set_out(line, shown)
        if not line.endswith("{...}") or len(shown) > 10 * _WIDTH:  # which joins the next line to this
            flow.write(shown, number)
            flow.end_line()
            shown = ""
    return flow.finish()


def _set_out(line: str, shown: str) -> str:
    opened: list[tuple[str, str, int]] = []  # directives that wait for their text, and where it starts
    at = 0
    for brace in _BRACE.finditer(line):
        shown += line[at : brace.start()]
        at, name, setting = brace.end(), brace[1] or "", (brace[2] or "").strip()
        if brace[0] == "{" or brace[3] == ":":
            opened.append((name, setting, len(shown)))
        elif name:
            shown += _directive(name, setting, len(shown))
        elif opened:
            name, setting, start = opened.pop()
            if name in _ALIGNMENTS:
                shown = shown[:start] + _ALIGNMENTS[name](shown[start:], _count(setting, 0))
    return shown + line[at:]


def _directive(name: str, setting: str, column: int) -> str:
    if name in ("c", "char"):
        return _CHARACTERS.get(setting, "-")
    if name in ("hline", ".-"):
        return "-" * _count(setting, _WIDTH - column)
    if name == "space":
        return " " * _count(setting, 1)
    return " " * (_count(setting, 0) - 1 - column) if name in ("col", "column") else ""


def _count(setting: str, default: int) -> int:
    return min(int(setting), 255) if setting.isdecimal() else default
