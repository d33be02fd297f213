"""``verify``: check the regression output of any program against exact arithmetic."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lmcheck.claims.refit import Refit
from lmcheck.core.arguments import check_rtol
from lmcheck.core.progress import progress_bar
from lmcheck.datafiles.sources import local_path
from lmcheck.errors import InputError, PrintoutError
from lmcheck.reconciler import Audit, reconcile
from lmcheck.sources.anova_lm import Tested
from lmcheck.sources.libraries import FittedTo, given
from lmcheck.sources.reading import Claims, read_claims, read_study, study_in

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
    prose: bool = True,
    X: Any = None,
    y: Any = None,
) -> Audit:
    """Check every linear model in some text, a file or a study's folder given as a Path, or a DataFrame.

    A list of Paths is a study too. Its tables are traced to its logs, and those are refitted to the data
    files that they load. Statistics in sentences are checked as well, unless ``prose`` is false. A DataFrame
    holds coefficients, or is a table of statsmodels' ``anova_lm``: give its model, or a list of them.

    With ``data`` each model is refitted. That may be a frame, a Dask DataFrame, a dict of named frames, or a
    fitted model, which then stands for the formula too. Without, the numbers are checked against one another.

    ``formula``, ``weights``, ``subset`` and ``cov_type`` take the place of what the output says, and are
    never run as Python. ``response`` is for a table that does not name its own. ``rtol`` is allowed on top
    of each number's rounding: by default what a fit in doubles needs, or 1e-6 for unrounded numbers.
    ``progress`` shows a bar for a study or for Dask; by default on a terminal. ``encoding`` is a text file's.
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
    files = study_in(printout_or_table)
    if files is None:
        claims = read_claims(printout_or_table, encoding=encoding, models=models, prose=prose)
    else:
        root = None if isinstance(printout_or_table, list | tuple) else local_path(printout_or_table)
        with progress_bar(len(files.documents), "Reading", progress) as advance:
            claims = Claims(list(read_study(files, root, advance, encoding=encoding, prose=prose)))
        if not claims.documents:
            raise PrintoutError(
                f"{root or 'The list'} holds no document with regression output. Give the folder that has "
                "the paper and its logs."
            )
    found = files.data if files and data is None else ()
    count = len(claims.models)
    against: Refit | Given | None = None
    if found or (data is not None and not models):
        from lmcheck.reconciler import recovery

        sources = recovery.sources_in(list(found)) if found else data
        options = formula, response, weights, subset, cov_type, cov_kwds, progress
        against = recovery.Given(sources, *options, alone=files is None and count <= 1, found=bool(found))
    elif any(value is not None for value in (formula, weights, subset)):
        raise InputError("formula, weights and subset are for refitting, which needs a frame as data=.")
    elif models and (cov_type != "nonrobust" or cov_kwds):
        raise InputError("A fitted model brings its own standard errors. Fit it with this cov_type instead.")
    elif len(models) > 1 and not claims.compares_models:
        raise InputError("Several models are for a table of anova_lm that compares them. Give one.")
    elif models:
        against = models[-1].refit
    if claims.table:
        return reconcile(claims.table, against, rtol)
    from lmcheck.reconciler.tracing import Placed, reconcile_study

    study = []
    for document, contents in claims.documents:
        if found and against is not None and not isinstance(against, Refit):
            against = replace(against, near=Path(root or "", document.file or ""))
        study.append(Placed(document, contents, against))
    with progress_bar(count, "Checking", progress if files else False) as advance:
        return reconcile_study(study, rtol, advance)
