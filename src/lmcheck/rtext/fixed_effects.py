"""The table of a fit's absorbed effects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.core.design import AbsorbedFactor, Codes, Design
from lmcheck.core.text import counted, quoted
from lmcheck.manual import Statistics
from lmcheck.manual.fixed_effects import AbsorbedEffects, absorbed_effects
from lmcheck.rtext.notebook import TextTable
from lmcheck.rtext.numbers import format_numbers, zap_small
from lmcheck.rtext.printout import TablePrintout

_MOST_SHOWN = 20  # of each factor's levels


@dataclass(frozen=True, eq=False, repr=False)
class FixedEffects(TablePrintout):
    """``effects["firm"]`` is one factor's, as a Series by level."""

    title: str
    effects: dict[str, pd.Series]
    notes: Sequence[str]
    digits: int

    def __getitem__(self, factor: str) -> pd.Series:
        if factor not in self.effects:
            raise KeyError(f"The model absorbs {quoted(self.effects)}, not `{factor}`.")
        return self.effects[factor].copy()

    def to_frame(self) -> pd.DataFrame:
        own = self.effects.values()
        return pd.DataFrame(
            {
                "factor": np.repeat(np.array(list(self.effects), object), list(map(len, own))),
                "level": np.concatenate([one.index.to_numpy(object) for one in own]),
                "estimate": np.concatenate([one.to_numpy() for one in own]),
            }
        )

    def text_table(self) -> TextTable:
        rows = [
            (factor, ", ".join(map(str, level)) if isinstance(level, tuple) else str(level), estimate)
            for factor, own in self.effects.items()
            for level, estimate in own.iloc[:_MOST_SHOWN].items()
        ]
        factors, levels, estimates = zip(*rows, strict=True)
        cut = [
            f"The first {_MOST_SHOWN} of the {len(own):,} levels of {factor} are shown: the frame has all."
            for factor, own in self.effects.items()
            if len(own) > _MOST_SHOWN
        ]
        numbers = [("estimate", format_numbers(zap_small(estimates, self.digits + 2), self.digits))]
        return TextTable(
            self.title, [], [("factor", factors), ("level", levels)], numbers, [*cut, *self.notes]
        )


def fixed_effects_table(design: Design, statistics: Statistics, digits: int) -> FixedEffects:
    orders = [_sorted_levels(factor) for factor in design.absorbed]
    found = absorbed_effects(design, statistics, orders)
    effects = {
        factor.label: pd.Series(estimates, _index(factor, order), name=factor.label)
        for factor, order, estimates in zip(design.absorbed, orders, found.estimates, strict=True)
    }
    return FixedEffects(f"Fixed effects of {design.response_name}", effects, _notes(design, found), digits)


def _sorted_levels(factor: AbsorbedFactor) -> Codes:
    return np.lexsort([pd.Index(values).factorize(sort=True)[0] for values in reversed(factor.keys)])


def _index(factor: AbsorbedFactor, order: Codes) -> Any:
    values = [np.asarray(own)[order] for own in factor.keys]
    return pd.MultiIndex.from_arrays(values) if len(values) > 1 else pd.Index(values[0])


def _notes(design: Design, found: AbsorbedEffects) -> list[str]:
    first, *others = design.absorbed
    notes = [f"The effects of {first.label} include the constant."]
    for factor, count in zip(others, found.references[1:], strict=True):
        if count == 1:
            notes.append(f"Those of {factor.label} are differences from its first level.")
        else:
            notes.append(
                f"The rows form {count:,} sets that share no level of {first.label} or {factor.label}. The "
                f"first level of {factor.label} in each is 0, so effects compare only within a set."
            )
    if found.undetermined:
        notes.append(
            f"The factors overlap in {counted(found.undetermined, 'more way')}, so other effects would fit "
            "as well. Only their sum in each row is sure."
        )
    return notes
