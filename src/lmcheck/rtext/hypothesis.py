"""Tests of what a user states of the coefficients: car's ``linearHypothesis``, and one t test."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

import pandas as pd

from lmcheck.core.design import Design
from lmcheck.core.text import counted, printable
from lmcheck.manual import Statistics
from lmcheck.manual.restrictions import Restriction
from lmcheck.rtext.anova import Anova, columns_of, f_and_p, wald_note
from lmcheck.rtext.notebook import TextTable
from lmcheck.rtext.numbers import Cell, format_p_values

if TYPE_CHECKING:
    from lmcheck.design.equations import LinearEquation

RELATIONS = {"two-sided": "not equal to", "greater": "greater than", "less": "less than"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HypothesisTest(Anova):
    """``df`` counts the independent equations that the data can test."""

    f_statistic: float
    df: int
    df_residual: int
    p_value: float

    @classmethod
    def of(
        cls, design: Design, statistics: Statistics, equations: Sequence["LinearEquation"], found: Restriction
    ) -> "HypothesisTest":
        test, df_residual = found.test, statistics.df_inference
        stated = [f"{combination(design, one)} = {float(one.value):.15g}" for one in equations]
        models = ["Model 1: restricted model", f"Model 2: {design.formula}"]
        cells: dict[str, tuple[Cell, Cell]] = {
            "Res.Df": (found.df_residual, df_residual),
            "RSS": (found.residual_ss, statistics.residual_ss),
            "Df": (None, test.df),
            "Sum of Sq": (None, test.sum_of_squares),
            **{name: (None, value) for name, value in zip(("F", "Pr(>F)"), f_and_p(test), strict=True)},
        }
        if statistics.covariance.robust:
            del cells["RSS"], cells["Sum of Sq"]
        return cls(
            ["", "Linear hypothesis test:", *stated, "", *models, ""],
            ["1", "2"],
            columns_of(list(cells), list(zip(*cells.values(), strict=True))),
            [*wald_note(statistics), *_shortfall(len(equations), found)],
            f_statistic=test.f_statistic,
            df=test.df,
            df_residual=df_residual,
            p_value=test.p_value,
        )


def _shortfall(count: int, found: Restriction) -> list[str]:
    notes = []
    if count > found.stated:
        notes.append(f"Left out, as implied by the others: {counted(count - found.stated, 'equation')}.")
    if not found.test.df:
        notes.append("No test: the model has aliased columns, and the data cannot estimate any of this.")
    elif found.test.df < found.stated:
        notes.append(
            f"The data can estimate only {found.test.df} of these {found.stated} df, and that is tested."
        )
    return notes


def combination(design: Design, equation: "LinearEquation") -> str:
    """The left side, as in ``2 x - z``."""
    names = design.names
    text = "".join(_summand(weight, names[column]) for column, weight in equation.weights.items())
    return text.removeprefix(" + ").strip()


def _summand(weight: Fraction, name: str) -> str:
    size = "" if abs(weight) == 1 else f"{float(abs(weight)):.15g} "
    return f" {'-' if weight < 0 else '+'} {size}{name}"


@dataclass(frozen=True)
class CoefficientTest:
    """A test of a coefficient, or of a combination, against a value. ``df`` is infinite for a z test."""

    term: str
    estimate: float
    std_error: float
    value: float
    alternative: str
    t_value: float
    df: float
    p_value: float
    fingerprints: tuple[Hashable, ...] = field(default=(), kw_only=True, repr=False, compare=False)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([vars(self)]).drop(columns="fingerprints")

    def __str__(self) -> str:
        t = f"{self.t_value:.5g}"
        test = f"z = {t}" if self.df == math.inf else f"t = {t}, df = {self.df:.0f}"
        (p,) = format_p_values([self.p_value], 4)
        return (
            f"{printable(self.term)}: estimate {self.estimate:.7g}, standard error {self.std_error:.7g}\n"
            f"{test}, p-value {p if p.startswith('<') else f'= {p}'}\n"
            f"{self._alternative}"
        )

    def text_table(self) -> TextTable:
        letter = "z" if self.df == math.inf else "t"
        texts = {
            "estimate": f"{self.estimate:.7g}",
            "std_error": f"{self.std_error:.7g}",
            f"{letter}_value": f"{self.t_value:.5g}",
            **({"df": f"{self.df:.0f}"} if letter == "t" else {}),
            "p_value": format_p_values([self.p_value], 4)[0],
        }
        numbers = [(heading, [text]) for heading, text in texts.items()]
        return TextTable(f"{letter} test", [], [("term", [self.term])], numbers, [self._alternative])

    @property
    def _alternative(self) -> str:
        return f"alternative hypothesis: the {self._noun} is {RELATIONS[self.alternative]} {self.value:.15g}"

    @property
    def _noun(self) -> str:
        return "coefficient"

    def _repr_html_(self) -> str:
        return self.text_table().to_html()


class CombinationTest(CoefficientTest):
    @property
    def _noun(self) -> str:
        return "combination"
