"""Programs that need no more than a few words of their own: gretl, EViews, Minitab, MATLAB and JMP."""

import re
from functools import partial

from lmcheck.claims.term_names import in_common_form
from lmcheck.core.design import INTERCEPT
from lmcheck.documents.layout.facts import WHEN
from lmcheck.documents.outputs.assembly import assemble
from lmcheck.documents.outputs.definitions import (
    CLASSICAL_F,
    CRITERIA_OF_COEFFICIENTS,
    CRITERIA_PER_ROW,
    WALD_F,
)
from lmcheck.documents.outputs.extent import gather
from lmcheck.documents.outputs.legend import USUAL_LEGENDS
from lmcheck.documents.outputs.other_models import LEAST_SQUARES, other_model
from lmcheck.documents.outputs.pairing import of_likeliest_fit
from lmcheck.documents.outputs.program import NOTHING, Program
from lmcheck.documents.transcript import Found, Reader, Transcript

_ROBUST_ERRORS = (
    "standard errors",
    r"^(?P<ERRORS>(?:HAC|Hetero|White|Huber|Robust|Cluster).{0,60}standard errors.*)",
)

_WEIGHTED_OR_NOT = ("log_likelihood", "aic", "bic", "hannan_quinn", "response_mean", "response_sd")

_GRETL = Program(
    phrases=(
        ("using", r"^Model \d+: (?P<METHOD>[^,~]{1,40}), using (?:observations [\d:/-]+|<n> observations)"),
        (" = ", r"(?<=\t) \([nT] = <n>\)"),
        _ROBUST_ERRORS,
    ),
    meanings=WALD_F | CRITERIA_OF_COEFFICIENTS,
    legend=USUAL_LEGENDS[0],
)
_EVIEWS = Program(
    phrases=(
        ("sample", rf"^Sample(?: \(adjusted\))?:\s*{WHEN}"),
        ("adjustments", r"after adjustments"),
        _ROBUST_ERRORS,
    ),
    respell=lambda name: INTERCEPT if name == "C" else in_common_form(name),
    meanings=CRITERIA_PER_ROW | CLASSICAL_F,
)
_MINITAB = Program(
    phrases=(("analysis:", r"^Regression Analysis: (?P<RESPONSE>\S.{0,80}?) versus .*"),),
    notes=re.compile(r"^\s*(?:The regression equation is|Regression Equation|\w+ = [-\d ].*[+-] )"),
)
_MATLAB = Program(phrases=((" ~ ", r"^(?P<FORMULA>[\w.(][^\s~]{0,200} ~ [^~\t]{1,5000})$"),))
_JMP = Program(
    phrases=(("response", r"^Response (?P<RESPONSE>\w+)\s*$"),),
    respell=lambda name: name.replace("[", "[S.").replace("*", ":"),  # its factors sum to zero
    legend=((0.05, "*"),),
)


def _read(program: Program, opening: re.Pattern[str], transcript: Transcript, within: range) -> Found | None:
    parts, end = gather(transcript.lines, within, program)
    outputs = assemble(parts, program, transcript.lines[within.start].number)
    methods = [method for output in outputs for method in output.said["METHOD"]]
    if "(robust fit)" in transcript.lines[within.start].text:
        methods.append("robust fit")
    if other := next((method for method in methods if not LEAST_SQUARES.fullmatch(method)), None):
        return other_model(transcript, within, program, opening, f"a model of the kind `{other:.60}`")
    if any(
        output.said["WEIGHTS"] for output in outputs
    ):  # programs differ in which of these heed the weights
        program = program._replace(meanings={**program.meanings, **dict.fromkeys(_WEIGHTED_OR_NOT)})
    claimed = [
        of_likeliest_fit(output, program, transcript, within.start) for output in outputs if output.numbers
    ]
    return Found(claimed, end) if claimed else None


def _reader(program: Program, opening: str | None = None, sign: str | None = None) -> Reader:
    opens = re.compile(opening) if opening else NOTHING
    return Reader(partial(_read, program, opens), opens, re.compile(sign) if sign else None)


READERS = (
    _reader(_GRETL, r"Model \d+: [^,~]{1,40}, using "),
    _reader(_EVIEWS, sign=r"Included observations|Akaike info criterion"),
    _reader(_MINITAB, r"Regression Analysis: \S.* versus "),
    _reader(_MATLAB, r"Linear regression model(?: \(robust fit\))?:"),
    _reader(_JMP, sign=r"RSquare Adj|Observations \(or Sum Wgts\)|\bt Ratio\b"),
)
