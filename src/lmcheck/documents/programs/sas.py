"""SAS's REG and GLM procedures. Its others are skipped."""

import re
from collections.abc import Sequence

from lmcheck.claims.claim import Stated
from lmcheck.claims.term_names import in_common_form
from lmcheck.core.design import INTERCEPT
from lmcheck.documents.layout.facts import Fact, read_facts
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.layout.tables import Table, read_table
from lmcheck.documents.outputs.assembly import assemble
from lmcheck.documents.outputs.extent import gather
from lmcheck.documents.outputs.numbers import Written
from lmcheck.documents.outputs.other_models import other_model
from lmcheck.documents.outputs.output import Printed
from lmcheck.documents.outputs.pairing import of_likeliest_fit
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.rounding import Rounding
from lmcheck.documents.outputs.row_names import NamedRows, named_rows
from lmcheck.documents.transcript import Found, Reader, Transcript

_OPENING = re.compile(r"The (?P<procedure>[A-Z0-9]+) Procedure$")
_MODEL = re.compile(r"\s*model +(\w+) *=.*;", re.I)
_MOST_BETWEEN = 24  # lines between two pages of one table


class _OldRounding(Rounding):
    """Until version 7, SAS printed any smaller p-value as 0.0001."""

    def amount(self, printed: Printed, number: Written) -> Stated:
        stated = super().amount(printed, number)
        return (
            stated._replace(low=0.0) if "p_value" in (printed.role or "") and number.value == 1e-4 else stated
        )


def _named_rows(table: Table) -> NamedRows:
    """A label follows each name, and may run on below."""
    if any(stub.role == "label" for stub in table.stubs):
        return [(row.label.partition(" ")[0], row) for row in table.rows if row.cells]
    return named_rows(table)


_SAS = Program(
    phrases=(("sas system", r"^.{0,200}The SAS System.*"),),
    notes=re.compile(r"^\s*(?:NOTE|Note):"),
    wraps_notes=True,
    rows=_named_rows,
    respell=lambda name: INTERCEPT if name == "INTERCEP" else in_common_form(name),
)


def _read(transcript: Transcript, within: range) -> Found | None:
    lines = transcript.lines
    opened = _OPENING.match(lines[within.start].text.strip())
    if opened and opened["procedure"] not in ("REG", "GLM"):
        return other_model(transcript, within, _SAS, _OPENING, f"the output of PROC {opened['procedure']}")
    parts, end = gather(lines, within, _SAS)
    tables = [k for k, part in enumerate(parts) if isinstance(part, Table)]
    if not tables:
        return Found([], end)
    response = next(
        (fact.cell for line in lines[within.start : end] for fact in _facts(line) if fact.role == "RESPONSE"),
        None,
    )
    while isinstance(last := parts[tables[-1]], Table) and (
        more := _continued(last, lines, range(end, within.stop), response)
    ):
        parts[tables[-1]], end = more
    outputs = assemble(parts, _SAS, lines[within.start].number)
    program = _SAS._replace(rounding=_OldRounding) if "Parameter=0" in outputs[0].text else _SAS
    for output in outputs:
        typed = (
            found[1]
            for line in lines[max(within.start - 20, 0) : within.start]
            if (found := _MODEL.match(line.text))
        )
        names = output.said["RESPONSE"] or list(typed)[-1:]
        output.said["RESPONSE"] = [name.split()[0] for name in names]  # its label follows
    return Found([of_likeliest_fit(output, program, transcript, within.start) for output in outputs], end)


def _facts(line: Line) -> Sequence[Fact]:
    found = read_facts(line, _SAS.phrases)
    return found.facts if found else ()


def _continued(
    table: Table, lines: Sequence[Line], within: range, response: str | None
) -> tuple[Table, int] | None:
    """A table of estimates with its next part, where SAS split it as too wide or too long for its page."""
    is_titled = False
    for at in within[:_MOST_BETWEEN] if "estimate" in table.roles else ():
        is_titled |= "Parameter Estimates" in lines[at].text
        if found := read_table(lines, at, within):
            whole = is_titled and (_wider(table, found[0]) or _longer(table, found[0]))
            return (whole, found[1]) if whole else None
        if any(fact.role == "RESPONSE" and fact.cell != response for fact in _facts(lines[at])):
            break
    return None


def _wider(table: Table, more: Table) -> Table | None:
    """More columns for the same rows. SAS prints their DF again, which must be the same."""
    if "estimate" in more.roles or [row.label for row in table.rows] != [row.label for row in more.rows]:
        return None
    pairs = list(zip(table.rows, more.rows, strict=True))
    start = int(table.headings[0].role == more.headings[0].role == "df")
    if any(row.cells[:start] != rest.cells[:start] for row, rest in pairs):
        return None
    rows = [
        row._replace(cells=[*row.cells, *rest.cells[start:]], damaged=row.damaged or rest.damaged)
        for row, rest in pairs
    ]
    return table._replace(headings=[*table.headings, *more.headings[start:]], rows=rows)


def _longer(table: Table, more: Table) -> Table | None:
    """More rows under the same headings."""
    same = [each.role for each in table.headings] == [each.role for each in more.headings]
    fresh = {row.label for row in table.rows}.isdisjoint(row.label for row in more.rows)
    return table._replace(rows=[*table.rows, *more.rows]) if same and fresh else None


READER = Reader(_read, _OPENING, re.compile(r"Pr(?:ob)? > (?:F|\|[tT]\|)|Parameter=0|Coeff Var"))
