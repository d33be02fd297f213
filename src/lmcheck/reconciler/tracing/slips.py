"""What turned an output's number into the one that a paper has.

Each is named only if it gives that number.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lmcheck.claims.labels import label_of, subject
from lmcheck.core.findings import Check, Code, Finding, Status
from lmcheck.core.text import number
from lmcheck.reconciler.causes.slips import is_cut_off, is_rounded_twice, retyped
from lmcheck.reconciler.ranges import Figure, Range
from lmcheck.reconciler.tracing.chance import bits_of
from lmcheck.reconciler.tracing.columns import SCALES
from lmcheck.reconciler.tracing.outputs import Known

_TELLING = 5.0  # bits, that a number needs for one of a few others not to give it by chance


class Slip(NamedTuple):
    words: str = ""
    is_telling: bool = False  # whether another model's number would hardly differ in this way
    code: Code = "miscopied"


def slip_of(figure: Figure, known: Known, others: Iterable[tuple[Known, str]] = ()) -> Slip:
    """``others`` are numbers nearby that may have been copied in its place, each with the words for it."""
    if figure.name.endswith("stars") or figure.stated.text.lstrip().startswith(("<", ">")):
        return Slip()
    unit, is_telling = figure.range.high - figure.range.low, bits_of(figure.name, figure.range) >= _TELLING
    if all(is_rounded_twice(figure.value, end, unit, 0.0) for end in known.range):
        return Slip("it was rounded twice, first to one more digit", True)
    if figure.range.meets(Range(-known.range.high, -known.range.low)):
        return Slip("the sign is wrong", is_telling)
    for scale in SCALES if is_telling else ():
        if figure.range.meets(known.times(scale).range):
            how = f"multiplied by {scale:,g}" if scale > 1 else f"divided by {1 / scale:,g}"
            return Slip(f"it was rescaled: {how}", True)
    for other, words in others if is_telling else ():
        if figure.range.meets(other.range):
            return Slip(words, True)
    if all(is_cut_off(figure.value, end, unit, 0.0) for end in known.range):
        return Slip("its digits were cut off, not rounded")
    around = (
        (words, Range(value - unit / 2, value + unit / 2))
        for words, value in retyped(figure.value, figure.stated)
    )
    slips = (words for words, each in around if each.meets(known.range))
    return Slip(next(slips, "") if abs(figure.value - known.value) > 3 * unit else "")


def other_statistics(numbers: Sequence[tuple[str, Known | None]]) -> list[tuple[Known, str]]:
    return [(known, f"it is that output's {label_of(name)}") for name, known in numbers if known]


def check_of(figure: Figure, known: Known | None) -> Check:
    if known is None:
        return Check(figure.name, figure.term, figure.value, math.nan, "unchecked", figure.stated.text)
    status: Status = "agrees" if known.range.meets(figure.range) else "disagrees"
    return Check(
        figure.name, figure.term, figure.value, known.value, status, figure.stated.text, known.citation
    )


def error_of(figure: Figure, known: Known, slip: Slip, explains: tuple[int, ...]) -> Finding:
    printed = subject(figure.name, figure.term)
    if figure.name.endswith("stars"):
        message = (
            f"{printed} is {figure.stated.text}, but its p is {number(known.value, 3)} at {known.citation}."
        )
    else:
        is_printed = known.range == Range(*known.figure.stated[1:])
        right = known.figure.stated.text if is_printed else number(known.value, 6 if known.value % 1 else 15)
        why = f": {slip.words}" if slip.words else ""
        message = f"{printed} is printed as {figure.stated.text}, but is {right} at {known.citation}{why}."
    return Finding(slip.code, "error", f"{message} Copy it afresh from there.", explains)
