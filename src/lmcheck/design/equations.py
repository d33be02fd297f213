"""Linear equations in a model's coefficient names, such as ``2 * income = education``. Nothing is run."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from lmcheck.core.design import Design
from lmcheck.design.limits import MAX_CHARACTERS, MAX_NESTING
from lmcheck.errors import InputError

_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_SIGN = re.compile(r"==|[-+*/(),=\N{MINUS SIGN}]")
_QUOTED = re.compile(r"`((?:[^`\\]|\\.)+)`")
_WORD = re.compile(r"(?:[^\s=+*/,()\[\]<>-]|\([^()]*\)|\[[^\[\]]*\])+")
_CONSTANT, _ZERO, _ONE = -1, Fraction(0), Fraction(1)
_MOST_BITS = 4000  # of a number's numerator and denominator together

Sum = dict[int, Fraction]  # by column, and the constant
Token = str | Sum


class LinearEquation(NamedTuple):
    weights: dict[int, Fraction]  # of the coefficients, by column
    value: Fraction


def read_equations(text: str, design: Design) -> list[LinearEquation]:
    """A side that is left out is 0. ``a = b = c`` is two equations, and so is ``a = 1, b = 2``."""
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_CHARACTERS:
        raise InputError(
            f"An equation must be text of up to {MAX_CHARACTERS:,} characters, such as 'x = 2 * z', "
            f"not {text!r:.60}."
        )
    return _EquationReader(text, list(_tokens(text, design))).equations()


def _tokens(text: str, design: Design) -> Iterator[Token]:
    """The longest name that fits is taken, so one with spaces or signs in it needs no backticks."""
    names = {column.alias: j for j, column in reversed(list(enumerate(design.columns))) if column.alias}
    names |= {column.name: j for j, column in reversed(list(enumerate(design.columns)))}
    lengths = sorted(set(map(len, names)), reverse=True)
    place = 0
    while place < len(text):
        if text[place].isspace():
            place += 1
            continue
        name = next((n for n in (text[place : place + size] for size in lengths) if n in names), "")
        runs_on = name and re.match(r"[\w.:`]", text[place + len(name) : place + len(name) + 1])
        number = _NUMBER.match(text, place)
        if name and not runs_on and not (number and len(number[0]) >= len(name)):
            found = name
            yield {names[name]: _ONE}
        elif number:
            found = number[0]
            yield {_CONSTANT: _exactly(found)}
        elif sign := _SIGN.match(text, place):
            found = sign[0]
            yield {"==": "=", "\N{MINUS SIGN}": "-"}.get(found, found)
        elif word := _QUOTED.match(text, place) or _WORD.match(text, place):
            found = word[0]
            if found[0] == "^":
                raise _fault(text, "is not linear in the coefficients")
            yield {design.position(found if word.re is _WORD else word[1].replace("\\`", "`")): _ONE}
        else:
            raise _fault(text, f"has `{text[place]}`, which an equation cannot have")
        place += len(found)


def _exactly(numeral: str) -> Fraction:
    if len(numeral) > 400 or math.isinf(float(numeral)):
        raise InputError(f"The number {numeral[:40]} is beyond the range of a double. Rescale the variable.")
    return Fraction(numeral) if float(numeral) else _ZERO


def _fault(text: str, what: str) -> InputError:
    return InputError(
        f"`{text[:200]}` {what}. Write sums of coefficients times numbers, as in `x + 2 * z = 1`."
    )


class _EquationReader:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text = text
        self.tokens = ["", *reversed(tokens)]

    def accept(self, *signs: str) -> str:
        return str(self.tokens.pop()) if self.tokens[-1] in signs else ""

    def equations(self) -> list[LinearEquation]:
        found: list[LinearEquation] = []
        while not found or self.accept(","):
            sides = [self.sum(0)]
            while self.accept("="):
                sides.append(self.sum(0))
            found += [self.equation(*pair) for pair in pairwise(sides if len(sides) > 1 else [*sides, {}])]
        if self.tokens != [""]:
            raise _fault(self.text, "goes on where it should end")
        return found

    def equation(self, left: Sum, right: Sum) -> LinearEquation:
        weights = _plus(dict(left), right, -1)
        value = -weights.pop(_CONSTANT, _ZERO)
        if not any(weights.values()):
            raise _fault(self.text, "says nothing of any coefficient")
        numbers = (value, *weights.values())
        if any(abs(n.numerator.bit_length() - n.denominator.bit_length()) > 1000 for n in numbers):
            raise _fault(self.text, "has a number beyond the range of a double")
        return LinearEquation({column: weight for column, weight in weights.items() if weight}, value)

    def sum(self, depth: int) -> Sum:
        total = self.product(depth)
        while sign := self.accept("+", "-"):
            total = _plus(total, self.product(depth), 1 if sign == "+" else -1)
        return total

    def product(self, depth: int) -> Sum:
        """As in car, a number may stand before a name with no sign between."""
        left = self.factor(depth)
        while (sign := self.accept("*", "/")) or (_is_number(left) and _is_name(self.tokens[-1])):
            right = self.factor(depth)
            if sign != "/" and _is_number(left):
                left, right = right, left
            if not _is_number(right):
                raise _fault(self.text, "is not linear in the coefficients")
            number = right[_CONSTANT]
            if sign == "/" and not number:
                raise _fault(self.text, "divides by 0")
            left = _plus({}, left, 1 / number if sign == "/" else number)
            if any((w.numerator * w.denominator).bit_length() > _MOST_BITS for w in left.values()):
                raise _fault(self.text, "has a number beyond the range of a double")
        return left

    def factor(self, depth: int) -> Sum:
        if depth > MAX_NESTING:
            raise _fault(self.text, f"is nested more than {MAX_NESTING} deep")
        if sign := self.accept("+", "-"):
            return _plus({}, self.factor(depth + 1), 1 if sign == "+" else -1)
        if self.accept("("):
            inner = self.sum(depth + 1)
            if not self.accept(")"):
                raise _fault(self.text, "has a `(` that is never closed")
            return inner
        if isinstance(token := self.tokens.pop(), str):
            raise _fault(
                self.text, f"needs a coefficient or a number {f'before `{token}`' if token else 'at its end'}"
            )
        return token


def _plus(total: Sum, other: Sum, times: Fraction | int) -> Sum:
    for column, weight in other.items():
        scaled = weight if times == 1 else weight * times
        total[column] = total[column] + scaled if column in total else scaled
    return total


def _is_number(value: Sum) -> bool:
    return value.keys() == {_CONSTANT}


def _is_name(token: Token) -> bool:
    return isinstance(token, dict) and not _is_number(token)
