"""The outcome of a fit or a table that a test has just made, from an audit that leaves no trace."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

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
