"""Scatter plots of any number of rows, and the curve that guides the eye through them."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import NDArray
from statsmodels.nonparametric.smoothers_lowess import lowess

from lmcheck.core.design import Floats
from lmcheck.reports.plots.panels import BLUE, RED

MOST_DOTS = 5000
_ACROSS, _UP = 120, 88  # cells
_BLOCK = 1 << 15  # rows binned at a time, which stay in the processor's cache
_SHADES = LinearSegmentedColormap.from_list("rows", ["#7fa8d1", BLUE, "#0a1f36"])
_MOST_SMOOTHED = 2000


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
    """Cleveland's (1979) robust local lines, with R's settings."""
    if len(x) > _MOST_SMOOTHED:
        sample = (scattered(_MOST_SMOOTHED) * len(x)).astype(np.intp)
        x, y = x[sample], y[sample]
    if len(x) > 3 and np.ptp(x) > 1e-10 * np.abs(x).max():
        with np.errstate(all="ignore"):  # tied values of x leave some neighbourhoods no width
            curve = lowess(y, x, frac=2 / 3, it=3, delta=0.01 * np.ptp(x))
        axes.plot(*curve.T, color=RED, linewidth=1.1, scalex=False, scaley=False)
