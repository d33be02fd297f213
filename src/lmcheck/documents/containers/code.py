"""Tell code from the output that stands among it. What is called code is never searched for results."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from lmcheck.documents.blocks import Block, Passage
from lmcheck.documents.containers.building import excerpt

_LANGUAGES = {
    **{name: name for name in ["r", "python", "stata", "sas", "spss", "julia", "matlab", "sql", "bash"]},
    **dict.fromkeys(["py", "python2", "python3", "ipython", "ipython2", "ipython3"], "python"),
    **dict.fromkeys(["s", "splus"], "r"),
    "sh": "bash",
}
_PRINTED = re.compile(
    r"\d[.,]\d++(?:[eE][-+]?\d++)?[*)]*+[ \t|]++(?:< ?|[-(]*)\d*+[.,]\d"  # two numbers, side by side
    r"|[\w)\]:](?:  |\t)[ \t]*+[-(]*\d*+\.\d++[*) ]*+$"  # a label, a gap and a number
    r"|\[1\] +-?\d|R-[Ss]quared: +-?\d",
    re.MULTILINE,
)
_PROMPT = re.compile(r"^(?:R?>|>>>|\.|In \[\d+\]:) \S", re.MULTILINE)
_COMMENT = re.compile(r"[ \t]*#")
_NUMBERED_CELL = re.compile(r"\| *-?\d*\.\d")


def language_among(words: Iterable[str]) -> str:
    """The programming language that a fence or an HTML class names. "console" and "text" name none."""
    names = (re.sub(r"^(?:language|lang|hl|highlight)-", "", word.lower()) for word in words)
    return next((_LANGUAGES[name] for name in names if name in _LANGUAGES), "")


def looks_printed(text: str) -> bool:
    """Whether it has numbers set out as a program sets them, which neither prose nor code does."""
    return bool(_PRINTED.search(text))


def without_output(code: Passage) -> list[Block]:
    """Comments that hold output become listings. If it stands bare, all is text, unless a notebook ran it."""
    lines = code.text.split("\n")
    bare = "\n".join(line for line in lines if not _COMMENT.match(line))
    if code.order is None and (looks_printed(bare) or _PROMPT.search(bare) or _NUMBERED_CELL.search(bare)):
        return [replace(code, kind="text")]
    is_output = [line.lstrip().startswith("#>") for line in lines]
    for start, end in _comments(lines):
        text = "\n".join(lines[start:end])
        if looks_printed(text) or _NUMBERED_CELL.search(text):
            is_output[start:end] = [True] * (end - start)
    listing = replace(code, kind="listing", language="", order=None)
    blocks: list[Block] = []
    start = 0
    for printed, run in groupby(is_output):
        end = start + len(list(run))
        blocks += excerpt(listing if printed else code, start, end)
        start = end
    return blocks


def _comments(lines: list[str]) -> Iterable[tuple[int, int]]:
    """Where each run of comments starts and ends. Blank lines do not end one."""
    start = 0
    for is_comment, run in groupby(lines, lambda line: not line.strip() or bool(_COMMENT.match(line))):
        end = start + len(list(run))
        if is_comment:
            yield start, end
        start = end
