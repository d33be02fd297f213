"""The plot of an event study: a term's estimates along the levels of its factor, with the reference at 0."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lmcheck.core.design import Column, Floats, Part, Variable
from lmcheck.core.text import listing, nearest, quoted
from lmcheck.design.values import Mask, read_numbers
from lmcheck.errors import InputError
from lmcheck.reports.plots.panels import (
    BLUE,
    FULL,
    GREY,
    HALF,
    INK,
    RED,
    NothingToPlotError,
    Plot,
    PlotPanel,
    PlotRequest,
    label_axes,
    lettering,
    name_levels,
)

_MOST_PANELS, _MOST_IN_REPORT = 16, 4
_MOST_TICKS = 16


class _Path(NamedTuple):
    """The columns of a term that differ only in their level of one factor."""

    factor: Variable
    columns: dict[str, int]  # by level
    times: str  # the name of what the factor is multiplied by, if anything


def event_panels(request: PlotRequest) -> Plot:
    paths = [path for term in _terms(request) for path in _paths(request, term)]
    shown = paths[: _MOST_IN_REPORT if request.brief else _MOST_PANELS]
    width, level = FULL if len(shown) == 1 else HALF, f"{100 * (1 - request.alpha):g}%"
    panels = [
        PlotPanel(
            _title(request, path, width),
            partial(_draw, request, path, level, width),
            width,
            3.0,
            not _is_numbered(path),
        )
        for path in shown
    ]
    caption = (
        f"Each level's estimate with its {level} confidence interval, which holds for that level alone. "
        "A hollow dot is a reference, which the model sets to 0."
    )
    omitted = f"These are the first {len(shown)} of {len(paths):,} series." if len(shown) < len(paths) else ""
    return Plot("Estimates by level", caption, panels, omitted)


def _terms(request: PlotRequest) -> Sequence[str]:
    """By default those of i(), as in fixest's iplot. A term may be asked for by its factor's column."""
    design = request.design
    factors = {
        term: part.variable
        for term, columns in design.terms.items()
        if (part := _level_part(design.columns[columns[0]])) is not None
    }
    indicators = [term for term in factors if "::" in design.names[design.terms[term][0]]]
    if request.terms is None:
        if not indicators:
            choice = f", or choose among {quoted(factors)} with terms=" if factors else ""
            raise NothingToPlotError(
                f"This takes a fit of lmcheck.lm with a term such as i(year, treated, ref = 2004){choice}."
            )
        return indicators
    found = []
    for name in request.terms:
        named = [name] if name in factors else [term for term in indicators if name in factors[term].sources]
        if not named:
            near = nearest(name, factors) or list(factors)
            choice = f"Choose among {quoted(near)}." if near else "The model has none."
            raise InputError(f"`{name}` is not a term with a dummy for each level of a factor. {choice}")
        found += named
    return list(dict.fromkeys(found))


def _level_part(column: Column) -> Part | None:
    """The dummy along whose levels a column lies: of several, that of the first factor to have over two."""
    dummies = [part for part in column.parts if part.coding == "indicator" or part.reference is not None]
    return max(dummies, key=lambda part: len(part.variable.levels) > 2, default=None)


def _paths(request: PlotRequest, term: str) -> list[_Path]:
    paths: dict[str, _Path] = {}
    for j in request.design.terms[term]:
        column = request.design.columns[j]
        if (along := _level_part(column)) is not None:
            times = ", ".join(_part_name(request, part) for part in column.parts if part is not along)
            paths.setdefault(times, _Path(along.variable, {}, times)).columns[str(along.level)] = j
    return list(paths.values())


def _is_numbered(path: _Path) -> bool:
    return not np.isnan(np.array(read_numbers(list(path.columns)), float)).any()


def _variable_name(request: PlotRequest, variable: Variable) -> str:
    label = variable.label
    inner = label[len("factor(") : -1] if label.startswith("factor(") and "," not in label else label
    return request.label(label if label in request.labels else inner.strip("`"), 40)


def _part_name(request: PlotRequest, part: Part) -> str:
    name = _variable_name(request, part.variable)
    return name if part.level in (None, "TRUE") else f"{name} = {part.level}"


def _title(request: PlotRequest, path: _Path, width: float) -> str:
    response, factor = request.label(request.design.response_name, 30), _variable_name(request, path.factor)
    title = f"{response} on {path.times}, by {factor}" if path.times else f"{response} by {factor}"
    return request.label(title, 70 if width == FULL else 36)


def _draw(request: PlotRequest, path: _Path, level: str, width: float, axes: Axes) -> None:
    statistics, levels = request.statistics, path.factor.levels
    estimated = np.array([one in path.columns for one in levels])
    x, near = _places(path, estimated, axes, width)
    columns = [path.columns[one] for one in levels if one in path.columns]
    low, high = statistics.interval(1 - request.alpha)[columns].T
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.vlines(x[estimated], low, high, color=BLUE, linewidth=1.4)
    axes.plot(x[estimated], statistics.estimate[columns], "o", color=BLUE, markersize=4.5)
    for place in x[estimated][statistics.aliased[columns]]:
        along = axes.get_xaxis_transform()
        axes.text(place, 0.03, "aliased", transform=along, rotation=90, ha="center", **lettering(7, RED))
        axes.update_datalim([(place, 0)])
    is_reference = ~estimated & _occurring(request, path)
    references = x[is_reference & near]
    if len(references) == 1:
        axes.axvline(references[0], color=GREY, linewidth=0.8, linestyle="--")
    axes.plot(references, np.zeros(len(references)), "o", color=INK, markerfacecolor="white", markersize=5)
    left_out = np.compress(is_reference, levels)
    reference = f" (reference: {request.label(listing(left_out, 3), 30)})" if len(left_out) else ""
    label_axes(axes, _variable_name(request, path.factor) + reference, f"Estimate and {level} interval")


def _occurring(request: PlotRequest, path: _Path) -> Mask:
    """For each level, whether some row has it together with the levels that the path's other factors have."""
    factor, example = path.factor, request.design.columns[next(iter(path.columns.values()))]
    if factor.values is None:
        return np.ones(len(factor.levels), bool)
    rows = np.ones(len(factor.values), bool)
    for part in example.parts:
        other = part.variable
        if other is not factor and other.values is not None and part.level in other.levels:
            rows &= other.values == other.levels.index(part.level)
    return np.bincount(factor.values[rows], minlength=len(factor.levels)) > 0


def _places(path: _Path, estimated: Mask, axes: Axes, width: float) -> tuple[Floats, Mask]:
    """Each level's place, and whether it is in view. Never-treated rows often have a code such as -1000."""
    levels = path.factor.levels
    if not _is_numbered(path):
        name_levels(axes, levels)
        return np.arange(len(levels), dtype=float), np.ones(len(levels), bool)
    x = np.array(read_numbers(levels), float)
    low, high = x[estimated].min(), x[estimated].max()
    span = high - low or np.nanmin(np.abs(x[~estimated] - low), initial=np.inf)
    near = (x >= low - 2 * span) & (x <= high + 2 * span) & np.isfinite(x)
    most = _MOST_TICKS if width == FULL else _MOST_TICKS // 2
    if near.sum() <= most:
        axes.set_xticks(x[near], np.compress(near, levels), **lettering(7.5))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(most // 2, steps=[1, 2, 5, 10], integer=True))
    return x, near
