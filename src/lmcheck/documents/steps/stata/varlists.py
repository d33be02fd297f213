"""Lists of variables: abbreviations, wildcards and ranges, factor variables and time-series operators."""

import fnmatch
import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from lmcheck.core.design import MAX_COLUMNS
from lmcheck.documents.steps.stata.commands import RefusedError, number_list, outer_pieces
from lmcheck.documents.steps.steps import NotFollowedError

_OPERATOR = re.compile(
    r"(?P<series>[LFDS])(?:(?P<order>\d+)|\((?P<orders>[^()]*)\))?|(?P<base>b(?:n|\d+|\([^()]*\)))"
    r"|(?P<levels>\d+|\([^()]*\))|[ico]",
    re.IGNORECASE,
)


class Variable(NamedTuple):
    """A variable as a model takes it."""

    name: str
    operators: str = ""  # of time series, as Stata prints them: "L", "L2", "LD"
    is_factor: bool | None = None  # None until it is known whether it is in an interaction
    base: str = ""  # a level, "n" for none, or "last"; by default the lowest
    levels: tuple[float, ...] = ()  # if only these are wanted

    def __str__(self) -> str:
        return f"{self.operators}.{self.name}" if self.operators else self.name


Term = tuple[Variable, ...]


def variable_name(word: str, names: Sequence[str]) -> str:
    """The variable of this name, or the only one that it abbreviates."""
    if word in names:
        return word
    found = matching(word, names) if "~" in word else [name for name in names if name.startswith(word)]
    found = found or [name for name in names if name.lower() == word.lower()]
    if len(found) != 1 or not word:
        raise RefusedError(f"the data have no variable `{word:.40}`")
    return found[0]


def matching(pattern: str, names: Sequence[str]) -> list[str]:
    """A tilde stands for any letters, as a star does."""
    pattern = pattern.replace("~", "*").replace("[", "[[]")
    return [name for name in names if fnmatch.fnmatchcase(name, pattern)]


def variable_names(text: str, names: Sequence[str]) -> list[str]:
    found: list[str] = []
    for word in re.sub(r"\s*-\s*", "-", text).split():
        if word == "_all":
            found += names
        elif "-" in word:
            first, last = (names.index(variable_name(end, names)) for end in word.split("-", 1))
            if first > last:
                raise RefusedError(f"the data do not have the variables of `{word}` in that order")
            found += names[first : last + 1]
        elif "*" in word or "?" in word:
            found += matching(word, names) or [variable_name(word, ())]
        else:
            found.append(variable_name(word, names))
    return found


def operator_orders(operators: str) -> tuple[int, int, list[int]]:
    """The net lag, the number of differences and the seasonal differences of, say, "L2D"."""
    orders = [(kind, int(order or 1)) for kind, order in re.findall(r"([LFDS])(\d*)", operators.upper())]
    lag = sum(order if kind == "L" else -order for kind, order in orders if kind in "LF")
    return (
        lag,
        sum(order for kind, order in orders if kind == "D"),
        [o for kind, o in orders if kind == "S" and o],
    )


def canonical(operators: str) -> str:
    lag, differences, seasons = operator_orders(operators)
    orders = [("L" if lag > 0 else "F", abs(lag)), ("D", differences), *(("S", order) for order in seasons)]
    return "".join(kind + (str(order) if order > 1 else "") for kind, order in orders if order)


def read_terms(text: str, names: Sequence[str], *, factors: bool = False) -> list[Term]:
    """In an interaction, and with ``factors`` anywhere, a variable is a factor unless it is marked ``c.``."""
    terms = (
        tuple(v._replace(is_factor=factors or len(term) > 1) if v.is_factor is None else v for v in term)
        for term in _terms(text, names, depth=0)
    )
    return list({tuple(sorted(term)): term for term in terms}.values())


def _terms(text: str, names: Sequence[str], depth: int) -> list[Term]:
    if depth > 8:
        raise NotFollowedError("its list of variables is nested too deeply")
    terms: list[Term] = []
    for word in _split(re.sub(r"\s*(#+|-)\s*", r"\1", text), r"\s+")[::2]:
        first, *rest = _split(word, "##?")
        crossed = _operated(first, names, depth)
        for sign, operand in zip(rest[::2], rest[1::2], strict=True):
            others = _operated(operand, names, depth)
            if len(crossed) * len(others) > MAX_COLUMNS:
                raise NotFollowedError(f"its model is past the limit of {MAX_COLUMNS:,} terms")
            products = [left + right for left, right in product(crossed, others)]
            crossed = [*map(_as_crossed, crossed + others), *products] if sign == "##" else products
        terms += crossed
    return terms


def _as_crossed(term: Term) -> Term:
    return tuple(each._replace(is_factor=each.is_factor is not False) for each in term)


def _split(text: str, separator: str) -> list[str]:
    """Parts and separators in turn, leaving whole what is in brackets."""
    parts = [""]
    for piece in outer_pieces(text.strip()):
        first, *rest = [piece] if piece.startswith("(") else re.split(f"({separator})", piece)
        parts[-1] += first
        parts += rest
    return parts


def _operated(word: str, names: Sequence[str], depth: int) -> list[Term]:
    """Such as ``x*``, ``ib2.(a b)`` or ``L(1/3).x``."""
    *operators, operand = _split(word, r"\.")[::2]
    if operand.startswith("(") and operand.endswith(")"):
        terms = _terms(operand[1:-1], names, depth + 1)
    else:
        terms = [(Variable(name),) for name in variable_names(operand, names)]
    prefix = "".join(operators)
    found = list(_OPERATOR.finditer(prefix))
    if "".join(each[0] for each in found) != prefix or "o" in prefix.lower():
        raise NotFollowedError(f"lmcheck does not know the operator of `{word}`")
    for operator in found:
        terms = [applied for term in terms for applied in _applied(operator, term)]
        if len(terms) > MAX_COLUMNS:
            raise NotFollowedError(f"its model is past the limit of {MAX_COLUMNS:,} terms")
    return terms


def _applied(operator: re.Match[str], term: Term) -> list[Term]:
    if operator["series"]:
        orders = number_list(operator["orders"] or operator["order"] or "1")
        return [
            tuple(
                v._replace(operators=canonical(f"{operator['series']}{order:.0f}{v.operators}")) for v in term
            )
            for order in orders
        ]
    term = tuple(each._replace(is_factor=operator[0].lower() != "c") for each in term)
    if operator["base"]:
        return [tuple(each._replace(base=operator["base"][1:].strip("()")) for each in term)]
    if operator["levels"]:
        levels = tuple(number_list(operator["levels"].strip("()")))
        return [tuple(each._replace(levels=levels) for each in term)]
    return [term]
