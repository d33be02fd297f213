"""Time everything that users call beside its peers, and print the tables of docs/performance.md.

python benchmarks/run.py [--nist FOLDER] [--only TABLE ...] [--seed N]
"""

import argparse
import platform
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import nist
import pandas as pd
import peers
import statsmodels.api as sm
from inputs import Input
from statsmodels.stats.outliers_influence import OLSInfluence
from timing import Call, median_seconds, peak_megabytes

import lmcheck
from lmcheck.testing import assert_verified

Row = dict[str, object]
TALL = Input(1_000_000, 20)


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:.3g}"


def against(ratio: float, target: float | None) -> Row:
    verdict = "" if target is None else f"{target:g}" + (" **missed**" if ratio > target else "")
    return {"Ratio": f"{ratio:.2f}", "Target": verdict}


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


def audits(seed: int) -> Iterator[Row]:
    shapes = [(100, 5), (1000, 10), (1000, 50), (10_000, 10), (10_000, 50), (100_000, 5), (100_000, 20)]
    for shape in [*shapes, (1_000_000, 20), (20_000, 200), (20_000, 300), (2000, 500), (20_000, 500)]:
        yield audit_row(Input(*shape, seed=seed))
    yield audit_row(Input(100_000, 30, 20, seed=seed))
    for shape in [(100, 5), (100_000, 20), (1_000_000, 20)]:
        yield audit_row(Input(*shape, kind="weights", seed=seed))
    for shape in [(100, 5), (100_000, 20)]:
        yield audit_row(Input(*shape, kind="badly scaled", seed=seed))
    for covariance in ("HC3", "cluster"):
        for shape in [(100, 5), (100_000, 20), (20_000, 200)]:
            yield audit_row(Input(*shape, seed=seed), covariance)


def lm(data: Input) -> lmcheck.Fit:
    return lmcheck.lm(data.formula, data.frame, weights=data.weights)


def fit_row(data: Input) -> Row:
    calls: dict[str, Call] = {
        "lm + summary ms": lambda: str(lmcheck.summary(lm(data))),
        "statsmodels ms": lambda: str(peers.statsmodels_fit(data).summary()),
        "lm + summary + audit ms": lambda: (str(lmcheck.summary(fit := lm(data))), lmcheck.audit(fit)),
    }
    if peers.HAS_PYFIXEST:
        calls["pyfixest ms"] = lambda: peers.pyfixest_fit(data.formula, data.frame, data.weights).tidy()
    times = median_seconds(*calls.values())
    cells = [(name, ms(seconds)) for name, seconds in zip(calls, times, strict=True)]
    target = 0.5 if data.levels and data.rows >= 10_000 and data.columns <= 50 else 1
    ours, theirs, *_ = calls.values()
    return (
        {"Input": str(data), **dict(cells[:2]), **against(times[0] / times[1], target), **dict(cells[2:])}
        | ({"R ms": ms(peers.r_seconds(data))} if peers.HAS_R else {})
        | {"lm MB": f"{peak_megabytes(ours):.1f}", "statsmodels MB": f"{peak_megabytes(theirs):.1f}"}
    )


def fits(seed: int) -> Iterator[Row]:
    numeric = [Input(100, 5), Input(10_000, 10), Input(100_000, 20), TALL, Input(20_000, 300)]
    factors = [Input(10_000, 10, 5), Input(10_000, 50, 20), Input(1_000_000, 20, 10), Input(20_000, 205, 200)]
    others = [Input(100_000, 20, kind=kind) for kind in ("weights", "missing", "badly scaled")]
    return (fit_row(replace(data, seed=seed)) for data in numeric + factors + others)


def recomputes(seed: int) -> Iterator[Row]:
    def summarise(data: Input) -> None:
        statistics = lmcheck.recompute(*data.arrays)
        _ = statistics.residual_quartiles, statistics.p_value, statistics.adj_r_squared, statistics.f_p_value

    for data in (Input(100_000, 20, seed=seed), replace(TALL, seed=seed)):
        call = partial(summarise, data)
        (ours,) = median_seconds(call)
        row: Row = {
            "Input": str(data),
            "recompute ms": ms(ours),
            "recompute MB": f"{peak_megabytes(call):.1f}",
        }
        if peers.HAS_R:
            theirs = peers.r_seconds(data)
            row |= {"R ms": ms(theirs)} | against(ours / theirs, 0.5 if data.rows == TALL.rows else None)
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


def interfaces(seed: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for data in (Input(100, 5), Input(20_000, 205, 200), TALL):
            yield from interface_rows(replace(data, seed=seed), Path(folder))


def commands(seed: int) -> Iterator[Row]:
    def command(*words: str) -> Call:
        return lambda: subprocess.run(words, check=True, capture_output=True)

    lmcheck_command = partial(command, sys.executable, "-m", "lmcheck")
    yield {"Command": "lmcheck --help", "ms": ms(median_seconds(lmcheck_command("--help"))[0])}
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "data.csv")
        for data in (Input(100, 5, seed=seed), Input(200_000, 20, 10, seed=seed)):
            data.frame.to_csv(path, index=False)
            script = f"print(ols({data.formula!r}, pandas.read_csv({path!r})).fit().summary())"
            calls = {
                "ms": lmcheck_command("summary", path, data.formula),
                "statsmodels script ms": command(
                    sys.executable, "-c", f"import pandas; from statsmodels.formula.api import ols; {script}"
                ),
            }
            if peers.HAS_R:
                calls["Rscript ms"] = command(
                    "Rscript", "-e", f"summary(lm({data.formula}, read.csv({path!r})))"
                )
            times = map(ms, median_seconds(*calls.values()))
            yield {"Command": f"lmcheck summary, CSV of {data}"} | dict(zip(calls, times, strict=True))


def print_table(title: str, rows: Iterator[Row]) -> None:
    table = pd.DataFrame(rows).fillna("")
    lines = [list(table.columns), ["---"] * table.shape[1], *table.to_numpy().tolist()]
    print(f"\n### {title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n", flush=True)


def main() -> None:
    tables = {table.__name__: table for table in (audits, fits, recomputes, interfaces, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nist", type=Path, help="a folder of NIST's .dat files")
    parser.add_argument("--only", nargs="*", choices=list(tables), default=list(tables))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    packages = ["numpy", "pandas", "statsmodels"] + ["pyfixest"] * peers.HAS_PYFIXEST
    print(f"Python {platform.python_version()},", ", ".join(f"{name} {version(name)}" for name in packages))
    for name in options.only:
        print_table(name, tables[name](options.seed))
    if options.nist:
        scores = pd.DataFrame(nist.scores(options.nist)).set_index("Set")
        scores.loc["Mean"] = scores.mean()
        print_table("NIST", iter(scores.map("{:.1f}".format).reset_index().to_dict("records")))


if __name__ == "__main__":
    main()
