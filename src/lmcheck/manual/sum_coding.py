"""What each term would stand for under sum-to-zero contrasts, in the coefficients that the model has.

A model's value is a function of the factors' levels, times each product of numeric columns that it has. Such
a function splits into effects: its mean, the differences between the levels of a when averaged over the other
factors, the differences of those differences over b, and so on. Sum-to-zero contrasts give each term its own
effects. Under treatment coding, `a:b` adds to the effect of a too, and L must collect both.

In `a / b`, the mean over b is taken within each level of a, over the levels of b that it has.
"""

import math
from collections import defaultdict
from dataclasses import replace
from functools import cached_property, reduce
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from lmcheck.core.design import INTERCEPT, Codes, Column, Design, Floats, Part, Variable
from lmcheck.errors import InputError
from lmcheck.manual.grid import MAX_GRID_CELLS, equal_shares, written_parents

Key = tuple[str, str, str | None]  # of a part: its variable, coding and level
Effect = tuple[frozenset[Key], frozenset[str]]  # numeric parts, and factors


class _Nesting(NamedTuple):
    parents: list[str]
    weights: Floats  # by the nested factor's level, then by each parent's


class SumCoding:
    def __init__(self, design: Design) -> None:
        self.design = design
        constant = [j for j, column in enumerate(design.columns) if not column.parts]
        self.terms = ({INTERCEPT: constant} if constant else {}) | design.terms
        self._factors = [_factors(column) for column in design.columns]
        self._alike: dict[frozenset[Key], list[int]] = defaultdict(list)  # columns, by their numeric parts
        self._effects: dict[str, list[Effect]] = {term: [] for term in self.terms}
        self._known: dict[Key, Floats] = {}
        self._sums: dict[Key, float] = {}
        taken = set()
        for term, columns in self.terms.items():
            complete = _complete([self._factors[j] for j in columns])
            for j in columns:
                numeric = frozenset(_key(p) for p in design.columns[j].parts if not p.variable.levels)
                self._alike[numeric].append(j)
                for label in complete[frozenset(self._factors[j])]:
                    self._factors[j][label] = _among_all(self._factors[j][label])
                for factors in _spanned(frozenset(self._factors[j]), complete):
                    if (numeric, factors) not in taken:
                        taken.add((numeric, factors))
                        self._effects[term].append((numeric, factors))

    def matrix(self, term: str) -> Floats | None:
        """L for the term's effects. None if no other term adds to them, so that its own coding will do."""
        own = set(self.terms[term])
        adding = [
            (factors, [j for j in self._alike[numeric] if factors <= self._factors[j].keys()])
            for numeric, factors in self._effects[term]
        ]
        if all(own.issuperset(columns) for _, columns in adding):
            return None
        matrix = np.vstack([self._rows(sorted(factors), columns, own) for factors, columns in adding])
        reaches_others = np.count_nonzero(matrix) > np.count_nonzero(matrix[:, list(own)])
        return matrix if reaches_others or len(matrix) != len(own) else None

    def _rows(self, factors: list[str], columns: list[int], own: set[int]) -> Floats:
        """Differences over ``factors`` and means over the rest, times what makes those means whole."""
        contrasts = {factor: self._contrasts(factor, [j for j in columns if j in own]) for factor in factors}
        groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for j in columns:
            groups[tuple(self._factors[j])].append(j)
        sums = [self._summed(contrasts, group) for group in groups.values()]
        common = math.lcm(*(count for _, count in sums))
        rows = np.zeros((len(sums[0][0]), len(self.design.columns)))
        for group, (block, count) in zip(groups.values(), sums, strict=True):
            rows[:, group] = block * float(common // count)
        return rows

    def _contrasts(self, factor: str, own: list[int]) -> Floats | None:
        """Where a term has fewer contrasts than it could, just those, by level. None for all differences."""
        parts = {_key(self._factors[j][factor]): self._factors[j][factor] for j in own}
        scores = np.array([self._scores(part) for part in parts.values()])
        count = scores.shape[1]
        return count * scores - scores.sum(axis=1, keepdims=True) if len(scores) < count - 1 else None

    def _summed(self, contrasts: dict[str, Floats | None], columns: list[int]) -> tuple[Floats, int]:
        """For columns that have the same factors: contrasts of their sums, and the count in each sum."""
        parts = {f: [self._factors[j][f] for j in columns] for f in self._factors[columns[0]]}
        nested = {f: self._nestings[f] for f in parts if f in self._nestings and f not in contrasts}
        kept = [*contrasts, *nested, *(parent for one in nested.values() for parent in one.parents)]
        axes = {factor: axis for axis, factor in enumerate(dict.fromkeys(kept), start=1)}  # 0 is the column
        totals, count = np.ones(len(columns)), 1
        for factor in (factor for factor in parts if factor not in axes):
            totals *= [self._sum(part) for part in parts[factor]]
            count *= len(self._occurring[factor])
        operands: list[Any] = [totals, [0]]
        for factor, axis in axes.items():
            scores = np.array([self._scores(part) for part in parts[factor]])
            if factor in nested:
                weights, parents = nested[factor].weights, nested[factor].parents
                operands += [weights, [axis, *(axes[parent] for parent in parents)]]
                count *= int(weights.sum(axis=0).max())
            elif factor not in contrasts:
                count *= scores.shape[1]
            operands += [scores, [0, axis]]
        shown = [axes[factor] for factor in reversed(contrasts)]
        block = np.einsum(*operands, [*shown, 0], optimize=bool(nested))
        for axis, matrix in enumerate(reversed(contrasts.values())):
            by_level = np.moveaxis(block, axis, -1)
            differences = by_level[..., 1:] - by_level[..., :1] if matrix is None else by_level @ matrix.T
            block = np.moveaxis(differences, -1, axis)
        return block.reshape(-1, len(columns)), count

    @cached_property
    def _nestings(self) -> dict[str, _Nesting]:
        """The factors that the formula nests in others, and that lack some level within those."""
        products = {frozenset(factors) for factors in self._factors}
        found = {}
        for factor, variable in self._variables.items():
            family = [variable, *(self._variables[parent] for parent in written_parents(factor, products))]
            codes = [one.values for one in family if one.values is not None]
            shape = [len(self._occurring[one.label]) for one in family]
            if len(family) == 1 or len(codes) < len(family) or math.prod(shape) > MAX_GRID_CELLS:
                continue
            occurs = np.zeros(shape, bool)
            pairs = zip(family, codes, strict=True)
            occurs[tuple(np.searchsorted(self._occurring[one.label], own) for one, own in pairs)] = True
            if not occurs.all():
                found[factor] = _Nesting([one.label for one in family[1:]], equal_shares(occurs))
        return found

    def _scores(self, part: Part) -> Floats:
        """What a factor's part is at each level that occurs."""
        if (key := _key(part)) not in self._known:
            variable = part.variable
            if _is_contrast(part):
                scores = self._read_contrast(part)
            else:
                scores = np.zeros(len(variable.levels))
                scores[variable.levels.index(part.level)] = 1.0
            self._known[key] = scores[self._occurring[variable.label]]
        return self._known[key]

    def _sum(self, part: Part) -> float:
        """Of its scores. Polynomial contrasts add up to 0, but for their rounding."""
        if (key := _key(part)) not in self._sums:
            scores = self._scores(part).tolist()
            total = math.fsum(scores)
            self._sums[key] = total if abs(total) > 1e-13 * max(map(abs, scores)) else 0.0
        return self._sums[key]

    @cached_property
    def _variables(self) -> dict[str, Variable]:
        return {label: part.variable for factors in self._factors for label, part in factors.items()}

    @cached_property
    def _occurring(self) -> dict[str, Codes]:
        return {
            label: np.arange(len(v.levels)) if v.values is None else np.bincount(v.values).nonzero()[0]
            for label, v in self._variables.items()
        }

    def _read_contrast(self, part: Part) -> Floats:
        """From the matrix: a column that has the part, over the column's other parts."""
        design, variable, key = self.design, part.variable, _key(part)
        scores = np.full(len(variable.levels), np.nan)
        for j, column in enumerate(design.columns):
            if variable.values is None or key not in map(_key, self._factors[j].values()):
                continue
            others = [_on_rows(other) for other in column.parts if other.variable.label != variable.label]
            known = [other for other in others if other is not None]
            if len(known) < len(others):
                continue
            divisor = reduce(np.multiply, known, np.ones(len(design.response)))
            rows = np.flatnonzero(divisor)
            scores[variable.values[rows]] = design.matrix[rows, j] / divisor[rows]
            if np.isfinite(scores[self._occurring[variable.label]]).all():
                return scores
        raise InputError(
            f"The contrasts of `{variable.label}` cannot be read from this fit, and Type III tests need "
            "them. Make the factor a column of the data and give it a main effect, or use Type II tests."
        )


def _key(part: Part) -> Key:
    return part.variable.label, part.coding, part.level


def _is_contrast(part: Part) -> bool:
    """Whether a factor's part is anything but a dummy for its level."""
    return part.coding == "contrast" and part.reference is None


def _factors(column: Column) -> dict[str, Part]:
    return {part.variable.label: part for part in column.parts if part.variable.levels}


def _complete(columns: list[dict[str, Part]]) -> dict[frozenset[str], list[str]]:
    """For each product of factors in a term, those that have as many columns as levels."""
    parts: dict[tuple[frozenset[str], str], set[str | None]] = defaultdict(set)
    found: dict[frozenset[str], list[str]] = defaultdict(list)
    for factors in columns:
        product = frozenset(factors)
        for label, part in factors.items():
            parts[product, label].add(part.level)
            has_all = part.coding == "indicator" or len(parts[product, label]) == len(part.variable.levels)
            if has_all and label not in found[product]:
                found[product].append(label)
    return found


def _among_all(part: Part) -> Part:
    """A contrast may have the name of another that is used where the factor is not complete."""
    return replace(part, level=f"{part.level} among all") if _is_contrast(part) else part


def _spanned(factors: frozenset[str], complete: dict[frozenset[str], list[str]]) -> list[frozenset[str]]:
    """The effects of a product of factors. One that is complete also spans the mean over it."""
    own = complete[factors]
    return [factors.difference(some) for size in range(len(own) + 1) for some in combinations(own, size)]


def _on_rows(part: Part) -> Floats | None:
    variable: Variable = part.variable
    if variable.values is None or part.coding == "basis" or _is_contrast(part):
        return None
    return (
        variable.values
        if part.coding == "numeric"
        else 1.0 * (variable.values == variable.levels.index(part.level))
    )
