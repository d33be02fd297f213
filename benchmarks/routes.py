"""Switch off each route through ``exact/`` in turn, and print how many times slower some input becomes.

python benchmarks/routes.py [--rows WORD ...] [--seed N] [--processor-time]

A route that exists only for speed stays while it gains 1.3 on an ordinary input. Threads gain nothing
in processor time.
"""

import argparse
import math
import pkgutil
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import statsmodels.api as sm
import timing
from awkward import DESIGNS
from inputs import Input, Panel
from tables import Row, is_chosen, ms, print_table
from timing import Call, median_seconds

import lmcheck

LEAST_GAIN = 1.3


Given = Input | Panel | str  # a string names an awkward design


def fitted(data: Any) -> lmcheck.Fit:
    return lmcheck.lm(data.formula, data.frame, weights=data.weights)


def summary(data: Any) -> Call:
    return lambda: str(lmcheck.summary(fitted(data)))


def audit(data: Input) -> Call:
    X, y, _ = data.arrays
    results = sm.OLS(y, X).fit()
    results.summary()
    return lambda: lmcheck.audit(results).status


def type2(data: Input) -> Call:
    return lambda: str(lmcheck.anova(fitted(data), type=2))


class Route(NamedTuple):
    name: str
    switches: dict[str, Any]  # attributes within lmcheck, and the values that switch the route off
    given: Given
    work: Callable[[Any], Call] = summary


def nothing(*_: Any) -> None:
    return None


ROUTES = [
    Route("Solver: doubles, corrected once", {"exact.solvers.choice._NARROW": 0}, Input(1000, 10), audit),
    Route("Rank: plain in doubles", {"exact.regression._if_plainly_kept": nothing}, Input(1000, 50)),
    Route("Rank: Cholesky in long fixed point", {"exact.solvers.rank._MOST_BITS": 0}, "Nested factors"),
    Route("Products: rough", {"exact.gram._FEWEST_ENTRIES": math.inf}, Input(300_000, 20)),
    Route("Products: slices to a depth", {"exact.gram._FIRST_DEPTH": 200}, "Gaussian bumps that overlap"),
    Route(
        "Products: dummies as counts",
        {"exact.products.indicators._FEWEST": math.inf},
        Input(20_000, 205, 200),
    ),
    Route(
        "Products: times a vector, from the rows",
        {"exact.solvers.refinement._WIDE": math.inf},
        Input(10_000, 240, kind="skewed weights"),
    ),
    Route("Products: rows shared among threads", {"exact.threads._LONG": math.inf}, Input(1_000_000, 20)),
    Route(
        "Quartiles: the nearest rows alone", {"manual.residuals._MANY_ROWS": math.inf}, Panel(600_000, 30_000)
    ),
    Route(
        "Hypotheses: plain doubles",
        {"manual.hypothesis.coefficient_scores": nothing, "exact.plain_combinations._MOST_LOSS": 0},
        Input(500, 8),
        type2,
    ),
    Route(
        "Effects: few levels factorised",
        {"exact.effects.schur._FEW_LEVELS": 0},
        Panel(5000, 1000, firms=200, years=10, mobility=0.05),
    ),
    Route(
        "Effects: conjugate gradients",
        {"exact.effects.schur._FEW_LEVELS": math.inf},
        Panel(500_000, 60_000, firms=3000),
    ),
    Route(
        "Effects: consistent trials",
        {"exact.effects.references.References.completed": nothing},
        Panel(100_000, countries=80, years=20),
    ),
]


def route_row(route: Route, seed: int) -> Row:
    if isinstance(route.given, str):
        make, rows, columns = DESIGNS[route.given]
        call = route.work(make(np.random.default_rng(seed), rows, columns))
    else:
        call = route.work(replace(route.given, seed=seed))
    places = [switch.rpartition(".") for switch in route.switches]
    places = [(pkgutil.resolve_name(f"lmcheck.{path}"), name) for path, _, name in places]
    usual = [getattr(owner, name) for owner, name in places]

    def switch(values: Iterable[Any]) -> None:
        for (owner, name), value in zip(places, values, strict=True):
            setattr(owner, name, value)

    def without() -> Any:
        switch(route.switches.values())
        result = call()
        switch(usual)
        return result

    assert call() == without()
    on, off = median_seconds(call, without, warm_up=False)
    return {
        "Route": route.name,
        "Input": f"{route.given}: {route.work.__name__}",
        "With it ms": ms(on),
        "Without ms": ms(off),
        "Gain": f"{off / on:.2f}" + (" **too little**" if off / on < LEAST_GAIN else ""),
    }


def routes(seed: int, words: list[str] | None) -> Iterator[Row]:
    return (route_row(route, seed) for route in ROUTES if is_chosen(route.name, words))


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
