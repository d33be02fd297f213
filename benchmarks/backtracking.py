"""Look for text on which `verify` takes more than linear time: a long run of one thing, put into an output.

    python benchmarks/backtracking.py

Growth is the processor time with a run of 80,000 characters over four times that with 20,000. So 1 is linear,
and 4 quadratic. The slowest cases are listed, and the script fails if one is slow and grows too quickly.
"""

import contextlib
import sys
import time
import warnings
from itertools import product

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

import lmcheck
from lmcheck.errors import PrintoutError

FILLERS = (
    *("1 ", "x ", "# ", "#", "( ", "1", "* ", "x 1 ", " ", "| ", "-", "\u0301", "e\u0301"),
    *("Estimate ", "Coefficients: ", "Call: a", "t(1) = "),
)
SHORT, LONG = 20_000, 80_000
MOST_GROWTH, LEAST_SECONDS = 2.0, 0.5
STATA = """. regress y x

      Source |       SS           df       MS      Number of obs   =        11
-------------+----------------------------------   F(1, 9)         =     17.99
------------------------------------------------------------------------------
           y |      Coef.   Std. Err.      t    P>|t|     [95% Conf. Interval]
-------------+----------------------------------------------------------------
           x |   .5000909   .1179055     4.24   0.002     .2333701    .7668117
       _cons |   3.000091   1.124747     2.67   0.026     .4557369    5.544445
------------------------------------------------------------------------------
"""


def outputs():
    """Each output, and the words before which a run is put."""
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=["y", "dose"])
    fit = lmcheck.lm("y ~ dose", data)
    yield "R", str(lmcheck.summary(fit)), ("Call:", "Min", "Estimate", "dose  ", "Signif", "Multiple")
    yield "statsmodels", str(smf.ols("y ~ dose", data).fit().summary()), ("Dep.", "coef", "dose", "Omnibus")
    yield "Stata", STATA, ("regress", "Source", "y |", "_cons")
    yield "table", str(lmcheck.table([fit, fit])), ("(1)", "dose")


def seconds(text, before, filler, length):
    text = text.replace(before, filler * (length // len(filler)) + before, 1)
    start = time.process_time()
    with contextlib.suppress(PrintoutError):
        lmcheck.verify(text)
    return time.process_time() - start


def main():
    warnings.simplefilter("ignore")
    rows = []
    for name, text, places in outputs():
        lmcheck.verify(text)  # for the imports
        for before, filler in product(places, FILLERS):
            short, long = (seconds(text, before, filler, length) for length in (SHORT, LONG))
            rows.append((long, long / short * SHORT / LONG, name, before, filler))
    print("| Output | Before | Run of | Seconds | Growth |\n|---|---|---|--:|--:|")
    for long, growth, name, before, filler in sorted(rows, reverse=True)[:8]:
        print(f"| {name} | {before!r} | {filler!a} | {long:.2f} | {growth:.1f} |")
    sys.exit(any(long > LEAST_SECONDS and growth > MOST_GROWTH for long, growth, *_ in rows))


if __name__ == "__main__":
    main()
