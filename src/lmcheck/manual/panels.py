"""What Stata reports of absorbed effects, by the definitions in its manual's entry for ``xtreg``."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lmcheck.core.design import Codes, Floats
from lmcheck.exact.level_sums import is_nested
from lmcheck.exact.rows import Rows
from lmcheck.manual import tails
from lmcheck.manual.statistics import FTest, Statistics


@dataclass(frozen=True, eq=False)
class Panel:
    """The groups of a model with one absorbed factor."""

    statistics: Statistics
    rows: Rows

    @cached_property
    def _sizes(self) -> Floats:
        return np.bincount(self.rows.absorbed[0]).astype(float)

    def _means(self, values: Floats) -> Floats:
        return np.bincount(self.rows.absorbed[0], values) / self._sizes

    @cached_property
    def _index(self) -> Floats:
        """Xb, without the effects."""
        return self.rows.X @ np.nan_to_num(self.statistics.estimate)

    @cached_property
    def _effects(self) -> Floats:
        return self._means(self.rows.y - self._index)

    @property
    def n_groups(self) -> int:
        return len(self._sizes)

    @property
    def least_group_size(self) -> float:
        return float(self._sizes.min())

    @property
    def mean_group_size(self) -> float:
        return float(self._sizes.mean())

    @property
    def greatest_group_size(self) -> float:
        return float(self._sizes.max())

    @property
    def between_r_squared(self) -> float:
        """The squared correlation of the groups' means of Xb and of the response."""
        return _correlation(self._means(self._index), self._means(self.rows.y)) ** 2

    @property
    def overall_r_squared(self) -> float:
        """The squared correlation of Xb and the response."""
        return _correlation(self._index, self.rows.y) ** 2

    @property
    def effects_sd(self) -> float:
        return float(np.std(self._effects, ddof=1)) if self.n_groups > 1 else math.nan

    @property
    def effects_share(self) -> float:
        """The effects' share of the variance that Xb leaves."""
        total = self.effects_sd**2 + self.statistics.residual_ms
        return self.effects_sd**2 / total if total else math.nan

    @property
    def effects_correlation(self) -> float:
        """Of each row's effect with its Xb."""
        return _correlation(self._effects[self.rows.absorbed[0]], self._index)


def _correlation(first: Floats, second: Floats) -> float:
    """Undefined where either varies by no more than rounding."""
    if any(np.ptp(each) <= 1e-12 * np.abs(each).max() for each in (first, second)):
        return math.nan
    return float(np.corrcoef(first, second)[0, 1])


def _with_ones(X: Floats) -> Floats:
    return np.column_stack([np.ones(len(X)), X])


def effects_test(statistics: Statistics, rows: Rows) -> FTest:
    """Whether all the effects are equal: the model against one intercept in their place."""
    pooled = Statistics.of(Rows(_with_ones(rows.X[:, statistics.estimable]), rows.y, rows.weights))
    df, gain = pooled.df_residual - statistics.df_residual, pooled.residual_ss - statistics.residual_ss
    if not (df and statistics.residual_ms > 0):
        return FTest(df, gain, math.nan, math.nan, math.nan)
    f = gain / df / statistics.residual_ms
    return FTest(df, gain, gain / df, f, tails.f_upper(f, df, statistics.df_residual))


def with_mean_effect(statistics: Statistics, rows: Rows) -> Statistics:
    """The fit to what the effects leave of the data, with the grand means put back, and ones first."""
    assert statistics.absorbed is not None
    within, columns = statistics.absorbed.within, statistics.estimable
    means = [np.average(rows.X[:, column], weights=rows.weights) for column in columns]
    X = within.X[:, columns] + means
    y = within.y + np.average(rows.y, weights=rows.weights)
    adjustment = statistics.covariance.adjustment._replace(parameters=statistics.parameters_counted)
    covariance = replace(statistics.covariance, adjustment=adjustment, df=statistics.df_inference)
    return Statistics.of(Rows(_with_ones(X), y, rows.weights), covariance=covariance)


def redundant_levels(statistics: Statistics, rows: Rows) -> list[int]:
    """Each factor's levels that use no df: all if it is nested in clusters, else those already fitted."""
    nested = [any(is_nested(codes, way) for way in statistics.covariance.groups) for codes in rows.absorbed]
    counted: list[Codes] = []
    redundant = []
    for codes, within_clusters in zip(rows.absorbed, nested, strict=True):
        shared = (_size(codes) + _size(other) - _rank(other, codes) for other in counted)
        redundant.append(_size(codes) if within_clusters else max(shared, default=int(any(nested))))
        counted += [] if within_clusters else [codes]
    return redundant


def _size(codes: Codes) -> int:
    return int(codes.max()) + 1


def _rank(*factors: Codes) -> int:
    count = len(factors[0])
    return Statistics.of(Rows(np.empty((count, 0)), np.arange(float(count)), absorbed=factors)).rank
