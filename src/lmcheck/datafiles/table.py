"""What every reader returns, and how it speaks of a file."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from lmcheck.errors import InputError, LmcheckWarning, Wording, pieces_of, separated

MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000


@dataclass(frozen=True)
class Table:
    """A file's columns, named but not yet interpreted, so that only those in use can be at fault."""

    source: str  # the file, and the sheet, as messages name it
    names: Sequence[str]  # as the header has them, repeats included
    # The columns at these positions, indexed by row number. Those at the second list of
    # positions are wanted as they were written, not as numbers.
    load: Callable[[list[int], list[int]], list[pd.Series]]
    row_names: pd.Index | None = None
    decimal: str | None = "."  # None if the file does not show which mark it uses
    typed: bool = False  # the format has its own missing values, so that the text "NA" is a level
    keeps_text: bool = False  # the format is R's own, so text stays as it is, even where it spells numbers
    value_labels: Mapping[int, Mapping[Any, str]] = field(default_factory=dict)  # by position, then by code
    variable_labels: Mapping[str, str] = field(default_factory=dict)  # by name
    name: str | None = None  # what the file itself calls the table

    @property
    def labels(self) -> pd.Index | None:
        """The row names, unless they only count the rows."""
        return None if isinstance(self.row_names, pd.RangeIndex) else self.row_names


def note(*message: Wording) -> None:
    """Tell the user of a choice that was made in reading."""
    warnings.warn("".join(map(str, pieces_of(message))), LmcheckWarning, stacklevel=2)


def quote(text: object) -> str:
    """A name or a cell as a message shows it: short, on one line, and with no control characters."""
    text = str(text)
    return repr(text if len(text) <= 50 else text[:47] + "...")


def quote_all(items: Iterable[object]) -> str:
    quoted = [quote(item) for item in items]
    return ", ".join(quoted[:10]) + (f" and {len(quoted) - 10:,} more" if len(quoted) > 10 else "")


def one_of(choices: Sequence[Wording], limit: int = 5) -> Wording:
    """``a, b or c``, or the first few and how many more."""
    *first, last = (
        choices if len(choices) <= limit else [*choices[: limit - 1], f"{len(choices) - limit + 1:,} more"]
    )
    return [separated(", ", first), " or ", last] if first else last


def check_size(source: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{source} has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{source}: {rows:,} rows of {columns:,} columns are over the limit of {MAX_CELLS:,} cells in "
            "memory. `lmcheck verify` takes a Parquet folder of any size."
        )
