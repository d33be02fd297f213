"""The caller's own results in a report: which model each is of, and what it takes the place of."""

from collections.abc import Collection, Sequence
from typing import Any

from lmcheck.core.text import printable
from lmcheck.rtext.anova import Anova
from lmcheck.rtext.hypothesis import CoefficientTest, HypothesisTest
from lmcheck.rtext.means import EstimateTable
from lmcheck.rtext.printout import TablePrintout
from lmcheck.writing.blocks import Aside, Block, table
from lmcheck.writing.prose import Prose, backticked, name

Result = TablePrintout | CoefficientTest

_HEADINGS = {
    "term": "Term",
    "contrast": "Contrast",
    "estimate": "Estimate",
    "std_error": "SE",
    "conf_low": "Lower",
    "conf_high": "Upper",
    "t_value": "t",
    "z_value": "z",
    "p_value": "p",
    "partial_eta_squared": "Partial η²",
    "partial_omega_squared": "Partial ω²",
}


def replaced_sections(results: Collection[Result]) -> set[str]:
    """The paragraph goes with either, since it quotes the default tests and comparisons."""
    replaced = set()
    for result in results:
        if isinstance(result, EstimateTable):
            replaced |= {"means", "interpretation"}
        elif isinstance(result, Anova) and not isinstance(result, HypothesisTest):
            replaced |= {"term_tests", "interpretation"}
    return replaced


def result_blocks(results: Sequence[Result]) -> list[Block]:
    """Each with the digits and notes that it prints."""
    blocks: list[Block] = []
    for result in results:
        text = result.text_table()
        header = [_HEADINGS.get(heading, printable(heading)) for heading, _ in (*text.labels, *text.numbers)]
        columns = [list(map(name, cells)) for _, cells in text.labels]
        columns += [[cell.strip() for cell in cells] for _, cells in text.numbers]
        align = "l" * len(text.labels) + "".join("r" if heading else "l" for heading, _ in text.numbers)
        lead = _sentences([text.title, *text.details])
        blocks.append(table(lead, header, zip(*columns, strict=True), align))
        if text.notes:
            blocks.append(Aside(Prose(_sentences(text.notes))))
    return blocks


def _sentences(lines: Sequence[str]) -> str:
    ended = (line if line.endswith((".", ":")) else f"{line}." for line in map(str.strip, lines))
    return " ".join(map(backticked, ended))


def result_record(result: Result) -> dict[str, Any]:
    text, frame = result.text_table(), result.to_frame()
    if frame.index.inferred_type != "integer":  # the rows are named
        frame = frame.reset_index(names="term")
    return {
        "title": text.title,
        "details": text.details,
        "rows": frame.to_dict("records"),
        "notes": text.notes,
    }
