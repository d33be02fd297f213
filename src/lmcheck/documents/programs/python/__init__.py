"""What statsmodels and linearmodels print."""

import re
from dataclasses import replace
from itertools import takewhile

from lmcheck.claims.claimed import Claimed
from lmcheck.core.design import USUAL, Adjustment
from lmcheck.documents.layout.facts import REST, Fact, Facts
from lmcheck.documents.outputs.assembly import assemble
from lmcheck.documents.outputs.claims import with_readings
from lmcheck.documents.outputs.definitions import CRITERIA_OF_COEFFICIENTS, WALD_F
from lmcheck.documents.outputs.extent import gather
from lmcheck.documents.outputs.other_models import LEAST_SQUARES, other_model
from lmcheck.documents.outputs.output import Output, Printed
from lmcheck.documents.outputs.pairing import of_fit, of_likeliest_fit, uses_before
from lmcheck.documents.outputs.program import NOTHING, Program
from lmcheck.documents.programs.python.commands import find_commands
from lmcheck.documents.transcript import Found, Reader, Transcript

_OPENING = re.compile(
    r"(?P<model>\w[\w -]{0,40}?) (?:Regression |Model )?Results$(?<!^Regression Results)"
    r"|Results: (?P<second>\w[\w ]{0,30})$|(?P<panel>[\w -]{1,30}) Estimation Summary$"
)
_LEAST_SQUARES = ("OLS", "WLS", "Ordinary least squares", "Weighted least squares", "PanelOLS", "PooledOLS")
_TABLE_OF_TERMS = re.compile(r"\b(?:coef\s+std err|Coef\.\s+Std\.Err\.)\s")
_ONE_OF_MORE = "Its code does not show which of its fits this is. Print each by its name."
_SERIES_ROW = re.compile(r"\s*(?P<name>\S+(?: \S+)*)  +(?P<value>-?\d+\.\d+(?:e[-+]\d+)?)")
_VALUE = re.compile(r"\s*(?:np\.float64\()?(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)\)?")
_SERIES = {"params": "estimate", "bse": "std_error", "tvalues": "t_value", "pvalues": "p_value"}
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
        ("distribution:", r"Distribution: +\w+\((?P<test_df>\d+)(?:,(?P<test_residual_df>\d+))?\)"),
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
    claimed = _of_its_fit(output, program, transcript, within.start, free=is_excerpt)
    if other := next((each for each in output.said["METHOD"] if not LEAST_SQUARES.fullmatch(each)), None):
        claimed = replace(claimed, estimator=f"a model of the kind `{other:.60}`")
    readings = [
        replace(each, conventions=each.conventions._replace(own_df=True))
        for each in (claimed, *claimed.otherwise)
    ]
    if "(uncentered)" in output.text:
        readings = [replace(each, conventions=each.conventions._replace(centred=False)) for each in readings]
    return Found([replace(readings[0], otherwise=readings[1:])], end)


def _of_its_fit(output: Output, program: Program, transcript: Transcript, at: int, *, free: bool) -> Claimed:
    """A cell's summaries are those of its fits in turn, if its code asks for as many as it printed."""
    statement, lines = transcript.statement_before(at), transcript.lines
    asked = [use for use in uses_before(transcript, at)[::-1] if use.function in ("summary", "summary2")]
    if statement is None or not asked:
        return of_likeliest_fit(output, program, transcript, at, free=free)
    printed = sum(bool(_TABLE_OF_TERMS.search(text)) for text in statement.printed.split("\n"))
    if printed == len(asked):
        above = takewhile(
            lambda line: line.number > statement.line, (lines[k] for k in range(at - 1, -1, -1))
        )
        turn = sum(bool(_TABLE_OF_TERMS.search(line.text)) for line in above)
        if turn < printed and len(asked[turn].fits) == 1:
            return of_fit(output, program, asked[turn].fits[0], free=free)
    claimed = of_likeliest_fit(output, program, transcript, at, free=free)
    if printed <= len(asked) or claimed.specification.uncertain:
        return claimed
    return replace(claimed, specification=claimed.specification._replace(uncertain=_ONE_OF_MORE))


def _answer(transcript: Transcript, within: range) -> Found | None:
    """One of a fit's numbers, or a Series of them. Only the code tells what those are."""
    first, uses = transcript.lines[within.start], uses_before(transcript, within.start)
    asked = uses[0].function if len(uses) == 1 else None
    if asked in _SERIES:
        return _series(transcript, within)
    if not (asked in _VALUES and uses[0].fits and (found := _VALUE.fullmatch(first.text))):
        return None
    fact = Fact(_VALUES[asked], first.part(*found.span(1)))
    output, *_ = assemble([Facts([fact], first, known=True)], _STATSMODELS, first.number)
    return Found([of_likeliest_fit(output, _STATSMODELS, transcript, within.start)], within.start + 1)


def _series(transcript: Transcript, within: range) -> Found | None:
    """A number for each term. Where the code does not tell which, each kind is a guess."""
    lines, uses = transcript.lines, uses_before(transcript, within.start)
    rows = []
    for line in lines[within.start : within.stop]:
        if not (found := _SERIES_ROW.fullmatch(line.text)):
            break
        rows.append((found["name"], line.part(*found.span("value"))))
    end = within.start + len(rows)
    asked = _SERIES.get(uses[0].function) if len(uses) == 1 else None
    if not rows or not (asked or (end < within.stop and "dtype: " in lines[end].text)):
        return None
    program, readings = _STATSMODELS._replace(recognised=bool(asked)), []
    for role in [asked] if asked else _SERIES.values():
        output = Output(lines[within.start].number, terms=[program.respell(name) for name, _ in rows])
        output.numbers = [Printed(role, cell, row=k) for k, (_, cell) in enumerate(rows)]
        readings.append(of_likeliest_fit(output, program, transcript, within.start))
    return Found([with_readings(*readings)], end)


READERS = (
    Reader(_read, _OPENING, language="Python", commands=find_commands),
    Reader(_series, re.compile(r"(?:Intercept|const)  +-?\d+\.\d+(?:e[-+]\d+)?$")),
    Reader(_summary, NOTHING, re.compile(r"\bstd err\b|\bsum_sq\b|\bdf_resid\b|Std\.Err\.\s+[tz]\s")),
)
