"""``verify``: check the regression output of any program against exact arithmetic."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lmcheck.claims.refit import Refit
from lmcheck.core.arguments import check_rtol
from lmcheck.errors import InputError
from lmcheck.reconciler import Audit, reconcile
from lmcheck.sources.anova_lm import Tested
from lmcheck.sources.libraries import FittedTo, given
from lmcheck.sources.reading import read_claims

if TYPE_CHECKING:
    from lmcheck.reconciler.recovery import Given


def verify(
    printout_or_table: Any,
    data: Any = None,
    formula: str | None = None,
    response: str | None = None,
    *,
    weights: Any = None,
    subset: Any = None,
    cov_type: str = "nonrobust",
    cov_kwds: Mapping[str, Any] | None = None,
    rtol: float | None = None,
    progress: bool | None = None,
    encoding: str | None = None,
    X: Any = None,
    y: Any = None,
) -> Audit:
    """Check every linear model in some text, a file given as a Path, or a DataFrame.

    That holds coefficients, or is a table of statsmodels' ``anova_lm``: give its model, or a list of them.

    With ``data`` each model is refitted. That may be a frame, a Dask DataFrame, a dict of named frames, or a
    fitted model, which then stands for the formula too. Without, the numbers are checked against one another.

    ``formula``, ``weights``, ``subset`` and ``cov_type`` take the place of what the output says, and are
    never run as Python. ``response`` is for a table that does not name its own. ``rtol`` is allowed on top
    of each number's rounding: by default what a fit in doubles needs, or 1e-6 for unrounded numbers.
    ``progress`` shows Dask's bar; by default on a terminal and in a notebook. ``encoding`` is a text file's.
    ``X``, ``y`` and ``weights`` are also the data of a model that does not keep them.
    """
    if rtol is not None:
        check_rtol(rtol)
    for name, text in (("formula", formula), ("response", response)):
        if not isinstance(text, str | None):
            raise InputError(f'{name} is a {type(text).__name__}. Give its text, such as "y ~ x" or "y".')
    fitted_to = FittedTo(X=X, y=y)
    if X is not None:
        fitted_to["weights"], weights = weights, None
    models: list[Tested] = []
    if data is not None:
        from lmcheck.fitting.library_fits import tested_models  # and with it pandas

        models = tested_models(data, fitted_to)
    if not models and given(fitted_to):
        raise InputError("X and y are for a model that does not keep its data. Give that model as data=.")
    contents = read_claims(printout_or_table, encoding=encoding, models=models)
    against: Refit | Given | None = None
    if data is not None and not models:
        from lmcheck.reconciler import recovery

        alone = len(contents.models) == 1
        against = recovery.Given(
            data, formula, response, weights, subset, cov_type, cov_kwds, progress, alone
        )
    elif any(value is not None for value in (formula, weights, subset)):
        raise InputError("formula, weights and subset are for refitting, which needs a frame as data=.")
    elif models and (cov_type != "nonrobust" or cov_kwds):
        raise InputError("A fitted model brings its own standard errors. Fit it with this cov_type instead.")
    elif len(models) > 1 and not contents.compares_models:
        raise InputError("Several models are for a table of anova_lm that compares them. Give one.")
    elif models:
        against = models[-1].refit
    parts = [reconcile(claimed, against, rtol) for claimed in contents.models]
    if (document := contents.document) is None:
        return Audit.of_parts(parts)
    parts = [replace(part, file=document.file, place=document.place(part.line or 1)) for part in parts]
    return replace(Audit.of_parts(parts), skipped=tuple(contents.skipped), documents=[document])
