"""Exact order statistics of numbers that can only be visited a part at a time.

Doubles are mapped to integers in the same order. A pass tallies the integers inside some windows:
one by one if few are distinct, else in cells of a power of two. A cell that holds a wanted rank is
a window of the next pass. Tallies add up to the same thing however the numbers were divided.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Floats

Keys = NDArray[np.int64]
MAX_CELLS = 1 << 16
_MAGNITUDE = np.int64(2**63 - 1)


class Window(NamedTuple):
    low: int
    high: int  # included


def _flipped(bits: Keys) -> Keys:
    """A double's bits as an integer that rises with it, or the other way round."""
    return np.where(bits < 0, bits ^ _MAGNITUDE, bits)


def _keys(values: Floats) -> Keys:
    return _flipped((values + 0.0).view(np.int64))


@dataclass(frozen=True, eq=False)
class Tally:
    below: int  # how many lie under the window
    cells: Keys  # the occupied ones, in order: keys without their last ``shift`` bits
    counts: Keys
    shift: int

    @classmethod
    def of(cls, below: int, cells: Keys, counts: Keys, shift: int) -> "Tally":
        """From cells in order, merged into the finest that are few enough."""
        changes = cells[1:].view(np.uint64) ^ cells[:-1].view(np.uint64)
        more = 0
        if len(cells) > MAX_CELLS:
            # Neighbours stay apart until the shift takes the highest bit in which they differ.
            more = int(np.partition(changes, -MAX_CELLS)[-MAX_CELLS]).bit_length()
        starts = np.flatnonzero(np.append(True, changes >> np.uint64(more) != 0))[: len(cells)]
        return cls(below, cells[starts] >> more, np.add.reduceat(counts, starts), shift + more)

    def __add__(self, other: "Tally") -> "Tally":
        shift = max(self.shift, other.shift)
        cells = np.concatenate([tally.cells >> (shift - tally.shift) for tally in (self, other)])
        order = cells.argsort(kind="stable")
        counts = np.concatenate([self.counts, other.counts])
        return Tally.of(self.below + other.below, cells[order], counts[order], shift)

    def locate(self, rank: int) -> Window | None:
        """The cell of the number that has this rank, counted from 0, if it lies in the window."""
        position = int(np.searchsorted(np.cumsum(self.counts), rank - self.below, side="right"))
        if rank < self.below or position == len(self.cells):
            return None
        low = int(self.cells[position]) << self.shift
        return Window(low, low + (1 << self.shift) - 1)


@dataclass(frozen=True, eq=False)
class Search:
    """For the numbers of some ranks, counted from 0. It is over when no window is left to tally."""

    found: dict[int, Window]  # the narrowest that is known to hold each rank
    windows: list[Window]

    @classmethod
    def start(cls, ranks: Sequence[int], guesses: Sequence[tuple[float, float]] = ()) -> "Search":
        everything = Window(-(2**63), 2**63 - 1)
        likely = [Window(*_keys(np.array(guess)).tolist()) for guess in guesses if guess[0] <= guess[1]]
        return cls(dict.fromkeys(ranks, everything), [everything, *likely])

    def tallies(self, values: Floats) -> tuple[Tally, ...]:
        """Those of one part of the numbers."""
        keys = _keys(np.sort(values))
        spans = [(int(keys.searchsorted(a)), int(keys.searchsorted(b, "right"))) for a, b in self.windows]
        return tuple(Tally.of(a, keys[a:b], np.ones(b - a, np.int64), 0) for a, b in spans)

    def narrowed(self, totals: Sequence[Tally]) -> "Search":
        found = dict(self.found)
        for tally in totals:
            for rank, known in found.items():
                if cell := tally.locate(rank):
                    found[rank] = min(known, cell, key=lambda window: window.high - window.low)
        return Search(found, sorted({window for window in found.values() if window.low < window.high}))

    def values(self, ranks: Sequence[int]) -> Floats:
        return _flipped(np.array([self.found[rank].low for rank in ranks], np.int64)).view(np.float64)


def neighbours(count: int, shares: Floats) -> tuple[list[int], Floats]:
    """For R's default quantiles, of type 7: the ranks below them, then those above; and how far between."""
    places = 1 + (count - 1) * shares
    ranks = np.concatenate([np.floor(places), np.ceil(places)]).astype(int) - 1
    return ranks.tolist(), places - np.floor(places)


def interpolated(ranked: NDArray[Any], rest: NDArray[Any]) -> NDArray[Any]:
    """The quantiles, from the numbers that have the ranks of their ``neighbours``."""
    below, above = np.split(ranked, 2)
    return np.where(below == above, below, (1 - rest) * below + rest * above)


# Applies a function to the numbers of each part, and adds up the results place by place.
Sweep = Callable[[Callable[[Floats], tuple[Tally, ...]]], Sequence[Tally]]


def quartiles(sweep: Sweep, count: int, guesses: Sequence[tuple[float, float]]) -> Floats:
    """The least, the quartiles and the greatest of ``count`` numbers.

    It takes one pass if they lie in the narrow ranges of ``guesses``, and else two or rarely more.
    """
    ranks, rest = neighbours(count, np.linspace(0, 1, 5))
    search = Search.start(ranks, guesses)
    while search.windows:
        search = search.narrowed(sweep(search.tallies))
    return interpolated(search.values(ranks), rest)
