"""Claims about numbers that a library defines, or rounds, in its own way."""

import math
from collections.abc import Sequence
from itertools import compress

import numpy as np

from lmcheck.claims.claim import Claim, Stated
from lmcheck.claims.refit import Refit
from lmcheck.core.design import Floats
from lmcheck.errors import UnsupportedModelError


def per_term(statistic: str, values: Floats, rows: Sequence[int], slack: Floats | None = None) -> list[Claim]:
    """For these terms. A value with ``slack`` is claimed only to within that, as a rounded one is."""
    numbers = np.asarray(values, float).tolist()
    if slack is None or not slack.any():
        return [Claim(statistic, numbers, rows=rows)] if numbers else []
    pairs = zip(numbers, slack.tolist(), strict=True)
    stated = [Stated(f"{value:.3g} ± {reach:.0e}", value - reach, value + reach) for value, reach in pairs]
    claim, loose = Claim(statistic, numbers, stated), set(compress(rows, slack))
    parts = claim.only(rows, loose)._replace(stated=None), claim.only(rows, set(rows) - loose)
    return [part for part in parts if part.values]


def defined(statistic: str, claimed: float, right: float, name: str | None = None) -> Claim:
    """A number whose ``right`` value was worked out from the exact fit, by the library's definition."""
    return Claim(statistic, [float(claimed)], name=name, definition=lambda refit: float(right))


def centred_r_squared(refit: Refit) -> float:
    """About the mean, with an intercept or without."""
    statistics = refit.statistics
    if statistics.intercept:
        return statistics.r_squared
    total = statistics.under(intercept=True).total_ss
    return 1 - statistics.residual_ss / total if total else math.nan


def require_version(library: str, version: str, least: tuple[int, int]) -> None:
    if tuple(int(part) for part in version.split(".")[:2] if part.isdigit()) < least:
        raise UnsupportedModelError(
            f"This is {library} {version}, whose conventions lmcheck does not know. "
            f"Upgrade it to {least[0]}.{least[1]} or later, and fit again."
        )
