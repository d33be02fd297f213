"""The names that R keeps on a vector's values, where the code shows what they are."""

from dataclasses import replace

from lmcheck.design.syntax import Call, Chain, Group, Name, Node, Subscript, Unary, children
from lmcheck.documents.steps.r.meanings import ROW_VALUES
from lmcheck.documents.steps.steps import Fitted, Within, call, listed, within

_KEEPING = ("abs", "sqrt", "round")
_PICKING = ("which", "which.max", "which.min")


def names_of(node: Node) -> Node | None:
    match node:
        case Within(data=Fitted(), expression=Name("estimate")):
            return within(node.data, Name("terms"))
        case Within(data=Fitted(), expression=Name(column)) if column in ROW_VALUES.values():
            return within(node.data, call("as.character", call("row_label")))
        case Within() if not node.masked or isinstance(node.expression, Within):
            inner = names_of(node.expression)
            return inner and within(node.data, inner)
        case Call("c", arguments) if arguments and all(each.name for each in arguments):
            return listed([each.name or "" for each in arguments])
        case Group() | Unary() | Chain():
            return names_of(children(node)[0])
        case Call(function, (first, *_)) if function in _KEEPING and first.value:
            return names_of(first.value)
        case Call(function, (first,)) if function in _PICKING and first.value:
            names = names_of(first.value)
            return names and call("by_name", names, node, names)
        case Call("doubted", (subject, reason)) if subject.value and reason.value:
            names = names_of(subject.value)
            return names and call("doubted", names, reason.value)
        case Call("by_name", (_, index, names_given)):
            return replace(node, arguments=(names_given, index, names_given))
    return None


def subscript_of(target: Node, node: Subscript) -> Node:
    """``node`` has its indices worked out. Text among them picks by name."""
    names, indices = names_of(target), children(node)[1:]
    if names and len(indices) == len(node.arguments) == 1:
        return call("by_name", target, indices[0], names)
    return Subscript(target, "[", node.arguments)
