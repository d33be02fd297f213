"""Marginal means, and slopes by group: the model's value, or its rate of change, averaged over a grid."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from lmcheck.core.design import Design, Floats
from lmcheck.errors import InputError
from lmcheck.manual import tails
from lmcheck.manual.axes import Axes, Axis
from lmcheck.manual.grid import ReferenceGrid, column_sources
from lmcheck.manual.hypothesis import Hypothesis
from lmcheck.manual.statistics import Statistics


class EstimatedRows(NamedTuple):
    """One of each for every row; NaN where the data do not determine it. The test is against 0."""

    estimate: Floats
    std_error: Floats
    df: float
    conf_low: Floats
    conf_high: Floats
    t_value: Floats
    p_value: Floats

    @classmethod
    def of(cls, statistics: Statistics, estimate: Floats, std_error: Floats, level: float) -> "EstimatedRows":
        with np.errstate(divide="ignore", invalid="ignore"):
            t = estimate / std_error
        low, high = statistics.limits(estimate, std_error, level).T
        return cls(estimate, std_error, statistics.t_df, low, high, t, tails.t_two_sided(t, statistics.t_df))

    @classmethod
    def joined(cls, parts: Sequence["EstimatedRows"]) -> "EstimatedRows":
        fields = {name: [getattr(part, name) for part in parts] for name in cls._fields if name != "df"}
        return cls(df=parts[0].df, **{name: np.concatenate(values) for name, values in fields.items()})

    def adjusted(self, p_value: Floats, critical: Floats | float) -> "EstimatedRows":
        """With these p-values, and limits at ``critical`` standard errors."""
        reach = np.where(self.std_error == 0, 0.0, critical * self.std_error)
        return self._replace(conf_low=self.estimate - reach, conf_high=self.estimate + reach, p_value=p_value)

    def standardised(self, sigma: float, df_sigma: int) -> "EstimatedRows":
        """In residual standard deviations. The errors and limits allow for the error of sigma too."""
        with np.errstate(divide="ignore", invalid="ignore"):
            size = self.estimate / sigma
            error = np.hypot(self.std_error / sigma, size / math.sqrt(2 * df_sigma))
            critical = (self.conf_high - self.conf_low) / (2 * self.std_error)
        return self._replace(estimate=size, std_error=error).adjusted(self.p_value, critical)

    def antilog(self, log_base: float) -> "EstimatedRows":
        """From a logged response: geometric means, or ratios. Their errors are those of the delta method."""
        with np.errstate(over="ignore"):
            value, low, high = np.exp(log_base * np.array([self.estimate, self.conf_low, self.conf_high]))
        error = value * log_base * self.std_error
        return self._replace(estimate=value, std_error=error, conf_low=low, conf_high=high)


@dataclass(frozen=True, eq=False)
class Means:
    """Rows run through the levels of ``factors`` within each level of ``by``."""

    factors: tuple[Axis, ...]
    by: tuple[Axis, ...]
    labels: Mapping[str, list[Any]]  # for each of those, its level in each row
    hypothesis: Hypothesis  # a row of its matrix holds the weights of the coefficients
    averaged: tuple[str, ...]  # the variables that were averaged over
    interacting: tuple[str, ...]  # those of them that share a term with one of ``factors``
    held: Mapping[str, Any]  # the value of each of the others
    slope_of: str | None
    proportional: bool  # whether the levels averaged over weigh as they do in the data, and not equally

    def estimates(self, level: float = 0.95) -> EstimatedRows:
        hypothesis = self.hypothesis
        return EstimatedRows.of(hypothesis.statistics, hypothesis.estimate, hypothesis.std_error, level)

    def groups(self) -> list[list[int]]:
        """The rows at each level of ``by``."""
        groups: dict[tuple[Any, ...], list[int]] = {}
        for row in range(len(self.hypothesis.matrix)):
            groups.setdefault(tuple(self.labels[axis.name][row] for axis in self.by), []).append(row)
        return list(groups.values())


def level_text(level: Any) -> str:
    return f"{level:.6g}" if isinstance(level, float) else str(level)


def cell_names(factors: Sequence[Axis], labels: Mapping[str, Sequence[Any]]) -> list[str]:
    """Each row's levels. One with a sign is in parentheses, and a number follows its variable's name."""
    columns = []
    for axis in factors:
        texts = {level: level_text(level) for level in axis.labels}
        if axis.codes is None or all(text.replace(".", "").lstrip("-").isdigit() for text in texts.values()):
            texts = {level: f"{axis.name}{text}" for level, text in texts.items()}
        columns.append([texts[level] for level in labels[axis.name]])
    names = map(" ".join, zip(*columns, strict=True))
    return [f"({name})" if any(sign in name for sign in "+-*/") else name for name in names]


def marginal_means(
    design: Design,
    statistics: Statistics,
    factors: Sequence[str],
    by: Sequence[str] = (),
    at: Mapping[str, Any] | None = None,
    *,
    slope_of: str | None = None,
    parents: bool = True,
    proportional: bool = False,
) -> Means:
    """Other factors' levels weigh equally, and numeric columns are at their unweighted means, or ``at``.

    With ``slope_of``, each row is instead the rate at which that mean changes with a numeric column.
    With ``parents``, a nested factor comes with those that it is nested in, as in emmeans.
    """
    if statistics.absorbed:
        raise InputError(
            "Absorbed effects have no standard errors, so this fit has no marginal means. Write those "
            "factors before the `|`, or test differences between coefficients with lmcheck.t_test."
        )
    known, at = Axes(design), at or {}
    if slope_of is not None and not factors:  # a row for each of its own values
        factors = [slope_of]
    shown = [known.column(name) for name in (*factors, *by)]
    if len(set(shown)) < len(shown):
        twice = max(shown, key=shown.count)
        raise InputError(f"`{twice}` is named twice. Name each variable once, as a factor or in `by`.")
    axes = known.all([*factors, *by], at)
    slope_of = None if slope_of is None else known.column(slope_of)
    for name in shown[: len(factors)]:
        if axes[name].codes is None and name not in (slope_of, *map(known.column, at)):
            raise InputError(
                f"`{name}` is numeric, so it has no levels. Give values, as in at={{{name!r}: [1, 2]}}, "
                "or fit it as a factor."
            )
    grid = ReferenceGrid.of(
        design, axes, shown, aliased=bool(statistics.aliased.any()), proportional=proportional
    )
    factors, by = shown[: len(factors)], shown[len(factors) :]
    if parents:
        by = grid.with_parents(by)
        factors = [name for name in grid.with_parents(factors) if name not in by]
        grid = replace(grid, shown=(*factors, *by))
    layers = grid.layers() if slope_of is None else _slopes(grid, known, slope_of)
    others = [axis for name, axis in axes.items() if name not in grid.shown]
    averaged = tuple(axis.name for axis in others if len(axis.labels) > 1)
    shared = [term for term in set(column_sources(design)) if not term.isdisjoint(factors)]
    return Means(
        factors=tuple(axes[name] for name in factors),
        by=tuple(axes[name] for name in by),
        labels={
            name: [axes[name].labels[i] for i in places.tolist()] for name, places in grid.cells().items()
        },
        hypothesis=Hypothesis(statistics, layers),
        averaged=averaged,
        interacting=tuple(name for name in averaged if any(name in term for term in shared)),
        held={axis.name: axis.labels[0] for axis in others if len(axis.labels) == 1},
        slope_of=slope_of,
        proportional=proportional,
    )


def _slopes(grid: ReferenceGrid, known: Axes, name: str) -> Floats:
    """Exact where the column enters only as itself. Otherwise by central differences of the fourth order."""
    axis, column = grid.axes[name], known.columns[name]
    readers = [variable for variable in known.variables.values() if name in variable.sources]
    if axis.codes is not None or column.dtype.kind not in "fiu" or any(v.levels for v in readers):
        raise InputError(
            f"`{name}` does not enter the model as a number, so it has no slope. Compare its means."
        )

    def at(values: Floats) -> Floats:
        return grid.moved(replace(axis, values=values)).layers()

    if grid.design.offset is None and all(variable.label.strip("`") == name for variable in readers):
        return np.concatenate([at(np.ones_like(axis.values)), -at(np.zeros_like(axis.values))])
    room = float(np.std(column)) or 1.0
    if column.min() > 0 and axis.values.min() > 0:  # a logarithm or a root bends faster near 0
        room = min(room, axis.values.min())
    step = math.ldexp(1.0, math.frexp(room)[1] - 11)
    near, far = ((at(axis.values + h) - at(axis.values - h)).sum(axis=0) for h in (step, 2 * step))
    return np.asarray((8 * near - far)[None] / (12 * step))
