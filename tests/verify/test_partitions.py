"""A Dask DataFrame gives the audit of the same rows in memory, on any scheduler."""

import importlib

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from distributed import Client, LocalCluster
from support.printouts import CASES, printout
from support.reference import dataset

import lmcheck
from lmcheck.errors import InputError

MODELS = [
    "factor",
    "ordered factor",
    "empty cell",
    "offset",
    "zero weights",
    "zero weights listed",
    "rows missing",
    "no residual df",
]


def cut(frame, cuts):
    """Partitions that end at these rows. Some may be empty."""
    ends = [0, *cuts, len(frame)]
    return dd.from_map(lambda k: frame[ends[k] : ends[k + 1]], range(len(ends) - 1), meta=frame[:0])


@pytest.fixture(autouse=True)
def _synchronous():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.parametrize("name", MODELS)
def test_the_partitioning_changes_nothing(name):
    data = dataset(CASES[name]["data"])
    whole = lmcheck.verify(printout(name), data)
    assert whole.ok
    for cuts in ([], [0, 1, 1, 9], range(2, len(data), len(data) // 9)):
        assert lmcheck.verify(printout(name), cut(data, cuts)).to_json() == whole.to_json()


def test_a_wrong_quartile_is_caught_and_corrected():
    rng = np.random.default_rng(3)
    data = pd.DataFrame({"x": rng.normal(size=150_002)}).assign(
        y=lambda frame: frame.x + rng.normal(size=len(frame))
    )
    text = str(lmcheck.summary(lmcheck.lm("y ~ x", data)))
    lines = text.split("\n")
    quartiles = lines[6].split()
    lines[6] = " ".join([quartiles[0], "-0.9000", *quartiles[2:]])
    audit = lmcheck.verify("\n".join(lines), cut(data, [10, 90_000]))
    (wrong,) = (check for check in audit.checks if check.status != "agrees")
    assert wrong.term == "1Q"
    assert wrong.recomputed == pytest.approx(smf.ols("y ~ x", data).fit().resid.quantile(0.25), rel=1e-12)


def test_a_table_against_a_parquet_folder(tmp_path):
    data = dataset("panel").sort_values("sector")  # no partition has every level
    dd.from_pandas(data, npartitions=6, sort=False).to_parquet(tmp_path)
    table = smf.wls("y ~ x1 * C(sector, Treatment(1))", data, weights=data.w).fit().summary2().tables[1]
    with dask.config.set(scheduler="threads"):
        assert lmcheck.verify(table, dd.read_parquet(tmp_path), "y ~ x1 * sector", weights="w").ok
        assert not lmcheck.verify(table, dd.read_parquet(tmp_path), "y ~ x1 * sector").ok


def test_a_local_cluster(capsys):
    data, text = dataset("mtcars"), printout("factor")
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, worker_dashboard_address="127.0.0.1:0", **settings
        ) as cluster,
        Client(cluster) as client,
    ):
        with dask.config.set(scheduler=client):
            frame = dd.from_pandas(data, npartitions=9)
            assert (
                lmcheck.verify(text, frame, progress=True).to_json() == lmcheck.verify(text, data).to_json()
            )
            assert not lmcheck.verify(text, frame[frame.hp < 300]).ok
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    shown = capsys.readouterr()
    assert "100% Completed" in shown.err
    assert not shown.out


def test_the_bar_shows_only_when_asked_or_on_a_terminal(capsys):
    importlib.import_module("ipykernel")  # as other libraries do, outside any notebook
    frame = cut(dataset("my_df"), [40])
    lmcheck.verify(printout("my_df"), frame)
    assert tuple(capsys.readouterr()) == ("", "")
    lmcheck.verify(printout("my_df"), frame, progress=True)
    assert "100% Completed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"weights": np.ones(80)}, "columns or R expressions"),
        ({"cov_type": "HC1"}, "in memory"),
        ({"subset": "X1 > 1000"}, "no rows"),
    ],
)
def test_what_partitions_cannot_do_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        lmcheck.verify(printout("my_df"), cut(dataset("my_df"), [40]), **options)
