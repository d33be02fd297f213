"""The output of an estimator that is not least squares. It is skipped, but a table may be traced to it."""

import re
from dataclasses import replace

from lmcheck.claims.claimed import Skipped
from lmcheck.documents.layout.facts import read_facts
from lmcheck.documents.layout.tables import read_table
from lmcheck.documents.outputs.assembly import assemble
from lmcheck.documents.outputs.claims import claimed_by
from lmcheck.documents.outputs.extent import end_of_listing
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.specification import specification_of
from lmcheck.documents.outputs.standard_errors import Errors
from lmcheck.documents.outputs.tables import Kind, Part, kind_of
from lmcheck.documents.transcript import Found, Transcript

LEAST_SQUARES = re.compile(
    r"(?:Panel|Pooled ?)?(?:OLS|WLS)|(?:Panel )?Least Squares|MODEL\d+|felm|linear|FE|Fixed-effects", re.I
)
OTHER_METHOD = re.compile(
    r"\b(?:o?logi(?:t|stic)|o?probit|poisson|ppml|tobit|binomial|neg\.? ?bin\.?|gamma|cox|f?gl[ms]|glsar|rlm"
    r"|[23]sls|tsls|iv|liml|gmm|instrument(?:al|s)|mixed|quantile|quantreg|lad|lasso|ridge"
    r"|ml|mle|irls|two-stage|random.effects?|normal|ordered|heckman|ari?ma|exponentiated|marginal|odds)\b",
    re.I,
)


def other_model(
    transcript: Transcript, within: range, program: Program, opening: re.Pattern[str], what: str
) -> Found:
    """Its listing, with its labelled numbers and its first table of coefficients."""
    lines, line = transcript.lines, transcript.lines[within.start].number
    listing = range(within.start, end_of_listing(lines, within, opening))
    parts: list[Part] = []
    at, has_table = listing.start, False
    while at < listing.stop:
        found = None if has_table else read_table(lines, at, listing, program.phrases)
        if found and kind_of(found[0]) is Kind.COEFFICIENTS:
            parts.append(found[0])
            at, has_table = found[1], True
            continue
        if (facts := read_facts(lines[at], program.phrases)) and facts.known:
            parts.append(facts)
        at += 1
    if not has_table:
        return Found([Skipped(what, line)], listing.stop)
    output = assemble(parts, program, line)[0]
    claimed = claimed_by(output, program, specification_of(output), Errors(()))
    return Found([replace(claimed, estimator=what)], listing.stop)


def skipped(transcript: Transcript, within: range, opening: re.Pattern[str], what: str) -> Found:
    """A listing that holds no model."""
    line = transcript.lines[within.start].number
    return Found([Skipped(what, line)], end_of_listing(transcript.lines, within, opening))
