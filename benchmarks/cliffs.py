"""Time awkward designs beside a plain statsmodels fit of the same matrix and its summary.

python benchmarks/cliffs.py [--rows WORD ...] [--quick] [--seed N] [--processor-time]

statsmodels' time counts as at least 0.1 s. "Needed MB" is the design and its exact cross-products, which
have seven digits to an entry.
"""

import argparse
import time
import warnings
from collections.abc import Iterator
from itertools import product

import numpy as np
import statsmodels.api as sm
import timing
from awkward import DESIGNS, Awkward, noisy
from tables import Row, is_chosen, marked, ms, print_table
from timing import median_seconds, peak_megabytes

import lmcheck

TARGET = 2
LEAST_SECONDS = 0.1
LARGE = 3_000_000  # entries, from which a design is timed once


def cliff_row(name: str, data: Awkward) -> Row:
    def summarise() -> lmcheck.Fit:
        fit = lmcheck.lm(data.formula, data.frame, weights=data.weights)
        str(lmcheck.summary(fit))
        return fit

    fits, latest = [], []
    peak = peak_megabytes(lambda: fits.append(summarise().design))
    X, y, weights = fits[0].matrix, fits[0].response, fits[0].weights

    def fit() -> None:
        latest[:] = [(sm.OLS(y, X) if weights is None else sm.WLS(y, X, weights)).fit()]
        latest[0].summary()

    rounds = 1 if X.size > LARGE else 3
    theirs, ours, audit = median_seconds(
        fit, summarise, lambda: lmcheck.audit(latest[0]), budget=0, rounds=rounds, warm_up=False
    )
    base = max(theirs, LEAST_SECONDS)
    return {
        "Design": f"{name}, {X.shape[0]:,} × {X.shape[1]:,}",
        "statsmodels ms": ms(theirs),
        "lm + summary": marked(ours / base, TARGET),
        "audit": marked(audit / base, TARGET),
        "lm MB": f"{peak:,.0f}",
        "Needed MB": f"{(X.nbytes + 7 * 8 * X.shape[1] ** 2) / 1e6:,.0f}",
    }


def cliffs(seed: int, words: list[str] | None, *, shrink: int = 1) -> Iterator[Row]:
    for name, (make, rows, columns) in DESIGNS.items():
        if is_chosen(name, words):
            yield cliff_row(name, make(np.random.default_rng(seed), rows // shrink, columns // shrink))


def far_weights(seed: int, words: list[str] | None, *, shrink: int = 1) -> Iterator[Row]:
    """Many rows then have a leverage so near to 1 that doubles keep no digit of the difference."""
    rows, columns = 1500 // shrink, 300 // shrink
    rng = np.random.default_rng(seed)
    weightings = {
        "Over 30 powers of ten": 10 ** rng.uniform(-30, 0, rows),
        "Over 200 powers of ten": 10 ** rng.uniform(-200, 0, rows),
        "A kernel, down to 1e-300": np.exp(-(rng.uniform(0, 26, rows) ** 2)),
    }
    aliased, dummies = rng.normal(size=(2, rows, columns))
    aliased[:, -1] = aliased[:, 0] + aliased[:, 1]
    dummies[:, : columns // 2] = rng.integers(columns // 2, size=(rows, 1)) == np.arange(columns // 2)
    for (name, weights), (kind, X) in product(
        weightings.items(), {"aliased": aliased, "dummies": dummies}.items()
    ):
        if is_chosen(name, words):
            yield {"Weights": name, "Columns": kind} | _per_row_times(X, noisy(rng, X, weights))


def _per_row_times(X: np.ndarray, data: Awkward) -> Row:
    calls = {
        "recompute s": lambda: lmcheck.recompute(X, data.frame["y"], data.frame["w"]),
        "augment s": lambda: lmcheck.augment(lmcheck.lm(data.formula, data.frame, weights="w")),
    }
    times = median_seconds(*calls.values(), budget=0, rounds=1, warm_up=False)
    return {name: f"{seconds:.1f}" for name, seconds in zip(calls, times, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="*", help="only designs whose names hold one of these words")
    parser.add_argument("--quick", action="store_true", help="a quarter of the rows and of the columns")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--processor-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()
    timing.clock = time.process_time if options.processor_time else time.perf_counter
    warnings.simplefilter("ignore")
    for table in (cliffs, far_weights):
        print_table(table.__name__, table(options.seed, options.rows, shrink=4 if options.quick else 1))


if __name__ == "__main__":
    main()
