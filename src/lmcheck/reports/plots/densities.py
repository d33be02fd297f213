"""Null distributions with their tails shaded, on an axis that reaches any observed value."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy import stats

from lmcheck.core.design import Floats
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

_LOG_SHARE = 0.7  # the length of the logarithmic stretch of an axis, against the linear one


def reach(axes: Axes, body: float, farthest: float, *, signed: bool) -> tuple[Floats, str]:
    """Set an x axis that is linear up to ``body`` and, if ``farthest`` needs it, logarithmic beyond.

    Returns places along it at which to draw a curve, and the words that its label must end with.
    """
    if farthest <= 2 * body:
        end = max(body, 1.12 * farthest)
        axes.set_xlim(-end if signed else 0, end)
        return np.linspace(-end if signed else 0, end, 601), ""
    ticks = list(MaxNLocator(2 if signed else 4, steps=[1, 2, 5, 10]).tick_values(0, body))
    body = ticks[-1]
    decades = 1.15 * math.log10(max(farthest / body, 2))
    end = body * 10**decades
    stretch = body * _LOG_SHARE / decades

    def forward(x: Floats) -> Floats:
        size = np.abs(x)
        return np.asarray(np.sign(x) * (size.clip(max=body) + stretch * np.log10(size.clip(min=body) / body)))

    def inverse(x: Floats) -> Floats:
        beyond = ((np.abs(x) - body) / stretch).clip(0, 300)
        return np.asarray(x.clip(-body, body) * 10**beyond)

    axes.set_xscale("function", functions=(forward, inverse))
    rounds = [m * 10.0**e for e in range(int(math.log10(body)), int(math.log10(end)) + 1) for m in (1, 2, 5)]
    for tick in rounds[::3] if decades > 1.5 else rounds:
        gap = forward(np.array(tick)) - forward(np.array(ticks[-1]))
        if tick < end and gap > body * (0.3 if signed else 0.18):
            ticks.append(tick)
    places = np.concatenate([np.linspace(0, body, 301), np.geomspace(body, end, 60)[1:]])
    if signed:
        ticks, places = [-tick for tick in ticks[:0:-1]] + ticks, np.concatenate([-places[:0:-1], places])
    axes.set_xticks(ticks, [f"{tick:g}".replace("-", "−") for tick in ticks])
    axes.set_xlim(places[0], end)
    return places, f" (logarithmic beyond {'±' if signed else ''}{body:g})"


def shade_beyond(
    axes: Axes, places: Floats, density: Callable[[Floats], Floats], edge: float, colour: str
) -> None:
    """Fill the tail that starts at ``edge``: the lower one if its sign is negative."""
    outside = places[places < edge][::-1] if math.copysign(1, edge) < 0 else places[places > edge]
    tail = np.concatenate([[edge], outside])
    axes.fill_between(tail, density(tail), color=colour, linewidth=0)


def draw_density(axes: Axes, places: Floats, heights: Floats) -> None:
    axes.fill_between(places, heights, color=PALE, linewidth=0, zorder=0.5)
    axes.plot(places, heights, color=BLUE, linewidth=1.2)


def f_panels(request: PlotRequest) -> Plot:
    s = request.statistics
    if not (math.isfinite(s.f_statistic) and s.df_inference > 0):
        raise NothingToPlotError(
            "The model has no finite F statistic to plot. That takes a term besides the intercept, "
            "residuals that are not all 0, and a covariance of full rank."
        )
    title = f"F on {s.df_model:,} and {s.df_inference:,} df"
    caption = (
        "The curve is the distribution of F if every coefficient that the null model lacks were 0. The pale "
        f"tail holds {100 * request.alpha:g}% of it, and the p-value is the area beyond the observed F."
    )
    return Plot("The F test", caption, [PlotPanel(title, partial(_draw_f, request), FULL, 2.4)])


def _draw_f(request: PlotRequest, axes: Axes) -> None:
    s = request.statistics
    observed, df = s.f_statistic, (s.df_model, s.df_inference)
    critical, median, rare = stats.f.isf([request.alpha, 0.5, 0.002], *df)
    # With few residual df the tail is so long that a linear axis would leave the bulk no room.
    body = min(max(rare, 1.1 * critical), 16 * median)
    places, scale = reach(axes, body, max(observed, critical), signed=False)
    ceiling = 1.25 * float(stats.f.pdf(places[places >= median / 4], *df).max())

    def density(x: Floats) -> Floats:
        return np.asarray(stats.f.pdf(x, *df).clip(max=2 * ceiling))  # at 1 df it is infinite at 0

    draw_density(axes, places, density(places))
    shade_beyond(axes, places, density, critical, SHADE)
    shade_beyond(axes, places, density, observed, RED + "80")
    axes.set_ylim(0, ceiling)
    _mark(axes, critical, 0.3, f"{100 * request.alpha:g}% beyond {tabulated(critical, 3)}", GREY)
    _mark(axes, observed, 0.85, f"F = {tabulated(observed)}, {p_equals(s.f_p_value)}", RED)
    label_axes(axes, f"F{scale}", "Density")


def _mark(axes: Axes, x: float, height: float, text: str, colour: str) -> None:
    """A flag on a pole, which flies towards the middle of the axes."""
    axes.axvline(x, ymax=height, color=colour, linewidth=1.2)
    along = axes.transAxes.inverted().transform(axes.transData.transform((x, 0)))[0]
    axes.annotate(
        text,
        (x, height),
        (0, 2),
        xycoords=axes.get_xaxis_transform(),
        textcoords="offset points",
        ha="right" if along > 0.65 else "left",
        **lettering(colour=colour),
    )
