"""Time each call that follows a summary beside its counterparts in statsmodels and in R.

python benchmarks/inference.py [--quick] [--only CALL ...] [--sizes SIZE ...]

Every call gets a new model, whose estimates and standard errors have been read, so none is timed on what
another left cached. Times are of the processor. R needs car, emmeans, lmtest, effectsize and
fixest, and is left out without.
"""

import argparse
import io
import shutil
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.outliers_influence import variance_inflation_factor

import lmcheck

TARGET = 0.5
EVENT_STUDY = "y ~ x0 + i(year, treated, ref = 4) | firm + year"


class Size(NamedTuple):
    rows: int
    levels: int  # of the first factor; the second has 3
    numeric: int

    @property
    def formula(self) -> str:
        return "y ~ a * b + " + " + ".join(f"x{j}" for j in range(self.numeric))

    def frame(self) -> Any:
        rng = np.random.default_rng(self.rows)
        X = rng.normal(3, 1, (self.rows, self.numeric))
        a, b = rng.integers(0, self.levels, self.rows), rng.integers(0, 3, self.rows)
        y = X[:, ::2].sum(axis=1) + np.sin(a) + b / 2 + rng.normal(size=self.rows)
        columns = {f"x{j}": column for j, column in enumerate(X.T)}
        firm, year = np.divmod(np.arange(self.rows), max(10, self.levels))
        columns |= {"firm": firm, "year": year, "treated": firm % 2}
        return pd.DataFrame({"y": y, "a": [f"a{i:02}" for i in a], "b": [f"b{i}" for i in b], **columns})


class Task(NamedTuple):
    ours: Callable[[Any], Any]
    theirs: Callable[[Any], Any] | None  # of statsmodels, where it gives the same
    r: str
    panel: bool = False  # whether it takes the event study, which is `e` in R


def inflation(results: Any) -> list[float]:
    X = results.model.exog
    return [variance_inflation_factor(X, j) for j in range(1, X.shape[1])]


SIZES = {"small": Size(100, 3, 2), "tall": Size(200_000, 4, 6), "wide": Size(5_000, 50, 30)}
TASKS = {
    "type2": Task(lambda m: lmcheck.anova(m, type=2), lambda m: anova_lm(m, typ=2), "Anova(m)"),
    "type3": Task(lambda m: lmcheck.anova(m, type=3), lambda m: anova_lm(m, typ=3), "Anova(m, type = 3)"),
    "drop1": Task(lmcheck.drop1, None, 'drop1(m, test = "F")'),
    "hypothesis": Task(
        lambda m: lmcheck.hypothesis(m, "x0 = x1", "x1 = 0"),
        lambda m: m.f_test("x0 = x1, x1 = 0"),
        'linearHypothesis(m, c("x0 = x1", "x1 = 0"))',
    ),
    "t_test": Task(
        lambda m: lmcheck.t_test(m, "x0 - x1"),
        lambda m: m.t_test("x0 - x1"),
        'linearHypothesis(m, "x0 - x1")',
    ),
    "means": Task(lambda m: lmcheck.marginal_means(m, "a", "b"), None, 'summary(emmeans(m, "a", by = "b"))'),
    "pairwise": Task(
        lambda m: lmcheck.pairwise(m, "a"), None, 'summary(pairs(emmeans(m, "a")), infer = TRUE)'
    ),
    "dunnett": Task(
        lambda m: lmcheck.pairwise(m, "a", control="a00"),
        None,
        'summary(contrast(emmeans(m, "a"), "trt.vs.ctrl"), adjust = "mvt", infer = TRUE)',
    ),
    "fdr": Task(
        lambda m: lmcheck.pairwise(m, "a", adjust="fdr"),
        None,
        'summary(pairs(emmeans(m, "a")), adjust = "fdr", infer = TRUE)',
    ),
    "standardised": Task(
        lambda m: lmcheck.pairwise(m, "a", adjust="none", standardised=True),
        None,
        'summary(eff_size(emmeans(m, "a"), sigma(m), df.residual(m)))',
    ),
    "trends": Task(
        lambda m: lmcheck.contrast(m, "a", "poly", "b"),
        None,
        'summary(contrast(emmeans(m, "a", by = "b"), "poly"), infer = TRUE)',
    ),
    "interaction": Task(
        lambda m: lmcheck.contrast(m, ["a", "b"], "consecutive"),
        None,
        'summary(contrast(emmeans(m, c("a", "b")), interaction = "consec"), infer = TRUE)',
    ),
    "proportional": Task(
        lambda m: lmcheck.marginal_means(m, "a", average="proportional"),
        None,
        'summary(emmeans(m, "a", weights = "proportional"))',
    ),
    "effect_sizes": Task(
        lmcheck.effect_sizes,
        None,
        '{a <- Anova(m); eta_squared(a, alternative = "two.sided"); omega_squared(a, ci = NULL)}',
    ),
    "event_study": Task(
        lambda m: lmcheck.tidy(lmcheck.update(m)), None, f"coeftable(feols({EVENT_STUDY}, d))", panel=True
    ),
    "event_plot": Task(
        lambda m: lmcheck.plot(m, "event").savefig(io.BytesIO()),
        None,
        "{png(tempfile(), 704, 330); iplot(e); dev.off()}",
        panel=True,
    ),
    "fixed_effects": Task(lmcheck.fixed_effects, None, "fixef(e)", panel=True),
    "slopes": Task(lambda m: lmcheck.slopes(m, "x0", "a"), None, 'summary(emtrends(m, "a", var = "x0"))'),
    "vif": Task(lmcheck.vif, inflation, "vif(m)"),
    "influence": Task(lmcheck.influence, None, "influence.measures(m)"),
    "diagnose": Task(
        lmcheck.diagnose,
        None,
        'list(bptest(m), resettest(m, 2, "regressor"), resettest(m, 2), '
        "outlierTest(m), cooks.distance(m), vif(m))",
    ),
    "update": Task(lambda m: lmcheck.update(m, ". ~ . - x0"), None, "update(m, . ~ . - x0)"),
    "step": Task(lmcheck.step, None, "step(m, trace = 0)"),
}
R_SCRIPT = """
suppressMessages({{library(car); library(emmeans); library(lmtest); library(effectsize); library(fixest)}})
d <- read.csv("{path}", stringsAsFactors = TRUE)
m <- lm({formula}, d)
e <- feols({event_study}, d)
for (call in expression({calls})) {{
  run <- function(times) sum(system.time(for (i in 1:times) suppressMessages(eval(call)), FALSE)[1:2]) / times
  seconds <- run(1)
  if (seconds < {budget}) seconds <- run(ceiling({budget} / max(run(1), 0.002)))
  cat(seconds, "\\n")
}}
"""


def our_fit(formula: str, frame: Any) -> Any:
    fit = lmcheck.lm(formula, frame)
    _ = fit.statistics.t_value
    return fit


def their_fit(model: Any) -> Any:
    results = model.fit()
    _ = results.tvalues
    return results


def seconds(call: Callable[[Any], Any], fit: Callable[[], Any], budget: float) -> float:
    """The median, after a round to warm up unless that has spent the budget."""
    times: list[float] = []
    start = time.process_time()
    while len(times) < (2 if sum(times) < 4 * budget else 1) or time.process_time() - start < budget:
        model, before = fit(), time.process_time()
        call(model)
        times.append(time.process_time() - before)
    return statistics.median(times[1:] or times)


def seconds_in_r(size: Size, frame: Any, names: list[str], budget: float) -> dict[str, float]:
    if shutil.which("Rscript") is None:
        return {}
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "data.csv"), index=False)
        calls = ", ".join(TASKS[name].r for name in names)
        script = Path(folder, "time.R")
        script.write_text(
            R_SCRIPT.format(
                path=path.as_posix(),
                formula=size.formula,
                event_study=EVENT_STUDY,
                calls=calls,
                budget=budget,
            )
        )
        printed = subprocess.run(["Rscript", script], capture_output=True, text=True).stdout
    return dict(zip(names, map(float, printed.split()), strict=False))


def report(label: str, size: Size, names: list[str], budget: float) -> None:
    frame = size.frame().astype({"a": "category", "b": "category"})
    in_r = seconds_in_r(size, frame, names, budget)
    model = smf.ols(size.formula, frame)
    for name in names:
        task = TASKS[name]
        ours = seconds(
            task.ours, partial(our_fit, EVENT_STUDY if task.panel else size.formula, frame), budget
        )
        is_slow = name == "vif" and label != "small"  # statsmodels refits for every column
        theirs = (
            None
            if task.theirs is None or is_slow
            else seconds(task.theirs, partial(their_fit, model), budget)
        )
        peers = [theirs, in_r.get(name)]
        ratio = ours / min(filter(None, peers), default=np.nan)
        times = " | ".join("" if one is None else f"{one * 1e3:,.2f}" for one in (ours, *peers))
        print(f"| {name} | {label} | {times} | {ratio:.2f}{' **missed**' * (ratio > TARGET)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a quarter of the rows, and few rounds")
    parser.add_argument("--only", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(
        "| Call | Input | lmcheck (ms) | statsmodels (ms) | R (ms) | Ratio to the faster |\n"
        + "|---" * 6
        + "|"
    )
    for label in arguments.sizes:
        size = SIZES[label]
        size = size._replace(rows=max(size.rows // 4, 100)) if arguments.quick else size
        report(label, size, arguments.only, 0.15 if arguments.quick else 1.0)


if __name__ == "__main__":
    main()
