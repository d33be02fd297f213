"""Contrasts of marginal means or slopes: a caller's own, trends, and their products over factors."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product
from typing import Any

import numpy as np

from lmcheck.core.arguments import is_finite_number
from lmcheck.core.design import Floats
from lmcheck.core.text import counted, listing, quoted
from lmcheck.errors import InputError
from lmcheck.manual.adjustments import SIMPLE_ADJUSTMENTS, adjusted_p_values, critical_t
from lmcheck.manual.axes import Axis
from lmcheck.manual.comparisons import check_adjustment, check_count
from lmcheck.manual.means import EstimatedRows, Means, cell_names

Named = dict[str, Floats]  # each contrast's weights
_TRENDS = ("linear", "quadratic", "cubic", "quartic", "degree 5", "degree 6")
_MOST_WEIGHTS = 20_000_000  # contrasts times means, or times coefficients


@dataclass(frozen=True, eq=False)
class Contrasts:
    """The same contrasts at each level of ``by``, where they are a family."""

    means: Means
    names: Sequence[str]
    weights: Floats  # by contrast, then by the means at one level of ``by``
    trends: Sequence[Axis]  # the factors whose levels were taken as equally spaced
    adjust: str
    estimates: EstimatedRows


def contrasts(means: Means, wanted: Any, adjust: str = "none", level: float = 0.95) -> Contrasts:
    """``wanted`` is a family's name, or weights by name; or a list with one of those for each factor."""
    check_adjustment(adjust, SIMPLE_ADJUSTMENTS)
    check_count(means)
    groups = means.groups()
    if len(set(map(len, groups))) > 1:
        raise InputError(
            f"The levels of {quoted(axis.name for axis in means.by)} hold different numbers of means, so no "
            "one contrast suits them all. Choose among them with `at`."
        )
    if isinstance(wanted, Mapping):
        named, trends = _own(wanted, means, groups), []
    else:
        each = [wanted] * len(means.factors) if isinstance(wanted, str) else wanted
        named = _products(_by_factor(each, means, len(groups[0])))
        trends = [axis for axis, one in zip(means.factors, each, strict=True) if one == "poly"]
    weights = np.array(list(named.values()))
    _check_size(len(weights) * len(groups), means.hypothesis.matrix.shape[1])
    families = []
    for group in groups:
        rows = means.hypothesis.combined(weights, group)
        plain = EstimatedRows.of(rows.statistics, rows.estimate, rows.std_error, level)
        tested, p_value = ~np.isnan(plain.t_value), plain.p_value.copy()
        p_value[tested] = adjusted_p_values(adjust, p_value[tested])
        families.append(plain.adjusted(p_value, critical_t(adjust, tested.sum() or 1, plain.df, 1 - level)))
    return Contrasts(means, list(named), weights, trends, adjust, EstimatedRows.joined(families))


def polynomial_weights(count: int) -> Named:
    """Orthogonal polynomials on equally spaced levels, in the smallest whole numbers, up to degree 6."""
    x = [Fraction(2 * i - count + 1, 2) for i in range(count)]
    before, now, found = [Fraction(1)] * count, x, {}
    for degree, name in enumerate(_TRENDS[: count - 1], start=1):
        scale = math.lcm(*(value.denominator for value in now))
        whole = [int(value * scale) for value in now]
        found[name] = np.array(whole, float) / math.gcd(*whole)
        pull = Fraction(degree**2 * (count**2 - degree**2), 4 * (4 * degree**2 - 1))
        before, now = now, [at * one - pull * other for at, one, other in zip(x, now, before, strict=True)]
    return found


def _by_factor(each: Any, means: Means, size: int) -> list[Named]:
    names = quoted(axis.name for axis in means.factors)
    is_list = isinstance(each, list | tuple) and all(isinstance(one, str | Mapping) for one in each)
    if not (is_list and len(each) == len(means.factors)):
        raise InputError(
            f"contrasts is {each!r:.80}. Give 'poly', 'consecutive' or 'pairwise'; weights by name, as in "
            f"{{'b - a': [-1, 1, 0]}}; or a list with one of those for each of {names}."
        )
    if size != math.prod(len(axis.labels) for axis in means.factors):
        raise InputError(
            f"Not every combination of {names} occurs, so their levels cannot be contrasted one factor at a "
            "time. Give weights for the means that there are, or choose levels with `at`."
        )
    return [
        _family(one, axis) if isinstance(one, str) else _stated(one, axis, len(axis.labels), f"`{axis.name}`")
        for one, axis in zip(each, means.factors, strict=True)
    ]


def _family(family: str, axis: Axis) -> Named:
    if (count := len(axis.labels)) < 2:
        raise InputError(f"`{axis.name}` has one level or value here. A contrast needs two.")
    if family == "poly":
        return polynomial_weights(count)
    if family in ("consecutive", "consec"):
        pairs = [(i + 1, i) for i in range(count - 1)]
    elif family == "pairwise":
        _check_size(math.comb(count, 2), count)
        pairs = list(combinations(range(count), 2))
    else:
        raise InputError(
            f"There are no contrasts called {family!r}. Use 'poly', 'consecutive' or 'pairwise'; "
            "or, to compare with a control, lmcheck.pairwise with control=."
        )
    names, single = cell_names([axis], {axis.name: axis.labels}), np.eye(count)
    return {f"{names[i]} - {names[j]}": single[i] - single[j] for i, j in pairs}


def _products(factors: list[Named]) -> Named:
    """Interaction contrasts. The first factor varies fastest, among the contrasts and among the means."""
    if len(factors) == 1:
        return factors[0]
    _check_size(math.prod(map(len, factors)), math.prod(len(next(iter(one.values()))) for one in factors))
    found = {}
    for backwards in product(*(one.items() for one in reversed(factors))):
        weights = np.ones(1)
        for _, own in backwards:
            weights = np.outer(weights, own).ravel()
        names = (f"({name})" if " - " in name else name for name, _ in reversed(backwards))
        found[" : ".join(names)] = weights
    return found


def _own(wanted: Mapping[Any, Any], means: Means, groups: list[list[int]]) -> Named:
    names = cell_names(means.factors, means.labels)
    owner = f"{quoted(axis.name for axis in means.factors)} ({listing((names[i] for i in groups[0]), 8)})"
    is_whole_axis = len(means.factors) == 1 and len(groups[0]) == len(means.factors[0].labels)
    return _stated(wanted, means.factors[0] if is_whole_axis else None, len(groups[0]), owner)


def _stated(wanted: Mapping[Any, Any], axis: Axis | None, count: int, owner: str) -> Named:
    """Each contrast is a list of ``count`` weights or, with an ``axis``, has weights by level."""
    if not wanted:
        raise InputError("contrasts is empty. Give weights by name, as in {'b - a': [-1, 1, 0]}.")
    found = {}
    for name, given in wanted.items():
        if hasattr(given, "keys"):  # a dict or a Series
            if axis is None:
                raise InputError(f"`{name}` has weights by level. For {owner}, give a list of {count}.")
            by_place = {axis.place(level): weight for level, weight in given.items()}
            given = [by_place.get(place, 0) for place in range(count)]
        if not (np.iterable(given) and all(map(is_finite_number, weights := list(given)))):
            raise InputError(
                f"The contrast `{name}` is {given!r:.80}. Give numbers, as in {{'b - a': [-1, 1, 0]}}."
            )
        if len(weights) != count:
            raise InputError(
                f"The contrast `{name}` has {counted(len(weights), 'weight')}, and needs {count}: one for "
                f"each mean of {owner}."
            )
        if not any(weights):
            raise InputError(f"Every weight of the contrast `{name}` is 0. Give it others, or leave it out.")
        found[str(name)] = np.array(weights, float)
    return found


def _check_size(count: int, width: int) -> None:
    if count * width > _MOST_WEIGHTS:
        raise InputError(
            f"There are {count:,} contrasts, and the limit for this model is {_MOST_WEIGHTS // width:,}. "
            "Choose levels with `at`."
        )
