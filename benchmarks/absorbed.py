"""Time fixed effects beside R's fixest, from the formula to the printed summary, and show their memory.

python benchmarks/absorbed.py [--rows WORD ...] [--seed N] [--processor-time]

Both sides have 2 threads, or 1 with --processor-time. It needs R with fixest.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import peers
import timing
from inputs import Panel
from tables import Row, against, is_chosen, ms, print_table
from threadpoolctl import threadpool_limits
from timing import median_seconds, peak_megabytes

import lmcheck

TARGETS = {
    Panel(600_000, 30_000): 0.5,
    Panel(600_000, 30_000, years=25): 0.5,
    Panel(500_000, 60_000, firms=3000): 1,
    Panel(500_000, 60_000, firms=12_000): 1,
    Panel(500_000, 60_000, firms=12_000, years=10): None,
    Panel(400_000, countries=150, years=25): None,
}


def summarise(data: Panel) -> lmcheck.Fit:
    fit = lmcheck.lm(data.formula, data.frame, weights=data.weights)
    str(lmcheck.summary(fit))
    return fit


def effects_row(data: Panel, target: float | None) -> Row:
    call, setup = peers.fixest(data)
    estimates = peers.run_r(data.frame, f'{setup}\ncat(sprintf("%.17g", coef({call})))')
    with threadpool_limits(timing.threads()):
        gap = np.abs(estimates / summarise(data).statistics.estimate - 1).max()
        (ours,) = median_seconds(partial(summarise, data))
    theirs = peers.r_seconds(data.frame, f"capture.output(print(summary({call})))", setup)
    return (
        {"Rows; levels": str(data), "lmcheck ms": ms(ours), "fixest ms": ms(theirs)}
        | against(ours / theirs, target)
        | {"lmcheck MB": f"{peak_megabytes(partial(summarise, data)):.0f}"}
        | {"Digits that agree": f"{-np.log10(max(gap, 1e-16)):.0f}"}
    )


def effects(seed: int, words: list[str] | None) -> Iterator[Row]:
    for weights in (None, "w"):
        for panel, target in TARGETS.items():
            if is_chosen(str(data := replace(panel, weights=weights, seed=seed)), words):
                yield effects_row(data, target)


def memory(seed: int) -> Iterator[Row]:
    for rows in (125_000, 500_000, 2_000_000):
        data = Panel(rows, rows // 8, firms=rows // 40, seed=seed)
        _ = data.frame
        yield {"Rows; levels": str(data), "MB": f"{peak_megabytes(partial(summarise, data)):.0f}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="*", help="only panels whose names hold one of these words")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--processor-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()
    timing.clock = time.process_time if options.processor_time else time.perf_counter
    print_table("effects", effects(options.seed, options.rows))
    if not options.rows:
        print_table("memory", memory(options.seed))


if __name__ == "__main__":
    main()
