"""R's statements to trees. What a formula cannot hold, such as ``<-``, ``if`` or a pipe, becomes a call."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lmcheck.design.limits import MAX_DEPTH
from lmcheck.design.parser import Parser, Token
from lmcheck.design.syntax import Argument, Call, Chain, Name, Node, Subscript, Text, Unary
from lmcheck.documents.steps.steps import Origin, call
from lmcheck.errors import FormulaError

_RANKS = (
    *("?", "=", "<- <<- :=", "-> ->>", "~", "| ||", "& &&", "", "< > <= >= == !=", "+ -", "* /", "|>", ":"),
    *("", "^ **"),
)
_PRECEDENCE = {sign: rank for rank, signs in enumerate(_RANKS) for sign in signs.split()}
_PREFIX = {"?": 0, "~": 5, "!": 7, "-": 13, "+": 13}
_FROM_THE_RIGHT = ("=", "<-", "<<-", ":=", "^", "**")
_OPERATORS = {*" ".join(_RANKS[4:11]).split(), ":", "^", "%%", "%/%", "%in%"}
PIPES = ("|>", "%>%", "%<>%", "%$%", "%T>%")
_MOST_ERRORS = 200  # in one chunk, after which the rest of it is not read


class Expression(NamedTuple):
    node: Node | None  # None if it is not R
    origin: Origin


class Grammar(Parser):
    pattern = re.compile(
        Parser.pattern.pattern.replace("(?P<sign>", r"(?P<sign>%[^%\n]*%|<<-|->>?|\|>|:=|[{};@?\\]|"),
        Parser.pattern.flags,
    )

    def __init__(self, text: str, line: int) -> None:
        super().__init__(text)
        self.line = line
        self.breaks = [found.start() for found in re.finditer("\n", text)]
        self.open: list[str] = []  # brackets
        self.places: dict[int, tuple[Node, int, int]] = {}  # by a call's identity, where it starts and ends
        self.starts_line = [True] + [
            "\n" in text[before.start + len(before.text) : after.start]
            for before, after in pairwise(self.tokens)
        ]

    def expressions(self) -> Iterator[Expression]:
        """After an error, reading starts again on the next line."""
        errors = 0
        while self.token.kind != "end":
            if self.accept(";"):
                continue
            first = self.position
            node: Node | None
            try:
                node = self.statement()
            except (FormulaError, RecursionError):
                node, errors = None, errors + 1
                self.resume(first if errors < _MOST_ERRORS else len(self.tokens) - 2)
            yield Expression(node, self.origin(self.tokens[first].start, self.end))

    def resume(self, after: int) -> None:
        later = (k for k in range(after + 1, len(self.tokens)) if self.starts_line[k])
        self.position = next(later, len(self.tokens) - 1)
        self.token, self.open, self.depth, self.brackets = self.tokens[self.position], [], 0, 0

    @property
    def end(self) -> int:
        last = self.tokens[self.position - 1]
        return last.start + len(last.text)

    def origin(self, start: int, end: int) -> Origin:
        first = bisect_right(self.tokens, start - 1, key=lambda token: token.start)
        last = bisect_right(self.tokens, end - 1, key=lambda token: token.start)
        pieces = [self.tokens[first].text]
        for before, token in pairwise(self.tokens[first:last]):
            pieces.append(" " * (token.start > before.start + len(before.text)) + token.text)
        return Origin(self.line + bisect_right(self.breaks, start - 1), "".join(pieces))

    def placed(self, node: Node, start: int) -> Node:
        self.places[id(node)] = node, start, self.end
        return node

    def statement(self) -> Node:
        start, node = self.token.start, self.expression()
        if not (self.token.kind == "end" or self.token.text in (";", "}") or self.starts_line[self.position]):
            raise self.unexpected()
        return self.placed(node, start)

    def advance(self) -> Token:
        if self.token.kind == "end":
            raise self.unexpected()
        if self.token.text in ("(", "[", "{"):
            self.open.append(self.token.text)
        elif self.token.text in (")", "]", "}") and self.open:
            self.open.pop()
        return super().advance()

    @property
    def is_ended(self) -> bool:
        """Whether a new line ends the expression here."""
        return self.starts_line[self.position] and self.open[-1:] in ([], ["{"])

    def rank(self) -> int:
        sign = self.token.text
        if self.is_ended or self.token.kind != "sign":
            return -1
        return _PRECEDENCE["|>"] if len(sign) > 1 and sign[0] == "%" else _PRECEDENCE.get(sign, -1)

    def expression(self, lowest: int = 0) -> Node:
        self.depth += 1
        if self.depth > MAX_DEPTH // 2:
            raise self.too_deep()
        node = self.operand()
        while (rank := self.rank()) >= lowest:
            rest: list[tuple[str, Node]] = []
            while self.rank() == rank:
                sign = self.advance().text
                right = self.expression(rank if sign in _FROM_THE_RIGHT else rank + 1)
                sign = "^" if sign == "**" else sign
                if sign in _OPERATORS:
                    rest.append((sign, right))
                else:
                    node, rest = _as_call(sign, Chain(node, tuple(rest)) if rest else node, right), []
            node = Chain(node, tuple(rest)) if rest else node
        self.depth -= 1
        return node

    def operand(self) -> Node:
        if self.token.kind == "sign" and self.token.text in _PREFIX:
            sign = self.advance().text
            return Unary(sign, self.expression(_PREFIX[sign]))
        start, node = self.token.start, self.atom()
        while self.token.text in ("$", "@", "[", "(") and not self.is_ended:
            opening = self.advance()
            if opening.text in ("$", "@"):
                node = Subscript(node, "$", (Argument(None, Text(self.name())),))
            elif opening.text == "(":
                node = Call("do.call", (Argument(None, node), *self.arguments(opening)))
            elif self.accept("["):
                node = Subscript(node, "[[", self.arguments(opening))
                self.close(opening)
            else:
                node = Subscript(node, "[", self.arguments(opening))
        return self.placed(node, start) if isinstance(node, Call) else node

    def atom(self) -> Node:
        word = self.token.text
        if word == "{":
            return self.block()
        if word in ("function", "\\"):
            self.advance()
            parameters = self.arguments(self.expect("("))
            return Call("function", (*parameters, Argument(None, self.expression(1))))
        if word in ("if", "while", "for", "repeat"):
            return self.control(self.advance().text)
        if self.token.kind not in ("name", "quoted"):
            if word == "[":
                raise self.unexpected()
            return super().atom()
        name, package = self.name(), None
        if self.accept("::") or self.accept(":::"):
            name, package = self.name(), name
        if self.token.text == "(" and not self.is_ended:
            return Call(name, self.arguments(self.advance()), package)
        return Name(name, package)

    def expect(self, sign: str) -> Token:
        if self.token.text != sign:
            raise self.unexpected()
        return self.advance()

    def block(self) -> Node:
        self.advance()
        statements = []
        while not self.accept("}"):
            if not self.accept(";"):
                statements.append(self.statement())
        return call("{", *statements)

    def control(self, word: str) -> Node:
        parts: list[Node] = []
        if word != "repeat":
            self.expect("(")
            if word == "for":
                parts.append(Name(self.name()))
                self.expect("in")
            parts.append(self.expression())
            self.expect(")")
        parts.append(self.placed_expression())
        if word == "if" and self.accept("else"):
            parts.append(self.placed_expression())
        return call(word, *parts)

    def placed_expression(self) -> Node:
        start, node = self.token.start, self.expression(1)
        return self.placed(node, start)

    def error(self, message: str, token: Token | None = None) -> FormulaError:
        return FormulaError(message)


def _as_call(sign: str, left: Node, right: Node) -> Call:
    if sign in ("->", "->>"):
        return call("<-" if sign == "->" else "<<-", right, left)
    return call("<-" if sign == "=" else sign, left, right)
