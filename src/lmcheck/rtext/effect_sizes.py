"""The table of each term's effect size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from lmcheck.core.design import Design
from lmcheck.manual import Statistics
from lmcheck.manual.effect_sizes import EffectSize
from lmcheck.rtext.notebook import TextTable
from lmcheck.rtext.printout import TablePrintout


@dataclass(frozen=True, eq=False, repr=False)
class EffectSizes(TablePrintout):
    title: str
    sizes: Mapping[str, EffectSize]
    notes: Sequence[str]
    digits: int

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.sizes.values()), list(self.sizes), EffectSize._fields, float)

    def text_table(self) -> TextTable:
        """Shares are written to ``digits`` decimals."""
        numbers = [
            (name, ["NA" if value != value else f"{value:.{self.digits}f}" for value in values])
            for name, *values in zip(EffectSize._fields, *self.sizes.values(), strict=True)
        ]
        return TextTable(self.title, [], [("term", list(self.sizes))], numbers, self.notes)


def effect_size_table(
    design: Design,
    statistics: Statistics,
    sizes: Mapping[str, EffectSize],
    type: int,
    level: float,
    digits: int,
) -> EffectSizes:
    notes = [f"Confidence level: {level:g}, two-sided, for the share that both measures estimate"]
    if statistics.covariance.robust:
        notes.append("These assume independent errors of equal variance: they do not use the fit's cov_type.")
    title = f"Effect sizes for {design.response_name}, from Type {'I' * type} sums of squares"
    return EffectSizes(title, sizes, notes, digits)
