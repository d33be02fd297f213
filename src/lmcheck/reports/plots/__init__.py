"""Plots of a model. Each kind is a list of panels: ``plot`` joins them, and a report lays them out itself."""

from collections.abc import Callable

from lmcheck.reports.plots.coefficients import coefficient_panels, t_panels
from lmcheck.reports.plots.densities import f_panels
from lmcheck.reports.plots.diagnostics import diagnostic_panels
from lmcheck.reports.plots.events import event_panels
from lmcheck.reports.plots.fitted import added_variable_panels, curve_panels, means_panels
from lmcheck.reports.plots.panels import NothingToPlotError, Plot, PlotRequest
from lmcheck.reports.plots.predictors import predictor_panels

KINDS: dict[str, Callable[[PlotRequest], Plot]] = {
    "coefficients": coefficient_panels,
    "event": event_panels,
    "t": t_panels,
    "f": f_panels,
    "predictors": predictor_panels,
    "curve": curve_panels,
    "means": means_panels,
    "added": added_variable_panels,
    "diagnostics": diagnostic_panels,
}

__all__ = ["KINDS", "NothingToPlotError", "Plot", "PlotRequest"]
