"""Generated models, fitted by lmcheck and by a live R, and what separates the two.

R works in doubles and lmcheck exactly, so R prints 1e-17 for 0, and rounds an exact tie either way.
A result that differs is put down to that noise only if both of these hold:

1. Given R's own numbers, lmcheck writes R's text. This is required of every printout.
2. Each of lmcheck's numbers is within R's own scatter: how far R's number moves when the last bits
   of the data are shaken. R's answer is only the exact one for some such data.
"""

from collections import Counter
from dataclasses import dataclass, field
from difflib import unified_diff

import numpy as np
from parity.comparison import flat, floats, model_results, with_numbers
from parity.generator import DATA_IN_R, for_r, generate
from support.live_r import map_in_r

import lmcheck

RESULTS_IN_R = f"""function(case) tryCatch(
  model_results(case, ({DATA_IN_R})(case$columns)),
  error = function(error) list(error = conditionMessage(error))
)"""

# lm() takes a model frame, so the variables are shaken after the formula has chosen rows and levels.
SHAKEN_IN_R = f"""function(case) {{
  set.seed(case$seed)
  data <- ({DATA_IN_R})(case$columns)
  fits <- suppressWarnings(fit_models(case, data))
  shake <- function(x) x * (1 + runif(length(x), -4, 4) * .Machine$double.eps)
  lapply(1:8, function(trial) model_results(case, data, lapply(fits, function(m) {{
    frame <- model.frame(m)
    frame[] <- lapply(frame, function(x) if (is.numeric(x)) shake(x) else x)
    frame[["(weights)"]] <- shake(weights(m) %||% rep(1, nrow(frame)))
    shaken <- suppressWarnings(lm(frame))
    shaken$call <- m$call
    shaken
  }})))
}}"""
SCATTER_MULTIPLE = 20  # eight trials see only part of the scatter
ALWAYS_CLOSE = 1e-9


@dataclass
class Outcome:
    counts: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)

    def fault(self, case, message):
        self.faults.append(f"{ ({k: v for k, v in case.items() if k != 'columns'}) }\n{message}")


def compare(seeds):
    outcome, doubtful = Outcome(), []
    models = [generate(seed) for seed in seeds]
    cases = [case | {"columns": for_r(data)} for case, data in models]
    for case, (_, data), r in zip(cases, models, map_in_r(RESULTS_IN_R, cases), strict=True):
        if differing := _differing_results(outcome, case, data, r):
            doubtful.append((case, r, differing))
    every_trials = map_in_r(SHAKEN_IN_R, [case for case, _, _ in doubtful])
    for (case, r, differing), trials in zip(doubtful, every_trials, strict=True):
        for kind, (printout, numbers) in differing.items():
            if beyond := _beyond_scatter(numbers, r[kind], [trial[kind] for trial in trials]):
                outcome.fault(case, f"{kind}: {beyond}")
            elif printout is not None:
                outcome.counts["same text" if str(printout) == r[kind]["text"] else "noise"] += 1
    return outcome


def _differing_results(outcome, case, data, r):
    try:
        results = model_results(case, data)
    except lmcheck.LmcheckError as error:
        outcome.counts["refused"] += 1
        if "error" not in r:
            outcome.fault(case, f"only lmcheck refuses: {error}")
        return {}
    if "predict" not in r:  # R's relevel() refuses new rows that lack the reference level
        results.pop("predict", None)
    if results.keys() != r.keys():
        outcome.fault(case, f"lmcheck gives {list(results)}, and R {r.get('error') or list(r)}")
        return {}
    outcome.counts["models"] += 1
    differing = {}
    for kind, (printout, numbers) in results.items():
        theirs = r[kind]["numbers"]
        if any(len(flat(numbers[name])) != len(theirs[name]) for name in theirs):
            outcome.fault(case, f"{kind} has another shape\n{printout}\n{r[kind].get('text')}")
        elif printout is not None and (text := str(with_numbers(printout, theirs))) != r[kind]["text"]:
            lines = unified_diff(
                r[kind]["text"].split("\n"), text.split("\n"), "R", "lmcheck", n=0, lineterm=""
            )
            outcome.fault(case, "\n".join(lines))
        elif _beyond_scatter(numbers, r[kind], []) or (printout and str(printout) != r[kind]["text"]):
            differing[kind] = printout, numbers
        elif printout is not None:
            outcome.counts["same text"] += 1
    return differing


def _beyond_scatter(numbers, r, trials):
    """Describe the first numbers that R's noise does not account for, if there are any."""
    for name, values in r["numbers"].items():
        ours, theirs = flat(numbers[name]), floats(values)
        shaken = [floats(trial["numbers"][name]) for trial in trials]
        shaken = np.array([theirs, *(each for each in shaken if len(each) == len(theirs))])
        with np.errstate(invalid="ignore"):
            scatter = np.ptp(shaken, axis=0)
            # R's fitted values are differences, which move in steps; the least doubles have few digits.
            step = np.spacing(np.abs(theirs).max()) if name == "fitted" else np.finfo(float).tiny
            allowed = SCATTER_MULTIPLE * (scatter + step) + ALWAYS_CLOSE * np.abs(theirs)
            close = np.abs(ours - theirs) <= allowed
            close |= (ours == theirs) | (np.isnan(ours) & np.isnan(shaken).any(axis=0))
            # Where the exact value is 0/0 or x/0, R divides noise by noise, and keeps no digit.
            close |= ~np.isfinite(ours) & (scatter > 0.01 * np.abs(theirs))
        if not close.all():
            i = close.argmin()
            return f"{name}[{i}] is {ours[i]}, but in R {theirs[i]} ± {scatter[i]}"
    return None
