"""What kind of table has these headings, and what its rows and labelled numbers say of a model."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import partial
from itertools import takewhile

from lmcheck.core.r_constants import QUARTILES
from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.facts import Fact, Facts
from lmcheck.documents.layout.headers import Heading
from lmcheck.documents.layout.headings import BY_ROW, LABELS, key, role_of, source_of
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.layout.rows import Row
from lmcheck.documents.layout.tables import Table
from lmcheck.documents.outputs.output import Output, Printed, stars_of
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.row_names import ELISION

Part = Table | Facts | Line  # of an output

# The role of each column in the rows for the model, the residuals and the total.
_VARIATION = {
    "model": {"df": "df_model", "sum_of_squares": "model_ss", "mean_square": "model_ms"}
    | {"f_statistic": "classical_f", "p_value": "classical_f_p_value", "f_p_value": "classical_f_p_value"},
    "residual": {"df": "df_residual", "sum_of_squares": "residual_ss", "mean_square": "residual_ms"},
    "total": {"df": "df_total", "sum_of_squares": "total_ss", "mean_square": "total_ms"},
    "uncorrected": {"df": "n", "sum_of_squares": "uncorrected_ss"},
}
_IN_SUMMARY = {"t_value": "f_statistic", "p_value": "f_p_value", "df": "df_model"}  # as in broom's glance
_IN_SUMMARY |= {"mean_square": "adj_r_squared", "estimate": "sigma"}  # the last words of SPSS's headings
_IN_SUMMARY |= {"df1": "df_change", "df2": "df_residual"}
_OF_ESTIMATES = {"std_error", "t_value", "p_value", "conf_low", "standardised_estimate"}
_SUMS: dict[str | None, str] = {"1": "sequential_ss", "2": "partial_ss"}  # of one coefficient, by type
_PARTS_OF_ERROR = ("lackoffit", "pureerror")
_TYPES = {"i": "1", "ii": "2", "iii": "3", "seq": "1", "adj": "3", "partial": "3"}


class Kind(Enum):
    COEFFICIENTS = auto()
    LIMITS = auto()
    QUARTILES = auto()
    SUMMARY = auto()  # one row for the whole model
    VARIATION = auto()  # the model's sum of squares against the residuals'
    EFFECTS = auto()  # tests of terms, as part of a longer output
    TESTS = auto()  # tests of terms or of models, on their own
    RESIDUALS = auto()  # one row for each of the data's
    UNKNOWN = auto()


def kind_of(table: Table) -> Kind:
    roles, texts = table.roles, [heading.text for heading in table.headings]
    sources = set(_sources([re.sub(r"^\d+ ", "", row.label) for row in table.rows]))
    if (
        "foreign" in roles
        or "Numerator" in (row.label for row in table.rows[:1])
        or any(key(stub.text) == "contrast" for stub in table.stubs)
    ):
        return Kind.UNKNOWN
    if sum(each.role == "estimate" for each in table.headings) > 1 and any(row.stars for row in table.rows):
        return Kind.UNKNOWN  # a row keeps only one model's stars
    if {"fitted", "residual"} <= roles and [stub.role for stub in table.stubs] == ["observation"]:
        return Kind.RESIDUALS
    if roles == {"residual_quartiles"} and len(texts) == len(QUARTILES):
        return Kind.QUARTILES
    if "estimate" in roles and (roles & _OF_ESTIMATES or not table.lines or len(roles) == 1):
        return Kind.COEFFICIENTS
    if roles == {"conf_low", "conf_high"} and "50%" not in texts:  # which is among the quantiles of data
        return Kind.LIMITS
    has_f_tests = {"df", "f_statistic"} <= roles and "r_squared" not in roles
    if sum(each.role == "sum_of_squares" for each in table.headings) > 1 and "df" not in roles:
        return Kind.UNKNOWN  # such as columns of deviations, headed (S - S)
    if "sum_of_squares" in roles or has_f_tests:
        if sources & {"total", "model"}:
            return Kind.VARIATION
        return Kind.TESTS if "residual" in sources or roles & {"df_residual", "residual_ss"} else Kind.EFFECTS
    numbered = all(re.fullmatch(r"\d*", row.label) for row in table.rows)
    if (
        numbered
        and roles & {"r_squared", "adj_r_squared"}
        and (len(table.rows) == 1 or "multiple_r" in roles)
    ):
        return Kind.SUMMARY
    return Kind.UNKNOWN


def add_facts(output: Output, facts: Iterable[Fact]) -> None:
    for role, cell, label in facts:
        if role == "RESIDUALS":
            words = enumerate(re.finditer(r"\S+", cell), start=1)
            output.numbers += [
                Printed("residuals", cell.part(*word.span()), label=str(k)) for k, word in words
            ]
        elif role and role.isupper():
            counts = re.finditer(r"([^\s,:]+)(?:: | \()([\d,]*\d)", cell) if role == "ABSORBED" else ()
            output.numbers += [
                Printed("n_levels", cell.part(*each.span(2)), label=each[1]) for each in counts
            ]
            output.said[role].append(" ".join(cell.split()).replace("#", "^" if role == "ABSORBED" else "#"))
        elif role in ("n_levels", "n_redundant", "n_effects"):
            output.numbers.append(Printed(role, cell, label=output.said["ABSORBED"][-1]))
        elif not (role == "f_statistic" and _tests_nothing(output)):
            after_f = bool(output.numbers) and output.numbers[-1].role in ("f_statistic", "df_inference")
            if role == "p_value":
                role = "f_p_value" if after_f else None
            elif role == "std_error" and output.has("multiple_r"):
                role = "sigma"
            output.numbers.append(Printed(role, cell, label))


def _tests_nothing(output: Output) -> bool:
    """Whether the last numbers are the df of F(0, 9)."""
    return [(each.role, each.cell) for each in output.numbers[-2:-1]] == [("df_model", "0")]


def add_table(output: Output, table: Table, program: Program, title: str = "") -> None:
    kind, rows = kind_of(table), [row for row in table.rows if not row.damaged]
    output.damaged += [row.line for row in table.rows if row.damaged]
    if kind in (Kind.COEFFICIENTS, Kind.LIMITS):
        _add_coefficients(output, table, rows, program)
    elif kind is Kind.QUARTILES and rows:
        output.numbers += [
            Printed("residual_quartiles", cell, label=label)
            for label, cell in zip(QUARTILES, rows[0].cells, strict=False)
            if cell
        ]
        output.damaged += [row.line for row in rows[1:]]
    elif kind is Kind.RESIDUALS:
        output.numbers += [
            Printed(heading.role if heading.role in BY_ROW else None, cell, heading.text, label=row.label)
            for row in rows
            for heading, cell in _filled(table, row)
        ]
    elif kind is Kind.SUMMARY:
        for heading, cell in (pair for row in rows for pair in _filled(table, row)):
            role = _IN_SUMMARY.get(heading.role or "", heading.role if heading.role in LABELS else None)
            if role == "df_model" and "n" not in table.roles:  # before it showed nobs, glance gave the rank
                role = "df_or_rank"
            if role is None and heading.text.endswith(" Mean"):  # SAS's, after the response's name
                role = "response_mean"
            output.numbers.append(Printed(role, cell, heading.text))
    elif kind is not Kind.QUARTILES:
        _add_analysis(output, table, rows, title)


def _filled(table: Table, row: Row) -> list[tuple[Heading, Cell]]:
    return [(heading, cell) for heading, cell in zip(table.headings, row.cells, strict=False) if cell]


def _add_coefficients(output: Output, table: Table, rows: Sequence[Row], program: Program) -> None:
    footers = list(takewhile(partial(_is_footer, table), reversed(rows)))
    output.numbers += [Printed(role_of(row.label), _filled(table, row)[0][1], row.label) for row in footers]
    rows = rows[: len(rows) - len(footers)]
    named = program.rows(table._replace(rows=rows))
    output.terms = [program.respell(name) for name, _ in named]
    output.elided |= any(ELISION.fullmatch(row.label) and not row.cells for row in rows)
    # A second error or test, such as SAS's robust ones, rests on something that the heading does not say.
    repeated = {
        heading
        for k, heading in enumerate(table.headings)
        if heading.role not in ("conf_low", "conf_high", "sum_of_squares")
        and heading.role in (h.role for h in table.headings[:k])
    }
    for place, (_, row) in enumerate(named):
        filled = _filled(table, row)
        if row.omitted or _holds_place(filled):
            output.omitted.add(place)
            output.numbers.append(Printed("estimate", Cell("0", row.line.number), row=place))
            continue
        for heading, cell in filled:
            role = None if heading in repeated else _role_beside_estimates(heading)
            if cell != "." or role in ("std_error", "t_value", "p_value"):
                output.numbers.append(Printed(role, cell, heading.text, place))
        if filled and (row.stars or "p_value" in table.roles or any(each.stars for each in rows[:50])):
            output.numbers.append(Printed("stars", stars_of(row.stars, filled[-1][1]), row=place))


def _role_beside_estimates(heading: Heading) -> str | None:
    return _SUMS.get(_type(heading.text)) if heading.role == "sum_of_squares" else heading.role


def _is_footer(table: Table, row: Row) -> bool:
    """Whether it gives a number of the whole model, such as N, under the estimates."""
    return role_of(row.label) in LABELS and len(_filled(table, row)) == 1 < len(table.headings)


def _holds_place(filled: Sequence[tuple[Heading, Cell]]) -> bool:
    """Whether it is a row of 0 with no test, as SAS and Excel show for a column that they left out."""
    cells = {heading.role: cell for heading, cell in filled}
    zero, none = re.compile(r"0|0?[.,]0+"), (".", "NA", "#NUM!")
    tests = [cells[role] for role in ("p_value", "t_value") if role in cells]
    error = cells.get("std_error", ".")
    untested = tests[0] in none if tests else cells.get("estimate") == "0"
    return bool(
        zero.fullmatch(cells.get("estimate", "")) and untested and (error in none or zero.fullmatch(error))
    )


def _sources(labels: Sequence[str]) -> list[str | None]:
    """What each row is for, if not a term. In a table that ends with the residuals, a term may be `Total`."""
    sources = [source_of(label) for label in labels]
    if sources[-1:] == ["residual"] and labels[0] not in ("Model", "Regression"):
        return [*[None] * (len(labels) - 1), "residual"]
    if "<none>" in labels:
        return [None] * len(labels)
    both = "Corrected Total" in labels
    return [
        "uncorrected" if both and label == "Total" else each
        for label, each in zip(labels, sources, strict=True)
    ]


def _add_analysis(output: Output, table: Table, rows: Sequence[Row], title: str) -> None:
    labels = [row.label for row in rows]
    kind = _kind_of_tests(table, title)
    # Beside a test of lack of fit, the terms may be tested against the pure error.
    is_error_parted = any(key(label) in _PARTS_OF_ERROR for label in labels)
    for place, (row, source) in enumerate(zip(rows, _sources(labels), strict=True), start=1):
        filled = [
            (heading, cell) for heading, cell in _filled(table, row) if cell.lower() not in ("nan", "na")
        ]
        if source:
            roles = _VARIATION[source]
            if (
                source == "total"
                and "f_statistic" in table.roles
                and not table.roles & {"p_value", "f_p_value"}
            ):
                roles = roles | {"mean_square": "classical_f_p_value"}  # JMP puts it under F
            output.numbers += [Printed(roles.get(h.role or ""), cell, h.text) for h, cell in filled]
            continue
        label = str(place) if kind == "models" else row.label
        for heading, cell in filled:
            role = "p_value" if heading.role == "f_p_value" else heading.role
            if is_error_parted and role in ("f_statistic", "p_value"):
                role = None
            if key(row.label) in _PARTS_OF_ERROR:  # which are no terms
                output.numbers.append(Printed(None, cell, row.label))
                continue
            output.numbers.append(Printed(role, cell, heading.text, None, label, _type(heading.text) or kind))
            if role == "p_value":
                output.numbers.append(Printed("stars", stars_of(row.stars, cell), "", None, label, kind))


def _kind_of_tests(table: Table, title: str) -> str:
    """ "models", "deletions", or the types of sums of squares that it may hold."""
    if "df_residual" in table.roles:
        return "models"
    if "residual_ss" in table.roles:
        return "deletions"
    types = [found for text in (title, *(each.text for each in table.headings)) if (found := _type(text))]
    if types:
        return types[-1]
    if kind_of(table) is not Kind.TESTS:
        return "321"
    if "mean_square" in table.roles:
        return "1" if table.headings[0].role == "df" else "321"
    return "3" if any("Intercept" in row.label for row in table.rows) else "23"


def _type(text: str) -> str | None:
    found = re.search(r"\btype (i{1,3}|[123])\b|^(seq|adj|partial)\b", text.lower())
    return found and _TYPES.get(found[1] or found[2], found[1])
