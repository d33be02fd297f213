"""Evaluate an expression on the data. Nothing is run as Python but the caller's own functions."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from lmcheck.core.design import MAX_COLUMNS
from lmcheck.design import operators
from lmcheck.design.columns import common_type, conform, read_column, type_of
from lmcheck.design.contrast_calls import with_contrast, with_stored_contrast
from lmcheck.design.dataset import Dataset
from lmcheck.design.deparse import label
from lmcheck.design.faults import EvaluationError, fault_in
from lmcheck.design.functions import FUNCTIONS
from lmcheck.design.functions.conversions import as_numeric
from lmcheck.design.functions.sequences import subscript
from lmcheck.design.functions.unknown import unknown_function
from lmcheck.design.labels import with_na_named
from lmcheck.design.limits import MAX_SEQUENCE
from lmcheck.design.memory import Memory, Whole, only
from lmcheck.design.scope import Captured, call_python, is_data, is_own_function, look_up, to_python
from lmcheck.design.settings import whole_number
from lmcheck.design.syntax import (
    Argument,
    Call,
    Chain,
    Group,
    Name,
    Node,
    Numeral,
    Subscript,
    Text,
    Unary,
    column_name,
    names_in,
)
from lmcheck.design.undefined import MAKE_LEVELS, with_nan_level
from lmcheck.design.values import NULL, Factor, Kind, Value, Vector, constant, numeric, text_of

CONSTANTS: dict[str, tuple[float, Kind]] = {
    **dict.fromkeys(("TRUE", "T", "True"), (1.0, "logical")),
    **dict.fromkeys(("FALSE", "F", "False"), (0.0, "logical")),
    **dict.fromkeys(("NA", "NA_integer_", "NA_character_"), (math.nan, "logical")),
    **dict.fromkeys(("NaN", "NA_real_", "np.nan"), (math.nan, "double")),
    **dict.fromkeys(("Inf", "np.inf"), (math.inf, "double")),
    **dict.fromkeys(("pi", "np.pi"), (math.pi, "double")),
    "np.e": (math.e, "double"),
}
_PACKAGES = (None, "base", "stats", "utils", "splines", "dplyr", "MASS", "car")
_OF_A_FRAME = ("nrow", "rownames", "row.names")


class Evaluator:
    """With no scope, a formula reaches only the data's columns and the table of functions."""

    def __init__(self, table: Dataset, memory: Memory, scope: Mapping[str, Any] | None) -> None:
        self.table = table
        self.memory = memory
        self.scope = scope
        self.captured = Captured()
        self.columns: dict[str, Value] = {}
        self.names_read: set[str] = set()
        self.whole = Whole(memory, "")
        self.constants_made = 0
        self.columns_made = 0

    def evaluate(self, node: Node, name: str) -> Value:
        """The value of one variable of the formula, whose label is ``name``."""
        self.whole = Whole(self.memory, name)
        try:
            with np.errstate(all="ignore"):
                value = self.value(node)
            return with_na_named(value) if isinstance(value, Factor) else value
        except EvaluationError as error:
            raise fault_in(name, error) from error.__cause__

    def value(self, node: Node) -> Value:
        match node:
            case Name(name):
                return self.named(name)
            case Numeral(number, integer, whole):
                return Vector.of([Fraction(whole) if whole else number], "integer" if integer else "double")
            case Text(text):
                return text_of([text])
            case Group(inner):
                return self.value(inner)
            case Unary(sign, operand):
                value = self.value(operand)
                return replace(operators.unary(sign, value), per_row=value.per_row)
            case Chain(first, rest):
                left = self.value(first)
                for sign, operand in rest:
                    left = self.operation(sign, left, self.value(operand))
                return left
            case Subscript():
                return self.element(node)
            case Call("Q") if (column := column_name(node)) is not None:
                return self.named(column)
            case Call():
                return self.call(node)

    def operation(self, sign: str, left: Value, right: Value) -> Value:
        per_row = left.per_row or right.per_row
        result: Value
        if sign == "-":
            result = operators.subtract(self.whole_for(per_row), numeric(left), numeric(right))
        else:
            result = operators.binary(sign, left, right)
        return self.spend(replace(result, per_row=per_row))

    def whole_for(self, per_row: bool) -> Whole:
        """Constants are the same in every partition, so their facts are not pooled."""
        return self.whole if per_row else Whole(Memory(), "")

    def argument(self, node: Node | None, *, may_be_function: bool = False) -> Value | None:
        if node is None or node in (Name("NULL"), Name("None")):
            return None if node is None else NULL
        if may_be_function and isinstance(node, Name) and node.name in FUNCTIONS and self.is_free(node.name):
            return text_of([node.name])
        return self.value(node)

    def is_free(self, name: str) -> bool:
        """Whether neither the data nor the caller give the name a meaning of their own."""
        found = None if self.scope is None else look_up(self.scope, name)
        return name not in self.table.keys and not is_data(found) and not is_own_function(found)

    def named(self, name: str) -> Value:
        if name in self.table.keys:
            return self.column(name)
        found = self.table.variables.get(name) if self.scope is None else look_up(self.scope, name)
        if name in CONSTANTS and not (is_data(found) and name in ("T", "F", "pi")):
            return constant(*CONSTANTS[name])
        if isinstance(found, Vector | Factor):
            return found
        if not is_data(found):
            raise self.table.no_column(name)
        return self.outside(name, found)

    def column(self, name: str) -> Value:
        if name not in self.columns:
            value = self.typed(name, read_column(self.table.column(name)))
            self.columns[name] = with_stored_contrast(value, self.table.contrasts.get(name))
        return self.columns[name]

    def typed(self, name: str, value: Value) -> Value:
        """A column in the type that it has in the whole of the fitted data."""
        self.names_read.add(name)
        own = type_of(value)
        wanted = self.memory.recall(("column", name), lambda: own, common_type)
        value = value if wanted == own else conform(value, wanted)
        value.per_row = True
        return value

    def outside(self, name: str, found: Any) -> Value:
        """One of the caller's variables. New data must supply those that run along the data."""
        value = read_column(self.table.aligned(found))
        if len(value) == self.table.length != 1:
            return self.typed(name, value)
        self.captured[name] = value = value.take(np.arange(len(value)))
        return value

    def element(self, node: Subscript) -> Value:
        """``d$x`` and its like, or ``x[index]``."""
        indices = [argument.value for argument in node.arguments]
        name = column_name(node)
        if isinstance(node.target, Name) and node.target.name not in self.table.keys:
            found = None if self.scope is None else look_up(self.scope, node.target.name)
            if name is not None or hasattr(found, "columns") or (found is None and len(indices) == 2):
                return self.column_of(found, name, indices)
        if not indices or indices[-1] is None or indices[:-1] not in ([], [None]):
            raise EvaluationError("a subscript must be x[rows] or m[, column]. Choose rows with `subset`.")
        target, index = self.value(node.target), self.value(indices[-1])
        if len(indices) == 2:
            if not isinstance(target, Vector):
                raise EvaluationError("only a matrix or a frame has columns to choose from.")
            matrix = target.values if target.values.ndim == 2 else target.values[:, None]  # as scale() gives
            place = whole_number(index, "the column", 1, lowest=1, highest=matrix.shape[1])
            return Vector(matrix[:, place - 1], per_row=target.per_row)
        if target.per_row != index.per_row or (
            index.per_row and type_of(index).kind not in ("logical", "missing")
        ):
            self.check_order(target.per_row, "a subscript")
        # One element, such as x[1], is a summary; several still run along the data.
        result = subscript(target, index)
        if target.per_row and not index.per_row and len(result) == 1:
            return replace(self.whole.pool(lambda: result, only), per_row=False)
        return replace(result, per_row=target.per_row or index.per_row)

    def column_of(self, frame: Any, name: str | None, indices: list[Node | None]) -> Value:
        """A column of one of the caller's frames. A frame that is not in reach is taken to be the data."""
        table = Dataset(frame) if is_data(frame) and frame is not self.table.data else self.table
        if name is None:
            if not indices or indices[-1] is None or indices[:-1] not in ([], [None]):
                raise EvaluationError('a frame\'s column must be d$x, d[["x"]] or d[, 2].')
            index = self.value(indices[-1])
            number = whole_number(index, "the column", 1, lowest=1, highest=len(table.keys))
            name = self.whole.pool(lambda: list(table.keys)[number - 1], only)
        if name not in table.keys:
            raise table.no_column(name)
        if table is self.table:
            return self.column(name)
        value = read_column(self.table.aligned(table.column(name)))
        return replace(value, per_row=True) if name in self.table.keys else self.typed(name, value)

    def check_order(self, per_row: bool, what: str) -> None:
        if per_row and self.memory.partitioned:
            raise EvaluationError(
                f"{what} depends on the order of the rows, which partitions do not keep. "
                "Compute it as a column first."
            )

    def call(self, node: Call) -> Value:
        name, arguments = node.function, node.arguments
        found = None if self.scope is None or node.package else look_up(self.scope, name)
        if is_own_function(found):
            return self.python(name, found, arguments)
        if name == "C":
            return with_contrast(node, self.value, self.whole)
        if name in _OF_A_FRAME:
            return self.of_frame(node)
        known = "np" + name.removeprefix("numpy") if name.startswith("numpy.") else name
        owner, _, method = name.rpartition(".")
        is_method = known not in FUNCTIONS and owner in self.table.keys
        if is_method and f".{method}" in FUNCTIONS:
            known, arguments = f".{method}", (Argument(None, Name(owner)), *arguments)
        if known not in FUNCTIONS or node.package not in _PACKAGES:
            if is_method and self.scope is not None and not method.startswith("_"):
                return self.python(None, _Method(method), (Argument(None, Name(owner)), *arguments))
            if callable(found):
                return self.python(name, found, arguments)
            raise unknown_function(name, restricted=self.scope is None)
        function = FUNCTIONS[known]
        takes_function = "FUN" in function.parameters
        values = [(a.name, self.argument(a.value, may_be_function=takes_function)) for a in arguments]
        if known == "cbind":
            values = [(a.name, _titled(a, value)) for a, (_, value) in zip(arguments, values, strict=True)]
        per_row = any(value.per_row for _, value in values if value is not None)
        if known in MAKE_LEVELS and per_row and "NaN" not in names_in(node):  # as in exclude = c(NA, NaN)
            values = [
                (key, with_nan_level(self.whole, a.value, x, self.named) if a.value and x is not None else x)
                for a, (key, x) in zip(arguments, values, strict=True)
            ]
        if known in ("as.numeric", "as.double", "as.integer") and per_row:
            self.check_has_numbers(name, values[0][1])
        self.check_order(per_row and function.reach == "order", f"{name}()")
        result = function(self.whole_for(per_row), values)
        return self.spend(replace(result, per_row=per_row and function.reach != "summary"))

    def check_has_numbers(self, name: str, x: Value | None) -> None:
        """Labels that a file has turned from a factor into text would all become missing."""
        if not (isinstance(x, Factor) and x.text):
            return
        if self.whole.pool(lambda: bool(as_numeric(x).missing().all()), all):
            raise EvaluationError(
                "the text holds no numbers. If it was a factor in R, make it a Categorical or write "
                f"{name}(factor(...)), with its levels in R's order."
            )

    def of_frame(self, node: Call) -> Value:
        """``nrow(d)`` or ``rownames(d)``. A frame that is not in reach is taken to be the data."""
        match node.arguments:
            case (Argument(_, Name(name)),) if name not in self.table.keys:
                found = None if self.scope is None else look_up(self.scope, name)
            case _:
                raise EvaluationError(f"{node.function}() takes the name of the data.")
        self.check_order(True, f"{node.function}()")
        table = Dataset(found) if hasattr(found, "columns") else self.table
        if table.length is None:
            raise EvaluationError(f"{node.function}() needs the data as a frame.")
        if node.function == "nrow":
            return constant(self.whole.pool(lambda: table.length, only), "integer")
        if table.index is None or table.index.inferred_type != "string":
            raise EvaluationError("the data's rows have no names. Make them its index, or use their column.")
        names = self.table.aligned(table.index.to_series())
        return replace(read_column(names), per_row=True)

    def spend(self, result: Value) -> Value:
        """Count what the formula makes, so that many large results cannot exhaust the machine."""
        if not result.per_row:
            self.constants_made += len(result)
        if isinstance(result, Vector) and result.values.ndim == 2:
            self.columns_made += result.values.shape[1]
        if self.constants_made > MAX_SEQUENCE or self.columns_made > MAX_COLUMNS:
            raise EvaluationError(
                f"the formula passes its limit of {MAX_SEQUENCE:,} listed values or {MAX_COLUMNS:,} columns."
            )
        return result

    def python(self, name: str | None, function: Any, arguments: tuple[Argument, ...]) -> Value:
        if name is not None:
            self.captured[name] = function
        given = [(argument.name, self.python_argument(argument.value)) for argument in arguments]
        lengths = [len(value) for _, value in given if isinstance(value, Vector | Factor) and value.per_row]
        converted = [
            (
                key,
                to_python(value, self.table.labels(len(value)))
                if isinstance(value, Vector | Factor)
                else value,
            )
            for key, value in given
        ]
        result = read_column(self.table.aligned(call_python(function, converted)))
        result = result.take(np.arange(len(result)))  # the function may have returned the caller's own array
        summary = self.whole.pool(lambda: result if lengths and len(result) != lengths[0] else None, only)
        return replace(result, per_row=bool(lengths)) if summary is None else summary

    def python_argument(self, node: Node | None) -> Any:
        """A function, a type or a dict goes to a Python function as it is."""
        if isinstance(node, Name) and node.name not in self.table.keys and self.scope is not None:
            found = look_up(self.scope, node.name)
            if callable(found) or isinstance(found, Mapping):
                self.captured[node.name] = found
                return found
            if found is None and node.name in ("float", "int", "str", "bool"):
                return node.name
        return None if (value := self.argument(node)) is NULL else value


class _Method:
    """A method of a pandas column, as in ``x.shift(1)``."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, column: Any, *arguments: Any, **keywords: Any) -> Any:
        return getattr(column, self.name)(*arguments, **keywords)


def _titled(argument: Argument, value: Value | None) -> Value | None:
    """An argument of cbind(), with the name that its column takes."""
    if not isinstance(value, Vector) or value is NULL or value.values.ndim == 2:
        return value
    title = argument.name or (label(argument.value) if isinstance(argument.value, Name) else "")
    return replace(value, suffixes=(title.strip("`"),))
