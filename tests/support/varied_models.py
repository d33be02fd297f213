"""Seeded models of every kind, each with a second fit in plain NumPy to hold lmcheck's sentences to."""

import re
import warnings
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

import lmcheck

NUMBER = r"-?[\d,]*\.?\d+(?:e[-+]\d+)?"
FORMULAS = [
    "y ~ x",
    "y ~ 1",
    "y ~ x + z + d",
    "y ~ 0 + x + z",
    "y ~ 0 + a + x",
    "y ~ a + b + x",
    "y ~ a * b",
    "y ~ a * c + x",
    "y ~ d * p",
    "y ~ b * d + z",
    "y ~ x * a",
    "y ~ x * b + log(z)",
    "y ~ x * z",
    "y ~ x * two",
    "y ~ log2(z) * d",
    "y ~ b * d * p",
    "y ~ x * b * a",
    "y ~ a / x",
    "y ~ a / b",
    "y ~ x + x:b",
    "y ~ g + x",
    "y ~ o + b",
    "y ~ x + I(x^2) + b",
    "y ~ poly(x, 2) * b",
    "y ~ scale(x) + log(z) + two",
    "log(y) ~ log(z) + a + d",
    "log(y) ~ x * b",
    "y ~ x + a + offset(x)",
    "log(y) ~ x * b + offset(log(z))",
    "y ~ x + z + total + b",
    "y ~ x + lone",
    "y ~ x + a | unit",
    "y ~ d * p | unit",
    "y ~ d:p + x | unit + g",
    "y ~ g * d | unit",
    "y ~ x * a | unit",
    "y ~ two * p | unit",
]
OPTIONS = {
    "plain": {},
    "weights": {"weights": "w"},
    "HC1": {"cov_type": "HC1", "weights": "w"},
    "clustered": {"cov_type": "cluster", "cov_kwds": {"groups": "site"}},
    "sum contrasts": {"contrasts": "contr.sum"},
}
CASES = list(product(FORMULAS, OPTIONS))


def sample(rng):
    """Twelve units in nine periods, with effects, spread and faults that differ from seed to seed."""
    n, unit, period = 108, np.arange(108) // 9, np.arange(108) % 9
    x = rng.normal(3, 1.5, n)
    data = pd.DataFrame({"x": x, "z": np.exp(rng.normal(0, 0.5, n) + 0.2 * x), "unit": unit})
    data["a"], data["b"], data["c"] = (rng.choice(list(levels), n) for levels in ("ABC", "uv", "JKL"))
    data["o"] = pd.Categorical(rng.integers(1, 4, n), ordered=True)
    data["g"] = np.array(list("ABCDEFGHIJ"))[(period + unit) % 10]
    data["d"], data["p"], data["two"] = unit % 2, (period > 4) * 1, rng.choice([2, 7], n)
    data["total"], data["lone"] = data.x + data.z, (np.arange(n) == 17) * 1
    data["site"], data["w"] = rng.permutation(n) % 27, rng.choice([0, 0.5, 1, 1, 2, 2, 3, 3], n)
    data.loc[17, "w"] = 1
    parts = [x, x**2 / 6, data.z, data.d * data.p * 3, data.o.cat.codes, (data.g > "E") * (1 + data.d) * 2]
    parts += [(data.a == "B") * x, (data.b == "v") * (x + 2 * (data.a == "C")), (data.c == "K") * 2]
    parts += [rng.normal(0, 2, 12)[unit], x * data.z / 3, (np.arange(n) == 40) * 12, data.two * data.p / 2]
    signal = np.array(parts, float).T @ rng.choice([-1, 0, 0, 1], len(parts))
    data["y"] = signal + rng.normal(size=n) * (1 + rng.choice([0, 1]) * data.z)
    data["y"] += 5 - data.y.min()
    data.loc[3, "y"] = np.nan
    return data.set_axis(np.arange(n)[::-1] + 500)


@dataclass
class PlainFit:
    """Weighted least squares with a dummy for each absorbed level. Only the columns come from lmcheck."""

    fit: lmcheck.Fit
    data: pd.DataFrame  # the rows that have a response
    options: dict

    @classmethod
    def of(cls, formula, kind):
        rng, options = np.random.default_rng(CASES.index((formula, kind))), dict(OPTIONS[kind])
        data = sample(rng)
        if "contrasts" in options:
            options["contrasts"] = dict.fromkeys(
                re.findall(r"\b[abcg]\b", formula.split("|")[0]), "contr.sum"
            )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", lmcheck.LmcheckWarning)
            fit = lmcheck.lm(formula, data, **options)
        return cls(fit, data.loc[fit.design.rows], options)

    def __post_init__(self):
        design = self.design = self.fit.design
        weights = self.data.w.to_numpy() if "weights" in self.options else np.ones(len(self.data))
        self.used, roots = self.data[weights > 0], np.sqrt(weights[weights > 0])
        dummies = [pd.get_dummies(self.used[factor.label]).to_numpy(float) for factor in design.absorbed]
        self.effects = np.column_stack([np.empty((len(roots), 0)), *dummies]) * roots[:, None]
        self.X, self.y = design.matrix[weights > 0] * roots[:, None], design.target[weights > 0] * roots
        self.roots, self.kept = roots, []
        for j in range(self.X.shape[1]):
            if self.rank([*self.kept, j]) > self.rank(self.kept):
                self.kept.append(j)
        self.n, self.df_residual = len(roots), len(roots) - self.rank(self.kept)
        self.within = residuals_of(self.X[:, self.kept], self.effects)
        self.residuals = residuals_of(self.y, np.column_stack([self.effects, self.X]))
        self.sigma = np.sqrt(self.residuals @ self.residuals / self.df_residual)
        self.estimate = np.linalg.lstsq(self.within, self.y)[0]
        self.is_clustered = self.options.get("cov_type") == "cluster"
        self.df = self.used.site.nunique() - 1 if self.is_clustered else self.df_residual

    def rank(self, columns):
        matrix = np.column_stack([self.effects, self.X[:, columns]])
        return np.linalg.matrix_rank(matrix) if matrix.size else 0

    def residual_ss(self, columns):
        return np.sum(residuals_of(self.y, np.column_stack([self.effects, self.X[:, columns]])) ** 2)

    @cached_property
    def covariance(self):
        """Of the estimates of the kept columns."""
        bread = np.linalg.inv(self.within.T @ self.within)
        if "cov_type" not in self.options:
            return self.sigma**2 * bread
        scores, factor = self.within * self.residuals[:, None], self.n / self.df_residual
        if self.is_clustered:
            scores = pd.DataFrame(scores).groupby(self.used.site.to_numpy()).sum().to_numpy()
            factor = len(scores) / (len(scores) - 1) * (self.n - 1) / self.df_residual
        return factor * bread @ scores.T @ scores @ bread


def residuals_of(y, X):
    return y - X @ np.linalg.lstsq(X, y, rcond=1e-10)[0] if X.size else y


def rounds_to(value, text):
    """Whether a printed number is this value, to its last digit."""
    digits, _, exponent = text.replace(",", "").partition("e")
    unit = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
    return abs(value - float(text.replace(",", ""))) <= 0.5001 * unit
