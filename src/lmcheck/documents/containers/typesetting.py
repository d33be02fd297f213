"""A page's glyphs set out again as lines of characters, with their columns kept apart."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise, takewhile
from typing import NamedTuple

from lmcheck.documents.containers.building import LOWER, RAISE, on_one_level
from lmcheck.documents.containers.pages import Edge
from lmcheck.documents.containers.signs import with_sign_closed_up

# Distances, as shares of the size of the type.
_SPACE = 0.15  # parts two words
_COLUMN_GAP = 0.6  # parts two cells
_SAME_LINE = 0.3  # between baselines
_BLANK_LINE = 1.8
_WIDEST_LEADING = 3
_NARROWEST_TYPE, _WIDEST_TYPE = 0.45, 0.8  # in other fonts, a point may be just half as wide as a digit
_NEXT_COLUMN = 15  # back up the page, to the head of its next column of text
_MAX_WIDTH = 1_000  # characters
_TYPED = str.maketrans("‘’“”", "''\"\"")  # TeX curls the quotes of a listing


class Glyph(NamedTuple):
    text: str
    left: float
    right: float
    base: float  # up the page
    size: float
    spaced: bool = False  # whether a space was written before it
    turn: int = 0  # quarters of a turn from upright


class Line(NamedTuple):
    text: str
    base: float = math.nan  # if it is blank
    size: float = math.nan
    turn: int = 0


class _Run(NamedTuple):
    """Text with no wide gap in it."""

    text: str
    left: float
    right: float


def set_out(glyphs: list[Glyph]) -> list[Line]:
    """Text on its side, such as a wide table or the label of an axis, comes after what is upright."""
    lines: list[Line] = []
    for turn in sorted({glyph.turn for glyph in glyphs}):
        for column in _columns(_on_their_lines([glyph for glyph in glyphs if glyph.turn == turn])):
            lines += _set_out([_by_its_steps(line) for line in _lines(column)])
    return lines


def edges_of(number: int, page: Sequence[Line]) -> Iterator[Edge]:
    """The two highest lines of a page, and the two lowest."""
    filled = [k for k, line in enumerate(page) if line.text and line.turn == page[0].turn]
    downward = sorted(filled, key=lambda k: -page[k].base)
    for order, is_head in ((downward, True), (downward[::-1], False)):
        apart = [
            abs(page[k].base - page[inner].base) > _BLANK_LINE * page[k].size
            for k, inner in pairwise(order[:3])
        ]
        apart += [True] * (2 - len(apart))
        for depth, k in enumerate(order[:2]):
            yield Edge(number, k, is_head, page[k].text, any(apart[depth:]))


def _on_their_lines(glyphs: list[Glyph]) -> list[Glyph]:
    """Give each superscript and subscript the baseline of what it follows, or else of what follows it."""
    places = range(len(glyphs))
    for beside, k in chain(pairwise(places), pairwise(reversed(places))):
        glyph, other = glyphs[k], glyphs[beside]
        if glyph.size >= 0.9 * other.size:
            continue
        rise = (glyph.base - other.base) / other.size
        is_near = max(glyph.left - other.right, other.left - glyph.right) < _COLUMN_GAP * other.size
        if is_near and 0.15 < rise < 0.7:
            glyphs[k] = glyph._replace(text=RAISE + glyph.text + LOWER, base=other.base, size=other.size)
        elif is_near and -0.4 < rise < -0.05 and beside < k:
            glyphs[k] = glyph._replace(base=other.base, size=other.size)
    return glyphs


def _columns(glyphs: list[Glyph]) -> list[list[Glyph]]:
    """The page's columns of text, each written whole before the next. A table may be written so too."""
    pieces: list[list[Glyph]] = []
    for glyph in glyphs:
        if not pieces or glyph.base - pieces[-1][-1].base > _NEXT_COLUMN * glyph.size:
            pieces.append([])
        pieces[-1].append(glyph)
    columns = pieces[:1]
    for before, piece in pairwise(pieces):
        if _is_rest_of_table(piece, before):
            columns[-1] = columns[-1] + piece
        else:
            columns.append(piece)
    return columns


def _is_rest_of_table(piece: list[Glyph], before: list[Glyph]) -> bool:
    """Whether it sets numbers beside the labels that were written last."""
    beside = list(takewhile(lambda glyph: glyph.base > before[-1].base - glyph.size, piece))
    return len(beside) > 20 and sum(glyph.text.isalpha() for glyph in beside) < 0.1 * len(beside)


def _lines(glyphs: list[Glyph]) -> list[list[Glyph]]:
    lines: list[list[Glyph]] = []
    for glyph in sorted(glyphs, key=lambda glyph: -glyph.base):
        if not lines or lines[-1][0].base - glyph.base > _SAME_LINE * glyph.size:
            lines.append([])
        lines[-1].append(glyph)
    return [sorted(line, key=lambda glyph: glyph.left) for line in lines]


def _by_its_steps(line: list[Glyph]) -> list[Glyph]:
    """Glyphs at even steps are a step wide, though they may slant, or their font say otherwise."""
    steps = [following.left - glyph.left for glyph, following in pairwise(line)]
    least = min(steps, default=0)
    if not _NARROWEST_TYPE < least / line[0].size < _WIDEST_TYPE or any(
        abs(math.remainder(step, least)) > 0.1 * least for step in steps
    ):
        return line
    pitch = (line[-1].left - line[0].left) / sum(round(step / least) for step in steps)
    return [glyph._replace(right=glyph.left + pitch) for glyph in line]


def _set_out(lines: Sequence[list[Glyph]]) -> Iterator[Line]:
    """A listing keeps its own pitch. Other lines share one, so that their columns line up."""
    pitches = _pitches(lines)
    runs = [_runs(line, _SPACE if pitch else _COLUMN_GAP) for line, pitch in zip(lines, pitches, strict=True)]
    margins: dict[float | None, float] = {}
    for line, pitch in zip(lines, pitches, strict=True):
        margins[pitch] = min(line[0].left, margins.get(pitch, math.inf))
    typeset = [k for k, pitch in enumerate(pitches) if not pitch]
    unit = _common_pitch([lines[k] for k in typeset], [runs[k] for k in typeset])
    blanks = _after_blanks(lines, pitches)
    for k, (line, pitch) in enumerate(zip(lines, pitches, strict=True)):
        if k in blanks:
            yield Line("")
        text = _typed(runs[k], margins[pitch], pitch) if pitch else _typeset(runs[k], margins[None], unit)
        yield Line(text, line[0].base, line[0].size, line[0].turn)


def _typed(runs: Sequence[_Run], margin: float, pitch: float) -> str:
    text = ""
    for run in runs:
        column = min(round((run.left - margin) / pitch), _MAX_WIDTH)
        text = text.ljust(max(column, len(text) + 1 if text else 0)) + run.text
    return text.translate(_TYPED)


def _typeset(runs: Sequence[_Run], margin: float, pitch: float) -> str:
    """Words at the start of a line keep their left edge, and any other cell keeps its middle."""
    text = ""
    for run in runs:
        cell = with_sign_closed_up(run.text) if text else run.text
        start = (run.left - margin) / pitch
        if text or (not cell[:1].isalpha() and len(cell) < 20):
            start += ((run.right - run.left) / pitch - len(cell)) / 2
        text = text.ljust(max(min(round(start), _MAX_WIDTH), len(text) + 2 if text else 0)) + cell
    return text


def _common_pitch(lines: Sequence[list[Glyph]], runs: Sequence[list[_Run]]) -> float:
    """The width of a digit, or less where that leaves a cell no room and would push its row out of line."""
    digits = Counter(round(each.right - each.left, 2) for each in chain(*lines) if each.text.isdigit())
    digit = max(digits, key=digits.__getitem__, default=0) or (lines[0][0].size / 2 if lines else 1)
    room = [
        (following.left - run.left) / (len(run.text) + 2)
        for line in runs
        for run, following in pairwise(line)
        if not following.text[:1].isalpha()
    ]
    return max(min([digit, *room]), 0.6 * digit)


def _after_blanks(lines: Sequence[list[Glyph]], pitches: Sequence[float | None]) -> set[int]:
    """Which lines have an empty one above. Rows that are all set wide apart have none between them."""
    drops = [math.inf, *(above[0].base - line[0].base for above, line in pairwise(lines)), math.inf]
    blanks = set()
    for pitch, group in groupby(range(1, len(lines)), pitches.__getitem__):
        run = list(group)
        closest = min(drops[k] for k in run)
        for k in run:
            leading = closest if pitch and len(run) > 2 else min(drops[k - 1], drops[k + 1])
            size = lines[k][0].size
            if drops[k] > max(_BLANK_LINE * size, min(1.4 * leading, _WIDEST_LEADING * size)):
                blanks.add(k)
    return blanks


def _pitches(lines: Sequence[list[Glyph]]) -> list[float | None]:
    """For each line in a typewriter's font, the width of a character. Digits have one width in any font."""
    widths = [_even_width(line) for line in lines]
    others: dict[float | None, set[str]] = defaultdict(set)
    for width, line in zip(widths, lines, strict=True):
        others[width].update(glyph.text for glyph in line if not glyph.text.isdigit())
    return [width if len(others[width]) > 5 else None for width in widths]


def _even_width(line: list[Glyph]) -> float | None:
    """That of nearly all its glyphs. Quotes and tildes may come from another font."""
    own = [glyph for glyph in line if glyph.text not in "‘’'`~"] or line
    width, count = Counter(round(glyph.right - glyph.left, 2) for glyph in own).most_common(1)[0]
    return width if count >= 0.9 * len(own) else None


def _runs(line: list[Glyph], gap: float) -> list[_Run]:
    """A wider gap than this parts two."""
    runs: list[list[Glyph]] = []
    right = -math.inf
    for glyph in line:
        if glyph.left - right > gap * glyph.size:
            runs.append([])
        elif glyph.spaced or glyph.left - right > _SPACE * glyph.size:
            glyph = glyph._replace(text=" " + glyph.text)
        runs[-1].append(glyph)
        right = max(right, glyph.right)
    return [
        _Run(
            on_one_level("".join(each.text for each in run).replace(LOWER + RAISE, "")),
            run[0].left,
            run[-1].right,
        )
        for run in runs
    ]
