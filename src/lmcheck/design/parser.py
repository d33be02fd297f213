"""Text to a tree, by R's grammar and precedence, with the few Python spellings that patsy users type."""

import re
from decimal import Decimal
from typing import NamedTuple

from lmcheck.design.limits import MAX_CHARACTERS, MAX_DEPTH, MAX_NESTING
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
    depth,
)
from lmcheck.errors import FormulaError

_MARKS = r"\u0300-\u036f\u0900-\u0dff\u0e00-\u0eff"  # accents and vowel signs, which \w leaves out
_TOKEN = re.compile(
    rf"""(?P<space>\s+|\#[^\n]*)
    |(?P<number>(?:0[xX][0-9a-fA-F]{{1,16}}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)L?)
    |(?P<name>[\w.][\w.{_MARKS}]*)
    |(?P<quoted>`(?:[^`\\]|\\.)+`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|“[^”]*”|‘[^’]*’)
    |(?P<sign>%(?:[a-z]*|[/*])%|\*\*|//|<-|[<>=!]=|&&|\|\||:::?|[-+*/^:~<>!&|$,=()\[\]%])
    |(?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,4}\}|u[0-9a-fA-F]{1,4}|x[0-9a-fA-F]{1,2}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"} | {mark: mark for mark in "\\\"'` "}
_SYNONYMS = {"**": "^", "//": "%/%", "%": "%%"}
_TYPESET = {
    **dict.fromkeys("\N{TILDE OPERATOR}\N{SMALL TILDE}\N{FULLWIDTH TILDE}", "~"),
    **dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}", "-"),
    **dict.fromkeys("\N{ASTERISK OPERATOR}\N{MULTIPLICATION SIGN}", "*"),
}
_RANKS = ("~", "| ||", "& &&", "", "< > <= >= == !=", "+ -", "* /", "%% %/% %in%", ":", "", "^")
_PRECEDENCE = {sign: rank for rank, signs in enumerate(_RANKS) for sign in signs.split()}
_PREFIX = {"~": 1, "!": 3, "-": 9, "+": 9}


class Token(NamedTuple):
    kind: str
    text: str
    start: int


def parse(text: str) -> Node:
    if len(text) > MAX_CHARACTERS:
        raise FormulaError(
            f"The formula has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Write `.` for all the other columns."
        )
    parser = Parser(text)
    node = parser.expression()
    if parser.token.kind != "end":
        raise parser.unexpected()
    if depth(node) > MAX_DEPTH:
        raise parser.too_deep()
    return node


def parse_formula(text: str) -> tuple[Node, Node]:
    """The two sides of a formula."""
    if not isinstance(text, str):
        raise FormulaError(f'The formula must be text, such as "y ~ x", not a {type(text).__name__}.')
    match parse(text):
        case Chain(left, (("~", right),)) | Group(Chain(left, (("~", right),))):
            return left, right
        case Call("lm"):
            raise FormulaError("This is a whole call of lm(). Give only its formula, such as `y ~ x`.")
    raise FormulaError(f"`{text[:200]}` needs a response, one `~` and then the terms, as in `y ~ x`.")


def _number(text: str) -> Numeral:
    digits = text.removesuffix("L")
    written = int(digits, 16) if "x" in digits.lower() else digits
    value = float(written)
    whole = int(Decimal(written)) if 2**53 <= value < 2**128 else None
    return Numeral(value, text.endswith("L") and value.is_integer(), whole)


def _unquote(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:].strip("{}"), 16)) if len(code) > 1 else _ESCAPED.get(code, match[0])

    return _ESCAPE.sub(character, text[1:-1])


class Parser:
    pattern = _TOKEN

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [
            Token(match.lastgroup or "", match[0], match.start())
            for match in self.pattern.finditer(text)
            if match.lastgroup != "space"
        ]
        self.tokens.append(Token("end", "", len(text.rstrip())))
        self.position = 0
        self.token = self.tokens[0]
        self.depth = 0  # expressions that are open
        self.brackets = 0

    def advance(self) -> Token:
        token = self.token
        self.position += 1
        self.brackets += (token.text in ("(", "[")) - (token.text in (")", "]"))
        if self.brackets > MAX_NESTING:
            raise self.error(f"The formula is nested more than {MAX_NESTING} deep. Compute a column first.")
        self.token = self.tokens[self.position]
        return token

    def accept(self, sign: str) -> bool:
        return self.token.text == sign and bool(self.advance())

    def expression(self, lowest: int = 0) -> Node:
        """An operand, and every following operator that binds at least this tightly."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.too_deep()
        node = self.operand()
        while (rank := self.rank()) >= lowest:
            rest = []
            while self.rank() == rank:
                sign = self.advance().text
                sign = _SYNONYMS.get(sign, sign)
                rest.append((sign, self.expression(rank if sign == "^" else rank + 1)))
                if rank == self.rank() == _PRECEDENCE["<"]:
                    raise self.error("Comparisons cannot be chained. Join them with `&`.")
            node = Chain(node, tuple(rest))
        self.depth -= 1
        return node

    def too_deep(self) -> FormulaError:
        return self.error(f"More than {MAX_DEPTH} operations lie one within another. Compute a column first.")

    def rank(self) -> int:
        return _PRECEDENCE.get(_SYNONYMS.get(self.token.text, self.token.text), -1)

    def operand(self) -> Node:
        if self.token.text in _PREFIX:
            sign = self.advance().text
            return Unary(sign, self.expression(_PREFIX[sign]))
        node = self.atom()
        while self.token.text in ("$", "["):
            opening = self.advance()
            if opening.text == "$":
                node = Subscript(node, "$", (Argument(None, Text(self.name())),))
            elif self.accept("["):
                node = Subscript(node, "[[", self.arguments(opening))
                self.close(opening)
            else:
                node = Subscript(node, "[", self.arguments(opening))
        return node

    def atom(self) -> Node:
        token = self.token
        if token.kind == "number":
            return _number(self.advance().text)
        if token.kind == "text":
            return Text(self.name())
        if self.accept("("):
            inner = self.expression()
            self.close(token)
            return Group(inner)
        if self.accept("["):
            return Call("[", self.arguments(token))
        name, package = self.name(), None
        if self.accept("::"):
            name, package = self.name(), name
        if self.token.text == "(":
            return Call(name, self.arguments(self.advance()), package)
        return Name(name, package)

    def name(self) -> str:
        if self.token.kind not in ("name", "quoted", "text"):
            raise self.unexpected()
        token = self.advance()
        return token.text if token.kind == "name" else _unquote(token.text)

    def arguments(self, opening: Token) -> tuple[Argument, ...]:
        arguments: list[Argument] = []
        while arguments or self.token.text not in (")", "]"):
            name = None
            if self.token.kind != "end" and self.tokens[self.position + 1].text == "=":
                name = self.name()
                self.advance()
            empty = self.token.text in (",", ")", "]")
            arguments.append(Argument(name, None if empty else self.expression()))
            if not self.accept(","):
                break
        self.close(opening)
        return tuple(arguments)

    def close(self, opening: Token) -> None:
        if self.token.kind == "end":
            raise self.error(f"This `{opening.text}` is never closed.", opening)
        if not self.accept(")" if opening.text == "(" else "]"):
            raise self.unexpected()

    def unexpected(self) -> FormulaError:
        kind, text, _ = self.token
        if kind == "end":
            return self.error("The text ends where a name or a number should follow.")
        if text in ("`", '"', "'"):
            return self.error("This quotation mark is never closed.")
        if text == "=":
            advice = " Write `~` between the response and the terms, and `==` to compare."
        elif text == "<-":
            advice = " Leave out an assignment. To compare with a negative number, write `< -`."
        elif text == "," and self.depth == 0:
            advice = " Join terms with `+`, and give the data, weights and subset as arguments of their own."
        elif text in _TYPESET:
            advice = f" It is a typeset character: type `{_TYPESET[text]}`."
        elif text in ("and", "or"):
            advice = " Write `&` for and, and `|` for or."
        elif kind in ("name", "number", "quoted"):
            advice = (
                " Add an operator, or put backticks around a name that has spaces or starts with a digit."
            )
        else:
            advice = ""
        return self.error(f"Unexpected `{text[:40]}`.{advice}")

    def error(self, message: str, token: Token | None = None) -> FormulaError:
        """The message, over the text with a caret at the place."""
        place = (token or self.token).start
        start = max(0, place - 60)
        excerpt = re.sub(r"\s", " ", self.text[start : place + 30])
        return FormulaError(f"{message}\n    {excerpt}\n    {' ' * (place - start)}^")
