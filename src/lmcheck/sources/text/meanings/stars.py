"""Which p-values a significance code stands for, by the table's own legend."""

import math
import re

from lmcheck.claims.claim import Stated, Unread
from lmcheck.core.r_constants import STARS
from lmcheck.documents.blocks import Cell
from lmcheck.sources.text.meanings.dialects import FRAME, Legend
from lmcheck.sources.text.meanings.outputs import Output, Pairs
from lmcheck.sources.text.numbers import Number

_CODE = re.compile(r"\*+|[+†](?=\W{0,3}(?:p\b|\d))|(?<=['˜])\.(?=['â])|(?<!\S)\.(?= ?p ?<)|·")
_THRESHOLD = re.compile(r"(?<![\d.,])(?<!= )(?:\de-0\d|0?[.,]\d{1,6}|\d{1,2}(?:\.\d)? ?(?:%|percent))")
_MENTIONS_P = re.compile(r"\bp ?[<≤]|[Ss]ignif")
_LARGEST = 0.25


def read_stars(output: Output, numbers: Pairs, level: float) -> tuple[Pairs, list[Unread]]:
    """Each code, or the lack of one, as a range of p; and the codes that no legend explains."""
    codes, own = [each for each in output.numbers if each.is_stars], _legend_in(output.text)
    legend = own or (output.dialect.legend if any(each.cell for each in codes) else ())
    if "outside the confidence" in output.text and output.has("conf_low"):  # texreg's
        legend = ((1 - level, "*"),)
    unread = []
    if output.dialect.rounding == "summary" and "Signif. codes" in output.text and own != STARS:
        unread.append(Unread("the legend", "The legend of the stars is not R's. Compare it with its source."))
    untested = {each.row for each, number in numbers if each.role == "p_value" and math.isnan(number.value)}
    pairs = []
    for each in codes:
        stated = _starred(each.cell, legend) if legend else None
        if stated is None:
            reason = "The table has no legend that says what its stars mean, so they are unchecked."
            if each.cell:
                unread.append(Unread("stars", reason, each.cell))
            continue
        if not each.cell and each.row is not None and each.row in untested:
            stated = stated._replace(low=math.nan, high=math.nan)
        elif not each.cell and output.dialect is FRAME:  # many have no dot for p up to 0.1
            stated = stated._replace(low=0.05)
        pairs.append((each, Number(math.nan, stated)))
    return pairs, unread


def _legend_in(text: str) -> Legend:
    """Codes and thresholds come in the same order, whichever stands first."""
    lines = re.sub(r"(?<=[*<,;])[ \t]{0,200}\n", " ", text).split("\n")
    notes = " ".join(line for line in lines if "*" in line and _MENTIONS_P.search(line))[:2000]
    numbers = (found.replace(",", ".") for found in _THRESHOLD.findall(notes))
    limits = [float(n) if n[-1].isdigit() else float(re.split("[ %p]", n)[0]) / 100 for n in numbers]
    limits, codes = [limit for limit in limits if limit <= _LARGEST], _CODE.findall(notes)
    if len(limits) != len(codes) or len(set(zip(limits, codes, strict=True))) != len(set(codes)):
        return ()
    return tuple(sorted(set(zip(limits, codes, strict=True))))


def _starred(code: Cell, legend: Legend) -> Stated | None:
    """The p-values that earn this code, or None if the legend has no such code."""
    limits = [0.0, *(limit for limit, _ in legend), 1.0]
    codes = [*(each for _, each in legend), ""]
    plain = code.replace("\N{ASTERISK OPERATOR}", "*")
    if plain not in codes:
        return None
    place = codes.index(plain)
    return Stated(code or _no_star(code), limits[place], limits[place + 1])


def _no_star(place: Cell) -> Cell:
    words = Cell("no star", place.line, place.column)
    words.whole, words.start = place.whole, place.start
    return words
