"""Fresh instances of each kind of fault, at several sizes and scales, get the right code and cause."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support.rationals import exact_fit

import lmcheck

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(params=[(24, 1.0), (120, 1e-3), (1500, 1e4)], ids=["small", "medium", "large"])
def data(request):
    n, scale = request.param
    rng = np.random.default_rng(n)
    frame = pd.DataFrame({"x": rng.normal(3, 1, n), "z": rng.normal(size=n), "k": rng.integers(1, 60, n)})
    frame["g"] = np.resize(["a", "b", "c"], n)
    frame["h"] = np.resize(["u", "u", "u", "v", "v", "v"], n)
    frame["y"] = (2 + frame.x + rng.normal(size=n)) * scale
    return frame


def ols(formula, data, **arguments):
    return smf.ols(formula, data).fit(**arguments)


def years(d):
    return d.assign(year=np.resize(np.arange(1985.0, 2024), len(d)))


def stray(d):
    return d.assign(x=d.x.round(1).astype(str).where(d.index != 5, "n/a"))


ERRORS = {
    "sum of columns": ("aliased", "`t` = `x` + `z`", lambda d: ols("y ~ x + z + t", d.assign(t=d.x + d.z))),
    "other units": ("aliased", "1.8 × `x`", lambda d: ols("y ~ x + f", d.assign(f=32 + 1.8 * d.x))),
    "small difference of large columns": (
        "aliased",
        "`z` = - `a` + `b`",
        lambda d: ols("y ~ a + b + z", d.assign(a=d.x * 1e6, b=d.x * 1e6 + d.z)),
    ),
    "empty cell": ("aliased", "no row has", lambda d: ols("y ~ g * h", d[(d.g != "c") | (d.h != "v")])),
    "unused reference": (
        "aliased",
        "level",
        lambda d: ols("y ~ g", d.astype({"g": "category"}).query("g != 'a'")),
    ),
    "cubic in year": (
        "ill-conditioned",
        "year",
        lambda d: ols("y ~ year + I(year**2) + I(year**3)", years(d)),
    ),
    "quartic that R would drop": (
        "ill-conditioned",
        "year",
        lambda d: ols("y ~ year + I(year**2) + I(year**3) + I(year**4)", years(d)),
    ),
    "epoch seconds": ("ill-conditioned", "`t`", lambda d: ols("y ~ t", d.assign(t=1.7e9 + d.index * 1.0))),
    "huge units": ("ill-conditioned", "`x`", lambda d: ols("y ~ x", d.assign(x=d.x * 1e15))),
    "tiny units": ("ill-conditioned", "`x`", lambda d: ols("y ~ x", d.assign(x=d.x * 1e-17))),
    "huge response": ("ill-conditioned", "`y`", lambda d: ols("y ~ x", d.assign(y=d.z + 1e12))),
    "overflowing moments": (
        "ill-conditioned",
        "range of doubles",
        lambda d: ols("y ~ x", d.assign(y=d.y * 1e100)),
    ),
    "qr near collinearity": (
        "ill-conditioned",
        "collinear",
        lambda d: ols("y ~ x + w", d.assign(w=d.x + 3e-7 * d.z), method="qr"),
    ),
    "robust F of a scaled column": (
        "ill-conditioned",
        "`z`",
        lambda d: ols("y ~ x + z", d.assign(z=d.z * 1e9), cov_type="HC1"),
    ),
    "float32": (
        "low-precision",
        "float32",
        lambda d: sm.OLS(d.y.to_numpy("f4"), sm.add_constant(d.x + 3000).to_numpy("f4")).fit(),
    ),
    "float16 logarithm": (
        "low-precision",
        "float16",
        lambda d: ols("y ~ np.log(k)", d.astype({"k": "int8"})),
    ),
    "missing response": (
        "non-finite",
        "`y`, in row 7",
        lambda d: sm.OLS(d.y.where(d.index != 7), sm.add_constant(d.x)).fit(),
    ),
    "log of zero": (
        "non-finite",
        "row 3",
        lambda d: ols("np.log(k) ~ x", d.assign(k=d.k.where(d.index != 3, 0))),
    ),
    "zero weights": ("zero-weights", "weight 0", lambda d: smf.wls("y ~ x", d, weights=d.index % 3).fit()),
    "exact relation": ("perfect-fit", "exactly", lambda d: ols("y ~ x + z", d.assign(y=0.3 + 1.7 * d.x))),
    "exact in integers": ("perfect-fit", "exactly", lambda d: ols("y ~ k + z", d.assign(y=3 + 2 * d.k))),
    "constant response": ("perfect-fit", "does not vary", lambda d: ols("y ~ x", d.assign(y=d.y[0]))),
    "saturated": ("perfect-fit", "all 3 rows", lambda d: ols("y ~ x + z", d.head(3))),
    "clusters as dummies": (
        "degenerate-covariance",
        "`g[T.b]`",
        lambda d: ols("y ~ g", d, cov_type="cluster", cov_kwds={"groups": pd.factorize(d.g)[0]}),
    ),
    "too few clusters": (
        "degenerate-covariance",
        "no F test",
        lambda d: ols("y ~ x + z + k", d, cov_type="cluster", cov_kwds={"groups": d.index % 3}),
    ),
    "leverage 1": (
        "degenerate-covariance",
        "row 4",
        lambda d: ols("y ~ x + one", d.assign(one=1.0 * (d.index == 4)), cov_type="HC3"),
    ),
    "xor": ("formula-trap", "XOR", lambda d: ols("y ~ k + I(k^2)", d)),
    "bare xor": ("formula-trap", "I(k ** 3)", lambda d: ols("y ~ k + k^3", d)),
    "xor in the response": ("formula-trap", "XOR", lambda d: ols("I(k^2) ~ x", d)),
    "int64 power": (
        "formula-trap",
        "overflowed int64",
        lambda d: ols("y ~ I(k**3 / 1e18)", d.assign(k=d.k * 10**5)),
    ),
    "int16 product": ("formula-trap", "int16", lambda d: ols("y ~ I(k * k * k)", d.astype({"k": "int16"}))),
    "unsigned difference": (
        "formula-trap",
        "uint8",
        lambda d: ols("y ~ I(k - 30)", d.astype({"k": "uint8"})),
    ),
    "np.square": ("formula-trap", "int8", lambda d: ols("y ~ np.square(Q('k'))", d.astype({"k": "int8"}))),
    "bare power": ("formula-trap", "I(x**2)", lambda d: ols("y ~ x + x**2", d)),
    "integer response": (
        "formula-trap",
        "overflowed",
        lambda d: sm.OLS(d.k.to_numpy() * 10**9, d[["x"]].to_numpy()).fit(),
    ),
    "stray cell": ("column-type", "'n/a'", lambda d: ols("y ~ x", stray(d))),
    "integers as text": ("column-type", "as text", lambda d: ols("y ~ k", d.astype({"k": str}))),
    "decimals": ("column-type", "`k`", lambda d: ols("y ~ k", d.assign(k=[Decimal(v) for v in d.k]))),
    "dates": (
        "column-type",
        "dates",
        lambda d: ols("y ~ day", d.assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(d.k, "D"))),
    ),
    "false constant": ("intercept", "no column", lambda d: sm.OLS(d.y, d[["x"]], hasconst=True).fit()),
    "weights to OLS": ("other-model", "WLS", lambda d: sm.OLS(d.y, sm.add_constant(d.x), weights=d.k).fit()),
    "offset to OLS": ("other-model", "offset", lambda d: sm.OLS(d.y, sm.add_constant(d.x), offset=d.z).fit()),
}


@pytest.mark.parametrize("kind", ERRORS)
def test_errors(kind, data):
    code, words, fit = ERRORS[kind]
    audit = lmcheck.audit(fit(data))
    assert not audit.ok
    assert any(error.code == code and words in error.message for error in audit.errors), str(audit)
    assert code == "unexplained" or all(error.code != "unexplained" for error in audit.errors)


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ (x + z + g)**2",
        "y ~ I((x > 3) ^ (z > 0))",
        "y ~ I(k**2) + I(k * k * k) + np.log(k)",
        "y ~ C(k % 4) + x",
        "y ~ code + postcode",
        "y ~ C(text)",
    ],
)
def test_look_alikes_of_traps_pass(formula, data):
    data = data.assign(code=(data.index % 4).astype(str), text=(data.index % 12).astype(str))
    audit = lmcheck.audit(ols(formula, data.assign(postcode=[f"0{i // 2 % 11}" for i in data.index])))
    assert audit.ok, str(audit)


def test_a_finding_gives_the_right_value():
    year = np.arange(1980.0, 2020)
    frame = pd.DataFrame({"year": year, "y": (year - 2000) ** 3 / 300 + np.sin(year)})
    want = exact_fit(year[:, None] ** np.arange(4), frame.y.to_numpy())
    (finding,) = lmcheck.audit(ols("y ~ year + I(year**2) + I(year**3)", frame)).errors
    assert f"R² is {float(1 - want.rss / want.centred_ss):.3g}, not" in finding.message

    frame["k"] = np.arange(40)
    want = exact_fit(np.arange(40.0)[:, None] ** np.arange(3), frame.y.to_numpy())
    for formula in ("y ~ k + I(k^2)", "y ~ k + k^2", "y ~ k + k**2"):
        (finding,) = lmcheck.audit(ols(formula, frame)).errors
        stated = finding.message.split("R² ")[1].split(",")[0]
        assert stated == f"{float(1 - want.rss / want.centred_ss):.{len(stated) - 2}f}"


@pytest.mark.parametrize(("name", "right"), [("df_model", 1), ("df_resid", 3)])
@pytest.mark.parametrize("cov_type", ["nonrobust", "HC1", "HC3"])
@pytest.mark.parametrize("weights", [None, [1, 2, 1, 3, 1]])
def test_df_that_were_set_by_hand_are_a_cause(name, right, cov_type, weights):
    y, X = [1.0, 3, 2, 5, 4], sm.add_constant(np.arange(5.0))
    model = sm.OLS(y, X) if weights is None else sm.WLS(y, X, weights)
    setattr(model, name, 2)
    (finding,) = lmcheck.audit(results := model.fit(cov_type=cov_type)).errors
    assert finding.code == "other-errors"
    assert f"`{name}` was set to 2, and the design gives {right}." in finding.message
    results._results._cache["bse"] = results.bse * 1.1
    assert [error.code for error in lmcheck.audit(results).errors] == ["other-errors", "unexplained"]


def test_findings_say_what_their_numbers_are():
    y, x = [1.0, 3, 2, 5, 4], np.arange(5.0)
    (finding,) = lmcheck.audit(sm.WLS(y, x, [1, 1, 1, 0, 1]).fit()).errors
    assert "(row 3)" in finding.message
    (finding,) = lmcheck.audit(sm.OLS(y, np.column_stack([x, 2 * x])).fit()).errors
    assert f"With aliased columns left out, the estimate of `x1` is {38 / 30:.3g}" in finding.message


@pytest.mark.parametrize("cov_type", ["HC1", "HC2", "HC3"])
def test_a_saturated_fit_with_robust_errors_is_not_blamed_on_its_conditioning(cov_type):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = np.column_stack([np.ones(3), rng.normal(size=(3, 2))])
        audit = lmcheck.audit(sm.OLS(rng.normal(size=3), X).fit(cov_type=cov_type))
        assert {finding.code for finding in audit.findings} == {"perfect-fit"}
