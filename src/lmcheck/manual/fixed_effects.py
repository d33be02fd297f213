"""Estimates of absorbed effects. The data fix only their sum in each row, so some are set to 0."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmcheck.core.design import Codes, Design, Floats
from lmcheck.exact.absorption import needed_factors
from lmcheck.manual.statistics import Statistics


class AbsorbedEffects(NamedTuple):
    estimates: list[Floats]  # for each factor, in the order asked for
    references: list[int]  # how many of each factor's levels were set to 0
    undetermined: int  # the further ways in which the effects could change and leave every sum as it is


def absorbed_effects(design: Design, statistics: Statistics, orders: Sequence[Codes]) -> AbsorbedEffects:
    """The first factor takes the constant. Each other has its first level as its reference, by ``orders``.

    Where the rows fall into sets that share no level of the two factors, each set has its own reference.
    """
    assert statistics.absorbed is not None
    effects, (first, *others) = _any_solution(design, statistics), design.absorbed
    references = [0]
    for factor, own, order in zip(others, effects[1:], orders[1:], strict=True):
        sets_of_first, sets = _connected_sets(first.codes, factor.codes, first.size, factor.size)
        shifts = own[order[np.unique(sets[order], return_index=True)[1]]]
        own -= shifts[sets]
        effects[0] += shifts[sets_of_first]
        references.append(len(shifts))
    undetermined = sum(map(len, effects)) - sum(references) - statistics.absorbed.rank
    return AbsorbedEffects(list(map(np.take, effects, orders)), references, undetermined)


def _any_solution(design: Design, statistics: Statistics) -> list[Floats]:
    """Effects whose sum in each row is its fitted value less Xb. A second round mends the rounding."""
    absorption = statistics.absorbed
    assert absorption is not None
    rows, levels = absorption.data
    totals = statistics.fitted - design.matrix @ np.where(statistics.aliased, 0.0, statistics.estimate)
    weights = 1.0 if levels.weights is None else levels.weights
    found = np.zeros(levels.ends[-1])
    for _ in range(2):
        left = weights * (totals - levels.spread(found, slice(None)))
        sums = sum(np.bincount(places, left, len(found)) for places in levels.places)
        found += absorption.dummies.solve(np.atleast_2d(sums))[0]
    needed = dict(zip(needed_factors(rows), np.split(found, levels.ends[:-1]), strict=True))
    return [needed.get(place, np.zeros(factor.size)) for place, factor in enumerate(design.absorbed)]


def _connected_sets(first: Codes, second: Codes, n_first: int, n_second: int) -> tuple[Codes, Codes]:
    """For each level of two factors, the number of the set of levels that rows link it with."""
    from scipy.sparse import coo_array, csgraph  # slow to import

    links = coo_array((np.ones(len(first)), (first, n_first + second)), (n_first + n_second,) * 2)
    sets = csgraph.connected_components(links, directed=False)[1]
    return sets[:n_first], sets[n_first:]
