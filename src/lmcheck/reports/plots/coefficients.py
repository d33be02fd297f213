"""Plots with a row for each coefficient: its interval, or its t under the null distribution."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from lmcheck.core.design import Floats
from lmcheck.reports.plots.densities import draw_density, reach, shade_beyond
from lmcheck.reports.plots.panels import (
    BLUE,
    FULL,
    GREY,
    PALE,
    RED,
    SHADE,
    NothingToPlotError,
    Plot,
    PlotPanel,
    PlotRequest,
    label_axes,
    lettering,
)
from lmcheck.writing.numerals import p_equals, tabulated

MOST_COEFFICIENTS, MOST_IN_REPORT = 210, 70
_PER_PANEL = 35
_ROW, _CURVE, _MARGINS = 0.17, 1.25, 0.8  # heights, in inches


def coefficient_panels(request: PlotRequest) -> Plot:
    design, s = request.design, request.statistics
    columns = [column for column in chosen_columns(request) if not s.aliased[column]]
    if not columns:
        raise NothingToPlotError("There is no estimate to plot. Choose a term that is not aliased.")
    slopes = [column for column in columns if design.columns[column].parts or request.terms is not None]
    level = f"{100 * (1 - request.alpha):g}%"
    caption = (
        f"Each estimate with its {level} confidence interval; the dot is filled where that excludes 0. "
        "Each is in its own predictor's units, so their sizes do not rank the predictors."
    )
    title = f"Estimates and {level} intervals"
    panels, omitted = _in_panels(request, slopes or columns, title, _draw_intervals, 0.3)
    return Plot("Estimates", caption, panels, omitted)


def t_panels(request: PlotRequest) -> Plot:
    s = request.statistics
    columns = [column for column in chosen_columns(request) if math.isfinite(s.t_value[column])]
    if not columns:
        raise NothingToPlotError(
            "There is no finite t to plot. That takes a term that is not aliased, "
            "and residuals that are not all 0."
        )
    df = s.t_test(columns[0]).df
    letter = "z" if df == math.inf else "t"
    caption = (
        f"The curve is the distribution of {letter} if a coefficient were 0, and its pale tails hold "
        f"{100 * request.alpha:g}% of it. A term's p-value is the area that lies further from 0 than its "
        "dot, on both sides."
    )
    title = "z, standard normal" if df == math.inf else f"t on {df:,.0f} df"
    panels, omitted = _in_panels(request, columns, title, _draw_t, _CURVE)
    return Plot(f"The {letter} tests", caption, panels, omitted)


def chosen_columns(request: PlotRequest) -> list[int]:
    """The columns asked for, each by its own name or by its term's."""
    design, terms = request.design, request.design.terms
    if request.terms is None:
        return list(range(len(design.columns)))
    return list(
        dict.fromkeys(j for name in request.terms for j in terms.get(name) or [design.position(name)])
    )


def _in_panels(
    request: PlotRequest,
    columns: list[int],
    title: str,
    draw: Callable[[PlotRequest, list[int], list[int], Axes], None],
    headroom: float,
) -> tuple[list[PlotPanel], str]:
    """``draw`` gets every column shown as well as its own, so that the panels can share one scale."""
    shown = columns[: MOST_IN_REPORT if request.brief else MOST_COEFFICIENTS]
    size = math.ceil(len(shown) / math.ceil(len(shown) / _PER_PANEL))
    groups = [shown[start : start + size] for start in range(0, len(shown), size)]
    height = _MARGINS + headroom + _ROW * size
    panels = [PlotPanel(title, partial(draw, request, shown, group), FULL, height, True) for group in groups]
    omitted = f"These are the first {len(shown)} of {len(columns):,} coefficients."
    return panels, omitted if len(shown) < len(columns) else ""


def _draw_rows(request: PlotRequest, columns: list[int], axes: Axes, x: Floats, y: Floats) -> None:
    """A named row and a dot for each column."""
    names = request.design.names
    axes.set_yticks(y, [request.label(names[column], 32) for column in columns], **lettering())
    axes.tick_params(axis="y", length=0, pad=4)
    axes.spines["left"].set_visible(False)
    axes.grid(True, axis="y", color=PALE, linewidth=0.5)
    axes.set_axisbelow(True)
    detected = request.statistics.p_value[columns] < request.alpha
    axes.scatter(x, y, 20, np.where(detected, BLUE, "white").tolist(), edgecolors=BLUE, zorder=3)


def _draw_intervals(request: PlotRequest, shown: list[int], columns: list[int], axes: Axes) -> None:
    s = request.statistics
    y = -np.arange(len(columns), dtype=float)
    limits = s.interval(1 - request.alpha)
    low, high = limits[columns].T
    axes.update_datalim([(limit, 0) for limit in limits[shown].ravel()])
    axes.axvline(0, color=GREY, linewidth=0.8, linestyle="--")
    axes.hlines(y, low, high, color=BLUE, linewidth=1.4)
    _draw_rows(request, columns, axes, s.estimate[columns], y)
    axes.set_ylim(y[-1] - 0.7, 0.7)
    label_axes(axes, "Estimate")


def _draw_t(request: PlotRequest, shown: list[int], columns: list[int], axes: Axes) -> None:
    s = request.statistics
    observed, df = s.t_value[columns], s.t_test(columns[0]).df
    letter = "z" if df == math.inf else "t"
    critical = s.critical_value(1 - request.alpha)
    places, scale = reach(axes, max(4, 1.15 * critical), float(np.abs(s.t_value[shown]).max()), signed=True)
    density = partial(stats.t.pdf, df=df)
    draw_density(axes, places, density(places))
    step = 0.42 * _ROW / (_CURVE - _ROW)
    y = -step * np.arange(1, len(columns) + 1, dtype=float)
    bottom = y[-1] - 0.7 * step
    for sign in (-1, 1):
        shade_beyond(axes, places, density, sign * critical, SHADE)
        axes.fill_between([sign * critical, sign * places[-1]], bottom, 0, color=SHADE + "50", linewidth=0)
    note = f"{100 * request.alpha:g}% beyond ±{tabulated(critical, 3)}"
    axes.text(1, 0.38, note, transform=axes.get_yaxis_transform(), ha="right", **lettering(colour=GREY))
    if len(shown) == 1:
        for edge in (-abs(observed[0]), abs(observed[0])):
            shade_beyond(axes, places, density, edge, RED + "80")
        note = f"{letter} = {tabulated(observed[0])}, {p_equals(s.p_value[columns[0]])}"
        axes.text(0, 0.38, note, transform=axes.get_yaxis_transform(), **lettering(colour=RED))
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.hlines(y, 0, observed, color=BLUE, linewidth=0.8)
    _draw_rows(request, columns, axes, observed, y)
    axes.set_ylim(bottom, 0.42)
    label_axes(axes, letter + scale)
