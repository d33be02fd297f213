"""The one place where a claimed number is judged."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real

import numpy as np

from lmcheck.claims import Claim, Stated
from lmcheck.errors import InputError
from lmcheck.manual import Statistics
from lmcheck.reconciler.audit import Check, Status
from lmcheck.reconciler.tolerance import allowances

DEFAULT_RTOL = 1e-6


def compare(
    claims: Iterable[Claim],
    statistics: Statistics | None,
    rtol: float,
    definitions: Mapping[str, float] | None = None,
) -> list[Check]:
    """A check for each claimed number. A rounded one may be off by its rounding as well as by ``rtol``.

    ``definitions`` holds the recomputed value of any statistic that the source defines unlike R.
    """
    if not (isinstance(rtol, Real) and 0 <= rtol < 1):
        raise InputError(f"rtol is {rtol!r}. Give a relative tolerance from 0 up to 1, such as 1e-6.")
    checks: list[Check] = []
    for statistic, values, terms, columns, stated, name, unchecked in claims:
        size = len(values)
        truths, statuses = [math.nan] * size, ["unchecked"] * size
        if statistics is not None and not unchecked:
            truth = definitions[statistic] if definitions and statistic in definitions else None
            truth = getattr(statistics, statistic) if truth is None else truth
            truths = truth.tolist() if isinstance(truth, np.ndarray) else [float(truth)]
            allowed = allowances(statistic, truths, statistics, rtol)
            if columns is not None:
                truths, allowed = [truths[j] for j in columns], [allowed[j] for j in columns]
            if stated is None:
                statuses = list(map(_judge, values, truths, allowed))
            else:
                statuses = list(map(_judge_stated, stated, truths, allowed))
        texts = [None] * size if stated is None else [written.text for written in stated]
        rows = zip([name or statistic] * size, terms or [None], values, truths, statuses, texts, strict=True)
        checks += map(Check._make, rows)
    return checks


def _judge(claimed: float, truth: float, allowed: float) -> Status:
    if abs(claimed - truth) <= allowed < math.inf or claimed == truth:
        return "agrees"
    return "agrees" if math.isnan(claimed) and math.isnan(truth) else "disagrees"


def _judge_stated(stated: Stated, truth: float, allowed: float) -> Status:
    nearest = stated.low if math.isnan(truth) else min(max(truth, stated.low), stated.high)
    return _judge(stated.low if math.isnan(stated.low) else nearest, truth, allowed)
