"""Expand a formula into its terms, in R's order.

In ``y ~ a * x - a``, the variables are y, a and x, and the terms are x and a:x. While a formula is
expanded, a term is an integer whose bits stand for the expressions that it multiplies.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NamedTuple

from lmcheck.core.design import MAX_COLUMNS
from lmcheck.design.deparse import deparse, label
from lmcheck.design.effects import Effect, read_effects, split_effects
from lmcheck.design.indicators import Indicators, read_indicators
from lmcheck.design.limits import MAX_CROSSINGS
from lmcheck.design.parser import parse_formula
from lmcheck.design.syntax import Call, Chain, Group, Name, Node, Numeral, Text, Unary, names_in, walk
from lmcheck.errors import FormulaError

_OPERATORS = frozenset({"+", "-", "*", "/", ":", "^", "%in%"})
_RESPONSE = 1


class Member(NamedTuple):
    """One of the expressions whose product is a term."""

    node: Node
    variables: tuple[int, ...]  # one, but for a call of i() that has two
    indicators: Indicators | None


@dataclass(frozen=True)
class Term:
    label: str
    members: tuple[Member, ...]
    # For each member, whether earlier terms cover the rest of this one, so that a factor needs contrasts.
    covered: tuple[bool, ...]

    @property
    def variables(self) -> list[int]:
        return [variable for member in self.members for variable in member.variables]


@dataclass(frozen=True)
class Terms:
    written: Node
    text: str  # with `.` written out
    variables: tuple[Node, ...]  # the response first; one that no term uses still drops its missing rows
    labels: tuple[str, ...]
    terms: tuple[Term, ...]
    offsets: tuple[int, ...]
    intercept: bool
    warnings: tuple[str, ...]
    effects: tuple[Effect, ...]  # absorbed


def expand(formula: str, columns: Sequence[str] | None) -> Terms:
    """``columns`` are those that `.` can stand for."""
    response, written = parse_formula(formula)
    right, after_bar = split_effects(written)
    effects, bar = read_effects(after_bar), () if after_bar is None else (("|", after_bar),)
    # As in R, a column that is only called like a function of the response counts as used by it.
    functions = {part.function for part in walk(response) if isinstance(part, Call)}
    right = _replace_dot(right, columns, {*names_in(Chain(response, bar)), *functions}, bare=True)
    expansion = _Expansion(response)
    masks = expansion.terms(right, adding=True)
    members, variables = _members(expansion.expressions)
    labels = tuple(variables)
    offsets = [i for i, node in enumerate(expansion.expressions) if _is_offset(node)]
    offset_bits = sum(1 << i for i in offsets)
    masks = sorted((mask for mask in masks if not mask & offset_bits), key=int.bit_count)
    if _RESPONSE in masks:
        expansion.warnings.append(
            f"The response `{labels[0]}` is also among the terms, and was dropped there."
        )
    return Terms(
        written=Chain(response, (("~", written),)),
        text=deparse(Chain(response, (("~", Chain(right, bar) if bar else right),))),
        variables=tuple(variables.values()),
        labels=labels,
        terms=tuple(_described(masks, members, tuple(expansion.bits))),
        offsets=tuple(members[i].variables[0] for i in offsets),
        intercept=expansion.intercept or bool(effects),
        warnings=tuple(expansion.warnings),
        effects=effects,
    )


def _is_offset(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "offset"


def _members(expressions: list[Node]) -> tuple[list[Member], dict[str, Node]]:
    """Each expression with the places of its variables; and those variables, by label."""
    members: list[Member] = []
    variables: dict[str, Node] = {}
    places: dict[str, int] = {}
    for expression in expressions:
        indicators = read_indicators(expression) if members else None  # the response is only evaluated
        own = {label(node): node for node in (indicators.variables if indicators else [expression])}
        variables.update(own)
        found = tuple(places.setdefault(name, len(places)) for name in own)
        members.append(Member(expression, found, indicators))
    return members, variables


def _described(masks: list[int], members: list[Member], labels: tuple[str, ...]) -> Iterable[Term]:
    covered = {0}  # earlier terms, and what is left of them without one variable; no degree is higher
    for mask in masks:
        bits, rest = [], mask
        while rest:
            bits.append((rest & -rest).bit_length() - 1)
            rest &= rest - 1
        margins = [mask ^ (1 << i) for i in bits]
        if mask != _RESPONSE:
            name = ":".join(labels[i] for i in bits)
            term = Term(name, tuple(members[i] for i in bits), tuple(margin in covered for margin in margins))
            if len(set(term.variables)) < len(term.variables):
                raise FormulaError(f"`{name}` has a variable both inside i() and beside it. Name it once.")
            yield term
        covered.update(margins, [mask])


def _replace_dot(node: Node, columns: Sequence[str] | None, taken: set[str], *, bare: bool) -> Node:
    """``bare`` says that a sum needs no parentheses here."""
    match node:
        case Name("."):
            if columns is None:
                raise FormulaError("`.` stands for the other columns of the data, and there are no data.")
            names = [Name(column) for column in columns if column not in taken]
            if len(names) < 2:
                return names[0] if names else node
            total = Chain(names[0], tuple(("+", name) for name in names[1:]))
            return total if bare else Group(total)
        case Group(inner):
            return Group(_replace_dot(inner, columns, taken, bare=True))
        case Unary("+" | "-" as sign, operand):
            return Unary(sign, _replace_dot(operand, columns, taken, bare=False))
        case Chain(first, rest) if rest[0][0] in _OPERATORS:
            return Chain(
                _replace_dot(first, columns, taken, bare=rest[0][0] == "+"),
                tuple((sign, _replace_dot(operand, columns, taken, bare=False)) for sign, operand in rest),
            )
    return node


class _Expansion:
    def __init__(self, response: Node) -> None:
        self.expressions = [response]
        self.bits = {label(response): _RESPONSE}
        self.intercept = True
        self.warnings: list[str] = []
        self.crossings = 0

    def terms(self, node: Node, *, adding: bool) -> list[int]:
        """``adding`` is false inside what is being removed, where 1 takes the intercept away."""
        match node:
            case Name("NULL" | "."):
                return []
            case Numeral(0 | 1) | Name("TRUE" | "FALSE"):
                self.intercept = adding == (node == Name("TRUE") or getattr(node, "value", 0) == 1)
                return []
            case Numeral():
                raise FormulaError(
                    f"The number {label(node)} cannot be a term. Arithmetic goes inside I(), as in I(x / 2)."
                )
            case Text():
                raise FormulaError(
                    f"The text {label(node)} cannot be a term. Put a column's name in backticks."
                )
            case Group(inner) | Unary("+", inner):
                return self.terms(inner, adding=adding)
            case Unary("-", inner):
                self.terms(inner, adding=not adding)
                return []
            case Chain(first, rest) if all(sign in _OPERATORS for sign, _ in rest):
                return self.chain(node, adding=adding)
            case Chain(first, rest) if rest[-1][0] == "%in%":  # after %% or %/%, which make a variable
                return self.chain(Chain(Chain(first, rest[:-1]), rest[-1:]), adding=adding)
            case Chain(Numeral() | Chain(Numeral()), (("|" | "||", _),)):
                raise FormulaError(f"`({label(node)})` is a random effect, which a linear model cannot have.")
        name = label(node)
        if name not in self.bits:
            self.bits[name] = 1 << len(self.expressions)
            self.expressions.append(node)
            _check_count(len(self.expressions) - 1)
        return [self.bits[name]]

    def chain(self, node: Chain, *, adding: bool) -> list[int]:
        left = dict.fromkeys(self.terms(node.first, adding=adding))
        for sign, operand in node.rest:
            if sign == "^":
                left = self.power(list(left), operand, node)
                continue
            right = self.terms(operand, adding=adding != (sign == "-"))
            if sign == "+":
                left.update(dict.fromkeys(right))
            elif sign == "-":
                for term in right:
                    left.pop(term, None)
            elif left:
                left = dict.fromkeys(self.product(sign, list(left), right))
            elif right:
                self.warnings.append(f"`{label(node)}` adds no term. For arithmetic, write I({label(node)}).")
            _check_count(len(left))
        return list(left)

    def product(self, sign: str, left: list[int], right: list[int]) -> list[int]:
        if sign == ":":
            return self.cross(left, right)
        if sign == "*":
            return left + right + self.cross(left, right)
        if sign == "/":
            return left + self.cross([reduce(or_, left)], right)
        return self.cross(left, [reduce(or_, right, 0)])

    def cross(self, left: list[int], right: list[int]) -> list[int]:
        self.crossings += len(left) * len(right)
        if self.crossings > MAX_CROSSINGS:
            raise _too_many()
        terms: dict[int, None] = {}
        for one in left:
            terms.update(dict.fromkeys([one | other for other in right]))
            _check_count(len(terms))
        return list(terms)

    def power(self, base: list[int], exponent: Node, node: Chain) -> dict[int, None]:
        advice = f"In a formula, `^` crosses terms. For a power, write I({label(node)})."
        if not isinstance(exponent, Numeral) or not 2 <= exponent.value < 2**31:
            raise FormulaError(f"`{label(node)}` needs a whole exponent of 2 or more. {advice}")
        terms = base
        for _ in range(int(exponent.value) - 1):
            terms, before = self.cross(base, terms), terms
            if terms == before:
                break
        if len(base) == 1:
            self.warnings.append(f"`{label(node)}` is the same as `{label(node.first)}`. {advice}")
        return dict.fromkeys(terms)


def _check_count(count: int) -> None:
    if count > MAX_COLUMNS:
        raise _too_many()


def _too_many() -> FormulaError:
    return FormulaError(
        f"The formula expands to too many terms: the limit is {MAX_COLUMNS:,}. "
        "Use fewer variables, or interactions of a lower order."
    )
