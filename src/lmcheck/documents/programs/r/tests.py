"""R's tables of tests: ``anova``, ``drop1``, ``coeftest``, car's ``Anova`` and their like."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lmcheck.claims.claimed import Claimed
from lmcheck.documents.layout.headers import is_header
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.outputs.assembly import assemble
from lmcheck.documents.outputs.claims import claimed_by
from lmcheck.documents.outputs.extent import gather
from lmcheck.documents.outputs.other_models import skipped
from lmcheck.documents.outputs.output import Output
from lmcheck.documents.outputs.pairing import of_likeliest_fit, uses_before
from lmcheck.documents.outputs.specification import as_asked, specification_of
from lmcheck.documents.outputs.standard_errors import errors_of
from lmcheck.documents.programs.r.conventions import R
from lmcheck.documents.transcript import Found, Transcript

_TESTS = R._replace(closing=re.compile(r"Signif\. codes"))
_MOST_ABOVE = 60  # lines of models between a title and its table


def read_tests(transcript: Transcript, within: range, following: re.Pattern[str]) -> Found | None:
    lines, first = transcript.lines, transcript.lines[within.start]
    header = next((at for at in within[:_MOST_ABOVE] if is_header(lines[at]) or lines[at].is_prose), None)
    if header is None or lines[header].is_prose:
        return None
    if re.search(r"Chi|Dev|LRT", lines[header].text):
        return skipped(transcript, within, following, "tests of another kind")
    parts, end = gather(lines, range(header, within.stop), _TESTS)
    output, *_ = assemble([first, *parts], _TESTS, first.number)
    if not output.numbers:
        return None
    above = _unwrapped(lines[within.start + 1 : header])
    output.said["FORMULA"] = [
        found[1] for text in above if (found := re.match(r"(?:Model ?\w*: *)?(\S.* ~ .+)", text))
    ]
    output.said["RESPONSE"] = [
        text.removeprefix("Response:").strip() for text in above if text.startswith("Response:")
    ]
    # Tests without sums of squares are Wald's, with any covariance.
    free = not output.has("sum_of_squares") or any("covariance matrix supplied" in text for text in above)
    if len(output.said["FORMULA"]) > 1:
        return Found([_of_models(output, transcript, within.start, free=free)], end)
    return Found([of_likeliest_fit(output, _TESTS, transcript, within.start, free=free)], end)


def _unwrapped(lines: Sequence[Line]) -> list[str]:
    """R breaks a long formula after an operator."""
    texts: list[str] = []
    for line in lines:
        if texts and texts[-1].endswith(("+", "-", "*", ":", "~", ",")) and "~" in texts[-1]:
            texts[-1] += f" {line.text.strip()}"
        elif not line.blank:
            texts.append(line.text.strip())
    return texts


def _of_models(output: Output, transcript: Transcript, at: int, *, free: bool) -> Claimed:
    """The table spells out its models. The code may add their data, rows and weights."""
    shown, errors = specification_of(output), errors_of(output, _TESTS, free=free)
    fits = next(
        (use.fits for use in uses_before(transcript, at) if len(use.fits) == len(output.said["FORMULA"])), ()
    )
    if fits:
        told = as_asked(fits[-1].specification, shown)._replace(formula=shown.formula)
    else:
        told = shown._replace(preparation=transcript.script.preparation_at(output.line))
    claimed = claimed_by(output, _TESTS, told, errors)
    if other := next((fit for fit in fits if not fit.least_squares), None):
        return replace(claimed, estimator=f"tests of models fitted by {other.function}()")
    return replace(claimed, title=" against ".join(output.said["FORMULA"]))
