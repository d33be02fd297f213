"""Switch off each route through ``exact/`` in turn, and print how many times slower some input becomes.

python benchmarks/routes.py [--rows WORD ...] [--seed N] [--processor-time]

A route that exists only for speed stays while it gains 1.3 on an ordinary input.
"""

import argparse
import math
import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import timing
from awkward import DESIGNS
from inputs import Input, Panel
from tables import Row, is_chosen, ms, print_table
from timing import median_seconds

import lmcheck

LEAST_GAIN = 1.3


class Route(NamedTuple):
    name: str
    switch: str  # within lmcheck
    off: Any
    inputs: list[Input | Panel | str]  # a string names an awkward design


def nothing(*_: Any) -> None:
    return None


SMALL = [Input(150, 5), Input(1000, 10), Input(1000, 50)]
ROUTES = [
    Route("Solver: doubles, corrected once", "exact.solvers.choice._NARROW", 0, SMALL),
    Route("Solver: rationals for few columns", "exact.solvers.choice._FEW_COLUMNS", 0, [Input(150, 5), Input(150, 5, kind="badly scaled"), "Raw"]),
    Route("Rank: plain in doubles", "exact.regression._if_plainly_kept", nothing, [*SMALL, Input(5000, 240)]),
    Route("Rank: Cholesky in long fixed point", "exact.solvers.rank._MOST_BITS", 0, ["Nested factors", "More columns"]),
    Route("Products: rough", "exact.gram._FEWEST_ENTRIES", math.inf, [Input(300_000, 20), Input(100_000, 20, kind="weights"), Input(10000,240)]),
    Route("Products: slices to a depth", "exact.gram._FIRST_DEPTH", 200, ["A Gaussian basis", "Kernel"]),
    Route("Products: dummies as counts", "exact.products.indicators._FEWEST", math.inf, [Input(20_000, 205, 200)]),
    Route("Products: rows shared among threads", "exact.threads._LONG", math.inf, [Input(1_000_000, 20)]),
    Route("Quartiles: only the nearest rows", "manual.residuals._MANY_ROWS", math.inf, [Input(300_000, 20), Panel(600_000,30_000)]),
    Route("Effects: few levels factorised", "exact.effects.schur._FEW_LEVELS", 0, [Panel(600_000, 30_000, years=25), Panel(1000,100,years=10),Panel(50000,6000,firms=300)]),
    Route("Effects: conjugate gradients", "exact.effects.schur._FEW_LEVELS", math.inf, [Panel(500_000, 60_000, firms=3000)]),
]


def route_row(route: Route, given: Input | Panel | str, seed: int) -> Row:
    if isinstance(given, str):
        given = next(name for name in DESIGNS if name.startswith(given))
        make, rows, columns = DESIGNS[given]
        data = make(np.random.default_rng(seed), rows, columns)
    else:
        data = replace(given, seed=seed)

    def summarise() -> str:
        return str(lmcheck.summary(lmcheck.lm(data.formula, data.frame, weights=data.weights)))

    def without() -> str:
        with switch:
            return summarise()

    switch = mock.patch(f"lmcheck.{route.switch}", route.off)
    assert summarise() == without()
    on, off = median_seconds(summarise, without, warm_up=False, budget=0.5)
    gain = f"{off / on:.2f}" + (" **too little**" if off / on < LEAST_GAIN else "")
    return {"Route": route.name, "Input": str(given), "With it ms": ms(on), "Without ms": ms(off), "Gain": gain}


def routes(seed: int, words: list[str] | None) -> Iterator[Row]:
    for route in ROUTES:
        if is_chosen(route.name, words):
            yield from (route_row(route, given, seed) for given in route.inputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="*", help="only routes whose names hold one of these words")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--processor-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()
    timing.clock = time.process_time if options.processor_time else time.perf_counter
    warnings.simplefilter("ignore")
    print_table("routes", routes(options.seed, options.rows))


if __name__ == "__main__":
    main()
