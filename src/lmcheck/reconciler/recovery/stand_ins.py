"""Columns for the variables that the data lack, as where hidden code renamed one or took its logarithm.

Each is a guess. It counts only if it reproduces more digits than chance could, and it never convicts.
"""

import math
import re
import string
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from lmcheck.claims.claimed import Claimed
from lmcheck.claims.term_names import interacting
from lmcheck.core.findings import note
from lmcheck.core.text import listing
from lmcheck.datafiles.model_frames import mentioned
from lmcheck.errors import InputError
from lmcheck.reconciler.comparison import default_rtol
from lmcheck.reconciler.conventions import adopt
from lmcheck.reconciler.matching import Match
from lmcheck.reconciler.recovery.formulas import NoColumnError

_MOST_COLUMNS = 40  # of data among which one is looked for
_MOST_CELLS = 2_000_000  # of those data
_MOST_TRIES = 50  # for one model
_MOST_IN_VAIN = 100  # fits, for one document
_MOST_LEVELS = 12  # of numbers that are tried as a factor
_MOST_LABELS = 100  # of text that is tried as a factor though its name suggests nothing
_LEAST_SHARED = 3  # letters with which two names begin
_LEAST_BITS = 20  # in the numbers of a variable's own rows: about six digits
_LOGARITHM = re.compile(r"(?:log|ln|l)[._]?(.+)|(.+?)[._](?:log|ln)", re.IGNORECASE)


class StandIn(NamedTuple):
    column: str
    function: Literal["", "log", "factor"] = ""
    is_blind: bool = False  # whether nothing in its name suggested it

    def __str__(self) -> str:
        return f"{self.function}(`{self.column}`)" if self.function else f"`{self.column}`"

    def values(self, frame: pd.DataFrame) -> pd.Series:
        column = frame[self.column]
        if self.function == "factor":
            return column.astype("category")
        return pd.Series(np.log(column)) if self.function == "log" else column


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
        self, claimed: Claimed, frame: pd.DataFrame, fit: Callable[[pd.DataFrame], Match], rtol: float | None
    ) -> Match | None:
        told = claimed.specification
        used = mentioned([told.formula] if told.formula else [told.response, *claimed.terms])
        waiting: list[Chosen] = [{}]
        for _ in range(_MOST_TRIES):
            chosen = waiting.pop()
            try:
                matched = fit(frame.assign(**{name: each.values(frame) for name, each in chosen.items()}))
                if chosen and _is_reproduced(claimed, matched, list(chosen), rtol):
                    self.found |= chosen
                    return _with_note(matched, chosen)
                self.n_in_vain += 1
            except NoColumnError as error:
                taken = {*used, *(each.column for each in chosen.values())}
                spare = [name for name in frame if name not in taken and frame[name].notna().any()]
                waiting += reversed(list(self._next(error.names, chosen, frame, spare)))
            except InputError:
                pass
            if not waiting:
                break
        return None

    def _next(
        self, lacking: Sequence[str], chosen: Chosen, frame: pd.DataFrame, spare: Sequence[str]
    ) -> Iterator[Chosen]:
        """Names that suggest a column are settled first. Only one is looked for by its numbers alone."""
        parts = dict.fromkeys(part for name in lacking for part in interacting(name))
        if not chosen.keys().isdisjoint(_without_levels(list(parts))):  # a stand-in lacks those levels
            return
        names = _without_levels([name for name in parts if name not in chosen and name not in frame])
        for name in names:
            earlier = [self.found[name]] if name in self.found and self.found[name].column in frame else []
            if likely := dict.fromkeys([*earlier, *_by_name(name, frame, spare)]):
                yield from ({**chosen, name: each} for each in likely)
                return
        has_blind = any(each.is_blind for name, each in chosen.items() if name not in self.found)
        if len(names) == 1 and not has_blind and self.n_in_vain < _MOST_IN_VAIN:
            usable = (column for column in spare if not _names_rows(frame[column]))
            yield from ({**chosen, names[0]: StandIn(column, is_blind=True)} for column in usable)


def _without_levels(names: Sequence[str]) -> list[str]:
    """``edu2`` beside ``edu3`` stands for the factor ``edu``."""
    stems = [name.rstrip(string.digits) for name in names]
    return list(
        dict.fromkeys(
            stem if stem and stems.count(stem) > 1 else name for name, stem in zip(names, stems, strict=True)
        )
    )


def _by_name(name: str, frame: pd.DataFrame, spare: Sequence[str]) -> list[StandIn]:
    own, logged = _letters(name), _LOGARITHM.fullmatch(name)
    same = [StandIn(column) for column in spare if _letters(column) == own]
    logarithms = [
        StandIn(column, "log")
        for column in frame
        if logged and _letters(column) == _letters(logged[1] or logged[2]) and _is_positive(frame[column])
    ]
    alike = [StandIn(column) for column in spare if _is_part(*sorted([own, _letters(column)], key=len))]
    factors = [StandIn(each.column, "factor") for each in alike if _may_be_codes(frame[each.column])]
    return same or [*logarithms, *alike, *factors]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _is_part(short: str, long: str) -> bool:
    return len(short) >= _LEAST_SHARED and (long.startswith(short) or long.endswith(short))


def _may_be_codes(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and 2 < column.nunique() <= _MOST_LEVELS


def _names_rows(column: pd.Series) -> bool:
    return column.dtype.kind not in "iuf" and column.nunique() > _MOST_LABELS


def _is_positive(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and bool(column.min() > 0)


def _is_reproduced(claimed: Claimed, matched: Match, names: Sequence[str], rtol: float | None) -> bool:
    """A variable that no row names, such as the response, shows in every number."""
    if matched.wrong or matched.unplaced or matched.uncertain:
        return False
    case = adopt(claimed, matched, default_rtol(claimed, matched.refit.statistics) if rtol is None else rtol)
    bits = [
        (check.term or "", math.log2(abs(check.claimed) / (stated.high - stated.low)))
        for check, (_, stated) in zip(case.checks, case.origins, strict=True)
        if check.status == "agrees" and stated and 0 < stated.high - stated.low < abs(check.claimed)
    ]
    return not case.wrong and all(
        sum([each for term, each in bits if name in term] or [each for _, each in bits]) >= _LEAST_BITS
        for name in names
    )


def _with_note(matched: Match, chosen: Chosen) -> Match:
    pairs = listing([f"{each} for `{name}`" for name, each in chosen.items()], 12)
    message = f"The data lack some of its variables. Its numbers are reproduced with {pairs}."
    doubt = f"The data lack some of its variables, and to take {pairs} is a guess. Give those columns."
    return replace(matched, notes=[*matched.notes, note(message)], uncertain=doubt)
