"""Statistics that other programs print beside a fit, and R's summary does not."""

import math

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.exact.rationals import quotient, root, to_float
from lmcheck.manual.statistics import Statistics


def sequential_ss(statistics: Statistics) -> Floats:
    """The squared error that each column removes, after those before it."""
    tests = statistics.sequential([[column] for column in range(len(statistics.estimate))])
    return np.array([test.sum_of_squares for test in tests])


def partial_ss(statistics: Statistics) -> Floats:
    """The squared error that each column removes, after all the others."""
    return (statistics.estimate / statistics.unit_error) ** 2


def mean_weight(statistics: Statistics) -> float:
    return to_float(statistics.raw_gram.total_weight / statistics.n)


def response_mean(statistics: Statistics) -> float:
    gram = statistics.raw_gram
    return quotient(gram.entry(gram.ones, gram.response), gram.total_weight)


def response_sd(statistics: Statistics) -> float:
    gram = statistics.raw_gram
    return (
        root(gram.sum_of_squares(gram.response, centred=True) / (statistics.n - 1))
        if statistics.n > 1
        else math.nan
    )


def coefficient_of_variation(statistics: Statistics) -> float:
    """The residual standard error as a percentage of the response's mean."""
    mean = response_mean(statistics)
    return 100 * statistics.sigma / mean if mean else math.nan


def root_mean_square(statistics: Statistics) -> float:
    """Of the residuals, with no allowance for the coefficients."""
    return math.sqrt(statistics.residual_ss / statistics.n / mean_weight(statistics))


def unweighted_root_mean_square(statistics: Statistics) -> float:
    return float(np.sqrt(np.mean(statistics.residuals**2)))


def criterion(statistics: Statistics, penalty: float) -> float:
    """An information criterion that, unlike R's, does not count the error variance as a parameter."""
    return -2 * statistics.log_likelihood + penalty * statistics.rank


def press(statistics: Statistics) -> float:
    """The squared error of predicting each row from the others."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.sum((statistics.weighted_residuals / statistics.leverage_complement) ** 2))


def tolerance(statistics: Statistics) -> Floats:
    """The share of each column's variance that the others leave."""
    return 1 / statistics.variance_inflation


def zero_order_correlation(statistics: Statistics) -> Floats:
    """Of each column with the response."""
    gram = statistics.raw_gram
    y, ones = gram.response, gram.ones
    correlations = []
    for j in range(y):
        product = gram.entry(j, y) - gram.entry(j, ones) * gram.entry(ones, y) / gram.entry(ones, ones)
        square = quotient(
            product * product, gram.sum_of_squares(j, centred=True) * gram.sum_of_squares(y, centred=True)
        )
        correlations.append(math.sqrt(square) * (-1 if product < 0 else 1))
    return np.array(correlations)


def partial_correlation(statistics: Statistics) -> Floats:
    """Of what the other columns leave of each column, with what they leave of the response."""
    return np.asarray(statistics.t_value / np.hypot(statistics.t_value, math.sqrt(statistics.df_residual)))


def part_correlation(statistics: Statistics) -> Floats:
    """Of what the other columns leave of each column, with the whole response."""
    return statistics.standardised_estimate / np.sqrt(statistics.variance_inflation)
