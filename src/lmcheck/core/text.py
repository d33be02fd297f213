"""Numbers, lists and the user's own names in a sentence."""

import difflib
import re
from collections.abc import Iterable
from typing import Any

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_PLAIN = str.maketrans("‘’“”\N{MINUS SIGN}", "''\"\"-", "\N{ZERO WIDTH SPACE}\N{BYTE ORDER MARK}")


def printable(text: object, *, block: bool = False) -> str:
    """Text with its control characters spelled out, so that a terminal shows them and does not obey them.

    A ``block``, such as a whole printout, keeps its line ends and tabs.
    """
    kept = "\n\t" if block else ""
    return _CONTROL.sub(lambda match: match[0] if match[0] in kept else ascii(match[0])[1:-1], str(text))


def plain(text: str) -> str:
    """Text with straight quotes and single spaces."""
    return " ".join(text.translate(_PLAIN).split())


def listing(items: Iterable[Any], limit: int | None = 5, last: str = "and") -> str:
    """``a, b and c``, or the first few and how many more."""
    texts = [str(item) for item in items]
    if limit is not None and len(texts) > limit:
        texts[limit - 1 :] = [f"{len(texts) - limit + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def quoted(names: Iterable[str]) -> str:
    return listing(f"`{name}`" for name in names)


def nearest(name: object, known: Iterable[str], limit: int = 3) -> list[str]:
    """The known names that this one may be a slip for, the likeliest first. Letter case does not count."""
    folded = {one.casefold(): one for one in known}
    matches = difflib.get_close_matches(str(name)[:200].casefold(), folded, limit, cutoff=0.5)
    return [folded[match] for match in matches]


def number(value: float, digits: int = 4) -> str:
    return "undefined" if value != value else f"{value:.{digits}g}"


def is_not(right: float, wrong: float) -> str:
    """``0.965, not 0.0201``, with the digits that it takes to tell them apart."""
    digits = next((d for d in range(3, 17) if number(right, d) != number(wrong, d)), 3)
    digits += digits > 3
    return f"{number(right, digits)}, not {number(wrong, digits)}"


def plural(noun: str, count: int) -> str:
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {plural(noun, count)}"


def capitalised(text: str) -> str:
    """Unlike ``str.capitalize``, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def rows_named(labels: Iterable[Any]) -> str:
    """``row 4``, or ``rows 4 and 7``."""
    texts = list(labels)
    return f"{plural('row', len(texts))} {listing(texts)}"
