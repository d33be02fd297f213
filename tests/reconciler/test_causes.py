"""A cause is named only when it reproduces the claims. The claims here are statsmodels'."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from support import faulty_fits

import lmcheck
from lmcheck.manual import Statistics

RNG = np.random.default_rng(5)
DATA = pd.DataFrame(
    {
        "x": RNG.normal(20, 3, 60),
        "z": RNG.uniform(1, 4, 60),
        "w": RNG.integers(1, 6, 60).astype(float),
        "d": np.arange(60) % 3 // 2,
        "firm": np.arange(60) % 7,
        "g": np.array(list("abcd"))[RNG.integers(0, 4, 60)],
    }
).assign(y=lambda f: 40 + f.x - 2 * f.z + 3 * f.d + f.g.map(ord) % 5 + RNG.normal(size=60) * f.z)
STANDARD = DATA.assign(**{c: (DATA[c] - DATA[c].mean()) / DATA[c].std() for c in "xyz"})
FORMULA = "y ~ x + z"


def table(results, names=None, digits=6):
    frame = pd.DataFrame({name: getattr(results, name) for name in ("params", "bse", "tvalues", "pvalues")})
    return (frame if names is None else frame.set_axis(names)).map(lambda value: f"{value:.{digits}g}")


def ols(data=DATA, formula=FORMULA, names=None, **arguments):
    return table(smf.ols(formula, data).fit(**arguments), names)


def wls(weights):
    return table(smf.wls(FORMULA, DATA, weights=weights).fit())


def only_error(claims, formula=FORMULA, data=DATA, **arguments):
    audit = lmcheck.verify(claims, data, formula, **arguments)
    (error,) = audit.errors
    assert set(error.explains) == {k for k, check in enumerate(audit.checks) if check.status != "agrees"}
    return error


def orthogonal():
    basis, triangle = np.linalg.qr(np.vander(DATA.x, 3, increasing=True))
    basis = basis * np.sign(triangle.diagonal())
    return ols(DATA.assign(a=basis[:, 1], b=basis[:, 2]), "y ~ a + b", ["Intercept", "x", "I(x^2)"])


OTHER_MODELS = {
    "`x` and `y` exchanged": (ols(formula="x ~ y + z", names=["Intercept", "x", "z"]), FORMULA, {}),
    "square roots": (wls(DATA.w**0.5), FORMULA, {"weights": "w"}),
    "the squares": (wls(DATA.w**2), FORMULA, {"weights": "w"}),
    "reciprocals": (wls(1 / DATA.w), FORMULA, {"weights": "w"}),
    "ignores the weights": (ols(), FORMULA, {"weights": "w"}),
    "frequencies": (ols(DATA.loc[DATA.index.repeat(DATA.w)]), FORMULA, {"weights": "w"}),
    "weighted by `w`": (wls(DATA.w), FORMULA, {}),
    "standardised predictors": (ols(STANDARD.assign(y=DATA.y)), FORMULA, {}),
    "the response too": (ols(STANDARD)[1:], FORMULA, {}),
    "no intercept": (ols(formula="y ~ 0 + x + z"), FORMULA, {}),
    "without `z`": (ols(formula="y ~ x"), FORMULA, {}),
    "`x` multiplied by 2.54": (ols(DATA.assign(x=DATA.x * 2.54)), FORMULA, {}),
    "`y` multiplied by 1000": (ols(DATA.assign(y=DATA.y * 1000)), FORMULA, {}),
    "32 added to `x`": (ols(DATA.assign(x=DATA.x * 1.8 + 32)), FORMULA, {}),
    "1 added to `d`": (ols(DATA.assign(d=DATA.d + 1), "y ~ x + d"), "y ~ x + d", {}),
    "`d` multiplied by -1": (ols(DATA.assign(d=1 - DATA.d), "y ~ x + d"), "y ~ x + d", {}),
    "`a` stands for c": (ols(DATA.replace({"g": {"a": "c", "c": "a"}}), "y ~ g"), "y ~ g", {}),
    "logarithm": (ols(DATA.assign(y=np.log(DATA.y))), FORMULA, {}),
    "rounded to 1 decimal": (ols(DATA.round(1)), FORMULA, {}),
    "`x` divided by 1000": (ols(DATA.assign(x=DATA.x / 1000), "y ~ x * z"), "y ~ x * z", {}),
    "-10 added to `x`": (ols(DATA.assign(x=DATA.x - 10), "y ~ x + I(x**2)"), "y ~ x + I(x^2)", {}),
    "(minus its mean) added to `z`": (
        ols(DATA.assign(z=DATA.z - DATA.z.mean()), "y ~ x * z"),
        "y ~ x * z",
        {},
    ),
    "of standardised variables": (ols(STANDARD, "y ~ x * z + g"), "y ~ x * z + g", {}),
    "`y` divided by 12 and `z` multiplied by 60": (
        ols(DATA.assign(y=DATA.y / 12, z=DATA.z * 60)),
        FORMULA,
        {},
    ),
    "the logarithm of 1000": (ols(DATA.assign(x=DATA.x * 1000), "y ~ np.log(x)"), "y ~ log(x)", {}),
    "without the offset": (ols(), "y ~ x + z + offset(w)", {}),
    "contr.sum": (ols(formula="y ~ C(g, Sum)", names=["Intercept", "gb", "gc", "gd"]), "y ~ g", {}),
    "orthogonal polynomials": (orthogonal(), "y ~ x + I(x^2)", {}),
    "raw powers": (
        ols(formula="y ~ x + I(x**2)", names=["Intercept", "poly(x, 2)1", "poly(x, 2)2"]),
        "y ~ poly(x, 2)",
        {},
    ),
}


@pytest.mark.parametrize("words", OTHER_MODELS)
def test_other_models(words):
    claims, formula, arguments = OTHER_MODELS[words]
    error = only_error(claims, formula, **arguments)
    assert error.code == "other-model"
    assert words in error.message
    claims = claims.copy()
    claims.iloc[-1, 0] = f"{float(claims.iloc[-1, 0]) * 1.3791:.6g}"
    assert {e.code for e in lmcheck.verify(claims, DATA, formula, **arguments).errors} == {"unexplained"}


CLUSTERS = {"cov_type": "cluster", "cov_kwds": {"groups": "firm"}}


def clustered(**keywords):
    return ols(cov_type="cluster", cov_kwds={"groups": DATA.firm, **keywords}, use_t=True)


@pytest.mark.parametrize(
    ("claims", "given", "remedy"),
    [
        *((ols(cov_type=kind, use_t=True), {}, {"cov_type": kind}) for kind in ("HC0", "HC1", "HC2", "HC3")),
        (ols(cov_type="HC3", use_t=True), {"cov_type": "HC1"}, {"cov_type": "HC3"}),
        (ols(cov_type="HC1"), {"cov_type": "HC1"}, {"cov_kwds": {"use_t": False}}),
        (clustered(), {}, CLUSTERS),
        (clustered(), {"cov_type": "cluster", "cov_kwds": {"groups": "g"}}, {"cov_kwds": {"groups": "firm"}}),
        (
            clustered(groups=DATA[["w", "firm"]].astype(int).to_numpy()),
            CLUSTERS,
            {"cov_kwds": {"groups": ["w", "firm"]}},
        ),
        (clustered(use_correction=False), CLUSTERS, {"cov_kwds": {"use_correction": False}}),
        (clustered(df_correction=False), CLUSTERS, {"cov_kwds": {"df_correction": False}}),
        (
            ols(cov_type="HAC", cov_kwds={"maxlags": 5}, use_t=True),
            {"cov_type": "HAC", "cov_kwds": {"maxlags": 2}},
            {"cov_kwds": {"maxlags": 5}},
        ),
    ],
)
def test_other_errors_and_their_remedies(claims, given, remedy):
    error = only_error(claims, **given)
    assert error.code == "other-errors"
    assert ("cov_type" in error.message) == ("cov_type" in remedy)
    assert all(str(value) in error.message for value in remedy.values())
    keywords = given.get("cov_kwds", {}) | remedy.get("cov_kwds", {})
    assert lmcheck.verify(claims, DATA, FORMULA, **given | remedy | {"cov_kwds": keywords}).ok


RIGHT = smf.ols(FORMULA, DATA).fit()


@pytest.mark.parametrize(
    ("words", "columns"),
    [
        ("1.96", {"conf_low": RIGHT.params - 1.96 * RIGHT.bse, "conf_high": RIGHT.params + 1.96 * RIGHT.bse}),
        ("variances", {"bse": RIGHT.bse**2}),
        ("divides by 59", {"bse": RIGHT.bse * (57 / 59) ** 0.5}),
        ("on 59 df", {"pvalues": 2 * stats.t.sf(abs(RIGHT.tvalues), 59)}),
        ("G / (G - 1) alone", {"bse": clustered(use_correction=False).bse.astype(float) * (7 / 6) ** 0.5}),
    ],
)
def test_errors_and_tests_that_are_worked_out_by_hand(words, columns):
    error = only_error(pd.DataFrame({"params": RIGHT.params, **columns}).map("{:.4g}".format))
    assert (error.code, words in error.message) == ("other-errors", True)


def test_a_series_of_estimates_is_enough():
    centimetres = smf.ols("y ~ x", DATA.assign(x=DATA.x * 2.54)).fit().params
    assert "multiplied by 2.54" in only_error(centimetres, "y ~ x").message
    through_zero = pd.Series({"Intercept": 0.0, **smf.ols("y ~ 0 + x + z", DATA).fit().params})
    assert "no intercept" in only_error(through_zero).message
    gappy = DATA.assign(other=DATA.w.where(DATA.w > 1))
    assert (
        "no column of the data"
        in only_error(smf.ols(FORMULA, gappy.dropna()).fit().params, data=gappy).message
    )
    slid = RIGHT.params.set_axis(["x", "z", "Intercept"])
    assert "3 numbers have changed places" in only_error(slid).message


@pytest.mark.parametrize("seed", range(15))
def test_no_units_are_tuned_to_estimates_that_are_a_little_off(seed):
    noise = np.random.default_rng(seed).normal(1, 0.02, 3)
    claims = (RIGHT.params * noise).map(f"{{:.{(4, 6, 17)[seed % 3]}g}}".format)
    assert only_error(claims).code == "unexplained"


@pytest.mark.parametrize(("words", "given"), [("square roots", {"weights": "w"}), ("HC3", {})])
def test_partitioned_data_get_their_causes_too(words, given):
    dd = pytest.importorskip("dask.dataframe")
    claims = wls(DATA.w**0.5) if given else ols(cov_type="HC3", use_t=True)
    assert words in only_error(claims, data=dd.from_pandas(DATA, npartitions=2), **given).message


@pytest.mark.parametrize(
    ("theirs", "data", "words", "second"),
    [
        ("y ~ x", DATA, "reproduced by the model without", "miscopied"),
        ("y ~ x + z + d", DATA, "reproduced by `y ~ x + z + d`", "miscopied"),
        ("y ~ x + other", DATA.assign(other=DATA.z**3), "`other`, which the model lacks", "unexplained"),
        (FORMULA, DATA[5:], "other rows", "unexplained"),
    ],
)
def test_other_terms_or_rows_cover_no_second_fault(theirs, data, words, second):
    text = str(lmcheck.summary(lmcheck.lm(theirs, data)))
    assert words in only_error(text).message
    t = text.split("\nx ")[1].split()[2]
    audit = lmcheck.verify(text.replace(t, t[:-3] + str((int(t[-3]) + 5) % 10) + t[-2:]), DATA, FORMULA)
    first, last = audit.errors
    assert (first.code, last.code) == ("other-model", second)
    assert audit.checks[last.explains[0]][:2] == ("t_value", "x")
    assert len(last.explains) <= 3  # its p, and F, may go with it
    assert set(first.explains).isdisjoint(last.explains)


def test_a_table_of_lm_with_absorbed_effects_drops_singletons_as_lm_does():
    data, formula = DATA.assign(firm=DATA.firm.where(DATA.index > 2, -DATA.index - 1)), "y ~ x + z | firm"
    claims = lmcheck.tidy(lmcheck.lm(formula, data, cov_type="HC1"))
    assert lmcheck.verify(claims, data, formula, cov_type="HC1").ok


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize("name", ["bse", "pvalues"])
def test_zero_weights_cover_no_test_that_the_wrong_count_does_not_give(name):
    results = smf.wls(FORMULA, DATA, weights=DATA.w - 1).fit()
    assert [error.code for error in lmcheck.audit(results).errors] == ["zero-weights"]
    results._results._cache[name] = getattr(results, name).to_numpy() * 1.01
    assert [error.code for error in lmcheck.audit(results).errors] == ["zero-weights", "unexplained"]


def test_one_sided_p_values():
    claims = ols()
    claims["pvalues"] = [f"{float(p) / 2:.4g}" for p in claims.pvalues]
    assert "one-sided" in only_error(claims).message


def test_an_undefined_covariance_confirms_nothing():
    data = DATA.assign(one=DATA.index == 0).astype({"one": float})
    claims = ols(data, "y ~ x + one")[["params"]].assign(bse=["99.9", "77.7", "55.5"])
    assert only_error(claims, "y ~ x + one", data).code == "unexplained"


@pytest.mark.parametrize("seed", range(20))
def test_no_cause_is_invented_for_random_numbers(seed):
    rng = np.random.default_rng(seed)
    claims = ols()[["params", "bse"][: 1 + seed % 2]]
    claims = claims.map(lambda text: f"{float(text) * rng.uniform(1.2, 9):.{2 + seed % 5}g}")
    assert only_error(claims).code == "unexplained"


def test_slips():
    right = ols()
    text = right.iloc[1, 1]
    swapped = text[:-3] + text[-2] + text[-3] + text[-1]
    for wrong, words in ((f"-{text}", "sign"), (swapped, "swapped"), (text.replace(".", ".9", 1)[:-1], None)):
        claims = right.copy()
        claims.iloc[1, 1] = wrong
        error = only_error(claims)
        assert error.code == ("miscopied" if words else "unexplained")
        assert words is None or words in error.message
    claims = right.copy()
    claims.iloc[[1, 2], 1] = right.iloc[[2, 1], 1].to_numpy()
    assert "changed places" in only_error(claims).message


def test_a_p_of_zero_has_no_wrong_sign():
    claims = ols(formula="y ~ x + w").assign(pvalues="0.000")
    assert "sign" not in only_error(claims, "y ~ x + w").message


def test_other_rows_are_another_model():
    text = str(lmcheck.summary(lmcheck.lm(FORMULA, DATA[5:])))
    error = only_error(text, None)
    assert (error.code, "fitted to 55" in error.message) == ("other-model", True)


@pytest.mark.parametrize(("noise", "perfect"), [(0, True), (1e-14, True), (1e-12, True), (1e-6, False)])
def test_one_rule_decides_a_perfect_fit(noise, perfect):
    data = DATA.assign(y=1 + DATA.x / 3 + noise * np.sin(DATA.index.to_numpy() ** 2))
    fit = lmcheck.lm("y ~ x", data)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        text = str(lmcheck.summary(fit))
    audits = lmcheck.audit(fit), lmcheck.audit(smf.ols("y ~ x", data).fit()), lmcheck.verify(text, data)
    assert [bool(caught), *("perfect-fit" in {f.code for f in a.findings} for a in audits)] == [perfect] * 4
    assert [a.ok for a in audits] == [not perfect, not perfect, True]  # a document's numbers are right


def test_a_conditioned_fit_says_what_a_plain_one_gets_wrong():
    year = np.arange(1980, 2020)
    data = {"year": year, "y": (year - 2000) ** 3 / 300 + np.sin(year)}
    audit = lmcheck.audit(lmcheck.lm("y ~ year + I(year^2) + I(year^3)", data))
    plain = lmcheck.audit(smf.ols("y ~ year + I(year**2) + I(year**3)", data).fit())
    (finding,) = (finding for finding in audit.findings if finding.code == "ill-conditioned")
    assert audit.ok
    assert f"gets {plain.counts['disagrees']} of {len(plain.checks)} numbers wrong" in finding.message
    assert "ill-conditioned" not in str(lmcheck.audit(lmcheck.lm("y ~ I(x * 500)", DATA)))


@pytest.mark.parametrize("formula", [FORMULA, "y ~ x + I(2 * x) + z", "y ~ I(x + 1e6) + I(z * 1e-9)"])
def test_a_referee_that_wrongly_drops_a_column_fails_the_audit(formula, monkeypatch):
    assert lmcheck.audit(lmcheck.lm(formula, DATA, weights="w")).ok
    right = Statistics.of

    def forgetful(*arguments, **keywords):
        statistics = right(*arguments, **keywords)
        return replace(statistics.without([len(statistics.aliased) - 1]))

    monkeypatch.setattr(Statistics, "of", forgetful)
    audit = lmcheck.audit(lmcheck.lm(formula, DATA, weights="w"))
    assert [check.statistic for check in audit.checks if check.status == "disagrees"] == ["rank"]


@pytest.mark.parametrize(("value", "name"), [(5.0, "dose"), (1.0, "treated")])
def test_a_constant_predictor_that_stands_in_for_the_intercept_is_named(value, name):
    X = sm.add_constant(DATA[["x"]].assign(**{name: value}))
    assert f"`{name}` is {value:g} in every row" in lmcheck.audit(sm.OLS(DATA.y, X).fit()).findings[0].message
    assert "every row" not in str(lmcheck.audit(sm.OLS(DATA.y, DATA[["x"]].assign(ones=1.0)).fit()))


def test_differences_of_large_integers_are_no_overflow():
    start = 1_700_000_000_000_000_000 + DATA.index.to_numpy() * 10**9
    data = DATA.assign(t0=start, t1=start + DATA.index.to_numpy() ** 2)
    assert lmcheck.audit(smf.ols("I(t1 - t0) ~ x", data).fit()).ok
    assert "formula-trap" in lmcheck.audit(smf.ols("I(t1 * 9 - t0) ~ x", data).fit()).verdict


def test_audits_in_threads_leave_the_warning_filters_alone():
    fits = [faulty_fits.sound() for _ in range(60)]
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lmcheck.audit, fits))
    assert warnings.filters == before
