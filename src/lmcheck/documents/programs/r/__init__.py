"""R and its packages: which of their outputs a line opens."""

import re

from lmcheck.documents.outputs.other_models import other_model, skipped
from lmcheck.documents.outputs.program import NOTHING
from lmcheck.documents.programs.r.commands import find_commands
from lmcheck.documents.programs.r.conventions import R
from lmcheck.documents.programs.r.pastes import with_lines_restored
from lmcheck.documents.programs.r.summaries import read_call, read_excerpt
from lmcheck.documents.programs.r.tests import read_tests
from lmcheck.documents.programs.r.values import read_answer
from lmcheck.documents.transcript import Found, Reader, Transcript

_OTHER_MODELS = {
    r"(?:Generalized l|Nonl|L)inear mixed(?:-effects)? model fit": "a mixed model",
    r"Random effects:$|Scaled residuals:|REML criterion": "a mixed model",
    r"\w+ estimates for '.*' \(equation \d": "an equation of a system",
    r"Generalized least squares fit": "a model fitted by gls()",
    r"Family: \w+|Deviance Residuals:": "a generalised linear or additive model",
    r"Formula: \S.* ~ |Nonlinear regression model": "a nonlinear model",
}
_NO_MODELS = {
    r"Analysis of Deviance Table$|Quantile Regression Analysis of|Likelihood ratio test$"
    r"|Type (?:I|II|III) Analysis of Variance Table with|Type I+ (?:Repeated|MANOVA)"
    r"|Error: [\w:]+$": "tests of another kind",
    r"R (?:version \d|Under development)\S* "
    r".*\(\d{4}-\d\d-\d\d[^()]*\)(?: ucrt)?$": "the versions of packages",
    r"(?:Start|Step): +AIC=|Single term additions": "a search among models",
    r"Encompassing test$|(?:Cox|J) test$|Granger causality test$": "tests of another kind",
    r"Simultaneous (?:Tests for|Confidence)|Tukey multiple comparisons|Linear Hypotheses:": "comparisons",
    r"Correlation of (?:Coefficients|Fixed Effects):|Influence measures of": "diagnostics",
}
_OPENING = re.compile(
    r"(?P<call>Call: *(?:$|[\w.:]+\()|(?:[gpr]?lm|glm\.nb|ivreg|(?:rms::)?ols)\(formula = )"
    r"|(?P<excerpt>(?:Weighted )?Residuals:|Residual standard error: |Multiple R-squared: )"
    r"|(?P<table>Coefficients:(?: \(\d.*\))?$)"
    r"|(?P<tests>Analysis of Variance Table$|(?:Anova|Analysis of Deviance) Table \(|Single term "
    r"deletions$|Wald test$"
    r"|Linear hypothesis test:?$|[tz] test of coefficients)"
    r"|(?P<vector>\(Intercept\)(?:\s+[^\s\d.-]\S*)*$)"
    rf"|(?P<other>{'|'.join([*_OTHER_MODELS, *_NO_MODELS])})"
)
# What ends the listing of something else. Its own parts, such as its Call, come soon after its title.
_NEXT = re.compile(
    r"Call: *(?:$|lm\()|Analysis of Variance Table$|[tz] test of coefficients|(?:Start|Step): +AIC="
    r"|\w+ estimates for '"
)
_SIGN = re.compile(
    r"Signif\. codes|Pr\(>F\)|Estimate\s+Std\. Error\s+[tz].value|\d %\s+[\d.]+ %|CI Lower\s+CI Upper"
)


def _read(transcript: Transcript, within: range) -> Found | None:
    text = transcript.lines[within.start].text[:400].strip()
    opened = _OPENING.match(text)
    match opened and opened.lastgroup:
        case "call":
            return read_call(transcript, within, _NEXT)
        case "excerpt" if not transcript.lines[within.start].is_prose:
            return read_excerpt(transcript, within)
        case "table":
            is_rs = any(_SIGN.search(transcript.lines[at].text[:400]) for at in within[1:3])
            return read_excerpt(transcript, within) if is_rs else None
        case "tests":
            return read_tests(transcript, within, _NEXT)
        case "other":
            for title, what in _OTHER_MODELS.items():
                if re.match(title, text):
                    return other_model(transcript, within, R, _NEXT, what)
            what = next(what for title, what in _NO_MODELS.items() if re.match(title, text))
            return skipped(transcript, within, _NEXT, what)
    return read_answer(transcript, within)


READERS = (
    Reader(_read, _OPENING, language="R", commands=find_commands, restore=with_lines_restored),
    Reader(read_excerpt, NOTHING, _SIGN),
)
