"""Which fit in a document's code an output is of, where the output itself does not say."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lmcheck.claims.claim import Specification
from lmcheck.claims.claimed import Claimed
from lmcheck.documents.outputs.claims import claimed_by, with_readings
from lmcheck.documents.outputs.output import Output
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.specification import as_asked, specification_of
from lmcheck.documents.outputs.standard_errors import errors_of
from lmcheck.documents.steps.session import FitStep, Use
from lmcheck.documents.transcript import Transcript

# Functions that print a fit's own numbers, whichever language they are in.
_SHOWS_AS_IT_IS = re.compile(
    r"(?:summary2?|[Aa]nova|anova_lm|drop1|coeftest|conf_?int|coef(?:ficients)?|params|tidy|glance|print)?"
    r"(?:\$[\w.]+)?"
)
_MOST_FITS = 6  # that are tried for one output


def uses_before(transcript: Transcript, at: int) -> Sequence[Use]:
    """The expressions that may have printed this line, the likeliest first."""
    statement = transcript.statement_before(at)
    return transcript.script.shown_by(statement)[::-1] if statement else ()


def of_fit(
    output: Output, program: Program, fit: FitStep, *, free: bool = False, complete: bool | None = None
) -> Claimed:
    told = as_asked(fit.specification, specification_of(output))
    errors = errors_of(output, program, fit.errors, fit.clusters, free=free)
    claimed = claimed_by(output, program, told, errors, complete=complete)
    return claimed if fit.least_squares else replace(claimed, estimator=f"a model fitted by {fit.function}()")


def of_likeliest_fit(
    output: Output,
    program: Program,
    transcript: Transcript,
    at: int,
    *,
    free: bool = False,
    complete: bool | None = None,
) -> Claimed:
    """As the fit that the command before it names, or else as the model that it spells out itself.

    ``free`` is whether its errors may be of any usual kind where nothing names them.
    """
    shown = specification_of(output)
    own = _as_shown(output, program, transcript, shown, free=free, complete=complete)
    uses = [use for use in uses_before(transcript, at) if use.fits]
    fits = [fit for fit in dict.fromkeys(fit for use in uses for fit in use.fits) if _may_be(fit, shown)]
    if fits and not any(fit.least_squares for fit in fits):
        return of_fit(output, program, fits[0], complete=complete)
    is_certain = len(fits) == 1 and all(_SHOWS_AS_IT_IS.fullmatch(use.function) for use in uses)
    fits = [fit for fit in fits if fit.least_squares][:_MOST_FITS]
    if is_certain:
        return of_fit(output, program, fits[0], free=free, complete=complete)
    guesses = [of_fit(output, program, _as_guess(fit), free=free, complete=complete) for fit in fits]
    return with_readings(*guesses, own)


def _as_shown(
    output: Output,
    program: Program,
    transcript: Transcript,
    shown: Specification,
    *,
    free: bool,
    complete: bool | None,
) -> Claimed:
    told = shown._replace(preparation=transcript.script.preparation_at(output.line))
    errors = errors_of(output, program, free=free)
    claimed = claimed_by(output, program, told, errors, complete=complete)
    is_whole = claimed.conventions.complete or told.formula or told.predictors
    if program.recognised and told.response and is_whole:
        return claimed
    doubt = (
        "Its model is a guess from the names of its rows. If the data are right, pass formula= (--formula)."
    )
    return claimed_by(output, program, told._replace(uncertain=doubt), errors, complete=complete)


def _may_be(fit: FitStep, shown: Specification) -> bool:
    """Whether the code and the output do not name different responses."""
    asked = fit.specification.response or (fit.specification.formula or "").partition("~")[0]
    words = [set(re.findall(r"\w+", text)) for text in (asked, shown.response or "")]
    return not all(words) or shown.response == "y" or bool(words[0] & words[1])


def _as_guess(fit: FitStep) -> FitStep:
    doubt = (
        f"It may be of the model on line {fit.line:,}, but the code does not settle that. Pass "
        "formula= (--formula)."
    )
    return replace(fit, specification=fit.specification._replace(uncertain=doubt))
