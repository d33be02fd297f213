"""lm falls into none of the traps: its statistics and its statsmodels results are both right."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support.rationals import exact_fit, root
from support.reference import dataset, recorded

import lmcheck
from lmcheck.errors import InputError


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, 3)), columns=["x", "z", "y"])
    return frame.assign(year=np.arange(1960, 2020), w=rng.integers(0, 4, 60), g=np.arange(60) % 12)


HARD = [
    "y ~ year + I(year^2) + I(year^3)",
    "y ~ I(1.7e9 + year) + x",
    "y ~ I(x * 1e15) + I(z * 1e-15)",
    "y ~ 0 + I(x * 1e15) + z",
    "I(y + 1e11) ~ x",
    "y ~ x + z + I(x + z) + year",
    "y ~ x + I(x + z / 1e6)",
]


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("formula", HARD)
def test_results_are_right_on_hard_designs(formula, weights, data):
    fit = lmcheck.lm(formula, data, weights=weights, tol=1e-9)
    want = exact_fit(fit.design.matrix, fit.design.response, fit.design.weights, tol=1e-9)
    assert_allclose(fit.results.params, want.estimate.astype(float), rtol=1e-7)
    assert_allclose(
        fit.results.bse, [root(want.rss / want.df * v) for v in want.inverse.diagonal()], rtol=1e-7
    )
    assert fit.results.df_resid == want.df
    assert "Regression Results" in str(fit.results.summary())
    assert lmcheck.audit(fit).ok, str(lmcheck.audit(fit))


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("formula", HARD)
@pytest.mark.parametrize(
    ("cov_type", "cov_kwds"),
    [("HC3", None), ("cluster", {"groups": "g"}), ("HAC", {"maxlags": 3}), ("fixed scale", {"scale": 2})],
)
def test_robust_results_are_right_on_hard_designs(formula, weights, cov_type, cov_kwds, data):
    audit = lmcheck.audit(lmcheck.lm(formula, data, weights=weights, cov_type=cov_type, cov_kwds=cov_kwds))
    assert audit.ok, str(audit)


def test_robust_errors_keep_their_digits_on_a_quartic(data):
    fit = lmcheck.lm("y ~ year + I(year^2) + I(year^3) + I(year^4)", data, cov_type="HC0", tol=1e-13)
    want = exact_fit(fit.design.matrix, fit.design.response)
    influence = (want.X @ want.inverse) * want.residuals[:, None]
    assert_allclose(fit.statistics.std_error, [root(v) for v in (influence**2).sum(axis=0)], rtol=1e-13)


@pytest.mark.parametrize(
    "case", recorded("sandwich"), ids=lambda case: f"{case['cov_type']} {case['formula']}"
)
def test_covariances_match_r_s_sandwich(case):
    keywords = dict(case["cov_kwds"] or {}) | (
        {"df_correction": False} if case["cov_type"] == "cluster" else {}
    )
    arguments = {"weights": case["weights"], "cov_type": case["cov_type"]}
    fit = lmcheck.lm(case["formula"], dataset("panel"), cov_kwds=keywords, **arguments)
    got = fit.statistics
    scale = np.outer(case["std_error"], case["std_error"])
    assert_allclose(
        got.covariance_matrix / scale, np.reshape(case["covariance"], scale.shape) / scale, atol=1e-11
    )
    assert_allclose(got.std_error, case["std_error"], rtol=1e-11)
    assert_allclose(got.p_value, case["p_value_t"], rtol=1e-9)
    assert_allclose([got.f_statistic, got.f_p_value], [case["wald_f"], case["wald_p"]], rtol=1e-9)
    assert lmcheck.audit(fit).ok
    normal = lmcheck.lm(case["formula"], dataset("panel"), cov_kwds=keywords | {"use_t": False}, **arguments)
    assert_allclose(normal.statistics.p_value, case["p_value_z"], rtol=1e-8, atol=1e-300)


def test_newey_west_across_blocks():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(40_000, 2)), columns=["x", "y"])
    assert lmcheck.audit(lmcheck.lm("y ~ x", frame, cov_type="HAC", cov_kwds={"maxlags": 9}), rtol=1e-10).ok


def test_clusters_stay_aligned_when_rows_are_dropped(data):
    holed = data.assign(x=data.x.where(data.index % 7 > 0), firm="firm " + data.g.astype(str))
    clean = holed.dropna().query("year > 1965")
    want = lmcheck.lm("y ~ x", clean, cov_type="cluster", cov_kwds={"groups": clean.g.to_numpy()})
    for groups in ("firm", ["firm"], holed.g.to_numpy(), holed.firm.tolist(), holed.firm.sort_values()):
        got = lmcheck.lm(
            "y ~ x", holed, subset="year > 1965", cov_type="cluster", cov_kwds={"groups": groups}
        )
        assert_allclose(got.statistics.std_error, want.statistics.std_error, rtol=1e-13)


@pytest.mark.parametrize(
    ("cov_type", "cov_kwds", "message"),
    [
        ("HC7", None, "cov_type is 'HC7'"),
        ("cluster", None, "need the clusters"),
        ("cluster", {"groups": "firm"}, "no column `firm`"),
        ("cluster", {"groups": np.arange(5)}, "60 rows"),
        ("cluster", {"groups": np.zeros(60)}, "one cluster"),
        ("cluster", {"groups": np.where(np.arange(60) == 9, np.nan, np.arange(60) % 5)}, "missing in row 9"),
        ("cluster", {"groups": ["g", "w", "year"]}, "one or two"),
        ("HAC", {"lags": 2}, "does not take cov_kwds 'lags'"),
        ("HAC", {"maxlags": 10**9}, "maxlags"),
        ("nonrobust", {"groups": "g"}, "does not take"),
        ("fixed scale", {"scale": -1}, "positive"),
    ],
)
def test_bad_covariance_arguments(cov_type, cov_kwds, message, data):
    with pytest.raises(InputError, match=message):
        lmcheck.lm("y ~ x", data, cov_type=cov_type, cov_kwds=cov_kwds)


def test_the_note_on_a_dropped_column_names_a_tol_that_keeps_it(data):
    formula = "y ~ year + I(year^2) + I(year^3) + I(year^4)"
    audit = lmcheck.audit(lmcheck.lm(formula, data))
    (note,) = [finding for finding in audit.findings if finding.code == "aliased"]
    assert audit.ok
    assert lmcheck.lm(formula, data, tol=float(note.message.split("tol=")[1].split()[0])).statistics.rank == 5


@pytest.mark.parametrize("formula", ["y ~ x + factor(g)", "y ~ year + I(year^2) + x + I(2 * x)"])
def test_results_are_usable_and_a_fit_pickles(formula, data):
    fit = pickle.loads(pickle.dumps(lmcheck.lm(formula, data)))
    assert lmcheck.audit(fit).ok
    fit = pickle.loads(pickle.dumps(fit))
    assert_allclose(fit.results.predict(data.head()), fit.statistics.fitted[:5], rtol=1e-8)
    assert_allclose(fit.results.get_influence().hat_matrix_diag, fit.statistics.leverage, rtol=1e-7)
    assert_allclose(fit.results.t_test("x = 0").tvalue, fit.statistics.t_value[fit.design.position("x")])


def test_a_level_with_no_rows_is_noted(data):
    frame = data.assign(site=pd.Categorical(np.resize(["north", "west"], 60), ["east", "north", "west"]))
    audit = lmcheck.audit(lmcheck.lm("y ~ site", frame))
    assert audit.ok
    assert "`site` has no rows at `east`" in audit.findings[-1].message


@pytest.mark.parametrize(("formula", "rows"), [("y ~ 1", 1), ("y ~ x", 2), ("I(y + 1e9) ~ 1", 60)])
@pytest.mark.parametrize("cov_type", ["nonrobust", "HC1", "HAC"])
def test_the_smallest_models(formula, rows, cov_type, data):
    audit = lmcheck.audit(lmcheck.lm(formula, data.head(rows), cov_type=cov_type))
    assert {error.code for error in audit.errors} <= ({"perfect-fit"} if rows < 60 else set())
    assert all(check.status == "agrees" for check in audit.checks if check.statistic == "estimate")
