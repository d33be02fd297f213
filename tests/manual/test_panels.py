"""The levels that absorbed factors share, as reghdfe counts them."""

import numpy as np
import pytest

from lmcheck.core.design import CLASSICAL, Covariance
from lmcheck.exact.rows import Rows
from lmcheck.manual import Statistics, panels

FIRM = np.repeat(np.arange(6), 4)
YEAR = np.tile(np.arange(4), 6)
APART = YEAR % 2 + 2 * (FIRM >= 3)  # which joins the firms in two sets that share no level


@pytest.mark.parametrize(
    ("second", "covariance", "redundant"),
    [
        (YEAR, CLASSICAL, [0, 1]),
        (APART, CLASSICAL, [0, 2]),
        (YEAR, Covariance("cluster", groups=(FIRM,)), [6, 1]),
    ],
)
def test_redundant_levels(second, covariance, redundant):
    rng = np.random.default_rng(0)
    rows = Rows(rng.normal(size=(24, 1)), rng.normal(size=24), absorbed=(FIRM, second))
    assert panels.redundant_levels(Statistics.of(rows, covariance=covariance), rows) == redundant


@pytest.mark.parametrize("weights", [None, 1.0 + YEAR])
def test_with_no_slope_the_mean_effect_is_the_mean(weights):
    rows = Rows(np.empty((24, 0)), np.sin(np.arange(24.0)), weights, absorbed=(FIRM,))
    found = panels.with_mean_effect(Statistics.of(rows), rows)
    assert found.estimate == pytest.approx([np.average(rows.y, weights=weights)], rel=1e-12)
