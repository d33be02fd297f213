"""Small statsmodels fits, one sound and one for each kind of fault."""

import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf


def frame(n=40, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(n, 3)), columns=["x", "z", "u"])
    return data.assign(y=1 + 2 * data.x - data.z + rng.normal(size=n), k=rng.integers(1, 9, n))


def quietly(model, **arguments):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return model.fit(**arguments)


def sound(**arguments):
    return smf.ols("y ~ x + z", frame()).fit(**arguments)


def aliased(**arguments):
    return quietly(smf.ols("y ~ x + z + k + twice", frame().eval("twice = 2 * k")), **arguments)


def zero_weights():
    return smf.wls("y ~ x + z", frame(), weights=np.arange(40) % 4).fit()


def perfect_fit():
    return smf.ols("y ~ x + z", frame().eval("y = 1 + 2 * x")).fit()


def ill_conditioned():
    return quietly(smf.ols("y ~ t", frame().assign(t=1.7e9 + 60 * np.arange(40))))


def low_precision():
    data = frame().assign(one=1, x=lambda data: data.x + 100).astype("float32")
    return sm.OLS(data.y.to_numpy(), data[["one", "x"]].to_numpy()).fit()


def formula_trap():
    return smf.ols("y ~ x + I(k^2)", frame()).fit()


def degenerate_covariance():
    return sound(cov_type="cluster", cov_kwds={"groups": np.arange(40) % 2})


def false_intercept():
    data = frame()
    return sm.OLS(data.y, data[["x", "z"]], hasconst=True).fit()


def non_finite():
    data = frame()
    return sm.OLS(data.y.mask(data.index == 3), sm.add_constant(data.x)).fit()


def unknown_covariance():
    return sound(cov_type="hac-panel", cov_kwds={"groups": np.arange(40) // 10, "maxlags": 2})


def corrupted(results, name, position=None):
    """The fit with one number off by a thousandth, and the others as they were."""
    inner = results._results
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results.summary()
    value = np.array(getattr(inner, name), float)
    value[... if position is None else position] *= 1.001
    (vars(inner) if name in vars(inner) else inner._cache)[name] = value if value.ndim else float(value)
    return results
