"""Each statistic's name, formula and meaning, kept beside the function that computes it."""

import ast
import inspect
from collections.abc import Callable
from typing import Any, Generic, Literal, Self, TypeVar, overload

import numpy as np

from lmcheck.manual import floors

Value = TypeVar("Value")
Shape = Literal["model", "term", "row", "quartile", "pair"]  # what there is one value for
Kind = Literal["amount", "count", "probability", "condition"]  # which decides how values are compared
Floor = Callable[[Any], Any]


class _Catalogue(dict[str, "Statistic[Any]"]):
    """It lists the statistics, and also answers for each kind of number that only a source defines."""

    def __missing__(self, name: str) -> "Statistic[Any]":
        return _KINDS_OF_NUMBER[name]


CATALOGUE = _Catalogue()
# For each p-value, the statistic that still has its digits below the range of a double.
LOGARITHMS = {"p_value": "log_p_value", "f_p_value": "log_f_p_value"}


class Statistic(Generic[Value]):
    """A read-only attribute that is computed on first use.

    ``symbol`` is LaTeX. ``formula`` is a Python expression in other statistics, and holds for
    classical errors; it is None for one that comes straight from the data. The function's docstring
    is the meaning. ``floor`` gives the least size by which a difference in the statistic is judged, for one
    that may be near 0.
    """

    def __init__(
        self,
        compute: Callable[[Any], Value],
        label: str,
        symbol: str,
        formula: str | None,
        per: Shape,
        kind: Kind,
        floor: Floor | None,
        *,
        listed: bool = True,
    ) -> None:
        self.compute = compute
        self.per = per
        self.kind = kind
        self.floor = floor
        self.name = compute.__name__
        self.label = label
        self.symbol = symbol
        self.formula = formula
        self.__doc__ = compute.__doc__
        if listed:
            CATALOGUE[self.name] = self

    @property
    def meaning(self) -> str:
        return " ".join(inspect.cleandoc(self.__doc__ or "").split())

    @property
    def inputs(self) -> tuple[str, ...]:
        """The statistics that the formula reads."""
        nodes = ast.walk(ast.parse(self.formula or "0", mode="eval"))
        return tuple(dict.fromkeys(n.id for n in nodes if isinstance(n, ast.Name) and n.id in CATALOGUE))

    @overload
    def __get__(self, owner: None, kind: type) -> Self: ...
    @overload
    def __get__(self, owner: object, kind: type) -> Value: ...
    def __get__(self, owner: object, kind: type) -> Self | Value:
        if owner is None:
            return self
        value = self.compute(owner)
        if isinstance(value, np.ndarray):
            value.setflags(write=False)
        vars(owner)[self.name] = value
        return value


def statistic(
    label: str,
    symbol: str,
    formula: str | None = None,
    *,
    per: Shape = "model",
    kind: Kind = "amount",
    floor: Floor | None = None,
) -> Callable[[Callable[[Any], Value]], Statistic[Value]]:
    return lambda compute: Statistic(compute, label, symbol, formula, per, kind, floor)


def _kind_of_number(kind: Kind, floor: Floor | None = None) -> Statistic[None]:
    """An entry with a tolerance and no value."""
    return Statistic(lambda statistics: None, kind, "", None, "model", kind, floor, listed=False)


_KINDS_OF_NUMBER = {
    "an amount": _kind_of_number("amount"),
    "a score": _kind_of_number("amount", floors.unit),  # a test statistic, which may be near 0
    "a chance": _kind_of_number("probability"),
    "a count": _kind_of_number("count"),
}
