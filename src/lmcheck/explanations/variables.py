"""What a formula's expressions stand for, and what to call them in a sentence."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from lmcheck.core.design import Part, Variable
from lmcheck.core.text import printable
from lmcheck.errors import InputError
from lmcheck.writing.prose import name

_CALL = re.compile(r"(?:np\.|numpy\.|math\.)?([\w.]+)\((.*)\)", re.DOTALL)
_PIECE = re.compile(r"""`[^`]*`|"[^"]*"|'[^']*'|[\w.]+|.""", re.DOTALL)
_FACTORS = {"factor", "as.factor", "ordered", "as.ordered", "relevel", "C"}
_BASES = {"log": math.e, "log2": 2.0, "log10": 10.0}


class OuterCall(NamedTuple):
    function: str
    arguments: list[str]


def call_of(label: str) -> OuterCall:
    """The outermost call of an expression, looking through ``I``. No function if it is not one call."""
    match = _CALL.fullmatch(label.strip())
    if match is None:
        return OuterCall("", [])
    arguments, depth = [""], 0
    for piece in _PIECE.findall(match[2]):
        depth += (piece in ("(", "[")) - (piece in (")", "]"))
        if depth < 0:  # as in log(x) + log(z)
            return OuterCall("", [])
        if piece == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += piece
    if match[1] == "I" and (inner := call_of(match[2])).function:
        return inner
    return OuterCall(match[1], [argument.strip() for argument in arguments])


def logarithm_of(label: str) -> tuple[str, float] | None:
    """The expression whose logarithm this is, and the natural logarithm of the base."""
    function, arguments = call_of(label)
    if function not in _BASES or len(arguments) > 1 + (function == "log") or "=" in arguments[0]:
        return None
    try:
        base = float(arguments[1].rpartition("=")[2]) if len(arguments) == 2 else _BASES[function]
    except ValueError:
        return None
    return (arguments[0], math.log(base)) if base > 1 else None


def standardised_of(label: str) -> str | None:
    """The expression that this one centres and divides by its standard deviation."""
    function, arguments = call_of(label)
    return arguments[0] if function in ("scale", "standardize") and len(arguments) == 1 else None


def two_values(variable: Variable) -> tuple[float, float] | None:
    """The lower and the higher value of a numeric variable that has just two, as a dummy does."""
    values = variable.values
    if variable.levels or values is None or values.ndim != 1 or len(np.unique(values[:50])) > 2:
        return None
    low, high = float(values.min()), float(values.max())
    return (low, high) if low < high and ((values == low) | (values == high)).all() else None


def count_of_groups(variable: Variable) -> int:
    """0 for a numeric variable, unless it is a dummy."""
    return len(variable.levels or two_values(variable) or ())


def natural_step(variable: Variable) -> float:
    """One unit, or a power of ten where a unit is most of the variable's range or a speck of it."""
    span = 0.0 if variable.values is None else float(np.ptp(variable.values))
    if 0 < span < 2:
        return float(10.0 ** math.floor(math.log10(span / 2)))
    return float(10.0 ** math.floor(math.log10(span / 5))) if 5000 <= span < math.inf else 1.0


def _unquoted(label: str) -> str:
    function, arguments = call_of(label)
    if function == "Q":
        return arguments[0][1:-1]
    return label[1:-1] if re.fullmatch("`[^`]*`", label) else label


@dataclass(frozen=True)
class Names:
    """``labels`` maps a column or an expression, or a pair of one and a level, to the words for it."""

    labels: Mapping[Any, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.labels, Mapping):
            raise InputError(
                f"labels is a {type(self.labels).__name__}. Give a dict from names to words, such as "
                "{'wt': 'weight'}."
            )
        for key, label in self.labels.items():
            if not (isinstance(label, str) and label.strip()):
                raise InputError(
                    f"The label for {key!r} is {label!r}. Give the words to use for it, as text."
                )

    def of(self, expression: str) -> str:
        """Its label; or else the expression, with the label of any column in it."""
        bare = _unquoted(expression)
        for key in (expression, bare):
            if key in self.labels:
                return printable(self.labels[key])
        if bare != expression:
            return name(bare)
        pieces = _PIECE.findall(expression)
        labelled = [
            piece if after == "(" else self.labels.get(_unquoted(piece), piece)
            for piece, after in zip(pieces, [*pieces[1:], ""], strict=True)
        ]
        return name(expression) if labelled == pieces else printable("".join(labelled))

    def _key(self, variable: Variable) -> str:
        """A factor goes by the name of its column, not by the call that made it one."""
        label = variable.label
        while variable.levels and label not in self.labels and (call := call_of(label)).function in _FACTORS:
            label = call.arguments[0]
        return label

    def variable(self, variable: Variable) -> str:
        return self.of(self._key(variable))

    def level(self, part: Part, level: str | None) -> str:
        """``cyl = 6``, or the label for that level."""
        keys = (part.variable.label, _unquoted(self._key(part.variable)), *part.variable.sources[:1])
        for key, label in self.labels.items():
            if isinstance(key, tuple) and len(key) == 2 and key[0] in keys and _same(key[1], level):
                return printable(label)
        called = self.variable(part.variable)
        if _is_bare_condition(self._key(part.variable)) and self._key(part.variable) not in self.labels:
            called = f"({called})"
        return f"{called} = {name(level)}"


def _is_bare_condition(expression: str) -> bool:
    """Such as ``x > 0``, which needs brackets before ``= TRUE``."""
    return bool(set(_PIECE.findall(expression)) & set("<>=!&|%")) and not call_of(expression).function


def _same(given: object, level: str | None) -> bool:
    return (str(given).upper() if isinstance(given, bool) else str(given)) == level
