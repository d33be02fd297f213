"""Numbers that no reader has taken. They are unread if they could be estimates, and else skipped."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from lmcheck.claims.claim import Unread
from lmcheck.claims.claimed import Claimed, Skipped
from lmcheck.claims.term_names import is_intercept
from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.facts import read_facts
from lmcheck.documents.layout.headers import split_headings
from lmcheck.documents.layout.headings import source_of
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.layout.tokens import MAX_LINE, tail_of
from lmcheck.documents.outputs.pairing import uses_before
from lmcheck.documents.steps.session import Use
from lmcheck.documents.transcript import Result, Transcript

_DECIMAL = re.compile(r"\d[.,]\d|(?<![\w.])\.\d")
_VALUE = re.compile(r"(?<![\w.])-?\d*\.\d+(?:[eE][-+]?\d+)?(?![\w.])")
_RUN_ON = re.compile(r"(?:Std\.? ?Err|Standard Error|std err).{1,400}?(?:\s+-?\d*[.,]\d+){3}")
_STARRED = re.compile(r"\d[)\]]? ?\*{1,3}(?:\s|$)")
_BRACKETS = re.compile(r"\s*[(\[]-?\d*[.,]\d")
_OF_A_FIT = {"r_squared", "adj_r_squared", "f_statistic", "sigma"}
_VAGUE = ("value", "error", "b", "p", "t", "z", "square")  # alone, these head other things too
_OF_TESTS = {"std_error", "t_value", "p_value"}
_DESCRIPTIVE = re.compile(
    r"\b(?:mean|average|sd|std\.? ?dev\w*|min|max|median|1st qu|freq\w*|percent|count)\b|\b[27]5%", re.I
)
# Functions that print whatever they are given, or a fit's estimates.
_MAY_PRINT_ESTIMATES = re.compile(
    r"|print|display|cat|round|signif|kable|pander|xtable|tidy|summary2?|coef\w*|params|conf_?int|[Aa]nova\w*"
    r"|stargazer|\w+reg|etable|modelsummary|summary\$coef\w*|\$coef\w*"
)
_OF_A_FIT_IN_CODE = re.compile(
    r"\b(?:coef|coefficients|confint|vif|[AB]IC|logLik|nobs|deviance|sigma)\(|\$(?:coef|r\.sq"
    r"|adj\.r|sigma|fstat)"
    r"|\.(?:params|bse|[tp]values|rsquared\w*|conf_int)\b"
)
_MOST_GAP = 3  # lines without numbers, within one block
_MOST_ABOVE = 4  # lines that may hold its headings

_NOT_UNDERSTOOD = (
    "These numbers could be estimates, but their layout is not understood. Paste the output as the program "
    "printed it."
)
_WORKED_OUT = "These numbers are taken or worked out from a fit in a way that lmcheck does not follow."
_NO_TABLE = "These numbers may be of a model, but nothing says of which."


def account_for(transcript: Transcript, stretch: range, terms: Collection[str]) -> Iterator[Result]:
    """``terms`` are those of the document's models."""
    lines = transcript.lines
    for block in _blocks(lines, stretch, terms):
        rows, line = [lines[at] for at in block], lines[block[0]].number
        above = [
            each for each in lines[max(block[0] - _MOST_ABOVE, stretch.start) : block[0]] if not each.ruled
        ]
        above = [each for each in above if not each.is_prose]
        uses = uses_before(transcript, block[0])
        if _is_worked_from_a_fit(uses):
            yield _unread(
                [Unread("a number of a fit", _WORKED_OUT, each, True) for each in _cells(rows)], line
            )
        elif what := _identified(uses, rows, above):
            yield Skipped(what, line)
        elif _could_be_estimates(rows, above):
            yield _unread([Unread("a table", _NOT_UNDERSTOOD)], line)
        elif unread := _of_some_model(
            rows, above, terms, follows_output=_follows_output(transcript, stretch, block[0])
        ):
            yield _unread(unread, line)
        elif len(rows) > 1 or len(tail_of(rows[0]).values) > 2:
            yield Skipped("a table with no estimates", line)


def _unread(unread: Sequence[Unread], line: int) -> Claimed:
    return Claimed("the document", (), (), unread=unread or [Unread("a table", _NOT_UNDERSTOOD)], line=line)


def _is_worked_from_a_fit(uses: Sequence[Use]) -> bool:
    """Whether the last command works on the numbers of what may be a least-squares fit."""
    if not uses or not _OF_A_FIT_IN_CODE.search(uses[0].text):
        return False
    if not uses[0].fits and "exp(" in uses[0].text:  # the odds or rates of a fit that is not shown
        return False
    return not uses[0].fits or any(fit.least_squares for fit in uses[0].fits)


def _cells(rows: Sequence[Line]) -> list[Cell]:
    return [row.part(*found.span()) for row in rows for found in _VALUE.finditer(row.text, 0, MAX_LINE)]


def _names_terms(line: Line, terms: Collection[str]) -> bool:
    names = line.text[:MAX_LINE].split()
    return len(names) > 1 and all(name in terms for name in names)


def _blocks(lines: Sequence[Line], stretch: range, terms: Collection[str]) -> Iterator[list[int]]:
    block: list[int] = []
    for at in stretch:
        line = lines[at]
        has_numbers = _DECIMAL.search(line.text) and (
            not line.is_prose or _RUN_ON.search(line.text, 0, MAX_LINE)
        )
        is_apart = has_numbers and block and at - block[-1] > _MOST_GAP
        if block and (line.is_prose or is_apart or _names_terms(line, terms)):
            yield block
            block = []
        if has_numbers:
            block.append(at)
    if block:
        yield block


def _label(line: Line) -> str:
    return " ".join(line.text[: tail_of(line).end].replace("|", " ").split())


def _identified(uses: Sequence[Use], rows: Sequence[Line], above: Sequence[Line]) -> str | None:
    """What they are, if the command before them or their headings tell."""
    fits = [fit for use in uses for fit in use.fits]
    if fits and not any(fit.least_squares for fit in fits):
        return f"a model fitted by {fits[0].function}()"
    if uses and not fits and "exp(" in uses[0].text:
        return "exponentiated estimates"
    if uses and not any(_MAY_PRINT_ESTIMATES.fullmatch(use.function) for use in uses):
        is_call = f"{uses[0].function}(" in uses[0].text and uses[0].function[0].isalpha()
        return f"the output of {uses[0].function}()" if is_call else "the result of a calculation"
    headings = above[-1].text.split() if above else []
    if len(headings) > 1 and len(rows) > 1 and any(map(is_intercept, headings)):
        return (
            "the covariance of estimates"
            if is_intercept(_label(rows[0]))
            else "a matrix of a model's columns"
        )
    words = " ".join([*(line.text[:400] for line in (*above, rows[0])), *map(_label, rows[1:10])])
    if "critical value" in words.lower() or "sample estimates:" in words:
        return "tests of another kind"
    if len({word.lower() for word in _DESCRIPTIVE.findall(words)}) > 1:
        return "a description of the data"
    return None


def _could_be_estimates(rows: Sequence[Line], above: Sequence[Line]) -> bool:
    if any(_RUN_ON.search(row.text, 0, MAX_LINE) for row in rows):
        return True
    if any(is_intercept(_label(row)) for row in rows):
        return True
    over_brackets = (row for row, below in pairwise(rows) if _BRACKETS.match(below.text))
    if sum(bool(_STARRED.search(row.text)) for row in over_brackets) > 1:
        return True
    headings = (each for line in above if len(line.text) < 400 for each in split_headings(line))
    roles = {each.role for each in headings if each.text.lower() not in _VAGUE}
    if "sum_of_squares" in roles and any(source_of(_label(row)) == "residual" for row in rows):
        return True
    is_one_cell_a_line = len(rows) > 2 and all(len(row.text.split()) == 1 for row in rows)
    if is_one_cell_a_line and (roles & _OF_TESTS or any(is_intercept(line.text.strip()) for line in above)):
        return True
    has_rows = any(len(tail_of(row).values) > 1 for row in rows)
    return has_rows and (
        ("estimate" in roles and bool(roles & _OF_TESTS))
        or {"std_error", "t_value"} <= roles
        or {"sum_of_squares", "f_statistic"} <= roles
    )


def _follows_output(transcript: Transcript, stretch: range, at: int) -> bool:
    """Whether the last output comes just before this line, with no command or prose between."""
    is_after_command = transcript.follows_command(stretch.start)
    between = [
        line for line in transcript.lines[stretch.start : min(at, stretch.start + 8)] if not line.blank
    ]
    return (
        bool(stretch.start)
        and not is_after_command
        and len(between) < 2
        and not any(each.is_prose for each in between)
    )


def _of_some_model(
    rows: Sequence[Line], above: Sequence[Line], terms: Collection[str], *, follows_output: bool
) -> list[Unread]:
    """Labelled measures of fit, numbers by the names of terms, and bare ones just after an output."""
    facts = [fact for row in rows if (found := read_facts(row)) for fact in found.facts]
    cells = [fact.cell for fact in facts if fact.role in _OF_A_FIT or (follows_output and len(rows) == 1)]
    names, labels = above[-1].text.split() if above else [], list(map(_label, rows))
    is_under_terms = len(rows) == 1 and bool(above) and _names_terms(above[-1], terms)
    is_beside_terms = all(label in terms for label in labels) and not set(labels) & set(names)
    is_bare = (
        follows_output and all(re.fullmatch(r"(?:\[\d+,?\])?", label) for label in labels) and len(names) < 4
    )
    if not cells and (is_under_terms or is_beside_terms or is_bare):
        cells = _cells(rows)
    return [Unread("a number without its model", _NO_TABLE, cell, legible=True) for cell in cells]
