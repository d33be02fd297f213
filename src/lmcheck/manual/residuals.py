"""Residuals, their shape, and each row's leverage and influence."""

import math
from functools import cached_property

import numpy as np

from lmcheck.core.design import Codes, Floats
from lmcheck.errors import InputError
from lmcheck.exact import residuals as exact
from lmcheck.exact.basis import Basis, Projection
from lmcheck.exact.rationals import root
from lmcheck.exact.rows import Rows
from lmcheck.manual import floors
from lmcheck.manual.catalogue import statistic
from lmcheck.manual.leverage import HatMatrix
from lmcheck.manual.variation import Variation

_MANY_ROWS = 1000  # from which the quartiles cost less without all the exact residuals
# Residuals are good to 2**-56 of a typical one, so one below this share of that has lost digits.
_TINY = 2.0**-14


class Residuals(Variation):
    @property
    def given_rows(self) -> Rows:
        if self.rows is None:
            raise InputError("This statistic needs the rows, and only their cross-products were kept.")
        return self.rows

    @property
    def within_rows(self) -> Rows:
        """Those that the coefficients are fitted to: what any absorbed effects leave of the data."""
        rows = self.given_rows
        return rows if self.absorbed is None else self.absorbed.within

    @cached_property
    def basis(self) -> Basis:
        """With the intercept first, so that the other coordinates are what the F test is about."""
        columns = sorted(self.solution.columns, key=lambda column: column != self.intercept_column)
        return Basis.of(self.solution.gram, columns, self.solution)

    @cached_property
    def _project(self) -> Projection:
        return self.basis.projection()

    @cached_property
    def _hat(self) -> HatMatrix:
        return HatMatrix(self.solution, self.basis, self._project, self.within_rows, self.absorbed)

    def coordinates(self, chosen: slice | Codes) -> Floats:
        """Of some rows, in ``basis``."""
        return self._hat.coordinates(chosen)

    @statistic("leverage", "h_i", per="row")
    def leverage(self) -> Floats:
        """How much of each row's fitted value is its own response: the diagonal of the hat matrix."""
        return self._hat.diagonal[0]

    @statistic("1 − leverage", "1 - h_i", per="row")
    def leverage_complement(self) -> Floats:
        """The share of each row's error variance that its residual keeps. It is 0 only at leverage 1."""
        return self._hat.diagonal[1]

    @cached_property
    def _residuals(self) -> exact.AnyResiduals:
        rows = self.given_rows
        return (
            self.absorbed.residuals(self.solution) if self.absorbed else exact.Residuals(self.solution, rows)
        )

    @cached_property
    def _residuals_to_scale(self) -> Floats:
        """Each to the last place of a typical one."""
        solution, rows, residuals = self.solution, self.given_rows, self._residuals.exact()
        if solution.residual_ss == 0:
            residuals[slice(None) if rows.weights is None else rows.weights > 0] = 0.0
        return residuals

    def _weighted(self, residuals: Floats) -> Floats:
        weights = self.given_rows.weights
        return residuals if weights is None else residuals * np.sqrt(weights) + 0.0

    @statistic("residuals", "e_i", per="row", floor=floors.sigma)
    def residuals(self) -> Floats:
        """The response less the fitted value, for each row."""
        residuals = self._residuals_to_scale
        # A row of high leverage has a tiny residual, which its influence then scales up.
        tiny = np.flatnonzero(np.abs(self._weighted(residuals)) < _TINY * self.sigma)
        if not len(tiny):
            return residuals
        residuals = residuals.copy()
        if self.absorbed:
            residuals[tiny] = self.absorbed.tiny_residuals(self.solution, tiny)
        else:
            high, values = self._hat.high_residuals(tiny)
            residuals[high] = values
        return residuals

    @statistic("fitted values", r"\hat y_i", per="row")
    def fitted(self) -> Floats:
        """The model's value for each row, without any offset."""
        return self.given_rows.y - self.residuals

    @statistic("weighted residuals", r"\sqrt{w_i}\,e_i", per="row", floor=floors.sigma)
    def weighted_residuals(self) -> Floats:
        """Each residual times the root of its weight, which gives them all one variance."""
        return self._weighted(self.residuals)

    @statistic("position of each quartile", "k", per="quartile")
    def quartile_position(self) -> Floats:
        """Where the least, quartiles and greatest fall among the sorted residuals, counting from 1."""
        return 1 + np.arange(5) / 4 * (len(self.given_rows) - 1)

    @cached_property
    def _neighbours(self) -> Floats:
        ends = np.array([np.floor(self.quartile_position), np.ceil(self.quartile_position)], int)
        rows = self.given_rows
        needs_all = len(rows) < _MANY_ROWS or rows.is_lent or self.solution.residual_ss == 0
        if needs_all or (plain := self._residuals.plain()) is None:
            return np.asarray(np.sort(self._weighted(self._residuals_to_scale))[ends - 1])
        return exact.ranked(self._residuals, plain, rows.weights, ends - 1)

    @statistic("residual below each quartile", r"e_{\mathrm{below}}", per="quartile")
    def quartile_below(self) -> Floats:
        """The weighted residual at each quartile's position, or the last one before it."""
        return np.array(self._neighbours[0])

    @statistic("residual above each quartile", r"e_{\mathrm{above}}", per="quartile")
    def quartile_above(self) -> Floats:
        """The weighted residual at each quartile's position, or the first one after it."""
        return np.array(self._neighbours[1])

    @statistic("fraction of each quartile", "g", per="quartile")
    def quartile_fraction(self) -> Floats:
        """How far each quartile's position is from the residual below it towards the one above."""
        return self.quartile_position % 1

    @statistic(
        "residual quartiles",
        "Q",
        "(1 - quartile_fraction) * quartile_below + quartile_fraction * quartile_above",
        per="quartile",
        floor=floors.sigma,
    )
    def residual_quartiles(self) -> Floats:
        """The least, quartiles and greatest of the weighted residuals, interpolated as in R."""
        below, above, share = self.quartile_below, self.quartile_above, self.quartile_fraction
        return np.where(below == above, below, (1 - share) * below + share * above)

    @cached_property
    def working_residuals(self) -> Floats:
        """Residuals to 12 digits of their spread, which is all that sums over them can use."""
        plain = self._residuals.plain()
        return plain.values if plain and plain.have_twelve_digits else self._residuals_to_scale

    @cached_property
    def _shape(self) -> tuple[float, float, float]:
        """Skew, kurtosis and the mean squared successive difference, of the rows that have weight."""
        if self.solution.residual_ss == 0:
            return math.nan, math.nan, math.nan
        unit = self.working_residuals / root(self.solution.residual_ss / self.n)
        if (weights := self.given_rows.weights) is not None:
            unit *= np.sqrt(weights)
            unit = unit if self.n == len(unit) else unit[weights > 0]
        work = np.empty(self.n)
        steps = np.subtract(unit[1:], unit[:-1], out=work[1:])
        successive = float(steps @ steps) / self.n
        unit -= unit.sum() / self.n
        squares = np.multiply(unit, unit, out=work)
        variance = float(squares.sum()) / self.n
        if variance < 1e-20:  # all residuals are one number, which takes a model with no intercept
            return math.nan, math.nan, successive
        third, fourth = float(squares @ unit) / self.n, float(squares @ squares) / self.n
        return third / variance**1.5, fourth / variance**2, successive

    @statistic("skew", "S", floor=floors.unit)
    def skew(self) -> float:
        """The third standardised moment of the weighted residuals: 0 if they are symmetric."""
        return self._shape[0]

    @statistic("kurtosis", "K")
    def kurtosis(self) -> float:
        """The fourth standardised moment of the weighted residuals: 3 for a normal distribution."""
        return self._shape[1]

    @statistic("Durbin-Watson", "d")
    def durbin_watson(self) -> float:
        """Squared successive differences of the residuals over their squares: near 2 if uncorrelated."""
        return self._shape[2]

    @statistic(
        "Jarque-Bera", r"\mathrm{JB}", "n / 6 * (skew**2 + (kurtosis - 3) ** 2 / 4)", floor=floors.unit
    )
    def jarque_bera(self) -> float:
        """How far skew and kurtosis are from a normal distribution's, for large samples."""
        return self.n / 6 * (self.skew**2 + (self.kurtosis - 3) ** 2 / 4)

    @statistic("Jarque-Bera p", r"p_{\mathrm{JB}}", "exp(-jarque_bera / 2)", kind="probability")
    def jarque_bera_p_value(self) -> float:
        """The upper tail of Jarque-Bera in the chi-squared distribution on 2 df."""
        return math.exp(-self.jarque_bera / 2)

    @statistic("Omnibus", "K^2", floor=floors.unit)
    def omnibus(self) -> float:
        """D'Agostino and Pearson's test of normality from skew and kurtosis. It needs 8 rows."""
        return omnibus(self.skew, self.kurtosis, self.n)

    @statistic("Omnibus p", "p_{K^2}", "exp(-omnibus / 2)", kind="probability")
    def omnibus_p_value(self) -> float:
        """The upper tail of Omnibus in the chi-squared distribution on 2 df."""
        return math.exp(-self.omnibus / 2)

    @statistic(
        "standardised residuals", "s_i", "weighted_residuals / (sigma * sqrt(1 - leverage))", per="row"
    )
    def standardised_residuals(self) -> Floats:
        """Each residual over its own standard error. Undefined at leverage 1 and at weight 0."""
        spread = self.sigma * np.sqrt(self.leverage_complement)
        defined = (
            spread > 0 if self.given_rows.weights is None else (spread > 0) & (self.given_rows.weights > 0)
        )
        return self.weighted_residuals / np.where(defined, spread, np.nan)

    @statistic(
        "Cook's distance", "D_i", "standardised_residuals**2 * leverage / (rank * (1 - leverage))", per="row"
    )
    def cooks_distance(self) -> Floats:
        """How far all the fitted values move when a row is left out."""
        with np.errstate(invalid="ignore", divide="ignore"):
            odds: Floats = self.leverage / self.leverage_complement
            return self.standardised_residuals**2 * odds / self.rank


def omnibus(skew: float, kurtosis: float, n: int) -> float:
    return _skew_score(skew, n) ** 2 + _kurtosis_score(kurtosis, n) ** 2 if n >= 8 else math.nan


def _skew_score(skew: float, n: int) -> float:
    """D'Agostino's (1970) transformation of the sample skew to a standard normal."""
    standardised = skew * math.sqrt((n + 1) * (n + 3) / (6 * (n - 2)))
    excess = 36 * (n - 7) * (n * n + 2 * n - 5) / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
    w_squared_less_1 = excess / (1 + math.sqrt(1 + excess / 2))
    return math.asinh(standardised * math.sqrt(w_squared_less_1 / 2)) / math.sqrt(
        math.log1p(w_squared_less_1) / 2
    )


def _kurtosis_score(kurtosis: float, n: int) -> float:
    """Anscombe and Glynn's (1983) transformation of the sample kurtosis to a standard normal."""
    mean = 3 * (n - 1) / (n + 1)
    variance = 24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    skew = 6 * (n * n - 5 * n + 2) / ((n + 7) * (n + 9))
    skew *= math.sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
    a = 6 + 8 / skew * (2 / skew + math.sqrt(1 + 4 / skew**2))
    spread = 1 + (kurtosis - mean) / math.sqrt(variance) * math.sqrt(2 / (a - 4))
    if spread == 0:
        return math.nan
    return (1 - 2 / (9 * a) - math.cbrt((1 - 2 / a) / spread)) / math.sqrt(2 / (9 * a))
