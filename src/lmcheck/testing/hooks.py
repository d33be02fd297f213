"""Wrappers that tell the plugin of each least-squares fit and ANOVA table, and of who asked for it."""

import copy
import functools
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from types import ModuleType
from typing import Any, Protocol

import numpy as np
import pytest
from statsmodels.regression.linear_model import RegressionResults, RegressionResultsWrapper
from statsmodels.stats import anova
from wrapt import register_post_import_hook

from lmcheck.core.callers import Caller, callers
from lmcheck.sources.libraries import FittedTo

__tracebackhide__ = True

_LIBRARIES = {name: name for name in ("statsmodels", "pyfixest", "linearmodels", "lmcheck")}
_LIBRARIES |= {"sklearn": "scikit-learn", "scipy": "SciPy"}
# Modules that only pass on their caller's request for a fit.
_GO_BETWEENS = (
    *("sklearn.base", "sklearn.pipeline", "sklearn.model_selection", "sklearn.utils", "joblib"),
    *("sklearn.multioutput", "sklearn.compose._target"),
    *("scipy.stats._mstats_basic", "numpy.lib"),
    *("pyfixest.estimation.api", "pyfixest.estimation.FixestMulti_"),
)


class Watcher(Protocol):
    def notice(self, results: Any, caller: Caller, origin: Any) -> None:
        """New results of statsmodels, and those that they are derived from, if any."""

    def notice_other(self, model: Any, caller: Caller, data: FittedTo) -> None:
        """A fit of another library, and its data if it does not keep them."""

    def notice_table(
        self, table: Any, caller: Caller, models: Sequence[Any], keywords: Mapping[str, Any]
    ) -> None:
        """A table of anova_lm, and the arguments that made it."""

    def miss(self, library: str) -> None:
        """A library, with its version, whose fits cannot be noticed."""


def install(watcher: Watcher, patch: pytest.MonkeyPatch) -> None:
    """Until the patch is undone. An optional library is wrapped only once the tests import it."""
    _wrap_statsmodels(watcher, patch)
    _wrap_anova_lm(watcher, patch)
    state = {"watching": False}
    patch.setitem(state, "watching", True)

    def imported(module: ModuleType) -> None:
        if not state["watching"]:  # an import hook cannot be taken back
            return
        try:
            _WRAPPERS[module.__name__](module, watcher, patch)
        except (AttributeError, ImportError):  # in a version that lmcheck does not know, and must not break
            package = module.__name__.partition(".")[0]
            watcher.miss(f"{_LIBRARIES[package]} {getattr(sys.modules[package], '__version__', '')}".strip())

    for name in _WRAPPERS:
        register_post_import_hook(imported, name)


def library_of(caller: Caller) -> str | None:
    """The name of the library, or of lmcheck, if it is they that fit here, as one step of something else."""
    package, *modules = caller.module.split(".")
    return None if "tests" in modules else _LIBRARIES.get(package)


def fits_in(model: Any) -> list[Any]:
    """The objects that were noticed as this model was fitted."""
    library = type(model).__module__.partition(".")[0]
    if library == "sklearn" and hasattr(model, "steps"):
        return fits_in(model[-1])
    if library == "pyfixest" and hasattr(model, "to_list"):
        return list(model.to_list())
    return [getattr(model, "_results", model)]


def _asking(stack: Iterator[Caller]) -> Caller:
    """The first that is no go-between, or else the last, as in a worker thread."""
    for caller in stack:
        if not caller.module.startswith(_GO_BETWEENS):
            break
    return caller


def _replace_everywhere(function: Any, wrapper: Any, patch: pytest.MonkeyPatch) -> None:
    """Also under the names by which modules have imported it already."""
    for module in list(sys.modules.values()):
        names = object.__getattribute__(module, "__dict__") if issubclass(type(module), ModuleType) else {}
        for name in [name for name, value in names.items() if value is function]:
            patch.setitem(names, name, wrapper)


def _wrap_statsmodels(watcher: Watcher, patch: pytest.MonkeyPatch) -> None:
    wrap, derive = RegressionResultsWrapper.__init__, RegressionResults.get_robustcov_results

    # Wrapping the results is the last thing that fit() does. A wrapper around fit() itself would become
    # the place that its warnings point to, and so change which filters match them.
    @functools.wraps(wrap)
    def initialise(self: Any, results: Any) -> None:
        wrap(self, results)
        stack = callers()
        if next(stack).function == "RegressionModel.fit":
            watcher.notice(results, next(stack), None)

    @functools.wraps(derive)
    def get_robustcov_results(self: Any, *arguments: Any, **keywords: Any) -> Any:
        results, caller = derive(self, *arguments, **keywords), next(callers())
        if not library_of(caller):  # as when fit() calls this, and is noticed itself
            watcher.notice(results, caller, self)
        return results

    patch.setattr(RegressionResultsWrapper, "__init__", initialise)
    patch.setattr(RegressionResults, "get_robustcov_results", get_robustcov_results)


def _wrap_anova_lm(watcher: Watcher, patch: pytest.MonkeyPatch) -> None:
    original = anova.anova_lm

    @functools.wraps(original)
    def anova_lm(*models: Any, **keywords: Any) -> Any:
        table = original(*models, **keywords)
        watcher.notice_table(table, next(callers()), models, keywords)
        return table

    _replace_everywhere(original, anova_lm, patch)


def _wrap_scipy(module: Any, watcher: Watcher, patch: pytest.MonkeyPatch) -> None:
    original = module.linregress

    @functools.wraps(original)
    def linregress(x: Any, *arguments: Any, **keywords: Any) -> Any:
        result = original(x, *arguments, **keywords)
        if (y := arguments[0] if arguments else keywords.get("y")) is None:  # older versions take both in x
            x, y = x if len(x) == 2 else np.transpose(x)
        watcher.notice_other(result, _asking(callers()), FittedTo(X=x, y=y))
        return result

    _replace_everywhere(original, linregress, patch)


def _wrap_sklearn(module: Any, watcher: Watcher, patch: pytest.MonkeyPatch) -> None:
    original = module.LinearRegression.fit

    def fitted_to(X: Any, y: Any, sample_weight: Any = None) -> FittedTo:
        return FittedTo(X=X, y=y, weights=sample_weight)

    @functools.wraps(original)
    def fit(self: Any, *arguments: Any, **keywords: Any) -> Any:
        given = arguments, keywords
        before, keywords_before = given if getattr(self, "copy_X", True) else copy.deepcopy(given)
        result = original(self, *arguments, **keywords)
        watcher.notice_other(self, _asking(callers()), fitted_to(*before, **keywords_before))
        return result

    patch.setattr(module.LinearRegression, "fit", fit)


def _wrap_pyfixest(module: Any, watcher: Watcher, patch: pytest.MonkeyPatch) -> None:
    feols = import_module("pyfixest.estimation.models.feols_").Feols
    clear, with_other_errors = feols._clear_attributes, feols.vcov

    @functools.wraps(clear)
    def clear_attributes(self: Any) -> None:
        """The last step of a fit, and the one in which a lean fit loses its data."""
        if type(self) is feols:
            watcher.notice_other(self, _asking(callers()), {})
        clear(self)

    @functools.wraps(with_other_errors)
    def vcov(self: Any, *arguments: Any, **keywords: Any) -> Any:
        result, caller = with_other_errors(self, *arguments, **keywords), next(callers())
        if type(self) is feols and not caller.module.startswith("pyfixest."):
            watcher.notice_other(self, caller, {})
        return result

    patch.setattr(feols, "_clear_attributes", clear_attributes)
    patch.setattr(feols, "vcov", vcov)


def _wrap_linearmodels(module: Any, watcher: Watcher, patch: pytest.MonkeyPatch) -> None:
    """As for statsmodels, the results are wrapped and not fit(), whose warnings would move."""

    def wrap(kind: Any) -> None:
        original = kind.__init__

        @functools.wraps(original)
        def initialise(self: Any, *arguments: Any, **keywords: Any) -> None:
            original(self, *arguments, **keywords)
            stack = callers()
            if type(self) is kind and next(stack).function.endswith(".fit"):
                watcher.notice_other(self, next(stack), {})

        patch.setattr(kind, "__init__", initialise)

    panel, iv = import_module("linearmodels.panel.results"), import_module("linearmodels.iv.results")
    for kind in (panel.PanelResults, panel.PanelEffectsResults, iv.OLSResults, iv.AbsorbingLSResults):
        wrap(kind)


# By the public module that every version of the library has.
_WRAPPERS: dict[str, Callable[[Any, Watcher, pytest.MonkeyPatch], None]] = {
    "sklearn.linear_model": _wrap_sklearn,
    "scipy.stats": _wrap_scipy,
    "pyfixest.estimation": _wrap_pyfixest,
    "linearmodels": _wrap_linearmodels,
}
