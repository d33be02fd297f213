"""What patsy users type, and the caller's own variables and functions."""

import math
import pickle

import numpy as np
import pandas as pd
import patsy
import pytest
import statsmodels.api as sm
from design import sample
from numpy.testing import assert_allclose, assert_array_equal

from lmcheck.design import build_design, patsy_info
from lmcheck.errors import FormulaError

DATA = sample.frame()


def double(x, by=2):
    return x * by


@pytest.mark.parametrize(
    "side",
    [
        *("C(k)", "C(k, Sum)", "C(k, Sum(omit=2))", "C(k, Helmert)", "C(k, Poly)", "C(k, Diff)"),
        *("C(b, Treatment('v'))", "C(k, Treatment(reference=10))", "C(b, Treatment(1))"),
        *("C(k, levels=[10, 3, 2, 1])", "C(flag)", "Q('net income')", "np.log(z)", "np.power(z, 3)"),
        *("I(x**2)", "I(k // 2)", "I(k % 2)", "center(x)", "standardize(x)", "I(x - x.mean())"),
        *("I(x / np.std(x))", "I(x / x.std())", "np.where(x > 0, x, 0)", "double(x, by=3)", "I(x * limit)"),
        *("np.clip(x, -1, 1)", "x.clip(0)", "k.astype(float)", "I(x > np.percentile(x, 30))", "bs(x, df=5)"),
        *("I((x > 0) & ~flag)", "DATA.x", "DATA['z']", "np.sin(np.pi * x)", "x.rank()", "a.isin(['p', 'r'])"),
    ],
)
def test_as_in_patsy(side):
    scope = {"np": np, "double": double, "limit": 1.5, "DATA": DATA}
    expected = patsy.dmatrix(side, DATA, eval_env=patsy.EvalEnvironment([scope]))
    assert_allclose(build_design(f"y ~ {side}", DATA, scope=scope).matrix, expected, atol=1e-14)


def test_columns_may_have_the_names_of_functions_and_keywords():
    data = DATA.rename(columns={"x": "C", "z": "I", "k": "lambda", "w": "T"})
    names = build_design("y ~ C + I(I^2) + C(lambda) + T", data).names
    assert names[1:4] + names[-1:] == ("C", "I(I^2)", "C(lambda)2", "T")


def test_an_imported_function_does_not_hide_r_s_but_the_caller_s_own_does():
    design = build_design(
        "y ~ log(z) + scale(x) + exp(x)", DATA, scope={"log": math.log, "scale": patsy.scale, "exp": double}
    )
    assert_allclose(
        design.matrix[:, 1:].T, [np.log(DATA.z), (DATA.x - DATA.x.mean()) / DATA.x.std(), 2 * DATA.x]
    )


def test_without_data():
    scope = {"y": DATA["y"].set_axis(range(100, 148)), "X": DATA[["x", "z"]].to_numpy(), "g": list(DATA["b"])}
    design = build_design("y ~ X + g", None, scope=scope)
    assert design.names == ("(Intercept)", "X1", "X2", "gv")
    assert (design.call, design.rows[0]) == ("lm(formula = y ~ X + g)", 100)
    assert_array_equal(design.encode({"X": [[1, 2]], "g": ["v"]})[0], [[1, 1, 2, 1]])


def test_the_call_shows_the_caller_s_names():
    w = np.ones(len(DATA))
    design = build_design("y~x", DATA, weights=w, scope={"_": DATA, "trial": DATA, "wt": w})
    assert design.call == "lm(formula = y ~ x, data = trial, weights = wt)"


def test_a_function_cannot_change_the_data():
    def spoil(x):
        x.iloc[:] = 0
        return x

    data = DATA.copy()
    build_design("y ~ spoil(x)", data, scope={"spoil": spoil})
    pd.testing.assert_frame_equal(data, DATA)


@pytest.mark.parametrize(
    "side", ["open('f')", "__import__('os')", "np.load('f')", "x.to_csv('f')", "eval('1')"]
)
def test_a_restricted_formula_calls_only_listed_functions(side, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FormulaError, match="is not a function that a formula from a file"):
        build_design(f"y ~ {side}", DATA)
    assert not list(tmp_path.iterdir())


def test_new_data_are_coded_with_the_fitted_summaries():
    formula = "y ~ I(x - mean(x)) + cut(z, 3) + poly(x, 2) + as.numeric(f) + factor(k)"
    formula += " + I(x > np.percentile(x, 30))"
    design = build_design(formula, DATA, scope={"np": np})
    new = DATA.iloc[[7]].astype({"f": str, "k": float})
    assert_array_equal(design.encode(new)[0], design.matrix[[7]])
    assert np.isnan(design.encode(new.assign(k=None))[0]).all()


def test_statsmodels_works_with_the_kept_columns():
    design = build_design("y ~ a*x + poly(k, 4, raw = TRUE)", DATA)
    keep = [i for i, name in enumerate(design.names) if not name.endswith("4")]
    results = sm.OLS(DATA["y"], pd.DataFrame(design.matrix, columns=design.names).iloc[:, keep]).fit()
    info = pickle.loads(pickle.dumps(patsy_info(design, keep)))
    results.model.formula = design.formula
    results.model.data.design_info = results.model.data.model_spec = info
    assert_allclose(results.predict(DATA.iloc[:3]), results.fittedvalues[:3])
    assert_allclose(results.t_test("aQ:x = 0").pvalue, results.pvalues["aQ:x"])
    for kind in (1, 2):
        table = sm.stats.anova_lm(results, typ=kind)
        assert table["df"].to_dict() == {
            "a": 2,
            "x": 1,
            "poly(k, 4, raw = TRUE)": 3,
            "a:x": 2,
            "Residual": 39,
        }
