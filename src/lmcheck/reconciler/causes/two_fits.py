"""The claims are those of another fit, whose design and covariance are known."""

from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from lmcheck.claims.claimed import Case
from lmcheck.claims.refit import Refit
from lmcheck.core.design import Design
from lmcheck.core.findings import Finding
from lmcheck.core.text import listing, quoted
from lmcheck.errors import LmcheckError
from lmcheck.manual import Statistics
from lmcheck.reconciler.causes.other_errors import known_errors


def other_options(case: Case, theirs: Refit) -> list[Finding]:
    """The model is refitted with their errors, and then with the fewest of their other options too."""
    design, covariance = case.refit.design, theirs.statistics.covariance
    if len(theirs.design.response) != len(design.response) or case.statistics.rows is None:
        return []
    if found := known_errors(case, covariance):
        return found
    options = _options(theirs.design, design)
    for size in range(1, len(options) + 1):
        for some in combinations(options, size):
            changed = replace(design, **{name: getattr(theirs.design, name) for name in some})
            with suppress(LmcheckError):
                statistics = Statistics.of(changed, covariance=covariance, tol=case.statistics.tol)
                if mended := case.confirmed_by(case.under(Refit.of(changed, statistics))):
                    message = (
                        f"{case.correction()}The claims are reproduced by the same columns with "
                        f"{listing(options[name] for name in some)}, and {covariance.description} errors. "
                        "Fit both in the same way."
                    )
                    return case.error("other-model", message, mended)
    return []


def _options(theirs: Design, own: Design) -> dict[str, str]:
    """The fields in which their design differs, each with the words for what it has."""

    def differ(first: Any, second: Any) -> bool:
        return not np.array_equal(first, second)

    options = {}
    if differ(theirs.weights, own.weights):
        options["weights"] = "no weights" if theirs.weights is None else "their weights"
    if differ(theirs.offset, own.offset):
        options["offset"] = "no offset" if theirs.offset is None else "their offset"
    if differ([factor.codes for factor in theirs.absorbed], [factor.codes for factor in own.absorbed]):
        labels = quoted(factor.label for factor in theirs.absorbed)
        options["absorbed"] = f"the effects of {labels}" if labels else "no effects"
    return options
