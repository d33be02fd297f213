"""The values that code spells out, such as a file's name or a list of columns."""

from collections.abc import Sequence

from lmcheck.design.deparse import number_text
from lmcheck.design.syntax import Call, Chain, Group, Name, Node, Numeral, Text, Unary, children
from lmcheck.documents.steps.steps import Blank, NotFollowedError, Within

MAX_LISTED = 20_000  # values in a list that code is read by, as of columns or of the turns of a loop
Constant = str | float | bool
_TRUTHS = {"TRUE": True, "T": True, "FALSE": False, "F": False}


def spelled_out(node: Node) -> list[Constant] | None:
    """None if it takes the evaluator to tell."""
    match node:
        case Within():
            return spelled_out(node.expression) if isinstance(node.data, Blank) and not node.masked else None
        case Text(value) | Numeral(value):
            return [value]
        case Name(name) if name in _TRUTHS:
            return [_TRUTHS[name]]
        case Name("NULL"):
            return []
        case Group(inner):
            return spelled_out(inner)
        case Unary("-", Numeral(number)):
            return [-number]
        case Chain(Numeral(first), ((":", Numeral(last)),)) if 0 <= last - first < MAX_LISTED:
            return [first + step for step in range(int(last - first) + 1)]
        case Call("c"):
            return _end_to_end([spelled_out(part) for part in children(node)])
    return None


def _end_to_end(parts: Sequence[list[Constant] | None]) -> list[Constant] | None:
    values = [value for part in parts for value in part or ()]
    return None if None in parts or len(values) > MAX_LISTED or len(set(map(type, values))) > 1 else values


def as_text(value: Constant) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return value if isinstance(value, str) else number_text(value)


def single(values: Sequence[Constant]) -> Constant:
    if len(values) != 1:
        raise NotFollowedError("it needs one value where it has several, or none")
    return values[0]


def literal(value: Constant) -> Node:
    if isinstance(value, bool):
        return Name(str(value).upper())
    return Text(value) if isinstance(value, str) else Numeral(float(value), float(value).is_integer())
