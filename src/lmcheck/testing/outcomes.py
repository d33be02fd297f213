"""Notice each least-squares fit as statsmodels makes it, and audit it without leaving a trace."""

import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from types import FrameType, FunctionType
from typing import Any

import pytest
from statsmodels.regression.linear_model import RegressionModel, RegressionResults, RegressionResultsWrapper
from statsmodels.stats import anova

from lmcheck.api.audit import audit
from lmcheck.core.warning_filters import quietly
from lmcheck.errors import LmcheckError, UnsupportedModelError
from lmcheck.fitting.library_fits import tested_models
from lmcheck.reconciler import Audit, reconcile
from lmcheck.sources.anova_lm import read_anova_lm
from lmcheck.sources.libraries import FittedTo
from lmcheck.sources.libraries.statsmodels.results import Reading
from lmcheck.testing.judgement import Judgement

__tracebackhide__ = True

# New results, the frame that asked for them, and the results that they are derived from, if any.
Notice = Callable[[Any, FrameType, Any], None]
# A table of anova_lm, the frame that asked for it, and the call's models and keywords.
TableNotice = Callable[[Any, FrameType, Sequence[Any], Mapping[str, Any]], None]

_LIBRARIES = {name: name for name in ("statsmodels", "pyfixest", "linearmodels", "lmcheck")}
_LIBRARIES |= {"sklearn": "scikit-learn", "scipy": "SciPy"}


def watch(notice: Notice, patch: pytest.MonkeyPatch) -> None:
    """Call ``notice`` after every ``fit`` and ``get_robustcov_results``, until the patch is undone."""
    fitting = RegressionModel.fit.__code__
    wrap, derive = RegressionResultsWrapper.__init__, RegressionResults.get_robustcov_results

    # Wrapping the results is the last thing that fit() does. A wrapper around fit() itself would become
    # the place that its warnings point to, and so change which filters match them.
    @functools.wraps(wrap)
    def wrapping(self: Any, results: Any) -> None:
        wrap(self, results)
        frame = sys._getframe(1)
        if frame.f_code is fitting and frame.f_back is not None:
            notice(results, frame.f_back, None)

    @functools.wraps(derive)
    def deriving(self: Any, *arguments: Any, **keywords: Any) -> Any:
        results, frame = derive(self, *arguments, **keywords), sys._getframe(1)
        if not library_of(frame):  # as when fit() calls this, and is noticed itself
            notice(results, frame, self)
        return results

    patch.setattr(RegressionResultsWrapper, "__init__", wrapping)
    patch.setattr(RegressionResults, "get_robustcov_results", deriving)


def watch_tables(notice: TableNotice, patch: pytest.MonkeyPatch) -> None:
    """Call ``notice`` after every ``anova_lm``. Its code is swapped, to catch earlier imports too."""
    function = anova.anova_lm
    original = FunctionType(function.__code__, function.__globals__)

    def watched(models: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        table = original(*models, **keywords)
        notice(table, sys._getframe(2), models, keywords)
        return table

    def anova_lm(*args: Any, _watched: Any, **kwargs: Any) -> Any:
        return _watched(args, kwargs)

    patch.setattr(function, "__kwdefaults__", {"_watched": watched})
    patch.setattr(function, "__code__", anova_lm.__code__)


def library_of(frame: FrameType) -> str | None:
    """The name of the library, or of lmcheck, if it is they that fit here, as one step of something else."""
    package, *modules = str(frame.f_globals.get("__name__")).split(".")
    return None if "tests" in modules else _LIBRARIES.get(package)


def examine(results: Any, origin: Any, rtol: float | None) -> Judgement | str:
    """The judgement of a fit that has just been made, or the reason why there can be none."""

    def audited() -> Audit:
        if origin is not None:
            Reading(_detached(origin))  # only it is marked as regularised or constrained
        return audit(_detached(results), rtol)

    return _judged(audited)


def examine_other(model: Any, data: FittedTo, rtol: float | None) -> Judgement | str:
    """Of a library other than statsmodels, whose source leaves it as it was."""
    return _judged(lambda: audit(model, rtol, **data))


def examine_table(
    table: Any, models: Sequence[Any], keywords: Mapping[str, Any], rtol: float | None
) -> Judgement | str:
    def audited() -> Audit:
        if not (tested := tested_models([_detached(getattr(one, "_results", one)) for one in models], {})):
            raise UnsupportedModelError("The table is not of least-squares fits.")
        return reconcile(read_anova_lm(table, tested, keywords), tested[-1].refit, rtol)

    return _judged(audited)


def _judged(audited: Callable[[], Audit]) -> Judgement | str:
    with quietly():
        try:
            return Judgement(audited())
        except LmcheckError as error:
            return str(error)
        except Exception as error:  # the code under test must not see it; the summary shows it
            return f"The audit itself failed, with {error!r}."


def _detached(results: Any) -> Any:
    """A shallow copy, down to the objects that cache names and labels as they are read."""
    twin = _twin(results)
    twin.model = _twin(results.model)
    twin.model.data = _twin(results.model.data)
    return twin


def _twin(original: Any) -> Any:
    """``copy.copy`` would run the formula again."""
    twin = object.__new__(type(original))
    vars(twin).update(vars(original), _cache=dict(vars(original).get("_cache", {})))
    return twin
