"""One model of each kind that an explanation has to get right."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support.reference import dataset

import lmcheck


def _cars(formula, rows=slice(None), **options):
    cars = dataset("mtcars")
    cars = cars.assign(total=cars.wt + cars.qsec, some=np.where(cars.index % 5, cars.drat, 0.0))
    return lambda: lmcheck.lm(formula, cars.iloc[rows], **options)


def _panel(cov_type, formula="y ~ x1 + x2", weights=None, **cov_kwds):
    panel = dataset("panel")
    panel["some"] = np.where((panel.index % 7 == 0) | (panel.firm == 2), 0.0, panel.w)
    return lambda: lmcheck.lm(formula, panel, weights=weights, cov_type=cov_type, cov_kwds=cov_kwds)


def _theirs(formula="y ~ x1 + x2 + sector", weighted=False, groups=None, cov_kwds=None, **options):
    panel = dataset("panel")
    cov_kwds = cov_kwds if groups is None else {"groups": panel[groups].to_numpy()}
    model = smf.wls(formula, panel, weights=panel.w) if weighted else smf.ols(formula, panel)
    return lambda: model.fit(cov_kwds=cov_kwds, **options)


def _random(rows, columns, slope, **options):
    rng = np.random.default_rng(rows)
    frame = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return lambda: lmcheck.lm("y ~ .", frame.assign(y=slope * frame.x0 + rng.normal(size=rows)), **options)


def _arrays():
    cars = dataset("mtcars")
    return sm.OLS(cars.mpg.to_numpy(), sm.add_constant(cars[["wt", "hp"]].to_numpy(), prepend=False)).fit(
        cov_type="HC1"
    )


MODELS = {
    "quartet1": lambda: lmcheck.lm("y ~ x1 + x2", dataset("quartet1")),
    "my_df": lambda: lmcheck.lm("y ~ X1 + X2 + X3 + X4", dataset("my_df")),
    "factors": _cars("log(mpg) ~ wt * factor(cyl) + log(hp)"),
    "no intercept": _cars("mpg ~ 0 + wt + hp"),
    "cell means": _cars("mpg ~ 0 + factor(cyl) + wt"),
    "intercept only": _cars("mpg ~ 1"),
    "weights": _cars("mpg ~ wt + hp", weights="drat"),
    "zero weights": _cars("mpg ~ 0 + wt + hp", weights="some"),
    "offset": _cars("mpg ~ wt + offset(drat)", weights="hp"),
    "aliased": _cars("mpg ~ wt + qsec + total + hp", weights="drat"),
    "empty cell": _cars("mpg ~ factor(cyl) * factor(gear)"),
    "badly scaled": _cars("mpg ~ I(qsec + 2000) + I(disp * 1e9) + I(wt / 1e9)"),
    "one residual df": _cars("mpg ~ wt + hp", [0, 2, 4, 7]),
    "no residual df": _cars("mpg ~ wt + hp", [0, 2, 4]),
    "exact fit": _cars("I(3 + 2 * gear) ~ gear"),
    "constant response": _cars("I(0 * gear + 5) ~ wt"),
    "wide": _random(60, 14, 1.0),
    "underflow": _random(3000, 2, 5.0),
    "underflow z": _random(3000, 2, 5.0, cov_type="HC0", cov_kwds={"use_t": False}),
    **{kind: _panel(kind) for kind in ("HC0", "HC1", "HC2")},
    "HC3 weighted": _panel("HC3", weights="some"),
    "HC3 no intercept": _panel("HC3", "y ~ 0 + x1 + x2 + I(x1 + x2)"),
    "cluster": _panel("cluster", weights="some", groups="firm"),
    "cluster uncorrected": _panel("cluster", groups="firm", use_correction=False),
    "two-way": _panel("cluster", groups=["firm", "year"]),
    "HAC": _panel("HAC", weights="some", maxlags=3, use_correction=True),
    "fixed scale": _panel("fixed scale", scale=2.5),
    "statsmodels": _theirs(),
    "statsmodels WLS": _theirs(weighted=True),
    "statsmodels z": _theirs(use_t=False),
    "statsmodels HC2 z": _theirs(cov_type="HC2"),
    "statsmodels HAC z": _theirs(cov_type="HAC", cov_kwds={"maxlags": 2}),
    "statsmodels cluster z": _theirs("y ~ x1", cov_type="cluster", groups="firm"),
    "statsmodels two-way t": _theirs("y ~ x1", cov_type="cluster", groups=["firm", "year"], use_t=True),
    "statsmodels fixed z": _theirs(cov_type="fixed scale", cov_kwds={"scale": 2.0}),
    "statsmodels implicit intercept": _theirs("y ~ 0 + sector + x1"),
    "statsmodels arrays": _arrays,
}


@pytest.fixture(scope="session")
def models():
    """A function from a kind to its model, each fitted once."""
    fitted = {}

    def model(kind):
        if kind not in fitted:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                fitted[kind] = MODELS[kind]()
        return fitted[kind]

    return model


@pytest.fixture(params=MODELS)
def kind(request):
    return request.param
