"""R's calls on vectors, as expressions that the interpreter knows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import TYPE_CHECKING

from lmcheck.design.limits import MAX_CHARACTERS
from lmcheck.design.parser import parse
from lmcheck.design.syntax import Argument, Call, Chain, Name, Node, Subscript, Text, Unary, children
from lmcheck.documents.steps.constants import spelled_out
from lmcheck.documents.steps.r import verbs
from lmcheck.documents.steps.r.fits import VALUES_OF_FITS, value_of
from lmcheck.documents.steps.r.grammar import PIPES
from lmcheck.documents.steps.r.meanings import (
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
from lmcheck.documents.steps.session import FitStep
from lmcheck.documents.steps.steps import NA, TRUE, NotFollowedError, Step, Within, call, listed, operation

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

Translation = Callable[["Reader", Sequence[Argument]], Meaning]
_SHOWN_THROUGH = ("print", "round", "signif", "format", "kable", "pander", "display", "unname")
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
}
# Other functions, by what they are in terms of those that are known.
_DEFINITIONS = {
    "setdiff": ("x y", "unique(x[!(x %in% y)])"),
    "intersect": ("x y", "unique(x[x %in% y])"),
    "union": ("x y", "unique(c(x, y))"),
    "grep": ("pattern x", "which(grepl(pattern, x))"),
    "is.element": ("el set", "el %in% set"),
    "%notin%": ("x y", "!(x %in% y)"),
    "%nin%": ("x y", "!(x %in% y)"),
    "nth": ("x n", "x[n]"),
    "cummean": ("x", "cumsum(x) / seq_along(x)"),
    "str_replace": ("string pattern replacement", "sub(pattern, replacement, string)"),
    "str_replace_all": ("string pattern replacement", "gsub(pattern, replacement, string)"),
    "str_remove": ("string pattern", 'sub(pattern, "", string)'),
    "str_remove_all": ("string pattern", 'gsub(pattern, "", string)'),
}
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
    if fits := _fits_beyond_values(reader, operands):
        return About("arithmetic", fits)
    first, *rest = map(reader.as_vector, operands)
    if isinstance(node, Unary):
        return Unary(node.operator, first)
    signs = ({"&&": "&", "||": "|"}.get(sign, sign) for sign, _ in node.rest)
    return Chain(first, tuple(zip(signs, rest, strict=True)))


def _fits_beyond_values(reader: "Reader", meanings: Sequence[Meaning | None]) -> tuple[FitStep, ...]:
    """The fits among some operands; none if only their residuals and fitted values are taken."""
    others = (each for each in meanings if not (isinstance(each, About) and value_of(reader, each)))
    return tuple(fit for meaning in others for fit in fits_in(meaning))


def called(reader: "Reader", node: Call, place: int | None, subject: Meaning | None) -> Meaning:
    """``subject`` is what the argument at ``place`` stands for, which has been read already."""
    function = node.function
    with reader.scope({} if subject is None else {"\0subject": subject}):
        arguments = list(node.arguments)
        if place is not None and not is_formula(arguments[place].value):
            arguments[place] = replace(arguments[place], value=Name("\0subject"))
        if function in verbs.MAKERS and (made := verbs.made(reader, node)):
            return made
        if function in _TRANSLATIONS and not fits_in(subject):
            return _TRANSLATIONS[function](reader, arguments)
        meanings = [None if _is_kept(each) else reader.evaluate(each.value or NA) for each in arguments]
    if fits := _fits_beyond_values(reader, meanings):
        if function in _SHOWN_THROUGH and subject and fits_in(subject):
            return subject
        is_own = function not in VALUES_OF_FITS or len(meanings) == 1  # as predict() is without new data
        return About(function if is_own else f"{function} with arguments", fits)
    if function == "c" and any(isinstance(each, Formula | Members) for each in meanings):
        return Members({place: each for place, each in enumerate(meanings, 1) if each})
    frames = [each for each in meanings if isinstance(each, Step) and not is_unmade(each)]
    if frames and function not in ("rowMeans", "rowSums", "unlist", "as.numeric", "cbind"):
        return reader.unknown(frames[0], f"it does not know {function}()")
    values = [
        Argument(
            each.name or _title(written, function),
            each.value if meaning is None else reader.as_vector(meaning),
        )
        for each, written, meaning in zip(arguments, node.arguments, meanings, strict=True)
    ]
    if function in _DEFINITIONS:
        parameters, definition = _DEFINITIONS[function]
        given: dict[str, Meaning] = dict(only(values, parameters))
        with reader.scope(given):
            return reader.evaluate(parse(definition))
    return Call(_known_as(reader, node), tuple(values))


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
    (node,) = only(arguments[:1], "object").values()
    found = reader.evaluate(node)
    return found if isinstance(found, Formula) else Formula(parse(reader.text(node)))


def _reformulate(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
    given = only(arguments, "termlabels response")
    return Formula(
        parse(f"{reader.text(given.get('response'))} ~ {' + '.join(reader.texts(given['termlabels']))}")
    )


def _cases(reader: "Reader", arguments: Sequence[Argument], subject: Node | None = None) -> Meaning:
    given, dots = matched(arguments, "... .default")
    cases: list[Node] = []
    for case in positional(dots):
        if not (isinstance(case, Chain) and is_formula(case)):
            raise NotFollowedError("a case is not written as condition ~ value")
        test, value = map(reader.vector, children(case))
        cases += [test if subject is None else operation(subject, "%in%", test), value]
    return call("case_when", *cases, TRUE, reader.vector(given.get(".default", NA)))


def _case_match(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
    return _cases(reader, arguments[1:], reader.vector(positional(arguments[:1])[0]))


def _pairs(arguments: Sequence[Argument]) -> list[tuple[str, Node]]:
    if not arguments or not all(each.name and each.value for each in arguments):
        raise NotFollowedError("it needs each value to be named")
    return [(each.name, each.value) for each in arguments if each.name and each.value]


def _recode(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
    """dplyr's. That of car takes its rules as one piece of text, and is not followed."""
    given, dots = matched(arguments, ".x ... .default")
    old, new = zip(*_pairs(dots), strict=True)
    default = {"default": reader.vector(given[".default"])} if ".default" in given else {}
    return call("recode", reader.vector(given[".x"]), listed(old), reader.vector(call("c", *new)), **default)


def _fct_recode(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
    given, dots = matched(arguments, ".f ...")
    pairs = [(old, new) for new, node in _pairs(dots) for old in reader.texts(node)]
    return call("renamed_levels", reader.vector(given[".f"]), *map(listed, zip(*pairs, strict=True)))


def _as_factor(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
    """haven's takes a column's value labels, and that of forcats puts text in the order in which it comes."""
    (node,) = positional(arguments)
    value = reader.vector(node)
    data, column = (
        (value.data, value.expression)
        if isinstance(value, Within) and not value.masked
        else (reader.mask, value)
    )
    if data and isinstance(column, Name) and (labels := reader.inspector.value_labels(data, column.name)):
        codes = call("as.character", listed(list(labels)))
        return call("renamed_levels", value, codes, listed(list(labels.values())))
    return call("as_factor", value)


_TRANSLATIONS: dict[str, Translation] = {
    "paste": _paste(" "),
    **dict.fromkeys(("paste0", "str_c"), _paste("")),
    **dict.fromkeys(("file.path", "here"), _paste("/")),
    **dict.fromkeys(("as.formula", "formula"), _formula),
    **dict.fromkeys(("fct_recode", "fct_collapse"), _fct_recode),
    "reformulate": _reformulate,
    "case_when": _cases,
    "case_match": _case_match,
    "recode": _recode,
    "as_factor": _as_factor,
}
