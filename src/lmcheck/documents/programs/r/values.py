"""Numbers that R prints with no heading, so that only the command tells what they are."""

import re
from dataclasses import replace
from functools import partial

from lmcheck.claims.claim import AMOUNT
from lmcheck.claims.claimed import Claimed
from lmcheck.claims.refit import Refit
from lmcheck.claims.term_tables import terms_named
from lmcheck.documents.layout.facts import Fact, Facts
from lmcheck.documents.layout.tables import Table, read_named_vector
from lmcheck.documents.outputs.assembly import assemble
from lmcheck.documents.outputs.numbers import claim_of
from lmcheck.documents.outputs.output import Output, Printed
from lmcheck.documents.outputs.pairing import of_fit, of_likeliest_fit, uses_before
from lmcheck.documents.outputs.rounding import read_numbers
from lmcheck.documents.programs.r.conventions import R
from lmcheck.documents.steps.session import FitStep
from lmcheck.documents.transcript import Found, Transcript
from lmcheck.manual.collinearity import inflation

_ONE_NUMBER = {
    "AIC": "aic",
    "BIC": "bic",
    "sigma": "sigma",
    "deviance": "residual_ss",
    "nobs": "n",
    "df.residual": "df_residual",
    "logLik": "log_likelihood",
    "summary$r.squared": "r_squared",
    "summary$adj.r.squared": "adj_r_squared",
    "summary$sigma": "sigma",
}
_VALUE = re.compile(r"\s*(?:\[1\]|'log Lik\.') +(-?\d[\d.e+-]*)(?: \(df=\d+\))?")
_CALCULATES = re.compile(r"\b(?:exp|sqrt|abs)\(|[*/^]")
_ESTIMATES = ("coef", "coefficients", "$coefficients", "$coef")


def read_answer(transcript: Transcript, within: range) -> Found | None:
    lines, first = transcript.lines, transcript.lines[within.start]
    uses = uses_before(transcript, within.start)
    use = uses[0] if uses else None
    is_plain = (
        use and len(use.fits) == 1 and "," not in use.text and sum(bool(each.fits) for each in uses) == 1
    )
    if use and is_plain and use.function in _ONE_NUMBER and (value := _VALUE.fullmatch(first.text)):
        fact = Fact(_ONE_NUMBER[use.function], first.part(*value.span(1)))
        output, *_ = assemble([Facts([fact], first, known=True)], R, first.number)
        return Found([of_fit(output, R, use.fits[0])], within.start + 1)
    if (
        use
        and is_plain
        and use.function == "vif"
        and (found := read_named_vector(lines, within, "variance_inflation"))
    ):
        return Found([_inflation(found[0], use.fits[0])], found[1])
    is_asked = use and use.function in _ESTIMATES
    is_named = first.text.lstrip().startswith("(Intercept)") and not (
        use and (use.fits or _CALCULATES.search(use.text))
    )
    if (is_asked or is_named) and (found := read_named_vector(lines, within, "estimate")):
        output, *_ = assemble([found[0]], R, first.number)
        program = R._replace(recognised=bool(is_asked))
        return Found([of_likeliest_fit(output, program, transcript, within.start)], found[1])
    return None


def _inflation(table: Table, fit: FitStep) -> Claimed:
    """car's ``vif``, for terms of one column each."""
    printed = [
        Printed("variance_inflation", cell, label=row.label)
        for row in table.rows
        for cell in row.cells
        if cell
    ]
    pairs, digits = read_numbers(printed, R.rounding)
    claims = [
        claim_of(
            AMOUNT,
            [number],
            labels=[each.label],
            name="variance_inflation",
            definition=partial(_of_term, each.label or ""),
        )
        for each, number in pairs
    ]
    claimed = of_fit(Output(table.lines[0].number), R, fit)
    return replace(
        claimed, claims=claims, conventions=claimed.conventions._replace(digits=digits), otherwise=()
    )


def _of_term(label: str, refit: Refit) -> float | None:
    (term,) = terms_named([label], refit.design)
    found = inflation(refit.design, refit.statistics).get(term) if refit.statistics.intercept else None
    return found and found.gvif
