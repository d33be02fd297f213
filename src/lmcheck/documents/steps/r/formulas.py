"""Where a model's formula, weights and subset find their variables: in its data, or outside them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from lmcheck.claims.claim import Specification
from lmcheck.design.deparse import label
from lmcheck.design.parser import parse
from lmcheck.design.syntax import Call, Chain, Group, Name, Node, Subscript, Unary, children, walk
from lmcheck.documents.steps.r.meanings import ATTACHED, Closure, fits_in, is_unmade
from lmcheck.documents.steps.reading import NO_DATA
from lmcheck.documents.steps.steps import UNLISTED, Environment, Step, Within, within
from lmcheck.errors import InputError

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

_OF_FORMULAS = ("~", "+", "-", "*", "/", ":", "^", "%in%", "|")
_ROLES = ("formula", "weights", "subset", "offset")


def surroundings(reader: "Reader", told: Specification, data: Step | None) -> tuple[Step, Specification]:
    """A term that only the code can work out, such as ``resid(m)``, becomes a variable under its own text."""
    if reader.session.inspector is None:
        return data or reader.unmade(""), told
    nodes = {}
    for role in _ROLES:
        with suppress(InputError):
            nodes[role] = parse(getattr(told, role) or "")
    terms = [term for role, node in nodes.items() for term in (_terms(node) if role == "formula" else [node])]
    home = data or _only_frame(reader, terms)
    variables: dict[str, Node] = {}

    def placed(term: Node) -> Node:
        if _needs_the_code(reader, term, home):
            value = reader.vector(term, data)
            variables[label(term)] = within(data, value) if data else value
            return Name(label(term))
        for name in _free_names(term):
            found = reader.look_up(name)
            if not (data and not reader.lacks(data, name)) and (found or reader.setting(ATTACHED)):
                found = reader.outside(Name(name))
                if isinstance(found, Within) or (
                    found is not None and isinstance(found, Step) and not is_unmade(found)
                ):
                    variables[name] = reader.as_vector(found)
                elif isinstance(found, Node) and not isinstance(found, Name):
                    variables[name] = found
            elif home is None and is_unmade(reader.outside(Name(name))):
                unmade.append(name)
        return term

    unmade: list[str] = []
    changed = {
        role: _rewritten(node, placed) if role == "formula" else placed(node) for role, node in nodes.items()
    }
    texts: dict[str, Any] = {role: label(node) for role, node in changed.items() if node != nodes[role]}
    told = told._replace(**texts)
    if home is None:
        if not variables:
            return (*reader.setting(ATTACHED), None)[-2:][0] or reader.unmade(""), told
        variables |= {name: within(reader.unmade(""), Name(name)) for name in unmade}
    return (Environment(UNLISTED, home or NO_DATA, variables) if variables else home or NO_DATA), told


def _is_compound(node: Node) -> bool:
    if isinstance(node, Chain):
        return all(sign in _OF_FORMULAS for sign, _ in node.rest)
    return isinstance(node, Group) or (isinstance(node, Unary) and node.operator != "!")


def _terms(node: Node) -> Iterator[Node]:
    if _is_compound(node):
        for child in children(node):
            yield from _terms(child)
    else:
        yield node


def _rewritten(node: Node, change: Callable[[Node], Node]) -> Node:
    match node:
        case Chain(first, rest) if _is_compound(node):
            return Chain(
                _rewritten(first, change), tuple((sign, _rewritten(each, change)) for sign, each in rest)
            )
        case Group(inner):
            return Group(_rewritten(inner, change))
        case Unary(sign, operand) if _is_compound(node):
            return Unary(sign, _rewritten(operand, change))
    return change(node)


def _is_of_frame(node: Node) -> bool:
    return isinstance(node, Subscript) and (node.bracket != "[" or len(node.arguments) > 1)


def _free_names(node: Node) -> Iterator[str]:
    if isinstance(node, Name) and node.name != ".":
        yield node.name
    for child in children(node)[1 if _is_of_frame(node) else 0 :]:
        yield from _free_names(child)


def _only_frame(reader: "Reader", terms: list[Node]) -> Step | None:
    """The one that all the terms are of, as in ``d$y ~ log(d$x)``."""
    targets = {
        part.target
        for term in terms
        for part in walk(term)
        if isinstance(part, Subscript) and _is_of_frame(part)
    }
    if len(targets) != 1 or any(name for term in terms for name in _free_names(term)):
        return None
    (target,) = targets
    found = reader.outside(target) if isinstance(target, Name) else None
    return found if isinstance(found, Step) else None


def _needs_the_code(reader: "Reader", term: Node, home: Step | None) -> bool:
    """The evaluator of formulas takes ``d$x`` to be a column of the data, whatever ``d`` is."""
    for part in walk(term):
        if isinstance(part, Subscript) and _is_of_frame(part):
            is_own = isinstance(part.target, Name) and reader.outside(part.target) is home
            if not (
                is_own
                and part.bracket == "$"
                and not reader.lacks(home or NO_DATA, reader.text(children(part)[-1]))
            ):
                return True
        elif isinstance(part, Call):
            if isinstance(reader.look_up(part.function), Closure) or part.function in (
                "lag",
                "lead",
                "get",
                "nrow",
            ):
                return part.function != "lag" or "plm" not in reader.packages
        elif (
            isinstance(part, Name)
            and fits_in(reader.look_up(part.name))
            and reader.lacks(home or NO_DATA, part.name)
        ):
            return True
    return False
