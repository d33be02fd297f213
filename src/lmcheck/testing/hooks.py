"""Notice the fits of the libraries that lmcheck does not need. Each is watched once the tests import it."""

import copy
import functools
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType, ModuleType
from typing import Any

import pytest
from wrapt import register_post_import_hook

from lmcheck.sources.libraries import FittedTo

__tracebackhide__ = True

# A new fit, the frame that asked for it, and its data if it does not keep them.
FitNotice = Callable[[Any, FrameType, FittedTo], None]

# Modules that only pass on their caller's request for a fit.
_GO_BETWEENS = (
    *("sklearn.base", "sklearn.pipeline", "sklearn.model_selection", "sklearn.utils", "joblib"),
    *("sklearn.multioutput", "sklearn.compose._target"),
    *("scipy.stats._axis_nan_policy", "scipy.stats._mstats_basic", "scipy._lib", "numpy.lib"),
    *("pyfixest.estimation.api", "pyfixest.estimation.FixestMulti_"),
)


def watch_libraries(notice: FitNotice, patch: pytest.MonkeyPatch) -> None:
    """Call ``notice`` after each of their least-squares fits, until the patch is undone."""
    state: dict[str, bool] = {}
    patch.setitem(state, "watching", True)

    def imported(module: ModuleType) -> None:
        if state:  # a hook cannot be taken back
            with suppress(AttributeError):  # in a version that lmcheck does not know, and must not break
                _WATCHERS[module.__name__](module, notice, patch)

    for name in _WATCHERS:
        register_post_import_hook(imported, name)


def fits_in(model: Any) -> list[Any]:
    """The objects that were noticed as this model was fitted."""
    library = type(model).__module__.partition(".")[0]
    if library == "sklearn" and hasattr(model, "steps"):
        return fits_in(model[-1])
    if library == "pyfixest" and hasattr(model, "to_list"):
        return list(model.to_list())
    return [getattr(model, "_results", model)]


def _asking(frame: FrameType) -> FrameType:
    while frame.f_back is not None and str(frame.f_globals.get("__name__")).startswith(_GO_BETWEENS):
        frame = frame.f_back
    return frame


def _after(
    patch: pytest.MonkeyPatch, kind: type, method: str, then: Callable[[Any, FrameType], None]
) -> None:
    """``then`` is given the object, and the frame that called its method."""
    original = getattr(kind, method)

    @functools.wraps(original)
    def watched(self: Any, *arguments: Any, **keywords: Any) -> Any:
        result = original(self, *arguments, **keywords)
        if type(self) is kind:
            then(self, sys._getframe(1))
        return result

    patch.setattr(kind, method, watched)


def _sklearn(module: Any, notice: FitNotice, patch: pytest.MonkeyPatch) -> None:
    fit = module.LinearRegression.fit

    def data(X: Any, y: Any, sample_weight: Any = None) -> FittedTo:
        return FittedTo(X=X, y=y, weights=sample_weight)

    @functools.wraps(fit)
    def watched(self: Any, *arguments: Any, **keywords: Any) -> Any:
        given = arguments, keywords
        before, keywords_before = given if getattr(self, "copy_X", True) else copy.deepcopy(given)
        result = fit(self, *arguments, **keywords)
        notice(self, _asking(sys._getframe(1)), data(*before, **keywords_before))
        return result

    patch.setattr(module.LinearRegression, "fit", watched)


def _scipy(module: Any, notice: FitNotice, patch: pytest.MonkeyPatch) -> None:
    """Its result is watched, since the function may have been imported already."""

    def made(result: Any, frame: FrameType) -> None:
        if frame.f_code.co_name == "linregress" and frame.f_globals is vars(module) and frame.f_back:
            notice(result, _asking(frame.f_back), FittedTo(X=frame.f_locals["x"], y=frame.f_locals["y"]))

    _after(patch, module.LinregressResult, "__init__", made)


def _pyfixest(module: Any, notice: FitNotice, patch: pytest.MonkeyPatch) -> None:
    clear = module.Feols._clear_attributes

    @functools.wraps(clear)
    def clearing(self: Any) -> None:
        """The last step of a fit, and the one in which a lean fit loses its data."""
        if type(self) is module.Feols:
            notice(self, _asking(sys._getframe(1)), {})
        clear(self)

    def with_other_errors(fit: Any, frame: FrameType) -> None:
        if not str(frame.f_globals.get("__name__")).startswith("pyfixest."):
            notice(fit, frame, {})

    patch.setattr(module.Feols, "_clear_attributes", clearing)
    _after(patch, module.Feols, "vcov", with_other_errors)


def _linearmodels(*names: str) -> Callable[[Any, FitNotice, pytest.MonkeyPatch], None]:
    def watch(module: Any, notice: FitNotice, patch: pytest.MonkeyPatch) -> None:
        def made(results: Any, frame: FrameType) -> None:
            if frame.f_code.co_name == "fit" and frame.f_back is not None:
                notice(results, frame.f_back, {})

        for name in names:
            _after(patch, getattr(module, name), "__init__", made)

    return watch


_WATCHERS = {
    "sklearn.linear_model._base": _sklearn,
    "scipy.stats._stats_py": _scipy,
    "pyfixest.estimation.models.feols_": _pyfixest,
    "linearmodels.panel.results": _linearmodels("PanelResults", "PanelEffectsResults"),
    "linearmodels.iv.results": _linearmodels("OLSResults", "AbsorbingLSResults"),
}
