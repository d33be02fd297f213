"""What the model says: marginal means, fitted curves through the data, and each column's own slope."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from lmcheck.core.design import Variable
from lmcheck.core.text import quoted
from lmcheck.errors import InputError
from lmcheck.explanations.margins import Margins
from lmcheck.explanations.variables import two_values
from lmcheck.manual.added_variables import added_variable
from lmcheck.manual.means import Means
from lmcheck.reports.plots.clouds import MOST_DOTS, draw_cloud
from lmcheck.reports.plots.coefficients import chosen_columns
from lmcheck.reports.plots.panels import (
    GREY,
    RED,
    NothingToPlotError,
    Plot,
    PlotPanel,
    PlotRequest,
    label_axes,
    lettering,
    name_levels,
)
from lmcheck.writing.numerals import tabulated
from lmcheck.writing.prose import shortened

_MOST_PANELS, _MOST_IN_REPORT = 16, 4
_COLOURS = ("#1f5c99", "#d97706", "#1b7f5c", "#a8327d", "#5b6673", "#56a9d8")  # told apart in any vision
_MARKERS = "osD^vP"
_MOST_LEVELS = 200
_POINTS = 60  # along a curve


def _room(request: PlotRequest) -> int:
    return _MOST_IN_REPORT if request.brief else _MOST_PANELS


def _omitted(shown: int, count: int, noun: str) -> str:
    return f"These are the first {shown} of {count:,} {noun}." if shown < count else ""


def _chosen(request: PlotRequest, known: dict[str, Variable], kind: str) -> list[Variable]:
    """By a variable's label, or by the column that it is made from."""
    if request.terms is None:
        return list(known.values())
    names = {source: v for v in known.values() for source in v.sources} | known
    if unknown := [name for name in request.terms if name not in names]:
        raise InputError(f"The model has no {kind} `{unknown[0]}`. It has: {quoted(known) or 'none'}.")
    return [names[name] for name in dict.fromkeys(request.terms)]


def _margins(request: PlotRequest) -> Margins:
    if request.design.absorbed:
        raise NothingToPlotError('A fit with absorbed effects has no marginal means. Use the kind "added".')
    return Margins(request.design, request.statistics)


def _partner(margins: Margins, source: str) -> list[Variable]:
    """The first factor with few levels that interacts with this column, if there is one."""
    for columns in margins.design.terms.values():
        variables = [part.variable for part in margins.design.columns[columns[0]].parts]
        if any(source in variable.sources for variable in variables):
            for variable in variables:
                if source not in variable.sources and (
                    0 < len(variable.levels) <= len(_COLOURS) or two_values(variable)
                ):
                    return [variable]
    return []


def _legend(request: PlotRequest, means: Means, axes: Axes) -> None:
    if means.by:
        legend = axes.legend(
            axes.get_legend_handles_labels()[0],
            [shortened(str(label).removesuffix(".0"), 12) for label in means.by[0].labels],
            title=request.label(means.by[0].name, 16),
            fontsize=6.5,
            title_fontsize=6.5,
            framealpha=0.7,
            edgecolor="none",
        )
        for text in (legend.get_title(), *legend.get_texts()):
            text.set(parse_math=False, usetex=False)


def means_panels(request: PlotRequest) -> Plot:
    margins = _margins(request)
    factors = _chosen(
        request, {v.label: v for v in margins.factors if len(v.levels) <= _MOST_LEVELS}, "factor"
    )
    wanted: list[tuple[Variable, list[Variable]]] = [(factor, []) for factor in factors]
    for pair in margins.crossed:
        lines, across = sorted(pair, key=lambda factor: len(factor.levels))
        if len(lines.levels) <= len(_COLOURS) and any(across is factor for factor in factors):
            wanted.append((across, [lines]))
    found = (margins.means([factor], by) for factor, by in wanted[: _room(request)])
    shown = [means for means in found if means is not None and np.isfinite(means.hypothesis.estimate).any()]
    estimates = [means.estimates(1 - request.alpha) for means in shown]
    ends = [end for rows in estimates for end in (*rows.estimate, *rows.conf_low, *rows.conf_high)]
    panels = []
    for means in shown:
        names = (request.label(axis.name, 14 if means.by else 26) for axis in (*means.factors, *means.by))
        draw = partial(_draw_means, request, means, (np.nanmin(ends), np.nanmax(ends)))
        panels.append(PlotPanel(f"By {' and '.join(names)}", draw, fitted_margins=True))
    if not panels:
        raise NothingToPlotError(
            "There are no means to plot. They take a factor that is a column of the data."
        )
    caption = (
        f"Marginal means with {100 * (1 - request.alpha):g}% confidence intervals: other factors' levels "
        "count equally, and numeric predictors are at their means. Intervals that overlap do not show "
        "that two means are equal."
    )
    return Plot("Marginal means", caption, panels, _omitted(_room(request), len(wanted), "panels"))


def _draw_means(request: PlotRequest, means: Means, span: tuple[float, float], axes: Axes) -> None:
    """All panels cover one ``span``, so that a small difference looks small."""
    axes.update_datalim([(0, end) for end in span], updatex=False)
    estimates, groups, (factor,) = means.estimates(1 - request.alpha), means.groups(), means.factors
    for place, rows in enumerate(groups):
        x = np.array([factor.labels.index(means.labels[factor.name][row]) for row in rows], float)
        x += 0.09 * (place - (len(groups) - 1) / 2)
        colour, line = _COLOURS[place], "-" if means.by else ""
        axes.vlines(x, estimates.conf_low[rows], estimates.conf_high[rows], color=colour, linewidth=1.2)
        style = _MARKERS[place] + line
        axes.plot(
            x, estimates.estimate[rows], style, color=colour, markersize=4, linewidth=0.8, label="group"
        )
    name_levels(axes, factor.labels)
    for row in () if means.by else np.flatnonzero(np.isnan(estimates.estimate)):
        upright = {"rotation": 90, "ha": "center", "va": "center", **lettering(7, GREY)}
        axes.text(x[row], 0.5, "not estimable", transform=axes.get_xaxis_transform(), **upright)
    _legend(request, means, axes)
    label_axes(
        axes, request.label(factor.name, 36), f"Mean {request.label(request.design.response_name, 21)}"
    )


def curve_panels(request: PlotRequest) -> Plot:
    margins = _margins(request)
    read = {
        source
        for variable in request.design.variables.values()
        if not variable.levels
        for source in variable.sources
    }
    numeric = {
        name: Variable(name, (name,), values=np.asarray(values, float))
        for name, values in margins.columns.items()
        if name in read and isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "fiu"
    }
    chosen, panels = _chosen(request, numeric, "numeric predictor"), []
    for variable in chosen[: _room(request)]:
        assert variable.values is not None
        grid = (
            two_values(variable)
            or np.linspace(variable.values.min(), variable.values.max(), _POINTS).tolist()
        )
        means = margins.means([variable], _partner(margins, variable.label), {variable.label: grid})
        if means is not None and np.isfinite(means.hypothesis.estimate).any():
            title = f"The fit along {request.label(variable.label, 18)}"
            panels.append(PlotPanel(title, partial(_draw_curve, request, margins, means)))
    if not panels:
        raise NothingToPlotError(
            "There is no curve to plot. It takes a numeric predictor that is in the data."
        )
    caption = (
        f"The data as they are, and the model's mean with its {100 * (1 - request.alpha):g}% confidence band."
    )
    if len(margins.columns) > 1:
        caption += (
            " For the curve, other numeric predictors are at their means and other factors' levels count "
            "equally, so it need not follow the dots."
        )
    return Plot("The fitted curve", caption, panels, _omitted(_room(request), len(chosen), "predictors"))


def _draw_curve(request: PlotRequest, margins: Margins, means: Means, axes: Axes) -> None:
    design, (along,), estimates = request.design, means.factors, means.estimates(1 - request.alpha)
    x, y = np.asarray(margins.columns[along.name], float), design.response
    used = np.ones(len(x), bool) if design.weights is None else design.weights > 0
    coloured = bool(means.by) and len(x) <= MOST_DOTS
    if not coloured:
        draw_cloud(axes, x[used], y[used])
    for place, rows in enumerate(means.groups()):
        colour, grid = _COLOURS[place] if means.by else RED, np.array(along.labels)
        if coloured:
            by = means.by[0]
            own = used & (
                margins.columns[by.name] == by.labels[place] if by.codes is None else by.codes == place
            )
            axes.plot(
                x[own], y[own], _MARKERS[place], color=colour, markersize=3.2, markeredgewidth=0, alpha=0.7
            )
        low, high = estimates.conf_low[rows], estimates.conf_high[rows]
        axes.fill_between(grid, low, high, color=colour, alpha=0.14, linewidth=0)
        axes.plot(grid, estimates.estimate[rows], color=colour, linewidth=1.2, label="group")
    if coloured:  # a group's line may run far from the data where it has no rows
        reach = 0.15 * np.ptp(y[used]) or 1.0
        axes.set_ylim(y[used].min() - reach, y[used].max() + reach)
    _legend(request, means, axes)
    label_axes(axes, request.label(along.name, 36), request.label(design.response_name, 26))


def added_variable_panels(request: PlotRequest) -> Plot:
    design, s = request.design, request.statistics
    columns = [j for j in chosen_columns(request) if 0 < s.unscaled_variance[j] < np.inf]
    columns = [j for j in columns if design.columns[j].parts or request.terms is not None]
    if not columns or (request.brief and s.df_model < 2):
        raise NothingToPlotError("There is no added-variable plot. It takes a predictor with an estimate.")
    panels = [
        PlotPanel(
            f"{request.label(design.names[j], 16)}: slope {tabulated(s.estimate[j], 3)}",
            partial(_draw_added, request, j),
        )
        for j in columns[: _room(request)]
    ]
    caption = (
        "What is left of the response against what is left of one column, once the other columns "
        f"{'and the fixed effects ' if design.absorbed else ''}are fitted to both. The line's slope is the "
        "coefficient, and a dot far out sideways weighs most in it."
    )
    return Plot("Added variables", caption, panels, _omitted(len(panels), len(columns), "coefficients"))


def _draw_added(request: PlotRequest, column: int, axes: Axes) -> None:
    design, s = request.design, request.statistics
    x, y = added_variable(s, column)
    used = slice(None) if design.weights is None else design.weights > 0
    draw_cloud(axes, x[used], y[used])
    ends = np.array(axes.get_xlim())
    axes.plot(ends, s.estimate[column] * ends, color=RED, linewidth=1.1)
    names = (request.label(design.names[column], 26), request.label(design.response_name, 16))
    label_axes(axes, *(f"{name} | others" for name in names))
