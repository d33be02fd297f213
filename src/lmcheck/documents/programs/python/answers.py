"""A fit's numbers, printed by themselves: one value, a Series, or the frame of ``conf_int()``."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lmcheck.claims.claimed import Claimed
from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.facts import Fact, Facts
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.outputs.assembly import assemble
from lmcheck.documents.outputs.claims import with_readings
from lmcheck.documents.outputs.output import Output, Printed
from lmcheck.documents.outputs.pairing import of_fit, of_likeliest_fit, uses_before
from lmcheck.documents.programs.python.programs import STATSMODELS
from lmcheck.documents.steps.session import Use
from lmcheck.documents.transcript import Found, Transcript

_NUMBER = r"-?\d+\.\d+(?:e[-+]\d+)?"
_SERIES_ROW = re.compile(rf"\s*(\S+(?: \S+)*)  +({_NUMBER})")
_LIMITS_ROW = re.compile(rf"\s*(\S+(?: \S+)*?)\s+({_NUMBER})\s+({_NUMBER})\s*")
_VALUE = re.compile(
    r"\s*(?:np\.float64\(|(?P<label>\S.{0,80}?[\s:=]))?(?P<value>-?\d+(?:\.\d+)?(?:e[-+]\d+)?)\)?"
)
_SERIES = {"params": "estimate", "bse": "std_error", "tvalues": "t_value", "pvalues": "p_value"}
_VALUES = {
    "rsquared": "r_squared",
    "rsquared_adj": "adj_r_squared",
    "fvalue": "f_statistic",
    "aic": "aic",
    "bic": "bic",
    "nobs": "n",
    "ssr": "residual_ss",
    "llf": "log_likelihood",
    "df_resid": "df_residual",
}
NOT_SETTLED = "Its code does not settle which fit or number this is. Print each by itself, by its fit's name."


def as_guess(claimed: Claimed) -> Claimed:
    told = claimed.specification
    return replace(claimed, specification=told._replace(uncertain=told.uncertain or NOT_SETTLED))


def read_answers(transcript: Transcript, within: range) -> Found | None:
    """In the order in which the code asks for them, which alone tells what they are."""
    lines, uses = transcript.lines, uses_before(transcript, within.start)[::-1]
    results, at = [], within.start
    for use in uses:
        at = next((k for k in range(at, within.stop) if not lines[k].blank), within.stop)
        if (
            len(use.fits) != 1
            or at == within.stop
            or not (found := _answer(use, lines, range(at, within.stop)))
        ):
            break
        output, at = found
        claimed = _of_use(output, use)
        results.append(claimed if len(uses) == 1 else as_guess(claimed))
    return Found(results, at) if results else None


def _of_use(output: Output, use: Use) -> Claimed:
    """With robust errors, statsmodels tests by the normal distribution unless it is told otherwise."""
    (fit,) = use.fits
    claimed = of_fit(output, STATSMODELS, fit)
    covariances = claimed.conventions.covariances
    normal = tuple(replace(each, use_t=False) for each in covariances if each.robust)
    return replace(claimed, conventions=claimed.conventions._replace(covariances=normal + covariances))


def _answer(use: Use, lines: Sequence[Line], within: range) -> tuple[Output, int] | None:
    first = lines[within.start]
    if use.function in _SERIES:
        rows = _rows(lines, within, _SERIES_ROW)
        end = within.start + len(rows)
        has_footer = end < within.stop and "dtype: " in lines[end].text
        return (_table(first, rows, [_SERIES[use.function]]), end + has_footer) if rows else None
    if use.function.startswith("conf_int") and first.text.split() == ["0", "1"]:
        rows, share = _rows(lines, within[1:], _LIMITS_ROW), use.function.partition(" ")[2] or "0.025"
        output = _table(first, rows, ["conf_low", "conf_high"], share)
        return (output, within.start + 1 + len(rows)) if rows else None
    found = _VALUE.fullmatch(first.text.rstrip()) if use.function in _VALUES else None
    if not found or (found["label"] or "").strip() not in use.text:
        return None
    fact = Fact(_VALUES[use.function], first.part(*found.span("value")))
    output, *_ = assemble([Facts([fact], first, known=True)], STATSMODELS, first.number)
    return output, within.start + 1


def _rows(lines: Sequence[Line], within: range, pattern: re.Pattern[str]) -> list[tuple[str, list[Cell]]]:
    rows = []
    for at in within:
        if not (found := pattern.fullmatch(lines[at].text[:400])):
            break
        rows.append((found[1], [lines[at].part(*found.span(k + 1)) for k in range(1, pattern.groups)]))
    return rows


def _table(
    first: Line, rows: Sequence[tuple[str, list[Cell]]], roles: Sequence[str], heading: str = ""
) -> Output:
    output = Output(first.number, terms=[STATSMODELS.respell(name) for name, _ in rows])
    output.numbers = [
        Printed(role, cell, heading, row)
        for row, (_, cells) in enumerate(rows)
        for role, cell in zip(roles, cells, strict=True)
    ]
    return output


def read_series(transcript: Transcript, within: range) -> Found | None:
    """A number for each term. Where the code does not tell which, each kind is a guess."""
    if asked := read_answers(transcript, within):
        return asked
    lines = transcript.lines
    rows = _rows(lines, within, _SERIES_ROW)
    end = within.start + len(rows)
    if not (rows and end < within.stop and "dtype: " in lines[end].text):
        return None
    program = STATSMODELS._replace(recognised=False)
    outputs = (_table(lines[within.start], rows, [role]) for role in _SERIES.values())
    readings = (as_guess(of_likeliest_fit(each, program, transcript, within.start)) for each in outputs)
    return Found([with_readings(*readings)], end)
