"""fixest's ``i()``: a dummy for each chosen level of a factor, alone or times a second variable.

In ``y ~ i(year, treated, ref = 2004)`` the variables are factor(year) and treated. The term has their product
at each year but 2004, and those columns are named ``year::2003:treated`` and so on.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmcheck.design.deparse import label
from lmcheck.design.evaluator import CONSTANTS, Evaluator
from lmcheck.design.faults import EvaluationError, fault_in
from lmcheck.design.frame import Frame
from lmcheck.design.functions.factors import occurring_levels
from lmcheck.design.functions.patterns import grepl
from lmcheck.design.labels import as_text
from lmcheck.design.matching import match_arguments
from lmcheck.design.memory import Whole
from lmcheck.design.settings import fixed, strings
from lmcheck.design.syntax import Argument, Call, Name, Node, names_in
from lmcheck.design.values import Factor, Value, Vector, level_list, read_numbers, text_of
from lmcheck.errors import FormulaError

Cell = tuple[str, ...]  # a level of each factor
_PARAMETERS = ("factor_var", "var", "ref", "keep", "ref2", "keep2")


@dataclass(frozen=True)
class Indicators:
    """One call, as it is written."""

    label: str
    variables: tuple[Node, ...]  # the factor, and any second variable
    names: tuple[str, ...]  # of those, in the columns' names
    choices: tuple[tuple[str, Node], ...]  # whichever of ref, keep, ref2 and keep2 are given


@dataclass(frozen=True)
class Selection:
    """What one call asks for in the data."""

    names: tuple[str, ...]
    n_factors: int  # 1 if the second variable is a number or a condition
    cells: tuple[Cell, ...]  # those wanted, in order
    present: frozenset[Cell]  # those that some row used has
    takes_reference: bool  # whether the first cell is left out where the model has a constant


def read_indicators(node: Node) -> Indicators | None:
    """None unless this is a call of ``i``."""
    if not (isinstance(node, Call) and node.function == "i" and node.package in (None, "fixest")):
        return None
    try:
        matched, _ = match_arguments([(one.name, one.value) for one in node.arguments], _PARAMETERS)
    except EvaluationError as error:
        raise fault_in(label(node), error) from None
    given = {name: value for name, value in matched.items() if value and value != Name("NULL")}
    if "factor_var" not in given:
        raise FormulaError(f"`{label(node)}` names no factor. Write it as in i(year, treated, ref = 2004).")
    first, second = given.pop("factor_var"), given.pop("var", None)
    if second is not None and "ref" not in given and CONSTANTS.keys() >= set(names_in(second)):
        given["ref"], second = second, None  # as in i(year, 2004)
    variables, names = [_as_factor(first)], [label(first)]
    if isinstance(second, Name) and second.name.startswith("i."):
        column = Name(second.name.removeprefix("i."))
        variables.append(_as_factor(column))
        names.append(label(column))
    elif second is not None:
        variables.append(second)
        names.append(label(second))
    if len(variables) == 2 and variables[0] == variables[1]:
        raise FormulaError(f"`{label(node)}` crosses a factor with itself. Name it once.")
    return Indicators(label(node), tuple(variables), tuple(names), tuple(given.items()))


def _as_factor(node: Node) -> Node:
    is_factor = isinstance(node, Call) and node.function in ("factor", "as.factor")
    return node if is_factor else Call("factor", (Argument(None, node),))


def select(call: Indicators, variables: Sequence[int], evaluator: Evaluator, frame: Frame) -> Selection:
    """As in fixest, the reference is chosen among the rows of the subset, complete or not."""
    choices = {name: evaluator.evaluate(node, f"{name} of {call.label}") for name, node in call.choices}
    whole = Whole(evaluator.memory, call.label)
    values = [frame.values[variable] for variable in variables]
    try:
        if any(isinstance(value, Vector) and value.values.ndim == 2 for value in values):
            raise EvaluationError("its second variable has several columns. Write a term for each.")
        factors = [value for value in values if isinstance(value, Factor)]
        selected = whole.pool(lambda: _cells(factors, frame.selected), _union)
        present = whole.pool(lambda: _cells(factors, frame.positions), _union)
        orders = []
        for place, factor in enumerate(factors):
            occurring = {cell[place] for cell in selected}
            levels = [level for level in occurring_levels(whole, factor) if level in occurring]
            wanted = _wanted_levels(levels, choices, suffix="2" if place else "")
            orders.append({level: rank for rank, level in enumerate(wanted)})
        ranked = {
            tuple(order[level] for order, level in zip(orders, cell, strict=True)): cell
            for cell in selected
            if all(level in order for order, level in zip(orders, cell, strict=True))
        }
        if present.isdisjoint(ranked.values()):
            raise EvaluationError("it leaves out every level that the rows used have. Keep more of them.")
    except EvaluationError as error:
        raise fault_in(call.label, error) from None
    cells = tuple(ranked[ranks] for ranks in sorted(ranked))
    return Selection(call.names, len(factors), cells, present, len(factors) == len(values) and not choices)


def _cells(factors: Sequence[Factor], rows: np.ndarray | None) -> frozenset[Cell]:
    """The combinations of levels that these rows have."""
    codes = np.array([factor.codes if rows is None else factor.codes[rows] for factor in factors])
    shape = [len(factor.levels) for factor in factors]
    found = np.unique(np.ravel_multi_index(tuple(codes[:, (codes >= 0).all(axis=0)]), shape))
    places = np.unravel_index(found, shape)
    labels = [[factor.levels[i] for i in own] for factor, own in zip(factors, places, strict=True)]
    return frozenset(zip(*labels, strict=True))


def _union(parts: list[frozenset[Cell]]) -> frozenset[Cell]:
    return frozenset().union(*parts)


def _wanted_levels(levels: list[str], choices: dict[str, Value], suffix: str) -> list[str]:
    keep, ref = f"keep{suffix}", f"ref{suffix}"
    kept = _named_levels(choices[keep], keep, levels) if keep in choices else set(levels)
    left_out = _named_levels(choices[ref], ref, levels) if ref in choices else set()
    return [level for level in levels if level in kept and level not in left_out]


def _named_levels(value: Value, name: str, levels: list[str]) -> set[str]:
    """Values that name no level are passed over, so long as one does. ``ref = TRUE`` is the first level."""
    value, labels = fixed(value, name), strings(value, name)
    if isinstance(value, Factor):
        found = {level for text in labels for level in _levels_like(text, levels)}
    elif value.kind == "logical" and labels == ["TRUE"] and name == "ref":
        found = set(levels[:1])
    else:
        numbers = set(value.exactly()) if value.kind in ("double", "integer") else set()
        pairs = zip(levels, read_numbers(levels), strict=True)
        found = {level for level, number in pairs if level in labels or number in numbers}
    if not found:
        raise EvaluationError(
            f"`{name}` is {level_list(as_text(value).levels) or 'empty'}, which is none of the levels. "
            f"They are {level_list(levels)}."
        )
    return found


def _levels_like(text: str, levels: list[str]) -> list[str]:
    """The level itself, the only one that begins so, or after an @ those that match a pattern."""
    if text in levels:
        return [text]
    if text.startswith("@"):
        matches = grepl(text_of([text[1:]]), text_of(levels)).values
        return [level for level, match in zip(levels, matches, strict=True) if match]
    begun = [level for level in levels if level.startswith(text)]
    return begun if len(begun) == 1 else []
