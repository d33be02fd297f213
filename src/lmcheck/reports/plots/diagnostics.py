"""The four panels of R's ``plot(fit)``."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy import special

from lmcheck.core.design import Floats, Variable
from lmcheck.core.text import counted
from lmcheck.reports.plots.clouds import MOST_DOTS, draw_cloud, draw_trend
from lmcheck.reports.plots.panels import (
    GREY,
    NothingToPlotError,
    Plot,
    PlotPanel,
    PlotRequest,
    label_axes,
    lettering,
    name_levels,
)
from lmcheck.writing.prose import shortened

_NAMED_ROWS = 3
_TAIL = 400  # rows at each end of a long Q-Q plot that are all drawn
_GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": "--", "zorder": 1}


def diagnostic_panels(request: PlotRequest) -> Plot:
    s = request.statistics
    if not (s.sigma > 0 and s.rank):
        raise NothingToPlotError(
            "There are no diagnostics to plot. They take a coefficient, and residuals that are not all 0."
        )
    defined = np.isfinite(s.standardised_residuals)
    rows = _Diagnostics(request, slice(None) if defined.all() else defined)
    panels = [
        PlotPanel("Residuals vs Fitted", rows.draw_residuals),
        PlotPanel("Q-Q Residuals", rows.draw_quantiles),
        PlotPanel("Scale-Location", rows.draw_spread),
        PlotPanel("Residuals vs Leverage", rows.draw_leverage),
    ]
    fourth = "a row beyond a dashed curve (Cook's distance 0.5 and 1) moves the fit much"
    if rows.is_balanced and rows.factors:
        panels[-1] = PlotPanel("Residuals vs Factor Levels", rows.draw_levels, fitted_margins=True)
        fourth = (
            "as every row has the same leverage, the residuals are shown by level, and should spread alike"
        )
    caption = (
        "A bend in the first panel suggests a missing term; dots off the line in the second, errors that are "
        f"not normal; a slope in the third, unequal variance. In the fourth, {fourth}. The most extreme rows "
        "carry their index labels."
    )
    if left_out := s.n - int(defined.sum()):
        caption += f" Left out for a leverage of 1: {counted(left_out, 'row')}."
    return Plot("Diagnostics", caption, panels)


@dataclass(frozen=True)
class _Diagnostics:
    request: PlotRequest
    kept: slice | NDArray[np.bool_]  # the rows that have weight, and leverage below 1

    @cached_property
    def fitted(self) -> Floats:
        fitted, offset = self.request.statistics.fitted, self.request.design.offset
        return (fitted if offset is None else fitted + offset)[self.kept]

    @cached_property
    def standardised(self) -> Floats:
        return self.request.statistics.standardised_residuals[self.kept]

    @cached_property
    def outliers(self) -> NDArray[np.intp]:
        return _largest(np.abs(self.standardised))

    @property
    def is_balanced(self) -> bool:
        """R's rule: whether every row has the same leverage."""
        leverage = self.request.statistics.leverage[self.kept]
        return bool(len(leverage) and np.ptp(leverage) < 1e-10 * leverage.mean())

    @cached_property
    def factors(self) -> list[Variable]:
        variables = self.request.design.variables
        return [v for v in variables.values() if v.levels and v.values is not None]

    def draw_levels(self, axes: Axes) -> None:
        """Each level of the first factor has a stretch of the axis, which the later factors divide."""
        x, width = np.full(len(self.standardised), -0.4), 0.8
        for place, factor in enumerate(self.factors):
            width /= len(factor.levels) if place else 1
            x += np.asarray(factor.values)[self.kept] * (width if place else 1)
        x += width / 2
        draw_cloud(axes, x, self.standardised)
        axes.axhline(0, **_GUIDE)
        name_levels(axes, self.factors[0].levels)
        self._name(axes, self.outliers, x[self.outliers], self.standardised[self.outliers])
        across = ", then ".join(self.request.label(factor.label, 16) for factor in self.factors[:2])
        label_axes(axes, across, "Standardised residuals")

    def draw_residuals(self, axes: Axes) -> None:
        residuals = self.request.statistics.weighted_residuals[self.kept]
        self._draw(axes, self.fitted, residuals, _largest(np.abs(residuals)))
        axes.axhline(0, **_GUIDE)
        weighted = self.request.design.weights is not None
        label_axes(axes, "Fitted values", "Weighted residuals" if weighted else "Residuals")

    def draw_quantiles(self, axes: Axes) -> None:
        ordered = np.sort(self.standardised)
        n = len(ordered)
        ranks = np.arange(n)
        if n > MOST_DOTS:
            middle = special.ndtr(np.linspace(-1, 1, 1500) * special.ndtri(1 - _TAIL / n)) * n
            ranks = np.unique(np.concatenate([ranks[:_TAIL], middle.astype(np.intp), ranks[-_TAIL:]]))
        draw_cloud(axes, _normal_scores(ranks, n), ordered[ranks])
        quartiles = np.interp([(n - 1) / 4, 3 * (n - 1) / 4], ranks, ordered[ranks])
        ends = np.array(axes.get_xlim())
        slope = np.ptp(quartiles) / (2 * special.ndtri(0.75))
        axes.plot(ends, quartiles.mean() + slope * ends, **_GUIDE)
        extremes = self.standardised[self.outliers]
        self._name(axes, self.outliers, _normal_scores(np.searchsorted(ordered, extremes), n), extremes)
        label_axes(axes, "Theoretical quantiles", "Standardised residuals")

    def draw_spread(self, axes: Axes) -> None:
        self._draw(axes, self.fitted, np.sqrt(np.abs(self.standardised)), self.outliers)
        axes.set_ylim(bottom=0)
        label_axes(axes, "Fitted values", "√|Standardised residuals|")

    def draw_leverage(self, axes: Axes) -> None:
        s = self.request.statistics
        self._draw(axes, s.leverage[self.kept], self.standardised, _largest(s.cooks_distance[self.kept]))
        axes.axhline(0, **_GUIDE)
        end, (low, high) = 1.04 * axes.get_xlim()[1], axes.get_ylim()
        axes.set_xlim(0, end)
        leverage = np.linspace(0, min(end, 1), 100)[1:]
        for distance in (0.5, 1):
            for sign in (-1, 1):
                contour = sign * np.sqrt(distance * s.rank * (1 - leverage) / leverage)
                if low < contour[-1] < high:
                    axes.plot(leverage, contour, **_GUIDE)
                    style = lettering(6.5, GREY)
                    axes.text(leverage[-1], contour[-1], f"{distance:g}", va="center", **style)
        label_axes(axes, "Leverage", "Standardised residuals")

    def _draw(self, axes: Axes, x: Floats, y: Floats, named: NDArray[np.intp]) -> None:
        draw_cloud(axes, x, y)
        draw_trend(axes, x, y)
        self._name(axes, named, x[named], y[named])

    def _name(self, axes: Axes, rows: NDArray[np.intp], x: Floats, y: Floats) -> None:
        """Label rows on the side nearer the middle, and move a label that would cover an earlier one."""
        (left, right), (low, high) = axes.get_xlim(), axes.get_ylim()
        taken: list[tuple[float, float, float]] = []  # each label's ends and height, as shares of the axes
        for label, a, b in zip(self.request.design.rows[self.kept][rows], x, y, strict=True):
            across, up = (a - left) / (right - left), (b - low) / (high - low)
            text = shortened(str(label), 18)
            length = 0.03 + 0.024 * len(text)
            start, end = (across - length, across) if across > 0.5 else (across, across + length)
            step = -0.01 if up > 0.5 else 0.01
            while any(
                start < last and first < end and abs(up - level) < 0.05 for first, last, level in taken
            ):
                up += step
            taken.append((start, end, up))
            axes.annotate(
                text,
                (a, low + up * (high - low)),
                (-3 if across > 0.5 else 3, 0),
                textcoords="offset points",
                ha="right" if across > 0.5 else "left",
                va="center",
                **lettering(6.5),
            )


def _largest(values: Floats) -> NDArray[np.intp]:
    """The rows to name, largest first."""
    values = values.copy()
    rows = []
    for _ in range(min(_NAMED_ROWS, len(values))):
        rows.append(values.argmax())
        values[rows[-1]] = -np.inf
    return np.array(rows, np.intp)


def _normal_scores(ranks: NDArray[np.intp], n: int) -> Floats:
    """Where R's ``qqnorm`` puts the values of these ranks, counted from 0."""
    shift = 3 / 8 if n <= 10 else 1 / 2
    return np.asarray(special.ndtri((ranks + 1 - shift) / (n + 1 - 2 * shift)))
