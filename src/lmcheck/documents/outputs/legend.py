"""Which p-values a significance code stands for, by the table's own legend."""

import math
import re
from collections.abc import Iterator, Sequence

from lmcheck.claims.claim import Stated
from lmcheck.documents.blocks import Cell
from lmcheck.documents.outputs.numbers import Number
from lmcheck.documents.outputs.output import Pairs, Printed

Legend = tuple[tuple[float, str], ...]  # each code, after the p below which it is earned

USUAL_LEGENDS: tuple[Legend, ...] = (
    ((0.01, "***"), (0.05, "**"), (0.1, "*")),
    ((0.001, "***"), (0.01, "**"), (0.05, "*")),
    ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, ".")),
    ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "+")),
)

_CODE = re.compile(
    r"\*+|[+†](?=\W{0,3}(?:[pP]\b|\d))|(?<=['˜\"])\.(?=['â\"])|(?<!\S)\.(?= ?(?:p ?<|0\.1\b))|·"
)
_THRESHOLD = re.compile(
    r"(?<![\d.,])(?<!= )(?:\de-0\d|0?[.,]\d{1,6}|\d{1,2}(?:\.\d)?(?:[ -]?(?:%|per ?cent)|(?=,( "
    r"and)? \d+[ -]?(?:%|per|,))))"
)
_MENTIONS_P = re.compile(r"\b[pP](?:-?val(?:ue)?)? ?[<≤¡]|[Ss]ignif|\* ?< ?0?\.\d")
_UP_TO_THREE_STARS = re.compile(r"Signif\. codes:\s+0\s(.{0,30}?)0[.,]001")
_LARGEST = 0.25


def legend_in(text: str) -> Legend:
    """Codes and thresholds come in the same order, whichever stands first."""
    lines = re.sub(r"(?<=[*<,;=a-z])[ \t]{0,200}\n(?!\s*Signif)", " ", text).split("\n")
    sentences = (
        each for line in lines if "*" in line for each in re.split(r"(?<=[a-z)]\.) +(?=[A-Z*])", line)
    )
    notes = " ".join(each for each in sentences if "*" in each and _MENTIONS_P.search(each))[:2000]
    numbers = (found[0].replace(",", ".") for found in _THRESHOLD.finditer(notes))
    limits = [limit for limit in map(_threshold, numbers) if limit <= _LARGEST]
    codes = _CODE.findall(notes)
    if len(limits) != len(codes) or len(set(zip(limits, codes, strict=True))) != len(set(codes)):
        return ()
    legend = tuple(sorted(set(zip(limits, codes, strict=True))))
    stars = [len(code) for _, code in legend if code[0] == "*"]
    return legend if stars == sorted(stars, reverse=True) else ()


def has_lost_stars(text: str) -> bool:
    """Whether a legend lacks its own stars, as where Markdown has taken them for emphasis."""
    return any("***" not in legend for legend in _UP_TO_THREE_STARS.findall(text))


def _threshold(text: str) -> float:
    number = float(re.split(r"[ %p]|-(?=p)", text)[0])
    return number if text[-1].isdigit() and number < 1 else number / 100


def read_stars(
    codes: list[Printed], numbers: Pairs, legends: Sequence[Legend]
) -> Iterator[tuple[Printed, Number]]:
    """Each code, or the lack of one, as the range of p that earns it under any of these legends."""
    untested = {each.row for each, number in numbers if each.role == "p_value" and math.isnan(number.value)}
    for each in codes:
        if ranges := [found for legend in legends if legend and (found := _starred(each.cell, legend))]:
            stated = Stated(ranges[0].text, min(one.low for one in ranges), max(one.high for one in ranges))
            if not each.cell and each.row is not None and each.row in untested:
                stated = stated._replace(low=math.nan, high=math.nan)
            yield each, Number(math.nan, stated)


def _starred(code: Cell, legend: Legend) -> Stated | None:
    """The p-values that earn this code. A legend may give one code two ranges, which then count as one."""
    limits = [0.0, *(limit for limit, _ in legend), 1.0]
    codes = [*(each for _, each in legend), ""]
    plain = code.replace("\N{ASTERISK OPERATOR}", "*")
    if not (places := [place for place, each in enumerate(codes) if each == plain]):
        return None
    return Stated(code or _no_star(code), limits[places[0]], limits[places[-1] + 1])


def _no_star(place: Cell) -> Cell:
    words = Cell("no star", place.line, place.column)
    words.whole, words.start = place.whole, place.start
    return words
