"""The response against each predictor."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from lmcheck.core.design import Design, Variable
from lmcheck.errors import InputError
from lmcheck.reports.plots.clouds import MOST_DOTS, draw_cloud, scattered
from lmcheck.reports.plots.panels import (
    NothingToPlotError,
    Plot,
    PlotPanel,
    PlotRequest,
    label_axes,
    name_levels,
)

MOST_PREDICTORS, MOST_IN_REPORT = 36, 8
_TITLE_ROOM = 30  # characters


def predictor_panels(request: PlotRequest) -> Plot:
    variables = _variables(request.design)
    chosen = list(variables if request.terms is None else dict.fromkeys(request.terms))
    if unknown := [name for name in chosen if name not in variables]:
        known = ", ".join(list(variables)[:20]) or "none"
        raise InputError(f"The model has no predictor `{unknown[0]}`. It has: {known}.")
    if not chosen:
        raise NothingToPlotError("The model has no predictor to plot the response against.")
    shown = chosen[: MOST_IN_REPORT if request.brief else MOST_PREDICTORS]
    panels = [
        PlotPanel(
            _title(request, name),
            partial(_draw, request, variables[name]),
            fitted_margins=bool(variables[name].levels),
        )
        for name in shown
    ]
    caption = "The data as they are, not adjusted for the other predictors."
    if len(request.design.response) > MOST_DOTS:
        caption += " Darker cells hold more rows, and a cell with even one row is shown."
    omitted = f"These are the first {len(shown)} of {len(chosen):,} predictors."
    return Plot("The data", caption, panels, omitted if len(shown) < len(chosen) else "")


def _title(request: PlotRequest, name: str) -> str:
    predictor = request.label(name, _TITLE_ROOM)
    title = f"{request.label(request.design.response_name, _TITLE_ROOM)} against {predictor}"
    return title if len(title) <= _TITLE_ROOM else predictor


def _variables(design: Design) -> dict[str, Variable]:
    """Each variable once. Where a fit has not kept a variable's values, its columns stand in for it."""
    variables: dict[str, Variable] = {}
    for position, column in enumerate(design.columns):
        for variable in (part.variable for part in column.parts):
            if variable.values is None:
                variables[column.name] = Variable(column.name, values=design.matrix[:, position])
            elif variable.values.ndim == 1:
                variables[variable.label] = variable
            else:  # a basis, such as poly()'s
                for number, values in enumerate(variable.values.T, start=1):
                    label = f"{variable.label}{number}"
                    variables[label] = Variable(label, values=values)
    return variables


def _draw(request: PlotRequest, variable: Variable, axes: Axes) -> None:
    design, levels = request.design, variable.levels
    x, y = np.asarray(variable.values, float), design.response
    if levels:
        x = x + 0.5 * scattered(len(x)) - 0.25
    if design.weights is not None:
        x, y = x[design.weights > 0], y[design.weights > 0]
    draw_cloud(axes, x, y)
    if levels:
        name_levels(axes, levels)
    label_axes(axes, request.label(variable.label, 36), request.label(design.response_name, 26))
