"""Tell a table's headings apart, where they take several lines or only a space parts them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lmcheck.documents.layout.headings import GROUPS, STUBS, role_of, roles_under
from lmcheck.documents.layout.lines import Extent, Line
from lmcheck.documents.layout.tokens import Token

_MOST_WORDS = 6  # in a heading
_MOST_LINES = 8  # of headings
_STAND_ALONE = ("df", "t_value", "p_value")  # over another heading, these are no part of it
_WORD = re.compile(r"\S+")
_TYPES = re.compile(r"(?:\s*<\w{3,5}>)+\s*")  # under a tibble's headings
# What rules a line out at a glance: a sign, a word of prose, or a number that is no limit's.
_NOT_HEADINGS = re.compile(
    r" [=~] |\w=(?!0\s)|\b(?:[Tt]he (?!Est)|is|was|are|that|with|we)\b|(?<![\[\dI])\d+\.\d+(?![\d\]]| ?%)"
)
_NUMBER = re.compile(r"(?<!\S)[-(<]?\d*[.,]?\d+(?![^\s*)])")

Tails = Sequence[Sequence[Token]]  # the numbers in a table's first rows


class Heading(NamedTuple):
    text: str
    role: str | None
    extent: Extent = Extent(0, 0)


def is_header(line: Line, least: int = 2) -> bool:
    """Whether it holds so many different known headings, and little else."""
    text = line.text
    if len(text) > 400 or text.endswith(":") or _NOT_HEADINGS.search(text):
        return False
    headings = split_headings(line)
    known = {each.text for each in headings if each.role and each.role not in STUBS}
    unknown = [each.text for each in headings if each.role is None]
    if len(known) < least or any(map(_NUMBER.search, unknown)):
        return _heads_estimates(line)
    return len(line.phrases()) > 2 or sum(len(each.split()) for each in unknown) <= len(known)


def _heads_estimates(line: Line) -> bool:
    """Whether it heads two columns, of names and of estimates."""
    if not line.in_grid or len(line.cells) != 2:
        return False
    stub, heading = line.cells
    return role_of(heading) == "estimate" and heading != "Value" and (not stub or role_of(stub) == "term")


def header_lines(lines: Sequence[Line], at: int, within: range) -> tuple[list[Line], int]:
    """The lines of headings around this one, and the line after them."""
    first = lines[at]
    header, end = [first], at + 1
    for k in range(at + 1, min(at + _MOST_LINES, within.stop)):
        if _TYPES.fullmatch(lines[k].text):
            end = k + 1
        elif is_header(lines[k], least=1):
            header, end = [*header, lines[k]], k + 1
        elif not lines[k].ruled or lines[k].blank:
            break
    for line in reversed(lines[max(at - _MOST_LINES, within.start) : at]):
        if line.ruled or line.in_grid != first.in_grid or re.search(r"[:~]|\d[.,]\d+(?![\d%])", line.text):
            break
        header.insert(0, line)
    return header, end


def read_headings(header: Sequence[Line], tails: Tails) -> tuple[list[Heading], list[Heading]] | None:
    """Those of the names, and those of the numbers. None if some are lost, and the rest cannot be placed."""
    readings = [*map(split_headings, reversed(header))]
    if header[-1].in_grid or len(header[-1].phrases()) > 1:  # else the spacing is lost
        readings.insert(0, _stacked(header))
    found = [each for reading in readings if tails and (each := _columns(reading, tails))]
    found.sort(key=lambda each: (not _fits(len(each[1]), tails), -len({h.role for h in each[1]} - {None})))
    return found[0] if found and sum(each.decimal for each in tails[0]) <= len(found[0][1]) else None


def _fits(width: int, tails: Tails) -> bool:
    """Whether some row fills so many columns, and none has numbers over but for one in its name."""
    filled = any(len(tail) >= width and not any(each.decimal for each in tail[:-width]) for tail in tails)
    return filled and not any(each.decimal for tail in tails for each in tail[: -width - 1])


def split_headings(line: Line) -> list[Heading]:
    """Where only a space parts headings, each is the longest that is known."""
    headings: list[Heading] = []
    if line.bar and (stub := line.text[: line.bar - 1].strip()):
        headings.append(Heading(stub, "term", Extent(0, line.bar)))
    for phrase in line.phrases(line.bar):
        words = (
            [phrase.span()]
            if line.in_grid
            else [word.span() for word in _WORD.finditer(line.text, *phrase.span())]
        )
        start = 0
        while start < len(words):
            left, ends = words[start][0], range(min(start + _MOST_WORDS, len(words)), start, -1)
            texts = ((k, line.text[left : words[k - 1][1]]) for k in ends)
            # In "R Square Adjusted R Square", the adjective goes with what follows.
            whole = (
                k for k, text in texts if role_of(text) and (k == len(words) or not text.endswith("Adjusted"))
            )
            end = next(whole, start + 1)
            text = line.text[left : words[end - 1][1]]
            heading = Heading(text, role_of(text), line.extent(left, left + len(text)))
            if start and headings and not (heading.role or headings[-1].role):
                last = headings.pop()
                heading = Heading(f"{last.text} {text}", None, last.extent.joined(heading.extent))
            if text != "|":
                headings.append(heading)
            start = end
    return headings


def _stacked(header: Sequence[Line]) -> list[Heading]:
    """The last line's headings, each with the words above it."""
    stacks = [([each.text], each) for each in split_headings(header[-1])]
    for line in reversed(header[:-1]):
        for phrase in line.phrases(line.bar):
            extent = line.extent(*phrase.span())
            under = [words for words, last in stacks if last.extent.gap(extent) < 0]
            if not line.in_grid and role_of(phrase[0]) in _STAND_ALONE:
                under = [words for words in under if role_of(" ".join([phrase[0], *words]))]
            for words in under:
                words.insert(0, phrase[0])
            if not under and (line.in_grid or role_of(phrase[0])):
                stacks.append(([phrase[0]], Heading(phrase[0], role_of(phrase[0]), extent)))
    headings = []
    for words, last in sorted(stacks, key=lambda stack: stack[1].extent):
        roles = (role_of(" ".join(words[k:])) for k in range(len(words) - 1))
        headings.append(Heading(" ".join(words), next(filter(None, roles), last.role), last.extent))
    return headings


def _columns(headings: Sequence[Heading], tails: Tails) -> tuple[list[Heading], list[Heading]] | None:
    headings = [each for heading in headings for each in _ungrouped(heading)]
    while headings and headings[-1].role == "label":
        headings.pop()
    first = next((k for k, each in enumerate(headings) if each.role and each.role not in STUBS), None)
    if first is None:
        return None
    later = {each.role for each in headings[first + 1 :]}
    if len(headings) - first > max(map(len, tails)) and headings[first].role in later:
        first += 1  # "Coefficient" over the names
    while first and any(each.decimal for each in tails[0][: first - len(headings)][-1:]):
        first -= 1  # a heading that is not known, over numbers
    stubs, headings = headings[:first], headings[first:]
    if not any(each.role == "estimate" for each in headings):
        # Elsewhere these are the names and the standardised estimates.
        headings = [
            each._replace(role="estimate")
            if each.text == "Parameter" or each.text.lower() in ("beta", "β")
            else each
            for each in headings
        ]
    if [each.role for each in headings[-2:]] == ["f_statistic"] * 2:  # Excel's, under "Significance"
        headings[-1] = headings[-1]._replace(role="f_p_value")
    return stubs, headings


def _ungrouped(heading: Heading) -> Iterator[Heading]:
    roles = (
        roles_under(heading.text)
        if heading.role == "pair"
        else GROUPS.get(heading.role or "", [heading.role])
    )
    left, right = heading.extent
    width = max((right - left) / len(roles), 1)
    for k, role in enumerate(roles):
        yield Heading(heading.text, role, Extent(left + k * width, left + (k + 1) * width))
