"""R's ``print(summary(fit))``."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.core.design import Covariance, Design, Floats
from lmcheck.core.r_constants import QUARTILES
from lmcheck.core.text import plural
from lmcheck.manual import Statistics
from lmcheck.rtext.layout import vector_lines
from lmcheck.rtext.numbers import (
    Cell,
    format_general,
    format_numbers,
    format_p_values,
    format_rounded,
    zap_small,
)
from lmcheck.rtext.printout import Printout
from lmcheck.rtext.tables import Role, TableColumn, table_lines

FEW_DF = 5  # up to this many residual df, R lists the residuals themselves


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Printout):
    call: str
    residuals: Floats  # weighted: their quartiles, or with few residual df all of them
    residual_names: Sequence[str]
    weighted: bool
    names: Sequence[str]
    coefficients: Floats  # a row for each name: estimate, standard error, t, p
    aliased: Sequence[bool]
    sigma: float
    rank: int
    df_residual: int
    n_missing: int
    r_squared: float
    adj_r_squared: float
    f_statistic: float
    f_p_value: float
    df_model: int
    df_inference: int
    covariance: Covariance
    df_counted: int
    digits: int
    signif_stars: bool
    effects: Sequence[str]  # lines on any that are absorbed
    within_r_squared: float

    @classmethod
    def of(cls, design: Design, statistics: Statistics, *, digits: int, signif_stars: bool) -> "Summary":
        s = statistics
        listed = 0 < s.df_residual <= FEW_DF
        return cls(
            call=design.call,
            residuals=s.weighted_residuals if listed else s.residual_quartiles,
            residual_names=_row_names(design) if listed else QUARTILES,
            weighted=design.weights is not None and bool(design.weights.min() != design.weights.max()),
            names=design.names,
            coefficients=np.array([s.estimate, s.std_error, s.t_value, s.p_value]).T,
            aliased=s.aliased.tolist(),
            sigma=s.sigma,
            rank=s.rank,
            df_residual=s.df_residual,
            n_missing=design.n_missing,
            r_squared=s.r_squared,
            adj_r_squared=s.adj_r_squared,
            f_statistic=s.f_statistic,
            f_p_value=s.f_p_value,
            df_model=s.df_model,
            df_inference=s.df_inference,
            covariance=s.covariance,
            df_counted=s.df_counted,
            digits=digits,
            signif_stars=signif_stars,
            effects=_effects(design),
            within_r_squared=s.within_r_squared,
        )

    @property
    def _headings(self) -> tuple[str, ...]:
        letter = "t" if self.covariance.use_t else "z"
        return "Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"

    def to_frame(self) -> Any:
        return pd.DataFrame(self.coefficients, list(self.names), list(self._headings), copy=True)

    def lines(self) -> list[str]:
        sections = (["Call:", self.call], self._residuals(), self._coefficients(), self._fit())
        return ["", *(line for section in sections for line in (*section, ""))]

    def _residuals(self) -> list[str]:
        title = "Weighted Residuals:" if self.weighted else "Residuals:"
        if not self.df_residual:
            return [title, f"ALL {self.rank} residuals are 0: no residual degrees of freedom!"]
        values: list[Cell] = self.residuals.tolist()
        if self.df_residual > FEW_DF:
            values = zap_small(values, self.digits + 1)
        return [title, *vector_lines(self.residual_names, format_numbers(values, self.digits))]

    def _coefficients(self) -> list[str]:
        if not self.names:
            return ["No Coefficients"]
        title = "Coefficients:"
        values: list[list[Cell]] = self.coefficients.T.tolist()
        if singular := sum(self.aliased):
            title += f" ({singular} not defined because of singularities)"
            values = [[None if na else v for v, na in zip(vs, self.aliased, strict=True)] for vs in values]
        roles: tuple[Role, ...] = ("estimate", "estimate", "statistic", "p")
        columns = [TableColumn(*column) for column in zip(self._headings, roles, values, strict=True)]
        table = table_lines(
            self.names, columns, digits=self.digits, signif_stars=self.signif_stars, missing="NA"
        )
        return [title, *table]

    def _fit(self) -> list[str]:
        lines = [*self.effects]
        if self.covariance.robust or not self.covariance.use_t or self.df_counted != self.df_residual:
            lines.append(self._errors(self.covariance))
        sigma = format_rounded(self.sigma, self.digits)
        lines.append(f"Residual standard error: {sigma} on {self.df_residual} degrees of freedom")
        if self.n_missing and (
            self.effects or not all(self.aliased)
        ):  # R is silent where nothing was estimated
            plural = "" if self.n_missing == 1 else "s"
            lines.append(f"  ({self.n_missing} observation{plural} deleted due to missingness)")
        r_squared, adjusted, within, f = (
            format_general(value, self.digits)
            for value in (self.r_squared, self.adj_r_squared, self.within_r_squared, self.f_statistic)
        )
        if self.df_model > 0 or self.effects:
            lines.append(f"Multiple R-squared:  {r_squared},\tAdjusted R-squared:  {adjusted} ")
        if self.df_model > 0:
            (p,) = format_p_values([self.f_p_value], self.digits)
            test = "Wald F-statistic" if self.covariance.robust else "F-statistic"
            if self.effects:
                lines.append(f"Within R-squared:  {within}")
            lines.append(f"{test}: {f} on {self.df_model} and {self.df_inference} DF,  p-value: {p}")
        return lines

    def _errors(self, covariance: Covariance) -> str:
        own_df = covariance.use_t and self.df_inference != self.df_residual
        own_divisor = covariance.kind == "classical" and self.df_counted != self.df_residual
        kind = covariance.description + own_divisor * f" (RSS / {self.df_counted})"
        return f"Standard errors: {kind}" + own_df * f", t on {self.df_inference} DF"


def _effects(design: Design) -> list[str]:
    if not design.absorbed:
        return []
    factors = ", ".join(
        f"{factor.label} ({factor.size} {plural('level', factor.size)})" for factor in design.absorbed
    )
    deleted = {"for being alone in a level": design.n_singletons, "for a weight of 0": design.n_weightless}
    return [
        f"Fixed effects: {factors}",
        *(
            f"  ({count} {plural('observation', count)} deleted {why})"
            for why, count in deleted.items()
            if count
        ),
    ]


def _row_names(design: Design) -> list[str]:
    """The rows' labels, but counted from 1 as in R where they are only pandas' count from 0."""
    labels = design.rows.tolist()
    positions = list(range(len(labels))) if design.positions is None else design.positions.tolist()
    return [str(position + 1) for position in positions] if labels == positions else list(map(str, labels))
