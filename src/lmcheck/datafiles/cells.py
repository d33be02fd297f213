"""A column of text as its distinct values, so that each is interpreted once."""

import shlex
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.table import quote
from lmcheck.errors import InputError, Option, Wording, separated

Mask = NDArray[np.bool_]
_LONGEST_TYPED = 120

# Among numbers, dates or TRUE and FALSE these can mean nothing else. Among words they are levels.
# "None" is not one of them, since it also stands for a count of 0.
_NO_NUMBER = (
    *("NaN", "nan", "NAN", "-nan", "N/A", "n/a", "na", "<NA>", "NULL", "null", "NaT", "\\N", "._"),
    *(f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"),  # Stata and SAS
)


def missing_words(options: ReadOptions, *, typed: bool = False) -> list[str]:
    """What stands for a missing value in any column."""
    words = ("", *options.missing, *(() if typed else ("NA", ".", "#N/A")))
    return [word for word in words if word not in options.not_missing]


def missing_numbers(options: ReadOptions) -> list[str]:
    """What stands for a missing value in a column that is not text."""
    return [word for word in (*missing_words(options), *_NO_NUMBER) if word not in options.not_missing]


class CellError(InputError):
    """A cell that does not fit its column. The column can still serve as a factor."""


@dataclass(frozen=True)
class Cells:
    source: str
    name: str
    texts: pd.Series  # in order of first appearance; the index holds each one's code
    codes: NDArray[np.intp]  # per row; -1, or a code that ``texts`` lacks, for a row that is not text
    rows: pd.Index
    n_numbers: int = 0  # further cells, which a workbook already holds as numbers

    @classmethod
    def of(cls, source: str, name: str, column: pd.Series, n_numbers: int = 0) -> "Cells":
        codes, distinct = pd.factorize(column)
        texts = pd.Series(distinct).astype("string").str.strip()
        return cls(source, name, texts, codes, column.index, n_numbers)

    def only(self, keep: Mask) -> "Cells":
        return replace(self, texts=self.texts[keep])

    def without(self, words: list[str]) -> "Cells":
        return self.only(~self.texts.isin(words).to_numpy(bool))

    def match(self, pattern: str) -> Mask:
        return matches(self.texts, pattern)

    def counts(self) -> NDArray[np.intp]:
        """How many rows hold each text."""
        return np.asarray(np.bincount(self.codes + 1)[self.texts.index + 1])

    def mostly(self, kind: Mask, more: int = 0) -> bool:
        """Whether these texts, and ``more`` other cells, are half of the column's rows or distinct values."""
        counts = self.counts()
        distinct = kind.sum() + more
        by_rows = counts[kind].sum() + more >= counts[~kind].sum()
        return bool(distinct and (by_rows or (distinct > 1 and distinct >= (~kind).sum())))

    def spread(self, values: Any) -> pd.Series:
        """From a value for each text to a value for each row, missing where the row has no text."""
        positions = np.full(self.codes.max(initial=-1) + 2, -1)  # the last entry serves code -1
        positions[self.texts.index] = np.arange(len(self.texts))
        return pd.Series(pd.Series(values).array.take(positions[self.codes], allow_fill=True), self.rows)

    def first(self, where: Mask) -> tuple[str, int]:
        """The first of these texts, and the first row that holds it."""
        code = self.texts.index[where][0]
        return str(self.texts.loc[code]), int(self.rows[np.argmax(self.codes == code)])

    def as_missing(self, where: Mask) -> Wording:
        """The options that make the first few of these texts missing values."""
        return separated(
            " ", (option_for("missing", self.name, text) for text in self.texts[where].unique()[:3])
        )

    def as_text(self) -> Option:
        return Option("text", shell_word(self.name))

    def fault(self, where: Mask, *problem: Wording) -> CellError:
        text, row = self.first(where)
        return CellError(f"{place(self.source, self.name)}, row {row}: {quote(text)} ", problem, row=row)


def place(source: str, name: str) -> str:
    return f"{source}, column {quote(name)}"


def matches(texts: pd.Series, pattern: str) -> Mask:
    return np.asarray(texts.str.fullmatch(f"(?:{pattern})").to_numpy(bool))


def shell_word(text: str) -> str:
    """A cell as it would be typed after an option."""
    return shlex.quote(text) if len(text) <= _LONGEST_TYPED else quote(text)


def option_for(option: str, name: str, value: str) -> Option:
    """The option for this column alone: elsewhere 0 or ND can be a value like any other."""
    return Option(option, shell_word(f"{name}={value}"))
