"""From the numbers that are printed of one model to what they claim."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lmcheck.claims.claim import Conventions, Specification, Unread
from lmcheck.claims.claimed import Claimed
from lmcheck.claims.term_names import is_intercept
from lmcheck.core.design import MAX_COLUMNS
from lmcheck.core.findings import note
from lmcheck.core.text import quoted
from lmcheck.documents.layout.headings import BY_ROW
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.outputs.coefficients import LIMITS, Coefficients
from lmcheck.documents.outputs.legend import USUAL_LEGENDS, Legend, has_lost_stars, legend_in, read_stars
from lmcheck.documents.outputs.output import MAX_NAME, Output, Pairs, Printed
from lmcheck.documents.outputs.overall import model_claims, residual_claims, row_claims
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.rounding import read_numbers
from lmcheck.documents.outputs.standard_errors import Errors
from lmcheck.documents.outputs.term_tests import analysis_claims
from lmcheck.errors import PrintoutError

_NO_LEGEND = "No legend was found. The stars are held to the usual ones, and are unchecked if they fit none."
_RESCALED = re.compile(r"[Cc]ontinuous (?:predictors|variables) are (?:mean-centered|scaled)")  # by jtools
_LEVELS = (0.95, 0.9, 0.99, 0.8)


def claimed_by(
    output: Output,
    program: Program,
    told: Specification,
    errors: Errors,
    *,
    complete: bool | None = None,
    legend: Legend | None = None,
) -> Claimed:
    """The likeliest reading, with any others that the text allows.

    ``complete`` is whether the table shows every coefficient; by default, if its df say so.
    """
    _check_limits(output)
    if _RESCALED.search(output.text):
        lacking = "Its variables were centred or scaled. Pass formula= (--formula), with the data as fitted."
        told = told._replace(formula=None, gapped=True, lacking=lacking)
    table = Coefficients(output, program, absorbed=bool(told.absorbed) and not told.dummies)
    numbers, digits = read_numbers(output.numbers, program.rounding)
    codes = [] if has_lost_stars(output.text) else [each for each in output.numbers if each.is_stars]
    is_starred = any(each.cell for each in codes)
    if legend is None:
        legend = legend_in(output.text) or (program.legend if is_starred and program.recognised else ())
    is_assumed = is_starred and not legend
    pairs = [*numbers, *read_stars(codes, numbers, USUAL_LEGENDS if is_assumed else [legend])]
    unknown: list[Printed] = []
    claims = [
        *table.claims([pair for pair in pairs if pair[0].row is not None], unknown),
        *model_claims(_of_whole_model(pairs), output, program, unknown, robust=errors.robust),
        *analysis_claims([pair for pair in pairs if pair[0].table], output.said["FORMULA"], unknown),
        *residual_claims(pairs),
        *row_claims(pairs),
    ]
    complete = _n_unshown(output, table.terms) == 0 if complete is None else complete
    conventions = Conventions(
        errors.covariances,
        errors.words,
        (table.level,) if table.level else _LEVELS if output.has(*LIMITS) else _LEVELS[:1],
        digits=digits,
        r_names=program.r_names,
        complete=complete and not (output.damaged or output.elided or told.dummies),
        placeholders=frozenset(table.places[row] for row in output.omitted if row in table.places),
        recognised=program.recognised,
        assumed=frozenset({"stars", "f_stars"} if is_assumed else ()),
    )
    claimed = Claimed(
        program.source,
        table.terms,
        claims,
        told,
        conventions,
        unread=[*output.unread, *_unread_rows(output.damaged), *_unread(output, pairs, unknown)],
        findings=[note(_NO_LEGEND)] if is_assumed else (),
        line=output.line or None,
        title=_title(told, table.terms),
    )
    return replace(claimed, otherwise=list(_other_readings(claimed, output, errors)))


def with_readings(first: Claimed, *others: Claimed) -> Claimed:
    """One that tries the others, and their own other readings, where it does not agree."""
    rest = [reading for other in others for reading in (other, *other.otherwise)]
    return replace(first, otherwise=[*first.otherwise, *rest])


def _check_limits(output: Output) -> None:
    if len(output.terms) > MAX_COLUMNS or max(map(len, output.terms), default=0) > MAX_NAME:
        raise PrintoutError(
            f"The table on line {output.line:,} is past the limits of {MAX_COLUMNS:,} coefficients and "
            f"{MAX_NAME:,} characters in a name."
        )


def _title(told: Specification, terms: Sequence[str]) -> str:
    if told.formula:
        return told.formula
    right = " + ".join(term for term in terms or told.predictors if not is_intercept(term))
    return f"{told.response or ''} ~ {right or '1'}".strip() if terms or told.predictors else ""


def _of_whole_model(pairs: Pairs) -> Pairs:
    return [
        (printed, number)
        for printed, number in pairs
        if printed.row is None
        and not printed.table
        and printed.role not in ("residuals", "residual_quartiles", *BY_ROW)
    ]


def _unread_rows(lines: Sequence[Line]) -> list[Unread]:
    if not lines:
        return []
    text, more = " ".join(lines[0].text.split()), f", nor can {len(lines) - 1:,} more" if lines[1:] else ""
    reason = f'The row "{text:.100}" cannot be put under its headings{more}. Compare it with its source.'
    return [Unread("a row", reason)] * len(lines)


def _unread(output: Output, pairs: Pairs, unknown: Sequence[Printed]) -> Iterator[Unread]:
    """What has no known meaning, and what has one but is no number."""
    read = {id(printed) for printed, _ in pairs}
    left = [each for each in output.numbers if id(each) not in read]
    unknown = [*unknown, *(each for each in left if each.role is None)]
    headings = quoted(dict.fromkeys(each.heading or "a number" for each in unknown))
    reason = f"lmcheck does not know what is meant by {headings}, and cannot check it."
    yield from (Unread(each.heading or "a number", reason, each.cell, legible=True) for each in unknown)
    for each in left:
        if each.is_stars and each.cell:
            reason = "The legend does not have this code, so it is unchecked."
            yield Unread("stars", reason, each.cell, legible=True)
        elif each.role and not each.is_stars:
            yield Unread(each.role, f'"{each.cell:.40}" on line {each.cell.line:,} is no number.', each.cell)


def _n_unshown(output: Output, terms: Sequence[str]) -> int | None:
    """By how many the df outnumber the rows, if they tell. It is negative where some rows are aliased."""
    whole = (each for each in output.numbers if re.fullmatch(r"[0-9][0-9,]{0,18}(?:\.0+)?", each.cell))
    counts = {each.role: int(float(each.cell.replace(",", ""))) for each in whole}
    estimated = len(terms) - len(output.omitted)
    if "df_model" in counts:
        return counts["df_model"] - estimated + sum(map(is_intercept, terms)) if terms else None
    return counts["n"] - counts["df_residual"] - estimated if {"n", "df_residual"} <= counts.keys() else None


def _other_readings(claimed: Claimed, output: Output, errors: Errors) -> Iterator[Claimed]:
    """What a program may have done without saying so."""
    told, conventions = claimed.specification, claimed.conventions
    if errors.guessed:
        yield replace(claimed, conventions=conventions._replace(covariances=()))
    if claimed.terms and not any(map(is_intercept, output.terms)) and not conventions.r_names:
        # It found a constant among the columns, and took R² about the mean.
        yield replace(claimed, conventions=conventions._replace(centred=True))
    if not claimed.terms and any("3" in each.table for each in output.numbers):
        yield replace(claimed, specification=told._replace(summed=True))
    if told.weighted and not told.weights:
        lacking = "The fit is weighted, and the output does not say by what. Pass weights= (--weights)."
        yield replace(claimed, specification=told._replace(gapped=True, lacking=lacking))
    elif claimed.terms and not conventions.complete and output.has("df_model", "df_residual"):
        lacking = "Its df show that the table leaves out some coefficients. Pass formula= (--formula)."
        if (_n_unshown(output, claimed.terms) or 0) >= 0:
            yield replace(claimed, specification=told._replace(gapped=True, lacking=lacking))
