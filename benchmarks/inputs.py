"""Seeded inputs for the benchmarks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Input:
    rows: int
    columns: int  # of the design, the intercept included
    levels: int = 0  # of a text factor, whose dummies count among the columns
    kind: str = ""  # "weights", "skewed weights", "missing" or "badly scaled"
    seed: int = 0

    def __str__(self) -> str:
        extras = [f"{self.levels}-level factor"] * bool(self.levels) + [self.kind] * bool(self.kind)
        return ", ".join([f"{self.rows:,} × {self.columns}", *extras])

    @cached_property
    def frame(self) -> pd.DataFrame:
        rng = np.random.default_rng([self.seed, self.rows, self.columns])
        count = self.columns - max(self.levels, 1)
        X = rng.normal(size=(self.rows, count))
        y = X @ rng.normal(size=count) + rng.normal(size=self.rows)
        if self.kind == "badly scaled":
            X = (X + rng.uniform(0, 100, count)) * 10 ** rng.uniform(-2, 2, count)
        if self.kind == "missing":
            X[rng.random(X.shape) < 0.05 / count] = np.nan
        extras = {"y": y, "cluster": rng.integers(0, max(50, 3 * self.columns), self.rows)}
        if self.kind == "weights":
            extras["w"] = rng.uniform(0.5, 2, self.rows)
        if self.kind == "skewed weights":
            extras["w"] = rng.lognormal(size=self.rows)
        if self.levels:
            names = np.array([f"level{k:03}" for k in range(self.levels)])
            extras["g"] = names[rng.permutation(self.rows) % self.levels]
        return pd.DataFrame({f"x{j}": X[:, j] for j in range(count)} | extras)

    @cached_property
    def formula(self) -> str:
        return "y ~ " + " + ".join(name for name in self.frame if name[0] in "xg")

    @property
    def weights(self) -> str | None:
        return "w" if self.kind.endswith("weights") else None

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """X with its intercept, y and the weights."""
        frame = self.frame.dropna()
        predictors = pd.get_dummies(frame.filter(regex="^[xg]"), drop_first=True, dtype=float)
        X = np.ascontiguousarray(np.column_stack([np.ones(len(frame)), predictors]))
        return X, frame["y"].to_numpy(), frame["w"].to_numpy() if self.weights else None


@dataclass(frozen=True)
class Panel:
    """Six predictors beside the effects of units, and of years or of the firms that the units work for.

    With ``countries``, the rows are flows of trade, with effects by exporter and year, importer and year,
    and pair.
    """

    rows: int
    units: int = 0
    years: int = 0
    firms: int = 0
    countries: int = 0
    mobility: float = 0.1  # the chance that a worker's next row is at another firm
    weights: str | None = None
    seed: int = 0

    def __str__(self) -> str:
        if self.countries:
            levels = f"trade of {self.countries} countries in {self.years} years"
        elif self.firms:
            levels = f"{self.units:,} workers and {self.firms:,} firms"
            levels += f", {self.years} years" if self.years else ""
        else:
            levels = f"{self.units:,} and {self.years}" if self.years else f"{self.units:,}"
        levels += "" if self.mobility == Panel.mobility else f", mobility {self.mobility:g}"
        return f"{self.rows:,}; {levels}" + (", weights" if self.weights else "")

    def _factors(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        if self.countries:
            flows = np.sort(rng.choice(self.countries**2 * self.years, self.rows, replace=False))
            pair, year = np.divmod(flows, self.years)
            exporter, importer = np.divmod(pair, self.countries)
            return {"sells": exporter * self.years + year, "buys": importer * self.years + year, "pair": pair}
        factors = {"unit": np.sort(rng.integers(self.units, size=self.rows))}
        if self.years:
            factors["year"] = rng.integers(self.years, size=self.rows)
        if self.firms:
            starts_job = (np.diff(factors["unit"], prepend=-1) > 0) | (rng.random(self.rows) < self.mobility)
            sizes = rng.lognormal(size=self.firms)
            employers = rng.choice(self.firms, starts_job.sum(), p=sizes / sizes.sum())
            factors["firm"] = employers[np.cumsum(starts_job) - 1]
        return factors

    @cached_property
    def frame(self) -> pd.DataFrame:
        rng = np.random.default_rng([self.seed, self.rows, self.units])
        factors = self._factors(rng)
        effect = sum(rng.normal(size=codes.max() + 1)[codes] for codes in factors.values())
        X = rng.normal(size=(self.rows, 6)) + effect[:, None] * rng.normal(size=6)
        y = X @ rng.normal(size=6) + effect + rng.normal(size=self.rows)
        columns = {f"x{j}": X[:, j] for j in range(6)} | {"y": y, "w": rng.uniform(0.5, 2, self.rows)}
        return pd.DataFrame(columns | factors)

    @property
    def effects(self) -> str:
        return " + ".join(self.frame.columns[8:])

    @property
    def formula(self) -> str:
        return f"y ~ x0 + x1 + x2 + x3 + x4 + x5 | {self.effects}"
