"""A named cause, and the few ways of wording that all causes share."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

Code = Literal[
    "aliased",
    "ill-conditioned",
    "low-precision",
    "non-finite",
    "zero-weights",
    "perfect-fit",
    "degenerate-covariance",
    "formula-trap",
    "column-type",
    "intercept",
    "convention",
    "unexplained",
]
CODES: tuple[Code, ...] = Code.__args__  # type: ignore[attr-defined]


class Finding(NamedTuple):
    code: Code
    severity: Literal["error", "note"]
    message: str  # the term or row, the cause, the right value and the remedy

    def __str__(self) -> str:
        return f"{self.severity} [{self.code}]: {self.message}"


def listing(items: Iterable[Any], limit: int = 5) -> str:
    """``a, b and c``, or the first few and how many more."""
    texts = [str(item) for item in items]
    if len(texts) > limit:
        texts[limit - 1 :] = [f"{len(texts) - limit + 1:,} more"]
    return texts[0] if len(texts) == 1 else f"{', '.join(texts[:-1])} and {texts[-1]}"


def quoted(names: Iterable[str]) -> str:
    return listing(f"`{name}`" for name in names)


def number(value: float, digits: int = 4) -> str:
    return "undefined" if value != value else f"{value:.{digits}g}"


def is_not(right: float, wrong: float) -> str:
    """``0.965, not 0.0201``, with the digits that it takes to tell them apart."""
    digits = next((d for d in range(3, 17) if number(right, d) != number(wrong, d)), 3)
    digits += digits > 3
    return f"{number(right, digits)}, not {number(wrong, digits)}"
