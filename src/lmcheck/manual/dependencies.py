"""Which aliased columns the data do determine, and which columns the others are tied to."""

from dataclasses import replace

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.exact.regression import with_determined
from lmcheck.manual.statistics import Statistics


def with_determined_columns(statistics: Statistics) -> Statistics:
    """Take back the columns that R's rule drops although the data do determine them."""
    aliased = statistics.aliased.nonzero()[0].tolist()
    if statistics.absorbed and all(statistics.dependency(column).within_rounding for column in aliased):
        return statistics
    solution, tol = with_determined(statistics.solution, statistics.tol)
    return statistics if solution is statistics.solution else replace(statistics, solution=solution, tol=tol)


def idle_directions(statistics: Statistics, aliased: list[int]) -> Floats:
    """For each column, a row along which the estimates may move without moving the fitted values."""
    directions = np.zeros((len(aliased), len(statistics.aliased)))
    for direction, column in zip(directions, aliased, strict=True):
        parts = statistics.dependency(column).coefficients
        direction[[column, *parts]] = [1.0, *(-part for part in parts.values())]
    return directions


def shortest_estimate(statistics: Statistics, counted: slice) -> Floats:
    """Of all the least-squares solutions, the one whose ``counted`` coefficients have the least length."""
    aliased = statistics.aliased.nonzero()[0].tolist()
    estimate = np.where(statistics.aliased, 0.0, statistics.estimate)
    idle = idle_directions(statistics, aliased).T
    return estimate - idle @ np.linalg.lstsq(idle[counted], estimate[counted])[0] if aliased else estimate


def tied_columns(statistics: Statistics) -> set[int]:
    """The aliased columns, and those that they are combinations of."""
    aliased = statistics.aliased.nonzero()[0].tolist()
    tied = set(aliased)
    for column in aliased:
        if not tied.issuperset(range(column)):  # only earlier columns can make it up
            tied.update(statistics.dependency(column).coefficients)
    return tied
