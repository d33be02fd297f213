"""Markdown's fences and indented blocks, and the prose between them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from lmcheck.documents.blocks import Block, Passage
from lmcheck.documents.containers.building import Flow, excerpt
from lmcheck.documents.containers.code import language_among, looks_printed
from lmcheck.documents.containers.inline import inline_text

_FENCE = re.compile(r"([ \t>]{0,80})(`{3,}(?=[^`]*$)|~{3,4}(?=[ \w{}.=]*$))(.*)")
_ITEM = re.compile(r" {0,3}(?:[-+*]|\d+[.)])\s")
_INDENT = re.compile(r"    |\t")


def fenced(source: Passage) -> Iterator[Passage]:
    """What is in each fence, and what is between them. After a fence that is never closed, all is text."""
    if "```" not in source.text and "~~~" not in source.text:
        yield source
        return
    start, opening = 0, None
    for k, line in enumerate(source.lines):
        if not (fence := _FENCE.fullmatch(line)):
            continue
        if opening is None:
            yield from _passages(excerpt(source, start, k))
            start, opening = k + 1, fence
        elif fence[2].startswith(opening[2]):
            yield from (_inside(opening, each) for each in _passages(excerpt(source, start, k)))
            start, opening = k + 1, fence if fence[3].strip() else None
    yield from _passages(excerpt(source, start))


def _passages(blocks: list[Block]) -> list[Passage]:
    return [block for block in blocks if isinstance(block, Passage)]


def _inside(fence: re.Match[str], inside: Passage) -> Passage:
    text = "\n".join(line.removeprefix(fence[1]) for line in inside.text.split("\n"))
    language = language_among(re.findall(r"[\w-]+", fence[3])[:2])
    return replace(inside, text=text, kind="code" if language else "listing", language=language)


def prose_and_listings(source: Passage) -> list[Block]:
    """Text outside the fences. Output that was pasted bare is left whole, however its lines are indented."""
    paragraphs = [list(lines) for _, lines in groupby(source.lines, lambda line: not line.strip())]
    is_indented = [all(_INDENT.match(line) for line in lines) for lines in paragraphs]
    unindented = (lines for lines, indented in zip(paragraphs, is_indented, strict=True) if not indented)
    if any(looks_printed(line) for lines in unindented for line in lines):
        return [source]
    flow, in_list = Flow(), False
    for lines, indented in zip(paragraphs, is_indented, strict=True):
        is_blank = not lines[0].strip()
        if indented and not is_blank:
            is_knitted = lines[0].lstrip().startswith(("##", "#>"))
            flow.turn_to("text" if in_list and not is_knitted else "listing")
        elif not is_blank:
            flow.turn_to("prose")
            in_list = any(_ITEM.match(line) for line in lines)
        for line in lines:
            flow.write_line(_INDENT.sub("", line, count=1) if indented else inline_text(line), line.line)
    return flow.finish()
