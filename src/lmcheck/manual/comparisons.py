"""Differences between marginal means or slopes, with allowance for how many are made."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmcheck.core.design import Floats, Indices
from lmcheck.core.text import quoted
from lmcheck.errors import InputError
from lmcheck.manual import tails
from lmcheck.manual.means import EstimatedRows, Means
from lmcheck.manual.studentised_range import StudentisedRange

ADJUSTMENTS = ("tukey", "holm", "bonferroni", "none")
MAX_MEANS = 1000  # compared in one call


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Each row is mean ``first`` less mean ``second``. Those at one level of ``by`` are a family."""

    means: Means
    first: Indices
    second: Indices
    adjust: str
    estimates: EstimatedRows  # with adjusted limits and p-values

    def weights(self, row: int) -> Floats:
        """Of the coefficients, in one comparison."""
        matrix = self.means.hypothesis.matrix
        return np.asarray(matrix[self.first[row]] - matrix[self.second[row]])


def comparisons(
    means: Means, adjust: str = "tukey", *, control: Any = None, level: float = 0.95
) -> Comparisons:
    """Every earlier level less every later one, or every other level less ``control``.

    What is not estimable does not count towards a family. Holm's method has no limits, so it takes
    Bonferroni's.
    """
    if adjust not in ADJUSTMENTS:
        raise InputError(f"adjust is {adjust!r}. Use 'tukey', 'holm', 'bonferroni' or 'none'.")
    if (count := len(means.hypothesis.matrix)) > MAX_MEANS:
        raise InputError(
            f"There are {count:,} means to compare, and the limit is {MAX_MEANS:,}. Choose levels with `at`."
        )
    families = [_pairs(means, np.array(group), control) for group in means.groups()]
    first, second = np.concatenate(families, axis=1)
    if not len(first):
        where = f"within each level of {quoted(axis.name for axis in means.by)}" if means.by else "here"
        raise InputError(f"`{means.factors[0].name}` has one level or value {where}. A comparison needs two.")
    plain = EstimatedRows.of(means.hypothesis.statistics, *means.hypothesis.differences(first, second), level)
    p_value, reach = plain.p_value.copy(), np.full(len(first), np.nan)
    family_of = np.repeat(range(len(families)), [family.shape[1] for family in families])
    family_of[np.isnan(plain.estimate)] = -1
    by_size: dict[tuple[int, int], list[Indices]] = {}
    for rows in filter(len, (np.flatnonzero(family_of == i) for i in range(len(families)))):
        by_size.setdefault((len(np.union1d(first[rows], second[rows])), len(rows)), []).append(rows)
    for (size, _), alike in by_size.items():
        rows = np.array(alike)
        p_value[rows], critical = _adjusted(adjust, size, plain.t_value[rows], plain.df, 1 - level)
        reach[rows] = critical * plain.std_error[rows]
    adjusted = plain._replace(
        conf_low=plain.estimate - reach, conf_high=plain.estimate + reach, p_value=p_value
    )
    return Comparisons(means, first, second, adjust, adjusted)


def _pairs(means: Means, rows: Indices, control: Any) -> Indices:
    if control is None:
        return rows[np.array(np.triu_indices(len(rows), 1))]
    levels = list(control) if isinstance(control, tuple | list) else [control]
    is_control = np.ones(len(rows), bool)
    for axis, level in zip(means.factors, levels, strict=False):
        wanted = axis.labels[axis.place(level)]
        is_control &= [means.labels[axis.name][row] == wanted for row in rows]
    if len(levels) > len(means.factors) or is_control.sum() > 1:
        names = quoted(axis.name for axis in means.factors)
        raise InputError(f"control is {control!r}. Give one level for each factor that is compared: {names}.")
    return (
        np.array([(row, base) for base in rows[is_control] for row in rows[~is_control]], int)
        .reshape(-1, 2)
        .T
    )


def _adjusted(adjust: str, size: int, t: Floats, df: float, alpha: float) -> tuple[Floats, float]:
    """The p-values, and the critical t, where each row of ``t`` is a family among ``size`` means."""
    if adjust == "tukey":
        spread = StudentisedRange(size, df)
        p = spread.upper(math.sqrt(2) * np.abs(t).ravel()).reshape(t.shape)
        return p, spread.quantile_upper(alpha) / math.sqrt(2)
    p, tests = tails.t_two_sided(t, df), 1 if adjust == "none" else t.shape[1]
    adjusted = holm(p) if adjust == "holm" else np.minimum(tests * p, 1.0)
    return adjusted, tails.t_quantile_upper(alpha / 2 / tests, df)


def holm(p: Floats) -> Floats:
    """In each row of m, the k-th smallest times m − k + 1, and no less than the one before it."""
    order, adjusted = np.argsort(p, axis=1), np.empty_like(p)
    steps = np.take_along_axis(p, order, axis=1) * np.arange(p.shape[1], 0, -1)
    np.put_along_axis(adjusted, order, np.minimum(np.maximum.accumulate(steps, axis=1), 1.0), axis=1)
    return adjusted
