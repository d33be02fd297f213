"""Frames that the code makes of vectors."""

import re
from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING

from lmcheck.design.deparse import label
from lmcheck.design.syntax import (
    Call,
    Name,
    Node,
    Unary,
)
from lmcheck.documents.steps import steps
from lmcheck.documents.steps.constants import literal
from lmcheck.documents.steps.r.meanings import (
    NULL,
    ROW_VALUES,
    About,
    Meaning,
    fits_in,
    is_formula,
    is_unmade,
    matched,
    positional,
)
from lmcheck.documents.steps.r.selection import where
from lmcheck.documents.steps.r.verbs.registry import Arguments, word
from lmcheck.documents.steps.steps import (
    NotFollowedError,
    Step,
    call,
    within,
)

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader


def made(reader: "Reader", node: Call) -> Step | None:
    """``data.frame(...)`` and its like. None for ``cbind`` of vectors, which is a matrix."""
    given, dots = matched(node.arguments, "... stringsAsFactors check.names row.names KEEP.OUT.ATTRS")
    if node.function == "tribble":
        return _by_rows(reader, positional(dots))
    if node.function == "expand.grid":
        if not reader.flag(given.get("stringsAsFactors"), default=True):
            raise NotFollowedError("it keeps text in a grid")
        return _grid(reader, dots)
    parts: list[tuple[str | None, Meaning]] = []
    own: dict[str, Meaning] = {}  # a tibble's columns may use those before
    for each in dots:
        with reader.scope(own):
            meaning = reader.evaluate(each.value or NULL)
        if is_unmade(meaning) and (each.name or (len(dots) > 1 and node.function != "cbind")):
            meaning = reader.as_vector(meaning)
        written = re.sub(r"[^\w.]", ".", label(each.value or NULL))
        parts.append((each.name or (None if isinstance(meaning, Step) else written), meaning))
        if each.name and node.function == "tibble":
            own[each.name] = meaning
    is_frame = any(isinstance(meaning, Step) and not is_unmade(meaning) for _, meaning in parts)
    results = [each for _, each in parts if not (isinstance(each, About) and each.function in ROW_VALUES)]
    if not is_frame and (node.function == "cbind" or any(map(fits_in, results))):
        return None
    data = _with_factors(reader, side_by_side(reader, parts), given.get("stringsAsFactors"))
    if node.function in ("tibble", "data_frame", "data.table", "bind_cols"):
        reader.tibbles.add(data)
    return data


def _with_factors(reader: "Reader", data: Step, asked: Node | None) -> Step:
    texts = where(reader, data, "is.character") if reader.flag(asked) else []
    return reader.assigned(data, {name: call("factor", Name(name)) for name in texts})


def _by_rows(reader: "Reader", cells: list[Node]) -> Step:
    names = [word(reader, cell.operand) for cell in cells if isinstance(cell, Unary) and is_formula(cell)]
    columns = (call("c", *cells[len(names) + k :: len(names)]) for k in range(len(names)))
    return side_by_side(reader, list(zip(names, map(reader.vector, columns), strict=True)))


def _grid(reader: "Reader", arguments: Arguments) -> Step:
    """The first column varies fastest, and text has its levels in the order given."""
    lists = [reader.vector(each.value or NULL) for each in arguments]
    sizes = [len(reader.values(values)) for values in lists]
    parts = []
    for k, (each, values) in enumerate(zip(arguments, lists, strict=True)):
        is_text = reader.values(call("is.character", values)) == [True]
        values = call("fct_inorder", values) if is_text else values
        column = call("rep", values, each=literal(prod(sizes[:k])), times=literal(prod(sizes[k + 1 :])))
        parts.append((each.name or f"Var{k + 1}", column))
    return side_by_side(reader, parts)


def side_by_side(reader: "Reader", parts: Sequence[tuple[str | None, Meaning]]) -> Step:
    data: Step = steps.Blank(reader.origin)
    for place, (name, meaning) in enumerate(parts):
        if isinstance(meaning, Call) and meaning.function == "cbind":
            meaning = reader.as_frame(meaning)
        if not isinstance(meaning, Step) or (name and is_unmade(meaning)):
            columns = {name or f"V{place + 1}": reader.as_vector(meaning)}
        elif not place:
            data = meaning
            continue
        else:
            columns = {column: within(meaning, Name(column)) for column in reader.columns(meaning)}
        for column, value in columns.items():
            if reader.session.inspector is None or reader.lacks(data, column):  # of two, R finds the first
                data = steps.Assign(reader.origin, data, column, value)
    return data if parts and isinstance(parts[0][1], Step) else reader.renumbered(data)
