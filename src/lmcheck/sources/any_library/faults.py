"""Faults that any library's fit can have. Each is blamed only for errors that it is shown to make."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from lmcheck.claims.claim import FROM_COVARIANCE
from lmcheck.claims.claimed import Case
from lmcheck.core.findings import Finding
from lmcheck.core.text import number, quoted, rows_named
from lmcheck.exact import Rows
from lmcheck.manual import Statistics
from lmcheck.manual.conditioning import EPSILON, cancellation, fits_perfectly, overlap
from lmcheck.sources.any_library.data import FittedData
from lmcheck.sources.any_library.formulas import FittedFormula

APPROXIMATE_RTOL = 1e-4  # for single precision, and for iterations at their library's default tolerance
_MARGIN = 30  # by how much real rounding errors may exceed the first-order estimate


def non_finite(data: FittedData, remedy: str) -> Finding:
    names = [*data.names, data.response_name, "the weights"]
    weights = np.ones(len(data.y)) if data.weights is None else data.weights
    bad = ~np.isfinite(np.column_stack([data.X, data.y, weights]))
    rows = bad.any(axis=1)
    right = ""
    if (weights[~rows] > 0).any():
        rest = Statistics.of(Rows(data.X[~rows], data.y[~rows], weights[~rows]))
        right = (
            f"The other {rest.n:,} rows give R² {number(rest.r_squared)}, and "
            f"{number(rest.estimate[-1])} for `{data.names[-1]}`. "
        )
    return Finding(
        "non-finite",
        "error",
        f"NaN or infinity reached the fit through {quoted(names[j] for j in bad.any(axis=0).nonzero()[0])}, "
        f"in {rows_named(data.row_labels[row] for row in rows.nonzero()[0])}. {right}{remedy}",
    )


def are_within(case: Case, rtol: float, places: Collection[int]) -> bool:
    """Whether these checks would agree at a wider tolerance."""
    checks = case.judge(case.claimed, case.positions, case.refit, rtol)
    return all(checks[place].status == "agrees" for place in places)


def plainest_correction(case: Case, places: Sequence[int]) -> str:
    """Of an estimate if one is wrong, or else of a standard error."""
    for statistic in ("estimate", "std_error"):
        if some := [place for place in places if case.checks[place].statistic == statistic]:
            return case.correction(some)
    return case.correction(places)


def scaling_fault(case: Case, formula: FittedFormula | None = None) -> tuple[str, str]:
    """Whichever of the response's offset, the columns' units and their overlap costs the most."""
    statistics = case.statistics
    lengths = statistics.column_length
    overlaps = overlap(statistics)
    sizes = np.abs(np.log(lengths / math.sqrt(statistics.n)))
    condition = f"(condition number {number(statistics.condition_number, 2)})"
    if statistics.response_length > statistics.condition_number * 1e3 * statistics.sigma > 0:
        name = case.refit.design.response_name
        return (
            f"`{name}` is huge beside its residuals",
            f"Subtract a round number near its mean from `{name}`.",
        )
    if np.nanmax(lengths) / np.nanmin(lengths) > overlaps.max():
        name = case.refit.names[int(np.nanargmax(sizes))]
        sources = formula.sources(name) if formula else ()
        name = sources[0] if len(sources) == 1 else name  # the column behind a term such as I(year ** 3)
        return (
            f"`{name}` is badly scaled {condition}",
            f"Centre and rescale `{name}`, or fit with lmcheck.lm.",
        )
    tangled = (overlaps > overlaps.max() / 30).nonzero()[0].tolist()
    return (
        f"{quoted(case.refit.names[j] for j in tangled)} are nearly collinear {condition}",
        "Centre the variables, drop one of them, or fit with lmcheck.lm.",
    )


def normal_equations(case: Case, *, any_units: bool, for_estimates: bool = True) -> list[Finding]:
    """Inverting X'X in doubles loses twice the digits that X does. Some solvers also mind its units.

    A library may invert it only for its errors, and not ``for_estimates``.
    """
    statistics = case.statistics
    if not (statistics.estimable and statistics.sigma > 0) or fits_perfectly(statistics):
        return []
    tangle = float(overlap(statistics).max())
    condition = tangle if any_units else statistics.condition_number
    loss = condition * max(tangle, cancellation(statistics))
    if statistics.covariance.robust:  # it is inverted on both sides of the sandwich
        loss *= tangle
    reach = _MARGIN * EPSILON * loss
    if reach < 1 and not are_within(case, reach, case.open):
        return []
    cause, remedy = scaling_fault(case)
    if for_estimates:
        method = " inverts X'X, and"
    elif all(case.checks[place].statistic in FROM_COVARIANCE for place in case.open):
        method = " inverts X'X for its errors, and"
    else:
        method = ""
    message = f"{case.claimed.source}{method} lost digits because {cause}. {case.correction()}{remedy}"
    return case.error("ill-conditioned", message, case.open)


def estimates_aliased(case: Case) -> bool:
    """Whether a coefficient is claimed for a column that others determine."""
    columns = (case.origins[place].column for place in case.wrong_among(("estimate",)))
    return any(column is not None and case.statistics.aliased[column] for column in columns)


def kept_dependence(case: Case) -> list[Finding]:
    """Rounding then chose that coefficient, and it counts in every df."""
    spoiled = [place for place in case.open if case.checks[place].statistic != "n"]
    if not (spoiled and estimates_aliased(case)):
        return []
    message = (
        f"{case.claimed.source} counted a column that the others determine as one of its own, which spoils "
        f"the whole fit. {case.correction(spoiled)}Drop the aliased columns before fitting."
    )
    return case.error("aliased", message, spoiled)
