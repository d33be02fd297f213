"""statsmodels' OLS and WLS results: what they claim, and the faults that are particular to them."""

from functools import partial
from typing import Any

from lmcheck.claims.claim import Unread
from lmcheck.claims.claimed import Claimed
from lmcheck.claims.refit import Refit
from lmcheck.errors import NonFiniteError
from lmcheck.exact import Rows
from lmcheck.manual import Statistics
from lmcheck.sources.any_library.description import describe
from lmcheck.sources.any_library.faults import non_finite
from lmcheck.sources.libraries import FittedTo, refuse_data
from lmcheck.sources.libraries.statsmodels import misuse, remarks, rounding
from lmcheck.sources.libraries.statsmodels.refit import update as update
from lmcheck.sources.libraries.statsmodels.results import SOURCE, Reading
from lmcheck.sources.libraries.statsmodels.traps import traps

_LOST_FORMULA = Unread(
    "formula",
    "The fit has lost the details of its formula, as when another version of statsmodels pickled it, "
    "so the design could not be checked against the data. Fit it again.",
)
_DROP = "Repair or drop those rows; missing='drop' drops NaN."
_CAUSES = (
    traps,
    misuse.zero_weights,
    remarks.intercept,
    remarks.constant_predictor,
    misuse.ignored_arguments,
)
_LAST_RESORTS = (
    rounding.missed_dependence,
    misuse.assigned_df,
    misuse.integer_response,
    rounding.lost_digits,
    misuse.altered,
)
_REMARKS = (remarks.missing_clusters, remarks.formula_conventions)


def read(results: Any, data: FittedTo) -> Claimed:
    reading = Reading(results)
    refuse_data(data, SOURCE)
    try:
        rows = Rows(reading.X, reading.y, reading.weights, reading.names)
        statistics = Statistics.of(
            rows, intercept=reading.has_constant, covariance=reading.covariance, determined=True
        )
    except NonFiniteError:
        return Claimed(SOURCE, reading.names, reading.claims(), findings=[non_finite(reading.data, _DROP)])
    if statistics.intercept and not statistics.spans_constant:
        statistics = statistics.under(intercept=False)
    return Claimed(
        SOURCE,
        reading.names,
        reading.claims(),
        conventions=reading.conventions,
        refit=Refit(statistics, reading.names, lambda: describe(reading.data, statistics, reading.formula)),
        unread=[_LOST_FORMULA] if reading.formula is None and reading.has_formula else [],
        causes=[partial(cause, reading=reading) for cause in _CAUSES],
        last_resorts=[partial(cause, reading=reading) for cause in _LAST_RESORTS],
        remarks=[
            remarks.normal_tests,
            *(partial(each, reading=reading) for each in _REMARKS),
            *remarks.ON_DEFINITIONS,
        ],
    )
