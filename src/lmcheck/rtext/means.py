"""Marginal means, slopes, and their comparisons and contrasts, laid out much as emmeans prints them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lmcheck.core.text import counted, listing
from lmcheck.manual.comparisons import Comparisons
from lmcheck.manual.contrasts import Contrasts
from lmcheck.manual.means import EstimatedRows, Means, cell_names, level_text
from lmcheck.rtext.layout import escaped
from lmcheck.rtext.notebook import TextColumn, TextTable
from lmcheck.rtext.numbers import format_numbers, format_p_values, round_to
from lmcheck.rtext.printout import TablePrintout, aligned

_LIMITS = ("estimate", "std_error", "df", "conf_low", "conf_high")
_ADJUSTED = {
    "tukey": "p-values and limits are adjusted by Tukey's method",
    "dunnett": "p-values and limits are adjusted by Dunnett's method",
    "holm": "p-values are adjusted by Holm's method, and limits by Bonferroni's",
    "bonferroni": "p-values and limits are adjusted by Bonferroni's method",
    "sidak": "p-values and limits are adjusted by Šidák's method",
    "fdr": "p-values are adjusted for the false discovery rate, and limits by Bonferroni's method",
    "none": "p-values and limits are not adjusted for the number of comparisons",
}


class Display(NamedTuple):
    """How the estimates of one response are shown."""

    response: str
    level: float
    digits: int
    # To take a logged response back to its own scale: what is logged, and the natural logarithm of the base.
    logarithm: tuple[str, float] | None = None
    standardised: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class EstimateTable(TablePrintout):
    title: str
    labels: Mapping[str, Sequence[Any]]  # what each row is
    by: Mapping[str, Sequence[Any]]  # and which block it is in
    estimates: EstimatedRows
    shown: Sequence[str]  # of its fields
    notes: Sequence[str]
    digits: int

    def to_frame(self) -> pd.DataFrame:
        numbers = {name: getattr(self.estimates, name) for name in self.shown}
        labels = {
            f"{name}_data" if name in numbers else name: v for name, v in {**self.labels, **self.by}.items()
        }
        return pd.DataFrame(labels | numbers)

    def text_table(self) -> TextTable:
        numbers = [(name, self._cells(name)) for name in self.shown]
        return TextTable(self.title, [], _texts({**self.by, **self.labels}), numbers, self.notes)

    def lines(self) -> list[str]:
        header, *rows = aligned(_texts(self.labels), self.text_table().numbers)
        blocks: dict[str, list[str]] = {}
        for place, row in enumerate(rows):
            setting = ", ".join(f"{name} = {level_text(cells[place])}" for name, cells in self.by.items())
            blocks.setdefault(setting, [escaped(f"{setting}:"), header] if setting else [header]).append(row)
        return [self.title, "", *(line for block in blocks.values() for line in (*block, "")), *self.notes]

    def _cells(self, name: str) -> list[str]:
        """To the place that gives the smallest standard error its ``digits``."""
        estimable = (~np.isnan(self.estimates.estimate)).tolist()
        values = np.broadcast_to(getattr(self.estimates, name), len(estimable))[estimable].tolist()
        if name == "p_value":
            texts = format_p_values(values, self.digits - 1 or 1)
        else:
            errors = self.estimates.std_error
            unit = 1.0 if name in ("t_value", "df") else errors.min(where=errors > 0, initial=math.inf)
            decimals = self.digits - 1 - math.floor(math.log10(unit)) if unit < math.inf else 300
            texts = format_numbers(round_to(values, max(decimals, 0)), 15 if decimals < 15 else self.digits)
        cells, missing = iter(texts), "nonEst" if name == "estimate" else "NA"
        return [next(cells) if known else missing for known in estimable]


def _texts(labels: Mapping[str, Sequence[Any]]) -> list[TextColumn]:
    return [(name, list(map(level_text, cells))) for name, cells in labels.items()]


def means_table(means: Means, display: Display) -> EstimateTable:
    estimates, title = means.estimates(display.level), f"Marginal means of {display.response}"
    shown: Sequence[str] = _LIMITS
    if display.logarithm:
        logged, log_base = display.logarithm
        estimates, title = estimates.antilog(log_base), f"Geometric marginal means of {logged}"
    elif means.slope_of is not None:
        title, shown = f"Slopes of {display.response} on {means.slope_of}", EstimatedRows._fields
    labels, by = ({axis.name: means.labels[axis.name] for axis in axes} for axes in (means.factors, means.by))
    notes = _notes(means, estimates, display.level)
    return EstimateTable(title, labels, by, estimates, shown, notes, display.digits)


def comparison_table(found: Comparisons, display: Display) -> EstimateTable:
    means, first, second = found.means, found.first.tolist(), found.second.tolist()
    levels, sign = cell_names(means.factors, means.labels), "/" if display.logarithm else "-"
    names = [f"{levels[i]} {sign} {levels[j]}" for i, j in zip(first, second, strict=True)]
    is_family = max(map(len, means.groups())) > 2
    notes = [_adjustment(means, found.adjust if is_family else "none")] if len(names) > 1 else []
    if is_family and found.digits is not None and found.digits < display.digits + 1:
        notes.append(f"Those p-values are good to {counted(found.digits, 'significant digit')}.")
    return _differences_table("Differences between", means, names, first, found.estimates, notes, display)


def contrast_table(found: Contrasts, display: Display) -> EstimateTable:
    means, groups = found.means, found.means.groups()
    notes = [
        f"The levels of {axis.name} are taken as equally spaced: {listing(map(level_text, axis.labels), 8)}."
        for axis in found.trends
    ]
    if len(found.names) * len(groups) > 1:
        notes.append(_adjustment(means, found.adjust if len(found.names) > 1 else "none"))
    names, rows = list(found.names) * len(groups), [group[0] for group in groups for _ in found.names]
    return _differences_table("Contrasts of", means, names, rows, found.estimates, notes, display)


def _adjustment(means: Means, adjust: str) -> str:
    by = listing((axis.name for axis in means.by), None)
    within = f", at each level of {by}" if by and adjust != "none" else ""
    return f"The {_ADJUSTED[adjust]}{within}."


def _differences_table(
    kind: str,
    means: Means,
    names: list[str],
    rows: list[int],
    estimates: EstimatedRows,
    own_notes: list[str],
    display: Display,
) -> EstimateTable:
    """``rows`` has, for each difference, a mean at the same level of ``by``."""
    statistics, title = means.hypothesis.statistics, f"{kind} marginal means of {display.response}"
    notes = [*_notes(means, estimates, display.level), *own_notes]
    if display.logarithm:
        logged, log_base = display.logarithm
        estimates, title = estimates.antilog(log_base), f"Ratios of geometric marginal means of {logged}"
        notes.append("The tests are of the logarithms.")
    elif means.slope_of is not None:
        title = f"{kind} slopes of {display.response} on {means.slope_of}"
    elif display.standardised:
        estimates = estimates.standardised(statistics.sigma, statistics.df_residual)
        title = f"Standardised {title[0].lower()}{title[1:]}"
        weighted = "" if statistics.rows is None or statistics.rows.weights is None else " for a weight of 1"
        notes.append(
            f"The unit is the residual standard deviation{weighted}, {statistics.sigma:.{display.digits}g}."
        )
        notes.append("The errors and limits allow for its error too. The tests are of the plain differences.")
    by = {
        "contrast_data" if axis.name == "contrast" else axis.name: [means.labels[axis.name][i] for i in rows]
        for axis in means.by
    }
    return EstimateTable(
        title, {"contrast": names}, by, estimates, EstimatedRows._fields, notes, display.digits
    )


def _notes(means: Means, estimates: EstimatedRows, level: float) -> list[str]:
    covariance, notes = means.hypothesis.statistics.covariance, []
    if means.averaged:
        weights = "in proportion to the data" if means.proportional else "with equal weights"
        notes.append(f"Averaged {weights} over: {', '.join(means.averaged)}")
    if means.interacting:
        notes.append(f"These may differ by {listing(means.interacting)}, which they interact with: see `by`.")
    if means.held:
        notes.append(
            "At: " + ", ".join(f"{name} = {level_text(value)}" for name, value in means.held.items())
        )
    if np.isnan(estimates.estimate).any():
        notes.append("nonEst: the data cannot estimate this, because a cell is empty or a column is aliased.")
    if covariance.robust:
        notes.append(f"Standard errors: {covariance.description}")
    normal = ", from the normal distribution" if estimates.df == math.inf else ""
    return [*notes, f"Confidence level: {level:g}{normal}"]
