"""The ``Fit`` that a stepwise search ends at. ``manual.selection`` has the search itself."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lmcheck.core.design import Design
from lmcheck.design.deparse import quote_name
from lmcheck.errors import InputError
from lmcheck.fitting.fit import Fit
from lmcheck.fitting.lm import fit_of
from lmcheck.fitting.update import updated
from lmcheck.manual import Statistics
from lmcheck.manual.selection import Move, Rules, StepwiseSearch, may_recode
from lmcheck.manual.term_tests import term_variables
from lmcheck.rtext.fit import Steps


def selected(fit: Fit, scope: str | None, rules: Rules, names: Mapping[str, Any]) -> Fit:
    """``scope`` has the terms that may be added, and ``names`` are the caller's variables."""
    largest = fit if scope is None else updated(fit, f". ~ . + ({scope.rpartition('~')[2]})", names, {})

    def refit(terms: Sequence[str]) -> Fit:
        dropped = (_written(largest.design, term) for term in largest.design.terms if term not in terms)
        return _on_rows_of(largest, " - ".join([". ~ .", *dropped]), names)

    def parts(terms: Sequence[str]) -> tuple[Design, Statistics]:
        smaller = refit(terms)
        return smaller.design, smaller.statistics

    recodes = may_recode(fit.design) or may_recode(largest.design)
    search = StepwiseSearch(largest.design, largest.statistics, rules, parts if recodes else None)
    found = search.select(set(term_variables(fit.design).values()))
    if largest is fit and len(found.moves) == 1:
        chosen = copy.copy(fit)
        chosen.refit = fit.refit  # which a copy loses, as a pickle does
    else:
        chosen = refit(found.terms)
    _require_same_data(chosen, found.moves[-1])
    if fit.statistics.n == largest.statistics.n:
        _require_same_data(fit, found.moves[0])
    chosen.steps = Steps(found)
    return chosen


def _require_same_data(fit: Fit, move: Move) -> None:
    if not math.isclose(fit.statistics.residual_ss, move.residual_ss, rel_tol=1e-6):
        raise InputError("The data have changed since the model was fitted. Fit it again, then select.")


def _written(design: Design, term: str) -> str:
    """As a formula must have it. The columns of an array are named freely."""
    variables = [
        part.variable for part in max((design.columns[j].parts for j in design.terms[term]), key=len)
    ]
    if design.sources and term != ":".join(variable.label for variable in variables):  # it calls i()
        return term
    return ":".join(f"({v.label})" if design.sources else quote_name(v.sources[0]) for v in variables)


def _on_rows_of(fit: Fit, change: str, names: Mapping[str, Any]) -> Fit:
    """A smaller model would otherwise take in the rows that only a dropped variable is missing in."""
    design, free = fit.design, updated(fit, change, names, {})
    if design.positions is None or len(free.design.response) == len(design.response):
        return free
    mask = np.zeros(design.n_given, bool)
    mask[design.positions] = True
    held = updated(fit, change, names, {"subset": mask})
    counts = ("n_missing", "n_excluded", "n_singletons", "n_weightless")
    described = replace(
        held.design, call=free.design.call, **{name: getattr(design, name) for name in counts}
    )
    return fit_of(described, held.statistics, free.refit)
