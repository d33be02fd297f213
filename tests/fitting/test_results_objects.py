"""Every kind of results object gets the right answer or a clear refusal."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula
import statsmodels.formula.api as smf
from statsmodels.base._constraints import fit_constrained_wrap
from statsmodels.regression.feasible_gls import GLSHet
from statsmodels.sandbox.regression.gmm import IV2SLS
from support.reference import dataset

import lmcheck
from lmcheck.errors import UnsupportedModelError
from lmcheck.fitting.library_fits import as_fit

pytestmark = pytest.mark.filterwarnings("ignore")
CARS = dataset("mtcars")
X, Y = sm.add_constant(CARS[["wt", "hp"]]).to_numpy(), CARS.mpg.to_numpy()


@pytest.fixture(params=["patsy", "formulaic"])
def engine(request, monkeypatch):
    if hasattr(statsmodels.formula, "options"):
        monkeypatch.setattr(statsmodels.formula.options, "formula_engine", request.param)
    elif request.param != "patsy":
        pytest.skip("statsmodels 0.14 has only patsy")


def stripped():
    results = smf.ols("mpg ~ wt", CARS).fit()
    results.remove_data()
    return results


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sm.GLS(Y, X).fit(), "GLS fit"),
        (lambda: sm.GLSAR(Y, X, rho=1).iterative_fit(), "GLSAR fit"),
        (lambda: GLSHet(Y, X, exog_var=X).fit(), "GLSHet fit"),
        (lambda: sm.QuantReg(Y, X).fit(), "QuantReg fit"),
        (lambda: IV2SLS(Y, X, X).fit(), "IV2SLS fit"),
        (lambda: sm.GLM(Y, X).fit(), "GLM fit"),
        (lambda: sm.RLM(Y, X).fit(), "RLM fit"),
        (lambda: sm.OLS(Y, X).fit_regularized(alpha=0.1), "regularised"),
        (lambda: sm.OLS(Y, X).fit_regularized(alpha=0.1, refit=True), "regularised"),
        (lambda: fit_constrained_wrap(sm.OLS(Y, X), "x1 = -3"), "constrained"),
        (lambda: sm.OLS(np.column_stack([Y, Y]), X).fit(), "2 responses"),
        (lambda: sm.OLS(Y, X), "not been fitted"),
        (stripped, "remove_data"),
        (lambda: CARS, "DataFrame is not a least-squares fit"),
        (lambda: "mpg ~ wt", "str is not"),
        (lambda: None, "NoneType is not"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(UnsupportedModelError, match=message):
        lmcheck.audit(make())


@pytest.mark.parametrize(
    "handle",
    [
        lambda results: results,
        lambda results: results._results,
        lambda results: pickle.loads(pickle.dumps(results)),
        copy.deepcopy,
        lambda results: results.get_robustcov_results("hc1"),
        lambda results: results.get_robustcov_results("cluster", groups=CARS.index % 9),
    ],
)
def test_sound_and_trapped_fits_however_they_are_held(handle, engine):
    assert lmcheck.audit(handle(smf.ols("mpg ~ wt * C(am) + I(hp / 100)", CARS).fit())).ok
    for formula in ("mpg ~ hp + I(hp^2)", "mpg ~ wt + wt**2"):
        assert [e.code for e in lmcheck.audit(handle(smf.ols(formula, CARS).fit())).errors] == [
            "formula-trap"
        ]


def test_a_formula_fit_is_described_in_r_s_terms(engine):
    cars = CARS.assign(
        gears=CARS.gear.map({3: "three", 4: "four", 5: "five"}), wt=CARS.wt.where(CARS.index != 2)
    )
    design = as_fit(smf.ols("mpg ~ gears * wt", cars).fit(), {}).design
    assert design.names == ("(Intercept)", "gearsfour", "gearsthree", "wt", "gearsfour:wt", "gearsthree:wt")
    assert design.position("gears[T.three]") == design.position("gearsthree") == 2
    assert [(part.coding, part.reference) for part in design.columns[4].parts] == [
        ("treatment", "five"),
        ("numeric", None),
    ]
    assert design.n_missing == 1
    matrix, _ = design.encode(cars.head(4))
    np.testing.assert_array_equal(matrix[[0, 1, 3]], design.matrix[:3])
    assert np.isnan(matrix[2]).all()


def test_a_pickle_that_lost_its_formula_is_not_passed():
    results = smf.ols("mpg ~ hp + I(hp^2)", CARS).fit()
    for name in ("model_spec", "design_info"):
        vars(results.model.data).pop(name, None)
    audit = lmcheck.audit(results)
    assert not audit.ok
    assert audit.verdict.startswith("INCOMPLETE")


@pytest.mark.parametrize("edited", ["predictors", "response"])
def test_arrays_edited_after_the_fit(edited):
    exog, endog = X.copy(), Y.copy()
    results = sm.OLS(endog, exog).fit()
    (exog[:, 1] if edited == "predictors" else endog)[:5] *= 2
    (error,) = lmcheck.audit(results).errors
    assert f"The {edited} w" in error.message


@pytest.mark.parametrize("first", ["f_pvalue", "fvalue", None])
def test_an_audit_leaves_the_numbers_as_they_were(first):
    ours, untouched = (sm.OLS(Y, X).fit(cov_type="cluster", cov_kwds={"groups": CARS.carb}) for _ in range(2))
    for results in (ours, untouched):
        getattr(results, first or "params")
    audit = lmcheck.audit(ours)
    assert audit.ok
    assert any("read before" in note.message for note in audit.findings) == (first == "f_pvalue")
    assert ours._results._cache.keys() == untouched._results._cache.keys()
    assert vars(ours._results).keys() == vars(untouched._results).keys()
    assert ours.f_pvalue == untouched.f_pvalue


@pytest.mark.parametrize(
    "arguments",
    [
        {"cov_type": "hac-panel", "cov_kwds": {"groups": np.arange(32) // 4, "maxlags": 1}},
        {"cov_type": "HAC", "cov_kwds": {"maxlags": 2, "kernel": "uniform"}},
    ],
)
def test_other_covariances_are_unchecked(arguments):
    audit = lmcheck.audit(sm.OLS(Y, X).fit(**arguments))
    statuses = audit.to_frame().groupby("statistic").status.agg(set)
    assert statuses["estimate"] == {"agrees"}
    assert statuses["std_error"] == statuses["f_statistic"] == {"unchecked"}
    assert not audit.ok
    assert not audit.errors


def test_what_is_printed_is_recomputed_and_says_that_statsmodels_differs():
    frame = pd.DataFrame({"x": 4e14 + 1e14 * np.sin(np.arange(40))})
    frame["y"] = 90 - frame.x / 1e13 + np.cos(np.arange(40) * 2.0)
    results = smf.ols("y ~ x", frame).fit()
    with pytest.warns(lmcheck.LmcheckWarning, match="statsmodels differs"):
        assert lmcheck.summary(results).to_frame().iloc[1, 0] < 0 < results.params["x"]
