"""The same work in statsmodels, pyfixest and R. A peer that is not installed is left out."""

import io
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
import timing
from inputs import Input, Panel

HAS_R = shutil.which("Rscript") is not None
HAS_PYFIXEST = find_spec("pyfixest") is not None

_READ = """
shape <- as.integer(strsplit(readLines("shape"), " ")[[1]])
d <- as.data.frame(matrix(readBin("values", "double", prod(shape)), shape[1]))
names(d) <- readLines("names")
if ("g" %in% names(d)) d$g <- sprintf("level%03d", d$g)
"""


def statsmodels_fit(data: Input):
    if data.weights:
        return smf.wls(data.formula, data.frame, weights=data.frame[data.weights]).fit()
    return smf.ols(data.formula, data.frame).fit()


def pyfixest_fit(formula: str, frame: pd.DataFrame, weights: str | None = None):
    import pyfixest

    return pyfixest.feols(formula, frame, weights=weights, vcov="iid")


def run_r(frame: pd.DataFrame, code: str) -> list[float]:
    """The numbers that R's ``code`` prints, given the frame, bit for bit, as ``d``."""
    if "g" in frame:
        frame = frame.assign(g=pd.factorize(frame["g"])[0])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        frame.to_numpy(float).T.tofile(folder / "values")
        (folder / "shape").write_text(f"{len(frame)} {frame.shape[1]}\n")
        (folder / "names").write_text("\n".join(frame.columns) + "\n")
        (folder / "run.R").write_text(_READ + code)
        limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(timing.threads()))
        printed = subprocess.run(
            ["Rscript", "run.R"],
            cwd=folder,
            env=os.environ | limits,
            capture_output=True,
            text=True,
            check=True,
        )
    return [np.nan if word == "NA" else float(word) for word in printed.stdout.split()]


def pyfixest_summary(data: Input) -> None:
    with redirect_stdout(io.StringIO()):
        pyfixest_fit(data.formula, data.frame, data.weights).summary()


def r_seconds(frame: pd.DataFrame, call: str, setup: str = "") -> float:
    """The median time of a call inside R, which leaves out its start and the reading of data."""
    seconds = "sum(taken[1:2])" if timing.clock is time.process_time else "taken[[3]]"
    code = f"""
    {setup}
    mean_of <- function(count) {{
      start <- proc.time()
      for (i in seq_len(count)) {call}
      taken <- proc.time() - start
      {seconds} / count
    }}
    first <- mean_of(1)
    count <- if (first > 0.1) 1 else ceiling(0.1 / max(mean_of(5), 0.001))
    cat(median(replicate(3, mean_of(count))))
    """
    return run_r(frame, code)[0]


def r_lm_seconds(data: Input, *, printed: bool) -> float:
    weights = f", weights = {data.weights}" if data.weights else ""
    summary = f"summary(lm({data.formula}, d{weights}))"
    return r_seconds(data.frame, f"capture.output(print({summary}))" if printed else summary)


def fixest(data: Panel) -> tuple[str, str]:
    """R's code for the fit, and what has to run first. Identifiers are integers, as they are in pandas."""
    setup = f"""
    fixest::setFixest_nthreads({timing.threads()})
    fixest::setFixest_notes(FALSE)
    for (name in all.vars(quote({data.effects}))) d[[name]] <- as.integer(d[[name]])
    """
    weights = f", weights = ~{data.weights}" if data.weights else ""
    return f'fixest::feols({data.formula}, d, vcov = "iid"{weights})', setup
