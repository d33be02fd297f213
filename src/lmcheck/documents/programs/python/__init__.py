"""What statsmodels and linearmodels print."""

import re
from dataclasses import replace
from itertools import takewhile

from lmcheck.claims.claimed import Claimed
from lmcheck.documents.outputs.assembly import assemble
from lmcheck.documents.outputs.definitions import meaning_of
from lmcheck.documents.outputs.extent import gather
from lmcheck.documents.outputs.other_models import LEAST_SQUARES, other_model
from lmcheck.documents.outputs.output import Output
from lmcheck.documents.outputs.pairing import of_fit, of_likeliest_fit, uses_before
from lmcheck.documents.outputs.program import NOTHING, Program
from lmcheck.documents.programs.python.answers import as_guess, read_answers, read_series
from lmcheck.documents.programs.python.commands import find_commands
from lmcheck.documents.programs.python.programs import LINEARMODELS, STATSMODELS
from lmcheck.documents.transcript import Found, Reader, Transcript

_OPENING = re.compile(
    r"(?P<model>\w[\w -]{0,40}?) (?:Regression |Model )?Results$(?<!^Regression Results)"
    r"|Results: (?P<second>\w[\w ]{0,30})$|(?P<panel>[\w -]{1,30}) Estimation Summary$"
)
_LEAST_SQUARES = ("OLS", "WLS", "Ordinary least squares", "Weighted least squares", "PanelOLS", "PooledOLS")
_NEARLY_SINGULAR = re.compile(r"smallest eigenvalue|condition number is large[, (]+[\d.]+e\+(?:0[6-9]|[1-9])")
_TABLE_OF_TERMS = re.compile(r"\b(?:coef\s+std err|Parameter\s+Std\. Err\.|Coef\.\s+Std\.Err\.)\s")


def _read(transcript: Transcript, within: range) -> Found | None:
    lines, first = transcript.lines, transcript.lines[within.start]
    opened = _OPENING.match(first.text.strip())
    if not opened:
        return read_answers(transcript, within)
    below = " ".join(line.text for line in lines[within.start + 1 : within.start + 8])
    if not re.search(r"Dep(?:\.|endent) Variable:", below):
        return None
    program = LINEARMODELS if opened["panel"] else STATSMODELS
    if (kind := opened[opened.lastgroup or 0]) not in _LEAST_SQUARES:
        return other_model(transcript, within, program, _OPENING, f"a model of the kind `{kind}`")
    return _summary(transcript, within, program)


def _summary(transcript: Transcript, within: range, program: Program = STATSMODELS) -> Found | None:
    parts, end = gather(transcript.lines, within, program)
    output, *_ = assemble(parts, program, transcript.lines[within.start].number)
    if not output.numbers:
        return None
    if output.said["ABSORBED"]:  # its R² is then that of the demeaned data
        program = program._replace(meanings={**program.meanings, "r_squared": meaning_of("within_r_squared")})
    is_excerpt = not output.said["ERRORS"] and bool(output.terms)
    claimed = _of_its_fit(output, program, transcript, within.start, free=is_excerpt)
    if other := next((each for each in output.said["METHOD"] if not LEAST_SQUARES.fullmatch(each)), None):
        claimed = replace(claimed, estimator=f"a model of the kind `{other:.60}`")
    readings = [
        replace(each, conventions=each.conventions._replace(own_df=True))
        for each in (claimed, *claimed.otherwise)
    ]
    if _NEARLY_SINGULAR.search(output.text) and any(each.robust for each in claimed.conventions.covariances):
        # A Wald test then has as many df as its constraints have rank, which is not shown.
        assumed = claimed.conventions.assumed | {"f_p_value"}
        readings = [
            replace(each, conventions=each.conventions._replace(assumed=assumed)) for each in readings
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
        above = takewhile(lambda k: transcript.statement_before(k) is statement, range(at - 1, -1, -1))
        turn = sum(bool(_TABLE_OF_TERMS.search(lines[k].text)) for k in above)
        if turn < printed and len(asked[turn].fits) == 1:
            # Nobody trims a notebook's outputs. Where they have their df, those tell.
            is_whole = True if statement.order and not output.has("df_residual") else None
            return of_fit(output, program, asked[turn].fits[0], free=free, complete=is_whole)
    claimed = of_likeliest_fit(output, program, transcript, at, free=free)
    return claimed if printed <= len(asked) else as_guess(claimed)


READERS = (
    Reader(_read, _OPENING, language="Python", commands=find_commands),
    Reader(read_series, re.compile(r"(?:Intercept|const)  +-?\d+\.\d+(?:e[-+]\d+)?$")),
    Reader(_summary, NOTHING, re.compile(r"\bstd err\b|\bsum_sq\b|\bdf_resid\b|Std\.Err\.\s+[tz]\s")),
)
