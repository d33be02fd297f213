"""A table that no program has opened, read by its headings."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from lmcheck.claims.claim import Stated
from lmcheck.claims.claimed import Claimed, Skipped
from lmcheck.documents.layout import tables
from lmcheck.documents.layout.facts import read_facts
from lmcheck.documents.layout.headers import is_header
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.outputs.assembly import assemble, words_of
from lmcheck.documents.outputs.extent import gather
from lmcheck.documents.outputs.numbers import Written, half
from lmcheck.documents.outputs.other_models import OTHER_METHOD
from lmcheck.documents.outputs.output import Output, Printed
from lmcheck.documents.outputs.pairing import of_likeliest_fit
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.rounding import Rounding
from lmcheck.documents.outputs.tables import Kind, kind_of
from lmcheck.documents.programs.readers import READERS
from lmcheck.documents.transcript import Found, Result, Transcript

_ANY = Program(
    phrases=(
        ("deleted", r"\(<n_missing> missing obs\. deleted\)"),
        ("type:", r"^Type: (?P<METHOD>.{1,80})$"),
        (" ", r"^(?:Response|Model Coefficients -) (?P<RESPONSE>\w+)\s*$"),
    ),
    notes=re.compile(r"^\s*(?:Notes?[:.]|\*+ ?p ?<)|Signif\. codes|^Continuous predictors are", re.I),
    source="the table",
    recognised=False,
)
_OF_RESAMPLES = re.compile(r"\b[Bb]ias\s+[Ss]td\. err|\bupper\s+level\s+method\b")  # Stata, boot and mosaic
_GLOSS = re.compile(r" *[A-Z]{2,5}: [A-Za-z ]{5,60}")  # which spells out a label
_MOST_ABOVE = 30  # lines of labelled numbers and titles that may belong to a table


class _KableRounding(Rounding):
    """knitr's kable rounds at the seventh decimal, and then formats, which may round again."""

    def amount(self, printed: Printed, number: Written) -> Stated:
        return number.within(half(number.place) + (half(-7) if number.place > -7 else 0.0))


def read_table(transcript: Transcript, at: int, within: range) -> tuple[int, Found] | None:
    """The output whose table has its headings at this line, and the line where that output starts."""
    lines = transcript.lines
    if not (found := tables.read_table(lines, at, within)):
        return None
    table, end = found
    top = at - table.lines.index(lines[at])
    if what := _holds_no_model(table):
        return top, Found([Skipped(what, lines[at].number)], end)
    if kind_of(table) is Kind.UNKNOWN:
        return None
    start = _start(lines, range(max(within.start, top - _MOST_ABOVE), top))
    parts, after = gather(lines, range(start, within.stop), _ANY)
    if after < end:  # what stands above it is another's
        start = top
        parts, after = gather(lines, range(start, within.stop), _ANY)
    if after < end:
        parts, after = [table], end
    words = "\n".join(line.text for part in parts for line in words_of(part))
    signed = (reader for reader in READERS if reader.sign and reader.sign.search(words))
    readings = (reader.read(transcript, range(start, within.stop)) for reader in signed)
    known = next((each for each in readings if each and each.end >= end), None)
    outputs = assemble(parts, _ANY, lines[start].number)
    results, after = known or ([_result(output, transcript, start) for output in outputs], after)
    if method := _other_method(outputs[0], lines[start]):
        results = [replace(each, estimator=method) if isinstance(each, Claimed) else each for each in results]
    return start, Found(results, after)


def _holds_no_model(table: tables.Table) -> str | None:
    kind = kind_of(table)
    if "foreign" in table.roles:
        return "a model that is not least squares"
    if any(re.search(r"contrast|hypothes|comparison", stub.text, re.I) for stub in table.stubs):
        return "comparisons"
    if all(re.fullmatch(r"c\d+", row.label) for row in table.rows[:3]) and table.rows[0].label == "c0":
        return "tests of constraints"
    if any("pvalue-" in line.text for line in table.lines):  # adjusted, as by statsmodels
        return "comparisons"
    if _OF_RESAMPLES.search(" ".join(line.text for line in table.lines)):
        return "the results of resampling"
    labels = " ".join(row.label for row in table.rows[:3])
    if (kind is Kind.EFFECTS and "sum_of_squares" not in table.roles) or re.search(
        "Numerator|Chi-Square", labels
    ):
        return "tests of another kind"
    if kind is Kind.QUARTILES or (kind is Kind.LIMITS and all(row.label.isdigit() for row in table.rows)):
        return "a description of the data"
    if kind is Kind.COEFFICIENTS and all(re.fullmatch(r"\d*", row.label) for row in table.rows):
        return "estimates without names"
    return None


def _start(lines: Sequence[Line], above: range) -> int:
    """The first of the labelled numbers, or the title, with nothing but more of those before the table."""
    start, titles = above.stop, 0
    for at in reversed(above):
        line = lines[at]
        if line.ruled or _GLOSS.fullmatch(line.text):
            continue
        facts = read_facts(line, _ANY.phrases)
        if facts and facts.known:
            start, titles = at, 0
        elif OTHER_METHOD.search(line.text) and len(line.text.split()) < 7 and at > above.stop - 5:
            return at
        elif line.is_prose or re.search(r"\d[.,]\d", line.text) or titles > 1:
            break
        else:
            titles += 1
            if start == above.stop and re.search(r"Coefficients|ANOVA|Summary|Variance", line.text):
                start = at
    return start


def _result(output: Output, transcript: Transcript, at: int) -> Result:
    program = _ANY._replace(rounding=_KableRounding) if "std.error" in output.text else _ANY
    if "t val." in output.text:
        output.numbers = _without_shared_vif(output.numbers)
    return of_likeliest_fit(output, program, transcript, at, free=bool(output.terms))


def _without_shared_vif(numbers: Sequence[Printed]) -> list[Printed]:
    """jtools gives each row of a factor the generalised VIF of the whole term."""
    counts = Counter(each.cell for each in numbers if each.role == "variance_inflation")
    return [
        each._replace(role=None) if each.role == "variance_inflation" and counts[each.cell] > 1 else each
        for each in numbers
    ]


def _other_method(output: Output, first: Line) -> str:
    """The words for its estimator, if its title or its statistics show that to be no least squares."""
    is_title = len(first.text.split()) < 7 and not (output.has("r_squared") or is_header(first))
    titles = [first.text.strip()] if is_title else []
    if method := next(filter(OTHER_METHOD.search, [*output.said["METHOD"], *titles]), None):
        return f"a model of the kind `{method:.60}`"
    return (
        "a model that is not least squares" if output.has("foreign") and not output.has("r_squared") else ""
    )
