"""What each term would stand for under sum-to-zero contrasts, in the coefficients that the model has.

A model's value is a function of the factors' levels, times each product of numeric columns that it has. Such
a function splits into effects: its mean, the differences between the levels of a when averaged over the other
factors, the differences of those differences over b, and so on. Sum-to-zero contrasts give each term its own
effects. Under treatment coding, `a:b` adds to the effect of a too, and L must collect both.
"""

import math
from collections import defaultdict
from dataclasses import replace
from functools import cached_property, reduce
from itertools import combinations

import numpy as np

from lmcheck.core.design import INTERCEPT, Codes, Column, Design, Floats, Part, Variable
from lmcheck.errors import InputError

Key = tuple[str, str, str | None]  # of a part: its variable, coding and level
Effect = tuple[frozenset[Key], frozenset[str]]  # numeric parts, and factors


class SumCoding:
    def __init__(self, design: Design) -> None:
        self.design = design
        constant = [j for j, column in enumerate(design.columns) if not column.parts]
        self.terms = ({INTERCEPT: constant} if constant else {}) | design.terms
        self._factors = [_factors(column) for column in design.columns]
        self._alike: dict[frozenset[Key], list[int]] = defaultdict(list)  # columns, by their numeric parts
        self._effects: dict[str, list[Effect]] = {term: [] for term in self.terms}
        self._known: dict[Key, Floats] = {}
        self._sums: dict[Key, tuple[float, int]] = {}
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
        return (
            matrix
            if np.count_nonzero(matrix) > np.count_nonzero(matrix[:, list(own)]) or len(matrix) != len(own)
            else None
        )

    def _rows(self, factors: list[str], columns: list[int], own: set[int]) -> Floats:
        """Differences over ``factors`` and means over the rest, times what makes those means whole."""
        averaged = [[self._sum(p) for f, p in self._factors[j].items() if f not in factors] for j in columns]
        counts = [math.prod(count for _, count in others) for others in averaged]
        totals = [math.prod(total for total, _ in others) for others in averaged]
        common = math.lcm(*counts)
        block = np.array(
            [[common // count * total for count, total in zip(counts, totals, strict=True)]], float
        )
        for factor in factors:
            parts = [self._factors[j][factor] for j in columns]
            scores = np.array([self._scores(part) for part in parts]).T
            coded = list({_key(p): i for i, p in enumerate(parts) if columns[i] in own}.values())
            if len(coded) < len(scores) - 1:  # fewer contrasts than there could be: just those are tested
                differences = (len(scores) * scores[:, coded] - scores[:, coded].sum(axis=0)).T @ scores
            else:
                differences = scores[1:] - scores[0]
            block = (differences[:, None] * block).reshape(-1, len(columns))
        rows = np.zeros((len(block), len(self.design.columns)))
        rows[:, columns] = block
        return rows

    def _scores(self, part: Part) -> Floats:
        """What a factor's part is at each level that occurs."""
        if (key := _key(part)) not in self._known:
            variable = part.variable
            if part.coding == "contrast":
                scores = self._read_contrast(part)
            else:
                scores = np.zeros(len(variable.levels))
                scores[variable.levels.index(part.level)] = 1.0
            self._known[key] = scores[self._occurring[variable.label]]
        return self._known[key]

    def _sum(self, part: Part) -> tuple[float, int]:
        """Of its scores, and their number. Polynomial contrasts add up to 0, but for their rounding."""
        if (key := _key(part)) not in self._sums:
            scores = self._scores(part).tolist()
            total = math.fsum(scores)
            self._sums[key] = total if abs(total) > 1e-13 * max(map(abs, scores)) else 0.0, len(scores)
        return self._sums[key]

    @cached_property
    def _occurring(self) -> dict[str, Codes]:
        variables = {label: part.variable for factors in self._factors for label, part in factors.items()}
        return {
            label: np.arange(len(v.levels)) if v.values is None else np.bincount(v.values).nonzero()[0]
            for label, v in variables.items()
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
    return replace(part, level=f"{part.level} among all") if part.coding == "contrast" else part


def _spanned(factors: frozenset[str], complete: dict[frozenset[str], list[str]]) -> list[frozenset[str]]:
    """The effects of a product of factors. One that is complete also spans the mean over it."""
    own = complete[factors]
    return [factors.difference(some) for size in range(len(own) + 1) for some in combinations(own, size)]


def _on_rows(part: Part) -> Floats | None:
    variable: Variable = part.variable
    if variable.values is None or part.coding in ("contrast", "basis"):
        return None
    return (
        variable.values
        if part.coding == "numeric"
        else 1.0 * (variable.values == variable.levels.index(part.level))
    )
