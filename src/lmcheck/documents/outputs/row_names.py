"""Give each coefficient a name that stands alone, where a table spreads it over several rows."""

import re

from lmcheck.documents.layout.rows import Row
from lmcheck.documents.layout.tables import Table

NamedRows = list[tuple[str, Row]]

ELISION = re.compile(
    r"[\[(<]? ?(?:\.+|(?:\. )+\.|[…⋮:]|snip|.{0,20}omitted) ?[\])>]?"
)  # in place of some rows


def named_rows(table: Table) -> NamedRows:
    """A row without numbers is the title of a factor, whose levels are indented or name their reference."""
    named: NamedRows = []
    title, is_first = "", False
    for row in table.rows:
        if not row.cells:
            title, is_first = "" if ELISION.fullmatch(row.label) else row.label.rstrip(":"), True
            continue
        if is_first and title.count("(") > title.count(")"):  # a name that runs on to its numbers
            named.append((f"{title} {row.label}", row))
            title, is_first = "", False
            continue
        if not (is_first or row.line.text.startswith(" ") or " - " in row.label):
            title = ""
        named.append((f"{title}[{row.label.partition(' - ')[0]}]" if title else row.label, row))
        is_first = False
    return named
