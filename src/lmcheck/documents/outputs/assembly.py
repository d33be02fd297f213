"""Put the parts of an output together, by the model that they are of."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from lmcheck.documents.layout.facts import Facts
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.layout.rows import Row
from lmcheck.documents.layout.tables import Table
from lmcheck.documents.outputs.output import Output
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.tables import Kind, Part, add_facts, add_table, kind_of

_NUMBERED = re.compile(r"(?:(?P<number>[0-9]{1,9})|[HM](?P<index>[₀-₉]))(?: (?P<name>.+))?")


def assemble(parts: Sequence[Part], program: Program, line: int) -> list[Output]:
    """One output, unless each table numbers several models or sets them side by side."""
    text = "\n".join(each.text for part in parts for each in words_of(part))
    tables = {id(part): _by_model(part) for part in parts if isinstance(part, Table)}
    outputs: list[Output] = []
    for model in dict.fromkeys(model for models in tables.values() for model in models) or [1]:
        output = Output(line, text, earlier=outputs[-1].terms if outputs else ())
        outputs.append(output)
        titles: list[str] = []
        for part in parts:
            if isinstance(part, Line):
                titles.append(part.text)
            elif isinstance(part, Facts):
                add_facts(output, part.facts)
            elif table := tables[id(part)].get(model):
                add_table(output, table, program, " ".join(titles[-3:]))
                titles = []
    return outputs


def words_of(part: Part) -> Sequence[Line]:
    """Its lines, but for the rows of a table."""
    if isinstance(part, Table):
        return part.lines
    return [part.line if isinstance(part, Facts) else part]


def _by_model(table: Table) -> dict[int, Table]:
    starts = [k for k, heading in enumerate(table.headings) if heading.role == "estimate"]
    if len(starts) < 2 or len({table.headings[k].text.split()[-1] for k in starts}) > 1:
        return {model: table._replace(rows=rows) for model, rows in _rows_by_model(table).items()}
    # Each model has the same columns, side by side.
    spans = (slice(start, end) for start, end in pairwise([*starts, len(table.headings)]))
    return {
        model: table._replace(
            headings=table.headings[span],
            rows=[
                row._replace(cells=row.cells[span], stars=None)
                for row in table.rows
                if row.damaged or any(row.cells[span])
            ],
        )
        for model, span in enumerate(spans, start=1)
    }


def _rows_by_model(table: Table) -> dict[int, Sequence[Row]]:
    """A number before a row's name counts the rows, or else starts a model."""
    numbers, renamed = zip(*map(_without_number, table.rows), strict=True)
    compares_models = "df_residual" in table.roles and kind_of(table) is not Kind.SUMMARY
    if numbers[0] not in (0, 1) or compares_models or kind_of(table) is Kind.RESIDUALS:
        return {1: table.rows}
    if numbers == tuple(range(numbers[0], numbers[0] + len(numbers))) and "multiple_r" not in table.roles:
        return {1: renamed}
    models: dict[int, list[Row]] = defaultdict(list)
    for number, row, unnumbered in zip(numbers, table.rows, renamed, strict=True):
        starts = number == len(models) + 1
        models[len(models) + starts].append(unnumbered if starts else row)
    return dict(models)


def _without_number(row: Row) -> tuple[int | None, Row]:
    if not (found := _NUMBERED.fullmatch(row.label)):
        return None, row
    number = int(found["number"]) if found["number"] else ord(found["index"]) - ord("₀") + 1
    return number, row._replace(label=found["name"] or "")
