import numpy as np
import pytest

import lmcheck
from lmcheck.errors import UnsupportedModelError
from lmcheck.testing import assert_same_fit

pf = pytest.importorskip("pyfixest")
pytestmark = pytest.mark.filterwarnings("ignore")


def error_of(model, code, **options):
    (error,) = lmcheck.audit(model, **options).errors
    assert error.code == code, error
    return error.message


@pytest.mark.parametrize("lean", [False, True])
def test_demeaning_that_stopped_early(d, lean):
    def fit(demeaner):
        return pf.feols("y ~ x1 + x2 | block + link", d, "hetero", demeaner=demeaner, lean=lean)

    assert "stopped demeaning early" in error_of(fit(pf.MapDemeaner(fixef_tol=0.3)), "low-precision", X=d)
    by_default = lmcheck.audit(fit(None), X=d)
    assert (by_default.ok, by_default.rtol) == (True, 1e-4)
    error_of(fit(None), "low-precision", rtol=1e-6, X=d)
    assert lmcheck.audit(fit(pf.LsmrDemeaner(fixef_atol=1e-12, fixef_btol=1e-12)), 1e-6, X=d).ok


def test_the_referee_reads_the_raw_data_and_blames_no_demeaning_for_an_edit(d):
    model = pf.feols("y ~ x1 + x2 | firm + year", d)
    model._data.loc[model._data.index[5], "x1"] += 1
    error_of(model, "unexplained")


def test_collinear_columns(d):
    absorbed = lmcheck.audit(pf.feols("y ~ x1 + state | firm", d))
    assert absorbed.ok
    assert "effects account for `state`" in absorbed.findings[0].message
    tiny = pf.feols("y ~ x1 + tiny", d.assign(tiny=d.x2 * 1e-7))
    assert "dropped `tiny`" in error_of(tiny, "ill-conditioned")
    assert "inverts X'X" in error_of(pf.feols("y ~ year + I(year ** 2)", d), "ill-conditioned")


def test_nesting_that_depends_on_the_order_of_a_set(d):
    """One of the two orders goes wrong, and which one changes with Python's hash seed."""
    models = [pf.feols(f"y ~ x1 | {both}", d, {"CRV1": "firm"}) for both in ("firm+year", "year+firm")]
    right = pf.feols("y ~ x1 | firm + year", d, {"CRV1": "firm"}).se().iloc[0]
    for model in models:
        if model.se().iloc[0] == pytest.approx(right):
            assert lmcheck.audit(model).ok
        else:
            assert "wrong effect" in error_of(model, "other-errors")


def test_frequency_weights_are_repeated_rows(d):
    model = pf.feols("y ~ x1", d, "hetero", weights="count", weights_type="fweights")
    repeated = lmcheck.lm("y ~ x1", d.loc[d.index.repeat(d["count"])], cov_type="HC1")
    np.testing.assert_allclose(
        lmcheck.tidy(model).iloc[:, 1:], lmcheck.tidy(repeated).iloc[:, 1:], rtol=1e-10
    )


def test_what_cannot_be_formed_is_unchecked(d):
    audit = lmcheck.audit(pf.feols("y ~ x1", d, {"CRV3": "state"}))
    assert audit.verdict.startswith("INCOMPLETE")
    assert {check.status for check in audit.checks if check.statistic == "estimate"} == {"agrees"}


def test_a_formula_that_reads_dropped_rows_needs_the_frame(d):
    for model in (pf.feols("y ~ I(x1 / x1.std()) | firm", d), pf.feols("y ~ x1 | firm", d, store_data=False)):
        with pytest.raises(UnsupportedModelError, match="as X="):
            lmcheck.audit(model)
        assert lmcheck.audit(model, X=d).ok


def test_split_samples_are_parts(d):
    audit = lmcheck.audit(pf.feols("y ~ x1 | year", d, fsplit="group", lean=True), X=d)
    assert [part.ok for part in audit.parts] == [True] * 4


def test_it_is_the_model_of_lm_and_can_be_updated(d):
    model = pf.feols("y ~ x1 + x2 | firm + year", d, {"CRV1": "firm"})
    fit = lmcheck.lm("y ~ x1 + x2 | firm + year", d, cov_type="cluster", cov_kwds={"groups": "firm"})
    assert_same_fit(model, fit)
    assert_same_fit(lmcheck.update(model, ". ~ . - x2 + z"), lmcheck.update(fit, ". ~ . - x2 + z"))


def test_refusals(d):
    with pytest.raises(UnsupportedModelError, match="has instruments"):
        lmcheck.audit(pf.feols("y ~ x2 | x1 ~ z", d))
    with pytest.raises(UnsupportedModelError, match="generalised linear model"):
        lmcheck.audit(pf.fepois("count ~ x1", d))


@pytest.mark.parametrize(
    "terms",
    [
        "i(year, treated, ref=2003) | firm + year",
        "i(year, treated, ref=2003)",
        "i(year) + x1 | firm",
        "i(year, ref=2003):x1 | firm",
        "i(group, x1, ref='b') | firm",
        "i(year, group, ref=2003, ref2='a') | firm + year",
        "i(year, bin={2001: [2001, 2002]}, ref=2003) | firm",
    ],
)
@pytest.mark.parametrize("gaps", [False, True])
def test_the_columns_of_i_are_built_again(d, terms, gaps):
    d = d.assign(treated=d.firm % 2)
    if gaps:
        d = d.assign(
            **{name: d[name].mask(d.index % 19 == k) for k, name in enumerate(["x1", "treated", "group"])}
        )
    model = pf.feols(f"y ~ {terms}", d, {"CRV1": "state"})
    states = repr(model._model_spec.second_stage.rhs.encoder_state)
    assert lmcheck.audit(model).ok
    assert lmcheck.audit(model, X=d).ok
    np.testing.assert_allclose(lmcheck.tidy(model).dropna().estimate, model.coef(), rtol=1e-4)
    assert repr(model._model_spec.second_stage.rhs.encoder_state) == states
    model._beta_hat = model._beta_hat * 1.01
    assert lmcheck.audit(model).errors
