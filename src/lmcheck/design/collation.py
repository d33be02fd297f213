"""Text in the order of desktop R, which collates by Unicode's rules: a, A, b, B.

Letters decide first, then accents, then case. Spaces and punctuation count, and come before digits.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache

_SIGNS = "\t\n\r _-–—,;:!¡?¿.·'‘’\"“”«»()[]{}§¶@*/\\&#%`´^¯¨¸°©®+±÷×<=>¬|¦~−⁄≤≥¤¢$£¥€"
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304\u0335"
# Letters that sort as others with a mark, though Unicode does not decompose them.
_SPELLED = {
    "ø": "o\u0338",
    "ł": "l\u0335",
    "đ": "d\u0335",
    "ħ": "h\u0335",
    "ð": "d\u036f",
    "æ": "a\u036fe",
    "œ": "o\u036fe",
    "ß": "s\u036fs",
    "ς": "σ",
}
# Letters that sort after every word that has another letter in their place.
_FOLLOWS = {"ı": "i", "ŋ": "n", "й": "и", "і": "и", "ї": "и", "є": "е"}
_LAST = "\U0010ffff"


def r_sorted(levels: Iterable[str]) -> list[str]:
    return sorted(levels, key=collation_key)


def collation_key(text: str) -> tuple[str, ...]:
    return (*map("".join, zip(*map(_weights, text), strict=True)), text)


@cache
def _weights(character: str) -> tuple[str, str, str]:
    """What one character adds to each of the three comparisons."""
    lower = character.lower()
    if character in _SIGNS:
        return "1" + chr(_SIGNS.index(character)), "0", "0"
    case = "2" if lower != character else "0" if unicodedata.is_normalized("NFKC", character) else "1"
    if lower in _FOLLOWS:
        return "4" + _FOLLOWS[lower] + _LAST + lower, "0", case
    letters = accents = cases = ""
    for piece in _SPELLED.get(lower) or unicodedata.normalize("NFKD", lower).lower():
        kind = unicodedata.category(piece)
        if unicodedata.combining(piece):
            accents += chr(ord("1") + _ACCENTS.index(piece)) if piece in _ACCENTS else piece
        elif kind not in ("Cc", "Cf"):
            sign = "1" + chr(_SIGNS.index(piece)) if piece in _SIGNS else "2" + piece
            letters += {"N": "3" + piece, "L": "4" + piece, "M": "4" + piece}.get(kind[0], sign)
            accents += "0"
            cases += case
    return letters, accents, cases
