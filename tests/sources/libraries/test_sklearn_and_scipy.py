"""The fits that keep no data."""

import subprocess
import sys
from inspect import signature

import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy import sparse
from scipy.stats import linregress

import lmcheck
from lmcheck import testing
from lmcheck.errors import InputError, UnsupportedModelError

pytest.importorskip("sklearn")
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.linear_model import Lasso, LinearRegression, PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, StandardScaler, TargetEncoder

PLAIN = ["x1", "x2", "dummy"]


def audited(X, y, model=None, **options):
    return lmcheck.audit((model or LinearRegression()).fit(X, y), X=X, y=y, **options)


def error_of(audit, code):
    (error,) = audit.errors
    assert error.code == code, audit
    return error.message


def test_the_cut_off_is_named_and_its_remedies_work(d):
    X = d[[*PLAIN, "people"]]
    message = error_of(audited(X, d.y), "ill-conditioned")
    assert "`people` varies" in message
    assert "tol=1e-10" in message
    assert audited(X, d.y, LinearRegression(tol=1e-10)).ok
    assert audited(X, d.y, make_pipeline(StandardScaler(), LinearRegression())).ok


def test_the_cut_off_is_not_blamed_for_other_numbers(d):
    X = d[[*PLAIN, "people"]]
    model = LinearRegression().fit(X, d.y)
    model.coef_[0] = 1.0
    assert "discarded" not in str(lmcheck.audit(model, X=X, y=d.y))


def test_float32_passes_only_where_it_does_not_matter(d):
    X = d[PLAIN].astype("float32")
    slight = audited(X, d.y + 3000)
    assert slight.ok
    assert slight.rtol == 1e-4
    assert "float32" in slight.findings[0].message
    assert "float32" in error_of(audited(X, d.y + 3000, rtol=1e-6), "low-precision")
    assert "float32" in error_of(audited(X, d.y + 1e7), "low-precision")


def test_a_small_change_to_an_exact_solver_is_given_no_latitude(d):
    model = LinearRegression().fit(d[PLAIN], d.y)
    model.coef_[0] *= 1 + 1e-5
    error_of(lmcheck.audit(model, X=d, y=d.y), "unexplained")


def test_sparse_input_that_stops_short(d):
    X = sparse.csr_array(d[[*PLAIN, "people"]].to_numpy())
    assert "MaxAbsScaler" in error_of(audited(X, d.y), "ill-conditioned")
    assert audited(X, d.y, make_pipeline(MaxAbsScaler(), LinearRegression())).ok
    assert "tol=0.3" in error_of(audited(X[:, :3], d.y, LinearRegression(tol=0.3)), "low-precision")


def test_a_sparse_matrix_past_the_limit_is_refused_before_it_is_made_dense(d):
    with pytest.raises(InputError, match="limits for a sparse matrix"):
        audited(sparse.eye_array(100_000, format="csr"), np.arange(100_000.0))


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("intercept", [True, False])
def test_a_full_set_of_dummies_is_held_to_the_shortest_solution(d, dense, intercept):
    model = make_pipeline(OneHotEncoder(sparse_output=not dense), LinearRegression(fit_intercept=intercept))
    data = {"X": d[["group", "dummy"]], "y": d.y}
    audit = lmcheck.audit(model.fit(**data), **data)
    assert audit.ok, audit
    assert "mean nothing one by one" in str(audit)
    assert "as NA" not in str(audit)
    for column in range(len(model[-1].coef_)):
        model.fit(**data)[-1].coef_[column] *= 1.01
        with pytest.raises(AssertionError):
            testing.assert_verified(model, allow="aliased", **data)


def test_a_column_that_varies_only_in_rows_of_weight_0_claims_nothing(d):
    model = LinearRegression().fit(d[PLAIN], d.y, d.dummy)
    assert lmcheck.audit(model, X=d, y=d.y, weights=d.dummy).ok


def test_each_response_is_a_part(d):
    model = LinearRegression().fit(d[PLAIN], d[["y", "z"]])
    model.intercept_[1] += 0.1
    audit = lmcheck.audit(model, X=d, y=d[["y", "z"]])
    assert [(part.source, part.ok) for part in audit.parts] == [
        ("scikit-learn for `y`", True),
        ("scikit-learn for `z`", False),
    ]
    with pytest.raises(UnsupportedModelError, match="2 models"):
        lmcheck.summary(model, X=d, y=d[["y", "z"]])


def test_other_data_are_recognised(d):
    assert "ignores the weights" in error_of(audited(d[PLAIN], d.y, weights=d.w), "other-model")
    X = d[PLAIN].to_numpy(float).copy()
    assert "copy_X=False" in error_of(audited(X, d.y, LinearRegression(copy_X=False)), "unexplained")


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (Lasso(), "penalises"),
        (PoissonRegressor(), "generalised linear model"),
        (LinearRegression(positive=True), "constrains"),
        (StandardScaler(), "pyfixest's feols"),
    ],
)
def test_refusals(d, model, reason):
    with pytest.raises(UnsupportedModelError, match=reason):
        audited(d[["dummy"]], d.y, model)


def test_data_must_be_given_where_they_are_needed_and_nowhere_else(d):
    model = LinearRegression().fit(d[PLAIN], d.y)
    with pytest.raises(InputError, match="as X= and y="):
        lmcheck.summary(model)
    with pytest.raises(InputError, match="`x2`, which the data lack"):
        lmcheck.summary(model, X=d[["x1", "dummy"]], y=d.y)
    with pytest.raises(InputError, match="Leave out X"):
        lmcheck.summary(lmcheck.lm("y ~ x1", d), X=d)
    with pytest.raises(TypeError, match="'digit'"):
        lmcheck.summary(model, digit=3, X=d, y=d.y)


@pytest.mark.parametrize(
    "function", ["confint", "anova", "drop1", "tidy", "glance", "vif", "influence", "predict"]
)
def test_every_function_gives_what_it_gives_for_lm(d, function):
    model, show = LinearRegression().fit(d[PLAIN], d.y, d.w), getattr(lmcheck, function)
    assert str(show(model, X=d, y=d.y, weights=d.w)) == str(
        show(lmcheck.lm("y ~ x1 + x2 + dummy", d, weights="w"))
    )


def test_several_models_and_text(d, tmp_path):
    data, fit = {"X": d, "y": d.y}, lmcheck.lm("y ~ x1 + x2 + dummy", d)
    small, large = (LinearRegression().fit(d[columns], d.y) for columns in (["x1"], PLAIN))
    assert str(lmcheck.anova(small, large, **data)) == str(lmcheck.anova(lmcheck.lm("y ~ x1", d), fit))
    testing.assert_same_fit(large, smf.ols("y ~ x1 + x2 + dummy", d).fit(), **data)
    testing.assert_same_fit(lmcheck.update(large, ". ~ x1", **data), small, **data)
    testing.assert_matches_r(large, lmcheck.summary(fit), **data)
    testing.assert_coefficient(large, "dummy", sign="positive", significant=True, **data)
    assert not lmcheck.verify(lmcheck.summary(fit), small, **data).ok
    report = lmcheck.report(
        large, tmp_path / "r.md", sections=["verdict", "derivations", "provenance"], **data
    )
    assert "statsmodels" not in report.read_text("utf-8")


def test_a_pipeline_predicts_from_its_inputs_and_new_rows_have_their_own_weights(d):
    model = make_pipeline(StandardScaler(), LinearRegression()).fit(
        d[PLAIN], d.y, linearregression__sample_weight=d.w
    )
    got = lmcheck.predict(model, d.head(3), "prediction", X=d, y=d.y, weights=d.w, new_weights=2)
    right = lmcheck.predict(
        lmcheck.lm("y ~ x1 + x2 + dummy", d, weights="w"), d.head(3), "prediction", weights=2
    )
    np.testing.assert_allclose(got, right, rtol=1e-12)


def test_linregress(d, tmp_path):
    data = {"X": d.noise, "y": d.y}
    less = lmcheck.audit(linregress(d.noise, d.y, "less"), **data)
    assert less.ok
    assert "alternative='less'" in less.findings[0].message
    assert "exchanged" in error_of(lmcheck.audit(linregress(d.y, d.noise), **data), "other-model")
    assert lmcheck.report(linregress(d.noise, d.y), tmp_path / "line.json", **data).exists()
    near, gapped = d.x1 + 1e-7 * d.noise, d.y.mask(d.index == 3)
    assert "1 - r²" in error_of(lmcheck.audit(linregress(d.x1, near), X=d.x1, y=near), "ill-conditioned")
    assert "row 3" in error_of(lmcheck.audit(linregress(d.x1, gapped), X=d.x1, y=gapped), "non-finite")


def test_no_other_library_is_imported():
    code = (
        "import sys, lmcheck, scipy.stats; x, y = [1, 2, 4], [1, 3, 4]\n"
        "lmcheck.summary(scipy.stats.linregress(x, y), X=x, y=y)\n"
        "assert not {'sklearn', 'pyfixest', 'linearmodels', 'statsmodels'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("before", ["fewer columns", "aliased columns", "the same data"])
@pytest.mark.parametrize("given", [sparse.csr_array, np.asarray])
def test_a_rank_that_an_earlier_fit_left_is_no_claim(d, before, given):
    X = np.eye(25)[d.shop][:, 1:] * np.linspace(1, 9, 24)
    earlier = {"fewer columns": X[:, :2], "aliased columns": X[:, [0] * 24], "the same data": X}[before]
    if before == "the same data" and given is np.asarray:
        X = 2 * X  # nothing else tells that it was fitted again
    model = LinearRegression().fit(earlier, d.y).fit(sparse.csr_array(X), d.y)
    assert lmcheck.audit(model, X=given(X), y=d.y).ok
    model.coef_[3] *= 1.05
    assert lmcheck.audit(model, X=given(X), y=d.y).errors


def test_a_dense_fit_keeps_its_faults_when_its_data_come_sparse(d):
    X = d[[*PLAIN, "people"]].to_numpy()
    audit = lmcheck.audit(LinearRegression().fit(X, d.y), X=sparse.csr_array(X), y=d.y)
    assert "discarded" in error_of(audit, "ill-conditioned")


class Jitter(StandardScaler):
    def fit_transform(self, X, y=None):
        return super().fit_transform(X) + np.random.default_rng(0).normal(0, 0.1, X.shape)


@pytest.mark.parametrize(
    "steps",
    [
        [Jitter()],
        [MaxAbsScaler(), Jitter(), PCA()],
        [TargetEncoder(target_type="continuous")],
        [make_column_transformer((TargetEncoder(target_type="continuous"), ["shop"]))],
    ],
)
def test_a_pipeline_that_fitted_other_columns_than_it_gives_is_unchecked(d, steps):
    data = {"X": d[["shop", "count"]], "y": d.y}
    model = make_pipeline(*steps, LinearRegression()).fit(**data)
    before = model.predict(data["X"])
    audit = lmcheck.audit(model, **data)
    assert audit.verdict.startswith("INCOMPLETE")
    assert "in one way while fitting" in audit.findings[0].message
    assert (model.predict(data["X"]) == before).all()
    with pytest.raises(UnsupportedModelError, match="in one way while fitting"):
        lmcheck.summary(model, **data)


def test_a_step_that_differs_only_by_rounding_excuses_nothing(d):
    model = make_pipeline(StandardScaler(), PCA(), LinearRegression()).fit(d[PLAIN], d.y)
    model[-1].coef_[0] *= 1.01
    assert lmcheck.audit(model, X=d, y=d.y).errors


@pytest.mark.skipif("axis" not in signature(linregress).parameters, reason="this SciPy fits one line")
@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((6, 6), 0),
        ((6, 6), 1),
        ((6, 6), None),
        ((5, 5, 5), 1),
        ((5, 5, 5), -1),
        ((4, 4, 4), (0, 2)),
        ((3, 9), 1),
    ],
)
def test_linregress_along_any_axis(shape, axis):
    x, y = np.random.default_rng(1).normal(size=(2, *shape))
    result = linregress(x, y, axis=axis)
    assert lmcheck.audit(result, X=x, y=y).ok
    y.flat[1] += 1
    assert sum(not part.ok for part in lmcheck.audit(result, X=x, y=y).parts) == 1
