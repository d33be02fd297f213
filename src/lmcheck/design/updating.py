"""R's ``update`` of a formula: `.` stands for the old side, and the result is written out term by term."""

from dataclasses import replace

from lmcheck.design.deparse import label
from lmcheck.design.effects import split_effects
from lmcheck.design.parser import parse_formula
from lmcheck.design.syntax import Call, Chain, Group, Name, Node, Unary
from lmcheck.design.terms import expand


def with_response(change: str) -> str:
    """``~ . + z`` keeps the response."""
    return f".{change}" if isinstance(change, str) and change.lstrip().startswith("~") else change


def updated_formula(formula: str, change: str) -> str:
    """Absorbed factors stay, unless the change has a `|` of its own."""
    (response, right), (new_response, new_right) = map(parse_formula, (formula, with_response(change)))
    (old, old_effects), (new, effects) = split_effects(right), split_effects(new_right)
    left = label(_with_dot(new_response, response))
    terms = expand(f"{left} ~ {label(_with_dot(new, Group(old)))}", None)
    products = [[member.node for member in term.members] for term in terms.terms]
    products += [[terms.variables[offset]] for offset in terms.offsets]
    written = " + ".join(":".join(map(_as_operand, product)) for product in products)
    effects = old_effects if effects is None else _with_dot(effects, old_effects or Name("."))
    bar = "" if effects is None else f" | {label(effects)}"
    return f"{left} ~ {written or 1}{'' if terms.intercept else ' - 1'}{bar}"


def _as_operand(node: Node) -> str:
    return label(Group(node) if isinstance(node, Chain | Unary) else node)


def _with_dot(node: Node, meaning: Node) -> Node:
    match node:
        case Name("."):
            return meaning
        case Group(inner):
            return Group(_with_dot(inner, meaning))
        case Unary(sign, operand):
            return Unary(sign, _with_dot(operand, meaning))
        case Chain(first, rest):
            inner = Group(meaning) if isinstance(meaning, Chain) else meaning
            return Chain(_with_dot(first, inner), tuple((sign, _with_dot(one, inner)) for sign, one in rest))
        case Call(_, arguments):
            filled = (replace(one, value=one.value and _with_dot(one.value, meaning)) for one in arguments)
            return replace(node, arguments=tuple(filled))
    return node
