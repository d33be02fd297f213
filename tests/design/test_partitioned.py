import pickle
from fractions import Fraction

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from design import sample
from numpy.testing import assert_array_equal

from lmcheck.design import build_design, partitioned_design
from lmcheck.design.memory import exact_sum
from lmcheck.errors import InputError

DATA = sample.frame().sort_values(["a", "k"], ignore_index=True)  # so that partitions lack levels


@pytest.fixture(autouse=True)
def _one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def assert_same(formula, data, frame, **arguments):
    whole = build_design(formula, data, **arguments)
    plan = partitioned_design(formula, frame, **arguments)
    build = pickle.loads(pickle.dumps(plan.build))
    parts = [build(part) for part in dask.compute(*plan.frame.to_delayed())]
    assert {part.names for part in [plan.template, *parts]} == {whole.names}
    assert_array_equal(np.vstack([part.matrix for part in parts]), whole.matrix)
    assert_array_equal(np.concatenate([part.target for part in parts]), whole.target)
    assert sum(part.n_missing for part in parts) == whole.n_missing


def split(data, edges):
    return dd.from_map(lambda rows: data.iloc[slice(*rows)], edges, meta=data.iloc[:0])


@pytest.mark.parametrize("edges", [[(0, 48)], [(0, 1), (1, 1), (1, 4), (4, 30), (30, 48)]])
@pytest.mark.parametrize(
    ("formula", "arguments"),
    [
        ("y ~ x + log(z) + flag + offset(k)", {"weights": "w"}),
        ("scale(y) ~ a*hole + o + f + day + factor(k) + gap", {"subset": 'a != "p" | x > mean(x)'}),
        ("y ~ a + as.numeric(factor(a)) + relevel(factor(k), 2) + C(b, Sum)", {"subset": 'a != "Q"'}),
        ("y ~ poly(x, 3) + scale(gap) + I(z/sd(z)) + cut(z, 3) + I(x - mean(c(1, 2)))", {}),
        ('y ~ I(x > median(x)) + I(z - quantile(x[a == "p"], 0.3)) + ns(gap, 3) + I(x/max(x))', {}),
        ("y ~ ave(x, a, hole) + reorder(a, -z) + paste(b, k) + substr(f, 1, 2) + signif(x, 1)", {}),
        ('y ~ as.numeric(ifelse(a == "p", "1", a)) + x', {}),
        ("y ~ 1", {}),
    ],
)
def test_partitions_give_the_whole_design_bit_for_bit(formula, arguments, edges):
    assert_same(formula, DATA, split(DATA, edges), **arguments)


def test_partitions_that_differ_in_type():
    times = pd.to_datetime(["2024-01-01 00:00"] * 24 + ["2024-01-02 06:00"] * 24)
    data = DATA.assign(time=times)
    frame = dd.from_pandas(data, npartitions=4).astype({"a": "category", "k": "category"})
    assert_same("y ~ time + a + k", data.astype({"a": "category", "k": "category"}), frame)


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("y ~ cumsum(x)", {}, "order of the rows"),
        ("y ~ I(x - x[1])", {}, "order of the rows"),
        ("y ~ x", {"subset": "1:20"}, "order of the rows"),
        ("y ~ rep(1:2, 24)", {}, "one value for each row"),
        ("y ~ x", {"weights": np.ones(48)}, "as columns or R expressions"),
        ("y ~ flagg", {}, "Did you mean `flag`"),
        ("y ~ a", {"subset": 'a == "p"'}, "only the level 'p'"),
    ],
)
def test_refusal(formula, arguments, message):
    with pytest.raises(InputError, match=message):
        partitioned_design(formula, dd.from_pandas(DATA, npartitions=3), **arguments)


@pytest.mark.parametrize("spread", [0, 20, 307])
def test_sums_are_exact(spread):
    rng = np.random.default_rng(spread)
    values = np.append(
        rng.normal(size=500) * 10.0 ** rng.integers(-spread, spread + 1, 500), [5e-324, 1.7e308] * 2
    )
    assert exact_sum(values) == sum(map(Fraction, values))


def test_the_cells_of_i_are_those_of_the_whole_data():
    frame = split(DATA, [(0, 1), (1, 4), (4, 30), (30, 48)])
    assert_same("y ~ i(a, i.k) + i(k, x, ref = TRUE)", DATA, frame)
