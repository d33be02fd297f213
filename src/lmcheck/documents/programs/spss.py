"""SPSS's and PSPP's regressions and tests of between-subjects effects."""

import re

from lmcheck.documents.layout.tables import Table
from lmcheck.documents.outputs.assembly import assemble
from lmcheck.documents.outputs.extent import gather
from lmcheck.documents.outputs.other_models import skipped
from lmcheck.documents.outputs.pairing import of_likeliest_fit
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.row_names import NamedRows
from lmcheck.documents.transcript import Found, Reader, Transcript

_OTHER_TABLES = {
    "Excluded Variables": "the tests of predictors that are left out",
    "Variables in the Equation": "a model that is not least squares",
    "Variables not in the Equation": "a model that is not least squares",
    "Collinearity Diagnostics": "diagnostics",
    "Coefficient Correlations": "the covariance of estimates",
    "Residuals Statistics": "predictions",
}
_OPENING = re.compile(
    rf"(?P<other>{'|'.join(_OTHER_TABLES)})\W?[a-d,]{{0,3}}$|Model Summary \(\S.*\)$|Tests of "
    r"Between-Subjects"
)
_ANY_TITLE = re.compile(
    rf"{_OPENING.pattern}|(?:Model Summary|ANOVA|Coefficients|Regression)\W?[a-d,]{{0,3}}$"
)


def _named_rows(table: Table) -> NamedRows:
    """A long label runs on below its numbers."""
    named: NamedRows = []
    for row in table.rows:
        if row.cells:
            named.append((row.label, row))
        elif named:
            named[-1] = (f"{named[-1][0]} {row.label}", named[-1][1])
    return named


_SPSS = Program(
    phrases=(
        ("summary (", r"^Model Summary \((?P<RESPONSE>\S.{0,255})\)\s*$"),
        (" (", r"^(?:ANOVA|Coefficients) \((?P<RESPONSE>[^\s()]+)\)\s*$"),
        ("variable:", r"^(?:[a-z]\.? ?)?Dependent Variable: *(?P<RESPONSE>\S.*)"),
        ("weighted by", r"^.{0,4}Weighted Least Squares Regression - Weighted by (?P<WEIGHTS>\S+)"),
        ("only cases", r"^.{0,4}Selecting only cases for which (?P<SPLIT>\w+ = +\S+)\s*$"),
        ("r squared =", r"^.{0,4}R Squared = <r_squared> \(Adjusted R Squared = <adj_r_squared>\)"),
    ),
    notes=re.compile(r"^\s*(?:[a-z]\. |[a-z]? ?Predictors: )"),
    wraps_notes=True,
    rows=_named_rows,
)


def _read(transcript: Transcript, within: range) -> Found | None:
    first = transcript.lines[within.start]
    if (opened := _OPENING.match(first.text.strip())) and opened["other"]:
        return skipped(transcript, within, _ANY_TITLE, _OTHER_TABLES[opened["other"]])
    parts, end = gather(transcript.lines, within, _SPSS)
    outputs = assemble(parts, _SPSS, first.number)
    for output in outputs:
        output.elided |= "Selecting only cases" in output.text and not output.said["SPLIT"]
    claimed = [
        of_likeliest_fit(output, _SPSS, transcript, within.start) for output in outputs if output.numbers
    ]
    return Found(claimed, end) if claimed else None


READER = Reader(
    _read,
    _OPENING,
    re.compile(r"Unstandardi[sz]ed|Std\. Error of|Corrected Model|Mean Square\s+F\s+Sig\.\s*$", re.M),
)
