"""What statsmodels and linearmodels print."""

import re
from dataclasses import replace

from lmcheck.core.design import USUAL, Adjustment
from lmcheck.documents.layout.facts import REST, Fact, Facts
from lmcheck.documents.layout.headers import Heading
from lmcheck.documents.layout.rows import Row
from lmcheck.documents.layout.tables import Table
from lmcheck.documents.outputs.assembly import assemble
from lmcheck.documents.outputs.definitions import CRITERIA_OF_COEFFICIENTS, WALD_F
from lmcheck.documents.outputs.extent import gather
from lmcheck.documents.outputs.other_models import LEAST_SQUARES, other_model
from lmcheck.documents.outputs.pairing import of_likeliest_fit, uses_before
from lmcheck.documents.outputs.program import NOTHING, Program
from lmcheck.documents.outputs.tables import Part
from lmcheck.documents.programs.python.commands import find_commands
from lmcheck.documents.transcript import Found, Reader, Transcript

_OPENING = re.compile(
    r"(?P<model>\w[\w -]{0,40}?) (?:Regression |Model )?Results$(?<!^Regression Results)"
    r"|Results: (?P<second>\w[\w ]{0,30})$|(?P<panel>[\w -]{1,30}) Estimation Summary$"
)
_LEAST_SQUARES = ("OLS", "WLS", "Ordinary least squares", "Weighted least squares", "PanelOLS", "PooledOLS")
_SERIES_ROW = re.compile(r"\s*(?P<name>\S+(?: \S+)*)  +(?P<value>-?\d+\.\d+(?:e[-+]\d+)?)")
_VALUE = re.compile(r"\s*(?:np\.float64\()?(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)\)?")
_VALUES = {
    "rsquared": "r_squared",
    "rsquared_adj": "adj_r_squared",
    "fvalue": "f_statistic",
    "aic": "aic",
    "bic": "bic",
}
_VALUES |= {"nobs": "n", "ssr": "residual_ss", "llf": "log_likelihood", "df_resid": "df_residual"}

_STATSMODELS = Program(
    phrases=(("errors are", r"^\[\d\] Standard Errors are (?P<ERRORS>.*)"),),
    notes=re.compile(r"^\s*(?:Notes:|Warnings:|\[\d\] [A-Z]|\* The condition)"),
    wraps_notes=True,
    meanings=WALD_F | CRITERIA_OF_COEFFICIENTS,
    adjustments=(USUAL,),
)
_OF_PANELS = (
    *("f_statistic", "f_p_value", "within_r_squared", "between_r_squared", "overall_r_squared", "n_groups"),
    *("mean_group_size", "df_model", "df_inference"),
)
_LINEARMODELS = Program(
    phrases=(
        ("estimator:", rf"^Cov\. Estimator:\s*(?P<ERRORS>{REST})"),
        ("distribution:", r"Distribution: +\S+"),
        ("effects:", r"Included effects: +(?P<ABSORBED>\w.{0,400})$"),
    ),
    meanings=dict.fromkeys(_OF_PANELS),
    adjustments=(
        USUAL,
        Adjustment(0, numerator="n", clusters="none"),
        Adjustment(numerator="n", clusters="none"),
    ),
)


def _read(transcript: Transcript, within: range) -> Found | None:
    lines, first = transcript.lines, transcript.lines[within.start]
    opened = _OPENING.match(first.text.strip())
    if not opened:
        return _answer(transcript, within)
    below = " ".join(line.text for line in lines[within.start + 1 : within.start + 8])
    if not re.search(r"Dep(?:\.|endent) Variable:", below):
        return None
    program = _LINEARMODELS if opened["panel"] else _STATSMODELS
    if (kind := opened[opened.lastgroup or 0]) not in _LEAST_SQUARES:
        return other_model(transcript, within, program, _OPENING, f"a model of the kind `{kind}`")
    return _summary(transcript, within, program)


def _summary(transcript: Transcript, within: range, program: Program = _STATSMODELS) -> Found | None:
    parts, end = gather(transcript.lines, within, program)
    output, *_ = assemble(parts, program, transcript.lines[within.start].number)
    if not output.numbers:
        return None
    is_excerpt = not output.said["ERRORS"] and bool(output.terms)
    claimed = of_likeliest_fit(output, program, transcript, within.start, free=is_excerpt)
    if other := next((each for each in output.said["METHOD"] if not LEAST_SQUARES.fullmatch(each)), None):
        claimed = replace(claimed, estimator=f"a model of the kind `{other:.60}`")
    readings = [
        replace(each, conventions=each.conventions._replace(own_df=True))
        for each in (claimed, *claimed.otherwise)
    ]
    if "(uncentered)" in output.text:
        readings = [replace(each, conventions=each.conventions._replace(centred=False)) for each in readings]
    return Found([replace(readings[0], otherwise=readings[1:])], end)


def _answer(transcript: Transcript, within: range) -> Found | None:
    """A fit's ``params``, or one of its numbers. Only the code tells what those are."""
    lines, uses = transcript.lines, uses_before(transcript, within.start)
    first, asked = lines[within.start], uses[0].function if len(uses) == 1 else None
    part: Part
    if asked == "params":
        rows = []
        for line in lines[within.start : within.stop]:
            if not (found := _SERIES_ROW.fullmatch(line.text)):
                break
            rows.append(Row(found["name"], [line.part(*found.span("value"))], line))
        part, end = Table((), [Heading("", "estimate")], rows, [first]), within.start + len(rows)
    elif asked in _VALUES and uses[0].fits and (found := _VALUE.fullmatch(first.text)):
        part, end = (
            Facts([Fact(_VALUES[asked], first.part(*found.span(1)))], first, known=True),
            within.start + 1,
        )
    else:
        return None
    output, *_ = assemble([part], _STATSMODELS, first.number)
    return (
        Found([of_likeliest_fit(output, _STATSMODELS, transcript, within.start)], end)
        if output.numbers
        else None
    )


READERS = (
    Reader(_read, _OPENING, language="Python", commands=find_commands),
    Reader(_summary, NOTHING, re.compile(r"\bstd err\b|\bsum_sq\b|\bdf_resid\b|Std\.Err\.\s+[tz]\s")),
)
