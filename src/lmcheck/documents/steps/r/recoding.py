"""The many ways of giving a vector's values other values, in dplyr, forcats, plyr, car and haven."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from lmcheck.design.parser import parse
from lmcheck.design.syntax import Argument, Chain, Name, Node, Text, children
from lmcheck.documents.steps.r.meanings import Meaning, elements, is_formula, matched, only, positional
from lmcheck.documents.steps.reading import NO_DATA
from lmcheck.documents.steps.steps import NA, TRUE, NotFollowedError, Within, call, listed, operation

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader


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
    """dplyr's, or that of car, which takes its rules as one piece of text."""
    if (
        len(arguments) == 2
        and arguments[1].name in (None, "recodes")
        and isinstance(arguments[1].value, Text)
    ):
        return _by_rules(reader, reader.vector(arguments[0].value or NA), arguments[1].value.value)
    given, dots = matched(arguments, ".x ... .default")
    old, new = zip(*_pairs(dots), strict=True)
    default = {"default": reader.vector(given[".default"])} if ".default" in given else {}
    return call(
        "recode", reader.vector(given.get(".x", NA)), listed(old), reader.vector(call("c", *new)), **default
    )


def _fct_recode(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
    given, dots = matched(arguments, ".f ...")
    pairs = [(old, new) for new, node in _pairs(dots) for old in reader.texts(node)]
    return call("renamed_levels", reader.vector(given.get(".f", NA)), *map(listed, zip(*pairs, strict=True)))


def _as_factor(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
    """haven's takes a column's value labels, and that of forcats puts text in the order in which it comes."""
    value = reader.vector(only(arguments, "x").get("x", NA))
    data, column = (
        (value.data, value.expression)
        if isinstance(value, Within) and not value.masked
        else (reader.mask, value)
    )
    if data and isinstance(column, Name) and (labels := reader.inspector.value_labels(data, column.name)):
        codes = call("as.character", listed(list(labels)))
        return call("renamed_levels", value, codes, listed(list(labels.values())))
    return call("as_factor", value)


def _is_numeric(reader: "Reader", value: Node) -> bool:
    return reader.values(call("is.numeric", value), reader.mask or NO_DATA) == [True]


def _by_rules(reader: "Reader", x: Node, rules: str) -> Node:
    """The first that fits holds, as in ``"1 = 0; 2:hi = 1; else = NA"``. Only numbers keep their type."""
    cases: list[Node] = []
    for rule in filter(str.strip, rules.split(";")):
        old, _, new = map(str.strip, rule.partition("="))
        if old == "else":
            test: Node = TRUE
        elif ":" in old and not old.startswith(("c(", "'", '"')):
            low, high = (
                parse({"lo": "-Inf", "hi": "Inf"}.get(end.strip(), end)) for end in old.split(":", 1)
            )
            test = call("between", x, reader.vector(low), reader.vector(high))
        else:
            test = operation(x, "%in%", reader.vector(parse(old)))
        cases += [test, reader.vector(parse(new))]
    result = call("case_when", *cases, TRUE, x)
    is_numeric = _is_numeric(reader, x) and _is_numeric(reader, result)
    return (
        result if is_numeric else call("doubted", result, Text("car may have given its result another type"))
    )


def _recode_factor(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
    """The levels come in the order in which they are written."""
    written = reader.vector(call("c", *(each.value or NA for each in arguments[1:])))
    return call("fct_relevel", reader.as_vector(_recode(reader, arguments)), call("unique", written))


def _revalue(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
    given = only(arguments, "x replace")
    return _recode(reader, [Argument(None, given.get("x")), *elements(given.get("replace", NA))])


def _mapvalues(reader: "Reader", arguments: Sequence[Argument]) -> Meaning:
    given = only(arguments, "x from to")
    x, old, new = (reader.vector(given.get(key, NA)) for key in ("x", "from", "to"))
    return call("recode", x, old, new, default=x) if _is_numeric(reader, x) else call("recode", x, old, new)


TRANSLATIONS: dict[str, Callable[["Reader", Sequence[Argument]], Meaning]] = {
    **dict.fromkeys(("fct_recode", "fct_collapse"), _fct_recode),
    **dict.fromkeys(("recode", "Recode"), _recode),
    "recode_factor": _recode_factor,
    "revalue": _revalue,
    "mapvalues": _mapvalues,
    "case_when": _cases,
    "case_match": _case_match,
    "as_factor": _as_factor,
}
