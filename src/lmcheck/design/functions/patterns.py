"""``grepl``, for the regular expressions that mean the same to R and to Python, and cannot run for long."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np

from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.registry import function
from lmcheck.design.labels import as_text
from lmcheck.design.limits import MAX_MATCHINGS
from lmcheck.design.settings import flag, string
from lmcheck.design.values import Value, Vector, logical

_PIECE = re.compile(
    r"""(?P<set>\[\^?+\]?+(?:\[:[a-z]+:\]|[^]\\[])*+\])
    |(?P<repeat>(?:[*+?]|\{\d{1,3}(?:,\d{0,3})?\})\??)
    |(?P<plain>\\[dDsSwWbB]|\\[^\w<>`']|[^\\[{])
    |(?P<unknown>.)""",
    re.VERBOSE | re.DOTALL,
)
_CLASSES: dict[str, Callable[[str], bool]] = {
    "alpha": str.isalpha,
    "digit": "0123456789".__contains__,
    "alnum": lambda letter: letter.isalpha() or letter.isdecimal(),
    "upper": str.isupper,
    "lower": str.islower,
    "space": lambda letter: letter.isspace() and letter not in "\xa0\u2007\u202f",
    "punct": lambda letter: unicodedata.category(letter)[0] in "PS",
}


@function("grepl")
def grepl(
    pattern: Value,
    x: Value,
    ignore_case: Value | None = None,
    perl: Value | None = None,
    fixed: Value | None = None,
) -> Vector:
    """As in R, a missing value does not match."""
    text = as_text(x)
    compiled = compiled_for(text.levels, pattern, ignore_case, perl, fixed)
    return logical(
        np.array([*(compiled.search(label) is not None for label in text.levels), False])[text.codes]
    )


def compiled_for(
    labels: Sequence[str], pattern: Value, ignore_case: Value | None, perl: Value | None, fixed: Value | None
) -> re.Pattern[str]:
    """A pattern, with R's settings for it, that is safe to match against these labels."""
    wanted, is_perl = string(pattern, "pattern"), flag(perl, "perl")
    if flag(fixed, "fixed"):
        return re.compile(re.escape(wanted))
    flags = (re.NOFLAG if is_perl else re.DOTALL) | (flag(ignore_case, "ignore.case") and re.IGNORECASE)
    try:
        return re.compile(_in_python(wanted, labels, perl=is_perl), flags)
    except (re.error, RecursionError):
        raise _unusable("is not a regular expression that can be read") from None


def _in_python(pattern: str, labels: Sequence[str], *, perl: bool) -> str:
    alphabet, longest = set().union(*labels), max(map(len, labels), default=0)
    if perl and re.search(r"\[:|\\[a-zA-Z]", pattern) and not "".join(alphabet).isascii():
        raise _unusable("has a class of letters, which with perl = TRUE depends on R's build beyond ASCII")
    pieces, groups, ways, repeatable = [""], 0, 1, False
    for match in _PIECE.finditer(pattern):
        kind, piece = match.lastgroup, match[0]
        if kind == "unknown" or (kind == "repeat" and not repeatable and pieces[-1] + piece != ")?"):
            raise _unusable(f"has `{pieces[-1]}{piece}`, which is not supported")
        repeatable = kind != "repeat" and piece not in ("(", ")")
        groups += (piece == "(") - (piece == ")")
        if kind == "repeat" and not piece.strip("{}").isdigit():
            ways *= 2 if piece == "?" else longest + 1
        elif piece == "|":  # outside a group, each alternative starts afresh
            ways = 2 * ways if groups else 1
        if ways > MAX_MATCHINGS:
            raise _unusable("has too many repeats and choices for text this long")
        if piece == "$" and not perl:
            piece = r"\Z"
        pieces.append(_letter_set(piece, alphabet) if kind == "set" else piece)
    return "".join(pieces)


def _letter_set(piece: str, alphabet: set[str]) -> str:
    """A class such as [:alpha:] becomes those of the labels' letters that are in it."""

    def members(match: re.Match[str]) -> str:
        if match[1] is None:
            return re.escape(match[0])
        if match[1] not in _CLASSES:
            raise _unusable(f"has `{match[0]}`, which is not supported")
        return re.escape("\0" + "".join(sorted(filter(_CLASSES[match[1]], alphabet))))

    return "[" + re.sub(r"\[:([a-z]+):\]|[&~|]", members, piece[1:])


def _unusable(fault: str) -> EvaluationError:
    return EvaluationError(f"the pattern {fault}. Simplify it, or for plain text add fixed = TRUE.")
