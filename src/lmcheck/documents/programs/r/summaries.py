"""What R prints of a fit: ``summary``, ``print`` and their like in estimatr, plm and lfe."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lmcheck.claims.claim import TRUNCATED, Unread
from lmcheck.claims.claimed import Claimed
from lmcheck.claims.term_names import in_common_form, is_intercept
from lmcheck.core.r_constants import STARS
from lmcheck.documents.layout.facts import Fact, Facts
from lmcheck.documents.layout.headers import Heading
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.layout.rows import Row
from lmcheck.documents.layout.tables import Table, read_named_vector
from lmcheck.documents.layout.tokens import tail_of
from lmcheck.documents.outputs.assembly import assemble
from lmcheck.documents.outputs.extent import gather
from lmcheck.documents.outputs.other_models import other_model
from lmcheck.documents.outputs.output import Output
from lmcheck.documents.outputs.pairing import of_fit, of_likeliest_fit
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.rounding import Rounding
from lmcheck.documents.outputs.tables import Part
from lmcheck.documents.programs.r.conventions import FELM, LM_ROBUST, PLM, PLM_WITHIN, SUMMARY, R
from lmcheck.documents.steps.session import FitStep
from lmcheck.documents.transcript import Found, Transcript

_SENTENCES = ("Signif. codes:", "Residual standard error:", "Multiple R-squared:", "F-statistic:")
_BROKEN = re.compile(r"\s*(?:Residual standard error|Multiple R-squared|F-statistic:)")
_PAIRS = (("sigma", "df_residual"), ("r_squared", "adj_r_squared"), ("f_statistic", "f_p_value"))
_MOST_LINES = 200  # of a call
_MOST_REMARKS = 12  # lines that a reader may have written between the parts of a summary


def read_call(transcript: Transcript, within: range, opening: re.Pattern[str]) -> Found | None:
    """An output that starts with the call that made its fit."""
    lines, first = transcript.lines, transcript.lines[within.start]
    call, start = _call(lines, within)
    if "(" not in call:
        return None
    fit = transcript.script.called(call, first.number)
    body = range(start, within.stop)
    if fit.function == "plm":
        fit = _as_panel(fit, lines[max(within.start - 3, 0) : within.start])
    if fit.least_squares or not fit.known:
        program = _program_of(fit)
        parts, end = _printed_fit(lines, body) or _printed_terms(lines, body) or _gather(lines, body, program)
        output, *_ = assemble(parts, program, first.number)
        program = R if output.has_tests else program
        is_like_lm = all(output.has(role) for role in ("sigma", "r_squared", "f_statistic"))
        if fit.known or is_like_lm:
            if not output.numbers and not (
                program is SUMMARY and _is_cut_short(lines, range(end, within.stop), parts)
            ):
                return Found([], start)
            output.text = f"{call}\n{output.text}"
            end = _note_damage(output, program, lines, range(max(end, start), within.stop))
            is_whole = _is_whole(output) or not output.has("std_error", "sigma")
            claimed = of_fit(
                output, program, replace(fit, least_squares=True), free=program is FELM, complete=is_whole
            )
            return Found([_with_estimatr(claimed, output) if program is LM_ROBUST else claimed], end)
    what = f"a model fitted by {fit.function}()" if "~" in call else f"the output of {fit.function}()"
    return other_model(transcript, within, R, opening, what)


def read_excerpt(transcript: Transcript, within: range) -> Found | None:
    """Part of a summary, or a table with R's headings."""
    lines = transcript.lines
    parts, end = _gather(lines, within, SUMMARY)
    output, *_ = assemble(parts, SUMMARY, lines[within.start].number)
    below = " ".join(line.text for line in lines[end : end + 6])
    if re.search(r"Dispersion parameter|Null deviance|Residual deviance|Correlation of Fixed", below):
        return other_model(transcript, within, R, re.compile("Call:"), "a model that is not least squares")
    if not output.numbers and not _BROKEN.match(lines[within.start].text):
        return None
    is_summary = output.has("sigma", "residual_quartiles", "r_squared") and "CI Lower" not in output.text
    program = (
        SUMMARY if is_summary else R._replace(recognised="Coefficients:" in output.text or output.has_tests)
    )
    if not is_summary:  # a maker of tables may have rewritten the names
        output.terms, program = list(map(in_common_form, output.terms)), program._replace(r_names=False)
    if "Total Sum of Squares" in output.text:  # plm's, whose effects only its Call would show
        program = R._replace(meanings={"adj_r_squared": None}, rounding=PLM.rounding, recognised=False)
    elif output.has("n", "residual_ss", "residual_ms", "mse"):  # lm prints none of these
        program = R._replace(rounding=R.rounding if output.has_tests else Rounding, recognised=False)
    end = _note_damage(output, program, lines, range(end, within.stop))
    free = bool(output.terms) and not is_summary and "Coefficients:" not in output.text
    return Found(
        [of_likeliest_fit(output, program, transcript, within.start, free=free, complete=_is_whole(output))],
        end,
    )


def _is_whole(output: Output) -> bool:
    """Whether its table has every coefficient.

    The df of F show if some were cut out, which is then listed.
    """
    tested = next(
        (int(each.cell) for each in output.numbers if each.role == "df_model" and each.cell.isdigit()), 0
    )
    if tested <= sum(not is_intercept(term) for term in output.terms):
        return output.has("sigma", "r_squared") and bool(output.terms or "No Coefficients" in output.text)
    if output.terms and not (output.elided or output.damaged or output.said["ABSORBED"]):
        reason = "The df of F show that some rows of the table are left out. Compare it with its source."
        output.unread.append(Unread("rows that are left out", reason, legible=True))
    return False


def _call(lines: Sequence[Line], within: range) -> tuple[str, int]:
    """Its text, and the line after it."""
    text, at = lines[within.start].text.strip().removeprefix("Call:").strip(), within.start + 1
    while at in within[:_MOST_LINES] and (not text or text.count("(") > text.count(")")):
        if lines[at].blank and text:
            break
        text, at = f"{text} {lines[at].text.strip()}".strip(), at + 1
    return text, at


def _as_panel(fit: FitStep, above: Sequence[Line]) -> FitStep:
    """A within model has effects even where the index is unknown. Other errors are named above the Call."""
    told = fit.specification
    if told.gapped and not (told.formula or told.absorbed):
        fit = replace(fit, specification=told._replace(absorbed=("its index",)))
    is_supplied = any("variance-covariance matrix supplied" in line.text for line in above)
    return replace(fit, errors="custom") if is_supplied else fit


def _program_of(fit: FitStep) -> Program:
    if fit.function == "plm":
        return PLM_WITHIN if fit.specification.absorbed else PLM
    return {"lm_robust": LM_ROBUST, "felm": FELM}.get(fit.function, SUMMARY)


def _printed_fit(lines: Sequence[Line], within: range) -> tuple[list[Part], int] | None:
    """``print(fit)``: the estimates under their names."""
    shown = [at for at in within[:6] if not lines[at].blank]
    if (
        len(shown) < 3
        or lines[shown[0]].text.strip() != "Coefficients:"
        or "Estimate" in lines[shown[1]].text
    ):
        return None
    found = read_named_vector(lines, range(shown[1], within.stop), "estimate")
    return None if found is None else ([found[0]], found[1])


def _printed_terms(lines: Sequence[Line], within: range) -> tuple[list[Part], int] | None:
    """``print(aov(...))``: the terms across the page, over their sums of squares and their df."""
    at = next((at + 1 for at in within[:3] if lines[at].text.strip() == "Terms:"), within.stop)
    rows: list[Row] = []
    while at + 2 < within.stop and lines[at + 1].text.lstrip().startswith("Sum of Squares"):
        names, sums, counts = (
            lines[at].text.split(),
            tail_of(lines[at + 1]).values,
            tail_of(lines[at + 2]).values,
        )
        if not len(names) == len(sums) == len(counts):
            return None
        rows += [
            Row(name, [df.cell, ss.cell], lines[at + 1])
            for name, ss, df in zip(names, sums, counts, strict=True)
        ]
        at += 3
    if not rows:
        return None
    table = Table(
        (), [Heading("Df", "df"), Heading("Type I SS", "sum_of_squares")], rows, [lines[within.start]]
    )
    for below in range(at, min(at + 2, within.stop)):
        if sigma := re.search(r"Residual standard error: (\S+)", lines[below].text):
            fact = Fact("sigma", lines[below].part(*sigma.span(1)))
            return [table, Facts([fact], lines[below], known=True)], below + 1
    return [table], at


def _gather(lines: Sequence[Line], within: range, program: Program) -> tuple[list[Part], int]:
    """A reader's remarks or a page's furniture may stand between its parts."""
    parts, end = gather(lines, within, program)
    while not (parts and program.closing.search(lines[end - 1].text)):
        below = range(end, min(end + _MOST_REMARKS, within.stop))
        at = next(
            (
                at
                for at in below
                if lines[at].text.lstrip().startswith((*_SENTENCES, "Call:", "Resid", "Coeffi"))
            ),
            None,
        )
        if at is None or not _may_follow(lines[at].text.lstrip(), lines[within.start : end]):
            break
        if any(len(tail_of(line).values) > 2 for line in lines[end:at]):
            break  # a remark is no row of numbers
        more, after = gather(lines, range(at, within.stop), program)
        if not more:
            break
        parts, end = [*parts, *more], after
    return parts, end


def _may_follow(text: str, before: Sequence[Line]) -> bool:
    """Whether this part of a summary comes later than all that have been read."""
    order = ("Residuals:", "Coefficients:", *_SENTENCES)
    place = next((k for k, start in enumerate(order) if text.startswith(start)), None)
    return place is not None and not any(line.text.lstrip().startswith(order[place:]) for line in before)


def _is_cut_short(lines: Sequence[Line], rest: range, parts: Sequence[Part]) -> bool:
    """Whether the text stops within the first lines of a summary."""
    return rest.stop == len(lines) and (bool(parts) or all(not lines[at].is_prose for at in rest))


def _note_damage(output: Output, program: Program, lines: Sequence[Line], rest: range) -> int:
    """List what breaks off in R's summary, and give the line after that."""
    if program is not SUMMARY:
        return rest.start
    legend = re.search(r"Signif\. codes.*", output.text)
    if legend and not _is_rs_legend(legend[0]):
        output.numbers = [each for each in output.numbers if not each.is_stars]
        output.unread.append(
            Unread("the legend", "The legend of the stars is not R's. Compare it with its source.")
        )
    shown = [at for at in rest[:4] if not lines[at].ruled]
    broken = None
    if shown and not output.has("f_p_value"):
        text, is_last = (
            lines[shown[0]].text.strip(),
            len(shown) == 1 and rest.stop == len(lines) and len(rest) < 4,
        )
        is_begun = any(each.startswith(text) for each in _SENTENCES) or (
            shown[0] == rest.start and not output.has("sigma")
        )
        broken = shown[0] if _BROKEN.match(text) or (is_last and is_begun) else None
    if (
        broken is None
        and "standard error:" in output.text
        and any(output.has(one) > output.has(other) for one, other in _PAIRS)
    ):
        broken = rest.start - 1
    if broken is not None:
        where = f"line {lines[broken].number:,} is not whole"
    elif not output.terms and not output.has("sigma", "r_squared", "f_statistic"):
        where = "it has no table of coefficients"
    else:
        return rest.start
    output.unread.append(
        Unread(TRUNCATED, f"The summary is truncated or damaged: {where}. Paste the whole of it.")
    )
    return rest.start if broken is None else broken + 1


def _is_rs_legend(text: str) -> bool:
    """As far as it goes, since a page may cut it off, and whatever has become of its quotes."""
    shown = [float(each.replace(",", ".")) for each in re.findall(r"0[.,]\d+|\de-\d\d", text)]
    stars = [len(each) for each in re.findall(r"\*+", text)]
    return (
        shown[:-1] == [limit for limit, _ in STARS][: len(shown[:-1])]
        and stars[:-1] == [3, 2, 1][: len(stars[:-1])]
        and (len(shown) < 4 or shown[3] == 0.1)
    )


def _with_estimatr(claimed: Claimed, output: Output) -> Claimed:
    """It keeps rows that are alone in a level. It may drop the intercept for a column that repeats it."""
    dropped = (each.row for each in output.numbers if each.role == "estimate" and each.cell == "NA")
    is_centred = any(row is not None and is_intercept(output.terms[row]) for row in dropped) or None
    levels, complete = claimed.conventions.levels, claimed.conventions.complete and not is_centred
    if alpha := re.search(r"\balpha = (0?\.\d+)", output.text):
        levels = (1 - float(alpha[1]),)
    return replace(
        claimed,
        specification=claimed.specification._replace(singletons=True),
        conventions=claimed.conventions._replace(centred=is_centred, levels=levels, complete=complete),
    )
