"""Each fact and bound that ``diagnose`` states is held to refits in plain NumPy."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import linalg, stats
from support.reference import dataset
from support.varied_models import CASES, NUMBER, PlainFit, residuals_of, rounds_to

import lmcheck

N = f"({NUMBER})"


@pytest.fixture(scope="module", params=CASES, ids=[", ".join(case) for case in CASES])
def case(request):
    plain = PlainFit.of(*request.param)
    return plain, lmcheck.diagnose(plain.fit).to_frame()


def whole(plain):
    """Independent columns: those with estimates, and then any absorbed effects."""
    return np.column_stack(
        [plain.X[:, plain.kept], linalg.orth(plain.effects) if plain.effects.size else plain.effects]
    )


def without_each_row(plain):
    """By label: the estimates, NaN where they do not exist, and the residual standard error."""
    X, found = whole(plain), {}
    for row, label in enumerate(plain.used.index):
        others, y = np.delete(X, row, axis=0), np.delete(plain.y, row)
        estimate, _, rank, _ = np.linalg.lstsq(others, y, rcond=1e-10)
        sigma = np.linalg.norm(y - others @ estimate) / np.sqrt(len(y) - rank)
        if rank < X.shape[1]:
            estimate[np.abs(linalg.null_space(others, 1e-10)).max(axis=1) > 1e-8] = np.nan
        found[label] = (*estimate[: len(plain.kept)], sigma)
    return pd.DataFrame(found, [*(plain.design.names[j] for j in plain.kept), "sigma"]).T


def test_what_is_said_of_single_rows(case):
    plain, table = case
    refits, (influence, outliers) = without_each_row(plain), table.loc[["influence", "outliers"]].itertuples()
    estimates, sigmas = refits.drop(columns="sigma"), refits["sigma"]
    changes = (estimates - plain.estimate).abs()
    shifts = changes / np.sqrt(plain.covariance.diagonal())
    unit_errors = np.sqrt(np.linalg.inv(plain.within.T @ plain.within).diagonal())
    dfbetas = (changes / unit_errors).div(sigmas, axis=0)
    deciding = estimates.index[estimates.isna().any(axis=1)]
    too_far = estimates.index[(shifts.max(axis=1) > 1) | (dfbetas.max(axis=1) > 1)]
    assert influence.flagged == bool(len(deciding) or len(too_far) or influence.statistic > 0.5)
    assert {*deciding, *too_far} <= set(influence.rows)
    assert ("could not be estimated at all" in influence.reading) == bool(len(deciding))
    if len(deciding):
        named = re.findall("`(.+?)`", influence.reading.partition("could not")[0])
        assert set(named) <= set(estimates.columns[estimates.isna().any()])
    moved = rf"Without row (\d+), the coefficient of `([^`]+)` would be {N}, not {N}: a shift of {N} "
    if found := re.search(moved, influence.reading):
        label, name = int(found[1]), found[2]
        facts = estimates.loc[label, name], plain.fit.coefficients[name], shifts.loc[label, name]
        assert all(map(rounds_to, facts, found.groups()[2:]))
    else:
        bound = float(re.search(rf"by more than {N}", influence.reading)[1])
        assert bound - 0.01 < shifts.max(axis=None) <= bound
        leverage = np.sum(linalg.orth(whole(plain)) ** 2, axis=1)
        furthest = plain.used.index[np.argmax(plain.residuals**2 * leverage / (1.000001 - leverage) ** 2)]
        assert len(deciding) or f"most influential is row {furthest}." in influence.reading
    # What a row adds to the residual sum of squares, over the variance without it, is its t squared.
    tested = sigmas.drop(deciding)
    t = np.sqrt((plain.df_residual * (plain.sigma / tested) ** 2 - plain.df_residual + 1).clip(0))
    p = 2 * stats.t.sf(t, plain.df_residual - 1) * len(t)
    assert set(outliers.rows) == (set(t.index[p < 0.05]) or {t.idxmax()})
    assert_allclose([abs(outliers.statistic), outliers.p_value], [t.max(), min(p.min(), 1)], 1e-6)
    if outliers.flagged:
        label, *shown = re.search(rf"Without row (\d+),.* would be {N}, not {N}", outliers.reading).groups()
        assert all(map(rounds_to, (sigmas[int(label)], plain.sigma), shown))
    for reading in (influence.reading, outliers.reading):
        assert reading.endswith("Rows are given by their labels in the data's index.")


def widenings(plain, terms):
    """For each term, the most that the others widen the error of any combination of its coefficients."""
    constant, found = [j for j, column in enumerate(plain.design.columns) if not column.parts], {}
    kept = list(constant)
    for j in (j for term in terms for j in plain.design.terms[term]):
        kept += [j] if plain.rank([*kept, j]) > plain.rank(kept) else []
    for term in terms:
        if own := [j for j in plain.design.terms[term] if j in kept]:
            alone, beside = (
                residuals_of(plain.X[:, own], np.column_stack([plain.effects, plain.X[:, others]]))
                for others in (constant, [j for j in kept if j not in own])
            )
            found[term] = np.sqrt(linalg.eigvalsh(alone.T @ alone, beside.T @ beside).max())
    return found


def test_what_is_said_of_overlap(case):
    plain, table = case
    check, terms = table.loc["collinearity"], {term: set(term.split(":")) for term in plain.design.terms}
    margins = [term for term, own in terms.items() if not any(other < own for other in terms.values())]
    everything, apart = widenings(plain, list(terms)), widenings(plain, margins)
    is_aliased = len(plain.kept) < len(plain.design.names)
    assert ("cannot estimate all" in check.reading) == is_aliased
    assert check.flagged == (is_aliased or max(apart.values(), default=1) ** 2 > 10)
    bounds = re.findall(rf"(With the interactions[^.]*?)?at most {N}, which is for `(.+?)`", check.reading)
    for crossed, bound, term in bounds:
        factors = everything if crossed else apart
        assert_allclose(factors[term], max(factors.values()))
        assert factors[term] <= float(bound) * (1 + 1e-8) < factors[term] * 1.011
    stated = max((float(bound) for _, bound, _ in bounds), default=1)
    assert max(everything.values(), default=1) <= stated * (1 + 1e-8)


def f_of_adding(plain, columns):
    X = np.column_stack([whole(plain), columns * plain.roots[:, None]])
    df = np.linalg.matrix_rank(X) - whole(plain).shape[1]
    left = np.sum(residuals_of(plain.y, X) ** 2)
    gain = plain.residuals @ plain.residuals - left
    return (
        stats.f.sf(gain / df / (left / (plain.df_residual - df)), df, plain.df_residual - df)
        if df
        else np.nan
    )


def test_what_is_said_of_the_residuals(case):
    plain, table = case
    e, X = plain.residuals, plain.X / plain.roots[:, None]
    if X.shape[1] > plain.design.intercept:
        columns = np.column_stack([X, np.ones(plain.n)])
        share = 1 - residuals_of(e**2, columns).var() / (e**2).var()
        p = stats.chi2.sf(plain.n * share, np.linalg.matrix_rank(columns) - 1)
        assert_allclose(table.p_value["breusch_pagan"], p, 1e-6)
        assert ("no clear sign" in table.reading["breusch_pagan"]) == (p >= 0.05)
    assert table.flagged["normality"] == (stats.normaltest(e).pvalue < 0.05)
    if found := re.search(
        rf"skew is {N} and their kurtosis {N}.* With (\d+) deg", table.reading["normality"]
    ):
        assert all(map(rounds_to, (stats.skew(e), stats.kurtosis(e) + 3, plain.df), found.groups()))
    if "cov_type" not in plain.options:
        fitted = (plain.y - e) / plain.roots
        assert_allclose(table.p_value["non_additivity"], f_of_adding(plain, fitted[:, None] ** 2), 1e-5)
        for term in table.terms["curvature"] if table.df["curvature"] == 1 else ():
            p = f_of_adding(plain, X[:, plain.design.terms[term]] ** 2)
            assert_allclose(table.p_value["curvature"], p, 1e-6)


def test_what_is_said_of_dependence(case):
    plain, table = case
    serial, groups = table.loc[["serial_correlation", "clustering"]].itertuples()
    e = plain.residuals
    assert_allclose(serial.statistic, np.sum(np.diff(e) ** 2) / (e @ e))
    roots = np.linalg.svd(np.diff(linalg.null_space(whole(plain).T), axis=0), compute_uv=False) ** 2
    z = (serial.statistic - roots.mean()) / np.sqrt(2 * roots.var() / (len(roots) + 2))
    if plain.design.absorbed:
        assert abs(stats.norm.ppf(serial.p_value) - z) < 0.3 + 0.1 * abs(z)
    else:
        assert_allclose(serial.p_value, stats.norm.cdf(z), 1e-6)
    if groups.flagged:
        count, name = re.search(r"within the (\d+) groups of `(\w+)`", groups.reading).groups()
        assert int(count) == plain.used[name].nunique()
        ranks = pd.Series(stats.rankdata(e.round(9))).groupby(plain.used[name].to_numpy())
        f = stats.f_oneway(*(group for _, group in ranks)).statistic
        df = plain.df_residual - int(count) + (plain.design.formula != "y ~ 0 + x + z")
        assert_allclose(groups.statistic, f * df / (plain.n - int(count)))
        assert ("errors allow for that" in groups.reading) == (plain.is_clustered and name == "site")
    if serial.flagged or groups.flagged:
        assert not re.search(r"HC\d", " ".join(table.reading))


def repeated_measures(seed, spread):
    """Thirty subjects at six times, sorted by time, so that no two neighbours are of one subject."""
    rng, subject = np.random.default_rng(seed), np.arange(180) % 30
    data = pd.DataFrame({"subject": subject, "clinic": subject // 5, "x": rng.uniform(1, 4, 180)})
    return data.assign(y=data.x * (1 + rng.normal(size=180)) + rng.normal(0, spread, 30)[subject])


@pytest.mark.parametrize(
    "fitted",
    [
        lambda data: lmcheck.lm("y ~ x", data),
        lambda data: lmcheck.lm("y ~ x", data, cov_type="HC3", subset="x > 1.2"),
        lambda data: lmcheck.lm("y ~ x", {"note": "no column", **data.to_dict("list")}),
        lambda data: smf.ols("y ~ x", data.assign(x=data.x.mask(data.index == 4))).fit(),
    ],
)
def test_groups_are_found_whatever_the_order_of_the_rows(fitted):
    table = lmcheck.diagnose(fitted(repeated_measures(0, 3))).to_frame()
    assert (table.flagged["clustering"], table.terms["clustering"]) == (True, ["subject"])
    assert 'Cluster by it (cov_type="cluster")' in table.reading["clustering"]
    assert "HC3" not in table.reading["breusch_pagan"]


def test_data_sorted_after_the_fit_are_matched_by_their_labels():
    data = repeated_measures(0, 3)
    fit = lmcheck.lm("y ~ x", data)
    before = str(lmcheck.diagnose(fit))
    data.index, data["subject"] = data.index[::-1], data.subject.to_numpy()[::-1]
    assert str(lmcheck.diagnose(fit)) == before


def test_groups_made_of_the_fits_own_clusters_raise_no_alarm():
    fit = lmcheck.lm("y ~ x", repeated_measures(0, 3), cov_type="cluster", cov_kwds={"groups": "subject"})
    assert "clustered errors allow for that" in lmcheck.diagnose(fit).readings["clustering"]


def test_independent_rows_are_seldom_said_to_depend():
    fits = (lmcheck.lm("y ~ x", repeated_measures(seed, 0)) for seed in range(60))
    flagged = sum(lmcheck.diagnose(fit).to_frame().flagged for fit in fits)
    assert flagged["serial_correlation"] <= 7
    assert flagged["clustering"] <= 7


def test_one_outlier_in_a_group_of_its_own_is_no_sign_of_dependence():
    alarms = 0
    for seed in range(20):
        data = repeated_measures(seed, 0)
        data.loc[7, ["subject", "y"]] = 99, 500
        alarms += lmcheck.diagnose(lmcheck.lm("y ~ x", data)).to_frame().flagged["clustering"]
    assert alarms <= 3


@pytest.mark.parametrize(
    ("cov_type", "cov_kwds", "reading"),
    [
        ("HC3", None, "may be far too small. The groups below may account for it."),
        ("HAC", {"maxlags": 5}, "Newey-West errors allow for that, up to 5 lags."),
        ("cluster", {"groups": "subject"}, "allow for that within each cluster"),
        ("cluster", {"groups": np.arange(180) % 6}, "may be far too small."),
    ],
)
def test_errors_are_said_to_allow_for_neighbours_only_if_they_do(cov_type, cov_kwds, reading):
    data = repeated_measures(0, 3).sort_values("subject")
    fit = lmcheck.lm("y ~ x", data, cov_type=cov_type, cov_kwds=cov_kwds)
    assert reading in lmcheck.diagnose(fit).readings["serial_correlation"]


def test_durbin_watson_is_that_of_lmtest():
    """From ``dwtest(mpg ~ wt + hp, data = mtcars, exact = FALSE)``."""
    check = (
        lmcheck.diagnose(lmcheck.lm("mpg ~ wt + hp", dataset("mtcars"))).to_frame().loc["serial_correlation"]
    )
    assert_allclose([check.statistic, check.p_value], [1.362399272951, 0.02067633999656], 1e-9)


def test_durbin_watson_over_many_blocks_of_rows(monkeypatch):
    plain = PlainFit.of("y ~ x + z + d", "weights")
    at_once = lmcheck.diagnose(plain.fit).to_frame().p_value["serial_correlation"]
    for size in (1, 2, 25):
        monkeypatch.setattr("lmcheck.manual.independence.block_size", lambda _, size=size: size)
        assert_allclose(lmcheck.diagnose(plain.fit).to_frame().p_value["serial_correlation"], at_once)


def test_groups_are_offered_as_a_cause_of_like_neighbours_only_if_they_hold_neighbours():
    data = repeated_measures(0, 3)
    table = lmcheck.diagnose(lmcheck.lm("y ~ x", data.assign(y=data.y + data.index / 20))).to_frame()
    assert table.flagged[["serial_correlation", "clustering"]].all()
    assert "groups below" not in table.reading["serial_correlation"]


def test_a_bend_that_one_row_may_make_is_told_from_one_that_many_do():
    x = np.linspace(0, 1, 40)
    for y, is_doubted in ((x + 3 * (x == 1), True), (4 * x**2, False)):
        fit = lmcheck.lm("y ~ x", {"x": x, "y": y + np.sin(np.arange(40) * 2) / 5})
        reading = lmcheck.diagnose(fit).readings["curvature"]
        assert reading.startswith("The response bends")
        assert ("influential rows" in reading) == is_doubted


def test_hc3_is_not_advised_where_it_is_undefined():
    data = repeated_measures(1, 0).assign(lone=lambda data: data.index == 9)
    assert 'cov_type="HC1"' in lmcheck.diagnose(lmcheck.lm("y ~ x + lone", data)).readings["breusch_pagan"]
    assert 'cov_type="HC3"' in lmcheck.diagnose(lmcheck.lm("y ~ x", data)).readings["breusch_pagan"]
    readings = lmcheck.diagnose(lmcheck.lm("y ~ x + lone", data, cov_type="HC3")).readings
    assert readings["curvature"] == "Not checked: the robust covariance gives no test here."


def test_overlap_in_one_direction_of_two_wide_factors_is_not_averaged_away():
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 10, (2, 2000))
    b = np.where(a == 0, 0, 1 + b % 9)
    b[np.flatnonzero(a == 0)[0]] = 5
    fit = lmcheck.lm("y ~ factor(a) + factor(b)", {"a": a, "b": b, "y": rng.normal(size=2000)})
    assert lmcheck.vif(fit).adjusted.max() < 2
    assert lmcheck.diagnose(fit).to_frame().flagged["collinearity"]


@pytest.mark.parametrize(
    ("index", "row", "naming"),
    [
        (range(12), 11, "by position, from 0."),
        (range(1, 13), 12, "by position, from 1."),
        (range(11, -1, -1), 0, "by their labels"),
        (list("aabbccddeeff"), 11, "by position, from 0, since their labels repeat"),
    ],
)
def test_one_row_that_decides_the_slope_is_named_beyond_doubt(index, row, naming):
    data = pd.DataFrame({"x": [np.nan] + [8] * 10 + [19], "y": np.sin(range(12))}, index)
    check = lmcheck.diagnose(lmcheck.lm("y ~ x", data)).to_frame().loc["influence"]
    assert check.flagged
    assert check.reading.startswith(f"Without row {row}, the coefficients of `(Intercept)` and `x` could not")
    assert naming in check.reading
