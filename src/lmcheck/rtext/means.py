"""Marginal means, slopes and their comparisons, laid out much as emmeans prints them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.core.text import listing
from lmcheck.manual.comparisons import Comparisons
from lmcheck.manual.means import EstimatedRows, Means
from lmcheck.rtext.layout import display_width, escaped
from lmcheck.rtext.numbers import format_numbers, format_p_values, round_to
from lmcheck.rtext.printout import Printout

Logarithm = tuple[str, float]  # of a logged response: what is logged, and the natural logarithm of the base

_LIMITS = ("estimate", "std_error", "df", "conf_low", "conf_high")
_ADJUSTED = {
    "tukey": "p-values and limits are adjusted by Tukey's method",
    "holm": "p-values are adjusted by Holm's method, and limits by Bonferroni's",
    "bonferroni": "p-values and limits are adjusted by Bonferroni's method",
    "none": "p-values and limits are not adjusted for the number of comparisons",
}


@dataclass(frozen=True, eq=False, repr=False)
class EstimateTable(Printout):
    title: str
    labels: Mapping[str, Sequence[Any]]  # what each row is
    by: Mapping[str, Sequence[Any]]  # and which block it is in
    estimates: EstimatedRows
    shown: Sequence[str]  # of its fields
    notes: Sequence[str]
    digits: int

    def to_frame(self) -> Any:
        numbers = {name: getattr(self.estimates, name) for name in self.shown}
        labels = {
            f"{name}_data" if name in numbers else name: v for name, v in {**self.labels, **self.by}.items()
        }
        return pd.DataFrame(labels | numbers)

    def lines(self) -> list[str]:
        left = [_padded([name, *map(level_text, cells)]) for name, cells in self.labels.items()]
        right = [[name, *self._cells(name)] for name in self.shown]
        right = [[cell.rjust(max(map(len, column))) for cell in column] for column in right]
        header, *rows = (" " + " ".join(cells) for cells in zip(*left, *right, strict=True))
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


def level_text(level: Any) -> str:
    return f"{level:.6g}" if isinstance(level, float) else str(level)


def _padded(cells: list[str]) -> list[str]:
    cells = [escaped(cell) for cell in cells]
    width = max(map(display_width, cells))
    return [cell + " " * (width - display_width(cell)) for cell in cells]


def means_table(
    response: str,
    means: Means,
    estimates: EstimatedRows,
    level: float,
    logarithm: Logarithm | None,
    digits: int,
) -> EstimateTable:
    """With a ``logarithm``, the estimates are of the response's own scale."""
    title = f"Geometric marginal means of {logarithm[0]}" if logarithm else f"Marginal means of {response}"
    shown: Sequence[str] = _LIMITS
    if means.slope_of is not None:
        title, shown = f"Slopes of {response} on {means.slope_of}", EstimatedRows._fields
    labels, by = ({axis.name: means.labels[axis.name] for axis in axes} for axes in (means.factors, means.by))
    return EstimateTable(title, labels, by, estimates, shown, _notes(means, estimates, level), digits)


def comparison_table(
    response: str,
    found: Comparisons,
    estimates: EstimatedRows,
    level: float,
    logarithm: Logarithm | None,
    digits: int,
) -> EstimateTable:
    means = found.means
    title = f"Differences between marginal means of {response}"
    if logarithm:
        title = f"Ratios of geometric marginal means of {logarithm[0]}"
    elif means.slope_of is not None:
        title = f"Differences between slopes of {response} on {means.slope_of}"
    names = row_names(means)
    sign, first, second = "/" if logarithm else "-", found.first.tolist(), found.second.tolist()
    labels = {"contrast": [f"{names[i]} {sign} {names[j]}" for i, j in zip(first, second, strict=True)]}
    by = {axis.name: [means.labels[axis.name][i] for i in first] for axis in means.by}
    if "contrast" in by:
        by["contrast_data"] = by.pop("contrast")
    within = f", at each level of {listing(by, None)}" if by and found.adjust != "none" else ""
    adjusted = f"The {_ADJUSTED[found.adjust]}{within}."
    if len(first) > 1 and max(map(len, means.groups())) == 2:  # one pair in each family
        adjusted = f"The {_ADJUSTED['none']}."
    notes = _notes(means, estimates, level)
    if len(first) > 1:
        notes.append(adjusted)
    if logarithm:
        notes.append("The tests are of the logarithms.")
    return EstimateTable(title, labels, by, estimates, EstimatedRows._fields, notes, digits)


def row_names(means: Means) -> list[str]:
    """Each row's levels. One with a sign is in parentheses, and a number follows its variable's name."""
    columns = []
    for axis in means.factors:
        texts = {level: level_text(level) for level in axis.labels}
        if axis.codes is None or all(text.replace(".", "").lstrip("-").isdigit() for text in texts.values()):
            texts = {level: f"{axis.name}{text}" for level, text in texts.items()}
        columns.append([texts[level] for level in means.labels[axis.name]])
    names = map(" ".join, zip(*columns, strict=True))
    return [f"({name})" if any(sign in name for sign in "+-*/") else name for name in names]


def _notes(means: Means, estimates: EstimatedRows, level: float) -> list[str]:
    covariance, notes = means.hypothesis.statistics.covariance, []
    if means.averaged:
        notes.append(f"Averaged with equal weights over: {', '.join(means.averaged)}")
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
