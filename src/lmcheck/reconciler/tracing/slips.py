"""What turned an output's number into the one that a paper has.

Each is named only if it gives that number.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lmcheck.claims.labels import label_of
from lmcheck.reconciler.causes.slips import is_cut_off, is_rounded_twice, retyped
from lmcheck.reconciler.ranges import Figure, Range
from lmcheck.reconciler.tracing.chance import bits_of
from lmcheck.reconciler.tracing.columns import SCALES
from lmcheck.reconciler.tracing.outputs import Known

_TELLING = 5.0  # bits, that a number needs for one of a few others not to give it by chance


class Slip(NamedTuple):
    words: str = ""
    is_telling: bool = False  # whether another model's number would hardly differ in this way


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
