"""Each row's coordinates and leverage, with every digit of 1 less the leverage, however near it is to 0."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from lmcheck.core.design import Codes, Floats
from lmcheck.errors import InputError
from lmcheck.exact.basis import Basis, Projection, block_size
from lmcheck.exact.isolation import Influence, Isolated, isolate
from lmcheck.exact.rows import EDITED, Rows
from lmcheck.manual.catalogue import statistic
from lmcheck.manual.variation import Variation

# Below this, 1 less a leverage that is good to 13 digits would keep fewer than 12.
SMALL_COMPLEMENT = 0.25
# With absorbed effects each such row takes a fit of its own, so more is asked of doubles first.
_SMALL_WITHIN = 2.0**-7
_ROUNDING = 2.0**-50  # of an entry of X that is the product of a few rounded numbers
_INFLUENCE_BITS = 100


class Leverage(Variation):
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
    def intercept_column(self) -> int | None:
        """The estimable column that holds one value throughout, in a model with an intercept."""
        constants = self.solution.gram.constant_columns() if self.intercept else []
        return next((column for column in constants if column in self.solution.columns), None)

    @cached_property
    def basis(self) -> Basis:
        """With the intercept first, so that the other coordinates are what the F test is about."""
        columns = sorted(self.solution.columns, key=lambda column: column != self.intercept_column)
        return Basis.of(self.solution.gram, columns, self.solution)

    @cached_property
    def _project(self) -> Projection:
        return self.basis.projection()

    def coordinates(self, chosen: slice | Codes, project: Callable[[Floats], Floats] | None = None) -> Floats:
        """Of some rows, in ``basis`` or under another linear map."""
        coordinates = (project or self._project)(self.within_rows.X[chosen])
        if self.absorbed is not None and (project is not None or self._project.plain is None):
            coordinates += (project or self._project)(self.absorbed.remainders.X[chosen])
        return coordinates

    def _leverages(self, chosen: Codes | None = None) -> tuple[Floats, Floats, Codes]:
        """In doubles: the leverages of some rows or all, 1 less each, and where that has lost digits."""
        weights, size = self.within_rows.weights, 4 * block_size(len(self.estimable))
        leverage = np.empty(len(self.within_rows if chosen is None else chosen))
        for start in range(0, len(leverage), size):
            block = slice(start, start + size)
            coordinates = self.coordinates(block if chosen is None else chosen[block])
            leverage[block] = np.einsum("ij,ij->i", coordinates, coordinates)
        if weights is not None:
            leverage *= weights if chosen is None else weights[chosen]
        if self.absorbed is None:
            return leverage, 1 - leverage, np.flatnonzero(leverage > 1 - SMALL_COMPLEMENT)
        share, rest, further = self.absorbed.leverages(np.arange(len(leverage)) if chosen is None else chosen)
        complement = rest - further - leverage
        return share + further + leverage, complement, np.flatnonzero(complement <= _SMALL_WITHIN * rest)

    def _isolate(self, chosen: Codes) -> Isolated:
        complements, residuals = found = isolate(self.basis, self.within_rows.part(chosen))
        if len(tiny := np.flatnonzero((complements > 0) & (complements < _ROUNDING))):
            spurious = tiny[np.sqrt(complements[tiny]) <= _ROUNDING * self._cancelled(chosen[tiny])]
            complements[spurious] = residuals[spurious] = 0.0
        return found

    def _cancelled(self, chosen: Codes) -> Floats:
        """For each row, how large the terms are that add up to the other rows' entries of the hat matrix.

        Those entries have the length √(h(1 - h)). If that is only the rounding of such terms, as among the
        products of polynomial contrasts, the model that the doubles stand for has a leverage of exactly 1.
        """
        rows, columns = self.within_rows, self.basis.columns
        roots = np.ones(len(rows)) if rows.weights is None else np.sqrt(rows.weights)
        errors = self.solution.unit_errors[np.searchsorted(self.solution.columns, columns)]
        pulls = Influence(self.basis, _INFLUENCE_BITS)(rows.X[chosen]) * errors * roots[chosen, None]
        terms = np.abs(rows.X[:, columns]) @ np.abs(pulls).T * roots[:, None]
        terms[chosen, np.arange(len(chosen))] = 0.0
        lengths = np.linalg.norm(terms, axis=0)
        return np.where(lengths > 2.0 ** (-_INFLUENCE_BITS / 2), lengths, 0.0)

    @cached_property
    def _leverage_and_complement(self) -> tuple[Floats, Floats]:
        leverage, complement, high = self._leverages()
        if self.absorbed is None and not abs(leverage.sum() - self.rank) <= 1e-9 * self.rank:
            raise InputError(EDITED)
        if len(high):
            complement[high] = (
                self.absorbed.complements(self.estimable, high)
                if self.absorbed
                else self._isolate(high).complements
            )
            leverage[high] = 1 - complement[high]
        return leverage, complement

    @statistic("leverage", "h_i", per="row")
    def leverage(self) -> Floats:
        """How much of each row's fitted value is its own response: the diagonal of the hat matrix."""
        return self._leverage_and_complement[0]

    @statistic("1 − leverage", "1 - h_i", per="row")
    def leverage_complement(self) -> Floats:
        """The share of each row's error variance that its residual keeps. It is 0 only at leverage 1."""
        return self._leverage_and_complement[1]
