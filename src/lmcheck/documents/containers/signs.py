"""The many ways to set a sign. Each kind of minus becomes "-", and no sign is dropped."""

import re
from string import ascii_lowercase, ascii_uppercase

_SAME = str.maketrans(
    {
        **dict.fromkeys("\u2212\u02d7\u2796\ufe63\uff0d", "-"),
        **dict.fromkeys("\u00ad\u2060", ""),  # a soft hyphen and a word joiner
        **dict.fromkeys("∗⁎", "*"),
        **dict.fromkeys("˜∼", "~"),
        "ˆ": "^",
        "\xa0": " ",
        "ﬀ": "ff",
        "ﬁ": "fi",
        "ﬂ": "fl",
        "ﬃ": "ffi",
        "ﬄ": "ffl",
    }
)
# A dash is a minus only before a number. In "18–24" it is part of a name, which the data may have too.
_DASH = re.compile(r"(?:(?<![\w)\]%*])|(?<=\d[eE]))[\u00ad\u2010-\u2015](?=\u2060?[.,·]?\d)")
_SET_APART = re.compile(
    r"(?:(?<=[=(\[<>])|(?<=[=(\[<>,; ] ))[\u2212\u2013][ \xa0\u2009\u200a\u202f](?=\.?\d)"
)
_LEADING = re.compile(r"^[-\u2013] (?=\.?\d)")
_POWER_OF_TEN = re.compile(r"(?<=\d) ?[×x·*] ?10([⁻⁺]?[⁰¹²³⁴-⁹]+)")
_LOWERED = str.maketrans("⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹", "-+0123456789")

# What the Symbol font shows for each code. Word also keeps these among the private characters, from U+F000.
_SYMBOL_FONT = str.maketrans(
    ascii_lowercase + ascii_uppercase + "\xa2\xa3\xb1\xb3\xb4\xb7\xb9\xbb\xbe\xd7",
    "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ′≤±≥×•≠≈—·",
)
_PRIVATE = re.compile("[\uf020-\uf0ff]")
_UNKNOWN_SIGN = re.compile(r"(?<![\w)\]])[\ue000-\uf8ff\ufffd]\d*\.\d|\d[\ue000-\uf8ff\ufffd]\d\d")


def plain_signs(text: str) -> str:
    if text.isascii():
        return text
    if "\n" in text:  # most lines need nothing
        return "\n".join(map(plain_signs, text.split("\n")))
    text = _PRIVATE.sub(lambda private: in_symbol_font(chr(ord(private[0]) - 0xF000)), text)
    text = _POWER_OF_TEN.sub(lambda power: "e" + power[1].translate(_LOWERED), text)
    return _DASH.sub("-", _SET_APART.sub(" -", text)).translate(_SAME)


def with_sign_closed_up(cell: str) -> str:
    """Some publishers put a space after a minus."""
    return _LEADING.sub("-", cell)


def in_symbol_font(text: str) -> str:
    return text.translate(_SYMBOL_FONT)


def has_unknown_sign(text: str) -> bool:
    """Whether a glyph that has no character stands where a number's sign or decimal point would."""
    return not text.isascii() and bool(_UNKNOWN_SIGN.search(text))
