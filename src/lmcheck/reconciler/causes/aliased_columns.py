"""Columns that are combinations of others."""

import math
from collections.abc import Sequence

from lmcheck.claims.claim import F_TEST, FROM_COVARIANCE
from lmcheck.claims.claimed import Case
from lmcheck.core.findings import Finding
from lmcheck.core.text import number, quoted
from lmcheck.manual import Dependency
from lmcheck.manual.dependencies import tied_columns

_DESCRIBED = 5  # aliased columns that get a finding each


def aliased_columns(case: Case) -> list[Finding]:
    """Errors if numbers were claimed for such columns, and else notes."""
    statistics, names = case.statistics, case.refit.names
    if len(statistics.estimable) == len(names):
        return []
    columns = statistics.aliased.nonzero()[0].tolist()
    # A source that shares an effect out by a rule of its own is held to that rule.
    shared = any(
        claim.statistic == "estimate" and claim.definition and claim.per_term for claim in case.claimed.claims
    )
    estimated = not (shared or set(columns).isdisjoint(case.origins[place].column for place in case.wrong))
    explains = spoiled_by_ties(case) if estimated else []
    telling = [place for place in explains if case.checks[place].statistic != "condition_number"]
    correction = case.correction(telling, proviso="With aliased columns left out")
    messages: list[str] = []
    for column in columns[:_DESCRIBED]:
        if column in statistics.absorbed_columns:
            cause, remedy = _absorbed(names[column], statistics.tol)
        else:
            cause, remedy = _explain(case, column)
        outcome = correction if estimated or shared else "R's lm would give it as NA. "
        messages.append(f"{cause} {outcome}{remedy}")
        correction = ""  # it is given once
    if rest := columns[_DESCRIBED:]:
        messages.append(f"Likewise {quoted(names[column] for column in rest)} cannot be estimated.")

    return [Finding("aliased", "error" if estimated else "note", text, tuple(explains)) for text in messages]


def spoiled_by_ties(case: Case) -> list[int]:
    """What spreading an effect over the columns that are tied together changes."""
    covariance, tied = case.statistics.covariance, tied_columns(case.statistics)
    touched = {"condition_number", "aliased"}
    if covariance.robust:  # the Wald test and a small-sample factor may count columns, not the rank
        touched |= FROM_COVARIANCE if covariance.corrected else F_TEST
    return [
        place
        for place in case.wrong
        if case.checks[place].statistic in touched or case.origins[place].column in tied
    ]


def _absorbed(name: str, tol: float) -> tuple[str, str]:
    return (
        f"The absorbed effects account for `{name}` (they leave less than {tol:g} of its length), so its "
        "coefficient cannot be estimated.",
        "Drop it, or absorb only factors within whose levels it varies.",
    )


def _explain(case: Case, column: int) -> tuple[str, str]:
    statistics, names = case.statistics, case.refit.names
    name, found = names[column], statistics.dependency(column)
    if not found.within_rounding:
        keeping = 10.0 ** math.floor(math.log10(found.remainder))
        return (
            f"The columns before `{name}` leave only {number(found.remainder, 2)} of its length, and R's "
            f"rule drops a column below {statistics.tol:g}, although the data do determine this one.",
            f"Pass tol={keeping:g} to keep it, or centre the variable.",
        )
    if not found.coefficients:
        design = case.refit.design
        parts, row = (
            design.columns[column].parts,
            "row" if design.weights is None or design.weights.all() else "row with weight",
        )
        is_cell = len(parts) > 1 and all(part.coding in ("treatment", "indicator") for part in parts)
        cause = f"no {row} has that combination of levels" if is_cell else f"it is 0 in every {row}"
        return (
            f"The coefficient of `{name}` cannot be estimated: {cause}.",
            "Drop the column, or the level or cell that has no rows.",
        )
    if statistics.rank == statistics.n and column > max(statistics.estimable, default=-1):
        return (
            f"The coefficient of `{name}` cannot be estimated: the columns before it use up all "
            f"{statistics.n} rows.",
            "Fit fewer terms, or more rows.",
        )
    remedy = "Drop one of these columns."
    if name.startswith(("bs(", "cr(", "cc(", "te(")):
        remedy = "Give the spline fewer df, or leave out its constant: constraints='center' in cr, cc and te."
    elif any("[" in names[j] for j in found.coefficients) or "[" in name or ":" in name:
        remedy = "Look for a level or a cell with no rows, or a factor nested in another, and drop it."
    effects = " + absorbed effects" if statistics.absorbed else ""
    return (
        f"`{name}` = {_combination(found, names)}{effects}, so its coefficient cannot be estimated.",
        remedy,
    )


def _combination(found: Dependency, names: Sequence[str]) -> str:
    text = ""
    for column, value in list(found.coefficients.items())[:6]:
        size = number(abs(value), 6)
        text += f" {'-' if value < 0 else '+'} {'' if size == '1' else f'{size} × '}`{names[column]}`"
    more = len(found.coefficients) - 6
    return text.removeprefix(" +").strip() + (f" and {more} more columns" if more > 0 else "")
