"""R's calls that change what names stand for, such as ``attach``, ``data`` and ``source``."""

from typing import TYPE_CHECKING

from lmcheck.design.syntax import Call, Name, children
from lmcheck.documents.steps.r import assignment
from lmcheck.documents.steps.r.meanings import (
    ATTACHED,
    HIDDEN,
    NULL,
    Meaning,
    elements,
)
from lmcheck.documents.steps.steps import Blank, Load, Step, call, unknown_value

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

UNSEEN = "it runs code that the document does not show"
_IN_PLACE = "fix set setnames setorder setorderv setkey setkeyv setcolorder setnafill setattr"


def words_in(node: Call) -> list[str]:
    """The names that a call lists, with or without quotation marks."""
    listed = (
        each
        for argument in node.arguments
        if argument.name in (None, "list")
        for each in elements(argument.value or NULL)
    )
    return [getattr(each.value, "name", None) or getattr(each.value, "value", "") for each in listed]


def _library(reader: "Reader", node: Call, name: str | None) -> Meaning:
    reader.packages.update(words_in(node))
    return NULL


def _data(reader: "Reader", node: Call, name: str | None) -> Meaning:
    for word in map(str, words_in(node)):
        reader.bind(word, Load(reader.origin, word, "R", variable=word), outermost=True)
    return NULL


def _attach(reader: "Reader", node: Call, name: str | None) -> Meaning:
    attached = reader.setting(ATTACHED)
    if node.function == "attach" and children(node):
        data = reader.frame(children(node)[0])
        reader.session.bind(f"{ATTACHED}{words_in(node)[:1]}", data)
        reader.session.bind(ATTACHED, (*attached, data))
    elif node.function == "detach":
        leaving = (
            reader.look_up(f"{ATTACHED}{words_in(node)[:1]}")
            if node.arguments
            else next(reversed(attached), None)
        )
        reader.session.bind(ATTACHED, tuple(data for data in attached if data is not leaving))
    return NULL


def _remove(reader: "Reader", node: Call, name: str | None) -> Meaning:
    is_all = any(each.name == "list" and each.value == call("ls") for each in node.arguments)
    for word in [each for each in reader.session.bound() if each[:1] != "\0"] if is_all else words_in(node):
        reader.session.bind(str(word), None)
    return NULL


def _source(reader: "Reader", node: Call, name: str | None) -> Meaning:
    """Unseen code may have changed any frame, and made others."""
    for word in reader.session.bound():
        if word[:1] != "\0" and isinstance(reader.look_up(word), Step):
            reader.spoil(word, UNSEEN)
    reader.session.bind(HIDDEN, (Blank(reader.origin),))
    return unknown_value(reader.origin, UNSEEN)


def _assign(reader: "Reader", node: Call, name: str | None) -> Meaning:
    try:
        target, value, *_ = children(node)
        word = reader.text(target)
    except ValueError:
        return _source(reader, node, name)
    return assignment.assign(reader, Name(word), value, outermost=len(node.arguments) > 2)


def _get(reader: "Reader", node: Call, name: str | None) -> Meaning:
    try:
        (word,) = children(node)
        return reader.evaluate(Name(reader.text(word)))
    except ValueError:
        return unknown_value(reader.origin)


def _in_place(reader: "Reader", node: Call, name: str | None) -> Meaning:
    """data.table's functions, and ``fix``, change their first argument."""
    for word in words_in(node)[:1]:
        reader.spoil(word, f"it does not know {node.function}()")
    return NULL


CALLS = {
    **dict.fromkeys(("library", "require", "p_load"), _library),
    **dict.fromkeys(("attach", "detach"), _attach),
    **dict.fromkeys(("rm", "remove"), _remove),
    **dict.fromkeys(("source", "sys.source", "eval", "list2env"), _source),
    **dict.fromkeys(_IN_PLACE.split(), _in_place),
    "data": _data,
    "assign": _assign,
    "get": _get,
}
