"""Look inside the Python expressions of a fitted formula, without running them."""

import ast
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmcheck.sources.any_library.formulas import FittedFormula

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: np.power,
    ast.USub: operator.neg,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_METHODS: dict[str, Callable[..., Any]] = {
    "pow": np.power,
    "mul": operator.mul,
    "add": operator.add,
    "sub": operator.sub,
    "abs": np.abs,
}
_ARITHMETIC = ("power", "square", "multiply", "add", "subtract", "abs", "maximum", "minimum", "clip", "where")
_NUMPY = (*_ARITHMETIC, "log", "log2", "log10", "log1p", "exp", "sqrt", "sin", "cos")
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "I": np.asarray,
    "pow": np.power,
    "abs": np.abs,
    **{f"{module}.{name}": getattr(np, name) for module in ("np", "numpy") for name in _NUMPY},
}
_EXACT_ON_INTEGERS = {*_OPERATORS.values(), np.add, np.subtract, np.multiply, np.abs, np.asarray, np.where}
_EXACT_ON_INTEGERS |= {np.maximum, np.minimum, np.clip, np.square}
_EXACT_ON_INTEGERS -= {np.power, operator.truediv}


def parse(code: str) -> ast.expr | None:
    try:
        return ast.parse(code.strip(), mode="eval").body
    except SyntaxError:  # formulaic's own syntax
        return None


def column_behind(code: str, formula: FittedFormula, *, through_c: bool = False) -> Any:
    """The data that a factor stands for if it is a bare name or ``Q("name")``, or ``C()`` of one."""
    if (column := formula.variable(code)) is not None:
        return column
    node = parse(code)
    if through_c and isinstance(node, ast.Call) and ast.unparse(node.func) == "C":
        node = node.args[0] if len(node.args) == 1 and not node.keywords else None
    return _variable(node, formula)


def _variable(node: ast.AST | None, formula: FittedFormula) -> Any:
    match node:
        case ast.Name(id=name) | ast.Call(func=ast.Name(id="Q"), args=[ast.Constant(value=str(name))]):
            return formula.variable(name)
        case (
            ast.Attribute(value=ast.Name(id=frame), attr=name)
            | ast.Subscript(value=ast.Name(id=frame), slice=ast.Constant(value=str(name)))
        ):
            table = formula.variable(frame)
            return table[name] if name in getattr(table, "columns", ()) else None
    return None


def step(node: ast.AST) -> tuple[Callable[..., Any], list[ast.expr]] | None:
    """The operation at this node and its operands, if it is plain arithmetic."""
    match node:
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)], [left, right]
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)], [operand]
        case ast.Call(func=function, args=arguments, keywords=[]) if ast.unparse(function) in _FUNCTIONS:
            return _FUNCTIONS[ast.unparse(function)], arguments
        case ast.Call(func=ast.Attribute(value=owner, attr=name), args=rest, keywords=[]) if name in _METHODS:
            return _METHODS[name], [owner, *rest]
        case ast.Compare(left=left, ops=[test], comparators=[right]) if type(test) in _OPERATORS:
            return _OPERATORS[type(test)], [left, right]
    return None


def value(node: ast.AST, formula: FittedFormula, *, unbounded: bool = False) -> NDArray[Any] | float | None:
    """Plain arithmetic on the rows fitted, in the data's own types or without overflow; None for all else."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, int | float) else None
    if (found := _variable(node, formula)) is not None:
        if isinstance(found, int | float):
            return found
        array = formula.used(found)
        if array.dtype.kind not in "biuf":
            return None
        return _widened(array) if unbounded and array.dtype != bool else array
    if (operation := step(node)) is None:
        return None
    operands = [value(operand, formula, unbounded=unbounded) for operand in operation[1]]
    if any(operand is None for operand in operands):
        return None
    if operation[0] not in _EXACT_ON_INTEGERS:
        operands = [
            np.asarray(each, float) if np.asarray(each).dtype == object else each for each in operands
        ]
    try:
        with np.errstate(all="ignore"):
            result: NDArray[Any] = operation[0](*operands)
    except (ArithmeticError, TypeError, ValueError):
        return None
    return result


def _widened(array: NDArray[Any]) -> NDArray[Any]:
    """Doubles, or Python's integers where doubles would round them."""
    large = array.dtype.kind in "iu" and max(int(array.max()), -int(array.min())) > 2**53
    return array.astype(object if large else float)
