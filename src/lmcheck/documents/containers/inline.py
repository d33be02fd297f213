"""The markup within a line of Markdown. Stars after a number are never taken for emphasis."""

import re
from html import unescape

from lmcheck.documents.containers.building import LOWER, RAISE
from lmcheck.documents.containers.html import BLOCK_TAG
from lmcheck.documents.containers.latex_text import to_text

_INLINE_TAG = "a|b|big|br|code|em|font|i|img|small|span|strong|sub|sup|tt|u"
_TAG = re.compile(
    rf"<(/?)({BLOCK_TAG.pattern}|{_INLINE_TAG})(?:\s++[\w-]++=[^<>\n]*+|\s*+/?)>", re.IGNORECASE
)
_ENTITY = re.compile(r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_MATHS = re.compile(r"(?<![\\A-Za-z_])\$(?=\S)([^$]{1,200})\$(?![A-Za-z])|(?<=[A-Za-z])\$(\^[^$]{1,200})\$")
_EMPHASIS = re.compile(
    r"(?<![^\s(\[])(\*{1,3}|_{1,2})(?=[^\s*_])([^*]{1,200}?)(?<=\S)\1(?![^\s*)\]:,.;!?\\])"
)
_LEGEND = re.compile(r"p\s*[<≤=]", re.IGNORECASE)
_CARETS = re.compile(r"(?<!\\)\^((?:\\?[*+†.])+|\w)\^")
_ESCAPE = re.compile(r"\\([^\w\s]|_)")
_MARKUP = re.compile(r"[<&$*_^\\]")


def without_tags(text: str) -> str:
    """A line with HTML's entities read and its common tags gone. R's ``<none>`` and ``<2e-16`` stay."""
    return _ENTITY.sub(lambda entity: unescape(entity[0]).replace("\n", " "), _TAG.sub(_for_tag, text))


def _for_tag(tag: re.Match[str]) -> str:
    name = tag[2].lower()
    if name == "sup":
        return LOWER if tag[1] else RAISE
    return " " if name == "br" or BLOCK_TAG.fullmatch(name) else ""


def inline_text(text: str) -> str:
    if not _MARKUP.search(text):
        return text
    text = _MATHS.sub(lambda maths: to_text(maths[1] or maths[2]), text)
    if not _LEGEND.search(text):
        text = _EMPHASIS.sub(r"\2", text)
    return _ESCAPE.sub(r"\1", without_tags(_CARETS.sub(rf"{RAISE}\1{LOWER}", text)))
