"""Differences between marginal means or slopes, with allowance for how many are made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmcheck.core.design import Floats, Indices
from lmcheck.core.text import listing, quoted
from lmcheck.errors import InputError
from lmcheck.manual.adjustments import SIMPLE_ADJUSTMENTS, adjusted_p_values, critical_t
from lmcheck.manual.dunnett import Dunnett
from lmcheck.manual.means import EstimatedRows, Means
from lmcheck.manual.studentised_range import StudentisedRange

ADJUSTMENTS = ("tukey", "dunnett", *SIMPLE_ADJUSTMENTS)
MAX_MEANS = 1000  # compared in one call


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Each row is mean ``first`` less mean ``second``. Those at one level of ``by`` are a family."""

    means: Means
    first: Indices
    second: Indices
    adjust: str
    estimates: EstimatedRows  # with adjusted limits and p-values
    digits: int | None = None  # the significant digits of Dunnett's p-values

    def weights(self, row: int) -> Floats:
        """Of the coefficients, in one comparison."""
        matrix = self.means.hypothesis.matrix
        return np.asarray(matrix[self.first[row]] - matrix[self.second[row]])


def comparisons(
    means: Means, adjust: str = "tukey", *, control: Any = None, level: float = 0.95
) -> Comparisons:
    """Every earlier level less every later one, or every other level less ``control``.

    What is not estimable does not count towards a family.
    """
    check_adjustment(adjust, ADJUSTMENTS)
    if adjust == "dunnett" and control is None:
        raise InputError("Dunnett's method compares each level with a control. Name it, as in control='a'.")
    check_count(means)
    pairs = [_pairs(means, np.array(group), control) for group in means.groups()]
    first, second = np.concatenate(pairs, axis=1)
    if not len(first):
        where = f"within each level of {quoted(axis.name for axis in means.by)}" if means.by else "here"
        raise InputError(f"`{means.factors[0].name}` has one level or value {where}. A comparison needs two.")
    plain = EstimatedRows.of(means.hypothesis.statistics, *means.hypothesis.differences(first, second), level)
    p_value, critical, alpha = plain.p_value.copy(), np.full(len(first), np.nan), 1 - level
    groups = np.split(np.arange(len(first)), np.cumsum([one.shape[1] for one in pairs])[:-1])
    families = [rows for group in groups if len(rows := group[~np.isnan(plain.estimate[group])])]
    digits = []
    if adjust == "tukey":
        by_size: dict[int, list[Indices]] = {}
        for rows in families:
            by_size.setdefault(len(np.union1d(first[rows], second[rows])), []).append(rows)
        for size, alike in by_size.items():
            rows, tukey = np.concatenate(alike), StudentisedRange(size, plain.df)
            p_value[rows] = tukey.upper(tukey.spread * np.abs(plain.t_value[rows]))
            critical[rows] = tukey.quantile_upper(alpha) / tukey.spread
    elif adjust == "dunnett":
        for rows in filter(len, (family[plain.std_error[family] > 0] for family in families)):
            dunnett = Dunnett(_correlation(means, first[rows], second[rows]), plain.df)
            p_value[rows], critical[rows] = (
                dunnett.upper(np.abs(plain.t_value[rows])),
                dunnett.quantile_upper(alpha),
            )
            digits.append(dunnett.digits)
    else:
        for rows in families:
            p_value[rows] = adjusted_p_values(adjust, p_value[rows])
            critical[rows] = critical_t(adjust, len(rows), plain.df, alpha)
    return Comparisons(
        means, first, second, adjust, plain.adjusted(p_value, critical), min(digits, default=None)
    )


def check_adjustment(adjust: Any, known: Sequence[str]) -> None:
    if adjust not in known:
        raise InputError(f"adjust is {adjust!r}. Use {listing(map(repr, known), None, 'or')}.")


def check_count(means: Means) -> None:
    if (count := len(means.hypothesis.matrix)) > MAX_MEANS:
        raise InputError(
            f"There are {count:,} means to compare, and the limit is {MAX_MEANS:,}. Choose levels with `at`."
        )


def _correlation(means: Means, others: Indices, controls: Indices) -> Floats:
    """Of the comparisons of some means with one control."""
    weights = np.column_stack([np.full(len(others), -1.0), np.eye(len(others))])
    return means.hypothesis.combined(weights, [controls[0], *others]).correlation()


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
    pairs = [(row, base) for base in rows[is_control] for row in rows[~is_control]]
    return np.array(pairs, int).reshape(-1, 2).T
