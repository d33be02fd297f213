"""Rows put in order, or into groups, by the values of some keys."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from lmcheck.core.design import Codes, Floats
from lmcheck.design.values import Value, Vector, one_column

Collation = Callable[[Iterable[str]], list[str]]


def sort_key(value: Value, collation: Collation = sorted) -> Floats:
    """Numbers in the order of the values. Only R's own ``order`` sorts text by the locale."""
    if isinstance(value, Vector):
        return one_column(value).sort_keys()
    ranks = {
        level: rank for rank, level in enumerate(collation(value.levels) if value.text else value.levels)
    }
    return value.spread([ranks[level] for level in value.levels])


def in_order(keys: Sequence[Floats]) -> Codes:
    """Stable, with missing values last."""
    return np.lexsort(keys[::-1])


class Groups:
    """The rows that share all their keys, numbered in the order of those. Missing is a value like any."""

    def __init__(self, keys: Sequence[Value], length: int) -> None:
        self.codes: Codes = np.zeros(length, np.intp)
        for key in keys:
            distinct, ranks = np.unique(sort_key(key), return_inverse=True)
            self.codes = np.unique(self.codes * len(distinct) + ranks, return_inverse=True)[1]
        self.sizes: Codes = np.bincount(self.codes, minlength=0 if keys else 1)
        self.starts: Codes = np.cumsum(self.sizes) - self.sizes  # in ``order``

    @cached_property
    def order(self) -> Codes:
        """The rows, group by group."""
        return np.argsort(self.codes, kind="stable")

    @cached_property
    def places(self) -> Codes:
        """Where each row stands in its group, from 0."""
        return np.argsort(self.order) - self.starts[self.codes]

    @property
    def first_rows(self) -> Codes:
        return self.order[self.starts]

    def members(self) -> list[Codes]:
        return np.split(self.order, self.starts[1:]) if len(self.sizes) else []

    def rows_at(self, places: Floats) -> Codes:
        """For each row, the one at a place in its group; -1 if there is none."""
        inside = (places >= 0) & (places < self.sizes[self.codes])
        found = self.order[self.starts[self.codes] + np.where(inside, places, 0).astype(np.intp)]
        return np.where(inside, found, -1)
