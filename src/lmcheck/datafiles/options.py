"""The answers to what a file can leave open."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from lmcheck.errors import InputError, Option

BY_COLUMN = ("missing", "not_missing", "unit")  # the options whose values may be written COLUMN=VALUE
OF_COLUMNS = ("text", "codes_for")  # those whose values are columns
_SINGLE: dict[str, tuple[Any, str]] = {
    "sheet": ((str, Integral), "a name or a number"),
    "table": ((str, Integral), "a name or a number"),
    "encoding": (str, "a name such as 'cp1252'"),
    "separator": (str, "one character"),
    "header_row": (Integral, "a row's number"),
}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Rows count from 1, as a spreadsheet shows them. A ``header_row`` of 0 says that there is none."""

    sheet: str | int | None = None
    table: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    dates: str | None = None
    header_row: int | None = None
    skip_row: Collection[int] = ()
    ragged: bool = False
    missing: Collection[str] = ()
    not_missing: Collection[str] = ()
    unit: Collection[str] = ()
    text: Collection[str] = ()
    codes: bool = False
    codes_for: Collection[str] = ()

    def __post_init__(self) -> None:
        for name, (kind, wanted) in _SINGLE.items():
            given = getattr(self, name)
            if given is not None and (not isinstance(given, kind) or isinstance(given, bool)):
                raise InputError(f"{name} is {given!r}. Give {wanted}.")
        for name in ("ragged", "codes"):
            if not isinstance(getattr(self, name), bool | None):
                raise InputError(f"{name} is {getattr(self, name)!r}. Give True or False.")
        for name in (*BY_COLUMN, *OF_COLUMNS):
            object.__setattr__(self, name, _words(name, getattr(self, name)))
        rows = as_texts("skip_row", self.skip_row)
        if not all(row.isdecimal() and int(row) for row in rows) or (self.header_row or 0) < 0:
            raise InputError(
                "Rows are whole numbers, counted from 1. A header in row 0 means that there is none."
            )
        object.__setattr__(self, "skip_row", frozenset(map(int, rows)))
        if self.header_row == 0 and self.table is not None:
            raise InputError(
                ["Tables are told apart by their headers, so ", Option("table")],
                [" cannot go with ", Option("header-row", 0), "."],
            )
        if str(self.decimal) not in ("None", ".", ","):
            raise InputError(f"The decimal mark is '.' or ',', not {self.decimal!r}.")
        if str(self.dates) not in ("None", "dmy", "mdy", "ymd"):
            raise InputError(f"The order of dates is dmy, mdy or ymd, not {self.dates!r}.")
        separator = self.separator
        if separator is not None and (
            len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'
        ):
            raise InputError(f"The separator is one ASCII character, such as ';', not {separator!r}.")

    def columns_named(self, names: Collection[str]) -> list[str]:
        """The columns that the options speak of, whether or not they are among the file's ``names``."""
        words = (word for option in BY_COLUMN for word in getattr(self, option))
        return [*self.text, *self.codes_for, *filter(None, (split_column(word, names)[0] for word in words))]

    def for_column(self, name: str, names: Collection[str]) -> "ReadOptions":
        """The options with only the values that hold for this one of the file's ``names``."""
        own: dict[str, Any] = {}
        for option in BY_COLUMN:
            pairs = (split_column(word, names) for word in getattr(self, option))
            own[option] = [value for column, value in pairs if column in (None, name)]
        return replace(self, **own) if self.missing or self.not_missing or self.unit else self


def split_column(word: str, names: Collection[str]) -> tuple[str | None, str]:
    """``age=99`` as a column and a value. ``99`` and ``<=5`` are values for every column."""
    for sign in re.finditer("=", word):
        if word[: sign.start()] in names:
            return word[: sign.start()], word[sign.end() :]
    named = re.fullmatch(r"(\w[^=]*)(?<![<>])=(.*)", word, re.DOTALL)
    return (named[1], named[2]) if named else (None, word)


def as_texts(argument: str, given: Any) -> tuple[str, ...]:
    """An argument that takes one name or number, or several."""
    if given is None:
        return ()
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    values = list(given) if several else [given]
    if not all(isinstance(value, str | Real) for value in values):
        raise InputError(f"{argument} is {given!r:.80}. Give a name or a number, or a list of them.")
    return tuple(map(str, values))


def _words(option: str, given: Any) -> tuple[str, ...]:
    if option in BY_COLUMN and isinstance(given, Mapping):
        return tuple(f"{name}={word}" for name, words in given.items() for word in as_texts(option, words))
    return as_texts(option, given)
