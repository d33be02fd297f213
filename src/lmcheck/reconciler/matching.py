"""Which column of a model each claimed term means."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from lmcheck.claims.claimed import Claimed, Positions
from lmcheck.claims.refit import Refit
from lmcheck.claims.term_names import Mentions, mentions_of, read_names, respelled
from lmcheck.core.design import Column, Covariance
from lmcheck.core.findings import Finding
from lmcheck.core.text import plain


class Surroundings(Protocol):
    """What the data behind a model can give beyond the model itself."""

    def clustered(self, covariance: Covariance) -> Covariance:
        """The covariance with its ``by`` columns read."""

    def groupings(self) -> Iterator[str]:
        """The columns that somebody may have clustered by."""

    def neighbours(self) -> Iterator[tuple[str, Refit]]:
        """Nearby models with the same columns, each after the words for how it differs."""

    def as_named(self) -> "tuple[str, Match] | None":
        """The formula and model that the claims' own terms spell out, if the data have them."""


@dataclass(frozen=True, eq=False)
class Match:
    refit: Refit
    positions: Positions
    references: frozenset[int] = frozenset()  # the claimed terms that only hold a reference level's place
    notes: Sequence[Finding] = ()  # on what had to be taken from the claims
    doubts: Sequence[Finding] = ()  # notes that matter only if something is wrong
    data: Surroundings | None = None
    wrong: int = 0  # how many estimates and errors disagreed while the model was being recovered
    uncertain: str = ""  # why a mismatch would not convict: the step that was not followed, and the remedy
    steps: Sequence[str] = ()  # of the document, on which the model rests

    @property
    def unplaced(self) -> list[int]:
        """The claimed terms that the model lacks."""
        return [row for row, j in enumerate(self.positions) if j is None and row not in self.references]


def match(claimed: Claimed, refit: Refit, rows: Sequence[Mentions | None] | None = None) -> Match:
    """``rows`` holds each term's name taken apart, if that has been done."""
    columns = refit.design.columns
    if rows is None:
        variables = refit.design.variables
        rows = read_names(claimed, list(variables.values()))
        rows = respelled(rows, {label: variable.levels for label, variable in variables.items()})
    positions = (
        _positions(claimed.terms, rows, columns)
        if claimed.columns is None
        else [j if j is not None and j < len(columns) else None for j in claimed.columns]
    )
    bases = {(part.variable.label, part.reference) for column in columns for part in column.parts}
    blank = {row for row, (value, _) in claimed.per_term("estimate").items() if math.isnan(value)}
    references = {
        row
        for row in blank | claimed.conventions.placeholders
        if positions[row] is None and any((each.label, each.level) in bases for each in rows[row] or ())
    }
    return Match(refit, positions, frozenset(references))


def _positions(names: Sequence[str], rows: Sequence[Mentions | None], columns: Sequence[Column]) -> Positions:
    """Two columns may share a name, and then they come in order."""
    free: dict[Hashable, list[int]] = defaultdict(list)
    for position, column in enumerate(columns):
        for key in (plain(column.name), _key(mentions_of(column)), column.alias):
            free[key].append(position)
    free.pop(None, None)
    taken: dict[int, int] = {}
    used: set[int] = set()
    for keys in (map(plain, names), (None if each is None else _key(each) for each in rows)):
        for row, wanted in enumerate(keys):
            found = next((position for position in free.get(wanted, ()) if position not in used), None)
            if row not in taken and found is not None:
                taken[row] = found
                used.add(found)
    return [taken.get(row) for row in range(len(names))]


def _key(mentions: Mentions) -> Hashable:
    return tuple(sorted((each.label, plain(each.level)) for each in mentions))
