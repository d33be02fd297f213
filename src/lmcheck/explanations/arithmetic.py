"""Put numbers into a formula, with enough digits that redoing the arithmetic gives the result shown."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from lmcheck.explanations.formulas import Formula
from lmcheck.explanations.numerals import DIGITS, MOST_DIGITS, Number, context, rounded, written
from lmcheck.explanations.prose import Math

_LEAST_DIGITS = 4


class Case(NamedTuple):
    """A formula's inputs and its result, unrounded."""

    inputs: Mapping[str, Number]
    result: Number
    digits: int = DIGITS


class Shown(NamedTuple):
    """The same as they are shown. ``redoes`` is False if no rounding of the inputs gives the result."""

    inputs: Mapping[str, Math]
    result: Math
    redoes: bool


def shown(formula: Formula, cases: Sequence[Case]) -> list[Shown]:
    """All the inputs get the same digits: the fewest with which every case comes out right."""
    targets = [_target(formula, case) for case in cases]
    pending = [(case, target) for case, target in zip(cases, targets, strict=True) if target is not None]
    digits, place, passed = DIGITS, 0, 0
    while passed < len(pending):
        if _gives(formula, *pending[place], digits):
            place, passed = (place + 1) % len(pending), passed + 1
        else:
            digits, passed = digits + 1, 0
    return [
        Shown(
            {name: written(rounded(value, digits)) for name, value in case.inputs.items()},
            written(rounded(case.result, case.digits) if target is None else target[0]),
            target is not None,
        )
        for case, target in zip(cases, targets, strict=True)
    ]


def _target(formula: Formula, case: Case) -> tuple[Decimal, Decimal] | None:
    """The result to as many digits as unrounded inputs reproduce, and half a unit of the last of them."""
    redone = formula.evaluate({name: rounded(value, MOST_DIGITS) for name, value in case.inputs.items()})
    for digits in range(case.digits, _LEAST_DIGITS - 1, -1):
        result = rounded(case.result, digits)
        if result.is_finite():
            target = result, Decimal((0, (5,), result.adjusted() - digits)) if result else Decimal(0)
            if _within(redone, *target):
                return target
    return None


def _gives(formula: Formula, case: Case, target: tuple[Decimal, Decimal], digits: int) -> bool:
    inputs = {name: rounded(value, digits) for name, value in case.inputs.items()}
    return _within(formula.evaluate(inputs), *target)


def _within(value: Decimal, centre: Decimal, reach: Decimal) -> bool:
    return value.is_finite() and context(40).subtract(value, centre).copy_abs() <= reach


def equals(side: Math) -> Math:
    return Math(f"= {side.text}", f"= {side.latex}")


def worked(formula: Formula, numbers: Shown) -> list[Math]:
    """The pieces "= the formula in numbers = the result", or the result alone if they would not give it."""
    first, *rest = formula.in_numbers(numbers.inputs)
    if not numbers.redoes or (first == numbers.result and not rest):
        return [equals(numbers.result)]
    return [equals(first), *rest, equals(numbers.result)]
