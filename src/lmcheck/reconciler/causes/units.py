"""Other units or another origin, worked out from the claims.

Any estimate can be matched by some factor. So the factor is the simplest that the claims allow, and the
digits that it took to choose it are taken off the evidence.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from lmcheck.claims.claimed import Case
from lmcheck.core.text import listing
from lmcheck.manual import Statistics
from lmcheck.reconciler.causes.predictors import Predictor, Predictors, Variant, varying

Span = tuple[float, float]
_MOST_CHANGED = 6
_COST_OF_A_DIGIT = 1.6  # more than it buys: among many free amounts, some are short by chance
# Inches, feet, miles, pounds and gallons; Fahrenheit; times; and the base of a logarithm.
_CONVERSIONS = (2.54, 0.3048, 1.609344, 0.45359237, 3.785411784, 1.8, 12, 24, 52, 365, 3600, math.log(10))


class _Amount(NamedTuple):
    value: float
    tuned: float = 0.0
    meaning: str = ""

    def __str__(self) -> str:
        return f"{self.value:.9g} ({self.meaning})" if self.meaning else f"{self.value:.9g}"


_SAME = _Amount(1.0)
Factors = Mapping[Predictor, _Amount]


def rescaled(predictors: Predictors) -> Iterator[Variant]:
    for factors in filter(None, _rescalings(predictors)):
        yield _variant(predictors, factors)


def shifted(predictors: Predictors) -> Iterator[Variant]:
    """One variable with its origin moved, after a rescaling of it alone or of several."""
    ratios, y = _ratios(predictors.case), predictors.response
    for factors in _rescalings(predictors):
        for x in (*factors, y) if len(factors) > 1 else [y]:
            yield from _with_shift(predictors, factors, x)
    for x in predictors.each[:_MOST_CHANGED]:
        if factor := _own_factor(x, ratios, 1.0):
            yield from _with_shift(predictors, {} if factor == _SAME else {x: factor}, x)


def _with_shift(predictors: Predictors, factors: Factors, x: Predictor) -> Iterator[Variant]:
    values = x.values * factors.get(x, _SAME).value
    step = float(10.0 ** np.round(np.log10(np.ptp(values) or 1.0)))
    before = _variant(predictors, factors).statistics if factors else predictors.case.statistics
    yield (probe := _variant(predictors, factors, (x, _Amount(step))))
    known = {-values.mean(): "minus its mean"}
    if x.name.startswith(("log(", "np.log(")):
        units = (*_CONVERSIONS, *(10.0**power for power in range(1, 10)))
        known |= {math.log(unit): f"the logarithm of {unit:.9g}" for unit in units}
        known |= {-math.log(unit): f"the logarithm of 1/{unit:.9g}" for unit in units}
    if before is None or probe.statistics is None:
        return
    span = _shift(predictors.case, before, probe.statistics, step)
    if span and (shift := _simplest(span, known)):
        yield _variant(predictors, factors, (x, shift))


def _variant(predictors: Predictors, factors: Factors, *shifts: tuple[Predictor, _Amount]) -> Variant:
    changes = {x: x.values * factor.value for x, factor in factors.items()}
    changes |= {x: changes.get(x, x.values) + shift.value for x, shift in shifts}
    words = [f"`{x.name}` {_times(factor)}" for x, factor in factors.items()]
    words += [f"{shift} added to `{x.name}`" for x, shift in shifts]
    y = changes.pop(predictors.response, None)
    return Variant(
        f"one in {'another coding' if shifts else 'other units'}, with {listing(words, None)}",
        predictors.refit(changes, y),
        sum(amount.tuned for _, amount in (*factors.items(), *shifts)),
    )


def _times(factor: _Amount) -> str:
    inverse = factor._replace(value=1 / factor.value)
    divides = factor.meaning or len(str(inverse)) < len(str(factor))
    return f"divided by {inverse}" if divides else f"multiplied by {factor}"


def _rescalings(predictors: Predictors) -> list[Factors]:
    """The response as it is, or as the slopes or the intercept show it; and each predictor as is left."""
    case, y, found = predictors.case, predictors.response, []
    ratios, slopes = _ratios(case), varying(case)
    constants = [column for column in case.statistics.estimable if column not in slopes]
    spans = (_overlap(ratios[j] for j in columns if j in ratios) for columns in (slopes, constants))
    for outer in filter(None, dict.fromkeys([_SAME, *(_factor(span, y) for span in spans if span)])):
        factors = {y: outer, **{x: _own_factor(x, ratios, outer.value) for x in predictors.each}}
        changed = {x: factor for x, factor in factors.items() if factor and factor != _SAME}
        if all(factors.values()) and len(changed) <= _MOST_CHANGED:
            found.append(changed)
    return sorted(found, key=lambda factors: sum(1 + factor.tuned for factor in factors.values()))


def _own_factor(x: Predictor, ratios: Mapping[int, Span], of_response: float) -> _Amount | None:
    """It is read from the highest power, whose coefficient a shift leaves alone."""
    if not x.powers or x.powers[-1] not in ratios:
        return _SAME
    ends = of_response / np.array(ratios[x.powers[-1]])
    low, high = sorted(np.sign(ends) * np.abs(ends) ** (1 / len(x.powers)))
    return _factor((low, high), x)


def _claimed(case: Case, statistic: str) -> dict[int, Span]:
    """The values that each column's claim allows."""
    spans: dict[int, Span] = {}
    for check, (column, stated) in zip(case.checks, case.origins, strict=True):
        if check.statistic == statistic and column is not None and math.isfinite(check.claimed):
            low, high = (stated.low, stated.high) if stated else (check.claimed, check.claimed)
            slack = case.rtol * abs(check.claimed)
            spans[column] = low - slack, high + slack
    return spans


def _ratios(case: Case) -> dict[int, Span]:
    """What each column's estimate and error may have been multiplied by, to give the claimed ones."""
    statistics, errors, ratios = case.statistics, _claimed(case, "std_error"), {}
    for j, estimate in _claimed(case, "estimate").items():
        spans = [_divided(estimate, statistics.estimate[j])]
        if j in errors:
            spans.append(_divided(errors[j], math.copysign(statistics.std_error[j], sum(spans[0]))))
        if np.isfinite(span := _overlap(spans) or spans[0]).all() and span[0] * span[1] > 0:
            ratios[j] = span
    return ratios


def _shift(case: Case, before: Statistics, after: Statistics, step: float) -> Span | None:
    """The shifts that give the claims, by how far ``step`` moves each estimate.

    The last columns come first: among powers, only the highest that moves does so in proportion to the shift.
    """
    span, moves = None, after.estimate - before.estimate
    for j, (low, high) in sorted(_claimed(case, "estimate").items(), reverse=True):
        if abs(moves[j]) > 1e-9 * (abs(before.estimate[j]) + before.sigma * before.unit_error[j]):
            own = _divided((low - before.estimate[j], high - before.estimate[j]), moves[j] / step)
            span = _overlap([span or own, own]) or span
    return span


def _divided(span: Span, divisor: float) -> Span:
    low, high = np.sort(np.divide(span, divisor)).tolist()
    return low, high


def _overlap(spans: Iterable[Span]) -> Span | None:
    if not (ends := list(zip(*spans, strict=True))):
        return None
    return (max(ends[0]), min(ends[1])) if max(ends[0]) <= min(ends[1]) else None


def _factor(span: Span, variable: Predictor) -> _Amount | None:
    if span[0] <= 1 <= span[1]:
        return _SAME
    known = dict.fromkeys(_CONVERSIONS, "")
    spread = {variable.values.std(ddof=1): "its standard deviation"} if len(variable.values) > 1 else {}
    inverse = _simplest((1 / span[1], 1 / span[0]), known | spread)
    choices = [_simplest(span, known)]
    if inverse is not None:
        choices.append(inverse._replace(value=1 / inverse.value))
    return min(filter(None, choices), key=lambda choice: choice.tuned, default=None)


def _simplest(span: Span, known: Mapping[float, str]) -> _Amount | None:
    """The number other than 0 in the span that takes the fewest digits to choose. A known one takes one."""
    low, high = span
    if not (np.isfinite(span).all() and low * high > 0):
        return None
    choices = [_Amount(value, 1.0, meaning) for value, meaning in known.items() if low <= value <= high]
    for digits in range(1, 12):
        if low <= (value := float(f"{(low + high) / 2:.{digits - 1}e}")) <= high:
            power_of_ten = digits == 1 and f"{abs(value):e}".startswith("1")
            choices.append(_Amount(value, 0.0 if power_of_ten else _COST_OF_A_DIGIT * digits))
    return min(choices, key=lambda choice: choice.tuned, default=None)
