"""Several models side by side, and the F tests of those that are nested."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from lmcheck.core.text import printable
from lmcheck.manual import Statistics
from lmcheck.manual.nesting import nested_tests, same_response
from lmcheck.reports.reported import ReportedModel
from lmcheck.rtext.tables import significance_code
from lmcheck.writing.blocks import Aside, Block, Definitions, Tabular, table
from lmcheck.writing.numerals import p_value, tabulated
from lmcheck.writing.prose import Prose, name

_SIDE_BY_SIDE = 3  # models to a table
_number = partial(tabulated, zeros=True)
_MEASURES: dict[str, Callable[[Statistics], str]] = {
    "Observations": lambda s: f"{s.n:,}",
    "Residual df": lambda s: f"{s.df_residual:,}",
    "Residual standard error": lambda s: _number(s.sigma),
    "R²": lambda s: _number(s.r_squared),
    "Adjusted R²": lambda s: _number(s.adj_r_squared),
    "AIC": lambda s: _information(s.aic),
    "BIC": lambda s: _information(s.bic),
    "Standard errors": lambda s: s.covariance.kind,
}


def comparison_blocks(subjects: Sequence[ReportedModel]) -> list[Block]:
    key = Definitions(
        tuple((Prose(printable(subject.name)), Prose(name(subject.formula))) for subject in subjects)
    )
    tables = [
        _side_by_side(subjects[start : start + _SIDE_BY_SIDE])
        for start in range(0, len(subjects), _SIDE_BY_SIDE)
    ]
    note = "Estimates, with standard errors in brackets. *** p ≤ 0.001, ** p ≤ 0.01, * p ≤ 0.05, † p ≤ 0.1."
    if not all(same_response(subjects[0].design, subject.design) for subject in subjects):
        note += (
            " The models differ in rows, response or weights, so their R², AIC and BIC are not comparable."
        )
    if len({subject.statistics.intercept for subject in subjects}) > 1:
        note += " Without an intercept, R² compares with zero, not with the mean."
    return [key, *tables, Aside(Prose(note)), *_test_blocks(subjects)]


def _information(criterion: float) -> str:
    """To a fixed decimal, since only differences matter."""
    return f"{criterion:.1f}".replace("-", "−") if np.isfinite(criterion) else _number(criterion)


def _side_by_side(subjects: Sequence[ReportedModel]) -> Tabular:
    cells = [
        {column: _estimate(subject.statistics, j) for j, column in enumerate(subject.design.names)}
        for subject in subjects
    ]
    columns = dict.fromkeys(column for model in cells for column in model)
    rows = [(name(column), *(model.get(column, "") for model in cells)) for column in columns]
    rows += [(label, *(show(each.statistics) for each in subjects)) for label, show in _MEASURES.items()]
    header = ("Term", *(printable(subject.name) for subject in subjects))
    return table("", header, rows, ruled=frozenset([len(columns)]))


def _estimate(s: Statistics, column: int) -> str:
    if s.aliased[column]:
        return "aliased"
    # R's dot would read as a decimal point here.
    code = significance_code(s.p_value[column]).replace(".", "†")
    return f"{_number(s.estimate[column])}{code} ({_number(s.std_error[column], 3)})"


def _test_blocks(subjects: Sequence[ReportedModel]) -> list[Block]:
    rule = "An F test needs the same rows, response and weights, and one model to contain the other."
    if not (tests := nested_tests(subjects)):
        return [Prose(f"No model is nested in another, so there is no F test. {rule}")]
    header = ("Smaller model", "Larger model", "Fall in RSS", "df", "Residual df", "F", "p")
    rows = [
        (
            printable(smaller.name),
            printable(larger.name),
            _number(test.sum_of_squares, 5),
            f"{test.df:,}",
            f"{largest.statistics.df_residual:,}",
            _number(test.f_statistic, 5),
            p_value(test.p_value),
        )
        for smaller, larger, largest, test in tests
    ]
    lead = "Nested F tests: does the larger model fit better than chance alone would make it?"
    note = "As in R, each test uses the residual variance of the largest model that contains both."
    if any(subject.statistics.covariance.robust for subject in subjects):
        note += " The tests are classical: they do not use the robust standard errors."
    if len({subject for test in tests for subject in (test.smaller, test.larger)}) < len(subjects):
        note += f" Not every model could be tested. {rule}"
    return [table(lead, header, rows, "llrrrrr"), Aside(Prose(note))]
