"""Each row's coordinates and leverage, with every digit of 1 less the leverage, however near it is to 0."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Codes, Floats
from lmcheck.errors import InputError
from lmcheck.exact.basis import Basis, Projection, block_size
from lmcheck.exact.effects.absorbed import Absorbed
from lmcheck.exact.high_leverage import isolate
from lmcheck.exact.rows import EDITED, Rows
from lmcheck.exact.solution import Solution

# Below this, 1 less a leverage that is good to 13 digits would keep fewer than 12.
SMALL_COMPLEMENT = 0.25
# With absorbed effects each such row takes a fit of its own, so more is asked of doubles first.
_SMALL_WITHIN = 2.0**-7
_ROUNDING = 2.0**-50  # of an entry of X that is the product of a few rounded numbers


@dataclass(frozen=True, eq=False)
class HatMatrix:
    """X (X'WX)⁻¹ X'W, which is never formed."""

    solution: Solution
    basis: Basis
    projection: Projection
    rows: Rows  # what any absorbed effects leave of the data
    absorbed: Absorbed | None
    _isolated: dict[int, tuple[float, float]] = field(default_factory=dict)  # complement and residual, by row

    def coordinates(self, chosen: slice | Codes, project: Callable[[Floats], Floats] | None = None) -> Floats:
        """Of some rows, in the basis or under another linear map."""
        is_plain = project is None and self.projection.plain is not None
        project = project or self.projection
        coordinates = project(self.rows.X[chosen])
        if self.absorbed is not None and not is_plain:
            coordinates += project(self.absorbed.remainders.X[chosen])
        return coordinates

    def _in_columns(self, chosen: Codes | None = None) -> Floats:
        """In doubles, what the columns add to the leverage of some rows or all."""
        weights, size = self.rows.weights, 4 * block_size(len(self.basis.columns))
        leverage = np.empty(len(self.rows if chosen is None else chosen))
        for start in range(0, len(leverage), size):
            block = slice(start, start + size)
            coordinates = self.coordinates(block if chosen is None else chosen[block])
            leverage[block] = np.einsum("ij,ij->i", coordinates, coordinates)
        if weights is not None:
            leverage *= weights if chosen is None else weights[chosen]
        return leverage

    @cached_property
    def diagonal(self) -> tuple[Floats, Floats]:
        """The leverages, and 1 less each."""
        leverage, rank = self._in_columns(), len(self.basis.columns)
        if self.absorbed is None:
            if not abs(leverage.sum() - rank) <= 1e-9 * rank:
                raise InputError(EDITED)
            complement = 1 - leverage
            high = np.flatnonzero(complement < SMALL_COMPLEMENT)
            complement[high] = self._isolate(high)[:, 0]
        else:
            share, rest, further = self.absorbed.leverages(np.arange(len(leverage)))
            leverage, complement = share + further + leverage, rest - further - leverage
            if len(high := np.flatnonzero(complement <= _SMALL_WITHIN * rest)):
                complement[high] = self.absorbed.complements(self.solution.columns, high)
        leverage[high] = 1 - complement[high]
        return leverage, complement

    def high_residuals(self, chosen: Codes) -> tuple[Codes, Floats]:
        """Those of these rows whose leverage is high, and their residuals to 14 digits."""
        high = chosen[1 - self._in_columns(chosen) < SMALL_COMPLEMENT]
        return high, self._isolate(high)[:, 1]

    def _isolate(self, chosen: Codes) -> Floats:
        """For each row, its complement and its residual."""
        if len(new := np.array([row for row in chosen.tolist() if row not in self._isolated], np.intp)):
            complements, residuals, pulls = isolate(self.basis, self.rows.part(new))
            if len(tiny := np.flatnonzero((complements > 0) & (complements < _ROUNDING))):
                spurious = tiny[self._are_rounding(new[tiny], complements[tiny], pulls[tiny])]
                complements[spurious] = residuals[spurious] = 0.0
            self._isolated.update(zip(new.tolist(), zip(complements, residuals, strict=True), strict=True))
        return np.array([self._isolated[row] for row in chosen.tolist()]).reshape(-1, 2)

    def _are_rounding(self, chosen: Codes, complements: Floats, pulls: Floats) -> NDArray[np.bool_]:
        """Whether each row's other entries in the hat matrix are only the rounding of their terms.

        If so, as among the products of polynomial contrasts, the model that the doubles stand for has a
        leverage of exactly 1. Those entries have the length √(h(1 - h)), in which light rows hardly count.
        So they are also measured with every row brought to one size.
        """
        rows, gram, columns = self.rows, self.basis.gram, self.basis.columns
        X = np.ldexp(rows.X[:, columns], -gram.exponents[columns])
        roots = np.ones(len(X)) if rows.weights is None else np.sqrt(rows.weights)
        roots = np.ldexp(roots, -gram.weight_exponent)
        pulls = (pulls * roots[chosen, None]).T
        entries, terms = X @ pulls, np.abs(X) @ np.abs(pulls)
        entries[chosen, np.arange(len(chosen))] = terms[chosen, np.arange(len(chosen))] = 0.0
        lengths = np.linalg.norm(terms * roots[:, None], axis=0)
        sizes = np.abs(X) @ np.linalg.norm(self.basis.transform, axis=1)
        alike = 1 / np.where((roots > 0) & (sizes > 0), sizes, np.inf)[:, None]
        return np.asarray(
            (lengths > _ROUNDING)
            & (np.sqrt(complements) <= _ROUNDING * lengths)
            & (np.abs(entries * alike).max(axis=0) <= _ROUNDING**0.5 * (terms * alike).max(axis=0))
        )
