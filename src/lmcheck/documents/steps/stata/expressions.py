"""Stata's expressions, parsed to trees. Where Stata differs from R, a tree calls one of ``functions``.

A missing number is above every other and counts as true, and a result that is not finite is missing.
"""

import math
import re
from collections.abc import Callable, Sequence
from typing import Protocol

from lmcheck.design.limits import MAX_NESTING
from lmcheck.design.syntax import Call, Chain, Name, Node, Numeral, Text, Unary
from lmcheck.documents.steps.steps import NotFollowedError, call

MISSING = Numeral(math.nan)
ROW, ROWS = call("row_number"), call("n")
OPERATORS = r"(?:[LFDSlfds]\d{0,4})+"  # of time series, such as L2 or LD

_TOKEN = re.compile(
    rf"""\s*(?:(?P<text>`".*?"'|"[^"]*")|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"""
    rf"|(?P<stored>[rec]\(\s*\w+\s*\)|_(?:b|coef|se)\[[^\]]*\]|t[dwmqh]\([^()]*\))"
    rf"|(?P<name>(?:{OPERATORS}\.)*[^\W\d]\w*(?:~\w*)?(?<!~))"
    r"|(?P<missing>\.[a-z]?(?!\w))|(?P<sign>[=!~<>] ?=|[-+*/^&|!~<>()\[\],]))"
)
_COMPARISONS = ("==", "!=", "~=", "<", "<=", ">", ">=")
# Functions that R has too, by Stata's name.
_SHARED = {
    **{name: name for name in ("abs", "exp", "floor", "log10", "sign", "sqrt", "expm1", "log1p", "logit")},
    **{name: name for name in ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh")},
    "asinh": "asinh",
    "ln": "log",
    "log": "log",
    "ln1p": "log1p",
    "ceil": "ceiling",
    "int": "trunc",
    "trunc": "trunc",
    "normal": "pnorm",
    "invnormal": "qnorm",
    "invnorm": "qnorm",
    "invlogit": "plogis",
    "real": "as.numeric",
    "length": "nchar",
    "strlen": "nchar",
    "ustrlen": "nchar",
}
_OF_TEXT = ("substr", "subinstr", "string", "trim", "ltrim", "rtrim", "lower", "upper", "word")
_OWN = (
    *(*_OF_TEXT, "float", "round", "mod", "min", "max", "missing", "inrange", "cond", "strpos", "strmatch"),
    *("mdy", "year", "month", "day", "quarter", "dow", "ym", "yq", "mofd", "qofd", "yofd", "dofm", "dofq"),
)
_SYNONYMS = {"mi": "missing", "strofreal": "string", "index": "strpos", "usubstr": "substr"} | {
    f"{prefix}{name}": name
    for prefix in ("str", "ustr")
    for name in ("trim", "ltrim", "rtrim", "lower", "upper")
}
_RANDOM = re.compile(r"uniform|r(?:uniform|uniformint|normal|binomial|poisson|chi2|t|beta|gamma|exponential)")


class Scope(Protocol):
    def named(self, name: str) -> Node:
        """A variable, with any time-series operators, or a scalar."""

    def stored(self, name: str) -> Node:
        """A result, such as ``r(mean)`` or ``_b[x]``."""


def own(function: str, *values: Node) -> Call:
    return call(f"stata.{function}", *values)


def binary(left: Node, sign: str, right: Node) -> Node:
    return own(sign, left, right) if sign in _COMPARISONS else Chain(left, ((sign, right),))


def is_true(value: Node) -> Node:
    return own("all", value)


def is_present(*values: Node) -> Node:
    return own("not", own("missing", *values))


def only_where(condition: Node | None, value: Node, otherwise: Node = MISSING) -> Node:
    return value if condition is None else own("cond", condition, value, otherwise)


def read_expression(text: str, scope: Scope, where: Node | None = None) -> Node:
    """``where`` picks the rows that a running ``sum()`` adds."""
    parser = _Parser(text, scope, where)
    node = parser.disjunction()
    if parser.rest:
        raise NotFollowedError(f"lmcheck cannot read the expression at `{parser.rest:.30}`")
    return node


def after_expression(text: str) -> str:
    """The command that follows the condition of ``if``."""
    depth, is_complete, place = 0, False, 0
    while token := _TOKEN.match(text, place):
        sign = token["sign"]
        if is_complete and not depth and not sign:
            break
        depth += (sign in ("(", "[")) - (sign in (")", "]"))
        is_complete, place = sign in (None, ")", "]"), token.end()
    return text[place:].strip()


class _Parser:
    def __init__(self, text: str, scope: Scope, where: Node | None) -> None:
        self.text, self.scope, self.where = text, scope, where
        self.place = self.depth = 0

    @property
    def rest(self) -> str:
        return self.text[self.place :].strip()

    def take(self, *signs: str) -> str | None:
        token = _TOKEN.match(self.text, self.place)
        if not token or (sign := (token["sign"] or "").replace(" ", "")) not in signs:
            return None
        self.place = token.end()
        return sign

    def expect(self, sign: str) -> None:
        if not self.take(sign):
            raise NotFollowedError(f"lmcheck cannot read the expression at `{self.rest:.30}`")

    def series(self, operand: Callable[[], Node], *signs: str) -> tuple[Node, list[tuple[str, Node]]]:
        first, rest = operand(), []
        while sign := self.take(*signs):
            rest.append((sign, operand()))
        return first, rest

    def nested(self, read: Callable[[], Node]) -> Node:
        self.depth += 1
        if self.depth > MAX_NESTING // 2:
            raise NotFollowedError(f"its expression is nested past the limit of {MAX_NESTING // 2}")
        node = read()
        self.depth -= 1
        return node

    def disjunction(self) -> Node:
        first, rest = self.series(self.conjunction, "|")
        return own("any", first, *(node for _, node in rest)) if rest else first

    def conjunction(self) -> Node:
        first, rest = self.series(self.comparison, "&")
        return own("all", first, *(node for _, node in rest)) if rest else first

    def comparison(self) -> Node:
        left, rest = self.series(self.sum, *_COMPARISONS)
        if len(rest) > MAX_NESTING:
            raise NotFollowedError(f"its expression is nested past the limit of {MAX_NESTING}")
        for sign, right in rest:
            left = binary(left, sign.replace("~", "!"), right)
        return left

    def sum(self) -> Node:
        first, rest = self.series(self.product, "+", "-")
        if rest and all(sign == "+" for sign, _ in rest):  # which also joins text
            return own("plus", first, *(node for _, node in rest))
        return Chain(first, tuple(rest)) if rest else first

    def product(self) -> Node:
        first, rest = self.series(self.negation, "*", "/")
        return own("finite", Chain(first, tuple(rest))) if rest else first

    def negation(self) -> Node:
        if sign := self.take("-", "+"):
            return Unary(sign, self.nested(self.negation))
        first, rest = self.series(self.inversion, "^")
        return own("power", first, *(node for _, node in rest)) if rest else first

    def inversion(self) -> Node:
        if sign := self.take("!", "~", "-"):
            operand = self.nested(self.inversion)
            return Unary(sign, operand) if sign == "-" else own("not", operand)
        return self.atom()

    def atom(self) -> Node:
        if self.take("("):
            inner = self.nested(self.disjunction)
            self.expect(")")
            return inner
        if not (token := _TOKEN.match(self.text, self.place)) or token["sign"]:
            raise NotFollowedError(f"lmcheck cannot read the expression at `{self.rest:.30}`")
        self.place, word = token.end(), token[0].strip()
        match token.lastgroup:
            case "text":
                return Text(word[2:-2] if word.startswith("`") else word[1:-1])
            case "number":
                return Numeral(float(word))
            case "missing" if word == ".":
                return MISSING
            case "missing":
                raise NotFollowedError(f"lmcheck does not tell `{word}` from other missing values")
            case "stored" if word.startswith("t"):
                return own("date_literal", Text(word[1]), Text(word[3:-1].strip()))
            case "stored":
                return self.scope.stored(word.replace(" ", ""))
        if self.take("("):
            return self.function(word)
        if word in ("_n", "_N", "_pi"):
            return {"_n": ROW, "_N": ROWS, "_pi": Numeral(math.pi)}[word]
        node = self.scope.named(word)
        if self.take("["):
            node = call("element", node, self.nested(self.disjunction))
            self.expect("]")
        return node

    def function(self, name: str) -> Node:
        if _RANDOM.fullmatch(name):
            raise NotFollowedError("it draws random numbers")
        first, rest = self.series(lambda: self.nested(self.disjunction), ",")
        self.expect(")")
        values: Sequence[Node] = [first, *(node for _, node in rest)]
        name = _SYNONYMS.get(name, name)
        if name in _SHARED and not rest:
            return own("finite", call(_SHARED[name], first))
        if name in _OWN:
            return own(name, *values)
        if name == "inlist":
            return own("any", *(binary(first, "==", choice) for choice in values[1:]))
        if name == "sum" and not rest:
            return call("cumsum", only_where(self.where, own("or_zero", first), Numeral(0)))
        if name == "scalar" and not isinstance(first, Name):
            return first
        raise NotFollowedError(f"lmcheck does not know the function {name}()")
