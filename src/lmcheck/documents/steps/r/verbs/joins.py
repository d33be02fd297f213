"""The verbs that make one frame of two."""

from typing import TYPE_CHECKING, Literal

from lmcheck.design.syntax import Call, Chain, Name, Node, Numeral
from lmcheck.documents.steps import steps
from lmcheck.documents.steps.r.meanings import NULL, elements, only, positional
from lmcheck.documents.steps.r.verbs.registry import Arguments, Verb, regrouped, verb
from lmcheck.documents.steps.reading import named
from lmcheck.documents.steps.steps import UNLISTED, NotFollowedError, Step, listed, operation

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

_SIDES = "\0sides"


def _keys(reader: "Reader", by: Node | None) -> list[tuple[str, str]]:
    if isinstance(by, Call) and by.function == "join_by":
        return [_equated(node) for node in positional(by.arguments)]
    pairs = ((each.name, name) for each in elements(by or NULL) for name in reader.texts(each.value or NULL))
    return [(own or name, name) for own, name in pairs]


def _joining(how: Literal["inner", "left", "right", "outer"]) -> Verb:
    def body(reader: "Reader", data: Step, arguments: Arguments) -> Step:
        given = only(arguments, "y by suffix relationship")
        keys = _keys(reader, given.get("by"))
        endings = reader.texts(given.get("suffix", listed([".x", ".y"])))
        other = reader.frame(given.get("y", NULL))
        return steps.Join(reader.origin, data, other, tuple(keys) or None, how, (endings[0], endings[-1]))

    return body


def _equated(node: Node) -> tuple[str, str]:
    match node:
        case Name(name):
            return name, name
        case Chain(Name(left), (("==", Name(right)),)):
            return left, right
    raise NotFollowedError("it joins on more than equal keys")


verb("inner_join")(_joining("inner"))
verb("left_join")(_joining("left"))
verb("right_join")(_joining("right"))
verb("full_join")(_joining("outer"))


@verb("merge")
def _merge(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    """R puts the keys first, and sorts by them in a way that it does not promise."""
    given = only(arguments, "y by by.x by.y all all.x all.y sort")
    other = reader.frame(given.get("y", NULL))
    shared = [name for name in reader.columns(data) if name in reader.columns(other)]
    left, right = (
        reader.texts(given.get(side) or given.get("by") or listed(shared)) for side in ("by.x", "by.y")
    )
    if len(left) != len(right):
        raise NotFollowedError("its keys do not pair up")
    keeps = [reader.flag(given.get(side) or given.get("all")) for side in ("all.x", "all.y")]
    how: Literal["inner", "left", "right", "outer"] = (
        "outer" if all(keeps) else "left" if keeps[0] else "right" if keeps[1] else "inner"
    )
    result = steps.Join(reader.origin, data, other, tuple(zip(left, right, strict=True)), how, (".x", ".y"))
    ordered = steps.Sort(
        reader.origin, steps.Sort(reader.origin, result, (steps.NA,), stable=False), tuple(named(left))
    )
    columns = (*left, *(name for name in reader.columns(result) if name not in left))
    return regrouped(reader, steps.Select(reader.origin, ordered, columns), ())


@verb("rbind bind_rows", vectors_too=True)
def _bind_rows(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    for other in positional(arguments):
        data = steps.Append(reader.origin, data, reader.frame(other))
    return data


def _filtering(sign: str) -> Verb:
    def body(reader: "Reader", data: Step, arguments: Arguments) -> Step:
        given = only(arguments, "y by")
        other = reader.frame(given.get("y", NULL))
        shared = [(name, name) for name in reader.columns(data) if not reader.lacks(other, name)]
        keys = _keys(reader, given.get("by")) or shared
        units = steps.Collapse(UNLISTED, steps.GroupBy(UNLISTED, other, tuple(dict(keys).values())), {})
        marked = steps.Join(reader.origin, data, units, tuple(keys), "left", indicator=_SIDES)
        kept = steps.Filter(reader.origin, marked, operation(Name(_SIDES), sign, Numeral(3.0)))
        return steps.Select(UNLISTED, kept, (_SIDES,), drop=True)

    return body


verb("semi_join")(_filtering("=="))
verb("anti_join")(_filtering("!="))
