"""``update`` and ``step``: one model from another."""

import inspect
import sys
from collections.abc import Sequence
from typing import Any

from lmcheck.api.audit import shown_fit
from lmcheck.api.keywords import ERROR_KEYWORDS, refuse_keywords
from lmcheck.api.lm import lm
from lmcheck.core.text import listing, quoted
from lmcheck.design.scope import scope_of
from lmcheck.errors import InputError
from lmcheck.fitting.fit import Fit
from lmcheck.fitting.library_fits import as_fit
from lmcheck.fitting.stepwise import selected
from lmcheck.fitting.update import updated
from lmcheck.manual.selection import Rules
from lmcheck.manual.term_tests import term_variables
from lmcheck.sources.libraries import FittedTo, lacks_data

_DIRECTIONS = ("backward", "forward", "both")


def update(model: Any, formula: str = ". ~ .", **arguments: Any) -> Fit:
    """Fit a changed formula, as R's ``update`` does. `.` stands for the old side, as in ``". ~ . - x"``.

    For a Fit from ``lm``, keywords such as ``data``, ``subset`` and ``cov_type`` replace the old ones. A
    statsmodels formula is refitted by statsmodels, on the same rows.
    """
    data: FittedTo = {}
    if lacks_data(model):
        X, y, weights = (arguments.pop(keyword, None) for keyword in ("X", "y", "weights"))
        data = FittedTo(X=X, y=y, weights=weights)
    refuse_keywords("update", {name: value for name, value in arguments.items() if name in ERROR_KEYWORDS})
    known = list(inspect.signature(lm).parameters)[1:-1]
    if unknown := [name for name in arguments if name not in known]:
        raise InputError(f"update has no argument `{unknown[0]}`. It takes {listing(known, None)}.")
    if not (isinstance(formula, str) and "~" in formula):
        raise InputError(f'formula is {formula!r:.80}. Give one with a `~`, such as ". ~ . - x".')
    return updated(as_fit(model, data), formula, scope_of(sys._getframe(1)), arguments)


def step(
    model: Any,
    scope: str | None = None,
    *,
    direction: str | None = None,
    criterion: str = "AIC",
    keep: str | Sequence[str] = (),
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> Fit:
    """Drop or add one term at a time while ``"AIC"`` or ``"BIC"`` falls, as R's ``step`` does.

    ``scope`` has the terms that may be added, as in ``"~ .^2 + z"``, and ``keep`` those that may not be
    dropped. ``direction`` is ``"backward"``, ``"forward"`` or, by default with a scope, ``"both"``. Every
    model is fitted to the same rows. The result's ``steps`` show the way; p-values after selection are too
    small.
    """
    direction = direction or ("backward" if scope is None else "both")
    if direction not in _DIRECTIONS:
        raise InputError(f"direction is {direction!r}. Use 'backward', 'forward' or 'both'.")
    if str(criterion).upper() not in ("AIC", "BIC"):
        raise InputError(f"criterion is {criterion!r}. Use 'AIC' or 'BIC'.")
    if not isinstance(scope, str | None) or (scope is None and direction == "forward"):
        raise InputError('Give the terms that may be added as text, as in step(fit, "~ . + x + z").')
    fit = shown_fit(model, FittedTo(X=X, y=y, weights=weights))
    start, keep = term_variables(fit.design), [keep] if isinstance(keep, str) else list(keep)
    if unknown := [term for term in keep if term not in start]:
        raise InputError(f"The model has no term `{unknown[0]}` to keep. Its terms are {quoted(start)}.")
    rules = Rules(direction, criterion.upper(), [start[term] for term in keep])
    return selected(fit, scope, rules, scope_of(sys._getframe(1)))
