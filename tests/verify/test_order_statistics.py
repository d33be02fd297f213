"""Quartiles found a part at a time are those of all the numbers sorted."""

from functools import reduce

import numpy as np
import pytest

from lmcheck.core import order_statistics
from lmcheck.core.order_statistics import quartiles


class Parts:
    def __init__(self, values, cuts):
        self.parts = np.split(values, cuts)
        self.passes = self.most_cells = 0

    def __call__(self, tally):
        self.passes += 1
        tallies = [reduce(lambda a, b: a + b, each) for each in zip(*map(tally, self.parts), strict=True)]
        self.most_cells = max(self.most_cells, *(len(each.cells) for each in tallies))
        return tallies


def samples(rng, n):
    return {
        "normal": rng.normal(size=n),
        "ties": rng.integers(-2, 3, n) / 3,
        "zeros of both signs": rng.choice([0.0, -0.0], n),
        "every magnitude": rng.normal(size=n) * 10.0 ** rng.integers(-300, 300, n),
        "neighbouring doubles": 1 + rng.integers(0, 5000, n) * 2.0**-52,
    }


@pytest.mark.parametrize("n", [1, 2, 7, 1000, 5003])
def test_quartiles_are_exact_within_a_bound_on_memory(n, monkeypatch):
    monkeypatch.setattr(order_statistics, "MAX_CELLS", 16)
    rng = np.random.default_rng(n)
    for kind, values in samples(rng, n).items():
        sweep = Parts(values, np.sort(rng.integers(0, n + 1, 6)))
        found = quartiles(sweep, n, [(5.0, 6.0), (np.nan, np.nan)])
        assert found == pytest.approx(np.quantile(values, [0, 0.25, 0.5, 0.75, 1]), rel=4e-16, abs=0), kind
        assert sweep.most_cells <= 16


def test_good_guesses_save_a_pass_and_bad_ones_change_nothing():
    values = np.random.default_rng(0).normal(size=400_001)
    right = np.sort(values)[::100_000]
    for guesses, passes in ((right, 1), (right + 0.1, 2)):
        sweep = Parts(values, [10, 250_000])
        assert (
            quartiles(sweep, len(values), [(q - 1e-3, q + 1e-3) for q in guesses]).tolist() == right.tolist()
        )
        assert sweep.passes == passes
