"""Stata's expressions, parsed to trees. Where Stata differs from R, a tree calls one of ``functions``.

A missing number is above every other and counts as true, and a result that is not finite is missing.
"""

import math
import re
from collections.abc import Callable, Sequence
from typing import Protocol

from lmcheck.design.limits import MAX_NESTING
from lmcheck.design.syntax import Call, Chain, Name, Node, Numeral, Text, Unary, children, walk
from lmcheck.documents.steps.steps import NotFollowedError, call

MISSING = Numeral(math.nan)
ROW, ROWS = call("row_number"), call("n")
OPERATORS = r"(?:[LFDSlfds]\d{0,4})+"  # of time series, such as L2 or LD

_TOKEN = re.compile(
    rf"""\s*(?:(?P<text>`".*?"'|"[^"]*")|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"""
    rf"|(?P<stored>[rec]\(\s*\w+\s*\)|_(?:b|coef|se)\[[^\]]*\]|t(?:[dwmqh]|in|within)\([^()]*\))"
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
    "acosh": "acosh",
    "atanh": "atanh",
}
_SHARED_OF_TEXT = {"lower": "tolower", "upper": "toupper"}
_OWN = [
    "float",
    "round",
    "mod",
    "min",
    "max",
    "missing",
    "inrange",
    "cond",
    "trim",
    "ltrim",
    "rtrim",
    "itrim",
    "proper",
    "length",
    "wordcount",
    "strpos",
    "strrpos",
    "strmatch",
    "substr",
    "subinstr",
    "word",
    "string",
    "mdy",
    "year",
    "halfyear",
    "quarter",
    "month",
    "week",
    "day",
    "dow",
    "doy",
    "yh",
    "yq",
    "ym",
    "yw",
    "hofd",
    "qofd",
    "mofd",
    "wofd",
    "dofy",
    "dofh",
    "dofq",
    "dofm",
    "dofw",
    "date",
    "halfyearly",
    "quarterly",
    "monthly",
    "weekly",
]
_SYNONYMS = {"mi": "missing", "strofreal": "string", "index": "strpos", "yofd": "year", "daily": "date"}
_SYNONYMS |= {"strlen": "length", "ustrlen": "length", "usubstr": "substr", "usubinstr": "subinstr"}
_SYNONYMS |= {"ustrregexm": "regexm", "ustrregexs": "regexs", "ustrpos": "strpos"} | {
    f"{prefix}{name}": name
    for prefix in ("str", "ustr")
    for name in ("trim", "ltrim", "rtrim", "itrim", "lower", "upper", "proper")
}
_PERIODS = {"w": "weekly", "m": "monthly", "q": "quarterly", "h": "halfyearly"}
_RANDOM = re.compile(r"uniform|r(?:uniform|uniformint|normal|binomial|poisson|chi2|t|beta|gamma|exponential)")


class Scope(Protocol):
    def named(self, name: str) -> Node:
        """A variable, with any time-series operators, or a scalar."""

    def stored(self, name: str) -> Node:
        """A result, such as ``r(mean)`` or ``_b[x]``."""

    def time(self) -> Node:
        """The variable that ``tsset`` named."""


def own(function: str, *values: Node) -> Call:
    return call(f"stata.{function}", *values)


def binary(left: Node, sign: str, right: Node) -> Node:
    return own(sign, left, right) if sign in _COMPARISONS else Chain(left, ((sign, right),))


def is_first(*keys: Node) -> Node:
    """Whether no earlier row has the same keys."""
    return own("not", call("duplicated", *keys))


def constant(value: float | str) -> Node:
    return Text(value) if isinstance(value, str) else Numeral(value)


def reads_rows(expression: Node) -> bool:
    return any(type(node) is Name or node in (ROW, ROWS) for node in walk(expression))


def is_present(*values: Node) -> Node:
    return own("not", own("missing", *values))


def only_where(condition: Node | None, value: Node, otherwise: Node = MISSING) -> Node:
    return value if condition is None else own("cond", condition, value, otherwise)


def read_expression(text: str, scope: Scope, where: Node | None = None) -> Node:
    """``where`` picks the rows that a running ``sum()`` adds."""
    if re.fullmatch(r"\s*\.[a-z]\s*", text):  # a missing value of its own kind, which is only stored
        return MISSING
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
            case "stored" if word.startswith(("tin", "twithin")):
                return self.in_period(word)
            case "stored" if word.startswith("t"):
                return _date(word[3:-1], word[1])
            case "stored" if word == "c(pi)":
                return Numeral(math.pi)
            case "stored":
                return self.scope.stored(word.replace(" ", ""))
        if self.take("("):
            return self.function(word)
        if word in ("_n", "_N", "_pi"):
            return Numeral(math.pi) if word == "_pi" else ROW if word == "_n" else ROWS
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
        if name in _SHARED_OF_TEXT and not rest:
            return call(_SHARED_OF_TEXT[name], first)
        return own(name, *values) if name in _OWN else self.composed(name, values)

    def composed(self, name: str, values: Sequence[Node]) -> Node:
        """The functions that can be written with others."""
        match name, values:
            case "inlist", [x, *choices]:
                return own("any", Numeral(0), *(binary(x, "==", choice) for choice in choices))
            case "sum", [x]:
                return call("cumsum", only_where(self.where, own("or_zero", x), Numeral(0)))
            case "scalar", [x] if type(x) is not Name:
                return x
            case "clip", [x, low, high]:
                return only_where(is_present(x), own("min", own("max", x, low), high))
            case "irecode", [x, *cuts]:
                return only_where(is_present(x), own("plus", Numeral(0), *(binary(x, ">", c) for c in cuts)))
            case "recode", [x, *cuts, last]:
                cases = (node for cut in cuts for node in (binary(x, "<=", cut), cut))
                return only_where(is_present(x), call("case_when", *cases, Numeral(1), last))
            case "regexm", [x, pattern]:
                return own("all", call("grepl", pattern, x))
            case "regexr", [x, pattern, Text(new)] if "\\" not in new:
                return call("sub", pattern, Text(new), x)
            case "regexs", [group] if self.where:  # of the match in the command's condition
                matches = [n for n in walk(self.where) if isinstance(n, Call) and n.function == "grepl"]
                if len(matches) == 1:
                    pattern, x = children(matches[0])
                    return own("captured", x, pattern, group)
        raise NotFollowedError(f"lmcheck does not know the function {name}()")

    def in_period(self, word: str) -> Node:
        """``tin()`` takes its ends in, and ``twithin()`` leaves them out. Either may be empty."""
        name, _, ends = word[:-1].partition("(")
        signs, time = (">=", "<=") if name == "tin" else (">", "<"), self.scope.time()
        pairs = zip(signs, map(str.strip, ends.split(",")), strict=False)
        return own("all", is_present(time), *(binary(time, sign, _date(end)) for sign, end in pairs if end))


def _date(text: str, unit: str = "") -> Node:
    """Such as 31dec2024 or 2024q4. Without a unit, it may also be a plain number, as a year is."""
    if not unit and re.fullmatch(r"-?\d{1,15}", text):
        return Numeral(int(text))
    period = re.fullmatch(r"\d{4}([wmqh])\d\d?", text.lower())
    unit = unit or (period[1] if period else "d")
    if unit == "d":
        return own("date", Text(text), Text("DMY"))
    return own(_PERIODS[unit], Text(text), Text(f"Y{unit.upper()}"))
