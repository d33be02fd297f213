"""The checks of a model's assumptions, and what each means for its conclusions."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.core.design import Design
from lmcheck.core.text import counted, number, plural, quoted, rows_named
from lmcheck.manual import Statistics
from lmcheck.manual.diagnostics import LARGE_INFLATION, Diagnostic, Diagnostics, interactions
from lmcheck.manual.independence import FEW_CLUSTERS, joins_neighbours
from lmcheck.rtext.layout import WIDTH
from lmcheck.rtext.numbers import format_p_values
from lmcheck.rtext.printout import Printout

# The heading of each check, and the name of its statistic.
CHECKS = {
    "breusch_pagan": ("Constant variance", "Koenker's Breusch-Pagan"),
    "curvature": ("Curvature", "F for the predictors' squares"),
    "non_additivity": ("Additivity", "Tukey's F for the squared fit"),
    "outliers": ("Outliers", "largest studentised residual"),
    "influence": ("Influential rows", "largest Cook's distance"),
    "normality": ("Normality", "D'Agostino-Pearson omnibus"),
    "collinearity": ("Collinearity", "largest VIF"),
    "serial_correlation": ("Neighbouring rows", "Durbin-Watson"),
    "clustering": ("Groups of rows", "F for the residuals' ranks"),
}
_MANY_DF = 100  # from here, skewed or long-tailed errors have little effect on tests


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Printout):
    """The checks of one model. Print it for their readings, or take ``to_frame()`` for a row each."""

    design: Design
    statistics: Statistics
    found: Diagnostics
    digits: int = 4

    @cached_property
    def readings(self) -> dict[str, str]:
        """For each check, what it found and what follows from that."""
        return {name: self._reading(name, check) for name, check in self.found.checks.items()}

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (*check[:4], self._labels(check.rows), list(check.terms), self.readings[name])
            for name, check in self.found.checks.items()
        ]
        return pd.DataFrame(rows, pd.Index(self.found.checks, name="check"), [*Diagnostic._fields, "reading"])

    def lines(self) -> list[str]:
        lines = [f"Diagnostics of {self.design.formula or self.design.response_name}"]
        for name, check in self.found.checks.items():
            reading = textwrap.wrap(self.readings[name], WIDTH, initial_indent="  ", subsequent_indent="  ")
            lines += [
                "",
                f"{'!' if check.flagged else ' '} {CHECKS[name][0]}{self._result(name, check)}",
                *reading,
            ]
        return [*lines, "", "! marks what needs a look. A small sample can hide a real departure."]

    def _result(self, name: str, check: Diagnostic) -> str:
        if math.isnan(check.statistic):
            return ""
        text = f": {CHECKS[name][1]} {number(check.statistic, self.digits)}"
        if math.isnan(check.p_value):
            return text
        (p,) = format_p_values([check.p_value], max(self.digits - 1, 1))
        df = "" if math.isnan(check.df) else f" on {check.df:.0f} df"
        return f"{text}{df}, p {p if p.startswith('<') else f'= {p}'}"

    def _labels(self, rows: Sequence[int]) -> list[Any]:
        return list(self.design.rows.take(rows).tolist()) if rows else []

    @property
    def _index(self) -> Any:
        return self.design.rows if self.design.data_index is None else self.design.data_index

    def _rows(self, rows: Sequence[int]) -> str:
        """By label, or by position in the data where a label does not tell which row is meant."""
        if self._index.is_unique:
            return rows_named(self._labels(rows))
        return rows_named(rows if self.design.positions is None else self.design.positions[list(rows)])

    @property
    def _row_naming(self) -> str:
        index = self._index
        if not index.is_unique:
            return "Rows are given by position, from 0, since their labels repeat."
        for first in (0, 1):
            if len(index) == self.design.n_given and index.equals(pd.RangeIndex(first, first + len(index))):
                return f"Rows are given by position, from {first}."
        return "Rows are given by their labels in the data's index."

    def _reading(self, name: str, check: Diagnostic) -> str:
        if name == "collinearity":
            return self._collinearity(check)
        if not self.found.has_residuals:
            return "Not checked: the model fits every row but for rounding, which leaves no residuals."
        readers = {
            "breusch_pagan": self._breusch_pagan,
            "curvature": self._curvature,
            "non_additivity": self._non_additivity,
            "outliers": self._outliers,
            "influence": self._influence,
            "normality": self._normality,
            "serial_correlation": self._serial_correlation,
            "clustering": self._clustering,
        }
        return readers[name](check)

    def _breusch_pagan(self, check: Diagnostic) -> str:
        if math.isnan(check.statistic):
            return "Not checked: it takes a predictor, rows to spare, and residuals that differ in size."
        spread = (
            "the weighted residuals' spread" if self.design.weights is not None else "the residuals' spread"
        )
        if not check.flagged:
            return f"There is no clear sign that {spread} changes with the predictors."
        found = f"{spread.capitalize()} changes with {quoted(check.terms) or 'the predictors'}."
        if self.statistics.covariance.kind not in ("classical", "fixed scale"):
            return f"{found} The fit's robust errors allow for that, but its prediction intervals do not."
        return (
            f"{found} That does not bias the estimates, but the standard errors, p-values and intervals may "
            f"be wrong either way. {self._remedy_for_spread()}"
        )

    def _remedy_for_spread(self) -> str:
        """HC errors take the rows to be independent, so they are no remedy where the rows seem not to be."""
        if self.found.checks["clustering"].flagged or self.found.checks["serial_correlation"].flagged:
            return (
                "A transformed response may even it out. The rows may also depend on each other (see below), "
                "and the errors must then allow for both, as clustered and Newey-West errors do."
            )
        kind = "HC1" if self.found.influence.pinned_rows else "HC3"  # which is undefined at leverage 1
        return (
            f'If the rows are independent, fit with cov_type="{kind}" or transform the response. If they '
            "come in groups, cluster the errors."
        )

    @property
    def _unless_one_row(self) -> str:
        """One stray row is enough to fail a test of shape, and the remedy is then another."""
        checks = self.found.checks
        if checks["outliers"].flagged or self.found.influence.moving_rows:
            return " But first see whether the outlying or influential rows account for it."
        return ""

    def _undefined(self, check: Diagnostic) -> str:
        """Why the test of some added columns has no result."""
        if self.statistics.df_residual <= check.df:
            return "Not checked: there are too few rows."
        if self.statistics.covariance.robust:
            return "Not checked: the robust covariance gives no test here."
        return "Not checked: the model has too many columns to take more."

    def _curvature(self, check: Diagnostic) -> str:
        if math.isnan(check.statistic):
            if check.df > 0:
                return self._undefined(check)
            return "Not checked: no numeric predictor enters as a straight line whose square could be tested."
        if not check.flagged:
            return "There is no clear sign that a straight line misses a bend."
        return (
            f"The response bends with {quoted(check.terms) or 'the numeric predictors'}, so one slope does "
            f"not hold over the whole range. Try poly(), ns() or a logarithm.{self._unless_one_row}"
        )

    def _non_additivity(self, check: Diagnostic) -> str:
        if math.isnan(check.statistic):
            if check.df > 0:
                return self._undefined(check)
            return "Not checked: the model's terms leave no bend along the fitted values to test."
        if not check.flagged:
            return "There is no clear bend in the residuals along the fitted values."
        return (
            "The residuals bend along the fitted values, so the model misses some of the response's shape "
            f"on this scale. Try a transformed response, a curve or an interaction.{self._unless_one_row}"
        )

    def _outliers(self, check: Diagnostic) -> str:
        if math.isnan(check.statistic):
            return "Not checked: too few rows are left once one is set aside."
        chance = "normal errors of one variance make likely (Bonferroni)"
        if not check.flagged:
            return f"It is that of {self._rows(check.rows)}, and no larger than {chance}. {self._row_naming}"
        spread = ", though the changing spread may account for it"
        return (
            f"The fit misses {self._rows(check.rows)} by more than {chance}. Without "
            f"{self._rows(check.rows[:1])}, the residual standard error would be "
            f"{number(self.found.sigma_without_outlier)}, not {number(self.statistics.sigma)}. Check the "
            f"data for a mistake{spread if self.found.checks['breusch_pagan'].flagged else ''}. "
            f"{self._row_naming}"
        )

    def _influence(self, check: Diagnostic) -> str:
        found, names, sentences = self.found.influence, self.design.names, []
        if (change := found.change) is None:
            return "Not checked: the model has no coefficient."
        if found.deciding_rows:
            decided = [names[column] for column in found.decided_columns]
            sentences.append(
                f"Without {self._rows(found.deciding_rows)}, the {plural('coefficient', len(decided))} of "
                f"{quoted(decided)} could not be estimated at all."
            )
        if found.pinned_rows:
            sentences.append(
                f"The model fits {self._rows(found.pinned_rows)} exactly, whatever the response (leverage "
                "1), so no check can see a fault there."
            )
        errors = "standard errors"
        if not self.statistics.std_error[change.column] > 0:
            errors = f"classical {errors}"
        if found.moving_rows:
            sentences.append(
                f"The fit leans heavily on {self._rows(found.moving_rows)}. Without "
                f"{self._rows([change.row])}, the coefficient of `{names[change.column]}` would be "
                f"{number(change.estimate)}, not {number(self.statistics.estimate[change.column])}: a shift "
                f"of {change.shift:,.2f} {errors}. Check the data, and report the results both ways."
            )
        else:
            sentences.append(
                f"No {'other' if found.deciding_rows else 'single'} row moves an estimate by more than "
                f"{_rounded_up(change.shift)} {errors}."
            )
            if not found.deciding_rows:
                sentences.append(f"The most influential is {self._rows(check.rows)}.")
        return " ".join([*sentences, self._row_naming])

    def _normality(self, check: Diagnostic) -> str:
        statistics = self.statistics
        if math.isnan(check.statistic):
            return "Not checked: the test needs 8 rows whose residuals differ."
        if not check.flagged:
            return "There is no clear sign that the residuals' skew or tails differ from a normal sample's."
        found = (
            f"The {'' if self.design.weights is None else 'weighted '}residuals are not normal: their skew "
            f"is {number(statistics.skew, 3)} and their kurtosis {number(statistics.kurtosis, 3)}, against 0 "
            f"and 3. With {counted(statistics.df_inference, 'degree')} of freedom,"
        )
        if statistics.df_inference >= _MANY_DF:
            return f"{found} that usually does little to the tests, but prediction intervals suffer."
        return f"{found} p-values and intervals may be only rough."

    def _serial_correlation(self, check: Diagnostic) -> str:
        if math.isnan(check.statistic):
            return "Not checked: there are too few rows."
        if not check.flagged:
            return "There is no clear sign that neighbouring rows are alike, in the data's order."
        found, covariance = "Neighbouring rows have residuals that are alike.", self.statistics.covariance
        if covariance.kind == "HAC":
            return f"{found} Newey-West errors allow for that, up to {counted(covariance.lags, 'lag')}."
        if any(map(joins_neighbours, covariance.groups)):
            return f"{found} The fit's errors allow for that within each cluster, but not between clusters."
        remedy = 'For repeated measures, cluster the errors by unit; for one series, use cov_type="HAC".'
        if self.found.checks["clustering"].flagged and self.found.groupings[0].joins_neighbours:
            remedy = "The groups below may account for it."
        return (
            f"{found} If their order is one of time, place or subject, the rows depend on each other, and "
            f"the standard errors may be far too small. {remedy} A missed curve, or rows sorted by the "
            "response, can look the same."
        )

    def _clustering(self, check: Diagnostic) -> str:
        if not self.found.groupings:
            clustered = self.statistics.covariance.groups
            return "Not checked: the fit has kept no other column whose groups could be tested." + (
                "" if clustered else " If a subject or a site has several rows, cluster the errors by it."
            )
        if not check.flagged:
            names = quoted(grouping.name for grouping in self.found.groupings)
            return f"There is no clear sign that rows are alike within the groups of {names}."
        name, count, is_allowed_for, _ = self.found.groupings[0]
        found = f"The residuals are alike within the {count:,} groups of `{name}`."
        if is_allowed_for:
            return f"{found} The fit's clustered errors allow for that."
        few = ", though so few clusters give only rough errors" if count < FEW_CLUSTERS else ""
        too = " too" if self.statistics.covariance.groups else ""
        return (
            f"{found} If those are subjects, sites or periods, the rows depend on each other: the standard "
            "errors, and the p-values here, may be wrong either way. "
            f'Cluster by it{too} (cov_type="cluster"){few}. If it is a predictor, add it to the model.'
        )

    def _collinearity(self, check: Diagnostic) -> str:
        sentences = []
        if self.statistics.aliased.any():
            others = "others and the absorbed effects" if self.design.absorbed else "others"
            sentences.append(
                f"Some columns of {quoted(self.found.aliased_terms) or 'the model'} are 0 or exact "
                f"combinations of {others}, to within {number(self.statistics.tol)} of their length, so the "
                "data cannot estimate all of their coefficients."
            )
        if self.found.inflations and not math.isnan(check.statistic):
            sentences += self._overlap(check)
        return " ".join(sentences) or "Not checked: the model has no predictor."

    def _overlap(self, check: Diagnostic) -> list[str]:
        """Each bound is against a model with that term alone, and the same error variance."""
        inflations, sentences = self.found.inflations, []
        errors = "classical standard errors" if self.statistics.covariance.robust else "standard errors"
        widest = max(inflations, key=inflations.__getitem__)
        most, most_apart = (_rounded_up(math.sqrt(vif)) for vif in (inflations[widest], check.statistic))
        opening = "Leaving aside the interactions, overlap" if interactions(self.design) else "Overlap"
        if most == "1":
            sentences.append(f"No overlap between the estimated terms widens their {errors}.")
        elif most_apart == "1":
            sentences.append("Leaving aside the interactions, the estimated terms do not overlap.")
        else:
            sentences.append(
                f"{opening} with other terms widens the {errors} by a factor of at most {most_apart}, which "
                f"is for `{check.terms[0]}`."
            )
        if check.statistic > LARGE_INFLATION:
            sentences.append(
                f"Other terms nearly reproduce {quoted(check.terms)}, wholly or in part. That biases "
                "nothing, but a large p-value there says little."
            )
            if not self.statistics.intercept:
                sentences.append("With no intercept, a mean far from 0 counts as overlap too.")
            if shared := [term for term in check.terms if term in self.found.shared_terms]:
                sentences.append(f"Judge {quoted(shared)} with the other terms made from the same variable.")
        if interactions(self.design) and most != most_apart:
            sentences.append(
                f"With the interactions, overlap widens the {errors} by a factor of at most {most}, which is "
                f"for `{widest}`. That depends on the coding, and on where each variable's 0 lies."
            )
        if self.design.absorbed:
            sentences.append("Overlap with the absorbed effects is not counted.")
        return sentences


def _rounded_up(bound: float) -> str:
    """To two decimals, or to a whole number from 100, so that it is still a bound."""
    scale = 100 if bound < 100 else 1
    return number(np.ceil(bound * scale * (1 - 1e-9)) / scale, 12)
