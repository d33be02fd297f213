"""How far a claim may be from the recomputed value: ``rtol`` times its size, or times its floor."""

import math
from itertools import repeat

import numpy as np

from lmcheck.manual import CATALOGUE, Statistics
from lmcheck.manual.conditioning import EPSILON

_UNDERFLOW = 1e-300  # doubles run out of digits below this


def allowance(name: str, value: float, statistics: Statistics, rtol: float) -> float:
    """How far a claim may be from one recomputed value of a statistic."""
    entry = CATALOGUE[name]
    if entry.kind == "amount" and rtol:
        return rtol * (abs(value) if entry.floor is None else max(abs(value), entry.floor(statistics)))
    if entry.kind == "probability":
        # An error of rtol in t moves p by up to 2 rtol |log p|: so p is as strict as its t, and no more.
        return rtol * value * (1 - 2 * math.log(value)) + _UNDERFLOW if value > 0 else _UNDERFLOW
    if entry.kind == "condition":
        # A decomposition in doubles states the smallest singular value only to epsilon of the largest.
        return value * (rtol + 8 * EPSILON * value)
    return 0.0


def allowances(
    name: str, values: list[float], statistics: Statistics, rtol: float, *, labelled: bool = False
) -> list[float]:
    """The same for each of its values. A column's floor is not for those that are ``labelled`` otherwise."""
    entry = CATALOGUE[name]
    if not (entry.kind == "amount" and rtol):
        return [allowance(name, value, statistics, rtol) for value in values]
    floor = 0.0 if entry.floor is None else entry.floor(statistics)
    if labelled and isinstance(floor, np.ndarray):
        floor = 0.0
    floors = floor.tolist() if isinstance(floor, np.ndarray) else repeat(floor)
    return [rtol * scale for scale in map(max, map(abs, values), floors)]
