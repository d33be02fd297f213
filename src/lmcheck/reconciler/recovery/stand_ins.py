"""Columns for the variables that the data lack, as where hidden code renamed one or took its logarithm.

Each is a guess. It counts only if it reproduces more digits than chance could, and it never convicts.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lmcheck.claims.claimed import Claimed
from lmcheck.core.findings import note
from lmcheck.core.text import listing
from lmcheck.datafiles.model_frames import mentioned
from lmcheck.errors import InputError
from lmcheck.reconciler.matching import Match
from lmcheck.reconciler.recovery.formulas import NoColumnError

_MOST_COLUMNS = 40  # of data among which one is looked for
_MOST_CELLS = 500_000  # of those data
_MOST_TRIES = 50  # for one model
_MOST_IN_VAIN = 150  # for one document
_LEAST_SHARED = 3  # letters with which two names begin
_LEAST_BITS = 13  # in a variable's own estimates and errors: about four digits
_LOGARITHM = re.compile(r"(?:log|ln|l)[._]?(.+)|(.+?)[._](?:log|ln)", re.IGNORECASE)


class StandIn(NamedTuple):
    column: str
    is_logged: bool = False

    def __str__(self) -> str:
        return f"log(`{self.column}`)" if self.is_logged else f"`{self.column}`"

    def values(self, frame: pd.DataFrame) -> pd.Series:
        return pd.Series(np.log(frame[self.column])) if self.is_logged else frame[self.column]


Chosen = Mapping[str, StandIn]


@dataclass(eq=False)
class StandIns:
    """The search for one document. What served one model is tried first for the next."""

    found: dict[str, StandIn] = field(default_factory=dict)
    n_in_vain: int = 0

    def may_search(self, n_rows: int, n_columns: int) -> bool:
        is_small = n_columns <= _MOST_COLUMNS and n_rows * n_columns <= _MOST_CELLS
        return is_small and (self.n_in_vain < _MOST_IN_VAIN or bool(self.found))

    def refit(
        self, claimed: Claimed, frame: pd.DataFrame, fit: Callable[[pd.DataFrame], Match]
    ) -> Match | None:
        told = claimed.specification
        used = mentioned([told.formula] if told.formula else [told.response, *claimed.terms])
        waiting: list[Chosen] = [{}]
        for n_tries in range(1, _MOST_TRIES + 1):
            chosen = waiting.pop()
            try:
                matched = fit(frame.assign(**{name: each.values(frame) for name, each in chosen.items()}))
                if chosen and _is_reproduced(claimed, matched, list(chosen)):
                    self.found |= chosen
                    return _with_note(matched, chosen)
            except NoColumnError as error:
                taken = {*used, *(each.column for each in chosen.values())}
                spare = [name for name in frame if name not in taken and frame[name].notna().any()]
                waiting += reversed(list(self._next(error.names, chosen, frame, spare)))
            except InputError:
                pass
            if not waiting or n_tries == _MOST_TRIES:
                self.n_in_vain += n_tries
                break
        return None

    def _next(
        self, lacking: Sequence[str], chosen: Chosen, frame: pd.DataFrame, spare: Sequence[str]
    ) -> Iterator[Chosen]:
        """Names that suggest a column are settled first. Only one is looked for by its numbers alone."""
        names = [name for name in lacking if name not in chosen and name not in frame]
        if not names or len(names) < len(lacking):
            return
        for name in names:
            if likely := [self.found[name]] if name in self.found else _by_name(name, frame, spare):
                yield from ({**chosen, name: each} for each in likely if each.column in frame)
                return
        if len(names) == 1 and self.n_in_vain < _MOST_IN_VAIN:
            yield from ({**chosen, names[0]: StandIn(column)} for column in spare)


def _by_name(name: str, frame: pd.DataFrame, spare: Sequence[str]) -> list[StandIn]:
    own, logged = _letters(name), _LOGARITHM.fullmatch(name)
    same = [StandIn(column) for column in spare if _letters(column) == own]
    logarithms = [
        StandIn(column, is_logged=True)
        for column in frame
        if logged and _letters(column) == _letters(logged[1] or logged[2]) and _is_positive(frame[column])
    ]
    alike = [StandIn(column) for column in spare if _is_part(*sorted([own, _letters(column)], key=len))]
    return same or [*logarithms, *alike]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _is_part(short: str, long: str) -> bool:
    return len(short) >= _LEAST_SHARED and (long.startswith(short) or long.endswith(short))


def _is_positive(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and bool(column.min() > 0)


def _is_reproduced(claimed: Claimed, matched: Match, names: Sequence[str]) -> bool:
    """A variable that no row names, such as the response, shows in every row."""
    if matched.wrong or matched.unplaced or matched.uncertain:
        return False
    numbers = [*claimed.per_term("estimate").items()]
    if claimed.conventions.covariances:
        numbers += claimed.per_term("std_error").items()
    bits = [
        (claimed.terms[row], math.log2(abs(value) / max(stated.high - stated.low, 1e-15 * abs(value))))
        for row, (value, stated) in numbers
        if math.isfinite(value) and value
    ]
    return all(
        sum([each for term, each in bits if name in term] or [each for _, each in bits]) >= _LEAST_BITS
        for name in names
    )


def _with_note(matched: Match, chosen: Chosen) -> Match:
    pairs = listing([f"{each} for `{name}`" for name, each in chosen.items()], 12)
    message = f"The data lack some of its variables. The estimates are reproduced with {pairs}."
    doubt = f"{message} That is a guess, and other numbers differ. Give the data with those columns."
    return replace(matched, notes=[*matched.notes, note(message)], uncertain=doubt)
