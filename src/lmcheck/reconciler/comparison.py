"""The one place where a claimed number is held against a recomputed one."""

import math
from collections.abc import Iterable
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from lmcheck.claims.claim import FULL_DIGITS, Claim, Stated
from lmcheck.claims.claimed import Claimed, Positions
from lmcheck.claims.refit import Refit
from lmcheck.core.findings import Check, Status
from lmcheck.manual import Statistics
from lmcheck.manual.conditioning import floating_point_error
from lmcheck.manual.tolerance import allowance, allowances

DEFAULT_RTOL = 1e-6
_MOST_SLACK = 1e-8
_NUMBER = float, int
_NOTHING = repeat(None)
_check = partial(tuple.__new__, Check)  # Check._make, less its cost for each of thousands


def default_rtol(claimed: Claimed, statistics: Statistics) -> float:
    """For rounded numbers, just enough for the other program's arithmetic, so a wrong last digit fails."""
    if claimed.conventions.digits >= FULL_DIGITS:
        return DEFAULT_RTOL
    # Data that were saved with 15 digits add to it.
    return float(f"{min(max(5 * floating_point_error(statistics), 1e-12), _MOST_SLACK):.0e}")


def compare(claimed: Claimed, positions: Positions, refit: Refit, rtol: float) -> list[Check]:
    """A check for each claimed number. A rounded one may be off by its rounding as well as by ``rtol``."""
    checks: list[Check] = []
    statistics, in_order = refit.statistics, positions == range(len(refit.names))
    for claim in claimed.claims:
        statistic, values, stated, rows, labels, name, definition, exact = claim
        truth = getattr(statistics, statistic) if definition is None else definition(refit)
        if truth is None:
            checks += unchecked(claimed, claim)
            continue
        if isinstance(truth, _NUMBER) and not (stated or labels):  # most claims, so kept quick
            status = _judge(values[0], truth, allowance(statistic, truth, statistics, rtol))
            checks.append(_check((name or statistic, None, values[0], float(truth), status, None, None)))
            continue
        truths = truth.tolist() if isinstance(truth, np.ndarray) else _listed(truth)
        allowed = allowances(statistic, truths, statistics, 0.0 if exact else rtol, labelled=bool(labels))
        columns: Positions = ()
        if not (in_order and rows is None) and (rows := claimed.rows_of(claim)) is not None:
            columns = [positions[row] for row in rows]
            truths = [math.nan if column is None else truths[column] for column in columns]
            allowed = [0.0 if column is None else allowed[column] for column in columns]
        elif len(truths) != len(values):  # such as the residuals of other rows
            truths = allowed = [math.nan] * len(values)
        statuses = (
            map(_judge_stated, stated, truths, allowed) if stated else map(_judge, values, truths, allowed)
        )
        outcomes: Iterable[Status] = statuses
        if None in columns:
            outcomes = ("unchecked" if j is None else s for j, s in zip(columns, statuses, strict=True))
        checks += _checks(claimed, claim, truths, outcomes)
    return checks


def merit(checks: Iterable[Check]) -> int:
    """A reading that leaves one number wrong is better than one that checks few."""
    return sum({"agrees": 1, "disagrees": -3, "unchecked": 0}[check.status] for check in checks)


def unchecked(claimed: Claimed, claim: Claim) -> list[Check]:
    return _checks(claimed, claim, repeat(math.nan), repeat("unchecked"))


def _checks(
    claimed: Claimed, claim: Claim, truths: Iterable[float], statuses: Iterable[Status]
) -> list[Check]:
    texts = [written.text for written in claim.stated] if claim.stated else _NOTHING
    columns = repeat(claim.name or claim.statistic), claimed.terms_of(claim) or _NOTHING, claim.values
    return list(map(_check, zip(*columns, truths, statuses, texts, _NOTHING, strict=False)))


def _listed(truth: Any) -> list[float]:
    return [float(value) for value in truth] if isinstance(truth, list | tuple) else [float(truth)]


def _judge(claimed: float, truth: float, allowed: float) -> Status:
    if abs(claimed - truth) <= allowed < math.inf or claimed == truth:
        return "agrees"
    return "agrees" if math.isnan(claimed) and math.isnan(truth) else "disagrees"


def _judge_stated(stated: Stated, truth: float, allowed: float) -> Status:
    nearest = stated.low if math.isnan(truth) else min(max(truth, stated.low), stated.high)
    return _judge(stated.low if math.isnan(stated.low) else nearest, truth, allowed)
