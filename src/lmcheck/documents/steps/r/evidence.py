"""What R printed of a frame's size, which confirms the steps so far or shows where the data part."""

import re
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Argument, Call, Name, Node
from lmcheck.documents.steps.r.meanings import is_unmade
from lmcheck.documents.steps.steps import Evidence, Step, call

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

_ROWS = {
    "nrow": re.compile(r"[#>\s]*\[1\] +(\d{1,15})\s*"),
    "dim": re.compile(r"[#>\s]*\[1\] +(\d{1,15}) +\d+\s*"),
}


def note_size(reader: "Reader", node: Node) -> None:
    """``node`` is the last expression of its statement, so it alone printed if there is one line."""
    match node:
        case Call(function, (Argument(_, Name(name)),)) if function in _ROWS:
            data, found = reader.look_up(name), _ROWS[function].fullmatch(reader.statement.printed)
            if found and isinstance(data, Step) and not is_unmade(data):
                reader.bind(
                    name, reader.like(data, Evidence(reader.origin, data, call("n"), int(found[1]), "rows"))
                )
