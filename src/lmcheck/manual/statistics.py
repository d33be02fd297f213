"""Every statistic of one model, with the comparisons and predictions that can be made from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from lmcheck.core.design import CLASSICAL, Codes, Covariance, Design, Floats
from lmcheck.errors import InputError
from lmcheck.exact.basis import Basis, block_size
from lmcheck.exact.dependencies import Dependency, dependencies
from lmcheck.exact.effects.absorbed import Absorbed
from lmcheck.exact.gram import Gram
from lmcheck.exact.rationals import from_float, quotient, root, to_float
from lmcheck.exact.regression import determined_least_squares, least_squares
from lmcheck.exact.residuals import Residuals
from lmcheck.exact.rows import Rows, as_floats
from lmcheck.exact.solution import Solution
from lmcheck.exact.totals import LevelTotals
from lmcheck.manual import floors, tails
from lmcheck.manual.catalogue import statistic
from lmcheck.manual.inference import Inference

R_TOLERANCE = 1e-7
_SHARED_BY_SANDWICHES = ("basis", "_project", "_hat", "working_residuals")


class FTest(NamedTuple):
    """What some columns add to a model, against the residual variance of a larger one."""

    df: int
    sum_of_squares: float
    mean_square: float
    f_statistic: float
    p_value: float


@dataclass(frozen=True, eq=False, repr=False)
class Statistics(Inference):
    """The numbers of exact arithmetic on the data, under R's definitions. Immutable.

    Each is computed when it is first read. Per-term arrays are in design order, NaN where aliased.
    """

    @classmethod
    def of(
        cls,
        data: Design | Rows | Gram | LevelTotals,
        *,
        intercept: bool | None = None,
        covariance: Covariance = CLASSICAL,
        tol: float = R_TOLERANCE,
        determined: bool = False,
    ) -> "Statistics":
        """From a design, rows or their cross-products.

        By default a design says whether it has an intercept, and elsewhere a constant column is one.
        Absorbed factors always include one. Without those, ``determined`` keeps the columns that ``tol``
        would drop although the data determine them.
        """
        if not (isinstance(tol, Real) and 0 <= float(tol) < 1):
            raise InputError(f"tol is {tol!r}. Give a number from 0 up to 1, such as R's 1e-7.")
        if not isinstance(intercept, bool | np.bool_ | None):
            raise InputError(f"intercept is {intercept!r}. Give True, False or None.")
        if isinstance(data, Design):
            data, intercept = Rows.of(data), data.intercept if intercept is None else intercept
        rows, tol = data if isinstance(data, Rows) else None, float(tol)
        gram = Gram.of(data) if isinstance(data, Rows) else data
        if not gram.n:
            cause = "Every weight is 0" if rows else "There are no rows"
            raise InputError(f"{cause}, so there is nothing to fit. Give at least one row with weight.")
        if isinstance(gram, LevelTotals):
            absorbed = gram.absorbed(tol)
            return cls(absorbed.solution, None, True, covariance, tol, absorbed)
        if rows is not None and rows.absorbed:
            absorbed = Absorbed.of(rows, gram, tol)
            return cls(absorbed.solution, rows, True, covariance, tol, absorbed)
        intercept = bool(gram.constant_columns() if intercept is None else intercept)
        if determined:
            solution, tol = determined_least_squares(gram, tol)
            return cls(solution, rows, intercept, covariance, tol)
        return cls(least_squares(gram, range(gram.response), tol), rows, intercept, covariance, tol)

    def under(self, **conventions: Any) -> "Statistics":
        """The same data with another ``intercept``, ``covariance`` or ``tol``."""
        if "tol" in conventions:
            gram = self.solution.gram
            conventions["solution"] = least_squares(gram, range(gram.response), conventions["tol"])
        other = replace(self, **conventions)
        if conventions.keys() == {"covariance"} and other.covariance.robust and self.rows and self.estimable:
            vars(other).update({name: getattr(self, name) for name in _SHARED_BY_SANDWICHES})
        return other

    def solve(self) -> None:
        """Do now the work that all residuals share, so that a copy carries it."""
        _ = self.solution.scaled_parts, self.residual_ss

    def tested_as(self, covariance: Covariance) -> "Statistics":
        """The same standard errors, tested with another distribution."""
        other = replace(self, covariance=covariance)
        vars(other)["std_error"] = self.std_error
        return other

    def __repr__(self) -> str:
        return (
            f"Statistics(n={self.n}, rank={self.rank}, sigma={self.sigma:.7g}, "
            f"r_squared={self.r_squared:.7g}, f_statistic={self.f_statistic:.7g})"
        )

    @statistic("column length", r"\lVert x_j\rVert", per="term")
    def column_length(self) -> Floats:
        """The root of each column's weighted sum of squares."""
        return self._per_column(self.solution.gram.lengths(self.solution.columns))

    @statistic("response length", r"\lVert y\rVert")
    def response_length(self) -> float:
        """The root of the response's weighted sum of squares, about 0."""
        gram = self.solution.gram
        return root(gram.sum_of_squares(gram.response, centred=False))

    @property
    def terms_length(self) -> float:
        """The lengths of the terms of Xb added up: what it is before any of them cancel."""
        return float(np.nansum(np.abs(self.estimate) * self.column_length))

    @statistic("condition number", r"\kappa", kind="condition")
    def condition_number(self) -> float:
        """The largest singular value of the estimable, weighted columns over the smallest."""
        return self.solution.condition_number() if self.estimable else math.nan

    @statistic("sum of squares of the column", r"S_{jj}", per="term")
    def column_ss(self) -> Floats:
        """Each column's weighted sum of squares: about its mean with an intercept, else about 0."""
        return np.array([to_float(square) for square in self._column_ss])

    @cached_property
    def _column_ss(self) -> list[fmpq]:
        gram = self.solution.gram
        return [gram.sum_of_squares(j, centred=self.intercept) for j in range(gram.response)]

    @statistic("variance inflation factor", r"\mathrm{VIF}_j", "unscaled_variance * column_ss", per="term")
    def variance_inflation(self) -> Floats:
        """How many times larger each estimate's variance is for its column's overlap with the others."""
        spreads = np.array([root(square) or math.nan for square in self._column_ss])
        return np.asarray((self._per_column(self.solution.unit_errors) * spreads) ** 2)

    @statistic(
        "standardised estimate",
        r"\beta^*_j",
        "estimate * sqrt(column_ss / total_ss)",
        per="term",
        floor=floors.unit,
    )
    def standardised_estimate(self) -> Floats:
        """The estimates in standard deviations of the response, for one of each column."""
        gram = self.raw_gram
        squares = (gram.sum_of_squares(j, centred=self.intercept) for j in range(gram.response))
        with np.errstate(invalid="ignore"):
            return self.estimate * np.sqrt([quotient(square, self.exact_total_ss) for square in squares])

    def normal_equations(self) -> tuple[Floats, Floats, Floats]:
        """X'WX, X'Wy and the inverse of X'WX, for the estimable columns."""
        return self.solution.normal_equations()

    def dependency(self, column: int) -> Dependency:
        """An aliased column in terms of the estimable columns before it."""
        if column not in self._dependencies:  # the next few cost little more, and are usually wanted too
            later = [j for j in self.aliased.nonzero()[0].tolist() if j > column]
            ahead = 64 if self._dependencies else 8
            self._dependencies.update(dependencies(self.solution, [column, *later[:ahead]]))
        found = self._dependencies[column]
        return self.absorbed.judged(column, found) if self.absorbed else found

    @cached_property
    def _dependencies(self) -> dict[int, Dependency]:
        return {}

    @property
    def spans_constant(self) -> bool:
        """Whether a column is constant, or a combination of columns is: as closely as R's rule asks."""
        if self.absorbed or self.intercept_column is not None:
            return True
        gram = self.solution.gram
        ones = self.solution.for_target(gram.ones)
        return ones.leaves_less_than(gram.total_weight * from_float(R_TOLERANCE) ** 2)

    @statistic("R² with an intercept", "R^2_1")
    def r_squared_with_intercept(self) -> float:
        """The R² that the model would have if an intercept were added."""
        if self.absorbed:
            return self.r_squared
        gram = self.solution.gram
        solution = least_squares(gram, [gram.ones, *self.solution.columns], self.tol)
        return quotient(
            solution.explained_variation(centred=True), gram.sum_of_squares(gram.response, centred=True)
        )

    def sequential(self, terms: Sequence[Sequence[int]], *, only: int | None = None) -> list[FTest]:
        """What each group of columns, or ``only`` one, adds to those before it. Others come first."""
        gram, kept = self.solution.gram, set(self.solution.columns)
        steps = [sorted(kept.difference(*terms))]
        for term in terms:
            steps.append(steps[-1] + [column for column in term if column in kept])
        steps = steps if only is None else steps[only : only + 2]
        squares = Basis.of(gram, steps[-1], self.solution).squared_effects() if steps[-1] else []
        tests = []
        for before, after in pairwise(steps):
            gains = [square for square in squares[len(before) : len(after)] if square is not None]
            if len(gains) < len(after) - len(before):
                smaller, larger = (Solution.of(gram, columns, gram.response) for columns in (before, after))
                gains = [larger.explained(smaller)]
            tests.append(self._f_test(len(after) - len(before), sum(gains, fmpq())))
        return tests

    def without(self, columns: Sequence[int]) -> "Statistics":
        """The model refitted on the same rows with these columns left out. They read as aliased."""
        gram, dropped = self.solution.gram, set(columns)
        solution = least_squares(gram, [j for j in range(gram.response) if j not in dropped], self.tol)
        return replace(
            self, solution=solution, intercept=self.intercept and self.intercept_column not in dropped
        )

    def compare(self, before: "Statistics", after: "Statistics") -> FTest:
        """The classical F test of the step between two models, against this model's residual variance."""
        return self._f_test(after.rank - before.rank, after.solution.explained(before.solution))

    def _f_test(self, df: int, gain: fmpq) -> FTest:
        if not df:
            return FTest(0, to_float(gain), math.nan, math.nan, math.nan)
        f = quotient(gain / df * self.df_residual, self.solution.residual_ss)
        f = f if f >= 0 else math.nan
        return FTest(df, to_float(gain), to_float(gain / df), f, tails.f_upper(f, abs(df), self.df_residual))

    def predict(self, X: Floats) -> Floats:
        """The model's value at each row of X, with aliased columns left out. NaN for an incomplete row."""
        self._refuse_absorbed()
        complete = np.isfinite(X).all(axis=1)
        values = np.full(len(X), np.nan)
        rows = Rows(X if complete.all() else X[complete], np.zeros(int(complete.sum())))
        values[complete] = 0.0 - Residuals(self.solution, rows).exact()
        return values

    def predict_absorbed(self, X: Floats, factors: Sequence[Codes]) -> tuple[Floats, Floats]:
        """The same for complete rows in known levels of the absorbed factors, and what those leave of X."""
        assert self.absorbed is not None
        return self.absorbed.predict(self.solution, X, factors)

    def mean_std_error(self, X: Floats) -> Floats:
        """The standard error of the model's value at each row of X."""
        self._refuse_absorbed()
        errors, size = np.empty(len(X)), 4 * block_size(self.rank)
        for start in range(0, len(X), size):
            block = X[start : start + size]
            complete = np.asarray(np.isfinite(block).all(axis=1))
            variances = self.relative_variances(np.where(complete[:, None], block, 0.0))
            errors[start : start + size] = np.sqrt(np.where(complete & (variances >= 0), variances, np.nan))
        return errors * self.noise

    def _refuse_absorbed(self) -> None:
        if self.absorbed:
            raise InputError("X does not say which absorbed effects a row has. Use lmcheck.predict.")

    def prediction_std_error(self, X: Floats, weights: Floats | float = 1.0) -> Floats:
        """The standard error of a new response, of this weight, about the model's value."""
        with np.errstate(divide="ignore"):
            return np.hypot(self.mean_std_error(X), self.noise / np.sqrt(weights))


def recompute(
    X: Any, y: Any, weights: Any = None, tol: float = R_TOLERANCE, *, intercept: bool | None = None
) -> Statistics:
    """Every summary statistic of the least-squares fit of ``y`` on the columns of ``X``, exactly.

    No intercept is added. A constant column counts as one for R² and F, unless ``intercept`` says
    otherwise. A column is aliased when the earlier ones leave less than ``tol`` of its length.
    Rows are matched by position.
    """
    rows = Rows(
        as_floats(X, "X", dimensions=2),
        as_floats(y, "y", dimensions=1).copy(),
        None if weights is None else as_floats(weights, "weights", dimensions=1).copy(),
        [str(name) for name in X.columns] if hasattr(X, "columns") else None,
        is_lent=True,
    )
    statistics = Statistics.of(rows, intercept=intercept, tol=tol)
    _ = statistics.residuals, statistics.working_residuals  # while X is as it was given
    return statistics
