"""Time `verify` on generated studies of growing size: logs of 25 models each, and a paper's tables of them.

    python benchmarks/studies.py

Times are wall seconds, in Python and through the command with its page.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import lmcheck

ROWS, COLUMNS, PER_LOG = 500, 14, 25
NAMES = [f"x{k}" for k in range(COLUMNS)]


def write_study(folder, logs, rng):
    data = pd.DataFrame(rng.normal(size=(ROWS, COLUMNS)) @ rng.normal(size=(COLUMNS, COLUMNS)), columns=NAMES)
    for count in range(logs):
        chosen = (rng.choice(data.columns, rng.integers(3, 8), replace=False) for _ in range(PER_LOG))
        fits = [lmcheck.lm(f"{y} ~ {' + '.join(xs)}", data, data_name="d") for y, *xs in chosen]
        printed = "".join(f"> summary(lm({fit.design.formula}, d))\n{lmcheck.summary(fit)}" for fit in fits)
        (folder / f"run{count}.Rout").write_text(f'> d <- read.csv("survey.csv")\n{printed}', "utf-8")
        tables = (lmcheck.table(fits[k : k + 5]).to_latex() for k in range(0, PER_LOG, 5))
        (folder / f"tables{count}.tex").write_text("\n\n".join(tables).replace("\nx", "\nMeasure "), "utf-8")
    return data


def timed(call):
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def main():
    warnings.simplefilter("ignore")
    print("| Documents | Models and columns | Traced | Without data | Command, with its page | With data |")
    print("|--:|--:|--:|--:|--:|--:|")
    for logs in (5, 20, 80):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            data = write_study(folder, logs, np.random.default_rng(logs))
            alone, audit = timed(lambda folder=folder: lmcheck.verify(folder))
            command = [sys.executable, "-m", "lmcheck", "verify", folder, "-o", folder / "page.html"]
            whole, _ = timed(lambda command=command: subprocess.run(command, capture_output=True))
            data.to_csv(folder / "survey.csv", index=False)
            with_data, refitted = timed(lambda folder=folder: lmcheck.verify(folder))
        assert refitted.ok, refitted
        traced = sum(any(check.source for check in part.checks) for part in audit.parts) / (logs * PER_LOG)
        print(
            f"| {2 * logs} | {len(audit.parts):,} | {traced:.0%} | {alone:.1f} | {whole:.1f} | "
            f"{with_data:.1f} |"
        )


if __name__ == "__main__":
    main()
