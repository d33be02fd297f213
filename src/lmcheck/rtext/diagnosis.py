"""The checks of a model's assumptions, and what each means for its conclusions."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from lmcheck.core.design import Design
from lmcheck.core.text import number, quoted, rows_named
from lmcheck.manual import Statistics
from lmcheck.manual.diagnostics import LARGE_INFLATION, Diagnostic, Diagnostics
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
    "collinearity": ("Collinearity", "largest VIF per df"),
}
_MANY_DF = 100  # from here, skewed or long-tailed errors have little effect on tests


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Printout):
    design: Design
    statistics: Statistics
    found: Diagnostics
    digits: int = 4

    @cached_property
    def readings(self) -> dict[str, str]:
        """For each check, what it found and what follows from that."""
        return {name: self._reading(name, check) for name, check in self.found.checks.items()}

    def to_frame(self) -> Any:
        rows = [
            (*check[:4], self._labels(check.rows), list(check.terms), self.readings[name])
            for name, check in self.found.checks.items()
        ]
        return pd.DataFrame(rows, pd.Index(self.found.checks, name="check"), [*Diagnostic._fields, "reading"])

    def lines(self) -> list[str]:
        lines = [f"Diagnostics of {self.design.formula}"]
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
        return f"{text} on {check.df:.0f} df, p {p if p.startswith('<') else f'= {p}'}"

    def _labels(self, rows: Sequence[int]) -> list[Any]:
        return list(self.design.rows.take(rows).tolist()) if rows else []

    def _rows(self, rows: Sequence[int]) -> str:
        return rows_named(self._labels(rows))

    def _reading(self, name: str, check: Diagnostic) -> str:
        if name == "collinearity":
            return self._collinearity(check)
        if not self.found.has_residuals:
            return "Not checked: the model fits every row exactly, so there are no residuals to go by."
        readers = {
            "breusch_pagan": self._breusch_pagan,
            "curvature": self._curvature,
            "non_additivity": self._non_additivity,
            "outliers": self._outliers,
            "influence": self._influence,
            "normality": self._normality,
        }
        return readers[name](check)

    def _breusch_pagan(self, check: Diagnostic) -> str:
        if math.isnan(check.statistic):
            return "Not checked: there is no predictor, or the residuals are all of one size."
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
            'be wrong either way. Fit with cov_type="HC3", or transform the response.'
        )

    def _curvature(self, check: Diagnostic) -> str:
        if math.isnan(check.statistic):
            return "Not checked: no numeric predictor enters as a straight line whose square could be tested."
        if not check.flagged:
            return "There is no clear sign that a straight line misses a bend."
        return (
            f"The response bends with {quoted(check.terms) or 'the numeric predictors'}, so one slope does "
            "not hold over the whole range, and predictions at its ends will be off. Try poly(), ns() or a "
            "logarithm."
        )

    def _non_additivity(self, check: Diagnostic) -> str:
        if math.isnan(check.statistic):
            if self.statistics.df_residual < 2:
                return "Not checked: there are too few rows."
            return "Not checked: the model's terms leave no bend along the fitted values to test."
        if not check.flagged:
            return "There is no clear bend in the residuals along the fitted values."
        return (
            "The residuals bend along the fitted values, so the terms do not simply add on this scale, and "
            "each coefficient is an average of effects that differ. Try a transformed response, a curve or "
            "an interaction."
        )

    def _outliers(self, check: Diagnostic) -> str:
        if math.isnan(check.statistic):
            return "Not checked: too few rows are left once one is set aside."
        if not check.flagged:
            return (
                f"The furthest from the fit is {self._rows(check.rows)}, and no further than chance allows "
                "(Bonferroni)."
            )
        return (
            f"The fit misses {self._rows(check.rows)} by more than chance allows (Bonferroni). That "
            "inflates the standard errors, and may shift the estimates. Check the data for a mistake."
        )

    def _influence(self, check: Diagnostic) -> str:
        pinned, change = self.found.pinned_rows, self.found.change
        text = (
            f" The model fits {self._rows(pinned)} exactly, whatever the response, so no check can see a "
            "fault there."
        )
        text = text if pinned else ""
        if math.isnan(check.statistic):
            return f"Not checked: the model has no coefficient.{text}"
        if change is None:
            return (
                f"No single row moves the fit much. The most influential is {self._rows(check.rows)}.{text}"
            )
        before, after = self.statistics.estimate[change.column], change.estimate
        return (
            f"The fit leans heavily on {self._rows(check.rows)}. Without {self._rows(check.rows[:1])}, the "
            f"coefficient of `{self.design.names[change.column]}` would be {number(after)}, not "
            f"{number(before)}. Check the data, and report the results both with and without it.{text}"
        )

    def _normality(self, check: Diagnostic) -> str:
        statistics = self.statistics
        if math.isnan(check.statistic):
            return "Not checked: the test needs 8 rows whose residuals differ."
        if not check.flagged:
            return "The residuals' skew and tails are like those of normal errors."
        found = (
            f"The residuals are not normal: their skew is {number(statistics.skew, 3)} and their kurtosis "
            f"{number(statistics.kurtosis, 3)}, against 0 and 3."
        )
        if statistics.df_residual >= _MANY_DF:
            return (
                f"{found} With this many rows the tests are usually little affected, but prediction "
                "intervals are."
            )
        return f"{found} With this few rows, p-values and intervals are only rough."

    def _collinearity(self, check: Diagnostic) -> str:
        sentences = []
        if self.statistics.aliased.any():
            sentences.append(
                f"Some columns of {quoted(self.found.aliased_terms) or 'the model'} are 0 or exact "
                "combinations of others, so the data cannot estimate all of their effects."
            )
        if check.statistic > LARGE_INFLATION:
            sentences.append(
                f"Other terms nearly reproduce {quoted(check.terms)}, which widens the standard errors up to "
                f"{number(math.sqrt(check.statistic), 3)} times. Those errors are still right, and so is "
                "the fit, but a large p-value there says little."
            )
            if not self.statistics.intercept:
                sentences.append("With no intercept, a mean far from 0 counts as overlap too.")
            if shared := [term for term in check.terms if term in self.found.shared_terms]:
                sentences.append(
                    f"Terms that are made from one variable always overlap, as {quoted(shared)} "
                    f"{'do' if len(shared) > 1 else 'does'}; that part is harmless, and centring reduces it."
                )
        elif not math.isnan(check.statistic):
            widening = math.ceil(100 * (math.sqrt(check.statistic) - 1) - 1e-9)
            sentences.append(
                f"Overlap between {'the other' if sentences else 'the'} predictors widens no standard error"
                f"{f' by more than {widening}%' if widening > 0 else ''}."
            )
        return " ".join(sentences) or "Not checked: the model has no predictor."
