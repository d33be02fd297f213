"""Why claims differ from the recomputed model. One list of causes serves every source.

A cause takes a ``Case`` and gives findings, each with the checks that it explains.
"""

from functools import partial

import numpy as np

from lmcheck.claims.claimed import Case, Cause
from lmcheck.core.findings import Finding
from lmcheck.reconciler.causes.aliased_columns import aliased_columns
from lmcheck.reconciler.causes.degeneracy import degenerate_covariance, perfect_fit
from lmcheck.reconciler.causes.differences import other_rows, other_terms
from lmcheck.reconciler.causes.fixed_effects import other_effects
from lmcheck.reconciler.causes.lost_digits import high_polynomials, lost_digits
from lmcheck.reconciler.causes.misleading import coded_type_3, weak_clusters
from lmcheck.reconciler.causes.other_errors import other_errors
from lmcheck.reconciler.causes.other_models import other_model
from lmcheck.reconciler.causes.slips import miscopied, misplaced, misrounded
from lmcheck.reconciler.causes.unexplained import unexplained
from lmcheck.reconciler.matching import Surroundings


def findings_for(case: Case, data: Surroundings | None) -> list[Finding]:
    """Faults of the model itself are always looked for. The rest are tried while a disagreement is left.

    Where nothing is wrong, there may be notes on what misleads.
    """
    findings: list[Finding] = []

    def record(found: list[Finding]) -> None:
        findings.extend(found)
        case.explained.update(place for finding in found for place in finding.explains)

    faults: tuple[Cause, ...] = (
        *case.claimed.causes,
        partial(other_terms, data=data),
        perfect_fit,
        aliased_columns,
        degenerate_covariance,
    )
    for cause in faults:
        record(list(cause(case)))
    last_resorts: tuple[Cause, ...] = (
        *case.claimed.last_resorts,
        lost_digits,
        partial(misrounded, least=2),
        partial(miscopied, most=1),
        partial(other_effects, data=data),
        partial(other_errors, data=data),
        partial(other_model, data=data),
        misplaced,
        partial(miscopied, most=2),  # two numbers that moved together may be those of another model
        partial(misrounded, least=1),
        other_rows,
        high_polynomials,
        unexplained,
    )
    for last_resort in last_resorts:
        if not case.open:
            break
        with np.errstate(all="ignore"):  # a trial that overflows confirms nothing
            record(list(last_resort(case)))
    if all(finding.severity == "note" for finding in findings):
        findings += weak_clusters(case) + coded_type_3(case)
    return findings
