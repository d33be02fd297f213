"""The model that is being explained, and the steps that any formula of the catalogue gives for it."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lmcheck.core.design import Design
from lmcheck.core.text import listing
from lmcheck.explanations.arithmetic import Calculation, equals, shown
from lmcheck.explanations.formulas import Formula
from lmcheck.explanations.steps import working
from lmcheck.manual import CATALOGUE, Statistics
from lmcheck.manual.catalogue import LOGARITHMS
from lmcheck.writing.blocks import Step, Tabular, table
from lmcheck.writing.numerals import DIGITS, Number, digits_short_of_one, numeral, probability
from lmcheck.writing.prose import Math, Prose, name

MOST_WORKED = 8  # coefficients that each get a step of their own; more get a table
MOST_MATRIX = 5  # columns of a matrix that is shown
_INDEX = re.compile(r"_(?:j|\{jj\})")

Steps = list[Step | Tabular]
Given = Mapping[str, tuple[str, Any]]  # by name: the LaTeX symbol, and the value or one for each column


class Outline(NamedTuple):
    """A derivation without its agreement. Its strings are marked as in ``prose``."""

    title: str
    meaning: str
    steps: Steps
    result: str
    value: Any
    reading: Sequence[str]
    code: str | None = None  # where the catalogue has none: lines that end by printing the value
    essential: int | None = None  # how many of the steps a short explanation shows, if not all


def meaning(statistic: str) -> str:
    return CATALOGUE[statistic].meaning


@dataclass(frozen=True, eq=False)
class Subject:
    design: Design
    statistics: Statistics
    chosen: Sequence[int]  # the columns that were asked about

    @cached_property
    def columns(self) -> list[int]:
        """Those of them that have an estimate."""
        return [column for column in self.chosen if not self.statistics.aliased[column]]

    @cached_property
    def example(self) -> int:
        """The column that the words are about: the first that is not the intercept."""
        return next((j for j in self.columns if self.design.columns[j].parts), self.columns[0])

    @property
    def exact(self) -> bool:
        """Whether every residual is 0."""
        return not self.statistics.sigma > 0

    @property
    def varies(self) -> bool:
        """Whether the null model leaves any error to remove."""
        return not math.isnan(self.statistics.r_squared)

    @property
    def weighted(self) -> bool:
        return self.design.weights is not None

    @property
    def robust(self) -> bool:
        """Whether the standard errors are other than the classical ones."""
        return self.statistics.covariance.robust

    @property
    def absorbed(self) -> str:
        """The names of the factors whose effects are absorbed. Empty if there are none."""
        return listing(name(factor.label) for factor in self.design.absorbed)

    @property
    def normal(self) -> bool:
        """Whether coefficients are tested with z."""
        return not self.statistics.covariance.use_t

    @property
    def letter(self) -> str:
        return "z" if self.normal else "t"

    @property
    def response(self) -> str:
        """What the columns are fitted to."""
        return name(self.design.response_name) + ("" if self.design.offset is None else " less the offset")

    @property
    def w(self) -> str:
        """LaTeX for the weight in a sum over rows."""
        return "w_i " if self.weighted else ""

    @property
    def xtx(self) -> str:
        return r"X^{\top}WX" if self.weighted else r"X^{\top}X"

    def name(self, column: int) -> str:
        return name(self.design.columns[column].name)

    def names(self, columns: Iterable[int]) -> str:
        return listing(map(self.name, columns), MOST_WORKED)

    def number(self, column: int) -> int:
        """A column's subscript, from 0 if the first is the intercept."""
        return column + (self.statistics.intercept_column != 0)

    def value(self, statistic: str, index: int | None = None) -> Number:
        def read(attribute: str) -> Any:
            found = getattr(self.statistics, attribute)
            return _entry(found, index)

        if statistic in LOGARITHMS:
            return probability(read(statistic), lambda: read(LOGARITHMS[statistic]))
        value: Number = read(statistic)
        return value

    def symbol(self, statistic: str, column: int | None = None) -> Math:
        latex = CATALOGUE[statistic].symbol
        if statistic == "df_inference" and self.statistics.df_inference != self.statistics.df_residual:
            latex = r"\nu_G"
        elif statistic in ("t_value", "t_critical"):
            latex = latex.replace("t", self.letter, 1)
        return self.indexed(latex, column)

    def indexed(self, latex: str, column: int | None) -> Math:
        """With the column's number for j."""
        if column is not None:
            j = self.number(column)
            twice = f"{j}{j}" if j < 10 else f"{j},{j}"
            latex = _INDEX.sub(lambda match: f"_{{{j if match[0] == '_j' else twice}}}", latex)
        return Math.of(latex)

    def stated(self, statistic: str, column: int | None = None) -> str:
        """``symbol = value``, for a sentence."""
        left, value = self.symbol(statistic, column), self.value(statistic, column)
        right = numeral(value, self._digits(statistic, value))
        if right.text == "undefined":
            return f"{left} is undefined"
        return str(Math(f"{left.text} = {right.text}", f"{left.latex} = {right.latex}"))

    def formula(self, statistic: str) -> Formula:
        """The catalogue's, without the terms that are 0 in a model of this kind."""
        constants = {"intercept": int(self.statistics.intercept)}
        constants |= {} if self.weighted else {"log_weights": 0}
        return Formula.of(CATALOGUE[statistic].formula or statistic, **constants)

    def can_work(self, statistic: str) -> bool:
        """Whether the catalogue has a formula that takes one number of each input."""
        entry = CATALOGUE[statistic]
        if self.absorbed and statistic in ("df_model", "r_squared_penalty"):
            return False
        if not (entry.formula and (formula := self.formula(statistic)).is_arithmetic):
            return False
        return all(n in CATALOGUE and CATALOGUE[n].per in ("model", entry.per) for n in formula.inputs)

    def _digits(self, statistic: str, value: Number) -> int:
        return digits_short_of_one(float(value)) if statistic in ("r_squared", "adj_r_squared") else DIGITS

    def _symbols(self, formula: Formula, given: Given) -> dict[str, Math]:
        return {n: Math.of(given[n][0]) if n in given else self.symbol(n) for n in formula.inputs}

    def _values(self, formula: Formula, given: Given, index: int | None) -> dict[str, Number]:
        values = {n: given[n][1] if n in given else self.value(n, index) for n in formula.inputs}
        return {n: _entry(value, index) for n, value in values.items()}

    def _case(self, statistic: str, formula: Formula, given: Given, index: int | None) -> Calculation:
        result = self.value(statistic, index)
        return Calculation(self._values(formula, given, index), result, self._digits(statistic, result))

    def _prepare(self, statistic: str, expression: str | None, given: Given) -> tuple[Formula, Given, Math]:
        formula = Formula.of(expression) if expression else self.formula(statistic)
        if self.normal and statistic in ("p_value", "t_critical"):
            given = {**given, "df_inference": (r"\infty", math.inf)}
        return formula, given, formula.in_symbols(self._symbols(formula, given))

    def work(
        self,
        statistic: str,
        lead: str = "",
        expression: str | None = None,
        row: int | None = None,
        **given: tuple[str, Any],
    ) -> Step:
        """A statistic in symbols, in numbers and as a result. ``given`` has any uncatalogued inputs."""
        formula, inputs, symbolic = self._prepare(statistic, expression, given)
        (numbers,) = shown(formula, [self._case(statistic, formula, inputs, row)])
        return working(lead, [self.symbol(statistic), equals(symbolic)], formula, numbers)

    def define(self, statistic: str, lead: str, latex: str) -> Step:
        """A statistic that comes straight from the data."""
        return Step(
            Prose(lead),
            (self.symbol(statistic), equals(Math.of(latex)), equals(numeral(self.value(statistic)))),
        )

    def work_each(
        self,
        statistic: str,
        lead: str,
        expression: str | None = None,
        columns: Sequence[int] | None = None,
        **given: tuple[str, Any],
    ) -> Steps:
        """A per-term formula, then its working for each column, or a table if they are many."""
        formula, inputs, symbolic = self._prepare(statistic, expression, given)
        columns = self.columns if columns is None else columns
        cases = [self._case(statistic, formula, inputs, column) for column in columns]
        lines = dict(zip(columns, shown(formula, cases), strict=True))
        steps: Steps = [Step(Prose(lead), (self.symbol(statistic), equals(symbolic)))]
        example = self.example if self.example in lines else next(iter(lines), 0)
        for j in columns if len(columns) <= MOST_WORKED else [example]:
            steps.append(working(self.name(j), [self.symbol(statistic, j)], formula, lines[j]))
        if len(columns) > MOST_WORKED:
            symbols = self._symbols(formula, inputs)
            varying = [n for n, symbol in symbols.items() if _INDEX.search(symbol.latex)]
            header = ["Term", *(str(symbols[n]) for n in varying), str(self.symbol(statistic))]
            rows = (
                [self.name(j), *(str(line.inputs[n]) for n in varying), str(line.result)]
                for j, line in lines.items()
            )
            steps.append(table("The same for every coefficient:", header, rows))
        return steps

    def listed(self, statistic: str) -> str:
        """The result of a per-term statistic, in a line."""
        if len(self.columns) > MOST_WORKED:
            return "The last column of the table."
        values = ((self.name(j), numeral(self.value(statistic, j))) for j in self.columns)
        return "; ".join(f"{term} {value}" for term, value in values)

    def picked(self, statistic: str) -> Any:
        """The unrounded result of a per-term statistic."""
        values = getattr(self.statistics, statistic)
        return values.item(self.columns[0]) if len(self.chosen) == 1 else values[self.columns]

    @cached_property
    def tested(self) -> list[int]:
        """The chosen columns that have a test."""
        return [column for column in self.columns if has_test(self.statistics, column)]


def _entry(value: Any, index: int | None) -> Any:
    """Of an array, the entry for one column or row."""
    return value.item(index) if isinstance(value, np.ndarray) and index is not None else value


def has_test(statistics: Statistics, column: int) -> bool:
    return bool(statistics.std_error[column] > 0 and statistics.p_value[column] >= 0)


def untested(statistics: Statistics) -> str:
    """Why a model's standard errors or tests are undefined."""
    if not statistics.df_residual:
        return (
            "The model has as many coefficients as rows, so it passes through every point whatever the data "
            "are. No degree of freedom is left to estimate the error variance, and so there are no standard "
            "errors, tests or intervals. More rows or fewer terms would give them."
        )
    if statistics.sigma == 0:
        return (
            "The fit is exact: every residual is 0. With no scatter to judge the estimates against, a test "
            "would divide by 0. Check whether the response was computed from the predictors."
        )
    return (
        "The robust covariance is singular here, as happens with too few clusters or with a row that one "
        "coefficient fits exactly, so what rests on it is undefined."
    )
