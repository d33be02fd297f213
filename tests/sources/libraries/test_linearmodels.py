import numpy as np
import pytest

import lmcheck
from lmcheck.errors import UnsupportedModelError
from lmcheck.testing import assert_same_fit

linearmodels = pytest.importorskip("linearmodels")
pytestmark = pytest.mark.filterwarnings("ignore")


def panel_fit(d, terms, kind="PanelOLS", **options):
    model = getattr(linearmodels, kind).from_formula(f"y ~ {terms}", d.set_index(["firm", "year"]))
    return model.fit(**options)


def test_the_constant_beside_effects_is_checked_but_not_shown(d):
    results = panel_fit(d, "1 + x1 + EntityEffects")
    assert lmcheck.audit(results).ok
    assert lmcheck.tidy(results).term.tolist() == ["x1"]
    results._params = results._params * [1.0001, 1]
    assert {check.term for check in lmcheck.audit(results).checks if check.status == "disagrees"} == {
        "Intercept"
    }


def test_a_note_gives_the_errors_of_fixest(d):
    d = d[d.firm > 1]
    audit = lmcheck.audit(panel_fit(d, "x1 + EntityEffects", cov_type="clustered", cluster_entity=True))
    fit = lmcheck.lm("y ~ x1 | firm", d, cov_type="cluster", cov_kwds={"groups": "firm"})
    assert f"standard error of {fit.statistics.std_error[0]:.6g}" in audit.findings[0].message
    assert_same_fit(panel_fit(d, "1 + x1 + EntityEffects"), lmcheck.lm("y ~ x1 | firm", d))


def test_demeaning_that_stopped_early(d):
    model = linearmodels.AbsorbingLS(d.y, d[["const", "x1"]], absorb=d[["block", "link"]].astype("category"))
    loose, tight = (
        model.fit(method="lsmr", absorb_options={"atol": tol, "btol": tol}) for tol in (1e-2, 1e-14)
    )
    (error,) = lmcheck.audit(loose).errors
    assert "stopped demeaning early" in error.message
    assert lmcheck.audit(tight).ok


def test_what_cannot_be_formed_is_unchecked(d):
    audit = lmcheck.audit(panel_fit(d, "1 + x1 + EntityEffects", cov_type="kernel"))
    assert audit.verdict.startswith("INCOMPLETE")
    assert {check.status for check in audit.checks if check.statistic == "pooled_f"} == {"agrees"}


def test_a_classical_variance_over_n_is_shown_as_such(d):
    results = linearmodels.IV2SLS(d.y, d[["const", "x1"]], None, None).fit(cov_type="unadjusted")
    assert f"Standard errors: classical (RSS / {len(d)})" in str(lmcheck.summary(results))
    assert "own count" in str(lmcheck.explain(results, "std_error"))


def test_refusals(d):
    with pytest.raises(UnsupportedModelError, match="generalised least squares"):
        lmcheck.audit(panel_fit(d, "1 + x1", "RandomEffects"))
    with pytest.raises(UnsupportedModelError, match="has instruments"):
        lmcheck.audit(linearmodels.IV2SLS.from_formula("y ~ 1 + [x1 ~ z]", d).fit())


@pytest.mark.parametrize("kind", ["PooledOLS", "PanelOLS", "AbsorbingLS"])
def test_a_discarded_direction_is_not_blamed_on_an_inverse(d, kind):
    def fit(scale):
        rows = d.assign(x2=d.x2 * scale).set_index(["firm", "year"], drop=False)
        if kind == "AbsorbingLS":
            return linearmodels.AbsorbingLS(
                d.y, d[["x1"]].assign(x2=d.x2 / scale), absorb=d[["shop"]].astype("category")
            ).fit()
        return getattr(linearmodels, kind)(rows.y, rows[["x1", "x2"]], check_rank=False).fit()

    (error,) = lmcheck.audit(results := fit(1e-16)).errors
    assert "lstsq discarded 1 direction of the design because `x2` is badly scaled" in error.message
    results._params = results._params + 1
    results.__dict__.pop("params", None)
    assert "discarded" not in str(lmcheck.audit(results))


def test_only_its_errors_come_from_an_inverse(d):
    rows = d.assign(square=d.year**2.0, trend=d.year).set_index(["firm", "year"])
    audit = lmcheck.audit(
        linearmodels.PooledOLS(rows.y, rows[["const", "trend", "square"]], check_rank=False).fit()
    )
    estimates_agree = all(check.status == "agrees" for check in audit.checks if check.statistic == "estimate")
    assert ("inverts X'X" in audit.errors[0].message) == estimates_agree


@pytest.mark.parametrize("kind", ["PanelOLS", "PooledOLS", "IV2SLS"])
def test_clustered_with_no_clusters(d, kind):
    data = d if kind == "IV2SLS" else d.set_index(["firm", "year"])
    model = getattr(linearmodels, kind).from_formula("y ~ 1 + x1", data)
    results = model.fit(cov_type="clustered")
    np.testing.assert_allclose(results.std_errors, model.fit(cov_type="robust").std_errors)
    assert lmcheck.audit(results).ok
    assert "Every cluster is a single row" in str(lmcheck.audit(results))


@pytest.mark.parametrize("cov_type", ["unadjusted", "robust"])
def test_two_of_its_estimators_count_the_df_differently(d, cov_type):
    one = panel_fit(d, "x1 + EntityEffects", cov_type=cov_type)
    other = linearmodels.AbsorbingLS(d.y, d[["x1"]], absorb=d[["firm"]].astype("category"))
    fits = one, other.fit(cov_type=cov_type)
    for (first, second), k in ((fits, "41 parameters, not 0"), (fits[::-1], "0 parameters, not 41")):
        with pytest.raises(AssertionError) as failure:
            assert_same_fit(first, second)
        assert k in " ".join(str(failure.value).split())
        assert "unexplained" not in str(failure.value)
