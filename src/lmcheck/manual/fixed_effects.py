"""Estimates of absorbed effects. The data fix only their sum in each row, so some are set to 0."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmcheck.core.design import Codes, Design, Floats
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
    effects = [own.copy() for own in statistics.absorbed.effects(statistics.solution)]
    (first, *others), references = design.absorbed, [0]
    idle = sum(map(len, effects)) - statistics.absorbed.rank
    for factor, own, order in zip(others, effects[1:], orders[1:], strict=True):
        if idle == len(others):  # the least that it can be, so rows link all the levels
            sets_of_first, sets = np.zeros(first.size, np.intp), np.zeros(factor.size, np.intp)
        else:
            sets_of_first, sets = _connected_sets(first.codes, factor.codes, first.size, factor.size)
        shifts = own[order[np.unique(sets[order], return_index=True)[1]]]
        own -= shifts[sets]
        effects[0] += shifts[sets_of_first]
        references.append(len(shifts))
    return AbsorbedEffects(list(map(np.take, effects, orders)), references, idle - sum(references))


def _connected_sets(first: Codes, second: Codes, n_first: int, n_second: int) -> tuple[Codes, Codes]:
    """For each level of two factors, the number of the set of levels that rows link it with."""
    from scipy.sparse import coo_array, csgraph  # slow to import

    links = coo_array((np.ones(len(first)), (first, n_first + second)), (n_first + n_second,) * 2)
    sets = csgraph.connected_components(links, directed=False)[1]
    return sets[:n_first], sets[n_first:]
