"""The recomputed model that claims are held against."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from lmcheck.core.design import Design, Floats
from lmcheck.manual import Statistics


@dataclass(frozen=True, eq=False)
class Refit:
    statistics: Statistics
    names: Sequence[str]  # of its columns
    describe: Callable[[], Design]  # a sound fit's audit never needs the design, and is quicker without

    @classmethod
    def of(cls, design: Design, statistics: Statistics) -> "Refit":
        return cls(statistics, design.names, lambda: design)

    @cached_property
    def design(self) -> Design:
        """Where the data do not fit in memory, it has the columns and counts but not the rows."""
        return self.describe()

    def under(self, statistics: Statistics) -> Self:
        """The same columns, with other statistics."""
        return self if statistics is self.statistics else replace(self, statistics=statistics)

    def residual_quartiles(self, guesses: Sequence[tuple[float, float]]) -> Floats:
        """``guesses`` are ranges where they may lie, which can save a pass over the data."""
        return self.statistics.residual_quartiles

    def weighted_residuals(self) -> Floats:
        return self.statistics.weighted_residuals


def fixed(value: float | None) -> Callable[[Refit], float | None]:
    """The definition of a claim whose right value is known already, or with None cannot be told."""
    return lambda refit: value
