"""Put a column's name where an output shows its label, as SPSS, esttab and stargazer do."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from lmcheck.claims.claimed import Claimed
from lmcheck.claims.term_names import interacting, is_intercept
from lmcheck.core.findings import note
from lmcheck.core.text import listing, quoted
from lmcheck.reconciler.matching import Match

_LEAST_KEPT = 12  # letters and digits of a label that was cut short with no mark
_LEVEL = re.compile(r"(?P<variable>.+?)(?: ?= ?(?P<after>[^=]+)|\[(?P<within>.+)\])")


def with_names(claimed: Claimed, labels: Mapping[str, str], columns: Sequence[str]) -> Claimed:
    """``labels`` are by column. A column's own name comes before any label."""
    if not labels:
        return claimed
    names, told = _Names(labels, columns), claimed.specification
    response = told.response and (names.column(told.response) or told.response)
    told = told._replace(
        response=response,
        predictors=tuple(map(names.term, told.predictors)),
        factors=frozenset(map(names.term, told.factors)),
    )
    return replace(claimed, terms=list(map(names.term, claimed.terms)), specification=told)


def with_labels_placed(claimed: Claimed, matched: Match) -> Match:
    """A table's own label is for the one column left with its estimate. Without one, it cannot convict."""
    told, estimates = claimed.specification, claimed.per_term("estimate")
    if not (told.uncertain and told.formula and matched.unplaced) or claimed.kind == "output":
        return matched
    positions, refit = list(matched.positions), matched.refit
    for row in matched.unplaced:
        low, high = estimates[row][1][1:] if row in estimates else (math.nan, math.nan)
        spare = [j for j in range(len(refit.names)) if j not in positions]
        alike = [j for j in spare if low <= refit.statistics.estimate[j] <= high]
        if len(alike) != 1:
            labels = quoted(claimed.terms[row] for row in matched.unplaced)
            doubt = f"No one term of its model has the name or the estimate of {labels}. {told.uncertain}"
            return replace(matched, uncertain=doubt)
        positions[row] = alike[0]
    pairs = [f"`{claimed.terms[row]}` is `{refit.names[positions[row] or 0]}`" for row in matched.unplaced]
    return replace(matched, positions=positions, notes=[note(f"By the estimates, {listing(pairs, 12)}.")])


def _letters(text: str) -> str:
    """Readers respell a name's signs and spaces, so those tell nothing."""
    return re.sub(r"[\W_]", "", text).casefold()


class _Names:
    def __init__(self, labels: Mapping[str, str], columns: Sequence[str]) -> None:
        self.columns = set(columns)
        self.labels = {name: text for name, text in labels.items() if name in self.columns}
        self.letters = {name: _letters(text) for name, text in self.labels.items()}

    def column(self, text: str) -> str | None:
        """The only one with this label: whole, after its name, or cut short."""
        if text in self.columns or is_intercept(text) or not (shown := _letters(text)):
            return None
        start, _, end = map(_letters, text.partition("~"))  # which is Stata's mark for what it left out
        same = [name for name, own in self.labels.items() if text in (own, f"{name} {own}")]
        alike = [name for name, own in self.letters.items() if own == shown]
        cut = [name for name, own in self.letters.items() if own.startswith(start) and own.endswith(end)]
        found = same or alike or (cut if "~" in text or len(shown) >= _LEAST_KEPT else [])
        return found[0] if len(found) == 1 else None

    def term(self, text: str) -> str:
        if whole := self.column(text):
            return whole
        parts = interacting(text)
        named = [self._part(part) for part in parts]
        return text if named == parts else ":".join(named)

    def _part(self, text: str) -> str:
        if (level := _LEVEL.fullmatch(text)) and (column := self.column(level["variable"])):
            return f"{column}[{level['after'] or level['within']}]"
        return self.column(text.strip()) or text
