"""What a column and the response have left once all the other columns are fitted to each."""

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.manual.statistics import Statistics


def added_variable(statistics: Statistics, column: int) -> tuple[Floats, Floats]:
    """For each row, both residuals. The slope of the second on the first is the column's coefficient.

    With C the inverse of X'WX, column j of XC is at right angles to every other column of X, and so is the
    residual of column j over its sum of squares, 1 / Cⱼⱼ. It is in doubles, and meant for plots.
    """
    X = statistics.within_rows.X
    kept, weights = statistics.estimable, np.zeros(X.shape[1])
    row = statistics.normal_equations()[2][kept.index(column)]
    weights[kept] = row / row[kept.index(column)]
    left = X @ weights
    return left, statistics.residuals + statistics.estimate[column] * left
