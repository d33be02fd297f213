"""The reference grid: the values of the data's columns at which marginal means are taken.

Searle, Speed and Milliken, "Population marginal means in the linear model". A factor takes each of its
levels, and a numeric column its mean. A term is averaged over only the factors that it has, so the whole grid
is never formed.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Design, Floats
from lmcheck.core.text import quoted
from lmcheck.errors import InputError
from lmcheck.exact.combinations import weighted_means
from lmcheck.manual.axes import Axis

MAX_GRID_CELLS = 50_000_000  # rows times coefficients
MAX_GRID_ROWS = 1_000_000


@dataclass(frozen=True, eq=False)
class Nesting:
    """A factor whose levels mean something only within those of others."""

    parents: tuple[str, ...]
    occurs: NDArray[np.bool_]  # by its level, then by each parent's
    own_parents: bool  # whether a level settles the parents', as a town does its county


@dataclass(frozen=True, eq=False)
class ReferenceGrid:
    design: Design
    axes: Mapping[str, Axis]
    shown: tuple[str, ...]  # the first varies fastest. The other axes are averaged over
    nestings: Mapping[str, Nesting]
    proportional: bool  # whether the levels averaged over weigh as they do in the data, and not equally

    @classmethod
    def of(
        cls,
        design: Design,
        axes: Mapping[str, Axis],
        shown: Sequence[str],
        *,
        aliased: bool,
        proportional: bool,
    ) -> "ReferenceGrid":
        return cls(design, axes, tuple(shown), _nestings(design, axes, aliased=aliased), proportional)

    def with_parents(self, names: Sequence[str]) -> list[str]:
        """These axes, then any that one of them is nested in and that is not shown."""
        parents = {
            parent for name in names if name in self.nestings for parent in self.nestings[name].parents
        }
        return [*names, *(name for name in self.axes if name in parents and name not in self.shown)]

    def moved(self, axis: Axis) -> "ReferenceGrid":
        return replace(self, axes={**self.axes, axis.name: axis})

    def cells(self) -> dict[str, NDArray[np.intp]]:
        """For each shown axis, its position in each row. Nested factors show only what can occur."""
        self._check_size([self.shown])
        cells = self._crossed(self.shown)
        possible = np.ones(self._size(self.shown), bool)
        for name, nesting in self.nestings.items():
            if name in cells and (nesting.own_parents or cells.keys() >= set(nesting.parents)):
                hidden = tuple(i for i, parent in enumerate(nesting.parents, 1) if parent not in cells)
                places = tuple(cells[one] for one in (name, *nesting.parents) if one in cells)
                possible &= np.asarray(nesting.occurs.any(axis=hidden))[places]
        return {name: places[possible] for name, places in cells.items()}

    def layers(self) -> Floats:
        """[L r] with a row for each of the ``cells``, so that Lβ − r is its marginal mean."""
        cells, blocks = self.cells(), self._blocks()
        self._check_size(list(blocks))
        grids = [self._crossed(names) for names in blocks]
        sizes = [self._size(names) for names in blocks]
        rows = np.split(self._encoded(grids, sizes), np.cumsum(sizes)[:-1])
        layers = np.zeros((2, len(cells[self.shown[0]]), len(self.design.columns) + 1))
        for (names, columns), grid, block in zip(blocks.items(), grids, rows, strict=True):
            shown = [name for name in names if name in self.shown]
            count = self._size(shown)
            weigh = self._proportional_weights if self.proportional else self._equal_weights
            weights = weigh(grid, len(block)).reshape(count, -1)
            means = weighted_means(block[:, columns].reshape(count, -1, len(columns)), weights)
            places = (
                np.ravel_multi_index([cells[n] for n in shown], self._shape(shown), order="F")
                if shown
                else [0]
            )
            layers[:, :, columns] = means[:, places]
        return layers

    def _blocks(self) -> dict[tuple[str, ...], list[int]]:
        """The columns, by the axes along which they vary: those to average over first."""
        sources = [*column_sources(self.design), frozenset(() if self.design.offset is None else self.axes)]
        varying = {read: self._varying(read) for read in set(sources)}
        blocks: dict[tuple[str, ...], list[int]] = {}
        for column, read in enumerate(sources):
            blocks.setdefault(varying[read], []).append(column)
        return blocks

    def _varying(self, read: Iterable[str]) -> tuple[str, ...]:
        names = set(read)
        for name, nesting in self.nestings.items():
            if name in names or (name in self.shown and nesting.own_parents):
                names.update([name, *nesting.parents])
        varying = (name for name, axis in self.axes.items() if name in names and len(axis.labels) > 1)
        return tuple(sorted(varying, key=lambda name: name in self.shown))

    def _equal_weights(self, grid: Mapping[str, NDArray[np.intp]], size: int) -> Floats:
        """Whole numbers, equal but for nesting: each parent counts once, however many levels it holds."""
        weights = np.ones(size)
        for name, nesting in self.nestings.items():
            if name not in grid or (name in self.shown and not nesting.own_parents):
                continue
            shares = nesting.occurs if name in self.shown else equal_shares(nesting.occurs)
            weights *= shares[tuple(grid.get(one, 0) for one in (name, *nesting.parents))]
        return weights

    def _proportional_weights(self, grid: Mapping[str, NDArray[np.intp]], size: int) -> Floats:
        """How often each combination that is averaged over occurs; a nested level, within its parents."""
        averaged = [name for name in grid if name not in self.shown and self.axes[name].codes is not None]
        weights = np.ones(size)
        if crossed := [name for name in averaged if name not in self.nestings]:
            counts = self._frequencies(crossed)
            weights *= (counts / counts.max())[tuple(grid[name] for name in crossed)]
        for name in (name for name in averaged if name in self.nestings):
            family = (name, *self.nestings[name].parents)
            counts = self._frequencies(family)
            totals = counts.sum(axis=0)
            weights *= (counts / np.where(totals > 0, totals, 1.0))[tuple(grid.get(one, 0) for one in family)]
        return weights

    def _frequencies(self, names: Sequence[str]) -> Floats:
        """The rows in each cell, or their total weight. Those at levels that ``at`` left out do not count."""
        codes = {name: axis.codes for name, axis in self.axes.items() if axis.codes is not None}
        kept = np.logical_and.reduce([own >= 0 for own in codes.values()])
        cells = np.ravel_multi_index([codes[name][kept] for name in names], self._shape(names))
        weights = None if self.design.weights is None else self.design.weights[kept]
        counts = np.bincount(cells, weights, self._size(names)).astype(float)
        if not counts.any():
            raise InputError(
                "No row has the levels that `at` chooses, so there are no proportions to average by."
            )
        return counts.reshape(self._shape(names))

    def _shape(self, names: Sequence[str]) -> list[int]:
        return [len(self.axes[name].labels) for name in names]

    def _size(self, names: Sequence[str]) -> int:
        return math.prod(self._shape(names))

    def _crossed(self, names: Sequence[str]) -> dict[str, NDArray[np.intp]]:
        places = (
            np.unravel_index(np.arange(self._size(names)), self._shape(names), order="F") if names else ()
        )
        return dict(zip(names, places, strict=True))

    def _check_size(self, blocks: list[tuple[str, ...]]) -> None:
        rows = sum(map(self._size, blocks))
        limit = min(MAX_GRID_ROWS, MAX_GRID_CELLS // (len(self.design.columns) + 1))
        if rows > limit:
            largest = max(blocks, key=self._size)
            raise InputError(
                f"The grid over {quoted(largest)} needs {rows:,} rows, and the limit for "
                f"this model is {limit:,}. Choose fewer levels or values with `at`, or fewer `by` variables."
            )

    def _encoded(self, grids: list[dict[str, NDArray[np.intp]]], sizes: list[int]) -> Floats:
        """[X -offset] for the grids, one under another. An axis that a grid lacks is at its first value."""
        firsts = [np.zeros(size, np.intp) for size in sizes]
        data: dict[str, Any] = {
            name: axis.values[
                np.concatenate([g.get(name, first) for g, first in zip(grids, firsts, strict=True)])
            ]
            for name, axis in self.axes.items()
        }
        assert self.design.encode is not None
        matrix, offset = self.design.encode(data)
        rows = np.column_stack([matrix, np.zeros(len(matrix)) if offset is None else -offset])
        if not np.isfinite(rows).all():
            row = np.isfinite(rows).all(axis=1).argmin()
            where = ", ".join(f"{name} = {values[row]}" for name, values in data.items())
            raise InputError(f"The formula is undefined at {where}. Choose other values with `at`.")
        return rows


def column_sources(design: Design) -> list[frozenset[str]]:
    """For each column of the design, those of the data that it is made from."""
    return [frozenset(s for part in column.parts for s in part.variable.sources) for column in design.columns]


def written_parents(name: str, terms: set[frozenset[str]]) -> list[str]:
    """What a variable is nested in by the formula: those that are in each of its terms, and in another."""
    own = [term for term in terms if name in term]
    elsewhere = frozenset().union(*terms.difference(own))
    return sorted(elsewhere.intersection(*own)) if own else []


def equal_shares(occurs: NDArray[np.bool_]) -> Floats:
    """Whole weights for the levels that occur, by level and parent, with the same total in every parent."""
    held = np.maximum(occurs.sum(axis=0), 1)
    return np.asarray(occurs * (float(math.lcm(*np.unique(held).tolist())) / held))


def _nestings(design: Design, axes: Mapping[str, Axis], *, aliased: bool) -> dict[str, Nesting]:
    """A factor is nested in another that is in each of its terms, or that each of its levels settles.

    The second takes a pass over the rows, and matters only where it has left some column aliased.
    """
    factors = {name: axis for name, axis in axes.items() if axis.codes is not None}
    terms = set(column_sources(design))
    found = {}
    for name, axis in factors.items():
        settled = [other for other, parent in factors.items() if aliased and axis.is_finer_than(parent)]
        in_formula = written_parents(name, terms)
        written = [other for other in factors if other in in_formula]
        if parents := tuple(dict.fromkeys(settled + written)):
            family = [axis, *(factors[parent] for parent in parents)]
            if math.prod(len(one.labels) for one in family) <= MAX_GRID_CELLS:
                found[name] = Nesting(parents, _occurring(family), len(settled) == len(parents))
    return found


def _occurring(factors: list[Axis]) -> NDArray[np.bool_]:
    """Rows at levels that ``at`` left out have the code -1, and fall in a last place that is cut off."""
    occurs = np.zeros([len(axis.labels) + 1 for axis in factors], bool)
    occurs[tuple(axis.codes for axis in factors)] = True
    return occurs[(slice(-1),) * len(factors)]
