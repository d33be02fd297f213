"""The outputs in a log, each with its first and last line. Nothing here looks at a command."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lmcheck.documents.layout.lines import Line
from lmcheck.documents.outputs.output import Output, Printed
from lmcheck.documents.programs.stata.facts import add_absorbed, add_facts, has_facts
from lmcheck.documents.programs.stata.table import HEADINGS, TableRow, read_body

_SOURCE = r"Source *\|? +SS +df +MS"
_ANOVA = re.compile(r"\s*Source *\|? +(Partial|Seq\.) SS +df +MS +F +Prob ?> ?F")
_OPENINGS = {
    "group": r"-> [\w~]+ =",
    "preamble": r"\((?:sum of wgt is|dropped [\d,]+ singleton|MWFE estimator|converged in)|Iteration 0: "
    r"|Warning: VCV matrix"
    r"|(?:Instrumental.variables|Prais.Winsten|Cochrane.Orcutt|First-stage regression|Multiple-imputation"
    r"|IV \(2SLS\) estimation|OLS estimation$|Survey: |Dynamic panel-data)",
    "head": rf"(?:{_SOURCE}|{_ANOVA.pattern}|.{{0,70}}Number of obs +=)",
    "table": HEADINGS.pattern.replace("?P<", "?P<_"),
    "constraint": r"\( ?1\) +\S",
    "inflation": r"Variable *\| +VIF +1/VIF",
    "criteria": r"Model *\| +(?:N|Obs) +ll\(null\) +ll\(model\) +df +AIC +BIC",
    "description": r"Variable *\| +(?:Obs|Mean)\b|Group *\| +Obs |(?:Two-sample|One-sample|Paired) t test",
    "variances": r"Random-effects [Pp]arameters *\|",
    "comparison": r"-+ Coefficients -+$",
    "stored": r"Variable *\| +[\w~]+(?: +[\w~]+)*$",
}
OPENING = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _OPENINGS.items()))
_UNDER_A_TABLE = re.compile(r"\s*(?:F test (?:that all u_i|of absorbed)|\S+ *\|? +(?:F\(|absorbed ))")
_MOST_HEAD = 45  # lines from the start of a model to its table
_MOST_PREAMBLE = 400  # the same, where it shows its iterations or the columns that it omits


@dataclass
class Listing:
    kind: str  # "model", "anova", "test", or the name of its opening
    lines: range
    output: Output
    group: str = ""  # the last that ``by`` has named
    headings: re.Match[str] | None = None  # of its table of coefficients
    rows: Sequence[TableRow] = ()
    constraints: list[Line] = field(default_factory=list)  # what it tests or combines
    closed: bool = True  # False if its table breaks off before its last rule


def find_listings(lines: Sequence[Line], within: range) -> Iterator[Listing]:
    at, group = within.start, ""
    while at < within.stop:
        text = lines[at].text[:400].strip()
        opened = OPENING.match(text) if text else None
        kind = opened and next(kind for kind in _OPENINGS if opened[kind] is not None)
        listing = None
        if kind == "group":
            group = text.removeprefix("-> ")
        elif kind:
            listing = _listing(kind, lines, range(at, within.stop))
        if listing:
            listing.group = group
            yield listing
        at = listing.lines.stop if listing else at + 1


def _listing(kind: str, lines: Sequence[Line], within: range) -> Listing | None:
    output = Output(lines[within.start].number)
    if kind == "constraint":
        return _test(lines, within, output)
    if kind == "inflation":
        body = read_body(lines, within[1:], 2)
        return Listing("inflation", range(within.start, body.end), output, rows=body.rows)
    if kind in ("criteria", "description", "variances", "comparison", "stored"):
        end = next((at for at in within[1:] if lines[at].blank), within.stop)
        return Listing(kind, range(within.start, end), output)
    return _model(lines, within, output, _MOST_PREAMBLE if kind == "preamble" else _MOST_HEAD)


def _model(lines: Sequence[Line], within: range, output: Output, most: int) -> Listing | None:
    head = None  # where its labelled numbers start
    for at in within[:most]:
        text = lines[at].text[:400]
        if headings := HEADINGS.match(text):
            _add_head(lines[within.start : at], output, (at if head is None else head) - within.start)
            return _with_table(lines, range(within.start, within.stop), at, headings, output)
        if found := _ANOVA.match(text):
            _add_head(lines[within.start : at], output, 0)
            return _anova(lines, within, at, found[1], output)
        if "Number of obs" in text and any("Number of obs" in line.text for line in lines[head or at : at]):
            break
        if head is None and re.match(_OPENINGS["head"], text.strip()):
            head = at
        if head is not None and (at - head > _MOST_HEAD or text.startswith("-> ")):
            break
    if head is None:
        return None
    end = next((at for at in range(head, within.stop) if lines[at].blank), within.stop)  # it shows no table
    _add_head(lines[within.start : end], output, head - within.start)
    return Listing("model", range(within.start, end), output)


def _add_head(lines: Sequence[Line], output: Output, start: int) -> None:
    """Its numbers begin at ``start``. What is above that may tell what kind of model it is."""
    output.text = "\n".join(line.text for line in lines)
    table = next(
        (k for k, line in enumerate(lines) if re.match(r"\s*Absorbed variable *\|", line.text)), None
    )
    end = table
    if table is not None:
        end = next((k for k in range(table + 2, len(lines)) if "|" not in lines[k].text), len(lines))
        add_absorbed(lines[table:end], output)
    for k, line in enumerate(lines):
        if (k >= start or "sum of wgt" in line.text) and not (table is not None and table <= k < (end or 0)):
            add_facts(line, output)


def _with_table(
    lines: Sequence[Line], within: range, at: int, headings: re.Match[str], output: Output
) -> Listing:
    if at == within.start:  # the line above may say that the errors are robust
        output.text = "\n".join(
            line.text for line in lines[max(at - 4, 0) : at] if not line.text.startswith(".")
        )
        for line in lines[max(at - 4, 0) : at]:
            if "adjusted for" in line.text:
                add_facts(line, output)
    body = read_body(lines, range(at + 1, within.stop), len(column_roles(headings)))
    rows = [row for row in body.rows if not (_is_fact(row) and add_facts(row.line, output))]
    output.elided, end = body.elided, body.end
    while (below := _next_filled(lines, range(end, within.stop))) is not None:
        if _UNDER_A_TABLE.match(lines[below].text) and has_facts(lines[below]):
            add_facts(lines[below], output)
            end = below + 1
        elif lines[below].text.strip().startswith("Absorbed degrees of freedom"):
            outside = (k for k in range(below + 1, within.stop) if lines[k].blank or _opens(lines[k]))
            end = next(outside, within.stop)
            add_absorbed(lines[below:end], output)
        else:
            break
    return Listing(
        "model", range(within.start, end), output, headings=headings, rows=rows, closed=body.closed
    )


def _opens(line: Line) -> bool:
    return bool(OPENING.match(line.text[:400].strip()))


def _is_fact(row: TableRow) -> bool:
    """What a table of a model with effects has under its coefficients."""
    words = " ".join(row.cells)
    return (row.term in ("sigma_u", "sigma_e") and len(row.cells) == 1) or bool(
        re.search("fraction|categories", words)
    )


def _next_filled(lines: Sequence[Line], within: range) -> int | None:
    return next((at for at in within[:3] if not lines[at].blank), None)


def column_roles(headings: re.Match[str]) -> list[str]:
    tests = ["t_value", "p_value"] if headings["test"] else []
    limits = ["conf_low", "conf_high"] if headings["level"] else []
    return ["estimate", "std_error", *tests, *(["standardised_estimate"] if headings["beta"] else limits)]


def _anova(lines: Sequence[Line], within: range, at: int, sums: str, output: Output) -> Listing:
    """Partial sums of squares are those of Type III."""
    body = read_body(lines, range(at + 1, within.stop), 5)
    whole = {
        "Model": ("model_ss", "df_model", "model_ms", "f_statistic", "f_p_value"),
        "Residual": ("residual_ss", "df_residual", "residual_ms"),
        "Total": ("total_ss", "df_total", "total_ms"),
    }
    of_term = ("sum_of_squares", "df", "mean_square", "f_statistic", "p_value")
    for row in body.rows:
        label = row.line.text.rpartition("|")[0].strip() or row.term
        roles, table = whole.get(label, of_term), "" if label in whole else "3" if sums == "Partial" else "1"
        if len(row.cells) == len(roles):
            pairs = zip(roles, row.cells, strict=True)
            output.numbers += [
                Printed(role, cell, label=label if table else None, table=table) for role, cell in pairs
            ]
        elif table and len(row.cells) == 3:
            output.said["METHOD"].append("an analysis of variance with several terms of error")
        elif list(row.cells) != ["0", "0"]:
            output.damaged.append(row.line)
    return Listing("anova", range(within.start, body.end), output)


def _test(lines: Sequence[Line], within: range, output: Output) -> Listing | None:
    """The equations of ``test`` with their F, or the one of ``lincom`` with its table."""
    end = next((at for at in within if lines[at].blank), within.stop)
    constraints, below = list(lines[within.start : end]), _next_filled(lines, range(end, within.stop))
    if below is None or "= " not in " ".join(line.text for line in constraints):
        return None
    if re.match(r"\s*(?:F|chi2)\( *\d", lines[below].text):
        end = below + 1 + any("Prob >" in lines[at].text for at in range(below + 1, within.stop)[:1])
        for line in lines[below:end]:
            add_facts(line, output)
        return Listing("test", range(within.start, end), output, constraints=constraints)
    for at in range(below, within.stop)[:4]:
        if headings := HEADINGS.match(lines[at].text, 0, 400):
            body = read_body(lines, range(at + 1, within.stop), len(column_roles(headings)))
            if len(body.rows) == 1:
                return Listing(
                    "test", range(within.start, body.end), output, "", headings, body.rows, constraints
                )
    return None
