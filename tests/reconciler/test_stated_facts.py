"""Each fact or bound that a finding states, checked on seeded models by NumPy, SciPy or a plain refit."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm

import lmcheck

pytestmark = pytest.mark.filterwarnings("ignore")
NUMBER = r"(-?\d[\d,]*\.?\d*(?:e[-+]\d+)?)"


@pytest.fixture(params=range(3))
def d(request):
    rng = np.random.default_rng(request.param)
    n = 24 * int(rng.integers(4, 8))
    data = pd.DataFrame(rng.normal([3, 0, 0], [1, 2, 1], (n, 3)), columns=["x", "z", "e"]).assign(
        k=rng.integers(1, 40, n),
        w=rng.uniform(0.5, 3, n),
        firm=np.arange(n) % 24,
        year=np.arange(n) // 24,
        g=rng.choice(["a", "B", "c"], n),
        h=rng.choice(["u", "V"], n),
    )
    return data.assign(y=1 + data.x * (1 + (data.g == "a")) - data.z + (data.h == "u") + data.e, one=1.0)


def said(subject):
    audit = subject if isinstance(subject, lmcheck.Audit) else lmcheck.audit(subject)
    return " ".join(finding.message for finding in audit.findings)


def states(text, pattern, *values):
    """The text has the pattern, and each # in it is that value, to the digits written."""
    match = re.search(re.escape(pattern).replace(r"\#", NUMBER), text)
    assert match, text
    for written, value in zip(match.groups(), values, strict=True):
        written = written.rstrip(".,").replace(",", "")
        digits = len(re.sub(r"e.*|\D", "", written).lstrip("0"))
        assert float(written) == pytest.approx(value, rel=0.51 * 10.0 ** (1 - max(digits, 2))), (
            pattern,
            text,
        )


def solve(y, *columns):
    """The coefficients, and the residual sum of squares."""
    X = np.column_stack(columns).astype(float)
    estimates = np.linalg.lstsq(X, y)[0]
    return estimates, float(np.sum((y - X @ estimates) ** 2))


def r_squared(y, *columns):
    return 1 - solve(y, np.ones(len(y)), *columns)[1] / np.sum((y - y.mean()) ** 2)


def dummies(values):
    return pd.get_dummies(values).to_numpy(float)


def clustered(formula, data, groups, **keywords):
    return smf.ols(formula, data).fit(cov_type="cluster", cov_kwds={"groups": groups, **keywords})


def table(results):
    return pd.DataFrame({"params": results.params, "bse": results.bse})


def test_an_aliased_column_is_the_combination_given(d):
    a, b = d.e[0], d.e[1]
    text = said(smf.ols("y ~ x + z + both", d.assign(both=abs(a) * d.x - abs(b) * d.z)).fit())
    states(text, "`both` = # × `x` - # × `z`, so", abs(a), abs(b))
    term = re.search(r"the estimate of `(\w)`", text)[1]
    states(text, f"estimate of `{term}` is #,", solve(d.y, d.x, d.z, d.one)[0]["xz".index(term)])


def test_what_r_s_rule_leaves_of_a_column_and_the_tol_that_keeps_it(d):
    d = d.assign(near=d.x + 1e-8 * d.w)
    text = said(lmcheck.lm("y ~ x + near", d))
    states(
        text, "leave only # of its length", (solve(d.near - d.x, d.one, d.x)[1] / (d.near @ d.near)) ** 0.5
    )
    tol = float(re.search(f"tol={NUMBER} to keep", text)[1])
    assert not lmcheck.lm("y ~ x + near", d, tol=tol).statistics.aliased.any()


def test_why_a_column_is_empty(d):
    cell = (d.g == "c") & (d.h == "V")
    assert "no row has that combination" in said(lmcheck.lm("y ~ g * h", d[~cell]))
    assert "no row with weight has" in said(lmcheck.lm("y ~ g * h", d, weights=1.0 * ~cell))
    assert "it is 0 in every row." in said(lmcheck.lm("y ~ g * x", d.assign(x=d.x * (d.g != "c"))))


def test_only_columns_after_the_rows_run_out_are_told_so(d):
    text = said(lmcheck.lm("y ~ x + twice + z + w", d.assign(twice=2 * d.x).head(3)))
    assert "`twice` = 2 × `x`" in text
    assert "`w` cannot be estimated: the columns before it use up all 3 rows" in text


def test_a_column_that_the_effects_account_for(d):
    assert "effects account for `size`" in said(lmcheck.lm("y ~ x + size | firm", d.assign(size=d.firm**0.5)))
    assert "effects account" not in said(lmcheck.lm("y ~ x + I(x + firm) | firm", d))


def test_perfect_fits(d):
    assert "fits `y` exactly" in said(smf.ols("y ~ x", d.assign(y=0.3 - 7 * d.x)).fit())
    assert "The 3 coefficients use up all 3 rows" in said(smf.ols("y ~ x + z", d.head(3)).fit())
    text = said(smf.ols("y ~ x", d.assign(y=1e15 + d.k)).fit())
    assert "does not vary beyond its last few digits" in text
    assert "R² is undefined" not in text


@pytest.mark.parametrize(
    ("formula", "groups", "words"),
    [
        ("y ~ x + C(firm)", "firm", "a coefficient for each cluster"),
        (
            "y ~ x + z + w + k",
            "firm % 3",
            "3 clusters can test at most 2 coefficients together, and the F test has 4",
        ),
        ("y ~ I(firm == 5) * I(year > 1)", "firm", "rest on a single cluster (that of row 5)"),
        ("y ~ I(firm != 5) * x", "firm", "rest on a single cluster (that of row 5)"),
    ],
)
def test_a_singular_clustered_covariance_gets_the_reason_that_holds(d, formula, groups, words):
    results = clustered(formula, d, d.eval(groups))
    slopes = results.cov_params().to_numpy()[1:, 1:]
    assert np.linalg.matrix_rank(slopes, 1e-11 * slopes.max()) < len(slopes)
    text = said(results)
    assert words in text
    assert sum(each in text for each in ("for each cluster", "at most", "single cluster", "two-way")) == 1


def test_a_negative_two_way_variance_is_not_called_singular(d):
    """Residuals in a checkerboard cancel along each way, and not in the cells."""
    groups = d[["firm", "year"]].to_numpy() % [24, 2]
    rows = d.assign(y=(-1.0) ** groups.sum(axis=1) + 0.01 * d.e)[d.year < 4]
    results = clustered("y ~ 1", rows, groups[: len(rows)])
    assert results.cov_params().iloc[0, 0] < 0
    assert "has a negative variance" in said(results)
    assert "A two-way covariance" in said(results)


def test_the_rows_of_leverage_1(d):
    rows = sorted(d.k.drop_duplicates()[:2])
    results = smf.ols("y ~ x + a + b", d.assign(a=d.index == rows[0], b=d.index == rows[1])).fit(
        cov_type="HC3"
    )
    assert np.flatnonzero(results.get_influence().hat_matrix_diag > 1 - 1e-9).tolist() == rows
    states(said(results), "fits rows # and # exactly", *rows)


def test_clusters_that_mislead(d):
    for count in (4, 12):
        states(said(clustered("y ~ x", d, d.firm % count)), "There are only # clusters", count)
    for treated in (d.firm == 3, d.firm > 1, (d.firm < 3) * d.year):
        count = min(d.firm[treated != end].nunique() for end in (0, 1))
        text = said(clustered("y ~ x + t", d.assign(t=1.0 * treated), d.firm))
        states(text, "`t` has one value everywhere but in # cluster", count)
    assert "single row" in said(clustered("y ~ x", d, d.index.to_numpy()))
    sound = lmcheck.audit(clustered("y ~ x + I(firm < 12) + C(year)", d, d.firm))
    assert "misleading" not in {finding.code for finding in sound.findings}


def test_errors_with_one_treated_cluster_are_far_too_small():
    rng, firm = np.random.default_rng(0), np.arange(120) % 24
    X, rejections = np.column_stack([np.ones(120), firm == 0]), 0
    for _ in range(40):
        results = sm.OLS(rng.normal(size=120), X).fit(cov_type="cluster", cov_kwds={"groups": firm})
        rejections += results.pvalues[1] < 0.05
    assert rejections > 20


@pytest.mark.parametrize("formula", ["y ~ {g} * {h}", "y ~ {g} * x"])
def test_type_3_of_a_printed_table_under_treatment_coding(d, formula):
    d = d.assign(g=d.g.str.lower(), h=d.h.str.lower())

    def tests(coding):
        results = smf.ols(formula.format(g=f"C(g, {coding})", h=f"C(h, {coding})"), d).fit()
        return anova_lm(results, typ=3).rename(lambda row: re.sub(r"C\((\w), \w+\)", r"\1", row))

    def as_car_prints(rows):
        rows = rows.rename({"Intercept": "(Intercept)", "Residual": "Residuals"})
        lines = [f"{name:<12}{ss:9.3f}{df:4.0f}{f:9.4f}{p:10.3g}" for name, (ss, df, f, p) in rows.iterrows()]
        heading = (
            "Anova Table (Type III tests)\n\nResponse: y\n               Sum Sq  Df  F value    Pr(>F)\n"
        )
        return heading + "\n".join(lines).replace("nan", "   ")

    coded, usual, model = tests("Treatment"), tests("Sum"), formula.format(g="g", h="h")
    audit = lmcheck.verify(as_car_prints(coded), d, model)
    assert audit.ok
    term = re.search(r"F for `(\w)`", said(audit))[1]
    states(said(audit), f"F for `{term}` is #, not #", usual.F[term], coded.F[term])
    assert "Type III" not in said(lmcheck.verify(as_car_prints(usual[1:]), d, model))


def test_the_digits_that_every_estimate_has_right(d):
    estimates = smf.ols("y ~ x + z", d).fit().params
    for share in (1e-3, 1e-5):
        claimed = estimates * (1 + share * d.e[:3].to_numpy())
        if match := re.search(r"first (\d+) digits right", said(lmcheck.verify(claimed, d, "y ~ x + z"))):
            assert [f"{b:.{match[1]}g}" for b in claimed] == [f"{b:.{match[1]}g}" for b in estimates]
        else:
            assert share == 1e-3


def test_other_errors_claim_only_what_they_reproduce(d):
    results = smf.ols("y ~ x + z", d).fit(cov_type="HC3")
    assert "The estimates agree, and" in said(lmcheck.verify(table(results), d, "y ~ x + z"))
    printout = str(smf.ols("y ~ x + z", d).fit(use_t=True).summary())
    fit = lmcheck.lm("y ~ x + z", d, cov_type="HC3")
    assert "reproduce the rest" in said(lmcheck.verify(printout, fit))
    spoiled = re.sub(r"(Durbin-Watson: +)\d\.\d+", r"\g<1>0.444", printout)
    assert "reproduce the rest" not in said(lmcheck.verify(spoiled, fit))


def test_the_counts_of_other_rows(d):
    gapped = d.assign(x=d.x.mask(d.k < 4))
    text = said(lmcheck.verify(lmcheck.summary(lmcheck.lm("y ~ x", d[20:])), gapped))
    counts = len(d) - 20, gapped.x.count(), gapped.x.isna().sum()
    states(text, "fitted to #, and the data give # after # incomplete", *counts)


def test_pandas_is_blamed_for_a_level_only_where_rows_are_missing(d):
    claims = table(smf.ols("y ~ g", d.replace({"g": {"c": "cNA"}})).fit())
    assert "keep_default_na" not in said(lmcheck.verify(claims, d[d.g != "c"], "y ~ g"))
    assert "keep_default_na" in said(lmcheck.verify(claims, d.assign(g=d.g.mask(d.g == "c")), "y ~ g"))


@pytest.mark.parametrize(
    ("changes", "words"),
    [({"z": "x + 2e-7 * z"}, "is nearly a combination"), ({"y": "y + 1e10"}, "the response is huge")],
)
def test_why_another_program_can_lose_digits(d, changes, words):
    d = d.assign(**{name: d.eval(code) for name, code in changes.items()})
    estimates = lmcheck.lm("y ~ x + z", d, tol=1e-12).coefficients * (1 + 1e-9 * d.e[:3].to_numpy())
    assert words in said(lmcheck.verify(estimates, lmcheck.lm("y ~ x + z", d, tol=1e-12), rtol=1e-13))


@pytest.mark.parametrize("method", ["pinv", "qr"])
@pytest.mark.parametrize("degree", [2, 3, 4])
def test_a_direction_is_said_to_be_discarded_only_if_it_was(d, method, degree):
    X = np.vander(1980.0 + d.k, degree + 1, increasing=True)
    values = np.linalg.svd(X, compute_uv=False)
    text = said(sm.OLS(d.y, X).fit(method=method))
    assert ("discarded" in text) == (method == "pinv" and values[-1] <= 1e-15 * values[0])
    if degree == 2 and "condition number" in text:
        states(text, "(condition number #)", values[0] / values[-1])


def test_the_rows_that_are_finite(d):
    bad = d.index.isin([d.k[0], 40 + d.k[1]])
    text = said(sm.OLS(d.y.mask(bad), d[["one", "x", "z"]]).fit())
    y, x, z = (d[name][~bad] for name in "yxz")
    states(text, "through `y`, in rows # and #.", *np.flatnonzero(bad))
    states(
        text, "other # rows give R² #, and # for `z`", len(y), r_squared(y, x, z), solve(y, z, x, x**0)[0][0]
    )


def test_rows_of_weight_0(d):
    weights = d.w * (d.k > 15)
    results, right = (
        smf.wls("y ~ w", d, weights=weights).fit(),
        smf.wls("y ~ w", d[d.k > 15], weights=d.w[d.k > 15]).fit(),
    )
    states(said(results), "there are # observations, not #.", right.nobs, len(d))
    term = re.search(r"p-value of `(\w+)`", said(results))[1]
    states(said(results), f"p-value of `{term}` is #,", right.pvalues[term])
    audit = lmcheck.verify(anova_lm(results, typ=2), results)
    states(
        said(audit),
        "count # rows of weight 0, which makes the residual mean square too small",
        (d.k <= 15).sum(),
    )
    assert results.mse_resid < right.mse_resid


def test_arguments_that_ols_ignores(d):
    X, plain = d[["one", "x"]], solve(d.y, d.one, d.x)[0]
    for keyword, words in (
        ("weights", "ignores them for the coefficients"),
        ("offset", "ignores for the coeff"),
    ):
        results = sm.OLS(d.y, X, **{keyword: d.w.to_numpy()}).fit()
        np.testing.assert_allclose(results.params, plain)
        assert words in said(results)


@pytest.mark.parametrize("edited", ["predictors", "response", "weights"])
def test_what_was_edited_after_the_fit(d, edited):
    arrays = {"response": d.y, "predictors": d[["one", "x"]], "weights": d.w}
    results = sm.WLS(*(each.to_numpy(copy=True) for each in arrays.values())).fit()
    results.summary()
    model = results.model
    {"response": model.endog, "predictors": model.exog[:, 1], "weights": model.weights}[edited][:9] += 5
    assert re.search(rf"{edited}[\w ]* edited after the fit", said(results))


def test_the_model_that_a_trap_hides(d):
    for formula in ("y ~ k + I(k^2)", "y ~ k + k**2"):
        states(said(smf.ols(formula, d).fit()), "the model has R² #,", r_squared(d.y, d.k, d.k**2))
    text = said(smf.ols("y ~ I(k**2)", d.astype({"k": "int8"})).fit())
    row = int((d.k > 11).argmax())
    states(text, "in row # it is #, not #.", row, d.k[row] ** 2, (d.k[row] ** 2 + 128) % 256 - 128)
    text = said(smf.ols("y ~ k", d.astype({"k": str})).fit())
    states(
        text, "each of its # values. As it was meant, the model has R² #,", d.k.nunique(), r_squared(d.y, d.k)
    )


def test_intercepts(d):
    uncentred = 1 - solve(d.y, d.x, d.z)[1] / (d.y @ d.y)
    text = said(smf.ols("y ~ 0 + x + z", d).fit())
    states(text, "no intercept, so R² (#)", uncentred)
    states(text, "R² would be #.", r_squared(d.y, d.x, d.z))
    rss = solve(d.y, dummies(d.g), d.x)[1]
    f = (d.y @ d.y - rss) / 4 / (rss / (len(d) - 4))
    states(said(smf.ols("y ~ 0 + g + x", d).fit()), "its R² is # and its F #.", 1 - rss / (d.y @ d.y), f)
    states(said(sm.OLS(d.y, d[["one", "x"]], hasconst=False).fit()), "argument R² is #.", r_squared(d.y, d.x))
    results = sm.OLS(d.y, d[["x"]].assign(dose=2.5)).fit()
    states(said(results), "`dose` is # in every row", 2.5)
    states(said(results), "the intercept over #,", solve(d.y, d.one, d.x)[0][0] / results.params["dose"])


def test_r_s_information_criteria(d):
    results = smf.wls("y ~ x + g", d, weights=d.w).fit()
    deviance = -2 * stats.norm.logpdf(results.resid, scale=np.sqrt(results.ssr / len(d) / d.w)).sum()
    states(said(results), "its AIC is # and its BIC #.", deviance + 2 * 5, deviance + np.log(len(d)) * 5)


def test_t_tests_are_credited_to_a_program_that_has_their_df(d):
    """R 4.5's coeftest(m, vcovCL(m, ~firm)) tests on the residual df, and Stata on the clusters less one."""
    for results, df, program in (
        (smf.ols("y ~ w", d).fit(cov_type="HC1"), len(d) - 2, "R's coeftest"),
        (clustered("y ~ w", d, d.firm), 23, "Stata"),
    ):
        term = re.search(r"p for `(\w+)`", said(results))[1]
        t = abs(results.tvalues[term])
        pattern = f"t on # df, as in {program}, p for `{term}` is # rather than #."
        states(said(results), pattern, df, 2 * stats.t.sf(t, df), 2 * stats.norm.sf(t))


def test_the_p_of_f_on_the_clusters_df(d):
    results = clustered("y ~ w + k", d, d.firm)
    early = results.f_pvalue
    right = stats.f.sf(results.fvalue, 2, 23)
    if early == pytest.approx(right):
        assert "read before" not in said(results)
    else:
        states(said(results), "On the # df of the clusters, like the other tests, it is #.", 23, right)


def test_r_s_coefficients_under_its_own_coding(d):
    gain = solve(d.y, d.one)[1] - solve(d.y, d.one, d.x)[1]
    states(said(smf.ols("y ~ x + g", d).fit()), "sum of squares for `x` is #.", gain)
    coded = [d.g == "B", d.g == "c", d.one]
    slopes = [each * d.x for each in coded]
    states(
        said(smf.ols("y ~ g * x", d).fit()), "coefficient for `B` is #.", solve(d.y, *coded, *slopes)[0][0]
    )
    step = d.k % 3 - 1
    ordered = d.assign(o=pd.Categorical(step, ordered=True))
    linear = solve(d.y, step / 2**0.5, 3 * step**2 - 2, d.one, d.z)[0][0]
    states(said(smf.ols("y ~ o + z", ordered).fit()), "its `o.L` is #.", linear)
    states(
        said(smf.ols("y ~ scale(x)", d).fit()),
        "R's coefficient is #.",
        solve(d.y, d.x / d.x.std(), d.one)[0][0],
    )


@pytest.mark.parametrize("formula", ["y ~ g * h", "y ~ scale(x) * h", "y ~ o * h"])
def test_no_coefficient_is_given_that_rests_on_another_factor_s_coding(d, formula):
    text = said(smf.ols(formula, d.assign(o=pd.Categorical(d.k % 3, ordered=True))).fit())
    assert "R sorts `u` before `V`" in text
    assert not re.search(r"coefficient for `B`|R's coefficient is|o\.L", text)


def test_counts_of_rows_that_r_would_treat_otherwise(d):
    gap = d.k < 6
    states(said(smf.ols("y ~ I(x > 3)", d.assign(x=d.x.mask(gap))).fit()), "for the # rows where", gap.sum())
    states(said(smf.ols("y ~ g", d.assign(g=d.g.mask(gap, "Nan"))).fit()), "dropped its # rows", gap.sum())
    results = clustered("y ~ x", d, d.firm.mask(gap))
    np.testing.assert_allclose(results.bse, clustered("y ~ x", d, d.firm.mask(gap, 99)).bse)
    states(said(results), "missing in # rows, and statsmodels pooled them", gap.sum())


def test_anova_lm_s_type_1_ignores_the_weights(d):
    results = smf.wls("y ~ x", d, weights=d.w).fit()
    rows = anova_lm(results)
    assert rows.sum_sq["x"] == pytest.approx(solve(d.y, d.one)[1] - solve(d.y, d.one, d.x)[1])
    assert "ignore the weights" in said(lmcheck.verify(rows, results))


def test_what_scipy_is_told(d):
    text = said(lmcheck.audit(stats.linregress(d.w, d.y, "less"), X=d.w, y=d.y))
    states(text, "two-sided one, which is #.", stats.linregress(d.w, d.y).pvalue)
    near = d.x + 1e-7 * d.e
    text = said(lmcheck.audit(stats.linregress(d.x, near), X=d.x, y=near))
    states(text, "which is only # here", solve(near - d.x, d.one, d.x)[1] / solve(near, d.one)[1])


def test_what_scikit_learn_is_told(d):
    regression = pytest.importorskip("sklearn.linear_model").LinearRegression
    X = d[["x", "z"]].assign(people=d.w * 1e9)
    model = regression().fit(X, d.y)
    text = said(lmcheck.audit(model, X=X, y=d.y))
    states(text, "discarded # directions", 3 - model.rank_)
    states(text, "`people` varies # times as widely as `x`", X.people.std() / X.x.std())
    values = np.linalg.svd(X - X.mean(), compute_uv=False)
    states(text, "singular value is # of the greatest", values[-1] / values[0])
    model = regression(fit_intercept=False).fit(d[["x"]], d.y)
    text = said(lmcheck.audit(model, X=d, y=d.y))
    states(text, "its R² (#) still", model.score(d[["x"]], d.y))
    states(text, "for an R² of #.", 1 - solve(d.y, d.x)[1] / (d.y @ d.y))


def test_what_pyfixest_is_told(d):
    pf = pytest.importorskip("pyfixest")
    d = d.assign(state=d.firm // 4, age=d.year - d.firm)
    for effects in ("firm + state", "firm + year + age"):
        X = np.hstack([dummies(d[name]) for name in effects.split(" + ")])
        nominal, rank = X.shape[1] - effects.count("+"), np.linalg.matrix_rank(X)
        text = said(
            pf.feols(
                f"y ~ x | {effects}",
                d,
                fixef_rm="none",
                demeaner=pf.LsmrDemeaner(fixef_atol=1e-13, fixef_btol=1e-13),
            )
        )
        states(text, "counts # effects, and only # are free", nominal, rank)
        states(text, "would have # more residual df", nominal - rank)
    alone = (d.k.map(d.k.value_counts()) == 1).sum()
    states(said(pf.feols("y ~ x | k", d, fixef_rm="none")), "keeps # row", alone)
    model = pf.feols("y ~ 0 + x", d)
    states(said(model), "R would give #.", 2 * stats.t.sf(model.tstat().iloc[0], len(d) - 1))
    states(
        said(pf.feols("y ~ x", d, "HC3")), "standard error of # and", smf.ols("y ~ x", d).fit().HC3_se["x"]
    )


@pytest.mark.parametrize("terms", ["1 + x", "1 + x + EntityEffects"])
@pytest.mark.parametrize("ways", ["firm", "firm+year"])
def test_the_errors_that_fixest_would_give(d, terms, ways):
    """pyfixest's defaults are fixest's."""
    pf, linearmodels = pytest.importorskip("pyfixest"), pytest.importorskip("linearmodels")
    model = linearmodels.PanelOLS.from_formula(f"y ~ {terms}", d.set_index(["firm", "year"]))
    results = model.fit(cov_type="clustered", cluster_entity=True, cluster_time="year" in ways)
    theirs = pf.feols("y ~ x | firm" if "Effects" in terms else "y ~ x", d, {"CRV1": ways})
    assert "R's fixest would" in said(results)
    states(said(results), "standard error of # and a t test on # df", theirs.se()["x"], theirs._df_t)


def test_how_far_off_the_demeaning_is(d):
    pf = pytest.importorskip("pyfixest")
    d = d.assign(block=d.index // 6, link=(d.index + 3) // 6)
    model = pf.feols("y ~ x | block + link", d, demeaner=pf.MapDemeaner(fixef_tol=0.3))
    name = re.search(r"demeaned `(\w)`", said(model))[1]
    effects = np.hstack([dummies(d.block), dummies(d.link)])
    right = d[name] - effects @ solve(d[name], effects)[0]
    theirs = np.ravel(model._Xd if name == "x" else model._Yd)
    states(said(model), "is off by # of its spread", np.sqrt(np.mean((theirs - right) ** 2)) / np.std(right))


def test_the_sums_of_squares_of_robust_tests(d):
    results = smf.ols("y ~ g + x", d).fit()
    rows = anova_lm(results, typ=2, robust="hc3")
    np.testing.assert_allclose(rows.sum_sq[:2], (rows.F * rows.df * results.mse_resid)[:2])
    assert "F times its df times the residual mean square" in said(lmcheck.verify(rows, results))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"y": "e + 1e12"}, "`y` is huge beside its residuals"),
        ({"z": "z * 1e-17"}, "`z` is badly scaled"),
        ({"z": "x + 1e-7 * z"}, "`x` and `z` are nearly collinear"),
    ],
)
def test_the_scaling_fault_is_the_one_that_the_data_have(d, changes, words):
    d = d.assign(**{name: d.eval(code) for name, code in changes.items()})
    assert words in said(smf.ols("y ~ x + z", d).fit(method="qr" if "collinear" in words else "pinv"))
