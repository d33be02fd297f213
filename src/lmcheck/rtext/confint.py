"""R's ``print(confint(fit))``."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from lmcheck.core.design import Floats
from lmcheck.rtext.layout import matrix_lines
from lmcheck.rtext.notebook import TextTable
from lmcheck.rtext.numbers import format_fixed, format_numbers
from lmcheck.rtext.printout import TablePrintout


@dataclass(frozen=True, eq=False, repr=False)
class ConfidenceIntervals(TablePrintout):
    names: Sequence[str]
    limits: Floats  # a row for each name: lower, upper
    aliased: Sequence[bool]
    level: float
    digits: int

    @property
    def _headings(self) -> list[str]:
        tail = (1 - self.level) / 2
        return [f"{percent} %" for percent in format_fixed([100 * tail, 100 * (1 - tail)], 3)]

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.limits, list(self.names), self._headings, copy=True)

    def lines(self) -> list[str]:
        return matrix_lines(self.names, self.text_table().numbers)

    def text_table(self) -> TextTable:
        columns = [
            format_numbers([None if na else v for v, na in zip(side, self.aliased, strict=True)], self.digits)
            for side in self.limits.T.tolist()
        ]
        numbers = list(zip(self._headings, columns, strict=True))
        return TextTable(f"{100 * self.level:g}% confidence intervals", [], [("", self.names)], numbers, [])
