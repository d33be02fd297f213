"""Time everything that users call beside its peers, and print the tables of benchmarks/README.md.

python benchmarks/run.py [--only TABLE ...] [--rows WORD ...] [--nist FOLDER] [--seed N] [--processor-time]

For example, --only fits audits --rows weights 25000x240
"""

import argparse
import platform
import tempfile
import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path

import nist
import pandas as pd
import peers
import statsmodels.api as sm
import timing
from cliffs import cliffs
from inputs import Input
from statsmodels.stats.outliers_influence import OLSInfluence
from tables import Row, against, is_chosen, ms, print_table
from timing import Call, median_seconds, peak_megabytes

import lmcheck
from lmcheck.testing import assert_verified

TALL = Input(1_000_000, 20)


def audit_row(data: Input, covariance: str = "nonrobust") -> Row:
    X, y, weights = data.arrays
    keywords = {"groups": data.frame["cluster"].to_numpy()} if covariance == "cluster" else None
    latest = []

    def fit() -> None:
        model = sm.OLS(y, X) if weights is None else sm.WLS(y, X, weights)
        latest[:] = [model.fit(cov_type=covariance, cov_kwds=keywords)]
        latest[0].summary()

    def audit() -> None:
        outcome = lmcheck.audit(latest[0])
        assert outcome.ok, outcome

    theirs, ours = median_seconds(fit, audit)
    return (
        {"Input": f"{data}{'' if covariance == 'nonrobust' else ', ' + covariance}"}
        | {"statsmodels ms": ms(theirs), "audit ms": ms(ours)}
        | against(ours / theirs, 0.5 if data.columns <= 50 and covariance == "nonrobust" else 1)
        | {"statsmodels MB": f"{peak_megabytes(fit):.1f}", "audit MB": f"{peak_megabytes(audit):.1f}"}
    )


def audits(seed: int, words: list[str] | None) -> Iterator[Row]:
    narrow = [(100, 5), (1000, 10), (1000, 50), (10_000, 10), (10_000, 50), (100_000, 20), (1_000_000, 20)]
    inputs = [Input(*shape) for shape in [*narrow, (20_000, 200), (2000, 500)]]
    inputs += [Input(100_000, 30, 20), Input(100_000, 20, kind="badly scaled")]
    inputs += [Input(*shape, kind="weights") for shape in [(100, 5), (10_000, 10), (100_000, 20)]]
    robust = product([Input(100, 5), Input(100_000, 20)], ["HC3", "cluster"])
    for data, covariance in [*((data, "nonrobust") for data in inputs), *robust]:
        if is_chosen(f"{data} {covariance}", words):
            yield audit_row(replace(data, seed=seed), covariance)


def lm(data: Input) -> lmcheck.Fit:
    return lmcheck.lm(data.formula, data.frame, weights=data.weights)


def fit_row(data: Input, target: float | None) -> Row:
    """From the formula to the printed summary."""
    calls: dict[str, Call] = {
        "lm + summary": lambda: str(lmcheck.summary(lm(data))),
        "statsmodels": lambda: str(peers.statsmodels_fit(data).summary()),
    }
    if peers.HAS_PYFIXEST:
        calls["pyfixest"] = partial(peers.pyfixest_summary, data)
    count = 20 if data.rows < 1000 else 1  # a loop, as R is timed in one
    loops = [lambda call=call: [call() for _ in range(count)] for call in calls.values()]
    times = {name: seconds / count for name, seconds in zip(calls, median_seconds(*loops), strict=True)}
    if peers.HAS_R:
        times["R"] = peers.r_lm_seconds(data, printed=True)
    ours, *theirs = times.values()
    return (
        {"Input": str(data)}
        | {f"{name} ms": ms(seconds) for name, seconds in times.items()}
        | against(ours / min(theirs), target)
        | {"lm MB": f"{peak_megabytes(calls['lm + summary']):.1f}"}
    )


def fits(seed: int, words: list[str] | None) -> Iterator[Row]:
    halved = [TALL, Input(300_000, 20, 10), Input(20_000, 6), Input(300_000, 20, kind="weights")]
    halved += [Input(20_000, 205, 200), Input(25_000, 240)]
    others = [Input(100_000, 20, kind=kind) for kind in ("missing", "badly scaled")]
    for data, target in [
        *((data, 0.5) for data in halved),
        (Input(150, 5), 0.75),
        *((data, None) for data in others),
    ]:
        if is_chosen(str(data), words):
            yield fit_row(replace(data, seed=seed), target)


def recomputes(seed: int, words: list[str] | None) -> Iterator[Row]:
    data = replace(TALL, seed=seed)

    def summarise() -> None:
        statistics = lmcheck.recompute(*data.arrays)
        _ = statistics.residual_quartiles, statistics.p_value, statistics.adj_r_squared, statistics.f_p_value

    if is_chosen(str(data), words):
        (ours,) = median_seconds(summarise)
        row: Row = {
            "Input": str(data),
            "recompute ms": ms(ours),
            "recompute MB": f"{peak_megabytes(summarise):.1f}",
        }
        if peers.HAS_R:
            theirs = peers.r_lm_seconds(data, printed=False)
            row |= {"R ms": ms(theirs)} | against(ours / theirs, 0.5)
        yield row


def interface_rows(data: Input, folder: Path) -> Iterator[Row]:
    """Each call is on a new fit, so that it finds nothing already computed."""
    printout, results = str(lmcheck.summary(lm(data))), peers.statsmodels_fit(data)
    latest = [lm(data)]
    tall = data.rows == TALL.rows
    (fitted,) = median_seconds(lambda: lm(data).results)
    yield {"Call": "lm, then fit.results", "Input": str(data), "ms": ms(fitted)}
    calls: list[tuple[str, Call, Call | None, float | None]] = [
        ("anova", lambda: str(lmcheck.anova(latest[0])), lambda: sm.stats.anova_lm(results), None),
        (
            "predict with intervals",
            lambda: lmcheck.predict(latest[0], data.frame, interval="prediction"),
            lambda: results.get_prediction(data.frame).summary_frame(),
            None,
        ),
        ("augment", lambda: lmcheck.augment(latest[0]), lambda: OLSInfluence(results).cooks_distance, None),
        ("explain", lambda: str(lmcheck.explain(latest[0])), None, 1 if tall else None),
        (
            "report to HTML",
            lambda: lmcheck.report(latest[0], folder / "report.html"),
            None,
            5 if tall else None,
        ),
        ("verify", lambda: lmcheck.verify(printout, data.frame), None, None),
        ("assert_verified", lambda: assert_verified(results), None, None),
    ]
    for name, call, peer, target in calls:
        base, ours, *theirs = median_seconds(
            lambda: latest.__setitem__(0, lm(data)), call, *filter(None, [peer])
        )
        latest[0] = lm(data)
        yield (
            {"Call": name, "Input": str(data), "ms": ms(ours), "lm ms": ms(base)}
            | against(ours / base, target)
            | {"statsmodels ms": ms(theirs[0]) if theirs else "", "MB": f"{peak_megabytes(call):.1f}"}
        )


def interfaces(seed: int, words: list[str] | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for data in (Input(100, 5), Input(20_000, 205, 200), TALL):
            if is_chosen(str(data), words):
                yield from interface_rows(replace(data, seed=seed), Path(folder))


def main() -> None:
    tables = {table.__name__: table for table in (cliffs, fits, audits, recomputes, interfaces)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nist", type=Path, help="a folder of NIST's .dat files")
    parser.add_argument("--only", nargs="*", choices=list(tables), default=list(tables))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rows", nargs="*", help="only rows whose inputs hold one of these words")
    parser.add_argument("--processor-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()
    timing.clock = time.process_time if options.processor_time else time.perf_counter
    warnings.simplefilter("ignore")
    packages = ["numpy", "pandas", "statsmodels"] + ["pyfixest"] * peers.HAS_PYFIXEST
    print(f"Python {platform.python_version()},", ", ".join(f"{name} {version(name)}" for name in packages))
    for name in options.only:
        print_table(name, tables[name](options.seed, options.rows))
    if options.nist:
        scores = pd.DataFrame(nist.scores(options.nist)).set_index("Set")
        scores.loc["Mean"] = scores.mean()
        print_table("NIST", iter(scores.map("{:.1f}".format).reset_index().to_dict("records")))


if __name__ == "__main__":
    main()
