"""Every per-row input is matched to the rows by one rule, and a wrongly typed argument is refused."""

import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from design import sample
from numpy.testing import assert_array_equal

import lmcheck
from lmcheck.core.design import Covariance
from lmcheck.design import build_design, with_clusters
from lmcheck.errors import InputError, LmcheckError, LmcheckWarning

DATA = sample.frame()[["y", "x", "z", "k", "a", "flag", "gap"]].sort_values("x")
ROLES = {
    "weights": lambda columns: {"weights": columns["z"]},
    "subset": lambda columns: {"subset": columns["flag"]},
    "offset": lambda columns: {"offset": columns["z"]},
    "clusters": lambda columns: {"cov_type": "cluster", "cov_kwds": {"groups": columns["k"]}},
    "two ways": lambda columns: {"cov_type": "cluster", "cov_kwds": {"groups": [columns["k"], columns["a"]]}},
}
SHUFFLED = DATA.sort_values("y")
ARRAYS = {name: column.to_numpy() for name, column in DATA.items()}
NAMES = {name: name for name in DATA}


def errors(data, **arguments):
    return lmcheck.lm("y ~ x + gap", data, **arguments).statistics.std_error


@pytest.mark.parametrize("role", ROLES)
def test_series_go_by_label_where_rows_have_labels_and_else_by_position(role):
    given = ROLES[role]
    want = errors(DATA, **given(NAMES))
    assert_array_equal(errors(DATA, **given(ARRAYS)), want)
    assert_array_equal(errors(DATA, **given(SHUFFLED)), want)
    assert_array_equal(errors(dict(DATA.items()), **given(SHUFFLED)), want)
    assert_array_equal(errors(dict(SHUFFLED.items()) | {"y": DATA.y}, **given(NAMES)), want)
    assert_array_equal(errors(pl.from_pandas(DATA), **given(DATA)), want)
    y, x, gap = DATA.y, SHUFFLED.x, SHUFFLED.gap  # noqa: F841
    assert_array_equal(lmcheck.lm("y ~ x + gap", **given(SHUFFLED)).statistics.std_error, want)
    with pytest.raises(InputError, match="has no row"):
        errors(DATA, **given(DATA.set_axis(DATA.index + 1)))


def test_predict_s_weights_follow_the_same_rule():
    fit = lmcheck.lm("y ~ x", DATA)
    want = lmcheck.predict(fit, DATA, "prediction", weights="z")
    for data, weights in [
        *((DATA, SHUFFLED.z), (None, SHUFFLED.z), ({"x": DATA.x}, SHUFFLED.z)),
        *(({"x": DATA.x, "z": SHUFFLED.z}, "z"), (pl.from_pandas(DATA), DATA.z)),
    ]:
        assert_array_equal(lmcheck.predict(fit, data, "prediction", weights=weights), want)


def test_clusters_that_a_covariance_only_names():
    design = build_design("y ~ gap", DATA)
    (codes,) = with_clusters(Covariance("cluster", by=("a",)), DATA, design).groups
    assert_array_equal(codes, pd.factorize(DATA.dropna().a)[0])


STRANGE = [
    *(
        3,
        -1.5,
        np.nan,
        True,
        "",
        "contr.sum",
        b"x",
        1j,
        object(),
        len,
        int,
        [],
        [[1], [1, 2]],
        (None,),
        {1, 2},
    ),
    *({}, {1: 2}, {"a": 3}, {"a": None}, range(3), np.ones((48, 2)), np.ones((2, 2, 2)), np.array(1.0), DATA),
    *([{}] * 48, [[1, 2]] * 47 + [3], [1] * 47 + [[2]], pl.DataFrame({"v": [1]}), pl.col("z"), DATA.a, ...),
    *(DATA.groupby("a"), pd.MultiIndex.from_frame(DATA[["a", "k"]]), np.ones((48, 0)), pd.NA),
]
KEYWORDS = {
    "cluster": ("groups", "use_t", "use_correction", "df_correction"),
    "HAC": ("maxlags",),
    "fixed scale": ("scale",),
}


def calls():
    for value in [*STRANGE, iter(range(48))]:
        for name in (
            "formula",
            "data",
            "weights",
            "subset",
            "offset",
            "contrasts",
            "cov_type",
            "cov_kwds",
            "tol",
            "data_name",
        ):
            yield lmcheck.lm, {"formula": "y ~ x + a", "data": DATA, name: value}
        yield lmcheck.lm, {"formula": "y ~ x", "data": {"y": DATA.y, "x": value}}
        for kind, names in KEYWORDS.items():
            for name in names:
                keywords = ({"groups": "k"} if kind == "cluster" else {}) | {name: value}
                yield lmcheck.lm, {"formula": "y ~ x", "data": DATA, "cov_type": kind, "cov_kwds": keywords}
        for name in ("X", "y", "weights", "tol", "intercept"):
            yield lmcheck.recompute, {"X": DATA[["x", "z"]], "y": DATA.y, name: value}


def test_a_wrongly_typed_argument_works_or_gets_a_clear_error():
    failures = []
    for function, arguments in calls():
        try:
            with warnings.catch_warnings(action="ignore", category=LmcheckWarning):
                repr(function(**arguments))
        except LmcheckError:
            pass
        except Exception as error:
            failures.append(f"{list(arguments.items())[-1]!r:.60}: {error!r:.100}")
    assert not failures, "\n".join(failures)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"contrasts": "contr.sum"}, "dict of R text"),
        ({"cov_type": "HC1", "cov_kwds": 3}, "cov_kwds"),
        ({"cov_type": "HC1", "cov_kwds": {"use_t": "no"}}, "True or False"),
        ({"weights": dict(DATA.z)}, "has no rows"),
    ],
)
def test_the_error_names_the_remedy(arguments, message):
    with pytest.raises(InputError, match=message):
        lmcheck.lm("y ~ a", DATA, **arguments)


def test_reading_a_call_and_fitting_load_no_more_than_they_need():
    script = """
import sys
from lmcheck.design import parse_call
parse_call("lm(formula = y ~ x, data = d)")
assert not {"numpy", "pandas"} & set(sys.modules)
from lmcheck.design import build_design
from lmcheck.design.covariances import requested_covariance
build_design("y ~ C(g, Sum)", {"y": [1, 2], "g": ["a", "b"]})
assert not {"patsy", "scipy", "statsmodels"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
