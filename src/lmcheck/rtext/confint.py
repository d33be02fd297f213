"""R's ``print(confint(fit))``."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lmcheck.core.design import Floats
from lmcheck.rtext.layout import matrix_lines
from lmcheck.rtext.numbers import format_fixed, format_numbers
from lmcheck.rtext.printout import Printout


@dataclass(frozen=True, eq=False, repr=False)
class ConfidenceIntervals(Printout):
    names: Sequence[str]
    limits: Floats  # a row for each name: lower, upper
    aliased: Sequence[bool]
    level: float
    digits: int

    @property
    def _headings(self) -> list[str]:
        tail = (1 - self.level) / 2
        return [f"{percent} %" for percent in format_fixed([100 * tail, 100 * (1 - tail)], 3)]

    def to_frame(self) -> Any:
        return pd.DataFrame(self.limits, list(self.names), self._headings, copy=True)

    def lines(self) -> list[str]:
        columns = [
            format_numbers([None if na else v for v, na in zip(side, self.aliased, strict=True)], self.digits)
            for side in self.limits.T.tolist()
        ]
        return matrix_lines(self.names, list(zip(self._headings, columns, strict=True)))
