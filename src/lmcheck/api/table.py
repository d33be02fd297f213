"""``table``."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Never

from lmcheck.api.audit import audit
from lmcheck.api.fingerprints import fingerprints
from lmcheck.api.keywords import refuse_keywords
from lmcheck.core.arguments import as_list, as_names, check_level, is_finite_number, named_models
from lmcheck.core.text import listing
from lmcheck.errors import InputError, LmcheckError, UnsupportedModelError, warn
from lmcheck.explanations.variables import Names
from lmcheck.fitting.fit import warn_of_tests
from lmcheck.fitting.library_fits import as_fit
from lmcheck.reports.table import ModelTable
from lmcheck.reports.table_rows import (
    MEASURES,
    STATISTICS,
    USUAL_MEASURES,
    USUAL_STARS,
    TabledModel,
    TableOptions,
)
from lmcheck.reports.table_terms import check_labels
from lmcheck.sources.libraries import FittedTo, shared_out

_MOST_DIGITS = 10


def table(
    models: Any,
    labels: Mapping[Any, str] | None = None,
    keep: str | Iterable[str] | None = None,
    digits: int = 3,
    *,
    statistic: str | None = "std_error",
    level: float = 0.95,
    stars: bool | float | Sequence[float] = True,
    measures: str | Iterable[str] = USUAL_MEASURES,
    rtol: float | None = None,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
    **unknown: Never,
) -> ModelTable:
    """Set models side by side for a paper. Print the result, or ``save`` it as .tex, .docx, .html or .md.

    ``models`` is a list of fits of any library, or a dict that names the columns. Each is audited, with
    ``rtol`` as in ``audit``. The numbers shown are the exact ones, and a fit that disagrees gets a warning
    and a note under the table.

    ``labels`` gives words for variables, for coefficients, or for levels as ``("cyl", 6)``. ``keep`` chooses
    the terms or coefficients to show, in its order. ``digits`` counts decimals. Below each estimate goes
    its ``statistic``: "std_error", "t_value", "p_value", "conf_int" at ``level``, or None. ``stars`` is
    False, or up to three p-values in place of 0.05, 0.01 and 0.001. ``measures`` are the last rows, and may
    also be "adj_within_r_squared", "sigma", "log_likelihood", "aic" and "bic". Each column has its fit's
    own standard errors, and any other keyword is an error.
    """
    refuse_keywords("table", unknown)
    if not isinstance(labels, Mapping | None):
        raise InputError(
            f"labels is a {type(labels).__name__}, not a dict from names to words. Give several models as "
            "one list, as in table([small, large], {'wt': 'Weight'})."
        )
    if not (isinstance(digits, Integral) and 1 <= digits <= _MOST_DIGITS):
        raise InputError(f"digits is {digits!r}. Give a number of decimals from 1 to {_MOST_DIGITS}.")
    if not (statistic is None or (isinstance(statistic, str) and statistic in STATISTICS)):
        raise InputError(f"statistic is {statistic!r}. Use {', '.join(map(repr, STATISTICS))} or None.")
    names = Names({} if labels is None else labels)
    kept = None if keep is None else as_names(keep, "keep")
    options = TableOptions(
        names.labels,
        kept,
        int(digits),
        _thresholds(stars),
        statistic,
        check_level(level),
        _measures(measures),
    )
    named = named_models(models, "({})")
    if not named:
        raise InputError("There are no models. Give a list of them, as in table([small, large]).")
    data = shared_out(FittedTo(X=X, y=y, weights=weights), list(named.values()))
    columns = [
        _audited(name, model, own, rtol) for (name, model), own in zip(named.items(), data, strict=True)
    ]
    expressions = (each for column in columns for each in column.expressions)
    check_labels(names, [column.fit.design for column in columns], expressions)
    return ModelTable(columns, options, fingerprints([column.fit for column in columns]))


def _audited(name: str, model: Any, data: FittedTo, rtol: float | None) -> TabledModel:
    try:
        fit = as_fit(model, data)
    except LmcheckError as error:
        raise type(error)(f"Model {name} cannot stand in the table. {error}") from None
    audited = audit(fit, rtol)
    reasons = " ".join(finding.message for finding in audited.reasons())
    if any(check.statistic == "std_error" and check.status == "unchecked" for check in audited.checks):
        raise UnsupportedModelError(
            f"Model {name} cannot stand in the table, as its standard errors cannot be audited. {reasons}"
        )
    if not audited.ok:
        warn(f"Model {name}: {audited.verdict} {reasons} The table has the recomputed numbers.")
    warn_of_tests(fit)
    return TabledModel(name, fit, audited)


def _thresholds(stars: Any) -> tuple[float, ...]:
    if isinstance(stars, bool):
        return USUAL_STARS if stars else ()
    given = as_list(stars)
    are_usual = all(is_finite_number(p) and 1e-6 <= p <= 0.25 for p in given)
    if not (are_usual and len(set(given)) == len(given) <= 3):
        raise InputError(
            f"stars is {stars!r}. Give True, False, or up to three different p-values from 1e-6 to 0.25, "
            "such as (0.1, 0.05, 0.01)."
        )
    return tuple(sorted(map(float, given), reverse=True))


def _measures(measures: Any) -> list[str]:
    chosen = list(dict.fromkeys(as_names(measures, "measures")))
    if unknown := [name for name in chosen if name not in MEASURES]:
        raise InputError(f"A table has no measure {unknown[0]!r}. Choose from: {listing(MEASURES, None)}.")
    return chosen
