"""The table of the verbs, and what they share."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from lmcheck.design.syntax import (
    Argument,
    Call,
    Name,
    Node,
)
from lmcheck.documents.steps import steps
from lmcheck.documents.steps.r import control
from lmcheck.documents.steps.r.meanings import (
    Meaning,
    is_unmade,
)
from lmcheck.documents.steps.r.selection import names_selected
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Step,
    call,
    within,
)

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

Arguments = Sequence[Argument]
Verb = Callable[["Reader", Step, Arguments], Meaning]
VERBS: dict[str, Verb] = {}
OF_FRAMES_ONLY: set[str] = set()  # the others take vectors too
MAKERS = (
    "data.frame",
    "tibble",
    "data_frame",
    "data.table",
    "cbind",
    "bind_cols",
    "cbind.data.frame",
    "expand.grid",
    "tribble",
)
_BY_COLUMN = ("scale", "log", "log10", "log1p", "sqrt", "exp", "abs", "round", "is.na")
_TO_TIBBLE = ("as_tibble", "as.tibble", "tbl_df", "group_by", "as.data.table", "pivot_longer", "pivot_wider")
_PICKING = ("subset", "na.omit", "unique", "head", "tail", *_TO_TIBBLE)
_RENUMBERING = re.compile(
    r"filter|arrange|distinct|drop_na|top_n|slice.*|.*_join|merge|bind_rows|summari[sz]e.*|count"
    r"|tally|gather|spread"
)
ROW = call("row_number")


def verb(names: str, *, vectors_too: bool = False) -> Callable[[Verb], Verb]:
    def register(body: Verb) -> Verb:
        VERBS.update(dict.fromkeys(names.split(), body))
        OF_FRAMES_ONLY.update(() if vectors_too else names.split())
        return body

    return register


def subject_place(node: Call) -> int | None:
    """Where the argument stands that a function works on."""
    names = [each.name if each.value is not None else "" for each in node.arguments]
    by_name = (".data", "_data", *(() if names[:1] == [None] else ("data", "x")))  # else they are columns
    order = (*by_name, None) if node.function in VERBS else ("object", None)
    return (
        None
        if node.function in MAKERS
        else next((names.index(name) for name in order if name in names), None)
    )


def applied(reader: "Reader", function: str, data: Step, arguments: Arguments) -> Meaning | None:
    """None if the function is not one of frames. A name that was never made is a vector to ``log``."""
    if function in VERBS and (function != "length" or not is_unmade(data)):
        return VERBS[function](reader, data, arguments)
    if function in _BY_COLUMN and not is_unmade(data):
        return by_column(reader, data, control.mapper(reader, Name(function), arguments))
    return None


def finished(reader: "Reader", function: str, data: Step, result: Step) -> Step:
    """With what the data hand on to the result: their groups, their class and the way their rows are
    labelled.
    """
    reader.like(data, result)
    if function in _TO_TIBBLE:
        reader.tibbles.add(result)
    elif function == "as.data.frame" and result in reader.tibbles:
        result = steps.GroupBy(UNLISTED, result, ())
    is_renumbered = _RENUMBERING.fullmatch(function) or (result in reader.tibbles and function in _PICKING)
    return reader.renumbered(result) if is_renumbered else result


def by_column(reader: "Reader", data: Step, change: Callable[[Meaning], Meaning]) -> Step:
    values = {name: reader.as_vector(change(within(data, Name(name)))) for name in reader.columns(data)}
    return reader.assigned(data, values)


def groups_of(reader: "Reader", data: Step, by: Node | None) -> Sequence[str]:
    return names_selected(reader, data, by) if by else reader.groups.get(data, ())


def regrouped(reader: "Reader", data: Step, by: Sequence[str]) -> Step:
    result = steps.GroupBy(reader.origin, data, ())
    reader.groups[result] = tuple(by)
    return result


def word(reader: "Reader", node: Node | None) -> str:
    """A new column's name, with or without quotation marks."""
    return node.name if isinstance(node, Name) else reader.text(node)
