"""Print the fixed effects beside fixest, and the two hardest summaries, with their ratios and targets.

python benchmarks/targets.py [--seed N] [--processor-time]

It takes about two minutes on an idle machine with 2 cores, and needs R with fixest.
"""

import argparse
import time
import warnings

import timing
from absorbed import effects
from run import fits
from tables import print_table
from threadpoolctl import threadpool_limits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--processor-time", action="store_true", help="on 1 thread, for a busy machine")
    options = parser.parse_args()
    timing.clock = time.process_time if options.processor_time else time.perf_counter
    warnings.simplefilter("ignore")
    with threadpool_limits(timing.threads()):
        print_table("fits", fits(options.seed, ["25000x240", "150x5"]))
        print_table("effects", effects(options.seed, None))


if __name__ == "__main__":
    main()
