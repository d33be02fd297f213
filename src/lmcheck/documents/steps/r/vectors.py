"""R's calls on vectors, as expressions that the interpreter knows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import TYPE_CHECKING

from lmcheck.design.limits import MAX_CHARACTERS
from lmcheck.design.parser import parse
from lmcheck.design.syntax import Argument, Call, Chain, Name, Node, Subscript, Text, Unary, children
from lmcheck.documents.steps.constants import spelled_out
from lmcheck.documents.steps.r import recoding, verbs
from lmcheck.documents.steps.r.fits import value_of
from lmcheck.documents.steps.r.grammar import PIPES
from lmcheck.documents.steps.r.labels import names_of
from lmcheck.documents.steps.r.meanings import (
    FIT_VALUES,
    PREDICTIONS,
    About,
    Formula,
    Meaning,
    Members,
    fits_in,
    is_formula,
    is_unmade,
    matched,
    only,
    positional,
)
from lmcheck.documents.steps.r.verbs.columns import across
from lmcheck.documents.steps.session import FitStep
from lmcheck.documents.steps.steps import (
    NA,
    NotFollowedError,
    Step,
    call,
    listed,
    operation,
    unknown_value,
)

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

Translation = Callable[["Reader", Sequence[Argument]], Meaning]
_SHOWN_THROUGH = ("print", "round", "signif", "format", "kable", "pander", "display", "unname")
_SELECTING = ("across", "c_across", "pick", "if_all", "if_any")  # their first argument picks columns
_SYNONYMS = {
    "fifelse": "if_else",
    "fcase": "case_when",
    "str_to_lower": "tolower",
    "str_to_upper": "toupper",
    "str_length": "nchar",
    "fct_drop": "droplevels",
    **dict.fromkeys(("nrow", "NROW"), "length"),
    **dict.fromkeys(("unname", "zap_labels", "as.matrix", "print"), "identity"),
    "unlist": "c",
    "as_date": "as.Date",
}
# Other functions, by what they are in terms of those that are known.
_DEFINITIONS = {
    "setdiff": ("x y", "unique(x[!(x %in% y)])"),
    "intersect": ("x y", "unique(x[x %in% y])"),
    "union": ("x y", "unique(c(x, y))"),
    "grep": ("pattern x", "which(grepl(pattern, x))"),
    "is.element": ("el set", "el %in% set"),
    "grepv": ("pattern x", "x[grepl(pattern, x)]"),
    "%in%": ("x y", "x %in% y"),
    "%nin%": ("x y", "!(x %in% y)"),
    "week": ("x", "(yday(x) - 1) %/% 7 + 1"),
    "nth": ("x n", "x[n]"),
    "cummean": ("x", "cumsum(x) / seq_along(x)"),
    "str_replace": ("string pattern replacement", "sub(pattern, replacement, string)"),
    "str_replace_all": ("string pattern replacement", "gsub(pattern, replacement, string)"),
    "str_remove": ("string pattern", 'sub(pattern, "", string)'),
    "str_remove_all": ("string pattern", 'gsub(pattern, "", string)'),
}
_NOT_IN = re.compile(r"%(?:(?:not|!)[ _.]?in|ni|out)%", re.IGNORECASE)
_AS_WRITTEN = ("FUN", "contr", "contrast")  # arguments that name a function


def outer_function(node: Node) -> str:
    """The call that prints, in an expression that is of no fit."""
    while isinstance(node, Call) and node.function in (*PIPES, *_SHOWN_THROUGH) and children(node):
        stage = children(node)[-1 if node.function in PIPES else 0]
        is_shown = isinstance(stage, Call) and stage.function in _SHOWN_THROUGH and node.function in PIPES
        node = children(node)[0] if is_shown else stage
    if isinstance(node, Subscript):
        return outer_function(node.target) or "["
    return node.function if isinstance(node, Call) else "" if isinstance(node, Name) else "arithmetic"


def operated(reader: "Reader", node: Chain | Unary) -> Meaning:
    operands = [reader.evaluate(part) for part in children(node)]
    value = _operation(node, *map(reader.as_vector, operands))
    return About("arithmetic", fits, value) if (fits := _fits_beyond_values(reader, operands)) else value


def _operation(node: Chain | Unary, first: Node, *rest: Node) -> Node:
    if isinstance(node, Unary):
        return Unary(node.operator, first)
    signs = ({"&&": "&", "||": "|"}.get(sign, sign) for sign, _ in node.rest)
    return Chain(first, tuple(zip(signs, rest, strict=True)))


def _fits_beyond_values(reader: "Reader", meanings: Sequence[Meaning | None]) -> tuple[FitStep, ...]:
    """The fits among some operands; none if only their residuals and fitted values are taken."""
    others = (
        each
        for each in meanings
        if not (isinstance(each, About) and each.function in PREDICTIONS and value_of(reader, each))
    )
    return fits_in(*others)


def called(reader: "Reader", node: Call, place: int | None, subject: Meaning | None) -> Meaning:
    """``subject`` is what the argument at ``place`` stands for, which has been read already."""
    function = node.function
    with reader.scope({} if subject is None else {"\0subject": subject}):
        arguments = list(node.arguments)
        if place is not None and function not in _SELECTING and not is_formula(arguments[place].value):
            arguments[place] = replace(arguments[place], value=Name("\0subject"))
        if function in verbs.MAKERS and (made := verbs.made(reader, node)):
            return made
        translation = _TRANSLATIONS.get(function) or recoding.TRANSLATIONS.get(function)
        if translation and not fits_in(subject):
            return translation(reader, arguments)
        meanings = [None if _is_kept(each) else reader.evaluate(each.value or NA) for each in arguments]
    if fits := _fits_beyond_values(reader, meanings):
        is_of_values = all(isinstance(each, Node | About | None) for each in meanings)
        value = reader.as_vector(_applied(reader, node, arguments, meanings)) if is_of_values else None
        if function in _SHOWN_THROUGH and subject and fits_in(subject):
            return replace(subject, value=value) if isinstance(subject, About) else subject
        is_own = function not in PREDICTIONS or len(meanings) == 1  # as predict() is without new data
        if function in FIT_VALUES and len(meanings) > 1:
            value = unknown_value(reader.origin, f"it does not know these arguments of {function}()")
        return About(function if is_own else f"{function} with arguments", fits, value)
    if function == "c" and any(isinstance(each, Formula | Members) for each in meanings):
        return Members({place: each for place, each in enumerate(meanings, 1) if each})
    frames = [each for each in meanings if isinstance(each, Step) and not is_unmade(each)]
    if frames and function not in ("rowMeans", "rowSums", "unlist", "as.numeric", "cbind"):
        return reader.unknown(frames[0], f"it does not know {function}()")
    return _applied(reader, node, arguments, meanings)


def _applied(
    reader: "Reader", node: Call, arguments: Sequence[Argument], meanings: Sequence[Meaning | None]
) -> Meaning:
    function = node.function
    values = [
        Argument(
            each.name or _title(written, function),
            each.value if meaning is None else reader.as_vector(meaning),
        )
        for each, written, meaning in zip(arguments, node.arguments, meanings, strict=True)
    ]
    if function == "names" and len(values) == 1 and (names := names_of(values[0].value or NA)):
        return names
    if function == "grep" and any(each.name == "value" and reader.flag(each.value) for each in values):
        function, values = "grepv", [each for each in values if each.name != "value"]
    if _NOT_IN.fullmatch(function):
        guess = Unary("!", operation(values[0].value or NA, "%in%", values[-1].value or NA))
        return call("doubted", guess, Text(f"the document does not show what {function} means"))
    if function in _DEFINITIONS:
        parameters, definition = _DEFINITIONS[function]
        given: dict[str, Meaning] = dict(only(values, parameters))
        with reader.scope(given):
            return reader.evaluate(parse(definition))
    result = Call(_known_as(reader, node), tuple(values))
    if result.function == "lag" and not node.package and "plm" not in reader.packages:
        return call(
            "doubted", replace(result, function="dplyr.lag"), Text("its lag() may not be that of dplyr")
        )
    return result


def _is_kept(argument: Argument) -> bool:
    value = argument.value
    is_contrast = isinstance(value, Name) and value.name.startswith("contr.")
    return value is None or is_contrast or (argument.name in _AS_WRITTEN and isinstance(value, Name))


def _title(argument: Argument, function: str) -> str | None:
    return argument.value.name if function == "cbind" and isinstance(argument.value, Name) else None


def _known_as(reader: "Reader", node: Call) -> str:
    """R's own ``lag`` moves no value, and that of plm goes by its index."""
    if node.function == "lag":
        in_use = reader.mask is not None or reader.packages & {"dplyr", "tidyverse"}
        is_dplyr = node.package == "dplyr" or (not node.package and in_use and "plm" not in reader.packages)
        return "dplyr.lag" if is_dplyr else "lag"
    if node.function == "row_number" and node.arguments:
        return "row_number(x)"
    return _SYNONYMS.get(node.function, node.function)


def _paste(separator: str) -> Translation:
    def translation(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
        given, dots = matched(arguments, "... sep collapse")
        between, parts = (
            reader.text(given.get("sep"), separator),
            [reader.vector(part) for part in positional(dots)],
        )
        if "collapse" not in given and any(spelled_out(part) is None for part in parts):
            return call("paste", *parts, sep=Text(between))
        lists = [texts for part in parts if (texts := reader.texts(part))]
        rows = islice(zip(*map(cycle, lists), strict=False), max(map(len, lists), default=0))
        pasted = [between.join(row) for row in rows]
        if (
            sum(map(len, pasted)) + len(pasted) * len(glue := reader.text(given.get("collapse")))
            > MAX_CHARACTERS
        ):
            raise NotFollowedError(f"it makes text of more than {MAX_CHARACTERS:,} characters")
        return Text(glue.join(pasted)) if "collapse" in given else listed(pasted)

    return translation


def _formula(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
    node = only(arguments[:1], "object").get("object", NA)
    found = reader.evaluate(node)
    return found if isinstance(found, Formula) else Formula(parse(reader.text(node)))


def _reformulate(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
    given = only(arguments, "termlabels response")
    return Formula(
        parse(
            f"{reader.text(given.get('response'))} ~ {' + '.join(reader.texts(given.get('termlabels', NA)))}"
        )
    )


def _across(reader: "Reader", arguments: Sequence[Argument]) -> list[Node]:
    if reader.mask is None:
        raise NotFollowedError("it picks columns outside a verb")
    return list(across(reader, reader.mask, arguments).values())


def _quantifier(sign: str) -> Translation:
    def translation(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
        tests = tuple((sign, test) for test in _across(reader, arguments))
        return Chain(Name("TRUE" if sign == "&" else "FALSE"), tests)

    return translation


_TRANSLATIONS: dict[str, Translation] = {
    "paste": _paste(" "),
    **dict.fromkeys(("paste0", "str_c"), _paste("")),
    **dict.fromkeys(("file.path", "here"), _paste("/")),
    **dict.fromkeys(("as.formula", "formula"), _formula),
    **dict.fromkeys(("across", "pick"), lambda reader, arguments: call("cbind", *_across(reader, arguments))),
    "c_across": lambda reader, arguments: call("c", *_across(reader, arguments)),
    "if_all": _quantifier("&"),
    "if_any": _quantifier("|"),
    "reformulate": _reformulate,
}
