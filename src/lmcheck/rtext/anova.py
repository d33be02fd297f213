"""Tables of F tests, as R's ``anova`` and ``drop1`` and car's ``Anova`` print them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd

from lmcheck.core.design import Design
from lmcheck.core.text import quoted
from lmcheck.manual import FTest, Statistics
from lmcheck.manual.term_tests import Deletions
from lmcheck.rtext.notebook import TextTable
from lmcheck.rtext.numbers import Cell
from lmcheck.rtext.printout import TablePrintout
from lmcheck.rtext.tables import Role, TableColumn, table_cells, table_lines

_TITLE = "Analysis of Variance Table"
_ROLES: dict[str, Role] = {"F": "statistic", "F value": "statistic", "Pr(>F)": "p"}
_SURE_DIGITS = 13


@dataclass(frozen=True, eq=False, repr=False)
class Anova(TablePrintout):
    heading: Sequence[str]
    names: Sequence[str]
    columns: Sequence[TableColumn]
    notes: Sequence[str] = ()  # below the table, where R has nothing like it
    digits: int = 5
    signif_stars: bool = True

    def to_frame(self) -> pd.DataFrame:
        values = np.array([column.values for column in self.columns], float).T
        return pd.DataFrame(values, list(self.names), [column.heading for column in self.columns])

    def lines(self) -> list[str]:
        table = table_lines(
            self.names, self._shown(), digits=self.digits, signif_stars=self.signif_stars, missing=""
        )
        return [*self.heading, *table, *self.notes]

    def text_table(self) -> TextTable:
        title, *details = filter(None, self.heading)
        cells, legend = table_cells(
            self._shown(), digits=self.digits, signif_stars=self.signif_stars, missing=""
        )
        return TextTable(title, details, [("", self.names)], cells, [*legend, *self.notes])

    def _shown(self) -> Sequence[TableColumn]:
        if self.digits >= _SURE_DIGITS:
            return self.columns
        return [column._replace(values=list(map(_settled, column.values))) for column in self.columns]


class WaldAnova(Anova):
    """car heads its statistic "F" here. The frame keeps "F value", whatever the covariance."""

    def _shown(self) -> Sequence[TableColumn]:
        df, f, p = super()._shown()
        return [df, f._replace(heading="F"), p]


def _settled(value: Cell) -> Cell:
    """Balanced designs give binary fractions such as 20020.5, whose last bits must not decide a tie."""
    if not isinstance(value, float):
        return value
    sure = Decimal(f"{value:.{_SURE_DIGITS}g}")
    return float(sure) if sure == Decimal(float(sure)) else value


def columns_of(headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> list[TableColumn]:
    cells = zip(*rows, strict=True)
    return [
        TableColumn(name, _ROLES.get(name, "sum"), own) for name, own in zip(headings, cells, strict=True)
    ]


def f_and_p(test: FTest) -> tuple[Cell, Cell]:
    return (test.f_statistic, test.p_value) if test.df else (None, None)


def wald_note(statistics: Statistics) -> list[str]:
    covariance = statistics.covariance
    return [f"Wald tests, with standard errors: {covariance.description}"] if covariance.robust else []


def term_table(design: Design, statistics: Statistics, tests: Mapping[str, FTest], type: int) -> Anova:
    """The table of one model's terms, of Type I, II or III."""
    response = [f"Response: {line}" for line in _response_lines(design)]
    if type == 1:
        tests = {term: test for term, test in tests.items() if test.df}  # R gives an aliased term no row
        residual = statistics.df_residual, statistics.residual_ss, statistics.residual_ms, None, None
        columns = columns_of(["Df", "Sum Sq", "Mean Sq", "F value", "Pr(>F)"], [*tests.values(), residual])
        return Anova([_TITLE, "", *response, *_caveat([statistics])], [*tests, "Residuals"], columns)
    names, kind = [*tests, "Residuals"], f"Table (Type {'I' * type} tests)"
    notes = untested(design, tests) if type == 3 else []
    if statistics.covariance.robust:
        rows = [
            *((test.df, *f_and_p(test)) for test in tests.values()),
            (statistics.df_inference, None, None),
        ]
        columns = columns_of(["Df", "F value", "Pr(>F)"], rows)
        return WaldAnova(
            [f"Analysis of Deviance {kind}", "", *response], names, columns, wald_note(statistics) + notes
        )
    sums = [(test.sum_of_squares if test.df else None, test.df, *f_and_p(test)) for test in tests.values()]
    sums.append((statistics.residual_ss, statistics.df_residual, None, None))
    columns = columns_of(["Sum Sq", "Df", "F value", "Pr(>F)"], sums)
    return Anova([f"Anova {kind}", "", *response], names, columns, notes)


def untested(design: Design, tests: Mapping[str, FTest]) -> list[str]:
    """What aliased columns, such as those of empty cells, leave out of the tests."""
    widths = {term: len(columns) for term, columns in design.terms.items()}
    none = [term for term, test in tests.items() if not test.df]
    part = [term for term, test in tests.items() if 0 < test.df < widths.get(term, 1)]
    shortfalls = {
        "No test, as the data cannot estimate it": none,
        "Tested only in what the data can estimate": part,
    }
    return [f"{shortfall}: {quoted(terms)}." for shortfall, terms in shortfalls.items() if terms]


def model_table(formulas: Sequence[str], models: Sequence[Statistics], tests: Sequence[FTest]) -> Anova:
    """Each model against the one before it. R shows no test where more columns fit worse."""
    has_variance = min(model.df_residual for model in models) > 0
    steps: list[tuple[Cell, ...]] = [(None, None, None, None)]
    for test in tests:
        backwards = has_variance and test.sum_of_squares * test.df < 0
        steps.append((test.df, test.sum_of_squares, *((None, None) if backwards else f_and_p(test))))
    rows = [(model.df_residual, model.residual_ss, *step) for model, step in zip(models, steps, strict=True)]
    names = [str(number) for number in range(1, len(models) + 1)]
    heading = [f"Model {name:>{len(names[-1])}}: {text}" for name, text in zip(names, formulas, strict=True)]
    columns = columns_of(["Res.Df", "RSS", "Df", "Sum of Sq", "F", "Pr(>F)"], rows)
    return Anova([_TITLE, "", *heading, *_caveat(models)], names, columns)


def deletion_table(design: Design, statistics: Statistics, found: Deletions) -> Anova:
    rows: list[tuple[Cell, ...]] = [(None, None, statistics.residual_ss, found.aic, None, None)]
    rows += [
        (test.df, test.sum_of_squares, rss, aic, *f_and_p(test)) for test, rss, aic in found.terms.values()
    ]
    columns = columns_of(["Df", "Sum of Sq", "RSS", "AIC", "F value", "Pr(>F)"], rows)
    heading = ["Single term deletions", "", "Model:", str(design.formula)]
    return Anova(heading, ["<none>", *found.terms], columns, wald_note(statistics))


def _response_lines(design: Design) -> list[str]:
    """A lone name has no backticks here, and a long expression is broken as it is in the formula."""
    if name := re.fullmatch(r"`((?:[^`\\]|\\.)*)`", design.response_name):
        return [re.sub(r"\\([`\\])", r"\1", name[1])]
    written = (design.formula or "").partition(" ~ ")[0]
    return written.split("\n") if "\n" in written else [design.response_name]


def _caveat(models: Sequence[Statistics]) -> list[str]:
    robust = any(model.covariance.robust for model in models)
    return ["These are classical F tests: they do not use the fit's cov_type."] if robust else []
