"""The tables that have a stored model in each column: those of ``estimates table`` and ``esttab``."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lmcheck.claims.claim import Specification
from lmcheck.claims.claimed import Claimed, Skipped
from lmcheck.claims.term_names import is_intercept
from lmcheck.core.design import Covariance
from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.outputs.claims import claimed_by, with_readings
from lmcheck.documents.outputs.output import Output, Printed
from lmcheck.documents.outputs.standard_errors import Errors
from lmcheck.documents.programs import journals
from lmcheck.documents.programs.stata import conventions
from lmcheck.documents.programs.stata.table import CONSTANT, PLACEHOLDER, Entry, TableRow, named_rows, part_of
from lmcheck.documents.steps.stata.estimation import Estimation, OfStatement
from lmcheck.documents.steps.stata.shown import Part, Row, Shown
from lmcheck.documents.transcript import Found, Result, Transcript

_LEGEND = re.compile(r"\s*[Ll]egend: ")
_ROLES = {"b": "estimate", "se": "std_error", "t": "t_value", "p": "p_value"}
_SCALAR = re.compile(r"N(?:_\w+)?|r2\w*|ll\w*|[ab]ic|rmse|[rm]ss|F|chi2|df_\w+|k|rank|sigma\w*|rho")
# The results that mean the same after any command, and those of an unweighted ``regress``.
_SCALARS = {"N": "n", "N_g": "n_groups", "r2_w": "within_r_squared"}
_OF_REGRESS = {
    "r2": "r_squared",
    "r2_a": "adj_r_squared",
    "rmse": "sigma",
    "rss": "residual_ss",
    "mss": "model_ss",
    "ll": "log_likelihood",
    "F": "f_statistic",
    "df_r": "df_inference",
}
_MOST_HEAD = 12  # lines above the first coefficient
_NOT_SHOWN = "The log does not show the command that fitted it. Pass formula= (--formula)."


def looks_stored(lines: Sequence[Line]) -> bool:
    """Whether a table of variables is one of estimates, where no command says so."""
    return any(_LEGEND.match(line.text) or line.text.split()[:1] == [CONSTANT] for line in lines)


def read_stored(lines: Sequence[Line], within: range, fits: Sequence[Estimation]) -> Found | None:
    """``estimates table``, from its headings on. ``fits`` are those of its columns, if the log shows them."""
    start, end = within.start, within.stop
    table = next((at for at in within if _LEGEND.match(lines[at].text)), end)
    names = lines[start].text.partition("|")[2].split()
    body = lines[start + 1 : table]
    if not (
        names and body and body[0].ruled and body[-1].ruled and all(each.bar or each.ruled for each in body)
    ):
        return None
    legend = lines[table].text if table < end else ""
    width = (len(body[0].text) - lines[start].bar) / len(names)
    results: list[Result] = []
    for column, name in enumerate(names):
        fit, line = fits[column] if len(fits) == len(names) else None, lines[start].number
        if fit and not fit.least_squares:
            results.append(Skipped(f"a model fitted by `{fit.function}`", line))
        else:
            sections = _sections(body, column * width, (column + 1) * width)
            claimed = _column(sections, Output(line, legend), fit)
            results.append(replace(claimed, source=f"column {column + 1} of the table", title=name))
    return Found(results, min(table + 1, end))


def _sections(body: Sequence[Line], left: float, right: float) -> list[list[Entry]]:
    """One column's rows, as the rules part them. Each has the cells of the unnamed lines under it."""
    sections: list[list[Entry]] = []
    for line in body:
        if not line.bar:
            sections.append([])
            continue
        label, words = line.text[: line.bar - 1], list(re.compile(r"\S+").finditer(line.text, line.bar))
        own = (word for word in words if left <= (word.start() + word.end()) / 2 - line.bar < right)
        cells, entries = [line.part(*word.span()) for word in own], sections[-1]
        if words and entries and not label.strip():
            entries[-1] = entries[-1]._replace(cells=[*entries[-1].cells, *cells])
        elif words or not label.endswith("  ") or not label.strip():  # else it names an equation
            is_empty = bool(words) and (not cells or bool(PLACEHOLDER.fullmatch(cells[0])))
            entries.append(
                Entry(label.strip(), label.endswith("  "), [] if is_empty else cells, is_empty, line)
            )
    return [entries for entries in sections if entries]


def _column(sections: Sequence[Sequence[Entry]], output: Output, fit: Estimation | None) -> Claimed:
    has_scalars = len(sections) > 1 and _SCALAR.fullmatch(sections[-1][0].label)
    scalars = sections[-1] if has_scalars else ()
    entries = [entry for section in sections if section is not scalars for entry in section]
    rows = [row for row in named_rows(entries) if any(cell.strip("0.") for cell in row.cells)]
    output.terms = [row.term for row in rows]
    output.numbers += _coefficients(rows, output)
    is_plain = fit is not None and fit.function == "regress" and not fit.command.weight
    roles = _SCALARS | _OF_REGRESS if is_plain else _SCALARS
    output.numbers += [
        Printed(roles.get(e.label), cell, e.label) for e in scalars for cell in e.cells if cell != "."
    ]
    if fit is None:
        told = Specification(lacking=_NOT_SHOWN, gapped=True)
        return claimed_by(output, conventions.STATA, told, Errors(()), complete=False)
    preparation = fit.specification.preparation
    assert isinstance(preparation, OfStatement)
    shown_rows = [Row(row.term, row.parts, True) for row in rows if row.term != CONSTANT]
    shown = Shown(fit.function, Part(""), shown_rows, CONSTANT in output.terms, clusters=fit.clusters)
    told = fit.specification._replace(
        absorbed=fit.specification.absorbed or (("its panels",) if fit.function == "xtreg" else ()),
        weighted=False,
        preparation=replace(preparation, shown=shown),
    )
    claimed = claimed_by(output, conventions.STATA, told, _errors(fit), complete=False)
    return replace(claimed, otherwise=(), approximation=conventions.ARITHMETIC)


def _coefficients(rows: Sequence[TableRow], output: Output) -> Iterator[Printed]:
    listed = re.search(r"\bb(?:/\w+)+", output.text)
    roles = [_ROLES.get(word) for word in listed[0].split("/")] if listed else ["estimate"]
    for place, row in enumerate(rows):
        if len(row.cells) != len(roles):
            output.damaged.append(row.line)
        elif "*" in output.text:
            number: Cell = row.cells[0].part(0, len(row.cells[0].rstrip("*")))
            yield Printed("estimate", number, row=place)
            yield Printed("stars", row.cells[0].part(len(number)), row=place)
        else:
            yield from (Printed(role, cell, row=place) for role, cell in zip(roles, row.cells, strict=True))


def _errors(fit: Estimation) -> Errors:
    """As the command asks for them, since this table does not say."""
    said = Output(0)
    said.said["LAGS"] += re.findall(r"^\d{1,6}$", fit.command.option("lag") or "")
    errors = conventions.errors_of(said, fit.function, fit.errors, fit.clusters, "t")
    if fit.function == "xtreg" and fit.errors == "robust":  # which is to cluster by its panels
        adjustment = errors.covariances[0].adjustment
        return Errors((Covariance("cluster", corrected=True, adjustment=adjustment),), "robust")
    return errors


def read_esttab(transcript: Transcript, within: range) -> tuple[int, Found] | None:
    """As a journal's table. Where its rows have Stata's own names, those settle each fit's columns."""
    starts = (at for at in within[:_MOST_HEAD] if not transcript.lines[at].ruled)
    located = next(filter(None, (journals.read(transcript, at, within) for at in starts)), None)
    if located is None:
        return None
    start, found = located
    return start, found._replace(
        results=[_as_named(r) if isinstance(r, Claimed) else r for r in found.results]
    )


def _as_named(claimed: Claimed) -> Claimed:
    preparation = claimed.specification.preparation
    terms = [term for term in claimed.terms if not is_intercept(term)]
    if not (isinstance(preparation, OfStatement) and any(re.search(r"[~#]|^\d+\.", term) for term in terms)):
        return claimed
    rows = [Row(term, tuple(map(part_of, re.split("[#:]", term))), True) for term in terms]
    shown = Shown("", Part(""), rows, len(terms) < len(claimed.terms))
    told = claimed.specification._replace(preparation=replace(preparation, shown=shown))
    readings = [each for each in (claimed, *claimed.otherwise) if each.specification == claimed.specification]
    return with_readings(*(replace(each, specification=told, otherwise=()) for each in readings), claimed)
