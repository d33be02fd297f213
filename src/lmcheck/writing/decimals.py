"""Numbers in a column, set so that their decimal points stand under one another."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_DECIMAL = re.compile(r"(\(?)([-<]?)(\d+)(\.\d+)(\)?)(\**)")
_ZEROS = str.maketrans("123456789", "0" * 9)
_NUMBERS = re.compile(r"[(\[]?(?:[-<]?\d+\.\d+(?:e[-+]\d+)?(?:, )?)+[)\]]?\**")


class DecimalCell(NamedTuple):
    """A cell such as ``(-12.345)`` or ``0.5**``, in its parts."""

    opening: str
    sign: str
    whole: str
    fraction: str  # with its point
    closing: str
    stars: str

    @classmethod
    def of(cls, cell: str) -> "DecimalCell | None":
        found = _DECIMAL.fullmatch(cell)
        return cls(*found.groups()) if found else None

    @classmethod
    def widest(cls, cells: Iterable[str]) -> "DecimalCell":
        """The longest of each part in a column."""
        numbers = [cls("", "", "", "", "", ""), *filter(None, map(cls.of, cells))]
        return cls(*(max(parts, key=len) for parts in zip(*numbers, strict=True)))

    def padding(self, widest: "DecimalCell") -> tuple[str, str]:
        """The characters for which to leave room on each side, to make it as wide as the widest."""
        lacking = [longest[len(own) :] for own, longest in zip(self, widest, strict=True)]
        return "".join(lacking[:3]).translate(_ZEROS), "".join(lacking[3:]).translate(_ZEROS)


def with_minus_signs(cell: str) -> str:
    """For a page. A cell that is not all numbers keeps its hyphens."""
    return cell.replace("-", "−") if _NUMBERS.fullmatch(cell) else cell
