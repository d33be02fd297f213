"""What reconciling gives: a check for each number, and findings that say why some do not agree."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from lmcheck.core.text import printable

Status = Literal["agrees", "disagrees", "unchecked"]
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
    "miscopied",
    "other-model",
    "other-errors",
    "misleading",
    "convention",
    "unexplained",
]
CODES: tuple[Code, ...] = get_args(Code)
_MOST_DIGITS = 15


class Citation(NamedTuple):
    """The place in an output that a paper's number is traced to."""

    file: str | None  # None where there is only one document
    line: int
    place: str  # such as "line 12" or "page 3"
    recomputed: bool  # whether that output agrees with the data

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.file, self.place]))


class Check(NamedTuple):
    """One claimed number against the recomputed one."""

    statistic: str
    term: str | None
    claimed: float
    recomputed: float  # NaN if it is undefined, or was not recomputed
    status: Status
    stated: str | None = None  # the claim as it was written, if it was rounded
    source: Citation | None = None

    @property
    def digits(self) -> int | None:
        """The significant digits that agree, up to 15. None where there are none to count."""
        if self.status == "unchecked" or (math.isnan(self.claimed) and self.status == "agrees"):
            return None
        if self.stated is not None and self.stated.startswith(("<", ">")):
            return None
        if self.claimed == self.recomputed:
            return _MOST_DIGITS
        error = abs(self.claimed - self.recomputed) / abs(self.recomputed) if self.recomputed else math.inf
        return min(int(-math.log10(error)), _MOST_DIGITS) if error < 1 else 0


class Finding(NamedTuple):
    code: Code
    severity: Literal["error", "note"]
    message: str  # the term or row, the cause, the right value and the remedy
    explains: tuple[int, ...] = ()  # the checks that it accounts for, by their positions in the audit

    def __str__(self) -> str:
        return f"{self.severity} [{self.code}]: {printable(self.message, block=True)}"


def note(message: str, explains: Iterable[int] = ()) -> Finding:
    return Finding("convention", "note", message, tuple(explains))
