"""Scatter plots of any number of rows, and the curve that guides the eye through them."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import NDArray

from lmcheck.model import Floats
from lmcheck.reports.plots.panels import BLUE, RED

MOST_DOTS = 5000
_ACROSS, _UP = 120, 88  # cells
_BLOCK = 1 << 15  # rows binned at a time, which stay in the processor's cache
_SHADES = LinearSegmentedColormap.from_list("rows", ["#7fa8d1", BLUE, "#0a1f36"])
_ANCHORS = 40
_SPAN = 2 / 3


def scattered(count: int) -> Floats:
    """Numbers spread evenly over [0, 1) that follow no pattern of the rows, and are always the same."""
    multiples = np.arange(count) * ((math.sqrt(5) - 1) / 2)
    return np.asarray(multiples - np.floor(multiples))


def draw_cloud(axes: Axes, x: Floats, y: Floats) -> None:
    """A dot for each row or, with many rows, a shaded cell wherever there is one: no outlier is lost."""
    x = np.ascontiguousarray(x)
    across, up = _limits(x), _limits(y)
    if len(x) <= MOST_DOTS:
        size, opacity = (3.6, 0.75) if len(x) <= 300 else (2.2, 0.4)
        axes.plot(x, y, "o", color=BLUE, markersize=size, markeredgewidth=0, alpha=opacity)
    else:
        counts = cell_counts(x, y, across, up)
        pixels = _SHADES(np.log(counts.clip(min=1)) / math.log(max(counts.max(), 2)), bytes=True)
        pixels[counts == 0] = 255
        axes.imshow(pixels, extent=(*across, *up), origin="lower", aspect="auto", interpolation="nearest")
    axes.set(xlim=across, ylim=up)


def _limits(values: Floats) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    size = max(abs(low), abs(high))
    margin = 0.07 * (high - low) if high - low > 1e-13 * size else 0.1 * size or 1.0
    return low - margin, high + margin


def cell_counts(
    x: Floats, y: Floats, across: tuple[float, float], up: tuple[float, float]
) -> NDArray[np.intp]:
    counts = np.zeros(_UP * _ACROSS, np.intp)
    for start in range(0, len(x), _BLOCK):
        block = slice(start, start + _BLOCK)
        cells = ((y[block] - up[0]) * (_UP / (up[1] - up[0]))).astype(np.int32) * _ACROSS
        cells += ((x[block] - across[0]) * (_ACROSS / (across[1] - across[0]))).astype(np.int32)
        counts += np.bincount(cells, minlength=len(counts))
    return counts.reshape(_UP, _ACROSS)


def draw_trend(axes: Axes, x: Floats, y: Floats) -> None:
    if len(x) > MOST_DOTS:
        sample = (scattered(MOST_DOTS) * len(x)).astype(np.intp)
        x, y = x[sample], y[sample]
    if len(x) > 3 and np.ptp(x) > 1e-10 * np.abs(x).max():
        axes.plot(*lowess(x, y), color=RED, linewidth=1.1, scalex=False, scaley=False)


def lowess(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Cleveland's (1979) robust local lines, with R's span and its three rounds, at a few values of x."""
    anchors = np.unique(x)
    if len(anchors) > _ANCHORS:
        wanted = np.linspace(anchors[0], anchors[-1], _ANCHORS)
        anchors = np.unique(anchors[np.searchsorted(anchors, wanted)])
    offsets = (x - anchors[:, None]) / np.ptp(x)
    neighbours = max(int(_SPAN * len(x) + 1e-7), 2)
    distances = np.abs(offsets)
    radii = np.partition(distances, neighbours - 1)[:, neighbours - 1, None].clip(min=1e-12)
    near = np.minimum(distances / radii, 1)
    near = 1 - near * near * near
    near *= near * near
    moments = (near, near * offsets, near * offsets * offsets)
    trust, heights = np.ones(len(x)), np.zeros(len(anchors))
    for _ in range(4):
        total, first, second = (moment @ trust for moment in moments)
        level, tilt = (moment @ (trust * y) for moment in moments[:2])
        with np.errstate(invalid="ignore", divide="ignore"):
            spread = second * total - first * first
            line = np.where(spread > 1e-6 * total**2, (second * level - first * tilt) / spread, level / total)
        heights = np.where(total > 0, line, heights)
        misses = np.abs(y - np.interp(x, anchors, heights))
        if not (limit := 6 * np.median(misses)) > 1e-7 * np.abs(y).mean():
            break
        trust = (1 - np.minimum(misses / limit, 1) ** 2) ** 2
    return anchors, heights
